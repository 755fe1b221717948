//! The controls and messages that float over the viewport.

use egui::{Align2, Area, Frame, Id, Label, Order, Pos2, Rect, RichText, ScrollArea, Ui, vec2};

use super::ViewportLayout;
use crate::editor::words::{count, duration};
use crate::editor::{Action, Command, Level, Overlay};
use crate::formats::text::printable;
use crate::render::Shading;
use crate::ui::icons::Icon;
use crate::ui::names::for_painting;
use crate::ui::{Panels, theme, widgets};

const FIRST_STEPS: &str = "Click the polygons, and again in place to step behind. Then drag the near plane through them.\n\
     Press Space, and click the sprout as it sways.";
/// In a viewport that the whole text would cover.
const FIRST_STEP: &str = "Click, and again to step behind.";

fn card(ui: &Ui, name: &str, at: Pos2, pivot: Align2, content: impl FnOnce(&mut Ui)) -> egui::Response {
    let frame = Frame::popup(ui.style()).inner_margin(egui::Margin::symmetric(10, 6));
    Area::new(Id::unique(name))
        .order(Order::Middle)
        .fixed_pos(at)
        .pivot(pivot)
        .fade_in(false)
        .show(ui.ctx(), |ui| frame.show(ui, content))
        .response
}

impl Panels<'_> {
    pub(super) fn floating(&mut self, ui: &mut Ui, layout: &ViewportLayout, overlay: &Overlay) {
        let (editor, whole) = (self.editor, layout.whole);
        if let Some(inset) = layout.inset() {
            self.inset_frame(ui, inset, layout.swapped);
        }
        let mut top = whole.left_top() + vec2(10.0, 10.0);
        let mut stack = |name: &str, content: &mut dyn FnMut(&mut Ui)| {
            let shown = card(ui, name, top, Align2::LEFT_TOP, |ui| {
                ui.set_max_width((whole.width() - 140.0).clamp(100.0, 600.0));
                content(ui);
            });
            top.y = shown.rect.bottom() + 6.0;
        };
        if editor.document.is_demo && editor.log.total() < 4 && editor.dialog.is_none() {
            stack("first steps", &mut |ui| _ = ui.label(if whole.width() < 450.0 { FIRST_STEP } else { FIRST_STEPS }));
        }
        if let Some((figure, more)) = &overlay.card {
            stack("tool", &mut |ui| {
                ui.add(Label::new(RichText::new(figure).size(16.0)).selectable(true).extend());
                ui.add(Label::new(RichText::new(more).weak()).extend());
            });
        }
        if editor.preferences.statistics {
            let (statistics, pick) =
                (self.status.statistics, editor.pointer.pick_time.map_or("none yet".into(), duration));
            let text = format!(
                "frame       {}\ndraw calls  {}\ntriangles   {}\nlast pick   {pick}",
                duration(self.status.frame_time),
                count(statistics.draw_calls),
                count(statistics.triangles)
            );
            stack("statistics", &mut |ui| _ = ui.add(Label::new(RichText::new(&text).monospace()).extend()));
        }
        if editor.log.loaded.count() > 0 {
            stack("rays", &mut |ui| _ = ui.horizontal_wrapped(|ui| self.rays_legend(ui)));
        }
        if editor.preferences.disagreement {
            stack("disagreement", &mut |ui| _ = ui.horizontal_wrapped(|ui| self.disagreement_legend(ui)));
        }
        match editor.preferences.shading {
            Shading::Thickness => stack("walls", &mut |ui| _ = ui.horizontal_wrapped(|ui| self.thickness_legend(ui))),
            Shading::Overhang => stack("overhang", &mut |ui| _ = ui.horizontal_wrapped(|ui| self.overhang_legend(ui))),
            _ => {}
        }
        if let Some((compared, _)) =
            editor.compared().filter(|(own, _)| !editor.changes.hides_tints && !own.colors.is_empty())
        {
            stack("changes", &mut |ui| _ = ui.horizontal_wrapped(|ui| self.changes_legend(ui, compared)));
        }
        if let Some(coloring) = editor.coloring() {
            stack("points", &mut |ui| _ = ui.horizontal_wrapped(|ui| self.points_legend(ui, coloring)));
        }
        if let Some(buffer) = editor.depth_preview {
            stack("depth", &mut |ui| _ = ui.horizontal_wrapped(|ui| self.depth_legend(ui, buffer)));
        }
        for notice in &editor.notices {
            stack(&notice.text, &mut |ui| _ = ui.horizontal(|ui| self.notice(ui, notice)));
        }
        if editor.workspace().planes_hide_everything() {
            // The middle of the observer is where the planes are being watched.
            let (at, pivot) =
                if layout.swapped { (top, Align2::LEFT_TOP) } else { (whole.center(), Align2::CENTER_CENTER) };
            card(ui, "all clipped", at, pivot, |ui| {
                ui.add(Label::new("Nothing lies between the near and far planes.").extend());
                self.command_button(ui, "Fit them to the scene", Command::FitPlanes);
            });
        }
        self.hit_list(ui, layout);
    }

    fn notice(&mut self, ui: &mut Ui, notice: &crate::editor::Notice) {
        let color = match notice.level {
            Level::Info | Level::Result => theme::of(ui).near,
            Level::Warning => ui.visuals().warn_fg_color,
            Level::Error => theme::AXES[0],
        };
        let mut dismissed =
            widgets::icon_button(ui, Icon::CLOSE, "Dismiss", None, 18.0).on_hover_text("Dismiss (Escape)").clicked();
        for (label, offer) in &notice.offers {
            if ui.button(*label).clicked() {
                self.act(offer.action());
                dismissed = true;
            }
        }
        let rect = ui
            .add(Label::new(printable(&notice.text)).selectable(notice.level != Level::Info).wrap())
            .rect
            .union(ui.min_rect());
        ui.painter().with_clip_rect(rect.expand(12.0)).vline(rect.left() - 6.0, rect.y_range(), (3.0, color));
        self.actions.extend(dismissed.then(|| Action::Dismiss(notice.clone())));
    }

    fn inset_frame(&mut self, ui: &mut Ui, inset: Rect, swapped: bool) {
        ui.painter().rect_stroke(inset, 2.0, (1.5, ui.visuals().widgets.hovered.bg_fill), egui::StrokeKind::Outside);
        let bar = Rect::from_min_size(inset.min - vec2(1.5, 22.0), vec2(inset.width() + 3.0, 22.0));
        ui.painter().rect_filled(bar, egui::CornerRadius { nw: 4, ne: 4, sw: 0, se: 0 }, ui.visuals().panel_fill);
        ui.interact(bar, Id::unique("inset bar"), egui::Sense::CLICK | egui::Sense::DRAG)
            .accessible_name("Inset title");
        let mut row = ui.new_child(
            egui::UiBuilder::new()
                .max_rect(bar.shrink2(vec2(6.0, 1.0)))
                .layout(egui::Layout::right_to_left(egui::Align::Center)),
        );
        let closed = widgets::icon_button(&mut row, Icon::CLOSE, "Close the observer", None, 18.0)
            .on_hover_text("Close the observer (O)")
            .clicked();
        self.actions.extend(closed.then_some(Action::Run(Command::Observer)));
        self.command_icon(&mut row, Icon::FLIP, Command::SwapObserver, 18.0);
        row.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.add(Label::new(widgets::title(if swapped { "Main view" } else { "Observer" })).truncate())
        });
    }

    fn hit_list(&mut self, ui: &Ui, layout: &ViewportLayout) {
        let Some((record, pixel)) =
            self.editor.pointer.listed.as_ref().and_then(|record| Some((record, record.pixel?)))
        else {
            return;
        };
        let (mut pointed, mut chosen) = (None, None);
        let list = card(ui, "hits", layout.main.position(pixel) + vec2(4.0, 4.0), Align2::LEFT_TOP, |ui| {
            ui.set_width(260.0);
            ui.label(widgets::title(if record.hits.is_empty() {
                "Nothing under the pointer"
            } else {
                "Under the pointer"
            }));
            ScrollArea::vertical().max_height(280.0).min_scrolled_height(280.0).show_rows(
                ui,
                widgets::ROW_HEIGHT,
                record.hits.len(),
                |ui, rows| {
                    for (index, hit) in rows.clone().zip(&record.hits[rows]) {
                        let label =
                            format!("{}  {}", index + 1, for_painting(&self.editor.workspace().describe(hit), 200));
                        let button = egui::Button::selectable(false, label)
                            .shortcut_text(self.editor.length(hit.distance, 4))
                            .truncate();
                        let response = ui.add(button.min_size(vec2(ui.available_width(), widgets::ROW_HEIGHT)));
                        if response.hovered() || response.has_focus() {
                            pointed.get_or_insert(index);
                        }
                        if response.clicked() {
                            chosen = Some(index);
                        }
                    }
                },
            );
            for skip in record.skipped.iter().take(5) {
                ui.add(
                    Label::new(
                        RichText::new(printable(&format!(
                            "{}: {}",
                            skip.node.label(&skip.name),
                            skip.reason.words().1
                        )))
                        .weak(),
                    )
                    .truncate(),
                );
            }
        });
        if chosen.is_some() || (list.clicked_elsewhere() && ui.input(|input| input.pointer.primary_clicked())) {
            self.act(Action::ChooseListed(chosen));
        } else if pointed.and_then(|index| record.hits.get(index)) != self.editor.pointer.hover_hit.as_ref() {
            self.act(Action::PointAtListed(pointed));
        }
    }
}
