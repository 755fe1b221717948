//! Sphere mode, Box mode and Volume mode.

use super::{Hit, Mode, Query, Skipped};
use crate::geom::{PlacedBox, Solid};
use crate::world::{Instance, PlacedVolume, Stage};

impl Mode {
    /// Has the tree built that only it needs, if that pays with these rays and those before.
    pub(crate) fn expect_rays(self, stage: &Stage, rays: usize) {
        if matches!(self, Self::Sphere | Self::Volume) {
            stage.expect_rays_at_spheres(rays);
        }
    }

    /// The bounding sphere or box that it tests for an instance, if any.
    #[inline]
    pub(crate) fn bounding_volume(self, stage: &Stage, instance: &Instance) -> Option<PlacedVolume> {
        let solid = match self {
            Self::Volume if stage.volumes().stand_for(instance.node) => return None,
            Self::Sphere | Self::Volume => Solid::Sphere(stage.sphere(instance)?),
            Self::Box => Solid::Box(PlacedBox {
                bounds: instance.mesh().bounds.non_empty()?,
                world_from_box: instance.world_from_mesh,
            }),
            _ => return None,
        };
        Some(PlacedVolume::around(instance, solid))
    }
}

impl Query<'_> {
    pub(super) fn volumes(&self, hits: &mut Vec<Hit>, skipped: &mut Vec<Skipped>) {
        let (stage, mode) = (self.stage, self.rules.mode);
        if mode == Mode::Volume {
            stage.volumes().along(&self.ray, self.listed, |volume| self.try_volume(volume, hits, skipped));
        }
        let mut try_instance = |instance: &Instance| {
            if let Some(volume) = mode.bounding_volume(stage, instance) {
                self.try_volume(&volume, hits, skipped);
            }
        };
        match mode {
            Mode::Box => stage.along(&self.ray, self.listed, |index| {
                try_instance(&stage.instances[index]);
                f64::INFINITY
            }),
            _ => stage.spheres_along(&self.ray, self.listed, try_instance),
        }
    }

    #[inline]
    fn try_volume(&self, volume: &PlacedVolume, hits: &mut Vec<Hit>, skipped: &mut Vec<Skipped>) {
        let inside = volume.solid.span(&self.ray);
        let Some(inside) = inside.filter(|inside| !inside.intersect(self.listed).is_empty()) else { return };
        let PlacedVolume { node, gpu_instance: instance, index, hidden, locked, .. } = *volume;
        if let Some(reason) = self.reason_against([hidden, locked], inside) {
            let distance = if inside.start >= self.listed.start { inside.start } else { inside.end };
            let skip = Skipped { node, name: String::new(), instance, polygon: None, volume: index, distance, reason };
            return skipped.extend(self.rules.all.then_some(skip));
        }
        // A stretch that starts inside is hit where it leaves or ends, so that a room doesn't win every click.
        let distance = if inside.start >= self.valid.start { inside.start } else { inside.end.min(self.valid.end) };
        let point = self.ray.at(distance);
        let normal = volume.solid.normal(point).map(|normal| normal + 0.0);
        hits.push(Hit { normal, instance, volume: index, ..Hit::at(node, distance, point) });
    }
}
