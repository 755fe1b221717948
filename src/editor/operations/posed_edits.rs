//! From motions in the posed world that the user sees to edits, which are made to the scene at rest.

use glam::{DAffine3, DVec3};

use crate::editor::Workspace;
use crate::geom::is_flat;
use crate::scene::{Edit, Motion, NodeId, VertexId};

impl Workspace<'_> {
    /// What takes the space that a node stands in from where the pose has it to where it is at rest. `None` if the
    /// pose leaves it alone, or has flattened it.
    pub(crate) fn rest_from_posed(self, node: NodeId) -> Option<DAffine3> {
        self.document.pose()?;
        let (rest, posed) = (self.scene().world_from_parent(node), self.stage().scene.world_from_parent(node));
        (rest != posed && !is_flat(&posed.matrix3) && !is_flat(&rest.matrix3)).then(|| rest * posed.inverse())
    }

    /// `None` if the pose moves none of their parents, so that the motion holds at rest as it is.
    fn move_posed_nodes(self, nodes: &[NodeId], motion: Motion) -> Option<Vec<Edit>> {
        self.document.pose()?;
        let carriers = self.scene().carriers(nodes).into_iter().map(|node| (node, self.rest_from_posed(node)));
        let (posed, still): (Vec<_>, Vec<_>) = carriers.partition(|(_, change)| change.is_some());
        let mut edits: Vec<_> = posed
            .into_iter()
            .filter_map(|(node, change)| Some(Edit::MoveNodes(vec![node], motion.after(&change?))))
            .collect();
        if edits.is_empty() {
            return None;
        }
        edits.extend(
            (!still.is_empty()).then(|| Edit::MoveNodes(still.iter().map(|&(node, _)| node).collect(), motion)),
        );
        Some(edits)
    }

    /// By an offset in the world as it is seen.
    pub(crate) fn translate(self, node: NodeId, offset: DVec3) -> Vec<Edit> {
        self.move_posed_nodes(&[node], Motion::by(offset)).unwrap_or(vec![Edit::Translate(node, offset)])
    }

    /// The same, for any motion.
    pub(crate) fn move_nodes(self, nodes: &[NodeId], motion: Motion) -> Vec<Edit> {
        self.move_posed_nodes(nodes, motion).unwrap_or_else(|| vec![Edit::MoveNodes(nodes.to_vec(), motion)])
    }

    /// A script then needs the animation only where that makes a difference.
    pub(crate) fn move_vertices(self, node: NodeId, vertices: Vec<VertexId>, motion: Motion) -> Edit {
        let (rest, posed) = (self.scene(), &self.stage().scene);
        let is_posed = || rest.placing(node) != posed.placing(node) || !posed.added_weights(node).is_empty();
        match self.document.pose().filter(|_| is_posed()) {
            Some(pose) => Edit::MovePosedVertices(node, vertices, motion, pose),
            None => Edit::MoveVertices(node, vertices, motion),
        }
    }
}
