//! Improves clusters by trial and error, judged by the rays that their volumes take between them.
//!
//! That sees what the sum of their areas can't: where volumes overlap, one of them takes its rays for free.

use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;
use rayon::prelude::*;

use super::cells::Cells;
use super::clusters::{Cluster, Clustering};
use super::single::{nudged, tightest};
use crate::geom::{Ray, Sphere, Volume, probe};

const PROBES: usize = 8192;
/// How many of the best starts go on, and for how many rounds. One that begins badly often ends best.
const HEATS: [(usize, usize); 3] = [(4, 12), (2, 24), (1, 40)];
/// A fixed number, so that the result doesn't depend on the number of cores.
const TRIALS_A_ROUND: usize = 4;
/// The weight of the sum of areas. It is exact where the count of rays is not, and keeps each volume tight.
const AREA_WEIGHT: f64 = 0.02;

#[derive(Clone)]
pub(super) struct Part {
    pub cells: Vec<usize>,
    pub limb: usize,
    pub volume: Volume,
    /// A bit for each ray.
    taken: Vec<u64>,
}

type Parts = Vec<Arc<Part>>;

fn area(parts: &Parts) -> f64 {
    parts.iter().map(|part| part.volume.surface_area()).sum()
}

pub(super) struct Search<'a> {
    cells: &'a Cells,
    clustering: &'a Clustering<'a>,
    rays: Vec<Ray>,
    /// The surface area that one ray stands for.
    area_a_ray: f64,
}

impl<'a> Search<'a> {
    pub fn new(cells: &'a Cells, clustering: &'a Clustering) -> Self {
        let first = clustering.clusters.iter().map(|cluster| cluster.volume.placed(&DAffine3::IDENTITY).bounds());
        let bounds = first.fold(cells.bounds, |all, bounds| all.union(bounds));
        let around = Sphere { center: bounds.center(), radius: bounds.radius() };
        let rays = (0..PROBES).map(|index| probe(&around, index)).filter(|ray| bounds.span(ray).is_some()).collect();
        let area_a_ray = Volume::Sphere { center: around.center, radius: around.radius }.surface_area() / PROBES as f64;
        Self { cells, clustering, rays, area_a_ray }
    }

    /// There is at least one start. It makes at most `count` parts.
    pub fn run(&self, starts: &[Clustering], count: usize) -> Parts {
        let of_cluster = |cluster: &Cluster| self.part(cluster.cells.clone(), cluster.limb, &cluster.volume);
        let mut runners: Vec<Parts> =
            starts.iter().map(|start| start.clusters.par_iter().map(of_cluster).collect()).collect();
        let mut done = 0;
        for (kept, rounds) in HEATS.into_iter().filter(|_| count > 1) {
            runners.sort_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
            runners.truncate(kept);
            runners = runners.into_par_iter().map(|parts| self.improved(parts, count, done..done + rounds)).collect();
            done += rounds;
        }
        self.pruned(self.polished(&runners[0], &[]))
    }

