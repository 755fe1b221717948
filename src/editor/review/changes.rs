//! What has changed since the last save, or against another file. It is worked out while its tab is open.

use std::path::{Path, PathBuf};

use super::background::{Analysis, Background};
use crate::analysis::{Cancel, ChangeColors, Diff, Kinship};
use crate::editor::{Editor, Focus, Tab};
use crate::formats;
use crate::pick::{Combine, Selection};
use crate::scene::{NodeId, Owner, Scene};

pub(crate) struct Compared {
    pub diff: Diff,
    pub colors: ChangeColors,
    /// What else a save will do.
    pub notes: Vec<String>,
}

/// The stage's edition, the step that was saved last, and the file that the scene is saved in.
type Question = (u64, Option<u64>, Option<PathBuf>);

#[derive(Default)]
pub(crate) struct Changes {
    /// Without one, the scene is compared with its own file.
    pub other: Option<(PathBuf, Scene)>,
    pub(crate) comparing: Background<Question, Compared>,
    pub chosen: Option<usize>,
    pub hides_tints: bool,
}

impl Changes {
    pub(crate) fn against(other: Option<(PathBuf, Scene)>) -> Self {
        Self { other, ..Self::default() }
    }
}

fn notes_on_saving([saved, scene]: [&Scene; 2], path: Option<&Path>) -> Vec<String> {
    let (was, is) = (saved.packing, scene.packing);
    let compression = is
        .compression
        .filter(|_| is.compression != was.compression)
        .map(|own| format!("Compression becomes: {}", own.name()));
    let steps = [
        (is.embeds && !was.embeds, "Side files go into the model"),
        (is.drops_unused && !was.drops_unused, "Data that nothing uses is dropped"),
        (is.shares_data && !was.shares_data, "Equal data is stored once"),
    ];
    let losses = path.map(|path| formats::losses(scene, path)).unwrap_or_default().into_iter().map(|loss| loss.message);
    compression
        .into_iter()
        .chain(steps.into_iter().filter(|step| step.0).map(|step| step.1.into()))
        .chain(losses)
        .collect()
}

impl Editor {
    fn question_of_changes(&self) -> Question {
        (self.stage().edition, self.document.saved_step, self.document.path.clone())
    }

    /// The latest while the tab is open, and whether it is of the scene as it is now.
    pub fn compared(&self) -> Option<(&Compared, bool)> {
        let comparing = Some(&self.changes.comparing).filter(|_| self.drawer == Some(Tab::Changes))?;
        Some((comparing.latest()?, comparing.latest_key() == Some(&self.question_of_changes())))
    }

    /// `None` is its own file.
    pub(crate) fn compare_with(&mut self, other: Option<(PathBuf, Scene)>) {
        self.changes = Changes::against(other);
        self.drawer = Some(Tab::Changes);
    }

    pub(crate) fn ask_for_changes(&mut self) -> Option<Analysis> {
        if self.changes.comparing.receive() {
            self.changes.chosen = None;
        }
        if self.drawer != Some(Tab::Changes) || self.editing.is_busy() || self.document.is_previewing() {
            self.changes.comparing.stop();
            return None;
        }
        let (question, document, other) = (self.question_of_changes(), &self.document, &self.changes.other);
        self.changes.comparing.ask(question, || {
            let (old, kinship) = match other {
                Some((_, scene)) => (scene.comparable_with(document.scene()), Kinship::Files),
                None => (document.saved.as_ref().unwrap_or(document.scene_as_opened()).clone(), Kinship::Versions),
            };
            let (new, path) = (document.scene().clone(), document.path.clone());
            move |last: Option<&Compared>, cancel: &Cancel| {
                let diff = last.map_or(&Diff::default(), |last| &last.diff).next([&old, &new], kinship, cancel);
                let notes = if kinship == Kinship::Versions {
                    notes_on_saving([&old, &new], path.as_deref())
                } else {
                    Vec::new()
                };
                Compared { colors: ChangeColors::of(&diff, [&old, &new]), diff, notes }
            }
        })
    }

    /// Selects what it is about, and frames that with its ghost.
    pub(crate) fn choose_change(&mut self, index: usize) {
        let is_current = self.compared().is_some_and(|(_, is_current)| is_current);
        let Some(compared) = self.changes.comparing.latest().filter(|_| is_current).cloned() else { return };
        let Some(change) = compared.diff.changes.get(index) else { return };
        let ((owner, item), old) = (change.subject, &compared.colors.old);
        let holds = |node: &crate::scene::Node| match owner {
            Owner::Camera => node.camera.map(|camera| camera.index()) == Some(item),
            Owner::Light => node.light.map(|light| light.index()) == Some(item),
            Owner::Skin => node.skin.map(|skin| skin.index()) == Some(item),
            Owner::Mesh => node.model.as_ref().and_then(|model| model.entry).map(|mesh| mesh.index()) == Some(item),
            Owner::Material => node.model.iter().flat_map(|model| model.all_materials()).any(|own| own.index() == item),
            _ => false,
        };
        let is_it = |&(id, node): &(NodeId, &_)| {
            !change.is_gone && self.stage().shows(id) && (change.subject == (Owner::Node, id.index()) || holds(node))
        };
        let nodes: Vec<_> = self.scene().all_nodes().filter(is_it).map(|(id, _)| id).collect();
        let pairs = compared.diff.node_pairs.iter().filter(|[_, is]| nodes.binary_search(is).is_ok());
        let before =
            pairs.map(|&[was, _]| was).chain((change.is_gone && owner == Owner::Node).then(|| NodeId::at(item)));
        let ghost = Selection::of_nodes(before.collect()).bounds(old);
        self.select(Selection::of_nodes(nodes), Combine::Replace);
        self.changes.chosen = Some(index);
        if matches!(owner, Owner::Material | Owner::Image) && !change.is_gone {
            self.focus = Focus::Item(change.subject);
        }
        if let Some(bounds) =
            self.workspace().selection_bounds().union(ghost).non_empty().filter(|bounds| bounds.radius() > 0.0)
        {
            self.frame(bounds);
        }
    }
}
