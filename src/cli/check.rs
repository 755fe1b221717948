//! `raypick check`.

use std::collections::BTreeMap;
use std::io::Write;

use clap::Args;
use glam::DVec3;
use serde::Serialize;

use super::args::Input;
use super::{Failure, values, warn, write_json};
use crate::analysis::{Amount, Cancel, CheckOptions, Limits, MeshFacts, Problem, Report, Site};
use crate::editor::words::{count, counted, number};
use crate::formats::bytes_on_disk;
use crate::formats::text::printable;
use crate::scene::{NodeId, Owner, Pointer, PolygonId, Scene};

/// The table lists so many places of each problem.
const MOST_SITES: usize = 5;

#[derive(Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    input: Input,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Exit with 1 if there is a problem
    #[arg(long)]
    strict: bool,
    /// Report walls that are thinner than this
    #[arg(long, value_name = "D", value_parser = values::distance)]
    min_wall: Option<f64>,
    /// Report a scene with more triangles
    #[arg(long, value_name = "COUNT")]
    max_triangles: Option<usize>,
    /// Report images with more pixels on a side
    #[arg(long, value_name = "PIXELS")]
    max_texture: Option<usize>,
    /// Report a file that is larger with its side files; it may end in kB, MB or GB
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    max_bytes: Option<usize>,
}

#[derive(Serialize)]
struct Output<'a> {
    version: u32,
    meshes: Vec<MeshRow<'a>>,
    problems: Vec<ProblemRow<'a>>,
    counts: BTreeMap<&'static str, usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

#[derive(Serialize)]
struct MeshRow<'a> {
    #[serde(flatten)]
    facts: &'a MeshFacts,
    name: &'a str,
}

#[derive(Serialize)]
struct ProblemRow<'a> {
    kind: &'static str,
    node: Option<NodeId>,
    polygons: &'a [PolygonId],
    point: Option<DVec3>,
    #[serde(flatten)]
    more: serde_json::Map<String, serde_json::Value>,
}

impl<'a> ProblemRow<'a> {
    fn of(problem: &'a Problem, site: &'a Site) -> Self {
        let mut more = serde_json::Map::new();
        more.extend(problem.item.map(|(owner, index)| match owner {
            Owner::Node => ("other".into(), index.into()),
            _ => ("pointer".into(), Pointer::to(owner, index).0.into()),
        }));
        more.extend((!problem.subject.is_empty()).then(|| ("subject".into(), problem.subject.clone().into())));
        match site.amount {
            Some(Amount::Thickness(thickness)) => more.extend([("thickness".into(), thickness.into())]),
            Some(Amount::Count([amount, most]) | Amount::Bytes([amount, most])) => {
                more.extend([("amount".into(), amount.into()), ("budget".into(), most.into())])
            }
            None => {}
        }
        Self {
            kind: problem.kind.name,
            node: problem.node,
            polygons: &site.polygons,
            point: problem.point_of(site),
            more,
        }
    }
}

pub(super) fn run(args: &CheckArgs, out: &mut impl Write) -> Result<(), Failure> {
    let CheckArgs { ref input, min_wall, max_triangles, max_texture, max_bytes, .. } = *args;
    let document = &*input.open()?;
    let (scene, limits) = (document.scene(), Limits { min_wall, max_triangles, max_texture, max_bytes });
    document.stage().check_room_for_trees().map_err(|error| Failure::in_file(&input.file, error))?;
    let options = CheckOptions { limits, measures_walls: false, file_bytes: Some(bytes_on_disk(&input.file, scene)) };
    let report = Report::default().next(document.stage(), options, &Cancel::default());
    if report.is_cut_short {
        warn(&input.file, &["there are more overlaps than are listed"]);
    }
    let written = if args.json { write_json(out, &as_json(&report, scene)) } else { write_table(&report, scene, out) };
    if args.strict && !report.problems.is_empty() {
        return Failure::verdict(written.and_then(|()| out.flush()));
    }
    Ok(written?)
}

fn as_json<'a>(report: &'a Report, scene: &'a Scene) -> Output<'a> {
    let mut counts = BTreeMap::new();
    for problem in &report.problems {
        *counts.entry(problem.kind.name).or_default() += problem.sites.len();
    }
    let rows = |problem: &'a Problem| problem.sites.iter().map(move |site| ProblemRow::of(problem, site));
    Output {
        version: 1,
        meshes: report.meshes.iter().map(|facts| MeshRow { facts, name: scene.name(facts.node) }).collect(),
        problems: report.problems.iter().flat_map(rows).collect(),
        counts,
        truncated: report.is_cut_short,
    }
}

fn write_table(report: &Report, scene: &Scene, out: &mut impl Write) -> std::io::Result<()> {
    for facts in &report.meshes {
        let volume = facts.volume.map(|volume| format!(", volume {}", number(volume, 7))).unwrap_or_default();
        let closed = if facts.closed { "closed".into() } else { facts.openings() };
        let (shells, area) = (counted(facts.shells, "shell", "shells"), number(facts.area, 7));
        writeln!(out, "{}: {closed}, {shells}, area {area}{volume}", printable(&scene.label(facts.node)))?;
    }
    let mut explained = Vec::new();
    for problem in &report.problems {
        writeln!(out, "\n{}: {}", printable(&problem.whereabouts(scene, |node| scene.label(node))), problem.title())?;
        if !explained.contains(&problem.kind.name) {
            explained.push(problem.kind.name);
            writeln!(out, "  {}", problem.kind.why)?;
        }
        let sites = problem.sites.iter().take(MOST_SITES).map(|site| problem.describe(site));
        sites.filter(|site| !site.is_empty()).try_for_each(|site| writeln!(out, "  - {site}"))?;
        if problem.sites.len() > MOST_SITES {
            writeln!(out, "  - and {} more", count(problem.sites.len() - MOST_SITES))?;
        }
    }
    writeln!(out, "\n{}", counted(report.count(), "problem", "problems"))
}
