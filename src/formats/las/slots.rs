//! Where each value lies in a point's record. The names are laspy's, which scripts already use.

use super::envelope::{EXTRA_BYTES, Envelope, padded, text_of};
use crate::formats::vertices::unused_name;
use crate::formats::{Error, limits};
use crate::scene::{Column, Scalar, Scale};

#[derive(Clone)]
pub(super) struct Slot {
    pub name: String,
    pub scalar: Scalar,
    pub scale: Option<Scale>,
    /// Its first bit, and how many it has.
    start: usize,
    width: usize,
}

impl Slot {
    #[inline]
    pub fn get(&self, record: &[u8]) -> u64 {
        let bytes = &record[self.start / 8..][..self.scalar.size()];
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        self.scalar.extended(word >> (self.start % 8) & self.mask())
    }

    /// Its bits must be zero before.
    #[inline]
    pub fn put(&self, bits: u64, record: &mut [u8]) {
        let word = (self.clamped(bits) << (self.start % 8)).to_le_bytes();
        record[self.start / 8..][..self.scalar.size()].iter_mut().zip(word).for_each(|(byte, own)| *byte |= own);
    }

    pub fn clamped(&self, bits: u64) -> u64 {
        if self.width < 8 { bits.min(self.mask()) } else { bits }
    }

    fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    pub fn column(&self) -> Column {
        Column { scale: self.scale, ..Column::new(&self.name, self.scalar) }
    }
}

#[derive(Default)]
pub(super) struct Slots {
    pub fields: Vec<Slot>,
    /// None or three.
    pub colors: Vec<Slot>,
    /// In bits.
    end: usize,
    /// The bytes at the end that no description covers.
    pub undescribed: usize,
}

/// The types of extra bytes, from number 1 on.
const TYPES: [Scalar; 10] = {
    use Scalar::*;
    [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64]
};

const DESCRIPTION_SIZE: usize = 192;
const HAS_SCALE: u8 = 8;
const HAS_OFFSET: u8 = 16;

impl Slots {
    /// Those that every file of this point format has.
    pub fn standard(format: u8) -> Result<Self, Error> {
        use Scalar::*;
        if format > 10 {
            return Err(Error::new(format!("byte 104: {format} is not a point format")));
        }
        let mut slots = Self { end: 96, ..Self::default() };
        slots.add(&[("intensity", U16)]);
        let (flags, flight) = (
            [("synthetic", 1), ("key_point", 1), ("withheld", 1)],
            [("scan_direction_flag", 1), ("edge_of_flight_line", 1)],
        );
        if format < 6 {
            slots.add_bits(&[
                &[("return_number", 3), ("number_of_returns", 3)],
                &flight,
                &[("classification", 5)],
                &flags,
            ]);
            slots.add(&[("scan_angle_rank", I8), ("user_data", U8), ("point_source_id", U16)]);
        } else {
            slots.add_bits(&[
                &[("return_number", 4), ("number_of_returns", 4)],
                &flags,
                &[("overlap", 1), ("scanner_channel", 2)],
                &flight,
            ]);
            slots.add(&[("classification", U8), ("user_data", U8)]);
            slots.push("scan_angle", I16, 16, Some(Scale { factor: 0.006, offset: 0.0 }));
            slots.add(&[("point_source_id", U16)]);
        }
        if !matches!(format, 0 | 2) {
            slots.add(&[("gps_time", F64)]);
        }
        if matches!(format, 2 | 3 | 5 | 7 | 8 | 10) {
            slots.add(&[("red", U16), ("green", U16), ("blue", U16)]);
            slots.colors = slots.fields.split_off(slots.fields.len() - 3);
        }
        if matches!(format, 8 | 10) {
            slots.add(&[("nir", U16)]);
        }
        if matches!(format, 4 | 5 | 9 | 10) {
            slots.add(&[("wavepacket_index", U8), ("wavepacket_offset", U64), ("wavepacket_size", U32)]);
            slots.add(&[("return_point_wave_location", F32), ("x_t", F32), ("y_t", F32), ("z_t", F32)]);
        }
        Ok(slots)
    }

