//! Turns flipped patches and shells that are inside out.

use glam::{DAffine3, Vec3};

use super::{Defect, Repair};
use crate::scene::edit::meshes::remesh::Remesh;
use crate::scene::{Surface, Winding};

impl Repair<'_> {
    pub(super) fn turn(&mut self) {
        let old = self.mesh.clone();
        let surface = Surface::of(&old);
        let duplicates = surface.duplicate_polygons();
        let surface = surface.without(&duplicates);
        let (winding, mut turns) = (Winding::of(&surface), vec![false; old.polygon_count()]);
        let mut mend = |defect, triangles: Vec<usize>, along: Vec<usize>| {
            if self.wants(defect, triangles.iter().map(|&triangle| surface.polygon(triangle))) {
                for polygon in surface.polygons(triangles.into_iter().chain(along)) {
                    turns[polygon.index()] ^= true;
                }
            }
        };
        for patch in winding.flipped_patches(&surface) {
            mend(Defect::Flipped, patch, Vec::new());
        }
        for (own, cavities) in winding.inside_out_shells(&surface) {
            mend(Defect::InsideOut, own, cavities);
        }
        for sheet in winding.sheets.iter().filter(|sheet| !sheet.twists.is_empty()) {
            if self.wants(Defect::Flipped, sheet.twists.iter().map(|side| surface.polygon(side.triangle()))) {
                self.leave(
                    "a surface has only one side, as a Möbius strip does, so no turning makes its polygons agree",
                );
            }
        }
        if !turns.contains(&true) {
            return;
        }
        let mut remesh = Remesh::new(&old);
        for polygon in old.polygons() {
            if !turns[polygon.index()] {
                remesh.keep(polygon, old.slot_of(polygon));
                continue;
            }
            // Often only the winding was wrong, and the normals point the right way already.
            let normals: Vec3 =
                old.polygon(polygon).iter().filter_map(|&corner| old.normals.get(corner as usize)).sum();
            let were_wrong_too = normals.as_dvec3().dot(old.area_vector(polygon, &DAffine3::IDENTITY)) > 0.0;
            remesh.reverse(polygon, |remesh, vertex| if were_wrong_too { remesh.turned(vertex) } else { vertex });
        }
        self.mesh = remesh.finish().into();
    }
}
