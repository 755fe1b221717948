//! The tangents that a mesh is drawn with: its file's, else MikkTSpace's.

use std::borrow::Cow;

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Mat2, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::scene::{Material, Mesh};
use crate::world::PlacedMesh;

/// The coordinates that a slot's tangents follow.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Basis {
    uv_set: usize,
    /// The texture's transform, without its offset and its size.
    turn: Mat2,
}

impl Basis {
    /// `None` if the material needs no tangents.
    pub fn of(material: &Material) -> Option<Self> {
        let (uv_set, linear) =
            material.tangent_map()?.map_or((0, Mat2::IDENTITY), |map| (map.uv_set, map.transform.matrix2));
        let size = linear.to_cols_array().map(f32::abs).into_iter().fold(f32::MIN_POSITIVE, f32::max);
        Some(Self { uv_set, turn: linear / size })
    }
}

/// Where the triangles at a vertex disagree, as on the seam of a mirrored texture, it is drawn as several.
#[derive(Default)]
pub(super) struct Tangents {
    /// For each of the mesh's vertices, then for each copy. Zero where the triangle's own is to be used.
    pub values: Vec<Vec4>,
    /// The vertex that each further one copies.
    pub copies: Vec<u32>,
    /// The mesh's triangles with those copies in them. Empty without any.
    pub triangles: Vec<[u32; 3]>,
}

/// The triangles that have no tangents from the file.
struct Lacking<'a> {
    mesh: &'a Mesh,
    triangles: Vec<(usize, Basis)>,
    found: Vec<[Vec4; 3]>,
}

impl Lacking<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.triangles[self.triangles[face].0][corner] as usize
    }
}

impl Geometry for Lacking<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].normalize_or(Vec3::Z).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let Basis { uv_set, turn } = self.triangles[face].1;
        // MikkTSpace counts v from the bottom.
        (turn * self.mesh.uvs[uv_set][self.vertex(face, corner)] * Vec2::new(1.0, -1.0)).into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        self.found[face][corner] = tangent.filter(|tangent| tangent.is_finite()).unwrap_or_default();
    }
}

impl Tangents {
    /// `bases` has one for each slot that needs tangents.
    pub fn of(mesh: &Mesh, bases: &[Option<Basis>]) -> Self {
        let own = (0..mesh.positions.len()).map(|vertex| mesh.file_tangent(vertex).unwrap_or_default());
        let mut tangents = Self { values: own.collect(), ..Self::default() };
        let lacks = |&vertex: &u32| {
            let is_smooth = mesh.normals.get(vertex as usize).is_some_and(|&normal| normal != Vec3::ZERO);
            is_smooth && tangents.values[vertex as usize] == Vec4::ZERO
        };
        let mut triangles = Vec::new();
        for (slot, run) in mesh.triangle_slots.runs(mesh.triangles.len()) {
            let basis = bases.get(slot as usize).copied().flatten();
            if let Some(basis) = basis.filter(|basis| !mesh.uvs[basis.uv_set].is_empty()) {
                triangles
                    .extend(run.filter(|&index| mesh.triangles[index].iter().all(lacks)).map(|index| (index, basis)));
            }
        }
        let mut lacking = Lacking { mesh, found: vec![[Vec4::ZERO; 3]; triangles.len()], triangles };
        let generate = || bevy_mikktspace::generate_tangents(&mut lacking).map_err(|_| String::new());
        // Without them each triangle is drawn with its own.
        if crate::scene::contain_panic(generate).is_ok() {
            tangents.take(&lacking);
        }
        tangents
    }

    fn take(&mut self, Lacking { mesh, triangles, found }: &Lacking) {
        let mut copies = FxHashMap::default();
        for (&(triangle, _), found) in triangles.iter().zip(found) {
            for (corner, (&vertex, &tangent)) in mesh.triangles[triangle].iter().zip(found).enumerate() {
                let own = &mut self.values[vertex as usize];
                if *own == Vec4::ZERO {
                    *own = tangent;
                } else if tangent != Vec4::ZERO && !own.abs_diff_eq(tangent, 1e-3) {
                    if self.triangles.is_empty() {
                        self.triangles.clone_from(&mesh.triangles);
                    }
                    let key = (vertex, tangent.to_array().map(f32::to_bits));
                    self.triangles[triangle][corner] = *copies.entry(key).or_insert_with(|| {
                        self.copies.push(vertex);
                        self.values.push(tangent);
                        self.values.len() as u32 - 1
                    });
                }
            }
        }
    }

    /// They were made for the mesh at rest. A skin carries them along, and the shader squares them with morphed normals.
    pub fn in_pose(&self, placed: &PlacedMesh) -> Cow<'_, [Vec4]> {
        let skin = placed.rest.as_ref().and_then(|rest| Some((&rest.mesh, rest.joints.as_ref()?)));
        let Some((rest, joints)) = skin else { return Cow::Borrowed(&self.values) };
        let vertices = (0..rest.positions.len()).chain(self.copies.iter().map(|&vertex| vertex as usize));
        let carried = |(vertex, tangent): (usize, &Vec4)| {
            let linear = rest.skin_matrix(vertex, joints).matrix3;
            let along = (linear * tangent.truncate().as_dvec3()).normalize_or_zero().as_vec3();
            along.extend(if linear.determinant() < 0.0 { -tangent.w } else { tangent.w })
        };
        vertices.zip(&self.values).map(carried).collect()
    }
}
