//! What the viewport draws where that is more than the scene: coloured walls and points, tinted changes and the filled cut.

use std::sync::Arc;

use super::background::Analysis;
use crate::analysis::{Cut, Painting};
use crate::editor::{Editor, Tab, ToolKind};
use crate::geom::Plane;
use crate::render::Shading;
use crate::world::{ColorBy, Coloring, Stage};

#[derive(Default)]
pub(crate) struct Showing {
    /// The stage's revision and the plane that `cut` is for.
    cut_for: Option<(u64, Plane)>,
    pub cut: Option<Cut>,
    /// Likewise, whether the cut is solid, and the addresses of the colours that were painted.
    painted_for: (u64, Option<Plane>, bool, [Option<usize>; 2]),
    stage: Option<Arc<Stage>>,
    color_by: Option<ColorBy>,
    /// The stage's revision and the direction of up that `coloring` is for.
    colored_for: Option<(u64, glam::DVec3)>,
    coloring: Option<Arc<Coloring>>,
}

impl Editor {
    /// It has the document's nodes, polygons and places, so what is picked in that is what shows here.
    pub fn shown_stage(&self) -> &Arc<Stage> {
        self.showing.stage.as_ref().unwrap_or(self.document.stage())
    }

    pub fn color_by(&self) -> Option<&ColorBy> {
        self.showing.color_by.as_ref()
    }

    /// That of the point clouds, unless they have their own colours.
    pub fn coloring(&self) -> Option<&Arc<Coloring>> {
        self.showing.coloring.as_ref().filter(|_| self.preferences.shading.takes_coloring())
    }

    pub(crate) fn color_points(&mut self, by: Option<ColorBy>) {
        if by.is_some() && !self.preferences.shading.takes_coloring() {
            self.preferences.shading = Shading::Lit;
        }
        (self.showing.color_by, self.showing.colored_for) = (by, None);
        self.follow_coloring();
    }

    fn follow_coloring(&mut self) {
        let (stage, up) = (self.document.stage(), self.rig.up);
        if self.showing.colored_for.replace((stage.revision, up)) != Some((stage.revision, up)) {
            self.showing.coloring =
                self.showing.color_by.clone().and_then(|by| Coloring::of(stage, by, up)).map(Arc::new);
        }
    }

    /// Takes in what has been worked out, and returns the work that is to start.
    pub fn due_analyses(&mut self) -> Vec<Analysis> {
        let due = [self.ask_for_check(), self.ask_for_changes()].into_iter().flatten().collect();
        self.follow_coloring();
        if self.follow_showing() {
            self.follow_cameras();
        }
        due
    }

    /// Returns whether there is another stage to show.
    pub(crate) fn follow_showing(&mut self) -> bool {
        let (stage, shading) = (self.document.stage(), self.preferences.shading);
        // Pick colours show nothing that can't be picked.
        let plane = self
            .rules
            .section
            .filter(|_| self.preferences.fill_section && shading != Shading::Ids && self.workspace().picks_are_quick());
        let cut_for = plane.map(|plane| (stage.revision, plane));
        if std::mem::replace(&mut self.showing.cut_for, cut_for) != cut_for {
            self.showing.cut = plane.map(|plane| Cut::of(stage, plane));
        }
        let checked =
            self.problems.checking.latest().filter(|checked| shading == Shading::Thickness && checked.walls.is_some());
        let is_tinted = self.drawer == Some(Tab::Changes) && !self.changes.hides_tints && shading != Shading::Ids;
        let compared =
            self.changes.comparing.latest().filter(|compared| is_tinted && !compared.diff.changes.is_empty());
        let is_solid = plane.is_some()
            && self.tools.stamp.is_none()
            && matches!(self.tools.kind, ToolKind::Measure | ToolKind::Landmark);
        let colors = [checked.map(|own| Arc::as_ptr(own).addr()), compared.map(|own| Arc::as_ptr(own).addr())];
        let painted_for = (stage.revision, plane, is_solid, colors);
        if std::mem::replace(&mut self.showing.painted_for, painted_for) == painted_for {
            return false;
        }
        if plane.is_none() && colors == [None; 2] {
            return self.showing.stage.take().is_some();
        }
        let mut painting = Painting::on(&stage.scene);
        if let Some(compared) = compared {
            painting.changes(&compared.colors);
        }
        if let Some(walls) = checked.and_then(|checked| checked.walls.as_ref()) {
            painting.walls(walls);
        }
        if let Some(cut) = &self.showing.cut {
            painting.section(cut, is_solid);
        }
        let last = self.showing.stage.as_ref().filter(|_| colors != [None; 2]).unwrap_or(stage);
        self.showing.stage = Some(Arc::new(last.with_scene(painting.finish())));
        true
    }
}
