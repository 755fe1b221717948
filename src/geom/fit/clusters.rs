//! Sorts cells into clusters, each of which gets a volume.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::single::{principal_axes, quick};
use crate::geom::{Aabb, Volume, VolumeKind};

#[derive(Clone)]
pub(super) struct Cluster {
    pub cells: Vec<usize>,
    /// The one that its volume moves with. Only clusters of one limb trade cells.
    pub limb: usize,
    pub volume: Volume,
    bounds: Aabb,
    area: f64,
}

impl Cluster {
    /// The same for two clusters only if they have the same volume.
    fn key(&self) -> (usize, usize, u64) {
        (self.cells[0], self.cells.len(), self.area.to_bits())
    }

    fn gap_to(&self, other: &Self) -> f64 {
        (self.bounds.min - other.bounds.max).max(other.bounds.min - self.bounds.max).max(DVec3::ZERO).length()
    }
}

pub(super) struct Clustering<'a> {
    cells: &'a Cells,
    kind: VolumeKind,
    pub clusters: Vec<Cluster>,
    /// The areas of the pairs that were tried as one.
    joined_areas: FxHashMap<[(usize, usize, u64); 2], f64>,
}

impl<'a> Clustering<'a> {
    /// Into at most `count`. It splits into up to `overshoot` times as many more, and merges those back.
    pub fn of(
        cells: &'a Cells,
        kind: VolumeKind,
        parents: &[Option<usize>],
        (count, overshoot): (usize, usize),
    ) -> Self {
        let mut this = Self::of_limbs(cells, kind, parents, count);
        let spare = count.saturating_sub(this.clusters.len());
        this.split_until(count + (overshoot * spare).min(64));
        while this.clusters.len() > count && this.merge_cheapest() {}
        this.relax_all();
        this
    }

    /// A cluster for each limb. While there are too many, the one that adds least joins a limb next to it.
    fn of_limbs(cells: &'a Cells, kind: VolumeKind, parents: &[Option<usize>], count: usize) -> Self {
        let mut this = Self { cells, kind, clusters: Vec::new(), joined_areas: FxHashMap::default() };
        let mut of_limbs = vec![Vec::new(); parents.len()];
        for (index, cell) in cells.all.iter().enumerate() {
            of_limbs[cell.limb].push(index);
        }
        let filled = of_limbs.into_iter().enumerate().filter(|(_, cells)| !cells.is_empty());
        this.clusters = filled.map(|(limb, cells)| this.cluster(cells, limb)).collect();
        while this.clusters.len() > count {
            let growth = |a: &Cluster, b: &Cluster, joined: f64| joined - a.area.max(b.area);
            let Some((pair, _)) = this.cheapest(this.jointed_pairs(parents), growth) else { break };
            this.merge(pair);
        }
        this
    }

    /// Each cluster with the one that it hangs on. Those that hang on none count as joined to each other.
    fn jointed_pairs(&self, parents: &[Option<usize>]) -> Vec<[usize; 2]> {
        let mut owners = vec![None; parents.len()];
        for (index, cluster) in self.clusters.iter().enumerate() {
            for &cell in &cluster.cells {
                owners[self.cells.all[cell].limb] = Some(index);
            }
        }
        let above = |index: usize| {
            let lineage = std::iter::successors(Some(self.clusters[index].limb), |&limb| parents[limb]);
            lineage.filter_map(|limb| owners[limb]).find(|&owner| owner != index)
        };
        let (tops, others): (Vec<_>, Vec<_>) = (0..self.clusters.len()).partition(|&index| above(index).is_none());
        let hanging = others.into_iter().filter_map(|index| Some([above(index)?, index]));
        hanging
            .chain(tops.iter().flat_map(|&top| Some([top, self.nearest(top, tops.iter().copied()).next()?])))
            .collect()
    }

    fn nearest(&self, to: usize, among: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        let gap = |index: usize| {
            let (a, b) = (&self.clusters[to], &self.clusters[index]);
            a.gap_to(b) + 0.3 * a.bounds.center().distance(b.bounds.center())
        };
        let mut others: Vec<_> = among.filter(|&index| index != to).map(|index| (gap(index), index)).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        others.into_iter().map(|(_, index)| index)
    }

    /// The nearest few of the same limb.
    fn neighbours(&self, index: usize, most: usize) -> Vec<usize> {
        let alike = (0..self.clusters.len()).filter(|&other| self.clusters[other].limb == self.clusters[index].limb);
        self.nearest(index, alike).take(most).collect()
    }

    fn cluster(&self, cells: Vec<usize>, limb: usize) -> Cluster {
        let points = self.cells.points_of(&cells);
        let volume = quick(self.kind, &points);
        Cluster { cells, limb, volume, bounds: Aabb::around(points), area: volume.surface_area() }
    }

    fn joined(&self, pair: [usize; 2]) -> Cluster {
        let [a, b] = pair.map(|index| &self.clusters[index]);
        self.cluster([&a.cells[..], &b.cells].concat(), if b.area > a.area { b.limb } else { a.limb })
    }

