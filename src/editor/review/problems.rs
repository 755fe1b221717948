//! The scene's problems: checked in the background after each edit, and shown where they are.

use std::sync::Arc;

use glam::DVec3;

use super::background::{Analysis, Background};
use crate::analysis::{Cancel, CheckOptions, Limits, Problem, Report, Site, WallColors};
use crate::editor::operations::Then;
use crate::editor::words::counted;
use crate::editor::{Editor, Focus, Ink, Mark, Operation, Overlay, Tab, Task};
use crate::formats;
use crate::geom::Aabb;
use crate::pick::{Combine, Parts, Selection};
use crate::render::Shading;
use crate::scene::{NodeId, Owner};
use crate::view::View;

/// A scene with more is checked only while the answer shows, since each edit would take the cores and much memory.
const MOST_TRIANGLES_UNASKED: usize = 500_000;
const MOST_INSTANCES_UNASKED: usize = 20_000;
/// So many edges and points are drawn over the selection's own highlight.
const MOST_MARKS: usize = 3000;

pub(crate) struct Checked {
    report: Report,
    pub walls: Option<WallColors>,
}

/// The stage's edition, the limits, whether walls are coloured, and whether the file on disk holds the scene.
type Question = (u64, Limits, bool, bool);

/// A problem's place in the report, and one of its sites or all of them.
pub(crate) type ProblemRow = (usize, Option<usize>);

#[derive(Default)]
pub(crate) struct Problems {
    pub(crate) checking: Background<Question, Checked>,
    /// With the selection that it made.
    chosen: Option<(ProblemRow, Arc<Selection>)>,
}

impl Problem {
    pub fn sites_of(&self, site: Option<usize>) -> &[Site] {
        site.and_then(|site| self.sites.get(site..=site)).unwrap_or(&self.sites)
    }

    pub fn fixing(&self, site: Option<usize>) -> Option<Operation> {
        let (sites, verb) = (self.sites_of(site), self.fix?.label());
        let what = counted(sites.len(), self.kind.nouns[0], self.kind.nouns[1]);
        let action = if self.node.is_some() { format!("{verb} {what} of") } else { verb.into() };
        Some(Operation::new(action, self.fix_for(sites)).then(Then::Select(Selection::default())))
    }
}

impl Editor {
    /// The thinnest wall is remembered in millimetres, so that it means the same in each file. One with no unit is
    /// taken to be in those, as slicers take it.
    pub fn millimetres_per_unit(&self) -> f64 {
        self.scene().home.convention.unit.map_or(1.0, |metres| metres * 1000.0)
    }

    /// In the scene's own unit.
    pub fn limits(&self) -> Limits {
        let remembered = self.preferences.limits;
        Limits { min_wall: remembered.min_wall.map(|least| least / self.millimetres_per_unit()), ..remembered }
    }

    /// The latest, and whether it is of the scene as it is now. If not, its numbers mean nothing.
    pub fn report(&self) -> Option<(&Report, bool)> {
        let checking = &self.problems.checking;
        let is_current =
            checking.latest_key().is_some_and(|key| (key.0, key.1) == (self.stage().edition, self.limits()));
        Some((&checking.latest()?.report, is_current))
    }

    pub fn current_report(&self) -> Option<&Report> {
        self.report().filter(|(_, is_current)| *is_current).map(|(report, _)| report)
    }

    pub fn is_checked(&self) -> bool {
        let is_small = || {
            self.stage().instances.len() <= MOST_INSTANCES_UNASKED
                && self.stage().meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>() <= MOST_TRIANGLES_UNASKED
        };
        self.drawer == Some(Tab::Problems) || self.preferences.shading == Shading::Thickness || is_small()
    }

    /// The thicknesses at the ends of the ramp, once walls are coloured.
    pub fn wall_range(&self) -> Option<[f64; 2]> {
        Some(self.problems.checking.latest()?.walls.as_ref()?.range)
    }

