//! The records of a save: those of the opened LAS file, with room for whatever else the points have.

use glam::{DMat3, DVec3};
use las::raw::Header;

use super::envelope::{EXTRA_BYTES, Envelope, LASZIP, Vlr, padded};
use super::slots::{Slot, Slots, description_of};
use crate::formats::meshes::bake::{Baked, fields_of};
use crate::formats::{Error, Warnings};
use crate::geom::Aabb;
use crate::scene::{Field, Scalar, Scale};

pub(super) struct Plan {
    pub envelope: Envelope,
    pub slots: Slots,
    /// For each of the slots' fields, the name of the points' field that it gets, and the scale that that goes in with.
    pub sources: Vec<(Option<String>, Option<Scale>)>,
}

impl Plan {
    pub fn new(own: Option<&Envelope>, parts: &[Baked], bounds: Aabb, warnings: &Warnings) -> Result<Self, Error> {
        let fields = fields_of(parts);
        let mut envelope = own.cloned().unwrap_or_else(|| new_envelope(fields.iter().any(|field| field.name == "nir")));
        envelope.remove(|record| record.is(LASZIP));
        for (has_any, what) in [
            (envelope.remove(|own| own.owner() == "copc"), "COPC"),
            (envelope.remove(|own| own.is(("LAStools", 30))), "LAX"),
        ] {
            warnings.add_times(
                has_any.into(),
                format!("not saved: the {what} index, which says where each point was in the opened file"),
            );
        }
        let (before, undescribed) =
            (Slots::standard(envelope.point_format())?.length(), Slots::of(&envelope)?.undescribed);
        let has_colors = parts.iter().any(|part| !part.instance.mesh().colors.is_empty());
        let format = envelope.point_format();
        envelope.header.point_data_record_format =
            if has_colors { [2, 3, 2, 3, 5, 5, 7, 7, 8, 10, 10][usize::from(format)] } else { format };
        let mut length = envelope.point_length() + Slots::standard(envelope.point_format())?.length() - before;
        set_length(&mut envelope, length)?;

        let known = Slots::of(&envelope)?.fields;
        let mut sources: Vec<_> = known.iter().map(|slot| (None, slot.scale)).collect();
        let mut descriptions = Vec::new();
        for field in &fields {
            let in_parts =
                || parts.iter().filter_map(|part| Some((part, part.instance.mesh().attributes.field(&field.name)?)));
            let has_namesake = |slot: &Slot| fields.iter().any(|other| other.name == slot.name);
            let is_for = |slot: &Slot| {
                slot.name == field.name || (slot.name.eq_ignore_ascii_case(&field.name) && !has_namesake(slot))
            };
            let mut name = field.name.clone();
            if let Some(index) = known.iter().position(is_for).filter(|&index| sources[index].0.is_none()) {
                sources[index].0 = Some(name.clone());
                if in_parts().all(|(part, field)| holds(&known[index], part, field)) {
                    continue;
                }
                if own.is_none() && known[index].name == "intensity" {
                    sources[index].1 = Some(stretch(
                        in_parts().flat_map(|(part, field)| vertices(part).map(move |vertex| field.value(vertex))),
                    ));
                }
                name = format!("original_{name}");
                warnings.add(format!(
                    "LAS has no room for the values of {}: they are also saved whole, as {name}",
                    field.name
                ));
            } else if name.len() > 32 {
                warnings.add(format!("the name of the field {name} is cut to 32 bytes"));
            }
            descriptions.push(description_of(&name, field.scalar, field.scale));
            sources.push((Some(field.name.clone()), field.scale));
            length += field.scalar.size();
        }
        if !descriptions.is_empty() {
            let stand_ins =
                (0..undescribed).map(|index| description_of(&format!("extra_byte_{index}"), Scalar::U8, None));
            let mut data = envelope.record(EXTRA_BYTES).unwrap_or_default().as_chunks().0.to_vec();
            data.extend(stand_ins.chain(descriptions));
            envelope.remove(|record| record.is(EXTRA_BYTES));
            envelope.records.push(Vlr::new(EXTRA_BYTES, "Extra bytes", data.into_flattened()));
            set_length(&mut envelope, length)?;
        }
        choose_grid(&mut envelope, own.is_some(), parts, bounds, warnings);
        if !envelope.has_usable_grid() {
            return Err(Error::new("the points' coordinates are too large or too small for LAS"));
        }
        Ok(Self { slots: Slots::of(&envelope)?, envelope, sources })
    }
}

