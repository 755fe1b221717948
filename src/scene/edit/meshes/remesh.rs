//! Makes a new mesh out of an old one, polygon by polygon, with every attribute following its vertex.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::scene::mesh::slots::retain_with_slots;
use crate::scene::{Derivation, Mesh, MeshData, PolygonId};

pub(crate) struct Remesh<'a> {
    old: &'a Mesh,
    pub data: MeshData,
    /// For each vertex added after the old ones, the one that it copies and what differs.
    added: Vec<Added>,
    /// Those that differ only in their normal, by the old vertex and the normal's bits.
    copies: FxHashMap<(u32, [u32; 3]), u32>,
}

struct Added {
    like: u32,
    normal: Option<Vec3>,
    /// A new vertex, rather than the same one with another normal.
    renumbered_as: Option<u32>,
}

impl<'a> Remesh<'a> {
    /// Starts with all the vertices, lines and points, and no polygons.
    pub fn new(old: &'a Arc<Mesh>) -> Self {
        let mut data = old.without_polygons(old.offset, old.positions.clone(), old.normals.clone());
        data.influences = old.influences.clone();
        data.triangles.reserve(old.triangles.len());
        data.derivation =
            old.derivation.as_ref().map(|own| Derivation { vertices: own.vertices.clone(), ..own.emptied() });
        if old.origin.is_some() {
            data.derivation = Some(Derivation::of(old, (0..old.positions.len() as u32).collect()));
        }
        if let Some(derivation) = &mut data.derivation {
            derivation.polygons.reserve(old.polygon_count());
        }
        data.first_new_number.get_or_insert_with(|| old.first_unused_number());
        Self { old, data, added: Vec::new(), copies: FxHashMap::default() }
    }

    /// Appends an old polygon, with its triangles as they are.
    pub fn keep(&mut self, polygon: PolygonId, slot: u32) {
        self.begin(polygon, slot);
        self.data.push_triangulated(
            self.old.polygon(polygon),
            self.old.triangles[self.old.triangles_of(polygon)].iter().copied(),
        );
    }

    /// Goes through all the old polygons. Those that `is_changed` picks are left to `change`, and the others are kept.
    pub fn rework(&mut self, is_changed: impl Fn(PolygonId) -> bool, mut change: impl FnMut(&mut Self, PolygonId)) {
        let mut first = 0;
        for polygon in self.old.polygons().filter(|&polygon| is_changed(polygon)) {
            self.keep_all(first..polygon.index());
            change(self, polygon);
            first = polygon.index() + 1;
        }
        self.keep_all(first..self.old.polygon_count());
    }

    /// As [`Self::keep`] for each in its slot, with their lists copied whole.
    fn keep_all(&mut self, polygons: Range<usize>) {
        let old = self.old;
        match (old.corner_ends.is_empty(), self.data.corner_ends.is_empty()) {
            (true, false) => polygons.map(PolygonId::at).for_each(|polygon| self.keep(polygon, old.slot_of(polygon))),
            // A mesh has outlines only from its first polygon that is no triangle.
            (false, true) => {
                let first = polygons.start;
                let other = polygons.clone().map(PolygonId::at).find(|&polygon| old.polygon(polygon).len() > 3);
                self.copy(first..other.map_or(polygons.end, PolygonId::index));
                if let Some(other) = other {
                    self.keep(other, old.slot_of(other));
                    self.copy(other.index() + 1..polygons.end);
                }
            }
            _ => self.copy(polygons),
        }
    }

    /// With their outlines if the new mesh has any.
    fn copy(&mut self, polygons: Range<usize>) {
        let old = self.old;
        let Some(last) = polygons.clone().next_back().map(PolygonId::at) else { return };
        let (data, first) = (&mut self.data, PolygonId::at(polygons.start));
        for (slot, run) in old.triangle_slots.runs_within(old.triangles_of(first).start..old.triangles_of(last).end) {
            data.triangle_slots.start(data.triangles.len(), slot);
            data.triangles.extend_from_slice(&old.triangles[run]);
        }
        if !data.corner_ends.is_empty() {
            let corners = old.corner_range(first.index()).start..old.corner_range(last.index()).end;
            let shift = (data.corners.len() as u32).wrapping_sub(corners.start as u32);
            data.corner_ends.extend(old.corner_ends[polygons.clone()].iter().map(|end| end.wrapping_add(shift)));
            data.corners.extend_from_slice(&old.corners[corners]);
        }
        match (&mut data.derivation, &old.derivation) {
            (Some(new), Some(earlier)) => new.polygons.extend_from_slice(&earlier.polygons[polygons]),
            (Some(new), None) => new.polygons.extend(polygons.map(PolygonId::at)),
            (None, _) => {}
        }
    }

    /// Appends an old polygon the other way round, with the vertex that `turn` gives for each of its own.
    pub fn reverse(&mut self, polygon: PolygonId, mut turn: impl FnMut(&mut Self, u32) -> u32) {
        let old = self.old;
        // The first corner stays first, so a fan stays the same fan.
        let mut corners: Vec<_> = old.polygon(polygon).iter().map(|&corner| turn(self, corner)).collect();
        corners[1..].reverse();
        let triangles = old.triangles[old.triangles_of(polygon)].iter().rev();
        let triangles: Vec<_> = triangles.map(|&[a, b, c]| [a, c, b].map(|corner| turn(self, corner))).collect();
        self.begin(polygon, old.slot_of(polygon));
        self.data.push_triangulated(&corners, triangles);
    }

    /// Appends a polygon that is made from the old one `like`.
    pub fn push(&mut self, corners: &[u32], like: PolygonId) {
        self.begin(like, self.old.slot_of(like));
        self.data.push_polygon(corners);
    }

