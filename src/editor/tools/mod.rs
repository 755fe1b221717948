//! What the left button does in the viewport. A tool owns its state, its input and its overlay.

mod aim;
mod gizmo;
mod gizmo_drag;
mod landmark;
mod measure;
mod overlay;
mod stamp;
mod transform;
mod volume;

use gizmo::Manipulation;
pub(super) use gizmo::arm_length;
pub(super) use gizmo::gap_to;
use glam::{DVec2, DVec3};
pub(crate) use overlay::{Ink, Mark, Overlay};
pub(crate) use stamp::{Ghost, Stamp};

use super::{Operation, Workspace};
use crate::pick::Hit;

/// The editor routes the pointer here first. What a tool leaves alone selects, orbits or pans.
pub(crate) trait Tool {
    /// Brings it up to date, after each round of actions. `pointer` is there while it rests in the viewport.
    /// Returns whether a drag from there would be the tool's.
    fn follow(&mut self, _: Workspace, _pointer: Option<DVec2>) -> bool {
        false
    }

    /// Returns whether it takes the click, which is logged either way.
    fn click(&mut self, _: Workspace, _pixel: DVec2) -> bool {
        false
    }

    /// What a click that it takes does to the scene, or why it does nothing.
    fn edit_at(&self, _: Workspace, _pixel: DVec2) -> Option<Result<Operation, String>> {
        None
    }

    /// For a tool that takes clicks: what one would hit here. Nothing is outlined under the pointer then.
    fn hit_at(&self, _: Workspace, _pixel: DVec2) -> Option<Option<Hit>> {
        None
    }

    /// Returns whether it takes the drag that starts here.
    fn grab(&mut self, _: Workspace, _pixel: DVec2) -> bool {
        false
    }

    /// The whole edit from the drag's start, to show in place of the last.
    fn drag_to(&mut self, _: Workspace, _pixel: DVec2) -> Option<Operation> {
        None
    }

    /// As [`Self::drag_to`], for a key that is typed during the drag. `None` is Backspace.
    fn type_key(&mut self, _: Workspace, _key: Option<char>) -> Option<Operation> {
        None
    }

    /// The drag is over. Its edit was kept, or taken back.
    fn release(&mut self, _: Workspace, _is_kept: bool) {}

    /// Forgets what it has gathered.
    fn reset(&mut self) {}

    /// The ways that it can work, and which is on.
    fn options(&self) -> (&'static [&'static str], usize) {
        (&[], 0)
    }

    fn choose(&mut self, _option: usize) {}

    /// The point that it works about.
    fn pivot(&self) -> Option<DVec3> {
        None
    }

    /// What the mouse does now, if that is the tool's doing.
    fn hint(&self) -> Option<String> {
        None
    }

    /// `hovered` is the hit under the pointer.
    fn overlay(&self, _: Workspace, _hovered: Option<&Hit>) -> Overlay {
        Overlay::default()
    }
}

/// It leaves everything to the editor.
struct Select;

impl Tool for Select {}

macro_rules! tools {
    ($($kind:ident: $tool:expr, $([$($at:literal)*])*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum ToolKind {
            $($kind),*
        }

        impl ToolKind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            pub(super) fn create(self) -> Box<dyn Tool> {
                match self {
                    $(Self::$kind => Box::new($tool)),*
                }
            }

            /// Strokes on a grid of 16 by 16, each as x, y, x, y and so on.
            pub fn icon(self) -> &'static [&'static [f32]] {
                match self {
                    $(Self::$kind => &[$(&[$($at as f32),*]),*]),*
                }
            }
        }
    };
}

tools! {
    Select: Select,
        [4 2 4 13 7 10.3 9 14.3 10.8 13.4 8.9 9.5 12.8 9.3 4 2];
    Move: transform::Transform::new(Manipulation::Move),
        [8 1.5 8 14.5] [1.5 8 14.5 8] [6 3.5 8 1.5 10 3.5] [6 12.5 8 14.5 10 12.5] [3.5 6 1.5 8 3.5 10] [12.5 6 14.5 8 12.5 10];
    Rotate: transform::Transform::new(Manipulation::Rotate),
        [13.2 9.9 11.9 11.9 9.4 13.3 6.6 13.3 4.1 11.9 2.7 9.4 2.7 6.6 4.1 4.1 6.6 2.7 9.4 2.7 11.9 4.1 13.5 6] [13.7 2.3 13.7 6.2 9.8 6.2];
    Scale: transform::Transform::new(Manipulation::Scale),
        [2 8 8 8 8 14 2 14 2 8] [8 8 14 2] [9.5 2 14 2 14 6.5];
    Measure: measure::Measure::default(),
        [1.5 11 11 1.5 14.5 5 5 14.5 1.5 11] [4.2 8.3 6 10.1] [6.4 6.1 7.7 7.4] [8.6 3.9 10.4 5.7];
    Landmark: landmark::Landmark,
        [4.5 14.5 4.5 2] [4.5 2.5 13 5.3 4.5 8.5] [2 14.5 7 14.5];
    Volume: volume::VolumeTool::default(),
        [2.9 8.6 8.6 2.9 10.2 2.1 12 2.2 13.3 3.2 13.9 4.8 13.8 6.1 13.1 7.4 7.4 13.1 5.8 13.9 4 13.8 2.7 12.8 2.1 11.2 2.2 9.9 2.9 8.6] [5.2 10.8 10.8 5.2];
}

/// All the tools, so that each keeps its choices while another is in use.
pub(crate) struct Tools {
    pub kind: ToolKind,
    all: Vec<Box<dyn Tool>>,
    /// A part from the library takes the tool's place while it is held.
    pub stamp: Option<Stamp>,
}

impl Default for Tools {
    fn default() -> Self {
        Self { kind: ToolKind::Select, all: ToolKind::ALL.iter().map(|kind| kind.create()).collect(), stamp: None }
    }
}

impl Tools {
    pub fn active(&self) -> &dyn Tool {
        match &self.stamp {
            Some(stamp) => stamp,
            None => &*self.all[self.kind as usize],
        }
    }

    pub(super) fn active_mut(&mut self) -> &mut dyn Tool {
        match &mut self.stamp {
            Some(stamp) => stamp,
            None => &mut *self.all[self.kind as usize],
        }
    }

    pub fn ghost(&self) -> Option<&Ghost> {
        self.stamp.as_ref()?.ghost.as_ref()
    }

    pub(super) fn switch_to(&mut self, kind: ToolKind) {
        self.stamp = None;
        self.active_mut().reset();
        self.kind = kind;
    }
}