fn new_envelope(has_infrared: bool) -> Envelope {
    let header = Header {
        version: las::Version::new(1, 4),
        // From point format 6 on, this must say that a coordinate system would be in WKT.
        global_encoding: 16,
        system_identifier: padded("OTHER"),
        generating_software: padded("raypick"),
        point_data_record_format: if has_infrared { 8 } else { 6 },
        point_data_record_length: if has_infrared { 38 } else { 30 },
        ..Header::default()
    };
    Envelope { header, records: Vec::new(), gap: Vec::new(), extended: Vec::new(), white: 65535.0 }
}

fn set_length(envelope: &mut Envelope, length: usize) -> Result<(), Error> {
    envelope.header.point_data_record_length =
        u16::try_from(length).map_err(|_| Error::new("the points have too many fields for LAS"))?;
    Ok(())
}

fn vertices(part: &Baked) -> std::ops::Range<u32> {
    0..part.instance.mesh().positions.len() as u32
}

/// Whether the slot gives each value back, as nearly as a float of 32 bits would.
fn holds(slot: &Slot, part: &Baked, field: Field) -> bool {
    let Scale { factor, offset } = slot.scale.unwrap_or(Scale { factor: 1.0, offset: 0.0 });
    let is_held = |vertex| {
        let back = slot.scalar.value(slot.clamped(field.bits_as(slot.scalar, slot.scale, vertex))) * factor + offset;
        back as f32 == field.value(vertex) as f32 || (back.is_nan() && field.value(vertex).is_nan())
    };
    ((field.column.scalar, field.column.scale) == (slot.scalar, slot.scale) && slot.clamped(u64::MAX) == u64::MAX)
        || vertices(part).all(is_held)
}

/// The scale that spreads these over 16 bits.
fn stretch(values: impl Iterator<Item = f64>) -> Scale {
    let (least, most) = values
        .filter(|value| value.is_finite())
        .fold((0.0, 0.0), |(least, most), value| (value.min(least), value.max(most)));
    Scale { factor: if most > least { (most - least) / 65535.0 } else { 1.0 }, offset: least }
}

/// A position is a whole number of steps from an offset. The opened file's stay if they can.
fn choose_grid(envelope: &mut Envelope, is_own: bool, parts: &[Baked], bounds: Aabb, warnings: &Warnings) {
    let decade = |length: f64| {
        if length.is_normal() { format!("1e{}", length.log10().floor()).parse().unwrap_or(1.0) } else { 1.0 }
    };
    let (mut scale, mut offset) = (envelope.scale(), envelope.offset());
    if is_own {
        // What an edit has shrunk needs finer steps.
        let shrinking = |matrix: DMat3| (0..3).map(|axis| matrix.col(axis).length()).fold(1.0, f64::min);
        scale *= decade(
            1.001 * parts.iter().map(|part| shrinking(part.instance.world_from_mesh.matrix3)).fold(1.0, f64::min),
        );
    } else {
        scale = DVec3::splat(decade(bounds.size().max_element() * 1e-7));
    }
    let reaches = |scale: DVec3, offset: DVec3| {
        bounds.is_empty()
            || [bounds.min, bounds.max]
                .iter()
                .all(|&end| ((end - offset) / scale).abs().max_element() < i32::MAX.into())
    };
    if !reaches(scale, offset) {
        offset = (bounds.center() / (scale * 1e6)).round() * (scale * 1e6);
    }
    let finest = scale;
    while !reaches(scale, offset) && scale.is_finite() {
        scale *= 10.0;
    }
    if scale != finest {
        warnings.add(format!(
            "the points lie too far apart for the file's steps: they are rounded to {}",
            scale.max_element() as f32
        ));
    }
    let header = &mut envelope.header;
    [header.x_scale_factor, header.y_scale_factor, header.z_scale_factor] = scale.into();
    [header.x_offset, header.y_offset, header.z_offset] = offset.into();
}
