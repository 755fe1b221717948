//! The outlines of the selection and the hover. They come from a mask, so that neither draws the scene again.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

use super::Targets;
use crate::pick::Selection;
use crate::render::gpu::attributes::InstanceList;
use crate::render::gpu::cloud::Vertices;
use crate::render::gpu::programs::{Shader, Uniform};
use crate::render::gpu::target::{INDICES, Target};
use crate::render::gpu::{Blend, Depth};
use crate::render::projection::Projection;
use crate::render::{Frame, RenderError, Resources};
use crate::world::Instance;

/// Whole nodes are found in the picture by their indices. Only a selection up to this size is drawn again, to outline
/// the part of it that is hidden.
const MOST_REDRAWN_ELEMENTS: usize = 120_000;
const MOST_REDRAWN_INSTANCES: usize = 64;
/// Each costs a draw of its own.
const MOST_NODES_WITH_PARTS: usize = 10_000;
/// The width of the texture of flags, as `flagged.frag` has it.
const FLAGS_WIDTH: usize = 4096;

#[derive(Default)]
pub(in crate::render) struct Outlines {
    mask: Option<Target>,
    /// The selection and the hover that the mask holds.
    marked: [Option<Arc<Selection>>; 2],
    /// Whether there is anything to add to the picture.
    is_shown: bool,
    outlined: Option<Target>,
    is_current: bool,
}

impl Outlines {
    /// Once the scene has been drawn again.
    pub fn forget(&mut self) {
        self.marked = [None, None];
        self.is_current = false;
    }

    pub fn picture(&self) -> Option<&Target> {
        self.outlined.as_ref().filter(|_| self.is_shown)
    }

    /// `smooths` also takes the steps out of the picture's edges.
    pub fn update(
        &mut self,
        resources: &mut Resources,
        frame: &Frame,
        targets: &Targets,
        smooths: bool,
    ) -> Result<(), RenderError> {
        let (selections, size) = ([&frame.selection, &frame.hover], targets.scene.size);
        let has_outlines = selections.iter().any(|selection| !selection.is_empty());
        for (index, selection) in selections.into_iter().enumerate() {
            let is_same =
                |before: &Arc<Selection>| Arc::ptr_eq(before, selection) || (before.is_empty() && selection.is_empty());
            if self.marked[index].as_ref().is_some_and(is_same) {
                continue;
            }
            if !has_outlines {
                // The mask is left as it is, and cleared when it is next read.
                self.is_current &= self.marked[index].take().is_none();
                continue;
            }
            let mask = Target::sized(&mut self.mask, &resources.gpu, size, &[glow::RGBA8])?;
            mask.clear(&resources.gpu, [0, 0, 1, 1].map(|owner| owner == index));
            if !selection.is_empty() {
                mark(resources, frame, selection, &targets.scene)?;
            }
            resources.gpu.settle();
            self.marked[index] = Some(selection.clone());
            self.is_current = false;
        }
        self.is_shown = has_outlines || smooths;
        if !self.is_shown || std::mem::replace(&mut self.is_current, true) {
            return Ok(());
        }
        let gpu = &resources.gpu;
        let outlined = Target::sized(&mut self.outlined, gpu, size, &[glow::RGBA8])?;
        outlined.copy_from(gpu, &targets.toned);
        let program = resources.programs.activate(
            gpu,
            Shader::Outlines,
            [("OUTLINES", has_outlines), ("SMOOTH_EDGES", smooths)],
        )?;
        program.set("accent", Uniform::Three(frame.look.accent));
        program.set("fills", Uniform::Two(Vec2::new(fill_of(&frame.selection), fill_of(&frame.hover) * 0.6)));
        program.set("line_width", Uniform::Two((1.5 * frame.view.scale / frame.view.camera().size).as_vec2()));
        program.bind("scene", &targets.toned.textures[0], None);
        if let Some(mask) = &self.mask {
            program.bind("mask", &mask.textures[0], None);
        }
        gpu.cover_part(outlined.pixels_of(super::covered(frame)));
        gpu.settle();
        Ok(())
    }
}

/// How strongly the inside is tinted.
fn fill_of(selection: &Selection) -> f32 {
    match selection.parts().values().next() {
        None => 0.05,
        // So many points cover an area, whose shape should still show.
        Some(parts) if parts.vertices.len() > 500 => 0.5,
        Some(parts) if parts.polygons.is_empty() => 1.0,
        Some(_) => 0.4,
    }
}

/// Three short lines at each, in the mesh's own space.
fn box_corners(instance: &Instance) -> Vec<Vec3> {
    let bounds = instance.mesh().bounds;
    let arm = DVec3::splat(0.08 * bounds.size().max_element()).min(0.5 * bounds.size());
    let lines =
        |corner: DVec3| DVec3::AXES.map(|axis| [corner, corner + axis * arm.copysign(bounds.center() - corner)]);
    bounds.corners().into_iter().flat_map(lines).flatten().map(|end| end.as_vec3()).collect()
}

