//! An element's colours. What value stands for full brightness is decided once for all its rows.

use glam::Vec4;

use super::header::{Element, Scalar};
use super::rows::ElementValues;
use crate::scene::{Color, color_from_linear, linear_from_srgb};

pub(super) struct Colors {
    rgb: [usize; 3],
    alpha: Option<usize>,
    rgb_scalar: Scalar,
    alpha_scalar: Scalar,
    from_byte: [f32; 256],
    /// Bytes need no second look, and go straight here.
    converted: Vec<Color>,
    as_written: Vec<Vec4>,
}

impl Colors {
    pub fn new(element: &Element, rgb: [usize; 3], alpha: Option<usize>) -> Self {
        Self {
            rgb,
            alpha,
            rgb_scalar: element.properties[rgb[0]].scalar,
            alpha_scalar: alpha.map_or(Scalar::U8, |column| element.properties[column].scalar),
            from_byte: std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0)),
            converted: Vec::new(),
            as_written: Vec::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, row: &ElementValues) {
        let [red, green, blue] = self.rgb.map(|column| row.values[column] as f32);
        let written = Vec4::new(red, green, blue, self.alpha.map_or(255.0, |column| row.values[column] as f32));
        if self.rgb_scalar == Scalar::U8 && self.alpha_scalar == Scalar::U8 {
            let linear = written.truncate().map(|value| self.from_byte[value as u8 as usize]);
            self.converted.push(color_from_linear(linear.extend(written.w / 255.0)));
        } else {
            self.as_written.push(written);
        }
    }

    pub fn finish(mut self) -> Vec<Color> {
        let highest = self.as_written.iter().filter(|color| color.is_finite()).fold(Vec4::ZERO, |a, &b| a.max(b));
        let (rgb_full, alpha_full) =
            (full(self.rgb_scalar, highest.truncate().max_element()), full(self.alpha_scalar, highest.w));
        let convert = |color: &Vec4| {
            color_from_linear((color.truncate() / rgb_full).map(linear_from_srgb).extend(color.w / alpha_full))
        };
        self.converted.extend(self.as_written.iter().map(convert));
        self.converted
    }
}

/// Exporters put bytes into wider types, floats included, so the type alone doesn't tell.
fn full(scalar: Scalar, highest: f32) -> f32 {
    match scalar {
        Scalar::F32 | Scalar::F64 if highest <= 2.0 => 1.0,
        Scalar::U8 => 255.0,
        _ if highest <= 256.0 => 255.0,
        _ => 65535.0,
    }
}
