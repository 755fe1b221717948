//! The operations on volumes.

use glam::{DQuat, DVec3};
use rustc_hash::FxHashSet;
use serde_json::json;

use super::{Then, own_data};
use crate::editor::{Operation, Workspace};
use crate::geom::{Aabb, Volume, VolumeKind, is_flat, largest_stretch};
use crate::pick::Selection;
use crate::scene::{Edit, NodeId, Owner, Pointer};

/// One of a node's.
#[derive(Clone, Copy)]
pub(crate) struct ListedVolume {
    pub node: NodeId,
    pub index: u32,
    pub volume: Volume,
}

impl ListedVolume {
    fn pointer(&self) -> Pointer {
        own_data(Owner::Node, self.node.index(), &format!("volumes/{}", self.index))
    }

    pub fn changed_to(&self, action: &str, volume: Volume) -> Operation {
        Operation::new(format!("{action} a volume of"), [Edit::Set(self.pointer(), json!(volume))])
    }

    /// The volumes after it move up, so none stays selected.
    pub fn removal(&self, workspace: Workspace) -> Operation {
        Operation::new("Remove a volume of", [Edit::Unset(self.pointer())]).then(workspace.without_volume())
    }
}

impl<'a> Workspace<'a> {
    pub fn selected_volume(self) -> Option<ListedVolume> {
        let (node, index) = self.selection.volume()?;
        Some(ListedVolume { node, index, volume: *self.scene().node(node)?.volumes.get(index as usize)? })
    }

    /// The node's own, and after them those of the joints that carry its mesh.
    pub fn volumes_for(self, id: NodeId) -> impl Iterator<Item = ListedVolume> + 'a {
        let scene = self.scene();
        std::iter::once(id).chain(scene.joints_of(id).iter().copied()).flat_map(move |node| {
            let volumes = scene.node(node).map_or(&[][..], |node| &node.volumes);
            (0..).zip(volumes).map(move |(index, &volume)| ListedVolume { node, index, volume })
        })
    }

    /// The selected meshes and joints. Another node stands for the meshes below it, and a character comes once.
    fn nodes_to_fit(self) -> Vec<NodeId> {
        let (scene, mut seen) = (self.scene(), FxHashSet::default());
        let has_mesh = |id: NodeId| scene.node(id).is_some_and(|node| node.model.is_some());
        let meant = self.selection.owners().into_iter().flat_map(|id| {
            let below =
                || scene.subtrees(&[id]).map(|(id, _)| id).filter(|&id| has_mesh(id) && !scene.is_hidden(id)).collect();
            if has_mesh(id) || self.stage().is_joint(id) { vec![id] } else { below() }
        });
        meant.filter(|&id| seen.insert(scene.character(id).map_or(id, |whole| whole.meshes[0]))).collect()
    }

    /// Without edits if the selection has no mesh.
    pub fn fit_volumes(self, kind: VolumeKind, count: usize) -> Operation {
        let edits = self.nodes_to_fit().into_iter().map(|node| Edit::FitVolumes(node, kind, count));
        Operation::new("Fit volumes to", edits).then(self.without_volume())
    }

    fn without_volume(self) -> Then {
        self.selection.volume().map_or(Then::Keep, |(node, _)| Then::Select(Selection::of_volume(node, None)))
    }

    /// On a skinned mesh, it goes to the joint that carries the clicked point.
    pub(crate) fn add_volume(self, kind: VolumeKind) -> Option<Operation> {
        let active = self.selection.active()?;
        let node = self.picked.filter(|hit| hit.node == active).and_then(|hit| hit.joint).unwrap_or(active);
        Some(self.with_volume(node, self.first_guess(node, kind)?))
    }

    pub(crate) fn with_volume(self, node: NodeId, volume: Volume) -> Operation {
        let index = self.scene().node(node).map(|node| node.volumes.len() as u32);
        let then = Then::Select(Selection::of_volume(node, index));
        Operation::new("Add a volume to", [Edit::AddVolume(node, volume)]).then(then)
    }

    /// Around the node's mesh, or along a joint's bone. A further one is smaller, and lies where the node was clicked.
    fn first_guess(self, id: NodeId, kind: VolumeKind) -> Option<Volume> {
        let (stage, node) = (self.stage(), self.stage().scene.node(id)?);
        let world = Some(stage.scene.world_from_local(id)).filter(|world| !is_flat(&world.matrix3)).unwrap_or_default();
        let of_mesh = stage.instance(id, None).and_then(|instance| {
            let (mesh, bounds) = (instance.mesh(), instance.mesh().bounds.non_empty()?);
            let own = Aabb { min: bounds.min + mesh.offset, max: bounds.max + mesh.offset };
            Some(if instance.skinned { instance.bounds.transformed(&world.inverse()) } else { own })
        });
        let next_joint = node.children.iter().find(|&&child| stage.is_joint(child));
        let bone =
            next_joint.map(|&joint| world.inverse().transform_point3(stage.scene.world_from_local(joint).translation));
        let (mut center, mut half_size, rotation) = match (of_mesh, bone.filter(|bone| bone.length() > 0.0)) {
            (Some(bounds), _) => (bounds.center(), bounds.size() * 0.5, DQuat::IDENTITY),
            (None, Some(bone)) => {
                let rotation = DQuat::from_rotation_arc(DVec3::Y, bone.normalize());
                (bone * 0.5, DVec3::new(0.25, 0.7, 0.25) * bone.length(), rotation)
            }
            (None, None) => {
                let size = self.rig.view.distance() * 0.03 / largest_stretch(&world.matrix3);
                (DVec3::ZERO, DVec3::new(1.0, 2.0, 1.0) * size, DQuat::IDENTITY)
            }
        };
        if !node.volumes.is_empty() {
            half_size *= 0.5;
            center = self.picked.map_or(center, |hit| world.inverse().transform_point3(hit.point));
        }
        let (longest, length) = (half_size.max_position(), half_size.max_element());
        let radius = (half_size * (DVec3::ONE - DVec3::AXES[longest])).max_element().max(length * 0.05);
        let reach = rotation * DVec3::AXES[longest] * (length - radius).max(radius * 0.5);
        Some(match kind {
            VolumeKind::Sphere => Volume::Sphere { center, radius: length },
            VolumeKind::Box => Volume::Box { center, half_size, rotation },
            VolumeKind::Capsule => Volume::Capsule { ends: [center - reach, center + reach], radius },
        })
    }
}
