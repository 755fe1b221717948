//! Where a ray crosses triangles, and which of those crossings count.

use std::cell::Cell;
use std::ops::Range;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::{Hit, Mode, Query, Reason, Skipped, tie_slack};
use crate::geom::{Aabb, Crossing, Ray, ShearedRay, Span, nearest_on_segment};
use crate::scene::{AlphaMode, MapKind, Material, Mesh, NodeId, PolygonId, TriangleId, linear_from_color};
use crate::world::Instance;

#[derive(Clone, Copy)]
struct Met<'a> {
    instance: &'a Instance,
    triangle: u32,
    crossing: Crossing,
    normal: DVec3,
    reason: Option<Reason>,
    /// For a back face, how much farther a front face may come out and still lie on it. Zero for a front face.
    give: f64,
    is_back: bool,
}

/// Faces back to back are seldom cut into the same triangles, so the rounding of their corners parts them by up to this
/// share of their coordinates.
const BACK_TO_BACK: f64 = 2e-6;

/// The crossings of one ray that may be listed.
#[derive(Default)]
pub(super) struct Gathered<'a> {
    /// Nearly every ray has one nearest crossing, which then needs no list.
    nearest: Option<Met<'a>>,
    others: Vec<Met<'a>>,
    /// Past this, those lie behind the nearest rather than on it.
    limit: Option<f64>,
}

impl Gathered<'_> {
    pub fn len(&self) -> usize {
        usize::from(self.nearest.is_some()) + self.others.len()
    }

    /// Of surfaces that lie on each other, the one that a click would list first.
    pub fn nearest_polygon(&self) -> Option<(NodeId, PolygonId)> {
        let rank =
            |met: &Met| (met.is_back, met.instance.node, met.instance.mesh().polygon_of(TriangleId(met.triangle)));
        self.nearest.iter().chain(&self.others).map(rank).min().map(|(_, node, polygon)| (node, polygon))
    }
}

/// Casts queries that share their stage and their rules.
pub(super) fn gather<'a>(queries: &[Query<'a>]) -> Vec<Gathered<'a>> {
    let all = queries.first().is_some_and(|query| query.rules.all);
    let mut gathered: Vec<_> = queries.iter().map(|_| Gathered::default()).collect();
    let span_of = |index: usize| if all { queries[index].listed } else { queries[index].valid };
    crossings(queries, span_of, all, |index, met| {
        let Gathered { nearest, others, limit: least } = &mut gathered[index];
        if all {
            others.push(met);
        } else if met.reason.is_none() {
            let limit = met.crossing.distance + met.give + tie_slack(met.crossing.distance);
            *least = Some(least.map_or(limit, |least| least.min(limit)));
            if let Some(earlier) = nearest.as_ref().filter(|earlier| earlier.crossing.distance <= limit) {
                others.push(*earlier);
            }
            *nearest = Some(met);
            return limit;
        }
        f64::INFINITY
    });
    // Once for all: a pile of copies would take the square of its height if each crossing did this.
    for Gathered { others, limit, .. } in gathered.iter_mut().filter(|own| !own.others.is_empty()) {
        others.retain(|met| limit.is_none_or(|limit| met.crossing.distance <= limit));
    }
    gathered
}

/// For each query, whether it meets a surface that may be picked.
pub(super) fn hit_anything(queries: &[Query]) -> Vec<bool> {
    let mut covered = vec![false; queries.len()];
    crossings(
        queries,
        |index| queries[index].valid,
        false,
        |index, met| {
            covered[index] |= met.reason.is_none();
            if covered[index] { f64::NEG_INFINITY } else { f64::INFINITY }
        },
    );
    covered
}

