//! The handles on the current row's ray, and those on the near and far planes in the observer.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::editor::pointer::MOST_HITS;
use crate::editor::tools::gap_to;
use crate::editor::{CameraAction, Combine, Drag, Editor, Entry, Grip, Workspace};
use crate::geom::Ray;
use crate::pick::{self, Query, Record, Rules, nearest_to_pixel};
use crate::view::{Camera, View};

/// In logical pixels.
const PLANE_REACH: f64 = 6.0;

/// One end of a ray goes with the pointer, across the picture in which it was grabbed.
pub(crate) struct RayDrag {
    pub end: usize,
    ends: [DVec3; 2],
    camera: Camera,
    from: DVec2,
    rules: Rules,
    cast: Option<Record>,
}

/// The grabbed point of a plane slides along its pixel's ray.
pub(crate) struct PlaneDrag {
    /// Near is 0.
    pub plane: usize,
    observer: Camera,
    along: Ray,
    /// What it was before, and whether the planes were fitted.
    pub(crate) start: (View, bool),
}

impl Workspace<'_> {
    /// The ends of the current row's ray. That of a click is only a dot to the main camera, and has them in the observer.
    pub fn ray_handles(self, in_observer: bool) -> Option<[DVec3; 2]> {
        let entry = self.log.current_pick().filter(|entry| in_observer || entry.is_drawn_in_main_view())?;
        let stretch = entry.stretch(&self.bounds());
        Some([stretch.start, stretch.end].map(|distance| entry.record.ray.at(distance)))
    }

    pub(crate) fn ray_end_at(self, camera: &Camera, pixel: DVec2, in_observer: bool) -> Option<usize> {
        let gaps = self.ray_handles(in_observer)?.map(|end| gap_to(&[end; 2], 0.0, camera, pixel));
        let near = (0..2).filter_map(|end| Some((gaps[end]?, end)));
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, end)| end)
    }

    /// The corners of the near and the far plane, and after them the middle.
    pub fn plane_outlines(self, observer: &Camera) -> [[DVec3; 5]; 2] {
        // A plane much farther than this is off the picture anyway, and would cost the lines their precision.
        let (main, limit) = (self.rig.view.camera(), observer.view.distance() * 1e4);
        let spots = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y, DVec2::splat(0.5)];
        [main.view.near, main.view.far]
            .map(|depth| spots.map(|spot| main.unproject(spot * main.size, depth.clamp(-limit, limit))))
    }

    /// The plane whose rim or middle is at the observer's pixel, and the point of it.
    fn plane_at(self, observer: &Camera, pixel: DVec2) -> Option<(usize, DVec3)> {
        let ahead = [observer.eye_plane()];
        let parts = (0..).zip(self.plane_outlines(observer)).flat_map(|(plane, [a, b, c, d, middle])| {
            [[middle; 2], [a, b], [b, c], [c, d], [d, a]].map(|ends| (plane, ends))
        });
        let near = parts.filter_map(|(plane, ends)| Some((plane, nearest_to_pixel(observer, &ahead, ends, pixel)?)));
        let (plane, (point, gap)) = near.min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
        (gap <= PLANE_REACH * observer.view.scale).then_some((plane, point))
    }
}

impl Editor {
    fn observer_camera(&self) -> Camera {
        self.observer.view(self.workspace(), self.observer.size).camera()
    }

    /// What a drag from the observer's pixel would take, other than the observer itself.
    pub(crate) fn grip_in_observer(&self, pixel: DVec2) -> Option<Grip> {
        let (workspace, camera) = (self.workspace(), self.observer_camera());
        let end = workspace.ray_end_at(&camera, pixel, true).map(Grip::RayEnd);
        end.or_else(|| workspace.plane_at(&camera, pixel).map(|(plane, _)| Grip::Plane(plane)))
    }

    pub(crate) fn grab_in_observer(&mut self, pixel: DVec2) {
        if self.drag.is_some() {
            return;
        }
        self.commit();
        self.rig.arrive();
        let (workspace, observer) = (self.workspace(), self.observer_camera());
        self.drag = self.grab_ray_end(observer, pixel, true).or_else(|| {
            let (plane, point) = workspace.plane_at(&observer, pixel)?;
            let (along, start) = (self.rig.view.camera().ray_to(point).0, (self.rig.view, self.rig.fit));
            Some(Drag::Plane(Box::new(PlaneDrag { plane, observer, along, start })))
        });
    }

    pub(crate) fn grab_ray_end(&self, camera: Camera, from: DVec2, in_observer: bool) -> Option<Drag> {
        let end = self.workspace().ray_end_at(&camera, from, in_observer)?;
        let (ends, rules) = (self.workspace().ray_handles(in_observer)?, Rules { all: true, ..self.rules });
        Some(Drag::RayEnd(Box::new(RayDrag { end, ends, camera, from, rules, cast: None })))
    }

    /// What is cast is what is drawn, so the ray becomes a segment.
    pub(crate) fn drag_ray_end(&mut self, drag: &mut RayDrag, pixel: DVec2) {
        let (mut ends, depth) = (drag.ends, drag.camera.depth(drag.ends[drag.end]));
        ends[drag.end] += drag.camera.unproject(pixel, depth) - drag.camera.unproject(drag.from, depth);
        let Some(((ray, length), number)) = Ray::between(ends[0], ends[1]).zip(self.log.current) else { return };
        let rules = Rules { max_distance: Some(length), ..drag.rules };
        if drag.cast.as_ref().is_none_or(|last| (last.ray, last.rules.max_distance) != (ray, rules.max_distance)) {
            let record = drag.cast.insert(Query::bare(self.stage(), ray, &rules).record(MOST_HITS)).clone();
            self.log.draft = Some(Arc::new(Entry { number, ..self.studied(record) }));
        }
    }

    pub(crate) fn release_ray_end(&mut self, drag: RayDrag) {
        // Time has stood still, but an edit may have ended meanwhile.
        if let Some(last) = drag.cast {
            let record = pick::cast_again(self.stage(), &last, &last.rules, MOST_HITS);
            self.choose(record, 0, Combine::Replace);
        }
    }

    pub(crate) fn drag_plane(&mut self, drag: &PlaneDrag, pixel: DVec2) {
        let Some(distance) = drag.observer.ray(pixel).closest_on_line(drag.along.origin, drag.along.direction) else {
            return;
        };
        let (view, depth) = (self.rig.view, self.rig.view.camera().depth(drag.along.at(distance)));
        let depth = if view.is_perspective() { depth.max(view.distance() * 1e-4) } else { depth };
        if depth != [view.near, view.far][drag.plane] {
            self.move_camera([CameraAction::SetNear, CameraAction::SetFar][drag.plane](depth));
        }
    }
}
