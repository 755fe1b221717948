//! From what is selected and seen to edits. These functions only read; the editor applies what they return.

pub(super) mod adding;
pub(super) mod arranging;
pub(super) mod cropping;
pub(super) mod editing;
pub(super) mod markers;
pub(super) mod materials;
pub(super) mod measurements;
mod naming;
pub(super) mod pivot;
pub(super) mod posed_edits;
pub(super) mod repeat;
pub(super) mod snapping;
pub(super) mod volumes;

use glam::DVec3;
pub(crate) use markers::{pin, rename_marker, unpin};
pub(crate) use naming::{names_by_pattern, rename, rename_all, rename_item};
use rustc_hash::FxHashSet;
use serde_json::json;

use super::{Command, PivotKind, Workspace};
use crate::pick::Selection;
use crate::scene::{Edit, FreshNames, Motion, NodeId, Owner, Pointer, VertexId};

/// One step of the history, before it is made.
#[derive(Clone)]
pub(crate) struct Operation {
    /// Its row in the history begins so, and goes on with what it changed.
    pub action: String,
    pub edits: Vec<Edit>,
    pub(super) then: Then,
    /// The command to run again to repeat it. Without one, its edits are aimed at the new selection.
    pub(super) command: Option<Command>,
    /// For one that moves the selection: how, in the world as it was seen.
    pub(super) motion: Option<Motion>,
}

/// What is selected afterwards.
#[derive(Clone)]
pub(super) enum Then {
    Keep,
    SelectMade,
    /// What was made joins what was selected.
    AddMade,
    Select(Selection),
}

impl Operation {
    pub fn new(action: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self {
            action: action.into(),
            edits: edits.into_iter().collect(),
            then: Then::Keep,
            command: None,
            motion: None,
        }
    }

    pub(super) fn then(self, then: Then) -> Self {
        Self { then, ..self }
    }
}

/// The operation of a command that edits and asks nothing more.
pub(super) fn of_command(workspace: Workspace, command: Command) -> Option<Operation> {
    let (scene, selection) = (workspace.scene(), workspace.selection);
    let every_node = || scene.subtrees(scene.roots());
    let of_polygons = |edit: fn(NodeId, Vec<_>) -> Edit| {
        selection.polygons().map(move |(node, polygons)| edit(node, polygons.to_vec()))
    };
    let operation = match command {
        Command::Delete if let Some(listed) = workspace.selected_volume() => listed.removal(workspace),
        Command::Duplicate if let Some(listed) = workspace.selected_volume() => {
            workspace.with_volume(listed.node, listed.volume)
        }
        Command::AddVolume(kind) => workspace.add_volume(kind)?,
        Command::FitVolumes => workspace.fit_volumes(workspace.preferences.fit_kind, workspace.preferences.fit_count),
        Command::Delete => delete(workspace),
        Command::Duplicate => duplicate(workspace),
        Command::Group => {
            let (center, change) = (workspace.group_origin(), workspace.rest_from_posed(selection.active()?));
            let origin = change.map_or(center, |change| change.transform_point3(center));
            Operation::new("Group", [Edit::Group(selection.owners(), origin)]).then(Then::SelectMade)
        }
        Command::DeleteAnimation => Operation::new("Delete", [Edit::DeleteAnimation(workspace.playback.animation()?)]),
        Command::Unparent => reparent(selection.owners(), None),
        Command::Drop => {
            let drops = crate::pick::drops(workspace.stage(), selection.nodes(), workspace.rig.up);
            Operation::new("Drop", drops.into_iter().flat_map(|(node, offset)| workspace.translate(node, offset)))
        }
        // Flipping gives vertices new indices, so only polygons can stay selected.
        Command::Flip => {
            let flipped =
                Selection::of_polygons(selection.polygons().map(|(node, polygons)| (node, polygons.to_vec())));
            Operation::new("Flip polygons of", of_polygons(Edit::FlipPolygons)).then(Then::Select(flipped))
        }
        Command::Separate => {
            Operation::new("Separate polygons of", of_polygons(Edit::SeparatePolygons)).then(Then::SelectMade)
        }
        Command::CropToSelection => workspace.crop_to_selection(),
        Command::CropToSection => workspace.crop_to_section()?,
        Command::Hide => set_hidden(selection.owners(), true).then(Then::Select(Selection::default())),
        Command::Repair => Operation::new("Repair", [Edit::Repair(workspace.selected_surfaces().collect())])
            .then(workspace.whole_nodes()),
        Command::Isolate => isolate(workspace),
        Command::ShowAll => set_hidden(every_node().filter(|(_, node)| node.hidden).map(|(id, _)| id).collect(), false),
        Command::Lock => set_locked(selection.owners(), true),
        Command::UnlockAll => {
            set_locked(every_node().filter(|(_, node)| node.locked).map(|(id, _)| id).collect(), false)
        }
        Command::Add(shape) => workspace.add_shape(shape),
        Command::AddEmpty => workspace.add_empty(),
        Command::AddCamera => workspace.add_camera(),
        Command::AddLight(kind) => workspace.add_light(kind),
        _ => arranging::of_command(workspace, command)?,
    };
    Some(Operation { command: Some(command), ..operation })
}