/// `found` gets the query's index, and returns the distance past which nothing more is wanted of that query.
fn crossings<'a>(
    queries: &[Query<'a>],
    span_of: impl Fn(usize) -> Span,
    with_unpickable: bool,
    mut found: impl FnMut(usize, Met<'a>) -> f64,
) {
    let Some(&Query { stage, .. }) = queries.first() else { return };
    let spans: Vec<_> = (0..queries.len()).map(|index| Cell::new(span_of(index))).collect();
    let mut cast = |instance: &'a Instance, indices: Range<usize>| {
        if !with_unpickable && (instance.hidden || instance.locked) {
            return;
        }
        let (queries, spans) = (&queries[indices.clone()], &spans[indices.clone()]);
        let ray_at = |index: usize| (queries[index].ray, spans[index].get());
        cast_instance(instance, queries.len(), ray_at, |index, triangle, [a, b, c], crossing| {
            let mut span = spans[index].get();
            if span.contains(crossing.distance) {
                let world = &instance.world_from_mesh;
                let winding_normal = world.transform_vector3(b - a).cross(world.transform_vector3(c - a));
                let met =
                    queries[index].judge(instance, triangle, [a, b, c], instance.outward(winding_normal), crossing);
                span.end = span.end.min(found(indices.start + index, met));
                spans[index].set(span);
            }
            span.end
        });
    };
    if stage.has_few_instances() {
        for instance in stage.instances.iter() {
            cast(instance, 0..queries.len());
        }
        return;
    }
    for (index, (query, span)) in queries.iter().zip(&spans).enumerate() {
        stage.along(&query.ray, span.get(), |instance| {
            cast(&stage.instances[instance], index..index + 1);
            span.get().end
        });
    }
}

impl<'a> Query<'a> {
    #[inline]
    pub(super) fn surfaces(&self, gathered: &mut Gathered<'a>, hits: &mut Vec<Hit>, skipped: &mut Vec<Skipped>) {
        let Gathered { nearest, others, .. } = gathered;
        if let (Some(only), true) = (&*nearest, others.is_empty()) {
            return self.add_hit(only, hits);
        }
        others.extend(nearest.take());
        drop_seam_repeats(others);
        join_back_to_back(others);
        for met in std::mem::take(others) {
            match met.reason {
                None => self.add_hit(&met, hits),
                Some(reason) => {
                    let polygon = met.instance.mesh().polygon_of(TriangleId(met.triangle));
                    skipped.push(Skipped::on(met.instance, polygon, met.crossing.distance, reason));
                }
            }
        }
    }

    #[inline(always)]
    fn judge(
        &self,
        instance: &'a Instance,
        triangle: u32,
        corners: [DVec3; 3],
        normal: DVec3,
        crossing: Crossing,
    ) -> Met<'a> {
        let (mesh, facing) = (instance.mesh(), normal.dot(self.ray.direction));
        let (is_back, at) = (facing >= 0.0, Span { start: crossing.distance, end: crossing.distance });
        let reason = self.reason_against([instance.hidden, instance.locked], at).or_else(|| {
            let material = self.stage.material(&instance.model, mesh.triangle_slots.of(triangle as usize));
            if is_back && !self.rules.backfaces.shown_for(material) {
                return Some(Reason::Backface);
            }
            is_cut_out(mesh, material, triangle, crossing.weights).then_some(Reason::Alpha)
        });
        let mut give = 0.0;
        if is_back {
            // A coordinate's rounding counts as far as it moves the corner along the normal.
            let along_normal = (instance.world_from_mesh.matrix3.transpose() * normal).abs();
            let largest = corners[0].abs().max(corners[1].abs()).max(corners[2].abs());
            give = BACK_TO_BACK * along_normal.dot(largest) / facing.max(0.05);
        }
        Met { instance, triangle, crossing, normal, reason, give, is_back }
    }

    fn add_hit(&self, met: &Met, hits: &mut Vec<Hit>) {
        let Met { instance, triangle, crossing: Crossing { distance, weights, .. }, normal, .. } = *met;
        let mesh = instance.mesh();
        let polygon = || mesh.polygon_of(TriangleId(triangle));
        let crossing = self.ray.at(distance);
        // Made in its place, since it is large.
        hits.extend(std::iter::once_with(|| Hit::on(instance, distance, crossing)));
        let Some(hit) = hits.last_mut() else { return };
        hit.set_triangle(instance, triangle, weights);
        (hit.normal, hit.front) = (Some(normal), Some(normal.dot(self.ray.direction) < 0.0));
        let nearer = |a: DVec3, b: DVec3| a.distance_squared(crossing).total_cmp(&b.distance_squared(crossing));
        match self.rules.mode {
            Mode::Vertex => {
                let corners = mesh.polygon(polygon()).iter().copied();
                if let Some(corner) = corners.min_by(|&a, &b| nearer(instance.vertex(a), instance.vertex(b))) {
                    hit.set_vertex(instance, corner);
                }
            }
            Mode::Edge => {
                let sides = mesh
                    .sides(polygon())
                    .map(|[a, b]| ([a, b], nearest_on_segment(instance.vertex(a), instance.vertex(b), crossing)));
                if let Some((ends, point)) = sides.min_by(|a, b| nearer(a.1, b.1)) {
                    hit.set_edge(instance, ends);
                    hit.point = point;
                }
            }
            _ => {}
        }
    }
}

