//! The ways of selecting other than a click.

use rustc_hash::FxHashSet;

use crate::editor::words::count;
use crate::editor::{Command, Workspace};
use crate::pick::{Combine, Mode, Parts, Region, RegionPick, Selection};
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

/// What a command selects and in which mode, or why it selects nothing. `None` for a command of another kind.
pub(crate) fn of_command(workspace: Workspace, command: Command) -> Option<Result<(Selection, Mode), String>> {
    let selection = match command {
        Command::SelectAll => check_parts(workspace).map(|()| everything(workspace)),
        Command::SelectNone => Ok(Selection::default()),
        Command::Invert => check_parts(workspace).map(|()| inverted(workspace)),
        Command::SelectParent => Ok(parents(workspace)),
        Command::SelectSameMaterial => Ok(with_same_material(workspace)),
        Command::SelectConnected => return Some(grown(workspace, Mesh::connected)),
        Command::SelectCoplanar => return Some(grown(workspace, Mesh::coplanar)),
        _ => return None,
    };
    Some(selection.map(|selection| (selection, workspace.rules.mode)))
}

pub(crate) fn in_region(workspace: Workspace, region: Region, through: bool) -> Selection {
    let pick = RegionPick::new(workspace.stage(), workspace.rig.view.camera(), workspace.rules, region, through);
    match workspace.rules.mode {
        Mode::Polygon => Selection::of_polygons(pick.polygons()),
        Mode::Edge => Selection::of_parts(
            pick.edges().into_iter().map(|(node, edges)| (node, Parts { edges, ..Parts::default() })),
        ),
        Mode::Vertex => Selection::of_parts(
            pick.vertices().into_iter().map(|(node, vertices)| (node, Parts { vertices, ..Parts::default() })),
        ),
        _ => Selection::of_nodes(pick.nodes()),
    }
}

/// Each node that has a mesh and can be picked, once.
fn pickable<'a>(workspace: Workspace<'a>) -> impl Iterator<Item = &'a Instance> {
    workspace
        .stage()
        .instances
        .iter()
        .filter(|instance| !instance.hidden && !instance.locked && instance.gpu_instance.unwrap_or(0) == 0)
}

/// All nodes; or in the other modes all parts of the nodes that have a selection, else of every node.
fn everything(workspace: Workspace) -> Selection {
    if workspace.rules.mode.picks_nodes() {
        let (scene, mut barred) = (&workspace.stage().scene, FxHashSet::default());
        let mut free = |(id, node): (NodeId, &crate::scene::Node)| {
            let is_barred = node.hidden || node.locked || node.parent.is_some_and(|parent| barred.contains(&parent));
            barred.extend(is_barred.then_some(id));
            (!is_barred).then_some(id)
        };
        return Selection::of_nodes(scene.subtrees(scene.roots()).filter_map(&mut free).collect());
    }
    let owners: FxHashSet<_> = workspace.scene().subtrees(&workspace.selection.owners()).map(|(id, _)| id).collect();
    let all_of = |mesh: &Mesh| match workspace.rules.mode {
        Mode::Edge => Parts { edges: mesh.edges(), ..Parts::default() },
        Mode::Vertex => Parts { vertices: mesh.drawn_vertices().collect(), ..Parts::default() },
        _ => Parts { polygons: mesh.polygons().collect(), ..Parts::default() },
    };
    let within = pickable(workspace).filter(|instance| owners.is_empty() || owners.contains(&instance.node));
    Selection::of_parts(within.map(|instance| (instance.node, all_of(instance.mesh()))))
}

/// Fails if `everything` would be the parts of more nodes than can be worked with.
fn check_parts(workspace: Workspace) -> Result<(), String> {
    let (scene, selection) = (workspace.scene(), workspace.selection);
    let within = || {
        if selection.is_empty() {
            workspace.stage().instances.len()
        } else {
            scene.subtrees(&scene.topmost(&selection.owners())).count()
        }
    };
    if workspace.rules.mode.picks_nodes() || within() <= MOST_NODES_WITH_PARTS {
        return Ok(());
    }
    Err(format!("Parts can be selected in {} nodes at once: select fewer nodes first", count(MOST_NODES_WITH_PARTS)))
}

