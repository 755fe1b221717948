//! Which way triangles should face: as their neighbours do, and out of the solid that they bound.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{Side, Surface};
use crate::geom::{Aabb, ROUNDING, Ray, Sets, Span, TriangleTree};

const NO_SHEET: u32 = u32::MAX;

/// Triangles that hang together by edges which have just two sides.
pub(crate) struct Sheet {
    is_closed: bool,
    /// The sides where it meets itself the wrong way round, as a Möbius strip does. No turning mends that.
    pub twists: Vec<Side>,
    is_inside_out: bool,
    /// It is inside out, or a cavity in one that is.
    needs_turning: bool,
    /// The sheet whose fault that is.
    cause: usize,
    /// Both as if its flipped triangles had been turned.
    volume: f64,
    area: f64,
    bounds: Aabb,
}

pub(crate) struct Winding {
    pub sheets: Vec<Sheet>,
    /// By triangle.
    sheet_numbers: Vec<u32>,
    /// Wound against the larger part of its sheet.
    pub is_flipped: Vec<bool>,
}

impl Winding {
    pub fn of(surface: &Surface) -> Self {
        let count = surface.mesh.triangles.len();
        let mut winding =
            Self { sheets: Vec::new(), sheet_numbers: vec![NO_SHEET; count], is_flipped: vec![false; count] };
        let mut reached = Vec::new();
        for seed in surface.triangles() {
            if winding.sheet_numbers[seed] == NO_SHEET {
                winding.add_sheet(surface, seed, &mut reached);
            }
        }
        winding.open_at_branches(surface);
        winding.find_inside_out(surface);
        winding
    }

    pub fn sheet_number(&self, triangle: usize) -> usize {
        self.sheet_numbers[triangle] as usize
    }

    fn sheet_of(&self, triangle: usize) -> Option<&Sheet> {
        self.sheets.get(self.sheet_number(triangle))
    }

    /// Whether its front is where its back should be, for either reason.
    pub fn faces_wrongly(&self, triangle: usize) -> bool {
        self.is_flipped[triangle] != self.sheet_of(triangle).is_some_and(|sheet| sheet.needs_turning)
    }

    /// The flipped triangles that hang together by edges.
    pub fn flipped_patches(&self, surface: &Surface) -> Vec<Vec<usize>> {
        let flipped: Vec<_> = surface.triangles().filter(|&triangle| self.is_flipped[triangle]).collect();
        let mut sets = Sets::of_singles(if flipped.is_empty() { 0 } else { self.is_flipped.len() });
        for &triangle in &flipped {
            let neighbours =
                Side::all_of(triangle).into_iter().filter_map(|side| surface.twin(side)).map(Side::triangle);
            for other in neighbours.filter(|&other| self.is_flipped[other]) {
                sets.join(triangle as u32, other as u32);
            }
        }
        sets.group(flipped, |&triangle| triangle as u32)
    }

