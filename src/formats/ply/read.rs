use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::colors::Colors;
use super::header::{Element, Header, Property, Scalar};
use super::rows::Rows;
use crate::formats::images::ImageBudget;
use crate::formats::{Error, Reading, TOO_FEW_CORNERS, limits};
use crate::geom::Aabb;
use crate::scene::{
    Attributes, Color, Column, Home, MapKind, Material, MeshData, Model, Node, Provenance, SceneData, TextureMap,
    memory,
};

pub(in crate::formats) fn read(bytes: &[u8], reading: &Reading) -> Result<SceneData, Error> {
    let header = Header::read(bytes)?;
    read_body(Rows::new(bytes, &header, reading), &header, reading).or_else(|error| {
        // Going by lines names a damaged row, but the format lets a row break anywhere.
        let unlined = Rows::new(bytes, &header, reading).ignoring_lines().ok_or_else(|| error.clone())?;
        read_body(unlined, &header, reading).map_err(|_| error)
    })
}

fn read_body(mut rows: Rows, header: &Header, reading: &Reading) -> Result<SceneData, Error> {
    let vertex_element = header.elements.iter().position(|element| element.name == "vertex");
    let vertex_element = vertex_element.ok_or_else(|| Error::new("the header has no \"vertex\" element"))?;
    let vertex_count = header.elements[vertex_element].count;
    limits::VERTICES.check(vertex_count)?;
    memory::ensure(header.elements.iter().map(memory_for).fold(0, usize::saturating_add))?;
    let (mut positions, mut data, mut faces) = (Vec::new(), MeshData::default(), Faces::default());
    let (mut lines, mut unkept) = (Vec::new(), Vec::new());
    for (index, element) in header.elements.iter().enumerate() {
        let mut columns = Columns { element, used: vec![false; element.properties.len()] };
        match element.name.as_str() {
            _ if index == vertex_element => (positions, data) = read_vertices(&mut rows, &mut columns)?,
            _ if element.count == 0 => continue,
            "face" | "tristrips" => faces.read(&mut rows, &mut columns, vertex_count, reading)?,
            "edge" if let Some(ends) = columns.find(&[["vertex1", "vertex2"]]) => rows.each(element, |row| {
                lines.push([
                    vertex_index(row.values[ends[0]], vertex_count)?,
                    vertex_index(row.values[ends[1]], vertex_count)?,
                ]);
                Ok(())
            })?,
            _ => rows.each(element, |_| Ok(()))?,
        }
        let unused: Vec<_> = element
            .properties
            .iter()
            .zip(columns.used)
            .filter(|(_, used)| !used)
            .map(|(property, _)| property.name.as_str())
            .collect();
        unkept
            .extend((!unused.is_empty()).then(|| format!("the PLY {} properties {}", element.name, unused.join(", "))));
    }
    rows.finish()?;
    // A stray vertex at the origin must not cost survey coordinates their offset.
    let mut used = vec![faces.corners.is_empty() && lines.is_empty(); positions.len()];
    for list in [&faces.corners[..], lines.as_flattened()] {
        for &vertex in list {
            used[vertex as usize] = true;
        }
    }
    let drawn = positions.iter().zip(used).filter(|(position, used)| *used && position.is_finite());
    data.offset = MeshData::offset_for(Aabb::around(drawn.map(|(position, _)| *position)));
    data.positions = positions.into_iter().map(|position| (position - data.offset).as_vec3()).collect();
    data.positions.shrink_to_fit();
    data.lines = lines;
    faces.add_to(&mut data, header.textures.len());
    if data.triangles.is_empty() && data.lines.is_empty() {
        data.points = (0..data.positions.len() as u32).collect();
    }
    let home = Arc::new(Home { notes: header.notes.clone(), ..Home::default() });
    let mut scene = SceneData { unkept: Arc::new(unkept), home, ..SceneData::default() };
    let images = ImageBudget::default();
    let mut textured = |name: &String| {
        let image = images.load(&reading.side_files, name, &reading.warnings)?;
        let mut material = Material::plain(Vec3::ONE);
        material.maps[MapKind::BaseColor as usize] = Some(TextureMap::of(image));
        Some(scene.add_material(reading.stand_in_name(), material, Provenance::New))
    };
    let mut materials: Vec<_> =
        header.textures.iter().map(|name| (!data.uvs[0].is_empty()).then(|| textured(name)).flatten()).collect();
    materials.resize(materials.len().max(1), None);
    let model = (!data.positions.is_empty()).then(|| Model::new(reading.finish_mesh(data), materials));
    scene.add_node(Node { model, ..Node::named(reading.stand_in_name()) });
    Ok(scene)
}

/// About how many bytes reading an element takes, if its faces are triangles.
fn memory_for(element: &Element) -> usize {
    let each = match element.name.as_str() {
        "vertex" => 30 + 4 * element.properties.len(),
        "face" | "edge" => 28,
        _ => 0,
    };
    element.count.saturating_mul(each)
}

