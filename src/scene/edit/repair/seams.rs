//! Closes gaps without width: those that slivers leave, and cracks where a corner lies on a neighbour's side.

use rustc_hash::FxHashMap;

use super::{Defect, Repair};
use crate::geom::{Sets, has_area};
use crate::scene::edit::meshes::remesh::Remesh;
use crate::scene::{PolygonId, Side, Surface};

/// Edges that all lie on one line, and the polygons there that are to go.
pub(super) struct Seam {
    edges: Vec<[u32; 2]>,
    /// The mesh's vertices on it, one for each position.
    vertices: Vec<u32>,
    slivers: Vec<PolygonId>,
}

impl Seam {
    fn along(surface: &Surface, sides: impl Iterator<Item = Side>, slivers: Vec<PolygonId>) -> Self {
        let (mut edges, mut vertices) = (Vec::new(), Vec::new());
        for side in sides {
            edges.push(surface.edge(side));
            vertices.extend(surface.ends(side).map(|end| surface.vertex_in(side.triangle(), end)));
        }
        vertices.sort_by_key(|&vertex| surface.welded[vertex as usize]);
        vertices.dedup_by_key(|vertex| surface.welded[*vertex as usize]);
        Self { edges, vertices, slivers }
    }

    /// In order, the vertices that lie between the ends of one of its edges.
    fn between(&self, surface: &Surface, ends: [u32; 2]) -> Vec<u32> {
        let [from, to] = ends.map(|end| surface.mesh.position(end));
        let share = |vertex: u32| (surface.mesh.position(vertex) - from).dot(to - from) / (to - from).length_squared();
        let is_between = |&vertex: &u32| {
            let position = surface.mesh.position(vertex);
            position != from && position != to && (0.0..1.0).contains(&share(vertex)) && !has_area([from, position, to])
        };
        let mut found: Vec<_> = self.vertices.iter().copied().filter(is_between).collect();
        found.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
        found
    }
}

/// Slivers that share an edge make one seam.
pub(super) fn of_slivers(surface: &Surface, slivers: &[PolygonId]) -> Vec<Seam> {
    let sides = |&polygon: &PolygonId| {
        surface.mesh.triangles_of(polygon).filter(|&triangle| surface.has(triangle)).flat_map(Side::all_of)
    };
    let (mut sets, mut first_at) = (Sets::of_singles(slivers.len()), FxHashMap::default());
    for (index, polygon) in (0..).zip(slivers) {
        for side in sides(polygon) {
            sets.join(index, *first_at.entry(surface.edge(side)).or_insert(index));
        }
    }
    let seam = |members: Vec<u32>| {
        let polygons: Vec<_> = members.into_iter().map(|index| slivers[index as usize]).collect();
        Seam::along(surface, polygons.clone().iter().flat_map(sides), polygons)
    };
    sets.group(0..slivers.len() as u32, |&index| index).into_iter().map(seam).collect()
}