    fn improved(&self, mut parts: Parts, count: usize, rounds: Range<usize>) -> Parts {
        let mut cost = self.cost(&parts);
        for round in rounds {
            let trials = (round * TRIALS_A_ROUND..(round + 1) * TRIALS_A_ROUND).into_par_iter();
            let tried: Vec<_> = trials
                .filter_map(|trial| self.trial(&parts, count, trial))
                .map(|parts| (self.cost(&parts), parts))
                .collect();
            if let Some(better) = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 < cost) {
                (cost, parts) = better;
            }
        }
        parts
    }

    /// Of fits that are as good, the one with fewer volumes is better. The search has made the most of its very rays, so
    /// where the areas speak for fewer, those may take as many more as chance can explain.
    fn pruned(&self, all: Parts) -> Parts {
        let (cost, mut parts) = (self.cost(&all), all.clone());
        for index in (0..parts.len()).rev() {
            let is_as_good = |fewer: &Parts| {
                let differing: u32 = self.taken(&all).zip(self.taken(fewer)).map(|(a, b)| (a ^ b).count_ones()).sum();
                let chance = 3.0 * f64::from(differing).sqrt() * self.area_a_ray;
                self.cost(fewer) <= cost * 1.003 + if area(fewer) < area(&parts) { chance } else { 0.0 }
            };
            let joined = self.joined(&parts, index).map(|fewer| self.polished(&fewer, &parts)).filter(is_as_good);
            let shared = || self.without(&parts, index).filter(is_as_good).map(|fewer| self.polished(&fewer, &parts));
            parts = joined.or_else(shared).unwrap_or(parts);
        }
        parts
    }

    /// Makes each as tight as can be, but for those that are so already.
    fn polished(&self, parts: &Parts, done: &[Arc<Part>]) -> Parts {
        let polish = |part: &Arc<Part>| {
            let anew = || {
                self.held_by(tightest(&part.volume, &self.cells.points_of(&part.cells)), part.cells.clone(), part.limb)
            };
            done.iter().find(|done| Arc::ptr_eq(done, part)).cloned().unwrap_or_else(anew)
        };
        parts.par_iter().map(polish).collect()
    }

    /// `like` was fitted to much the same cells.
    fn part(&self, cells: Vec<usize>, limb: usize, like: &Volume) -> Arc<Part> {
        self.held_by(nudged(like, &self.cells.points_of(&cells)), cells, limb)
    }

    fn held_by(&self, volume: Volume, cells: Vec<usize>, limb: usize) -> Arc<Part> {
        let solid = volume.placed(&DAffine3::IDENTITY);
        let bits = |rays: &[Ray]| rays.iter().fold(0, |bits, ray| bits << 1 | u64::from(solid.span(ray).is_some()));
        Arc::new(Part { cells, limb, volume, taken: self.rays.chunks(64).map(bits).collect() })
    }

    /// A bit for each ray that any of them takes.
    fn taken(&self, parts: &Parts) -> impl Iterator<Item = u64> {
        (0..self.rays.len().div_ceil(64)).map(|word| parts.iter().fold(0, |all, part| all | part.taken[word]))
    }

    fn cost(&self, parts: &Parts) -> f64 {
        f64::from(self.taken(parts).map(u64::count_ones).sum::<u32>()) * self.area_a_ray + area(parts) * AREA_WEIGHT
    }

    /// The choices come from a low-discrepancy sequence, so each part gets its turn at each kind of change.
    fn trial(&self, parts: &Parts, count: usize, trial: usize) -> Option<Parts> {
        let [kind, first, second] =
            [0.819_172_513, 0.671_043_607, 0.549_700_478].map(|step: f64| (trial as f64 * step).fract());
        let [index, other] = [first, second].map(|share| (share * parts.len() as f64) as usize);
        let reach = parts[index].volume.surface_area().sqrt() * 0.15 * second * second;
        match kind {
            ..0.35 => self.grown(parts, index, reach),
            ..0.6 => self.shrunk(parts, index, reach * 0.5),
            _ if parts.len() < count => self.split(parts, index),
            _ => self.split(&self.without(parts, other)?, index.min(parts.len() - 2)),
        }
    }

    fn shortfall(&self, part: &Part, cell: usize) -> f64 {
        self.cells.all[cell].points.iter().map(|&point| part.volume.shortfall(point)).fold(f64::MIN, f64::max)
    }

    /// One takes from the others all that lies within its reach.
    fn grown(&self, parts: &Parts, index: usize, reach: f64) -> Option<Parts> {
        let taker = &parts[index];
        let others = parts.iter().enumerate().filter(|&(other, part)| other != index && part.limb == taker.limb);
        let cells = others.flat_map(|(_, part)| &part.cells).copied();
        let near = cells.filter(|&cell| taker.volume.shortfall(self.cells.all[cell].center) <= reach * 2.0);
        self.moved(parts, near.filter(|&cell| self.shortfall(taker, cell) <= reach).map(|cell| (cell, index)).collect())
    }

    /// One hands the cells along its surface to any other that they are close to.
    fn shrunk(&self, parts: &Parts, index: usize, depth: f64) -> Option<Parts> {
        let outer = parts[index].cells.iter().filter(|&&cell| self.shortfall(&parts[index], cell) > -depth);
        let moves = outer
            .filter_map(|&cell| Some((cell, self.taker(parts, index, cell).filter(|taker| taker.1 < 4.0 * depth)?.0)));
        self.moved(parts, moves.collect())
    }

    fn without(&self, parts: &Parts, index: usize) -> Option<Parts> {
        let moves = parts[index].cells.iter().map(|&cell| Some((cell, self.taker(parts, index, cell)?.0)));
        self.moved(parts, moves.collect::<Option<_>>()?)
    }

    /// One goes whole to the part that would get most of its cells.
    fn joined(&self, parts: &Parts, index: usize) -> Option<Parts> {
        let mut votes = vec![0; parts.len()];
        for &cell in &parts[index].cells {
            votes[self.taker(parts, index, cell)?.0] += 1;
        }
        let taker = (0..parts.len()).max_by_key(|&other| votes[other])?;
        self.moved(parts, parts[index].cells.iter().map(|&cell| (cell, taker)).collect())
    }

    /// The other part that has to grow least to hold a cell, and by how much.
    fn taker(&self, parts: &Parts, giver: usize, cell: usize) -> Option<(usize, f64)> {
        let others = parts.iter().enumerate().filter(|&(other, part)| other != giver && part.limb == parts[giver].limb);
        let gaps = others.map(|(other, part)| (other, part.volume.shortfall(self.cells.all[cell].center)));
        gaps.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Each half then gives up what the others hold already.
    fn split(&self, parts: &Parts, index: usize) -> Option<Parts> {
        let (whole, mut parts) = (&parts[index], parts.clone());
        let is_free = |&cell: &usize| {
            self.taker(&parts, index, cell)
                .filter(|&(other, gap)| gap < 0.0 && self.shortfall(&parts[other], cell) <= 0.0)
        };
        let (free, own): (Vec<_>, Vec<_>) =
            whole.cells.iter().map(|cell| (*cell, is_free(cell))).partition(|(_, taker)| taker.is_some());
        let halves = self.clustering.halves(&own.into_iter().map(|(cell, _)| cell).collect::<Vec<_>>(), whole.limb)?;
        for (cell, (other, _)) in free.into_iter().filter_map(|(cell, taker)| Some((cell, taker?))) {
            Arc::make_mut(&mut parts[other]).cells.push(cell);
        }
        let [first, second] = halves.map(|half| self.part(half.cells, half.limb, &half.volume));
        parts[index] = first;
        parts.push(second);
        Some(parts)
    }

    /// Takes each cell with the part that it goes to. A part that is left empty is dropped.
    fn moved(&self, parts: &Parts, mut moves: Vec<(usize, usize)>) -> Option<Parts> {
        moves.sort_unstable();
        let stays = |cell: &usize| moves.binary_search_by_key(cell, |&(cell, _)| cell).is_err();
        let after = |(index, part): (usize, &Arc<Part>)| {
            let gained = moves.iter().filter(|&&(_, to)| to == index).map(|&(cell, _)| cell);
            let cells: Vec<_> = part.cells.iter().copied().filter(stays).chain(gained).collect();
            match cells {
                _ if cells == part.cells => Some(part.clone()),
                _ if cells.is_empty() => None,
                _ => Some(self.part(cells, part.limb, &part.volume)),
            }
        };
        (!moves.is_empty()).then(|| parts.iter().enumerate().filter_map(after).collect())
    }
}
