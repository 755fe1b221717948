//! LAZ: a file's points in chunks, each of which is compressed on its own.

use std::io::{Seek, SeekFrom};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{LazItem, LazItemRecordBuilder, LazItemType, LazVlr};

use super::envelope::{Envelope, LASZIP};
use super::slots::Slots;
use crate::formats::{Error, Located, WINDOW};
use crate::scene::{FileContent, contain_panic, memory};

const CUT_OFF: &str = "the table of its compressed chunks is missing: the file is cut off";

/// What a point of this file is made of.
pub(super) fn items_of(envelope: &Envelope) -> Result<Vec<LazItem>, Error> {
    let extra = envelope.point_length() - Slots::standard(envelope.point_format())?.length();
    LazItemRecordBuilder::default_for_point_format_id(envelope.point_format(), extra as u16).map_err(Error::new)
}

/// Hands over the points' records, many at a time.
pub(super) fn decompress(
    content: &FileContent,
    envelope: &Envelope,
    mut visit: impl FnMut(&[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let record =
        envelope.record(LASZIP).ok_or_else(|| Error::new("the points are compressed, and no record says how"))?;
    let vlr = LazVlr::from_buffer(record).map_err(Error::new).at(|| "the LASzip record".into())?;
    let kinds = |items: &[LazItem]| Vec::from_iter(items.iter().map(|item| (item.item_type(), item.size())));
    if kinds(vlr.items()) != kinds(&items_of(envelope)?) {
        return Err(Error::new("the LASzip record describes other points than the header does"));
    }
    let (length, start) = (envelope.point_length(), envelope.header.offset_to_point_data as usize);
    // The first LASzip had one stream, and no table.
    let (mut at, chunks) = if record.starts_with(&[1, 0]) {
        (
            start,
            vec![ChunkTableEntry {
                point_count: envelope.point_count() as u64,
                byte_count: (content.len() - start) as u64,
            }],
        )
    } else {
        (start + 8, chunks_of(content, start, &vlr, envelope.point_count())?)
    };
    let mut rest = &chunks[..];
    while !rest.is_empty() {
        let (mut batch, mut points, mut bytes) = (0, 0, 0);
        while batch < rest.len() && (batch < rayon::current_num_threads() || points * length < 2 * WINDOW) {
            (points, bytes) = (points + rest[batch].point_count as usize, bytes + rest[batch].byte_count as usize);
            batch += 1;
        }
        let mut read = || {
            let compressed = content.piece(at..at + bytes)?;
            check_layers(&compressed, &rest[..batch], &vlr)?;
            memory::ensure(points * length)?;
            let mut records = vec![0; points * length];
            let damaged = |error| Error::new(format!("the compressed points are damaged: {error}"));
            contain_panic(|| laz::par_decompress(&compressed, &mut records, &vlr, &rest[..batch]).map_err(damaged))?;
            visit(&records)
        };
        read().at(|| format!("byte {at}"))?;
        (at, rest) = (at + bytes, &rest[batch..]);
    }
    Ok(())
}

/// They lie within the file, and have `count` points together.
fn chunks_of(content: &FileContent, start: usize, vlr: &LazVlr, count: usize) -> Result<Vec<ChunkTableEntry>, Error> {
    let number_at = |at: usize, size: usize| {
        let bytes = content.piece(at..at.saturating_add(size)).ok().filter(|bytes| bytes.len() == size)?;
        Some(bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
    };
    // A writer that can't go back puts the table's place at the end.
    let place =
        number_at(start, 8).filter(|&place| place != usize::MAX).or(number_at(content.len().saturating_sub(8), 8));
    let place = place.filter(|&place| place >= start + 8).ok_or_else(|| Error::new(CUT_OFF))?;
    let (room, chunk_count) =
        (place - start - 8, number_at(place.saturating_add(4), 4).ok_or_else(|| Error::new(CUT_OFF))?);
    let damaged = |cause: &str| Error::new(format!("byte {place}: the table of compressed chunks {cause}"));
    if chunk_count > room / 20 + 1 {
        return Err(damaged(&format!("counts {chunk_count} in {room} bytes")));
    }
    let mut reader = content.reader();
    reader.seek(SeekFrom::Start(place as u64))?;
    let is_variable = vlr.uses_variable_size_chunks();
    let table = contain_panic(|| ChunkTable::read(&mut reader, is_variable).map_err(|_| damaged("is cut off")))?;
    let (mut points_left, mut bytes_left, mut chunks) = (count as u64, room as u64, Vec::new());
    for &ChunkTableEntry { point_count, byte_count } in table.as_ref() {
        let point_count = if is_variable { point_count } else { vlr.chunk_size().into() }.min(points_left);
        bytes_left = bytes_left.checked_sub(byte_count).ok_or_else(|| damaged("has one that ends past it"))?;
        points_left -= point_count;
        chunks.push(ChunkTableEntry { point_count, byte_count });
    }
    if points_left > 0 { Err(damaged(&format!("lacks {points_left} of the {count} points"))) } else { Ok(chunks) }
}

/// From format 6 on, a chunk has its first point, its count and the sizes of its layers. The decoder believes those.
fn check_layers(mut compressed: &[u8], chunks: &[ChunkTableEntry], vlr: &LazVlr) -> Result<(), Error> {
    let layers = vlr.items().iter().map(|item| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(count) => count.into(),
        _ => 0,
    });
    let layers: usize = layers.sum();
    for entry in chunks {
        let chunk;
        (chunk, compressed) = compressed.split_at(entry.byte_count as usize);
        let sizes = chunk.get(vlr.items_size() as usize + 4..).unwrap_or_default().as_chunks().0.iter().take(layers);
        if sizes.map(|&size| u64::from(u32::from_le_bytes(size))).sum::<u64>() > entry.byte_count {
            return Err(Error::new("a compressed chunk's layers are longer than the chunk"));
        }
    }
    Ok(())
}

/// Compresses in memory, since the header has to say where the points end.
pub(super) struct Compressor {
    vlr: LazVlr,
    bytes: Vec<u8>,
    table: ChunkTable,
}

impl Compressor {
    /// How many points are in a chunk. Every batch but the last must have a multiple of it.
    pub const CHUNK: usize = if cfg!(test) { 1 << 10 } else { 50_000 };

    pub fn new(envelope: &Envelope) -> Result<Self, Error> {
        let vlr = laz::LazVlrBuilder::new(items_of(envelope)?).with_fixed_chunk_size(Self::CHUNK as u32).build();
        Ok(Self { vlr, bytes: vec![0; 8], table: ChunkTable::default() })
    }

    pub fn record(&self) -> Result<Vec<u8>, Error> {
        let mut data = Vec::new();
        Ok(self.vlr.write_to(&mut data).map(|()| data)?)
    }

    pub fn push(&mut self, records: &[u8]) -> Result<(), Error> {
        let chunks = contain_panic(|| {
            laz::laszip::parallel::par_compress(&mut self.bytes, records, &self.vlr).map_err(Error::new)
        })?;
        self.table.extend(&chunks);
        Ok(())
    }

    /// For points that begin at this byte of the file.
    pub fn finish(mut self, start: usize) -> Result<Vec<u8>, Error> {
        let place = (start + self.bytes.len()) as u64;
        self.bytes[..8].copy_from_slice(&place.to_le_bytes());
        self.table.write_to(&mut self.bytes, &self.vlr)?;
        Ok(self.bytes)
    }
}
