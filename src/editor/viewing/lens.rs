//! Changing a camera of the file from the view: giving it the view, and editing its lens while looking through it.

use glam::DAffine3;

use crate::editor::operations::adding::as_camera;
use crate::editor::{CameraAction, Control, Editor, Level, Operation, Pane, Task, Workspace};
use crate::scene::{Edit, Lens, Motion, NodeId, Projection};
use crate::view::View;

impl Workspace<'_> {
    /// The selected one, or else the one that is looked through.
    pub fn camera_node(self) -> Option<NodeId> {
        let has_camera = |&id: &NodeId| self.scene().lens(id).is_some();
        self.selection.active().filter(has_camera).or(self.rig.through())
    }

    /// Each number that is the same in `lens` stays as the file has it.
    fn set_lens(self, node: NodeId, lens: Lens) -> Option<Edit> {
        let (scene, mut json) = (self.scene(), lens.json());
        let (old, old_lens) = (scene.cameras[scene.node(node)?.camera?.index()].properties.json(), scene.lens(node)?);
        let (kind, old_json) = (json["type"].as_str()?.to_owned(), old_lens.json());
        let new = json[&kind].as_object_mut()?;
        for (key, value) in new.iter_mut().filter(|(key, value)| **value == old_json[&kind][key.as_str()]) {
            if let Some(stated) = old[&kind].get(key) {
                *value = stated.clone();
            }
        }
        // glTF's perspective can do without a far plane.
        new.retain(|key, _| key != "zfar" || lens.far.is_some() || kind != "perspective");
        Some(Edit::SetLens(node, json))
    }

    /// The lens that has the camera's shape of frame, and through which the view has this projection.
    fn lens_showing(self, projection: Projection, old: Lens) -> Lens {
        let size = self.rig.view.size;
        let overscan = old.overscan(size);
        let own = (matches!(projection, Projection::Orthographic(_))).then(|| f64::from(size[0]) / f64::from(size[1]));
        let is_unchanged = projection == old.projection.widened(overscan);
        let projection = if is_unchanged { old.projection } else { projection.widened(overscan.recip()) };
        Lens { projection, aspect: old.aspect.or(own), ..old }
    }

    fn give_view_to(self, node: NodeId) -> Option<Operation> {
        let ((Lens { projection, near, far, .. }, to), scene) = (as_camera(&self.rig.view), &self.stage().scene);
        let lens = Lens { near, far, ..self.lens_showing(projection, self.scene().lens(node)?) };
        let seen = self.rig.view.through(&scene.world_from_local(node), &lens, &self.bounds());
        let from = DAffine3::from_mat3_translation(seen.camera().view_from_world().transpose(), seen.eye);
        let linear = to.matrix3 * from.matrix3.transpose();
        let motion = Motion { pivot: from.translation, linear, offset: to.translation - from.translation };
        let is_there = from.abs_diff_eq(to, 1e-12);
        let moves = self.move_nodes(&[node], motion);
        let edits = moves.into_iter().filter(|_| !is_there).chain([self.set_lens(node, lens)?]);
        Some(Operation::new("Give the view to", edits))
    }

    /// What an action on the view means for the lens that is looked through.
    fn lens_edit(self, action: CameraAction) -> Option<Operation> {
        let (node, view) = (self.rig.through().filter(|_| self.rig.edits_lens)?, self.rig.view);
        let (old, is_possible) = (self.scene().lens(node)?, |view: &View| view.check().is_ok() && view.near >= 0.0);
        let lens = match action {
            CameraAction::SetNear(near) => {
                let View { near, far, .. } = Some(view.with_near(near)).filter(is_possible).unwrap_or(view);
                Lens { near, far: old.far.map(|_| far), ..old }
            }
            CameraAction::SetFar(far) => {
                let View { near, far, .. } = Some(view.with_far(far)).filter(is_possible).unwrap_or(view);
                Lens { near, far: Some(far), ..old }
            }
            CameraAction::SetProjection(projection) if is_possible(&View { projection, ..view }) => {
                Lens { projection, ..old }
            }
            CameraAction::SetProjection(_) => old,
            _ => return None,
        };
        Some(Operation::new("Set the lens of", self.set_lens(node, lens)))
    }
}

impl Editor {
    pub(crate) fn move_camera(&mut self, action: CameraAction) {
        // The other three keep looking along their axes.
        if !matches!(
            action,
            CameraAction::SetNear(_)
                | CameraAction::SetFar(_)
                | CameraAction::SetFit(_)
                | CameraAction::SetProjection(Projection::Orthographic(_))
        ) {
            self.choose_pane(Pane::Free);
        }
        match self.workspace().lens_edit(action) {
            Some(_) if self.editing.is_busy() => {}
            Some(operation) => self.submit(Task::Preview(Control::Field("lens".into()), operation)),
            None => {
                if let Err(cause) = self.rig.act(action, self.document.stage(), &self.workspace().bounds()) {
                    self.notify(Level::Info, cause);
                }
            }
        }
    }

    pub(crate) fn give_view_to_camera(&mut self) {
        self.rig.arrive();
        let Some(node) = self.workspace().camera_node() else { return };
        let Some(operation) = self.workspace().give_view_to(node) else { return };
        let view = self.rig.view;
        self.submit(Task::Step(operation));
        // Keys may still hold it elsewhere, and then the view stays.
        let eye = self.stage().scene.world_from_local(node).translation;
        if eye.distance(as_camera(&view).1.translation) <= view.distance() * 1e-6 {
            self.look_through_at_once(node);
        }
    }

    pub(crate) fn toggle_lens_editing(&mut self) {
        let is_on = self.rig.edits_lens;
        if let Some(node) = self.rig.through().or(self.workspace().camera_node()).filter(|_| !is_on) {
            self.look_through_at_once(node);
        }
        self.rig.edits_lens = !is_on;
    }

    fn look_through_at_once(&mut self, node: NodeId) {
        self.rig.look_through(node, self.document.stage(), &self.workspace().bounds());
        self.rig.arrive();
    }
}
