//! Takes the viewport's input to the camera, the tool or the selection.

use glam::DVec2;

use crate::editor::{Editor, Input, Keys, Level, LogAction, Task, workspace_of};
use crate::pick::{Combine, Hit, Record, Selection};

impl Editor {
    pub(crate) fn input(&mut self, input: Input) {
        if let (Input::Click(..) | Input::DragStart(..) | Input::Zoom(..), Some(panes)) = (input, &mut self.panes) {
            panes.chosen = panes.active;
        }
        match input {
            Input::Resize { size, scale } => {
                for rig in self.rigs_mut() {
                    rig.view.size = size.map(|side| side.max(1));
                    rig.view.scale = scale;
                }
            }
            Input::EnterPane(pane) => {
                if let Some(panes) = self.panes.as_mut().filter(|_| self.drag.is_none()) {
                    panes.enter(pane, &mut self.rig);
                }
            }
            Input::Tick(seconds) => {
                for rig in self.rigs_mut() {
                    rig.tick(seconds);
                }
            }
            Input::Advance(seconds) if self.is_advancing() => {
                self.play(|playback, document| playback.advance(document, seconds))
            }
            Input::Advance(_) => {}
            Input::Point(pixel) => self.pointer.pixel = pixel,
            Input::Click(..) | Input::ListHits(_) | Input::Zoom(..) if self.drag.is_some() => {}
            Input::Click(..) | Input::ListHits(_) if self.dialog_previews() => {}
            Input::Click(pixel, keys) => self.click(pixel, keys),
            Input::ListHits(pixel) => self.pointer.list_hits(workspace_of!(self), pixel),
            Input::DragStart(pixel, button, keys) => self.start_drag(pixel, button, keys),
            Input::DragTo(pixel) => self.drag_to(pixel),
            Input::Type(key) => self.type_in_drag(key),
            Input::DragEnd => self.end_drag(),
            Input::Zoom(pixel, factor) => {
                self.rig.arrive();
                let point = self.workspace().point_under(pixel);
                self.rig.zoom(point, factor, &self.document.stage().bounds);
            }
            Input::Fly(travel) => self.fly(travel),
            Input::PointInObserver(size, pixel) => (self.observer.size, self.observer.pixel) = (size, pixel),
            Input::GrabInObserver(pixel) => self.grab_in_observer(pixel),
            Input::OrbitObserver(_) | Input::ZoomObserver(_) if self.drag.is_some() => {}
            Input::OrbitObserver(drag) => self.observer.orbit(drag),
            Input::ZoomObserver(factor) => self.observer.zoom(factor),
        }
    }

    fn click(&mut self, pixel: DVec2, keys: Keys) {
        let (workspace, how) =
            (workspace_of!(self), if keys.shift || keys.command { Combine::Toggle } else { Combine::Replace });
        let mut record = self.pointer.cast_all(workspace, pixel);
        if self.pivot.is_wanted() {
            self.pivot.point = Some(workspace.notable_point(pixel));
            self.picked = None;
            return self.add_to_log(record);
        }
        if self.tools.active_mut().click(workspace, pixel) {
            self.add_to_log(record);
            return self.edit_with_tool(pixel);
        }
        let ray = workspace.ray_at(pixel).filter(|_| how == Combine::Replace);
        if let Some(entry) = ray.and_then(|ray| self.log.get(ray.row)).cloned() {
            self.select_logged(&entry, None);
            return self.log_action(LogAction::ShowDetails(true));
        }
        if let Some(node) = workspace.icon_at(pixel) {
            let point = self.stage().scene.world_from_local(node).translation;
            let distance = (point - record.ray.origin).dot(record.ray.direction);
            record.icon = Some(Hit { name: self.scene().name(node).to_owned(), ..Hit::at(node, distance, point) });
            self.select(Selection::of_nodes(vec![node]), how);
            return self.add_to_log(record);
        }
        let next = if how == Combine::Replace { self.pointer.next_hit(workspace, pixel) } else { 0 };
        let index = next % record.hits.len().max(1);
        self.choose(record, index, how);
    }

    pub(crate) fn edit_with_tool(&mut self, pixel: DVec2) {
        match self.tools.active().edit_at(self.workspace(), pixel) {
            Some(Ok(operation)) => self.submit(Task::Step(operation)),
            Some(Err(cause)) => self.notify(Level::Info, cause),
            None => {}
        }
    }

    /// Selects one of a record's hits, and logs it.
    pub(crate) fn choose(&mut self, mut record: Record, index: usize, how: Combine) {
        record.chosen = Some(index).filter(|&index| index > 0);
        let hit = record.chosen_hit().cloned();
        self.select(hit.as_ref().map(|hit| Selection::of_hit(hit, record.rules.mode)).unwrap_or_default(), how);
        self.pointer.note_click(workspace_of!(self), &record);
        self.picked = hit;
        self.add_to_log(record);
    }
}
