//! A finished mesh, which never changes, and the parts that it is made of.

pub(super) mod anchor;
pub(super) mod attributes;
pub(super) mod data;
pub(super) mod delta;
pub(super) mod derivation;
pub(super) mod morph;
pub(super) mod packed;
pub(super) mod points;
pub(super) mod primitives;
pub(super) mod samples;
pub(super) mod skin;
pub(super) mod slots;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, DVec3, Vec3};

use super::{MapKind, Material, MeshData, PolygonId, VertexId};
use crate::geom::{Aabb, Box32, Sphere};

/// Immutable geometry, with its bounds.
pub(crate) struct Mesh {
    /// Never reused.
    pub id: u64,
    data: MeshData,
    /// Around what is drawn, without the offset.
    pub bounds: Aabb,
    /// Which vertices are drawn, unless all are.
    drawn: Option<Vec<bool>>,
    sphere: OnceLock<Option<Sphere>>,
    fingerprint: OnceLock<u32>,
}

impl std::ops::Deref for Mesh {
    type Target = MeshData;

    fn deref(&self) -> &MeshData {
        &self.data
    }
}

impl Mesh {
    pub fn unused_id() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    pub fn new(data: MeshData) -> Self {
        let drawn = Self::drawn_in(&data);
        Self::with_drawn(data, drawn)
    }

    /// Which vertices are drawn, unless all are.
    pub(super) fn drawn_in(data: &MeshData) -> Option<Vec<bool>> {
        if data.points.are_all() {
            return None;
        }
        let mut drawn = vec![false; data.positions.len()];
        for &[a, b, c] in data.triangles.iter().filter(|[a, b, c]| a != b || b != c) {
            (drawn[a as usize], drawn[b as usize], drawn[c as usize]) = (true, true, true);
        }
        for &vertex in data.lines.as_flattened().iter().chain(data.points.listed()) {
            drawn[vertex as usize] = true;
        }
        drawn.contains(&false).then_some(drawn)
    }

    pub(super) fn with_drawn(data: MeshData, drawn: Option<Vec<bool>>) -> Self {
        Self {
            id: Self::unused_id(),
            bounds: bounds_of(&data.positions, drawn.as_deref()),
            drawn,
            data,
            sphere: OnceLock::new(),
            fingerprint: OnceLock::new(),
        }
    }

    /// The same polygons with the vertices elsewhere, to draw and to pick. The numbers must be usable.
    pub fn deformed(&self, offset: DVec3, positions: Vec<Vec3>, normals: Vec<Vec3>) -> Self {
        let bounds = bounds_of(&positions, self.drawn.as_deref());
        Self {
            id: Self::unused_id(),
            data: self.with_vertices(offset, positions, normals),
            bounds,
            drawn: self.drawn.clone(),
            sphere: OnceLock::new(),
            fingerprint: OnceLock::new(),
        }
    }

    /// Whether its vertex colours multiply the material's. glTF says so. In a scan's OBJ or PLY they repeat the texture.
    pub fn colors_tint(&self, material: &Material) -> bool {
        let is_textured = material.map(MapKind::BaseColor).is_some() && !self.uvs[0].is_empty();
        !self.colors.is_empty() && (self.is_gltf || !is_textured)
    }

    pub fn is_drawn(&self, vertex: u32) -> bool {
        self.drawn.as_ref().is_none_or(|drawn| drawn[vertex as usize])
    }

    pub fn drawn_vertices(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.positions.len() as u32).filter(|&vertex| self.is_drawn(vertex))
    }

    pub fn vertex_numbered(&self, number: VertexId) -> Option<u32> {
        self.drawn_vertices().find(|&vertex| self.number(vertex) == number)
    }

    /// The smallest sphere around what is drawn, without the offset.
    pub fn sphere(&self) -> Option<Sphere> {
        *self.sphere.get_or_init(|| Sphere::smallest_around(self.drawn_vertices().map(|vertex| self.position(vertex))))
    }

    /// The same for meshes with the same vertices and polygons in the same order, in any run of the program.
    pub fn fingerprint(&self) -> u32 {
        *self.fingerprint.get_or_init(|| {
            let mut checksum = crc32fast::Hasher::new();
            checksum.update(bytemuck::cast_slice(&self.positions));
            let lists = [self.triangles.as_flattened(), &self.corner_ends, self.lines.as_flattened()];
            for list in lists {
                checksum.update(bytemuck::cast_slice(list));
            }
            for vertex in self.points.vertices() {
                checksum.update(&vertex.to_ne_bytes());
            }
            checksum.update(bytemuck::cast_slice(&self.numbers));
            checksum.finalize()
        })
    }

    /// Lines and points together, lines first.
    pub fn point_and_line_count(&self) -> usize {
        self.lines.len() + self.points.len()
    }

    pub fn element_count(&self) -> usize {
        self.triangles.len() + self.point_and_line_count()
    }

    /// A line's ends, or a point twice.
    pub fn point_or_line(&self, index: usize) -> [u32; 2] {
        self.lines.get(index).copied().unwrap_or_else(|| [self.points.vertex(index - self.lines.len()); 2])
    }

    /// The polygon's normal, as long as its area would be if it were flat, after the transform.
    pub fn area_vector(&self, polygon: PolygonId, transform: &DAffine3) -> DVec3 {
        self.triangles_of(polygon).map(|triangle| self.triangle_area_vector(triangle, transform)).sum()
    }

    pub fn triangle_area_vector(&self, triangle: usize, transform: &DAffine3) -> DVec3 {
        let [a, b, c] = self.triangle_corners(triangle);
        transform.transform_vector3(b - a).cross(transform.transform_vector3(c - a)) * 0.5
    }
}

fn bounds_of(positions: &[Vec3], drawn: Option<&[bool]>) -> Aabb {
    let bounds = match drawn {
        Some(drawn) => Box32::around(positions.iter().zip(drawn).filter(|(_, drawn)| **drawn).map(|(at, _)| *at)),
        None => Box32::around(positions.iter().copied()),
    };
    bounds.widened()
}
