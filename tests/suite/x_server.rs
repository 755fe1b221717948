//! A virtual X server of the test's own, with real pointer and key events, and a screen that can be read.
#![cfg(target_os = "linux")]

use std::cell::Cell;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::program::{BINARY, Scratch, is_available};

thread_local! {
    /// The file that holds the screen of this test's server.
    static SCREEN: Cell<Option<PathBuf>> = const { Cell::new(None) };
}

/// Killed when it is dropped. If the test has failed, its screen is first kept in `target/tmp`.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(screen) = std::thread::panicking().then(|| SCREEN.take()).flatten() {
            let name = format!("{}.xwd", std::thread::current().name().unwrap_or_default().replace("::", "-"));
            _ = std::fs::copy(screen, Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        }
        _ = (self.0.kill(), self.0.wait());
    }
}

pub struct XServer {
    server: Child,
    pub scratch: Scratch,
    pub display: String,
    /// Windows drawn in software side by side would starve each other.
    _turn: MutexGuard<'static, ()>,
}

impl Drop for XServer {
    fn drop(&mut self) {
        self.stop();
    }
}

pub fn send_signal(process: u32, name: &str) {
    _ = Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status();
}

/// Polls. The limit only ends a test that has hung.
#[track_caller]
pub fn wait_for<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

impl XServer {
    pub fn start() -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let (_turn, scratch) = (TURN.lock().unwrap_or_else(PoisonError::into_inner), Scratch::new());
        let has_tools = ["Xvfb", "xdotool"].iter().all(|tool| Command::new(tool).arg("-help").output().is_ok());
        is_available(has_tools, "Xvfb or xdotool is missing").then_some(())?;
        let mut command = Command::new("Xvfb");
        command
            .args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "2000x1300x24", "-fbdir"])
            .arg(scratch.path(""));
        let (mut server, mut number) =
            (command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(), String::new());
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        SCREEN.set(Some(scratch.path("Xvfb_screen0")));
        Some(Self { server, scratch, display: format!(":{}", number.trim()), _turn })
    }

    /// Asked politely, it removes its socket.
    pub fn stop(&mut self) {
        if let Ok(None) = self.server.try_wait() {
            send_signal(self.server.id(), "TERM");
            _ = self.server.wait();
        }
    }

    /// A program that shows here, and reaches nothing of the user's own desktop.
    pub fn client(&self, program: &str) -> Command {
        let mut command = self.scratch.command_for(program);
        let no_bus = format!("unix:path={}", self.scratch.path("no-bus").display());
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("DBUS_SESSION_BUS_ADDRESS", no_bus);
        command
    }

    pub fn set_preferences(&self, preferences: &Value) {
        std::fs::create_dir_all(self.scratch.path("home")).unwrap();
        std::fs::write(self.scratch.path("home/settings.json"), preferences.to_string()).unwrap();
    }

    /// Opens the window in the screen's corner, and waits until it has this title.
    pub fn open(&self, line: &str, scale: f64, title: &str) -> Running {
        let mut command = self.client(BINARY);
        command.args(line.split_whitespace()).env("WINIT_X11_SCALE_FACTOR", scale.to_string());
        // A shell starts its background jobs with SIGINT ignored, and these tests may be one.
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            command.pre_exec(|| {
                for signal in [libc::SIGINT, libc::SIGHUP] {
                    _ = libc::signal(signal, libc::SIG_DFL)
                }
                Ok(())
            })
        };
        let running = Running(command.spawn().unwrap());
        self.send(&format!("mousemove 1990 1290 windowfocus --sync {}", self.wait_for_title(title)));
        running
    }

    pub fn send(&self, line: &str) -> String {
        let output = self.client("xdotool").args(line.split(' ')).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Returns the window's id.
    #[track_caller]
    pub fn wait_for_title(&self, start: &str) -> String {
        let find = || {
            Some(self.send("search --onlyvisible --name raypick"))
                .filter(|id| !id.is_empty() && self.send(&format!("getwindowname {id}")).starts_with(start))
        };
        wait_for(start, find)
    }

    /// Sends events, and waits until the window has shown a change and come to rest.
    #[track_caller]
    pub fn act(&self, line: &str) {
        let before = self.screen();
        self.send(line);
        wait_for(line, || (self.screen() != before).then_some(()));
        self.settled_screen();
    }

    /// Types over the field that has the focus, and presses Enter.
    #[track_caller]
    pub fn enter(&self, text: &str) {
        self.send("key ctrl+a");
        assert!(self.client("xdotool").args(["type", "--", text]).status().unwrap().success());
        self.settled_screen();
        self.act("key Return");
    }

    /// Through the palette.
    #[track_caller]
    pub fn run_command(&self, words: &str) {
        self.act("key ctrl+k");
        self.enter(words);
    }

    /// In a window that was opened with `--hit-log clicks.jsonl`.
    #[track_caller]
    pub fn logged_click(&self, x: u32, y: u32) -> Value {
        let lines = || {
            let log = std::fs::read_to_string(self.scratch.path("clicks.jsonl")).unwrap();
            log.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(String::from).collect::<Vec<_>>()
        };
        let before = lines().len();
        self.send(&format!("mousemove {x} {y} click 1"));
        serde_json::from_str(&wait_for("the click's record", || lines().into_iter().nth(before))).unwrap()
    }

    /// The script that it holds.
    pub fn recovery_copy(&self) -> Option<String> {
        let folder = self.scratch.path("home/recovery").read_dir().ok()?.next()?.ok()?.path();
        let work: Value = serde_json::from_slice(&std::fs::read(folder.join("work.json")).ok()?).ok()?;
        Some(work["script"].as_str()?.to_owned())
    }

    pub fn screen(&self) -> Screen {
        Screen(std::fs::read(self.scratch.path("Xvfb_screen0")).unwrap())
    }

    pub fn settled_screen(&self) -> Screen {
        wait_for("the picture to rest", || {
            let first = self.screen();
            std::thread::sleep(Duration::from_millis(250));
            Some(self.screen()).filter(|second| *second == first)
        })
    }
}

/// In the XWD format.
#[derive(PartialEq)]
pub struct Screen(Vec<u8>);

impl Screen {
    pub fn color(&self, x: u32, y: u32) -> [u8; 3] {
        let field = |index: usize| u32::from_be_bytes(self.0[4 * index..][..4].try_into().unwrap());
        let (header, row_bytes, palette) = (field(0), field(12), field(19) * 12);
        let at = (header + palette + y * row_bytes + x * 4) as usize;
        [self.0[at + 2], self.0[at + 1], self.0[at]]
    }
}
