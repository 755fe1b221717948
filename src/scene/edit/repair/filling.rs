//! Fills holes with triangles between the vertices on their rims.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Defect, Repair};
use crate::geom::{Box32, Facet, Loop, ROUNDING, TriangleTree, has_area};
use crate::scene::edit::meshes::remesh::Remesh;
use crate::scene::{PolygonId, Surface, Winding};

/// A rim vertex keeps its normal if that is within about 40° of the new triangle's.
const SMOOTH: f32 = 0.75;
/// A rim that is this near its plane, as a share of its size, is filled as if it were flat.
const NEARLY_FLAT: f64 = 0.15;

/// A vertex on a rim, with the triangle there that has it.
#[derive(Clone, Copy)]
struct RimCorner {
    vertex: u32,
    triangle: usize,
}

struct Filler<'a> {
    surface: &'a Surface<'a>,
    winding: Winding,
    tree: TriangleTree,
    /// Those between two vertices on rims. A new triangle that had one would make it branch.
    edges: FxHashSet<[u32; 2]>,
}

impl Repair<'_> {
    pub(super) fn fill_holes(&mut self) {
        let old = self.mesh.clone();
        let surface = Surface::of(&old);
        let holes = surface.holes();
        if holes.is_empty() {
            return;
        }
        let on_rims: FxHashSet<_> = holes.iter().flat_map(|hole| &hole.corners).collect();
        let edges =
            surface.sides().map(|side| surface.edge(side)).filter(|ends| ends.iter().all(|end| on_rims.contains(end)));
        let (winding, tree) = (Winding::of(&surface), TriangleTree::build(&old.positions, &old.triangles));
        let mut filler = Filler { surface: &surface, winding, tree, edges: edges.collect() };
        let rims: Vec<_> = holes.iter().map(|hole| filler.rim_of(hole)).collect();
        let outline = |rim: &Vec<RimCorner>| Loop::new(rim.iter().map(|corner| old.position(corner.vertex)).collect());
        let outlines: Vec<_> = rims.iter().map(outline).collect();

        let (mut remesh, primitives) = (Remesh::new(&old), old.primitives_of_vertices());
        for polygon in old.polygons() {
            remesh.keep(polygon, old.slot_of(polygon));
        }
        for group in Loop::with_holes(&outlines, old.bounds.magnitude() * ROUNDING * 10.0) {
            let polygons = |&hole: &usize| rims[hole].iter().map(|corner| surface.polygon(corner.triangle));
            if !group.iter().any(|hole| self.wants(Defect::Hole, polygons(hole))) {
                continue;
            }
            let rim: Vec<_> = group.iter().flat_map(|&hole| &rims[hole]).copied().collect();
            let primitive = |corner: &RimCorner| primitives.get(corner.vertex as usize);
            if self.deforms && rim.iter().any(|corner| primitive(corner) != primitive(&rim[0])) {
                self.leave("a hole stays open, since it lies between primitives that a skin or morph targets move");
                continue;
            }
            match filler.span(&rim, &Vec::from_iter(group.iter().map(|&hole| &outlines[hole]))) {
                Ok(triangles) => {
                    for (a, b) in triangles.iter().flat_map(sides) {
                        filler.edges.insert(filler.edge(rim[a], rim[b]));
                    }
                    add_lid(&mut remesh, &surface, &primitives, &rim, &triangles);
                }
                Err(reason) => self.leave(reason),
            }
        }
        if remesh.data.triangles.len() > old.triangles.len() {
            self.mesh = remesh.finish().into();
        }
    }
}