    /// The triangles of each sheet that is inside out, and those of its cavities.
    pub fn inside_out_shells(&self, surface: &Surface) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut shells = std::collections::BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (triangle, sheet) in surface.triangles().filter_map(|triangle| Some((triangle, self.sheet_of(triangle)?))) {
            if sheet.needs_turning {
                let (own, cavities) = shells.entry(sheet.cause).or_default();
                if sheet.is_inside_out { own } else { cavities }.push(triangle);
            }
        }
        shells.into_values().collect()
    }

    fn add_sheet(&mut self, surface: &Surface, seed: usize, reached: &mut Vec<u32>) {
        let (number, origin) = (self.sheets.len(), surface.points(seed)[0]);
        let (mut is_closed, mut twists, mut bounds) = (true, Vec::new(), Aabb::EMPTY);
        // Of the triangles that are wound as the seed is, and of the others.
        let (mut areas, mut volumes) = ([0.0; 2], [0.0; 2]);
        self.sheet_numbers[seed] = number as u32;
        reached.clear();
        let mut waiting = vec![seed];
        while let Some(triangle) = waiting.pop() {
            let (is_flipped, points @ [a, b, c]) = (self.is_flipped[triangle], surface.points(triangle));
            let doubled = (b - a).cross(c - a);
            areas[usize::from(is_flipped)] += doubled.length() / 2.0;
            volumes[usize::from(is_flipped)] += doubled.dot(a - origin) / 6.0;
            bounds = bounds.union(Aabb::around(points));
            reached.push(triangle as u32);
            for side in Side::all_of(triangle) {
                is_closed &= !surface.is_boundary(side);
                let Some(twin) = surface.twin(side) else { continue };
                let (other, as_needed) = (twin.triangle(), is_flipped != surface.run_the_same_way(side, twin));
                if self.sheet_numbers[other] == NO_SHEET {
                    self.sheet_numbers[other] = number as u32;
                    self.is_flipped[other] = as_needed;
                    waiting.push(other);
                } else if self.is_flipped[other] != as_needed {
                    twists.push(side);
                }
            }
        }
        let is_seed_flipped = areas[1] > areas[0] * (1.0 + ROUNDING);
        if is_seed_flipped || !twists.is_empty() {
            for &triangle in reached.iter() {
                self.is_flipped[triangle as usize] = twists.is_empty() && !self.is_flipped[triangle as usize];
            }
        }
        if !twists.is_empty() {
            // The search met itself at some place of its own, and the user should see those of the file.
            let sides = reached.iter().flat_map(|&triangle| Side::all_of(triangle as usize));
            twists = sides
                .filter(|&side| surface.twin(side).is_some_and(|twin| surface.run_the_same_way(side, twin)))
                .collect();
        }
        self.sheets.push(Sheet {
            is_closed: is_closed && twists.is_empty(),
            twists,
            is_inside_out: false,
            needs_turning: false,
            cause: number,
            volume: (volumes[0] - volumes[1]) * if is_seed_flipped { -1.0 } else { 1.0 },
            area: areas[0] + areas[1],
            bounds,
        });
    }

    /// At an edge with more than two sides, a sheet is closed only if its own come in pairs.
    fn open_at_branches(&mut self, surface: &Surface) {
        for first in surface.nonmanifold_edges() {
            let mut balances = FxHashMap::<_, i64>::default();
            for side in surface.ring(first) {
                let runs_along = surface.run_the_same_way(side, first) != self.is_flipped[side.triangle()];
                *balances.entry(self.sheet_number(side.triangle())).or_default() += if runs_along { 1 } else { -1 };
            }
            for (sheet, balance) in balances {
                self.sheets[sheet].is_closed &= balance == 0;
            }
        }
    }

    /// From the largest sheet to the smallest, so that each is judged within what its surroundings will be.
    fn find_inside_out(&mut self, surface: &Surface) {
        let is_solid =
            |sheet: &Sheet| sheet.is_closed && sheet.volume.abs() > sheet.area * sheet.bounds.radius() * 1e-9;
        let mut solids: Vec<_> = (0..self.sheets.len()).filter(|&sheet| is_solid(&self.sheets[sheet])).collect();
        if solids.iter().all(|&sheet| self.sheets[sheet].volume > 0.0) {
            return;
        }
        solids.sort_by(|&a, &b| self.sheets[b].volume.abs().total_cmp(&self.sheets[a].volume.abs()));
        let tree =
            (self.sheets.len() > 1).then(|| TriangleTree::build(&surface.mesh.positions, &surface.mesh.triangles));
        let outermost = self.outermost_corners(surface);
        for number in solids {
            let around =
                tree.as_ref().map(|tree| self.sheets_around(tree, number, outermost[number])).unwrap_or_default();
            let turned = around.iter().map(|&(sheet, _)| &self.sheets[sheet]).find(|sheet| sheet.needs_turning);
            let cause = turned.map(|sheet| sheet.cause);
            let depth_now: i64 = around.iter().map(|&(_, facing)| facing).sum();
            let depth_after: i64 = around
                .iter()
                .map(|&(sheet, facing)| if self.sheets[sheet].needs_turning { -facing } else { facing })
                .sum();
            let sheet = &mut self.sheets[number];
            sheet.is_inside_out = sheet.volume < 0.0 && depth_after <= 0;
            let is_cavity_of_turned = sheet.volume > 0.0 && depth_now < 0 && depth_after > 0;
            sheet.needs_turning = sheet.is_inside_out || is_cavity_of_turned;
            sheet.cause = cause.filter(|_| is_cavity_of_turned).unwrap_or(number);
        }
    }

    /// For each sheet, its farthest corner along each of [`OUTWARD`].
    fn outermost_corners(&self, surface: &Surface) -> Vec<[DVec3; 6]> {
        let mut corners: Vec<_> =
            self.sheets.iter().map(|sheet| OUTWARD.map(|way| sheet.bounds.center() - way * 1e300)).collect();
        for triangle in surface.triangles() {
            for (farthest, way) in corners[self.sheet_number(triangle)].iter_mut().zip(OUTWARD) {
                for point in surface.points(triangle) {
                    if point.dot(way) > farthest.dot(way) {
                        *farthest = point;
                    }
                }
            }
        }
        corners
    }

    /// The sheets that hold all of this one, each with 1 if it faces outward and −1 if inward. One ray may leave through
    /// a hole.
    fn sheets_around(&self, tree: &TriangleTree, number: usize, corners: [DVec3; 6]) -> Vec<(usize, i64)> {
        let (mut exits, bounds) = (std::collections::BTreeMap::<_, [i64; 6]>::new(), self.sheets[number].bounds);
        let ray = |index: usize| (Ray { origin: corners[index], direction: OUTWARD[index] }, Span::AHEAD);
        tree.cast(OUTWARD.len(), ray, |index, triangle, [a, b, c], crossing| {
            let (triangle, sheet) = (triangle as usize, self.sheet_number(triangle as usize));
            let has_room = self.sheet_of(triangle).is_some_and(|other| other.bounds.union(bounds) == other.bounds);
            if sheet != number && has_room && crossing.owned && crossing.distance > 0.0 {
                let leaves = ((b - a).cross(c - a).dot(OUTWARD[index]) > 0.0) != self.is_flipped[triangle];
                exits.entry(sheet).or_default()[index] += if leaves { 1 } else { -1 };
            }
            f64::INFINITY
        });
        let votes = exits.into_iter().map(|(sheet, counts)| (sheet, counts.map(i64::signum).iter().sum::<i64>()));
        votes.filter(|(_, votes)| votes.abs() >= 5).map(|(sheet, votes)| (sheet, votes.signum())).collect()
    }
}

const OUTWARD: [DVec3; 6] = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