/// Draws a selection into two channels of the mask: where it shows, and where it is at all.
fn mark(resources: &mut Resources, frame: &Frame, selection: &Selection, scene: &Target) -> Result<(), RenderError> {
    let (stage, projection) = (&*frame.stage, Projection::new(frame));
    let pixel_scale = super::pixel_scale(frame, scene);
    let nodes = stage.scene.subtrees(&stage.scene.topmost(selection.nodes())).flat_map(|(id, _)| stage.range_of(id));
    // An outline around each of a cloud's points would hide it, so it gets the corners of its box.
    let (clouds, whole): (Vec<_>, Vec<_>) = nodes.partition(|&index| stage.instances[index].mesh().is_cloud());
    let Resources { gpu, programs, meshes, .. } = resources;
    let point_size = f64::from(frame.look.points.size.max(3)) + 1.0;
    if !whole.is_empty() {
        let mut flags = vec![0_u8; (stage.instances.len() + 1).next_multiple_of(FLAGS_WIDTH)];
        for &index in &whole {
            flags[index + 1] = u8::MAX;
        }
        let flags = gpu.texture(glow::R8, [FLAGS_WIDTH as u32, (flags.len() / FLAGS_WIDTH) as u32], Some(&flags))?;
        let program = programs.activate(gpu, Shader::Flagged, [scene.sampling()])?;
        program.bind("instance_indices", &scene.textures[INDICES], None);
        program.bind("flags", &flags, None);
        gpu.cover_screen(Blend::Replace, Depth::Ignore);
    }
    let program =
        programs.activate(gpu, Shader::Highlight, projection.depth_features().into_iter().chain([scene.sampling()]))?;
    projection.set_uniforms(program);
    program.set("point_size", Uniform::Float((point_size * pixel_scale) as f32));
    program.bind("scene_depth", scene.depth(), None);
    gpu.begin_meshes(true);
    gpu.set_modes(Blend::Brightest, Depth::Ignore, None);
    // With no indices it draws all of the mesh.
    let mut mark = |instance: &Instance, listed: Option<(u32, &[u32])>| -> Result<(), RenderError> {
        let mesh = meshes.get(&instance.placed)?;
        let placement = InstanceList::Placed(gpu.buffer(&[projection.placement(instance, 0)])?);
        program.set("mesh_center", Uniform::Three(mesh.center));
        // Where a whole node shows is known already.
        program.set(
            "reach",
            Uniform::Int(listed.map_or(0, |(mode, _)| {
                if mode == glow::POINTS { ((point_size - 1.0) * pixel_scale) as i32 + 1 } else { 1 }
            })),
        );
        match listed {
            Some((mode, indices)) if mesh.cloud.is_some() => {
                let step = indices.len().div_ceil(gpu.affordable().min(1 << 21) * if frame.moving { 1 } else { 4 });
                let listed =
                    indices.iter().step_by(step.max(1)).map(|&vertex| instance.mesh().positions[vertex as usize]);
                let positions = if mode == glow::LINES { box_corners(instance) } else { listed.collect() };
                Vertices::at(gpu, &positions)?.draw_all(gpu, mode, (&placement, 0..1));
            }
            Some((mode, indices)) => {
                mesh.draw(gpu, mode, (&gpu.buffer(indices)?, 0..indices.len()), (&placement, 0..1), false)
            }
            None => {
                for (part, indices) in mesh.parts.iter().filter_map(|part| Some((part, mesh.indices(part)?))) {
                    mesh.draw(gpu, part.mode, indices, (&placement, 0..1), false);
                }
            }
        }
        Ok(())
    };
    let shown = whole.iter().map(|&index| &stage.instances[index]).filter(|instance| !instance.hidden);
    if whole.len() <= MOST_REDRAWN_INSTANCES
        && shown.clone().map(|instance| instance.mesh().element_count()).sum::<usize>() <= MOST_REDRAWN_ELEMENTS
    {
        shown.clone().try_for_each(|instance| mark(instance, None))?;
    }
    for cloud in
        clouds.into_iter().map(|index| &stage.instances[index]).filter(|own| !own.hidden).take(MOST_NODES_WITH_PARTS)
    {
        mark(cloud, Some((glow::LINES, &[])))?;
    }
    for (&node, parts) in selection.parts().iter().take(MOST_NODES_WITH_PARTS) {
        for instance in stage.instances_of(node).filter(|instance| !instance.hidden).take(1000) {
            let mesh = instance.mesh();
            let triangles: Vec<_> = parts
                .polygons
                .iter()
                .flat_map(|&polygon| &mesh.triangles[mesh.triangles_of(polygon)])
                .copied()
                .collect();
            let lists = [
                (glow::TRIANGLES, triangles.as_flattened()),
                (glow::LINES, parts.edges.as_flattened()),
                (glow::POINTS, &parts.vertices),
            ];
            // The driver would read out of bounds for an index that is not this mesh's.
            let is_sound = |indices: &[u32]| {
                !indices.is_empty() && indices.iter().all(|&index| (index as usize) < mesh.positions.len())
            };
            lists
                .into_iter()
                .filter(|(_, indices)| is_sound(indices))
                .try_for_each(|listed| mark(instance, Some(listed)))?;
        }
    }
    Ok(())
}
