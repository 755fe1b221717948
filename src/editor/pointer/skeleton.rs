//! The joints that are drawn, and which one a pixel picks.

use glam::{DVec2, DVec3};

use crate::editor::Workspace;
use crate::pick::nearest_to_pixel;
use crate::render::Shading;
use crate::scene::NodeId;

const MOST_JOINTS: usize = 10_000;
/// In logical pixels.
const JOINT_REACH: f64 = 7.0;
const BONE_REACH: f64 = 3.0;

pub(crate) struct Joint {
    pub node: NodeId,
    pub place: DVec3,
    /// Its parent, if that is a joint too, and where that is. The bone between them belongs to the parent.
    pub parent: Option<(NodeId, DVec3)>,
}

/// A node, and the segment that selects it.
type Handle = (NodeId, [DVec3; 2]);

impl Workspace<'_> {
    /// The weights are of no use without joints to click.
    pub fn shows_skeleton(self) -> bool {
        self.preferences.skeleton || self.preferences.shading == Shading::Weights
    }

    /// All while the skeleton shows, and else those that are selected.
    pub fn joints(self) -> Vec<Joint> {
        let (stage, scene) = (self.stage(), &self.stage().scene);
        let is_drawn = |&id: &NodeId| (self.shows_skeleton() || self.selection.contains(id)) && !scene.is_hidden(id);
        let nodes: Vec<_> = stage.joints.iter().copied().filter(is_drawn).take(MOST_JOINTS).collect();
        let places: Vec<_> = scene.world_transforms(&nodes).iter().map(|world| world.translation).collect();
        let joint = |(&node, &place): (&NodeId, &DVec3)| {
            let parent =
                scene.parent(node).and_then(|parent| Some((parent, places[nodes.binary_search(&parent).ok()?])));
            Joint { node, place, parent }
        };
        nodes.iter().zip(&places).map(joint).collect()
    }

    /// A joint's own dot comes before any bone.
    pub(crate) fn joint_at(self, pixel: DVec2) -> Option<NodeId> {
        let (camera, joints) = (self.rig.view.camera(), if self.shows_skeleton() { self.joints() } else { Vec::new() });
        let planes = [camera.eye_plane()];
        let nearest = |reach: f64, shape: fn(&Joint) -> Option<Handle>| {
            let gaps = joints.iter().filter_map(shape).filter_map(|(node, ends)| {
                let (point, gap) = nearest_to_pixel(&camera, &planes, ends, pixel)?;
                let is_taken = gap <= reach * camera.view.scale && !self.stage().scene.is_locked(node);
                is_taken.then(|| (gap.round(), camera.depth(point), node))
            });
            gaps.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., node)| node)
        };
        nearest(JOINT_REACH, |joint| Some((joint.node, [joint.place; 2])))
            .or_else(|| nearest(BONE_REACH, |joint| joint.parent.map(|(parent, place)| (parent, [place, joint.place]))))
    }

    /// The one whose weights are shaded: the selected joint, or else the one that carries the clicked point.
    pub fn weighted_joint(self) -> Option<NodeId> {
        self.selection.active().filter(|&node| self.stage().is_joint(node)).or(self.picked.and_then(|hit| hit.joint))
    }
}
