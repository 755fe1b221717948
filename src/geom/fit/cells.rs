//! Boils any number of triangles down to some hundred cells of a grid, each known by its outermost points.

use glam::{DVec3, IVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Piece;
use crate::geom::Aabb;

/// About how many cells a fit works with.
const CELLS: usize = 900;
/// Of a cube: its faces, edges and corners, one of each opposite pair.
#[rustfmt::skip]
const DIRECTIONS: [[f64; 3]; 13] = [
    [1., 0., 0.], [0., 1., 0.], [0., 0., 1.],
    [1., 1., 0.], [1., -1., 0.], [1., 0., 1.], [1., 0., -1.], [0., 1., 1.], [0., 1., -1.],
    [1., 1., 1.], [1., 1., -1.], [1., -1., 1.], [1., -1., -1.],
];

pub(super) struct Cell {
    pub limb: usize,
    pub points: Vec<DVec3>,
    pub center: DVec3,
}

/// A limb, and a place in the grid.
type Key = (usize, IVec3);

#[derive(Clone, Copy)]
struct Grid {
    origin: DVec3,
    step: f64,
    /// Pieces are halved until no side is longer.
    longest_side: f64,
}

impl Grid {
    /// Gives the corners from the origin.
    fn cut(&self, pieces: impl Iterator<Item = Piece>, mut visit: impl FnMut(Key, [DVec3; 3])) {
        let mut waiting = Vec::new();
        for (corners, limb) in pieces {
            waiting.push(corners.map(|corner| corner - self.origin));
            while let Some(corners @ [a, b, c]) = waiting.pop() {
                let sides = DVec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a));
                if sides.max_element() <= self.longest_side * self.longest_side {
                    visit((limb, ((a + b + c) / (3.0 * self.step)).floor().as_ivec3()), corners);
                    continue;
                }
                let [from, to, apex] = [0, 1, 2].map(|turn| corners[(sides.max_position() + turn) % 3]);
                let middle = from.midpoint(to);
                // The halves of a line are lines.
                let apexes = if apex == from || apex == to { [middle; 2] } else { [apex; 2] };
                waiting.extend([[from, middle, apexes[0]], [middle, to, apexes[1]]]);
            }
        }
    }

    /// The finest for which a sample of the pieces fills no more than about so many cells.
    fn for_cells(pieces: impl Iterator<Item = Piece> + Clone, count: usize, bounds: &Aabb, cells: usize) -> Self {
        let of_step = |step: f64| Self { origin: bounds.center(), step, longest_side: step };
        let sample: Vec<_> = pieces.clone().step_by(count / 5000 + 1).collect();
        let finest = bounds.size().max_element().max(f64::MIN_POSITIVE * 1e3) / 128.0;
        let mut step = finest * 16.0;
        for _ in 0..2 {
            let mut filled = FxHashSet::default();
            of_step(step).cut(sample.iter().copied(), |key, _| _ = filled.insert(key));
            step = (step * (filled.len() as f64 / cells as f64).sqrt().max(0.3)).max(finest);
        }
        // A mesh of nothing but long slivers would fall into too many pieces.
        let squares = pieces.map(|([a, b, c], _)| a.distance_squared(b).max(a.distance_squared(c)));
        let affordable = (squares.sum::<f64>() / (count + 200_000) as f64).sqrt();
        Self { longest_side: step.max(affordable), ..of_step(step) }
    }
}

pub(super) struct Cells {
    pub all: Vec<Cell>,
    /// What points and bounds are measured from.
    pub origin: DVec3,
    pub bounds: Aabb,
    grid: Grid,
    indices: FxHashMap<Key, usize>,
}

/// The points that lie farthest each way along each direction, and how far.
struct Outermost([[(f64, DVec3); 2]; DIRECTIONS.len()]);

impl Outermost {
    const NONE: Self = Self([[(f64::INFINITY, DVec3::ZERO), (f64::NEG_INFINITY, DVec3::ZERO)]; DIRECTIONS.len()]);

    fn add(&mut self, point: DVec3) {
        for ([low, high], direction) in self.0.iter_mut().zip(DIRECTIONS) {
            let height = point.dot(direction.into());
            if height < low.0 {
                *low = (height, point);
            }
            if height > high.0 {
                *high = (height, point);
            }
        }
    }

    fn into_cell(self, limb: usize) -> Cell {
        let mut points = Vec::new();
        for &(_, point) in self.0.as_flattened() {
            if !points.contains(&point) {
                points.push(point);
            }
        }
        Cell { limb, center: Aabb::around(points.iter().copied()).center(), points }
    }
}

impl Cells {
    /// `None` if there are no pieces.
    pub fn of(pieces: impl Iterator<Item = Piece> + Clone, limbs: usize) -> Option<Self> {
        let (count, bounds) = pieces
            .clone()
            .fold((0, Aabb::EMPTY), |(count, bounds), (corners, _)| (count + 1, bounds.union(Aabb::around(corners))));
        let grid = Grid::for_cells(pieces.clone(), count, &bounds.non_empty()?, CELLS + 2 * limbs);
        let (mut indices, mut outermost) = (FxHashMap::default(), Vec::new());
        grid.cut(pieces, |key, corners| {
            let index = *indices.entry(key).or_insert(outermost.len());
            if index == outermost.len() {
                outermost.push((key.0, Outermost::NONE));
            }
            for corner in corners {
                outermost[index].1.add(corner);
            }
        });
        let all = outermost.into_iter().map(|(limb, points)| points.into_cell(limb)).collect();
        let bounds = Aabb { min: bounds.min - grid.origin, max: bounds.max - grid.origin };
        Some(Self { all, origin: grid.origin, bounds, grid, indices })
    }

    /// Cuts the same pieces again, and gives each cutting with its cell.
    pub fn sort_in(&self, pieces: impl Iterator<Item = Piece>, mut visit: impl FnMut(usize, [DVec3; 3])) {
        self.grid.cut(pieces, |key, corners| visit(self.indices[&key], corners));
    }

    pub fn points_of(&self, cells: &[usize]) -> Vec<DVec3> {
        cells.iter().flat_map(|&cell| &self.all[cell].points).copied().collect()
    }
}
