//! What a tool draws over the viewport, as plain data. Places are in the world, and sizes in logical pixels.

use glam::DVec3;

#[derive(Default)]
pub(crate) struct Overlay {
    pub marks: Vec<(Mark, Ink)>,
    /// Text beside a point, in place of what the pointer is on.
    pub caption: Option<(DVec3, String)>,
    /// A result to read and copy: the figure, and more about it.
    pub card: Option<(String, String)>,
}

pub(crate) enum Mark {
    /// With its width.
    Line(Vec<DVec3>, f32),
    Dashes([DVec3; 2]),
    /// With its radius.
    Dot(DVec3, f32),
    Square(DVec3),
    /// At the second point, coming from the first.
    ArrowHead([DVec3; 2]),
    Pane(Vec<DVec3>),
    Label(DVec3, String),
}

/// The theme chooses the colours.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ink {
    Axis(usize),
    Neutral,
    /// What is pointed at or dragged.
    Active,
    Shadow,
    Ray,
    Problem,
    Text,
}

impl Overlay {
    pub(in crate::editor) fn draw(&mut self, mark: Mark, ink: Ink) {
        self.marks.push((mark, ink));
    }
}
