//! The archive: its parts, their relationships and their content types.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::sync::atomic::AtomicUsize;

use bytes::Bytes;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::formats::text::quoted;
use crate::formats::text::xml::{Element, Xml};
use crate::formats::{Error, Located, limits};
use crate::scene::memory;

const CONTENT_TYPES: &str = "[Content_Types].xml";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
pub(super) const RELATIONSHIP: &str = "http://schemas.microsoft.com/3dmanufacturing/2013/01";

/// Parts' names have no slash at their start here. Neither case nor percent signs tell two apart.
#[derive(Default)]
pub(super) struct Package {
    archive: Option<ZipArchive<Cursor<Bytes>>>,
    /// By their keys, each with its name and its place in the archive.
    parts: BTreeMap<String, (String, usize)>,
    /// By their keys, each with its name. `None` removes one.
    changes: BTreeMap<String, (String, Option<Bytes>)>,
    unpacked: AtomicUsize,
}

pub(super) fn key_of(name: &str) -> String {
    percent_encoding::percent_decode_str(name).decode_utf8_lossy().to_lowercase()
}

/// The name of the part that `from` means by `target`.
pub(super) fn resolve(from: &str, target: &str) -> Result<String, Error> {
    let (target, mut steps) = (target.trim().replace('\\', "/"), Vec::from_iter(from.split('/')));
    steps.truncate(if target.starts_with('/') { 0 } else { steps.len() - 1 });
    for step in target.split('/').filter(|step| !["", "."].contains(step)) {
        if step.contains(':') || (key_of(step) == ".." && steps.pop().is_none()) {
            return Err(Error::new(format!("{} lies outside the archive", quoted(target.as_bytes()))));
        }
        steps.extend((key_of(step) != "..").then_some(step));
    }
    Ok(steps.join("/"))
}

fn relationships_of(part: &str) -> String {
    let start = part.rfind('/').map_or(0, |slash| slash + 1);
    format!("{}_rels/{}.rels", &part[..start], &part[start..])
}

impl Package {
    pub fn open(file: Bytes) -> Result<Self, Error> {
        let archive = ZipArchive::new(Cursor::new(file))
            .map_err(|error| Error::new(format!("the archive is damaged or cut off: {error}")))?;
        limits::PARTS.check(archive.len())?;
        let mut parts = BTreeMap::new();
        for index in 0..archive.len() {
            let written = archive.name_for_index(index).transpose().map_err(Error::new)?.unwrap_or_default();
            let name = resolve("", &written)?;
            parts.extend((!written.ends_with('/')).then(|| (key_of(&name), (name, index))));
        }
        Ok(Self { archive: Some(archive), parts, ..Self::default() })
    }

    pub fn names(&self) -> Vec<String> {
        let kept =
            self.parts.iter().filter(|(key, _)| !self.changes.contains_key(*key)).map(|(_, (name, _))| name.clone());
        kept.chain(self.changes.values().filter(|(_, bytes)| bytes.is_some()).map(|(name, _)| name.clone())).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.changes.get(&key_of(name)).map_or(self.parts.contains_key(&key_of(name)), |(_, bytes)| bytes.is_some())
    }

    pub fn read(&self, name: &str) -> Result<Bytes, Error> {
        let missing = || Error::new(format!("the archive has no part {}", quoted(name.as_bytes())));
        if let Some((_, bytes)) = self.changes.get(&key_of(name)) {
            return bytes.clone().ok_or_else(missing);
        }
        let ((_, index), mut archive) = self.parts.get(&key_of(name)).zip(self.archive.clone()).ok_or_else(missing)?;
        let mut unpack = || {
            let entry = archive.by_index(*index).map_err(Error::new)?;
            let size = entry.size();
            // That is the most that deflate can do.
            if size / 1032 > entry.compressed_size() {
                return Err(Error::new(format!("it promises {size} bytes, packed into {}", entry.compressed_size())));
            }
            limits::EXPANDED_BYTES.spend(&self.unpacked, size as usize)?;
            memory::ensure(size as usize)?;
            let mut bytes = Vec::with_capacity(size as usize + 1);
            entry.take(size + 1).read_to_end(&mut bytes)?;
            if bytes.len() as u64 == size {
                Ok(bytes.into())
            } else {
                Err(Error::new(format!("it hasn't the {size} bytes that it promises")))
            }
        };
        unpack().at(|| name.into())
    }

    pub fn xml(&self, name: &str, has_rows: &[&str]) -> Result<Xml, Error> {
        Xml::parse(&self.read(name)?, has_rows).at(|| name.into())
    }

