//! What goes into the editor, and what comes out.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{
    CameraAction, Change, Command, Dialog, Entry, FileAction, GoTo, LoadPurpose, LogAction, MeasureKind, Notice,
    PathPurpose, Preferences, SaveJob,
};
use crate::pick::{Combine, Rules};
use crate::scene::NodeId;

pub(crate) enum Action {
    Run(Command),
    Input(Input),
    Camera(CameraAction),
    File(FileAction),
    Log(LogAction),
    /// One whole step of the history.
    Edit(Change),
    /// Shows a change, which later previews replace until it is committed.
    Preview(Change),
    Commit,
    /// To the state with this many steps done.
    JumpInHistory(usize),
    SelectNodes(Vec<NodeId>, Combine),
    GoTo(GoTo),
    ShowScene(usize),
    SetRules(Rules),
    SetMeasure(MeasureKind),
    Prefer(Box<Preferences>),
    /// A row of the right-click list of hits.
    PointAtListed(Option<usize>),
    /// `None` closes the list.
    ChooseListed(Option<usize>),
    Show(Option<Dialog>),
    Dismiss(Notice),
    Ask(Request),
}

/// What happens in the viewport. Pixels are physical, from its top-left corner.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    Resize {
        size: [u32; 2],
        scale: f64,
    },
    /// Seconds since the last frame.
    Tick(f64),
    Point(Option<DVec2>),
    Click(DVec2, Keys),
    ListHits(DVec2),
    /// At the pixel where the button went down.
    DragStart(DVec2, Button, Keys),
    DragTo(DVec2),
    DragEnd,
    /// A factor below one zooms in.
    Zoom(DVec2, f64),
    /// Right, up and forward, each times the seconds that its key was down.
    Fly(DVec3),
    /// In logical pixels.
    OrbitObserver(DVec2),
    ZoomObserver(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Button {
    Left,
    Middle,
    Right,
}

/// `command` is Ctrl, or Cmd on macOS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Keys {
    pub command: bool,
    pub shift: bool,
    pub alt: bool,
}

/// What the editor needs the application to do.
pub(crate) enum Request {
    ChoosePath(PathPurpose),
    Load { path: PathBuf, purpose: LoadPurpose, allow_outside: bool },
    Save(SaveJob),
    ExportLog(PathBuf, Vec<Arc<Entry>>),
    Write(PathBuf, Vec<u8>),
    Screenshot(PathBuf),
    AppendToHitLog(Arc<Entry>),
    CopyText(String),
    DiscardRecovery(PathBuf),
    CancelJobs,
    Quit,
}
