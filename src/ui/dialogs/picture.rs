//! The form of *Save a picture*.

use egui::{Key, Ui};

use crate::editor::{Action, FileAction, PathPurpose, PictureOptions};
use crate::ui::Panels;
use crate::ui::widgets::{self, row};

impl Panels<'_> {
    pub(super) fn picture_form(&mut self, ui: &mut Ui) {
        let (editor, mut options) = (self.editor, self.editor.preferences.picture);
        let entered = ui.memory(|memory| memory.focused().is_none())
            && ui.input(|input| input.key_pressed(Key::Enter))
            && !self.memory.form.is_new;
        let viewport = editor.rig.view.size;
        let frame = editor.rig.through().and_then(|node| editor.stage().scene.lens(node)?.aspect);
        let in_range =
            |side: f64| (side.round() as u32).clamp(*PictureOptions::SIDES.start(), *PictureOptions::SIDES.end());
        let mut sizes = vec![
            (None, "Viewport", "As large as the viewport is"),
            (Some([1920, 1080]), "HD", "1920 by 1080"),
            (Some([3840, 2160]), "4K", "3840 by 2160"),
            (Some([1024, 1024]), "Square", "1024 by 1024"),
        ];
        sizes.extend(
            frame.map(|aspect| (Some([1920, in_range(1920.0 / aspect)]), "Camera", "The shape of the camera's frame")),
        );
        if let Some(size) = row(ui, "Size", |ui| widgets::choice(ui, options.size, &sizes)) {
            options.size = size;
        }
        row(ui, "Pixels", |ui| {
            let (mut size, width) = (options.size.unwrap_or(viewport), widgets::share(ui, 2));
            for (axis, name) in ["Width", "Height"].into_iter().enumerate() {
                if let Some(side) = widgets::number(ui, name, size[axis].into(), 4.0, width) {
                    size[axis] = in_range(side);
                    options.size = Some(size);
                }
            }
        });
        row(ui, "Behind", |ui| ui.checkbox(&mut options.transparent, "Transparent background"));
        row(ui, "With", |ui| {
            let overlays = [
                (&mut options.markers, "Markers"),
                (&mut options.measurements, "Measurements"),
                (&mut options.grid, "The grid"),
                (&mut options.selection, "The selection's outline"),
                (&mut options.icons, "Lights and cameras"),
                (&mut options.volumes, "Volumes and skeleton"),
                (&mut options.rays, "Rays"),
                (&mut options.tool, "The gizmo"),
            ];
            egui::Grid::new("overlays").show(ui, |ui| {
                for (index, (is_on, name)) in overlays.into_iter().enumerate() {
                    ui.checkbox(is_on, name);
                    if index % 2 == 1 {
                        ui.end_row();
                    }
                }
            });
        });
        if options != editor.preferences.picture {
            self.prefer(|new| new.picture = options);
        }
        if self.buttons(ui, &["Save…"]).is_some() || entered {
            self.actions.extend([Action::Show(None), Action::File(FileAction::AskForPath(PathPurpose::Picture))]);
        }
    }
}
