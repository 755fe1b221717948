//! `raypick pick`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bytes::Bytes;
use clap::Args;
use glam::DVec2;
use rayon::prelude::*;

use super::args::{Input, PoseArgs, RuleArgs, VariantArgs, ViewArgs};
use super::{Failure, values, warn, write_json};
use crate::editor::words::{number, vector};
use crate::formats::{self, text::printable};
use crate::geom::Ray;
use crate::pick::{self, Batch, CSV_HEADER, Mode, Query, Record, Rules};
use crate::world::Stage;

/// So many batches are cast before their results are printed.
const BATCHES_A_ROUND: usize = 16;
/// One that has more hits than this leaves its other rays to the next round.
const ROWS_A_BATCH: usize = 4096;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["pixel", "ray", "segment", "rays"]))]
pub(super) struct PickArgs {
    #[command(flatten)]
    input: Input,
    /// A pixel, from the top-left corner; the centre of the first is 0.5,0.5
    #[arg(long, value_name = "X,Y", value_parser = values::pixel, allow_hyphen_values = true)]
    pixel: Option<DVec2>,
    /// A ray's origin and direction
    #[arg(long, value_name = "OX,OY,OZ,DX,DY,DZ", value_parser = values::ray, allow_hyphen_values = true)]
    ray: Option<Ray>,
    /// A ray from the first point, which picks no farther than the second
    #[arg(long, value_name = "AX,AY,AZ,BX,BY,BZ", value_parser = values::segment, allow_hyphen_values = true)]
    segment: Option<(Ray, f64)>,
    /// A table with six numbers a row; - is standard input
    #[arg(long, value_name = "TABLE")]
    rays: Option<PathBuf>,
    /// List every hit and every skipped surface
    #[arg(long)]
    all: bool,
    /// Print each ray's record as one line of JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print a header, and a row for each hit
    #[arg(long)]
    csv: bool,
    /// Add timings as one line of JSON on standard error
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    pose: PoseArgs,
    #[command(flatten)]
    variant: VariantArgs,
}

pub(super) fn read_input(path: &Path) -> Result<Bytes, Failure> {
    let mut bytes = Vec::new();
    let read = if path == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    read.map(Bytes::from).map_err(|error| Failure::in_file(path, error))
}

pub(super) fn run(args: &PickArgs, out: &mut impl Write) -> Result<(), Failure> {
    let request = args.view.request()?;
    let rules =
        args.rules.rules(&args.view, Mode::Polygon, args.all)?.no_farther_than(args.segment.map(|(_, length)| length));
    let rays = match &args.rays {
        Some(path) => formats::parse_ray_table(&read_input(path)?, path)?,
        None => args.ray.or(args.segment.map(|(ray, _)| ray)).into_iter().collect(),
    };
    let (document, read) =
        timed(|| args.variant.open(&args.input, &args.pose).inspect(|document| _ = document.stage()));
    let stage = document?.stage();
    // A bare ray has no view, but a view that is named must exist.
    let view = (args.pixel.is_some() || request.camera.is_some())
        .then(|| args.view.resolve(&request, stage, [&stage.bounds, &rules.mode.reach(stage)], &args.input))
        .transpose()?;
    let (prepared, build) =
        timed(|| prepare_for(rays.len(), stage, &args.input.file).map(|()| rules.mode.expect_rays(stage, rays.len())));
    prepared?;
    if args.csv {
        writeln!(out, "{}", CSV_HEADER.join(","))?;
    }
    let mut cast = Duration::ZERO;
    if let Some((pixel, view)) = args.pixel.zip(view) {
        let record;
        (record, cast) = timed(|| pick::cast_pixel(stage, &view, pixel, &rules, usize::MAX));
        out.write_all(&print(args, stage, std::iter::once((0, record)))?)?;
    }
    cast += cast_table(args, stage, &rays, &rules, out)?;
    warn(&args.input.file, &stage.scene.image_failures());
    if args.stats {
        let [read_ms, build_ms, cast_ms] = [read, build, cast].map(|time| time.as_micros() as f64 / 1000.0);
        write_json(
            &mut std::io::stderr(),
            &serde_json::json!({"read_ms": read_ms, "build_ms": build_ms, "cast_ms": cast_ms, "rays": rays.len().max(1)}),
        )?;
    }
    Ok(())
}

