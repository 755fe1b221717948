//! The ways of selecting other than a click.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::words::count;
use super::{Combine, Editor, Level, Parts, Selection};
use crate::pick::{Mode, Region, RegionPick};
use crate::scene::{Mesh, NodeId, PolygonId, VertexId};
use crate::world::Instance;

const MOST_NODES_WITH_PARTS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum GoTo {
    /// By number or name.
    Node(String),
    /// In the selected node, or else the first that has one of this number.
    Polygon(PolygonId),
    Vertex(VertexId),
}

impl Editor {
    pub(super) fn select(&mut self, selection: Selection, how: Combine) {
        self.commit();
        (self.selection, self.picked) = (Arc::new(self.selection.combined(selection, how)), None);
    }

    pub(super) fn select_region(&mut self, region: Region, how: Combine) {
        let through = self.preferences.select_through || self.preferences.xray;
        let stage = self.document.stage.clone();
        if !through && !self.get_ready_for_many_rays() {
            return;
        }
        let pick = RegionPick::new(&stage, self.rig.view.camera(), &self.rules, region, through);
        let found = match self.rules.mode {
            Mode::Polygon => Selection::of_polygons(pick.polygons()),
            Mode::Edge => Selection::of_parts(
                pick.edges().into_iter().map(|(node, edges)| (node, Parts { edges, ..Parts::default() })),
            ),
            Mode::Vertex => Selection::of_parts(
                pick.vertices().into_iter().map(|(node, vertices)| (node, Parts { vertices, ..Parts::default() })),
            ),
            _ => Selection::of_nodes(pick.nodes()),
        };
        self.select(found, how);
    }

    /// Each node that has a mesh and can be picked, once.
    fn pickable(&self) -> impl Iterator<Item = &Instance> {
        self.stage()
            .instances
            .iter()
            .filter(|instance| !instance.hidden && !instance.locked && instance.gpu_instance.unwrap_or(0) == 0)
    }

    /// All nodes; or in the other modes all parts of the nodes that have a selection, else of every node.
    fn everything(&self) -> Selection {
        if self.rules.mode.picks_nodes() {
            let (scene, mut barred) = (self.scene(), FxHashSet::default());
            let mut free = |(id, node): (NodeId, &crate::scene::Node)| {
                let is_barred =
                    node.hidden || node.locked || node.parent.is_some_and(|parent| barred.contains(&parent));
                barred.extend(is_barred.then_some(id));
                (!is_barred).then_some(id)
            };
            return Selection::of_nodes(scene.subtrees(scene.roots()).filter_map(&mut free).collect());
        }
        let owners: FxHashSet<_> = self.scene().subtrees(&self.selection.owners()).map(|(id, _)| id).collect();
        let all_of = |mesh: &Mesh| match self.rules.mode {
            Mode::Edge => Parts { edges: mesh.edges(), ..Parts::default() },
            Mode::Vertex => Parts { vertices: mesh.drawn_vertices().collect(), ..Parts::default() },
            _ => Parts { polygons: mesh.polygons().collect(), ..Parts::default() },
        };
        let within = self.pickable().filter(|instance| owners.is_empty() || owners.contains(&instance.node));
        Selection::of_parts(within.map(|instance| (instance.node, all_of(instance.mesh()))))
    }

    /// Says so, if `everything` would be the parts of more nodes than can be worked with.
    fn has_too_many_parts(&mut self) -> bool {
        let within = match self.selection.is_empty() {
            true => self.stage().instances.len(),
            false => self.scene().subtrees(&self.scene().topmost(&self.selection.owners())).count(),
        };
        let too_many = !self.rules.mode.picks_nodes() && within > MOST_NODES_WITH_PARTS;
        if too_many {
            self.notify(
                Level::Info,
                format!(
                    "Parts can be selected in {} nodes at once: select fewer nodes first",
                    count(MOST_NODES_WITH_PARTS)
                ),
            );
        }
        too_many
    }

    pub(super) fn select_all(&mut self) {
        if self.has_too_many_parts() {
            return;
        }
        self.select(self.everything(), Combine::Replace);
    }

    pub(super) fn invert_selection(&mut self) {
        if self.has_too_many_parts() {
            return;
        }
        let mut all = self.everything();
        if self.rules.mode.picks_nodes() {
            // A group would bring its selected children back in.
            let (scene, chosen) = (self.scene(), self.selection.nodes());
            let related: FxHashSet<_> = scene
                .subtrees(&scene.topmost(chosen))
                .map(|(id, _)| id)
                .chain(chosen.iter().flat_map(|&id| scene.lineage(id)))
                .collect();
            all = Selection::of_nodes(all.nodes().iter().copied().filter(|node| !related.contains(node)).collect());
            return self.select(all, Combine::Replace);
        }
        self.select(all, Combine::Toggle);
    }

