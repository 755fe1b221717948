//! The main view as a picture to save: at any size, with the overlays that were chosen.

use egui::{ClippedPrimitive, Context, Pos2, RawInput, Rect, TexturesDelta, Ui, vec2};

use super::sketch::Sketch;
use super::{Area, lights, main_frame, overlays, ray, skeleton, volumes};
use crate::editor::{Editor, PictureOptions, Workspace};
use crate::pick::Selection;
use crate::render::{Background, Frame};
use crate::ui::theme;

pub(crate) struct Picture {
    pub frame: Frame,
    pub overlays: Vec<ClippedPrimitive>,
    /// Those that the overlays need.
    pub textures: TexturesDelta,
}

impl Drop for Picture {
    /// egui wants to be told that textures go unused, as when the picture fails.
    fn drop(&mut self) {
        self.textures.clear();
    }
}

/// Without options, it is the viewport's own picture.
pub(crate) fn picture(window: &Context, editor: &Editor, options: Option<PictureOptions>) -> Picture {
    let mut frame = Frame { hover: Default::default(), ..main_frame(editor) };
    let Some(options) = options else {
        return Picture { frame, overlays: Vec::new(), textures: TexturesDelta::default() };
    };
    let rig = editor.rig.resized(options.size.unwrap_or(frame.view.size), editor.workspace());
    frame.view = rig.view;
    frame.stage = editor.shown_stage().clone();
    frame.look.grid.take_if(|_| !options.grid);
    frame.rays.take_if(|_| !options.rays);
    if !options.selection {
        frame.selection = Default::default();
    }
    if options.transparent {
        frame.look.background = [[0; 4]; 2];
        frame.look.lighting.background = Background::Plain;
    }

    // A context of its own lays the overlays out, since the window's has the window's size and scale.
    let (context, scale) = (Context::default(), rig.view.scale as f32);
    theme::install(&context);
    context.set_theme(window.theme());
    context.set_fonts(window.fonts(|fonts| fonts.definitions().clone()));
    let rect = Rect::from_min_size(Pos2::ZERO, vec2(rig.view.size[0] as f32, rig.view.size[1] as f32) / scale);
    let mut input = RawInput { screen_rect: Some(rect), ..RawInput::default() };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
    let workspace = Workspace { rig: &rig, ..editor.workspace() };
    let output = context.run_ui(input, |ui| {
        draw_overlays(ui, &Sketch::new(ui, Area { rect, scale }, &rig.view), editor, workspace, options);
    });
    Picture { frame, overlays: context.tessellate(output.shapes, scale), textures: output.textures_delta }
}

fn draw_overlays(ui: &Ui, sketch: &Sketch, editor: &Editor, workspace: Workspace, options: PictureOptions) {
    let (colors, text) = (theme::of(ui), ui.visuals().text_color());
    if options.volumes {
        volumes::draw(sketch, editor, colors);
        skeleton::draw(sketch, editor, colors.accent, text);
    }
    if options.icons {
        lights::draw(ui, sketch, workspace, &Selection::default());
    }
    if options.measurements {
        overlays::tool_marks(sketch, &workspace.measurement_overlay(), colors, text);
    }
    if options.markers {
        overlays::markers(sketch, editor, colors.accent, text);
    }
    if let Some(entry) = editor.log.current_pick().filter(|_| options.rays) {
        ray::of_row(sketch, editor, entry, colors);
    }
    if options.tool {
        overlays::tool_marks(sketch, &editor.tools.active().overlay(workspace, None), colors, text);
    }
}
