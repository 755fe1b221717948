//! Edits of single polygons, on the blob, which is open.

use std::time::{Duration, Instant};

use glam::DVec3;

use super::{Driver, report};
use crate::editor::{Action, Operation};
use crate::geom::Ray;
use crate::pick::Rules;
use crate::scene::{Edit, Motion, NodeId, PolygonId, VertexId};

impl Driver {
    pub(super) fn flips(&mut self, megabytes_in_use: fn() -> f64) {
        self.settle();
        let (before, mut times) = (megabytes_in_use(), Vec::new());
        for step in 0..30 {
            let flip = Edit::FlipPolygons(NodeId(0), vec![PolygonId(step * 33_333)]);
            times.push(self.frame([Action::Edit(Operation::new("Flip", [flip]))], Vec::new()));
            times.extend(self.settle());
        }
        let history = self.app.editor.document.history();
        assert_eq!(history.done() - history.forgotten(), 30);
        report("blob: frames while single polygons are flipped", times);
        println!("| blob: memory before and after 30 such steps | {before:.0} MB; {:.0} MB | |", megabytes_in_use());
    }

    pub(super) fn polygon_edits(&mut self) {
        let (blob, one) = (NodeId(0), |step: u32| vec![PolygonId(5 + step * 77_777)]);
        let up = Motion::by(DVec3::Y * 0.01);
        let kinds: [(&str, &dyn Fn(u32) -> Edit); 4] = [
            ("flipping a polygon", &|step| Edit::FlipPolygons(blob, one(step))),
            ("deleting a polygon", &|step| Edit::DeletePolygons(blob, one(step))),
            ("moving a vertex", &|step| Edit::MoveVertices(blob, vec![VertexId(step * 33_333)], up)),
            ("extruding a polygon", &|step| Edit::ExtrudePolygons(blob, one(step), 0.01)),
        ];
        for (kind, edit) in kinds {
            report(
                &format!("blob: {kind}, until it is drawn and picked"),
                (0..9).map(|step| self.until_seen(edit(step))),
            );
        }
    }

    fn until_seen(&mut self, edit: Edit) -> Duration {
        let revision = self.app.editor.stage().revision;
        let passes = self.app.status.statistics.scene_passes;
        let mut time = self.act(Action::Edit(Operation::new("Edit", [edit])));
        while self.app.status.statistics.scene_passes == passes {
            time += self.frame([], Vec::new());
        }
        let (start, ray) = (Instant::now(), Ray { origin: DVec3::new(0.1, 5.0, 0.2), direction: DVec3::NEG_Y });
        let record = self.app.editor.document.pick_ray(ray, &Rules::default());
        time += start.elapsed();
        assert!(self.app.editor.stage().revision != revision && !record.hits.is_empty());
        self.settle();
        time
    }
}
