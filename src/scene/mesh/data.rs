//! A mesh's lists. Readers and edits fill them in, and a `Mesh` then holds them unchanged.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};

use super::slots::{Slots, retain_with_slots};
use crate::geom::Aabb;
use crate::geom::triangulate;
use crate::scene::{Attributes, Color, Derivation, Origin, Points, PolygonId, TriangleId, VertexId};

/// Beyond this, sums of coordinates overflow in f32.
const FARTHEST: f32 = 1e37;

/// Lists that describe vertices are either empty or as long as `positions`. Indices point into them; a file's own
/// vertex numbers are in `numbers`.
#[derive(Clone, Default)]
pub(crate) struct MeshData {
    /// Added to every position, so that far-away coordinates keep their precision.
    pub offset: DVec3,
    pub positions: Vec<Vec3>,
    /// Zero means flat shading.
    pub normals: Vec<Vec3>,
    /// Those of a glTF file, zero where it has none. Only the mesh as it was loaded has them: see [`Self::file_tangent`].
    pub tangents: Vec<Vec4>,
    /// From the image's top-left corner, as in glTF.
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Color>,
    /// Empty where each vertex's number is its index.
    pub numbers: Vec<u32>,
    /// For each slot, the number of the vertex that its morph targets begin with: in glTF, its primitive's first.
    pub first_numbers: Vec<u32>,
    /// Set by the first edit. Vertices that edits add are numbered from here on, so none takes a deleted one's number.
    pub first_new_number: Option<u32>,
    pub attributes: Attributes,
    /// Joints and their weights, four at a time.
    pub influences: Vec<Vec<[(u16, f32); 4]>>,
    /// In the order of their polygons.
    pub triangles: Vec<[u32; 3]>,
    /// Where each polygon ends in `corners`. Both are empty while every polygon is a triangle.
    pub corner_ends: Vec<u32>,
    pub corners: Vec<u32>,
    pub lines: Vec<[u32; 2]>,
    pub points: Points,
    pub triangle_slots: Slots,
    pub line_slots: Slots,
    pub point_slots: Slots,
    /// It came from a glTF file, whose rules for materials and texture coordinates it follows.
    pub is_gltf: bool,
    /// The values that its file had no finite number for.
    pub non_finite: Arc<[(VertexId, VertexValue)]>,
    /// Set while the mesh is as its file has it, if a save needs to know.
    pub origin: Option<Origin>,
    /// Set once such a mesh has been edited.
    pub derivation: Option<Derivation>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum VertexValue {
    Position,
    Normal,
    Uv,
}

impl MeshData {
    /// An offset for positions within these bounds: zero, unless f32 would lose their detail.
    pub fn offset_for(bounds: Aabb) -> DVec3 {
        let size = bounds.size().max_element();
        // A round offset adds no digits of its own to the coordinates that are written out again.
        // Parsing gives the power exactly, which `powf` doesn't on every system.
        let step = if size > 0.0 { format!("1e{}", size.log10().floor()).parse().unwrap_or(size) } else { 1.0 };
        // An offset shows in a saved glTF, so it must win four bits, or any at all in survey coordinates.
        let is_far = |center: f64| center.abs() > size.max(step) * if center.abs() > 1e5 { 1.0 } else { 16.0 };
        let choose = |center: f64| if is_far(center) { (center / step).round() * step } else { 0.0 };
        Some(bounds.center().map(choose))
            .filter(|offset| offset.abs().cmplt(DVec3::splat(FARTHEST.into())).all())
            .unwrap_or_default()
    }

    /// Takes positions in f64 and chooses the offset.
    pub fn from_positions(positions: impl Iterator<Item = DVec3> + Clone) -> Self {
        let offset = Self::offset_for(Aabb::around(positions.clone().filter(|position| position.is_finite())));
        Self { offset, positions: positions.map(|position| (position - offset).as_vec3()).collect(), ..Self::default() }
    }

    /// Without its joints' weights, and without the way back to its file.
    pub fn with_vertices(&self, offset: DVec3, positions: Vec<Vec3>, normals: Vec<Vec3>) -> Self {
        Self {
            triangles: self.triangles.clone(),
            corner_ends: self.corner_ends.clone(),
            corners: self.corners.clone(),
            triangle_slots: self.triangle_slots.clone(),
            ..self.without_polygons(offset, positions, normals)
        }
    }

