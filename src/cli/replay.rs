//! `raypick replay`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;

use super::Failure;
use super::args::Input;
use super::pick::{prepare_for, read_input};
use crate::editor::parse_hit_log;
use crate::editor::words::number;
use crate::formats::text;
use crate::pick::{self, Hit, Record};
use crate::world::Stage;

#[derive(Args)]
pub(super) struct ReplayArgs {
    #[command(flatten)]
    input: Input,
    /// Pick records, one JSON object a line; - is standard input
    log: PathBuf,
}

pub(super) fn run(args: &ReplayArgs, out: &mut impl Write) -> Result<(), Failure> {
    let mut records = parse_hit_log(&read_input(&args.log)?, &args.log)?;
    let (document, mut differences) = (args.input.open()?, Vec::new());
    let pose_of = |record: &Record| record.pose.map(|pose| (pose.animation, pose.time.to_bits()));
    records.sort_by(|(_, a), (_, b)| (&a.variant, pose_of(a)).cmp(&(&b.variant, pose_of(b))));
    for alike in records.chunk_by(|(_, a), (_, b)| (&a.variant, a.pose) == (&b.variant, b.pose)) {
        let Record { pose, variant, .. } = &alike[0].1;
        if let Err(error) = document.set_variant(variant.as_deref()).and_then(|()| document.set_pose(*pose)) {
            differences.extend(alike.iter().map(|(line, _)| (line, error.to_string())));
            continue;
        }
        let stage = document.stage();
        // A mesh that deforms has a tree of its own in each pose, and only the others serve all the records.
        let rays = if 2 * stage.deformed_vertices() > stage.vertex_count() { alike.len() } else { records.len() };
        prepare_for(rays, stage, &args.input.file)?;
        differences.par_extend(alike.par_iter().filter_map(|(line, record)| Some((line, difference(stage, record)?))));
    }
    differences.sort_by_key(|(line, _)| *line);
    if differences.is_empty() {
        return Ok(writeln!(out, "records that match: {0} of {0}", records.len())?);
    }
    // A closed pipe must not turn a difference into a success.
    _ = differences
        .iter()
        .try_for_each(|(line, difference)| writeln!(out, "line {line}: {}", text::printable(difference)))
        .and_then(|()| out.flush());
    let (count, total, first) = (differences.len(), records.len(), differences[0].0);
    Err(Failure::in_file(&args.log, format!("{count} of {total} records differ, the first on line {first}")))
}

fn difference(stage: &Stage, logged: &Record) -> Option<String> {
    // The whole list, since hits that close together may have swapped with one that the log left out.
    let now = pick::cast_again(stage, logged, &pick::Rules { all: true, ..logged.rules }, usize::MAX).hits;
    let is_close = |a: &Hit, b: &Hit| (a.distance - b.distance).abs() <= 1e-6 * a.distance.abs().max(b.distance.abs());
    let mut unmatched: Vec<_> = now.iter().collect();
    let is_complete = logged.hits.is_empty() || (logged.rules.all && !logged.truncated);
    let count = if is_complete { logged.hits.len().max(now.len()) } else { logged.hits.len() };
    let rank = (0..count).find(|&rank| {
        let Some((was, is)) = logged.hits.get(rank).zip(now.get(rank)) else { return true };
        let same = |hit: &&Hit| {
            let place = |hit: &Hit| (hit.node, hit.instance, hit.polygon, hit.volume);
            place(hit) == place(was) && is_close(hit, was)
        };
        !is_close(was, is) || unmatched.iter().position(same).map(|found| unmatched.remove(found)).is_none()
    })?;
    let describe = |hit: Option<&Hit>| {
        hit.map_or("nothing".into(), |hit| {
            format!("node {} \"{}\" {} at {}", hit.node, hit.name, hit.part(), number(hit.distance, 9))
        })
    };
    Some(format!("hit {rank} was {}, and is now {}", describe(logged.hits.get(rank)), describe(now.get(rank))))
}
