//! The strip above the viewport: tools on the left, how things are shown on the right. What has no room folds into a menu.

use egui::{Align, ComboBox, Layout, Popup, Ui};

use super::icons::Icon;
use super::{Panels, widgets};
use crate::editor::{Action, Command, Direction, PivotKind, Snap, ToolKind, words};
use crate::render::Shading;

const BUTTON: f32 = 26.0;
const GAP: f32 = 2.0;
const LIST: f32 = 74.0;
const FIELD: f32 = 46.0;
const OPTION: f32 = 72.0;

const SWITCHES: [(Icon, Command); 7] = [
    (Icon::LIGHT, Command::LightPanel),
    (Icon::LIBRARY, Command::Library),
    (Icon::FOUR_VIEWS, Command::FourViews),
    (Icon::OBSERVER, Command::Observer),
    (Icon::WIREFRAME, Command::Wireframe),
    (Icon::XRAY, Command::Xray),
    (Icon::SPHERE, Command::Spheres),
];

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Tool(ToolKind),
    Options,
    Snap,
    Pivot,
    Shading,
    Variant,
    Switch(usize),
}

impl Panels<'_> {
    /// In the order of their claim to room, each with its width.
    fn toolbar_parts(&self) -> Vec<(Part, f32)> {
        let tools = ToolKind::ALL.iter().map(|&tool| (Part::Tool(tool), BUTTON));
        let middle = match self.editor.tools.active().options().0.len() {
            0 => vec![(Part::Snap, 8.0 + LIST + GAP + FIELD), (Part::Pivot, 8.0 + LIST + GAP + BUTTON)],
            count => vec![(Part::Options, 8.0 + count as f32 * (OPTION + GAP))],
        };
        let switches = (0..SWITCHES.len()).map(|index| (Part::Switch(index), BUTTON));
        let variant = self.editor.scene().variant_ids().next().map(|_| (Part::Variant, LIST + 26.0));
        tools.chain(middle).chain([(Part::Shading, LIST + 16.0)]).chain(variant).chain(switches).collect()
    }

    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        let (parts, room) = (self.toolbar_parts(), ui.available_width());
        let needs = |count: usize| parts[..count].iter().map(|(_, width)| width + GAP).sum::<f32>();
        let fits = |&count: &usize| needs(count) + if count < parts.len() { BUTTON } else { 0.0 } <= room;
        let (shown, folded) = parts.split_at((0..=parts.len()).rfind(fits).unwrap_or(0));
        let (left, right) =
            shown.split_at(shown.iter().position(|&(part, _)| part == Part::Shading).unwrap_or(shown.len()));
        ui.spacing_mut().item_spacing.x = GAP;
        ui.allocate_ui_with_layout(egui::vec2(room, BUTTON), Layout::left_to_right(Align::Center), |ui| {
            for &(part, width) in left {
                self.toolbar_part(ui, part, width);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if !folded.is_empty() {
                    let more =
                        widgets::icon_button(ui, Icon::MORE, "More of the toolbar", None, BUTTON).on_hover_text("More");
                    Popup::menu(&more).show(|ui| self.folded_parts(ui, folded));
                }
                for &(part, width) in right.iter().rev() {
                    self.toolbar_part(ui, part, width);
                }
            });
        });
    }

    fn toolbar_part(&mut self, ui: &mut Ui, part: Part, width: f32) {
        let editor = self.editor;
        ui.allocate_ui_with_layout(egui::vec2(width, BUTTON), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            if matches!(part, Part::Options | Part::Snap | Part::Pivot) {
                ui.add_space(8.0);
            }
            match part {
                Part::Tool(tool) => self.command_icon(ui, Icon::of_lines(tool.icon()), Command::UseTool(tool), BUTTON),
                Part::Options => self.tool_options(ui, Some(OPTION)),
                Part::Snap => {
                    self.command_list(
                        ui,
                        ("Snap", editor.preferences.snap.name(), LIST),
                        &Snap::ALL.map(Command::UseSnap),
                    );
                    self.snap_option(ui);
                }
                Part::Pivot => {
                    self.command_list(
                        ui,
                        ("Pivot", editor.pivot.kind.name(), LIST),
                        &PivotKind::ALL.map(Command::UsePivot),
                    );
                    self.command_icon(ui, Icon::AXES, Command::LocalAxes, BUTTON);
                }
                Part::Shading => self.command_list(
                    ui,
                    ("Shading", editor.preferences.shading.name(), width),
                    &Shading::ALL.map(Command::UseShading),
                ),
                Part::Variant => self.variant_chooser(ui, "Variant", width),
                Part::Switch(index) => self.command_icon(ui, SWITCHES[index].0, SWITCHES[index].1, BUTTON),
            }
        });
    }

    fn folded_parts(&mut self, ui: &mut Ui, parts: &[(Part, f32)]) {
        for &(part, _) in parts {
            match part {
                Part::Tool(tool) => self.menu_item(ui, Command::UseTool(tool)),
                Part::Options => self.tool_options(ui, None),
                Part::Snap => {
                    let more = [
                        Command::AlignToNormal,
                        Command::StepGrid(Direction::Back),
                        Command::StepGrid(Direction::Forward),
                    ];
                    let preferences = &self.editor.preferences;
                    let step = if preferences.snap.has_steps() {
                        words::number(preferences.grid_step, 4)
                    } else {
                        String::new()
                    };
                    self.submenu(
                        ui,
                        &format!("Snap: {} {step}", preferences.snap.name()),
                        Snap::ALL.map(Command::UseSnap).into_iter().chain(more),
                    );
                }
                Part::Pivot => self.submenu(
                    ui,
                    "Pivot",
                    PivotKind::ALL.map(Command::UsePivot).into_iter().chain([Command::LocalAxes]),
                ),
                Part::Shading => self.submenu(ui, "Shading", Shading::ALL.map(Command::UseShading)),
                Part::Variant => _ = ui.menu_button(super::menus::indented("Variant"), |ui| self.variants(ui)),
                Part::Switch(index) => self.menu_item(ui, SWITCHES[index].1),
            }
        }
    }

    fn tool_options(&mut self, ui: &mut Ui, width: Option<f32>) {
        let (options, chosen) = self.editor.tools.active().options();
        for (index, &option) in options.iter().enumerate() {
            let button = egui::Button::selectable(index == chosen, option);
            let response = match width {
                Some(width) => ui.add_sized([width, widgets::ROW_HEIGHT], button),
                None => ui.add(button),
            };
            self.actions.extend(response.clicked().then_some(Action::ChooseToolOption(index)));
        }
    }

    fn command_list(&mut self, ui: &mut Ui, (name, current, width): (&str, &str, f32), commands: &[Command]) {
        let list = ComboBox::from_id_salt(name).selected_text(current).width(width).truncate().height(420.0).show_ui(
            ui,
            |ui| {
                for &command in commands {
                    if ui.selectable_label(self.editor.is_on(command) == Some(true), command.label()).clicked() {
                        self.act(Action::Run(command));
                    }
                }
            },
        );
        list.response.accessible_name(name).on_hover_text(name);
    }

    fn snap_option(&mut self, ui: &mut Ui) {
        let (editor, preferences) = (self.editor, &self.editor.preferences);
        let mut step = |name: &str, value: f64| {
            let field = ui.allocate_ui(egui::vec2(FIELD, widgets::ROW_HEIGHT), |ui| {
                widgets::number(ui, name, value, value * 0.02, FIELD)
            });
            field.inner.filter(|&step| step > 0.0)
        };
        match (preferences.snap, Some(editor.tools.kind).filter(|_| editor.tools.stamp.is_none())) {
            (Snap::Grid | Snap::Steps, Some(ToolKind::Scale)) => _ = ui.weak("tenths"),
            (Snap::Grid | Snap::Steps, Some(ToolKind::Rotate)) => {
                if let Some(step) = step("Angle step", preferences.angle_step) {
                    self.prefer(|new| new.angle_step = step);
                }
            }
            (Snap::Grid | Snap::Steps, _) => {
                if let Some(step) = step("Grid step", preferences.grid_step) {
                    self.prefer(|new| new.grid_step = step);
                }
            }
            (Snap::Surface, _) => {
                let align = ui
                    .selectable_label(preferences.align_to_normal, "Align")
                    .on_hover_text(Command::AlignToNormal.label());
                self.actions.extend(align.clicked().then_some(Action::Run(Command::AlignToNormal)));
            }
            _ => {}
        }
    }
}
