//! What the pointer does without dragging: hovering, clicking, stepping through hits and listing them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};

use super::{Combine, Editor, Handle, Input, Keys, Selection, Tool};
use crate::pick::{self, Hit, Record, Rules};
use crate::scene::NodeId;
use crate::view::View;

/// The window keeps the nearest so many hits of a ray, and as many skipped surfaces.
pub(super) const MOST_HITS: usize = 1000;
/// In logical pixels: how near a click must be to the last to step on, and to an icon to select it.
const SAME_PLACE: f64 = 3.0;
const ICON_REACH: f64 = 11.0;
/// More than this can't be tried one by one within a frame, so hovering waits for the trees.
const MOST_WITHOUT_TREES: usize = 300_000;

#[derive(Default)]
pub(crate) struct Pointer {
    pub pixel: Option<DVec2>,
    /// What a click would select, and its hit.
    pub hover: Arc<Selection>,
    pub hover_hit: Option<Hit>,
    pub handle: Option<Handle>,
    /// The right-click list of hits.
    pub listed: Option<Record>,
    pub pick_time: Option<Duration>,
    listed_in: u64,
    hovered_in: Option<(DVec2, Situation)>,
    last_click: Option<Click>,
}

/// All that a pixel's hits depend on.
type Situation = (u64, View, Rules);

struct Click {
    pixel: DVec2,
    situation: Situation,
    index: usize,
    caption: String,
}

impl Editor {
    fn situation(&self) -> Situation {
        (self.stage().revision, self.rig.view, self.rules)
    }

    pub(super) fn input(&mut self, input: Input) {
        match input {
            Input::Resize { size, scale } => {
                (self.rig.view.size, self.rig.view.scale) = (size.map(|side| side.max(1)), scale)
            }
            Input::Tick(seconds) => self.rig.tick(seconds),
            Input::Point(pixel) => self.pointer.pixel = pixel,
            Input::Click(pixel, keys) if self.drag.is_none() => self.click(pixel, keys),
            Input::ListHits(pixel) if self.drag.is_none() => {
                (self.pointer.listed, self.pointer.listed_in) = (Some(self.cast_all(pixel)), self.stage().revision);
            }
            Input::Click(..) | Input::ListHits(_) => {}
            Input::DragStart(pixel, button, keys) => self.start_drag(pixel, button, keys),
            Input::DragTo(pixel) => self.drag_to(pixel),
            Input::DragEnd => self.end_drag(),
            Input::Zoom(pixel, factor) if self.drag.is_none() => {
                self.rig.arrive();
                let point = self.point_under(pixel);
                self.rig.zoom(point, factor, &self.document.stage.bounds);
            }
            Input::Zoom(..) => {}
            Input::Fly(travel) => self.fly(travel),
            Input::OrbitObserver(drag) => self.observer.orbit(drag),
            Input::ZoomObserver(factor) => self.observer.zoom(factor),
        }
    }

    pub(super) fn nearest_hit(&self, pixel: DVec2, rules: &Rules) -> Option<Hit> {
        pick::cast_pixel(self.stage(), &self.rig.view, pixel, &Rules { all: false, ..*rules }, 1).hits.pop()
    }

    pub(super) fn surface_under(&self, pixel: DVec2) -> Option<DVec3> {
        let rules = Rules { max_distance: None, ..self.rules.nearest_surface() };
        self.picks_are_quick().then(|| self.nearest_hit(pixel, &rules)).flatten().map(|hit| hit.point)
    }

    /// On the surface under the pixel, else as deep as the target.
    pub(super) fn point_under(&self, pixel: DVec2) -> DVec3 {
        self.surface_under(pixel).unwrap_or_else(|| self.rig.view.camera().unproject(pixel, self.rig.view.distance()))
    }

    /// Builds the missing trees if that is quick, and else says that they are on their way.
    pub(super) fn get_ready_for_many_rays(&mut self) -> bool {
        let is_ready = self.picks_are_quick();
        if is_ready {
            self.stage().prepare()
        } else if let Err(error) = self.stage().check_room_for_trees() {
            self.notify(super::Level::Error, format!("The scene can't be prepared for that, since {error}"))
        } else {
            self.notify(super::Level::Info, "The scene is still being prepared: try again in a moment")
        }
        is_ready
    }

    fn picks_are_quick(&self) -> bool {
        self.stage().meshes.iter().filter(|mesh| !mesh.has_trees()).map(|mesh| mesh.element_count()).sum::<usize>()
            <= MOST_WITHOUT_TREES
    }

    fn cast_all(&mut self, pixel: DVec2) -> Record {
        let start = Instant::now();
        let record =
            pick::cast_pixel(self.stage(), &self.rig.view, pixel, &Rules { all: true, ..self.rules }, MOST_HITS);
        self.pointer.pick_time = Some(start.elapsed());
        record
    }

    /// The cameras and lights that show as icons, and where.
    pub fn icons(&self) -> impl Iterator<Item = (NodeId, DVec2)> {
        let (scene, camera) = (self.scene(), self.rig.view.camera());
        let is_shown = move |id: &&NodeId| {
            let has_icon = scene.node(**id).is_some_and(|node| node.camera.is_some() || node.light.is_some());
            has_icon && !scene.is_hidden(**id)
        };
        self.stage().landmarks.iter().filter(is_shown).take(1000).filter_map(move |&id| {
            let place = scene.world_from_local(id).translation;
            (camera.depth(place) > camera.view.distance() * 1e-6)
                .then(|| camera.project(place))
                .flatten()
                .map(|pixel| (id, pixel))
        })
    }

