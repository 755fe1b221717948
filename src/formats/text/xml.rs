//! XML as a tree that can be changed and written again, in which all that wasn't changed keeps its bytes.

use std::borrow::Cow;

use bytes::Bytes;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::encoding;
use super::quoted;
use crate::formats::text;
use crate::formats::{Error, limits};
use crate::scene::memory;

#[derive(Clone)]
pub(crate) struct Xml {
    /// As it was read, in UTF-8.
    text: Bytes,
    /// The comments before the root.
    prolog: Vec<Content>,
    pub root: Element,
}

#[derive(Clone, Default)]
pub(crate) struct Element {
    /// With its prefix.
    pub name: String,
    attributes: Vec<(String, String)>,
    pub content: Vec<Content>,
    /// Those of its start tag, and of what follows that.
    pub offset: usize,
    inner_offset: usize,
    /// What stood between that tag's brackets, until an attribute changes.
    as_written: Option<Bytes>,
}

#[derive(Clone)]
pub(crate) enum Content {
    Element(Element),
    /// Text, comments, or rows that weren't taken apart.
    Raw(Bytes),
}

pub(crate) fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// Text as it may stand in an attribute or an element.
pub(crate) fn escaped(text: &str) -> String {
    let safe = |letter: char| match letter {
        '\t' | '\n' | '\r' => format!("&#{};", letter as u32),
        '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => " ".into(),
        _ => letter.into(),
    };
    quick_xml::escape::escape(text).chars().map(safe).collect()
}

/// The parser lets anything pass for a name, and a save would write it out again.
pub(crate) fn name_of(raw: &[u8]) -> Result<String, Error> {
    let is_allowed = |byte: &u8| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b":_-.".contains(byte);
    let name = Some(raw).filter(|raw| !raw.is_empty() && raw.iter().all(is_allowed));
    name.map(|name| String::from_utf8_lossy(name).into())
        .ok_or_else(|| Error::new(format!("{} is not a name in XML", quoted(raw))))
}

fn unescaped(raw: &[u8]) -> Result<String, Error> {
    quick_xml::escape::unescape(&String::from_utf8_lossy(raw)).map(Cow::into_owned).map_err(Error::new)
}

/// Exporters often write all on one line, so the column counts too.
#[cold]
fn place_in(text: &[u8], offset: usize) -> String {
    let before = &text[..offset.min(text.len())];
    let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |end| end + 1);
    format!("{}, column {}", text::line_at(text, offset), before.len() - start + 1)
}

fn reader_of(text: &[u8]) -> Reader<&[u8]> {
    let mut reader = Reader::from_reader(text);
    (reader.config_mut().check_end_names, reader.config_mut().allow_unmatched_ends) = (false, true);
    reader
}

impl Xml {
    /// The content of the elements that `has_rows` names is left for [`Self::rows`].
    pub fn parse(bytes: &Bytes, has_rows: &[&str]) -> Result<Self, Error> {
        let (mut text, mut at) = (encoding::decode(bytes).utf8, 0);
        // The parser would skip a second byte-order mark without counting it, and all offsets would be wrong.
        while text.starts_with("\u{FEFF}".as_bytes()) {
            text = text.slice(3..);
        }
        let tree = tree_of(&text, has_rows, &mut at);
        let (prolog, root) = tree.map_err(|error| error.prefixed(place_in(&text, at)))?;
        Ok(Self { text, prolog, root })
    }

    pub fn new(root: Element) -> Self {
        Self { text: Bytes::new(), prolog: Vec::new(), root }
    }

    /// Such as "line 3, column 8".
    pub fn place(&self, element: &Element) -> String {
        place_in(&self.text, element.offset)
    }

