//! Decides where each buffer and image goes: into the model, or into a file beside it.

use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::document::{Blob, Gltf};
use super::references::{Kind, PerKind};
use super::trim::{each_range, set_offset, span_of};
use super::unknown::Unknown;
use crate::formats::Error;
use crate::formats::disk::output::Output;
use crate::formats::gltf::container::{encode_data_uri, is_data_uri};
use crate::formats::gltf::extensions::is_fallback;
use crate::formats::gltf::json::Json;
use crate::scene::kind_of_image;

const URI_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Things stay where the opened file had them while its format stays. Returns a GLB's binary chunk.
pub(super) fn pack(
    document: &mut Gltf,
    as_glb: bool,
    was_glb: Option<bool>,
    unknown: &Unknown,
    output: &mut Output,
) -> Result<Option<Bytes>, Error> {
    let stays = |blob: &Blob| blob.in_base && was_glb == Some(as_glb);
    for index in 0..document.count(Kind::Image) {
        let Some(blob) = document.take_blob(Kind::Image, index) else { continue };
        if (!as_glb || stays(&blob)) && !output.embeds {
            bring_along(document.item(Kind::Image, index), &blob, output)?;
            continue;
        }
        if let Some(file) = &blob.file {
            output.note_outside(file);
        }
        let view = document.push_view(&blob.bytes);
        let image = document.item(Kind::Image, index);
        image.remove_at(&["uri"]);
        image["bufferView"] = view.into();
        image["mimeType"] = kind_of_image(&blob.bytes).0.into();
    }
    document.seal();
    let (mut merged, mut inline) = (Vec::new(), output.embeds);
    for index in 0..document.count(Kind::Buffer) {
        let Some(blob) = document.take_blob(Kind::Buffer, index) else { continue };
        let buffer = document.item(Kind::Buffer, index);
        let is_inline = is_data_uri(buffer.text("uri"));
        inline |= is_inline && blob.in_base;
        // Nothing else may share a fallback, and what an unknown extension reads must not move.
        let is_apart = is_fallback(buffer) || (index > 0 && blob.in_base && unknown.buffers.contains(&index));
        let keeps_uri = (stays(&blob) || is_apart) && buffer["uri"].is_string();
        if keeps_uri && (is_inline || (is_apart && output.embeds)) {
            if blob.changed || !is_inline {
                buffer["uri"] = encode_data_uri(&blob.bytes).into();
            }
        } else if keeps_uri && (!blob.changed || is_apart) && !output.embeds {
            bring_along(buffer, &blob, output)?;
        } else {
            merged.push((index, blob.bytes));
        }
    }
    let Some((index, bytes)) = merge(document, merged, as_glb) else { return Ok(None) };
    let uri = match (as_glb, inline) {
        (true, _) => None,
        (_, true) => Some(encode_data_uri(&bytes)),
        _ => Some(escaped(&output.side_file(&format!("{}.bin", output.stem()), &bytes)?)),
    };
    document.item(Kind::Buffer, index).set_at(&["uri"], uri.map(Value::from));
    Ok(as_glb.then_some(bytes))
}

pub(super) fn escaped(name: &str) -> String {
    utf8_percent_encode(name, URI_ESCAPES).to_string()
}

/// Makes sure that the saved model finds a side file, keeping its URI if it can.
fn bring_along(item: &mut Value, blob: &Blob, output: &mut Output) -> Result<(), Error> {
    let uri = item.text("uri");
    let wanted = percent_decode_str(uri).decode_utf8_lossy().into_owned();
    let written = match &blob.file {
        Some(picture) => output.picture((uri, &wanted), picture, blob.in_base)?,
        None if output.reuse(uri, &blob.bytes, blob.in_base) => None,
        None => Some(output.side_file(&wanted, &blob.bytes)?),
    };
    if let Some(name) = written.filter(|name| *name != wanted.replace('\\', "/")) {
        item["uri"] = escaped(&name).into();
    }
    Ok(())
}

/// Joins buffers into the first of them, which a GLB wants first of all. Returns its index and its bytes.
fn merge(document: &mut Gltf, parts: Vec<(usize, Bytes)>, to_front: bool) -> Option<(usize, Bytes)> {
    let (first, mut bytes) = parts.first().cloned()?;
    let count = document.count(Kind::Buffer);
    let mut offsets = vec![None; count];
    offsets[first] = Some(0);
    if parts.len() > 1 {
        let mut joined = Vec::with_capacity(parts.iter().map(|(_, part)| part.len() + 8).sum());
        for (index, part) in &parts {
            joined.resize(joined.len().next_multiple_of(8), 0);
            offsets[*index] = Some(joined.len());
            joined.extend_from_slice(part);
        }
        bytes = joined.into();
        document.item(Kind::Buffer, first)["byteLength"] = bytes.len().into();
    }
    let place = if to_front { 0 } else { first };
    if parts.len() > 1 || place != first {
        for view in Kind::View.of_mut(&mut document.json) {
            each_range(view, |range| {
                if let Some((span, offset)) =
                    span_of(range).and_then(|(buffer, span)| Some((span, (*offsets.get(buffer)?)?)))
                {
                    set_offset(range, span.start + offset);
                }
            });
        }
        let mut free = (0..).filter(|&index| index != place);
        let mut new_indices: PerKind<Option<Vec<_>>> = Default::default();
        new_indices[Kind::Buffer as usize] =
            Some(offsets.iter().map(|offset| offset.map(|_| place).or_else(|| free.next())).collect());
        document.renumber(&new_indices);
    }
    Some((place, bytes))
}
