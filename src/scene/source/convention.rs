//! The unit and the axes that a file's coordinates are in, as far as it says.

use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Convention {
    /// In metres.
    pub unit: Option<f64>,
    /// The directions of right, up and the front, as columns.
    pub axes: Option<DMat3>,
}

/// Each in metres, with its symbol.
const UNITS: [(f64, &str); 11] = [
    (1e-6, "µm"),
    (1e-3, "mm"),
    (1e-2, "cm"),
    (0.1, "dm"),
    (1.0, "m"),
    (1e3, "km"),
    (0.0254, "in"),
    (0.3048, "ft"),
    (1200.0 / 3937.0, "ftUS"),
    (0.9144, "yd"),
    (1609.344, "mi"),
];

impl Convention {
    pub const UNKNOWN: Self = Self { unit: None, axes: None };
    pub const GLTF: Self = Self { unit: Some(1.0), axes: Some(DMat3::IDENTITY) };

    pub const fn z_up(unit: Option<f64>) -> Self {
        Self { unit, axes: Some(DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::new(0.0, -1.0, 0.0))) }
    }

    pub fn up(&self) -> Option<DVec3> {
        self.axes.map(|axes| axes.y_axis)
    }

    pub fn up_name(&self) -> Option<&'static str> {
        let up = self.up()?;
        Some([["-x", "x"], ["-y", "y"], ["-z", "z"]][up.abs().max_position()][usize::from(up.element_sum() > 0.0)])
    }

    /// Its symbol, or else how many metres it is.
    pub fn unit_name(&self) -> Option<String> {
        self.symbol().map(Into::into).or(self.unit.map(|metres| format!("{} m", metres as f32)))
    }

    /// Such as "mm".
    pub fn symbol(&self) -> Option<&'static str> {
        let unit = self.unit?;
        UNITS.iter().find(|(metres, _)| (unit / metres - 1.0).abs() < 5e-7).map(|(_, symbol)| *symbol)
    }

    /// A length, an area or a volume, by its number of dimensions, with the unit's symbol if there is one.
    pub fn with_unit(&self, figure: String, dimensions: usize) -> String {
        self.symbol().map_or(figure.clone(), |symbol| format!("{figure} {symbol}{}", ["", "²", "³"][dimensions - 1]))
    }

    /// The factor and the turn that take coordinates into another, each where both sides are known.
    pub fn change_to(&self, other: &Self) -> (f64, DMat3) {
        let factor = self.unit.zip(other.unit).map_or(1.0, |(from, to)| from / to);
        (factor, self.axes.zip(other.axes).map_or(DMat3::IDENTITY, |(from, to)| to * from.transpose()))
    }
}

/// A new scene is a glTF that isn't saved yet.
impl Default for Convention {
    fn default() -> Self {
        Self::GLTF
    }
}