    /// Visits each element of this name within one that has rows, with what stands between its brackets. `plain` reads
    /// the usual spelling of that from the start of a text, and gives its length. `any` reads all from the first other on.
    pub fn rows<T>(
        &self,
        (holder, name): (&Element, &str),
        plain: impl Fn(&[u8]) -> Option<(T, usize)>,
        any: impl Fn(&BytesStart) -> Result<T, Error>,
        mut visit: impl FnMut(T, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let [Content::Raw(rows)] = &holder.content[..] else { return Ok(()) };
        let located = |error: Error, at: usize| error.prefixed(place_in(&self.text, holder.inner_offset + at));
        let mut rest = &rows[..];
        while let [b'<', tag @ ..] = rest.trim_ascii_start()
            && let Some((row, length)) = plain(tag)
            && let [b'/', b'>', after @ ..] = tag[length..].trim_ascii_start()
        {
            visit(row, &tag[..tag.len() - after.len() - 2])
                .map_err(|error| located(error, rows.len() - tag.len() - 1))?;
            rest = after;
        }
        let mut reader = reader_of(rest);
        loop {
            let at = rows.len() - rest.len() + reader.buffer_position() as usize;
            let read = match reader.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) if tag.local_name().as_ref() == name.as_bytes() => {
                    any(&tag).and_then(|row| visit(row, &tag))
                }
                Ok(Event::Eof) => return Ok(()),
                other => other.map(drop).map_err(Error::new),
            };
            read.map_err(|error| located(error, at))?;
        }
    }

    /// In UTF-8.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_vec();
        self.prolog.iter().for_each(|content| content.write(&mut out));
        self.root.write(&mut out);
        out.push(b'\n');
        out
    }
}

/// `at` follows the reading.
fn tree_of(text: &Bytes, has_rows: &[&str], at: &mut usize) -> Result<(Vec<Content>, Element), Error> {
    let (mut open, mut prolog): (Vec<Element>, _) = (Vec::new(), Vec::new());
    let (mut base, mut reader, mut count) = (0, reader_of(text), 0_usize);
    loop {
        *at = base + reader.buffer_position() as usize;
        let event = reader.read_event().map_err(Error::new)?;
        let end = base + reader.buffer_position() as usize;
        count += 1;
        if count.is_multiple_of(1 << 18) {
            limits::XML_ELEMENTS.check(count / 2)?;
            memory::ensure(256 << 18)?;
        }
        let closed = match event {
            Event::Empty(tag) => Element::of(&tag, text.slice(*at + 1..end - 2), *at, end)?,
            Event::Start(tag) => {
                let mut element = Element::of(&tag, text.slice(*at + 1..end - 1), *at, end)?;
                if has_rows.contains(&local(&element.name)) {
                    let length = memchr::memmem::find(&text[end..], format!("</{}", element.name).as_bytes());
                    base = length.map_or(text.len(), |length| end + length);
                    element.content.push(Content::Raw(text.slice(end..base)));
                    reader = reader_of(&text[base..]);
                }
                open.push(element);
                limits::XML_DEPTH.check(open.len())?;
                continue;
            }
            Event::End(tag) => {
                open.pop().filter(|element| element.name.as_bytes() == tag.name().as_ref()).ok_or_else(|| {
                    Error::new(format!("the end tag {} closes no element of that name", quoted(tag.name().as_ref())))
                })?
            }
            Event::DocType(_) => {
                return Err(Error::new("it has a DOCTYPE, which isn't allowed here: raypick expands no entities"));
            }
            Event::Eof => return Err(Error::new("the XML is cut off")),
            other => {
                match open.last_mut() {
                    Some(parent) => parent.content.push(Content::Raw(text.slice(*at..end))),
                    None if matches!(other, Event::Comment(_)) => prolog.push(Content::Raw(text.slice(*at..end))),
                    None => {}
                }
                continue;
            }
        };
        match open.last_mut() {
            Some(parent) => parent.content.push(Content::Element(closed)),
            None => return Ok((prolog, closed)),
        }
    }
}

impl Content {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Element(element) => element.write(out),
            Self::Raw(bytes) => out.extend_from_slice(bytes),
        }
    }

    fn is_blank(&self) -> bool {
        matches!(self, Self::Raw(bytes) if bytes.trim_ascii().is_empty())
    }
}

