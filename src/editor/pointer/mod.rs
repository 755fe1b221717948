//! What the pointer does without dragging: hovering, stepping through hits and listing them.

pub(super) mod drags;
pub(super) mod input;
pub(super) mod selecting;
pub(super) mod skeleton;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec2;

use super::Workspace;
use super::tools::Tool;
use crate::pick::{self, Hit, Mode, Record, Rules, Selection};
use crate::render::RayLine;
use crate::view::View;

/// The window keeps the nearest so many hits of a ray, and as many skipped surfaces.
pub(super) const MOST_HITS: usize = 1000;
/// In logical pixels: how near a click must be to the last to step on.
const SAME_PLACE: f64 = 3.0;

#[derive(Default)]
pub(crate) struct Pointer {
    pub pixel: Option<DVec2>,
    /// What a click would select, and its hit.
    pub hover: Arc<Selection>,
    pub hover_hit: Option<Hit>,
    /// A loaded ray, which a click would take instead.
    pub hover_ray: Option<RayLine>,
    pub grip: Option<Grip>,
    /// The right-click list of hits.
    pub listed: Option<Record>,
    pub pick_time: Option<Duration>,
    listed_in: u64,
    hovered_in: Option<(DVec2, Situation, bool, Option<usize>)>,
    last_click: Option<Click>,
}

/// A handle that the pointer is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grip {
    Tool,
    Section,
    /// The start is 0.
    RayEnd(usize),
    /// Near is 0.
    Plane(usize),
}

/// All that a pixel's hits depend on.
type Situation = (u64, View, Rules);

fn situation(workspace: Workspace) -> Situation {
    (workspace.stage().revision, workspace.rig.view, *workspace.rules)
}

struct Click {
    pixel: DVec2,
    situation: Situation,
    index: usize,
    caption: String,
}

impl Pointer {
    pub(super) fn cast_all(&mut self, workspace: Workspace, pixel: DVec2) -> Record {
        let (start, rules) = (Instant::now(), Rules { all: true, ..*workspace.rules });
        let record = pick::cast_pixel(workspace.stage(), &workspace.rig.view, pixel, &rules, MOST_HITS);
        self.pick_time = Some(start.elapsed());
        record
    }

    fn click_in_place(&self, workspace: Workspace, pixel: DVec2) -> Option<&Click> {
        let reach = SAME_PLACE * workspace.rig.view.scale;
        self.last_click
            .as_ref()
            .filter(|click| click.pixel.distance(pixel) <= reach && click.situation == situation(workspace))
    }

    /// Which hit a click here selects: a click in the same place steps on.
    pub(super) fn next_hit(&self, workspace: Workspace, pixel: DVec2) -> usize {
        self.click_in_place(workspace, pixel).map_or(0, |last| last.index + 1)
    }

    /// What the last click selected, such as "Crate, polygon 4 (2 of 5)", while the pointer stays there.
    pub fn click_caption(&self, workspace: Workspace) -> Option<(DVec2, &str)> {
        self.click_in_place(workspace, self.pixel?).map(|click| (click.pixel, click.caption.as_str()))
    }

    pub(super) fn note_click(&mut self, workspace: Workspace, record: &Record) {
        let (index, count) = (record.chosen.unwrap_or(0), record.hits.len());
        let rank = if count > 1 { format!(" ({} of {count})", index + 1) } else { String::new() };
        let click = |(pixel, hit)| Click {
            pixel,
            situation: situation(workspace),
            index,
            caption: workspace.describe(hit) + &rank,
        };
        self.last_click = record.pixel.zip(record.chosen_hit()).map(click);
    }

    pub(super) fn list_hits(&mut self, workspace: Workspace, pixel: DVec2) {
        self.listed = Some(self.cast_all(workspace, pixel));
        self.listed_in = workspace.stage().revision;
    }

    pub(super) fn point_at_listed(&mut self, index: Option<usize>, mode: Mode) {
        let hit = self.listed.as_ref().zip(index).and_then(|(record, index)| record.hits.get(index)).cloned();
        self.set_hover(hit.as_ref().map(|hit| Selection::of_hit(hit, mode)), hit);
    }

    pub(super) fn close_list(&mut self) -> Option<Record> {
        self.hovered_in = None;
        self.listed.take()
    }

    fn set_hover(&mut self, outlined: Option<Selection>, hit: Option<Hit>) {
        let outlined = outlined.unwrap_or_default();
        // The renderer redraws outlines when it is handed another `Arc`.
        if outlined != *self.hover {
            self.hover = Arc::new(outlined);
        }
        self.hover_hit = hit;
        self.hover_ray = None;
    }

    /// Brings the hover and the tool up to date. `resting` is the pixel, unless a drag or the camera is on the move.
    pub(super) fn follow(&mut self, workspace: Workspace, tool: &mut dyn Tool, resting: Option<DVec2>) {
        // A list's numbers hold only for the scene that it was made in.
        self.listed.take_if(|_| self.listed_in != workspace.stage().revision);
        let resting = resting.filter(|_| self.listed.is_none());
        let is_on_section = resting.is_some_and(|pixel| workspace.is_on_section_handle(pixel));
        let ray_end = || workspace.ray_end_at(&workspace.rig.view.camera(), resting?, false).map(Grip::RayEnd);
        let on_tool = tool.follow(workspace, resting).then_some(Grip::Tool);
        self.grip = on_tool.or(is_on_section.then_some(Grip::Section)).or_else(ray_end);
        if self.listed.is_some() {
            return;
        }
        let is_free = |&pixel: &DVec2| {
            self.grip.is_none() && self.click_in_place(workspace, pixel).is_none() && workspace.picks_are_quick()
        };
        let Some(pixel) = resting.filter(is_free) else {
            self.hovered_in = None;
            return self.set_hover(None, None);
        };
        let rays = workspace.ray_lines().map(|lines| Arc::as_ptr(lines).addr());
        let (now, start) = (Some((pixel, situation(workspace), workspace.shows_skeleton(), rays)), Instant::now());
        if std::mem::replace(&mut self.hovered_in, now) == now {
            return;
        }
        if let Some(hit) = tool.hit_at(workspace, pixel) {
            self.set_hover(None, hit);
        } else if let Some(ray) = workspace.ray_at(pixel) {
            self.set_hover(None, None);
            self.hover_ray = Some(ray);
        } else if let Some(icon) = workspace.icon_at(pixel) {
            self.set_hover(Some(Selection::of_nodes(vec![icon])), None);
        } else {
            let hit = workspace.nearest_hit(pixel, workspace.rules);
            self.set_hover(hit.as_ref().map(|hit| Selection::of_hit(hit, workspace.rules.mode)), hit);
        }
        self.pick_time = Some(start.elapsed());
    }
}
