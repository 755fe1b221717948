//! One row for each click or typed ray, misses too.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;

use crate::pick::{self, Backfaces, CSV_HEADER, Hit, Mode, Record, csv_text};
use crate::scene::{NodeId, Pose, Projection, Scene, TracedAnchor};

/// Past this many rows the oldest go.
pub(crate) const LOG_CAP: usize = 200_000;

#[derive(Clone)]
pub(crate) struct Entry {
    /// Counts from one, and goes on when rows are dropped.
    pub number: usize,
    /// Its node numbers are those of the file as it was saved last before the click.
    pub record: Record,
    /// The nearest hit of the same ray in each of [`Entry::COMPARED`]: a node's name, and the distance.
    pub answers: [Option<(String, f64)>; 3],
    /// The record's pose, with its animation as the open document knows it.
    pub pose: Option<Pose>,
    /// The joints that carry the selected hit, with their weights.
    pub joints: Vec<(NodeId, f64)>,
    /// The document that it was cast in, once that is closed.
    pub closed: Option<Arc<Closed>>,
    /// What is needed to find each hit again, and after those the icon.
    pub(super) places: Vec<Place>,
}

pub(crate) struct Closed {
    pub name: String,
    pub path: Option<PathBuf>,
}

/// A hit's node and mesh.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: NodeId,
    /// The mesh's id. The hit's indices hold for no other.
    pub mesh: Option<u64>,
    /// Tells the hit's polygon from the others of an edited mesh.
    pub polygon_key: Option<u64>,
    pub pin: Option<Pin>,
}

/// Where a marker at a hit would be.
#[derive(Clone, Copy)]
pub(super) struct Pin {
    pub node: NodeId,
    /// In the node's space.
    pub point: DVec3,
    pub anchor: Option<TracedAnchor>,
}

impl Entry {
    pub const COMPARED: [Mode; 3] = [Mode::Sphere, Mode::Box, Mode::Polygon];

    pub fn hit(&self) -> Option<&Hit> {
        self.record.chosen_hit()
    }

    /// The place in `places` of the hit that was selected.
    pub fn chosen(&self) -> usize {
        if self.record.icon.is_some() { self.record.hits.len() } else { self.record.chosen.unwrap_or(0) }
    }

    pub(super) fn pin(&self) -> Option<Pin> {
        self.places.get(self.chosen()).filter(|_| self.closed.is_none())?.pin
    }

    /// The node that holds this row's marker, and the marker's place in its list.
    pub fn marker(&self, scene: &Scene) -> Option<(NodeId, usize)> {
        let Pin { node, point, .. } = self.pin()?;
        Some((node, scene.node(node)?.markers.iter().position(|marker| marker.point == point)?))
    }

    fn matches(&self, filter: &str) -> bool {
        let hit = self.hit().map_or("miss".into(), |hit| format!("{} {}", hit.name, hit.part()));
        let (label, file) =
            (self.record.label.as_deref().unwrap_or_default(), self.closed.as_ref().map_or("", |file| &file.name));
        let text = format!("{label} {} {hit} {file}", self.record.rules.mode.name()).to_lowercase();
        filter.split_whitespace().all(|word| text.contains(word))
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
        flags.extend(
            record
                .pose
                .iter()
                .flat_map(|pose| [("animation", pose.animation.to_string()), ("time", list(&[pose.time]))]),
        );
        // An absolute path works from any folder, and can't be taken for a flag.
        let file = std::path::absolute(file).unwrap_or_else(|_| Path::new(".").join(file));
        let file = shlex::try_quote(&file.to_string_lossy()).map_or("FILE".into(), |quoted| quoted.into_owned());
        flags
            .into_iter()
            .fold(format!("raypick pick {file}"), |command, (flag, value)| format!("{command} --{flag} {value}"))
            + " --all"
    }

