//! Dialogs that ask for one thing: a name, a number or a ray.

use egui::Ui;

use crate::editor::{Action, Command, Control, Editor, GoTo, LogAction, Operation, operations, words};
use crate::formats::{parse_ray, parse_segment};
use crate::pick::{Mode, Selection};
use crate::scene::{Edit, ItemKey, Owner, PolygonId, Shape, VariantId, VertexId};
use crate::ui::{Panels, widgets};

fn renamed_item(editor: &Editor, command: Command) -> Option<ItemKey> {
    match command {
        Command::RenameAnimation => Some((Owner::Animation, editor.playback.animation()?.index())),
        Command::RenameVariant => Some((Owner::Variant, editor.stage().scene.variant?.index())),
        _ => editor.workspace().shown_item(),
    }
}

impl Panels<'_> {
    pub(super) fn form(&mut self, ui: &mut Ui, command: Command) {
        let (editor, active) = (self.editor, self.editor.selection.active());
        let (name, verb) = match command {
            Command::Rename | Command::RenameAnimation | Command::RenameItem | Command::RenameVariant => {
                ("New name", "Rename")
            }
            Command::AddVariant => ("Name of the variant", "Add"),
            Command::Extrude => ("Distance", "Extrude"),
            Command::Weld => ("Distance", "Weld"),
            Command::RecomputeNormals => ("Angle in degrees", "Recompute"),
            Command::RemoveSmallShells => ("Size", "Remove"),
            Command::AddPolygon => ("Number of sides", "Add"),
            Command::GoTo => ("A number, or a node's name", "Go"),
            Command::CastRay if self.memory.form.choice == 1 => ("Both ends, such as 0, 1, 5, 0, 1, 0", "Cast"),
            Command::CastRay => ("Origin and direction, such as 0, 1, 5, 0, 0, -1", "Cast"),
            _ => ("Name of the view", "Store"),
        };
        if command == Command::GoTo {
            let form = &mut self.memory.form;
            let start = [Mode::Polygon, Mode::Vertex]
                .iter()
                .position(|&mode| mode == editor.rules.mode)
                .map_or(0, |index| index + 1);
            let kinds = [
                (0, "Node", "A node's number or name"),
                (1, "Polygon", "A polygon of the selected node"),
                (2, "Vertex", "A vertex of the selected node"),
            ];
            form.choice = ui
                .horizontal(|ui| widgets::choice(ui, form.choice, &kinds))
                .inner
                .unwrap_or(if form.is_new { start } else { form.choice });
        }
        if command == Command::CastRay {
            let kinds =
                [(0, "Ray", "An origin and a direction"), (1, "Segment", "From one point, no farther than another")];
            let form = &mut self.memory.form;
            form.choice = ui.horizontal(|ui| widgets::choice(ui, form.choice, &kinds)).inner.unwrap_or(form.choice);
        }
        let initial = || match command {
            Command::Rename => active.map(|node| editor.scene().name(node).to_owned()).unwrap_or_default(),
            Command::RenameAnimation | Command::RenameItem | Command::RenameVariant => {
                let item =
                    renamed_item(editor, command).and_then(|(owner, index)| editor.scene().properties(owner, index));
                item.map(|item| item.name().to_owned()).unwrap_or_default()
            }
            Command::AddVariant => format!("Variant {}", editor.scene().variant_ids().count() + 1),
            Command::Extrude => words::number(editor.selection.bounds(editor.stage()).radius() * 0.5, 2),
            Command::Weld | Command::RemoveSmallShells => {
                let whole = Selection::of_nodes(editor.selection.owners()).bounds(editor.stage());
                words::number(whole.radius() * if command == Command::Weld { 1e-4 } else { 0.05 }, 1)
            }
            Command::RecomputeNormals => "30".into(),
            Command::AddPolygon => "6".into(),
            Command::StoreView => format!("View {}", editor.scene().views.len() + 1),
            _ => String::new(),
        };
        let (changed, entered) = self.entry(ui, name, initial);
        let action = self.form_action(command);
        match &action {
            Err(cause) if !self.memory.form.text.trim().is_empty() => {
                _ = ui.colored_label(ui.visuals().warn_fg_color, cause)
            }
            _ if command == Command::AddVariant => widgets::hint(
                ui,
                "It starts as what shows now. While it shows, the materials that you assign go into it.",
            ),
            _ if command == Command::Weld => widgets::hint(ui, "Vertices that are this near each other come together."),
            _ if command == Command::RecomputeNormals => {
                widgets::hint(ui, "Edges up to this angle are smooth. 0 is all flat, and 180 all smooth.")
            }
            _ if command == Command::RemoveSmallShells => {
                widgets::hint(ui, "Connected pieces that are smaller than this on every side go.")
            }
            _ if command == Command::StoreView => {
                widgets::hint(ui, "It is saved with the scene. A file opens at its first stored view.")
            }
            _ => {}
        }
        let confirmed = self.buttons(ui, &[verb]).is_some() || entered;
        match action {
            Ok(action) if confirmed => {
                self.actions.extend([action, Action::Commit, Action::Show(None)]);
                let added = Action::ShowVariant(Some(VariantId::at(editor.scene().variants.len())));
                self.actions.extend((command == Command::AddVariant).then_some(added));
            }
            Ok(preview @ Action::Preview(..)) if changed => self.act(preview),
            _ => {}
        }
    }

    fn form_action(&self, command: Command) -> Result<Action, String> {
        let (typed, choice, scene) = (self.memory.form.text.clone(), self.memory.form.choice, self.editor.scene());
        let whole = typed.trim().parse::<u32>().map_err(|_| "That is not a whole number".to_owned());
        Ok(match command {
            Command::Rename => {
                Action::Edit(operations::rename(self.editor.selection.active().ok_or("Nothing is selected")?, typed))
            }
            Command::RenameAnimation | Command::RenameItem | Command::RenameVariant => {
                let item = renamed_item(self.editor, command).ok_or("There is nothing to rename")?;
                if item.0 == Owner::Variant {
                    scene.check_variant_name(&typed, Some(item.1)).map_err(|error| error.to_string())?;
                }
                Action::Edit(operations::rename_item(item, typed))
            }
            Command::AddVariant => {
                scene.check_variant_name(&typed, None).map_err(|error| error.to_string())?;
                Action::Edit(Operation::new(
                    format!("Add the variant {typed}"),
                    [Edit::AddVariant(typed, self.editor.stage().scene.variant)],
                ))
            }
            Command::Extrude => {
                let distance = words::evaluate(&typed).filter(|distance| distance.is_normal());
                Action::Preview(
                    Control::Dialog,
                    operations::extrude(
                        self.editor.workspace(),
                        distance.ok_or("The distance must be a number other than zero")?,
                    ),
                )
            }
            Command::Weld | Command::RecomputeNormals | Command::RemoveSmallShells => {
                let amount = words::evaluate(&typed)
                    .filter(|&amount| amount >= 0.0)
                    .ok_or("That must be a number of 0 or more")?;
                Action::Edit(self.editor.workspace().repairing(command, amount))
            }
            Command::AddPolygon => Action::Run(Command::Add(Shape::Polygon(
                whole.ok().filter(|sides| (3..=4096).contains(sides)).ok_or("A polygon has 3 to 4,096 sides")?,
            ))),
            Command::GoTo if typed.trim().is_empty() => return Err(String::new()),
            Command::GoTo if choice == 0 || whole.is_err() => Action::GoTo(GoTo::Node(typed.trim().to_owned())),
            Command::GoTo => Action::GoTo(if choice == 1 {
                GoTo::Polygon(PolygonId(whole?))
            } else {
                GoTo::Vertex(VertexId(whole?))
            }),
            Command::CastRay if choice == 1 => {
                parse_segment(&typed).map(|(ray, length)| Action::Log(LogAction::CastRay(ray, Some(length))))?
            }
            Command::CastRay => Action::Log(LogAction::CastRay(parse_ray(&typed)?, None)),
            _ => Action::Edit(operations::store_view(
                self.editor.workspace(),
                Some(typed).filter(|name| !name.trim().is_empty()).ok_or("The view needs a name")?,
            )),
        })
    }
}