    /// The part that holds the build.
    pub fn root_model(&self) -> Result<String, Error> {
        let stated = self.has("_rels/.rels").then(|| self.xml("_rels/.rels", &[])).transpose()?;
        let is_model = |own: &&Element| own.get("Type").is_some_and(|kind| kind.ends_with("/3dmodel"));
        match stated.as_ref().and_then(|xml| xml.root.elements().find(is_model)?.get("Target")) {
            Some(target) => resolve("", target).at(|| "_rels/.rels".into()),
            None if self.has("3D/3dmodel.model") => Ok("3D/3dmodel.model".into()),
            None => Err(Error::new("this is a ZIP archive without a 3MF model: unpack it and open the model inside")),
        }
    }

    pub fn put(&mut self, name: &str, bytes: Bytes) {
        let name = self.parts.get(&key_of(name)).map_or(name, |(own, _)| own).to_owned();
        self.changes.insert(key_of(&name), (name, Some(bytes)));
    }

    pub fn is_changed(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Changes an XML part, which starts from `new` if there is none. One that stays the same keeps its bytes.
    pub fn change(&mut self, name: &str, new: Element, change: impl FnOnce(&mut Element)) -> Result<(), Error> {
        let mut xml = if self.has(name) { self.xml(name, &[])? } else { Xml::new(new) };
        let before = xml.to_bytes();
        change(&mut xml.root);
        let after = xml.to_bytes();
        if after != before {
            self.put(name, after.into());
        }
        Ok(())
    }

    /// Adds a part for `from`, or for the package itself if that is empty.
    pub fn add(
        &mut self,
        name: &str,
        content_type: &str,
        bytes: Option<Bytes>,
        (from, kind): (&str, &str),
    ) -> Result<(), Error> {
        if let Some(bytes) = bytes {
            self.put(name, bytes);
        }
        self.change(
            &relationships_of(from),
            Element::new("Relationships").with("xmlns", format!("{PACKAGE}/relationships")),
            |all| {
                let is_it = |own: &Element| {
                    own.get("Target")
                        .is_some_and(|target| resolve(from, target).is_ok_and(|own| key_of(&own) == key_of(name)))
                };
                let mut ids = (0..)
                    .map(|number| format!("rel{number}"))
                    .filter(|id| all.elements().all(|own| own.get("Id") != Some(id)));
                if let Some(id) = ids.next().filter(|_| !all.elements().any(is_it)) {
                    all.push(
                        Element::new("Relationship")
                            .with("Target", format!("/{name}"))
                            .with("Id", id)
                            .with("Type", format!("{RELATIONSHIP}/{kind}")),
                    );
                }
            },
        )?;
        self.change(CONTENT_TYPES, Element::new("Types").with("xmlns", format!("{PACKAGE}/content-types")), |all| {
            let own = (name.rsplit('.').next().unwrap_or_default(), content_type);
            for (extension, content_type) in [("rels", "application/vnd.openxmlformats-package.relationships+xml"), own]
            {
                if !all
                    .elements()
                    .any(|own| own.get("Extension").is_some_and(|own| own.eq_ignore_ascii_case(extension)))
                {
                    all.push(Element::new("Default").with("Extension", extension).with("ContentType", content_type));
                }
            }
        })
    }

    /// Removes parts, and all that the package says of them.
    pub fn remove(&mut self, names: &[String]) -> Result<(), Error> {
        for name in names.iter().flat_map(|name| [name.clone(), relationships_of(name)]) {
            self.changes.insert(key_of(&name), (name, None));
        }
        let lists = self.names().into_iter().filter(|name| key_of(name).ends_with(".rels") || name == CONTENT_TYPES);
        for list in lists.filter(|_| !names.is_empty()) {
            let from = list.replace("_rels/", "");
            let is_gone = |target: &str| {
                resolve(&from, target).is_ok_and(|own| names.iter().any(|name| key_of(name) == key_of(&own)))
            };
            self.change(&list, Element::default(), |all| {
                _ = all.retain(|own| !own.get("Target").or(own.get("PartName")).is_some_and(is_gone))
            })?;
        }
        Ok(())
    }

    /// The parts that didn't change are copied as they are packed.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let (mut writer, mut archive) = (ZipWriter::new(Cursor::new(Vec::new())), self.archive.clone());
        let mut old: Vec<_> = self.parts.iter().map(|(key, (_, index))| (Some(*index), key)).collect();
        old.sort_unstable();
        for (index, key) in old
            .into_iter()
            .chain(self.changes.keys().filter(|key| !self.parts.contains_key(*key)).map(|key| (None, key)))
        {
            match (self.changes.get(key), archive.as_mut().zip(index)) {
                (Some((name, Some(bytes))), _) => {
                    let options = SimpleFileOptions::default()
                        .compression_level(Some(4))
                        .large_file(bytes.len() >= u32::MAX as usize);
                    writer.start_file(name, options).map_err(Error::new)?;
                    writer.write_all(bytes)?;
                }
                (None, Some((archive, index))) => {
                    archive.by_index_raw(index).and_then(|entry| writer.raw_copy_file(entry)).map_err(Error::new)?
                }
                _ => {}
            }
        }
        Ok(writer.finish().map_err(Error::new)?.into_inner())
    }
}
