//! What each line of the opened OBJ file is, and which node it belongs to.

use std::borrow::Cow;

use crate::formats::Error;
use crate::formats::obj::parse::{Counts, corners_in, has_more, logical_lines, paint_by_vertex, paint_in, vertex_kind};
use crate::formats::text::Words;

/// A statement that holds for the elements after it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Group,
    Smoothing,
    Material,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Face,
    Line,
    Points,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// 0 for `v`, 1 for `vt`, 2 for `vn`.
    Vertex(u8),
    Paint,
    Library,
    /// The `o` or `g` that starts a node.
    Header,
    Setting(Setting),
    Element(Shape),
    /// A curve or a surface, with the number of words that come before its vertices.
    FreeForm(u8),
    Other,
}

/// An `f`, `l` or `p` line.
pub(super) struct Element {
    pub line: usize,
    /// The vertex lines above it.
    pub so_far: [u32; 3],
    /// The line in force for each [`Setting`].
    pub settings: [Option<u32>; 3],
}

/// The lines of one node. A file of nothing but vertices has one with no elements.
pub(super) struct Object {
    pub header: Option<usize>,
    pub elements: Vec<Element>,
}

pub(super) struct Outline<'a> {
    text: &'a [u8],
    starts: Vec<usize>,
    pub kinds: Vec<Kind>,
    /// Where the `v`, `vt` and `vn` lines are.
    pub vertex_lines: [Vec<u32>; 3],
    /// The vertices that curves and surfaces use.
    pub control_points: Vec<[u32; 3]>,
    pub paint: Vec<Option<u32>>,
    /// In the order of the nodes' numbers.
    pub objects: Vec<Object>,
    /// `o`, or `g` in a file whose groups are its nodes.
    pub node_keyword: &'static str,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        let (starts, mut kinds): (Vec<_>, Vec<_>) =
            logical_lines(text).map(|(start, line)| (start, kind_of(&line))).unzip();
        let group = Kind::Setting(Setting::Group);
        let goes_by_groups = !kinds.contains(&Kind::Header) && kinds.contains(&group);
        if goes_by_groups {
            for kind in kinds.iter_mut().filter(|kind| **kind == group) {
                *kind = Kind::Header;
            }
        }
        let (vertex_lines, control_points, paint, objects) = Default::default();
        let node_keyword = if goes_by_groups { "g" } else { "o" };
        let mut outline = Self { text, starts, kinds, vertex_lines, control_points, paint, objects, node_keyword };
        outline.sort_lines();
        outline
    }

    fn sort_lines(&mut self) {
        let (mut object, mut settings) = (Object { header: None, elements: Vec::new() }, [None; 3]);
        let (mut paint, mut free_forms) = (Vec::new(), Vec::new());
        for (line, &kind) in self.kinds.iter().enumerate() {
            let so_far = self.vertex_lines.each_ref().map(|lines| lines.len() as u32);
            match kind {
                Kind::Vertex(pool) => self.vertex_lines[usize::from(pool)].push(line as u32),
                Kind::Paint => paint.push((so_far[0] as usize, paint_in(after(&self.statement(line), 1)))),
                Kind::Setting(setting) => settings[setting as usize] = Some(line as u32),
                Kind::Element(_) => object.elements.push(Element { line, so_far, settings }),
                Kind::FreeForm(_) => free_forms.push((line, so_far)),
                Kind::Header => {
                    let done = std::mem::replace(&mut object, Object { header: Some(line), elements: Vec::new() });
                    self.objects.extend(Some(done).filter(|done| !done.elements.is_empty()));
                }
                Kind::Library | Kind::Other => {}
            }
        }
        if !object.elements.is_empty() || (self.objects.is_empty() && !self.vertex_lines[0].is_empty()) {
            self.objects.push(object);
        }
        self.paint = paint_by_vertex(&paint, self.vertex_lines[0].len());
        self.control_points =
            free_forms.into_iter().flat_map(|(line, so_far)| self.corners(line, so_far)).flatten().collect();
    }

    /// As the file has it, with its line end and any lines that continue it.
    pub fn raw(&self, line: usize) -> &'a [u8] {
        &self.text[self.starts[line]..self.starts.get(line + 1).copied().unwrap_or(self.text.len())]
    }

    /// On one line, without its end.
    pub fn statement(&self, line: usize) -> Cow<'a, [u8]> {
        logical_lines(self.raw(line)).next().map(|(_, statement)| statement).unwrap_or_default()
    }

    pub fn line_end(&self) -> &'static str {
        line_end_of(self.text)
    }

    /// Those of an element or a free form.
    pub fn corners(&self, line: usize, so_far: [u32; 3]) -> Result<Vec<[u32; 3]>, Error> {
        let skipped = if let Kind::FreeForm(words) = self.kinds[line] { words.into() } else { 1 };
        let totals: Counts = self.vertex_lines.each_ref().map(Vec::len);
        corners_in(after(&self.statement(line), skipped), so_far.map(|count| count as usize), totals)
    }
}

/// The first that the text has.
pub(super) fn line_end_of(text: &[u8]) -> &'static str {
    match memchr::memchr2(b'\n', b'\r', text).map(|at| &text[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// What follows a statement's first so many words.
pub(super) fn after(statement: &[u8], count: usize) -> Words<'_> {
    let mut words = Words(statement);
    words.by_ref().take(count).for_each(drop);
    words
}

fn kind_of(statement: &[u8]) -> Kind {
    let mut words = Words(statement);
    let keyword = words.next().unwrap_or_default();
    if let Some(pool) = vertex_kind(keyword) {
        return Kind::Vertex(pool as u8);
    }
    match keyword {
        b"f" | b"F" | b"fo" if has_more(&mut words) => Kind::Element(Shape::Face),
        b"l" | b"L" if has_more(&mut words) => Kind::Element(Shape::Line),
        b"p" | b"P" if has_more(&mut words) => Kind::Element(Shape::Points),
        _ => match &keyword.to_ascii_lowercase()[..] {
            b"o" => Kind::Header,
            b"g" => Kind::Setting(Setting::Group),
            b"s" => Kind::Setting(Setting::Smoothing),
            b"usemtl" => Kind::Setting(Setting::Material),
            b"mtllib" => Kind::Library,
            b"#mrgb" => Kind::Paint,
            b"curv" => Kind::FreeForm(3),
            b"surf" => Kind::FreeForm(5),
            _ => Kind::Other,
        },
    }
}