impl Filler<'_> {
    /// In the order that the lid's corners need, which is against most of the sides around it.
    fn rim_of(&self, hole: &crate::scene::Hole) -> Vec<RimCorner> {
        let (surface, steps) = (self.surface, hole.corners.iter().zip(&hole.sides));
        let along = steps
            .clone()
            .filter(|&(&corner, &side)| (surface.ends(side)[0] == corner) != self.winding.is_flipped[side.triangle()]);
        let is_reversed = 2 * along.count() > hole.sides.len();
        let mut rim: Vec<_> = steps
            .map(|(&corner, side)| RimCorner {
                vertex: surface.vertex_in(side.triangle(), corner),
                triangle: side.triangle(),
            })
            .collect();
        if is_reversed {
            rim.reverse();
        }
        rim
    }

    fn edge(&self, a: RimCorner, b: RimCorner) -> [u32; 2] {
        let [a, b] = [a, b].map(|corner| self.surface.welded[corner.vertex as usize]);
        [a.min(b), a.max(b)]
    }

    /// The first outline is the outer one. The triangles count the corners of `rim`.
    fn span(&self, rim: &[RimCorner], outlines: &[&Loop]) -> Result<Vec<[usize; 3]>, &'static str> {
        let (surface, outer) = (self.surface, outlines[0]);
        if rim.iter().all(|corner| surface.polygon(corner.triangle) == surface.polygon(rim[0].triangle)) {
            return Err(ON_THE_SURFACE);
        }
        let edge = |a: usize, b: usize| self.edge(rim[a], rim[b]);
        let points = |triangle: &[usize; 3]| triangle.map(|corner| surface.mesh.position(rim[corner].vertex));
        let in_plane = || {
            let triangles = outer.spanned_in_plane(&outlines[1..])?;
            let all: FxHashSet<_> = triangles.iter().flat_map(sides).collect();
            let branches = all.iter().any(|&(a, b)| all.contains(&(b, a)) && self.edges.contains(&edge(a, b)));
            (!branches && triangles.iter().map(points).all(has_area)).then_some(triangles)
        };
        let tightly =
            || (outlines.len() == 1).then(|| outer.spanned_tightly(|a, b| !self.edges.contains(&edge(a, b))))?;
        let mut ways: [&dyn Fn() -> Option<Vec<[usize; 3]>>; 2] = [&in_plane, &tightly];
        if outer.distance_from_plane(&outer.corners) > NEARLY_FLAT * outer.bounds.radius() {
            ways.reverse();
        }
        let sheets: FxHashSet<_> = rim.iter().map(|corner| self.winding.sheet_number(corner.triangle)).collect();
        let mut reason = "a hole stays open, since no triangles with area span its rim: welding may close it";
        for triangles in ways.into_iter().filter_map(|way| way()) {
            let mut facets = triangles.iter().filter_map(|triangle| Facet::new(points(triangle)));
            let Some(clash) = facets.find_map(|facet| self.clash(&facet, &sheets)) else { return Ok(triangles) };
            reason = if outer.area > outer.bounds.radius().powi(2) * 1e-4 { clash } else { reason };
        }
        Err(reason)
    }

    /// What is wrong with a new triangle. It may pass through other pieces than the `sheets` that it closes, as the end
    /// of a handle does that is stuck into a jug.
    fn clash(&self, facet: &Facet, sheets: &FxHashSet<usize>) -> Option<&'static str> {
        let (bvh, mut found) = (self.tree.bvh(), None);
        bvh.overlapping(Box32::holding(&crate::geom::Aabb::around(facet.corners).grown(facet.slack)), |leaf| {
            let near = bvh.leaf(leaf).iter().map(|&triangle| triangle as usize);
            for (triangle, other) in
                near.filter_map(|triangle| Some((triangle, Facet::new(self.surface.mesh.triangle_corners(triangle))?)))
            {
                if !sheets.contains(&self.winding.sheet_number(triangle)) {
                    let flickers = other.normal.dot(facet.normal) > 0.0 && facet.overlap(&other).is_some();
                    found = found.or(flickers.then_some("a hole stays open, since another piece covers it already"));
                    continue;
                }
                found = found.or_else(|| facet.overlap(&other).map(|_| ON_THE_SURFACE)).or_else(|| {
                    facet.crossing(&other).map(|_| "a hole stays open, since a lid would cut through the surface")
                });
            }
        });
        found
    }
}

fn sides(&[a, b, c]: &[usize; 3]) -> [(usize, usize); 3] {
    [(a, b), (b, c), (c, a)]
}

const ON_THE_SURFACE: &str = "an outline stays open, since it is the edge of a sheet, which a lid would only cover";

/// The lid gets the material of most of its rim. In glTF all its vertices must be of one primitive, so those of others
/// are copied from the nearest that is.
fn add_lid(remesh: &mut Remesh, surface: &Surface, primitives: &[u32], rim: &[RimCorner], triangles: &[[usize; 3]]) {
    let mesh = surface.mesh;
    let kind = |corner: &RimCorner| (mesh.triangle_slots.of(corner.triangle), primitives.get(corner.vertex as usize));
    let mut counts = FxHashMap::<_, usize>::default();
    for corner in rim {
        *counts.entry(kind(corner)).or_default() += 1;
    }
    let Some(host) = rim.iter().max_by_key(|corner| counts[&kind(corner)]) else { return };
    let like: PolygonId = surface.polygon(host.triangle);
    let adopt = |corner: &RimCorner| {
        let (position, kin) =
            (mesh.positions[corner.vertex as usize], rim.iter().filter(|other| kind(other).1 == kind(host).1));
        let gap = |other: &&RimCorner| mesh.positions[other.vertex as usize].distance_squared(position);
        (kind(corner).1 != kind(host).1).then(|| kin.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(host).vertex)
    };
    let stand_ins: Vec<_> = rim.iter().map(adopt).collect();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| mesh.position(rim[corner].vertex));
        let normal = (b - a).cross(c - a).try_normalize().map(|normal| normal.as_vec3());
        let corners = triangle.map(|corner| match stand_ins[corner] {
            Some(like) => remesh.add_new_vertex(like, mesh.positions[rim[corner].vertex as usize], normal),
            None => remesh.facing(rim[corner].vertex, normal, SMOOTH),
        });
        remesh.push(&corners, like);
    }
}