/// Finds properties by name, and remembers which were asked for.
struct Columns<'a> {
    element: &'a Element,
    used: Vec<bool>,
}

impl<'a> Columns<'a> {
    fn find_as<const N: usize>(&mut self, spellings: &[[&str; N]], list: bool) -> Option<[usize; N]> {
        let position = |name: &&str| {
            self.element
                .properties
                .iter()
                .position(|property| property.name == *name && property.list.is_some() == list)
        };
        let found: [usize; N] = spellings
            .iter()
            .find_map(|names| names.iter().map(position).collect::<Option<Vec<_>>>()?.try_into().ok())?;
        for &column in &found {
            self.used[column] = true;
        }
        Some(found)
    }

    fn find<const N: usize>(&mut self, spellings: &[[&str; N]]) -> Option<[usize; N]> {
        self.find_as(spellings, false)
    }

    fn colors(&mut self) -> Option<Colors> {
        let rgb =
            self.find(&[["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]])?;
        let alpha = self.find(&[["alpha"], ["a"], ["diffuse_alpha"]]);
        Some(Colors::new(self.element, rgb, alpha.map(|[column]| column)))
    }

    /// The numbers that nothing has asked for. Rows are read as f64, which would blur those of 64 bits.
    fn rest(&mut self) -> Vec<(usize, &'a Property)> {
        let is_plain =
            |property: &Property| property.list.is_none() && !matches!(property.scalar, Scalar::I64 | Scalar::U64);
        let properties = self.element.properties.iter().enumerate();
        let rest: Vec<_> = properties.filter(|&(column, property)| !self.used[column] && is_plain(property)).collect();
        for &(column, _) in &rest {
            self.used[column] = true;
        }
        rest
    }

    /// By one of its usual names, or else the only list of whole numbers.
    fn corner_list(&mut self) -> Option<usize> {
        let named = self.find_as(&[["vertex_indices"], ["vertex_index"], ["vertex_idx"], ["indices"]], true);
        let is_whole = |property: &&Property| !matches!(property.scalar, Scalar::F32 | Scalar::F64);
        let mut lists = self.element.properties.iter().filter(|property| property.list.is_some()).filter(is_whole);
        let only = lists.next().filter(|_| lists.next().is_none());
        named.or_else(|| self.find_as(&[[&only?.name]], true)).map(|[column]| column)
    }
}

/// The positions, and a mesh with all else.
fn read_vertices(rows: &mut Rows, columns: &mut Columns) -> Result<(Vec<DVec3>, MeshData), Error> {
    let element = columns.element;
    let xyz = columns.find(&[["x", "y", "z"]]).ok_or_else(|| Error::new("the vertex element lacks x, y or z"))?;
    let normal = columns.find(&[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]);
    let uv = columns.find(&[["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]]);
    let mut colors = columns.colors();
    let room = |is_there: bool| if is_there { element.count } else { 0 };
    let mut positions = Vec::with_capacity(element.count);
    let (mut normals, mut uvs) = (Vec::with_capacity(room(normal.is_some())), Vec::with_capacity(room(uv.is_some())));
    let further = columns.rest();
    let column =
        |(_, property): &(usize, &Property)| Column { name: property.written_name.clone(), scalar: property.scalar };
    let mut attributes = Attributes { columns: further.iter().map(column).collect(), rows: Vec::new() };
    attributes.rows.reserve_exact(element.count * attributes.row_size());
    rows.each(element, |row| {
        let vector = |[x, y, z]: [usize; 3]| DVec3::new(row.values[x], row.values[y], row.values[z]);
        positions.push(vector(xyz));
        normals.extend(normal.map(|columns| vector(columns).as_vec3()));
        uvs.extend(uv.map(|[u, v]| Vec2::new(row.values[u] as f32, (1.0 - row.values[v]) as f32)));
        if let Some(colors) = &mut colors {
            colors.push(row);
        }
        for (column, property) in &further {
            property.scalar.encode(row.values[*column], &mut attributes.rows);
        }
        Ok(())
    })?;
    let colors = colors.map(Colors::finish).unwrap_or_default();
    Ok((positions, MeshData { normals, uvs: [uvs, Vec::new()], colors, attributes, ..MeshData::default() }))
}

#[inline]
fn vertex_index(value: f64, count: usize) -> Result<u32, Error> {
    let index = value as u32;
    if f64::from(index) == value && (index as usize) < count {
        Ok(index)
    } else {
        Err(Error::new(format!("index {value} is out of range: there are {count} vertices")))
    }
}

/// The faces as read. They may come before the vertices that triangulating needs.
#[derive(Default)]
struct Faces {
    corners: Vec<u32>,
    sizes: Vec<u32>,
    /// For each corner.
    uvs: Vec<Vec2>,
    /// For each face.
    colors: Vec<Color>,
    textures: Vec<u32>,
}

impl Faces {
    fn read(
        &mut self,
        rows: &mut Rows,
        columns: &mut Columns,
        vertex_count: usize,
        reading: &Reading,
    ) -> Result<(), Error> {
        let element = columns.element;
        let list = columns
            .corner_list()
            .ok_or_else(|| Error::new(format!("the {} element has no list of vertex_indices", element.name)))?;
        let (uv, texture, mut colors) =
            (columns.find_as(&[["texcoord"]], true), columns.find(&[["texnumber"]]), columns.colors());
        let (is_strip, mut too_small) = (element.name == "tristrips", 0);
        limits::TRIANGLES.check(element.count)?;
        self.corners.reserve_exact(element.count * 3);
        self.sizes.reserve_exact(element.count);
        rows.each(element, |row| {
            let indices = &row.lists[list];
            if is_strip {
                return self.push_strips(indices, vertex_count);
            }
            limits::CORNERS.check(indices.len())?;
            if indices.len() < 3 {
                too_small += 1;
                self.corners.extend([vertex_index(indices.first().copied().unwrap_or(0.0), vertex_count)?; 3]);
            } else {
                indices
                    .iter()
                    .try_for_each(|&index| vertex_index(index, vertex_count).map(|index| self.corners.push(index)))?;
            }
            self.sizes.push(indices.len().max(3) as u32);
            if let Some([column]) = uv {
                self.uvs.extend(
                    row.lists[column].as_chunks().0.iter().map(|&[u, v]| Vec2::new(u as f32, (1.0 - v) as f32)),
                );
                self.uvs.resize(self.corners.len(), Vec2::ZERO);
            }
            if let Some(colors) = &mut colors {
                colors.push(row);
            }
            self.textures.extend(texture.map(|[column]| row.values[column] as u32));
            Ok(())
        })?;
        self.colors.extend(colors.map(Colors::finish).unwrap_or_default());
        reading.warnings.add_times(too_small, TOO_FEW_CORNERS);
        limits::TRIANGLES.check(self.corners.len() - 2 * self.sizes.len())
    }

    fn push_strips(&mut self, indices: &[f64], vertex_count: usize) -> Result<(), Error> {
        for (step, corners) in indices.split(|&index| index == -1.0).flat_map(|strip| strip.windows(3).enumerate()) {
            for corner in if step % 2 == 0 { [0, 1, 2] } else { [1, 0, 2] } {
                self.corners.push(vertex_index(corners[corner], vertex_count)?);
            }
            self.sizes.push(3);
        }
        Ok(())
    }

    fn add_to(mut self, data: &mut MeshData, texture_count: usize) {
        if !self.uvs.is_empty() || !self.colors.is_empty() {
            self.split_vertices(data);
        }
        data.triangles.reserve(self.corners.len() - 2 * self.sizes.len());
        let mut rest = &self.corners[..];
        for (face, &size) in self.sizes.iter().enumerate() {
            if let Some(&texture) = self.textures.get(face) {
                data.triangle_slots
                    .start(data.triangles.len(), if (texture as usize) < texture_count { texture } else { 0 });
            }
            let corners;
            (corners, rest) = rest.split_at(size as usize);
            data.push_polygon(corners);
        }
    }

    /// Gives each vertex a copy for every further colour or texture coordinate that its faces want there.
    fn split_vertices(&mut self, data: &mut MeshData) {
        // Where the vertices have colours of their own, those win.
        let use_colors = data.colors.is_empty() && !self.colors.is_empty();
        let mut sources: Vec<_> = (0..data.positions.len() as u32).collect();
        let (mut looks, mut copies) = (vec![None; sources.len()], FxHashMap::default());
        let faces = self.sizes.iter().enumerate().flat_map(|(face, &size)| std::iter::repeat_n(face, size as usize));
        for ((index, corner), face) in self.corners.iter_mut().enumerate().zip(faces) {
            let color = self.colors.get(face).copied().filter(|_| use_colors).unwrap_or(crate::scene::WHITE);
            let look = (self.uvs.get(index).copied().unwrap_or_default().to_array().map(f32::to_bits), color);
            if *looks[*corner as usize].get_or_insert(look) != look {
                *corner = *copies.entry((*corner, look)).or_insert_with(|| {
                    sources.push(*corner);
                    looks.push(Some(look));
                    sources.len() as u32 - 1
                });
            }
        }
        data.gather_vertices(&sources);
        let looks = looks.into_iter().map(|look| look.unwrap_or(([0; 2], crate::scene::WHITE)));
        if !self.uvs.is_empty() {
            data.uvs[0] = looks.clone().map(|(uv, _)| Vec2::from_array(uv.map(f32::from_bits))).collect();
        }
        if use_colors {
            data.colors = looks.map(|(_, color)| color).collect();
        }
    }
}
