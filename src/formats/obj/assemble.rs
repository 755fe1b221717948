//! Puts the parsed pieces of an OBJ file together into nodes.

use std::sync::Arc;

use bytes::Bytes;
use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::mtl::Libraries;
use super::parse::{ABSENT, Piece, Statement, paint_by_vertex, parse};
use crate::formats::meshes::splitting::Copies;
use crate::formats::text::encoding::{self, Decoded};
use crate::formats::{Error, Reading, limits};
use crate::geom::area_vector;
use crate::scene::{
    Color, Home, MaterialId, MeshData, Model, Node, ObjSource, SceneData, WHITE, color_from_linear, linear_from_srgb,
};

/// What makes a corner's vertex differ from others at its position: texture coordinate, normal, smoothing group.
type Look = [u32; 3];
const PLAIN: Look = [ABSENT, ABSENT, 0];

pub(in crate::formats) fn read(file: Bytes, reading: &Reading) -> Result<SceneData, Error> {
    let Decoded { utf8, encoding, .. } = encoding::decode(&file);
    let mut pieces = parse(&utf8, reading)?;
    drop(utf8);
    let statements = || pieces.iter().flat_map(|piece| &piece.statements);
    let has_objects = statements().any(|statement| matches!(statement, Statement::Object(_)));
    let (mut libraries, mut triangles) = (Libraries::new(reading, encoding), 0);
    for statement in statements() {
        match statement {
            Statement::Library(names) => libraries.load(names),
            Statement::Faces { corners, count } => triangles += (*corners as usize - 2) * *count as usize,
            _ => {}
        }
    }
    limits::TRIANGLES.check(triangles)?;
    let (pool, mut scene) = (Pool::take_from(&mut pieces), SceneData::default());
    let mut first_use = vec![0_u32; pool.positions.len()];
    let is_header = |statement: &Statement| {
        matches!(statement, Statement::Object(_) | Statement::Group(_))
            && has_objects == matches!(statement, Statement::Object(_))
    };
    let mut above_headers =
        pieces.iter().flat_map(|piece| &piece.statements).take_while(|statement| !is_header(statement));
    let has_nameless = above_headers.any(|statement| {
        matches!(statement, Statement::Faces { .. } | Statement::Line { .. } | Statement::Points { .. })
    });
    let first_name = if has_nameless || !pieces.iter().flat_map(|piece| &piece.statements).any(is_header) {
        reading.stand_in_name()
    } else {
        &reading.stem
    };
    let (mut draft, mut material, mut smoothing) = (Draft::named(first_name), None, 0);
    let (mut has_inner_groups, mut details) = (false, Vec::new());
    for piece in pieces {
        reading.progress.advance(1.0)?;
        let mut next = 0;
        for statement in &piece.statements {
            let (kind, size, count) = match statement {
                Statement::Faces { corners, count } => (Kind::Face, *corners, *count),
                Statement::Line { corners } => (Kind::Line, *corners, 1),
                Statement::Points { corners } => (Kind::Points, *corners, 1),
                Statement::Object(name) | Statement::Group(name) => {
                    if is_header(statement) {
                        let done = std::mem::replace(&mut draft, Draft::named(name));
                        details.extend(done.finish(&pool, &mut scene, reading)?);
                    } else {
                        has_inner_groups |= !name.is_empty() && *name != draft.name;
                    }
                    continue;
                }
                Statement::UseMaterial(name) => {
                    material = libraries.material(name, !pool.colors.is_empty(), &mut scene);
                    continue;
                }
                Statement::Smoothing(group) => {
                    smoothing = *group;
                    continue;
                }
                Statement::Library(_) => continue,
            };
            let slot = draft.slot(material);
            draft.runs.push(Run { kind, size, count, slot });
            let corners = next..next + size as usize * count as usize;
            next = corners.end;
            let detailed = piece.corner_details.get(corners.start..).unwrap_or_default();
            let (with_details, without) = piece.corners[corners.clone()].split_at(detailed.len().min(corners.len()));
            let look = |&[uv, normal]: &[u32; 2]| [uv, normal, if normal == ABSENT { smoothing } else { 0 }];
            draft.push_corners(with_details.iter().copied().zip(detailed.iter().map(look)), &mut first_use);
            draft.push_corners(without.iter().map(|&position| (position, look(&[ABSENT; 2]))), &mut first_use);
        }
    }
    if draft.corners.is_empty() && scene.roots().is_empty() {
        let (size, slot) = (pool.positions.len() as u32, draft.slot(material));
        draft.push_corners((0..size).map(|position| (position, PLAIN)), &mut first_use);
        draft.runs.push(Run { kind: Kind::Points, size, count: 1, slot });
    }
    details.extend(draft.finish(&pool, &mut scene, reading)?);
    if scene.roots().is_empty() {
        reading.warnings.add("the file has no geometry");
    }
    let (libraries, definitions, unread) = libraries.finish();
    let native = [
        has_inner_groups.then(|| "the OBJ groups inside objects".into()),
        has_unused_vertices(&scene, pool.positions.len()).then(|| "the OBJ vertices that nothing uses".into()),
        unread,
    ];
    let source = reading.source_of(file, &scene);
    let obj = Some(ObjSource { source, details, libraries, definitions, full_color: pool.full_color });
    scene.home = Arc::new(Home { obj, native: native.into_iter().flatten().collect(), ..Home::default() });
    Ok(scene)
}

