//! Closed outlines: which lies within which, and triangles that span them.

use glam::{DVec2, DVec3};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use crate::geom::{Aabb, area_vector, has_area};

/// Comparing each outline with all larger ones would take too long for more.
const MOST_NESTED: usize = 20_000;
/// The search for the least area takes the cube of the corners.
const MOST_SEARCHED: usize = 400;

pub(crate) struct Loop {
    pub corners: Vec<DVec3>,
    /// Zero if it encloses no area.
    pub normal: DVec3,
    pub area: f64,
    pub bounds: Aabb,
}

impl Loop {
    pub fn new(corners: Vec<DVec3>) -> Self {
        let (normal, area) = area_vector(&corners).normalize_and_length();
        let normal = if area > 0.0 { normal } else { DVec3::ZERO };
        Self { normal, area, bounds: Aabb::around(corners.iter().copied()), corners }
    }

    /// How far the farthest of the points is from its plane.
    pub fn distance_from_plane(&self, points: &[DVec3]) -> f64 {
        points.iter().map(|&point| (point - self.corners[0]).dot(self.normal).abs()).fold(0.0, f64::max)
    }

    /// Gives a point's place in its plane, where it runs counter-clockwise.
    pub fn flattener(&self) -> impl Fn(DVec3) -> DVec2 + use<> {
        let (normal, origin) = (self.normal.normalize_or(DVec3::Z), self.corners[0]);
        let across = normal.any_orthonormal_vector();
        move |point| DVec2::new((point - origin).dot(across), (point - origin).dot(normal.cross(across)))
    }

    /// As seen along its normal.
    pub fn surrounds(&self, point: DVec3) -> bool {
        let flat = self.flattener();
        let (at, mut from) = (flat(point), flat(self.corners[self.corners.len() - 1]));
        let is_crossed = |&to: &DVec2| {
            let from = std::mem::replace(&mut from, to);
            (from.y > at.y) != (to.y > at.y) && ((to - from).perp_dot(at - from) > 0.0) == (to.y > from.y)
        };
        self.corners.iter().map(|&corner| flat(corner)).filter(is_crossed).count() % 2 == 1
    }

    fn holds(&self, inner: &Self, slack: f64) -> bool {
        let room = self.bounds.grown(slack);
        room.union(inner.bounds) == room
            && [self, inner].iter().all(|own| self.distance_from_plane(&own.corners) <= slack)
            && self.surrounds(inner.corners[0].midpoint(inner.corners[1]))
    }

    /// Each outline that is no hole in another, followed by its holes: those in its plane that run the other way.
    pub fn with_holes(loops: &[Self], slack: f64) -> Vec<Vec<usize>> {
        let mut by_area: Vec<_> = (0..loops.len()).collect();
        by_area.sort_by(|&a, &b| loops[b].area.total_cmp(&loops[a].area));
        let mut groups: Vec<_> = (0..loops.len()).map(|index| vec![index]).collect();
        for (rank, &inner) in by_area.iter().enumerate().take(MOST_NESTED) {
            let outer = by_area[..rank].iter().rfind(|&&outer| loops[outer].holds(&loops[inner], slack));
            if let Some(&outer) = outer
                && !groups[outer].is_empty()
                && loops[outer].normal.dot(loops[inner].normal) < 0.0
            {
                groups[outer].push(inner);
                groups[inner].clear();
            }
        }
        groups.retain(|group| !group.is_empty());
        groups
    }

    /// Well-shaped triangles between it and its holes, with all their corners counted on from its own. `None` if sides
    /// meet as seen along its normal.
    pub fn spanned_in_plane(&self, holes: &[&Self]) -> Option<Vec<[usize; 3]>> {
        let (mut net, flat) = (ConstrainedDelaunayTriangulation::<Point2<f64>>::new(), self.flattener());
        let mut sides = Vec::new();
        for outline in std::iter::once(&self).chain(holes) {
            let insert = |&corner: &DVec3| net.insert(spade::mitigate_underflow(flat(corner).to_array().into())).ok();
            let handles = outline.corners.iter().map(insert).collect::<Option<Vec<_>>>()?;
            sides.extend((0..handles.len()).map(|index| (handles[index], handles[(index + 1) % handles.len()])));
        }
        (net.num_vertices() == sides.len()).then_some(())?;
        for &(from, to) in &sides {
            net.can_add_constraint(from, to).then(|| net.add_constraint(from, to))?;
        }
        // The inside is to the left of each side.
        let edges = sides.iter().map(|&(from, to)| net.get_edge_from_neighbors(from, to));
        let (mut waiting, mut is_taken) = (edges.collect::<Option<Vec<_>>>()?, vec![false; net.num_all_faces()]);
        let mut triangles = Vec::new();
        while let Some(edge) = waiting.pop() {
            let face = edge.face().as_inner()?;
            if !std::mem::replace(&mut is_taken[face.index()], true) {
                triangles.push(face.vertices().map(|vertex| vertex.index()));
                let open = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
                waiting.extend(open.map(|edge| edge.rev()));
            }
        }
        (triangles.len() + 2 == sides.len() + 2 * holes.len()).then_some(triangles)
    }

    /// The triangles of about the least area, as of a soap film (after Barequet and Sharir 1995). Each has area, and
    /// only diagonals that `may_join` allows.
    pub fn spanned_tightly(&self, may_join: impl Fn(usize, usize) -> bool) -> Option<Vec<[usize; 3]>> {
        let count = Some(self.corners.len()).filter(|&count| count <= MOST_SEARCHED)?;
        // For the corners from one to another: the least cost, and the third corner on the line between those two.
        let mut best = vec![(0.0, 0); count * count];
        for (first, last) in (2..count).flat_map(|gap| (0..count - gap).map(move |first| (first, first + gap))) {
            let mut found = (f64::INFINITY, 0);
            for middle in (first + 1..last).filter(|_| last - first == count - 1 || may_join(first, last)) {
                let corners @ [a, b, c] = [first, middle, last].map(|index| self.corners[index]);
                // Long sides cost a little, which keeps slivers out.
                let sides = a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a);
                let own = (b - a).cross(c - a).length() + 0.05 * sides;
                let cost = own + best[first * count + middle].0 + best[middle * count + last].0;
                if cost < found.0 && has_area(corners) {
                    found = (cost, middle);
                }
            }
            best[first * count + last] = found;
        }
        let (mut waiting, mut triangles) = (vec![(0, count - 1)], Vec::new());
        while let Some((first, last)) = waiting.pop() {
            let (_, middle) = Some(best[first * count + last]).filter(|(cost, _)| cost.is_finite())?;
            triangles.push([first, middle, last]);
            waiting.extend([(first, middle), (middle, last)].into_iter().filter(|(from, to)| to - from > 1));
        }
        Some(triangles)
    }
}
