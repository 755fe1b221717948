//! What a ray or a pixel picks, and why. docs/picking.md states the rules.

#[cfg(test)]
mod awkward_tests;
mod batch;
mod csv_rows;
mod drop;
mod fields;
mod points_and_lines;
mod record;
mod region;
mod rules;
mod selection;
mod spot;
mod surfaces;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(test)]
pub(crate) mod volume_tests;
mod volumes;

use glam::DVec2;

pub(crate) use batch::Batch;
pub(crate) use csv_rows::{CSV_HEADER, csv_text, write_csv_row};
pub(crate) use drop::drops;
pub use fields::Fields;
pub(crate) use points_and_lines::nearest_to_pixel;
pub(crate) use record::RECORD_VERSION;
pub use record::{Hit, Reason, Record, Skipped};
pub(crate) use region::{Region, RegionPick};
pub(crate) use rules::Query;
pub use rules::{Backfaces, Mode, Rules};
pub(crate) use selection::{Combine, Parts, Selection};

pub(crate) use spot::Spot;

use surfaces::Gathered;
pub(crate) use surfaces::cross_anywhere;

use crate::geom::Ray;
use crate::view::View;
use crate::world::Stage;

/// Building a tree takes about as long as this many rays without one.
pub(crate) const RAYS_WORTH_A_TREE: usize = 12;

/// Casts a bare ray, whose direction has unit length.
pub(crate) fn cast_ray(stage: &Stage, ray: Ray, rules: &Rules) -> Record {
    Query::bare(stage, ray, rules).record(usize::MAX)
}

/// Casts a pixel's ray, and keeps the nearest `most` of each list.
pub(crate) fn cast_pixel(stage: &Stage, view: &View, pixel: DVec2, rules: &Rules, most: usize) -> Record {
    let camera = view.camera();
    Query::pixel(stage, &camera, pixel, rules).record(most)
}

/// Casts a record's pixel or ray again, under other rules if need be.
pub(crate) fn cast_again(stage: &Stage, record: &Record, rules: &Rules, most: usize) -> Record {
    Query::again(stage, record, record.view.map(|view| view.camera()).as_ref(), rules).record(most)
}

impl<'a> Query<'a> {
    /// Appends to two lists, sorted: everything, or as `Rules::all` says only the nearest hit.
    fn list(&self, gathered: &mut Gathered<'a>, hits: &mut Vec<Hit>, skipped: &mut Vec<Skipped>, most: usize) {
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

    fn record_of(&self, mut hits: Vec<Hit>, mut skipped: Vec<Skipped>, most: usize) -> Record {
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
fn tie_slack(distance: f64) -> f64 {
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
