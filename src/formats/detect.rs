//! Tells a file's format from its content.

use bytes::Bytes;

use super::text::{self, Words};
use super::{Error, encoding, stl};
use crate::scene::Format;

/// How the formats that raypick doesn't read begin.
const FOREIGN: [(&[u8], &str); 12] = [
    (b"Kaydara FBX", "an FBX file"),
    (b"; FBX", "an FBX file"),
    (b"BLENDER", "a .blend file"),
    (b"\x28\xB5\x2F\xFD", "a compressed file, perhaps a .blend file"),
    (b"\x1F\x8B", "a gzip file, perhaps a .blend file (if it holds a model, unpack it)"),
    (b"ISO-10303", "a STEP file"),
    (b"#usda", "a USD file"),
    (b"PXR-USDC", "a USD file"),
    (b"\x89PNG", "a PNG image"),
    (b"\xFF\xD8\xFF", "a JPEG image"),
    (b"%PDF", "a PDF file"),
    (b"#VRML", "a VRML file"),
];

/// Returns the format, and the content with any UTF-16 turned into UTF-8. The extension only breaks ties.
pub(super) fn detect(bytes: &Bytes, extension: Option<Format>) -> Result<(Format, Bytes), Error> {
    if bytes.starts_with(b"glTF") && !text::is_text(bytes) {
        return Ok((Format::Glb, bytes.clone()));
    }
    if stl::has_binary_size(bytes) {
        return Ok((Format::Stl, bytes.clone()));
    }
    let content = encoding::to_narrow(bytes);
    let start = content.trim_ascii_start();
    refuse_lfs_pointer(start)?;
    let head = start[..start.len().min(4096)].to_ascii_lowercase();
    let holds = |word: &[u8]| memchr::memmem::find(&head, word).is_some();
    let foreign = |what: &str| {
        Err(Error::new(format!("this is {what}, which raypick doesn't read: export it as glTF (GLB), OBJ, STL or PLY")))
    };
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return foreign(what);
    }
    let is_text = text::is_text(start);
    let format = match Words(&head).next().unwrap_or_default() {
        _ if start.is_empty() => return Err(Error::new("the file is empty")),
        b"ply" => Format::Ply,
        [b'p', b'k', 3, 4, ..] | b"pk" if holds(b"3dmodel") || holds(b"content_types") || holds(b"_rels") => {
            return foreign("a 3MF file");
        }
        b"pk" if holds(b".usd") => return foreign("a USDZ (USD) file"),
        b"pk" if !is_text => {
            return Err(Error::new(
                "this is a ZIP archive: unpack it and open the model inside, or export a 3MF file as STL",
            ));
        }
        [b'<', ..] if is_text && holds(b"<collada") => return foreign("a COLLADA file"),
        [b'<', ..] if is_text => {
            return Err(Error::new("this is a web page (HTML) or XML, not a model: download the raw file instead"));
        }
        [b'{', ..] if is_text => Format::Gltf,
        _ if !is_text && stl::starts_with_ascii_facet(start) => Format::Stl,
        // Some exporters write the zero that ends a C string along with a name.
        _ if !is_text && text::lines(&head).filter(|(_, line)| is_vertex_line(line)).count() >= 3 => Format::Obj,
        _ if !is_text && (extension == Some(Format::Stl) || stl::could_be_binary(bytes)) => {
            return Ok((Format::Stl, bytes.clone()));
        }
        _ if !is_text => {
            return Err(Error::new("this is not a glTF, GLB, OBJ, STL or PLY file, or its start is damaged"));
        }
        word if word.starts_with(b"solid") || word == b"facet" => Format::Stl,
        _ if text::lines(start).any(|(_, line)| matches!(Words(line).next(), Some(b"v" | b"V"))) => Format::Obj,
        _ if text::lines(&head).any(|(_, line)| Words(line).next() == Some(b"newmtl")) => {
            return Err(Error::new("this is a material library (MTL): open the OBJ file that uses it"));
        }
        _ if extension == Some(Format::Obj) && head.starts_with(b"#") => Format::Obj,
        _ if holds(b"outer loop") => Format::Stl,
        _ => {
            return Err(Error::new(
                "this is not a glTF, GLB, OBJ, STL or PLY file, or it is cut off before its first vertex",
            ));
        }
    };
    Ok((format, content))
}

pub(super) fn refuse_lfs_pointer(bytes: &[u8]) -> Result<(), Error> {
    match bytes.starts_with(b"version ") && memchr::memmem::find(&bytes[..bytes.len().min(80)], b"git-lfs").is_some() {
        true => Err(Error::new("this is a Git LFS pointer, not the file itself: run `git lfs pull`")),
        false => Ok(()),
    }
}

fn is_vertex_line(line: &[u8]) -> bool {
    let mut words = Words(line);
    words.next() == Some(b"v") && words.numbers::<3>().is_ok()
}
