//! The paint callback, which hands frames to the renderer.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use egui::{Context, PaintCallback, Rect, Ui};
use image::RgbaImage;

use crate::editor::{Editor, Level};
use crate::render::{Frame, Lighting, Pixel, Port, Renderer};
use crate::ui::{Picture, Status};
use crate::view::View;

/// The view counts as moving until it has been still for this long.
const SETTLING: Duration = Duration::from_millis(180);

#[derive(Default)]
struct Shared {
    renderer: Option<Renderer>,
    /// Our own time in the callbacks, without the calls that draw.
    time: Duration,
    error: Option<String>,
    picture_wanted: Option<(PathBuf, Picture)>,
    picture: Option<(PathBuf, Result<RgbaImage, String>)>,
    probe_wanted: Option<Frame>,
    probed: Option<(Frame, Pixel)>,
}

/// What makes a picture differ from the last.
type Subject = (u64, View, Option<crate::geom::Plane>, View, Lighting);

pub(crate) struct Painting {
    shared: Arc<Mutex<Shared>>,
    subject: Option<Subject>,
    moving_until: Option<Instant>,
    reported: Option<String>,
    /// The driver's refusals that the user has been told of.
    told: BTreeSet<String>,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The window's own painter has the window's textures, so the overlays get one of their own.
fn draw_picture(renderer: &mut Renderer, mut picture: Picture) -> Result<RgbaImage, String> {
    let (gl, Picture { frame, overlays, textures }) = (renderer.context(), &mut picture);
    renderer.picture_with(frame, || {
        let mut painter = egui_glow::Painter::new(gl, "", None, false).map_err(|error| error.to_string())?;
        painter.paint_and_update_textures(frame.view.size, frame.view.scale as f32, overlays, textures);
        painter.destroy();
        Ok(())
    })
}

impl Painting {
    pub fn new(renderer: Option<Renderer>) -> Self {
        Self {
            shared: Arc::new(Mutex::new(Shared { renderer, ..Shared::default() })),
            subject: None,
            moving_until: None,
            reported: None,
            told: BTreeSet::new(),
        }
    }

    pub(super) fn note_motion(&mut self, context: &Context, editor: &Editor) {
        let subject = (
            editor.stage().revision,
            editor.rig.view,
            editor.rules.section,
            editor.observer.view(editor.workspace(), [1, 1]),
            editor.preferences.lighting,
        );
        // One change, such as an undo, is not motion; a drag, a glide, the wheel or an animation is.
        let is_continuous = editor.is_gliding()
            || editor.is_advancing()
            || context.input(|input| input.pointer.any_down() || input.is_scrolling() || input.zoom_delta() != 1.0);
        if self.subject.replace(subject) != Some(subject) && is_continuous {
            self.moving_until = Some(Instant::now() + SETTLING);
        }
        self.moving_until.take_if(|until| *until <= Instant::now());
        if let Some(until) = &self.moving_until {
            context.request_repaint_after(until.saturating_duration_since(Instant::now()));
        }
        let is_still = self.moving_until.is_none() && editor.drag.is_none();
        lock(&self.shared).probe_wanted = is_still.then(|| editor.color_probe()).flatten();
    }

    pub(super) fn show(&self, ui: &Ui, rect: Rect, port: Port, frame: Frame) {
        let (shared, context, frame) =
            (self.shared.clone(), ui.ctx().clone(), Frame { moving: self.moving_until.is_some(), ..frame });
        let paint = move |info: egui::PaintCallbackInfo, painter: &egui_glow::Painter| {
            let (start, area, shared) = (Instant::now(), info.viewport_in_pixels(), &mut *lock(&shared));
            let Some(renderer) = shared.renderer.as_mut().filter(|_| area.width_px > 0 && area.height_px > 0) else {
                return;
            };
            if let Some((path, wanted)) = shared.picture_wanted.take() {
                shared.picture = Some((path, draw_picture(renderer, wanted)));
                context.request_repaint();
            }
            if let Some(probe) = shared.probe_wanted.take() {
                match renderer.probe(&probe) {
                    Ok(pixel) => {
                        shared.probed = pixel.map(|pixel| (probe, pixel));
                        context.request_repaint();
                    }
                    Err(error) => shared.error = Some(error),
                }
            }
            match renderer.paint(
                port,
                &frame,
                painter.intermediate_fbo(),
                [area.left_px, area.from_bottom_px, area.width_px, area.height_px],
            ) {
                Ok(false) if !frame.moving => context.request_repaint(),
                Ok(_) => {}
                Err(error) => shared.error = Some(error),
            }
            shared.time += start.elapsed().saturating_sub(renderer.take_drawing_time());
        };
        ui.painter().add(PaintCallback { rect, callback: Arc::new(egui_glow::CallbackFn::new(paint)) });
    }

    /// Passes on what happened in the last frame's callbacks, and returns the time that they took.
    pub fn take_report(&mut self, editor: &mut Editor, status: &mut Status) -> Duration {
        let shared = &mut *lock(&self.shared);
        status.statistics =
            shared.renderer.as_ref().map(|renderer| renderer.statistics(Port::Main)).unwrap_or_default();
        if let Some(error) = shared.error.take().filter(|error| self.reported.as_ref() != Some(error)) {
            editor.notify(Level::Error, format!("The scene can't be drawn: {error}"));
            self.reported = Some(error);
        }
        for notice in shared.renderer.iter().flat_map(Renderer::take_notices) {
            if self.told.insert(notice.clone()) {
                editor.notify(Level::Warning, notice);
            }
        }
        if let Some((probe, pixel)) = shared.probed.take() {
            editor.take_color(&probe, pixel);
        }
        std::mem::take(&mut shared.time)
    }

    pub(super) fn ask_for_picture(&self, path: PathBuf, picture: Picture) {
        lock(&self.shared).picture_wanted = Some((path, picture));
    }

    pub(super) fn take_picture(&self) -> Option<(PathBuf, Result<RgbaImage, String>)> {
        lock(&self.shared).picture.take()
    }

    /// Deletes the GL objects while their context is still there.
    pub fn release(&self) {
        lock(&self.shared).renderer = None;
    }
}
