//! The dialogs for arrays, for fitting to a size, and for converting a file.

use egui::{Key, Ui};
use glam::{DMat3, DVec3};

use crate::editor::{Action, Control, Operation, words};
use crate::geom::{Aabb, turn};
use crate::scene::{Edit, Motion};
use crate::ui::keys::is_typing;
use crate::ui::{Panels, widgets};

const MOST_COPIES: f64 = 10_000.0;
/// Each in metres.
const UNITS: [(&str, &str, f64); 5] = [
    ("m", "Metres", 1.0),
    ("cm", "Centimetres", 0.01),
    ("mm", "Millimetres", 0.001),
    ("in", "Inches", 0.0254),
    ("ft", "Feet", 0.3048),
];
const AXES: [(usize, &str, &str); 3] = [(0, "X", "The X axis"), (1, "Y", "The Y axis"), (2, "Z", "The Z axis")];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Memory {
    count: f64,
    /// A line's step, or a ring's centre.
    vector: DVec3,
    axis: usize,
    degrees: f64,
    /// The selection's, before any preview.
    extent: Aabb,
    /// Places in [`UNITS`]: from, and to.
    units: [usize; 2],
}

/// Enter in a field only ends the typing there. To be asked before the fields are laid out.
fn is_entered(ui: &Ui) -> bool {
    !is_typing(ui) && ui.input(|input| input.key_pressed(Key::Enter))
}

fn number_row(ui: &mut Ui, label: &str, value: f64, speed: f64) -> Option<f64> {
    widgets::row(ui, label, |ui| widgets::number(ui, label, value, speed, widgets::share(ui, 2)))
}

impl Panels<'_> {
    pub(super) fn array_form(&mut self, ui: &mut Ui, is_ring: bool) {
        let (workspace, form, entered) = (self.editor.workspace(), &mut self.memory.form, is_entered(ui));
        let (memory, speed) = (&mut form.arranging, workspace.rig.view.distance() * 0.002);
        if form.is_new {
            let (count, vector) =
                if is_ring { (8.0, workspace.ring_center()) } else { (4.0, workspace.touching_step()) };
            *memory = Memory { count, vector, axis: workspace.rig.up.abs().max_position(), degrees: 360.0, ..*memory };
        }
        let before = *memory;
        memory.count = number_row(ui, "Count", memory.count, 0.1)
            .map_or(memory.count, |count| count.round().clamp(1.0, MOST_COPIES));
        memory.vector =
            widgets::vector(ui, if is_ring { "Around" } else { "Step" }, memory.vector, speed).unwrap_or(memory.vector);
        let mut step = Motion::by(memory.vector);
        if is_ring {
            memory.axis = widgets::row(ui, "Axis", |ui| widgets::choice(ui, memory.axis, &AXES)).unwrap_or(memory.axis);
            memory.degrees =
                number_row(ui, "Sweep °", memory.degrees, 0.5).unwrap_or(memory.degrees).clamp(-360.0, 360.0);
            // A whole ring's last copy would lie on the first.
            let gaps = if memory.degrees.abs() == 360.0 { memory.count } else { (memory.count - 1.0).max(1.0) };
            step = Motion::about(memory.vector, turn(DVec3::AXES[memory.axis], memory.degrees / gaps));
        }
        widgets::hint(ui, "The count includes what is selected.");
        if form.is_new || *memory != before {
            let operation = workspace.array(memory.count as usize, step);
            self.act(Action::Preview(Control::Dialog, operation));
        }
        if self.buttons(ui, &["Make the array"]).is_some() || (entered && !self.memory.form.is_new) {
            self.actions.extend([Action::Commit, Action::Show(None)]);
        }
    }

    pub(super) fn size_form(&mut self, ui: &mut Ui) {
        let (workspace, form) = (self.editor.workspace(), &mut self.memory.form);
        if form.is_new {
            form.arranging = Memory { extent: workspace.selection_extent(), axis: 3, ..form.arranging };
        }
        let sides = [(3, "Longest", "Whichever side is the longest"), AXES[0], AXES[1], AXES[2]];
        let chosen = ui.horizontal(|ui| widgets::choice(ui, form.arranging.axis, &sides)).inner;
        form.arranging.axis = chosen.unwrap_or(form.arranging.axis);
        let Memory { extent, axis, .. } = form.arranging;
        let now = if axis == 3 { extent.size().max_element() } else { extent.size()[axis] };
        let (changed, entered) = self.entry(ui, "Size", || words::number(now, 6));
        let is_as_it_is = self.memory.form.text == words::number(now, 6);
        let factor = words::evaluate(&self.memory.form.text).map(|size| if is_as_it_is { 1.0 } else { size / now });
        let factor = factor.filter(|factor| factor.is_normal() && *factor > 0.0);
        match factor {
            Some(factor) => {
                let size = self.editor.scene().home.convention.with_unit(words::vector(extent.size() * factor, 4), 1);
                widgets::hint(ui, &format!("It becomes {size}"));
            }
            None if now == 0.0 => _ = ui.colored_label(ui.visuals().warn_fg_color, "It is flat that way"),
            None => _ = ui.colored_label(ui.visuals().warn_fg_color, "The size must be a number above zero"),
        }
        if let Some(factor) = factor.filter(|_| changed || chosen.is_some()) {
            self.act(Action::Preview(
                Control::Dialog,
                workspace.resize((extent, DMat3::IDENTITY), DVec3::splat(factor)),
            ));
        }
        if (self.buttons(ui, &["Fit"]).is_some() || entered) && factor.is_some() {
            self.actions.extend([Action::Commit, Action::Show(None)]);
        }
    }

    pub(super) fn convert_form(&mut self, ui: &mut Ui) {
        let (editor, entered) = (self.editor, is_entered(ui));
        let form = &mut self.memory.form;
        for (label, unit) in ["From", "To"].into_iter().zip(&mut form.arranging.units) {
            let units: Vec<_> =
                UNITS.iter().enumerate().map(|(index, &(short, long, _))| (index, short, long)).collect();
            *unit = widgets::row(ui, label, |ui| widgets::choice(ui, *unit, &units)).unwrap_or(*unit);
        }
        let turns = [
            (0, "Stays", "Nothing is turned"),
            (1, "Z becomes Y", "As glTF wants it"),
            (2, "Y becomes Z", "As printers and CAD want it"),
        ];
        form.choice = widgets::row(ui, "Up", |ui| widgets::choice(ui, form.choice, &turns)).unwrap_or(form.choice);
        let [from, to] = form.arranging.units.map(|unit| UNITS[unit].2);
        let degrees = [0.0, -90.0, 90.0][form.choice];
        let size = editor.stage().bounds.non_empty().map_or(DVec3::ZERO, |bounds| bounds.size());
        let converted = (turn(DVec3::X, degrees) * size * from / to).abs();
        widgets::hint(
            ui,
            &format!("The scene's size goes from {} to {}.", words::vector(size, 4), words::vector(converted, 4)),
        );
        if self.buttons(ui, &["Convert"]).is_some() || (entered && !self.memory.form.is_new) {
            self.actions.extend([
                Action::Show(None),
                Action::Edit(Operation::new("Convert the scene", [Edit::Convert(from / to, DVec3::X * degrees + 0.0)])),
            ]);
        }
    }
}
