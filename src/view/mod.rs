//! The camera, the clip planes and the viewport: every conversion between pixels, rays and points.

mod camera;
mod depth;
mod request;

use glam::{DAffine3, DVec2, DVec3};
use serde::{Deserialize, Serialize};

pub(crate) use camera::Camera;
pub(crate) use depth::DepthBuffer;
pub(crate) use request::{RequestError, ViewRequest};

use crate::geom::Aabb;
use crate::scene::{Lens, Projection};

/// A camera with its clip planes and the size of its picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct View {
    /// Where the camera is.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
    /// The direction that is up in the picture.
    pub up: DVec3,
    #[serde(flatten)]
    pub(crate) projection: Projection,
    /// The near plane's depth along the view axis.
    pub near: f64,
    /// The far plane's depth along the view axis.
    pub far: f64,
    /// Width and height in physical pixels.
    pub size: [u32; 2],
    /// Physical pixels in a logical pixel.
    #[serde(default = "unit_scale")]
    pub scale: f64,
}

fn unit_scale() -> f64 {
    1.0
}

/// Why a view can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ViewError(&'static str);

impl Default for View {
    fn default() -> Self {
        Self {
            eye: DVec3::new(3.0, 2.4, 5.0),
            target: DVec3::ZERO,
            up: DVec3::Y,
            projection: Projection::Perspective(45.0),
            near: 0.1,
            far: 1000.0,
            size: [1280, 800],
            scale: 1.0,
        }
    }
}

impl View {
    /// This view in perspective, with a vertical field of view in degrees.
    pub fn with_fov(self, degrees: f64) -> Self {
        Self { projection: Projection::Perspective(degrees), ..self }
    }

    /// This view in orthographic projection, showing `height` scene units from bottom to top.
    pub fn with_ortho(self, height: f64) -> Self {
        Self { projection: Projection::Orthographic(height), ..self }
    }

    /// It pushes the far plane ahead of it if need be.
    pub(crate) fn with_near(self, near: f64) -> Self {
        Self { near, far: if near < self.far { self.far } else { near + least_gap(near) }, ..self }
    }

    /// Likewise.
    pub(crate) fn with_far(self, far: f64) -> Self {
        Self { far, near: if far > self.near { self.near } else { far - least_gap(far) }, ..self }
    }

    /// Whether it sees the same from the same place, whatever its planes and its size.
    pub(crate) fn is_aimed_like(&self, other: &Self) -> bool {
        (self.eye, self.target, self.up, self.projection) == (other.eye, other.target, other.up, other.projection)
    }

    /// The view through a scene's camera node, with all of its frame. `bounds` gives an infinite lens its far plane.
    pub(crate) fn through(self, world_from_camera: &DAffine3, lens: &Lens, bounds: &Aabb) -> Self {
        let eye = world_from_camera.translation;
        let forward = (-world_from_camera.matrix3.z_axis).normalize_or(DVec3::NEG_Z);
        let reach =
            bounds.non_empty().map_or(1.0, |bounds| (bounds.center() - eye).dot(forward).max(bounds.radius() * 0.1));
        let up = world_from_camera.matrix3.y_axis.normalize_or(DVec3::Y);
        let target = eye + forward * if reach > 0.0 { reach } else { 1.0 };
        let projection = lens.projection.widened(lens.overscan(self.size));
        let view = Self { eye, target, up, projection, near: lens.near, ..self };
        Self { far: lens.far.unwrap_or_else(|| view.fitted_planes(bounds)[1].max(lens.near * 2.0)), ..view }
    }

    pub(crate) fn check(&self) -> Result<(), ViewError> {
        let finite = self.eye.is_finite()
            && self.target.is_finite()
            && self.up.is_finite()
            && (self.far - self.near).is_finite();
        let fault = match self.projection {
            _ if !finite => "the view has a value that is not a finite number",
            _ if (self.target - self.eye).try_normalize().is_none() => "the eye and the target must be apart",
            _ if self.up.try_normalize().is_none() => "the up direction must not be zero",
            _ if !self.scale.is_normal() || self.scale < 0.0 => "the display scale must be above zero",
            _ if self.size.contains(&0) => "the size must be at least one pixel each way",
            _ if self.near >= self.far => "near must be less than far",
            Projection::Perspective(_) if self.near <= 0.0 => "near must be above zero in perspective",
            Projection::Perspective(fov) if !(fov > 0.0 && fov < 180.0) => {
                "the field of view must be between 0 and 180 degrees"
            }
            Projection::Orthographic(height) if !(height > 0.0 && height.is_finite()) => {
                "the orthographic height must be above zero"
            }
            _ => return Ok(()),
        };
        Err(ViewError(fault))
    }

    pub(crate) fn is_perspective(&self) -> bool {
        matches!(self.projection, Projection::Perspective(_))
    }

