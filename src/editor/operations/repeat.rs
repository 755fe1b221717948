//! Aims the last edit at another selection.

use glam::DVec3;
use rustc_hash::FxHashSet;

use crate::editor::{Command, Operation, Workspace, operations};
use crate::scene::{Edit, Motion, NodeId, Owner, Pointer};

impl Workspace<'_> {
    /// The node itself, or its material, camera or light.
    pub fn holder_of(self, id: NodeId, owner: Owner) -> Option<usize> {
        let node = self.scene().node(id)?;
        match owner {
            Owner::Node => Some(id.index()),
            Owner::Material => Some(self.shown_material(id)?.index()),
            Owner::Camera => Some(node.camera?.index()),
            Owner::Light => Some(node.light?.index()),
            _ => None,
        }
    }

    /// Those of the selected nodes, each once. The active node's comes first.
    pub fn holders(self, owner: Owner) -> impl Iterator<Item = usize> {
        let mut seen = FxHashSet::default();
        let all = self.selection.owners_from_active().filter_map(move |id| self.holder_of(id, owner));
        all.filter(move |&index| seen.insert(index))
    }
}

/// For an operation that no command stands for. It has no edits if nothing selected can take them.
/// `pivot` is the tool's, if that has one.
pub(crate) fn on_selection(workspace: Workspace, last: &Operation, pivot: Option<DVec3>) -> Operation {
    let (mut edits, mut done) = (Vec::new(), FxHashSet::default());
    let owners = || workspace.selection.owners();
    for edit in &last.edits {
        // An operation on several nodes has an edit for each, of which one is enough to go by.
        let place = match edit {
            Edit::Set(pointer, _) | Edit::Unset(pointer) => pointer.split().map(|(owner, _, rest)| (owner, rest)),
            _ => None,
        };
        if workspace.selection.is_empty() || !done.insert((std::mem::discriminant(edit), place)) {
            continue;
        }
        let pointers = || {
            // A place in one node's list means nothing in another's.
            let is_listed = |rest: &str| {
                ["markers", "volumes"].iter().any(|list| rest.starts_with(&format!("/extras/raypick/{list}")))
            };
            let (owner, rest) = place.filter(|(_, rest)| !is_listed(rest)).unzip();
            let holders = owner.into_iter().flat_map(move |owner| workspace.holders(owner));
            holders.filter_map(move |index| Some(Pointer(Pointer::to(owner?, index).0 + rest?)))
        };
        match *edit {
            Edit::Set(_, ref value) => edits.extend(pointers().map(|pointer| Edit::Set(pointer, value.clone()))),
            Edit::Unset(_) => edits.extend(pointers().map(Edit::Unset)),
            Edit::MoveNodes(_, own) | Edit::MoveVertices(_, _, own) | Edit::MovePosedVertices(_, _, own, _) => {
                let motion = last.motion.unwrap_or(own);
                let pivot = pivot.or_else(|| workspace.pivot_point()).unwrap_or(motion.pivot);
                return operations::transform(workspace, &last.action, Motion { pivot, ..motion });
            }
            Edit::ExtrudePolygons(_, _, distance) => edits.extend(operations::extrude(workspace, distance).edits),
            Edit::AssignMaterial(_, material) => return workspace.assign_to_nodes(material),
            Edit::AssignSlot(_, _, Some(material), _)
            | Edit::PaintPolygons(_, _, material)
            | Edit::PaintVariant(_, _, material, _) => {
                return workspace.assign_material(material);
            }
            Edit::Weld(_, distance) => return workspace.repairing(Command::Weld, distance),
            Edit::RecomputeNormals(_, degrees) => return workspace.repairing(Command::RecomputeNormals, degrees),
            Edit::RemoveSmallShells(_, size) => return workspace.repairing(Command::RemoveSmallShells, size),
            Edit::Array(_, count, step) => return workspace.array(count, step),
            Edit::FitVolumes(_, kind, count) => return workspace.fit_volumes(kind, count),
            Edit::Rename(_, ref name) => {
                edits.extend(owners().into_iter().map(|node| Edit::Rename(node, name.clone())))
            }
            Edit::ParentNodes(_, parent) => edits.push(Edit::ParentNodes(owners(), parent)),
            Edit::SetHidden(_, hidden) => edits.push(Edit::SetHidden(owners(), hidden)),
            Edit::SetLocked(_, locked) => edits.push(Edit::SetLocked(owners(), locked)),
            _ => {}
        }
    }
    Operation::new(last.action.clone(), edits)
}
