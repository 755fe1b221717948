//! Unsaved work on disk: the files that a document was made from, and its script. Running that gives the document back,
//! with its history. Released versions must keep opening.
//!
//! `work.json` has the script and names the sources. Each of those is written once: a line of JSON, then the data that
//! this refers to by ranges, then a CRC-32 of both.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Document, Script, Story};
use crate::formats::{self, FileError, Progress};
use crate::scene::{FileContent, Finding, OpenedFile, Role, SideFile, SideFileState, Stamp, Start};

pub(crate) const VERSION: u32 = 3;
pub(crate) const WORK: &str = "work.json";
const SOURCE: &str = "source-";

#[derive(Serialize, Deserialize)]
struct Work {
    version: u32,
    /// The file that the document was opened from, if one.
    start: Option<String>,
    /// Those that the script names by number.
    files: Vec<String>,
    script: String,
}

#[derive(Serialize, Deserialize)]
struct Source {
    name: String,
    /// It is a texture, and no model.
    #[serde(default)]
    is_image: bool,
    on_disk: Option<(String, Option<Stamp>)>,
    folder: Option<String>,
    data: Range<usize>,
    side_files: Vec<SideFileRecord>,
    /// A library, a name in it, and the side file that this means.
    named_files: Vec<(String, String, usize)>,
}

#[derive(Serialize, Deserialize)]
struct SideFileRecord {
    role: Role,
    is_outside: bool,
    path: String,
    stamp: Option<Stamp>,
    data: Option<Range<usize>>,
}

/// The sources that one folder holds already.
#[derive(Default)]
pub(crate) struct Written(Vec<(Weak<Start>, String)>);

impl Written {
    /// If it fails, the folder holds the work that it held before.
    pub fn write(&mut self, story: &Story, folder: &Path) -> Result<(), FileError> {
        let script = story.script(0);
        let start = story.start.file.as_ref().map(|file| self.source(&story.start, file, folder)).transpose()?;
        let sources = script.files.iter().filter_map(|start| Some((start, start.file.as_ref()?)));
        let files = sources.map(|(start, file)| self.source(start, file, folder)).collect::<Result<_, _>>()?;
        let work = Work { version: VERSION, start, files, script: script.text() };
        let json = serde_json::to_vec(&work).map_err(|error| FileError::new(folder, error))?;
        formats::write_atomically(&folder.join(WORK), &json)?;
        let is_needed = |name: &String| work.files.iter().chain(&work.start).any(|needed| needed == name);
        self.0.retain(|(_, name)| is_needed(name));
        for name in
            folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
        {
            if name.starts_with(SOURCE) && !is_needed(&name) {
                // What can't be removed only takes up room.
                _ = std::fs::remove_file(folder.join(name));
            }
        }
        Ok(())
    }

    /// Returns its name in the folder.
    fn source(&mut self, start: &Arc<Start>, file: &OpenedFile, folder: &Path) -> Result<String, FileError> {
        if let Some((_, name)) = self.0.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(start)) {
            return Ok(name.clone());
        }
        let name = (0..)
            .map(|number| format!("{SOURCE}{number}"))
            .find(|name| !folder.join(name).exists())
            .unwrap_or_default();
        write_source(start, file, &folder.join(&name))?;
        self.0.push((Arc::downgrade(start), name.clone()));
        Ok(name)
    }
}

