//! The GLB container, and data URIs.

use std::io::Write;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use bytes::Bytes;

use crate::formats::Error;

#[derive(Default)]
pub(super) struct Chunks {
    pub json: Bytes,
    pub binary: Option<Bytes>,
    /// With their headers.
    pub others: Vec<Bytes>,
}

pub(super) const VERSION_1: &str = "this is glTF 1.0, which raypick doesn't read: convert it to glTF 2.0";

pub(super) fn split(file: &Bytes) -> Result<Chunks, Error> {
    let cut = |expected: usize| {
        Error::new(format!("byte {}: the file is cut off: it should have {expected} bytes", file.len()))
    };
    let word = |at: usize| {
        file.get(at..)
            .and_then(|rest| rest.first_chunk())
            .map(|&word| u32::from_le_bytes(word) as usize)
            .ok_or_else(|| cut(at + 4))
    };
    match word(4)? {
        1 => return Err(Error::new(VERSION_1)),
        2 => {}
        version => return Err(Error::new(format!("byte 4: GLB version {version} is unknown"))),
    }
    let (stated, mut chunks, mut at) = (word(8)?, Chunks::default(), 12);
    while at == 12 || at + 8 <= stated.min(file.len()) {
        let end = at + 8 + word(at)?;
        if end > file.len() {
            return Err(cut(end.max(stated)));
        }
        match &file[at + 4..at + 8] {
            b"JSON" if at == 12 => chunks.json = file.slice(at + 8..end),
            _ if at == 12 => return Err(Error::new("byte 16: the first chunk is not JSON")),
            b"BIN\0" if chunks.binary.is_none() => chunks.binary = Some(file.slice(at + 8..end)),
            _ => chunks.others.push(file.slice(at..end)),
        }
        at = end;
    }
    if chunks.binary.is_none() && stated > file.len() + 8 { Err(cut(stated)) } else { Ok(chunks) }
}

pub(super) fn join(chunks: &Chunks, out: &mut dyn Write) -> Result<(), Error> {
    let padded = |bytes: &Bytes| bytes.len().next_multiple_of(4);
    let known =
        [Some((&chunks.json, b"JSON", b"   ")), chunks.binary.as_ref().map(|binary| (binary, b"BIN\0", b"\0\0\0"))];
    let total = 12
        + known
            .iter()
            .flatten()
            .map(|chunk| 8 + padded(chunk.0))
            .chain(chunks.others.iter().map(Bytes::len))
            .sum::<usize>();
    let total = u32::try_from(total).map_err(|_| Error::new("a GLB file holds at most 4 GiB: save as .gltf"))?;
    out.write_all([*b"glTF", 2_u32.to_le_bytes(), total.to_le_bytes()].as_flattened())?;
    for (bytes, kind, padding) in known.into_iter().flatten() {
        for part in [&(padded(bytes) as u32).to_le_bytes()[..], kind, bytes, &padding[..padded(bytes) - bytes.len()]] {
            out.write_all(part)?;
        }
    }
    Ok(chunks.others.iter().try_for_each(|chunk| out.write_all(chunk))?)
}

pub(super) fn is_data_uri(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(super) fn decode_data_uri(uri: &str) -> Result<Bytes, Error> {
    let (header, data) = uri.split_once(',').ok_or_else(|| Error::new("the data URI has no comma"))?;
    let unescaped = || percent_encoding::percent_decode_str(data);
    if !header.ends_with("base64") {
        return Ok(unescaped().collect());
    }
    let tidied = |_| BASE64.decode(unescaped().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>());
    BASE64
        .decode(data)
        .or_else(tidied)
        .map(Bytes::from)
        .map_err(|error| Error::new(format!("the data URI is damaged: {error}")))
}

pub(super) fn encode_data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64.encode(bytes))
}
