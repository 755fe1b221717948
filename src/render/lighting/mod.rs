//! The user's choices about light and the passes that cost time. The modules below make what the shaders light with.

pub(super) mod albedos;
pub(super) mod ground;
pub(super) mod lights;
pub(super) mod surroundings;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Lighting {
    /// Of the environment about its up, in degrees.
    pub rotation: f32,
    /// In stops.
    pub exposure: f32,
    pub tone_mapping: ToneMapping,
    pub background: Background,
    pub effects: Effects,
}

impl Lighting {
    pub const EXPOSURES: std::ops::RangeInclusive<f32> = -30.0..=30.0;

    pub fn is_sound(&self) -> bool {
        self.rotation.is_finite() && Self::EXPOSURES.contains(&self.exposure)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ToneMapping {
    /// Khronos PBR Neutral.
    #[default]
    Neutral,
    /// Light above one is cut off.
    None,
}

impl ToneMapping {
    pub const ALL: [Self; 2] = [Self::Neutral, Self::None];

    pub fn name(self) -> &'static str {
        ["Neutral", "None"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Background {
    #[default]
    Plain,
    Blurred,
    Environment,
}

impl Background {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Blurred, Self::Environment];

    pub fn name(self) -> &'static str {
        ["Plain", "Blurred", "Environment"][self as usize]
    }
}

/// A costly part of a picture, which can be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Occlusion,
    GroundShadow,
    Shadows,
    Refraction,
    Multisampling,
}

impl Effect {
    pub const ALL: [Self; 5] =
        [Self::Occlusion, Self::GroundShadow, Self::Shadows, Self::Refraction, Self::Multisampling];

    pub fn flag(self) -> &'static str {
        ["occlusion", "ground-shadow", "shadows", "refraction", "multisampling"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Effects {
    pub occlusion: bool,
    pub ground_shadow: bool,
    /// Those of the file's lights, and with `occlusion` those of the environment.
    pub shadows: bool,
    pub refraction: bool,
    pub multisampling: bool,
}

impl Effects {
    pub const NONE: Self =
        Self { occlusion: false, ground_shadow: false, shadows: false, refraction: false, multisampling: false };

    pub fn switch(&mut self, effect: Effect) -> &mut bool {
        match effect {
            Effect::Occlusion => &mut self.occlusion,
            Effect::GroundShadow => &mut self.ground_shadow,
            Effect::Shadows => &mut self.shadows,
            Effect::Refraction => &mut self.refraction,
            Effect::Multisampling => &mut self.multisampling,
        }
    }
}

impl Default for Effects {
    fn default() -> Self {
        Self { occlusion: true, ground_shadow: true, shadows: true, refraction: true, multisampling: true }
    }
}
