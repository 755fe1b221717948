//! Draws a selection into two channels of the outline mask: where it shows, and where it is at all.

use super::gpu::{Blend, Depth};
use super::programs::{Pass, Uniform};
use super::projection::Projection;
use super::target::Target;
use super::{Frame, RenderError, Resources};
use crate::pick::Selection;
use crate::world::Instance;

/// Whole nodes are found in the picture by their indices. Only a selection up to this size is drawn again, to outline
/// the part of it that is hidden.
const MOST_REDRAWN_ELEMENTS: usize = 120_000;
const MOST_REDRAWN_INSTANCES: usize = 64;
/// Each costs a draw of its own.
const MOST_NODES_WITH_PARTS: usize = 10_000;
/// The width of the texture of flags, as `flagged.frag` has it.
const FLAGS_WIDTH: usize = 4096;

/// How strongly the inside is tinted.
pub(super) fn fill_of(selection: &Selection) -> f32 {
    match selection.parts().values().next() {
        None => 0.05,
        Some(parts) if parts.polygons.is_empty() => 1.0,
        Some(_) => 0.4,
    }
}

pub(super) fn draw(
    resources: &mut Resources,
    frame: &Frame,
    selection: &Selection,
    scene: &Target,
) -> Result<(), RenderError> {
    let (stage, projection) = (&*frame.stage, Projection::new(frame));
    let pixel_scale = frame.view.scale * f64::from(scene.size[0]) / f64::from(frame.view.size[0]);
    let whole: Vec<_> =
        stage.scene.subtrees(&stage.scene.topmost(selection.nodes())).flat_map(|(id, _)| stage.range_of(id)).collect();
    let Resources { gpu, programs, meshes, .. } = resources;
    if !whole.is_empty() {
        let mut flags = vec![0_u8; (stage.instances.len() + 1).next_multiple_of(FLAGS_WIDTH)];
        for &index in &whole {
            flags[index + 1] = u8::MAX;
        }
        let flags = gpu.texture(glow::R8, [FLAGS_WIDTH as u32, (flags.len() / FLAGS_WIDTH) as u32], Some(&flags))?;
        programs.activate(gpu, Pass::Flagged, &[])?;
        gpu.bind_texture(0, glow::TEXTURE_2D, &scene.textures[1], None);
        gpu.bind_texture(1, glow::TEXTURE_2D, &flags, None);
        gpu.cover_screen(Blend::Replace, Depth::Ignore);
    }
    let program = programs.activate(gpu, Pass::Highlight, &projection.depth_features())?;
    projection.set_uniforms(program);
    program.set("point_size", Uniform::Float((4.0 * pixel_scale) as f32));
    gpu.bind_texture(0, glow::TEXTURE_2D, &scene.textures[2], None);
    gpu.begin_meshes(true);
    gpu.set_modes(Blend::Brightest, Depth::Ignore, None);
    // With no indices it draws all of the mesh.
    let mut mark = |instance: &Instance, listed: Option<(u32, &[u32])>| -> Result<(), RenderError> {
        let mesh = meshes.get(&instance.placed)?;
        let placement = gpu.buffer(&[projection.placement(instance, 0, mesh.center.as_dvec3())])?;
        program.set("mesh_center", Uniform::Three(mesh.center));
        // Where a whole node shows is known already.
        program.set(
            "reach",
            Uniform::Int(
                listed.map_or(0, |(mode, _)| if mode == glow::POINTS { (3.0 * pixel_scale) as i32 + 1 } else { 1 }),
            ),
        );
        match listed {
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
