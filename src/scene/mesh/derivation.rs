//! The way from an edited mesh back to its file, so that attributes which raypick doesn't use are saved too.

use std::sync::Arc;

use glam::{DAffine3, DMat3, Vec3};

use crate::scene::{Mesh, Origin, PolygonId};

#[derive(Clone)]
pub(crate) struct Derivation {
    pub loaded: Arc<Mesh>,
    /// For each vertex, the one in `loaded` that it came from.
    pub vertices: Vec<u32>,
    /// For each polygon, the one in `loaded` that it is, or that it was extruded from.
    pub polygons: Vec<PolygonId>,
    /// What takes the stored positions of `loaded` into the mesh's own space, if a transform has gone into the mesh.
    pub baked: Option<Baking>,
    /// An edit has worked out its normals, so a save writes them also where the file has none.
    pub has_new_normals: bool,
}

/// These hold for a mesh as it was loaded too.
impl Mesh {
    pub fn as_loaded(&self) -> &Self {
        self.derivation.as_ref().map_or(self, |derivation| &derivation.loaded)
    }

    pub fn loaded_origin(&self) -> Option<Origin> {
        self.as_loaded().origin
    }

    /// The number that a vertex, or the one that it was made from, has in the file.
    pub fn loaded_number(&self, vertex: u32) -> u32 {
        self.as_loaded().number(self.derivation.as_ref().map_or(vertex, |own| own.vertices[vertex as usize])).0
    }

    pub fn loaded_polygon(&self, polygon: PolygonId) -> PolygonId {
        self.derivation.as_ref().map_or(polygon, |derivation| derivation.polygons[polygon.index()])
    }
}

/// A transform that goes into a mesh's vertices.
#[derive(Clone, Copy)]
pub(crate) struct Baking {
    pub points: DAffine3,
    normals: DMat3,
}

impl Baking {
    /// It must not be flat.
    pub fn of(points: DAffine3) -> Self {
        Self { points, normals: points.matrix3.inverse().transpose() }
    }

    pub fn position(&self, position: Vec3) -> Vec3 {
        self.points.transform_point3(position.as_dvec3()).as_vec3() + 0.0
    }

    /// A normal, or what a morph target adds to one, scaled so that the normal `of` keeps its length.
    pub fn normal(&self, vector: Vec3, of: Vec3) -> Vec3 {
        let of = of.as_dvec3();
        let scale = Some(of.length() / (self.normals * of).length()).filter(|scale| scale.is_finite());
        (self.normals * vector.as_dvec3() * scale.unwrap_or(1.0)).as_vec3()
    }

    pub fn is_mirror(&self) -> bool {
        self.points.matrix3.determinant() < 0.0
    }
}

impl Derivation {
    /// For the first edit of a mesh, which starts with these of its vertices and no polygons.
    pub(crate) fn of(loaded: &Arc<Mesh>, vertices: Vec<u32>) -> Self {
        Self { loaded: loaded.clone(), vertices, polygons: Vec::new(), baked: None, has_new_normals: false }
    }

    /// Without its long lists.
    pub(crate) fn emptied(&self) -> Self {
        Self { loaded: self.loaded.clone(), vertices: Vec::new(), polygons: Vec::new(), ..*self }
    }
}

/// These give the file's values in the mesh's own space. `was` is a vertex of `loaded`.
impl Derivation {
    pub fn position(&self, in_file: Vec3) -> Vec3 {
        self.baked.as_ref().map_or(in_file, |baked| baked.position(in_file))
    }

    pub fn vector(&self, in_file: Vec3) -> Vec3 {
        self.baked.as_ref().map_or(in_file, |baked| baked.points.transform_vector3(in_file.as_dvec3()).as_vec3())
    }

    /// For the vertex's normal, or a change of that.
    pub fn normal(&self, was: usize, in_file: Vec3) -> Vec3 {
        let baked = self.baked.as_ref().zip(self.loaded.normals.get(was));
        baked.map_or(in_file, |(baked, &of)| baked.normal(in_file, of))
    }

    /// Where the vertex is unless an edit has moved it.
    pub fn loaded_position(&self, was: usize) -> Vec3 {
        self.position(self.loaded.positions[was])
    }

    /// Whether a vertex of the edited mesh has the joints and weights that it was loaded with, to the last bit.
    pub fn has_loaded_influences(&self, mesh: &Mesh, vertex: usize) -> bool {
        let bits = |set: [(u16, f32); 4]| set.map(|(joint, weight)| (joint, weight.to_bits()));
        let mut sets = mesh.influences.iter().zip(&self.loaded.influences);
        sets.all(|(is, was)| bits(is[vertex]) == bits(was[self.vertices[vertex] as usize]))
    }

    /// Zero where the file has none.
    pub fn loaded_normal(&self, was: usize) -> Vec3 {
        self.normal(was, self.loaded.normals.get(was).copied().unwrap_or_default())
    }
}
