//! Saves OBJ. A scene that was opened from one patches that file; any other is written anew.

mod libraries;
mod maps;
mod objects;
mod outline;
mod patch;
mod steps;
mod vertices;

use std::collections::BTreeSet;

use bytes::Bytes;
use objects::Writer;
use outline::Outline;

use crate::formats::disk::output::Output;
use crate::formats::meshes::bake::{Baked, bake, numbers_in_order};
use crate::formats::text::encoding::{self, Decoded};
use crate::formats::{Error, detect, limits, text};
use crate::scene::{MaterialId, NodeId, ObjSource, Owner, Scene, memory};
use crate::world::Stage;

pub(in crate::formats) fn write(scene: &Scene, output: &mut Output) -> Result<Vec<Option<NodeId>>, Error> {
    let stage = Stage::new(scene.clone());
    limits::TRIANGLES.check(stage.triangle_count)?;
    let parts = bake(&stage)?;
    limits::NODES.check(parts.len())?;
    let used = parts.iter().flat_map(|part| part.instance.model.materials.iter().flatten().copied());
    let used = used.chain(scene.made(Owner::Material).map(MaterialId::at)).collect();
    if let Some(source) = &scene.home.obj {
        return write_patched(&stage, source, &parts, &used, output);
    }
    let (libraries, progress) = (libraries::write(scene, &used, None, output)?, output.progress);
    output.model(|out| {
        let names = &libraries.names;
        let mut writer =
            Writer { out, progress, names, counts: [0; 3], material: Some(None), full_color: 1.0, line_end: "\n" };
        // A file of no geometry is known by its comment.
        writer.line(format_args!("# Wavefront OBJ"))?;
        if let Some(library) = &libraries.added {
            writer.line(format_args!("mtllib {library}"))?;
        }
        for part in &parts {
            writer.line(format_args!("o {}", text::one_line(&scene.label(part.instance.node))))?;
            writer.object(part)?;
        }
        Ok(())
    })?;
    Ok(numbers_in_order(&stage, &parts))
}

fn write_patched(
    stage: &Stage,
    source: &ObjSource,
    parts: &[Baked],
    used: &BTreeSet<MaterialId>,
    output: &mut Output,
) -> Result<Vec<Option<NodeId>>, Error> {
    let (scene, file) = (&stage.scene, &source.source.file);
    // The outline of the old text, and the new text, which may be twice as long where its numbers change.
    memory::ensure(file.len() * 7)?;
    let (decoded, is_edited) = (encoding::decode(file), !scene.same_content(&source.source.loaded));
    let keeps_encoding = !is_edited || can_keep_encoding(scene, file, &decoded, &output.stem());
    if !keeps_encoding {
        output.warnings.add(format!("the text is now UTF-8, since {} can't spell all of it", decoded.encoding.name()));
    }
    let libraries = libraries::write(scene, used, Some((source, &decoded, keeps_encoding)), output)?;
    if !is_edited && libraries.renamed.is_empty() {
        output.model(|out| Ok(out.write_all(file)?))?;
        return Ok(scene.all_nodes().map(|(id, _)| Some(id)).collect());
    }
    // With lines after them, the zeros that pad a file would make it look binary.
    let (outline, mut patched) = (Outline::of(text::unpadded(&decoded.utf8)), Vec::with_capacity(file.len()));
    let order = patch::write(scene, source, &outline, parts, &libraries, output.progress, &mut patched)?;
    let has_only_vertices = parts.is_empty() && !Outline::of(&patched).vertex_lines[0].is_empty();
    let encoded = keeps_encoding.then(|| decoded.encode(&String::from_utf8_lossy(&patched))).flatten();
    let mut bytes = Bytes::from(encoded.unwrap_or(patched));
    // The lines that the reader skips are kept, and once the vertices are gone they may pass for something else.
    if !detect::is_read_as(&bytes, "obj") {
        let cause = "what is left of the opened file doesn't look like OBJ";
        if !parts.is_empty() {
            return Err(Error::new(format!("raypick couldn't open it again, since {cause}: choose another format")));
        }
        output.warnings.add(format!("not saved: the lines that belong to no node, since {cause}"));
        bytes = Bytes::from_static(b"# Wavefront OBJ\n");
    } else if has_only_vertices {
        output.warnings.add("only the vertices that nothing used are left, and they will open as points");
    }
    output.model(|out| Ok(out.write_all(&bytes)?))?;
    Ok(numbers_in_order(stage, order))
}

/// Whether the file's encoding gives its own bytes back, and has the letters of every name that a save may write.
fn can_keep_encoding(scene: &Scene, file: &[u8], decoded: &Decoded, stem: &str) -> bool {
    let images = scene.materials.iter().flat_map(|material| material.maps.iter().flatten()).map(|map| &*map.image.name);
    let names =
        scene.all_nodes().map(|(_, node)| &*node.name).chain(scene.materials.iter().map(|material| material.name()));
    names.chain(images).chain([stem]).all(|name| decoded.encode(name).is_some())
        && decoded.encode(&decoded.text()).is_some_and(|bytes| bytes == file)
}
