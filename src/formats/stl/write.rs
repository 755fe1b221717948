use std::io::Write;

use glam::DVec3;

use super::FACET_BYTES;
use crate::formats::disk::output::Output;
use crate::formats::meshes::bake::{Baked, Coordinates, bake, numbers_in_order};
use crate::formats::{Error, limits, text};
use crate::scene::{NodeId, Scene};
use crate::world::Stage;

/// Binary, unless only ASCII can hold the coordinates' digits or an STL file's several solids.
pub(in crate::formats) fn write(scene: &Scene, output: &mut Output) -> Result<Vec<Option<NodeId>>, Error> {
    let stage = Stage::new(scene.clone());
    limits::TRIANGLES.check(stage.triangle_count)?;
    let mut parts = bake(&stage)?;
    parts.retain(|part| !part.instance.mesh().triangles.is_empty());
    let several_solids = super::keeps_solids(scene) && parts.len() > 1;
    if several_solids {
        limits::NODES.check(parts.len())?;
    }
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
            for (part, corners) in solid.iter().flat_map(facets) {
                written += 1;
                progress.step(written, || written as f64 / stage.triangle_count as f64)?;
                let [a, b, c] = corners.map(|corner| part.instance.vertex(corner));
                let normal = (b - a).cross(c - a).normalize_or_zero();
                if ascii {
                    write_ascii(out, normal, corners.map(|corner| part.coordinates(corner)))?
                } else {
                    write_binary(out, [normal, a, b, c])?
                }
            }
            if ascii {
                writeln!(out, "endsolid {name}")?;
            }
        }
        Ok(())
    })?;
    Ok(if several_solids { numbers_in_order(&stage, &parts) } else { vec![Some(NodeId(0)); scene.nodes.len()] })
}

fn write_binary(out: &mut dyn Write, facet: [DVec3; 4]) -> std::io::Result<()> {
    let mut bytes = [0; FACET_BYTES];
    let values = facet.into_iter().flat_map(|vector| vector.as_vec3().to_array());
    for (word, value) in bytes.as_chunks_mut().0.iter_mut().zip(values) {
        *word = value.to_le_bytes();
    }
    out.write_all(&bytes)
}

fn facets<'a>(part: &'a Baked) -> impl Iterator<Item = (&'a Baked<'a>, [u32; 3])> {
    let wound = |&[a, b, c]: &[u32; 3]| if part.instance.mirrored { [a, c, b] } else { [a, b, c] };
    part.instance.mesh().triangles.iter().map(wound).map(move |corners| (part, corners))
}

fn write_ascii(out: &mut dyn Write, normal: DVec3, [a, b, c]: [Coordinates; 3]) -> std::io::Result<()> {
    let normal = Coordinates::Narrow(normal.as_vec3());
    writeln!(out, "facet normal {normal}\n outer loop\n  vertex {a}\n  vertex {b}\n  vertex {c}\n endloop\nendfacet")
}
