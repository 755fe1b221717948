//! The handles for moving, turning and scaling: where they are, and which one a pixel picks.

use glam::{DMat3, DVec2, DVec3};

use super::{Ink, Mark, Overlay};
use crate::pick::nearest_to_pixel;
use crate::view::Camera;

/// In logical pixels.
const ARM_LENGTH: f64 = 84.0;
const GRAB_REACH: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manipulation {
    Move,
    Rotate,
    Scale,
}

impl Manipulation {
    pub fn verb(self) -> &'static str {
        ["Move", "Rotate", "Scale"][self as usize]
    }
}

/// A number is an axis: the one to go along, to leave alone, or to turn about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handle {
    Center,
    Axis(usize),
    Plane(usize),
    Ring(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Gizmo {
    pub center: DVec3,
    pub axes: DMat3,
    pub manipulation: Manipulation,
}

/// The length in the world that shows as the same length on screen, wherever a handle is.
pub(in crate::editor) fn arm_length(center: DVec3, camera: &Camera) -> f64 {
    camera.pixel_size(camera.depth(center)) * ARM_LENGTH * camera.view.scale
}

/// How far a pixel is from an outline that is this thick, if that is near enough to grab it. In logical pixels.
pub(in crate::editor) fn gap_to(outline: &[DVec3], radius: f64, camera: &Camera, pixel: DVec2) -> Option<f64> {
    let gaps = outline.windows(2).filter_map(|ends| nearest_to_pixel(camera, &[], [ends[0], ends[1]], pixel));
    Some(gaps.map(|(_, gap)| gap).reduce(f64::min)? / camera.view.scale - radius).filter(|&gap| gap <= GRAB_REACH)
}

impl Gizmo {
    pub fn handle_at(&self, camera: &Camera, pixel: DVec2) -> Option<Handle> {
        let gaps = self.outlines(camera).into_iter().filter_map(|(handle, outline)| {
            // The centre is a disc, not a line.
            Some((handle, gap_to(&outline, if handle == Handle::Center { 4.0 } else { 0.0 }, camera, pixel)?))
        });
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    /// While a handle is dragged, only that shows.
    pub fn draw(&self, overlay: &mut Overlay, camera: &Camera, hovered: Option<Handle>, dragged: Option<Handle>) {
        for (handle, outline) in self.outlines(camera) {
            let ink = match handle {
                _ if dragged.or(hovered) == Some(handle) => Ink::Active,
                _ if dragged.is_some() => continue,
                Handle::Axis(axis) | Handle::Plane(axis) | Handle::Ring(axis) => Ink::Axis(axis),
                Handle::Center => Ink::Neutral,
            };
            match handle {
                Handle::Plane(_) => overlay.draw(Mark::Pane(outline[..4].to_vec()), ink),
                Handle::Center => overlay.draw(Mark::Dot(self.center, 5.5), ink),
                Handle::Axis(_) | Handle::Ring(_) => {
                    overlay.draw(Mark::Line(outline.clone(), 4.5), Ink::Shadow);
                    overlay.draw(Mark::Line(outline.clone(), 2.5), ink);
                }
            }
            if let (Handle::Axis(_), &[foot, tip]) = (handle, &outline[..]) {
                let scales = self.manipulation == Manipulation::Scale;
                overlay.draw(if scales { Mark::Square(tip) } else { Mark::ArrowHead([foot, tip]) }, ink);
            }
        }
    }

    /// Each handle's outline. Those seen edge on can't be dragged well, and are left out.
    pub fn outlines(&self, camera: &Camera) -> Vec<(Handle, Vec<DVec3>)> {
        let (arm, sight) = (arm_length(self.center, camera), camera.ray_to(self.center).0.direction);
        let mut outlines = Vec::new();
        for index in (0..3).filter(|_| arm > 0.0) {
            let [axis, u, v] = [0, 1, 2].map(|step| self.axes.col((index + step) % 3));
            let at = |a: f64, b: f64| self.center + (u * a + v * b) * arm;
            let facing = axis.dot(sight).abs();
            if self.manipulation == Manipulation::Rotate {
                // Only the half that faces us, unless the whole ring does.
                let nearest = (-sight.dot(v)).atan2(-sight.dot(u));
                let sweep = if facing > 0.95 { std::f64::consts::TAU } else { 3.6 };
                let ring = (0..=48).map(|step| DVec2::from_angle(nearest + sweep * (f64::from(step) / 48.0 - 0.5)));
                outlines.push((Handle::Ring(index), ring.map(|point| at(point.x, point.y)).collect()));
                continue;
            }
            if facing < 0.985 {
                outlines.push((Handle::Axis(index), vec![self.center + axis * arm * 0.2, self.center + axis * arm]));
            }
            if facing > 0.2 {
                outlines.push((
                    Handle::Plane(index),
                    vec![at(0.3, 0.3), at(0.5, 0.3), at(0.5, 0.5), at(0.3, 0.5), at(0.3, 0.3)],
                ));
            }
        }
        outlines.extend(
            (self.manipulation != Manipulation::Rotate && arm > 0.0).then(|| (Handle::Center, vec![self.center; 2])),
        );
        outlines
    }
}