    /// A header, then each row's selected hit, with the columns of `raypick pick --csv` and a few more. Those of
    /// the pose are there only if a row has one.
    pub fn write_csv(entries: &[Arc<Self>], out: impl Write, delimiter: u8) -> csv::Result<()> {
        let mut table = csv::WriterBuilder::new().has_headers(false).delimiter(delimiter).from_writer(out);
        let names = ["vertex", "mode", "label", "file", "animation", "time", "joint"];
        let columns = if entries.iter().any(|entry| entry.record.pose.is_some()) { names.len() } else { 4 };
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
        entries.iter().try_for_each(|entry| out.write_all((serde_json::to_string(&entry.record)? + "\n").as_bytes()))
    }
}

#[derive(Default)]
pub(crate) struct HitLog {
    entries: VecDeque<Arc<Entry>>,
    added: usize,
    pub filter: String,
    /// The numbers of the rows that pass the filter, oldest first.
    passing: VecDeque<usize>,
    /// The row that the observer and the details show.
    pub current: Option<usize>,
    pub details_open: bool,
}

impl HitLog {
    pub(super) fn push(&mut self, entry: Entry) -> Arc<Entry> {
        self.added += 1;
        let entry = Arc::new(Entry { number: self.added, ..entry });
        self.passing
            .extend((self.filter.is_empty() || entry.matches(&self.filter.to_lowercase())).then_some(entry.number));
        self.entries.push_back(entry.clone());
        if self.entries.len() > LOG_CAP {
            let oldest = self.entries.pop_front().map(|entry| entry.number);
            self.passing.pop_front_if(|number| Some(*number) == oldest);
        }
        self.current = Some(entry.number);
        entry
    }

    /// Marks the rows of the open document, which is about to be replaced, as that one's.
    pub(super) fn close(&mut self, name: String, path: Option<&Path>) {
        let path = path.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        let file = path.as_ref().map_or(name.clone(), |path| path.to_string_lossy().into_owned());
        let closed = Arc::new(Closed { name, path });
        for entry in self.entries.iter_mut().rev().take_while(|entry| entry.closed.is_none()).map(Arc::make_mut) {
            entry.closed = Some(closed.clone());
            entry.record.file = Some(file.clone());
        }
        self.details_open = false;
        self.set_filter(self.filter.clone());
    }

    pub(super) fn clear(&mut self) {
        *self = Self { added: self.added, ..Self::default() };
    }

    pub(super) fn set_filter(&mut self, filter: String) {
        let lower = filter.to_lowercase();
        self.passing = self
            .entries
            .iter()
            .filter(|entry| lower.is_empty() || entry.matches(&lower))
            .map(|entry| entry.number)
            .collect();
        self.filter = filter;
    }

    pub fn total(&self) -> usize {
        self.entries.len()
    }

    fn position(&self, number: usize) -> Option<usize> {
        number.checked_sub(self.entries.front()?.number)
    }

    pub fn get(&self, number: usize) -> Option<&Arc<Entry>> {
        self.entries.get(self.position(number)?)
    }

    pub(super) fn get_mut(&mut self, number: usize) -> Option<&mut Entry> {
        self.entries.get_mut(self.position(number)?).map(Arc::make_mut)
    }

    pub fn current(&self) -> Option<&Arc<Entry>> {
        self.get(self.current?)
    }

    /// The current row, if it was cast in the open document.
    pub fn current_pick(&self) -> Option<&Entry> {
        self.current().map(|entry| &**entry).filter(|entry| entry.closed.is_none())
    }

    pub fn shown_count(&self) -> usize {
        self.passing.len()
    }

    /// Counted from the newest.
    pub fn shown(&self, row: usize) -> Option<&Arc<Entry>> {
        self.get(*self.passing.get(self.passing.len().checked_sub(row + 1)?)?)
    }

    /// The rows that pass the filter, oldest first.
    pub fn shown_rows(&self) -> Vec<Arc<Entry>> {
        self.passing.iter().filter_map(|&number| self.get(number)).cloned().collect()
    }
}
