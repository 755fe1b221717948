use std::io::Write;

use glam::DVec3;

use super::FACET_BYTES;
use crate::formats::bake::{Baked, Coordinates, bake, numbers_in_order};
use crate::formats::output::Output;
use crate::formats::{Fault, limits, text};
use crate::scene::{Format, NodeId, Scene, Stage};

/// Binary, unless only ASCII can hold the coordinates' digits or an STL file's several solids.
pub(in crate::formats) fn write(scene: &Scene, output: &mut Output) -> Result<Vec<Option<NodeId>>, Fault> {
    let stage = Stage::new(scene.clone());
    limits::TRIANGLES.check(stage.triangle_count)?;
    let mut parts = bake(&stage);
    parts.retain(|part| !part.instance.mesh().triangles.is_empty());
    let several_solids = scene.format == Some(Format::Stl) && parts.len() > 1;
    let ascii = several_solids || !parts.iter().all(|part| part.fits_f32);
    let (progress, stem) = (output.progress, output.stem());
    output.model(|out| {
        if !ascii {
            out.write_all(format!("{:80}", "binary STL").as_bytes())?;
            out.write_all(&(stage.triangle_count as u32).to_le_bytes())?;
        }
        let mut written = 0;
        for solid in parts.chunks(if several_solids { 1 } else { usize::MAX }) {
            let name = if let [only] = solid { text::one_line(scene.name(only.instance.node)) } else { stem.clone() };
            // Readers look for keywords anywhere in a line.
            let name = name.replace(" facet normal ", "_facet_normal_");
            if ascii {
                writeln!(out, "solid {name}")?;
            }
            for facet in solid.iter().flat_map(facets) {
                written += 1;
                progress.step(written, || written as f64 / stage.triangle_count as f64)?;
                if ascii { write_ascii(out, facet) } else { write_binary(out, facet) }?;
            }
            if ascii {
                writeln!(out, "endsolid {name}")?;
            }
        }
        Ok(())
    })?;
    Ok(if several_solids { numbers_in_order(&stage, &parts) } else { vec![Some(NodeId(0)); scene.nodes.len()] })
}

/// The normal, then the corners.
fn facets<'a>(part: &'a Baked) -> impl Iterator<Item = [DVec3; 4]> + 'a {
    part.instance.mesh().triangles.iter().map(|&[a, b, c]| {
        let [a, b, c] =
            if part.instance.mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| part.instance.vertex(vertex));
        [(b - a).cross(c - a).normalize_or_zero(), a, b, c]
    })
}

fn write_binary(out: &mut dyn Write, facet: [DVec3; 4]) -> std::io::Result<()> {
    let mut bytes = [0; FACET_BYTES];
    let values = facet.into_iter().flat_map(|vector| vector.as_vec3().to_array());
    bytes.as_chunks_mut().0.iter_mut().zip(values).for_each(|(word, value)| *word = value.to_le_bytes());
    out.write_all(&bytes)
}

fn write_ascii(out: &mut dyn Write, [normal, corners @ ..]: [DVec3; 4]) -> std::io::Result<()> {
    let (normal, [a, b, c]) = (Coordinates(normal.as_vec3().as_dvec3()), corners.map(Coordinates));
    writeln!(out, "facet normal {normal}\n outer loop\n  vertex {a}\n  vertex {b}\n  vertex {c}\n endloop\nendfacet")
}
