//! `raypick info`.

use std::io::Write;

use serde::Serialize;

use super::args::InfoArgs;
use super::{Failure, write_json};
use crate::editor::words::{count, number, vector};
use crate::formats::text::printable;
use crate::scene::AnimationId;
use crate::world::Summary;

#[derive(Serialize)]
struct Info<'a> {
    version: u32,
    format: Option<&'a str>,
    #[serde(flatten)]
    summary: Summary<'a>,
    animations: Vec<AnimationInfo<'a>>,
    variants: Vec<String>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct AnimationInfo<'a> {
    animation: AnimationId,
    name: &'a str,
    duration: f64,
}

pub(super) fn run(args: &InfoArgs, out: &mut impl Write) -> Result<(), Failure> {
    let document = &*args.variant.open(&args.input, &args.pose)?;
    let (scene, summary) = (document.scene(), Summary::of(document.stage()));
    let describe =
        |(animation, name)| AnimationInfo { animation, name, duration: document.duration(animation).unwrap_or(0.0) };
    let animations: Vec<_> = document.animations().map(describe).collect();
    let variants: Vec<_> = document.variants().collect();
    if args.json {
        return Ok(write_json(
            out,
            &Info {
                version: 1,
                format: scene.home.format,
                summary,
                animations,
                variants,
                warnings: document.warnings(),
            },
        )?);
    }
    writeln!(out, "format     {}", scene.home.format.unwrap_or_default())?;
    let counts = [
        ("nodes", summary.nodes.len()),
        ("polygons", summary.polygons),
        ("triangles", summary.triangles),
        ("lines", summary.lines),
        ("points", summary.points),
    ];
    counts.into_iter().try_for_each(|(name, amount)| writeln!(out, "{name:10} {}", count(amount)))?;
    writeln!(out, "area       {}", number(summary.area, 7))?;
    writeln!(
        out,
        "bounds     {}",
        summary.bounds.map_or("none".into(), |bounds| format!(
            "{} to {}",
            vector(bounds.min, 7),
            vector(bounds.max, 7)
        ))
    )?;
    for AnimationInfo { animation, name, duration } in animations {
        writeln!(out, "animation  {animation} {} ({} s)", printable(name), number(duration, 4))?;
    }
    for (number, name) in variants.iter().enumerate() {
        writeln!(out, "variant    {number} {}", printable(name))?;
    }
    writeln!(out, "warnings   {}\n", document.warnings().len())?;
    let mut depths = vec![0; scene.nodes.len()];
    for (id, node) in scene.subtrees(scene.roots()) {
        depths[id.index()] = node.parent.map_or(0, |parent| depths[parent.index()] + 1);
        let polygons = node.mesh().map(|mesh| format!("polygons: {}", count(mesh.polygon_count())));
        let flags = [
            (node.camera.is_some(), "camera"),
            (node.light.is_some(), "light"),
            (node.skin.is_some(), "skinned"),
            (document.stage().is_joint(id), "joint"),
            (node.hidden, "hidden"),
            (node.locked, "locked"),
        ];
        let notes: Vec<_> = polygons
            .into_iter()
            .chain(flags.into_iter().filter(|(set, _)| *set).map(|(_, word)| word.to_owned()))
            .collect();
        let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
        writeln!(out, "{}{id} {}{notes}", "  ".repeat(depths[id.index()].min(40)), printable(&node.name))?;
    }
    Ok(())
}
