//! Position, rotation and scale, in the parent or in the world. A typed number changes only its own axis in each node.

use egui::{Button, Ui};
use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::holders::Holders;
use crate::scene::{Edit, NodeId, Property, Scene, Transform};
use crate::ui::{Panels, widgets};

/// Reads a node's transform as the fields show it, and turns what they show back into its own.
#[derive(Clone, Copy)]
struct Space<'a> {
    scene: &'a Scene,
    is_world: bool,
}

impl Space<'_> {
    fn own(self, index: usize) -> Transform {
        self.scene.node(NodeId::at(index)).map_or(Transform::default(), |node| node.transform)
    }

    fn position(self, index: usize) -> DVec3 {
        if self.is_world {
            self.scene.world_from_local(NodeId::at(index)).translation
        } else {
            self.own(index).parts().0
        }
    }

    /// The turns of all above it, without their stretches.
    fn turn_above(self, index: usize) -> DQuat {
        let above = self.scene.lineage(NodeId::at(index)).skip(1).take_while(|_| self.is_world);
        above.fold(DQuat::IDENTITY, |turn, id| self.own(id.index()).parts().1.normalize() * turn)
    }

    fn rotation(self, index: usize) -> DQuat {
        self.turn_above(index) * self.own(index).parts().1
    }

    /// How much what is above it stretches each of its axes.
    fn stretch_above(self, index: usize) -> DVec3 {
        if !self.is_world {
            return DVec3::ONE;
        }
        let (parent, turn) = (self.scene.world_from_parent(NodeId::at(index)), self.own(index).parts().1.normalize());
        DVec3::from_array(DVec3::AXES.map(|axis| parent.transform_vector3(turn * axis).length()))
    }

    fn scale(self, index: usize) -> DVec3 {
        self.own(index).parts().2 * self.stretch_above(index)
    }
}

fn with(mut vector: DVec3, axis: usize, value: f64) -> DVec3 {
    vector[axis] = value;
    vector
}

impl Panels<'_> {
    pub(super) fn transform_fields(&mut self, ui: &mut Ui, nodes: &Holders) {
        let (preferences, scene) = (&self.editor.preferences, self.editor.scene());
        let space = Space { scene, is_world: preferences.world_values };
        ui.horizontal(|ui| {
            let size = [widgets::share(ui, 3), widgets::ROW_HEIGHT];
            for (is_world, label, tip) in
                [(false, "Local", "Values in its parent"), (true, "World", "Values in the world")]
            {
                if ui
                    .add_sized(size, Button::selectable(space.is_world == is_world, label))
                    .on_hover_text(tip)
                    .clicked()
                {
                    self.prefer(|new| new.world_values = is_world);
                }
            }
            let lock = ui.add_sized(size, Button::selectable(preferences.uniform_scale, "Uniform"));
            if lock.on_hover_text("A change of one scale or size changes all three alike").clicked() {
                self.prefer(|new| new.uniform_scale ^= true);
            }
        });
        self.position_fields(ui, nodes, space);
        self.rotation_fields(ui, nodes, space);
        self.scale_fields(ui, nodes, space);
        self.size_fields(ui);
        if space.own(nodes.first).is_sheared() {
            widgets::hint(ui, "It is also sheared. Changing its rotation or scale here removes that.");
        }
    }

    fn position_fields(&mut self, ui: &mut Ui, nodes: &Holders, space: Space) {
        let parent_of = |index: usize| space.scene.world_from_parent(NodeId::at(index));
        let stretch =
            if space.is_world { 1.0 } else { crate::geom::largest_stretch(&parent_of(nodes.first).matrix3).max(1e-30) };
        let speed = self.editor.rig.view.distance() * 0.002 / stretch;
        let Some((axis, number)) =
            self.shared_vector(ui, nodes, (Property::Translation, space), speed, Space::position)
        else {
            return;
        };
        let path = format!("translation/{axis}");
        self.change(nodes, "Set the position of", &path, |index, node| {
            if !space.is_world || space.scene.parent(NodeId::at(index)).is_none() {
                return Some(Edit::Set(node.path(&path), json!(number)));
            }
            let local = parent_of(index).inverse().transform_point3(with(space.position(index), axis, number));
            local.is_finite().then(|| Edit::Set(node.key("translation"), json!(local)))
        });
    }

    fn rotation_fields(&mut self, ui: &mut Ui, nodes: &Holders, space: Space) {
        let mut angles = std::mem::take(&mut self.memory.inspector.angles);
        let degrees_of = |space: Space, index: usize| angles.degrees(NodeId::at(index), space.rotation(index));
        if let Some((axis, angle)) = self.shared_vector(ui, nodes, (Property::Rotation, space), 0.5, degrees_of) {
            let typed: Vec<_> =
                nodes.all(self.editor).map(|index| (index, with(degrees_of(space, index), axis, angle))).collect();
            let own = |(index, degrees)| {
                (index, space.turn_above(index).inverse() * angles.enter(NodeId::at(index), degrees))
            };
            let rotations: FxHashMap<_, _> = typed.into_iter().map(own).collect();
            self.change(nodes, "Set the rotation of", &format!("rotation {axis}"), |index, node| {
                [Edit::Set(node.key("rotation"), json!(rotations[&index]))]
            });
        }
        self.memory.inspector.angles = angles;
    }

    fn scale_fields(&mut self, ui: &mut Ui, nodes: &Holders, space: Space) {
        let speed = space.scale(nodes.first).abs().max_element().max(1e-6) * 0.005;
        let Some((axis, number)) = self.shared_vector(ui, nodes, (Property::Scale, space), speed, Space::scale) else {
            return;
        };
        let (path, is_uniform) = (format!("scale/{axis}"), self.editor.preferences.uniform_scale);
        // The proportions are those from before the drag, which may pass through zero.
        let before = Space { scene: self.editor.document.scene_before(), ..space };
        self.change(nodes, "Set the scale of", &path, |index, node| {
            let (old, new) = (before.own(index).parts().2, number / space.stretch_above(index)[axis]);
            let all = Some(with(old * (new / old[axis]), axis, new))
                .filter(|all| all.is_finite())
                .unwrap_or(DVec3::splat(new));
            new.is_finite().then(|| {
                if is_uniform {
                    Edit::Set(node.key("scale"), json!(all))
                } else {
                    Edit::Set(node.path(&path), json!(new))
                }
            })
        });
    }

    fn shared_vector<'a>(
        &mut self,
        ui: &mut Ui,
        nodes: &Holders,
        (property, space): (Property, Space<'a>),
        speed: f64,
        value_of: impl Fn(Space<'a>, usize) -> DVec3,
    ) -> Option<(usize, f64)> {
        let label = property.spec().label;
        let differs = [0, 1, 2].map(|axis| {
            self.differs(nodes, &format!("{label} {axis} {}", space.is_world), |index| {
                value_of(space, index)[axis] as f32
            })
        });
        widgets::shared_vector(ui, label, (value_of(space, nodes.first), differs), speed)
    }
}