impl Repair<'_> {
    pub(super) fn close_cracks(&mut self) {
        let mesh = self.mesh.clone();
        let (surface, mut seams) = (Surface::of(&mesh), Vec::new());
        for hole in surface.holes() {
            let points: Vec<_> = hole.corners.iter().map(|&corner| mesh.position(corner)).collect();
            let is_crack = points[1..].windows(2).all(|side| !has_area([points[0], side[0], side[1]]));
            if is_crack && self.wants(Defect::Hole, hole.sides.iter().map(|side| surface.polygon(side.triangle()))) {
                seams.push(Seam::along(&surface, hole.sides.into_iter(), Vec::new()));
            }
        }
        self.sew(&surface, vec![false; mesh.polygon_count()], &seams);
    }

    /// Removes polygons, and gives each side on a seam the vertices that lie on it.
    pub(super) fn sew(&mut self, surface: &Surface, mut is_gone: Vec<bool>, seams: &[Seam]) {
        let old = self.mesh.clone();
        let mut cuts = self.cuts(surface, &mut is_gone, seams);
        if cuts.is_empty() && !is_gone.contains(&true) {
            return;
        }
        let (mut remesh, mut pieces) = (Remesh::new(&old), Vec::new());
        for polygon in old.polygons().filter(|polygon| !is_gone[polygon.index()]) {
            let Some(cuts) = cuts.remove(&polygon) else {
                remesh.keep(polygon, old.slot_of(polygon));
                continue;
            };
            let (mut corners, mut triangles) =
                (old.polygon(polygon).to_vec(), old.triangles[old.triangles_of(polygon)].to_vec());
            for Cut { ends: [mut from, to], vertices } in cuts {
                let normals = [from, to].map(|end| old.normals.get(end as usize).copied());
                for vertex in vertices {
                    let normal = normals[0].zip(normals[1]).and_then(|(a, b)| (a + b).try_normalize());
                    let vertex = remesh.facing(vertex, normal, 0.99);
                    insert_corner(&mut corners, &mut triangles, [from, to], vertex);
                    from = vertex;
                }
            }
            // A mesh of triangles stays one.
            if old.polygon(polygon).len() == 3 {
                remesh.push(&triangles[0], polygon);
                pieces.extend(triangles[1..].iter().map(|&piece| (piece, polygon)));
            } else {
                remesh.push_triangulated(&corners, triangles, polygon);
            }
        }
        for (piece, like) in pieces {
            remesh.push(&piece, like);
        }
        self.mesh = remesh.finish().into();
    }

    /// A seam whose vertices can't go into its neighbours is left whole, with its slivers.
    fn cuts(&mut self, surface: &Surface, is_gone: &mut [bool], seams: &[Seam]) -> FxHashMap<PolygonId, Vec<Cut>> {
        let mesh = surface.mesh;
        let seam_of: FxHashMap<_, _> = seams
            .iter()
            .enumerate()
            .flat_map(|(index, seam)| seam.edges.iter().map(move |&edge| (edge, index)))
            .collect();
        if seam_of.is_empty() {
            return FxHashMap::default();
        }
        let (mut found, mut is_left, primitives) =
            (Vec::new(), vec![false; seams.len()], mesh.primitives_of_vertices());
        for polygon in mesh.polygons().filter(|polygon| !is_gone[polygon.index()]) {
            for ends @ [from, to] in mesh.sides(polygon) {
                let [a, b] = ends.map(|end| surface.welded[end as usize]);
                let Some(&seam) = seam_of.get(&[a.min(b), a.max(b)]) else { continue };
                let vertices = seams[seam].between(surface, ends);
                let fits = |&vertex: &u32| {
                    let share = mesh.position(vertex).distance(mesh.position(from))
                        / mesh.position(to).distance(mesh.position(from));
                    let is_in_line = |set: &Vec<glam::Vec2>| {
                        let [from, to, own] = [from, to, vertex].map(|vertex| set[vertex as usize]);
                        own.distance(from.lerp(to, share as f32)) <= 0.25 * from.distance(to)
                    };
                    primitives.get(vertex as usize) == primitives.get(from as usize)
                        && mesh.uvs.iter().filter(|set| !set.is_empty()).all(is_in_line)
                };
                is_left[seam] |= !vertices.iter().all(fits);
                found.extend((!vertices.is_empty()).then_some((seam, polygon, Cut { ends, vertices })));
            }
        }
        for (seam, _) in seams.iter().zip(&is_left).filter(|(seam, is_left)| **is_left && !seam.slivers.is_empty()) {
            self.leave("a polygon without area stays, since it closes a gap between two textures or primitives");
            for sliver in &seam.slivers {
                is_gone[sliver.index()] = false;
            }
        }
        let mut cuts = FxHashMap::<_, Vec<_>>::default();
        for (_, polygon, cut) in found.into_iter().filter(|&(seam, ..)| !is_left[seam]) {
            cuts.entry(polygon).or_default().push(cut);
        }
        cuts
    }
}

/// One side of a polygon, and the vertices that go into it.
struct Cut {
    ends: [u32; 2],
    vertices: Vec<u32>,
}

/// Splits the triangle on that side. If ear clipping has left the side out, one without area keeps the count.
fn insert_corner(corners: &mut Vec<u32>, triangles: &mut Vec<[u32; 3]>, ends: [u32; 2], vertex: u32) {
    let place_in = |list: &[u32]| (0..list.len()).find(|&at| [list[at], list[(at + 1) % list.len()]] == ends);
    let Some(place) = place_in(corners) else { return };
    corners.insert(place + 1, vertex);
    let on_side = triangles.iter_mut().find_map(|triangle| Some((place_in(triangle)?, triangle)));
    let piece = on_side.map_or([vertex, vertex, ends[1]], |(at, triangle)| {
        triangle[(at + 1) % 3] = vertex;
        [vertex, ends[1], triangle[(at + 2) % 3]]
    });
    triangles.push(piece);
}
