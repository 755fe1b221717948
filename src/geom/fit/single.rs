//! One volume around points, of which there is at least one.

use glam::{DMat3, DQuat, DVec3};

use crate::geom::{Aabb, Sphere, Volume, VolumeKind, split_shear};

/// The directions in which the points spread, the widest first.
pub(super) fn principal_axes(points: &[DVec3]) -> DMat3 {
    let mean = points.iter().sum::<DVec3>() / points.len() as f64;
    let offsets = points.iter().map(|&point| point - mean);
    let spread: DMat3 =
        offsets.map(|offset| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z)).sum();
    let size = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
    if !size.is_normal() {
        return DMat3::IDENTITY;
    }
    let (stretched, turn) = split_shear(&(spread / size));
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| stretched.col(b).length_squared().total_cmp(&stretched.col(a).length_squared()));
    let [x, y, _] = order.map(|axis| turn.conjugate() * DVec3::AXES[axis]);
    DMat3::from_cols(x, y, x.cross(y))
}

/// Good enough to compare clusters by.
pub(super) fn quick(kind: VolumeKind, points: &[DVec3]) -> Volume {
    match kind {
        VolumeKind::Sphere => {
            let Sphere { center, radius } = smallest_sphere(points.iter().copied());
            Volume::Sphere { center, radius }
        }
        VolumeKind::Box => smaller(box_along(DMat3::IDENTITY, points), box_along(principal_axes(points), points)),
        VolumeKind::Capsule => capsule_along(principal_axes(points).x_axis, points, &[1.0, 1.12]),
    }
}

fn along(kind: VolumeKind, axes: DMat3, points: &[DVec3]) -> Volume {
    match kind {
        VolumeKind::Box => box_along(axes, points),
        _ => capsule_along(axes.x_axis, points, &[1.0, 1.03, 1.1, 1.25]),
    }
}

fn axes_of(volume: &Volume) -> DMat3 {
    match *volume {
        Volume::Box { rotation, .. } => DMat3::from_quat(rotation),
        Volume::Capsule { ends: [a, b], .. } => {
            DMat3::from_quat(DQuat::from_rotation_arc(DVec3::X, (b - a).normalize_or(DVec3::X)))
        }
        Volume::Sphere { .. } => DMat3::IDENTITY,
    }
}

/// Turns a volume while that makes it smaller: at most so often, by this angle at first and then by smaller ones.
fn turned(start: Volume, points: &[DVec3], mut angle: f64, tries: usize) -> Volume {
    let (kind, mut axes, mut best) = (start.kind(), axes_of(&start), start);
    for _ in 0..tries {
        // A capsule is round about its first axis.
        let pivots = DVec3::AXES.into_iter().skip(usize::from(kind == VolumeKind::Capsule));
        let turns = pivots.flat_map(|pivot| [angle, -angle].map(|angle| axes * DMat3::from_axis_angle(pivot, angle)));
        let tried = turns.map(|axes| (along(kind, axes, points), axes));
        match tried.min_by(|a, b| a.0.surface_area().total_cmp(&b.0.surface_area())) {
            Some(better) if better.0.surface_area() < best.surface_area() * 0.9999 => (best, axes) = better,
            _ if angle < 0.002 => break,
            _ => angle *= 0.5,
        }
    }
    best
}

/// Better than [`quick`], for points much like those that `like` was fitted to.
pub(super) fn nudged(like: &Volume, points: &[DVec3]) -> Volume {
    match like.kind() {
        VolumeKind::Sphere => quick(VolumeKind::Sphere, points),
        kind => turned(smaller(along(kind, axes_of(like), points), quick(kind, points)), points, 0.06, 1),
    }
}

/// No larger than `like`, if that holds the points.
pub(super) fn tightest(like: &Volume, points: &[DVec3]) -> Volume {
    let from = |axes: DMat3| turned(along(like.kind(), axes, points), points, 0.4, 24);
    let best = || smaller(from(axes_of(like)), from(principal_axes(points)));
    match like.kind() {
        VolumeKind::Sphere => quick(VolumeKind::Sphere, points),
        VolumeKind::Box => {
            // One along the node's axes is easier to work with, and worth a little room.
            let (upright, turned) = (box_along(DMat3::IDENTITY, points), smaller(best(), from(DMat3::IDENTITY)));
            if turned.surface_area() < upright.surface_area() * 0.98 { turned } else { upright }
        }
        VolumeKind::Capsule => {
            let Sphere { center, radius } = smallest_sphere(points.iter().copied());
            smaller(best(), Volume::Capsule { ends: [center; 2], radius })
        }
    }
}

fn smaller(a: Volume, b: Volume) -> Volume {
    if b.surface_area() < a.surface_area() { b } else { a }
}

fn smallest_sphere(points: impl Iterator<Item = DVec3> + Clone) -> Sphere {
    Sphere::smallest_around(points).unwrap_or(Sphere { center: DVec3::ZERO, radius: 0.0 })
}

fn box_along(axes: DMat3, points: &[DVec3]) -> Volume {
    let box_from_local = axes.transpose();
    let bounds = Aabb::around(points.iter().map(|&point| box_from_local * point));
    let rotation = DQuat::from_mat3(&axes).normalize();
    Volume::Box { center: axes * bounds.center(), half_size: bounds.size() * 0.5, rotation }
}

/// The least radius needs the longest segment, so it tries these multiples of that radius.
fn capsule_along(axis: DVec3, points: &[DVec3], widenings: &[f64]) -> Volume {
    let (u, v) = axis.any_orthonormal_pair();
    let seen: Vec<_> = points.iter().map(|point| DVec3::new(point.dot(u), point.dot(v), point.dot(axis))).collect();
    let circle = smallest_sphere(seen.iter().map(|point| point.with_z(0.0)));
    let with_radius = |radius: f64| {
        // The first end may lie no higher than `low`, and the second no lower than `high`.
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for point in &seen {
            let cap = (radius * radius - point.with_z(0.0).distance_squared(circle.center)).max(0.0).sqrt();
            low = low.min(point.z + cap);
            high = high.max(point.z - cap);
        }
        let heights = if low < high { [low, high] } else { [low.midpoint(high); 2] };
        Volume::Capsule {
            ends: heights.map(|height| u * circle.center.x + v * circle.center.y + axis * height),
            radius,
        }
    };
    let widened = widenings[1..].iter().map(|widening| with_radius(circle.radius * widening));
    widened.fold(with_radius(circle.radius * widenings[0]), smaller)
}
