//! What tools and commands read: the document, the selection and the view, with the questions that they all ask.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

use super::playback::Playback;
use super::{Focus, HitLog, OpenDocument, Pivot, Preferences, Rig};
use crate::analysis::Cut;
use crate::geom::Aabb;
use crate::pick::{self, Hit, Rules, Selection};
use crate::scene::{NodeId, Scene};
use crate::world::Stage;

/// In logical pixels.
const ICON_REACH: f64 = 11.0;
/// More than this can't be tried one by one within a frame, so hovering waits for the trees.
const MOST_WITHOUT_TREES: usize = 300_000;

/// The vertices that a box is fitted to: a few hundredths of a second's worth.
const MOST_MEASURED: usize = 10_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Workspace<'a> {
    pub document: &'a OpenDocument,
    pub selection: &'a Arc<Selection>,
    /// The hit that made the selection, until an edit changes more than looks.
    pub picked: Option<&'a Hit>,
    pub focus: Focus,
    pub rig: &'a Rig,
    pub playback: &'a Playback,
    pub rules: &'a Rules,
    pub pivot: Pivot,
    pub log: &'a HitLog,
    /// That of the section plane, while it is filled.
    pub cut: Option<&'a Cut>,
    pub preferences: &'a Preferences,
}

/// The workspace of an editor, borrowed field by field so that its tool and its pointer can be changed meanwhile.
macro_rules! workspace_of {
    ($editor:ident) => {
        $crate::editor::Workspace {
            document: &$editor.document,
            selection: &$editor.selection,
            picked: $editor.picked.as_ref(),
            focus: $editor.focus,
            rig: &$editor.rig,
            playback: &$editor.playback,
            rules: &$editor.rules,
            pivot: $editor.pivot,
            log: &$editor.log,
            cut: $editor.showing.cut.as_ref(),
            preferences: &$editor.preferences,
        }
    };
}
pub(super) use workspace_of;

impl<'a> Workspace<'a> {
    pub fn stage(self) -> &'a Stage {
        self.document.stage()
    }

    /// At rest. The stage has it in its pose.
    pub fn scene(self) -> &'a Scene {
        self.document.scene()
    }

    /// Around all that shows. It stays the same while an animation plays.
    pub fn bounds(self) -> Aabb {
        self.playback.bounds().unwrap_or(self.stage().bounds)
    }

    /// Whether the node is selected, or some part of its mesh.
    pub fn has_selected(self, node: NodeId) -> bool {
        self.selection.contains(node) || self.selection.parts().contains_key(&node)
    }

    pub fn selection_bounds(self) -> Aabb {
        self.selection.bounds(self.stage())
    }

    /// The smallest box around these nodes.
    pub(super) fn extent(self, nodes: &[NodeId]) -> Aabb {
        self.stage().extent(nodes, DMat3::IDENTITY, MOST_MEASURED)
    }

    /// As [`Self::selection_bounds`], but tight also around nodes that are turned.
    pub fn selection_extent(self) -> Aabb {
        if self.selection.nodes().is_empty() { self.selection_bounds() } else { self.extent(self.selection.nodes()) }
    }

    /// The box that the inspector shows, and its axes: with local values, those of a lone node.
    pub fn shown_extent(self) -> (Aabb, DMat3) {
        match *self.selection.nodes() {
            [only] if !self.preferences.world_values => {
                let axes = super::operations::pivot::own_axes(&self.stage().scene, only);
                (self.stage().extent(&[only], axes, MOST_MEASURED), axes)
            }
            _ => (self.selection_extent(), DMat3::IDENTITY),
        }
    }

    /// The stage with the selected nodes hidden, so that rays pass through them.
    pub fn stage_without_selection(self) -> Stage {
        self.stage().with_scene(self.stage().scene.hiding(self.selection.nodes()))
    }

    pub fn picks_are_quick(self) -> bool {
        let without_trees = self.stage().meshes.iter().filter(|mesh| !mesh.has_trees());
        without_trees.map(|mesh| mesh.element_count()).sum::<usize>() <= MOST_WITHOUT_TREES
    }

    pub fn nearest_hit(self, pixel: DVec2, rules: &Rules) -> Option<Hit> {
        pick::cast_pixel(self.stage(), &self.rig.view, pixel, &Rules { all: false, ..*rules }, 1).hits.pop()
    }

    pub fn surface_under(self, pixel: DVec2) -> Option<DVec3> {
        let rules = Rules { max_distance: None, ..self.rules.nearest_surface() };
        self.picks_are_quick().then(|| self.nearest_hit(pixel, &rules)).flatten().map(|hit| hit.point)
    }

    /// On the surface under the pixel, else as deep as the target.
    pub fn point_under(self, pixel: DVec2) -> DVec3 {
        self.surface_under(pixel).unwrap_or_else(|| self.rig.view.camera().unproject(pixel, self.rig.view.distance()))
    }

    /// The cameras and lights that show as icons, and where.
    pub fn icons(self) -> impl Iterator<Item = (NodeId, DVec2)> + 'a {
        let (scene, camera) = (&self.stage().scene, self.rig.view.camera());
        let is_shown = move |id: &&NodeId| {
            let has_icon = scene.node(**id).is_some_and(|node| node.camera.is_some() || node.light.is_some());
            has_icon && !scene.is_hidden(**id)
        };
        self.stage().landmarks.iter().filter(is_shown).take(1000).filter_map(move |&id| {
            let place = scene.world_from_local(id).translation;
            let is_ahead = camera.depth(place) > camera.view.distance() * 1e-6;
            camera.project(place).filter(|_| is_ahead).map(|pixel| (id, pixel))
        })
    }

    /// A camera, a light or a joint.
    pub fn icon_at(self, pixel: DVec2) -> Option<NodeId> {
        if !self.rules.mode.picks_nodes() {
            return None;
        }
        let near = self.icons().filter(|&(id, at)| {
            at.distance(pixel) <= ICON_REACH * self.rig.view.scale && !self.stage().scene.is_locked(id)
        });
        let nearest = near.min_by(|a, b| a.1.distance(pixel).total_cmp(&b.1.distance(pixel)));
        nearest.map(|(id, _)| id).or_else(|| self.joint_at(pixel))
    }

    /// Names what a click on this hit selects.
    pub fn describe(self, hit: &Hit) -> String {
        let (name, part) = (self.document.label(hit.node), hit.part());
        let is_whole = part.is_empty() || (self.rules.mode.picks_nodes() && hit.volume.is_none());
        let text = if is_whole { name } else { format!("{name}, {part}") };
        hit.joint.map_or(text.clone(), |joint| format!("{text}, on {}", self.document.label(joint)))
    }
}
