//! The library: a folder of models, and taking one of them to place it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};
use image::RgbaImage;

use crate::document::Document;
use crate::editor::tools::Stamp;
use crate::editor::{Editor, Level, LoadPurpose, Request, Task};
use crate::geom::Aabb;
use crate::pick::{Combine, Selection};
use crate::scene::{self, Clip, FreshNames, NodeId, SceneData};

/// So many parts stay in memory, to be taken again at once.
const MOST_KEPT: usize = 24;

#[derive(Default)]
pub(crate) struct Library {
    pub folder: Option<PathBuf>,
    /// `None` until the folder has been read.
    pub listing: Option<Result<Listing, String>>,
    /// How many listings and thumbnails have come.
    pub arrivals: usize,
    is_asked_for: bool,
    /// The part that is being read, and what for.
    wanted: Option<(PathBuf, Use)>,
    /// The latest is last.
    kept: VecDeque<Arc<Part>>,
}

pub(crate) struct Listing {
    pub models: Vec<ListedModel>,
    /// The folder has more than are listed.
    pub is_cut_short: bool,
}

pub(crate) struct ListedModel {
    pub path: PathBuf,
    pub name: String,
    /// Its path within the library.
    pub place: String,
    pub thumbnail: Thumbnail,
}

pub(crate) enum Thumbnail {
    NotAskedFor,
    Coming,
    Ready(Arc<RgbaImage>),
    /// With why the model can't be read.
    Failed(String),
}

/// A model that has been read.
pub(crate) struct Part {
    pub path: PathBuf,
    pub name: String,
    pub(crate) clip: Clip,
    pub(crate) extent: Aabb,
    /// The direction that its format stands things on.
    pub(crate) up: DVec3,
    on_disk: Option<scene::Stamp>,
    /// That of the scene which it was measured for.
    convention: scene::Convention,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Hold,
    PlaceAt(DVec2),
    Replace,
}

pub(crate) enum LibraryAction {
    Take(PathBuf, Use),
    /// The end of a drag from the library, with the pixel if that is in the viewport.
    Drop(Option<DVec2>),
    /// The nodes that are named after a part.
    SelectCopies(String),
    /// Places in the listing that are in view.
    AskForThumbnails(Vec<usize>),
    Refresh,
}

