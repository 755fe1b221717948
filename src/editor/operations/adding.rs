//! New nodes: what they are called, and where they appear.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use serde_json::json;

use super::Then;
use super::snapping::{nearest_step, tidy};
use crate::editor::{Operation, Workspace};
use crate::geom::turn;
use crate::scene::{Clip, Edit, FreshNames, Lens, Owner, Pointer, Shape, Transform};
use crate::view::{View, level_axes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NewLight {
    Sun,
    Point,
    Spot,
}

/// The lens and the place of a camera that sees the same.
pub(crate) fn as_camera(view: &View) -> (Lens, DAffine3) {
    // glTF has no near plane behind the eye, so the camera steps back.
    let (back, turn) = ((-view.near).max(0.0), view.camera().view_from_world().transpose());
    // An orthographic camera must state its width.
    let aspect = (!view.is_perspective()).then(|| f64::from(view.size[0]) / f64::from(view.size[1]));
    let lens = Lens { projection: view.projection, near: view.near + back, far: Some(view.far + back), aspect };
    (lens, DAffine3::from_mat3_translation(turn, view.eye + turn.z_axis * back))
}

impl Workspace<'_> {
    /// Adds one node under the first free name like this one, and puts it in its place.
    fn add_at(self, name: &str, add: impl FnOnce(String) -> Edit, place: Transform) -> Operation {
        let (node, unset) = (Pointer::to(Owner::Node, self.scene().nodes.len()), Transform::default().parts());
        let (translation, rotation, scale) = place.parts();
        let parts = [
            ("translation", json!(translation), translation != unset.0),
            ("rotation", json!(rotation), rotation != unset.1),
            ("scale", json!(scale), scale != unset.2),
        ];
        let placing = parts.into_iter().filter(|part| part.2).map(|(key, value, _)| Edit::Set(node.key(key), value));
        Operation::new("Add", std::iter::once(add(self.scene().fresh_name(name))).chain(placing)).then(Then::SelectMade)
    }

    pub(crate) fn add_empty(self) -> Operation {
        self.add_at("Empty", Edit::AddEmpty, Transform::default())
    }

    /// At the origin if that is in view, and at the power of ten that suits the view.
    pub(crate) fn add_shape(self, shape: Shape) -> Operation {
        let (view, camera) = (&self.rig.view, self.rig.view.camera());
        let is_in_view = |pixel: DVec2| pixel.clamp(DVec2::ZERO, camera.size) == pixel;
        let translation = if camera.project(DVec3::ZERO).is_some_and(is_in_view) { DVec3::ZERO } else { view.target };
        let shown_height = camera.pixel_size(camera.depth(translation)) * camera.size.y;
        let scale = DVec3::splat(10_f64.powi((shown_height * 0.1).log10().round() as i32));
        let place = Transform::Parts { translation, rotation: DQuat::IDENTITY, scale };
        self.add_at(shape.name(), |name| Edit::Add(shape, name), place)
    }

    pub(crate) fn add_camera(self) -> Operation {
        let mut view = self.rig.view;
        // Fitted planes would clip the scene as soon as anything moved.
        if self.rig.fit && view.is_perspective() {
            view.near = view.near.min(view.distance() * 0.01);
            view.far *= 10.0;
        }
        let (lens, place) = as_camera(&view);
        self.add_at("Camera", |name| Edit::AddCamera(name, lens.json()), Transform::default().changed_to(place))
    }

    /// Above what is in the middle of the view, shining down on that about as brightly whatever the scene's size.
    pub(crate) fn add_light(self, kind: NewLight) -> Operation {
        let (camera, up, shown) = (self.rig.view.camera(), self.rig.up, self.shown_height());
        let height = tidy(shown * 0.25, shown * 0.25, 0);
        let middle = camera.size * 0.5;
        let below = self.surface_under(middle).or(self.ground_under(middle)).unwrap_or(self.rig.view.target);
        let step = Some(self.grid_step()).filter(|&step| self.preferences.snap.has_steps() && step <= height);
        let at =
            (below + up * height).map(|along| step.map_or(tidy(along, height, 1), |step| nearest_step(along, step)));
        let ((right, ahead), intensity) = (level_axes(up), tidy(1.5 * height * height, height * height, 2));
        // Its icon mustn't hide under another.
        let is_taken = |at: DVec3| {
            self.stage().landmarks.iter().any(|&id| self.stage().scene.world_from_local(id).translation == at)
        };
        let stride = step.map_or(height * 0.5, |step| nearest_step(height * 0.5, step).max(step));
        let at = (0..8).map(|index| at + right * stride * f64::from(index)).find(|&at| !is_taken(at)).unwrap_or(at);
        let down = DMat3::from_cols(right, ahead, up);
        let (name, light, axes) = match kind {
            NewLight::Sun => {
                ("Sun", json!({"type": "directional", "intensity": 3.0}), turn(up, 30.0) * turn(right, 40.0) * down)
            }
            NewLight::Point => (
                "Point light",
                json!({"type": "point", "intensity": intensity, "range": height * 4.0}),
                DMat3::IDENTITY,
            ),
            NewLight::Spot => {
                let cone = json!({"innerConeAngle": 20_f64.to_radians(), "outerConeAngle": 30_f64.to_radians()});
                (
                    "Spot light",
                    json!({"type": "spot", "intensity": intensity * 2.0, "range": height * 2.0, "spot": cone}),
                    down,
                )
            }
        };
        let rotation = DQuat::from_mat3(&axes).normalize();
        let place = Transform::Parts { translation: at, rotation: rotation * rotation.w.signum(), scale: DVec3::ONE };
        self.add_at(name, |name| Edit::AddLight(name, light), place)
    }

    /// A pasted node whose name is taken gets the next that is free.
    pub(crate) fn paste(self, action: &str, clip: Clip) -> Operation {
        let mut fresh = FreshNames::new(self.scene(), clip.names());
        let is_any_taken = clip.names().any(|name| fresh.take(name) != name);
        let (mut scene, mut fresh) = (self.scene().clone(), FreshNames::new(self.scene(), clip.names()));
        let paste = Edit::Paste(clip);
        // Only pasting tells which ids the nodes get.
        let made = is_any_taken.then(|| scene.apply(&paste).ok()).flatten().map(|outcome| outcome.nodes);
        let rename = |node| {
            Some(fresh.take(scene.name(node)))
                .filter(|name| name != scene.name(node))
                .map(|name| Edit::Rename(node, name))
        };
        Operation::new(action, std::iter::once(paste).chain(made.into_iter().flatten().filter_map(rename)))
            .then(Then::SelectMade)
    }
}
