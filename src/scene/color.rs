//! Conversions between sRGB, linear light and the colours that vertices store.

use glam::{Vec3, Vec4};

/// Linear RGBA. Sixteen bits give every sRGB byte back exactly.
pub(crate) type Color = [u16; 4];

pub(crate) const WHITE: Color = [u16::MAX; 4];

pub(crate) fn color_from_linear(linear: Vec4) -> Color {
    (linear * 65535.0 + 0.5).to_array().map(|channel| channel as u16)
}

pub(crate) fn linear_from_color(color: Color) -> Vec4 {
    Vec4::from_array(color.map(f32::from)) / 65535.0
}

pub(crate) fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

pub(crate) fn linear_from_bytes(srgb: [u8; 3]) -> Vec3 {
    srgb.map(|channel| linear_from_srgb(f32::from(channel) / 255.0)).into()
}
