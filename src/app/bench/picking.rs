//! Fitting, sweeps, the tint and many rays, on the blob.

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use super::{Driver, MIDDLE, button, report, wander};
use crate::editor::{Action, Command, LogAction};
use crate::geom::{Sphere, probe};
use crate::pick::{Mode, Rules};

impl Driver {
    pub(super) fn volumes(&mut self, blob: &Path) {
        self.open(blob);
        let radius = Some(self.app.editor.stage().bounds.radius() * 0.02);
        self.app.editor.apply([Action::SetRules(Rules { mode: Mode::Object, radius, ..Rules::default() })]);
        report("blob: a frame while hovering with a ball", (0..100).map(|step| self.frame([], wander(step))));
        self.app.editor.apply([
            Action::SetRules(Rules { mode: Mode::Volume, ..Rules::default() }),
            Action::Run(Command::SelectAll),
        ]);
        report("blob: fitting 12 capsules, and measuring them", (0..5).map(|_| self.run(Command::FitVolumes)));
        self.settle();
        let (start, mut times) = (Instant::now(), vec![self.run(Command::Disagreement)]);
        while self.app.editor.disagreement.map.as_ref().is_none_or(|map| map.cell > 1.0) {
            times.push(self.frame([], Vec::new()));
        }
        report("blob: the tint of disagreement, down to single pixels", [start.elapsed()]);
        report("blob: frames meanwhile", times);
        self.app
            .editor
            .apply([Command::Disagreement, Command::SelectNone, Command::UseMode(Mode::Polygon)].map(Action::Run));
    }

    /// At the scene that is open, from all round.
    pub(super) fn rays(&mut self) {
        let bounds = self.app.editor.stage().bounds;
        let (around, mut table) = (Sphere { center: bounds.center(), radius: bounds.radius() }, String::new());
        for ray in (0..100_000).map(|index| probe(&around, index)) {
            let [[x, y, z], [dx, dy, dz]] = [ray.origin, ray.direction].map(|vector| vector.to_array());
            _ = writeln!(table, "{x},{y},{z},{dx},{dy},{dz}");
        }
        for (work, action) in [("loading", Action::Paste(table)), ("casting again", Action::Run(Command::CastAgain))] {
            let (start, mut times) = (Instant::now(), vec![self.frame([action], Vec::new())]);
            while self.app.jobs.is_busy() {
                std::thread::sleep(std::time::Duration::from_millis(15));
                times.push(self.frame([], Vec::new()));
            }
            report(&format!("100,000 rays: {work}"), [start.elapsed()]);
            report("100,000 rays: frames meanwhile", times);
            self.settle();
        }
        assert!(self.app.editor.log.loaded.hits > 10_000 && self.app.editor.log.loaded.misses > 10_000);
        report("100,000 rays: a frame while hovering", (0..100).map(|step| self.frame([], wander(step))));
        let filters = ["miss", "poly", "hit 12", ""].map(|words| Action::Log(LogAction::Filter(words.into())));
        report(
            "100,000 rays: a change of the filter, with its frame",
            filters.map(|filter| self.frame([filter], Vec::new())),
        );
        self.settle();
        self.drag("100,000 rays: a frame while orbiting", MIDDLE);
        for work in ["with", "without"] {
            self.frame([], button(MIDDLE, true));
            let orbit = |step: u32| {
                let start = Instant::now();
                self.frame([], wander(step));
                start.elapsed()
            };
            report(&format!("blob: a frame while orbiting {work} them, rasterising included"), (1..40).map(orbit));
            self.frame([Action::Run(Command::Cancel)], button(MIDDLE, false));
            let start = Instant::now();
            self.settle();
            report("blob: the full picture afterwards, rasterising included", [start.elapsed()]);
            self.run(Command::ClearLog);
        }
    }
}
