//! `raypick edit` and `raypick convert`.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches};

use super::args::Input;
use super::{Failure, values, warn, with_progress_bar};
use crate::formats;
use crate::scene::{Edit, EditError, NodeId, PolygonId, Scene, Shape};

/// Makes a step out of a flag's first and last value, or says what is wrong with them.
type Parse = for<'a> fn(&'a str, &'a str) -> Result<Step<'a>, String>;

#[rustfmt::skip]
const FLAGS: [(&str, &[&str], &str, Parse); 14] = [
    ("translate", &["NODE", "X,Y,Z"], "Move it by an offset in world space",
        |node, offset| Ok(on(node, values::vector(offset)?, Edit::Translate))),
    ("rotate", &["NODE", "X,Y,Z"], "Turn it about its own origin: degrees about world X, then Y, then Z",
        |node, degrees| Ok(on(node, values::vector(degrees)?, Edit::Rotate))),
    ("scale", &["NODE", "X,Y,Z"], "Multiply its own scale",
        |node, factors| Ok(on(node, values::vector(factors)?, Edit::Scale))),
    ("rename", &["NODE", "NAME"], "Give it a new name",
        |node, name| Ok(on(node, name.to_owned(), Edit::Rename))),
    ("delete", &["NODE"], "Delete it and its children",
        |node, _| Ok(on(node, (), |node, ()| Edit::Delete(node)))),
    ("hide", &["NODE"], "Hide it and its children",
        |node, _| Ok(on(node, (), |node, ()| Edit::Hide(node)))),
    ("show", &["NODE"], "Show it again",
        |node, _| Ok(on(node, (), |node, ()| Edit::Show(node)))),
    ("duplicate", &["NODE", "NAME"], "Copy it and its children in place, sharing their meshes",
        |node, name| Ok(on(node, name.to_owned(), Edit::Duplicate))),
    ("parent", &["NODE", "PARENT"], "Move it under another node; its place and shape stay",
        |node, parent| Ok(step(move |scene| Ok(Edit::Parent(scene.find(node)?, Some(scene.find(parent)?)))))),
    ("unparent", &["NODE"], "Move it to the top of the tree; its place and shape stay",
        |node, _| Ok(on(node, None, Edit::Parent))),
    ("add", &["SHAPE", "NAME"], "Add a cube, sphere, plane, cylinder, cone or torus at the origin", add),
    ("import", &["FILE"], "Add another file's scene where it stands, with its materials and textures",
        |file, _| Ok(Step::Import(Path::new(file)))),
    ("delete-polygons", &["NODE", "3,5-9"], "Delete polygons from this node's mesh only",
        |node, list| on_polygons(node, list, Edit::DeletePolygons)),
    ("flip-polygons", &["NODE", "3,5-9"], "Turn polygons of this node's mesh over",
        |node, list| on_polygons(node, list, Edit::FlipPolygons)),
];

pub(super) fn flags() -> impl Iterator<Item = Arg> {
    FLAGS.into_iter().map(|(name, values, help, _)| {
        let arg = Arg::new(name).long(name).value_names(values).num_args(values.len()).help(help).help_heading("Edits");
        arg.action(ArgAction::Append).allow_hyphen_values(true)
    })
}

/// An edit whose nodes are looked up when its turn comes.
type Pending<'a> = Box<dyn FnOnce(&Scene) -> Result<Edit, EditError> + 'a>;

enum Step<'a> {
    Edit(Pending<'a>),
    Import(&'a Path),
}

pub(super) fn run(input: &Input, output: &Path, matches: Option<&ArgMatches>) -> Result<(), Failure> {
    formats::format_to_write(output).map_err(|cause| Failure::WrongCall(format!("{}: {cause}", output.display())))?;
    let mut edits = Vec::new();
    for (matches, (flag, names, _, parse)) in matches.into_iter().flat_map(|matches| FLAGS.map(|flag| (matches, flag)))
    {
        let words: Vec<_> = matches.get_many::<String>(flag).into_iter().flatten().map(String::as_str).collect();
        for (words, position) in
            words.chunks(names.len()).zip(matches.indices_of(flag).into_iter().flatten().step_by(names.len()))
        {
            let step = parse(words[0], words[words.len() - 1])
                .map_err(|cause| Failure::WrongCall(format!("--{flag}: {cause}")))?;
            edits.push((position, flag, step));
        }
    }
    edits.sort_by_key(|(position, ..)| *position);
    let mut scene = input.load()?.scene;
    for (_, flag, step) in edits {
        let warnings = match step {
            Step::Edit(edit) => edit(&scene).and_then(|edit| scene.apply(&edit)),
            Step::Import(file) => {
                let other = Input { file: file.to_owned(), ..*input }.load()?.scene;
                scene.paste(&other, other.roots()).map(|(_, warnings)| warnings)
            }
        };
        warn(&input.file, &warnings.map_err(|error| Failure::in_file(&input.file, format!("--{flag}: {error}")))?);
    }
    warn(output, &with_progress_bar(|progress| formats::save(&scene, output, progress))?.warnings);
    Ok(())
}

fn step<'a>(edit: impl FnOnce(&Scene) -> Result<Edit, EditError> + 'a) -> Step<'a> {
    Step::Edit(Box::new(edit))
}

fn on<'a, T: 'a>(node: &'a str, value: T, edit: fn(NodeId, T) -> Edit) -> Step<'a> {
    step(move |scene| Ok(edit(scene.find(node)?, value)))
}

fn add<'a>(shape: &'a str, name: &'a str) -> Result<Step<'a>, String> {
    let known = Shape::NAMED.into_iter().find(|known| known.name().eq_ignore_ascii_case(shape));
    let shape = known.ok_or_else(|| format!("\"{shape}\" is not cube, sphere, plane, cylinder, cone or torus"))?;
    Ok(step(move |_| Ok(Edit::Add(shape, name.to_owned()))))
}

fn on_polygons<'a>(node: &'a str, list: &str, edit: fn(NodeId, Vec<PolygonId>) -> Edit) -> Result<Step<'a>, String> {
    let ranges = values::ranges(list)?;
    Ok(step(move |scene| {
        let node = scene.find(node)?;
        // One number past the end is enough to have the edit refused.
        let count = scene.node(node).and_then(|node| node.mesh()).map_or(0, |mesh| mesh.polygon_count()) as u32;
        let numbers = ranges.iter().flat_map(|range| *range.start()..=count.clamp(*range.start(), *range.end()));
        Ok(edit(node, numbers.map(PolygonId).collect()))
    }))
}
