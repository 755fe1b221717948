//! The pixels at which a mode picks another node than Polygon mode does.
//!
//! That takes two rays a pixel, so it is worked out coarsely first, and then ever finer, a little in each frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec2;
use rayon::prelude::*;

use crate::pick::{Batch, Mode, Query, Rules};
use crate::scene::NodeId;
use crate::view::{Camera, View};
use crate::world::Stage;

/// The side of a cell at each level, in logical pixels.
const LEVELS: [f64; 3] = [9.0, 3.0, 1.0];
/// Between two looks at the clock.
const CELLS_A_ROUND: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Nothing,
    Agrees,
    /// The mode takes a node where the ray meets no polygon.
    FalseHit,
    Lost,
    OtherNode,
}

/// A verdict for each cell of the picture, row by row from the top.
pub(crate) struct VerdictMap {
    pub size: [usize; 2],
    /// A cell's side in physical pixels.
    pub cell: f64,
    pub verdicts: Vec<Verdict>,
    counts: [usize; 5],
}

impl VerdictMap {
    fn empty(view: &View, level: usize) -> Self {
        let cell = (LEVELS[level] * view.scale).round().max(1.0);
        let size = view.size.map(|side| (f64::from(side) / cell).ceil() as usize);
        Self { size, cell, verdicts: Vec::new(), counts: [0; 5] }
    }

    /// Of the cells where either mode picks something.
    pub fn share(&self, verdict: Verdict) -> f64 {
        self.counts[verdict as usize] as f64
            / (self.verdicts.len() - self.counts[Verdict::Nothing as usize]).max(1) as f64
    }

    fn pixel(&self, index: usize) -> DVec2 {
        (DVec2::new((index % self.size[0]) as f64, (index / self.size[0]) as f64) + 0.5) * self.cell
    }
}

#[derive(Default)]
pub(crate) struct Disagreement {
    /// The finest that is whole, for the present view.
    pub map: Option<Arc<VerdictMap>>,
    subject: Option<(u64, View, Rules)>,
    /// With its level.
    unfinished: Option<(usize, VerdictMap)>,
}

impl Disagreement {
    /// Works for about so long. Returns whether there is more to do.
    pub fn refine(&mut self, stage: &Stage, view: &View, rules: &Rules, time: Duration) -> bool {
        let (subject, start, camera) = (Some((stage.revision, *view, *rules)), Instant::now(), view.camera());
        let is_new = self.subject != subject;
        if is_new {
            *self = Self { map: None, subject, unfinished: Some((0, VerdictMap::empty(view, 0))) };
        }
        while let Some((level, mut map)) = self.unfinished.take() {
            let (done, all) = (map.verdicts.len(), map.size[0] * map.size[1]);
            let pixels: Vec<_> = (done..all.min(done + CELLS_A_ROUND)).map(|index| map.pixel(index)).collect();
            let verdicts: Vec<_> = pixels.par_chunks(128).map(|pixels| judge(stage, &camera, rules, pixels)).collect();
            for verdict in verdicts.into_iter().flatten() {
                map.counts[verdict as usize] += 1;
                map.verdicts.push(verdict);
            }
            let is_whole = map.verdicts.len() == all;
            if is_whole {
                self.map = Some(Arc::new(map));
                self.unfinished = (level + 1 < LEVELS.len()).then(|| (level + 1, VerdictMap::empty(view, level + 1)));
            } else {
                self.unfinished = Some((level, map));
            }
            // What has just changed is likely to change again.
            if start.elapsed() >= time || (is_whole && is_new) {
                break;
            }
        }
        self.unfinished.is_some()
    }
}

fn judge(stage: &Stage, camera: &Camera, rules: &Rules, pixels: &[DVec2]) -> Vec<Verdict> {
    let [taken, crossed] = [Rules { all: false, ..*rules }, rules.nearest_surface()].map(|rules| {
        let mut batch = Batch::default();
        batch.cast(&pixels.iter().map(|&pixel| Query::pixel(stage, camera, pixel, &rules)).collect::<Vec<_>>(), 1);
        batch.nearest_nodes()
    });
    let verdict = |nodes| match nodes {
        (None, None) => Verdict::Nothing,
        (Some(_), None) => Verdict::FalseHit,
        (None, Some(_)) => Verdict::Lost,
        (Some(taken), Some(crossed)) if taken == crossed => Verdict::Agrees,
        (Some(taken), Some(crossed)) if rules.mode == Mode::Volume && carries(stage, taken, crossed) => Verdict::Agrees,
        _ => Verdict::OtherNode,
    };
    taken.into_iter().zip(crossed).map(verdict).collect()
}

/// Whether `holder` has no mesh, and its volumes move with that of `node`: it is above it, or a joint of its skeleton.
fn carries(stage: &Stage, holder: NodeId, node: NodeId) -> bool {
    let scene = &stage.scene;
    let root = |joint: NodeId| scene.lineage(joint).filter(|&above| stage.is_joint(above)).last();
    let is_its_joint = || {
        let joints = scene.joints_of(node);
        joints.contains(&holder) || joints.first().is_some_and(|&first| root(first) == root(holder))
    };
    stage.range_of(holder).is_empty() && (scene.lineage(node).any(|above| above == holder) || is_its_joint())
}
