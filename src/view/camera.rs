use glam::{DMat3, DVec2, DVec3};

use super::View;
use crate::geom::{Plane, Ray, Span};

/// A view with its axes worked out. Pixels are physical, from the top-left corner.
#[derive(Clone, Copy)]
pub(crate) struct Camera {
    pub view: View,
    pub right: DVec3,
    pub up: DVec3,
    pub forward: DVec3,
    pub size: DVec2,
    /// A pixel's width in the world: at depth one in perspective, else everywhere.
    pub step: f64,
}

impl Camera {
    pub fn depth(&self, point: DVec3) -> f64 {
        (point - self.view.eye).dot(self.forward)
    }

    pub fn pixel_size(&self, depth: f64) -> f64 {
        if self.view.is_perspective() { self.step * depth } else { self.step }
    }

    fn across(&self, pixel: DVec2) -> DVec3 {
        let offset = (pixel - self.size * 0.5) * self.step;
        self.right * offset.x - self.up * offset.y
    }

    pub fn ray(&self, pixel: DVec2) -> Ray {
        if self.view.is_perspective() {
            Ray { origin: self.view.eye, direction: (self.forward + self.across(pixel)).normalize() + 0.0 }
        } else {
            Ray { origin: self.view.eye + self.across(pixel), direction: self.forward + 0.0 }
        }
    }

    /// The ray of the pixel that shows `point`, and the point's distance on it.
    #[inline]
    pub fn ray_to(&self, point: DVec3) -> (Ray, f64) {
        let origin = if self.view.is_perspective() { self.view.eye } else { point - self.forward * self.depth(point) };
        let direction =
            if self.view.is_perspective() { (point - origin).normalize_or(self.forward) } else { self.forward };
        (Ray { origin, direction }, (point - origin).dot(direction))
    }

    /// The stretch of a pixel's ray between the near and far planes.
    pub fn between_planes(&self, ray: &Ray) -> Span {
        let slant = if self.view.is_perspective() { ray.direction.dot(self.forward) } else { 1.0 };
        Span { start: self.view.near / slant, end: self.view.far / slant }
    }

    /// The point that a pixel shows at a depth.
    pub fn unproject(&self, pixel: DVec2, depth: f64) -> DVec3 {
        self.view.eye + self.forward * depth + self.across(pixel) * if self.view.is_perspective() { depth } else { 1.0 }
    }

    /// The pixel of a point, unless it is behind a perspective eye.
    #[inline]
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let offset = point - self.view.eye;
        let size = self.pixel_size(offset.dot(self.forward));
        (size > 0.0).then(|| self.size * 0.5 + DVec2::new(offset.dot(self.right), -offset.dot(self.up)) / size)
    }

    /// The near and the far plane, each keeping the side between them.
    pub fn clip_planes(&self) -> [Plane; 2] {
        let at = |depth: f64| Plane { normal: self.forward, offset: self.forward.dot(self.view.eye) + depth };
        [at(self.view.near).flipped(), at(self.view.far)]
    }

    /// Keeps what lies ahead of the eye, so that a line which passes it can be projected.
    pub fn eye_plane(&self) -> Plane {
        Plane::through(self.view.eye + self.forward * self.view.distance() * 1e-6, -self.forward)
    }

    /// The four planes that keep what shows between two pixels.
    pub fn side_planes(&self, min: DVec2, max: DVec2) -> [Plane; 4] {
        let side = |outward: DVec3, pixel: DVec2| {
            let reach = self.across(pixel).dot(outward);
            if self.view.is_perspective() {
                Plane::through(self.view.eye, outward - self.forward * reach)
            } else {
                Plane::through(self.view.eye + outward * reach, outward)
            }
        };
        [side(-self.right, min), side(self.up, min), side(self.right, max), side(-self.up, max)]
    }

    /// Turns world directions into the camera's own: x right, y up, z backwards.
    pub fn view_from_world(&self) -> DMat3 {
        DMat3::from_cols(self.right, self.up, -self.forward).transpose()
    }
}