    pub(crate) fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// Works out once what each conversion needs.
    pub(crate) fn camera(&self) -> Camera {
        let forward = (self.target - self.eye).normalize_or(DVec3::NEG_Z);
        let up = self.up.normalize_or(DVec3::Y);
        let along_up = forward.cross(up).length_squared() < 1e-24;
        let up = if along_up { level_axes(up).1 * -forward.dot(up).signum() } else { up };
        let right = forward.cross(up).normalize();
        let size = DVec2::new(self.size[0].into(), self.size[1].into());
        let half_height = match self.projection {
            Projection::Perspective(fov) => (fov * 0.5).to_radians().tan(),
            Projection::Orthographic(height) => height * 0.5,
        };
        Camera { view: *self, right, up: right.cross(forward), forward, size, step: 2.0 * half_height / size.y }
    }

    /// Near and far, close around the box.
    pub(crate) fn fitted_planes(&self, bounds: &Aabb) -> [f64; 2] {
        let around_target = Aabb { min: self.target, max: self.target }.grown(self.distance() * 0.5);
        let bounds = bounds.non_empty().unwrap_or(around_target);
        let depths = bounds.extent_along(self.eye, self.camera().forward);
        let margin = (bounds.radius() * 0.02).max(depths.end.abs().max(self.distance()) * 1e-4);
        if !self.is_perspective() {
            return [depths.start - margin, depths.end + margin];
        }
        let far = (depths.end + margin).max(self.distance() * 0.01);
        [(depths.start - margin).max(self.distance().min(far) * 2e-3), far]
    }

    /// The view from the same direction that shows all of the box.
    pub(crate) fn framing(&self, bounds: &Aabb) -> Self {
        let Some(bounds) = bounds.non_empty() else { return *self };
        let around_a_point = self.camera().pixel_size(self.distance()) * f64::from(self.size[1]) * 0.05;
        self.framing_points(&if bounds.radius() > 0.0 { bounds } else { bounds.grown(around_a_point) }.corners())
    }

    /// The view from the same direction that shows all the points, of which at least two differ.
    pub(crate) fn framing_points(&self, points: &[DVec3]) -> Self {
        let (camera, turn) = (self.camera(), self.camera().view_from_world());
        let bounds = Aabb::around(points.iter().map(|&point| turn * (point - points[0])));
        let middle = points[0] + turn.transpose() * bounds.center();
        // What is all but centred gets a round target.
        let target = middle.map(|part| if part.abs() < bounds.radius() * 1e-3 { 0.0 } else { part });
        let needs = points.iter().map(|&point| turn * (point - target));
        let needs =
            needs.map(|offset| (offset.y.abs().max(offset.x.abs() * camera.size.y / camera.size.x) * 1.12, -offset.z));
        let most =
            |need: &dyn Fn(f64, f64) -> f64| needs.clone().map(|(half, depth)| need(half, depth)).fold(0.0, f64::max);
        let (distance, projection) = match self.projection {
            Projection::Perspective(fov) => {
                (most(&|half, depth| half / (fov * 0.5).to_radians().tan() - depth), self.projection)
            }
            Projection::Orthographic(_) => (
                bounds.radius() * 3.0,
                Projection::Orthographic(2.0 * most(&|half, _| half).max(bounds.radius() * 0.1)),
            ),
        };
        Self { eye: target - camera.forward * distance.max(bounds.size().z * 0.6), target, projection, ..*self }
    }

    /// The usual first look at a scene: from the front right, a little above, with everything between the planes.
    pub(crate) fn overview(&self, bounds: &Aabb) -> Self {
        let up = self.up.normalize_or(DVec3::Y);
        let (right, ahead) = level_axes(up);
        let framed = Self { eye: right * 3.0 + up * 2.4 - ahead * 5.0, target: DVec3::ZERO, ..*self }.framing(bounds);
        let [near, far] = framed.fitted_planes(bounds);
        Self { near, far, ..framed }
    }
}

fn least_gap(depth: f64) -> f64 {
    (depth.abs() * 1e-3).max(1e-30)
}

/// Right and ahead, for someone who stands along `up` and faces the front of the scene.
pub(crate) fn level_axes(up: DVec3) -> (DVec3, DVec3) {
    let right = if up.x.abs() < 0.9 { DVec3::X } else { DVec3::Y }.reject_from(up).normalize();
    (right, up.cross(right))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn framing_shows_every_corner_between_the_planes() {
        let bounds = Aabb { min: DVec3::new(1e6, 0.0, -3.0), max: DVec3::new(1e6 + 9.0, 0.5, 3.0) };
        for view in [View::default(), View { size: [200, 900], up: DVec3::Z, ..View::default() }.with_ortho(1.0)] {
            let camera = view.overview(&bounds).camera();
            for corner in bounds.corners() {
                let pixel = camera.project(corner).unwrap();
                assert!(pixel.cmpgt(DVec2::ZERO).all() && pixel.cmplt(camera.size).all());
                assert!(camera.view.near < camera.depth(corner) && camera.depth(corner) < camera.view.far);
                assert!(camera.unproject(pixel, camera.depth(corner)).distance(corner) < 1e-8);
            }
        }
    }
}
