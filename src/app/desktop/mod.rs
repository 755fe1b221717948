//! What differs between desktops: their file dialogs, their consoles, and what they ask of a running program.

pub(super) mod file_dialog;
#[cfg(target_os = "macos")]
mod macos;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// macOS tells the application, and not its window, to open files and to quit. That waits here for the next frame.
#[derive(Clone, Default)]
pub(super) struct Desktop(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    files: Vec<PathBuf>,
    wants_to_quit: bool,
    has_work_to_lose: bool,
    /// Files may come before there is a window.
    window: Option<egui::Context>,
}

impl Desktop {
    /// Call it before the event loop starts.
    pub fn listening() -> Self {
        #[cfg(target_os = "macos")]
        return macos::desktop();
        #[cfg(not(target_os = "macos"))]
        Self::default()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn follow(&self, window: &egui::Context, has_work_to_lose: bool) {
        let mut state = self.state();
        state.window.get_or_insert_with(|| window.clone());
        state.has_work_to_lose = has_work_to_lose;
    }

    pub fn take_files(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.state().files)
    }

    pub fn take_wish_to_quit(&self) -> bool {
        std::mem::take(&mut self.state().wants_to_quit)
    }
}

#[cfg(any(target_os = "macos", test))]
impl Desktop {
    pub fn open(&self, files: impl IntoIterator<Item = PathBuf>) {
        self.state().files.extend(files);
        self.wake();
    }

    /// Whether the program may end at once. If not, the window asks about its work, and then quits by itself.
    pub fn ask_to_quit(&self) -> bool {
        let must_ask = self.state().has_work_to_lose;
        self.state().wants_to_quit = must_ask;
        self.wake();
        !must_ask
    }

    fn wake(&self) {
        let window = self.state().window.clone();
        if let Some(window) = window {
            window.request_repaint();
        }
    }
}

/// On Windows the program starts with no console. If a terminal started it, this has it print there.
pub(crate) fn join_terminal() {
    #[cfg(windows)]
    // SAFETY: it takes no pointer. It fails where the parent has no console, and leaves redirected streams alone.
    unsafe {
        use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};
        AttachConsole(ATTACH_PARENT_PROCESS);
    }
}

/// Shows why the window can't open, to one who started it from the desktop and so sees no standard error.
pub(super) fn show_failure(message: &str) {
    #[cfg(windows)]
    let has_no_reader = std::os::windows::io::AsRawHandle::as_raw_handle(&std::io::stderr()).is_null();
    // The Finder has launchd start programs.
    #[cfg(unix)]
    let has_no_reader = cfg!(target_os = "macos") && std::os::unix::process::parent_id() == 1;
    if has_no_reader {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
        dialog.set_title("raypick").set_description(message).show();
    }
}