    /// `cost` is given the two, and their area as one.
    fn cheapest(
        &mut self,
        pairs: Vec<[usize; 2]>,
        cost: impl Fn(&Cluster, &Cluster, f64) -> f64,
    ) -> Option<([usize; 2], f64)> {
        let mut pairs: Vec<_> = pairs.into_iter().map(|[a, b]| [a.min(b), a.max(b)]).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let key = |pair: &[usize; 2]| pair.map(|index| self.clusters[index].key());
        let untried = pairs.par_iter().filter(|pair| !self.joined_areas.contains_key(&key(pair)));
        let areas: Vec<_> = untried.map(|pair| (key(pair), self.joined(*pair).area)).collect();
        self.joined_areas.extend(areas);
        let cost_of =
            |pair @ [a, b]: [usize; 2]| cost(&self.clusters[a], &self.clusters[b], self.joined_areas[&key(&pair)]);
        pairs.into_iter().map(|pair| (pair, cost_of(pair))).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The pair is ascending, and the first keeps its index.
    fn merge(&mut self, pair @ [first, second]: [usize; 2]) {
        self.clusters[first] = self.joined(pair);
        self.clusters.remove(second);
    }

    /// Merges the two that add least area as one. Returns whether there were two of one limb.
    fn merge_cheapest(&mut self) -> bool {
        let all = 0..self.clusters.len();
        let pairs = all.flat_map(|index| self.neighbours(index, 5).into_iter().map(move |other| [index, other]));
        let cheapest = self.cheapest(pairs.collect(), |a, b, joined| joined - a.area - b.area);
        let Some((pair, _)) = cheapest else { return false };
        self.merge(pair);
        self.relax(pair[0]);
        true
    }

    /// Splits the largest, again and again.
    fn split_until(&mut self, count: usize) {
        while self.clusters.len() < count {
            let divisible = self.clusters.iter().enumerate().filter(|(_, cluster)| cluster.cells.len() > 1);
            let Some((index, largest)) = divisible.max_by(|a, b| a.1.area.total_cmp(&b.1.area)) else { return };
            let Some([first, second]) = self.halves(&largest.cells, largest.limb) else { return };
            self.clusters[index] = first;
            self.clusters.push(second);
            self.trade([index, self.clusters.len() - 1]);
        }
    }

    /// The best of some cuts across its axes.
    pub fn halves(&self, cells: &[usize], limb: usize) -> Option<[Cluster; 2]> {
        let axes = principal_axes(&self.cells.points_of(cells));
        let across = |axis: DVec3| {
            let ranked = self.ranked(cells, |cell| self.cells.all[cell].center.dot(axis));
            let step = |at: &usize| ranked[*at].0 - ranked[at - 1].0;
            let widest_gap = (1..ranked.len()).max_by(|a, b| step(a).total_cmp(&step(b)));
            let places = (1..6).map(|sixths| ranked.len() * sixths / 6).chain(widest_gap);
            self.best_cut(&ranked, places.collect(), limb)
        };
        [axes.x_axis, axes.y_axis, axes.z_axis].into_iter().filter_map(across).min_by(by_area)
    }

    fn ranked(&self, cells: &[usize], rank: impl Fn(usize) -> f64) -> Vec<(f64, usize)> {
        let mut ranked: Vec<_> = cells.iter().map(|&cell| (rank(cell), cell)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked
    }

    fn best_cut(&self, ranked: &[(f64, usize)], mut places: Vec<usize>, limb: usize) -> Option<[Cluster; 2]> {
        places.retain(|place| (1..ranked.len()).contains(place));
        places.sort_unstable();
        places.dedup();
        let side = |side: &[(f64, usize)]| self.cluster(side.iter().map(|&(_, cell)| cell).collect(), limb);
        let cuts: Vec<_> = places.par_iter().map(|&place| [side(&ranked[..place]), side(&ranked[place..])]).collect();
        cuts.into_iter().min_by(by_area)
    }

    /// Moves the border between two clusters, if that makes them smaller. Returns whether it did.
    fn trade(&mut self, pair: [usize; 2]) -> bool {
        let [a, b] = pair.map(|index| &self.clusters[index]);
        let shortfall = |cluster: &Cluster, cell: usize| {
            self.cells.all[cell].points.iter().map(|&point| cluster.volume.shortfall(point)).fold(f64::MIN, f64::max)
        };
        let ranked = self.ranked(&[&a.cells[..], &b.cells].concat(), |cell| shortfall(a, cell) - shortfall(b, cell));
        let even = ranked.partition_point(|&(rank, _)| rank < 0.0);
        let shifts = [20, 7, 3]
            .into_iter()
            .flat_map(|part| [even - even.div_ceil(part), even + (ranked.len() - even).div_ceil(part)]);
        let best = self.best_cut(&ranked, shifts.chain([even]).collect(), a.limb);
        let Some([first, second]) = best.filter(|[c, d]| c.area + d.area < (a.area + b.area) * 0.998) else {
            return false;
        };
        self.clusters[pair[0]] = first;
        self.clusters[pair[1]] = second;
        true
    }

    /// Trades with each neighbour that it touches. Returns whether that changed anything.
    fn relax(&mut self, index: usize) -> bool {
        let mut has_changed = false;
        for other in self.neighbours(index, 3) {
            if self.clusters[index].gap_to(&self.clusters[other]) == 0.0 {
                has_changed |= self.trade([index, other]);
            }
        }
        has_changed
    }

    fn relax_all(&mut self) {
        let mut unsettled: Vec<_> = (0..self.clusters.len()).collect();
        for _ in 0..4 {
            unsettled.retain(|&index| self.relax(index));
        }
    }
}

fn by_area(a: &[Cluster; 2], b: &[Cluster; 2]) -> std::cmp::Ordering {
    (a[0].area + a[1].area).total_cmp(&(b[0].area + b[1].area))
}
