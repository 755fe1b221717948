//! Vertices as the rows of a table, which is how PLY, OFF and the formats of scans have them.

mod colors;
mod positions;
mod rows;

use glam::{DVec3, Vec2, Vec3};

pub(super) use colors::{Colors, FullColor, has_fine_colors, srgb_channel};
pub(super) use positions::{Positions, Residues};
pub(super) use rows::VertexRows;

use super::{Error, limits};
use crate::scene::{Attributes, Column, MeshData, Points, Scalar, memory};

/// What one column of such a table is. The numbers are axes and channels.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Position(usize),
    Normal(usize),
    Color(usize),
    Uv(usize),
    Field(String),
}

/// A name that none of the others has.
pub(super) fn unused_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// A mesh's vertices while they are read.
pub(super) struct Vertices {
    pub positions: Positions,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    pub colors: Colors,
    pub fields: Vec<Column>,
}

impl Vertices {
    /// Fails if so many are past the limits, or wouldn't fit in memory.
    pub fn check_room(count: usize, fields: usize) -> Result<(), Error> {
        limits::VERTICES.check(count)?;
        limits::FIELDS.check(fields)?;
        Ok(memory::ensure(count * (20 + fields))?)
    }

    pub fn new(positions: Positions, colors: Colors, fields: Vec<Column>) -> Self {
        Self { positions, normals: Vec::new(), uvs: Vec::new(), colors, fields }
    }

    /// Takes all of a row but its fields. It has a value for each of the columns that `places` was made of.
    #[inline]
    pub fn push(&mut self, places: &Places, row: &[f64]) {
        let vector = |columns: [usize; 3]| DVec3::from_array(columns.map(|column| row[column]));
        self.positions.push(vector(places.position));
        self.normals.extend(places.normal.map(|columns| vector(columns).as_vec3()));
        self.uvs.extend(places.uv.map(|[u, v]| Vec2::new(row[u] as f32, (1.0 - row[v]) as f32)));
        for (channel, &column) in self.colors.channels.iter_mut().zip(&places.color) {
            channel.push(row[column]);
        }
    }

    /// `used` has the lists of those that are drawn. With none, each is a point.
    pub fn finish(self, used: &[&[u32]], full: FullColor) -> MeshData {
        let Self { positions, mut normals, uvs, colors, fields } = self;
        let ((offset, positions, residues), (colors, exact_colors)) = (positions.finish(used), colors.finish(full));
        // Gaussian splats and some scanners have columns for normals, and nothing in them.
        if normals.iter().all(|&normal| normal == Vec3::ZERO) {
            normals = Vec::new();
        }
        MeshData {
            points: Points::all(if used.iter().all(|list| list.is_empty()) { positions.len() } else { 0 }),
            attributes: Attributes::new(fields.into_iter().chain(residues).chain(exact_colors)),
            uvs: [uvs, Vec::new()],
            offset,
            positions,
            normals,
            colors,
            ..MeshData::default()
        }
    }
}

/// Which columns hold what.
pub(super) struct Places {
    pub position: [usize; 3],
    normal: Option<[usize; 3]>,
    uv: Option<[usize; 2]>,
    /// None, three, or four with alpha.
    pub color: Vec<usize>,
    pub fields: Vec<(usize, String)>,
}

impl Places {
    /// `None` if there is no position.
    pub fn of<'a>(columns: impl Iterator<Item = Option<&'a Meaning>> + Clone) -> Option<Self> {
        let place = |meaning: Meaning| columns.clone().position(|own| own == Some(&meaning));
        let three = |meaning: fn(usize) -> Meaning| Some([place(meaning(0))?, place(meaning(1))?, place(meaning(2))?]);
        let field = |(column, meaning): (usize, Option<&Meaning>)| match meaning? {
            Meaning::Field(name) => Some((column, name.clone())),
            _ => None,
        };
        Some(Self {
            position: three(Meaning::Position)?,
            normal: three(Meaning::Normal),
            uv: place(Meaning::Uv(0)).zip(place(Meaning::Uv(1))).map(Into::into),
            color: three(Meaning::Color)
                .map_or(Vec::new(), |rgb| rgb.into_iter().chain(place(Meaning::Color(3))).collect()),
            fields: columns.clone().enumerate().filter_map(field).collect(),
        })
    }

    /// For columns of these types.
    pub fn vertices(&self, positions: Positions, scalar_of: impl Fn(usize) -> Scalar) -> Vertices {
        let fields = self.fields.iter().map(|(column, name)| Column::new(name, scalar_of(*column))).collect();
        Vertices::new(positions, Colors::new(self.color.iter().map(|&column| scalar_of(column))), fields)
    }
}