    /// As [`Self::with_vertices`], and with only its lines and points.
    pub(crate) fn without_polygons(&self, offset: DVec3, positions: Vec<Vec3>, normals: Vec<Vec3>) -> Self {
        Self {
            offset,
            positions,
            normals,
            tangents: Vec::new(),
            uvs: self.uvs.clone(),
            colors: self.colors.clone(),
            numbers: self.numbers.clone(),
            first_numbers: self.first_numbers.clone(),
            first_new_number: self.first_new_number,
            attributes: self.attributes.clone(),
            influences: Vec::new(),
            triangles: Vec::new(),
            corner_ends: Vec::new(),
            corners: Vec::new(),
            lines: self.lines.clone(),
            points: self.points.clone(),
            triangle_slots: Slots::default(),
            line_slots: self.line_slots.clone(),
            point_slots: self.point_slots.clone(),
            is_gltf: self.is_gltf,
            non_finite: self.non_finite.clone(),
            origin: None,
            derivation: None,
        }
    }

    #[inline]
    pub fn is_usable(position: &Vec3) -> bool {
        position.abs().cmplt(Vec3::splat(FARTHEST)).all()
    }

    /// Nothing but points.
    pub fn is_cloud(&self) -> bool {
        self.triangles.is_empty() && self.lines.is_empty() && !self.points.is_empty()
    }

    /// Without the offset.
    #[inline]
    pub fn position(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize].as_dvec3()
    }

    #[inline]
    pub fn triangle_corners(&self, triangle: usize) -> [DVec3; 3] {
        let [a, b, c] = self.triangles[triangle];
        [self.position(a), self.position(b), self.position(c)]
    }

