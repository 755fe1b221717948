//! `raypick diff`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::args::Input;
use super::{Failure, write_json};
use crate::analysis::{Cancel, Diff, Kinship};
use crate::formats::text::printable;
use crate::scene::Scene;

#[derive(Args)]
pub(super) struct DiffArgs {
    /// The earlier version; /dev/null is an empty scene, as git passes it
    old: PathBuf,
    /// The later version, in any format
    new: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Exit with 1 if there is a change
    #[arg(long)]
    exit_code: bool,
    /// Read glTF buffers that lie outside a model's folder
    #[arg(long)]
    allow_outside: bool,
}

/// Git names a version that doesn't exist so, on every system.
pub(super) fn is_nothing(path: &Path) -> bool {
    path == Path::new("/dev/null") || (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul"))
}

pub(super) fn run(args: &DiffArgs, out: &mut impl Write) -> Result<(), Failure> {
    let open = |file: &PathBuf| {
        let input = Input { file: file.clone(), allow_outside: args.allow_outside, keep_coordinates: false };
        if is_nothing(file) { Ok(Scene::default()) } else { input.open().map(|document| document.scene().clone()) }
    };
    let (old, new) = (open(&args.old)?, open(&args.new)?);
    let old = old.comparable_with(&new);
    let Diff { changes, .. } = &Diff::default().next([&old, &new], Kinship::Files, &Cancel::default());
    let written = if args.json {
        write_json(out, &json!({"version": 1, "changes": changes}))
    } else {
        changes.iter().try_for_each(|change| {
            writeln!(out, "{} {}, {}", change.sign(), printable(&change.subject_label()), printable(&change.describe()))
        })
    };
    if args.exit_code && !changes.is_empty() {
        return Failure::verdict(written.and_then(|()| out.flush()));
    }
    Ok(written?)
}
