//! Colours for point clouds that stand for height, or for one of their fields.

use std::collections::BTreeSet;

use glam::DVec3;

use super::{Instance, Stage};
use crate::scene::NO_VALUE;

/// sRGB, from low to high. It gets lighter all the way, so it also reads without telling hues apart.
pub(crate) const LOW_TO_HIGH: [[u8; 3]; 5] =
    [[70, 48, 140], [48, 112, 170], [36, 168, 146], [140, 208, 84], [252, 232, 72]];

/// As the LAS specification numbers them, in the colours that surveyors are used to.
const CLASSES: [(&str, [u8; 3]); 19] = [
    ("never classified", [150, 150, 156]),
    ("unclassified", [200, 200, 204]),
    ("ground", [176, 124, 72]),
    ("low vegetation", [168, 220, 112]),
    ("medium vegetation", [84, 184, 84]),
    ("high vegetation", [32, 128, 64]),
    ("building", [232, 96, 64]),
    ("low noise", [232, 72, 200]),
    ("key point", [248, 224, 80]),
    ("water", [64, 128, 232]),
    ("rail", [136, 88, 184]),
    ("road surface", [88, 96, 112]),
    ("overlap", [240, 176, 192]),
    ("wire guard", [112, 216, 216]),
    ("wire conductor", [248, 168, 48]),
    ("transmission tower", [168, 48, 72]),
    ("wire connector", [184, 168, 240]),
    ("bridge deck", [48, 152, 168]),
    ("high noise", [144, 40, 144]),
];

/// The scale goes by about so many points.
const SAMPLED: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ColorBy {
    Height,
    Field(String),
}

#[derive(Clone, PartialEq)]
pub(crate) struct Coloring {
    pub by: ColorBy,
    pub up: DVec3,
    /// The values at the ends of the ramp. They leave a few strays out, which would squeeze all others into one colour.
    pub range: [f64; 2],
    /// For a field that names kinds of points and has no ramp, those that were seen.
    pub classes: Vec<i64>,
}

impl Stage {
    /// Those that show.
    pub fn clouds(&self) -> impl Iterator<Item = &Instance> + Clone {
        let has_any = self.meshes.iter().any(|mesh| mesh.is_cloud());
        self.instances
            .iter()
            .take(if has_any { usize::MAX } else { 0 })
            .filter(|own| !own.hidden && own.mesh().is_cloud())
    }

    /// Those of its clouds, each once.
    pub fn field_names(&self) -> Vec<&str> {
        let (mut seen, clouds) = (BTreeSet::new(), self.meshes.iter().filter(|mesh| mesh.is_cloud()));
        clouds
            .flat_map(|mesh| mesh.attributes.fields())
            .map(|field| field.name())
            .filter(|&name| seen.insert(name))
            .collect()
    }
}

impl Coloring {
    /// `None` if no point that shows has such a value.
    pub fn of(stage: &Stage, by: ColorBy, up: DVec3) -> Option<Self> {
        let step = (stage.clouds().map(|cloud| cloud.mesh().points.len()).sum::<usize>() / SAMPLED) | 1;
        let mut coloring = Self { by, up, range: [0.0; 2], classes: Vec::new() };
        let sample = |cloud: &Instance| {
            let points = &cloud.mesh().points;
            Vec::from_iter(
                (0..points.len()).step_by(step).filter_map(|point| coloring.value(cloud, points.vertex(point))),
            )
        };
        let mut values: Vec<_> = stage.clouds().flat_map(sample).collect();
        values.sort_unstable_by(f64::total_cmp);
        let (strays, last) = (values.len() / 200, values.len().checked_sub(1)?);
        let inner = [values[strays], values[last - strays]];
        coloring.range = if inner[0] < inner[1] { inner } else { [values[0], values[last]] };
        let is_kind = |name: &str| ["class", "label"].iter().any(|word| name.to_lowercase().contains(word));
        if matches!(&coloring.by, ColorBy::Field(name) if is_kind(name))
            && values.iter().all(|value| value.fract() == 0.0)
        {
            values.dedup();
            coloring.classes = values.into_iter().map(|value| value as i64).collect();
        }
        Some(coloring)
    }

    pub fn value(&self, cloud: &Instance, vertex: u32) -> Option<f64> {
        match &self.by {
            ColorBy::Height => Some(cloud.vertex(vertex).dot(self.up)),
            ColorBy::Field(name) => {
                Some(cloud.mesh().attributes.field(name)?.value(vertex)).filter(|value| value.is_finite())
            }
        }
    }

    /// sRGB.
    pub fn color(&self, value: f64) -> [u8; 3] {
        if !value.is_finite() {
            return NO_VALUE;
        }
        if !self.classes.is_empty() {
            return CLASSES[(value as i64).rem_euclid(CLASSES.len() as i64) as usize].1;
        }
        let [low, high] = self.range;
        let along = if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) as f32 * 4.0 } else { 2.0 };
        let (stop, mix) = ((along as usize).min(3), |from: u8, to: u8, share: f32| {
            f32::from(from) + (f32::from(to) - f32::from(from)) * share
        });
        std::array::from_fn(|channel| {
            (mix(LOW_TO_HIGH[stop][channel], LOW_TO_HIGH[stop + 1][channel], along - stop as f32) + 0.5) as u8
        })
    }

    /// Its number, and what LAS means by that in the field of its own name.
    pub fn class_name(&self, class: i64) -> String {
        let is_standard = matches!(&self.by, ColorBy::Field(name) if name.to_lowercase().ends_with("classification"));
        let known = usize::try_from(class).ok().and_then(|class| CLASSES.get(class)).filter(|_| is_standard);
        known.map_or(class.to_string(), |(name, _)| format!("{class} {name}"))
    }
}
