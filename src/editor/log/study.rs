//! What an open row says beyond its record, and how that follows the planes.

use std::sync::Arc;

use crate::analysis::Working;
use crate::editor::pointer::MOST_HITS;
use crate::editor::{Drag, Editor, Entry, OpenDocument};
use crate::pick::{self, Mode, Query, Record, Rules, Spot};
use crate::render::{Frame, Look, Pixel, Shading};
use crate::scene::NodeId;
use crate::view::View;

/// The side of the picture whose middle pixel is read back. A point or a line shows there from a little way off.
const PROBE_SIDE: u32 = 15;

#[derive(Clone)]
pub(crate) struct Study {
    /// The nearest hit of the same ray in each mode that is compared: a node's name, and the distance.
    pub answers: Vec<(Mode, Option<(String, f64)>)>,
    /// The joints that carry the selected hit, with their weights.
    pub joints: Vec<(NodeId, f64)>,
    pub working: Working,
    /// What the id picture has on the ray, and the name of the node that this stands for. It is read once the row is open.
    pub color: Option<([u8; 3], Option<String>)>,
}

impl Study {
    /// The record has just been cast in the document. `fits_planes` says that its planes were fitted to the scene.
    pub(crate) fn of(document: &OpenDocument, record: &Record, fits_planes: bool) -> Self {
        let stage = document.stage();
        let answer = |mode: Mode| {
            let rules = Rules { mode, all: false, radius: None, ..record.rules };
            let mut cast = match record.view.zip(record.pixel) {
                // Each mode answers within the planes that would be fitted for it.
                Some((view, pixel)) if fits_planes => {
                    let [near, far] = view.fitted_planes(&mode.reach(stage));
                    pick::cast_pixel(stage, &View { near, far, ..view }, pixel, &rules, 1)
                }
                _ => pick::cast_again(stage, record, &rules, 1),
            };
            (mode, cast.hits.pop().map(|hit| (document.label(hit.node), hit.distance)))
        };
        let modes = [Mode::Sphere, Mode::Box, Mode::Volume, Mode::Polygon].into_iter();
        let (camera, hit) = (record.view.map(|view| view.camera()), record.hits.get(record.chosen.unwrap_or(0)));
        let spot = record.chosen_hit().and_then(|hit| Spot::of(hit, stage));
        Self {
            answers: modes
                .filter(|&mode| mode != Mode::Volume || !stage.volumes().all.is_empty())
                .map(answer)
                .collect(),
            joints: spot.map(|spot| spot.joints(stage)).unwrap_or_default(),
            working: Working::of(&Query::again(stage, record, camera.as_ref(), &record.rules), hit),
            color: None,
        }
    }
}

impl Editor {
    /// A row for a record that has just been cast.
    pub(crate) fn studied(&self, record: Record) -> Entry {
        let study = Some(Box::new(Study::of(&self.document, &record, self.rig.fit)));
        Entry { study, ..Entry::new(&self.document, record) }
    }

    /// Whether the stage is the one that the row was cast on.
    pub fn is_as_cast(&self, entry: &Entry) -> bool {
        entry.edition == self.stage().edition && entry.pose == self.document.pose()
    }

    pub(crate) fn follow_current_row(&mut self) {
        if matches!(self.drag, Some(Drag::RayEnd(_))) {
            return;
        }
        let Some(entry) = self.log.current.and_then(|number| self.log.get(number)).cloned() else { return };
        if entry.study.is_none() && entry.edition == self.stage().edition {
            self.study_loaded(&entry);
        }
        let (view, edition) = (self.view_with_present_planes(&entry), self.stage().edition);
        let holds = |draft: &Arc<Entry>| {
            (draft.number, draft.record.view, draft.edition, &draft.record.label)
                == (entry.number, view, edition, &entry.record.label)
        };
        let recast = |(view, pixel)| {
            let record =
                pick::cast_pixel(self.stage(), &view, pixel, &Rules { all: true, ..entry.record.rules }, MOST_HITS);
            Arc::new(entry.cast_anew(self.studied(Record { label: entry.record.label.clone(), ..record })))
        };
        let kept = self.log.draft.clone().filter(|draft| view.is_some() && holds(draft));
        self.log.draft = kept.or_else(|| view.zip(entry.record.pixel).map(recast));
    }

