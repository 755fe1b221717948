//! What can be told of an edit before it is made: what it is aimed at, whether that exists, and how long it takes.

use super::{Edit, EditError};
use crate::scene::{NodeId, Owner, SceneData};

/// What an edit is aimed at, and how much work it is.
pub(super) struct Weigher<'a> {
    pub scene: &'a SceneData,
    /// The items that it changes. Those that only serve it, such as a new parent, are not among them.
    pub subjects: Vec<(Owner, usize)>,
    /// The node whose polygons or vertices it goes by.
    pub mesh_of: Option<NodeId>,
    pub work: usize,
    pub missing: Option<EditError>,
}

impl<'a> Weigher<'a> {
    /// A node takes about as long as this many triangles.
    pub const NODE: usize = 20;

    pub fn of(edit: &Edit, scene: &'a SceneData) -> Self {
        let mut weigher = Self { scene, subjects: Vec::new(), mesh_of: None, work: 0, missing: None };
        edit.weigh(&mut weigher);
        weigher
    }

    /// Counting stops where it would be long work itself.
    pub fn work_on_trees(scene: &SceneData, tops: &[NodeId]) -> usize {
        Self::NODE * scene.subtrees(tops).take(20_000).count()
    }

    pub fn require(&mut self, owner: Owner, index: usize) {
        if self.scene.properties(owner, index).is_none() {
            self.missing = Some(EditError::new(format!("there is no {} {index}", owner.word())));
        }
    }

    pub fn note_parts(&mut self) {
        self.mesh_of = self.subjects.first().map(|&(_, node)| NodeId::at(node));
        let mesh = self.mesh_of.and_then(|node| self.scene.node(node)?.mesh());
        self.work = mesh.map_or(0, |mesh| mesh.element_count());
    }
}

impl SceneData {
    /// Past this, the items that an edit names by their ids exist.
    pub(super) fn check_ids(&self, edit: &Edit) -> Result<(), EditError> {
        Weigher::of(edit, self).missing.map_or(Ok(()), Err)
    }
}

impl Edit {
    /// The items that it changes.
    pub(crate) fn subjects(&self, scene: &SceneData) -> Vec<(Owner, usize)> {
        Weigher::of(self, scene).subjects
    }

    /// About how long it takes, in the time for one triangle of a mesh that is made anew.
    pub(crate) fn work(&self, scene: &SceneData) -> usize {
        let elements = |nodes: &[NodeId]| -> usize {
            nodes.iter().filter_map(|&node| scene.node(node)?.mesh()).map(|mesh| mesh.element_count()).sum()
        };
        let trees = match self {
            Self::Delete(node) | Self::Duplicate(node, _) => std::slice::from_ref(node),
            Self::DeleteNodes(nodes) | Self::DuplicateNodes(nodes) => nodes,
            Self::Array(nodes, count, _) => {
                return Weigher::work_on_trees(scene, nodes).saturating_mul((*count).min(1 << 20));
            }
            Self::Convert(..) => return Weigher::work_on_trees(scene, scene.roots()),
            Self::Replace(.., nodes) => {
                return Weigher::of(self, scene).work.max(nodes.len() * scene.roots().len() / 50);
            }
            Self::SetOrigin(node, _) | Self::ApplyTransform(node) => return elements(std::slice::from_ref(node)),
            Self::Repair(nodes) => return 16 * elements(nodes),
            Self::RepairPolygons(node, ..) | Self::Weld(node, _) | Self::RecomputeNormals(node, _) => {
                return 16 * elements(std::slice::from_ref(node));
            }
            Self::SplitByShells(node)
            | Self::SplitByMaterials(node)
            | Self::RemoveSmallShells(node, _)
            | Self::NormalizeWeights(node) => {
                return 4 * elements(std::slice::from_ref(node));
            }
            Self::Join(nodes) => return elements(nodes),
            // Its search takes about as long for any mesh.
            Self::FitVolumes(..) => return 500_000,
            Self::MergeDuplicates => return elements(&scene.all_nodes().map(|(id, _)| id).collect::<Vec<_>>()),
            Self::MaxTexture(_) | Self::EncodeImages(..) => {
                return scene
                    .images
                    .iter()
                    .filter_map(|image| image.content.as_ref())
                    .map(|image| image.area() as usize)
                    .sum();
            }
            _ => return Weigher::of(self, scene).work,
        };
        Weigher::work_on_trees(scene, trees)
    }
}