    fn icon_at(&self, pixel: DVec2) -> Option<NodeId> {
        let near = self.icons().filter(|&(id, at)| {
            self.rules.mode.picks_nodes()
                && at.distance(pixel) <= ICON_REACH * self.rig.view.scale
                && !self.scene().is_locked(id)
        });
        near.min_by(|a, b| a.1.distance(pixel).total_cmp(&b.1.distance(pixel))).map(|(id, _)| id)
    }

    fn click_in_place(&self, pixel: DVec2) -> Option<&Click> {
        let is_in_place = |click: &&Click| {
            click.pixel.distance(pixel) <= SAME_PLACE * self.rig.view.scale && click.situation == self.situation()
        };
        self.pointer.last_click.as_ref().filter(is_in_place)
    }

    /// What the last click selected, such as "Crate, polygon 4 (2 of 5)", while the pointer stays there.
    pub fn click_caption(&self) -> Option<(DVec2, &str)> {
        self.click_in_place(self.pointer.pixel?).map(|click| (click.pixel, click.caption.as_str()))
    }

    fn click(&mut self, pixel: DVec2, keys: Keys) {
        let how = if keys.shift || keys.command { Combine::Toggle } else { Combine::Replace };
        let mut record = self.cast_all(pixel);
        let stepped = self
            .click_in_place(pixel)
            .filter(|_| how == Combine::Replace && self.tool != Tool::Measure)
            .map(|last| last.index + 1);
        if self.tool == Tool::Measure {
            self.measure_at(pixel);
            return self.add_to_log(record);
        }
        if let Some(node) = self.icon_at(pixel) {
            self.select(Selection::of_nodes(vec![node]), how);
            let point = self.scene().world_from_local(node).translation;
            let distance = (point - record.ray.origin).dot(record.ray.direction);
            record.icon = Some(Hit { name: self.scene().name(node).to_owned(), ..Hit::at(node, distance, point) });
            return self.add_to_log(record);
        }
        let index = stepped.unwrap_or(0) % record.hits.len().max(1);
        self.choose(record, index, how);
    }

    /// Selects one of a record's hits, and logs it.
    pub(super) fn choose(&mut self, mut record: Record, index: usize, how: Combine) {
        record.chosen = Some(index).filter(|&index| index > 0);
        let hit = record.chosen_hit().cloned();
        self.select(hit.as_ref().map(|hit| Selection::of_hit(hit, record.rules.mode)).unwrap_or_default(), how);
        self.pointer.last_click = record.pixel.zip(hit.as_ref()).map(|(pixel, hit)| {
            let rank = if record.hits.len() > 1 {
                format!(" ({} of {})", index + 1, record.hits.len())
            } else {
                String::new()
            };
            Click { pixel, situation: self.situation(), index, caption: self.describe(hit) + &rank }
        });
        self.picked = hit;
        self.add_to_log(record);
    }

    /// Names what a click on this hit selects.
    pub fn describe(&self, hit: &Hit) -> String {
        let name = self.document.label(hit.node);
        match hit.part() {
            part if part.is_empty() || self.rules.mode.picks_nodes() => name,
            part => format!("{name}, {part}"),
        }
    }

    pub(super) fn point_at_listed(&mut self, index: Option<usize>) {
        let hit = self.pointer.listed.as_ref().zip(index).and_then(|(record, index)| record.hits.get(index)).cloned();
        self.set_hover(hit, None);
    }

    pub(super) fn choose_listed(&mut self, index: Option<usize>) {
        self.pointer.hovered_in = None;
        if let Some((record, index)) = self.pointer.listed.take().zip(index) {
            self.choose(record, index, Combine::Replace);
        }
    }

    fn set_hover(&mut self, hit: Option<Hit>, icon: Option<NodeId>) {
        let of_hit =
            || hit.as_ref().filter(|_| self.tool != Tool::Measure).map(|hit| Selection::of_hit(hit, self.rules.mode));
        let hover = icon.map(|node| Selection::of_nodes(vec![node])).or_else(of_hit).unwrap_or_default();
        // The renderer redraws outlines when it is handed another `Arc`.
        if hover != *self.pointer.hover {
            self.pointer.hover = Arc::new(hover);
        }
        self.pointer.hover_hit = hit;
    }

    pub(super) fn update_hover(&mut self) {
        // A list's numbers hold only for the scene that it was made in.
        if self.pointer.listed_in != self.stage().revision {
            self.pointer.listed = None;
        }
        if self.pointer.listed.is_some() {
            return;
        }
        let resting = self.pointer.pixel.filter(|_| self.drag.is_none() && !self.rig.is_gliding());
        self.pointer.handle = resting.and_then(|pixel| self.handle_at(pixel));
        let Some(pixel) = resting.filter(|&pixel| {
            self.pointer.handle.is_none() && self.click_in_place(pixel).is_none() && self.picks_are_quick()
        }) else {
            self.pointer.hovered_in = None;
            return self.set_hover(None, None);
        };
        let now = Some((pixel, self.situation()));
        if std::mem::replace(&mut self.pointer.hovered_in, now) != now {
            let (start, icon) = (Instant::now(), self.icon_at(pixel));
            let hit = if self.tool == Tool::Measure {
                self.measuring_hit(pixel)
            } else {
                self.nearest_hit(pixel, &self.rules).filter(|_| icon.is_none())
            };
            self.pointer.pick_time = Some(start.elapsed());
            self.set_hover(hit, icon);
        }
    }
}
