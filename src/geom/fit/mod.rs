//! Fits a few volumes around many triangles.
//!
//! The triangles are cut small and gathered in the cells of a grid. The cells are then split into about twice as many
//! clusters as are wanted, and merged back, which undoes cuts that turned out badly. What is kept low is the surface area
//! of the clusters' volumes, since that decides how many rays they take. Last, each volume grows to hold its triangles.

mod cells;
mod clusters;
mod single;
#[cfg(test)]
mod tests;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::{Aabb, Sphere, Volume, VolumeKind, probe};
use cells::Cells;
use clusters::{Cluster, Clustering};

/// No fit makes more.
pub(crate) const MOST_FITTED: usize = 128;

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
    let mut clustering = Clustering::of_limbs(&cells, kind, parents, count);
    clustering
        .split_until(2 * count - clustering.clusters.len() + if count > clustering.clusters.len() { 2 } else { 0 });
    while clustering.clusters.len() > count && clustering.merge_cheapest(f64::INFINITY) {}
    clustering.relax_all();
    // Volumes overlap, so a smaller sum of areas needn't take fewer rays. Of those that take as few, fewer are better.
    let (mut best, mut least) = (clustering.clusters.clone(), rays_taken(&clustering.clusters, &cells.bounds));
    while clustering.merge_cheapest(0.0) {
        let taken = rays_taken(&clustering.clusters, &cells.bounds);
        if taken <= least + least / 200 {
            (best, least) = (clustering.clusters.clone(), least.min(taken));
        }
    }
    let polish = |cluster: &Cluster| single::tightest(kind, &cells.points_of(&cluster.cells));
    let volumes = holding(best.par_iter().map(polish).collect(), &best, &cells, pieces);
    best.iter().zip(volumes).map(|(cluster, volume)| (cluster.limb, volume.moved(cells.origin))).collect()
}

fn rays_taken(clusters: &[Cluster], bounds: &Aabb) -> usize {
    let solids: Vec<_> = clusters.iter().map(|cluster| cluster.volume.placed(&DAffine3::IDENTITY)).collect();
    let around = Sphere { center: bounds.center(), radius: bounds.radius() * 1.2 };
    let rays = (0..6000).into_par_iter().with_min_len(1000).map(|index| probe(&around, index));
    rays.filter(|ray| solids.iter().any(|solid| solid.span(ray).is_some())).count()
}

/// A cell knows only its outermost points, so the others may stick out a little.
fn holding(
    volumes: Vec<Volume>,
    clusters: &[Cluster],
    cells: &Cells,
    pieces: impl Iterator<Item = Piece>,
) -> Vec<Volume> {
    let mut owners = vec![0; cells.all.len()];
    for (index, cluster) in clusters.iter().enumerate() {
        for &cell in &cluster.cells {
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
