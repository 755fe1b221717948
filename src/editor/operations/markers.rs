//! Markers: where they are, making them from hits and tables, and aligning one model to another by them.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DAffine3, DVec2, DVec3};
use serde_json::{Value, json};

use super::{Then, own_data};
use crate::editor::log::entry::Pin;
use crate::editor::words::{counted, number};
use crate::editor::{Action, Editor, OpenDocument, Operation, Workspace};
use crate::formats::MarkerRow;
use crate::geom::{Alignment, is_flat};
use crate::pick::{self, Hit, Rules, Spot, csv_text};
use crate::scene::{Edit, Marker, Motion, NodeId, Owner};
use crate::view::Camera;
use crate::world::Stage;

/// In logical pixels.
const REACH: f64 = 10.0;

fn in_space_of(world: &DAffine3, point: DVec3) -> Option<DVec3> {
    (!is_flat(&world.matrix3)).then(|| world.matrix3.inverse() * (point - world.translation))
}

impl Pin {
    pub(crate) fn at(document: &OpenDocument, hit: &Hit) -> Option<Self> {
        let scene = &document.stage().scene;
        Self::riding(document, hit).or_else(|| {
            let is_skinned = scene.node(hit.node).is_some_and(|node| node.skin.is_some());
            let node = if is_skinned { *scene.carriers(&[hit.node]).first()? } else { hit.node };
            Some(Self { node, point: in_space_of(&scene.world_from_local(node), hit.point)?, anchor: None })
        })
    }

    /// On a mesh that can deform, a marker rides on its triangle. The point that goes with that is the one at rest.
    fn riding(document: &OpenDocument, hit: &Hit) -> Option<Self> {
        let (scene, node) = (document.scene(), document.scene().node(hit.node)?);
        let deforms = scene.working_skin(node).is_some() || !scene.weights(node).is_empty();
        let mesh = node.mesh().filter(|_| deforms && hit.instance.unwrap_or(0) == 0)?;
        let anchor = Spot::of(hit, document.stage())?.anchor(hit, document.stage())?;
        let placing = scene.placing(hit.node);
        let at_rest = anchor.point(mesh, |vertex| placing.point(mesh, vertex))?;
        let point = in_space_of(&scene.world_from_local(hit.node), at_rest).unwrap_or(at_rest);
        Some(Self { node: hit.node, point, anchor: anchor.traced(mesh) })
    }

    pub(crate) fn marker(&self, document: &OpenDocument, name: String) -> Marker {
        let on = self.anchor.and_then(|anchor| anchor.found_in(document.scene().node(self.node)?.mesh()?));
        Marker { name, point: self.point, on, measurement: None }
    }
}

pub(crate) fn pin(node: NodeId, marker: &Marker) -> Operation {
    Operation::new("Pin a marker on", [Edit::Set(own_data(Owner::Node, node.index(), "markers/-"), json!(marker))])
}

pub(crate) fn unpin(node: NodeId, marker: usize) -> Operation {
    Operation::new(
        "Unpin a marker of",
        [Edit::Unset(own_data(Owner::Node, node.index(), &format!("markers/{marker}")))],
    )
}

pub(crate) fn rename_marker(node: NodeId, marker: usize, name: String) -> Operation {
    let pointer = own_data(Owner::Node, node.index(), &format!("markers/{marker}/name"));
    Operation::new("Rename a marker of", [Edit::Set(pointer, Value::String(name))])
}

/// How one model would come to lie on another.
pub(crate) struct Fit {
    motion: Motion,
    /// Each pair's name, and how far apart its markers would stay.
    pub errors: Vec<(String, f64)>,
    pub is_by_name: bool,
}

impl Fit {
    /// Such as "0.02 on average (RMS), and at most 0.03".
    pub fn error_in_words(&self) -> String {
        let squares = self.errors.iter().map(|(_, error)| error * error).sum::<f64>() / self.errors.len() as f64;
        let largest = self.errors.iter().map(|(_, error)| *error).fold(0.0, f64::max);
        format!("{} on average (RMS), and at most {}", number(squares.sqrt(), 4), number(largest, 4))
    }
}

