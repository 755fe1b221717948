//! The tree of nodes. Only the rows in view are laid out.

use egui::accesskit::Role;
use egui::{Align2, ComboBox, Rect, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, pos2, vec2};
use rustc_hash::FxHashSet;

use crate::editor::{Action, Command, Editor, operations};
use crate::pick::Combine;
use crate::scene::NodeId;
use crate::ui::icons::Icon;
use crate::ui::widgets::{self, ROW_HEIGHT};
use crate::ui::{Panels, theme};

/// A scene with more nodes than this starts folded.
const MOST_NODES_UNFOLDED: usize = 2000;

#[derive(Default)]
pub(crate) struct Memory {
    search: String,
    /// The nodes that are folded in a small scene, or unfolded in a large one.
    toggled: FxHashSet<NodeId>,
    unfolded_by_default: bool,
    document: u64,
    /// Each row's node and depth, and the stage's version that they were listed for.
    rows: Vec<(NodeId, u32)>,
    listed_for: Option<u64>,
    followed: Option<NodeId>,
    /// How many there were in the last frame.
    known_nodes: Option<usize>,
    in_view: std::ops::Range<usize>,
}

impl Memory {
    fn is_unfolded(&self, node: NodeId) -> bool {
        self.unfolded_by_default != self.toggled.contains(&node)
    }

    fn set_unfolded(&mut self, node: NodeId, unfolded: bool) {
        if self.is_unfolded(node) != unfolded {
            _ = self.toggled.remove(&node) || self.toggled.insert(node);
            self.listed_for = None;
        }
    }

    /// Returns a row to scroll to.
    fn update(&mut self, editor: &Editor) -> Option<usize> {
        let (stage, scene) = (editor.stage(), editor.scene());
        if self.document != editor.document.identity {
            *self = Self {
                document: editor.document.identity,
                unfolded_by_default: scene.nodes.len() <= MOST_NODES_UNFOLDED,
                ..Self::default()
            };
        }
        let active = editor.selection.active();
        let newly_active = active.filter(|_| std::mem::replace(&mut self.followed, active) != active);
        // What has just come with nodes below it starts folded.
        let is_new = |id: &NodeId| self.known_nodes.is_some_and(|known| id.index() >= known);
        if let Some(top) = newly_active
            .filter(|id| is_new(id) && scene.node(*id).is_some_and(|node| node.children.first().is_some_and(is_new)))
        {
            self.set_unfolded(top, false);
        }
        self.known_nodes = Some(scene.nodes.len());
        for above in newly_active.into_iter().flat_map(|node| scene.lineage(node).skip(1)) {
            self.set_unfolded(above, true);
        }
        // Names don't change the layout, but a search goes by them.
        let version = Some(if self.search.is_empty() { stage.layout } else { stage.edition });
        if self.listed_for != version && (self.listed_for.is_none() || editor.drag.is_none()) {
            self.rows = self.list(editor);
            self.listed_for = version;
        }
        self.rows
            .iter()
            .take(newly_active.map_or(0, |_| usize::MAX))
            .position(|row| Some(row.0) == active)
            .filter(|row| !self.in_view.contains(row))
    }

    fn list(&self, editor: &Editor) -> Vec<(NodeId, u32)> {
        let (scene, search) = (editor.scene(), self.search.trim().to_lowercase());
        if !search.is_empty() {
            let number = search.parse().ok().map(NodeId);
            let found = scene.subtrees(scene.roots()).filter(|&(id, node)| {
                node.name.to_lowercase().contains(&search) || Some(editor.document.number(id)) == number
            });
            return found.map(|(id, _)| (id, 0)).collect();
        }
        let (mut rows, mut waiting): (_, Vec<_>) =
            (Vec::new(), scene.roots().iter().rev().map(|&root| (root, 0)).collect());
        while let Some((id, depth)) = waiting.pop() {
            rows.push((id, depth));
            let children =
                self.is_unfolded(id).then(|| scene.node(id)).flatten().map_or(&[][..], |node| &node.children);
            waiting.extend(children.iter().rev().map(|&child| (child, depth + 1)));
        }
        rows
    }
}

