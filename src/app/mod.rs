//! The eframe shell: the order of a frame, the paint callback, jobs, dialogs and autosave.

mod analysts;
#[cfg(feature = "bench")]
pub(crate) mod bench;
mod desktop;
mod disk;
mod drops;
mod endings;
mod headless;
mod jobs;
mod libraries;
mod library;
mod painting;
mod recovery;
mod requests;
mod settings;
mod start;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Ui, ViewportCommand};

pub(crate) use desktop::join_terminal;
pub(crate) use endings::clean_up_on_signals;
pub(crate) use headless::with_headless_renderer;
pub(crate) use start::{Launch, run};

use crate::editor::{
    Action, Command, Dialog, Editor, FileAction, Intent, Level, LoadPurpose, Notice, Offer, RayFile, Request,
};
use crate::formats;
use crate::render::Renderer;
use crate::ui::viewport::ViewportLayout;
use crate::ui::{self, Panels};

/// How long a message that only informs stays.
const INFO_LIFETIME: Duration = Duration::from_secs(4);

pub(crate) struct App {
    pub editor: Editor,
    memory: ui::Memory,
    pub status: ui::Status,
    pub painting: painting::Painting,
    jobs: jobs::Jobs,
    analysts: analysts::Analysts,
    librarian: Option<library::Librarian>,
    /// Where they are kept.
    thumbnails: Option<PathBuf>,
    /// As it was in the last frame.
    window_size: Option<[u32; 2]>,
    settings: settings::Settings,
    autosave: recovery::Autosave,
    watch: disk::Watch,
    desktop: desktop::Desktop,
    file_dialog: desktop::file_dialog::FileDialog,
    /// The identity of the document whose files are watched.
    watched_document: u64,
    hit_log: Option<requests::HitLogFile>,
    /// What the command line asked for, until the first document is there.
    launch: Option<Launch>,
    /// They came with a model, and wait for it.
    waiting_rays: Vec<RayFile>,
    /// The stage's edition when the last load began.
    edition_at_load: u64,
    allow_outside: bool,
    title: String,
    info_since: Option<(String, Instant)>,
    may_close: bool,
}

impl App {
    /// With no renderer it runs all the same, and shows no picture.
    pub fn new(context: &Context, mut launch: Launch, folders: settings::Folders, renderer: Option<Renderer>) -> Self {
        ui::install(context);
        let (settings, preferences, complaint) = settings::Settings::load(&folders);
        let mut editor = Editor::new(preferences);
        match launch.files.split_first() {
            Some((first, rest)) => {
                editor.requests.push(Request::Load {
                    path: first.clone(),
                    purpose: LoadPurpose::Open(rest.to_vec()),
                    allow_outside: false,
                });
            }
            None if launch.compare.is_some() => {}
            None => editor.open_demo(),
        }
        if let Some(complaint) = complaint {
            editor.notify(Level::Warning, complaint);
        }
        editor.request_light(&launch.light);
        let autosave = recovery::Autosave::new(&folders);
        editor.dialog = Some(autosave.abandoned()).filter(|found| !found.is_empty()).map(Dialog::Recover);
        Self {
            editor,
            memory: ui::Memory::default(),
            status: ui::Status::default(),
            painting: painting::Painting::new(renderer),
            jobs: jobs::Jobs::new(context),
            analysts: analysts::Analysts::default(),
            librarian: None,
            thumbnails: folders.cache.map(|cache| cache.join("thumbnails")),
            window_size: None,
            settings,
            autosave,
            watch: disk::Watch::new(context),
            desktop: Default::default(),
            file_dialog: Default::default(),
            watched_document: 0,
            hit_log: None,
            allow_outside: launch.allow_outside,
            waiting_rays: launch.rays.take().into_iter().collect(),
            launch: Some(launch),
            edition_at_load: 0,
            title: String::new(),
            info_since: None,
            may_close: false,
        }
    }

