//! The loaded rays as they are drawn, and which of them a pixel picks.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;

use crate::editor::{Entry, Workspace};
use crate::geom::Aabb;
use crate::pick::nearest_to_pixel;
use crate::render::{RayKind, RayLine, RayLines};

/// In logical pixels.
const REACH: f64 = 3.0;

#[derive(Default)]
pub(crate) struct LoadedRays {
    /// Whatever the filter, of those that were cast in the open document.
    pub hits: usize,
    pub misses: usize,
    pub changed: usize,
    /// Those that were cast in another.
    pub closed: usize,
    /// The earliest edition of the stage that one was cast on.
    pub edition: Option<u64>,
    /// Those that pass the filter.
    lines: Option<Arc<RayLines>>,
}

impl LoadedRays {
    /// `passing` has the numbers of the rows that pass the filter, ascending.
    pub(crate) fn of(rows: &VecDeque<Arc<Entry>>, passing: &VecDeque<usize>, bounds: &Aabb) -> Self {
        let of_row = |entry: &Arc<Entry>| match entry.hit() {
            _ if entry.closed.is_some() => Self { closed: 1, ..Self::default() },
            hit => {
                let [hits, misses, changed] = [hit.is_some(), hit.is_none(), entry.was.is_some()].map(usize::from);
                Self { hits, misses, changed, edition: Some(entry.edition), ..Self::default() }
            }
        };
        let both = |a: Self, b: Self| Self {
            hits: a.hits + b.hits,
            misses: a.misses + b.misses,
            changed: a.changed + b.changed,
            closed: a.closed + b.closed,
            edition: a.edition.into_iter().chain(b.edition).min(),
            lines: None,
        };
        let all = || rows.par_iter().with_min_len(2048).filter(|entry| entry.source.is_some());
        let loaded = all().map(of_row).reduce(Self::default, both);
        let line = |entry: &Arc<Entry>| {
            let (stretch, hit) = (entry.stretch(bounds), entry.hit());
            let ends = [stretch.start, hit.map_or(stretch.end, |hit| hit.distance)].map(|at| entry.record.ray.at(at));
            RayLine { ends, kind: entry.ray_kind(), has_dot: hit.is_some(), row: entry.number }
        };
        let drawn = all().filter(|entry| entry.closed.is_none() && passing.binary_search(&entry.number).is_ok());
        let center = bounds.non_empty().map(|bounds| bounds.center()).unwrap_or_default();
        Self { lines: loaded.edition.map(|_| Arc::new(RayLines::new(drawn.map(line).collect(), center))), ..loaded }
    }

    pub fn count(&self) -> usize {
        self.hits + self.misses + self.closed
    }
}

impl Entry {
    pub fn ray_kind(&self) -> RayKind {
        match self.hit() {
            _ if self.was.is_some() => RayKind::Changed,
            Some(_) => RayKind::Hit,
            None => RayKind::Miss,
        }
    }
}

impl<'a> Workspace<'a> {
    pub fn ray_lines(self) -> Option<&'a Arc<RayLines>> {
        self.log.loaded.lines.as_ref().filter(|_| !self.log.hides_rays)
    }

    /// Of the rays that show this close to the pixel: one that has changed, or else the closest.
    pub(crate) fn ray_at(self, pixel: DVec2) -> Option<RayLine> {
        let (lines, camera) = (self.ray_lines()?, self.rig.view.camera());
        let (view, reach) = (&camera.view, REACH * camera.view.scale);
        let ahead = [camera.eye_plane()];
        let planes = if view.is_perspective() { &ahead[..] } else { &[] };
        let surface = self.surface_under(pixel).filter(|_| !self.preferences.xray).map(|point| camera.depth(point));
        let hidden_past = surface.map_or(f64::INFINITY, |depth| depth + 4.0 * reach * camera.pixel_size(depth));
        let rank = |line: &'a RayLine| {
            let (point, gap) = nearest_to_pixel(&camera, planes, line.ends, pixel)?;
            (gap <= reach && camera.depth(point) <= hidden_past).then_some((gap, line))
        };
        let closest = |lines: &'a [Vec<RayLine>]| {
            let all = lines.par_iter().flat_map(|lines| lines.par_iter().with_min_len(4096));
            all.filter_map(rank).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, line)| *line)
        };
        let (others, changed) = lines.kinds().split_at(RayKind::Changed as usize);
        closest(changed).or_else(|| closest(others))
    }
}
