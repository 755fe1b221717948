//! Does for the editor what needs the outside world, and reports back.

use std::io::Write;
use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};

use super::App;
use super::disk::OnDisk;
use super::jobs::Outcome;
use super::library::Librarian;
use crate::document::Document;
use crate::editor::{
    Action, Command, Dialog, Entry, FileAction, Level, LoadPurpose, Notice, Offer, Opened, Request, SaveJob,
};
use crate::formats::{self, FileError, OpenOptions};
use crate::scene::{ImageFile, Stamp};

const CRASHED: &str = "That failed through a fault in raypick. The open scene is unchanged";

pub(super) struct HitLogFile(std::fs::File, PathBuf);

pub(super) fn open_hit_log(path: &Path) -> Result<HitLogFile, FileError> {
    let file = std::fs::File::options().create(true).append(true).open(path);
    file.map(|file| HitLogFile(file, path.to_owned())).map_err(|error| FileError::new(path, error))
}

impl App {
    pub(super) fn serve_requests(&mut self, context: &Context) {
        for request in std::mem::take(&mut self.editor.requests) {
            context.request_repaint();
            match request {
                Request::ChoosePath(purpose) => {
                    let (folder, name) = self.editor.suggested_path(&purpose);
                    self.jobs.show_dialog(self.file_dialog.asking(purpose, folder, name));
                }
                Request::Load { path, purpose, allow_outside } => {
                    self.load(path, purpose, allow_outside || self.allow_outside)
                }
                Request::ListLibrary(folder) => {
                    self.librarian = Some(Librarian::start(folder, self.thumbnails.clone(), context))
                }
                Request::Thumbnail(index, path) => {
                    if let Some(librarian) = &self.librarian {
                        librarian.ask(index, path);
                    }
                }
                Request::Save(job) => self.save(*job),
                Request::Edit(job) => self.jobs.start_edit(job, self.allow_outside),
                Request::CancelEdit => self.jobs.cancel_edit(),
                Request::ExportScript(path, story) => self.write_by(path, move |path| story.script(0).save(path)),
                Request::ExportLog(path, entries) => self.write(path.clone(), move || {
                    let mut bytes = Vec::new();
                    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
                        Entry::write_csv(&entries, &mut bytes, b',')?
                    } else {
                        Entry::write_json_lines(&entries, &mut bytes)?
                    }
                    Ok(bytes)
                }),
                Request::Write(path, bytes) => self.write(path, move || Ok(bytes)),
                Request::Picture(path, options) => {
                    self.painting.ask_for_picture(path, crate::ui::picture(context, &self.editor, options))
                }
                Request::LoadEnvironment(path) => self.jobs.start(&path.clone(), false, move |_| {
                    let result = crate::editor::open_environment(&path);
                    Outcome::Environment(path, result)
                }),
                Request::LoadMarkers(path, document) => self.jobs.start(&path.clone(), false, move |progress| {
                    progress.begin("Reading");
                    let rows = formats::read_marker_table(&path);
                    Outcome::Markers(document, path, rows)
                }),
                Request::LoadImage { path, slots, document } => {
                    self.jobs.start(&path.clone(), false, move |progress| {
                        progress.begin("Reading");
                        Outcome::Image(document, slots, ImageFile::open(&path).map(ImageFile::decoded))
                    })
                }
                Request::ExtractImage(path, image) => {
                    self.write_by(path, move |path| formats::extract_image(&image, path))
                }
                Request::Measure(job) => self.jobs.start(&job.path.clone(), false, |progress| {
                    job.run(progress);
                    Outcome::Measured
                }),
                Request::Cast(job) => self.jobs.start(&job.path(), false, |progress| Outcome::Cast(job.run(progress))),
                Request::AppendToHitLog(entries) => {
                    if let Some(HitLogFile(file, path)) = &mut self.hit_log
                        && let Err(error) = Entry::write_json_lines(&entries, &mut *file).and_then(|()| file.flush())
                    {
                        self.editor.notify(Level::Error, FileError::new(path, error));
                    }
                }
                Request::CopyText(text) => context.copy_text(text),
                Request::DiscardRecovery(file) => super::recovery::discard(&file),
                Request::CancelJobs => self.jobs.cancel(),
                // A save under way ends first.
                Request::Quit if self.jobs.is_busy() && !self.jobs.is_loading() => {
                    self.editor.requests.push(Request::Quit)
                }
                Request::Quit => {
                    self.may_close = true;
                    context.send_viewport_cmd(ViewportCommand::Close);
                }
            }
        }
    }

    fn load(&mut self, path: PathBuf, purpose: LoadPurpose, allow_outside: bool) {
        let (story, is_import) = (self.editor.document.story(), purpose.is_import());
        self.jobs.start(&path.clone(), true, move |progress| {
            let open = || {
                if let LoadPurpose::Recover(_) = purpose {
                    return super::recovery::open(&path, progress);
                }
                let stamp = Stamp::of(&path);
                let mut document = Document::from_loaded(formats::open(
                    &path,
                    OpenOptions { allow_outside, ..OpenOptions::default() },
                    progress,
                )?);
                let (on_disk, mut refused) = (OnDisk::opened(&path, stamp, document.scene()), Vec::new());
                if let LoadPurpose::ReloadKeepingEdits(skipped) = purpose {
                    refused = document
                        .replay(&story.script(skipped), progress)
                        .ok_or_else(|| FileError::new(&path, "cancelled"))?;
                }
                Ok((Opened::new(document, refused), on_disk))
            };
            let result = open().map(Box::new);
            Outcome::Loaded { path, purpose, result }
        });
        if !is_import {
            self.edition_at_load = self.editor.stage().edition;
        }
    }

    fn save(&mut self, job: SaveJob) {
        let (on_disk, is_of_document) = (self.watch.on_disk(), job.document == Some(self.editor.document.identity));
        self.jobs.start(&job.path.clone(), false, move |progress| {
            // Only now have the saves before this one left their mark.
            if let Some(changed) = on_disk.changed_under(&job.path).filter(|_| !job.overwrite) {
                return Outcome::ChangedOnDisk(job, changed);
            }
            let save = if job.adds_colliders { formats::save_with_colliders } else { formats::save };
            let result = save(&job.scene.at(job.pose), &job.path, progress);
            if let (Ok(saved), true) = (&result, is_of_document) {
                on_disk.saved(&job.path, &saved.other_side_files);
                saved.follow_pictures();
            }
            Outcome::Saved(job, result)
        });
    }

    fn write(&mut self, path: PathBuf, content: impl FnOnce() -> std::io::Result<Vec<u8>> + Send + 'static) {
        self.write_by(path, |path| {
            formats::write_atomically(path, &content().map_err(|error| FileError::new(path, error))?)
        });
    }

    fn write_by(&mut self, path: PathBuf, write: impl FnOnce(&Path) -> Result<(), FileError> + Send + 'static) {
        if let Err(error) = formats::refuse_input(&path, self.editor.scene(), self.editor.document.path.as_deref()) {
            return self.editor.notify(Level::Error, error);
        }
        self.jobs.start(&path.clone(), false, move |_| {
            let result = write(&path);
            Outcome::Written(path, result)
        });
    }

    pub(super) fn finish_jobs(&mut self, context: &Context) {
        if let Some((path, picture)) = self.painting.take_picture() {
            self.write(path, move || {
                formats::encode_png(&picture.map_err(std::io::Error::other)?).map_err(std::io::Error::other)
            });
        }
        // What it still brings for a folder that has been left is dropped with it.
        if let Some(librarian) = self
            .librarian
            .as_ref()
            .filter(|_| !self.editor.requests.iter().any(|request| matches!(request, Request::ListLibrary(_))))
        {
            librarian.hand_in(&mut self.editor.library);
        }
        while let Some((outcome, was_cancelled)) = self.jobs.finished() {
            context.request_repaint();
            let editor = &mut self.editor;
            match outcome {
                Outcome::Loaded { .. } | Outcome::Saved(_, Err(_)) | Outcome::Cast(_) if was_cancelled => {
                    editor.notify(Level::Info, "Cancelled")
                }
                Outcome::Loaded { path, purpose, result: Ok(loaded) } => self.take_loaded(&path, purpose, *loaded),
                Outcome::Loaded { path, purpose, result: Err(error), .. } if error.needs_allow_outside() => {
                    editor.dialog = Some(Dialog::AllowOutside(path, purpose, format!("{}.", error.cause())));
                }
                Outcome::Saved(job, Ok(saved)) => editor.finish_save(job, saved),
                Outcome::ChangedOnDisk(job, changed) => editor.dialog = Some(Dialog::ChangedOnDisk(job, changed)),
                Outcome::Written(path, Ok(())) => editor.notify(Level::Info, format!("Saved {}", path.display())),
                Outcome::Saved(job, Err(error)) => {
                    let offers = job.document.map(|_| ("Save as…", Offer::Run(Command::SaveAs))).into_iter().collect();
                    editor.post(Notice { level: Level::Error, text: error.to_string(), offers });
                }
                Outcome::Environment(path, result) => editor.finish_environment(path, result),
                Outcome::Image(document, slots, image) => editor.finish_image(document, slots, image),
                Outcome::Markers(document, path, Ok(rows)) => editor.add_markers(document, &path, &rows),
                Outcome::Measured => editor.apply([]),
                Outcome::Cast(Ok(cast)) => editor.finish_cast(cast),
                Outcome::Loaded { result: Err(error), .. }
                | Outcome::Written(_, Err(error))
                | Outcome::Markers(.., Err(error))
                | Outcome::Cast(Err(error)) => editor.notify(Level::Error, error),
                Outcome::Chosen { purpose, path: Some(path), .. } => {
                    editor.apply([Action::File(FileAction::UsePath(purpose, path))])
                }
                Outcome::Chosen { purpose, was_shown: false, .. } => editor.dialog = Some(Dialog::Path(purpose)),
                Outcome::Chosen { .. } => {}
                Outcome::Edited(Some(job)) => editor.finish_edit(Some(*job)),
                Outcome::Edited(None) => {
                    editor.finish_edit(None);
                    editor.notify(Level::Error, CRASHED);
                }
                Outcome::Crashed => editor.notify(Level::Error, CRASHED),
            }
        }
        // A new scene and the demo come without a job, and have no files.
        if self.watched_document != self.editor.document.identity {
            self.watched_document = self.editor.document.identity;
            self.watch.follow(OnDisk::default());
        }
    }

    fn take_loaded(&mut self, path: &Path, purpose: LoadPurpose, (opened, on_disk): (Opened, OnDisk)) {
        let editor = &mut self.editor;
        // The user agreed to lose what was there when the load began, not what they did meanwhile.
        if !purpose.is_import()
            && (editor.editing.is_busy()
                || (editor.stage().edition != self.edition_at_load && editor.document.has_unsaved_work()))
        {
            return editor.notify(
                Level::Warning,
                format!("{} was not opened, since the scene was changed while it loaded", path.display()),
            );
        }
        if let LoadPurpose::Recover(_) = purpose {
            self.autosave.adopt(path);
        }
        let is_import = purpose.is_import();
        editor.finish_load(path, purpose, opened);
        if !is_import {
            self.watched_document = editor.document.identity;
            self.watch.follow(on_disk);
        }
    }
}
