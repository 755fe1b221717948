//! A table's colours, which are in sRGB. What value stands for full brightness is decided once for all its rows.

use std::sync::LazyLock;

use rayon::prelude::*;

use crate::scene::{Color, Column, MeshData, Scalar, Scale, WHITE, linear_from_srgb, srgb_from_linear};

const NAMES: [&str; 4] = ["red", "green", "blue", "alpha"];

/// The values of white and of opaque.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::formats) struct FullColor {
    pub white: f64,
    pub opaque: f64,
}

impl FullColor {
    pub const BYTES: Self = Self { white: 255.0, opaque: 255.0 };

    pub fn of(self, channel: usize) -> f64 {
        if channel < 3 { self.white } else { self.opaque }
    }
}

pub(in crate::formats) struct Colors {
    /// As the file has them: none, three, or four with alpha.
    pub channels: Vec<Column>,
}

fn values(channel: &Column) -> impl Iterator<Item = f64> {
    channel.bits.iter().map(|bits| channel.scalar.value(bits)).filter(|value| value.is_finite())
}

fn linear(channel: usize, share: f64) -> u16 {
    let share = if share.is_nan() { 1.0 } else { share as f32 };
    let linear = if channel < 3 { linear_from_srgb(share) } else { share };
    (linear * 65535.0 + 0.5) as u16
}

impl Colors {
    pub fn new(scalars: impl IntoIterator<Item = Scalar>) -> Self {
        Self { channels: NAMES.into_iter().zip(scalars).map(|(name, scalar)| Column::new(name, scalar)).collect() }
    }

    /// Exporters put bytes into wider types, floats included, so the type alone doesn't tell.
    pub fn full(&self) -> FullColor {
        let full = |channels: &[Column]| {
            let Some(first) = channels.first().filter(|first| first.scalar != Scalar::U8) else { return 255.0 };
            match channels.par_iter().map(|channel| values(channel).fold(0.0, f64::max)).reduce(|| 0.0, f64::max) {
                ..=2.0 if !first.scalar.is_whole() => 1.0,
                ..=256.0 => 255.0,
                _ => 65535.0,
            }
        };
        let (rgb, alpha) = self.channels.split_at(self.channels.len().min(3));
        FullColor { white: full(rgb), opaque: full(alpha) }
    }

    pub fn are_multiples_of(&self, step: u64) -> bool {
        self.channels.par_iter().all(|channel| channel.bits.iter().all(|bits| bits % step == 0))
    }

    /// The mesh's colours, and the channels that those don't give back.
    pub fn finish(self, full: FullColor) -> (Vec<Color>, Vec<Column>) {
        let (mut colors, mut finer) = (vec![WHITE; self.channels.first().map_or(0, |own| own.bits.len())], Vec::new());
        for (index, channel) in self.channels.into_iter().enumerate() {
            let (full, of_bytes) =
                (full.of(index), std::array::from_fn::<_, 256, _>(|byte| linear(index, byte as f64 / 255.0)));
            let convert = |(vertex, color): (usize, &mut Color)| {
                let value = channel.scalar.value(channel.bits.get(vertex));
                let byte = (value * 255.0 / full + 0.5) as u8;
                let is_byte = f64::from(byte) * full == value * 255.0;
                color[index] = if is_byte { of_bytes[usize::from(byte)] } else { linear(index, value / full) };
                is_byte
            };
            if !colors.par_iter_mut().with_min_len(1 << 16).enumerate().map(convert).reduce(|| true, |a, b| a && b) {
                finer.push(Column {
                    is_hidden: true,
                    scale: Some(Scale { factor: 1.0 / full, offset: 0.0 }),
                    ..channel
                });
            }
        }
        (colors, finer)
    }
}

/// For each linear value. Those that came from a byte, to within rounding, give just that.
static SRGB: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let mut table: Vec<_> = (0..=u16::MAX).map(|level| srgb_from_linear(f32::from(level) / 65535.0).into()).collect();
    for byte in 0..=u8::MAX {
        let level = linear_from_srgb(f32::from(byte) / 255.0) * 65535.0;
        table[level.floor() as usize..=level.ceil().min(65535.0) as usize].fill(f64::from(byte) / 255.0);
    }
    table
});

/// From 0 to 1, with all the digits that the mesh's file had.
pub(in crate::formats) fn srgb_channel(mesh: &MeshData, channel: usize) -> impl Fn(u32) -> f64 {
    let exact = mesh.attributes.hidden(NAMES[channel]);
    move |vertex| match (exact, mesh.colors.get(vertex as usize)) {
        (Some(exact), _) => exact.value(vertex),
        (_, Some(color)) if channel < 3 => SRGB[usize::from(color[channel])],
        (_, color) => f64::from(color.unwrap_or(&WHITE)[channel]) / 65535.0,
    }
}

/// Whether any lies between those that 8 bits of sRGB can hold.
pub(in crate::formats) fn has_fine_colors(mesh: &MeshData) -> bool {
    (0..4).map(|channel| srgb_channel(mesh, channel)).any(|share| {
        (0..mesh.colors.len() as u32)
            .map(|vertex| share(vertex) * 255.0)
            .any(|level| (level - level.round()).abs() > 1e-4)
    })
}
