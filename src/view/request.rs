//! Makes a whole view of the parts that a user gave.

use glam::DVec3;

use super::{View, ViewError};
use crate::geom::Aabb;
use crate::scene::{EditError, Projection};
use crate::world::Stage;

/// A view of which only some parts are given. The rest is fitted so that the whole scene shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ViewRequest {
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub up: Option<DVec3>,
    pub projection: Option<Projection>,
    pub near: Option<f64>,
    pub far: Option<f64>,
    /// A node with a camera, by name or number.
    pub camera: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RequestError {
    #[error(transparent)]
    Impossible(#[from] ViewError),
    #[error(transparent)]
    Node(#[from] EditError),
}

impl ViewRequest {
    /// Finds what is wrong whatever the scene.
    pub fn check(&self) -> Result<(), ViewError> {
        // A scene's camera may be orthographic, which allows more.
        let projection = self.projection.or(self.camera.as_ref().map(|_| Projection::Orthographic(1.0)));
        let eye = self.eye.filter(|_| self.target.is_some());
        Self { projection, eye, ..self.clone() }.fit(View::default(), &Aabb::EMPTY, &Aabb::EMPTY, None).check()
    }

    /// What is left out is fitted: the camera to `shown`, and the planes around `reach`.
    pub fn resolve(&self, stage: &Stage, [shown, reach]: [&Aabb; 2], size: [u32; 2]) -> Result<View, RequestError> {
        let base = View { size, ..View::default() };
        let through = |name: &String| {
            let id = stage.scene.find(name)?;
            let lens = stage
                .scene
                .lens(id)
                .ok_or_else(|| EditError::new(format!("{} has no camera", stage.scene.label(id))))?;
            Ok::<_, EditError>(base.through(&stage.scene.world_from_local(id), &lens, reach))
        };
        let view = self.fit(base, shown, reach, self.camera.as_ref().map(through).transpose()?);
        Ok(view.check().map(|()| view)?)
    }

    fn fit(&self, base: View, shown: &Aabb, reach: &Aabb, scene_camera: Option<View>) -> View {
        let start = scene_camera.unwrap_or(base);
        let mut view =
            View { up: self.up.unwrap_or(start.up), projection: self.projection.unwrap_or(start.projection), ..start };
        if scene_camera.is_none() {
            let bounds = match self.target.zip(shown.non_empty()) {
                Some((target, bounds)) => {
                    bounds.union(Aabb::around([2.0 * target - bounds.min, 2.0 * target - bounds.max]))
                }
                None => *shown,
            };
            view = view.overview(&bounds);
        }
        view.projection = self.projection.unwrap_or(view.projection);
        view.eye = self.eye.unwrap_or(view.eye);
        view.target = self.target.unwrap_or(view.target);
        // Whichever end was left out gives way.
        match (view.eye == view.target, self.eye, self.target) {
            (true, Some(_), None) => {
                view.target -= DVec3::Z * shown.non_empty().map_or(1.0, |bounds| bounds.radius().max(1e-30))
            }
            (true, None, _) => view.eye += DVec3::Z,
            _ => {}
        }
        let [near, far] = scene_camera.map_or_else(|| view.fitted_planes(reach), |camera| [camera.near, camera.far]);
        (view.near, view.far) = match (self.near, self.far) {
            (Some(given), None) if given >= far => (given, given + given.abs().max(far - near)),
            (None, Some(given)) if given <= near && view.is_perspective() => (given * 1e-3, given),
            (None, Some(given)) if given <= near => (given - given.abs().max(far - near), given),
            _ => (self.near.unwrap_or(near), self.far.unwrap_or(far)),
        };
        view
    }
}
