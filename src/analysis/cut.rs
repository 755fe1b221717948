//! Where a section plane meets the meshes: outlines, and the faces within those that bound something solid.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::geom::{Aabb, Loop, Plane, nearest_on_segment};
use crate::scene::NodeId;
use crate::world::{Instance, Stage};

/// Each costs a draw, and so many fill a picture.
const MOST_PIECES: usize = 2000;

pub(crate) struct Cut {
    /// With a normal of unit length.
    pub plane: Plane,
    pub pieces: Vec<Piece>,
}

/// One instance's share.
pub(crate) struct Piece {
    pub node: NodeId,
    pub gpu_instance: Option<u32>,
    /// Seen from the side that is cut away, what is solid lies to the left of each.
    pub segments: Vec<[DVec3; 2]>,
    /// Each a closed outline, followed by its holes.
    pub faces: Vec<Vec<Loop>>,
}

/// The positions of an edge's kept and lost ends, which tell it on both its triangles whatever their indices.
type Edge = [[u32; 3]; 2];

impl Cut {
    pub fn of(stage: &Stage, plane: Plane) -> Self {
        let plane = plane.normalized();
        let is_cut = |bounds: &Aabb| {
            let reach = bounds.extent_along(DVec3::ZERO, plane.normal);
            !bounds.is_empty() && (reach.start..=reach.end).contains(&plane.offset)
        };
        let instances = stage.runs().filter(|(_, bounds)| is_cut(bounds)).flat_map(|(run, _)| run);
        let cut = instances.filter(|instance| !instance.hidden && !instance.flat && is_cut(&instance.bounds));
        let pieces = cut.map(|instance| Piece::of(instance, plane)).filter(|piece| !piece.segments.is_empty());
        Self { plane, pieces: pieces.take(MOST_PIECES).collect() }
    }
}

impl Piece {
    fn of(instance: &Instance, plane: Plane) -> Self {
        let (mut segments, mut loops) = (Vec::new(), Vec::new());
        for (mut points, is_closed) in chains(&crossings(instance, plane)) {
            straighten(&mut points, is_closed);
            let closing = points.first().filter(|_| is_closed).copied();
            segments
                .extend(points.iter().zip(points.iter().copied().skip(1).chain(closing)).map(|(&from, to)| [from, to]));
            loops.extend((is_closed && points.len() > 2).then(|| Loop::new(points)));
        }
        let groups = Loop::with_holes(&loops, instance.bounds.radius() * 1e-6 + instance.bounds.magnitude() * 1e-12);
        let mut loops: Vec<_> = loops.into_iter().map(Some).collect();
        let faces =
            groups.into_iter().map(|group| Vec::from_iter(group.into_iter().filter_map(|index| loops[index].take())));
        // An outermost outline that faces inward is a room, not a solid.
        let faces = faces.filter(|face| face[0].normal.dot(plane.normal) > 0.0).collect();
        Self { node: instance.node, gpu_instance: instance.gpu_instance, segments, faces }
    }

    pub fn is_solid_at(&self, point: DVec3) -> bool {
        self.faces.iter().any(|face| face[0].surrounds(point) && !face[1..].iter().any(|hole| hole.surrounds(point)))
    }

    /// The way across the wall at a point of the cut: from the nearest segment, at right angles, to the next one.
    pub fn wall_at(&self, point: DVec3, normal: DVec3) -> Option<[DVec3; 2]> {
        let feet = self.segments.iter().map(|&[a, b]| (nearest_on_segment(a, b, point), b - a));
        let (foot, along) = feet.min_by(|a, b| a.0.distance(point).total_cmp(&b.0.distance(point)))?;
        let (along, inward) = (along.try_normalize()?, normal.cross(along).try_normalize()?);
        let exit = |&[a, b]: &[DVec3; 2]| {
            let [from, to] = [a, b].map(|end| (end - foot).dot(along));
            (from >= 0.0 && to <= 0.0 && from > to).then(|| (a.lerp(b, from / (from - to)) - foot).dot(inward))
        };
        let depth = self.segments.iter().filter_map(exit).filter(|&depth| depth > 0.0).min_by(f64::total_cmp)?;
        Some([foot, foot + inward * depth])
    }
}