fn has_unused_vertices(scene: &SceneData, count: usize) -> bool {
    let mut unused = vec![true; count];
    for mesh in scene.all_nodes().filter_map(|(_, node)| node.mesh()) {
        for &number in &mesh.numbers {
            unused[number as usize] = false;
        }
    }
    unused.contains(&true)
}

/// The whole file's vertex data.
#[derive(Default)]
struct Pool {
    positions: Vec<DVec3>,
    colors: Vec<Option<Color>>,
    full_color: f32,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

impl Pool {
    fn take_from(pieces: &mut [Piece]) -> Self {
        let brightest =
            pieces.iter().flat_map(|piece| &piece.colors).map(|color| color.max_element()).fold(0.0, f32::max);
        let full = if brightest > 2.0 { 255.0 } else { 1.0 };
        let mut pool = Self {
            positions: Vec::with_capacity(pieces.iter().map(|piece| piece.positions.len()).sum()),
            full_color: full,
            ..Self::default()
        };
        let paint: Vec<_> = pieces.iter_mut().flat_map(|piece| std::mem::take(&mut piece.paint)).collect();
        for piece in pieces {
            if !piece.colors.is_empty() {
                pool.colors.resize(pool.positions.len(), None);
                let linear = |color: Vec3| {
                    color.is_finite().then(|| color_from_linear((color / full).map(linear_from_srgb).extend(1.0)))
                };
                pool.colors.extend(std::mem::take(&mut piece.colors).into_iter().map(linear));
            }
            pool.positions.extend(std::mem::take(&mut piece.positions));
            pool.uvs.extend(std::mem::take(&mut piece.uvs));
            pool.normals.extend(std::mem::take(&mut piece.normals));
        }
        let painted = paint_by_vertex(&paint, pool.positions.len());
        pool.colors.resize(pool.colors.len().max(painted.len()), None);
        for (color, painted) in pool.colors.iter_mut().zip(painted) {
            let linear =
                |[_mask, rgb @ ..]: [u8; 4]| Vec3::from(rgb.map(|byte| linear_from_srgb(f32::from(byte) / 255.0)));
            *color = color.or(painted.map(|bits| color_from_linear(linear(bits.to_be_bytes()).extend(1.0))));
        }
        pool
    }
}

enum Kind {
    Face,
    Line,
    Points,
}

struct Run {
    kind: Kind,
    size: u32,
    count: u32,
    slot: u32,
}

/// One node, while its statements are read.
#[derive(Default)]
struct Draft {
    name: String,
    /// For each vertex, its `v` line and its look.
    numbers: Vec<u32>,
    looks: Vec<Look>,
    copies: Copies<Look>,
    corners: Vec<u32>,
    runs: Vec<Run>,
    materials: Vec<Option<MaterialId>>,
    slots: FxHashMap<Option<MaterialId>, u32>,
}

impl Draft {
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    fn slot(&mut self, material: Option<MaterialId>) -> u32 {
        *self.slots.entry(material).or_insert_with(|| {
            self.materials.push(material);
            self.materials.len() as u32 - 1
        })
    }