impl Hit {
    #[inline]
    pub(super) fn set_triangle(&mut self, instance: &Instance, triangle: u32, weights: DVec3) {
        let mesh = instance.mesh();
        (self.polygon, self.triangle) = (Some(mesh.polygon_of(TriangleId(triangle))), Some(TriangleId(triangle)));
        self.material = instance.model.material(mesh.triangle_slots.of(triangle as usize));
        // OBJ and PLY count v from the bottom; meshes hold it from the top, as glTF does.
        self.uv = uv_at(mesh, 0, triangle, weights).map(|uv| mesh.uv_as_in_file(uv));
        self.barycentric = Some(weights + 0.0);
    }
}

/// Sets the flag of each ray whose line crosses a triangle of the instance, whatever the rules would say of that.
pub(crate) fn cross_anywhere(instance: &Instance, rays: &[Ray], crossed: &mut [bool]) {
    cast_instance(
        instance,
        rays.len(),
        |index| (rays[index], Span::ALL),
        |index, _, _, _| {
            crossed[index] = true;
            f64::NEG_INFINITY
        },
    );
}

/// Reports crossings with the ray's index, and the triangle's number and stored corners.
#[inline]
fn cast_instance(
    instance: &Instance,
    count: usize,
    ray_at: impl Fn(usize) -> (Ray, Span),
    mut report: impl FnMut(usize, u32, [DVec3; 3], Crossing) -> f64,
) {
    let (mesh, world) = (instance.mesh(), &instance.world_from_mesh);
    // A pose's tree is refitted only for rays that come near it.
    let near = || (0..count).map(&ray_at).filter(|(ray, span)| instance.bounds.may_meet(ray, *span)).count();
    let tree = instance.placed.tree_for(near);
    if let Some(tree) = tree.filter(|_| !instance.flat) {
        let local_ray_at = |index: usize| {
            let (ray, span) = ray_at(index);
            (ray.to_local(world), span)
        };
        return tree.cast(count, local_ray_at, report);
    }
    for index in 0..count {
        let (ray, span) = ray_at(index);
        if !instance.bounds.may_meet(&ray, span) {
            continue;
        }
        // With no inverse to take the ray in, the triangles come out.
        let sheared = ShearedRay::new(&if instance.flat { ray } else { ray.to_local(world) });
        let mut limit = span.end;
        let tested = |corner: DVec3| if instance.flat { world.transform_point3(corner) } else { corner };
        let mut test = |triangle: u32| {
            let corners = mesh.triangle_corners(triangle as usize);
            if let Some(crossing) = sheared.cross(corners.map(tested)) {
                limit = report(index, triangle, corners, crossing);
            }
            limit
        };
        let entry = |bounds: &Aabb| bounds.transformed(world).padded_span(&ray).map(|inside| inside.start);
        match tree {
            Some(tree) => {
                tree.bvh().best_first(entry, |leaf| leaf.iter().fold(span.end, |_, &triangle| test(triangle)))
            }
            None => {
                let sides: Vec<_> = mesh.positions.iter().map(|at| sheared.sides(tested(at.as_dvec3()))).collect();
                for (triangle, &[a, b, c]) in (0..).zip(&mesh.triangles) {
                    if sides[a as usize] & sides[b as usize] & sides[c as usize] == 0 {
                        test(triangle);
                    }
                }
            }
        }
    }
}

