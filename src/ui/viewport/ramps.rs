//! The legends of colours that stand for values, each with the value where the last click was.

use egui::{Color32, Label, Rect, RichText, Ui, vec2};

use crate::analysis::Tint;
use crate::editor::words::number;
use crate::editor::{Action, Command, Compared};
use crate::formats::text::printable;
use crate::render::Shading;
use crate::scene::{NO_VALUE, RAMP};
use crate::ui::drawer::tint_color;
use crate::ui::{Panels, widgets};
use crate::world::{ColorBy, Coloring, LOW_TO_HIGH};

fn color([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Starts a new row, unless these texts and so much else fit on this one.
fn keep_together(ui: &mut Ui, texts: &[&str], others: f32) {
    let font = egui::TextStyle::Body.resolve(ui.style());
    let width = |text: &&str| ui.painter().layout_no_wrap(text.to_string(), font.clone(), Color32::WHITE).size().x;
    if ui.available_size_before_wrap().x < texts.iter().map(width).sum::<f32>() + others {
        ui.end_row();
    }
}

/// Between the labels of its ends. Values that grow towards red have it `reversed`.
fn ramp(ui: &mut Ui, labels: [String; 2], is_reversed: bool) {
    ramp_of(ui, RAMP, labels, is_reversed);
}

fn ramp_of(ui: &mut Ui, stops: [[u8; 3]; 5], [low, high]: [String; 2], is_reversed: bool) {
    let width = (ui.max_rect().width() * 0.35).min(110.0);
    keep_together(ui, &[&low, &high], width + 2.0 * ui.spacing().item_spacing.x);
    ui.add(Label::new(low).extend());
    let (_, bar) = ui.allocate_space(vec2(width, 10.0));
    let mut mesh = egui::Mesh::default();
    for (index, stop) in (0..).zip(stops) {
        let share = index as f32 / (stops.len() - 1) as f32;
        let edge = Rect::from_min_size(
            bar.lerp_inside(vec2(if is_reversed { 1.0 - share } else { share }, 0.0)),
            vec2(0.0, bar.height()),
        );
        mesh.colored_vertex(edge.min, color(stop));
        mesh.colored_vertex(edge.max, color(stop));
        if index > 0 {
            mesh.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            mesh.add_triangle(2 * index - 1, 2 * index, 2 * index + 1);
        }
    }
    ui.painter().add(mesh);
    ui.add(Label::new(high).extend());
}

fn key(ui: &mut Ui, color: Color32, meaning: &str) {
    ui.add_space(4.0);
    keep_together(ui, &[meaning], 20.0);
    widgets::swatch(ui, color);
    ui.add(Label::new(RichText::new(meaning).weak()).extend());
}

fn at_click(ui: &mut Ui, value: Option<String>) {
    ui.add_space(4.0);
    let text = value.map_or(RichText::new("Click for a value").weak(), |value| {
        RichText::new(format!("At the click: {value}")).strong()
    });
    ui.add(Label::new(text).extend());
}

impl Panels<'_> {
    pub(super) fn thickness_legend(&mut self, ui: &mut Ui) {
        self.closer(ui, "Back to lit shading", Command::UseShading(Shading::Lit));
        ui.weak("Wall");
        let Some([low, high]) = self.editor.wall_range() else {
            ui.weak("is being measured…");
            return;
        };
        ramp(ui, [format!("≤ {}", self.editor.length(low, 3)), format!("≥ {}", self.editor.length(high, 3))], false);
        key(ui, color(NO_VALUE), "none");
        let workspace = self.editor.workspace();
        let hit = workspace.picked.filter(|hit| hit.triangle.is_some() && workspace.picks_are_quick());
        at_click(
            ui,
            hit.map(|hit| {
                workspace
                    .far_side(hit)
                    .map_or("open".into(), |(other, _)| self.editor.length(other.point.distance(hit.point), 5))
            }),
        );
    }

    pub(super) fn overhang_legend(&mut self, ui: &mut Ui) {
        self.closer(ui, "Back to lit shading", Command::UseShading(Shading::Lit));
        ui.weak("Overhang").on_hover_text("From the vertical. Past 45°, which is yellow, most printers need supports");
        ramp(ui, ["0°".into(), "90°".into()], true);
        key(ui, color(NO_VALUE), "on the bed");
        let downward =
            self.editor.picked.as_ref().and_then(|hit| hit.normal).map(|normal| -normal.dot(self.editor.rig.up));
        at_click(
            ui,
            downward.map(|sine| {
                if sine < -1e-6 {
                    "faces up".into()
                } else {
                    format!("{:.1}°", sine.clamp(0.0, 1.0).asin().to_degrees() + 0.0)
                }
            }),
        );
    }

    pub(super) fn points_legend(&mut self, ui: &mut Ui, coloring: &Coloring) {
        const MOST_CLASSES: usize = 20;
        if widgets::icon_button(ui, crate::ui::icons::Icon::CLOSE, "Give the points their own colours", None, 18.0)
            .clicked()
        {
            self.act(Action::ColorPoints(None));
        }
        let editor = self.editor;
        let (name, figure): (_, &dyn Fn(f64) -> String) = match &coloring.by {
            ColorBy::Height => ("Height".into(), &|height| editor.length(height, 4)),
            ColorBy::Field(name) => (printable(name), &|value| number(value, 5)),
        };
        ui.add(Label::new(RichText::new(name).weak()).truncate());
        if coloring.classes.is_empty() {
            ramp_of(ui, LOW_TO_HIGH, coloring.range.map(figure), false);
        }
        for &class in coloring.classes.iter().take(MOST_CLASSES) {
            key(ui, color(coloring.color(class as f64)), &coloring.class_name(class));
        }
        if let Some(more) = coloring.classes.len().checked_sub(MOST_CLASSES).filter(|&more| more > 0) {
            ui.weak(format!("and {more} more"));
        }
        let value_at = |hit: &crate::pick::Hit| {
            coloring.value(editor.stage().instance(hit.node, hit.instance)?, hit.vertex.and(hit.ends)?[0])
        };
        at_click(ui, editor.picked.as_ref().and_then(value_at).map(figure));
    }

    pub(super) fn changes_legend(&mut self, ui: &mut Ui, Compared { colors, .. }: &Compared) {
        self.closer(ui, "Stop tinting the changes", Command::TintChanges);
        for (tint, meaning) in
            [(Tint::Added, "added"), (Tint::Changed, "changed"), (Tint::Removed, "removed"), (Tint::Old, "as it was")]
        {
            if colors.tints.values().chain(colors.ghosts.iter().map(|ghost| &ghost.2)).any(|&own| own == tint) {
                key(ui, tint_color(tint), meaning);
            }
        }
        if let Some(farthest) = colors.farthest {
            ui.end_row();
            ui.add(Label::new(RichText::new("From the old surface").weak()).extend());
            ramp(ui, ["0".into(), self.editor.length(farthest, 3)], true);
        }
    }
}
