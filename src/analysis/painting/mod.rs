//! A copy of a scene with findings painted on it, to be drawn in its place. Nothing is picked in it, or saved of it.

mod changes;
mod section;
mod walls;

use std::sync::Arc;

pub(crate) use changes::{ChangeColors, Tint};
use glam::{DAffine3, Vec4};
pub(crate) use walls::WallColors;

use crate::scene::{
    AlphaMode, Color, Item, Material, MaterialId, Mesh, MeshData, Model, Node, NodeId, Paint, Properties, RAMP, Scene,
    SceneData, Transform, color_from_linear, linear_from_bytes,
};

/// Gives the colour for a share from 0 to 1.
fn ramp() -> impl Fn(f64) -> Color {
    let stops = RAMP.map(linear_from_bytes);
    move |share| {
        let along = share.clamp(0.0, 1.0) as f32 * (stops.len() - 1) as f32;
        let stop = (along as usize).min(stops.len() - 2);
        color_from_linear(stops[stop].lerp(stops[stop + 1], along - stop as f32).extend(1.0))
    }
}

/// A node's mesh in other colours.
pub(crate) struct Colored {
    node: NodeId,
    /// The id of the mesh that it is for.
    original: u64,
    mesh: Arc<Mesh>,
}

fn with_colors(mesh: &Mesh, colors: Vec<Color>) -> Arc<Mesh> {
    Arc::new(Mesh::new(MeshData { colors, ..MeshData::clone(mesh) }))
}

pub(crate) struct Painting {
    scene: SceneData,
    /// The materials that it has added.
    paints: Vec<MaterialId>,
    shows_walls: bool,
}

impl Painting {
    pub fn on(scene: &Scene) -> Self {
        Self { scene: SceneData::clone(scene), paints: Vec::new(), shows_walls: false }
    }

    pub fn finish(self) -> Scene {
        self.scene.into()
    }

    fn material(&mut self, paint: Paint, color: Vec4, two_sided: bool) -> Option<MaterialId> {
        let alpha_mode = if color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        let material =
            Material { paint: Some(paint), base_color: color, alpha_mode, two_sided, ..Material::GLTF_DEFAULT };
        let known = self.paints.iter().copied().find(|id| self.scene.materials[id.index()].content == material);
        known.or_else(|| {
            Some(
                *self.paints.push_mut(MaterialId::at(self.scene.materials.push(Item::new(Properties::NONE, material)))),
            )
        })
    }

    /// Each slot shows the sides that it did, since those are the ones that are picked.
    fn repaint(&mut self, id: NodeId, paint: Paint, color: Vec4, mesh: Option<&Arc<Mesh>>) {
        let Some(model) = self.scene.node(id).and_then(|node| node.model.clone()) else { return };
        let sides: Vec<_> = (0..model.materials.len().max(1) as u32)
            .map(|slot| self.scene.material_in(&model, slot).two_sided)
            .collect();
        let materials = Arc::new(sides.into_iter().map(|two_sided| self.material(paint, color, two_sided)).collect());
        if let Ok(node) = self.scene.node_mut(id) {
            node.model = Some(Model {
                mesh: mesh.unwrap_or(&model.mesh).clone(),
                materials,
                mappings: Default::default(),
                ..model
            });
        }
    }

    /// Unless the node has another mesh by now.
    fn color(&mut self, Colored { node, original, mesh }: &Colored) {
        if self.scene.node(*node).and_then(Node::mesh).is_some_and(|own| own.id == *original) {
            self.repaint(*node, Paint::Values, Vec4::ONE, Some(mesh));
        }
    }

    /// `world_from_mesh` is for its stored positions.
    fn add(&mut self, mesh: Arc<Mesh>, world_from_mesh: DAffine3, materials: Vec<Option<MaterialId>>) {
        let transform = Transform::Matrix(world_from_mesh * DAffine3::from_translation(-mesh.offset));
        let model = Model { entry: None, mesh, materials: Arc::new(materials), mappings: Default::default() };
        self.scene.add_node(Node { transform, ..Node::with_model("", model) });
    }
}
