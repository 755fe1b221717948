//! All of a LAS file but its points: the header, and the records before and after them.

use std::io::Write;

use bytes::Bytes;
use glam::DVec3;
use las::raw::Header;

use crate::formats::text::encoding;
use crate::formats::{Error, Located, limits};
use crate::scene::{FileContent, Memo};

/// A record's owner and number.
pub(super) type RecordId = (&'static str, u16);

pub(super) const LASZIP: RecordId = (laz::LazVlr::USER_ID, laz::LazVlr::RECORD_ID);
pub(super) const EXTRA_BYTES: RecordId = ("LASF_Spec", 4);
const WAVEFORMS: RecordId = ("LASF_Spec", 65535);

/// In the header's point format.
pub(super) const COMPRESSED: u8 = 0x80;

/// A variable-length record.
#[derive(Clone)]
pub(super) struct Vlr {
    /// Two reserved bytes, the owner and the number.
    start: Bytes,
    description: Bytes,
    data: Bytes,
}

impl Vlr {
    pub fn new((owner, number): RecordId, description: &str, data: Vec<u8>) -> Self {
        let start = [&[0; 2][..], &padded::<16>(owner), &number.to_le_bytes()].concat();
        Self { start: start.into(), description: padded::<32>(description).to_vec().into(), data: data.into() }
    }

    pub fn owner(&self) -> String {
        text_of(&self.start[2..18])
    }

    pub fn is(&self, (owner, number): RecordId) -> bool {
        self.start[18..] == number.to_le_bytes() && self.owner() == owner
    }

    fn write(&self, out: &mut dyn Write, is_extended: bool) -> Result<(), Error> {
        if !is_extended && self.data.len() > u16::MAX.into() {
            return Err(Error::new("the points have too many fields for LAS"));
        }
        let length = &(self.data.len() as u64).to_le_bytes()[..head_size(is_extended) - 52];
        Ok([&self.start, length, &self.description, &self.data].into_iter().try_for_each(|part| out.write_all(part))?)
    }
}

#[derive(Clone)]
pub(super) struct Envelope {
    pub header: Header,
    pub records: Vec<Vlr>,
    /// What stands between those and the points.
    pub gap: Vec<u8>,
    /// The records after the points.
    pub extended: Vec<Vlr>,
    /// The value of a colour at full brightness.
    pub white: f64,
}

impl Memo for Envelope {}

/// Up to its first zero.
pub(super) fn text_of(bytes: &[u8]) -> String {
    encoding::string(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}

pub(super) fn padded<const N: usize>(text: &str) -> [u8; N] {
    let text = &text.as_bytes()[..text.floor_char_boundary(N)];
    std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))
}

fn head_size(is_extended: bool) -> usize {
    if is_extended { 60 } else { 54 }
}

/// Returns where they end, too.
fn read_records(
    content: &FileContent,
    mut at: usize,
    count: u32,
    is_extended: bool,
) -> Result<(Vec<Vlr>, usize), Error> {
    limits::PARTS
        .check(count as usize)
        .map_err(|_| Error::new(format!("{count} records are more than a LAS file has")))?;
    let mut records = Vec::new();
    for index in 0..count {
        let mut read = || {
            let head = content.piece(at..at.saturating_add(head_size(is_extended)))?;
            let length = head.get(20..head_size(is_extended) - 32).unwrap_or_default();
            let length = length.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
            let end = at.saturating_add(head_size(is_extended)).saturating_add(length);
            if end > content.len() {
                return Err(Error::new("the file is cut off"));
            }
            records.push(Vlr {
                start: head.slice(..20),
                description: head.slice(head.len() - 32..),
                data: content.piece(end - length..end)?,
            });
            Ok(end)
        };
        at = read().at(|| format!("byte {at} (record {index} of {count})"))?;
    }
    Ok((records, at))
}

