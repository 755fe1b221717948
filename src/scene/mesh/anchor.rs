//! A place on a triangle, which stays on it whatever a skin, a morph or an edit does to the mesh.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::{MeshData, TriangleId};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Anchor {
    pub triangle: TriangleId,
    pub barycentric: DVec3,
}

/// An anchor together with what tells its triangle in the mesh's other versions.
#[derive(Clone, Copy)]
pub(crate) struct TracedAnchor {
    anchor: Anchor,
    corners: [u32; 3],
}

/// Which of the file's vertices the corners are, or were made from.
fn sources(mesh: &MeshData, corners: [u32; 3]) -> [u32; 3] {
    corners.map(|corner| match &mesh.derivation {
        Some(derivation) => derivation.loaded.number(derivation.vertices[corner as usize]).0,
        None => mesh.number(corner).0,
    })
}

impl Anchor {
    pub fn is_sound(&self) -> bool {
        self.barycentric.abs_diff_eq(DVec3::splat(0.5), 0.5 + 1e-6)
    }

    /// `place` gives a vertex's place. `None` if the mesh has no such triangle.
    pub fn point(&self, mesh: &MeshData, place: impl Fn(u32) -> DVec3) -> Option<DVec3> {
        let [a, b, c] = mesh.triangles.get(self.triangle.index()).filter(|_| self.is_sound())?.map(place);
        Some(a + (b - a) * self.barycentric.y + (c - a) * self.barycentric.z)
    }

    pub fn traced(self, mesh: &MeshData) -> Option<TracedAnchor> {
        Some(TracedAnchor { anchor: self, corners: sources(mesh, *mesh.triangles.get(self.triangle.index())?) })
    }
}

impl TracedAnchor {
    /// `None` if its triangle is gone from this version.
    pub fn found_in(&self, mesh: &MeshData) -> Option<Anchor> {
        let on = |triangle: usize| {
            let corners = sources(mesh, *mesh.triangles.get(triangle)?);
            let places = corners.map(|corner| self.corners.iter().position(|&own| own == corner));
            let [Some(a), Some(b), Some(c)] = places else { return None };
            let barycentric = DVec3::from_array([a, b, c].map(|place| self.anchor.barycentric[place]));
            (a != b && b != c && c != a).then_some(Anchor { triangle: TriangleId::at(triangle), barycentric })
        };
        std::iter::once(self.anchor.triangle.index()).chain(0..mesh.triangles.len()).find_map(on)
    }
}
