//! Playing and stepping through an animation. The pose itself is the document's.

use std::sync::Arc;

use super::timing::Timing;
use super::{Command, Selection};
use crate::document::Document;
use crate::geom::Aabb;
use crate::pick::Mode;
use crate::scene::property::as_typed;
use crate::scene::{AnimationId, Pose};

#[derive(Clone, Copy, Debug)]
pub(crate) enum PlayAction {
    /// At its start. What was playing goes on.
    Choose(AnimationId),
    /// It pauses there.
    Seek(f64),
    SetSpeed(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Back,
    Forward,
}

impl Direction {
    pub fn sign(self) -> f64 {
        if self == Self::Forward { 1.0 } else { -1.0 }
    }
}

/// The room that an animation takes. Planes and the observer go by it, so that they stand still while it plays.
struct Sweep {
    /// The animation, the latest step, the shown scene, and the mode if that reaches beyond the meshes.
    made_for: (AnimationId, Option<u64>, usize, Option<Mode>),
    bounds: Aabb,
    reach: Aabb,
}

pub(crate) struct Playback {
    pub is_playing: bool,
    pub loops: bool,
    /// Below zero it plays backwards.
    pub speed: f64,
    /// Of the animation that the timeline shows, which at rest is the one that would play.
    pub timing: Option<Timing>,
    sweep: Option<Sweep>,
}

impl Default for Playback {
    fn default() -> Self {
        Self { is_playing: false, loops: true, speed: 1.0, timing: None, sweep: None }
    }
}

/// Poses between those that were tried may reach farther. Room is then made for more of them at once.
fn holding(room: Aabb, bounds: Aabb) -> Aabb {
    let both = room.union(bounds);
    if both == room { room } else { both.grown(both.radius() * 0.1) }
}

impl Playback {
    pub fn animation(&self) -> Option<AnimationId> {
        self.timing.as_ref().map(|timing| timing.animation)
    }

    /// Around all that shows, in any pose of the animation. `None` at rest.
    pub fn bounds(&self) -> Option<Aabb> {
        self.sweep.as_ref().map(|sweep| sweep.bounds)
    }

    /// Likewise, around all that the pick mode can hit.
    pub fn reach(&self) -> Option<Aabb> {
        self.sweep.as_ref().map(|sweep| sweep.reach)
    }

    /// For another document. One that is `reloaded` from the last goes on with the animation of the same name.
    pub(super) fn start_anew(&mut self, document: &mut Document, reloaded: Option<&Document>) {
        let resumed = reloaded.and_then(|old| {
            let Pose { animation, time } = old.pose()?;
            let name = old.scene().animation(animation)?.name();
            let found = if name.is_empty() { Ok(animation) } else { document.find_animation(name) };
            document.set_pose(Some(Pose::new(found.ok()?, time))).ok()
        });
        *self = Self {
            is_playing: self.is_playing && resumed.is_some(),
            loops: self.loops,
            speed: self.speed,
            ..Self::default()
        };
    }

    /// Brings it up to date with the document. Returns whether that has its first animation now.
    pub(super) fn follow(&mut self, document: &mut Document, selection: &Arc<Selection>, mode: Mode) -> bool {
        let (pose, scene, had_any) = (document.pose(), document.scene(), self.timing.is_some());
        let kept = self.animation().filter(|&id| scene.animation(id).is_some());
        let shown = pose.map(|pose| pose.animation).or(kept).or_else(|| Some(scene.live_animations().next()?.0));
        self.timing = shown.map(|animation| Timing::of(scene, animation, selection, self.timing.take()));
        match pose {
            Some(pose) => self.follow_sweep(document, pose.animation, mode),
            // An undone import's number goes to the next animation, which must not take over its pose.
            None => self.rest(document),
        }
        !had_any && self.timing.is_some()
    }

