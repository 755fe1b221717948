//! The lists of measurements and markers.

use egui::{Button, Ui};

use crate::editor::words::vector;
use crate::editor::{Action, Command, ToolKind, operations};
use crate::pick::Combine;
use crate::scene::{Marker, NodeId};
use crate::ui::Panels;
use crate::ui::icons::Icon;
use crate::ui::names::for_painting;
use crate::ui::widgets::{self, ROW_HEIGHT, section};
use crate::world::Measurement;

const MOST_ROWS: usize = 200;

fn remover(ui: &mut Ui, name: &str) -> bool {
    widgets::icon_button(ui, Icon::CLOSE, name, None, ROW_HEIGHT).on_hover_text(name).clicked()
}

impl Panels<'_> {
    /// All of the scene's, above the inspector, while their tool is in use.
    pub(super) fn lists_of_tool(&mut self, ui: &mut Ui) {
        match self.editor.tools.kind {
            ToolKind::Measure => self.measurements(ui, None),
            ToolKind::Landmark => self.markers(ui, None),
            _ => {}
        }
    }

    /// Those of one node or of all, unless their tool has listed them.
    pub(super) fn lists_of(&mut self, ui: &mut Ui, node: Option<NodeId>) {
        let (editor, is_own) = (self.editor, |id: NodeId| node.is_none_or(|node| node == id));
        if editor.tools.kind != ToolKind::Measure
            && editor.stage().measurements().iter().any(|own| own.nodes().any(is_own))
        {
            self.measurements(ui, node);
        }
        if editor.tools.kind != ToolKind::Landmark && editor.workspace().markers().any(|(id, ..)| is_own(id)) {
            self.markers(ui, node);
        }
    }

    fn measurements(&mut self, ui: &mut Ui, of: Option<NodeId>) {
        let mut all = self.editor.stage().measurements();
        all.retain(|own| of.is_none_or(|node| own.nodes().any(|id| id == node)));
        section(ui, "Measurements", |ui| {
            if all.is_empty() {
                return widgets::hint(ui, "Each one that you take is kept here, and saved with the scene.");
            }
            for (index, measurement) in all.iter().enumerate().take(MOST_ROWS) {
                ui.horizontal(|ui| self.measurement_row(ui, index, measurement));
            }
            ui.horizontal(|ui| {
                self.command_button(ui, "Export as CSV…", Command::ExportMeasurements);
                if ui.button("Remove all").clicked() {
                    self.act(Action::Edit(self.editor.workspace().removing_measurements(&all)));
                }
            });
        });
    }

    fn measurement_row(&mut self, ui: &mut Ui, index: usize, measurement: &Measurement) {
        let workspace = self.editor.workspace();
        if remover(ui, "Remove the measurement") {
            self.act(Action::Edit(workspace.removing_measurements(std::slice::from_ref(measurement))));
        }
        let size = egui::vec2(ui.available_width() - 98.0, ROW_HEIGHT);
        let field = ui.allocate_ui(size, |ui| {
            widgets::text_field(ui, "Measurement name", (index, measurement.name), measurement.name)
        });
        self.actions.extend(field.inner.map(|name| Action::Edit(workspace.renaming_measurement(measurement, &name))));
        let reading = measurement.reading(workspace.stage());
        let tip =
            if reading.is_some() { "Select and frame its nodes" } else { "One of its points has gone with its node" };
        let figure = Button::new(
            reading.map_or("broken".into(), |reading| reading.figure_in(measurement.kind, self.editor.scene())),
        )
        .frame_when_inactive(false)
        .truncate();
        if ui.add_sized([ui.available_width(), ROW_HEIGHT], figure).on_hover_text(tip).clicked() {
            self.actions.extend([
                Action::SelectNodes(measurement.nodes().collect(), Combine::Replace),
                Action::Run(Command::FrameSelection),
            ]);
        }
    }

    fn markers(&mut self, ui: &mut Ui, of: Option<NodeId>) {
        let editor = self.editor;
        let nodes = editor.stage().landmarks.iter().copied().filter(|&id| of.is_none_or(|node| node == id));
        let all = nodes
            .filter_map(|id| Some((id, editor.scene().node(id)?)))
            .flat_map(|(id, node)| node.markers.iter().enumerate().map(move |own| (id, own)));
        section(ui, "Markers", |ui| {
            ui.horizontal_wrapped(|ui| {
                self.command_button(ui, "Load…", Command::LoadMarkers);
                self.command_button(ui, "Export all…", Command::ExportMarkers);
                self.command_button(ui, "Align…", Command::AlignByMarkers);
            });
            for (node, (index, marker)) in all.filter(|(_, (_, marker))| marker.measurement.is_none()).take(MOST_ROWS) {
                ui.horizontal(|ui| self.marker_row(ui, (node, index), marker, of.is_none()));
                widgets::small_fact(ui, "", &vector(editor.stage().marker_point(node, marker), 5));
            }
        });
    }

    fn marker_row(&mut self, ui: &mut Ui, (node, index): (NodeId, usize), marker: &Marker, names_node: bool) {
        if remover(ui, "Remove marker") {
            self.act(Action::Edit(operations::unpin(node, index)));
        }
        let size = egui::vec2(ui.available_width() - if names_node { 92.0 } else { 0.0 }, ROW_HEIGHT);
        let field = ui.allocate_ui(size, |ui| widgets::text_field(ui, "Marker name", (node, index), &marker.name));
        self.actions.extend(field.inner.map(|name| Action::Edit(operations::rename_marker(node, index, name))));
        let holder = Button::new(format!("on {}", for_painting(&self.editor.document.label(node), 40)))
            .frame_when_inactive(false)
            .truncate();
        if names_node && ui.add_sized([ui.available_width(), ROW_HEIGHT], holder).clicked() {
            self.act(Action::SelectNodes(vec![node], Combine::Replace));
        }
    }
}
