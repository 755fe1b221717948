//! A rotation as three angles. Many sets of angles give the same rotation, and the fields show the one that was typed.

use glam::{DQuat, DVec3, EulerRot};
use rustc_hash::FxHashMap;

use crate::scene::NodeId;

/// What was last typed for each node, in degrees.
#[derive(Default)]
pub(super) struct Memory(FxHashMap<NodeId, DVec3>);

impl Memory {
    pub fn degrees(&self, node: NodeId, rotation: DQuat) -> DVec3 {
        let rotation = rotation.normalize();
        let still_holds =
            |&typed: &DVec3| [rotation, -rotation].iter().any(|same| rotation_of(typed).abs_diff_eq(*same, 1e-9));
        self.0.get(&node).copied().filter(still_holds).unwrap_or_else(|| plainest_degrees(rotation))
    }

    pub fn enter(&mut self, node: NodeId, degrees: DVec3) -> DQuat {
        self.0.insert(node, degrees);
        rotation_of(degrees)
    }
}

pub(super) fn rotation_of(degrees: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::ZYX, degrees.z.to_radians(), degrees.y.to_radians(), degrees.x.to_radians())
}

/// Of the two sets within half a turn, the one that turns less: 0, 100, 0 rather than 180, 80, 180.
pub(super) fn plainest_degrees(rotation: DQuat) -> DVec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    let usual = DVec3::new(x, y, z).map(f64::to_degrees);
    let other = DVec3::new(usual.x + 180.0, 180.0 - usual.y, usual.z + 180.0)
        .map(|angle| 180.0 - (180.0 - angle).rem_euclid(360.0));
    let plainest = if other.abs().element_sum() < usual.abs().element_sum() - 1e-6 { other } else { usual };
    plainest.map(|angle| (angle * 1e9).round() / 1e9 + 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_about_one_axis_shows_as_one_angle() {
        for (axis, angle) in
            DVec3::AXES.into_iter().flat_map(|axis| [-170.0, -100.0, 30.0, 100.0].map(|angle| (axis, angle)))
        {
            assert_eq!(plainest_degrees(rotation_of(axis * angle)), axis * angle);
        }
    }
}
