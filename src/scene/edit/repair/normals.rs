//! Works normals out from the polygons: smooth across edges up to an angle, and hard across sharper ones.

use glam::{DAffine3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::geom::Sets;
use crate::scene::edit::EditError;
use crate::scene::edit::meshes::remesh::Remesh;
use crate::scene::{Mesh, NodeId, SceneData, Side, Surface};

impl SceneData {
    pub(in crate::scene::edit) fn recompute_normals(&mut self, id: NodeId, degrees: f64) -> Result<(), EditError> {
        if !(0.0..=180.0).contains(&degrees) {
            return Err(EditError::new("the angle must be from 0 to 180 degrees"));
        }
        let model = self.model_to_remake(id)?;
        let (mesh, mut remesh) = (&model.mesh, Remesh::new(&model.mesh));
        if mesh.triangles.is_empty() {
            return Err(EditError::new(format!("{} has no polygons to take normals from", self.label(id))));
        }
        let normals = corner_normals(mesh, degrees);
        remesh.data.normals.resize(mesh.positions.len(), Vec3::ZERO);
        if let Some(derivation) = &mut remesh.data.derivation {
            derivation.has_new_normals = true;
        }
        // A vertex takes the first normal that it is needed with, and is copied for the others.
        let mut is_taken = vec![false; mesh.positions.len()];
        for polygon in mesh.polygons() {
            let (triangles, mut vertices) = (mesh.triangles_of(polygon), FxHashMap::default());
            let own = mesh.triangles[triangles.clone()].as_flattened().iter().zip(&normals[3 * triangles.start..]);
            let face = mesh.area_vector(polygon, &DAffine3::IDENTITY).as_vec3().normalize_or(Vec3::Y);
            let with_area = own.filter_map(|(&corner, &normal)| Some((corner, normal?)));
            for (corner, normal) in with_area {
                vertices.entry(corner).or_insert_with(|| {
                    if !std::mem::replace(&mut is_taken[corner as usize], true) {
                        remesh.data.normals[corner as usize] = normal;
                    }
                    remesh.with_normal(corner, normal)
                });
            }
            let vertex = |corner: u32| vertices.get(&corner).copied().unwrap_or(corner);
            for &corner in mesh.polygon(polygon) {
                let normal = &mut remesh.data.normals[corner as usize];
                *normal = if *normal == Vec3::ZERO { face } else { *normal };
            }
            let corners: Vec<_> = mesh.polygon(polygon).iter().copied().map(vertex).collect();
            remesh.push_triangulated(&corners, mesh.triangles[triangles].iter().map(|own| own.map(vertex)), polygon);
        }
        self.set_mesh(id, &model, remesh.finish())
    }
}

/// For each corner of each triangle: the mean of the polygons that it reaches across smooth edges, by their angles there.
fn corner_normals(mesh: &Mesh, degrees: f64) -> Vec<Option<Vec3>> {
    let surface = Surface::of(mesh);
    let mut facings = Vec::with_capacity(mesh.triangles.len());
    for polygon in mesh.polygons() {
        facings
            .resize(mesh.triangles_of(polygon).end, mesh.area_vector(polygon, &DAffine3::IDENTITY).normalize_or_zero());
    }
    let corner_at = |triangle: usize, welded: u32| {
        let place = mesh.triangles[triangle].iter().position(|&own| surface.welded[own as usize] == welded)?;
        Some((3 * triangle + place) as u32)
    };
    let (mut fans, least) = (Sets::of_singles(3 * facings.len()), degrees.to_radians().cos() - 1e-9);
    for (side, twin) in surface.sides().filter_map(|side| Some((side, surface.twin(side)?))) {
        let [own, other] = [side, twin].map(Side::triangle);
        if facings[own].dot(facings[other]) >= least && !surface.run_the_same_way(side, twin) {
            let start = surface.ends(side)[0];
            if let Some((a, b)) = corner_at(own, start).zip(corner_at(other, start)) {
                fans.join(a, b);
            }
        }
    }
    let mut sums = vec![DVec3::ZERO; 3 * facings.len()];
    for (corner, (triangle, place)) in
        (0..).zip((0..facings.len()).flat_map(|triangle| [0, 1, 2].map(|place| (triangle, place))))
    {
        let points = mesh.triangle_corners(triangle);
        let [a, b] = [1, 2].map(|step| points[(place + step) % 3] - points[place]);
        sums[fans.first_of(corner) as usize] += facings[triangle] * a.cross(b).length().atan2(a.dot(b));
    }
    (0..sums.len() as u32)
        .map(|corner| Some(sums[fans.first_of(corner) as usize].try_normalize()?.as_vec3() + 0.0))
        .collect()
}
