//! `raypick edit` and `raypick convert`.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches};

use super::args::Input;
use super::{Failure, values, warn, with_progress_bar};
use crate::formats;
use crate::scene::{Edit, EditError, Format, NodeId, PolygonId, Scene, Shape};

const FLAGS: [(&str, &[&str], &str); 14] = [
    ("translate", &["NODE", "X,Y,Z"], "Move it by an offset in world space"),
    ("rotate", &["NODE", "X,Y,Z"], "Turn it about its own origin: degrees about world X, then Y, then Z"),
    ("scale", &["NODE", "X,Y,Z"], "Multiply its own scale"),
    ("rename", &["NODE", "NAME"], "Give it a new name"),
    ("delete", &["NODE"], "Delete it and its children"),
    ("hide", &["NODE"], "Hide it and its children"),
    ("show", &["NODE"], "Show it again"),
    ("duplicate", &["NODE", "NAME"], "Copy it and its children in place, sharing their meshes"),
    ("parent", &["NODE", "PARENT"], "Move it under another node; its place and shape stay"),
    ("unparent", &["NODE"], "Move it to the top of the tree; its place and shape stay"),
    ("add", &["SHAPE", "NAME"], "Add a cube, sphere, plane, cylinder, cone or torus at the origin"),
    ("import", &["FILE"], "Add another file's scene where it stands, with its materials and textures"),
    ("delete-polygons", &["NODE", "3,5-9"], "Delete polygons from this node's mesh only"),
    ("flip-polygons", &["NODE", "3,5-9"], "Turn polygons of this node's mesh over"),
];

pub(super) fn flags() -> impl Iterator<Item = Arg> {
    FLAGS.into_iter().map(|(name, values, help)| {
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
    if Format::of_path(output).is_none() {
        return Err(Failure::WrongCall(format!(
            "{}: the name must end in .glb, .gltf, .obj, .stl or .ply",
            output.display()
        )));
    }
    let mut edits = Vec::new();
    for (matches, (flag, names, _)) in matches.into_iter().flat_map(|matches| FLAGS.map(|flag| (matches, flag))) {
        let words: Vec<_> = matches.get_many::<String>(flag).into_iter().flatten().map(String::as_str).collect();
        for (words, position) in
            words.chunks(names.len()).zip(matches.indices_of(flag).into_iter().flatten().step_by(names.len()))
        {
            let step = match flag {
                "import" => Step::Import(Path::new(words[0])),
                _ => parse(flag, words[0], words[words.len() - 1])
                    .map(Step::Edit)
                    .map_err(|cause| Failure::WrongCall(format!("--{flag}: {cause}")))?,
            };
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
                scene.paste(&other, other.roots()).map(|_| Vec::new())
            }
        };
        warn(&input.file, &warnings.map_err(|error| Failure::in_file(&input.file, format!("--{flag}: {error}")))?);
    }
    warn(output, &with_progress_bar(|progress| formats::save(&scene, output, progress))?.warnings);
    Ok(())
}

fn parse<'a>(flag: &str, first: &'a str, last: &'a str) -> Result<Pending<'a>, String> {
    fn on<'a, T: 'a>(node: &'a str, value: T, edit: fn(NodeId, T) -> Edit) -> Pending<'a> {
        Box::new(move |scene| Ok(edit(scene.find(node)?, value)))
    }
    Ok(match flag {
        "translate" => on(first, values::vector(last)?, Edit::Translate),
        "rotate" => on(first, values::vector(last)?, Edit::Rotate),
        "scale" => on(first, values::vector(last)?, Edit::Scale),
        "rename" => on(first, last.to_owned(), Edit::Rename),
        "duplicate" => on(first, last.to_owned(), Edit::Duplicate),
        "delete" => on(first, (), |node, ()| Edit::Delete(node)),
        "hide" => on(first, (), |node, ()| Edit::Hide(node)),
        "show" => on(first, (), |node, ()| Edit::Show(node)),
        "unparent" => on(first, None, Edit::Parent),
        "parent" => Box::new(move |scene| Ok(Edit::Parent(scene.find(first)?, Some(scene.find(last)?)))),
        "add" => {
            let shape = Shape::NAMED.into_iter().find(|shape| shape.name().eq_ignore_ascii_case(first));
            let shape =
                shape.ok_or_else(|| format!("\"{first}\" is not cube, sphere, plane, cylinder, cone or torus"))?;
            Box::new(move |_| Ok(Edit::Add(shape, last.to_owned())))
        }
        _ => {
            let (ranges, edit) = (
                values::ranges(last)?,
                if flag == "flip-polygons" { Edit::FlipPolygons } else { Edit::DeletePolygons },
            );
            Box::new(move |scene| {
                let node = scene.find(first)?;
                // One number past the end is enough to have the edit refused.
                let count = scene.node(node).and_then(|node| node.mesh()).map_or(0, |mesh| mesh.polygon_count()) as u32;
                Ok(edit(
                    node,
                    ranges
                        .iter()
                        .flat_map(|range| *range.start()..=count.clamp(*range.start(), *range.end()))
                        .map(PolygonId)
                        .collect(),
                ))
            })
        }
    })
}
