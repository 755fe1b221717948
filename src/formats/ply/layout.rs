//! What each property of a PLY file is for. A save follows this, and writes back what the mesh has no place for.

use std::sync::Arc;

use super::header::{Element, Header, Scalar};
use crate::formats::Error;
use crate::formats::vertices::{FullColor, Meaning, unused_name};
use crate::scene::{Image, Memo, Packed};

pub(super) struct Layout {
    pub notes: Vec<Vec<u8>>,
    /// Each with its picture, unless that is missing or has no coordinates to go by.
    pub textures: Vec<(String, Option<Arc<Image>>)>,
    pub tables: Vec<Table>,
    pub full_color: FullColor,
    /// The vertices have none in the file: the mesh's are those of faces or of splats.
    pub has_derived_colors: bool,
}

impl Memo for Layout {}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Vertices,
    Faces,
    Strips,
    Edges,
    Other,
}

/// One element.
#[derive(Clone)]
pub(super) struct Table {
    pub name: String,
    pub kind: Kind,
    pub count: usize,
    pub cells: Vec<Cell>,
    /// Of faces: the number of the polygon in its first row.
    pub first_polygon: usize,
    /// Of edges that have kept values: the two vertices of each row.
    pub ends: Arc<[[u32; 2]]>,
}

/// One property.
#[derive(Clone)]
pub(super) struct Cell {
    pub name: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub list: Option<Scalar>,
    pub holds: Holds,
}

#[derive(Clone)]
pub(super) enum Holds {
    Vertex(Meaning),
    Corners,
    CornerUvs,
    TextureNumber,
    /// One of an edge's two vertices.
    End(usize),
    Kept(Arc<Kept>),
}

/// The values of a property that raypick only carries along.
#[derive(Default)]
pub(super) struct Kept {
    pub bits: Packed,
    /// Of a list: where each row's items end.
    pub ends: Packed,
    /// For a row that the file didn't have.
    pub absent: f64,
}

impl Kept {
    pub fn items(&self, row: usize) -> std::ops::Range<usize> {
        row.checked_sub(1).map_or(0, |before| self.ends.get(before) as usize)..self.ends.get(row) as usize
    }
}

impl Cell {
    pub fn meaning(&self) -> Option<&Meaning> {
        if let Holds::Vertex(meaning) = &self.holds { Some(meaning) } else { None }
    }

    pub fn is_kept(&self) -> bool {
        matches!(self.holds, Holds::Kept(_))
    }
}

const RGB: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];

impl Table {
    pub fn new(name: &str, kind: Kind, cells: Vec<Cell>) -> Self {
        Self { name: name.to_owned(), kind, count: 0, cells, first_polygon: 0, ends: Arc::default() }
    }

    /// One for each element, with nothing kept yet.
    pub fn all_of(header: &Header) -> Result<Vec<Self>, Error> {
        let mut tables: Vec<_> = header.elements.iter().map(|element| Self::of(element, header)).collect();
        let has_corner_uvs =
            |table: &Self| table.count > 0 && table.position(|holds| matches!(holds, Holds::CornerUvs)).is_some();
        let has_corner_uvs = tables.iter().any(has_corner_uvs);
        let vertices = tables.iter_mut().find(|table| table.name.eq_ignore_ascii_case("vertex"));
        vertices.ok_or_else(|| Error::new("the header has no \"vertex\" element"))?.claim_vertices(has_corner_uvs)?;
        Ok(tables)
    }

    fn of(element: &Element, header: &Header) -> Self {
        let cells = element.properties.iter().map(|property| Cell {
            name: property.name.clone(),
            scalar: property.scalar,
            list: property.list,
            holds: Holds::Kept(Arc::default()),
        });
        let mut table = Self { count: element.count, ..Self::new(&element.name, Kind::Other, cells.collect()) };
        match element.name.to_lowercase().as_str() {
            "face" => {
                table.kind = Kind::Faces;
                table.claim_corners();
                table.claim(&[["texcoord"]], true, |_| Holds::CornerUvs);
                if !header.textures.is_empty() {
                    table.claim(&[["texnumber"]], false, |_| Holds::TextureNumber);
                }
            }
            "tristrips" => {
                table.kind = Kind::Strips;
                table.claim_corners();
            }
            "edge" if table.claim(&[["vertex1", "vertex2"]], false, Holds::End) => table.kind = Kind::Edges,
            _ => {}
        }
        table
    }

    pub fn position(&self, test: impl Fn(&Holds) -> bool) -> Option<usize> {
        self.cells.iter().position(|cell| test(&cell.holds))
    }

    fn find<const N: usize>(&self, spellings: &[[&str; N]], is_list: bool) -> Option<Vec<usize>> {
        let position = |name: &&str| {
            self.cells.iter().position(|cell| cell.name.eq_ignore_ascii_case(name) && cell.list.is_some() == is_list)
        };
        spellings.iter().find_map(|names| names.iter().map(position).collect())
    }

    fn claim<const N: usize>(&mut self, spellings: &[[&str; N]], is_list: bool, holds: fn(usize) -> Holds) -> bool {
        let found = self.find(spellings, is_list).unwrap_or_default();
        for (index, &column) in found.iter().enumerate() {
            self.cells[column].holds = holds(index);
        }
        !found.is_empty()
    }

    /// None, three, or four with alpha.
    pub fn color_columns(&self) -> Vec<usize> {
        let alpha = self.find(&[["alpha"], ["a"], ["diffuse_alpha"]], false).unwrap_or_default();
        self.find(&RGB, false).map_or(Vec::new(), |rgb| [rgb, alpha].concat())
    }

    /// By one of its usual names, or else the only list of whole numbers.
    fn claim_corners(&mut self) {
        if !self.claim(&[["vertex_indices"], ["vertex_index"], ["vertex_idx"], ["indices"]], true, |_| Holds::Corners) {
            let mut lists = self.cells.iter_mut().filter(|cell| cell.list.is_some() && cell.scalar.is_whole());
            if let (Some(only), None) = (lists.next(), lists.next()) {
                only.holds = Holds::Corners;
            }
        }
    }

    fn claim_vertices(&mut self, has_corner_uvs: bool) -> Result<(), Error> {
        self.kind = Kind::Vertices;
        if !self.claim(&[["x", "y", "z"]], false, |axis| Holds::Vertex(Meaning::Position(axis))) {
            return Err(Error::new(if self.find(&[["packed_position"]], false).is_some() {
                "these are compressed Gaussian splats, which raypick doesn't read: export them as an uncompressed PLY"
            } else {
                "the vertex element lacks x, y or z"
            }));
        }
        let normals = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
        self.claim(&normals, false, |axis| Holds::Vertex(Meaning::Normal(axis)));
        if !has_corner_uvs {
            let uvs = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
            self.claim(&uvs, false, |axis| Holds::Vertex(Meaning::Uv(axis)));
        }
        for (channel, column) in self.color_columns().into_iter().enumerate() {
            self.cells[column].holds = Holds::Vertex(Meaning::Color(channel));
        }
        let mut names: Vec<String> = Vec::new();
        for cell in self.cells.iter_mut().filter(|cell| cell.is_kept() && cell.list.is_none()) {
            let name = unused_name(&cell.name, |name| names.iter().any(|known| known == name));
            cell.holds = Holds::Vertex(Meaning::Field(name.clone()));
            names.push(name);
        }
        Ok(())
    }
}
