//! `raypick edit` and `raypick convert`.

mod flags;

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args};
use serde_json::Value;

pub(super) use flags::flags;
use flags::{SCRIPT, lines};

use super::args::{Input, PoseArgs};
use super::{Failure, warn, with_progress_bar};
use crate::document::{Document, RunOptions, Script, Title};
use crate::formats::{self, FileError, Format};
use crate::scene::{Edit, FindingKind};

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
