//! Further values for each vertex, by name: a scan's intensity, a file's custom data. They follow their vertices through
//! every edit, and are saved in each format that has room for them.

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

impl Scalar {
    /// In bytes.
    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 4, 8][self as usize]
    }

    /// Appends a value of this type in little-endian order.
    pub fn encode(self, value: f64, out: &mut Vec<u8>) {
        match self {
            Self::F32 => out.extend((value as f32).to_le_bytes()),
            Self::F64 => out.extend(value.to_le_bytes()),
            _ => out.extend(&(value as i64).to_le_bytes()[..self.size()]),
        }
    }

    /// The value that [`Self::encode`] gave these bytes for.
    pub fn decode(self, bytes: &[u8]) -> f64 {
        let mut padded = [0; 8];
        padded[..bytes.len()].copy_from_slice(bytes);
        let (bits, spare) = (u64::from_le_bytes(padded), 64 - 8 * self.size());
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => ((bits << spare).cast_signed() >> spare) as f64,
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => bits as f64,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub name: String,
    pub scalar: Scalar,
}

#[derive(Clone, Default)]
pub(crate) struct Attributes {
    pub columns: Vec<Column>,
    /// A row for each vertex, with its values in little-endian order.
    pub rows: Vec<u8>,
}

impl Attributes {
    pub fn row_size(&self) -> usize {
        self.columns.iter().map(|column| column.scalar.size()).sum()
    }

    /// Where a column's value is within a row.
    pub fn place_of(&self, wanted: &Column) -> Option<std::ops::Range<usize>> {
        let before = &self.columns[..self.columns.iter().position(|column| column == wanted)?];
        let start = before.iter().map(|column| column.scalar.size()).sum();
        Some(start..start + wanted.scalar.size())
    }

    /// A column's value for each vertex that is asked for.
    pub fn values(&self, column: &Column) -> impl Fn(usize) -> f64 {
        let (place, size, scalar) = (self.place_of(column).unwrap_or_default(), self.row_size(), column.scalar);
        move |vertex| scalar.decode(&self.rows[vertex * size..][place.clone()])
    }

    /// Replaces the rows by those listed.
    pub(super) fn gather(&mut self, vertices: &[u32]) {
        let size = self.row_size();
        self.rows = vertices.iter().flat_map(|&vertex| &self.rows[vertex as usize * size..][..size]).copied().collect();
    }
}
