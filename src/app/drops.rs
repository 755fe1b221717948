//! Files that are dropped on the window or opened from the desktop. What is done with each goes by its kind.

use std::path::PathBuf;

use super::App;
use crate::editor::{Action, Dialog, FileAction, Intent, LogAction, MaterialAction, PathPurpose, RayFile, Request};
use crate::formats;

impl App {
    /// Call it in each frame, also with no files: rays wait here for the model that they came with.
    pub(super) fn take_dropped(&mut self, dropped: Vec<PathBuf>, imports: bool) {
        let (rays, dropped): (Vec<_>, Vec<_>) = dropped.into_iter().partition(|path| RayFile::is_at(path));
        let ends_in = |path: &PathBuf, endings: &[&str]| {
            path.extension().is_some_and(|own| endings.iter().any(|known| own.eq_ignore_ascii_case(known)))
        };
        let (panoramas, dropped): (Vec<_>, Vec<_>) =
            dropped.into_iter().partition(|path| ends_in(path, &formats::images::panorama::EXTENSIONS));
        for path in panoramas {
            self.editor.apply([Action::File(FileAction::UsePath(PathPurpose::Environment, path))]);
        }
        let (images, dropped): (Vec<_>, Vec<_>) =
            dropped.into_iter().partition(|path| ends_in(path, &formats::IMAGE_EXTENSIONS));
        // Those that come with a model are its own side files.
        if let Some(path) = images.into_iter().next().filter(|_| dropped.is_empty()) {
            self.editor.apply([match self.memory.pointed_slots() {
                Some(slots) => Action::File(FileAction::UsePath(PathPurpose::Texture(slots), path)),
                None => Action::Material(MaterialAction::OfferImage(path)),
            }]);
        }
        self.waiting_rays.extend(rays.into_iter().map(RayFile::at));
        let is_model_coming = !dropped.is_empty()
            || self.launch.is_some()
            || self.jobs.is_loading()
            || self.editor.requests.iter().any(|request| matches!(request, Request::Load { .. }))
            || matches!(self.editor.dialog, Some(Dialog::Unsaved(_) | Dialog::AllowOutside(..)));
        let mut actions: Vec<_> = if dropped.is_empty() || imports {
            dropped.into_iter().map(|path| Action::File(FileAction::UsePath(PathPurpose::Import, path))).collect()
        } else {
            vec![Action::File(FileAction::Guard(Intent::Open(dropped)))]
        };
        if !is_model_coming {
            actions.extend(self.waiting_rays.drain(..).map(|file| Action::Log(LogAction::Load(file))));
        }
        self.editor.apply(actions);
    }
}
