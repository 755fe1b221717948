//! What a ray or a pixel picks, and why. docs/picking.md states the rules.

#[cfg(test)]
mod awkward_tests;
mod batch;
mod csv_rows;
mod drop;
mod fields;
mod points_and_lines;
mod query;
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
pub(crate) use query::Query;
use query::tie_slack;
pub(crate) use record::RECORD_VERSION;
pub use record::{Hit, Reason, Record, Skipped};
pub(crate) use region::{Region, RegionPick};
pub use rules::{Backfaces, Mode, Rules};
pub(crate) use selection::{Combine, Parts, Selection};
pub(crate) use spot::Spot;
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
