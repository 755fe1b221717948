//! `raypick render --fps` and `--turntable`: the poses, views and names of a row of pictures.

use std::path::{Path, PathBuf};

use glam::{DQuat, DVec3};

use super::Failure;
use super::render::RenderArgs;
use crate::document::Document;
use crate::geom::Aabb;
use crate::scene::{AnimationId, Pose};
use crate::view::{View, ViewRequest};

pub(super) const MOST_FRAMES: u32 = 100_000;

pub(super) struct Film<'a> {
    args: &'a RenderArgs,
    pub count: usize,
    /// The first pose, and the animation's duration, if it plays.
    playing: Option<(Pose, f64)>,
    /// Around all that any frame shows, so that the camera can stand still.
    bounds: Aabb,
}

impl<'a> Film<'a> {
    pub fn new(args: &'a RenderArgs, document: &mut Document) -> Result<Self, Failure> {
        let mut film = Self { args, count: 1, playing: None, bounds: Aabb::EMPTY };
        if let Some(rate) = args.fps {
            let start = document.pose().unwrap_or(Pose::new(AnimationId(0), 0.0));
            document.set_pose(Some(start)).map_err(|error| Failure::in_file(&args.input.file, error))?;
            let duration = document.duration(start.animation).unwrap_or(0.0);
            // A last key that was rounded down still gets its frame.
            let count = ((duration - start.time) * rate + 1e-3).max(0.0).floor() + 1.0;
            if count > MOST_FRAMES.into() && args.turntable.is_none() {
                return Err(Failure::WrongCall(format!("that makes more than {MOST_FRAMES} pictures: lower --fps")));
            }
            film.count = count as usize;
            film.playing = Some((start, duration));
            film.bounds = document.sweep(start.animation, |stage| stage.bounds);
        }
        film.count = args.turntable.map_or(film.count, |frames| frames as usize);
        film.bounds = film.bounds.union(document.stage().bounds);
        Ok(film)
    }

    /// `None` if nothing plays. A turn that outlasts the animation loops it.
    pub fn pose(&self, frame: usize) -> Option<Pose> {
        let ((start, duration), rate) = self.playing.zip(self.args.fps)?;
        let time = start.time + frame as f64 / rate;
        let loops = self.args.turntable.is_some() && duration > 0.0 && time > duration;
        Some(Pose::new(start.animation, if loops { time % duration } else { time }))
    }

    pub fn view(&self, frame: usize, document: &Document) -> Result<View, Failure> {
        let (stage, request) = (document.stage(), self.args.view.request()?);
        let reach = self.bounds.union(stage.bounds);
        let resolve =
            |request: &ViewRequest| self.args.view.resolve(request, stage, [&self.bounds, &reach], &self.args.input);
        let mut view = resolve(&request)?;
        if self.args.turntable.is_none() {
            return Ok(view);
        }
        let (pivot, axis) = (view.target, view.up.normalize_or(DVec3::Y));
        let turned = |point: DVec3, share: f64| {
            pivot + DQuat::from_axis_angle(axis, share * std::f64::consts::TAU) * (point - pivot)
        };
        if request.eye.is_none()
            && request.camera.is_none()
            && self.bounds.non_empty().is_some_and(|all| all.radius() > 0.0)
        {
            let corners =
                (0..36).flat_map(|step| self.bounds.corners().map(|corner| turned(corner, f64::from(step) / 36.0)));
            let framed = view.framing_points(&corners.collect::<Vec<_>>());
            view = View { projection: request.projection.unwrap_or(framed.projection), ..framed };
        }
        let [eye, target] = [view.eye, view.target].map(|point| Some(turned(point, frame as f64 / self.count as f64)));
        resolve(&ViewRequest { eye, target, projection: Some(view.projection), ..request })
    }

    pub fn path(&self, frame: usize) -> PathBuf {
        if self.args.fps.is_none() && self.args.turntable.is_none() {
            return self.args.output.clone();
        }
        numbered(&self.args.output, frame + 1, self.count)
    }
}

/// The number takes the place of the last run of `#` in the name, or else follows it.
fn numbered(path: &Path, number: usize, count: usize) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default();
    let mut name = match stem.to_str().and_then(|stem| stem.rsplit_once('#')) {
        Some((before, after)) => {
            let start = before.trim_end_matches('#');
            format!("{start}{number:00$}{after}", before.len() - start.len() + 1).into()
        }
        None => {
            [stem, format!("-{number:00$}", count.to_string().len().max(4)).as_ref()].join(std::ffi::OsStr::new(""))
        }
    };
    name.push(".");
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_replaces_hashes_or_follows_the_name() {
        let named = ["a#/walk.png", "v1.2-###x.PNG", "#.png"].map(|name| super::numbered(name.as_ref(), 12, 30));
        assert_eq!(named, ["a#/walk-0012.png", "v1.2-012x.PNG", "12.png"].map(std::path::PathBuf::from));
    }
}
