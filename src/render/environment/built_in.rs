//! Our own environments, as formulas. Each makes a white matt surface that faces its main light about 1.

use std::sync::OnceLock;

use glam::{FloatExt, Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::Panorama;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BuiltIn {
    #[default]
    Studio,
    Daylight,
    Overcast,
    Sunset,
    None,
}

impl BuiltIn {
    pub const ALL: [Self; 5] = [Self::Studio, Self::Daylight, Self::Overcast, Self::Sunset, Self::None];

    pub fn name(self) -> &'static str {
        ["Studio", "Daylight", "Overcast", "Sunset", "None"][self as usize]
    }

    /// It is made on first use.
    pub(super) fn panorama(self) -> &'static Panorama {
        static MADE: [OnceLock<Panorama>; BuiltIn::ALL.len()] = [const { OnceLock::new() }; BuiltIn::ALL.len()];
        // Wide lamps need few samples, which keeps the first picture quick.
        MADE[self as usize].get_or_init(|| match self {
            Self::Studio => Panorama::of(512, 8, studio),
            Self::Daylight => Panorama::of(512, 128, daylight),
            Self::Overcast => Panorama::of(512, 8, overcast),
            Self::Sunset => Panorama::of(512, 128, sunset),
            Self::None => Panorama::of(128, 1, |_| Vec3::ZERO),
        })
    }
}

/// From 0 to 1, as `value` goes from `from` to `to`.
fn eased(value: f32, from: f32, to: f32) -> f32 {
    let share = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The radiance of a soft disc that adds about `power` to a white matt surface that faces it. `size` is one less the
/// cosine of its radius.
fn lamp(way: Vec3, towards: Vec3, size: f32, power: Vec3) -> Vec3 {
    power / (2.0 * size) * eased(1.0 - way.dot(towards.normalize()), 1.4 * size, 0.6 * size)
}

/// A backdrop that is brighter above the horizon, and soft boxes: a key, a fill, one from behind and one from below.
fn studio(way: Vec3) -> Vec3 {
    let backdrop = vec3(0.2, 0.195, 0.19).lerp(vec3(0.36, 0.37, 0.385), eased(way.y, -0.06, 0.06));
    // A glow along the horizon gives flat metal something to mirror.
    let glow = 0.12 * eased(way.y.abs(), 0.7, 0.0);
    backdrop
        + glow
        + lamp(way, vec3(-0.45, 0.76, 0.47), 0.04, vec3(0.72, 0.7, 0.67))
        + lamp(way, vec3(0.8, 0.2, 0.56), 0.03, vec3(0.12, 0.13, 0.145))
        + lamp(way, vec3(0.25, 0.5, -0.83), 0.04, vec3(0.16, 0.16, 0.165))
        + lamp(way, vec3(-0.25, -0.8, 0.55), 0.15, vec3(0.16, 0.155, 0.15))
}

fn outdoors(way: Vec3, ground: Vec3, horizon: Vec3, zenith: Vec3) -> Vec3 {
    let (sky, haze) = (horizon.lerp(zenith, way.y.max(0.0).sqrt()), eased(way.y, -0.25, 0.0) * 0.3);
    ground.lerp(horizon, haze).lerp(sky, eased(way.y, -0.012, 0.012))
}

fn daylight(way: Vec3) -> Vec3 {
    let sun = vec3(-0.45, 0.75, 0.5);
    outdoors(way, vec3(0.2, 0.19, 0.15), vec3(0.55, 0.62, 0.7), vec3(0.12, 0.24, 0.52))
        + lamp(way, sun, 0.002, vec3(0.85, 0.78, 0.66))
        + lamp(way, sun, 0.03, Vec3::splat(0.015))
}

fn overcast(way: Vec3) -> Vec3 {
    outdoors(way, vec3(0.2, 0.2, 0.19), vec3(0.5, 0.51, 0.53), vec3(1.08, 1.1, 1.13))
}

fn sunset(way: Vec3) -> Vec3 {
    let sun = vec3(-0.62, 0.18, 0.76);
    let horizon = vec3(0.3, 0.26, 0.38).lerp(vec3(1.1, 0.5, 0.2), eased(way.dot(sun), -0.4, 1.0));
    outdoors(way, vec3(0.09, 0.07, 0.06), horizon, vec3(0.07, 0.11, 0.27)) + lamp(way, sun, 0.002, vec3(0.9, 0.5, 0.2))
}
