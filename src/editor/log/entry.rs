//! One row of the hit log.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;

use crate::editor::Study;
use crate::geom::{Aabb, Span};
use crate::pick::{Hit, Record};
use crate::scene::{NodeId, Pose, Scene, TracedAnchor};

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
}
