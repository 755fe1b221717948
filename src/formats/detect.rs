//! Tells a file's format from its content.

use bytes::Bytes;

use super::table::FORMATS;
use super::text::encoding;
use super::text::{self, Words};
use super::{Error, Format};

const FROM_BLENDER: &str = "export it from Blender as GLB";
const AS_SCENE: &str = "export it as GLB or FBX";

/// How the formats that raypick doesn't read begin, and what to do about each.
const FOREIGN: [(&[u8], &str, &str); 10] = [
    (b"BLENDER", "a .blend file", FROM_BLENDER),
    (b"\x28\xB5\x2F\xFD", "a compressed file, perhaps a .blend file", FROM_BLENDER),
    (b"\x1F\x8B", "a gzip file, perhaps a .blend file", "unpack it, or export it from Blender as GLB"),
    (b"ISO-10303", "a STEP file", "export it as 3MF, STL or GLB"),
    (b"#usda", "a USD file", AS_SCENE),
    (b"PXR-USDC", "a USD file", AS_SCENE),
    (b"\x89PNG", "a PNG image", "it is no model"),
    (b"\xFF\xD8\xFF", "a JPEG image", "it is no model"),
    (b"%PDF", "a PDF file", "it is no model"),
    (b"#VRML", "a VRML file", "export it as GLB or OBJ"),
];

/// How much a sign says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Certainty {
    /// In the file's raw bytes. It holds against any other.
    Certain,
    Strong,
    Likely,
    /// Only where nothing else speaks up.
    Weak,
}

/// What there is to recognise a file by.
#[derive(Default)]
pub(super) struct Sample<'a> {
    pub file: &'a [u8],
    /// Its content in a narrow encoding, without leading spaces.
    pub start: &'a [u8],
    /// The first of that, in lower case.
    pub head: &'a [u8],
    pub is_text: bool,
    /// The format that its name claims.
    pub named_as: &'a str,
}

impl Sample<'_> {
    pub fn first_word(&self) -> &[u8] {
        Words(self.head).next().unwrap_or_default()
    }

    pub fn holds(&self, word: &[u8]) -> bool {
        memchr::memmem::find(self.head, word).is_some()
    }

    fn format(&self, certainty: Certainty) -> Option<&'static Format> {
        FORMATS.iter().find(|format| format.signs.iter().any(|(own, fits)| *own == certainty && fits(self)))
    }
}

/// Returns the format, and the content with any UTF-16 turned into UTF-8. The extension only breaks ties.
pub(super) fn detect(file: &Bytes, named_as: Option<&Format>) -> Result<(&'static Format, Bytes), Error> {
    let named_as = named_as.map_or("", |format| format.name);
    if let Some(format) = (Sample { file, named_as, ..Sample::default() }).format(Certainty::Certain) {
        return Ok((format, file.clone()));
    }
    let content = encoding::to_narrow(file);
    let start = content.trim_ascii_start();
    let head = &start[..start.len().min(4096)].to_ascii_lowercase();
    let sample = Sample { file, start, head, is_text: text::is_text(start), named_as };
    refuse_lfs_pointer(start)?;
    refuse_foreign(&sample)?;
    if let Some(format) = sample.format(Certainty::Strong).or_else(|| sample.format(Certainty::Likely)) {
        return Ok((format, content.clone()));
    }
    if sample.is_text && text::lines(head).any(|(_, line)| Words(line).next() == Some(b"newmtl")) {
        return Err(Error::new("this is a material library (MTL): open the OBJ file that uses it"));
    }
    let otherwise = if sample.is_text { "it is cut off before its first vertex" } else { "its start is damaged" };
    let unknown = || Error::new(format!("this is not a {} file, or {otherwise}", Format::all_titles()));
    Ok((sample.format(Certainty::Weak).ok_or_else(unknown)?, content.clone()))
}

/// Whether a file with this content, named as the format `name`, would be read as that.
pub(super) fn is_read_as(file: &Bytes, name: &str) -> bool {
    let named_as = FORMATS.iter().find(|format| format.name == name);
    detect(file, named_as).is_ok_and(|(format, _)| format.name == name)
}

/// Says what a file is that raypick knows and doesn't read.
fn refuse_foreign(sample: &Sample) -> Result<(), Error> {
    let foreign =
        |what: &str, advice: &str| Err(Error::new(format!("this is {what}, which raypick doesn't read: {advice}")));
    if let Some((_, what, advice)) = FOREIGN.iter().find(|(magic, ..)| sample.start.starts_with(magic)) {
        return foreign(what, advice);
    }
    match sample.first_word() {
        _ if sample.start.is_empty() => Err(Error::new("the file is empty")),
        b"pk" if sample.holds(b".usd") => foreign("a USDZ (USD) file", AS_SCENE),
        b"pk" if !sample.is_text => Err(Error::new("this is a ZIP archive: unpack it and open the model inside")),
        [b'<', ..] if sample.is_text && sample.holds(b"<collada") => foreign("a COLLADA file", AS_SCENE),
        [b'<', ..] if sample.is_text => {
            Err(Error::new("this is a web page (HTML) or XML, not a model: download the raw file instead"))
        }
        _ => Ok(()),
    }
}

pub(super) fn refuse_lfs_pointer(bytes: &[u8]) -> Result<(), Error> {
    if bytes.starts_with(b"version ") && memchr::memmem::find(&bytes[..bytes.len().min(80)], b"git-lfs").is_some() {
        Err(Error::new("this is a Git LFS pointer, not the file itself: run `git lfs pull`"))
    } else {
        Ok(())
    }
}
