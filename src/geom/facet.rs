//! Whether two triangles pass through each other or lie on each other. Those that only touch do neither.

use glam::DVec3;

use super::Plane;

/// How far a stored coordinate may be from the one that was meant, as a share of its size: text files have six digits.
pub(crate) const ROUNDING: f64 = 1e-6;

/// Whether the corners are off one line by more than f32 explains. A needle has area, however fine it is.
#[inline]
pub(crate) fn has_area(corners @ [a, b, c]: [DVec3; 3]) -> bool {
    let sides = DVec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a));
    let height_squared = (b - a).cross(c - a).length_squared() / sides.max_element();
    let step = magnitude(corners) * f64::from(f32::EPSILON);
    height_squared > (step * step).min(sides.min_element() * 1e-8)
}

#[inline]
fn magnitude([a, b, c]: [DVec3; 3]) -> f64 {
    a.abs().max(b.abs()).max(c.abs()).max_element()
}

#[derive(Clone, Copy)]
pub(crate) struct Facet {
    pub corners: [DVec3; 3],
    pub normal: DVec3,
    /// What is nearer than this counts as touching.
    pub slack: f64,
}

impl Facet {
    /// `None` for a triangle that faces no way.
    #[inline]
    pub fn new(corners @ [a, b, c]: [DVec3; 3]) -> Option<Self> {
        Some(Self { corners, normal: (b - a).cross(c - a).try_normalize()?, slack: magnitude(corners) * ROUNDING })
    }

    /// Of the other's corners above this one's plane, zero for those in it.
    #[inline]
    fn heights_of(&self, other: &Self) -> DVec3 {
        let heights = DVec3::from(other.corners.map(|corner| (corner - self.corners[0]).dot(self.normal)));
        DVec3::select(heights.abs().cmple(DVec3::splat(self.slack.min(other.slack))), DVec3::ZERO, heights)
    }

    /// The ends of the segment in which it meets a plane that its corners are on both sides of.
    fn chord(&self, heights: DVec3) -> [DVec3; 2] {
        let mut ends = [[0, 1], [1, 2], [2, 0]].into_iter().filter_map(|[from, to]| {
            let share = heights[from] / (heights[from] - heights[to]);
            (heights[from] * heights[to] < 0.0 || heights[from] == 0.0)
                .then(|| self.corners[from].lerp(self.corners[to], share))
        });
        [(); 2].map(|()| ends.next().unwrap_or(self.corners[0]))
    }

    /// A point where each passes through the other.
    pub fn crossing(&self, other: &Self) -> Option<DVec3> {
        let straddling =
            |heights: DVec3| (heights.min_element() < 0.0 && heights.max_element() > 0.0).then_some(heights);
        let (theirs, own) = (straddling(self.heights_of(other))?, straddling(other.heights_of(self))?);
        let (start, end) = self.chord(own).into();
        let (along, length) = ((end - start).try_normalize()?, start.distance(end));
        let [a, b] = other.chord(theirs).map(|point| (point - start).dot(along));
        let (from, to) = (a.min(b).max(0.0), a.max(b).min(length));
        (to - from > self.slack.max(other.slack)).then(|| start + along * from.midpoint(to))
    }

    /// Where they cross, or lie on each other and face the same way.
    #[inline]
    pub fn clash(&self, other: &Self) -> Option<DVec3> {
        // Most pairs end here, so this is kept to plain comparisons.
        let slack = self.slack.min(other.slack);
        let sides_reached = |plane: &Self, [a, b, c]: [DVec3; 3]| {
            let height = |corner: DVec3| (corner - plane.corners[0]).dot(plane.normal);
            let (a, b, c) = (height(a), height(b), height(c));
            u8::from((a > slack) | (b > slack) | (c > slack)) + u8::from((a < -slack) | (b < -slack) | (c < -slack))
        };
        let (theirs, own) = (sides_reached(self, other.corners), sides_reached(other, self.corners));
        if theirs + own == 4 {
            self.crossing(other)
        } else if theirs * own == 0 && self.normal.dot(other.normal) > 0.0 {
            self.overlap(other)
        } else {
            None
        }
    }