    /// A table's rays were cast for their nearest hits only.
    fn study_loaded(&mut self, entry: &Entry) {
        let mut document = self.document.clone();
        if document.content.set_pose(entry.pose).is_ok() {
            let cast = pick::cast_again(
                document.stage(),
                &entry.record,
                &Rules { all: true, ..entry.record.rules },
                MOST_HITS,
            );
            let record = Record { chosen: entry.record.chosen, label: entry.record.label.clone(), ..cast };
            let study = Some(Box::new(Study::of(&document, &record, false)));
            if let Some(row) = self.log.get_mut(entry.number) {
                *row = Entry { study, was: entry.was.clone(), ..entry.cast_anew(Entry::new(&document, record)) };
            }
        }
    }

    /// For the open row of a click from where the camera still is, if the planes have moved since.
    fn view_with_present_planes(&self, entry: &Entry) -> Option<View> {
        let is_open = self.log.details_open && entry.closed.is_none() && entry.pose == self.document.pose();
        let then = entry.record.view.filter(|then| is_open && then.is_aimed_like(&self.rig.view))?;
        let [near, far] = match self.rig.fit {
            false => [self.rig.view.near, self.rig.view.far],
            // It was an edit that moved them.
            true if entry.edition != self.stage().edition => return None,
            true if entry.record.rules.mode == self.rules.mode => [self.rig.view.near, self.rig.view.far],
            true => then.fitted_planes(&entry.record.rules.mode.reach(self.stage())),
        };
        Some(View { near, far, ..then }).filter(|now| *now != then && now.check().is_ok())
    }

    /// The bit of the id picture around the open row's ray, while that row waits for its colour.
    pub fn color_probe(&self) -> Option<Frame> {
        let entry = self.log.current_pick().filter(|entry| self.log.details_open && self.is_as_cast(entry))?;
        entry.study.as_ref().filter(|study| study.color.is_none())?;
        let (Record { ray, rules, .. }, side) = (&entry.record, f64::from(PROBE_SIDE));
        let (bounds, mut stretch) = (self.stage().bounds, entry.stretch(&self.stage().bounds));
        let along = View { eye: ray.origin, up: ray.direction.any_orthonormal_vector(), ..View::default() };
        let view = match entry.record.view.map(|view| view.camera()) {
            Some(camera) => {
                stretch = camera.between_planes(ray);
                let (height, along) = (camera.step * side, View { scale: camera.view.scale, ..along });
                let fov = 2.0 * (height * 0.5).atan().to_degrees();
                if camera.view.is_perspective() { along.with_fov(fov) } else { along.with_ortho(height) }
            }
            None => along.with_ortho(bounds.non_empty().map_or(1.0, |bounds| bounds.radius()) * 1e-3 * side),
        };
        let target = ray.at(stretch.end.abs().max(ray.origin.abs().max_element()));
        let view = View { target, near: stretch.start, far: stretch.end, size: [PROBE_SIDE; 2], ..view };
        let look = Look { shading: Shading::Ids, ..Look::of_rules(rules) };
        view.check().ok().map(|()| Frame::plain(self.document.stage().clone(), view, look))
    }

    /// What the renderer found in the middle of a probe.
    pub fn take_color(&mut self, probe: &Frame, Pixel { color, instance }: Pixel) {
        let subject = |frame: &Frame| (frame.stage.revision, frame.view, frame.look);
        if self.color_probe().is_none_or(|wanted| subject(&wanted) != subject(probe)) {
            return;
        }
        let shown = instance.filter(|&index| index < probe.stage.instances.len());
        let name = shown.map(|index| self.document.label(probe.stage.instances[index].node));
        let entry = match self.log.current {
            _ if self.log.shows_draft() => self.log.draft.as_mut().map(Arc::make_mut),
            current => current.and_then(|number| self.log.get_mut(number)),
        };
        if let Some(study) = entry.and_then(|entry| entry.study.as_mut()) {
            study.color = Some((color, name));
        }
    }

    /// That of the pixel under the pointer.
    pub fn working_at_pointer(&self) -> Option<Working> {
        let (workspace, camera) = (self.workspace(), self.rig.view.camera());
        let pixel = self.pointer.pixel.filter(|_| self.drag.is_none() && workspace.picks_are_quick())?;
        let hit = workspace.nearest_hit(pixel, &self.rules);
        Some(Working::of(&Query::pixel(self.stage(), &camera, pixel, &self.rules), hit.as_ref()))
    }
}
