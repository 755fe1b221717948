//! How point clouds are drawn. It shows only for a scene that has one.

use egui::{ComboBox, Slider, Ui};

use crate::editor::Action;
use crate::formats::text::printable;
use crate::render::PointLook;
use crate::ui::Panels;
use crate::ui::widgets::row;
use crate::world::ColorBy;

impl Panels<'_> {
    pub(crate) fn points_panel(&mut self, ui: &mut Ui) {
        let editor = self.editor;
        let name = |by: Option<&ColorBy>| match by {
            None => "Their own".into(),
            Some(ColorBy::Height) => "Height".into(),
            Some(ColorBy::Field(name)) => printable(name).into_owned(),
        };
        row(ui, "Colour", |ui| {
            let (current, width) = (editor.color_by(), ui.available_width() - 8.0);
            let list = ComboBox::from_id_salt("point colours")
                .selected_text(name(current))
                .width(width)
                .height(420.0)
                .truncate()
                .show_ui(ui, |ui| {
                    let fields = editor.stage().field_names().into_iter().map(|name| Some(ColorBy::Field(name.into())));
                    for by in [None, Some(ColorBy::Height)].into_iter().chain(fields) {
                        if ui.selectable_label(current == by.as_ref(), name(by.as_ref())).clicked() {
                            self.act(Action::ColorPoints(by));
                        }
                    }
                });
            list.response.accessible_name("Colour of points");
        });
        let mut look = editor.preferences.points;
        row(ui, "Size", |ui| {
            ui.spacing_mut().slider_width = ui.available_width() - 48.0;
            ui.add(Slider::new(&mut look.size, PointLook::SIZES).show_value(false)).accessible_name("Size of points");
            ui.label(format!("{} px", look.size));
        });
        ui.checkbox(&mut look.has_depth_shading, "Depth shading")
            .on_hover_text("Darkens a point beside nearer ones, so that shapes show without normals");
        if look != editor.preferences.points {
            self.prefer(|preferences| preferences.points = look);
        }
    }
}
