//! What goes into the editor, and what comes out.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{
    CameraAction, CastJob, Command, Control, Dialog, EditJob, Entry, FileAction, GoTo, Level, LibraryAction,
    LoadPurpose, LogAction, MaterialAction, MeasureJob, Notice, Operation, Pane, PathPurpose, PictureOptions,
    PlayAction, Preferences, ProblemRow, SaveJob,
};
use crate::document::Story;
use crate::pick::{Combine, Rules};
use crate::scene::{Edit, Image, NodeId, Pointer, VariantId};

pub(crate) enum Action {
    Run(Command),
    Input(Input),
    Camera(CameraAction),
    File(FileAction),
    Library(LibraryAction),
    Material(MaterialAction),
    /// A step that is measured before and after.
    Shrink(Edit),
    Log(LogAction),
    Play(PlayAction),
    /// One whole step of the history.
    Edit(Operation),
    /// Shows an operation, which later previews from the same control replace until it is committed.
    Preview(Control, Operation),
    Commit,
    /// To the state with this many steps done.
    JumpInHistory(usize),
    SelectNodes(Vec<NodeId>, Combine),
    SelectVolume(NodeId, u32),
    /// With the text on the system's clipboard.
    Paste(String),
    GoTo(GoTo),
    ShowScene(usize),
    ShowVariant(Option<VariantId>),
    /// `None` gives clouds their own colours back.
    ColorPoints(Option<crate::world::ColorBy>),
    SetRules(Rules),
    /// One of the ways that the tool can work.
    ChooseToolOption(usize),
    Prefer(Box<Preferences>),
    /// A row of the right-click list of hits.
    PointAtListed(Option<usize>),
    /// `None` closes the list.
    ChooseListed(Option<usize>),
    Show(Option<Dialog>),
    Tell(Level, String),
    ChooseProblem(ProblemRow),
    /// By its place in the list.
    ChooseChange(usize),
    Dismiss(Notice),
    Ask(Request),
}

impl Action {
    /// Whether it has to see the result of an edit that is under way. `is_editing_drag` says that a tool has the drag.
    pub(super) fn waits_for_edit(&self, is_editing_drag: bool) -> bool {
        match self {
            Self::Input(Input::Click(..) | Input::ListHits(_)) => true,
            Self::Input(Input::DragTo(_) | Input::Type(_) | Input::DragEnd) => is_editing_drag,
            Self::Input(_) | Self::Camera(_) | Self::Prefer(_) | Self::Show(_) | Self::Dismiss(_) | Self::Ask(_) => {
                false
            }
            Self::Library(LibraryAction::AskForThumbnails(_)) => false,
            Self::Run(command) => *command != Command::Cancel,
            _ => true,
        }
    }

    /// Whether `earlier` is not worth doing if this comes right after it.
    pub(super) fn supersedes(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Preview(control, _), Self::Preview(other, _)) => control == other,
            (Self::Input(Input::DragTo(_)), Self::Input(Input::DragTo(_)))
            | (Self::Input(Input::DragEnd), Self::Input(Input::DragEnd))
            | (Self::Commit, Self::Commit) => true,
            _ => false,
        }
    }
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
    /// The same for the animation. It comes last, so that a click is cast on the pose that was on screen.
    Advance(f64),
    Point(Option<DVec2>),
    Click(DVec2, Keys),
    ListHits(DVec2),
    /// At the pixel where the button went down.
    DragStart(DVec2, Button, Keys),
    DragTo(DVec2),
    /// A key of an amount, during a drag. `None` is Backspace.
    Type(Option<char>),
    DragEnd,
    /// The one of the four views that the following pixels are in.
    EnterPane(Pane),
    /// A factor below one zooms in.
    Zoom(DVec2, f64),
    /// Right, up and forward, each times the seconds that its key was down.
    Fly(DVec3),
    /// The size of the observer's picture, and the pointer's pixel in that.
    PointInObserver([u32; 2], Option<DVec2>),
    /// Starts a drag if a handle is there. That then goes by the observer's pixels.
    GrabInObserver(DVec2),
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
    Load {
        path: PathBuf,
        purpose: LoadPurpose,
        allow_outside: bool,
    },
    LoadEnvironment(PathBuf),
    /// For this document.
    LoadMarkers(PathBuf, u64),
    /// For these texture slots of this document.
    LoadImage {
        path: PathBuf,
        slots: Vec<Pointer>,
        document: u64,
    },
    ExtractImage(PathBuf, Arc<Image>),
    Measure(Box<MeasureJob>),
    ListLibrary(PathBuf),
    /// With the model's place in the listing.
    Thumbnail(usize, PathBuf),
    Save(Box<SaveJob>),
    Edit(Box<EditJob>),
    ExportScript(PathBuf, Story),
    ExportLog(PathBuf, Vec<Arc<Entry>>),
    Write(PathBuf, Vec<u8>),
    /// Without options, the view just as it is.
    Picture(PathBuf, Option<PictureOptions>),
    Cast(Box<CastJob>),
    AppendToHitLog(Vec<Arc<Entry>>),
    CopyText(String),
    DiscardRecovery(PathBuf),
    CancelEdit,
    CancelJobs,
    Quit,
}
