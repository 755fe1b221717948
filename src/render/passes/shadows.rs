//! The depths of the scene as its lights see it, in the tiles of one atlas.

use glam::{Vec2, Vec3};
use glow::HasContext;

use super::Source;
use crate::geom::Plane;
use crate::render::gpu::programs::{Program, Shader, Uniform};
use crate::render::gpu::target::Target;
use crate::render::gpu::{Blend, Depth, Gpu};
use crate::render::lighting::lights::Lights;
use crate::render::material::Binding;
use crate::render::plan::{Draw, Plan};
use crate::render::{Frame, RenderError, Resources};
use crate::scene::{AlphaMode, MapKind, Material, Property};
use crate::view::View;
use crate::world::Instance;

/// What a tile shows.
type Subject = (u64, View, Option<Plane>);

#[derive(Default)]
pub(super) struct Atlas {
    target: Option<Target>,
    /// The tiles along a side, and the texels along a side of each.
    tiles: [u32; 2],
    /// Empty until all tiles are drawn.
    drawn: Vec<Subject>,
}

fn subjects(lights: &Lights) -> Vec<Subject> {
    lights.tiles.iter().map(|tile| (tile.stage.revision, tile.view, tile.look.section)).collect()
}

impl Atlas {
    /// Returns whether the tiles have to be drawn. All but those of the file's suns hold while only the view moves.
    pub fn begin(&mut self, gpu: &Gpu, source: Source, lights: &Lights) -> Result<bool, RenderError> {
        if lights.tiles.is_empty() || self.drawn == subjects(lights) {
            return Ok(false);
        }
        self.drawn.clear();
        let along = (lights.tiles.len() as f64).sqrt().ceil() as u32;
        let is_small = matches!(source, Source::Environment) || (gpu.is_software && along <= 4);
        let side = if is_small { 2048 } else { 4096 }.min(gpu.largest_texture);
        // An even size keeps the pattern of `caster.frag` in step.
        self.tiles = [along, (side / along).min(2048) & !1];
        let target = Target::sized(&mut self.target, gpu, [along * self.tiles[1]; 2], &[glow::DEPTH_COMPONENT32F])?;
        target.textures[0].set(gpu, &[(glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE)]);
        target.clear(gpu, [true; 4]);
        Ok(true)
    }

    pub fn bind_tile(&self, gpu: &Gpu, tile: usize) {
        let (Some(target), [along, side]) = (&self.target, self.tiles.map(|count| count as i32)) else { return };
        target.bind(gpu);
        // SAFETY: this only sets state.
        unsafe { gpu.gl.viewport(tile as i32 % along * side, tile as i32 / along * side, side, side) }
    }

    pub fn finish(&mut self, lights: &Lights) {
        if !lights.tiles.is_empty() {
            self.drawn = subjects(lights);
        }
    }

    pub fn set_uniforms(&self, program: &Program) {
        if let Some(target) = &self.target {
            program.bind("shadows", &target.textures[0], None);
            program.set("shadow_tiles", Uniform::Ints(self.tiles.map(|count| count as i32)));
        }
    }
}

/// `plan` is that of the tile that is bound.
pub(super) fn draw(resources: &mut Resources, frame: &Frame, plan: &Plan, draw: &Draw) -> Result<(), RenderError> {
    let Resources { gpu, programs, meshes, maps, batches, instance_table, .. } = resources;
    let first = &frame.stage.instances[batches.firsts[draw.batch]];
    let (mesh, material) = (meshes.get(&first.placed)?, frame.stage.material(&first.model, draw.part.slot));
    let (masks, blends) = (matches!(material.alpha_mode, AlphaMode::Mask(_)), material.alpha_mode == AlphaMode::Blend);
    let is_see_through = blends || material.is_glass();
    let binding = Binding::of(material, |kind| kind == MapKind::BaseColor && is_see_through, |_| false);
    let features = [
        plan.feature(),
        ("MASK", masks),
        ("SEE_THROUGH", is_see_through),
        ("COLORS", (masks || is_see_through) && first.model.mesh.colors_tint(material)),
    ];
    let program = programs.activate(gpu, Shader::Caster, binding.features().chain(features))?;
    plan.set_uniforms(program, instance_table.as_ref());
    binding.set_uniforms(program, maps);
    let transmission = if material.is_glass() { transmittance(material, first) } else { 0.0 };
    program.set("clearness", Uniform::Two(Vec2::new(blends.into(), transmission)));
    program.set("mesh_center", Uniform::Three(mesh.center));
    // A bulb lets out the light that is within it.
    let glows = material.unlit || (material.emissive != Vec3::ZERO && material.map(MapKind::Emissive).is_none());
    gpu.begin_meshes(true);
    gpu.set_modes(Blend::Replace, Depth::TestAndWrite, glows.then_some(glow::BACK));
    gpu.switch(glow::POLYGON_OFFSET_FILL, false);
    if let Some(indices) = mesh.indices(&draw.part) {
        mesh.draw(gpu, draw.part.mode, indices, (&plan.placements, draw.instances.clone()), draw.mirrored);
    }
    Ok(())
}

/// How much of white light glass lets through, but for its base colour.
fn transmittance(material: &Material, instance: &Instance) -> f32 {
    let number = |property| material.properties.number(property);
    let scale = instance.world_from_mesh.matrix3.determinant().abs().cbrt() as f32;
    let depth = Some(number(Property::Thickness) * scale / number(Property::AttenuationDistance))
        .filter(|depth| depth.is_finite());
    let color = Vec3::from(Property::AttenuationColor.numbers_in(material.properties.json())).min(Vec3::ONE);
    number(Property::Transmission) * color.powf(depth.unwrap_or(0.0)).dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
