//! From a pick to a texel: where the selection and the hit lie in a material's textures.

use glam::Vec2;

use super::Workspace;
use super::operations::materials::slot_of_hit;
use crate::pick::Spot;
use crate::scene::{MapKind, Material, Mesh, PolygonId, TextureMap};

/// The active node's shown slot, as it is drawn.
pub(crate) struct Surface<'a> {
    pub material: &'a Material,
    mesh: &'a Mesh,
    slot: u32,
    /// Empty if the whole node is selected.
    pub selected: &'a [PolygonId],
    spot: Option<Spot>,
}

/// What one texture has at the hit.
#[derive(Debug, PartialEq)]
pub(crate) struct Sample {
    /// After the texture's transform, and before its wrapping.
    pub uv: Vec2,
    /// From the top-left corner.
    pub texel: [u32; 2],
    pub value: [u8; 4],
}

impl<'a> Workspace<'a> {
    pub fn surface(self) -> Option<Surface<'a>> {
        let node = self.selection.active()?;
        let (instance, slot) = (self.stage().instance(node, None)?, self.shown_slot(node));
        let hit = self.picked.filter(|hit| hit.node == node && slot_of_hit(self.scene(), hit) == Some(slot));
        Some(Surface {
            material: self.stage().material(&instance.model, slot),
            mesh: instance.mesh(),
            slot,
            selected: self.selection.parts().get(&node).map_or(&[], |parts| &parts.polygons),
            spot: hit.and_then(|hit| Spot::of(hit, self.stage())),
        })
    }
}

impl Surface<'_> {
    /// Without a texture, by the mesh's first set as it is. A mesh that lacks the set has it all at zero.
    fn place(&self, map: Option<&TextureMap>, uv_at: impl Fn(&[Vec2]) -> Vec2) -> Vec2 {
        let uvs = &self.mesh.uvs[map.map_or(0, |map| map.uv_set)];
        let uv = if uvs.is_empty() { Vec2::ZERO } else { uv_at(uvs) };
        map.map_or(uv, |map| map.transform.transform_point2(uv))
    }

    pub fn has_uvs(&self, map: Option<&TextureMap>) -> bool {
        !self.mesh.uvs[map.map_or(0, |map| map.uv_set)].is_empty()
    }

    pub fn hit_place(&self, map: Option<&TextureMap>) -> Option<Vec2> {
        self.spot.map(|spot| self.place(map, |uvs| spot.blend(uvs)))
    }

    pub fn sample(&self, kind: MapKind) -> Option<Sample> {
        let map = self.material.map(kind)?;
        let uv = self.hit_place(Some(map))?;
        let (texel, value) = map.texel_at(uv);
        Some(Sample { uv, texel, value })
    }

    /// The selected polygons of its slot, or else all of them.
    pub fn polygons(&self) -> impl Iterator<Item = PolygonId> {
        let mesh = self.mesh;
        let runs = mesh
            .triangle_slots
            .runs(mesh.triangles.len())
            .filter(|(slot, _)| *slot == self.slot && self.selected.is_empty());
        let polygon_of = |triangle: usize| mesh.polygon_of(crate::scene::TriangleId::at(triangle)).0;
        let all = runs.flat_map(move |(_, run)| (polygon_of(run.start)..=polygon_of(run.end - 1)).map(PolygonId));
        all.chain(self.selected.iter().copied().filter(|&polygon| mesh.slot_of(polygon) == self.slot))
    }

    pub fn outline(&self, polygon: PolygonId, map: Option<&TextureMap>) -> impl Iterator<Item = Vec2> {
        self.mesh.polygon(polygon).iter().map(move |&corner| self.place(map, |uvs| uvs[corner as usize]))
    }
}
