//! Further values for each vertex, by name: a scan's intensity, a file's custom data. They follow their vertices through
//! every edit, and are saved in each format that has room for them.

use std::sync::Arc;

use serde_json::Value;

use crate::scene::Packed;
use crate::scene::property::as_typed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// A value's bits are those of a float, or a whole number with its sign extended.
impl Scalar {
    /// In bytes.
    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 4, 8][self as usize]
    }

    pub fn is_whole(self) -> bool {
        !matches!(self, Self::F32 | Self::F64)
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Those of the nearest value that the type has.
    #[inline]
    pub fn bits(self, value: f64) -> u64 {
        // A cast cuts the fraction off, and stops at the type's ends.
        let whole = value + (0.5 - f64::EPSILON / 4.0).copysign(value);
        match self {
            Self::I8 => whole as i8 as u64,
            Self::U8 => (whole as u8).into(),
            Self::I16 => whole as i16 as u64,
            Self::U16 => (whole as u16).into(),
            Self::I32 => whole as i32 as u64,
            Self::U32 => (whole as u32).into(),
            Self::I64 => whole as i64 as u64,
            Self::U64 => whole as u64,
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
        }
    }

    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            Self::U64 => bits as f64,
            _ => bits.cast_signed() as f64,
        }
    }

    /// The bits of the value in the low bytes of `word`.
    #[inline]
    pub fn extended(self, word: u64) -> u64 {
        let spare = 64 - 8 * self.size();
        if self.is_signed() { ((word << spare).cast_signed() >> spare).cast_unsigned() } else { word << spare >> spare }
    }

    /// Appends a value in little-endian order.
    #[inline]
    pub fn encode(self, bits: u64, out: &mut Vec<u8>) {
        out.extend_from_slice(&bits.to_le_bytes()[..self.size()]);
    }

    /// The smallest that has all whole numbers from one to the other.
    pub fn spanning(least: f64, most: f64) -> Self {
        let holds = |scalar: &Self| [least, most].iter().all(|&end| scalar.value(scalar.bits(end)) == end);
        [Self::U8, Self::I8, Self::U16, Self::I16, Self::I32, Self::U32].into_iter().find(holds).unwrap_or(Self::I64)
    }
}

/// What a stored number is multiplied by, and what is then added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub factor: f64,
    pub offset: f64,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Column {
    pub name: String,
    pub scalar: Scalar,
    pub scale: Option<Scale>,
    /// It is no field, but has the digits of a position or a colour that the mesh has no room for, for a save.
    pub is_hidden: bool,
    pub bits: Packed,
}

impl Column {
    pub fn new(name: impl Into<String>, scalar: Scalar) -> Self {
        Self { name: name.into(), scalar, scale: None, is_hidden: false, bits: Packed::default() }
    }

    /// The type for its values where there is no scale.
    pub fn plain_scalar(&self) -> Scalar {
        if self.scale.is_some() { Scalar::F64 } else { self.scalar }
    }

    /// For one that has no scale.
    #[inline]
    pub fn push(&mut self, value: f64) {
        self.bits.push(self.scalar.bits(value));
    }
}

/// Versions of a mesh share the columns.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Attributes {
    pub(crate) columns: Arc<[Column]>,
    /// Each vertex's row in them. Empty while that is its index.
    pub(crate) rows: Vec<u32>,
}

/// One column, as the vertices of one mesh have it.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub column: &'a Column,
    rows: &'a [u32],
}

impl<'a> Field<'a> {
    pub fn name(self) -> &'a str {
        &self.column.name
    }

    #[inline]
    pub fn bits(self, vertex: u32) -> u64 {
        self.column.bits.get(self.rows.get(vertex as usize).map_or(vertex, |row| *row) as usize)
    }

    #[inline]
    pub fn value(self, vertex: u32) -> f64 {
        let stored = self.column.scalar.value(self.bits(vertex));
        self.column.scale.map_or(stored, |Scale { factor, offset }| stored * factor + offset)
    }

    /// The bits of its value in another type and scale. Where those are its own, nothing is rounded.
    #[inline]
    pub fn bits_as(self, scalar: Scalar, scale: Option<Scale>, vertex: u32) -> u64 {
        if (scalar, scale) == (self.column.scalar, self.column.scale) {
            return self.bits(vertex);
        }
        let value = self.value(vertex);
        scalar.bits(scale.map_or(value, |Scale { factor, offset }| (value - offset) / factor))
    }

    /// With no more digits than its file has. What is no number is null.
    pub fn json(self, vertex: u32) -> Value {
        let (bits, value) = (self.bits(vertex), self.value(vertex));
        match self.column.scalar {
            _ if self.column.scale.is_some() => format!("{value:.14e}").parse().unwrap_or(value).into(),
            Scalar::F32 => as_typed(value as f32).into(),
            Scalar::F64 => value.into(),
            Scalar::U64 => bits.into(),
            _ => bits.cast_signed().into(),
        }
    }
}

impl Attributes {
    /// Each must have a value for every vertex.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    /// An empty column for each name, of a type that has the values of all.
    pub fn all_fields<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        for Field { column, .. } in sets.into_iter().flat_map(Self::fields) {
            match columns.iter_mut().find(|known| known.name == column.name) {
                Some(known) if (known.scalar, known.scale) == (column.scalar, column.scale) => {}
                Some(known) => *known = Column::new(&column.name, Scalar::F64),
                None => columns.push(Column { scale: column.scale, ..Column::new(&column.name, column.scalar) }),
            }
        }
        columns
    }

    fn all(&self, are_hidden: bool) -> impl Iterator<Item = Field<'_>> + Clone {
        let columns = self.columns.iter().filter(move |column| column.is_hidden == are_hidden);
        columns.map(|column| Field { column, rows: &self.rows })
    }

    pub fn fields(&self) -> impl Iterator<Item = Field<'_>> + Clone {
        self.all(false)
    }

    pub fn field(&self, name: &str) -> Option<Field<'_>> {
        self.fields().find(|field| field.name() == name)
    }

    pub fn hidden(&self, name: &str) -> Option<Field<'_>> {
        self.all(true).find(|field| field.name() == name)
    }

    /// Replaces the vertices by those listed.
    pub(crate) fn gather(&mut self, vertices: &[u32]) {
        if !self.columns.is_empty() {
            self.rows =
                vertices.iter().map(|&vertex| self.rows.get(vertex as usize).map_or(vertex, |row| *row)).collect();
        }
    }
}
