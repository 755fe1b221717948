//! Adding to the hit log, and what can be done with its rows.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use super::entry::{Pin, Place};
use crate::editor::pointer::MOST_HITS;
use crate::editor::{Combine, Editor, Entry, Level, OpenDocument, RayFile, Request, Selection, Task, operations};
use crate::geom::Ray;
use crate::pick::{Hit, Query, Record, Rules, Spot};
use crate::scene::{Mesh, PolygonId, Pose, VertexId};
use crate::view::View;

/// The first number of each is a row's.
pub(crate) enum LogAction {
    /// Selects one of its hits again; with `None`, the one that the click selected.
    Select(usize, Option<usize>),
    Name(usize, String),
    TogglePin(usize),
    RestoreView(usize),
    CopyCommand(usize),
    ShowDetails(bool),
    Filter(String),
    /// With a length, for a segment.
    CastRay(Ray, Option<f64>),
    Load(RayFile),
}

impl Entry {
    /// For a record that has just been cast in the document.
    pub(crate) fn new(document: &OpenDocument, mut record: Record) -> Self {
        let places = record.hits.iter().chain(&record.icon).map(|hit| place_of(document, hit)).collect();
        let (pose, edition) = (record.pose, document.stage().edition);
        record.pose = pose.map(|pose| Pose::new(document.animation_number(pose.animation), pose.time));
        for hit in record.hits.iter_mut().chain(&mut record.icon) {
            hit.node = document.number(hit.node);
            hit.joint = hit.joint.map(|joint| document.number(joint));
        }
        for skip in &mut record.skipped {
            skip.node = document.number(skip.node);
        }
        Self { number: 0, record, study: None, source: None, was: None, pose, edition, closed: None, places }
    }

    /// This row, with another cast.
    pub(crate) fn cast_anew(&self, cast: Self) -> Self {
        Self { number: self.number, source: self.source.clone(), ..cast }
    }
}

impl Editor {
    pub(crate) fn add_to_log(&mut self, record: Record) {
        let entry = self.log.push(Arc::new(self.studied(record)));
        self.requests.push(Request::AppendToHitLog(vec![entry]));
    }

    pub(crate) fn log_action(&mut self, action: LogAction) {
        match action {
            LogAction::Select(number, _)
            | LogAction::TogglePin(number)
            | LogAction::RestoreView(number)
            | LogAction::CopyCommand(number)
            | LogAction::Name(number, _) => {
                // The list has the row as it was logged, and its details have it as it is cast now.
                let is_from_details = matches!(action, LogAction::Select(_, Some(_)) | LogAction::CopyCommand(_));
                let shown = self.log.current().filter(|shown| is_from_details && shown.number == number);
                if let Some(entry) = shown.or(self.log.get(number)).cloned() {
                    self.row_action(&entry, action);
                }
            }
            LogAction::ShowDetails(open) => {
                self.log.details_open = open;
                self.preferences.left_panel |= open;
            }
            LogAction::Filter(filter) => self.log.set_filter(filter),
            LogAction::Load(file) => self.load_rays(file),
            LogAction::CastRay(ray, length) => {
                let rules = Rules { all: true, ..self.rules }.no_farther_than(length);
                let record = Query::bare(self.stage(), ray, &rules).record(MOST_HITS);
                self.choose(record, 0, Combine::Replace);
                self.log_action(LogAction::ShowDetails(true));
            }
        }
    }

    fn row_action(&mut self, entry: &Entry, action: LogAction) {
        match action {
            LogAction::Select(_, hit) => self.select_logged(entry, hit),
            LogAction::TogglePin(_) => self.toggle_pin(entry),
            LogAction::RestoreView(_) => self.restore_view(entry),
            LogAction::CopyCommand(_) => self.copy_command(entry),
            LogAction::Name(number, name) => {
                if let Some((node, index)) = entry.marker(self.scene()) {
                    self.submit(Task::Step(operations::rename_marker(node, index, name.clone())));
                }
                if let Some(entry) = self.log.get_mut(number) {
                    entry.record.label = Some(name).filter(|name| !name.is_empty());
                }
            }
            _ => {}
        }
    }

    pub(crate) fn select_logged(&mut self, entry: &Entry, index: Option<usize>) {
        self.log.current = Some(entry.number);
        if let Some(closed) = &entry.closed {
            return self
                .notify(Level::Info, format!("That row was cast in {}, before this scene was opened", closed.name));
        }
        let index = index.unwrap_or(entry.chosen());
        let Some(place) = entry.places.get(index) else { return self.select(Selection::default(), Combine::Replace) };
        if !self.stage().shows(place.node) {
            return self.notify(Level::Info, "That node is no longer in the scene");
        }
        let hit = entry
            .record
            .hits
            .get(index)
            .zip(self.scene().node(place.node).and_then(|node| node.mesh()))
            .and_then(|(hit, mesh)| found_again(hit, place, mesh));
        let volume = entry.record.hits.get(index).and_then(|hit| hit.volume);
        let whole_node = || Selection::of_volume(place.node, volume);
        self.select(
            hit.as_ref().map_or_else(whole_node, |hit| Selection::of_hit(hit, entry.record.rules.mode)),
            Combine::Replace,
        );
        // The row has the file's numbers, and the point in its own pose.
        self.picked = hit.map(|hit| {
            let spot = Spot::of(&hit, self.stage());
            let joint = spot.and_then(|spot| Some(spot.joints(self.stage()).first()?.0));
            let moved = spot.filter(|_| entry.pose != self.document.pose()).and_then(|spot| spot.point(self.stage()));
            Hit { joint, point: moved.unwrap_or(hit.point), ..hit }
        });
    }

