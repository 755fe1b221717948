//! Rows of the hit log as text: a command line, a table, or JSON lines.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::editor::Entry;
use crate::pick::{self, Backfaces, CSV_HEADER, csv_text};
use crate::scene::Projection;

impl Entry {
    /// The `raypick pick` command that casts this again, quoted for this system's shells.
    pub fn command(&self, file: &Path) -> String {
        let (record, rules) = (&self.record, &self.record.rules);
        let list = |values: &[f64]| {
            values
                .iter()
                .map(|value| format!("{value:?}").trim_end_matches(".0").to_owned())
                .collect::<Vec<_>>()
                .join(",")
        };
        let mut flags = match record.pixel.zip(record.view) {
            Some((pixel, view)) => vec![
                ("pixel", list(&pixel.to_array())),
                ("size", format!("{}x{}", view.size[0], view.size[1])),
                ("eye", list(&view.eye.to_array())),
                ("target", list(&view.target.to_array())),
                ("up", list(&view.up.to_array())),
                match view.projection {
                    Projection::Perspective(fov) => ("fov", list(&[fov])),
                    Projection::Orthographic(height) => ("ortho", list(&[height])),
                },
                ("near", list(&[view.near])),
                ("far", list(&[view.far])),
            ],
            None => vec![("ray", list([record.ray.origin.to_array(), record.ray.direction.to_array()].as_flattened()))],
        };
        flags.extend(record.view.filter(|view| view.scale != 1.0).map(|view| ("display-scale", list(&[view.scale]))));
        flags.push(("mode", rules.mode.name().to_lowercase()));
        flags.extend(
            (rules.backfaces != Backfaces::Material).then(|| ("backfaces", rules.backfaces.name().to_lowercase())),
        );
        flags.extend(rules.section.map(|plane| ("section", list(&<[f64; 4]>::from(plane)))));
        flags.extend(rules.max_distance.map(|distance| ("max-distance", list(&[distance]))));
        flags.extend(rules.radius.map(|radius| ("radius", list(&[radius]))));
        flags.extend(
            record
                .pose
                .iter()
                .flat_map(|pose| [("animation", pose.animation.to_string()), ("time", list(&[pose.time]))]),
        );
        let quoted = |text: &str| {
            if cfg!(windows) { quoted_for_windows(text) } else { shlex::try_quote(text).ok().map(String::from) }
        };
        flags.extend(record.variant.as_deref().map(|name| ("variant", quoted(name).unwrap_or("NAME".into()))));
        // An absolute path works from any folder, and can't be taken for a flag.
        let file = std::path::absolute(file).unwrap_or_else(|_| Path::new(".").join(file));
        let file = quoted(&file.to_string_lossy()).unwrap_or("FILE".into());
        flags
            .into_iter()
            .fold(format!("raypick pick {file}"), |command, (flag, value)| format!("{command} --{flag} {value}"))
            + " --all"
    }

    /// A header, then each row's selected hit, with the columns of `raypick pick --csv` and a few more. Those of
    /// the pose are there only if a row has a pose or a volume, and `volume` only in that case.
    pub fn write_csv(entries: &[Arc<Self>], out: impl Write, delimiter: u8) -> csv::Result<()> {
        let mut table = csv::WriterBuilder::new().has_headers(false).delimiter(delimiter).from_writer(out);
        let names = ["vertex", "mode", "label", "file", "animation", "time", "joint", "volume"];
        let needed = |entry: &Arc<Self>| match entry.hit().and_then(|hit| hit.volume) {
            Some(_) => 8,
            None if entry.record.pose.is_some() => 7,
            None => 4,
        };
        let columns = entries.iter().map(needed).max().unwrap_or(4);
        table.write_record(CSV_HEADER.iter().chain(&names[..columns]))?;
        for entry in entries {
            let vertex = entry.hit().and_then(|hit| hit.vertex).map(|vertex| vertex.to_string()).unwrap_or_default();
            let more = [
                vertex,
                entry.record.rules.mode.name().to_lowercase(),
                csv_text(entry.record.label.as_deref().unwrap_or_default()),
                csv_text(entry.record.file.as_deref().unwrap_or_default()),
                entry.record.pose.map(|pose| pose.animation.to_string()).unwrap_or_default(),
                entry.record.pose.map(|pose| pose.time.to_string()).unwrap_or_default(),
                entry.hit().and_then(|hit| hit.joint).map(|joint| joint.to_string()).unwrap_or_default(),
                entry.hit().and_then(|hit| hit.volume).map(|volume| volume.to_string()).unwrap_or_default(),
            ];
            pick::write_csv_row(
                &mut table,
                entry.number,
                entry.hit().map(|hit| (entry.record.chosen.unwrap_or(0), hit)),
                &more[..columns],
            )?;
        }
        Ok(table.flush()?)
    }

    pub fn write_json_lines(entries: &[Arc<Self>], mut out: impl Write) -> std::io::Result<()> {
        // Only whole lines are written, since another program may be reading them as they come.
        let lines = |entries: &[Arc<Self>]| -> serde_json::Result<String> {
            entries.iter().map(|entry| Ok(serde_json::to_string(&entry.record)? + "\n")).collect()
        };
        let texts: Vec<_> = entries.par_chunks(4096).map(lines).collect();
        texts.into_iter().try_for_each(|text| out.write_all(text?.as_bytes()))
    }
}

/// `None` if no spelling keeps it text in both cmd and PowerShell.
fn quoted_for_windows(text: &str) -> Option<String> {
    let is_plain =
        !text.contains(|sign: char| sign.is_control() || "\"“”„`$%!".contains(sign)) && !text.ends_with('\\');
    is_plain.then(|| format!("\"{text}\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_the_shells_of_windows() {
        assert_eq!(quoted_for_windows(r"\\nas\Tom's R&D\a.glb").unwrap(), r#""\\nas\Tom's R&D\a.glb""#);
        for text in ["$(calc)", "%PATH%", "a\" & calc", "a”; calc", "a\nb", "a\\"] {
            assert_eq!(quoted_for_windows(text), None, "{text}");
        }
    }
}