/// How far rows are indented. Where the rows in view lie deep, all move left and closer, to leave their names room.
#[derive(Clone, Copy)]
struct Indents {
    step: f32,
    shift: f32,
    room: f32,
}

impl Indents {
    fn fitting(depths: impl Iterator<Item = u32> + Clone, width: f32) -> Self {
        let [least, most] = [depths.clone().min(), depths.max()].map(|depth| depth.unwrap_or(0) as f32);
        let room = (width * 0.3).floor();
        let step = (room / (most - least)).clamp(3.0, 12.0).floor();
        Self { step, shift: (most * step - room).clamp(0.0, least * step), room }
    }

    fn of(self, depth: u32) -> f32 {
        (depth as f32 * self.step - self.shift).min(self.room)
    }
}

/// What is being dragged to another place in the tree.
struct Dragged(Vec<NodeId>);

impl Panels<'_> {
    pub(crate) fn outliner(&mut self, ui: &mut Ui) {
        let (editor, scene) = (self.editor, self.editor.scene());
        ui.horizontal(|ui| {
            ui.label(widgets::title("Outliner"));
            ui.add_space(6.0);
            let memory = &mut self.memory.outliner;
            if widgets::icon_button(ui, Icon::OPEN, "Fold or unfold all", None, ROW_HEIGHT)
                .on_hover_text("Fold or unfold all")
                .clicked()
            {
                (memory.unfolded_by_default, memory.toggled, memory.listed_for) =
                    (!memory.unfolded_by_default, FxHashSet::default(), None);
            }
            let field =
                TextEdit::singleline(&mut memory.search).hint_text("Search").desired_width(ui.available_width());
            let search = ui.add(field).accessible_name("Search nodes");
            if search.changed() {
                memory.listed_for = None;
            }
            if search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) && !memory.search.is_empty()
            {
                let found = memory.list(editor).into_iter().map(|(node, _)| node).collect();
                self.act(Action::SelectNodes(found, Combine::Replace));
            }
        });
        if scene.scenes.len() > 1 {
            let name =
                |index: usize| format!("Scene {index} {}", crate::formats::text::printable(scene.scenes[index].name()));
            let mut shown = scene.shown;
            let chooser = ComboBox::from_id_salt("scene").width(ui.available_width()).truncate();
            if chooser.show_index(ui, &mut shown, scene.scenes.len(), name).accessible_name("Scene").changed() {
                self.act(Action::ShowScene(shown));
            }
        }
        let scroll_to = self.memory.outliner.update(editor);
        self.arrow_keys(ui);
        if self.memory.outliner.rows.is_empty() {
            widgets::hint(
                ui,
                if scene.roots().is_empty() {
                    "The scene's nodes show here. Open a file, drop one on the window, or use the Add menu."
                } else {
                    "No node matches."
                },
            );
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area =
            ScrollArea::vertical().id_salt(("nodes", editor.document.identity, scene.shown)).auto_shrink(false);
        if let Some(row) = scroll_to {
            area = area.vertical_scroll_offset((row as f32 * ROW_HEIGHT - ui.available_height() * 0.4).max(0.0));
        }
        let list = ui.available_rect_before_wrap();
        // One row more leaves a place to drop nodes at the top of the tree.
        area.show_rows(ui, ROW_HEIGHT, self.memory.outliner.rows.len() + 1, |ui, rows| {
            self.memory.outliner.in_view = rows.start + usize::from(rows.start > 0)..rows.end.saturating_sub(2);
            let depths = self.memory.outliner.rows.iter().take(rows.end).skip(rows.start).map(|row| row.1);
            let indents = Indents::fitting(depths, ui.available_width());
            for row in rows {
                self.node_row(ui, row, indents);
            }
        });
        if ui.input(|input| input.pointer.any_released())
            && ui.rect_contains_pointer(list)
            && let Some(dragged) = egui::DragAndDrop::take_payload::<Dragged>(ui.ctx())
        {
            self.act(Action::Edit(operations::reparent(dragged.0.clone(), None)));
        }
    }

    /// Up and Down select the next row, and Left and Right fold and unfold.
    fn arrow_keys(&mut self, ui: &Ui) {
        use egui::Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp};
        let is_free = ui.memory(|memory| memory.focused().is_none())
            && self.editor.dialog.is_none()
            && self.editor.drag.is_none()
            && !self.arrows_nudge();
        let pressed = [ArrowUp, ArrowDown, ArrowLeft, ArrowRight]
            .into_iter()
            .find(|&key| ui.input(|input| input.key_pressed(key)));
        let Some((key, active)) = pressed.filter(|_| is_free).zip(self.editor.selection.active()) else { return };
        let memory = &mut self.memory.outliner;
        if matches!(key, ArrowLeft | ArrowRight) {
            return memory.set_unfolded(active, key == ArrowRight);
        }
        let row = memory.rows.iter().position(|row| row.0 == active);
        let next = row.and_then(|row| row.checked_add_signed(if key == ArrowUp { -1 } else { 1 }));
        if let Some(&(node, _)) = next.and_then(|row| memory.rows.get(row)) {
            self.act(Action::SelectNodes(vec![node], Combine::Replace));
        }
    }

    fn node_row(&mut self, ui: &mut Ui, row: usize, indents: Indents) {
        let (editor, scene, (_, rect)) =
            (self.editor, self.editor.scene(), ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)));
        let Some((id, depth, node)) =
            self.memory.outliner.rows.get(row).and_then(|&(id, depth)| Some((id, depth, scene.node(id)?)))
        else {
            return;
        };
        let label = editor.document.label(id);
        let is_selected = editor.workspace().has_selected(id);
        let response = ui.interact(rect, ui.scope_id().with(id), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_selected, &label));
        widgets::paint_highlight(ui, &response, is_selected);
        let is_hidden = editor.stage().scene.is_hidden(id);
        let (strong, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
        let cell = |left: f32| Rect::from_min_size(pos2(left, rect.top()), vec2(ROW_HEIGHT, ROW_HEIGHT));
        let button = |left: f32, icon: Icon, verb: &str, color| {
            let response = ui.interact(cell(left), response.id.with(left as i32), Sense::CLICK);
            widgets::paint_icon_button(ui, &response, icon, &format!("{verb} {label}"), None, color);
            response.on_hover_text(verb).clicked()
        };
        let indent = rect.left() + indents.of(depth);
        let is_unfolded = self.memory.outliner.is_unfolded(id);
        let (arrow, verb) = if is_unfolded { (Icon::OPEN, "Fold") } else { (Icon::CLOSED, "Unfold") };
        if !node.children.is_empty() && self.memory.outliner.search.is_empty() && button(indent, arrow, verb, weak) {
            self.memory.outliner.set_unfolded(id, !is_unfolded);
        }
        let icon = Icon::of_node(editor.stage(), id);
        icon.paint(
            ui.painter(),
            cell(indent + 17.0).center(),
            13.0,
            if is_selected { theme::of(ui).accent } else { weak },
        );
        // A long name takes the room of the buttons while they have nothing to say.
        let is_long = indent + 38.0 + widgets::width_of(ui, &label, 13.0) > rect.right() - 50.0;
        let has_buttons = !is_long || node.hidden || node.locked || response.contains_pointer();
        let name_rect =
            Rect::from_x_y_ranges(indent + 38.0..=rect.right() - if has_buttons { 50.0 } else { 8.0 }, rect.y_range());
        widgets::paint_name(ui, name_rect, Align2::LEFT_CENTER, &label, 13.0, if is_hidden { weak } else { strong });
        let faint = weak.gamma_multiply(if response.contains_pointer() {
            1.0
        } else if has_buttons {
            0.45
        } else {
            0.0
        });
        let (eye, lock) = (
            if node.hidden { (Icon::EYE_SHUT, "Show", strong) } else { (Icon::EYE, "Hide", faint) },
            if node.locked { (Icon::LOCKED, "Unlock", strong) } else { (Icon::UNLOCKED, "Lock", faint) },
        );
        self.actions.extend(
            button(rect.right() - 48.0, eye.0, eye.1, eye.2)
                .then(|| Action::Edit(operations::set_hidden(vec![id], !node.hidden))),
        );
        self.actions.extend(
            button(rect.right() - 28.0, lock.0, lock.1, lock.2)
                .then(|| Action::Edit(operations::set_locked(vec![id], !node.locked))),
        );
        self.row_gestures(ui, response.on_hover_text(crate::formats::text::printable(&label)), row, id);
    }

    /// Rows that are let go on a row become its children, and on its upper or lower edge its neighbours.
    fn take_drop(&mut self, ui: &Ui, response: &egui::Response, id: NodeId) {
        let Some(pointer) = response.dnd_hover_payload::<Dragged>().and(ui.ctx().pointer_latest_pos()) else { return };
        let (scene, rect, stroke) = (self.editor.scene(), response.rect, (1.5, theme::of(ui).accent));
        let (parent, memory) = (scene.parent(id), &self.memory.outliner);
        let first_child =
            scene.node(id).and_then(|node| node.children.first().copied()).filter(|_| memory.is_unfolded(id));
        let siblings = parent.and_then(|parent| scene.node(parent)).map_or(scene.roots(), |parent| &parent.children);
        let between = match (pointer.y - rect.top()) / rect.height() {
            _ if !memory.search.is_empty() => None,
            ..0.25 => Some((rect.top(), parent, Some(id))),
            0.75.. if first_child.is_some() => Some((rect.bottom(), Some(id), first_child)),
            0.75.. => Some((rect.bottom(), parent, siblings.iter().skip_while(|&&other| other != id).nth(1).copied())),
            _ => None,
        };
        match between {
            Some((y, ..)) => ui.painter().hline(rect.x_range(), y, stroke),
            None => ui.painter().rect_stroke(rect, 4.0, stroke, egui::StrokeKind::Inside),
        };
        if let Some(dragged) = response.dnd_release_payload::<Dragged>().filter(|dragged| !dragged.0.contains(&id)) {
            self.act(Action::Edit(match between {
                Some((_, parent, next)) => operations::reorder(dragged.0.clone(), parent, next),
                None => operations::reparent(dragged.0.clone(), Some(id)),
            }));
        }
    }

    fn row_gestures(&mut self, ui: &Ui, response: egui::Response, row: usize, id: NodeId) {
        let (selection, modifiers) = (&self.editor.selection, ui.input(|input| input.modifiers));
        if response.double_clicked() {
            self.act(Action::Run(Command::Rename));
        } else if response.clicked() || (response.secondary_clicked() && !selection.contains(id)) {
            let rows = &self.memory.outliner.rows;
            let anchor =
                rows.iter().position(|row| modifiers.shift && Some(row.0) == selection.active()).unwrap_or(row);
            let nodes = rows[anchor.min(row)..=anchor.max(row)].iter().map(|row| row.0).collect();
            self.act(Action::SelectNodes(
                nodes,
                if modifiers.shift {
                    Combine::Add
                } else if modifiers.command {
                    Combine::Toggle
                } else {
                    Combine::Replace
                },
            ));
        }
        if response.drag_started_by(egui::PointerButton::Primary) {
            response.dnd_set_drag_payload(Dragged(if selection.contains(id) {
                selection.nodes().to_vec()
            } else {
                vec![id]
            }));
        }
        self.take_drop(ui, &response, id);
        response.context_menu(|ui| {
            use Command::*;
            for command in [FrameSelection, Rename, Duplicate, Group, Unparent, Join, Hide, Isolate, Delete] {
                self.menu_item(ui, command);
            }
        });
    }
}