    fn toggle_pin(&mut self, entry: &Entry) {
        let name = entry.record.label.clone().unwrap_or_else(|| format!("#{}", entry.number));
        match (entry.marker(self.scene()), entry.pin()) {
            (Some((node, index)), _) => self.submit(Task::Step(operations::unpin(node, index))),
            (None, Some(pin)) => self.submit(Task::Step(operations::pin(pin.node, &pin.marker(&self.document, name)))),
            (None, None) => self.notify(Level::Info, "Only a hit in the open scene can be pinned"),
        }
    }

    /// For a bare ray, that is the view along it.
    fn restore_view(&mut self, entry: &Entry) {
        let record = &entry.record;
        self.rules = Rules { all: false, ..record.rules };
        if entry.closed.is_none() {
            self.play(|playback, document| playback.pause_at(document, entry.pose));
            if self.document.pose() != entry.pose {
                self.notify(Level::Info, "That row's animation is no longer in the scene");
            }
            if let Err(error) = self.document.content.set_variant(record.variant.as_deref()) {
                self.notify(Level::Info, error);
            }
            self.follow_document();
        }
        let along_ray = || {
            let reach = record
                .chosen_hit()
                .map(|hit| hit.distance)
                .filter(|&distance| distance > 0.0)
                .unwrap_or(self.rig.view.distance());
            View { eye: record.ray.origin, target: record.ray.at(reach), up: self.rig.up, ..self.rig.view }
        };
        let view = record.view.unwrap_or_else(along_ray);
        self.choose_pane(crate::editor::Pane::Free);
        self.rig.fit = record.view.is_none() || view.fitted_planes(&self.reach()) == [view.near, view.far];
        self.rig.glide_to(view);
    }

    fn copy_command(&mut self, entry: &Entry) {
        if let Some(closed) = &entry.closed {
            let Some(path) = &closed.path else {
                return self.notify(Level::Warning, format!("That row was cast in {}, which has no file", closed.name));
            };
            self.requests.push(Request::CopyText(entry.command(path)));
            return self.notify(Level::Info, format!("Command copied. It reads {} as that is now", closed.name));
        }
        self.requests
            .push(Request::CopyText(entry.command(self.document.path.as_deref().unwrap_or(Path::new("scene.glb")))));
        if self.document.path.is_none() || self.document.has_unsaved_work() {
            self.notify(
                Level::Warning,
                "Command copied. It reads the file, so save the scene first to get the same answer",
            )
        } else {
            self.notify(Level::Info, "Command copied")
        }
    }
}

fn place_of(document: &OpenDocument, hit: &Hit) -> Place {
    let scene = &document.stage().scene;
    let pin = Pin::at(document, hit);
    let mesh = scene.node(hit.node).and_then(|node| node.mesh());
    let polygon_key = mesh.zip(hit.polygon).and_then(|(mesh, polygon)| polygon_key(mesh, polygon));
    Place { node: hit.node, mesh: mesh.map(|mesh| mesh.id), polygon_key, pin }
}

/// Whether the mesh had this vertex before any edit. The number of one that an edit added may be given out again
/// after an undo.
fn is_lasting(mesh: &Mesh, number: VertexId) -> bool {
    mesh.first_new_number.is_none_or(|first_new| number.0 < first_new)
}

/// The same for a polygon in every edited version of a mesh, whichever way it faces.
fn polygon_key(mesh: &Mesh, polygon: PolygonId) -> Option<u64> {
    let mut corners: Vec<_> = mesh.polygon(polygon).iter().map(|&corner| mesh.number(corner)).collect();
    corners.sort_unstable();
    let in_file = mesh.derivation.as_ref().map(|from| from.polygons[polygon.index()]).or(mesh.origin.map(|_| polygon));
    let is_lasting = corners.iter().all(|&number| is_lasting(mesh, number));
    is_lasting.then(|| rustc_hash::FxBuildHasher.hash_one((corners, in_file)))
}

/// The hit with the indices that its part has in this version of the mesh, if that part is still there.
fn found_again(hit: &Hit, place: &Place, mesh: &Mesh) -> Option<Hit> {
    if place.mesh == Some(mesh.id) {
        return Some(Hit { node: place.node, ..hit.clone() });
    }
    // Most edits leave it where it was.
    let mut candidates =
        hit.polygon.filter(|old| old.index() < mesh.polygon_count()).into_iter().chain(mesh.polygons());
    let polygon = place.polygon_key.and_then(|key| candidates.find(|&polygon| polygon_key(mesh, polygon) == Some(key)));
    let vertex = |number: VertexId| {
        let corner = polygon
            .and_then(|polygon| mesh.polygon(polygon).iter().copied().find(|&corner| mesh.number(corner) == number));
        corner.or_else(|| mesh.vertex_numbered(number)).filter(|_| is_lasting(mesh, number))
    };
    let ends = match (hit.vertex, hit.edge) {
        (Some(number), _) => Some([vertex(number)?; 2]),
        (_, Some([a, b])) if polygon.is_some() || hit.polygon.is_none() => Some([vertex(a)?, vertex(b)?]),
        _ => polygon.map(|_| None)?,
    };
    Some(Hit { node: place.node, polygon, triangle: None, ends, ..hit.clone() })
}