    /// The tangent that a save gives this vertex, if its file has a usable one.
    pub fn file_tangent(&self, vertex: usize) -> Option<Vec4> {
        let tangent = match &self.derivation {
            Some(derivation) => {
                let was = derivation.vertices[vertex] as usize;
                let stored = *derivation.loaded.tangents.get(was)?;
                let is_flipped = *self.normals.get(vertex)? == -derivation.loaded_normal(was);
                let changes_side = is_flipped != derivation.baked.is_some_and(|baked| baked.is_mirror());
                derivation.vector(stored.truncate()).extend(if changes_side { -stored.w } else { stored.w })
            }
            None => *self.tangents.get(vertex)?,
        };
        Some(tangent.truncate().try_normalize()?.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 }))
    }

    #[inline]
    pub fn number(&self, vertex: u32) -> VertexId {
        VertexId(self.numbers.get(vertex as usize).copied().unwrap_or(vertex))
    }

    /// Whether its vertices are the points of a scan, each once.
    pub fn is_plain_cloud(&self) -> bool {
        self.is_cloud() && self.points.are_all()
    }

    pub fn first_unused_number(&self) -> u32 {
        self.numbers.iter().max().map_or(self.positions.len() as u32, |highest| highest + 1)
    }

    pub fn polygon_count(&self) -> usize {
        if self.corner_ends.is_empty() { self.triangles.len() } else { self.corner_ends.len() }
    }

    pub fn polygons(&self) -> impl Iterator<Item = PolygonId> + Clone + use<> {
        (0..self.polygon_count()).map(PolygonId::at)
    }

    #[inline]
    pub(crate) fn corner_range(&self, polygon: usize) -> Range<usize> {
        polygon.checked_sub(1).map_or(0, |before| self.corner_ends[before] as usize)..self.corner_ends[polygon] as usize
    }

    #[inline]
    pub fn polygon(&self, polygon: PolygonId) -> &[u32] {
        if self.corner_ends.is_empty() {
            &self.triangles[polygon.index()]
        } else {
            &self.corners[self.corner_range(polygon.index())]
        }
    }

    /// The polygon's sides, each from one corner to the next.
    pub fn sides(&self, polygon: PolygonId) -> impl Iterator<Item = [u32; 2]> {
        let corners = self.polygon(polygon);
        (0..corners.len()).map(move |i| [corners[i], corners[(i + 1) % corners.len()]])
    }

    #[inline]
    pub fn triangles_of(&self, polygon: PolygonId) -> Range<usize> {
        let index = polygon.index();
        if self.corner_ends.is_empty() {
            return index..index + 1;
        }
        let corners = self.corner_range(index);
        corners.start - 2 * index..corners.end - 2 * (index + 1)
    }

    pub fn polygon_of(&self, triangle: TriangleId) -> PolygonId {
        let (mut low, mut high) = (0, self.corner_ends.len());
        while low < high {
            let middle = (low + high) / 2;
            if self.triangles_of(PolygonId::at(middle)).end <= triangle.index() {
                low = middle + 1
            } else {
                high = middle
            }
        }
        PolygonId::at(if self.corner_ends.is_empty() { triangle.index() } else { low })
    }

    pub fn slot_of(&self, polygon: PolygonId) -> u32 {
        self.triangle_slots.of(self.triangles_of(polygon).start)
    }

    /// For each vertex, the slot of something that uses it.
    pub fn vertex_slots(&self) -> Vec<Option<u32>> {
        let mut slots = vec![None; self.positions.len()];
        for (slot, corners) in self.corners_by_slot() {
            for &vertex in corners {
                slots[vertex as usize] = Some(slot);
            }
        }
        slots
    }

    /// The corners of each run of triangles, lines and points, with its slot.
    pub fn corners_by_slot(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let lists = [
            (&self.triangle_slots, self.triangles.as_flattened(), 3),
            (&self.line_slots, self.lines.as_flattened(), 2),
            (&self.point_slots, self.points.as_list(), 1),
        ];
        lists.into_iter().flat_map(|(slots, all, width)| {
            slots.runs(all.len() / width).map(move |(slot, run)| (slot, &all[run.start * width..run.end * width]))
        })
    }

    /// Texture coordinates as the mesh's file counts them: glTF from the top, the others from the bottom.
    pub fn uv_as_in_file(&self, uv: DVec2) -> DVec2 {
        if self.is_gltf { uv } else { DVec2::new(uv.x, 1.0 - uv.y) }
    }

    /// Appends a polygon of three or more corners, whose positions are already there.
    #[inline]
    pub fn push_polygon(&mut self, corners: &[u32]) {
        if let &[a, b, c] = corners {
            return self.push_triangulated(corners, [[a, b, c]]);
        }
        self.push_outline(corners);
        let (mut quad, mut more) = ([DVec3::ZERO; 4], Vec::new());
        if corners.len() == 4 {
            quad = [0, 1, 2, 3].map(|i| self.position(corners[i]));
        } else {
            more.extend(corners.iter().map(|&corner| self.position(corner)));
        }
        let outline = if more.is_empty() { &quad[..] } else { &more };
        triangulate(outline, |triangle| self.triangles.push(triangle.map(|i| corners[i])));
    }

    /// Appends polygons of three corners each. The first of a mesh keep their memory.
    pub fn push_triangles(&mut self, mut corners: Vec<u32>) {
        if self.triangles.is_empty() && corners.len().is_multiple_of(3) {
            corners.shrink_to_fit();
            match bytemuck::try_cast_vec(corners) {
                Ok(triangles) => return self.triangles = triangles,
                Err((_, unchanged)) => corners = unchanged,
            }
        }
        for triangle in corners.as_chunks::<3>().0 {
            self.push_polygon(triangle);
        }
    }

    /// Appends a polygon together with its n − 2 triangles.
    #[inline]
    pub fn push_triangulated(&mut self, corners: &[u32], triangles: impl IntoIterator<Item = [u32; 3]>) {
        if corners.len() > 3 || !self.corner_ends.is_empty() {
            self.push_outline(corners);
        }
        self.triangles.extend(triangles);
    }

    fn push_outline(&mut self, corners: &[u32]) {
        if self.corner_ends.is_empty() {
            self.corners = self.triangles.as_flattened().to_vec();
            self.corner_ends = (1..=self.triangles.len() as u32).map(|count| 3 * count).collect();
        }
        self.corners.extend_from_slice(corners);
        self.corner_ends.push(self.corners.len() as u32);
    }

    /// Every index that the mesh holds.
    pub fn indices_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let flat = self.triangles.as_flattened_mut().iter_mut().chain(self.lines.as_flattened_mut());
        flat.chain(&mut self.corners).chain(self.points.list_mut())
    }

    /// Replaces the vertices by those listed, repeats allowed. Indices are the caller's to mend.
    pub fn gather_vertices(&mut self, vertices: &[u32]) {
        /// Mostly all but a few at the end keep their places, and those aren't copied.
        fn gather<T: Copy>(values: &mut Vec<T>, (staying, others): (usize, &[u32])) {
            let others = gathered(values, others);
            values.truncate(staying);
            values.reserve_exact(others.len());
            values.extend(others);
            values.shrink_to_fit();
        }
        self.attributes.gather(vertices);
        let staying = (0..).zip(vertices).take_while(|&(index, &vertex)| index == vertex).count();
        self.numbers = vertices.iter().map(|&vertex| self.number(vertex).0).collect();
        let vertices = (staying, &vertices[staying..]);
        gather(&mut self.positions, vertices);
        gather(&mut self.normals, vertices);
        gather(&mut self.tangents, vertices);
        gather(&mut self.colors, vertices);
        for set in &mut self.uvs {
            gather(set, vertices);
        }
        for set in &mut self.influences {
            gather(set, vertices);
        }
        if let Some(derivation) = &mut self.derivation {
            gather(&mut derivation.vertices, vertices);
        }
    }

    /// Of a plain cloud, without a copy of all of it on the way.
    pub fn some_points(&self, vertices: &[u32]) -> Self {
        let mut attributes = self.attributes.clone();
        attributes.gather(vertices);
        let derived = |own: &Derivation| Derivation { vertices: gathered(&own.vertices, vertices), ..own.clone() };
        Self {
            positions: gathered(&self.positions, vertices),
            normals: gathered(&self.normals, vertices),
            uvs: self.uvs.each_ref().map(|set| gathered(set, vertices)),
            colors: gathered(&self.colors, vertices),
            influences: self.influences.iter().map(|set| gathered(set, vertices)).collect(),
            numbers: vertices.iter().map(|&vertex| self.number(vertex).0).collect(),
            points: Points::all(vertices.len()),
            derivation: self.derivation.as_ref().map(derived),
            first_numbers: self.first_numbers.clone(),
            non_finite: self.non_finite.clone(),
            offset: self.offset,
            first_new_number: self.first_new_number,
            is_gltf: self.is_gltf,
            attributes,
            ..Self::default()
        }
    }

    /// Makes every number finite, and counts the polygons, lines and points that had a corner which was not.
    /// Such a polygon shrinks to nothing, so that it keeps its number.
    pub fn discard_non_finite(&mut self) -> usize {
        let (mut found, usable) = (Vec::new(), Self::is_usable);
        for (vertex, normal) in (0..).zip(&mut self.normals).filter(|(_, normal)| !normal.is_finite()) {
            *normal = Vec3::ZERO;
            found.push((vertex, VertexValue::Normal));
        }
        for set in &mut self.uvs {
            for (vertex, uv) in (0..).zip(set).filter(|(_, uv)| !uv.is_finite()) {
                *uv = Vec2::ZERO;
                found.push((vertex, VertexValue::Uv));
            }
        }
        let has_all_positions = self.positions.iter().all(usable);
        if !has_all_positions {
            let unusable = (0..).zip(&self.positions).filter(|(_, position)| !usable(position));
            found.extend(unusable.map(|(vertex, _)| (vertex, VertexValue::Position)));
        }
        if !found.is_empty() {
            self.non_finite = found.into_iter().map(|(vertex, value)| (self.number(vertex), value)).collect();
        }
        if has_all_positions {
            return 0;
        }
        let bad: Vec<_> = self.positions.iter().map(|position| !usable(position)).collect();
        let is_bad = |vertex: &u32| bad[*vertex as usize];
        let mut count = 0;
        for polygon in self.polygons() {
            if let Some(corner) = self.polygon(polygon).iter().copied().find(is_bad) {
                count += 1;
                let triangles = self.triangles_of(polygon);
                self.triangles[triangles].fill([corner; 3]);
                if !self.corner_ends.is_empty() {
                    let corners = self.corner_range(polygon.index());
                    self.corners[corners].fill(corner);
                }
            }
        }
        count += retain_with_slots(&mut self.lines, &mut self.line_slots, |line| !line.iter().any(is_bad));
        count += retain_with_slots(self.points.list_mut(), &mut self.point_slots, |point| !is_bad(point));
        let stand_in = self.positions.iter().copied().find(usable).unwrap_or_default();
        for position in self.positions.iter_mut().filter(|position| !usable(position)) {
            *position = stand_in;
        }
        count
    }
}

/// A list that is empty stays so.
fn gathered<T: Copy>(values: &[T], vertices: &[u32]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { vertices.iter().map(|&vertex| values[vertex as usize]).collect() }
}