    /// `first_use` holds each position's first vertex. Entries left by earlier nodes fail the check, so it needs no clearing.
    fn push_corners(&mut self, given: impl Iterator<Item = (u32, Look)>, first_use: &mut [u32]) {
        let Self { numbers, looks, copies, corners, .. } = self;
        corners.extend(given.map(|(position, look)| {
            let (first, fresh) = (&mut first_use[position as usize], numbers.len() as u32);
            // Part by part: comparing them whole would wait for the look to be stored.
            let has_look = |vertex: usize| looks[vertex].iter().zip(look).all(|(&own, wanted)| own == wanted);
            let vertex = match numbers.get(*first as usize) == Some(&position) {
                true if has_look(*first as usize) => return *first,
                true => copies.with_look(*first, look, fresh, has_look),
                false => {
                    *first = fresh;
                    fresh
                }
            };
            if vertex == fresh {
                numbers.push(position);
                looks.push(look);
            }
            vertex
        }));
    }

    /// If that makes a node, returns the `vt` and `vn` line of each of its vertices.
    fn finish(mut self, pool: &Pool, scene: &mut SceneData, reading: &Reading) -> Result<Option<Vec<[u32; 2]>>, Error> {
        if self.corners.is_empty() {
            return Ok(None);
        }
        limits::NODES.check(scene.nodes.len() + 1)?;
        let mut data = MeshData::from_positions(self.numbers.iter().map(|&number| pool.positions[number as usize]));
        if self.runs.iter().all(|run| matches!(run, Run { kind: Kind::Face, size: 3, slot: 0, .. })) {
            data.push_triangles(std::mem::take(&mut self.corners));
            self.runs.clear();
        }
        data.triangles.reserve(self.corners.len() / 3);
        let mut rest = &self.corners[..];
        for Run { kind, size, count, slot } in &self.runs {
            let corners;
            (corners, rest) = rest.split_at(*size as usize * *count as usize);
            match kind {
                Kind::Face => {
                    data.triangle_slots.start(data.triangles.len(), *slot);
                    for face in corners.chunks_exact(*size as usize) {
                        data.push_polygon(face);
                    }
                }
                Kind::Line => {
                    data.line_slots.start(data.lines.len(), *slot);
                    data.lines.extend(corners.windows(2).map(|ends| [ends[0], ends[1]]));
                }
                Kind::Points => {
                    data.point_slots.start(data.points.len(), *slot);
                    data.points.list_mut().extend(corners);
                }
            }
        }
        if self.looks.iter().any(|look| look[0] != ABSENT) {
            data.uvs[0] =
                self.looks.iter().map(|look| pool.uvs.get(look[0] as usize).copied().unwrap_or(Vec2::Y)).collect();
        }
        if self.looks.iter().any(|look| look[1..] != PLAIN[1..]) {
            data.normals = self.normals(pool, &data);
        }
        let colors = self.numbers.iter().map(|&number| pool.colors.get(number as usize).copied().flatten());
        if colors.clone().any(|color| color.is_some()) {
            data.colors = colors.map(|color| color.unwrap_or(WHITE)).collect();
        }
        let details = self.looks.iter().map(|&[uv, normal, _]| [uv, normal]);
        let details = if details.clone().any(|detail| detail != [ABSENT; 2]) { details.collect() } else { Vec::new() };
        data.numbers = self.numbers;
        data.origin = Some(reading.origin(scene.nodes.len()));
        scene.add_node(Node::with_model(self.name, Model::new(reading.finish_mesh(data), self.materials)));
        Ok(Some(details))
    }

    /// The file's, else the mean over the smoothing group's faces at that position, else zero for flat shading.
    fn normals(&self, pool: &Pool, data: &MeshData) -> Vec<Vec3> {
        let key = |vertex: usize| (self.numbers[vertex], self.looks[vertex][2]);
        let mut sums: FxHashMap<_, DVec3> = FxHashMap::default();
        for (index, triangle) in
            data.triangles.iter().enumerate().filter(|(_, triangle)| key(triangle[0] as usize).1 != 0)
        {
            let facing = area_vector(&data.triangle_corners(index));
            for &vertex in triangle {
                *sums.entry(key(vertex as usize)).or_default() += facing;
            }
        }
        let smoothed =
            |vertex: usize| sums.get(&key(vertex)).map_or(Vec3::ZERO, |sum| sum.normalize_or_zero().as_vec3());
        (0..self.looks.len())
            .map(|vertex| pool.normals.get(self.looks[vertex][1] as usize).copied().unwrap_or_else(|| smoothed(vertex)))
            .collect()
    }
}
