//! The limits that the check goes by.

use egui::Ui;

use crate::editor::words::number;
use crate::ui::{Panels, widgets};

/// A value that is checked only while its box is ticked.
fn limit(ui: &mut Ui, name: &str, value: Option<f64>, usual: f64) -> Option<f64> {
    let row = |ui: &mut Ui| {
        let (mut is_on, shown) = (value.is_some(), value.unwrap_or(usual));
        let left = ui.cursor().left();
        ui.checkbox(&mut is_on, name);
        ui.add_space((left + 190.0 - ui.cursor().left()).max(0.0));
        let field =
            ui.add_enabled_ui(is_on, |ui| widgets::number(ui, &format!("{name}: limit"), shown, shown * 0.01, 90.0));
        is_on.then(|| field.inner.filter(|&typed| typed > 0.0).unwrap_or(shown))
    };
    ui.horizontal(row).inner
}

impl Panels<'_> {
    pub(super) fn limits_sheet(&mut self, ui: &mut Ui) {
        let (editor, mut limits) = (self.editor, self.editor.limits());
        ui.set_width(290.0);
        let size = editor.stage().bounds.non_empty().map_or(1.0, |bounds| bounds.radius());
        let name = editor
            .scene()
            .home
            .convention
            .symbol()
            .map_or("Thinnest wall".into(), |unit| format!("Thinnest wall, in {unit}"));
        limits.min_wall = limit(ui, &name, limits.min_wall, number(size * 0.02, 1).parse().unwrap_or(1.0));
        let budgets = [
            ("Most triangles", &mut limits.max_triangles, 1.0, 100_000.0),
            ("Largest texture, in pixels", &mut limits.max_texture, 1.0, 2048.0),
            ("Largest file, in MB", &mut limits.max_bytes, 1e6, 10.0),
        ];
        for (name, budget, unit, usual) in budgets {
            *budget = limit(ui, name, budget.map(|most| most as f64 / unit), usual)
                .map(|most| (most * unit).round().max(1.0) as usize);
        }
        widgets::hint(ui, "What breaks one is listed under Problems.");
        if limits != editor.limits() {
            limits.min_wall = limits.min_wall.map(|least| least * editor.millimetres_per_unit());
            self.prefer(|new| new.limits = limits);
        }
    }
}
