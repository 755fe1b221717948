//! The sheet that breaks the file's size down, and has the steps that make it smaller.

use egui::{Align, Align2, Button, ComboBox, Layout, Rect, RichText, Sense, Ui, vec2};

use crate::editor::Action;
use crate::editor::words::{bytes, count};
use crate::formats::{Footprint, Group};
use crate::scene::{Compression, Edit, ImageEncoding};
use crate::ui::icons::Icon;
use crate::ui::widgets::{self, ROW_HEIGHT};
use crate::ui::{Panels, theme};

const MOST_LISTED: usize = 8;
const BUTTON: f32 = 118.0;

/// What the steps are to be made with.
pub(super) struct Choices {
    pixels: usize,
    encoding: ImageEncoding,
    quality: usize,
    compression: Compression,
    opened: Option<Group>,
}

impl Default for Choices {
    fn default() -> Self {
        let quality = ImageEncoding::USUAL_QUALITY.into();
        Self { pixels: 1024, encoding: ImageEncoding::Webp, quality, compression: Compression::Draco, opened: None }
    }
}

impl Panels<'_> {
    pub(super) fn size_sheet(&mut self, ui: &mut Ui) {
        ui.set_width(390.0);
        match self.editor.footprint() {
            Some((Ok(footprint), is_current)) => _ = ui.add_enabled_ui(is_current, |ui| self.breakdown(ui, footprint)),
            Some((Err(cause), true)) => widgets::hint(ui, &crate::formats::text::printable(cause)),
            _ => widgets::hint(ui, "Measuring…"),
        }
        ui.separator();
        let Choices { pixels, encoding, quality, compression, .. } = self.memory.form.size;
        let equal = "Images, samplers, textures, materials and meshes that differ at most in name become one";
        self.step_row(ui, ("Merge duplicates", equal), Edit::MergeDuplicates, |_, _| ());
        self.step_row(ui, ("Prune", "Drop what no node and no animation uses"), Edit::Prune, |_, _| ());
        self.step_row(
            ui,
            ("Scale textures", "Larger images are scaled down to this many pixels on a side"),
            Edit::MaxTexture(pixels),
            |ui, choices| {
                list(ui, "Most pixels", &mut choices.pixels, &[8192, 4096, 2048, 1024, 512, 256, 128, 64], |pixels| {
                    pixels.to_string()
                });
            },
        );
        self.step_row(
            ui,
            ("Encode images", "Those that get smaller by it"),
            Edit::EncodeImages(encoding, quality),
            |ui, choices| {
                list(ui, "Image format", &mut choices.encoding, &ImageEncoding::ALL, |encoding| encoding.name().into());
                if let Some(quality) = widgets::number(ui, "Quality", choices.quality as f64, 1.0, 34.0) {
                    choices.quality = quality.round().clamp(1.0, 100.0) as usize;
                }
            },
        );
        self.step_row(
            ui,
            ("Compress meshes", "The saved file's polygons get other numbers"),
            Edit::Compress(compression),
            |ui, choices| {
                list(ui, "Compression", &mut choices.compression, &Compression::ALL, |compression| {
                    compression.name().into()
                });
            },
        );
        self.step_row(ui, ("Embed side files", "The saved file stands alone"), Edit::Embed, |_, _| ());
        widgets::hint(ui, "Each is a step that Undo takes back.");
    }

    fn step_row(
        &mut self,
        ui: &mut Ui,
        (label, tip): (&str, &str),
        edit: Edit,
        options: impl FnOnce(&mut Ui, &mut Choices),
    ) {
        ui.horizontal(|ui| {
            let is_clicked = ui.add_sized([BUTTON, ROW_HEIGHT], Button::new(label)).on_hover_text(tip).clicked();
            options(ui, &mut self.memory.form.size);
            if let Some(step) = self.editor.size_step(&edit) {
                let outcome = RichText::new(step.outcome().unwrap_or("measuring…".into())).size(12.0);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(egui::Label::new(outcome).truncate()));
            }
            self.actions.extend(is_clicked.then_some(Action::Shrink(edit)));
        });
    }

    fn breakdown(&mut self, ui: &mut Ui, footprint: &Footprint) {
        let path = self.editor.document.path.as_deref().and_then(crate::formats::Format::of_path);
        let files = match footprint.side_files.len() {
            0 if path.is_some_and(|format| format.name == "gltf") => "as glTF".into(),
            0 => "as a GLB".into(),
            more => format!("in {} files", count(more + 1)),
        };
        let total = ui.label(RichText::new(format!("{} {files}", bytes(footprint.bytes))).size(16.0));
        total.on_hover_text(format!("{} bytes", count(footprint.bytes)));
        let colors = [theme::of(ui).near, theme::of(ui).accent, theme::of(ui).far];
        let (_, mut bar) = ui.allocate_space(vec2(ui.available_width(), 8.0));
        let width_of_a_byte = bar.width() / footprint.bytes.max(1) as f32;
        ui.painter().rect_filled(bar, 0.0, ui.visuals().widgets.hovered.bg_fill);
        for (group, color) in Group::ALL.into_iter().zip(colors) {
            let part;
            (part, bar) = bar.split_left_right_at_x(bar.left() + footprint.bytes_of(group)[0] as f32 * width_of_a_byte);
            ui.painter().rect_filled(part, 0.0, color);
        }
        let (text, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
        let figures = |[stored, gpu]: [usize; 2]| [bytes(stored), if gpu == 0 { String::new() } else { bytes(gpu) }];
        ui.spacing_mut().item_spacing.y = 0.0;
        table_row(ui, "", ["In the file".into(), "On a GPU".into()], weak, Sense::hover());
        for (group, color) in Group::ALL.into_iter().zip(colors) {
            let (opened, parts) = (&mut self.memory.form.size.opened, footprint.parts_in(group).count());
            let row = table_row(
                ui,
                &format!("{} ({})", group.name(), count(parts)),
                figures(footprint.bytes_of(group)),
                text,
                Sense::click(),
            );
            let icon = if *opened == Some(group) { Icon::OPEN } else { Icon::CLOSED };
            icon.paint(ui.painter(), row.rect.left_center() + vec2(8.0, 0.0), 14.0, color);
            if row.clicked() {
                *opened = Some(group).filter(|_| *opened != Some(group));
            }
            for part in footprint.parts_in(group).take(if *opened == Some(group) { MOST_LISTED } else { 0 }) {
                table_row(
                    ui,
                    &format!("   {}", part.name),
                    figures([part.bytes, part.gpu_bytes]),
                    weak,
                    Sense::hover(),
                );
            }
        }
        table_row(ui, "JSON and the rest", figures([footprint.other_bytes(), 0]), text, Sense::hover());
        table_row(ui, "All", figures([footprint.bytes, footprint.gpu_bytes()]), text, Sense::hover());
    }
}

