//! Casts the rays of a table or a saved log into the hit log, as a job, and casts them again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::entry::Source;
use super::ray_file::{Rays, looks_like_rays};
use crate::editor::pointer::MOST_HITS;
use crate::editor::words::{count, counted, number};
use crate::editor::{Command, Editor, Entry, LOG_CAP, Level, LogAction, OpenDocument, RayFile, Request};
use crate::formats::{self, FileError, Progress};
use crate::pick::{self, Record, Rules};
use crate::scene::{AnimationId, Pose};

/// Between two reports of progress.
const RAYS_A_ROUND: usize = 4096;

pub(crate) struct CastJob {
    /// A copy, which it is free to pose.
    document: OpenDocument,
    rules: Rules,
    rays: Wanted,
}

enum Wanted {
    File(RayFile),
    Again(Vec<Arc<Entry>>),
}

/// What a job has made.
pub(crate) struct Cast {
    /// The identity of the document.
    document: u64,
    rows: Vec<Arc<Entry>>,
    is_again: bool,
    warnings: Vec<String>,
}

impl CastJob {
    /// What its progress goes by.
    pub fn path(&self) -> PathBuf {
        match &self.rays {
            Wanted::File(file) => file.path.clone(),
            Wanted::Again(_) => "the rays".into(),
        }
    }

    pub fn run(mut self, progress: &Progress) -> Result<Cast, FileError> {
        let (path, mut warnings, present) = (self.path(), Vec::new(), self.document.pose());
        progress.begin("Casting");
        let (mut rows, is_again) = match &self.rays {
            Wanted::File(file) => (self.rows_of(file, &mut warnings)?, false),
            Wanted::Again(rows) => (rows.clone(), true),
        };
        if rows.len() >= pick::RAYS_WORTH_A_TREE {
            self.document.stage().check_room_for_trees().map_err(|error| FileError::new(&path, error))?;
            self.document.prepare();
        }
        let pose_of = |row: &Entry| match row.pose {
            _ if row.is_of_table() => present,
            Some(pose) if row.closed.is_none() => Some(pose),
            _ => row.record.pose.map(|pose| Pose::new(self.document.animation_numbered(pose.animation), pose.time)),
        };
        let (scene, mut unvaried) = (self.document.scene().clone(), 0);
        let shown = self.document.stage().scene.variant;
        let mut variant_of = |row: &Entry| match &row.record.variant {
            _ if row.is_of_table() => shown,
            name => scene.find_variant(name.as_ref()?).inspect_err(|_| unvaried += 1).ok(),
        };
        let mut posed: Vec<_> = rows.iter_mut().map(|row| ((variant_of(row), pose_of(row)), row)).collect();
        posed.sort_by_key(|((variant, pose), _)| (*variant, pose.map(|pose| (pose.animation, pose.time.to_bits()))));
        let (total, mut done, mut unposed) = (posed.len(), 0, 0);
        for alike in posed.chunk_by_mut(|a, b| a.0 == b.0) {
            let (variant, pose) = alike[0].0;
            self.document.content.show_variant(variant);
            if self.document.content.set_pose(pose).is_err() {
                unposed += alike.len();
                self.document.content.set_pose(None).map_err(|error| FileError::new(&path, error))?;
            }
            self.document.stage();
            for round in alike.chunks_mut(RAYS_A_ROUND) {
                progress.advance(done as f64 / total as f64).map_err(|_| FileError::new(&path, "cancelled"))?;
                round.par_iter_mut().for_each(|(_, row)| **row = Arc::new(self.cast(row, is_again)));
                done += round.len();
            }
        }
        if unposed > 0 {
            let rays = counted(unposed, "ray was", "rays were");
            warnings.push(format!("{rays} cast at rest, since the scene lacks the animation that the log names"));
        }
        if unvaried > 0 {
            let rays = counted(unvaried, "ray was", "rays were");
            warnings.push(format!("{rays} cast without a variant, since the scene lacks the one that the log names"));
        }
        Ok(Cast { document: self.document.identity, rows, is_again, warnings })
    }

    /// They are yet to be cast.
    fn rows_of(&self, file: &RayFile, warnings: &mut Vec<String>) -> Result<Vec<Arc<Entry>>, FileError> {
        let name: Arc<str> = file.path.file_name().unwrap_or_default().to_string_lossy().into();
        let row = |is_table: bool, (place, record)| {
            let source = Some(Source { name: name.clone(), is_table, place });
            let (study, was, pose, closed, places) = Default::default();
            Arc::new(Entry { number: 0, record, study, source, was, pose, edition: 0, closed, places })
        };
        let (total, rows) = match file.read()? {
            Rays::Table(rays) => {
                let records = rays.iter().map(|&ray| Record::of_miss(ray, self.rules)).enumerate();
                (rays.len(), records.take(LOG_CAP).map(|record| row(true, record)).collect())
            }
            Rays::Log(log) => (log.len(), log.into_iter().take(LOG_CAP).map(|record| row(false, record)).collect()),
        };
        if total > LOG_CAP {
            let (total, kept) = (count(total), count(LOG_CAP));
            warnings.push(format!(
                "{name} has {total} rays, and the log takes the first {kept}. raypick pick casts them all"
            ));
        }
        Ok(rows)
    }

