//! What happens first when the program ends against the user's will: by a signal, a panic or the loss of its display.

use std::io::Write;
use std::sync::{Arc, OnceLock};

use super::recovery::Keeper;
use crate::formats;

static KEEPER: OnceLock<Arc<Keeper>> = OnceLock::new();

/// From now on, a signal to end leaves no half-written file behind.
#[cfg(unix)]
pub(crate) fn clean_up_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    // `nohup` and shells start programs with some of these ignored, and mean it.
    let is_heeded = |&signal: &i32| {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the old one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) != 0 || action.sa_sigaction != libc::SIG_IGN
        }
    };
    let (sender, is_listening) = std::sync::mpsc::channel::<()>();
    // The handlers are installed only once there is a thread to act on them.
    _ = std::thread::Builder::new().spawn(move || {
        let signals =
            signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT].into_iter().filter(is_heeded));
        drop(sender);
        if let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) {
            last_words();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    _ = is_listening.recv();
}

#[cfg(not(unix))]
pub(crate) fn clean_up_on_signals() {}

/// From now on, the recovery copy is brought up to date however the program ends. Call it on the window's thread.
pub(super) fn keep_work_at_the_end(keeper: Arc<Keeper>) {
    if KEEPER.set(keeper).is_err() {
        return;
    }
    clean_up_on_signals();
    let (usual, window_thread) = (std::panic::take_hook(), std::thread::current().id());
    // Not every panic unwinds as far as `main`. One on another thread costs only its job.
    std::panic::set_hook(Box::new(move |info| {
        usual(info);
        if std::thread::current().id() == window_thread {
            keep_work();
        }
    }));
    // Xlib calls `exit` when its server goes, as it does on logging out.
    // SAFETY: the function takes no arguments, and lives as long as the program.
    unsafe { libc::atexit(last_words) };
}

extern "C" fn last_words() {
    keep_work();
    formats::abandon_writes();
}

/// On a fresh thread, since the caller's may be panicking or half torn down.
fn keep_work() {
    let Some(keeper) = KEEPER.get() else { return };
    let written = std::thread::Builder::new().spawn(|| keeper.write()).ok().and_then(|thread| thread.join().ok());
    if let Some(Err(error)) = written {
        _ = writeln!(std::io::stderr(), "error: unsaved work can't be kept for recovery: {error}");
    }
}
