//! `raypick info`.

use std::io::Write;

use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};

use super::args::{Input, PoseArgs, VariantArgs};
use super::{Failure, with_progress_bar, write_json};
use crate::editor::words::{bytes, count, number, vector};
use crate::formats::text::printable;
use crate::formats::{self, Footprint, Group};
use crate::scene::{AnimationId, Owner, Scene};
use crate::world::Summary;

#[derive(Args)]
pub(super) struct InfoArgs {
    #[command(flatten)]
    input: Input,
    /// Also break the file down by meshes, images and animation, with the GPU memory that they need; a model in another format counts as a GLB
    #[arg(long)]
    size: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pose: PoseArgs,
    #[command(flatten)]
    variant: VariantArgs,
}

#[derive(Serialize)]
struct Info<'a> {
    version: u32,
    format: Option<&'a str>,
    /// In metres.
    unit: Option<f64>,
    up: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coordinate_system: Option<&'a str>,
    #[serde(flatten)]
    summary: Summary<'a>,
    animations: Vec<AnimationInfo<'a>>,
    materials: Vec<MaterialInfo<'a>>,
    images: Vec<ImageInfo<'a>>,
    variants: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    measurements: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<Value>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct AnimationInfo<'a> {
    animation: AnimationId,
    name: &'a str,
    duration: f64,
}

#[derive(Serialize)]
struct MaterialInfo<'a> {
    material: usize,
    name: &'a str,
}

/// The numbers are null for one that can't be read.
#[derive(Serialize)]
struct ImageInfo<'a> {
    image: usize,
    name: &'a str,
    width: Option<u32>,
    height: Option<u32>,
    bytes: Option<usize>,
}

fn image_info(scene: &Scene, index: usize) -> ImageInfo<'_> {
    let (name, content) = (scene.images[index].name(), scene.images[index].content.as_ref());
    let [width, height] = content.map_or([None; 2], |image| image.size().map(Some));
    ImageInfo { image: index, name, width, height, bytes: content.map(|image| image.byte_count()) }
}

fn size_json(footprint: &Footprint) -> Value {
    let mut json = json!({"bytes": footprint.bytes, "gpu_bytes": footprint.gpu_bytes()});
    for group in Group::ALL {
        json[group.name().to_lowercase()] = footprint.bytes_of(group)[0].into();
    }
    json["other"] = footprint.other_bytes().into();
    json["parts"] = json!(footprint.parts);
    json
}

fn write_size(footprint: &Footprint, out: &mut impl Write) -> std::io::Result<()> {
    writeln!(out, "size       {}, and {} on a GPU", bytes(footprint.bytes), bytes(footprint.gpu_bytes()))?;
    for group in Group::ALL {
        let [stored, gpu] = footprint.bytes_of(group).map(bytes);
        let on_gpu = if group == Group::Animation { String::new() } else { format!(", and {gpu} on a GPU") };
        writeln!(out, "  {:10}{stored}{on_gpu}", group.name().to_lowercase())?;
    }
    writeln!(out, "  {:10}{}", "other", bytes(footprint.other_bytes()))
}

pub(super) fn run(args: &InfoArgs, out: &mut impl Write) -> Result<(), Failure> {
    let document = &*args.variant.open(&args.input, &args.pose)?;
    let (scene, summary) = (document.scene(), Summary::of(document.stage()));
    let describe =
        |(animation, name)| AnimationInfo { animation, name, duration: document.duration(animation).unwrap_or(0.0) };
    let animations: Vec<_> = document.animations().map(describe).collect();
    let variants: Vec<_> = document.variants().collect();
    let material = |material| MaterialInfo { material, name: scene.materials[material].name() };
    let materials: Vec<_> = scene.live(Owner::Material).map(material).collect();
    let images: Vec<_> = scene.live(Owner::Image).map(|index| image_info(scene, index)).collect();
    let measurements = document
        .stage()
        .measurements()
        .into_iter()
        .filter_map(|own| own.reading(document.stage()).map(|reading| (own, reading)));
    let measurements: Vec<_> = measurements.collect();
    let measure = || with_progress_bar(|progress| formats::measure(scene, &args.input.file, progress));
    let footprint = args.size.then(measure).transpose()?;
    let convention = scene.home.convention;
    if args.json {
        return Ok(write_json(
            out,
            &Info {
                version: 1,
                format: scene.home.format,
                unit: convention.unit,
                up: convention.up_name(),
                coordinate_system: scene.home.coordinate_system.as_deref(),
                summary,
                animations,
                materials,
                images,
                variants,
 measurements: measurements.iter().map(|(own, reading)| json!({"name": own.name, "kind": own.kind, "value": reading.value, "points": reading.points})).collect(),
                size: footprint.as_ref().map(size_json),
                warnings: document.warnings(),
            },
        )?);
    }
    writeln!(out, "format     {}", scene.home.format.unwrap_or_default())?;
    let system = scene.home.coordinate_system.as_deref().map(|name| printable(name).into_owned());
    for (name, words) in
        [("unit", convention.unit_name()), ("up", convention.up_name().map(Into::into)), ("system", system)]
    {
        words.iter().try_for_each(|words| writeln!(out, "{name:10} {words}"))?;
    }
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
    for (measurement, reading) in &measurements {
        writeln!(out, "measured   {}: {}", printable(measurement.name), reading.figure_in(measurement.kind, scene))?;
    }
    writeln!(out, "materials  {}\nimages     {}", count(materials.len()), count(images.len()))?;
    if let Some(footprint) = &footprint {
        write_size(footprint, out)?;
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