/// Prints each ray's record, and returns the time that casting took.
fn cast_table(
    args: &PickArgs,
    stage: &Stage,
    rays: &[Ray],
    rules: &Rules,
    out: &mut impl Write,
) -> Result<Duration, Failure> {
    let (mut batches, mut cast) = (Vec::from_iter((0..BATCHES_A_ROUND).map(|_| Batch::default())), Duration::ZERO);
    let (mut done, mut step) = (0, Batch::RAYS);
    while done < rays.len() {
        let runs = || rays[done..].par_chunks(step);
        let cast_run = |(batch, rays): (&mut Batch, &[Ray])| {
            batch.cast_until(&queries(stage, rays, rules).collect::<Vec<_>>(), usize::MAX, ROWS_A_BATCH);
        };
        cast += timed(|| batches.par_iter_mut().zip(runs()).for_each(cast_run)).1;
        // Those after one that stopped short would leave a gap, so they are cast again.
        let kept = batches.iter().position(|batch| batch.rays() < step).map_or(BATCHES_A_ROUND, |short| short + 1);
        batches[kept..].fill_with(Batch::default);
        let [count, rows] = [Batch::rays, Batch::rows].map(|count| batches.iter().map(count).sum::<usize>());
        let texts = batches.par_iter_mut().zip(runs()).enumerate().map(|(index, (batch, rays))| {
            print(args, stage, (done + index * step..).zip(batch.take_records(queries(stage, rays, rules))))
        });
        texts.collect::<Vec<_>>().into_iter().try_for_each(|text| out.write_all(&text?))?;
        done += count;
        step = (count * ROWS_A_BATCH / 2 / rows.max(1)).clamp(1, Batch::RAYS);
    }
    Ok(cast)
}

pub(super) fn prepare_for(rays: usize, stage: &Stage, model: &Path) -> Result<(), Failure> {
    if rays >= pick::RAYS_WORTH_A_TREE {
        stage.check_room_for_trees().map_err(|error| Failure::in_file(model, error))?;
        stage.prepare();
    }
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

fn queries<'a>(stage: &'a Stage, rays: &[Ray], rules: &'a Rules) -> impl Iterator<Item = Query<'a>> {
    rays.iter().map(move |&ray| Query::bare(stage, ray, rules))
}

fn print(
    args: &PickArgs,
    stage: &Stage,
    mut records: impl Iterator<Item = (usize, Record)>,
) -> std::io::Result<Vec<u8>> {
    let mut text = Vec::new();
    if args.csv {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(&mut text);
        for (ray, record) in records {
            let miss = record.hits.is_empty().then_some(None);
            record
                .hits
                .iter()
                .enumerate()
                .map(Some)
                .chain(miss)
                .try_for_each(|hit| pick::write_csv_row(&mut table, ray, hit, &[]))?;
        }
        table.flush()?;
    } else if args.json {
        records.try_for_each(|(_, record)| write_json(&mut text, &record))?;
    } else {
        records.try_for_each(|(ray, record)| {
            describe(&mut text, stage, &args.rays.as_ref().map_or(String::new(), |_| format!("ray {ray}: ")), &record)
        })?;
    }
    Ok(text)
}

fn describe(out: &mut impl Write, stage: &Stage, lead: &str, record: &Record) -> std::io::Result<()> {
    if record.hits.is_empty() {
        writeln!(out, "{lead}miss")?;
    }
    let with_comma = |part: String| if part.is_empty() { part } else { format!(", {part}") };
    for hit in &record.hits {
        let (name, part, side) =
            (printable(&hit.name), with_comma(hit.part()), if hit.front == Some(false) { ", back side" } else { "" });
        let joint = hit.joint.map(|joint| format!(", joint {joint} \"{}\"", printable(stage.scene.name(joint))));
        let joint = joint.unwrap_or_default();
        writeln!(
            out,
            "{lead}hit node {} \"{name}\"{part}, distance {}, point {}{side}{joint}",
            hit.node,
            number(hit.distance, 7),
            vector(hit.point, 7)
        )?;
    }
    for skip in &record.skipped {
        let (part, (word, meaning)) = (with_comma(skip.part()), skip.reason.words());
        writeln!(
            out,
            "{lead}skipped node {} \"{}\"{part}, distance {}: {word} ({meaning})",
            skip.node,
            printable(&skip.name),
            number(skip.distance, 7)
        )?;
    }
    Ok(())
}
