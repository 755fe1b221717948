//! Drags in the viewport. The first gesture to accept one owns it, and each is worked out from its start.

use glam::{DVec2, DVec3};

use super::selecting;
use crate::editor::log::handles::{PlaneDrag, RayDrag};
use crate::editor::{Button, Combine, Control, Editor, Grip, Keys, Task, with_system_keys, workspace_of};
use crate::geom::Plane;
use crate::pick::Region;
use crate::view::View;

pub(crate) enum Drag {
    Orbit {
        from: DVec2,
        start: View,
        pivot: DVec3,
    },
    Pan {
        from: DVec2,
        start: View,
        depth: f64,
    },
    /// The pointer turns the camera while keys move it.
    Fly {
        last: Option<DVec2>,
    },
    /// A box is its two corners.
    Region {
        outline: Vec<DVec2>,
        lasso: bool,
        how: Combine,
    },
    /// The tool has it.
    Tool,
    Section {
        start: Plane,
        center: DVec3,
        grabbed: f64,
    },
    RayEnd(Box<RayDrag>),
    Plane(Box<PlaneDrag>),
}

impl Editor {
    pub(crate) fn start_drag(&mut self, from: DVec2, button: Button, keys: Keys) {
        if self.drag.is_some() {
            return;
        }
        let may_edit = !self.dialog_previews();
        if may_edit {
            self.commit();
        }
        self.rig.arrive();
        self.pointer.listed = None;
        let (start, camera) = (self.rig.view, self.rig.view.camera());
        let (workspace, may_grab) =
            (workspace_of!(self), may_edit && button == Button::Left && !keys.alt && !keys.command);
        let grip = if may_grab && !self.editing.is_busy() && self.tools.active_mut().grab(workspace, from) {
            Some(Grip::Tool)
        } else {
            (may_grab && workspace.is_on_section_handle(from)).then_some(Grip::Section)
        };
        // Where plain left drag selects, Ctrl+left drag orbits in its place.
        let swapped = button == Button::Left && self.preferences.left_drag_selects;
        let selects = may_edit && !keys.alt && button != Button::Middle && keys.command != swapped;
        let ray_end = self.grab_ray_end(camera, from, false).filter(|_| may_grab);
        let workspace = self.workspace();
        self.drag = match grip {
            Some(Grip::Section) => {
                self.rules.section.zip(workspace.section_handle()).and_then(|(plane, [center, _])| {
                    let start = plane.normalized();
                    Some(Drag::Section {
                        start,
                        center,
                        grabbed: camera.ray(from).closest_on_line(center, start.normal)?,
                    })
                })
            }
            Some(Grip::Tool) => Some(Drag::Tool),
            _ if ray_end.is_some() => ray_end,
            _ if selects => Some(Drag::Region {
                outline: vec![from],
                lasso: button == Button::Right,
                how: if keys.shift { Combine::Add } else { Combine::Replace },
            }),
            _ if button == Button::Right || keys.shift || self.is_view_fixed() => {
                Some(Drag::Pan { from, start, depth: camera.depth(workspace.point_under(from)) })
            }
            _ => Some(Drag::Orbit { from, start, pivot: workspace.surface_under(from).unwrap_or(start.target) }),
        };
    }

    pub(crate) fn drag_to(&mut self, pixel: DVec2) {
        let Some(mut drag) = self.drag.take() else { return };
        match &mut drag {
            Drag::Orbit { from, start, pivot } => self.rig.orbit(start, *pivot, pixel - *from),
            Drag::Pan { from, start, depth } => self.rig.pan(start, *depth, pixel - *from),
            Drag::Fly { last } => {
                let view = self.rig.view;
                self.rig.orbit(&view, view.eye, last.replace(pixel).map_or(DVec2::ZERO, |last| (pixel - last) * 0.5));
            }
            Drag::Region { outline, lasso, .. } => {
                outline.truncate(if *lasso { usize::MAX } else { 1 });
                if outline.last().is_none_or(|last| last.distance(pixel) >= 3.0) {
                    outline.push(pixel.clamp(DVec2::ZERO, self.rig.view.camera().size));
                }
            }
            Drag::Tool => {
                if let Some(operation) = self.tools.active_mut().drag_to(workspace_of!(self), pixel) {
                    self.submit(Task::Preview(Control::Tool, operation));
                }
            }
            Drag::RayEnd(drag) => self.drag_ray_end(drag, pixel),
            Drag::Plane(drag) => self.drag_plane(drag, pixel),
            Drag::Section { start, center, grabbed } => {
                if let Some(along) = self.rig.view.camera().ray(pixel).closest_on_line(*center, start.normal) {
                    self.rules.section = Some(Plane { offset: start.offset + along - *grabbed, ..*start });
                }
            }
        }
        self.drag = Some(drag);
    }

    pub(crate) fn type_in_drag(&mut self, key: Option<char>) {
        if let Some(operation) = self.tools.active_mut().type_key(workspace_of!(self), key) {
            self.submit(Task::Preview(Control::Tool, operation));
        }
    }