pub(crate) fn reorder(nodes: Vec<NodeId>, parent: Option<NodeId>, next: Option<NodeId>) -> Operation {
    Operation::new("Reorder", [Edit::Reorder(nodes, parent, next)])
}

pub(crate) fn reparent(nodes: Vec<NodeId>, parent: Option<NodeId>) -> Operation {
    Operation::new("Reparent", [Edit::ParentNodes(nodes, parent)])
}

pub(crate) fn set_hidden(nodes: Vec<NodeId>, hidden: bool) -> Operation {
    Operation::new(if hidden { "Hide" } else { "Show" }, [Edit::SetHidden(nodes, hidden)])
}

pub(crate) fn set_locked(nodes: Vec<NodeId>, locked: bool) -> Operation {
    Operation::new(if locked { "Lock" } else { "Unlock" }, [Edit::SetLocked(nodes, locked)])
}

/// The selected nodes as one edit, unless there are none.
fn of_nodes(workspace: Workspace, edit: impl FnOnce(Vec<NodeId>) -> Edit) -> Option<Edit> {
    Some(workspace.selection.nodes().to_vec()).filter(|nodes| !nodes.is_empty()).map(edit)
}

/// The numbers that edits know vertices by, sorted.
pub(super) fn numbers(workspace: Workspace, node: NodeId, vertices: impl Iterator<Item = u32>) -> Vec<VertexId> {
    let Some(mesh) = workspace.document.scene_before().node(node).and_then(|node| node.mesh()) else {
        return Vec::new();
    };
    let mut numbers: Vec<_> = vertices.map(|vertex| mesh.number(vertex)).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// For an edit that takes a node's children along. A script that doesn't name those still fits when they change.
fn of_trees(workspace: Workspace, edit: fn(Vec<NodeId>) -> Edit) -> Option<Edit> {
    of_nodes(workspace, |nodes| edit(workspace.scene().topmost(&nodes)))
}

fn delete(workspace: Workspace) -> Operation {
    let of_parts = workspace.selection.parts().iter().filter_map(|(&node, parts)| {
        if parts.edges.is_empty() && parts.vertices.is_empty() {
            return Some(Edit::DeletePolygons(node, parts.polygons.clone()));
        }
        let mesh = workspace.scene().node(node)?.mesh()?;
        let edges = parts.edges.iter().map(|ends| ends.map(|end| mesh.number(end))).collect();
        Some(Edit::DeleteParts(
            node,
            parts.polygons.clone(),
            edges,
            numbers(workspace, node, parts.vertices.iter().copied()),
        ))
    });
    let action = if workspace.selection.nodes().is_empty() { "Delete parts of" } else { "Delete" };
    Operation::new(action, of_trees(workspace, Edit::DeleteNodes).into_iter().chain(of_parts))
        .then(Then::Select(Selection::default()))
}

fn duplicate(workspace: Workspace) -> Operation {
    // Within their own mesh, copies would be welded to the polygons under them, and could never be moved off.
    let wanted = |node| FreshNames::of_copy(workspace.scene().name(node));
    let mut names = FreshNames::new(workspace.scene(), workspace.selection.polygons().map(|(node, _)| wanted(node)));
    let of_polygons = workspace
        .selection
        .polygons()
        .map(|(node, polygons)| Edit::CopyPolygons(node, polygons.to_vec(), names.take(&wanted(node))));
    Operation::new("Duplicate", of_trees(workspace, Edit::DuplicateNodes).into_iter().chain(of_polygons))
        .then(Then::SelectMade)
}

/// Hides every branch that neither holds a selected node nor lies below one.
fn isolate(workspace: Workspace) -> Operation {
    let scene = workspace.scene();
    let tops = scene.topmost(&workspace.selection.owners());
    let (chosen, mut on_path) = (tops.iter().copied().collect::<FxHashSet<_>>(), FxHashSet::default());
    let path: Vec<_> = tops.iter().flat_map(|&id| scene.lineage(id)).filter(|&id| on_path.insert(id)).collect();
    let beside =
        path.iter().filter(|id| !chosen.contains(id)).filter_map(|&id| scene.node(id)).flat_map(|node| &node.children);
    let others = scene.roots().iter().chain(beside).copied().filter(|id| !on_path.contains(id)).collect();
    Operation::new("Isolate", [Edit::SetHidden(path, false), Edit::SetHidden(others, true)])
}

/// Moves the selected nodes, or the vertices of the selected parts.
pub(crate) fn transform(workspace: Workspace, action: &str, motion: Motion) -> Operation {
    let is_still = motion.linear == Motion::NONE.linear && motion.offset == DVec3::ZERO;
    let of_parts = workspace.selection.parts().iter().filter(|_| !is_still).filter_map(|(&node, parts)| {
        let mesh = workspace.document.scene_before().node(node)?.mesh()?;
        Some(workspace.move_vertices(node, numbers(workspace, node, parts.touched(mesh)), motion))
    });
    let of_nodes = match workspace.selection.nodes() {
        [] => Vec::new(),
        _ if workspace.pivot.kind == PivotKind::Origins && motion.linear != Motion::NONE.linear => {
            workspace.move_about_origins(motion)
        }
        nodes => workspace.move_nodes(nodes, motion),
    };
    Operation { motion: Some(motion), ..Operation::new(action, of_nodes.into_iter().chain(of_parts)) }
}

/// By a distance in the world.
pub(crate) fn extrude(workspace: Workspace, distance: f64) -> Operation {
    let edits =
        workspace.selection.polygons().map(|(node, polygons)| Edit::ExtrudePolygons(node, polygons.to_vec(), distance));
    Operation::new("Extrude polygons of", edits)
}

impl Workspace<'_> {
    /// The nodes with polygons among and below those that have something selected.
    pub fn selected_surfaces(self) -> impl Iterator<Item = NodeId> {
        let below = self.scene().subtrees(&self.scene().topmost(&self.selection.owners()));
        below.filter(|(_, node)| node.mesh().is_some_and(|mesh| !mesh.triangles.is_empty())).map(|(id, _)| id)
    }

    /// A repair renumbers polygons, so their nodes stay selected in their place.
    fn whole_nodes(self) -> Then {
        Then::Select(Selection::of_nodes(self.selection.owners()))
    }

    /// For the repairs that take an amount.
    pub fn repairing(self, command: Command, amount: f64) -> Operation {
        let (action, edit): (_, fn(NodeId, f64) -> Edit) = match command {
            Command::Weld => ("Weld", Edit::Weld),
            Command::RecomputeNormals => ("Recompute the normals of", Edit::RecomputeNormals),
            _ => ("Remove small shells of", Edit::RemoveSmallShells),
        };
        Operation::new(action, self.selected_surfaces().map(|node| edit(node, amount))).then(self.whole_nodes())
    }
}

/// Into `extras/raypick`, which stands for spheres, volumes, markers and views.
pub(crate) fn own_data(owner: Owner, index: usize, path: &str) -> Pointer {
    Pointer::to(owner, index).path("extras/raypick").path(path)
}

/// It replaces the view of that name, if there is one.
pub(crate) fn store_view(workspace: Workspace, name: String) -> Operation {
    let place = workspace
        .scene()
        .views
        .iter()
        .position(|known| known.name == name)
        .map_or("-".into(), |index| index.to_string());
    let pointer = own_data(Owner::Root, 0, &format!("views/{place}"));
    Operation::new(format!("Store {name} in"), [Edit::Set(pointer, json!(workspace.rig.stored(name.clone())))])
}

pub(crate) fn forget_view(view: usize) -> Operation {
    Operation::new("Forget a view of", [Edit::Unset(own_data(Owner::Root, 0, &format!("views/{view}")))])
}