/// Gives a back face the distance of a front face that lies on it, so that they tie and the front comes first.
fn join_back_to_back(crossings: &mut [Met]) {
    let fronts = crossings.iter().filter(|met| !met.is_back && met.reason.is_none());
    let mut fronts: Vec<_> = fronts.map(|met| met.crossing.distance).collect();
    fronts.sort_unstable_by(f64::total_cmp);
    for met in crossings.iter_mut().filter(|met| met.is_back && met.reason.is_none()) {
        let distance = met.crossing.distance;
        let next = fronts.get(fronts.partition_point(|&front| front < distance));
        met.crossing.distance = next.copied().filter(|&front| front <= distance + met.give).unwrap_or(distance);
    }
}

/// A ray through an edge or a vertex crosses every triangle around it. This keeps those that own the crossing, which
/// is one for each surface. At an outline none may: there it keeps the first, and any that lie on the first.
fn drop_seam_repeats(crossings: &mut Vec<Met>) {
    if crossings.iter().all(|met| met.crossing.owned) {
        return;
    }
    // The positions of the corners that have a weight, or with `whole` of all three.
    let corners = |met: &Met, whole: bool| {
        let mesh = met.instance.mesh();
        let bits = |vertex: u32| (mesh.positions[vertex as usize] + 0.0).to_array().map(f32::to_bits);
        let corner = |i: usize| {
            (whole || met.crossing.weights[i] != 0.0).then(|| bits(mesh.triangles[met.triangle as usize][i]))
        };
        let mut positions = [0, 1, 2].map(corner);
        positions.sort_unstable();
        positions
    };
    let seam = |met: &Met| (met.instance.node, met.instance.gpu_instance, met.reason, corners(met, false));
    let mut keepers: FxHashMap<_, _> =
        crossings.iter().filter(|met| met.crossing.owned).map(|met| (seam(met), None)).collect();
    crossings.sort_by_key(|met| met.triangle);
    crossings.retain(|met| {
        let own = Some(corners(met, true));
        met.crossing.owned || *keepers.entry(seam(met)).or_insert(own) == own
    });
}

fn uv_at(mesh: &Mesh, set: usize, triangle: u32, weights: DVec3) -> Option<DVec2> {
    let uvs = Some(&mesh.uvs[set]).filter(|uvs| !uvs.is_empty())?;
    let [a, b, c] = mesh.triangles[triangle as usize].map(|vertex| uvs[vertex as usize].as_dvec2());
    Some(a * weights.x + b * weights.y + c * weights.z)
}

fn is_cut_out(mesh: &Mesh, material: &Material, triangle: u32, weights: DVec3) -> bool {
    let AlphaMode::Mask(cutoff) = material.alpha_mode else { return false };
    let texture = material
        .map(MapKind::BaseColor)
        .map(|map| map.alpha(uv_at(mesh, map.uv_set, triangle, weights).unwrap_or_default().as_vec2()));
    let colors = if mesh.colors_tint(material) { &mesh.colors[..] } else { &[] };
    let [a, b, c] = mesh.triangles[triangle as usize]
        .map(|v| colors.get(v as usize).map_or(1.0, |&color| linear_from_color(color).w));
    let vertex = a + (b - a) * weights.y as f32 + (c - a) * weights.z as f32;
    material.base_color.w * texture.unwrap_or(1.0) * vertex < cutoff
}