    pub(crate) fn ask_for_check(&mut self) -> Option<Analysis> {
        if self.problems.checking.receive() {
            self.problems.chosen = None;
        }
        if !self.is_checked() || self.editing.is_busy() || self.document.is_previewing() {
            self.problems.checking.stop();
            return None;
        }
        // The trees are on their way, and a second builder would only take the cores from the first.
        if !self.workspace().picks_are_quick() {
            return None;
        }
        let (document, limits) = (&self.document, self.limits());
        let colors_walls = self.preferences.shading == Shading::Thickness;
        let is_on_disk = limits.max_bytes.is_some() && document.path.is_some() && !document.has_unsaved_work();
        self.problems.checking.ask((document.stage().edition, limits, colors_walls, is_on_disk), || {
            let (stage, scene, path) = (document.stage().clone(), document.scene().clone(), document.path.clone());
            move |last: Option<&Checked>, cancel: &Cancel| {
                let stage =
                    if stage.scene.pose().is_some() { Arc::new(stage.with_scene(scene.clone())) } else { stage };
                let file_bytes = limits.max_bytes.and_then(|_| match &path {
                    Some(path) if is_on_disk => Some(formats::bytes_on_disk(path, &scene)),
                    _ => formats::bytes_when_saved(&scene, path.as_deref()),
                });
                let options = CheckOptions { limits, measures_walls: colors_walls, file_bytes };
                let report = last.map_or(&Report::default(), |last| &last.report).next(&stage, options, cancel);
                let walls =
                    (colors_walls && !cancel.is_set()).then(|| WallColors::of(&report, &scene, limits.min_wall));
                Checked { report, walls }
            }
        })
    }

    pub fn chosen_problem(&self) -> Option<ProblemRow> {
        self.problems.chosen.as_ref().filter(|_| self.current_report().is_some()).map(|(row, _)| *row)
    }

    /// Selects and frames its place.
    pub(crate) fn choose_problem(&mut self, row @ (index, site): ProblemRow) {
        let Some(checked) = self.problems.checking.latest().filter(|_| self.current_report().is_some()).cloned() else {
            return;
        };
        let Some(problem) = checked.report.problems.get(index) else { return };
        let sites = problem.sites_of(site);
        let mut parts = Parts::default();
        for site in sites {
            parts.edges.extend(site.edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]));
            parts.polygons.extend(site.polygons.iter().filter(|_| site.edges.is_empty()));
        }
        let selection = problem.node.map(|node| {
            if parts == Parts::default() {
                Selection::of_nodes(vec![node])
            } else {
                Selection::of_parts([(node, parts)])
            }
        });
        self.select(selection.unwrap_or_default(), Combine::Replace);
        if let Some(item @ (Owner::Material | Owner::Image, _)) = problem.item {
            self.focus = Focus::Item(item);
        }
        self.problems.chosen = Some((row, self.selection.clone()));
        if let Some(instance) = problem.node.and_then(|node| self.stage().instance(node, None)) {
            let (place, whole) = (self.workspace().selection_bounds(), instance.bounds);
            self.look_at(place, whole);
        }
    }

    /// With some of its surroundings, and from its own side of the model.
    fn look_at(&mut self, place: Aabb, whole: Aabb) {
        let shown =
            place.grown((place.radius() * 0.6).max(whole.radius() * 0.03).min(whole.radius() - place.radius() * 0.9));
        self.frame(shown);
        let (view, outward) = (self.rig.view, place.center() - whole.center());
        let to_eye = (view.eye - view.target).normalize_or_zero();
        let is_behind = outward.length() > whole.radius() * 0.2 && outward.normalize().dot(to_eye) < 0.0;
        if is_behind && self.panes.is_none() {
            let across = to_eye.reject_from(outward).normalize_or(outward.any_orthonormal_vector());
            let from: DVec3 = (outward.normalize() + across * 0.7).normalize();
            self.rig
                .glide_to(View { eye: view.target + from * view.distance(), up: self.rig.up, ..view }.framing(&shown));
        }
    }

    /// The chosen problem's edges and points, which show through what hides them.
    pub fn problem_overlay(&self) -> Overlay {
        let mut overlay = Overlay::default();
        let chosen = self.problems.chosen.as_ref().filter(|(_, selection)| Arc::ptr_eq(selection, &self.selection));
        let Some((((index, site), _), report)) = chosen.zip(self.current_report()) else { return overlay };
        let (problem, placed) = (&report.problems[*index], |node: NodeId| self.stage().instance(node, None));
        let Some(instance) = problem.node.and_then(placed) else { return overlay };
        let sites = problem.sites_of(*site);
        for ends in sites.iter().flat_map(|site| &site.edges).take(MOST_MARKS) {
            overlay.draw(Mark::Line(ends.map(|end| instance.vertex(end)).into(), 2.5), Ink::Problem);
        }
        for point in sites.iter().filter(|site| site.edges.len() < 2).filter_map(|site| site.point).take(MOST_MARKS) {
            overlay.draw(Mark::Dot(instance.world_from_mesh.transform_point3(point), 4.5), Ink::Problem);
        }
        overlay
    }

    pub(crate) fn fix_all(&mut self) {
        let edits = self.current_report().map(|report| Problem::fixes_for_all(&report.problems)).unwrap_or_default();
        self.submit(Task::Step(Operation::new("Fix all in", edits).then(Then::Select(Selection::default()))));
    }
}