impl<'a> Workspace<'a> {
    /// Those that are no part of a measurement, each with its node and its place in the world.
    pub fn markers(self) -> impl Iterator<Item = (NodeId, &'a Marker, DVec3)> {
        let nodes = self.stage().landmarks.iter().filter_map(move |&id| Some((id, self.scene().node(id)?)));
        nodes.flat_map(move |(id, node)| {
            let own = node.markers.iter().filter(|marker| marker.measurement.is_none());
            own.map(move |marker| (id, marker, self.stage().marker_point(id, marker)))
        })
    }

    pub(crate) fn markers_as_csv(self) -> csv::Result<Vec<u8>> {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        table.write_record(["label", "node", "name", "x", "y", "z"])?;
        for (node, marker, place) in self.markers() {
            let (number, name) = (self.document.number(node).0, csv_text(self.scene().name(node)));
            table.serialize((csv_text(&marker.name), number, name, place.to_array()))?;
        }
        table.into_inner().map_err(|error| error.into_error().into())
    }

    /// Whether a surface stands between the camera and a point. It says no while asking would be slow.
    pub fn is_covered(self, stage: &Stage, camera: &Camera, point: DVec3) -> bool {
        let Some(pixel) = camera
            .project(point)
            .filter(|_| stage.meshes.iter().all(|mesh| mesh.has_trees() || mesh.element_count() < 5000))
        else {
            return false;
        };
        let rules = Rules { max_distance: None, ..self.rules.nearest_surface() };
        let hit = pick::cast_pixel(stage, &camera.view, pixel, &rules, 1).hits.pop();
        // One that lies on a surface must not be covered by it.
        let slack = 2.0 * camera.pixel_size(camera.depth(point));
        hit.is_some_and(|hit| hit.triangle.is_some() && camera.depth(hit.point) < camera.depth(point) - slack)
    }