/// Elements and attributes are looked up without their prefixes.
impl Element {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    fn of(tag: &BytesStart, as_written: Bytes, offset: usize, inner_offset: usize) -> Result<Self, Error> {
        let mut element =
            Self { offset, inner_offset, as_written: Some(as_written), ..Self::new(name_of(tag.name().as_ref())?) };
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(Error::new)?;
            element.attributes.push((name_of(attribute.key.as_ref())?, unescaped(&attribute.value)?));
        }
        Ok(element)
    }

    pub fn is(&self, name: &str) -> bool {
        local(&self.name) == name
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    fn position(&self, name: &str) -> Option<usize> {
        let exact = self.attributes().position(|(own, _)| own == name);
        exact.or_else(|| self.attributes().position(|(own, _)| !own.starts_with("xmlns") && local(own) == name))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.position(name).map(|index| self.attributes[index].1.as_str())
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        let value = value.to_string();
        match self.position(name) {
            Some(index) if self.attributes[index].1 == value => return,
            Some(index) => self.attributes[index].1 = value,
            None => self.attributes.push((name.into(), value)),
        }
        self.as_written = None;
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.set(name, value);
        self
    }

    pub fn unset(&mut self, name: &str) {
        if let Some(index) = self.position(name) {
            self.attributes.remove(index);
            self.as_written = None;
        }
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> + Clone {
        self.content
            .iter()
            .filter_map(|content| if let Content::Element(element) = content { Some(element) } else { None })
    }

    pub fn elements_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.content
            .iter_mut()
            .filter_map(|content| if let Content::Element(element) = content { Some(element) } else { None })
    }

    pub fn children<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> + Clone {
        self.elements().filter(move |element| element.is(name))
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.elements().find(|element| element.is(name))
    }

    /// It is added if there is none.
    pub fn child_mut(&mut self, name: &str) -> &mut Self {
        if self.child(name).is_none() {
            self.push(Self::new(name));
        }
        self.elements_mut().find(|element| element.is(name)).unwrap_or_else(|| unreachable!("it was added just now"))
    }

    /// On a line of its own.
    pub fn push(&mut self, child: Self) {
        self.insert(usize::MAX, child);
    }

    /// Before so many other elements.
    pub fn insert(&mut self, index: usize, child: Self) {
        let line_end = || Content::Raw(Bytes::from_static(b"\n"));
        if self.content.is_empty() {
            self.content.push(line_end());
        }
        let mut places = (0..self.content.len()).filter(|&place| matches!(self.content[place], Content::Element(_)));
        let place = if index == usize::MAX { None } else { places.nth(index) }.unwrap_or(self.content.len());
        self.content.splice(place..place, [Content::Element(child), line_end()]);
    }

    /// Returns the others.
    pub fn retain(&mut self, mut keep: impl FnMut(&Self) -> bool) -> Vec<Self> {
        let mut removed = Vec::new();
        for content in std::mem::take(&mut self.content) {
            match content {
                Content::Element(element) if !keep(&element) => {
                    self.content.pop_if(|before| before.is_blank());
                    removed.push(element);
                }
                kept => self.content.push(kept),
            }
        }
        removed
    }

    /// Puts others in the places of the children of this name.
    pub fn replace(&mut self, name: &str, others: Vec<Self>) {
        let (mut room, mut others) = (0..others.len(), others.into_iter());
        self.retain(|own| !own.is(name) || room.next().is_some());
        self.elements_mut().filter(|own| own.is(name)).zip(&mut others).for_each(|(own, other)| *own = other);
        others.for_each(|other| self.push(other));
    }

    pub fn text(&self) -> String {
        let raw = self
            .content
            .iter()
            .filter_map(|content| if let Content::Raw(bytes) = content { Some(bytes) } else { None });
        let text =
            raw.filter(|bytes| !bytes.starts_with(b"<!--")).map(|bytes| match bytes.strip_prefix(b"<![CDATA[") {
                Some(data) => String::from_utf8_lossy(data.strip_suffix(b"]]>").unwrap_or(data)).into_owned(),
                None => unescaped(bytes).unwrap_or_default(),
            });
        text.collect()
    }

    pub fn set_text(&mut self, text: &str) {
        self.content = vec![Content::Raw(escaped(text).into())];
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.push(b'<');
        match &self.as_written {
            Some(tag) => out.extend_from_slice(tag),
            None => {
                out.extend(self.name.bytes());
                self.attributes()
                    .for_each(|(name, value)| out.extend(format!(" {name}=\"{}\"", escaped(value)).bytes()));
            }
        }
        if self.content.is_empty() {
            return out.extend(b"/>");
        }
        out.push(b'>');
        self.content.iter().for_each(|content| content.write(out));
        out.extend(format!("</{}>", self.name).bytes());
    }
}
