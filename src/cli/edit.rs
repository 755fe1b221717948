//! `raypick edit` and `raypick convert`. Each flag is one line of a script.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Args};
use serde_json::{Value, json};

use super::args::{Input, PoseArgs};
use super::{Failure, values, warn, with_progress_bar};
use crate::document::{Document, RunOptions, Script, Title};
use crate::formats::{self, FileError, Format};
use crate::geom::VolumeKind;
use crate::scene::{Edit, FindingKind, Lens, Line, Names, Projection, Shape, polygon_ranges};

/// What a flag's value is.
#[derive(Clone, Copy)]
enum Word {
    /// A node or an animation, by its number or name.
    Item(&'static str),
    Text(&'static str),
    Vector,
    Step,
    Axis,
    Shape,
    Polygons,
    Planes,
    Json,
    Volume,
    VolumeKind,
    Count(&'static str),
    Factor,
    /// A number of 0 or more.
    Amount(&'static str),
    /// One of the words between its bars.
    Choice(&'static str),
}

const NODE: Word = Word::Item("NODE");
const NAME: Word = Word::Text("NAME");
const POINTER: Word = Word::Text("POINTER");
const COUNT: Word = Word::Count("COUNT");
const SCRIPT: &str = "script";

struct Flag {
    name: &'static str,
    words: &'static [Word],
    help: &'static str,
    /// The script's verb and its last value, where the flag is short for those.
    stands_for: Option<(&'static str, Value)>,
}

const fn flag(name: &'static str, words: &'static [Word], help: &'static str) -> Flag {
    Flag { name, words, help, stands_for: None }
}

const fn short_for(verb: &'static str, last: Value, name: &'static str, help: &'static str) -> Flag {
    Flag { name, words: &[NODE], help, stands_for: Some((verb, last)) }
}

#[rustfmt::skip]
static FLAGS: &[Flag] = &[
    flag("translate", &[NODE, Word::Vector], "Move it by an offset in world space"),
    flag("rotate", &[NODE, Word::Vector], "Turn it about its own origin: degrees about world X, then Y, then Z"),
    flag("scale", &[NODE, Word::Vector], "Multiply its own scale"),
    flag("rename", &[NODE, NAME], "Give it a new name"),
    flag("delete", &[NODE], "Delete it and its children"),
    flag("hide", &[NODE], "Hide it and its children"),
    flag("show", &[NODE], "Show it again"),
    short_for("set-locked", Value::Bool(true), "lock", "Have picks pass through it and its children"),
    short_for("set-locked", Value::Bool(false), "unlock", "Let it be picked again"),
    flag("duplicate", &[NODE, NAME], "Copy it and its children in place, sharing their meshes"),
    flag("parent", &[NODE, Word::Item("PARENT")], "Move it under another node; its place, shape and motion stay"),
    short_for("parent", Value::Null, "unparent", "Move it to the top of the tree; its place, shape and motion stay"),
    flag("set-origin", &[NODE, Word::Vector], "Put its origin at that point of the world; nothing moves"),
    flag("apply-transform", &[NODE], "Bake its transform into its mesh and children; nothing moves"),
    flag("array", &[NODE, COUNT, Word::Step], "Make it COUNT in all, each a step further in the world, sharing meshes"),
    flag("mirror", &[NODE, Word::Axis], "Reflect it along that world axis, about its origin"),
    flag("drop", &[NODE], "Lower it onto what is below, or else onto the ground"),
    flag("join", &[NODE, Word::Item("OTHER")], "Move another node's mesh into its own"),
    flag("split-by-shells", &[NODE], "Give each connected piece of its mesh a node"),
    flag("split-by-materials", &[NODE], "Give each material of its mesh a node"),
    flag("convert", &[Word::Factor, Word::Vector], "Scale the whole file, and turn it: degrees about X, then Y, then Z"),
    flag("add", &[Word::Shape, NAME], "Add at the origin: cube, sphere, plane, cylinder, cone, torus, empty, camera, sun, point-light or spot-light"),
    flag("import", &[Word::Text("FILE")], "Add another file's scene where it stands, with its materials and textures"),
    flag("import-animations", &[Word::Text("FILE")], "Add another file's animations, for the nodes of the same names"),
    flag("delete-animation", &[Word::Item("NAME")], "Delete an animation"),
    flag("delete-polygons", &[NODE, Word::Polygons], "Delete polygons from this node's mesh only"),
    flag("flip-polygons", &[NODE, Word::Polygons], "Turn polygons of this node's mesh over"),
    flag("crop", &[NODE, Word::Planes], "Keep what of its mesh lies in a box of the world, X,Y,Z,X,Y,Z, or behind a section plane, A,B,C,D"),
    flag("repair", &[NODE], "Remove degenerate and duplicate polygons, fill holes, and turn flipped and inside-out ones"),
    flag("weld", &[NODE, Word::Amount("DISTANCE")], "Bring together the vertices within this distance in the world"),
    flag("recompute-normals", &[NODE, Word::Amount("DEGREES")], "Give it new normals, smooth up to this angle between polygons"),
    flag("remove-small-shells", &[NODE, Word::Amount("SIZE")], "Remove the connected pieces that are smaller than this on every side"),
    flag("normalize-weights", &[NODE], "Make each vertex's skin weights add up to one"),
    flag("add-volume", &[NODE, Word::Volume], "Give it sphere:X,Y,Z,R, box:X,Y,Z,HALF_X,HALF_Y,HALF_Z or capsule:AX,AY,AZ,BX,BY,BZ,R"),
    flag("fit-volumes", &[NODE, Word::VolumeKind, COUNT], "Replace its volumes by at most COUNT that hold its mesh"),
    flag("set", &[POINTER, Word::Json], "Set a property, or anything under extras; a colour may be #RRGGBB"),
    flag("unset", &[POINTER], "Remove a property, so that its default applies"),
    flag("assign-material", &[NODE, Word::Item("MATERIAL")], "Give all of its polygons a material; its variants stay"),
    flag("set-texture", &[POINTER, Word::Text("IMAGE")], "Put an image file in a slot such as /materials/0/normalTexture"),
    flag("merge-duplicates", &[], "Merge the images, samplers, textures, materials and meshes that differ at most in name"),
    flag("prune", &[], "Drop what nothing uses"),
    flag("max-texture", &[Word::Count("PIXELS")], "Scale larger images down"),
    flag("encode-images", &[Word::Choice("jpeg|webp"), Word::Count("QUALITY")], "Encode the images that get smaller by it, at a quality up to 100; 80 is usual"),
    flag("compress", &[Word::Choice("draco|meshopt|none")], "Store all meshes of a glTF so; polygon numbers may change"),
    flag("embed", &[], "Take the side files into a glTF"),
    flag(SCRIPT, &[Word::Text("SCRIPT")], "Apply a script, in its place among the other edits"),
];

impl Word {
    fn name(self) -> &'static str {
        match self {
            Self::Item(name) | Self::Text(name) | Self::Choice(name) | Self::Count(name) | Self::Amount(name) => name,
            Self::Vector | Self::Step => "X,Y,Z",
            Self::Axis => "x|y|z",
            Self::Factor => "FACTOR",
            Self::Shape | Self::Volume => "SHAPE",
            Self::VolumeKind => "sphere|box|capsule",
            Self::Polygons => "3,5-9",
            Self::Planes => "BOX|PLANE",
            Self::Json => "JSON",
        }
    }

    /// As a script has it.
    fn value(self, text: &str) -> Result<Value, String> {
        match self {
            Self::Item(_) => Ok(Names::reference_in(text)),
            Self::Text(_) => Ok(json!(text)),
            Self::Vector => values::vector(text).map(|vector| json!(vector)),
            Self::Step => values::vector(text).map(|vector| json!({"offset": vector})),
            Self::Axis => {
                let axis = ["x", "y", "z"].iter().position(|axis| axis.eq_ignore_ascii_case(text));
                axis.map(|axis| json!(glam::DVec3::AXES[axis])).ok_or_else(|| format!("\"{text}\" is not x, y or z"))
            }
            Self::Factor => {
                let factor =
                    formats::text::number(text.trim().as_bytes()).filter(|factor| factor.is_finite() && *factor > 0.0);
                factor.map(|factor| json!(factor)).ok_or_else(|| format!("\"{text}\" is not a number above 0"))
            }
            Self::Amount(_) => {
                let amount =
                    formats::text::number(text.trim().as_bytes()).filter(|amount| amount.is_finite() && *amount >= 0.0);
                amount.map(|amount| json!(amount)).ok_or_else(|| format!("\"{text}\" is not a number of 0 or more"))
            }
            Self::Shape if Shape::named(text).is_some() || other_node(text).is_some() => Ok(json!(text)),
            Self::Shape => Err(format!(
                "\"{text}\" is not cube, sphere, plane, cylinder, cone, torus, empty, camera, sun, point-light or spot-light"
            )),
            Self::Polygons => polygon_ranges(text).map(|_| json!(text)),
            Self::Planes => values::planes(text).map(|planes| json!(planes)),
            Self::Volume => values::volume(text).map(|volume| json!(volume)),
            Self::VolumeKind => {
                let kind = VolumeKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text));
                kind.map(|kind| json!(kind)).ok_or_else(|| format!("\"{text}\" is not sphere, box or capsule"))
            }
            Self::Choice(words) => {
                let word = words.split('|').find(|word| word.eq_ignore_ascii_case(text.trim()));
                word.map(|word| json!(word))
                    .ok_or_else(|| format!("\"{text}\" is not one of {}", words.replace('|', ", ")))
            }
            Self::Count(_) => match text.trim().parse::<std::num::NonZeroUsize>() {
                Ok(count) => Ok(json!(count)),
                Err(_) => Err(format!("\"{text}\" is not a count of 1 or more")),
            },
            Self::Json if text.starts_with('#') => Ok(json!(text)),
            Self::Json => serde_json::from_str(text).map_err(|error| {
                format!("{text:.60} is not JSON ({error}): text needs double quotes, as in '\"text\"'")
            }),
        }
    }
}

pub(super) fn flags() -> impl Iterator<Item = Arg> {
    FLAGS.iter().map(|flag| {
        let arg = Arg::new(flag.name).long(flag.name).help(flag.help).help_heading("Edits").action(ArgAction::Append);
        if flag.words.is_empty() {
            // With a value, each use has its own place among the other edits.
            return arg.num_args(0).default_missing_value("");
        }
        arg.value_names(flag.words.iter().map(|word| word.name())).num_args(flag.words.len()).allow_hyphen_values(true)
    })
}

/// The verb that adds a node which is no shape, and its value after the name.
fn other_node(kind: &str) -> Option<(&'static str, Option<Value>)> {
    let light = |kind: &str| ("add-light", Some(json!({"type": kind})));
    let lens = Lens { projection: Projection::Perspective(45.0), near: 0.1, far: Some(1000.0), aspect: None };
    Some(match kind.to_lowercase().as_str() {
        "empty" => ("add-empty", None),
        "camera" => ("add-camera", Some(lens.json())),
        "sun" => light("directional"),
        "point-light" => light("point"),
        "spot-light" => light("spot"),
        _ => return None,
    })
}

fn line(verb: &str, values: Vec<Value>) -> Line {
    match (verb, &values[..]) {
        ("add", [Value::String(kind), name]) if let Some((verb, last)) = other_node(kind) => {
            Line::new(verb, std::iter::once(name.clone()).chain(last).collect())
        }
        ("join", _) => Line::new(verb, vec![values.into()]),
        _ => Line::new(verb, values),
    }
}

/// Each edit flag with its line, in the order given.
fn lines(matches: &ArgMatches) -> Result<Vec<(&'static str, Line)>, Failure> {
    let mut lines = Vec::new();
    for flag in FLAGS {
        let texts: Vec<_> = matches.get_many::<String>(flag.name).into_iter().flatten().collect();
        let positions = matches.indices_of(flag.name).into_iter().flatten().step_by(flag.words.len().max(1));
        for (texts, position) in texts.chunks(flag.words.len().max(1)).zip(positions) {
            let values: Result<Vec<_>, _> = flag.words.iter().zip(texts).map(|(word, text)| word.value(text)).collect();
            let mut values = values.map_err(|cause| Failure::WrongCall(format!("--{}: {cause}", flag.name)))?;
            let (verb, last) = flag.stands_for.clone().unzip();
            values.extend(last);
            lines.push((position, flag.name, line(verb.unwrap_or(flag.name), values)));
        }
    }
    lines.sort_by_key(|(position, ..)| *position);
    Ok(lines.into_iter().map(|(_, flag, line)| (flag, line)).collect())
}

#[derive(Args)]
pub(super) struct EditArgs {
    #[command(flatten)]
    input: Input,
    /// Where to save; it may be FILE
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Also write this call's edits as a script
    #[arg(long, value_name = "SCRIPT")]
    record: Option<PathBuf>,
    /// Warn of an edit that can't be applied, and go on
    #[arg(long)]
    keep_going: bool,
    /// Where a flag moves, turns or scales an animated node, change its keys alike
    #[arg(long)]
    offset_keys: bool,
    /// Convert no coordinates, whatever unit and up axis the files have
    #[arg(long)]
    keep_coordinates: bool,
}

#[derive(Args)]
pub(super) struct ConvertArgs {
    #[command(flatten)]
    input: Input,
    /// A name that ends in .glb, .gltf, .obj, .stl, .ply, .off, .3mf, .las, .laz, .xyz or .pts
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Add the nodes' volumes as OMI_physics_shape colliders, to a .glb or .gltf
    #[arg(long)]
    colliders: bool,
    /// Convert no coordinates, whatever unit and up axis the files have
    #[arg(long)]
    keep_coordinates: bool,
    #[command(flatten)]
    pose: PoseArgs,
}

pub(super) fn run(args: &EditArgs, matches: Option<&ArgMatches>) -> Result<(), Failure> {
    check_name(&args.output)?;
    // Each with the file and the flag that its messages begin with.
    let mut scripts = Vec::new();
    for (flag, line) in matches.map(lines).transpose()?.unwrap_or_default() {
        scripts.push(match line.values.first().and_then(Value::as_str).map(Path::new).filter(|_| flag == SCRIPT) {
            Some(path) => (Script::open(path)?, path.to_owned(), String::new()),
            None => (Script::of_line(line), args.input.file.clone(), format!("--{flag}: ")),
        });
    }
    let input = Input { keep_coordinates: args.keep_coordinates, ..args.input.clone() };
    let document = input.open()?;
    let options = RunOptions { keep_going: args.keep_going, open: input.options(), keeps_bytes: false };
    for (script, file, flag) in &scripts {
        let ran = with_progress_bar(|progress| document.run(script, options, progress));
        for finding in ran.map_err(|refusal| Failure::in_file(file, format!("{flag}{refusal}")))?.findings {
            // A script has its own lines for that.
            if let Some(fix @ Edit::OffsetKeys(..)) = finding.fix.as_deref().filter(|_| !flag.is_empty()) {
                if args.offset_keys {
                    document.try_push(fix).map_err(|error| Failure::in_file(file, format!("{flag}{error}")))?;
                } else {
                    warn(file, &[format!("{finding}; --offset-keys changes them alike")]);
                }
                continue;
            }
            let (file, flag) =
                if finding.kind == FindingKind::Refused { (file, flag.as_str()) } else { (&args.input.file, "") };
            warn(file, &[format!("{flag}{finding}")]);
        }
    }
    let Some(record) = &args.record else { return save(document, &args.output) };
    document.commit(Title::Action("Edit"));
    check_record(record, args, document)?;
    let is_record =
        |path: &Path| path.canonicalize().is_ok_and(|path| record.canonicalize().is_ok_and(|own| own == path));
    if scripts.iter().any(|(_, file, _)| is_record(file)) {
        let cause = "this call applies that script, whose comments and refused lines would be lost: give another name";
        return Err(FileError::new(record, cause).into());
    }
    save(document, &args.output)?;
    Ok(document.story().script(0).save(record)?)
}

/// Finds before anything is written what would keep the script from being written.
fn check_record(record: &Path, args: &EditArgs, document: &Document) -> Result<(), FileError> {
    formats::refuse_input(record, document.scene(), Some(&args.input.file))?;
    let place = |path: &Path| Some(formats::real_folder(path)?.join(path.file_name()?));
    match place(record) {
        None => Err(FileError::new(record, "can't write: there is no such folder")),
        Some(place) if place.is_dir() => Err(FileError::new(record, "this is a folder, not a file")),
        _ if Format::of_path(record).is_some() => {
            Err(FileError::new(record, "that is the name of a model: a script may end in .txt"))
        }
        _ => Ok(()),
    }
}

pub(super) fn convert(args: &ConvertArgs) -> Result<(), Failure> {
    check_name(&args.output)?;
    let ending = args.output.extension().unwrap_or_default();
    if args.colliders && !formats::WITH_COLLIDERS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
        return Err(Failure::WrongCall("--colliders needs an OUT that ends in .glb or .gltf".into()));
    }
    let document = args.pose.open(&Input { keep_coordinates: args.keep_coordinates, ..args.input.clone() })?;
    if document.pose() != document.pose_for(&args.output) {
        warn(&args.output, &["this format holds the animations themselves, so it gets the scene at rest"]);
    }
    if args.colliders {
        let saved =
            with_progress_bar(|progress| formats::save_with_colliders(document.scene(), &args.output, progress))?;
        warn(&args.output, &saved.warnings);
        return Ok(());
    }
    save(document, &args.output)
}

fn check_name(output: &Path) -> Result<(), Failure> {
    Format::to_write(output).map(drop).map_err(|cause| Failure::WrongCall(format!("{}: {cause}", output.display())))
}

fn save(document: &Document, output: &Path) -> Result<(), Failure> {
    warn(output, &with_progress_bar(|progress| formats::save(&document.scene_for(output), output, progress))?.warnings);
    Ok(())
}
