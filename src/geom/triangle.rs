//! The watertight ray and triangle test (Woop, Benthin and Wald 2013), with exact signs.
//!
//! Each vertex is sheared so that the ray becomes the z axis. That rounds, but in the same way for every triangle
//! that uses the vertex, so the sheared mesh is closed if the mesh is. The signs of the edge functions on the sheared
//! vertices are then exact, so no ray slips between two triangles.

use glam::{DVec2, DVec3};

use super::Ray;

/// A ray, prepared for many triangles.
#[derive(Clone, Default)]
pub(crate) struct ShearedRay {
    /// The axes that become x, y and z. The ray runs mostly along the last.
    pub(super) axes: [usize; 3],
    /// The origin, in the order of `axes`.
    pub(super) origin: [f64; 3],
    pub(super) shear: [f64; 2],
    along: f64,
}

/// Where a ray's line passes through a triangle, its outline included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub distance: f64,
    /// The weight of each corner. It is exactly zero on the opposite side.
    pub weights: DVec3,
    /// Whether the ray would still cross after an infinitely small step aside, the same step for all triangles.
    /// Among the triangles around an edge or vertex that the ray passes through, this holds for exactly one.
    pub owned: bool,
}

impl ShearedRay {
    #[inline(always)]
    pub fn new(ray: &Ray) -> Self {
        let z = ray.direction.abs().max_position();
        let axes = [(z + 1) % 3, (z + 2) % 3, z];
        let (origin, direction) = (ray.origin.to_array(), ray.direction.to_array());
        let along = direction[z];
        let shear = [direction[axes[0]] / along, direction[axes[1]] / along];
        Self { axes, origin: [origin[axes[0]], origin[axes[1]], origin[z]], shear, along }
    }

    #[inline(always)]
    fn project(&self, vertex: DVec3) -> (DVec2, f64) {
        let vertex = vertex.to_array();
        let z = vertex[self.axes[2]] - self.origin[2];
        let x = (vertex[self.axes[0]] - self.origin[0]) - self.shear[0] * z;
        let y = (vertex[self.axes[1]] - self.origin[1]) - self.shear[1] * z;
        (DVec2::new(x, y), z)
    }

    /// A bit for each side of the ray that a vertex is on. A triangle whose corners share one is not crossed.
    #[inline(always)]
    pub fn sides(&self, vertex: DVec3) -> u8 {
        let DVec2 { x, y } = self.project(vertex).0;
        u8::from(x < 0.0) | u8::from(x > 0.0) << 1 | u8::from(y < 0.0) << 2 | u8::from(y > 0.0) << 3
    }

    #[inline(always)]
    pub fn cross(&self, corners: [DVec3; 3]) -> Option<Crossing> {
        let ((a, az), (b, bz), (c, cz)) =
            (self.project(corners[0]), self.project(corners[1]), self.project(corners[2]));
        let (u, v, w) = (edge_function(b, c), edge_function(c, a), edge_function(a, b));
        if ((u < 0.0) | (v < 0.0) | (w < 0.0)) & ((u > 0.0) | (v > 0.0) | (w > 0.0)) {
            return None;
        }
        let total = u + v + w;
        let weights = DVec3::new(u, v, w) / total;
        // Offsets from the first corner keep a surface of constant depth exact.
        let distance = (az + weights.y * (bz - az) + weights.z * (cz - az)) / self.along;
        let owns =
            |value: f64, from: DVec2, to: DVec2| value != 0.0 || ((to.y, to.x) > (from.y, from.x)) == (total > 0.0);
        distance.is_finite().then(|| Crossing {
            distance,
            weights,
            owned: owns(u, b, c) && owns(v, c, a) && owns(w, a, b),
        })
    }
}

/// `a × b`, with the exact sign: rounding keeps the order of two products unless it makes them equal, and then
/// their rounding errors decide.
#[inline(always)]
fn edge_function(a: DVec2, b: DVec2) -> f64 {
    let (left, right) = (a.x * b.y, a.y * b.x);
    if left != right { left - right } else { a.x.mul_add(b.y, -left) - a.y.mul_add(b.x, -right) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_one_triangle_of_a_fan_owns_its_hub_and_each_spoke() {
        let rim = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y];
        for aim in rim.map(|spoke| spoke * 0.5).into_iter().chain([DVec3::ZERO]) {
            for direction in [DVec3::Z, DVec3::NEG_Z] {
                let ray = ShearedRay::new(&Ray { origin: aim - direction, direction });
                let crossings = (0..4).filter_map(|i| ray.cross([DVec3::ZERO, rim[i], rim[(i + 1) % 4]]));
                assert_eq!(crossings.filter(|crossing| crossing.owned).count(), 1);
            }
        }
    }

    #[test]
    fn a_triangle_without_area_is_never_crossed() {
        let ray = ShearedRay::new(&Ray { origin: DVec3::Z, direction: DVec3::NEG_Z });
        assert!(ray.cross([DVec3::NEG_X, DVec3::ZERO, DVec3::X]).is_none());
        assert!(ray.cross([DVec3::ZERO; 3]).is_none());
    }
}
