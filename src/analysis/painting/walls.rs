//! Colours meshes by the thickness of their walls.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Colored, Painting, ramp, with_colors};
use crate::analysis::Report;
use crate::scene::{Color, Mesh, MeshData, NO_VALUE, SceneData, color_from_linear, linear_from_bytes, memory};

/// In a mesh of more, triangles are too small to be worth vertices of their own.
const MOST_FLAT_TRIANGLES: usize = 200_000;
/// Each scale of a mesh needs colours of its own. Past so many triangles, further nodes go without.
const MOST_TRIANGLES: usize = 20_000_000;

pub(crate) struct WallColors {
    /// The thicknesses at the two ends of the ramp.
    pub range: [f64; 2],
    nodes: Vec<Colored>,
}

impl WallColors {
    /// With a least wall, all that is thinner is red.
    pub fn of(report: &Report, scene: &SceneData, min_wall: Option<f64>) -> Self {
        let range @ [low, high] =
            min_wall.filter(|&least| least > 0.0).map_or_else(|| usual_range(report), |least| [least, 4.0 * least]);
        let (ramp, none) = (ramp(), color_from_linear(linear_from_bytes(NO_VALUE).extend(1.0)));
        let (mut made, mut nodes, mut spent) = (FxHashMap::default(), Vec::new(), 0);
        for (node, thicknesses, scale) in &report.walls {
            let Some(mesh) = scene.node(*node).and_then(|node| node.mesh()) else { continue };
            let color = |thickness: f32| {
                if thickness.is_finite() { ramp((f64::from(thickness) * scale - low) / (high - low)) } else { none }
            };
            let colored = made.entry((Arc::as_ptr(thicknesses), (*scale as f32).to_bits())).or_insert_with(|| {
                spent += mesh.triangles.len();
                (spent <= MOST_TRIANGLES && memory::ensure(mesh.element_count() * 200).is_ok())
                    .then(|| by_triangle(mesh, thicknesses, color))
            });
            nodes.extend(colored.clone().map(|colored| Colored { node: *node, original: mesh.id, mesh: colored }));
        }
        Self { range, nodes }
    }
}

/// That of nine in ten triangles.
fn usual_range(report: &Report) -> [f64; 2] {
    let step = report.walls.iter().map(|(_, all, _)| all.len()).sum::<usize>() / 100_000 + 1;
    let scaled = report.walls.iter().flat_map(|(_, all, scale)| all.iter().map(move |&own| f64::from(own) * scale));
    let mut sample: Vec<_> = scaled.step_by(step).filter(|thickness| thickness.is_finite()).collect();
    sample.sort_by(f64::total_cmp);
    let [low, high] =
        [sample.len() / 20, sample.len() * 19 / 20].map(|place| sample.get(place).copied().unwrap_or(0.5));
    if high > 1.2 * low { [low, high] } else { [0.0, 2.0 * high] }
}

/// The mesh's own vertices keep their indices, which a selection goes by.
fn by_triangle(mesh: &Mesh, thicknesses: &[f32], color: impl Fn(f32) -> Color) -> Arc<Mesh> {
    let mut thinnest = vec![f32::INFINITY; mesh.positions.len()];
    if mesh.triangles.len() > MOST_FLAT_TRIANGLES {
        for (&corner, &thickness) in mesh
            .triangles
            .iter()
            .zip(thicknesses)
            .flat_map(|(corners, own)| corners.iter().map(move |corner| (corner, own)))
        {
            thinnest[corner as usize] = thinnest[corner as usize].min(thickness);
        }
        return with_colors(mesh, thinnest.into_iter().map(color).collect());
    }
    let (mut data, first) = (MeshData::clone(mesh), mesh.positions.len() as u32);
    data.gather_vertices(&Vec::from_iter((0..first).chain(mesh.triangles.as_flattened().iter().copied())));
    data.triangles = (first..).step_by(3).take(mesh.triangles.len()).map(|at| [at, at + 1, at + 2]).collect();
    data.colors = thinnest.into_iter().chain(thicknesses.iter().flat_map(|&own| [own; 3])).map(color).collect();
    Arc::new(Mesh::new(data))
}

impl Painting {
    pub fn walls(&mut self, colors: &WallColors) {
        self.shows_walls = true;
        for colored in &colors.nodes {
            self.color(colored);
        }
    }
}