fn table_row(ui: &mut Ui, name: &str, cells: [String; 2], color: egui::Color32, sense: Sense) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), sense);
    let role = if sense.senses_click() { egui::accesskit::Role::Button } else { egui::accesskit::Role::Label };
    response.widget_info(|| egui::WidgetInfo::labeled(role, true, format!("{name} {}", cells.join(" "))));
    if sense.senses_click() {
        widgets::paint_highlight(ui, &response, false);
    }
    let column = |from: f32, to: f32| Rect::from_x_y_ranges(rect.right() - from..=rect.right() - to, rect.y_range());
    widgets::paint_name(ui, column(rect.width() - 20.0, 156.0), Align2::LEFT_CENTER, name, 13.0, color);
    for (cell, rect) in cells.iter().zip([column(152.0, 78.0), column(74.0, 2.0)]) {
        widgets::paint_text(ui, rect, Align2::RIGHT_CENTER, cell, 13.0, color);
    }
    response
}

fn list<T: Copy + PartialEq>(ui: &mut Ui, name: &str, current: &mut T, all: &[T], label: impl Fn(T) -> String) {
    let list = ComboBox::from_id_salt(name).selected_text(label(*current)).width(82.0).height(300.0);
    let shown =
        list.show_ui(ui, |ui| all.iter().for_each(|&choice| _ = ui.selectable_value(current, choice, label(choice))));
    shown.response.accessible_name(name);
}
