//! One ray under the rules: the stretch of it that they leave, and the order and the record of what it meets.

use glam::DVec2;

use super::surfaces::Gathered;
use super::{Batch, Fields, Hit, Mode, Reason, Record, Rules, Skipped, Spot};
use crate::geom::{Ray, Span};
use crate::view::Camera;
use crate::world::Stage;

/// One ray, ready to be cast.
pub(crate) struct Query<'a> {
    pub stage: &'a Stage,
    pub rules: &'a Rules,
    pub ray: Ray,
    /// The camera and the pixel, unless the ray is a bare one.
    pub sight: Option<(&'a Camera, DVec2)>,
    /// Where surfaces are listed at all.
    pub(super) listed: Span,
    pub(super) between_planes: Span,
    pub(super) kept: Span,
    /// Where surfaces may be picked.
    pub valid: Span,
}

impl<'a> Query<'a> {
    pub fn bare(stage: &'a Stage, ray: Ray, rules: &'a Rules) -> Self {
        Self::within(stage, ray, rules, Span::AHEAD)
    }

    pub fn pixel(stage: &'a Stage, camera: &'a Camera, pixel: DVec2, rules: &'a Rules) -> Self {
        let ray = camera.ray(pixel);
        let listed = if camera.view.is_perspective() { Span::AHEAD } else { Span::ALL };
        Self { sight: Some((camera, pixel)), listed, ..Self::within(stage, ray, rules, camera.between_planes(&ray)) }
    }

    #[inline]
    pub fn within(stage: &'a Stage, ray: Ray, rules: &'a Rules, between_planes: Span) -> Self {
        let kept = rules.section.map_or(Span::ALL, |plane| plane.kept_span(&ray));
        let range = Span { end: rules.max_distance.unwrap_or(f64::INFINITY), ..Span::ALL };
        let valid = between_planes.intersect(kept).intersect(range);
        Self { stage, rules, ray, sight: None, listed: between_planes, between_planes, kept, valid }
    }

    /// That of a record, under other rules if need be. `camera` is the record's, if it has one.
    pub fn again(stage: &'a Stage, record: &Record, camera: Option<&'a Camera>, rules: &'a Rules) -> Self {
        match camera.zip(record.pixel) {
            Some((camera, pixel)) => Self::pixel(stage, camera, pixel, rules),
            None => Self::bare(stage, record.ray, rules),
        }
    }

    /// The first reason, if any, that rules out all of a stretch of the ray on something that may be hidden or locked.
    pub(super) fn reason_against(&self, [hidden, locked]: [bool; 2], stretch: Span) -> Option<Reason> {
        Some(match () {
            () if hidden => Reason::Hidden,
            () if locked => Reason::Locked,
            () if !stretch.intersect(self.valid).is_empty() => return None,
            () if stretch.end < self.between_planes.start => Reason::Near,
            () if stretch.start > self.between_planes.end => Reason::Far,
            () if stretch.intersect(self.between_planes).intersect(self.kept).is_empty() => Reason::Section,
            () => Reason::Range,
        })
    }

    /// Appends to two lists, sorted: everything, or as `Rules::all` says only the nearest hit.
    pub(super) fn list(
        &self,
        gathered: &mut Gathered<'a>,
        hits: &mut Vec<Hit>,
        skipped: &mut Vec<Skipped>,
        most: usize,
    ) {
        let (first_hit, first_skipped) = (hits.len(), skipped.len());
        if self.rules.mode.picks_volumes() {
            self.volumes(hits, skipped);
        } else if let Some(radius) = self.rules.ball() {
            self.sweep(radius, hits, skipped);
        } else {
            self.surfaces(gathered, hits, skipped);
            if let Some(sight) = self.sight {
                self.points_and_lines(sight, hits, most);
            }
        }
        if hits.len() - first_hit <= 1 && skipped.len() == first_skipped {
            return;
        }
        sort_by_distance(
            &mut hits[first_hit..],
            |hit| hit.distance,
            |hit, to| hit.distance = to,
            |hit| {
                let part = (hit.volume, hit.polygon, hit.triangle, hit.vertex, hit.edge);
                (hit.front == Some(false), hit.node, hit.instance, part)
            },
        );
        sort_by_distance(
            &mut skipped[first_skipped..],
            |skip| skip.distance,
            |skip, to| skip.distance = to,
            |skip| (skip.node, skip.instance, skip.volume, skip.polygon),
        );
        if !self.rules.all {
            hits.truncate(first_hit + 1);
        } else if self.rules.mode == Mode::Object {
            let mut seen = rustc_hash::FxHashSet::default();
            hits.extract_if(first_hit.., |hit| !seen.insert((hit.node, hit.instance))).for_each(drop);
        }
    }

    pub fn record(&self, most: usize) -> Record {
        let mut batch = Batch::default();
        batch.cast(std::slice::from_ref(self), most);
        self.record_of(batch.hits, batch.skipped, most)
    }

    pub(super) fn record_of(&self, mut hits: Vec<Hit>, mut skipped: Vec<Skipped>, most: usize) -> Record {
        let truncated = hits.len() > most || skipped.len() > most;
        hits.truncate(most);
        skipped.truncate(most);
        for hit in &mut hits {
            hit.name = self.stage.scene.name(hit.node).to_owned();
            if !self.stage.joints.is_empty()
                && self.stage.instance(hit.node, None).is_some_and(|instance| instance.skinned)
            {
                hit.joint = Spot::of(hit, self.stage).and_then(|spot| Some(spot.joints(self.stage).first()?.0));
            }
        }
        let mut earlier = None;
        for hit in hits.iter_mut().filter(|hit| hit.vertex.is_some()) {
            let vertex = self.stage.instance(hit.node, hit.instance).zip(hit.ends);
            hit.fields =
                vertex.and_then(|(own, [vertex, _])| Fields::of(&own.mesh().attributes, vertex, earlier)).map(Box::new);
            earlier = hit.fields.as_deref();
        }
        for skip in &mut skipped {
            skip.name = self.stage.scene.name(skip.node).to_owned();
        }
        Record {
            pixel: self.sight.map(|(_, pixel)| pixel),
            view: self.sight.map(|(camera, _)| camera.view),
            pose: self.stage.scene.pose(),
            variant: self.stage.scene.variant.map(|variant| self.stage.scene.variant_name(variant)),
            hits,
            skipped,
            truncated,
            ..Record::of_miss(self.ray, Rules { radius: self.rules.ball(), ..*self.rules })
        }
    }
}

/// How much farther than `distance` a surface may come out, by rounding alone, and still lie on the same place.
pub(super) fn tie_slack(distance: f64) -> f64 {
    distance.abs() * 64.0 * f64::EPSILON
}

/// Sorts by distance, and equal distances by `key`. Distances that differ only by rounding are made equal.
#[inline]
fn sort_by_distance<T, K: Ord>(items: &mut [T], get: fn(&T) -> f64, set: fn(&mut T, f64), key: fn(&T) -> K) {
    if items.len() < 2 {
        return;
    }
    items.sort_by(|a, b| get(a).total_cmp(&get(b)));
    let mut rest = items;
    while let [first, _, ..] = rest {
        let tie = get(first);
        let (tied, later) = rest.split_at_mut(rest.partition_point(|item| get(item) <= tie + tie_slack(tie)).max(1));
        for item in tied.iter_mut() {
            set(item, tie);
        }
        tied.sort_by_key(key);
        rest = later;
    }
}