    /// As [`Self::push`], with its n − 2 triangles.
    pub fn push_triangulated(
        &mut self,
        corners: &[u32],
        triangles: impl IntoIterator<Item = [u32; 3]>,
        like: PolygonId,
    ) {
        self.begin(like, self.old.slot_of(like));
        self.data.push_triangulated(corners, triangles);
    }

    fn begin(&mut self, like: PolygonId, slot: u32) {
        self.data.triangle_slots.start(self.data.triangles.len(), slot);
        if let Some(derivation) = &mut self.data.derivation {
            derivation.polygons.push(self.old.derivation.as_ref().map_or(like, |old| old.polygons[like.index()]));
        }
    }

    /// `new_number` counts on from the old mesh's highest number.
    pub fn add_vertex(&mut self, like: u32, position: Vec3, normal: Option<Vec3>, new_number: Option<u32>) -> u32 {
        self.added.push(Added { like, normal, renumbered_as: new_number });
        self.data.positions.push(position);
        self.data.positions.len() as u32 - 1
    }

    /// As [`Self::add_vertex`], under a number that no other has.
    pub fn add_new_vertex(&mut self, like: u32, position: Vec3, normal: Option<Vec3>) -> u32 {
        self.add_vertex(like, position, normal, Some(self.added.len() as u32))
    }

    /// An old vertex or a copy of it that has this normal. One that is shaded flat stays so.
    pub fn with_normal(&mut self, vertex: u32, normal: Vec3) -> u32 {
        if self.data.normals.get(vertex as usize).is_none_or(|&own| own == Vec3::ZERO || own == normal) {
            return vertex;
        }
        let key = (vertex, normal.to_array().map(f32::to_bits));
        let copy = self.copies.get(&key).copied();
        let copy =
            copy.unwrap_or_else(|| self.add_vertex(vertex, self.old.positions[vertex as usize], Some(normal), None));
        *self.copies.entry(key).or_insert(copy)
    }

    pub fn turned(&mut self, vertex: u32) -> u32 {
        self.with_normal(vertex, -self.old.normals.get(vertex as usize).copied().unwrap_or_default())
    }

    /// As [`Self::with_normal`], unless the cosine between that and the vertex's own is at least `alike`.
    pub fn facing(&mut self, vertex: u32, normal: Option<Vec3>, alike: f32) -> u32 {
        let own = self.old.normals.get(vertex as usize).copied().unwrap_or_default().normalize_or_zero();
        normal.filter(|normal| normal.dot(own) < alike).map_or(vertex, |normal| self.with_normal(vertex, normal))
    }

    /// `keep` is given a line's ends, or a point twice.
    pub fn retain_points_and_lines(&mut self, keep: impl Fn([u32; 2]) -> bool) {
        retain_with_slots(&mut self.data.lines, &mut self.data.line_slots, |&line| keep(line));
        retain_with_slots(self.data.points.list_mut(), &mut self.data.point_slots, |&point| keep([point; 2]));
    }

    /// Drops the vertices that the edit left unused. The others keep their numbers.
    pub fn finish(self) -> Mesh {
        let Self { old, mut data, added, .. } = self;
        let old_count = old.positions.len();
        // What is drawn is used, and mostly that is all.
        data.points.list_mut();
        let (drawn, mut used) = (Mesh::drawn_in(&data), vec![true; data.positions.len()]);
        if drawn.is_some() {
            used.fill(false);
            // `for_each` runs a chain of lists faster than `for` does.
            data.indices_mut().for_each(|index| used[*index as usize] = true);
        }
        if added.is_empty() && used.len() == old_count && !used.contains(&false) {
            return Mesh::with_drawn(data, drawn);
        }
        let mut kept = Vec::with_capacity(used.len());
        kept.extend((0..used.len() as u32).filter(|&vertex| used[vertex as usize]));
        let (old_ones, new_ones) = kept.split_at(kept.partition_point(|&vertex| (vertex as usize) < old_count));
        let new_ones =
            new_ones.iter().map(|&vertex| (data.positions[vertex as usize], &added[vertex as usize - old_count]));
        let new_ones: Vec<_> = new_ones.collect();
        data.gather_vertices(&Vec::from_iter(old_ones.iter().copied().chain(new_ones.iter().map(|(_, new)| new.like))));
        let first_free = old.first_unused_number().max(data.first_new_number.unwrap_or(0));
        for (index, (position, new)) in (old_ones.len()..).zip(new_ones) {
            data.positions[index] = position;
            if let (Some(normal), Some(stored)) =
                (new.normal, data.normals.get_mut(index).filter(|stored| **stored != Vec3::ZERO))
            {
                *stored = normal;
            }
            if let Some(number) = new.renumbered_as {
                data.numbers[index] = first_free + number;
            }
        }
        if kept.len() == used.len() {
            return Mesh::with_drawn(data, drawn);
        }
        let mut new_indices = vec![0; used.len()];
        for (index, vertex) in (0..).zip(kept) {
            new_indices[vertex as usize] = index;
        }
        data.indices_mut().for_each(|index| *index = new_indices[*index as usize]);
        Mesh::new(data)
    }
}

/// The mesh with only some of its polygons, lines and points. `keep_ends` is given a line's ends, or a point twice.
pub(crate) fn filtered(
    mesh: &Arc<Mesh>,
    keep_polygon: impl Fn(PolygonId) -> bool,
    keep_ends: impl Fn([u32; 2]) -> bool,
) -> Mesh {
    let mut remesh = Remesh::new(mesh);
    remesh.rework(|polygon| !keep_polygon(polygon), |_, _| {});
    remesh.retain_points_and_lines(keep_ends);
    remesh.finish()
}