    /// The middle of the area that both cover, if they are in one plane. They may face either way.
    pub fn overlap(&self, other: &Self) -> Option<DVec3> {
        let is_flush = self.heights_of(other) == DVec3::ZERO || other.heights_of(self) == DVec3::ZERO;
        // A triangle as small as the slack is in every plane.
        if !is_flush || self.normal.dot(other.normal).abs() < 0.999 {
            return None;
        }
        let slack = self.slack.max(other.slack);
        let is_beside =
            |a: &Self, b: &Self| a.walls().any(|wall| b.corners.iter().all(|&corner| wall.height(corner) >= -slack));
        if is_beside(self, other) || is_beside(other, self) {
            return None;
        }
        let shared = self.walls().fold(other.corners.to_vec(), |outline, wall| wall.clip(&outline));
        (!shared.is_empty()).then(|| shared.iter().sum::<DVec3>() / shared.len() as f64)
    }

    /// Upright on each side, facing out.
    fn walls(&self) -> impl Iterator<Item = Plane> {
        (0..3).map(|side| {
            let (from, to) = (self.corners[side], self.corners[(side + 1) % 3]);
            Plane::through(from, (to - from).cross(self.normal).normalize_or_zero())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::tests::random_point;
    use crate::geom::{Ray, ShearedRay};

    fn facet(corners: [[f64; 3]; 3]) -> Facet {
        Facet::new(corners.map(DVec3::from)).unwrap()
    }

    #[test]
    fn two_triangles_cross_just_where_a_side_of_one_pierces_the_other() {
        let (random, mut crossed) = (&mut fastrand::Rng::with_seed(3), 0);
        let pierces = |a: &Facet, b: &Facet| {
            (0..3).any(|side| {
                let (ray, length) = Ray::between(a.corners[side], a.corners[(side + 1) % 3]).unwrap();
                ShearedRay::new(&ray).cross(b.corners).is_some_and(|at| (0.0..length).contains(&at.distance))
            })
        };
        for _ in 0..5000 {
            let [a, b] = [(); 2].map(|()| Facet::new([(); 3].map(|()| random_point(random))).unwrap());
            assert_eq!(a.crossing(&b).is_some(), pierces(&a, &b) || pierces(&b, &a));
            crossed += usize::from(a.crossing(&b).is_some());
        }
        assert!(crossed > 500, "{crossed}");
    }

    #[test]
    fn touching_is_neither_crossing_nor_overlapping() {
        let floor = facet([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]]);
        let standing = facet([[1.0, 1.0, 0.0], [2.0, 1.0, 0.0], [1.0, 1.0, 1.0]]);
        let beside = facet([[4.0, 0.0, 0.0], [4.0, 4.0, 0.0], [0.0, 4.0, 0.0]]);
        for other in [standing, beside] {
            assert_eq!([floor.crossing(&other), floor.overlap(&other)], [None; 2]);
        }
        let lying = facet([[1.0, 1.0, 0.0], [2.0, 1.0, 0.0], [1.0, 2.5, 0.0]]);
        assert!(floor.overlap(&lying).unwrap().abs_diff_eq(DVec3::new(4.0 / 3.0, 1.5, 0.0), 1e-12));
    }

    #[test]
    fn corners_that_were_typed_on_one_line_have_no_area_and_a_needle_has() {
        let stored = |corners: [[f32; 3]; 3]| corners.map(|corner| glam::Vec3::from(corner).as_dvec3());
        assert!(!has_area(stored([[0.1, 0.7, 0.3], [0.2, 0.9, 0.6], [0.4, 1.3, 1.2]])));
        assert!(!has_area([DVec3::ONE; 3]) && !has_area([DVec3::ONE, DVec3::ONE, DVec3::X]));
        assert!(has_area(stored([[0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [1.0, 1.000_000_1, 0.0]])));
    }
}
