//! Where a ray crosses triangles, and which of those crossings count.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::{Hit, Mode, Probe, Reason, Skipped, tie_slack};
use crate::geom::{Crossing, Ray, ShearedRay, Span, nearest_on_segment};
use crate::scene::{AlphaMode, Instance, MapKind, Material, Mesh, TriangleId, linear_from_color};

#[derive(Clone, Copy)]
struct Met<'a> {
    instance: &'a Instance,
    triangle: u32,
    crossing: Crossing,
    normal: DVec3,
    reason: Option<Reason>,
}

impl<'a> Probe<'a> {
    pub(super) fn surfaces(&self, hits: &mut Vec<Hit>, skipped: &mut Vec<Skipped>) {
        let all = self.rules.all;
        let span = if all { self.listed } else { self.valid };
        // Nearly every ray has one nearest crossing, which then needs no list.
        let (mut nearest, mut others): (Option<Met>, Vec<Met>) = (None, Vec::new());
        let mut limit = span.end;
        self.crossings(span, all, |met| {
            let distance = met.crossing.distance;
            if all {
                others.push(met);
            } else if met.reason.is_none() && distance <= limit {
                limit = limit.min(distance + tie_slack(distance));
                others.extend(nearest.replace(met).filter(|earlier| earlier.crossing.distance <= limit));
            }
            limit
        });
        if let (Some(only), true) = (&nearest, others.is_empty()) {
            return hits.push(self.hit(only));
        }
        others.extend(nearest);
        others.retain(|met| met.crossing.distance <= limit);
        drop_seam_repeats(&mut others);
        for met in others {
            match met.reason {
                None => hits.push(self.hit(&met)),
                Some(reason) => {
                    let polygon = met.instance.mesh().polygon_of(TriangleId(met.triangle));
                    skipped.push(Skipped::on(met.instance, Some(polygon), met.crossing.distance, reason));
                }
            }
        }
    }

    /// Whether a surface that may be picked lies before `distance`.
    pub(super) fn is_covered_before(&self, distance: f64) -> bool {
        let mut covered = false;
        self.crossings(self.valid.intersect(Span { end: distance, ..Span::ALL }), false, |met| {
            covered |= met.reason.is_none();
            if covered { f64::NEG_INFINITY } else { distance }
        });
        covered
    }