impl Envelope {
    pub fn read(content: &FileContent) -> Result<Self, Error> {
        let header = Header::read_from(&content.piece(0..1 << 16)?[..])
            .map_err(|_| Error::new("the file is cut off inside its header"))?;
        if header.version.major != 1 || header.version.minor > 4 {
            return Err(Error::new(format!("byte 24: this is LAS {}, and raypick reads 1.0 to 1.4", header.version)));
        }
        let (records, end) =
            read_records(content, header.header_size.into(), header.number_of_variable_length_records, false)?;
        let start = header.offset_to_point_data as usize;
        if header.header_size < 227 || start < end || start > content.len() {
            let sizes = format!("the records end at {end} and the file at {}", content.len());
            return Err(Error::new(format!("byte 96: the points can't start at byte {start}, since {sizes}")));
        }
        let mut envelope =
            Self { header, records, gap: content.piece(end..start)?.to_vec(), extended: Vec::new(), white: 65535.0 };
        if !envelope.has_usable_grid() {
            return Err(Error::new("byte 131: the scale is zero, or it or the offset is out of range"));
        }
        let header = &envelope.header;
        let has_waveforms = header.global_encoding & 2 != 0;
        let after = header.evlr.map(|own| (own.start_of_first_evlr, own.number_of_evlrs));
        if let Some((at, count)) =
            after.or(header.start_of_waveform_data_packet_record.filter(|_| has_waveforms).map(|at| (at, 1)))
        {
            envelope.extended = read_records(content, at as usize, count, true)?.0;
        }
        Ok(envelope)
    }

    pub fn scale(&self) -> DVec3 {
        DVec3::new(self.header.x_scale_factor, self.header.y_scale_factor, self.header.z_scale_factor)
    }

    pub fn offset(&self) -> DVec3 {
        DVec3::new(self.header.x_offset, self.header.y_offset, self.header.z_offset)
    }

    /// Whether positions come out as numbers that a mesh can hold.
    pub fn has_usable_grid(&self) -> bool {
        let is_step = |step: &f64| (1e-30..1e20).contains(&step.abs());
        self.scale().to_array().iter().all(is_step) && self.offset().abs().cmplt(DVec3::splat(1e30)).all()
    }

    pub fn point_format(&self) -> u8 {
        self.header.point_data_record_format & 0x3F
    }

    pub fn point_length(&self) -> usize {
        self.header.point_data_record_length.into()
    }

    pub fn point_count(&self) -> usize {
        let large = self.header.large_file.map(|own| own.number_of_point_records).filter(|&count| count > 0);
        large.unwrap_or(self.header.number_of_point_records.into()) as usize
    }

    pub fn all_records(&self) -> impl Iterator<Item = &Vlr> {
        self.records.iter().chain(&self.extended)
    }

    pub fn record(&self, id: RecordId) -> Option<&[u8]> {
        self.all_records().find(|record| record.is(id)).map(|record| &record.data[..])
    }

    /// Returns whether there was any.
    pub fn remove(&mut self, test: impl Fn(&Vlr) -> bool) -> bool {
        let had_any = self.all_records().any(&test);
        self.records.retain(|record| !test(record));
        self.extended.retain(|record| !test(record));
        had_any
    }

    fn header_size(&self) -> usize {
        usize::from(self.header.version.header_size()) + self.header.padding.len()
    }

    pub fn points_start(&self) -> usize {
        self.header_size()
            + self.records.iter().map(|record| head_size(false) + record.data.len()).sum::<usize>()
            + self.gap.len()
    }

    /// Writes the whole file, around points that take so many bytes.
    pub fn write(
        mut self,
        out: &mut dyn Write,
        point_bytes: usize,
        write_points: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (start, header_size) = (self.points_start(), self.header_size());
        let (end, header) = ((start + point_bytes) as u64, &mut self.header);
        let too_long = |_| Error::new("the file's records are too long for LAS");
        (header.header_size, header.offset_to_point_data) =
            (header_size as u16, u32::try_from(start).map_err(too_long)?);
        header.number_of_variable_length_records = self.records.len() as u32;
        let number_of_evlrs = self.extended.len() as u32;
        header.evlr =
            (number_of_evlrs > 0).then_some(las::raw::header::Evlr { start_of_first_evlr: end, number_of_evlrs });
        let waveforms = self.extended.iter().position(|record| record.is(WAVEFORMS));
        let size_of =
            |records: &[Vlr]| records.iter().map(|record| head_size(true) + record.data.len()).sum::<usize>() as u64;
        header.start_of_waveform_data_packet_record = waveforms.map(|index| end + size_of(&self.extended[..index]));
        header.write_to(&mut *out).map_err(Error::new)?;
        self.records.iter().try_for_each(|record| record.write(out, false))?;
        out.write_all(&self.gap)?;
        write_points(out)?;
        self.extended.iter().try_for_each(|record| record.write(out, true))
    }
}