    fn follow_sweep(&mut self, document: &Document, animation: AnimationId, mode: Mode) {
        let (stage, step) = (document.stage(), document.history().latest().map(|step| step.id));
        let made_for =
            (animation, step, stage.scene.shown, Some(mode).filter(|mode| matches!(mode, Mode::Sphere | Mode::Volume)));
        let sweep = self.sweep.take().filter(|sweep| sweep.made_for == made_for).unwrap_or_else(|| {
            let roomy = |bounds: Aabb| bounds.non_empty().map_or(bounds, |bounds| bounds.grown(bounds.radius() * 0.02));
            let bounds = roomy(document.sweep(animation, |stage| stage.bounds));
            let reach =
                if made_for.3.is_some() { roomy(document.sweep(animation, |stage| mode.reach(stage))) } else { bounds };
            Sweep { made_for, bounds, reach }
        });
        let (bounds, reach) = (holding(sweep.bounds, stage.bounds), holding(sweep.reach, mode.reach(stage)));
        self.sweep = Some(Sweep { made_for, bounds, reach });
    }

    fn rest(&mut self, document: &mut Document) {
        self.is_playing = false;
        self.sweep = None;
        // Only a pose can be refused.
        _ = document.set_pose(None);
    }

    pub(super) fn pause_at(&mut self, document: &mut Document, pose: Option<Pose>) {
        self.is_playing = false;
        // One whose animation is gone leaves the scene as it is.
        _ = document.set_pose(pose);
    }

    fn seek(&self, document: &mut Document, time: f64) {
        if let Some(timing) = &self.timing {
            _ = document.set_pose(Some(Pose::new(timing.animation, time.clamp(0.0, timing.duration))));
        }
    }

    pub(super) fn act(&mut self, document: &mut Document, action: PlayAction) {
        match action {
            PlayAction::Choose(animation) => _ = document.set_pose(Some(Pose::new(animation, 0.0))),
            PlayAction::Seek(time) => {
                self.is_playing = false;
                self.seek(document, time);
            }
            PlayAction::SetSpeed(speed) => self.speed = speed.clamp(-100.0, 100.0),
        }
    }

    /// Returns whether the command is one of its own.
    pub(super) fn run(&mut self, document: &mut Document, command: Command) -> bool {
        let Some(timing) = &self.timing else { return false };
        let now = document.pose().map(|pose| pose.time);
        let action = match command {
            Command::Play => {
                let (start, end) = if self.speed < 0.0 { (timing.duration, 0.0) } else { (0.0, timing.duration) };
                self.is_playing = !self.is_playing;
                self.seek(document, now.filter(|&now| now != end || !self.is_playing).unwrap_or(start));
                return true;
            }
            Command::Loop => {
                self.loops = !self.loops;
                return true;
            }
            Command::ToRest => {
                self.rest(document);
                return true;
            }
            Command::ToStart => PlayAction::Seek(0.0),
            Command::StepFrame(way) => PlayAction::Seek(now.map_or(0.0, |now| timing.frame_from(now, way))),
            Command::StepKey(way) => {
                let key = timing.key_from(now.unwrap_or(-1.0), way);
                PlayAction::Seek(key.map(as_typed).or(now).unwrap_or(0.0))
            }
            Command::StepAnimation(way) => {
                let all: Vec<_> = document.animations().map(|(id, _)| id).collect();
                let place = all.iter().position(|&id| id == timing.animation).unwrap_or(0);
                PlayAction::Choose(all[(place + if way == Direction::Forward { 1 } else { all.len() - 1 }) % all.len()])
            }
            _ => return false,
        };
        self.act(document, action);
        true
    }

    pub(super) fn advance(&mut self, document: &mut Document, seconds: f64) {
        let Some((pose, timing)) = document.pose().zip(self.timing.as_ref()).filter(|_| self.is_playing) else {
            return;
        };
        let time = pose.time + seconds * self.speed;
        let wraps = self.loops && timing.duration > 0.0;
        self.is_playing = wraps || (timing.duration > 0.0 && (0.0..=timing.duration).contains(&time));
        self.seek(document, if wraps { time.rem_euclid(timing.duration) } else { time });
    }
}
