//! The edits of `raypick edit`. Each flag is one line of a script.

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::{Value, json};

use crate::cli::{Failure, values};
use crate::formats;
use crate::geom::VolumeKind;
use crate::scene::{Lens, Line, Names, Projection, Shape, polygon_ranges};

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
pub(super) const SCRIPT: &str = "script";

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

pub(in crate::cli) fn flags() -> impl Iterator<Item = Arg> {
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
pub(super) fn lines(matches: &ArgMatches) -> Result<Vec<(&'static str, Line)>, Failure> {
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
