//! Ray tables and saved hit logs, as files or as pasted text.

use std::io::Read;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use rayon::prelude::*;

use crate::formats::text::{self, encoding};
use crate::formats::{self, FileError};
use crate::geom::Ray;
use crate::pick::{CSV_HEADER, RECORD_VERSION, Record};

/// Enough to tell what a text is.
const SAMPLE: usize = 16 << 10;

pub(crate) struct RayFile {
    pub path: PathBuf,
    /// Its content, if that doesn't come from the disk. The path then only names it.
    pub bytes: Option<Bytes>,
}

pub(crate) enum Rays {
    Table(Vec<Ray>),
    /// Each record with its line.
    Log(Vec<(usize, Record)>),
}

impl RayFile {
    pub const EXTENSIONS: [&str; 5] = ["csv", "tsv", "jsonl", "txt", "json"];

    pub fn at(path: PathBuf) -> Self {
        Self { path, bytes: None }
    }

    /// Whether a dropped file is to be cast, and not opened. Models have been seen under the last two endings.
    pub fn is_at(path: &Path) -> bool {
        let is_its = |ending: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        let has_rays = || {
            let mut start = Vec::new();
            let read = std::fs::File::open(path).and_then(|file| file.take(SAMPLE as u64).read_to_end(&mut start));
            read.is_ok() && looks_like_rays(&encoding::decode(&start.into()).utf8)
        };
        Self::EXTENSIONS.iter().position(is_its).is_some_and(|ending| ending < 3 || has_rays())
    }

    pub(crate) fn read(&self) -> Result<Rays, FileError> {
        let read = || std::fs::read(&self.path).map(Bytes::from).map_err(|error| FileError::new(&self.path, error));
        let utf8 = encoding::decode(&self.bytes.clone().map_or_else(read, Ok)?).utf8;
        if utf8.trim_ascii_start().starts_with(b"{") {
            return parse_hit_log(&utf8, &self.path).map(Rays::Log);
        }
        let first_words = utf8.split(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        if first_words.take(CSV_HEADER.len()).eq(CSV_HEADER.map(str::as_bytes)) {
            let cause = "this table has hits, but not their rays. A hit log that is exported as .jsonl has both";
            return Err(FileError::new(&self.path, cause));
        }
        formats::parse_ray_table(&utf8, &self.path).map(Rays::Table)
    }
}

/// Whether one of the first lines is a pick record, or six numbers with little else.
pub(crate) fn looks_like_rays(utf8: &[u8]) -> bool {
    text::lines(&utf8[..utf8.len().min(SAMPLE)]).take(20).any(|(_, line)| {
        let line = String::from_utf8_lossy(line);
        if line.trim_start().starts_with('{') {
            return line.contains("\"ray\"") && line.contains("\"hits\"");
        }
        let cells = line.split([',', ';', '\t', '|', ' ', '"']);
        !line.starts_with(['v', 'f', '#']) && cells.filter_map(|cell| text::number(cell.as_bytes())).count() >= 6
    })
}

/// Each record, with the number of its line.
pub(crate) fn parse_hit_log(bytes: &Bytes, path: &Path) -> Result<Vec<(usize, Record)>, FileError> {
    let log = encoding::decode(bytes).utf8;
    let lines: Vec<_> = (1..).zip(text::lines(&log)).filter(|(_, (_, line))| !line.trim_ascii().is_empty()).collect();
    let parse = |(number, (_, line)): (usize, (usize, &[u8]))| {
        let record = parse_record(line).map_err(|cause| FileError::new(path, format!("line {number}: {cause}")))?;
        Ok((number, record))
    };
    // In two steps, so that the fault that is named is the first.
    lines.into_par_iter().map(parse).collect::<Vec<_>>().into_iter().collect()
}

fn parse_record(line: &[u8]) -> Result<Record, String> {
    let value: serde_json::Value =
        serde_json::from_slice(line).map_err(|error| format!("this is not JSON (column {})", error.column()))?;
    if let Some(version) = value["version"].as_u64().filter(|&version| version > RECORD_VERSION.into()) {
        return Err(format!("the record has version {version}, which is newer than this raypick knows"));
    }
    let mut record: Record =
        serde_json::from_value(value).map_err(|error| format!("this is not a pick record: {error}"))?;
    if let Some(view) = &record.view {
        view.check().map_err(|error| error.to_string())?;
    }
    record.ray = Ray::new(record.ray.origin, record.ray.direction).ok_or("the ray has no direction")?;
    Ok(record)
}
