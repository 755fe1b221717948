//! Other units and another up axis, for the whole file.

use std::sync::Arc;

use glam::{DAffine3, DMat3};

use crate::scene::edit::EditError;
use crate::scene::{Convention, Finding, Pointer, Projection, Property, SceneData};

/// The lengths that glTF doesn't scale with a node.
const LENGTHS: [Property; 8] = {
    use Property::*;
    [
        PerspectiveNear,
        PerspectiveFar,
        HalfWidth,
        HalfHeight,
        OrthographicNear,
        OrthographicFar,
        LightRange,
        AttenuationDistance,
    ]
};

impl SceneData {
    /// The same scene in another unit and other axes, as far as both are known.
    pub fn converted_to(&self, convention: &Convention) -> Result<Self, EditError> {
        let ((factor, turn), mut converted) = (self.home.convention.change_to(convention), self.clone());
        if (factor, turn) != (1.0, DMat3::IDENTITY) {
            converted.convert(factor, turn, &mut Vec::new())?;
        }
        Ok(converted)
    }

    /// In the other's unit and axes, unless it can't be.
    pub fn comparable_with(&self, other: &Self) -> crate::scene::Scene {
        self.converted_to(&other.home.convention).unwrap_or_else(|_| self.clone()).into()
    }

    /// It goes into the roots' transforms, so that no mesh changes.
    pub(crate) fn convert(&mut self, factor: f64, turn: DMat3, findings: &mut Vec<Finding>) -> Result<(), EditError> {
        if !(1e-12..=1e12).contains(&factor) {
            return Err(EditError::new("the factor must be from 1e-12 to 1e12"));
        }
        // A node that is in no scene, such as a lower level of detail, may stand in for one that lies below a root.
        let roots: Vec<_> = self.scenes.iter().flat_map(|scene| &scene.content).copied().collect();
        let change = DAffine3::from_mat3(turn * factor);
        self.change_spaces(self.carriers(&roots).into_iter().map(|root| (root, change)).collect(), findings)?;
        for view in Arc::make_mut(&mut self.views) {
            view.eye = turn * view.eye * factor;
            view.target = turn * view.target * factor;
            view.up = turn * view.up;
            view.planes = view.planes.map(|planes| planes.map(|depth| depth * factor));
            if let Projection::Orthographic(height) = &mut view.projection {
                *height *= factor;
            }
        }
        let mut lengths = if factor == 1.0 { Vec::new() } else { LENGTHS.to_vec() };
        // A near plane must never pass its far plane.
        if factor > 1.0 {
            lengths.reverse();
        }
        for (property, owner) in lengths.into_iter().filter_map(|property| Some((property, property.spec().owner?))) {
            for index in 0..self.count(owner) {
                let stated = self.properties(owner, index).and_then(|all| all.stated(property)?.as_f64());
                if let Some(length) = stated.filter(|&length| length != 0.0) {
                    self.set(
                        &Pointer::to(owner, index).path(property.spec().path),
                        Some(&(length * factor).into()),
                        &mut Vec::new(),
                    )?;
                }
            }
        }
        if factor != 1.0 {
            self.scale_keyed_lengths(factor);
        }
        Ok(())
    }

    fn scale_keyed_lengths(&mut self, factor: f64) {
        for animation in 0..self.animations.len() {
            for index in 0..self.animations[animation].channels.len() {
                let played = self.animations[animation].channels[index].played();
                if let Some((.., keys)) = played.filter(|(_, drive, _)| LENGTHS.contains(&drive.property)) {
                    let keys = keys.changed(|[length], _| [(length * factor).clamp(f32::MIN.into(), f32::MAX.into())]);
                    self.animations.item_mut(animation).content.channels[index].keys = Some(Arc::new(keys));
                }
            }
        }
    }
}
