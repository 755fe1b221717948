use std::fmt::Write as _;

use super::header::type_name;
use crate::formats::bake::{Baked, bake};
use crate::formats::output::Output;
use crate::formats::{Error, limits};
use crate::scene::{
    Column, MapKind, Mesh, NodeId, Scene, TextureMap, WHITE, linear_from_color, linear_from_srgb, srgb_from_linear,
};
use crate::world::Stage;

/// The colour texture, if the whole scene has one material and that has no other. PLY can name one.
pub(in crate::formats) fn sole_texture(scene: &Scene) -> Option<&TextureMap> {
    let mut slots = scene
        .subtrees(scene.roots())
        .filter_map(|(_, node)| node.model.as_ref())
        .flat_map(|model| model.materials.iter());
    let first = *slots.next()?;
    let material = scene
        .material(first)
        .filter(|material| material.each_map().count() == 1 && slots.all(|&other| other == first))?;
    material.map(MapKind::BaseColor).filter(|map| map.uv_set == 0)
}

/// Binary, little-endian, with all nodes in one mesh.
pub(in crate::formats) fn write(scene: &Scene, output: &mut Output) -> Result<Vec<Option<NodeId>>, Error> {
    let stage = Stage::new(scene.clone());
    let parts = bake(&stage)?;
    let total = |count: fn(&Mesh) -> usize| parts.iter().map(|part| count(part.instance.mesh())).sum::<usize>();
    let (vertices, faces, edges) =
        (total(|mesh| mesh.positions.len()), total(|mesh| mesh.polygon_count()), total(|mesh| mesh.lines.len()));
    limits::VERTICES.check(vertices)?;
    limits::TRIANGLES.check(stage.triangle_count)?;
    let texture = sole_texture(scene);
    let layout = VertexSchema {
        doubles: !parts.iter().all(|part| part.fits_f32),
        normals: total(|mesh| mesh.normals.len()) > 0,
        uvs: (total(|mesh| mesh.uvs[0].len()) > 0)
            .then(|| texture.map_or(glam::Affine2::IDENTITY, |map| map.transform)),
        colors: total(|mesh| mesh.colors.len()) > 0,
        columns: columns_of(&parts, output),
    };
    if layout.colors && has_fine_colors(&parts) {
        output.warnings.add("vertex colours are rounded to 8 bits a channel");
    }
    let long_lists = total(|mesh| mesh.polygons().filter(|&polygon| mesh.polygon(polygon).len() > 255).count()) > 0;
    let is_own_format = super::is_own_format(scene);
    let mut header = String::new();
    if let Some(map) = texture {
        _ = writeln!(header, "comment TextureFile {}", output.texture(&map.image, is_own_format)?);
    }
    _ = write!(header, "element vertex {vertices}\n{}", layout.properties());
    _ = writeln!(
        header,
        "element face {faces}\nproperty list {} uint vertex_indices",
        if long_lists { "uint" } else { "uchar" }
    );
    if edges > 0 {
        _ = writeln!(header, "element edge {edges}\nproperty uint vertex1\nproperty uint vertex2");
    }
    // For each part, its vertices in the order they are written, and the row of each.
    let mut next_row = 0..;
    let orders: Vec<_> = parts
        .iter()
        .map(|part| {
            let order = part.vertices_by_number();
            let mut rows = vec![0_u32; order.len()];
            for (&vertex, row) in order.iter().zip(&mut next_row) {
                rows[vertex as usize] = row;
            }
            (part, order, rows)
        })
        .collect();
    let progress = output.progress;
    output.model(|out| {
        out.write_all(b"ply\nformat binary_little_endian 1.0\n")?;
        scene.home.notes.iter().try_for_each(|note| out.write_all(note).and_then(|()| writeln!(out)))?;
        writeln!(out, "{header}end_header")?;
        let (mut row, mut written) = (Vec::new(), 0);
        let mut emit = |row: &mut Vec<u8>| {
            written += 1;
            progress.step(written, || written as f64 / (vertices + faces + edges) as f64)?;
            Ok::<_, Error>(out.write_all(row).map(|()| row.clear())?)
        };
        for (part, order, _) in &orders {
            let attributes = &part.instance.mesh().attributes;
            let (places, size): (Vec<_>, _) =
                (layout.columns.iter().map(|column| attributes.place_of(column)).collect(), attributes.row_size());
            for &vertex in order {
                layout.encode(part, vertex, &mut row);
                for (column, place) in layout.columns.iter().zip(&places) {
                    match place {
                        Some(place) => row.extend(&attributes.rows[vertex as usize * size..][place.clone()]),
                        None => row.resize(row.len() + column.scalar.size(), 0),
                    }
                }
                emit(&mut row)?;
            }
        }
        for (part, _, rows) in &orders {
            for corners in part.instance.mesh().polygons().map(|polygon| part.corners(polygon)) {
                row.extend(&(corners.len() as u32).to_le_bytes()[..if long_lists { 4 } else { 1 }]);
                for corner in corners {
                    row.extend(rows[corner as usize].to_le_bytes());
                }
                emit(&mut row)?;
            }
        }
        for (part, _, rows) in &orders {
            row.extend(
                part.instance.mesh().lines.as_flattened().iter().flat_map(|&end| rows[end as usize].to_le_bytes()),
            );
            emit(&mut row)?;
        }
        Ok(())
    })?;
    Ok(vec![Some(NodeId(0)); scene.nodes.len()])
}

