use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::CoordinateSystem;
use super::compression::decompress;
use super::envelope::{COMPRESSED, Envelope};
use super::slots::{Slot, Slots};
use crate::formats::vertices::{Colors, FullColor, Positions, Vertices};
use crate::formats::{Error, Reading, WINDOW};
use crate::scene::{FileContent, Home, SceneData};

pub(in crate::formats) fn read(content: &FileContent, reading: &Reading) -> Result<SceneData, Error> {
    let mut envelope = Envelope::read(content)?;
    let slots = Slots::of(&envelope)?;
    let (count, length, start) =
        (envelope.point_count(), envelope.point_length(), envelope.header.offset_to_point_data as usize);
    let is_compressed = envelope.header.point_data_record_format & COMPRESSED != 0;
    if !is_compressed && count.saturating_mul(length) > content.len() - start {
        let promise = format!("the header promises {count} points, but only {} bytes follow it", content.len() - start);
        return Err(Error::new(format!("{promise}: the file is cut off")));
    }
    Vertices::check_room(count, slots.fields.len())?;
    let (scale, offset) = (envelope.scale(), envelope.offset());
    let colors = Colors::new(slots.colors.iter().map(|slot| slot.scalar));
    let fields = slots.fields.iter().map(Slot::column).collect();
    let (mut vertices, mut done) = (Vertices::new(Positions::new(count, true, scale.abs() / 4.0), colors, fields), 0);
    let mut take = |records: &[u8]| {
        let Vertices { positions, colors, fields, .. } = &mut vertices;
        let columns = fields.par_iter_mut().zip(&slots.fields).chain(colors.channels.par_iter_mut().zip(&slots.colors));
        let position = |record: &[u8]| {
            let along = |axis: usize| f64::from(i32::from_le_bytes(record.as_chunks().0[axis]));
            DVec3::from_array([0, 1, 2].map(along)) * scale + offset
        };
        rayon::join(
            || records.chunks_exact(length).for_each(|record| positions.push(position(record))),
            || {
                columns.for_each(|(column, slot)| {
                    records.chunks_exact(length).for_each(|record| column.bits.push(slot.get(record)))
                })
            },
        );
        done += records.len() / length;
        reading.progress.advance(done as f64 / count as f64)
    };
    if is_compressed && count > 0 {
        decompress(content, &envelope, take)?;
    } else {
        let (step, end) = (WINDOW.div_ceil(8 * length) * length, start + count * length);
        (start..end).step_by(step).try_for_each(|at| take(&content.piece(at..end.min(at + step))?))?;
    }
    // Scanners without a camera leave the colours of their point format black.
    if vertices.colors.channels.iter().all(|channel| channel.bits.is_all_zero()) {
        vertices.colors.channels.clear();
    } else {
        // The specification's way to widen a byte is to multiply it by 256, which never quite reaches white.
        envelope.white = if vertices.colors.are_multiples_of(256) { 65280.0 } else { vertices.colors.full().white };
    }
    let data = vertices.finish(&[], FullColor { white: envelope.white, opaque: envelope.white });
    let coordinate_system = CoordinateSystem::of(&envelope).map(|own| own.name);
    let native = Vec::from_iter(coordinate_system.iter().map(|name| format!("the coordinate system, {name}")));
    let mut scene = SceneData {
        home: Arc::new(Home { coordinate_system, native, ..Home::with_memo(envelope) }),
        ..SceneData::default()
    };
    reading.add_sole_node(&mut scene, data, vec![None]);
    Ok(scene)
}