    pub(crate) fn end_drag(&mut self) {
        match self.drag.take() {
            Some(Drag::Region { outline, lasso: true, how }) => self.select_region(Region::lasso(outline), how),
            Some(Drag::Region { outline, how, .. }) => {
                self.select_region(Region::rectangle(outline[0], outline[outline.len() - 1]), how)
            }
            Some(Drag::Tool) => {
                self.commit();
                self.tools.active_mut().release(workspace_of!(self), true);
            }
            Some(Drag::RayEnd(drag)) => self.release_ray_end(*drag),
            Some(Drag::Plane(_)) => self.commit(),
            _ => {}
        }
    }

    fn select_region(&mut self, region: Region, how: Combine) {
        let through = self.preferences.select_through || self.preferences.xray;
        if through || self.get_ready_for_many_rays() {
            self.select(selecting::in_region(self.workspace(), region, through), how);
        }
    }

    /// Puts back what the drag changed.
    pub(crate) fn cancel_drag(&mut self) {
        match self.drag.take() {
            Some(Drag::Orbit { start, .. } | Drag::Pan { start, .. }) => self.rig.set(start),
            Some(Drag::Tool) => {
                self.cancel();
                self.tools.active_mut().release(workspace_of!(self), false);
            }
            Some(Drag::Section { start, .. }) => self.rules.section = Some(start),
            // It has edited a lens, which the view follows.
            Some(Drag::Plane(_)) if self.document.is_previewing() => self.cancel(),
            Some(Drag::Plane(drag)) => {
                self.rig.set(drag.start.0);
                self.rig.fit = drag.start.1;
            }
            _ => {}
        }
    }

    pub(crate) fn fly(&mut self, travel: DVec3) {
        if matches!(self.drag, None | Some(Drag::Pan { .. })) && !self.is_view_fixed() {
            self.drag = Some(Drag::Fly { last: None });
        }
        if matches!(self.drag, Some(Drag::Fly { .. })) {
            self.rig.fly(travel, &self.document.stage().bounds);
        }
    }

    /// The handle that is dragged, or else pointed at.
    pub fn active_grip(&self) -> Option<Grip> {
        match &self.drag {
            None => self.pointer.grip,
            Some(Drag::Tool) => Some(Grip::Tool),
            Some(Drag::Section { .. }) => Some(Grip::Section),
            Some(Drag::RayEnd(drag)) => Some(Grip::RayEnd(drag.end)),
            Some(Drag::Plane(drag)) => Some(Grip::Plane(drag.plane)),
            Some(_) => None,
        }
    }

    /// What the mouse does now, for the status bar.
    pub fn mouse_hint(&self) -> String {
        let hint = match (&self.drag, self.pointer.grip) {
            (Some(Drag::Orbit { .. }), _) => "Orbiting. Escape goes back",
            (Some(Drag::Pan { .. }), _) if self.is_view_fixed() => "Panning. Escape goes back",
            (Some(Drag::Pan { .. }), _) => "Panning. With the right button held, W A S D Q E fly",
            (Some(Drag::Fly { .. }), _) => "Flying: W A S D move, Q and E go down and up, Shift is faster",
            (Some(Drag::Region { .. }), _) => "Release to select. Escape cancels",
            (Some(Drag::Tool), _) if let Some(hint) = self.tools.active().hint() => return hint,
            (Some(_), _) => "Release to keep it. Escape cancels",
            (None, _) if self.dialog_previews() => {
                "Drag: orbit   Right drag: pan   Wheel: zoom   Enter: keep it   Escape: cancel"
            }
            (None, _) if self.pivot.is_wanted() => {
                "Click the point to turn and scale about. It snaps to corners and middles nearby"
            }
            (None, Some(Grip::Section)) => "Drag to move the section plane",
            (None, Some(Grip::RayEnd(_))) => "Drag to move this end of the ray, which is cast again as it goes",
            (None, Some(Grip::Plane(0))) => "Drag to move the near plane",
            (None, Some(Grip::Plane(_))) => "Drag to move the far plane",
            (None, _) if self.pointer.hover_ray.is_some() => {
                "Click: open this ray's row   Shift+click: select behind it"
            }
            (None, _) if let Some(hint) = self.tools.active().hint() => return hint,
            (None, _) if self.is_view_fixed() && !self.preferences.left_drag_selects => {
                "Click: select   Drag: pan   Wheel: zoom   Ctrl+drag: box select"
            }
            (None, _) if self.preferences.left_drag_selects => {
                "Click: select   Drag: box select   Ctrl+drag: orbit   Right drag: pan   Wheel: zoom"
            }
            (None, _) => {
                "Click: select   Again: next hit   Right click: all hits   Drag: orbit   Right drag: pan   Ctrl+drag: box select"
            }
        };
        with_system_keys(hint)
    }
}
