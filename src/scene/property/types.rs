//! What values a property takes.

use serde_json::{Value, json};

use crate::scene::linear_from_srgb;

#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub min: f64,
    pub max: f64,
    is_excepted: fn(f64) -> bool,
    words: &'static str,
}

impl Range {
    pub(super) const fn closed(min: f64, max: f64, words: &'static str) -> Self {
        Self { min, max, is_excepted: |_| false, words }
    }

    pub(super) const fn except(self, is_excepted: fn(f64) -> bool) -> Self {
        Self { is_excepted, ..self }
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.min..=self.max).contains(&value) && !(self.is_excepted)(value)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Type {
    Text,
    Flag,
    /// An extension that says all by being there.
    Switch,
    Choice(&'static [&'static str]),
    /// One of OpenGL's constants.
    Code(&'static [u64]),
    Whole,
    Number(Range),
    /// In radians.
    Angle(Range),
    /// With its length.
    Vector(usize, Range),
    /// Linear, with or without alpha.
    Color(usize, Range),
    Quaternion,
    Matrix,
    /// One number for each morph target.
    Weights,
    /// A slot that names a texture. It can be cleared, and has the `*` properties.
    Texture,
}

/// Other glTF readers hold numbers in f32.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| number.abs() <= f32::MAX.into())
}

pub(crate) fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(number).collect()
}

/// The number with the fewest digits that is this one in f32.
pub(crate) fn as_typed(value: f32) -> f64 {
    value.to_string().parse().unwrap_or_default()
}

impl Type {
    /// The value as it is stored, or else what is expected. `current` gives a colour its alpha.
    pub(in crate::scene) fn accept(self, value: &Value, current: &Value) -> Result<Value, String> {
        let value = match (self, value) {
            (Self::Color(length, _), Value::String(text)) => hex_color(text, length, current).unwrap_or_default(),
            (Self::Switch, Value::Bool(true)) => json!({}),
            (Self::Whole | Self::Code(_), _) => whole(value).into(),
            _ => value.clone(),
        };
        if self.holds(&value) { Ok(value) } else { Err(self.expected()) }
    }

    fn holds(self, value: &Value) -> bool {
        let list = numbers(value).unwrap_or_default();
        match self {
            Self::Text => value.is_string(),
            Self::Flag => value.is_boolean(),
            Self::Switch => value.as_object().is_some_and(|members| members.is_empty()),
            Self::Choice(words) => words.iter().any(|word| value == word),
            Self::Code(codes) => codes.iter().any(|code| value == code),
            Self::Whole => value.is_u64(),
            Self::Number(range) | Self::Angle(range) => number(value).is_some_and(|number| range.contains(number)),
            Self::Vector(length, range) | Self::Color(length, range) => {
                list.len() == length && list.iter().all(|&number| range.contains(number))
            }
            // People type 0.707.
            Self::Quaternion => {
                list.len() == 4 && (list.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() < 0.01
            }
            Self::Matrix => list.len() == 16 && [list[3], list[7], list[11], list[15]] == [0.0, 0.0, 0.0, 1.0],
            Self::Weights => !list.is_empty(),
            Self::Texture => false,
        }
    }

    fn expected(self) -> String {
        match self {
            Self::Text => "text, in double quotes".into(),
            Self::Flag => "true or false".into(),
            Self::Switch => "{} or true".into(),
            Self::Choice(words) => format!("one of {}", json!(words)),
            Self::Code(codes) => format!("one of {}", json!(codes)),
            Self::Whole => "a whole number of 0 or more".into(),
            Self::Number(range) => format!("a number {}", range.words),
            Self::Angle(range) => format!("an angle {}, in radians", range.words),
            Self::Vector(length, range) => format!("a list of {length} numbers {}", range.words),
            Self::Color(length, range) => format!("#RRGGBB, or a list of {length} numbers {}", range.words),
            Self::Quaternion => "a quaternion: a list of 4 numbers from -1 to 1, whose length is 1".into(),
            Self::Matrix => "a list of 16 numbers, column by column, whose last row is 0, 0, 0, 1".into(),
            Self::Weights => "a list with a number for each morph target".into(),
            Self::Texture => "an object of the slot's own properties".into(),
        }
    }
}

fn whole(value: &Value) -> Option<u64> {
    value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..4e9).contains(number)).map(|number| number as u64)
}

fn hex_color(text: &str, length: usize, current: &Value) -> Option<Value> {
    let digits =
        text.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    let [_, channels @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    let linear = channels.map(|byte| json!(as_typed(linear_from_srgb(f32::from(byte) / 255.0))));
    let alpha = if current[3].is_number() { current[3].clone() } else { json!(1) };
    Some(linear.into_iter().chain([alpha]).take(length).collect())
}