fn inverted(workspace: Workspace) -> Selection {
    let all = everything(workspace);
    if !workspace.rules.mode.picks_nodes() {
        return workspace.selection.combined(all, Combine::Toggle);
    }
    // A group would bring its selected children back in.
    let (scene, chosen) = (workspace.scene(), workspace.selection.nodes());
    let below = scene.subtrees(&scene.topmost(chosen)).map(|(id, _)| id);
    let related: FxHashSet<_> = below.chain(chosen.iter().flat_map(|&id| scene.lineage(id))).collect();
    Selection::of_nodes(all.nodes().iter().copied().filter(|node| !related.contains(node)).collect())
}

fn parents(workspace: Workspace) -> Selection {
    let parents = workspace.selection.nodes().iter().map(|&node| workspace.scene().parent(node).unwrap_or(node));
    Selection::of_nodes(parents.chain(workspace.selection.parts().keys().copied()).collect())
}

/// Grows the selected polygons, or else the one that was last clicked.
fn grown(workspace: Workspace, grow: fn(&Mesh, &[PolygonId]) -> Vec<PolygonId>) -> Result<(Selection, Mode), String> {
    let clicked = workspace.picked.and_then(|hit| Some((hit.node, vec![hit.polygon?])));
    let seeds: Vec<_> =
        workspace.selection.polygons().map(|(node, polygons)| (node, polygons.to_vec())).chain(clicked).collect();
    if seeds.is_empty() {
        return Err("Click a polygon first".into());
    }
    let grown = seeds
        .into_iter()
        .filter_map(|(node, seeds)| Some((node, grow(workspace.stage().instance(node, None)?.mesh(), &seeds))));
    Ok((Selection::of_polygons(grown), Mode::Polygon))
}

fn with_same_material(workspace: Workspace) -> Selection {
    // As they are drawn, which a variant may change.
    let model_of = |node| workspace.stage().instance(node, None).map(|instance| &instance.model);
    let of_nodes = workspace
        .selection
        .nodes()
        .iter()
        .filter_map(|&node| model_of(node))
        .flat_map(|model| model.materials.iter().copied());
    let of_polygons = workspace.selection.polygons().filter_map(|(node, polygons)| Some((model_of(node)?, polygons)));
    let of_polygons = of_polygons
        .flat_map(|(model, polygons)| polygons.iter().map(|&polygon| model.material(model.mesh.slot_of(polygon))));
    let wanted: FxHashSet<_> = of_nodes.chain(of_polygons).collect();
    let users = pickable(workspace)
        .filter(|instance| instance.model.materials.iter().any(|material| wanted.contains(material)));
    if workspace.selection.nodes().is_empty() {
        Selection::of_polygons(users.map(|Instance { node, model, .. }| {
            (
                *node,
                model
                    .mesh
                    .polygons()
                    .filter(|&polygon| wanted.contains(&model.material(model.mesh.slot_of(polygon))))
                    .collect(),
            )
        }))
    } else {
        Selection::of_nodes(users.map(|instance| instance.node).collect())
    }
}

pub(crate) fn go_to(workspace: Workspace, target: &GoTo) -> Result<(Selection, Mode), String> {
    let node_mode = if workspace.rules.mode == Mode::Volume { Mode::Volume } else { Mode::Object };
    let (stage, owners) = (workspace.stage(), workspace.selection.owners());
    let candidates = || owners.iter().rev().flat_map(|&node| stage.instances_of(node)).chain(stage.instances.iter());
    match *target {
        GoTo::Node(ref text) => {
            let numbered = text.parse::<u32>().ok().map(|number| {
                stage.scene.all_nodes().map(|(id, _)| id).find(|&id| workspace.document.number(id).0 == number)
            });
            let node = numbered.map_or_else(
                || stage.scene.find(text).map_err(|error| error.to_string()),
                |node| node.ok_or(format!("there is no node {text}")),
            );
            node.and_then(|node| {
                stage
                    .shows(node)
                    .then(|| (Selection::of_nodes(vec![node]), node_mode))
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
    }
}