    /// Panels come before the viewport, so that what they change is in this same frame's picture.
    pub fn frame(&mut self, ui: &mut Ui) {
        let (start, context) = (Instant::now(), ui.ctx().clone());
        context.set_theme(if self.editor.preferences.dark { egui::Theme::Dark } else { egui::Theme::Light });
        context.set_zoom_factor(ui::text_size_within(
            self.window_size.map_or(f32::INFINITY, |size| size[0] as f32),
            &self.editor.preferences,
        ));
        let painting_time = self.painting.take_report(&mut self.editor, &mut self.status);
        self.analyse(&context);
        let actions = Panels::new(&self.editor, &mut self.memory, &self.status).surroundings(ui);
        self.apply(&context, actions);
        CentralPanel::no_frame().show(ui, |ui| {
            let layout = ViewportLayout::new(ui, &self.editor);
            let before = self.panel_content();
            let inputs = Panels::new(&self.editor, &mut self.memory, &self.status).viewport_input(ui, &layout);
            self.editor.apply(inputs);
            self.take_outside_events(&context);
            self.painting.note_motion(&context, &self.editor);
            let is_refining = self.editor.refine_disagreement();
            let actions = Panels::new(&self.editor, &mut self.memory, &self.status).viewport(
                ui,
                &layout,
                &mut |ui, rect, port, frame| self.painting.show(ui, rect, port, frame),
            );
            self.apply(&context, actions);
            if before != self.panel_content() || is_refining || self.editor.is_gliding() || self.editor.is_advancing() {
                context.request_repaint();
            }
        });
        self.serve_requests(&context);
        self.analyse(&context);
        self.keep_house(&context);
        self.status.frame_time = start.elapsed() + painting_time;
    }

    /// Before the panels it brings them what has been found, and after them it starts on what they changed.
    fn analyse(&mut self, context: &Context) {
        for analysis in self.editor.due_analyses() {
            self.analysts.start(analysis, context);
        }
    }

    fn apply(&mut self, context: &Context, actions: Vec<Action>) {
        if !actions.is_empty() {
            self.editor.apply(actions);
            context.request_repaint();
        }
    }

    /// Changes with whatever the panels, which were laid out first, would now show differently.
    fn panel_content(&self) -> impl PartialEq + use<> {
        let editor = &self.editor;
        let pointer = (editor.drag.is_some(), editor.pointer.grip, editor.pointer.pick_time);
        (
            editor.stage().revision,
            editor.rig.view,
            editor.rules,
            std::sync::Arc::as_ptr(&editor.selection),
            (editor.log.current().map(std::sync::Arc::as_ptr), editor.log.details_open),
            (editor.pointer.hover_ray.is_some(), editor.pointer.pixel.filter(|_| editor.preferences.working)),
            (editor.playback.is_playing, editor.drawer, editor.pivot, editor.tools.stamp.is_some()),
            (editor.library.arrivals, editor.focus),
            pointer,
        )
    }

    fn take_outside_events(&mut self, context: &Context) {
        self.finish_jobs(context);
        if let Some(launch) = self.launch.take_if(|_| !self.jobs.is_loading() && self.editor.requests.is_empty()) {
            self.editor.rules = launch.rules;
            if let Some((animation, time)) = &launch.pose {
                self.editor.request_pose(animation, *time);
            }
            if let Some(name) = &launch.variant {
                self.editor.request_variant(name);
            }
            self.editor.request_view(&launch.view);
            if let Some(other) = launch.compare {
                self.editor.request_comparison(other);
            }
        }
        let (dropped, shift) = context.input(|input| {
            (input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect(), input.modifiers.shift)
        });
        self.take_dropped(dropped, shift);
        // Opening would take the offer away unanswered.
        if !matches!(self.editor.dialog, Some(Dialog::Recover(_))) {
            self.take_dropped(self.desktop.take_files(), false);
        }
        let is_closing = context.input(|input| input.viewport().close_requested()) && !self.may_close;
        if is_closing {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
        }
        if self.desktop.take_wish_to_quit() || is_closing {
            self.editor.apply([Action::Run(Command::Cancel), Action::File(FileAction::Guard(Intent::Quit))]);
            // The question can't be seen in a window that is minimised.
            if self.editor.dialog.is_some() {
                context.send_viewport_cmd(ViewportCommand::Minimized(false));
                context.send_viewport_cmd(ViewportCommand::Focus);
            }
        }
    }

