//! Turns egui's responses into the editor's plain input.

use egui::accesskit::Role;
use egui::{Event, Key, PointerButton, Response, Sense, Ui, WidgetInfo};
use glam::{DVec2, DVec3};

use super::{Area, ViewportLayout};
use crate::editor::{Action, Button, Drag, Input, LibraryAction, MaterialAction};
use crate::ui::Panels;
use crate::ui::drawer::{DraggedItem, DraggedPart};
use crate::ui::keys::{is_typing, keys_of};
use crate::ui::widgets::wheel_zoom;

const BUTTONS: [(PointerButton, Button); 3] = [
    (PointerButton::Primary, Button::Left),
    (PointerButton::Middle, Button::Middle),
    (PointerButton::Secondary, Button::Right),
];

fn zoom_factor(ui: &Ui, response: &Response) -> Option<f64> {
    Some(wheel_zoom(ui)).filter(|&factor| response.hovered() && factor != 1.0)
}

fn typed_in_drag(event: &Event) -> Vec<Input> {
    match event {
        Event::Text(text) => {
            text.chars().filter(|&key| "0123456789.,+-*/()".contains(key)).map(|key| Input::Type(Some(key))).collect()
        }
        Event::Key { key: Key::Backspace, pressed: true, .. } => vec![Input::Type(None)],
        Event::Key { key: Key::Enter, pressed: true, .. } => vec![Input::DragEnd],
        _ => Vec::new(),
    }
}

impl Panels<'_> {
    pub fn viewport_input(mut self, ui: &mut Ui, layout: &ViewportLayout) -> Vec<Action> {
        let seconds = f64::from(ui.input(|input| input.stable_dt)).min(0.1);
        let mut inputs =
            vec![Input::Resize { size: layout.main.size(), scale: layout.main.scale.into() }, Input::Tick(seconds)];
        inputs.extend(layout.active.map(Input::EnterPane));
        let sense = |area: Area, name: &str| {
            let response = ui.interact(area.rect, egui::Id::unique(name), Sense::CLICK | Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, name));
            response
        };
        // Of two that overlap, the later gets the pointer.
        let below = (!layout.swapped).then(|| sense(Area { rect: layout.whole, ..layout.main }, "Viewport"));
        if let Some((area, response)) = layout.observer.map(|area| (area, sense(area, "Observer"))) {
            let (drag, pointer) = (response.drag_delta(), ui.input(|input| input.pointer.clone()));
            let [pixel, pressed] = [pointer.latest_pos(), pointer.press_origin()].map(|at| at.map(|at| area.pixel(at)));
            inputs.push(Input::PointInObserver(area.size(), pixel.filter(|_| response.hovered())));
            inputs.extend(
                pressed.filter(|_| response.drag_started_by(PointerButton::Primary)).map(Input::GrabInObserver),
            );
            inputs.extend(pixel.filter(|_| response.dragged() || response.drag_stopped()).map(Input::DragTo));
            inputs.extend(
                (drag != egui::Vec2::ZERO).then(|| Input::OrbitObserver(DVec2::new(drag.x.into(), drag.y.into()))),
            );
            inputs.extend(zoom_factor(ui, &response).map(Input::ZoomObserver));
        }
        self.main_input(
            ui,
            &below.unwrap_or_else(|| sense(layout.main, "Viewport")),
            layout.main,
            seconds,
            &mut inputs,
        );
        // Slow frames are skipped over, so that an animation keeps its pace.
        inputs.push(Input::Advance(f64::from(ui.input(|input| input.stable_dt)).min(0.5)));
        let is_dropped = egui::DragAndDrop::has_payload_of_type::<DraggedPart>(ui.ctx())
            && ui.input(|input| input.pointer.any_released());
        let pixel = ui
            .ctx()
            .pointer_latest_pos()
            .filter(|_| ui.rect_contains_pointer(layout.main.rect))
            .map(|at| layout.main.pixel(at));
        let item = egui::DragAndDrop::payload::<DraggedItem>(ui.ctx())
            .filter(|_| ui.input(|input| input.pointer.any_released()));
        let dropped_item = item.zip(pixel).map(|(item, pixel)| Action::Material(MaterialAction::Drop(item.0, pixel)));
        inputs
            .into_iter()
            .map(Action::Input)
            .chain(is_dropped.then_some(Action::Library(LibraryAction::Drop(pixel))))
            .chain(dropped_item)
            .collect()
    }

    fn main_input(&mut self, ui: &Ui, response: &Response, area: Area, seconds: f64, inputs: &mut Vec<Input>) {
        let (pointer, keys) = ui.input(|input| (input.pointer.clone(), keys_of(input.modifiers)));
        let pixel = pointer.latest_pos().map(|position| area.pixel(position));
        let brings_part = response.dnd_hover_payload::<DraggedPart>().is_some()
            || response.dnd_hover_payload::<DraggedItem>().is_some();
        inputs.push(Input::Point(pixel.filter(|_| response.hovered() || brings_part)));
        let memory = &mut self.memory.viewport;
        memory.flew &= !pointer.secondary_pressed();
        if response.is_pointer_button_down_on() && pointer.secondary_down() && !is_typing(ui) {
            let axis = |less: Key, more: Key| {
                ui.input(|input| f64::from(i8::from(input.key_down(more)) - i8::from(input.key_down(less))))
            };
            let travel = DVec3::new(axis(Key::A, Key::D), axis(Key::Q, Key::E), axis(Key::S, Key::W));
            if travel != DVec3::ZERO {
                inputs.push(Input::Fly(travel * seconds * if keys.shift { 4.0 } else { 1.0 }));
                memory.flew = true;
                ui.ctx().request_repaint();
            }
        }
        if let Some(pixel) = pixel {
            // A click that closes the list of hits does nothing else, and a double click stamps once.
            let is_spent = self.editor.pointer.listed.is_some()
                || (self.editor.tools.stamp.is_some() && response.double_clicked());
            inputs.extend(
                (response.clicked_by(PointerButton::Primary) && !is_spent).then_some(Input::Click(pixel, keys)),
            );
            inputs.extend((response.secondary_clicked() && !memory.flew).then_some(Input::ListHits(pixel)));
            inputs.extend(zoom_factor(ui, response).map(|factor| Input::Zoom(pixel, factor)));
            // A drag starts only after some movement, but what it grabs is under the place of the press.
            let started = BUTTONS.into_iter().find(|(button, _)| response.drag_started_by(*button));
            inputs.extend(started.map(|(_, button)| {
                Input::DragStart(pointer.press_origin().map_or(pixel, |origin| area.pixel(origin)), button, keys)
            }));
            inputs.extend((response.dragged() || response.drag_stopped()).then_some(Input::DragTo(pixel)));
        }
        if matches!(self.editor.drag, Some(Drag::Tool)) {
            ui.input(|input| inputs.extend(input.events.iter().flat_map(typed_in_drag)));
        }
        inputs.extend((self.editor.drag.is_some() && !pointer.any_down()).then_some(Input::DragEnd));
    }
}
