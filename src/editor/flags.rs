//! What the command line asks of the scene that it opens: a pose, a comparison, a variant and a view.

use std::path::PathBuf;

use super::{Editor, Level, LoadPurpose};
use crate::view::ViewRequest;

impl Editor {
    /// Applies the command line's pose flags.
    pub fn request_pose(&mut self, animation: &str, time: f64) {
        if let Err(error) = self.document.content.pose_by_name(animation, time) {
            self.notify(Level::Error, error);
        }
        self.follow_document();
        if self.scene().views.is_empty() {
            self.rig.set(self.rig.view.framing(&self.stage().bounds));
        }
    }

    /// For the command line's `--compare`. `None` is a version that doesn't exist.
    pub fn request_comparison(&mut self, other: Option<PathBuf>) {
        match other {
            Some(path) => self.load(path, LoadPurpose::Compare),
            None => self.compare_with(Some(("an empty scene".into(), Default::default()))),
        }
    }

    pub fn request_variant(&mut self, name: &str) {
        if let Err(error) = self.document.content.set_variant(Some(name)) {
            self.notify(Level::Error, error);
        }
    }

    /// Applies the command line's view flags.
    pub fn request_view(&mut self, request: &ViewRequest) {
        let request_with_up =
            ViewRequest { up: request.up.or(request.camera.is_none().then_some(self.rig.up)), ..request.clone() };
        match request_with_up.resolve(self.stage(), [&self.stage().bounds, &self.reach()], self.rig.view.size) {
            _ if *request == ViewRequest::default() => {}
            Ok(view) => {
                self.rig.fit = request.near.is_none() && request.far.is_none() && request.camera.is_none();
                self.rig.up = request.up.map_or(self.rig.up, glam::DVec3::normalize);
                self.rig.set(view);
                let is_only_camera =
                    *request == ViewRequest { camera: request.camera.clone(), ..ViewRequest::default() };
                if let Some(Ok(node)) =
                    request.camera.as_ref().filter(|_| is_only_camera).map(|name| self.scene().find(name))
                {
                    self.rig.look_through(node, self.document.stage(), &self.workspace().bounds());
                    self.rig.arrive();
                }
            }
            Err(error) => self.notify(Level::Error, error),
        }
    }
}
