//! A panorama as a few dozen suns, whose shadows together are its own.

use std::f32::consts::TAU;

use glam::{Vec3, Vec4Swizzles};

use super::panorama::{Level, direction, heading};

/// How often the sky is halved.
const SPLITS: usize = 6;

/// One part of the sky.
#[derive(Clone, Copy)]
pub(in crate::render) struct Sun {
    pub towards: Vec3,
    /// What a surface that faces it receives.
    pub illuminance: Vec3,
    pub solid_angle: f32,
}

impl Sun {
    fn brightness(&self) -> f32 {
        self.illuminance.element_sum()
    }

    fn merged(parts: &[Self]) -> Self {
        let sum = |weight: fn(&Self) -> f32| parts.iter().map(|part| part.towards * weight(part)).sum::<Vec3>();
        Self {
            towards: sum(Self::brightness).normalize_or(sum(|part| part.solid_angle).normalize_or(Vec3::Y)),
            illuminance: parts.iter().map(|part| part.illuminance).sum(),
            solid_angle: parts.iter().map(|part| part.solid_angle).sum(),
        }
    }
}

/// By median cut. Light and solid angle both count, so that bright parts get more suns and no part gets none.
pub(super) fn of(level: &Level) -> Vec<Sun> {
    let step = TAU / level.width as f32;
    let texel = |(index, radiance): (usize, &glam::Vec4)| {
        let tilt = (((index / level.width) as f32 + 0.5) * step).sin_cos();
        let towards = direction(heading(((index % level.width) as f32 + 0.5) / level.width as f32), tilt);
        Sun { towards, illuminance: radiance.xyz() * tilt.0 * step * step, solid_angle: tilt.0 * step * step }
    };
    let mut texels: Vec<_> = level.texels.iter().enumerate().map(texel).collect();
    let mean = Sun::merged(&texels).brightness() / (2.0 * TAU);
    let mut suns = Vec::new();
    if mean > 0.0 {
        split(&mut texels, &|texel| texel.brightness() + 0.5 * mean * texel.solid_angle, SPLITS, &mut suns);
    }
    suns
}

fn split(texels: &mut [Sun], weight: &dyn Fn(&Sun) -> f32, splits: usize, suns: &mut Vec<Sun>) {
    if splits == 0 || texels.len() < 2 {
        return suns.push(Sun::merged(texels));
    }
    let corners = |pick: fn(Vec3, Vec3) -> Vec3| texels.iter().map(|texel| texel.towards).fold(texels[0].towards, pick);
    let axis = (corners(Vec3::max) - corners(Vec3::min)).max_position();
    texels.sort_unstable_by(|a, b| a.towards[axis].total_cmp(&b.towards[axis]));
    let mut left = 0.5 * texels.iter().map(weight).sum::<f32>();
    let is_past_half = |texel: &Sun| {
        left -= weight(texel);
        left <= 0.0
    };
    let middle = texels.iter().position(is_past_half).unwrap_or(0).clamp(1, texels.len() - 1);
    let (first, second) = texels.split_at_mut(middle);
    split(first, weight, splits - 1, suns);
    split(second, weight, splits - 1, suns);
}