    /// The nearest that is close to the pixel, and neither hidden nor covered in this version of the stage.
    pub(crate) fn marker_near(self, pixel: DVec2, stage: &Stage) -> Option<(NodeId, &'a Marker, DVec3)> {
        let camera = self.rig.view.camera();
        let gaps = self.markers().filter_map(|found| Some((camera.project(found.2)?.distance(pixel), found)));
        let near = gaps.filter(|&(gap, (node, _, point))| {
            gap <= REACH * camera.view.scale && !stage.scene.is_hidden(node) && !self.is_covered(stage, &camera, point)
        });
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found)
    }

    fn root_of(self, node: NodeId) -> NodeId {
        self.scene().lineage(node).last().unwrap_or(node)
    }

    /// Each model counts for itself, so the same clicks on two of them make pairs.
    pub(crate) fn next_landmark_name(self, node: NodeId) -> String {
        let own = self.markers().filter(|&(other, ..)| self.root_of(other) == self.root_of(node));
        let last = own.filter_map(|(_, marker, _)| marker.name.strip_prefix('L')?.parse::<u32>().ok()).max();
        format!("L{}", last.map_or(1, |last| u64::from(last) + 1))
    }

    /// What can be aligned: each root with markers below it, and the nodes that have them.
    pub fn marked_models(self) -> Vec<NodeId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let roots = self.markers().map(|(node, ..)| self.root_of(node));
        roots.chain(self.markers().map(|(node, ..)| node)).filter(|&node| seen.insert(node)).collect()
    }

    /// Markers pair by their names, or where too few do and both have as many, in their order.
    pub fn fit(self, models: [NodeId; 2], scales: bool) -> Result<Fit, String> {
        let is_in = |node: NodeId, model: NodeId| self.scene().lineage(node).any(|above| above == model);
        if is_in(models[1], models[0]) {
            return Err("What it is aligned to would move with it: choose another".into());
        }
        let moving: Vec<_> = self.markers().filter(|&(node, ..)| is_in(node, models[0])).collect();
        let fixed: Vec<_> =
            self.markers().filter(|&(node, ..)| is_in(node, models[1]) && !is_in(node, models[0])).collect();
        let mut by_name: BTreeMap<_, _> = fixed.iter().rev().map(|(_, marker, point)| (&marker.name, *point)).collect();
        let named = moving
            .iter()
            .filter_map(|(_, marker, point)| Some((&marker.name, [*point, by_name.remove(&marker.name)?])));
        let mut pairs: Vec<_> = named.collect();
        let is_by_name = pairs.len() >= 3 || moving.len() != fixed.len();
        if !is_by_name {
            pairs = moving.iter().zip(&fixed).map(|(own, other)| (&own.1.name, [own.2, other.2])).collect();
        }
        if pairs.len() < 3 {
            return Err(format!("It takes three markers with the same names on both, and they have {}", pairs.len()));
        }
        let alignment = Alignment::of(&Vec::from_iter(pairs.iter().map(|pair| pair.1)), scales);
        let alignment = alignment.ok_or("The markers lie on one line, about which the model could turn freely")?;
        let (size, [from, to]) =
            (pairs.iter().map(|pair| pair.1[1].abs().max_element()).fold(0.0, f64::max), alignment.middles);
        let error = |[from, to]: [DVec3; 2]| {
            Some(alignment.point(from).distance(to)).filter(|&error| error > size * 1e-12).unwrap_or(0.0)
        };
        Ok(Fit {
            motion: Motion { offset: to - from, ..Motion::about(from, alignment.linear) },
            errors: pairs.iter().map(|&(name, pair)| (name.clone(), error(pair))).collect(),
            is_by_name,
        })
    }

    pub fn aligning(self, model: NodeId, fit: &Fit) -> Operation {
        Operation::new("Align", self.move_nodes(&[model], fit.motion))
    }

    /// A row goes to the node that it names, else to the selected one, else to a new one that has the table's name.
    fn adding_markers(self, path: &Path, rows: &[MarkerRow]) -> Operation {
        let (scene, new) = (self.scene(), NodeId::at(self.scene().nodes.len()));
        let (mut lists, mut named) = (BTreeMap::<_, Vec<Marker>>::new(), BTreeMap::new());
        for (row, number) in rows.iter().zip(1..) {
            let own = *named.entry(&row.node).or_insert_with(|| {
                scene.find(&row.node).ok().filter(|&node| !row.node.is_empty() && scene.name(node) == row.node)
            });
            let placed =
                |node: NodeId| Some((node, in_space_of(&self.stage().scene.world_from_local(node), row.point)?));
            let (node, point) = own.or(self.selection.active()).and_then(placed).unwrap_or((new, row.point));
            let name = if row.label.is_empty() { format!("L{number}") } else { row.label.clone() };
            let list = lists
                .entry(node)
                .or_insert_with(|| scene.node(node).map(|node| node.markers.clone()).unwrap_or_default());
            list.push(Marker { name, point, on: None, measurement: None });
        }
        let holder = lists
            .contains_key(&new)
            .then(|| Edit::AddEmpty(scene.fresh_name(&path.file_stem().unwrap_or_default().to_string_lossy())));
        let lists =
            lists.iter().map(|(node, list)| Edit::Set(own_data(Owner::Node, node.index(), "markers"), json!(list)));
        Operation::new(format!("Load {} on", counted(rows.len(), "marker", "markers")), holder.into_iter().chain(lists))
            .then(Then::AddMade)
    }
}

impl Editor {
    /// Once a table has been read for that document.
    pub fn add_markers(&mut self, document: u64, path: &Path, rows: &[MarkerRow]) {
        if document == self.document.identity {
            self.apply([Action::Commit]);
            self.apply([Action::Edit(self.workspace().adding_markers(path, rows))]);
        }
    }
}
