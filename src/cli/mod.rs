//! The command line. Results go to standard output; warnings and errors go to standard error.

mod args;
mod check;
mod diff;
mod edit;
mod film;
mod info;
mod light_args;
mod pick;
mod render;
mod replay;
mod values;

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::{CommandFactory, FromArgMatches};

use crate::document::Document;
use crate::formats::text::printable;
use crate::formats::{self, FileError, OpenOptions, Progress};
use crate::view::RequestError;
use args::{Cli, Command, Input};

/// Why a command ends early.
#[derive(Debug)]
enum Failure {
    /// Exit status 1.
    Failed(String),
    /// Exit status 2.
    WrongCall(String),
    /// Whoever read the output has had enough.
    PipeClosed,
    /// Exit status 1, for what the output has told.
    Found,
}

impl Failure {
    fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        FileError::new(path, cause).into()
    }

    /// For a command that is asked to fail on what it finds. A closed pipe doesn't hide that.
    fn verdict(written: std::io::Result<()>) -> Result<(), Self> {
        Err(written.err().map(Self::from).filter(|failure| !matches!(failure, Self::PipeClosed)).unwrap_or(Self::Found))
    }

    fn of_view(path: &Path, error: RequestError) -> Self {
        match error {
            RequestError::Impossible(error) => Self::WrongCall(error.to_string()),
            RequestError::Node(error) => Self::in_file(path, error),
        }
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::BrokenPipe {
            Self::PipeClosed
        } else {
            Self::Failed(format!("can't write the output: {error}"))
        }
    }
}

/// Runs the program on the process's arguments.
pub fn run() -> ExitCode {
    crate::app::join_terminal();
    // This starts the threads, while there is surely memory for their stacks.
    rayon::current_num_threads();
    let (status, message) = match dispatch(&Cli::command().get_matches()) {
        Ok(()) | Err(Failure::PipeClosed) => return ExitCode::SUCCESS,
        Err(Failure::Found) => return ExitCode::FAILURE,
        Err(Failure::Failed(message)) => (1, message),
        Err(Failure::WrongCall(message)) => (2, message),
    };
    report("error", &message);
    ExitCode::from(status)
}

/// Runs `raypick edit` on these arguments in this process.
#[cfg(test)]
pub(crate) fn edit_in_process(arguments: &[&std::ffi::OsStr]) -> Result<(), String> {
    let matches = Cli::command().get_matches_from([&["raypick", "edit"].map(std::ffi::OsStr::new), arguments].concat());
    let Ok(Cli { command: Some(Command::Edit(args)), .. }) = Cli::from_arg_matches(&matches) else { unreachable!() };
    edit::run(&args, matches.subcommand_matches("edit")).map_err(|failure| format!("{failure:?}"))
}

fn dispatch(matches: &clap::ArgMatches) -> Result<(), Failure> {
    let cli = Cli::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let out = &mut BufWriter::with_capacity(1 << 16, std::io::stdout());
    if matches!(cli.command, Some(Command::Edit(_) | Command::Convert(_) | Command::Render(_))) {
        crate::app::clean_up_on_signals();
    }
    match cli.command {
        None => crate::app::run(cli.window.launch()?).map_err(Failure::Failed)?,
        Some(Command::Info(args)) => info::run(&args, out)?,
        Some(Command::Get(args)) => {
            let value =
                args.input.open()?.get(args.pointer).map_err(|error| Failure::in_file(&args.input.file, error))?;
            write_json(out, &value)?;
        }
        Some(Command::Check(args)) => check::run(&args, out)?,
        Some(Command::Diff(args)) => diff::run(&args, out)?,
        Some(Command::Pick(args)) => pick::run(&args, out)?,
        Some(Command::Replay(args)) => replay::run(&args, out)?,
        Some(Command::Edit(args)) => edit::run(&args, matches.subcommand_matches("edit"))?,
        Some(Command::Convert(args)) => edit::convert(&args)?,
        Some(Command::Render(args)) => render::run(&args)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "raypick", &mut script);
            out.write_all(&script)?;
        }
    }
    Ok(out.flush()?)
}

/// With standard error closed there is nobody to tell.
fn report(level: &str, message: &str) {
    _ = writeln!(std::io::stderr(), "{level}: {}", printable(message));
}

fn warn(path: &Path, warnings: &[impl std::fmt::Display]) {
    for warning in warnings {
        report("warning", &format!("{}: {warning}", path.display()));
    }
}

impl Input {
    fn options(&self) -> OpenOptions {
        OpenOptions { allow_outside: self.allow_outside, keep_coordinates: self.keep_coordinates }
    }

    /// The process is about to end, so the document is never freed piece by piece.
    fn open(&self) -> Result<&'static mut Document, Failure> {
        let loaded = with_progress_bar(|progress| formats::open(&self.file, self.options(), progress))?;
        warn(&self.file, &loaded.warnings);
        Ok(Box::leak(Box::new(Document::without_file_bytes(loaded))))
    }
}

/// Shows a bar on a terminal once the work has taken a moment.
fn with_progress_bar<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    let (finished, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = indicatif::ProgressStyle::with_template("{msg:8} {wide_bar} {percent:>3}%");
            let bar = indicatif::ProgressBar::new(1000)
                .with_style(style.unwrap_or_else(|_| indicatif::ProgressStyle::default_bar()));
            let mut pause = Duration::from_millis(300);
            while waiting.recv_timeout(std::mem::replace(&mut pause, Duration::from_millis(80)))
                == Err(RecvTimeoutError::Timeout)
            {
                let (phase, fraction) = progress.state();
                bar.set_message(phase);
                bar.set_position((fraction * 1000.0) as u64);
            }
            bar.finish_and_clear();
        });
        let _ends_the_bar = finished;
        work(progress)
    })
}

fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> std::io::Result<()> {
    writeln!(out, "{}", formats::text::json_line(value))
}