    /// With the extra bytes.
    pub fn of(envelope: &Envelope) -> Result<Self, Error> {
        let (mut slots, length) = (Self::standard(envelope.point_format())?, envelope.point_length());
        for description in envelope.record(EXTRA_BYTES).unwrap_or_default().as_chunks::<DESCRIPTION_SIZE>().0 {
            slots.add_described(description)?;
        }
        let needed = slots.length();
        slots.undescribed = length.checked_sub(needed).ok_or_else(|| {
            Error::new(format!("byte 105: a point has {length} bytes, and its format and extra bytes need {needed}"))
        })?;
        limits::FIELDS.check(slots.fields.len() + slots.undescribed)?;
        (0..slots.undescribed).for_each(|index| slots.push(&format!("extra_byte_{index}"), Scalar::U8, 8, None));
        Ok(slots)
    }

    /// In bytes.
    pub fn length(&self) -> usize {
        self.end / 8
    }

    fn push(&mut self, name: &str, scalar: Scalar, width: usize, scale: Option<Scale>) {
        let name = unused_name(name, |name| name.is_empty() || self.fields.iter().any(|slot| slot.name == name));
        self.fields.push(Slot { name, scalar, scale, start: self.end, width });
        self.end += width;
    }

    fn add(&mut self, values: &[(&str, Scalar)]) {
        for &(name, scalar) in values {
            self.push(name, scalar, 8 * scalar.size(), None);
        }
    }

    fn add_bits(&mut self, groups: &[&[(&str, usize)]]) {
        groups.concat().into_iter().for_each(|(name, width)| self.push(name, Scalar::U8, width, None));
    }

    fn add_described(&mut self, description: &[u8; DESCRIPTION_SIZE]) -> Result<(), Error> {
        let (kind, options, name) = (usize::from(description[2]), description[3], text_of(&description[4..36]));
        let (scalar, count, options) = match kind {
            0 => (Scalar::U8, options.into(), 0),
            1..=30 => (TYPES[(kind - 1) % 10], 1 + (kind - 1) / 10, options),
            _ => return Err(Error::new(format!("the extra bytes \"{name}\" have the unknown type {kind}"))),
        };
        limits::FIELDS.check(self.fields.len() + count)?;
        for index in 0..count {
            let stated = |flag: u8, at: usize| {
                let bytes = description.get(at + 8 * index..).filter(|_| options & flag != 0)?.first_chunk()?;
                Some(f64::from_le_bytes(*bytes)).filter(|number| number.is_finite())
            };
            let (factor, offset) = (stated(HAS_SCALE, 112).filter(|&factor| factor != 0.0), stated(HAS_OFFSET, 136));
            let scale = Some(Scale { factor: factor.unwrap_or(1.0), offset: offset.unwrap_or(0.0) });
            let name = if count == 1 { name.clone() } else { format!("{name}_{index}") };
            self.push(&name, scalar, 8 * scalar.size(), scale.filter(|own| (own.factor, own.offset) != (1.0, 0.0)));
        }
        Ok(())
    }
}

/// What the record of extra bytes says of one.
pub(super) fn description_of(name: &str, scalar: Scalar, scale: Option<Scale>) -> [u8; DESCRIPTION_SIZE] {
    let mut description = [0; DESCRIPTION_SIZE];
    description[2] = 1 + TYPES.iter().position(|&own| own == scalar).unwrap_or(0) as u8;
    description[4..36].copy_from_slice(&padded::<32>(name));
    if let Some(Scale { factor, offset }) = scale {
        description[3] = HAS_SCALE | HAS_OFFSET;
        description[112..120].copy_from_slice(&factor.to_le_bytes());
        description[136..144].copy_from_slice(&offset.to_le_bytes());
    }
    description
}