/// Whether any colour lies between those that 8 bits of sRGB can hold.
fn has_fine_colors(parts: &[Baked]) -> bool {
    let mut is_held = vec![false; 1 << 16];
    for level in (0..=u8::MAX).map(|byte| linear_from_srgb(f32::from(byte) / 255.0) * 65535.0) {
        is_held[level.floor() as usize] = true;
        is_held[level.ceil().min(65535.0) as usize] = true;
    }
    let mut colors = parts.iter().flat_map(|part| &part.instance.mesh().colors);
    colors.any(|color| color[3] % 257 != 0 || color[..3].iter().any(|&channel| !is_held[usize::from(channel)]))
}

/// The further properties of all the meshes. A mesh that lacks one has zeros there.
fn columns_of(parts: &[Baked], output: &Output) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    for column in parts.iter().flat_map(|part| &part.instance.mesh().attributes.columns) {
        match columns.iter().find(|known| known.name == column.name) {
            None => columns.push(column.clone()),
            Some(known) if known == column => {}
            Some(_) => output.warnings.add(format!(
                "not saved: the vertex property {}, where it is a {}",
                column.name,
                type_name(column.scalar)
            )),
        }
    }
    columns
}

/// What a vertex row holds.
struct VertexSchema {
    doubles: bool,
    normals: bool,
    /// With the texture's transform, which is baked in.
    uvs: Option<glam::Affine2>,
    colors: bool,
    columns: Vec<Column>,
}

impl VertexSchema {
    fn properties(&self) -> String {
        let groups = [
            (true, if self.doubles { "double" } else { "float" }, "x y z"),
            (self.normals, "float", "nx ny nz"),
            (self.uvs.is_some(), "float", "s t"),
            (self.colors, "uchar", "red green blue alpha"),
        ];
        let present = groups.into_iter().filter(|(present, ..)| *present);
        let usual = present.flat_map(|(_, kind, names)| names.split(' ').map(move |name| (kind, name)));
        let further = self.columns.iter().map(|column| (type_name(column.scalar), column.name.as_str()));
        usual.chain(further).map(|(kind, name)| format!("property {kind} {name}\n")).collect()
    }

    fn encode(&self, part: &Baked, vertex: u32, row: &mut Vec<u8>) {
        let mesh = part.instance.mesh();
        for value in part.instance.vertex(vertex).to_array() {
            if self.doubles { row.extend(value.to_le_bytes()) } else { row.extend((value as f32).to_le_bytes()) }
        }
        if self.normals {
            row.extend(part.normal(vertex).unwrap_or_default().to_array().into_iter().flat_map(f32::to_le_bytes));
        }
        if let Some(transform) = self.uvs {
            let uv = transform.transform_point2(mesh.uvs[0].get(vertex as usize).copied().unwrap_or_default());
            row.extend([uv.x, 1.0 - uv.y].into_iter().flat_map(f32::to_le_bytes));
        }
        if self.colors {
            let color = linear_from_color(mesh.colors.get(vertex as usize).copied().unwrap_or(WHITE));
            row.extend(
                color
                    .truncate()
                    .map(srgb_from_linear)
                    .extend(color.w)
                    .to_array()
                    .map(|value| (value * 255.0).round() as u8),
            );
        }
    }
}
