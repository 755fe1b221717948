//! Position, rotation and scale. A typed number changes only its own axis in each node.

use egui::Ui;
use glam::DVec3;
use serde_json::json;

use super::holders::Holders;
use crate::scene::{Edit, NodeId, Property, Transform};
use crate::ui::{Panels, widgets};

impl Panels<'_> {
    pub(super) fn transform_fields(&mut self, ui: &mut Ui, nodes: &Holders) {
        let (scene, id) = (self.editor.scene(), NodeId::at(nodes.first));
        let transform_of =
            |index: usize| scene.node(NodeId::at(index)).map_or(Transform::default(), |node| node.transform);
        let parent_stretch = crate::geom::largest_stretch(&scene.world_from_parent(id).matrix3).max(1e-30);
        let speed = self.editor.rig.view.distance() * 0.002 / parent_stretch;
        self.axis_fields(ui, nodes, Property::Translation, speed, |index| transform_of(index).parts().0);

        let angles = std::mem::take(&mut self.memory.inspector.angles);
        let degrees_of = |index: usize| angles.degrees(NodeId::at(index), transform_of(index).parts().1);
        let typed = self.shared_vector(ui, nodes, Property::Rotation, 0.5, degrees_of);
        let turned = typed.map(|(axis, angle)| {
            let with_angle = |index: usize| {
                let mut degrees = degrees_of(index);
                degrees[axis] = angle;
                (index, degrees)
            };
            (axis, nodes.all(self.editor).map(with_angle).collect::<Vec<_>>())
        });
        self.memory.inspector.angles = angles;
        if let Some((axis, all)) = turned {
            let angles = &mut self.memory.inspector.angles;
            let rotations: rustc_hash::FxHashMap<_, _> =
                all.into_iter().map(|(index, degrees)| (index, angles.enter(NodeId::at(index), degrees))).collect();
            self.change(nodes, "Set the rotation of", &format!("rotation {axis}"), |index, node| {
                [Edit::Set(node.key("rotation"), json!(rotations[&index]))]
            });
        }

        let speed = transform_of(id.index()).parts().2.abs().max_element().max(1e-6) * 0.005;
        self.axis_fields(ui, nodes, Property::Scale, speed, |index| transform_of(index).parts().2);
        if transform_of(id.index()).is_sheared() {
            widgets::hint(ui, "It is also sheared. Changing its rotation or scale here removes that.");
        }
    }

    fn shared_vector(
        &mut self,
        ui: &mut Ui,
        nodes: &Holders,
        property: Property,
        speed: f64,
        value_of: impl Fn(usize) -> DVec3,
    ) -> Option<(usize, f64)> {
        let label = property.spec().label;
        let differs =
            [0, 1, 2].map(|axis| self.differs(nodes, &format!("{label} {axis}"), |index| value_of(index)[axis] as f32));
        widgets::shared_vector(ui, label, (value_of(nodes.first), differs), speed)
    }

    fn axis_fields(
        &mut self,
        ui: &mut Ui,
        nodes: &Holders,
        property: Property,
        speed: f64,
        value_of: impl Fn(usize) -> DVec3,
    ) {
        if let Some((axis, number)) = self.shared_vector(ui, nodes, property, speed, value_of) {
            let (path, action) = (format!("{}/{axis}", property.spec().path), super::properties::action(property));
            self.change(nodes, &action, &path, |_, node| [Edit::Set(node.path(&path), json!(number))]);
        }
    }
}