pub(crate) fn name_of_part(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the node or its mesh is named after a part.
pub(crate) fn is_copy_of(scene: &SceneData, id: NodeId, part: &str) -> bool {
    let mesh =
        scene.node(id).and_then(|node| node.model.as_ref()?.entry).map(|entry| scene.meshes[entry.index()].name());
    FreshNames::stem(scene.name(id)) == FreshNames::stem(part) || mesh == Some(part)
}

impl Library {
    pub(crate) fn show_folder(&mut self, folder: Option<PathBuf>) {
        *self = Self { folder, ..Self::default() };
    }

    /// The request that reads the folder, the first time.
    pub(crate) fn ask_for_listing(&mut self) -> Option<Request> {
        self.folder.clone().filter(|_| !std::mem::replace(&mut self.is_asked_for, true)).map(Request::ListLibrary)
    }

    pub fn take_listing(&mut self, listing: Result<Listing, String>) {
        self.arrivals += 1;
        self.listing = Some(listing);
    }

    pub fn take_thumbnail(&mut self, index: usize, picture: Result<RgbaImage, String>) {
        self.arrivals += 1;
        if let Some(model) = self.model_mut(index) {
            model.thumbnail = picture.map_or_else(Thumbnail::Failed, |picture| Thumbnail::Ready(Arc::new(picture)));
        }
    }

    fn model_mut(&mut self, index: usize) -> Option<&mut ListedModel> {
        self.listing.as_mut()?.as_mut().ok()?.models.get_mut(index)
    }

    /// The part that was taken last.
    pub fn latest(&self) -> Option<&Arc<Part>> {
        self.kept.back()
    }
}

impl Editor {
    pub(crate) fn library_action(&mut self, action: LibraryAction) {
        match action {
            LibraryAction::Take(path, purpose) => self.take_part(path, purpose),
            LibraryAction::Drop(pixel) => {
                let held = self.tools.stamp.is_some();
                match (pixel, self.library.wanted.take()) {
                    (Some(pixel), Some((path, _))) => self.library.wanted = Some((path, Use::PlaceAt(pixel))),
                    (Some(pixel), None) if held => self.edit_with_tool(pixel),
                    _ => {}
                }
                self.tools.stamp = None;
            }
            LibraryAction::SelectCopies(name) => {
                let scene = self.scene();
                let copies: Vec<_> = scene
                    .subtrees(scene.roots())
                    .map(|(id, _)| id)
                    .filter(|&id| is_copy_of(scene, id, &name))
                    .collect();
                if copies.is_empty() {
                    return self.notify(Level::Info, format!("No node or mesh is named after {name}"));
                }
                self.select(Selection::of_nodes(scene.topmost(&copies)), Combine::Replace);
            }
            LibraryAction::AskForThumbnails(places) => {
                // The last that is asked for is made first.
                for index in places.into_iter().rev() {
                    if let Some(model) = self.library.model_mut(index) {
                        model.thumbnail = Thumbnail::Coming;
                        self.requests.push(Request::Thumbnail(index, model.path.clone()));
                    }
                }
            }
            LibraryAction::Refresh => self.library.show_folder(self.library.folder.clone()),
        }
    }

    /// Returns whether a part was held, or on its way.
    pub(crate) fn put_part_down(&mut self) -> bool {
        self.library.wanted.take().is_some() | self.tools.stamp.take().is_some()
    }

    pub(crate) fn take_part(&mut self, path: PathBuf, purpose: Use) {
        self.put_part_down();
        let kept = self
            .library
            .kept
            .iter()
            .position(|part| part.path == path)
            .and_then(|place| self.library.kept.remove(place));
        if let Some(part) = kept
            .filter(|part| (part.on_disk, part.convention) == (scene::Stamp::of(&path), self.scene().home.convention))
        {
            return self.use_part(part, purpose);
        }
        self.library.wanted = Some((path.clone(), purpose));
        self.load(path, LoadPurpose::Part);
    }

    /// Returns whether it was still wanted.
    pub(crate) fn finish_part(&mut self, path: &Path, document: &Document) -> bool {
        let Some((path, purpose)) = self.library.wanted.take_if(|(wanted, _)| wanted == path) else { return false };
        let (name, roots) = (name_of_part(&path), document.roots());
        if roots.is_empty() {
            self.notify(Level::Error, format!("{name} holds nothing to place"));
            return false;
        }
        let (clip, extent) = (document.copy(roots), document.stage().extent(roots, DMat3::IDENTITY, usize::MAX));
        // Pasting converts it.
        let (home, convention) = (&document.scene().home, self.scene().home.convention);
        let (factor, turn) = home.convention.change_to(&convention);
        let (extent, up) =
            (extent.transformed(&glam::DAffine3::from_mat3(turn * factor)), turn * home.up.unwrap_or(DVec3::Y));
        self.use_part(
            Arc::new(Part { on_disk: scene::Stamp::of(&path), path, name, clip, extent, up, convention }),
            purpose,
        );
        true
    }

    fn use_part(&mut self, part: Arc<Part>, purpose: Use) {
        self.library.kept.push_back(part.clone());
        if self.library.kept.len() > MOST_KEPT {
            self.library.kept.pop_front();
        }
        match purpose {
            Use::Hold => self.tools.stamp = Some(Stamp::of(part, self.rig.up)),
            Use::PlaceAt(pixel) => {
                self.tools.stamp = Some(Stamp::of(part, self.rig.up));
                self.library_action(LibraryAction::Drop(Some(pixel)));
            }
            Use::Replace => {
                self.commit();
                self.submit(Task::Step(Stamp::replacement(&part, self.workspace())));
            }
        }
    }
}
