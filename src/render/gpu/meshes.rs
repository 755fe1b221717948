//! The meshes that are on the GPU: just those of the stage, with the tangents that its materials need.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Gpu;
use super::allowance::Allowance;
use super::mesh::{GpuMesh, QUICK};
use crate::render::batches::Batches;
use crate::render::tangents::Basis;
use crate::render::{Frame, RenderError, Shading};
use crate::scene::{AnyTable, Material, Table};
use crate::world::{Instance, PlacedMesh, Stage};

#[derive(Default)]
pub(crate) struct Meshes {
    by_key: FxHashMap<u64, GpuMesh>,
    /// The layout whose meshes are all there.
    complete_for: Option<u64>,
    /// The layout and the materials that have all their tangents.
    tangents_for: Option<(u64, Table<Material>)>,
}

impl Meshes {
    /// Has the tangents made that the frame's materials need, and returns whether all are there. Those of a large mesh
    /// are made on other threads, and only while things rest, since each step of an edit makes another mesh.
    pub fn provide_tangents(&mut self, frame: &Frame, batches: &Batches, patient: bool) -> bool {
        let (stage, materials) = (&frame.stage, &frame.stage.scene.materials);
        let is_known = |(layout, known): &(u64, Table<Material>)| {
            (*layout, known.identity()) == (stage.layout, materials.identity())
        };
        if self.tangents_for.as_ref().is_some_and(is_known)
            || !matches!(frame.look.shading, Shading::Lit | Shading::MappedNormals)
        {
            return true;
        }
        let mut wanted: FxHashMap<u64, (&PlacedMesh, Vec<_>)> = FxHashMap::default();
        for Instance { placed, model, .. } in batches.firsts.iter().map(|&first| &stage.instances[first]) {
            let own = (0..model.materials.len())
                .filter_map(|slot| Some((slot, Basis::of(stage.material(model, slot as u32))?)));
            for (slot, basis) in own.filter(|_| !placed.normals.is_empty() && !placed.triangles.is_empty()) {
                let bases = &mut wanted.entry(placed.key).or_insert((placed, Vec::new())).1;
                bases.resize(bases.len().max(slot + 1), None);
                bases[slot].get_or_insert(basis);
            }
        }
        for (&key, (placed, bases)) in &wanted {
            let mesh = self.by_key.entry(key).or_insert_with(|| GpuMesh::new(&placed.mesh));
            if patient || !frame.moving || placed.triangles.len() < QUICK {
                mesh.start_tangents(placed, bases);
            }
        }
        let mut are_there = true;
        for (key, (placed, bases)) in wanted {
            let Some(mesh) = self.by_key.get_mut(&key) else { continue };
            if mesh.take_tangents(placed, patient) {
                self.complete_for = None;
            }
            are_there &= mesh.has_tangents(&bases);
        }
        self.tangents_for = are_there.then(|| (stage.layout, materials.clone()));
        are_there
    }

    /// Drops what the stage doesn't use and uploads what it lacks, until the allowance is spent.
    /// Returns whether all is there.
    pub fn provide(&mut self, gpu: &Gpu, stage: &Stage, allowance: &mut Allowance) -> Result<bool, RenderError> {
        if self.complete_for != Some(stage.layout) {
            self.complete_for = None;
            let wanted: FxHashSet<_> = stage.meshes.iter().map(|placed| placed.key).collect();
            self.by_key.retain(|key, _| wanted.contains(key));
            for placed in stage.meshes.iter() {
                if !self
                    .by_key
                    .entry(placed.key)
                    .or_insert_with(|| GpuMesh::new(&placed.mesh))
                    .upload(gpu, allowance)?
                {
                    return Ok(false);
                }
            }
            self.complete_for = Some(stage.layout);
        }
        // All at once, whatever the allowance: half a pose is no picture.
        for placed in stage.deformed_meshes() {
            self.get(placed)?.take_pose(gpu, placed);
        }
        Ok(true)
    }

    pub fn get(&mut self, placed: &PlacedMesh) -> Result<&mut GpuMesh, RenderError> {
        self.by_key.get_mut(&placed.key).ok_or_else(|| "a mesh was drawn before it was uploaded".into())
    }
}