    fn keep_house(&mut self, context: &Context) {
        let has_unsaved_work = self.editor.document.has_unsaved_work();
        let name = self.editor.document.name();
        let title = format!("{}{} - raypick", if has_unsaved_work { "*" } else { "" }, formats::text::printable(&name));
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        self.desktop.follow(context, has_unsaved_work || (self.jobs.is_busy() && !self.jobs.is_loading()));
        self.jobs.prepare(self.editor.document.stage());
        self.status.job = self.jobs.state();
        if self.status.job.is_some() {
            context.request_repaint_after(Duration::from_millis(100));
        }
        self.remember_window_size(context);
        let complaints = [
            self.settings.keep(&self.editor.preferences),
            self.autosave.keep(context, &self.editor, has_unsaved_work, self.watch.on_disk()),
        ];
        for complaint in complaints.into_iter().flatten() {
            self.editor.notify(Level::Warning, complaint);
        }
        self.heed_the_disk(context);
        self.expire_info(context);
    }

    /// Only a size that the user has dragged it to: not that of `--size`, nor the screen's.
    fn remember_window_size(&mut self, context: &Context) {
        let (window, zoom) = (context.input(|input| input.viewport().clone()), context.zoom_factor());
        let size = <[f32; 2]>::from(context.viewport_rect().size() * zoom)
            .map(|side| (side.round() as u32).clamp(100, 16_384));
        let is_whole_screen = window.maximized == Some(true) || window.fullscreen == Some(true);
        if self.window_size.replace(size).is_some_and(|last| size != last) && !is_whole_screen {
            self.editor.preferences.window_size = Some(size);
        }
    }

    fn heed_the_disk(&mut self, context: &Context) {
        self.watch.follow_pictures(self.editor.document.stage());
        // A save of our own looks like a change until it is done.
        if self.jobs.is_busy() {
            return;
        }
        if let Some(path) = self.watch.take_change() {
            let text = format!("{} has changed on disk", path.file_name().unwrap_or_default().display());
            let mut offers = vec![("Reload", Offer::Run(Command::Reload))];
            if self.editor.document.history().done() > 0 {
                offers.push((Command::ReloadKeepingEdits.label(), Offer::Run(Command::ReloadKeepingEdits)));
            }
            self.editor.post(Notice { level: Level::Warning, text, offers });
            context.request_repaint();
        }
        if let Some(warnings) = self.watch.take_repainted() {
            self.editor.document.redraw();
            for warning in warnings {
                self.editor.notify(Level::Warning, warning);
            }
            context.request_repaint();
        }
    }

    fn expire_info(&mut self, context: &Context) {
        let Some(info) = self.editor.notices.iter().find(|notice| notice.level == Level::Info) else {
            return self.info_since = None;
        };
        let since = self
            .info_since
            .take()
            .filter(|(text, _)| *text == info.text)
            .unwrap_or_else(|| (info.text.clone(), Instant::now()));
        let left = INFO_LIFETIME.saturating_sub(self.info_since.insert(since).1.elapsed());
        self.editor.notices.retain(|notice| notice.level != Level::Info || !left.is_zero());
        context.request_repaint_after(left);
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.frame(ui);
    }

    /// A window that is minimised gets no `ui`, but its unsaved work must still be kept.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        if context.input(|input| input.viewport().visible() == Some(false)) {
            self.take_outside_events(context);
            self.serve_requests(context);
            self.keep_house(context);
        }
    }

    fn on_exit(&mut self, _: Option<&glow::Context>) {
        // Closed any other way than by choice, unsaved work stays to be recovered.
        if self.may_close {
            self.autosave.forget();
        } else {
            _ = self.autosave.keeper.write();
        }
        self.settings.finish();
        self.painting.release();
    }
}