    pub(super) fn select_parents(&mut self) {
        let parents = self.selection.nodes().iter().map(|&node| self.scene().parent(node).unwrap_or(node));
        self.select(
            Selection::of_nodes(parents.chain(self.selection.parts().keys().copied()).collect()),
            Combine::Replace,
        );
    }

    /// Grows the selected polygons, or else the one that was last clicked.
    pub(super) fn select_grown(&mut self, grow: fn(&Mesh, &[PolygonId]) -> Vec<PolygonId>) {
        let clicked = self.picked.as_ref().and_then(|hit| Some((hit.node, vec![hit.polygon?])));
        let seeds: Vec<_> =
            self.selection.polygons().map(|(node, polygons)| (node, polygons.to_vec())).chain(clicked).collect();
        if seeds.is_empty() {
            return self.notify(Level::Info, "Click a polygon first");
        }
        let grown = seeds
            .into_iter()
            .filter_map(|(node, seeds)| Some((node, grow(self.stage().instance(node, None)?.mesh(), &seeds))));
        self.select(Selection::of_polygons(grown), Combine::Replace);
        self.rules.mode = Mode::Polygon;
    }

    pub(super) fn select_same_material(&mut self) {
        let model_of = |node| self.scene().node(node).and_then(|node| node.model.as_ref());
        let of_nodes = self
            .selection
            .nodes()
            .iter()
            .filter_map(|&node| model_of(node))
            .flat_map(|model| model.materials.iter().copied());
        let of_polygons = self.selection.polygons().filter_map(|(node, polygons)| Some((model_of(node)?, polygons)));
        let of_polygons = of_polygons
            .flat_map(|(model, polygons)| polygons.iter().map(|&polygon| model.material(model.mesh.slot_of(polygon))));
        let wanted: FxHashSet<_> = of_nodes.chain(of_polygons).collect();
        let users = self
            .pickable()
            .filter(|instance| instance.model.materials.iter().any(|material| wanted.contains(material)));
        let found = match self.selection.nodes().is_empty() {
            true => Selection::of_polygons(users.map(|Instance { node, model, .. }| {
                (
                    *node,
                    model
                        .mesh
                        .polygons()
                        .filter(|&polygon| wanted.contains(&model.material(model.mesh.slot_of(polygon))))
                        .collect(),
                )
            })),
            false => Selection::of_nodes(users.map(|instance| instance.node).collect()),
        };
        self.select(found, Combine::Replace);
    }

    pub(super) fn go_to(&mut self, target: &GoTo) {
        let (stage, owners) = (self.stage(), self.selection.owners());
        let candidates =
            || owners.iter().rev().flat_map(|&node| stage.instances_of(node)).chain(stage.instances.iter());
        let found = match *target {
            GoTo::Node(ref text) => {
                let numbered = text.parse::<u32>().ok().map(|number| {
                    stage.scene.all_nodes().map(|(id, _)| id).find(|&id| self.document.number(id).0 == number)
                });
                let node = numbered.map_or_else(
                    || stage.scene.find(text).map_err(|error| error.to_string()),
                    |node| node.ok_or(format!("there is no node {text}")),
                );
                node.and_then(|node| {
                    stage
                        .shows(node)
                        .then(|| (Selection::of_nodes(vec![node]), Mode::Object))
                        .ok_or(format!("node {text} is in another scene"))
                })
            }
            GoTo::Polygon(polygon) => (candidates().find(|instance| polygon.index() < instance.mesh().polygon_count()))
                .map(|instance| (Selection::of_polygons([(instance.node, vec![polygon])]), Mode::Polygon))
                .ok_or(format!("no node has a polygon {polygon}")),
            GoTo::Vertex(number) => (candidates()
                .find_map(|instance| Some((instance.node, instance.mesh().vertex_numbered(number)?))))
            .map(|(node, vertex)| {
                (Selection::of_parts([(node, Parts { vertices: vec![vertex], ..Parts::default() })]), Mode::Vertex)
            })
            .ok_or(format!("no node has a vertex {number}")),
        };
        match found {
            Ok((selection, mode)) => {
                self.rules.mode = mode;
                self.select(selection, Combine::Replace);
                self.frame_selection();
            }
            Err(cause) => self.notify(Level::Error, format!("Go to: {cause}")),
        }
    }
}
