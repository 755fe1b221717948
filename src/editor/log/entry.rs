//! One row of the hit log.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use crate::editor::Study;
use crate::geom::{Aabb, Span};
use crate::pick::{self, Backfaces, CSV_HEADER, Hit, Record, csv_text};
use crate::scene::{NodeId, Pose, Projection, Scene, TracedAnchor};

#[derive(Clone)]
pub(crate) struct Entry {
    /// Counts from one, and goes on when rows are dropped.
    pub number: usize,
    /// Its node numbers are those of the file as it was saved last before the click.
    pub record: Record,
    /// A loaded row gets this when it is first looked at.
    pub study: Option<Box<Study>>,
    /// `None` for a click or a typed ray.
    pub source: Option<Source>,
    /// What a loaded ray hit before, if its last cast changed that.
    pub was: Option<String>,
    /// The record's pose, with its animation as the open document knows it.
    pub pose: Option<Pose>,
    /// That of the stage which it was cast on.
    pub edition: u64,
    /// The document that it was cast in, once that is closed.
    pub closed: Option<Arc<Closed>>,
    /// What is needed to find each hit again, and after those the icon.
    pub(crate) places: Vec<Place>,
}

/// The table or the saved log that a row was loaded from.
#[derive(Clone)]
pub(crate) struct Source {
    pub name: Arc<str>,
    /// A table has only rays, and takes the window's rules and pose. A log has its own.
    pub is_table: bool,
    /// The ray's number in a table, from 0 as `raypick pick` has it, or the line of a log.
    pub place: usize,
}

impl std::fmt::Display for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}, {} {}", self.name, if self.is_table { "ray" } else { "line" }, self.place)
    }
}

pub(crate) struct Closed {
    pub name: String,
    pub path: Option<PathBuf>,
}

/// A hit's node and mesh.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub node: NodeId,
    /// The mesh's id. The hit's indices hold for no other.
    pub mesh: Option<u64>,
    /// Tells the hit's polygon from the others of an edited mesh.
    pub polygon_key: Option<u64>,
    pub pin: Option<Pin>,
}

/// Where a marker at a hit would be.
#[derive(Clone, Copy)]
pub(crate) struct Pin {
    pub node: NodeId,
    /// In the node's space.
    pub point: DVec3,
    pub anchor: Option<TracedAnchor>,
}

impl Entry {
    pub fn hit(&self) -> Option<&Hit> {
        self.record.chosen_hit()
    }

    /// The ray of a click is left out there, since it starts at the camera.
    pub fn is_drawn_in_main_view(&self) -> bool {
        self.record.pixel.is_none() || self.source.is_some()
    }

    /// The place in `places` of the hit that was selected.
    pub fn chosen(&self) -> usize {
        if self.record.icon.is_some() { self.record.hits.len() } else { self.record.chosen.unwrap_or(0) }
    }

    pub(crate) fn pin(&self) -> Option<Pin> {
        self.places.get(self.chosen()).filter(|_| self.closed.is_none())?.pin
    }

    /// The node that holds this row's marker, and the marker's place in its list.
    pub fn marker(&self, scene: &Scene) -> Option<(NodeId, usize)> {
        let Pin { node, point, .. } = self.pin()?;
        Some((
            node,
            scene
                .node(node)?
                .markers
                .iter()
                .position(|marker| marker.point == point && marker.measurement.is_none())?,
        ))
    }

    /// The stretch of its ray that can pick, as far as that is worth drawing in a scene of these bounds.
    pub fn stretch(&self, bounds: &Aabb) -> Span {
        let Record { ray, view, rules, .. } = &self.record;
        let between_planes = view.map_or(Span::AHEAD, |view| view.camera().between_planes(ray));
        let past = |bounds: Aabb| bounds.extent_along(ray.origin, ray.direction).end.max(bounds.radius()) * 1.1;
        let past_scene = bounds.non_empty().map_or(1.0, past).max(self.hit().map_or(0.0, |hit| hit.distance));
        let end = rules.max_distance.filter(|&range| range < past_scene * 1e4).unwrap_or(past_scene);
        let start = between_planes.start.max(-past_scene);
        Span { start, end: end.min(between_planes.end).max(start) }
    }

    /// `filter` is in lower case.
    pub(crate) fn matches(&self, filter: &str) -> bool {
        let text = std::cell::LazyCell::new(|| {
            let hit = self.hit().map_or("miss".into(), |hit| format!("{} {}", hit.name, hit.part()));
            let label = self.record.label.as_deref().unwrap_or_default();
            let file = self.closed.as_ref().map_or("", |file| &file.name);
            let source = self.source.as_ref().map_or("", |source| &source.name);
            format!("{label} {} {hit} {file} {source}", self.record.rules.mode.name()).to_lowercase()
        });
        filter.split_whitespace().all(|word| match word {
            "hit" => self.hit().is_some(),
            "miss" => self.hit().is_none(),
            "changed" => self.was.is_some(),
            _ => text.contains(word),
        })
    }

    /// The `raypick pick` command that casts this again, quoted for a POSIX shell.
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
        let quoted = |text: &str| shlex::try_quote(text).ok().map(|quoted| quoted.into_owned());
        flags.extend(record.variant.as_deref().and_then(quoted).map(|name| ("variant", name)));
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