    /// `found` returns the distance past which nothing more is wanted.
    #[inline]
    fn crossings(&self, span: Span, with_unpickable: bool, mut found: impl FnMut(Met<'a>) -> f64) {
        self.stage.along(&self.ray, span, |index, span| {
            let instance = &self.stage.instances[index];
            let mut limit = span.end;
            if with_unpickable || !(instance.hidden || instance.locked) {
                cast_instance(instance, &self.ray, span, |triangle, winding_normal, crossing| {
                    if span.contains(crossing.distance) && crossing.distance <= limit {
                        limit = found(self.judge(instance, triangle, instance.outward(winding_normal), crossing));
                    }
                    limit
                });
            }
            limit
        });
    }

    fn judge(&self, instance: &'a Instance, triangle: u32, normal: DVec3, crossing: Crossing) -> Met<'a> {
        let mesh = instance.mesh();
        let reason =
            self.reason_against(instance, Span { start: crossing.distance, end: crossing.distance }).or_else(|| {
                let material = self.stage.material(&instance.model, mesh.triangle_slots.of(triangle as usize));
                if normal.dot(self.ray.direction) >= 0.0 && !self.rules.backfaces.shown_for(material) {
                    return Some(Reason::Backface);
                }
                is_cut_out(mesh, material, triangle, crossing.weights).then_some(Reason::Alpha)
            });
        Met { instance, triangle, crossing, normal, reason }
    }

    fn hit(&self, met: &Met) -> Hit {
        let Met { instance, triangle, crossing: Crossing { distance, weights, .. }, normal, .. } = *met;
        let mesh = instance.mesh();
        let polygon = mesh.polygon_of(TriangleId(triangle));
        let crossing = self.ray.at(distance);
        // OBJ and PLY count v from the bottom; meshes hold it from the top, as glTF does.
        let as_in_file = |uv: DVec2| if mesh.is_gltf() { uv } else { DVec2::new(uv.x, 1.0 - uv.y) };
        let mut hit = Hit {
            polygon: Some(polygon),
            triangle: Some(TriangleId(triangle)),
            normal: Some(normal),
            front: Some(normal.dot(self.ray.direction) < 0.0),
            material: instance.model.material(mesh.triangle_slots.of(triangle as usize)),
            uv: uv_at(mesh, 0, triangle, weights).map(as_in_file),
            barycentric: Some(weights + 0.0),
            ..Hit::on(instance, distance, crossing)
        };
        let nearer = |a: DVec3, b: DVec3| a.distance_squared(crossing).total_cmp(&b.distance_squared(crossing));
        match self.rules.mode {
            Mode::Vertex => {
                let corners = mesh.polygon(polygon).iter().copied();
                if let Some(corner) = corners.min_by(|&a, &b| nearer(instance.vertex(a), instance.vertex(b))) {
                    hit.set_vertex(instance, corner);
                }
            }
            Mode::Edge => {
                let sides = mesh
                    .sides(polygon)
                    .map(|[a, b]| ([a, b], nearest_on_segment(instance.vertex(a), instance.vertex(b), crossing)));
                if let Some((ends, point)) = sides.min_by(|a, b| nearer(a.1, b.1)) {
                    hit.set_edge(instance, ends);
                    hit.point = point;
                }
            }
            _ => {}
        }
        hit
    }
}

/// Reports crossings with the triangle's number and the normal of its placed corners' winding.
#[inline]
fn cast_instance(instance: &Instance, ray: &Ray, span: Span, mut found: impl FnMut(u32, DVec3, Crossing) -> f64) {
    let (mesh, world) = (instance.mesh(), &instance.world_from_mesh);
    let mut report = |triangle: u32, [a, b, c]: [DVec3; 3], crossing| {
        found(triangle, world.transform_vector3(b - a).cross(world.transform_vector3(c - a)), crossing)
    };
    if instance.flat {
        // With no inverse to take the ray in, the triangles come out.
        let (sheared, mut limit) = (ShearedRay::new(ray), span.end);
        let mut test = |triangle: u32| {
            let corners = mesh.triangle_corners(triangle as usize);
            if let Some(crossing) = sheared.cross(corners.map(|corner| world.transform_point3(corner))) {
                limit = report(triangle, corners, crossing);
            }
            limit
        };
        let entry = |bounds: &crate::geom::Aabb| bounds.transformed(world).padded_span(ray).map(|inside| inside.start);
        return match mesh.tree() {
            Some(tree) => {
                tree.bvh().best_first(entry, |leaf| leaf.iter().fold(span.end, |_, &triangle| test(triangle)))
            }
            None => (0..mesh.triangles.len() as u32).for_each(|triangle| _ = test(triangle)),
        };
    }
    let ray = ray.to_local(world);
    if let Some(tree) = mesh.tree() {
        return tree.cast(&ray, span, report);
    }
    let sheared = ShearedRay::new(&ray);
    for triangle in 0..mesh.triangles.len() {
        let corners = mesh.triangle_corners(triangle);
        if let Some(crossing) = sheared.cross(corners) {
            report(triangle as u32, corners, crossing);
        }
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
    let seam = |met: &Met| (met.instance.node, met.instance.row, met.reason, corners(met, false));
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
    let [a, b, c] = mesh.triangles[triangle as usize]
        .map(|v| mesh.colors.get(v as usize).map_or(1.0, |&color| linear_from_color(color).w));
    let vertex = a + (b - a) * weights.y as f32 + (c - a) * weights.z as f32;
    material.base_color.w * texture.unwrap_or(1.0) * vertex < cutoff
}
