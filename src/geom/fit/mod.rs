//! Fits a few volumes around many triangles.
//!
//! The triangles are cut small and gathered in the cells of a grid. The cells are then split into more clusters than
//! are wanted, and merged back, which undoes cuts that turned out badly. What is kept low is the surface area of the
//! clusters' volumes, since that decides how many rays they take. A search improves on that, and last each volume grows to
//! hold its triangles.

mod cells;
mod clusters;
mod search;
mod single;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::{Volume, VolumeKind};
use cells::Cells;
use clusters::Clustering;
use search::{Part, Search};

/// No fit makes more.
pub(crate) const MOST_FITTED: usize = 128;
const FEW: usize = 6;

/// A triangle, and the limb that it moves with. A line or a point has corners that coincide.
pub(crate) type Piece = ([DVec3; 3], usize);

/// At most `count` volumes that hold all the pieces, each with its limb. `parents` has the limb that each hangs on; what
/// is rigid has one limb. The same input always gives the same volumes.
pub(crate) fn fit(
    pieces: impl Iterator<Item = Piece> + Clone,
    parents: &[Option<usize>],
    kind: VolumeKind,
    count: usize,
) -> Vec<(usize, Volume)> {
    let Some(cells) = Cells::of(pieces.clone(), parents.len()) else { return Vec::new() };
    let count = count.clamp(1, MOST_FITTED);
    // Merging suits limbs, but on a plate one cluster swallows the rest. On a plump shape's shell many small volumes take
    // more rays than a few large ones, which can be split later.
    let overshoots = if count <= 16 { &[0, 1, 2, 3, 5][..] } else { &[0, 3] };
    let few = (count > FEW && parents.len() == 1).then_some((FEW, 3));
    let ways: Vec<_> = overshoots.iter().map(|&overshoot| (count, overshoot)).chain(few).collect();
    let starts: Vec<_> = ways.into_par_iter().map(|way| Clustering::of(&cells, kind, parents, way)).collect();
    let parts = Search::new(&cells, &starts[0]).run(&starts, count);
    let volumes = holding(&parts, &cells, pieces);
    parts.iter().zip(volumes).map(|(part, volume)| (part.limb, volume.moved(cells.origin))).collect()
}

/// A cell knows only its outermost points, so the others may stick out a little.
fn holding(parts: &[Arc<Part>], cells: &Cells, pieces: impl Iterator<Item = Piece>) -> Vec<Volume> {
    let volumes: Vec<_> = parts.iter().map(|part| part.volume).collect();
    let mut owners = vec![0; cells.all.len()];
    for (index, part) in parts.iter().enumerate() {
        for &cell in &part.cells {
            owners[cell] = index;
        }
    }
    let mut shortfalls = vec![0.0_f64; volumes.len()];
    cells.sort_in(pieces, |cell, corners| {
        let owner = owners[cell];
        for corner in corners {
            shortfalls[owner] = shortfalls[owner].max(volumes[owner].shortfall(corner));
        }
    });
    // Vertices are rounded to f32 when they are skinned or saved.
    let margin = cells.bounds.radius() * 1e-6 + cells.origin.abs().max_element() * 1e-14;
    volumes.into_iter().zip(shortfalls).map(|(volume, shortfall)| volume.grown(shortfall + margin)).collect()
}