/// For each triangle that the plane cuts, where it enters and leaves.
fn crossings(instance: &Instance, plane: Plane) -> Vec<[(Edge, DVec3); 2]> {
    let (mesh, world) = (instance.mesh(), &instance.world_from_mesh);
    let local = Plane { normal: world.matrix3.transpose() * plane.normal, offset: -plane.height(world.translation) };
    let crossing = |triangle: usize| {
        let corners = mesh.triangles[triangle].map(|corner| mesh.positions[corner as usize] + 0.0);
        let heights = corners.map(|corner| local.height(corner.as_dvec3()));
        let on_side = |leaves: bool| {
            let from = (0..3).find(|&at| (heights[at] > 0.0) != leaves && (heights[(at + 1) % 3] > 0.0) == leaves)?;
            let [kept, lost] = if leaves { [from, (from + 1) % 3] } else { [(from + 1) % 3, from] };
            let point = corners[kept]
                .as_dvec3()
                .lerp(corners[lost].as_dvec3(), heights[kept] / (heights[kept] - heights[lost]));
            let bits = |corner: Vec3| corner.to_array().map(f32::to_bits);
            Some(([bits(corners[kept]), bits(corners[lost])], world.transform_point3(point)))
        };
        Some([on_side(instance.mirrored)?, on_side(!instance.mirrored)?]).filter(|[from, to]| from.0 != to.0)
    };
    let Some(tree) = instance.placed.tree_for(|| 1) else {
        return (0..mesh.triangles.len()).filter_map(crossing).collect();
    };
    let mut found = Vec::new();
    let is_cut = |bounds: &Aabb| {
        let reach = bounds.grown(bounds.magnitude() * 1e-12).extent_along(DVec3::ZERO, local.normal);
        (reach.start..=reach.end).contains(&local.offset).then_some(0.0)
    };
    tree.bvh().best_first(is_cut, |triangles| {
        found.extend(triangles.iter().filter_map(|&triangle| crossing(triangle as usize)));
        f64::INFINITY
    });
    found
}

/// The crossings end to end, each chain the way that most of its length runs, and whether it is closed.
fn chains(crossings: &[[(Edge, DVec3); 2]]) -> Vec<(Vec<DVec3>, bool)> {
    let mut at_edges = FxHashMap::<Edge, Vec<(usize, usize)>>::default();
    for (index, ends) in crossings.iter().enumerate() {
        for (end, (edge, _)) in ends.iter().enumerate() {
            at_edges.entry(*edge).or_default().push((index, end));
        }
    }
    // An open chain has to be started at one of its ends.
    let all = (0..crossings.len()).flat_map(|index| [(index, 0), (index, 1)]);
    let loose = all.clone().filter(|&(index, end)| at_edges[&crossings[index][end].0].len() == 1);
    let (mut is_taken, mut chains) = (vec![false; crossings.len()], Vec::new());
    for start @ (first, first_end) in loose.chain(all) {
        let (mut points, mut forward, mut next) = (vec![crossings[first][first_end].1], 0.0, Some(start));
        let mut is_closed = false;
        while let Some((index, end)) = next.filter(|&(index, _)| !is_closed && !is_taken[index]) {
            is_taken[index] = true;
            let (edge, point) = crossings[index][1 - end];
            forward += point.distance(crossings[index][end].1) * if end == 0 { 1.0 } else { -1.0 };
            is_closed = edge == crossings[first][first_end].0;
            points.extend((!is_closed).then_some(point));
            next = at_edges[&edge]
                .iter()
                .copied()
                .filter(|&(other, _)| !is_taken[other])
                .min_by_key(|&(_, own)| own != end);
        }
        if forward < 0.0 {
            points.reverse();
        }
        chains.extend((points.len() > 1).then_some((points, is_closed)));
    }
    chains
}

/// Drops the points where it goes straight on, which only mark the diagonals of flat faces.
fn straighten(points: &mut Vec<DVec3>, is_closed: bool) {
    points.dedup();
    if is_closed && points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    let (all, mut place) = (points.clone(), 0);
    points.retain(|&point| {
        let [before, after] = [place + all.len() - 1, place + 1].map(|other| all[other % all.len()]);
        let is_end = !is_closed && (place == 0 || place + 1 == all.len());
        place += 1;
        is_end || (point - before).normalize_or_zero().dot((after - point).normalize_or_zero()) < 1.0 - 1e-11
    });
}