fn write_source(start: &Start, file: &OpenedFile, path: &Path) -> Result<(), FileError> {
    let spell = |path: &Path| path.to_string_lossy().into_owned();
    let (mut parts, mut length) = (Vec::new(), 0);
    let mut append = |bytes: Bytes| {
        let start = length;
        length += bytes.len();
        parts.push(bytes);
        start..length
    };
    let content = file.content.as_ref().ok_or_else(|| FileError::new(&file.name, "its content was not kept"))?;
    let data = append(content.whole().map_err(|error| FileError::new(&file.name, error))?);
    let (mut side_files, mut named_files, mut known) = (Vec::new(), Vec::new(), rustc_hash::FxHashMap::default());
    for ((library, name), side_file) in &file.named_files {
        let index = *known.entry(Arc::as_ptr(side_file)).or_insert_with(|| {
            let SideFileState { path, bytes, stamp, .. } = side_file.state();
            let (role, is_outside) = (side_file.role, side_file.is_outside);
            side_files.push(SideFileRecord {
                role,
                is_outside,
                path: spell(&path),
                stamp,
                data: bytes.map(&mut append),
            });
            side_files.len() - 1
        });
        named_files.push((library.clone(), name.clone(), index));
    }
    let on_disk = file.on_disk.as_ref().map(|(path, stamp)| (spell(path), *stamp));
    let (is_image, folder) = (start.is_image(), start.scene.home.folder.as_deref().map(spell));
    let source = Source { name: spell(&file.name), is_image, on_disk, folder, data, side_files, named_files };
    let line = serde_json::to_string(&source).map_err(|error| FileError::new(path, error))? + "\n";
    parts.insert(0, line.into());
    let mut checksum = crc32fast::Hasher::new();
    for part in &parts {
        checksum.update(part);
    }
    parts.push(checksum.finalize().to_le_bytes().to_vec().into());
    formats::write_parts_atomically(path, &parts)
}

fn damaged(path: &Path) -> FileError {
    FileError::new(path, "the recovery copy is damaged")
}

fn read_source(path: &Path, progress: &Progress) -> Result<Document, FileError> {
    let (file, folder, is_image) = parse_source(&formats::read_whole(path)?).ok_or_else(|| damaged(path))?;
    if is_image {
        return formats::read_image(file).map(Document::starting_from);
    }
    formats::reopen(file, folder, progress).map(Document::from_loaded)
}

fn parse_source(bytes: &Bytes) -> Option<(OpenedFile, Option<PathBuf>, bool)> {
    let (content, _) =
        bytes.split_last_chunk().filter(|(content, sum)| crc32fast::hash(content) == u32::from_le_bytes(**sum))?;
    let (line, data) = content.split_at(memchr::memchr(b'\n', content)? + 1);
    let source: Source = serde_json::from_slice(line).ok()?;
    let part = |range: Range<usize>| data.get(range).map(|part| bytes.slice_ref(part));
    let side_file = |SideFileRecord { role, is_outside, path, stamp, data }| {
        SideFile::new(
            role,
            is_outside,
            SideFileState { path: path.into(), bytes: data.and_then(part), stamp, version: 0 },
        )
    };
    let side_files: Vec<_> = source.side_files.into_iter().map(side_file).collect();
    let named = source
        .named_files
        .into_iter()
        .map(|(library, name, index)| Some(((library, name), side_files.get(index)?.clone())));
    let on_disk = source.on_disk.map(|(path, stamp)| (path.into(), stamp));
    let file = OpenedFile {
        name: source.name.into(),
        on_disk,
        content: Some(FileContent::Held(part(source.data)?)),
        named_files: named.collect::<Option<_>>()?,
    };
    Some((file, source.folder.map(PathBuf::from), source.is_image))
}

/// Takes the path of `work.json`. Returns the document, and the edits that could not be made again.
pub(crate) fn read(path: &Path, progress: &Progress) -> Result<(Document, Vec<Finding>), FileError> {
    let json: serde_json::Value = serde_json::from_slice(&formats::read_whole(path)?).map_err(|_| damaged(path))?;
    if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION.into()) {
        return Err(FileError::new(
            path,
            format!("the recovery copy has version {version}, which is newer than this raypick knows"),
        ));
    }
    let work = Work::deserialize(json).map_err(|_| damaged(path))?;
    let open = |name: &String| read_source(&path.with_file_name(name), progress);
    let mut document = work.start.as_ref().map(open).transpose()?.unwrap_or_default();
    let mut script = Script::parse(&work.script).map_err(|cause| FileError::new(path, cause))?;
    script.files = work.files.iter().map(|name| open(name).map(|other| other.start)).collect::<Result<_, _>>()?;
    let refused = document.replay(&script, progress).ok_or_else(|| FileError::new(path, "cancelled"))?;
    Ok((document, refused))
}
