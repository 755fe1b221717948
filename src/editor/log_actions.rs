//! Adding to the hit log, and what can be done with its rows.

use std::path::Path;

use glam::DVec3;

use super::clicks::MOST_HITS;
use super::hit_log::Place;
use super::{Combine, Editor, Entry, Level, Request, Selection};
use crate::geom::{Ray, is_flat};
use crate::pick::{self, Hit, Probe, Record, Rules};
use crate::scene::{Marker, NodeId};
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
    CastRay(Ray),
}

impl Editor {
    pub(super) fn add_to_log(&mut self, mut record: Record) {
        let answers = Entry::COMPARED.map(|mode| {
            let hit =
                pick::cast_again(self.stage(), &record, &Rules { mode, all: false, ..record.rules }, 1).hits.pop()?;
            Some((self.document.label(hit.node), hit.distance))
        });
        let places = record.hits.iter().map(|hit| self.place_of(hit)).collect();
        record.hits.iter_mut().for_each(|hit| hit.node = self.document.number(hit.node));
        record.skipped.iter_mut().for_each(|skip| skip.node = self.document.number(skip.node));
        let entry = self.log.push(Entry { number: 0, record, answers, document: self.document.identity, places });
        self.requests.push(Request::AppendToHitLog(entry));
    }

    fn mesh_size(&self, node: NodeId) -> (usize, usize) {
        self.stage()
            .instance(node, None)
            .map_or((0, 0), |instance| (instance.mesh().positions.len(), instance.mesh().polygon_count()))
    }

    fn place_of(&self, hit: &Hit) -> Place {
        let is_skinned = self.scene().node(hit.node).is_some_and(|node| node.skin.is_some());
        let carrier = if is_skinned { self.scene().carriers(&[hit.node]).first().copied() } else { Some(hit.node) };
        let pin = carrier.and_then(|carrier| {
            let world = self.scene().world_from_local(carrier);
            (!is_flat(&world.matrix3)).then(|| (carrier, world.matrix3.inverse() * (hit.point - world.translation)))
        });
        Place { node: hit.node, mesh_size: self.mesh_size(hit.node), pin }
    }

    fn pin_place(&self, entry: &Entry) -> Option<(NodeId, DVec3)> {
        entry.places.get(entry.record.chosen.unwrap_or(0)).filter(|_| entry.document == self.document.identity)?.pin
    }

    /// The node that holds this row's marker, and the marker's place in its list.
    pub fn marker_of(&self, entry: &Entry) -> Option<(NodeId, usize)> {
        let (node, point) = self.pin_place(entry)?;
        Some((node, self.scene().node(node)?.markers.iter().position(|marker| marker.point == point)?))
    }

    /// The current row, if it was cast in the open document.
    pub fn current_pick(&self) -> Option<&Entry> {
        self.log.current().map(|entry| &**entry).filter(|entry| entry.document == self.document.identity)
    }

    pub(super) fn log_action(&mut self, action: LogAction) {
        let entry = |number| self.log.get(number).cloned();
        match action {
            LogAction::Select(number, hit) => {
                entry(number).into_iter().for_each(|entry| self.select_logged(&entry, hit))
            }
            LogAction::TogglePin(number) => entry(number).into_iter().for_each(|entry| self.toggle_pin(&entry)),
            LogAction::RestoreView(number) => {
                entry(number).into_iter().for_each(|entry| self.restore_view(&entry.record))
            }
            LogAction::CopyCommand(number) => entry(number).into_iter().for_each(|entry| self.copy_command(&entry)),
            LogAction::Name(number, name) => {
                if let Some((node, index)) = entry(number).and_then(|entry| self.marker_of(&entry)) {
                    self.perform(super::Action::Edit(super::Change::RenameMarker(node, index, name.clone())));
                }
                self.log
                    .get_mut(number)
                    .into_iter()
                    .for_each(|entry| entry.record.label = Some(name.clone()).filter(|name| !name.is_empty()));
            }
            LogAction::ShowDetails(open) => {
                self.log.details_open = open;
                self.preferences.left_panel |= open;
            }
            LogAction::Filter(filter) => self.log.set_filter(filter),
            LogAction::CastRay(ray) => {
                let record = Probe::bare(self.stage(), ray, &Rules { all: true, ..self.rules }).record(MOST_HITS);
                self.choose(record, 0, Combine::Replace);
                self.log_action(LogAction::ShowDetails(true));
            }
        }
    }

    fn select_logged(&mut self, entry: &Entry, index: Option<usize>) {
        self.log.current = Some(entry.number);
        let index = index.or(entry.record.chosen).unwrap_or(0);
        let Some((hit, place)) = entry.record.hits.get(index).zip(entry.places.get(index)) else {
            return self.select(Selection::default(), Combine::Replace);
        };
        if entry.document != self.document.identity || !self.stage().shows(place.node) {
            return self.notify(Level::Info, "That node is no longer in the scene");
        }
        // After its mesh has been edited, only the node is sure to be the same.
        let hit =
            Some(Hit { node: place.node, ..hit.clone() }).filter(|_| self.mesh_size(place.node) == place.mesh_size);
        let whole_node = || Selection::of_nodes(vec![place.node]);
        self.select(
            hit.as_ref().map_or_else(whole_node, |hit| Selection::of_hit(hit, entry.record.rules.mode)),
            Combine::Replace,
        );
        self.picked = hit;
    }

    fn toggle_pin(&mut self, entry: &Entry) {
        let name = entry.record.label.clone().unwrap_or_else(|| format!("#{}", entry.number));
        match (self.marker_of(entry), self.pin_place(entry)) {
            (Some((node, index)), _) => {
                self.edit("Unpin", |draft| draft.scene.node_mut(node).map(|node| _ = node.markers.remove(index)))
            }
            (None, Some((node, point))) => self
                .edit("Pin", |draft| draft.scene.node_mut(node).map(|node| node.markers.push(Marker { name, point }))),
            (None, None) => self.notify(Level::Info, "Only a hit in the open scene can be pinned"),
        }
    }

    /// For a bare ray, that is the view along it.
    fn restore_view(&mut self, record: &Record) {
        let along_ray = || {
            let reach = record
                .chosen_hit()
                .map(|hit| hit.distance)
                .filter(|&distance| distance > 0.0)
                .unwrap_or(self.rig.view.distance());
            View { eye: record.ray.origin, target: record.ray.at(reach), up: self.rig.up, ..self.rig.view }
        };
        let view = record.view.unwrap_or_else(along_ray);
        self.rig.fit = record.view.is_none() || view.fitted_planes(&self.stage().bounds) == [view.near, view.far];
        self.rig.glide_to(view);
        self.rules = Rules { all: false, ..record.rules };
    }

    fn copy_command(&mut self, entry: &Entry) {
        self.requests
            .push(Request::CopyText(entry.command(self.document.path.as_deref().unwrap_or(Path::new("scene.glb")))));
        match self.document.path.is_none() || self.document.has_unsaved_work() {
            true => self.notify(
                Level::Warning,
                "Command copied. It reads the file, so save the scene first to get the same answer",
            ),
            false => self.notify(Level::Info, "Command copied"),
        }
    }
}
