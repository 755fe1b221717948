//! A document's animations, and the pose and the variant that it is seen and picked in.

use std::path::Path;
use std::sync::Arc;

use super::Document;
use crate::formats::{FileError, Format};
use crate::geom::Aabb;
use crate::scene::{
    AnimationId, Edit, EditError, NodeId, Outcome, Owner, Pointer, Pose, Scene, SceneData, Start, VariantId,
};
use crate::world::Stage;

/// About how many vertices are posed to find the room that an animation takes.
const SWEEP_WORK: usize = 2_000_000;

impl Document {
    /// The animations with their names, in the order of their numbers. Edits and saves don't change these numbers.
    pub fn animations(&self) -> impl Iterator<Item = (AnimationId, &str)> {
        self.scene.live_animations().map(|(id, animation)| (id, animation.name()))
    }

    /// Finds an animation by its number, or by a name that only one has.
    pub fn find_animation(&self, name_or_number: &str) -> Result<AnimationId, EditError> {
        self.scene.find_item(Owner::Animation, name_or_number).map(AnimationId::at)
    }

    /// The time of its latest key, in seconds.
    pub fn duration(&self, animation: AnimationId) -> Option<f64> {
        self.scene.animation(animation).map(|animation| crate::scene::property::as_typed(animation.duration()))
    }

    /// `None` at rest, and while the pose's animation is deleted.
    pub fn pose(&self) -> Option<Pose> {
        self.pose.filter(|pose| self.scene.animation(pose.animation).is_some())
    }

    /// Puts the scene in a pose, or with `None` back at rest. Picks, bounds, world transforms and saves in a format
    /// without animation then go by that pose. It is no edit: [`Self::get`], edits and glTF saves go by the scene at rest.
    ///
    /// ```
    /// use raypick::{DVec3, Document, Pose, Ray, Rules};
    ///
    /// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/arm.gltf");
    /// let mut document = Document::open(path)?;
    /// document.set_pose(Some(Pose::new(document.find_animation("reach")?, 1.0)))?;
    ///
    /// let ray = Ray::new(DVec3::new(8.0, 0.5, 5.0), DVec3::NEG_Z).ok_or("no direction")?;
    /// assert_eq!(document.pick_ray(ray, &Rules::default()).hits[0].joint, Some(document.find("hand")?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_pose(&mut self, pose: Option<Pose>) -> Result<(), EditError> {
        if let Some(Pose { animation, time }) = pose {
            self.find_animation(&animation.to_string())?;
            if !time.is_finite() {
                return Err(EditError::new("a pose's time must be a finite number"));
            }
        }
        self.pose = pose;
        self.update_pose();
        Ok(())
    }

    pub(crate) fn pose_by_name(&mut self, animation: &str, time: f64) -> Result<(), EditError> {
        self.set_pose(Some(Pose::new(self.find_animation(animation)?, time)))
    }

    /// The names of the `KHR_materials_variants` variants. One without a name of its own has its number instead.
    pub fn variants(&self) -> impl Iterator<Item = String> {
        self.scene.variant_ids().map(|variant| self.scene.variant_name(variant))
    }

    /// Shows a variant, by its name or number, or with `None` the file's own materials. Picks then go by its materials.
    /// It is no edit, and no save depends on it.
    pub fn set_variant(&mut self, name_or_number: Option<&str>) -> Result<(), EditError> {
        let variant = name_or_number.map(|text| self.scene.find_variant(text)).transpose()?;
        self.show_variant(variant);
        Ok(())
    }

    pub(crate) fn show_variant(&mut self, variant: Option<VariantId>) {
        if std::mem::replace(&mut self.variant, variant) != variant {
            self.update_stage();
        }
    }

    /// A version of the scene in the document's pose and variant.
    pub(crate) fn as_shown(&self, scene: &Scene) -> Scene {
        scene.at(self.pose).in_variant(self.variant)
    }

    pub(super) fn update_pose(&mut self) {
        if let Some(old) = self.stage.get().filter(|stage| stage.scene.pose() != self.pose()) {
            self.stage = Arc::new(old.with_pose(self.as_shown(&self.scene))).into();
        }
    }

    /// Adds another file's animations, for the nodes here that have the names of those that they move.
    pub fn import_animations(&mut self, path: impl AsRef<Path>) -> Result<Outcome, FileError> {
        self.take_in(path.as_ref(), "Import animations", Edit::ImportAnimations)
    }

    /// The pose that a file of this name gets.
    pub(crate) fn pose_for(&self, path: &Path) -> Option<Pose> {
        self.pose().filter(|_| Format::of_path(path).is_some_and(|format| !format.keeps_animation(&self.scene)))
    }

    pub(crate) fn scene_for(&self, path: &Path) -> Scene {
        self.scene.at(self.pose_for(path))
    }

    /// Another document, which at rest is as this one is in its pose.
    pub(crate) fn frozen(&self) -> Result<Self, EditError> {
        let posed = &self.stage().scene;
        let scene = SceneData { posed: None, variant: None, ..SceneData::clone(posed) }.into();
        let mut frozen = Self::starting_from(Arc::new(Start { file: None, scene }));
        let morphed = posed.morphing_nodes().into_iter().filter(|&node| !posed.added_weights(node).is_empty());
        let weights = |node: NodeId| {
            Edit::Set(Pointer::to(Owner::Node, node.index()).key("weights"), posed.posed_weights(node).into())
        };
        frozen.edit(&morphed.map(weights).collect::<Vec<_>>())?;
        Ok(frozen)
    }

    /// Around what `reach` gives in poses all through an animation. The heavier the scene, the fewer are tried.
    pub(crate) fn sweep(&self, animation: AnimationId, reach: impl Fn(&Stage) -> Aabb) -> Aabb {
        let (stage, duration) = (self.stage(), self.duration(animation).unwrap_or(0.0));
        let channels = self.scene.animation(animation).map_or(0, |animation| animation.channels.len());
        let work = stage.deformed_vertices() + 20 * (channels + stage.instances.len());
        let steps = (SWEEP_WORK / work.max(1)).clamp(2, 120);
        let at = |step: usize| {
            let pose = Pose::new(animation, duration * step as f64 / steps as f64);
            reach(&stage.with_pose(self.scene.at(Some(pose)).in_variant(self.variant)))
        };
        (0..=steps).map(at).fold(Aabb::EMPTY, Aabb::union)
    }
}