    fn cast(&self, old: &Entry, is_again: bool) -> Entry {
        let rules = if old.is_of_table() { self.rules } else { old.record.rules };
        let mut record = pick::cast_again(self.document.stage(), &old.record, &rules, MOST_HITS);
        record.chosen = old.record.chosen.filter(|&chosen| chosen < record.hits.len());
        record.label = old.record.label.clone();
        let new = old.cast_anew(Entry::new(&self.document, record));
        Entry { was: if is_again || !old.is_of_table() { difference(old, &new) } else { None }, ..new }
    }
}

/// What the old row hit, unless the new one has the same node at the same distance. Polygons are not compared, since
/// deleting one renumbers the rest.
fn difference(old: &Entry, new: &Entry) -> Option<String> {
    let [was, is] = [old, new].map(|row| row.record.chosen.unwrap_or(0));
    let Some(hit) = old.record.hits.get(was) else { return (!new.record.hits.is_empty()).then(|| "a miss".into()) };
    let is_same = new.record.hits.get(is).zip(new.places.get(is)).is_some_and(|(now, place)| {
        let is_same_node = match old.places.get(was).filter(|_| old.closed.is_none()) {
            Some(old) => old.node == place.node,
            None => hit.name == now.name && (hit.node == now.node || !hit.name.is_empty()),
        };
        is_same_node && (hit.distance - now.distance).abs() <= 1e-6 * hit.distance.abs().max(now.distance.abs())
    });
    (!is_same).then(|| format!("{} at {}", hit.node.label(&hit.name), number(hit.distance, 5)))
}

impl Entry {
    fn is_of_table(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.is_table)
    }
}

impl OpenDocument {
    /// Undoes [`Self::animation_number`].
    fn animation_numbered(&self, number: AnimationId) -> AnimationId {
        let all = self.scene().animations.len();
        (0..all).map(AnimationId::at).find(|&id| self.animation_number(id) == number).unwrap_or(AnimationId::at(all))
    }
}

impl Editor {
    fn start_casting(&mut self, rays: Wanted) {
        self.commit();
        let job = CastJob { document: self.document.clone(), rules: Rules { all: false, ..self.rules }, rays };
        self.requests.push(Request::Cast(Box::new(job)));
    }

    pub(crate) fn load_rays(&mut self, file: RayFile) {
        self.start_casting(Wanted::File(file));
    }

    pub(crate) fn cast_loaded_rays_again(&mut self) {
        self.start_casting(Wanted::Again(self.log.loaded_rows().cloned().collect()));
    }

    /// Rays are cast. Any other text stands for the nodes that were copied.
    pub(crate) fn paste_text(&mut self, text: String) {
        let is_of_nodes = self.clipboard.as_ref().is_some_and(|(_, names)| names.lines().eq(text.lines()));
        let is_short = text.trim().lines().nth(2).is_none() && !text.contains("\"hits\"");
        match is_short.then(|| formats::parse_ray(&text)) {
            _ if is_of_nodes || self.drag.is_some() => self.run(Command::Paste),
            Some(Ok(ray)) => self.log_action(LogAction::CastRay(ray, None)),
            _ if looks_like_rays(text.as_bytes()) => {
                self.load_rays(RayFile { path: Path::new("Pasted text").into(), bytes: Some(text.into()) })
            }
            _ => self.run(Command::Paste),
        }
    }

    pub fn finish_cast(&mut self, Cast { document, rows, is_again, warnings }: Cast) {
        if document != self.document.identity {
            return self.notify(Level::Warning, "The rays were not loaded, since another scene was opened meanwhile");
        }
        let changed = rows.iter().filter(|row| row.was.is_some()).count();
        if is_again {
            self.notify(Level::Info, format!("{} of {} changed", count(changed), counted(rows.len(), "ray", "rays")));
            self.log.replace(rows);
        } else {
            let rows: Vec<_> = rows.into_iter().map(|row| self.log.push(row)).collect();
            (self.log.current, self.log.details_open) = (None, false);
            self.preferences.right_panel = true;
            // A saved log has its records already, and may be the very file.
            self.requests.push(Request::AppendToHitLog(rows.into_iter().filter(|row| row.is_of_table()).collect()));
        }
        self.log.hides_rays = false;
        for warning in warnings {
            self.notify(Level::Warning, warning);
        }
        self.apply([]);
    }
}
