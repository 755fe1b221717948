use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::geom::{Ray, Span};

/// The points with `normal · p = offset`. As a section plane it keeps those with `normal · p ≤ offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct Plane {
    /// Points to the side that is cut away. It need not have unit length.
    pub normal: DVec3,
    /// See the type's description.
    pub offset: f64,
}

impl Plane {
    pub(crate) fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub(crate) fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    pub(crate) fn normalized(self) -> Self {
        let length = self.normal.length();
        Self { normal: self.normal / length, offset: self.offset / length }
    }

    /// Positive on the side that is cut away.
    pub(crate) fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub(crate) fn crossing(&self, ray: &Ray) -> Option<f64> {
        Some(-self.height(ray.origin) / self.normal.dot(ray.direction)).filter(|distance| distance.is_finite())
    }

    /// Where the ray's whole line is on the side that is kept.
    pub(crate) fn kept_span(&self, ray: &Ray) -> Span {
        match self.crossing(ray) {
            Some(end) if self.normal.dot(ray.direction) > 0.0 => Span { end, ..Span::ALL },
            Some(start) => Span { start, ..Span::ALL },
            None if self.height(ray.origin) <= 0.0 => Span::ALL,
            None => Span::NONE,
        }
    }

    /// The part of a convex outline that is kept.
    pub(crate) fn clip(&self, outline: &[DVec3]) -> Vec<DVec3> {
        let mut kept = Vec::with_capacity(outline.len() + 1);
        for (&a, &b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            let (height_a, height_b) = (self.height(a), self.height(b));
            if height_a <= 0.0 {
                kept.push(a);
            }
            if (height_a <= 0.0) != (height_b <= 0.0) {
                kept.push(a.lerp(b, height_a / (height_a - height_b)));
            }
        }
        kept
    }

    /// The part of a segment that is kept.
    pub(crate) fn clip_segment(&self, [a, b]: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let (height_a, height_b) = (self.height(a), self.height(b));
        match (height_a <= 0.0, height_b <= 0.0) {
            (true, true) => Some([a, b]),
            (true, false) => Some([a, a + (b - a) * (height_a / (height_a - height_b))]),
            (false, true) => Some([b + (a - b) * (height_b / (height_b - height_a)), b]),
            (false, false) => None,
        }
    }
}

impl From<[f64; 4]> for Plane {
    fn from([x, y, z, offset]: [f64; 4]) -> Self {
        Self { normal: DVec3::new(x, y, z), offset }
    }
}

impl From<Plane> for [f64; 4] {
    fn from(plane: Plane) -> Self {
        plane.normal.extend(plane.offset).to_array()
    }
}
