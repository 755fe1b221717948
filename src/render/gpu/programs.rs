//! Shader programs, compiled for just the features that a draw uses when it first needs them.

use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::sync::Arc;

use glam::{IVec3, Mat3, Mat4, Vec2, Vec3, Vec4};
use glow::HasContext;
use rustc_hash::FxHashMap;

use super::maps::OWN_UNITS;
use super::texture::Texture;
use super::{Gpu, Owned, TEXTURE_UNITS};
use crate::render::RenderError;

macro_rules! glsl {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../../assets/shaders/", $name))),*) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
    Caster,
    Surface,
    Grid,
    Occlusion,
    Blur,
    Backdrop,
    Rays,
    Tone,
    Flagged,
    Highlight,
    Outlines,
    Present,
}

impl Shader {
    #[cfg(all(test, target_os = "linux"))]
    pub const ALL: [Self; 12] = {
        use Shader::*;
        [Caster, Surface, Grid, Occlusion, Blur, Backdrop, Rays, Tone, Flagged, Highlight, Outlines, Present]
    };

    /// The vertex shader and the fragment shader. Any set of the features that they ask about must compile.
    pub fn sources(self) -> [&'static str; 2] {
        let (mesh, screen) = (glsl!("mesh.vert"), glsl!("screen.vert"));
        match self {
            Self::Caster => [mesh, glsl!("color.glsl", "maps.glsl", "caster.frag")],
            Self::Surface => [
                mesh,
                concat!(
                    glsl!("color.glsl", "depth.glsl", "environment.glsl", "maps.glsl", "material.glsl"),
                    glsl!(
                        "microfacets.glsl",
                        "film.glsl",
                        "lights.glsl",
                        "glass.glsl",
                        "lighting.glsl",
                        "surface.frag"
                    ),
                ),
            ],
            Self::Grid => [screen, glsl!("color.glsl", "depth.glsl", "grid.frag")],
            Self::Occlusion => [
                screen,
                glsl!("color.glsl", "depth.glsl", "samples.glsl", "environment.glsl", "lights.glsl", "occlusion.frag"),
            ],
            Self::Blur => [screen, glsl!("depth.glsl", "blur.frag")],
            Self::Backdrop => [
                screen,
                glsl!("color.glsl", "depth.glsl", "samples.glsl", "environment.glsl", "gather.glsl", "backdrop.frag"),
            ],
            Self::Rays => [glsl!("rays.vert"), glsl!("color.glsl", "depth.glsl", "rays.frag")],
            Self::Tone => [
                screen,
                glsl!("color.glsl", "depth.glsl", "samples.glsl", "environment.glsl", "gather.glsl", "tone.frag"),
            ],
            Self::Flagged => [screen, glsl!("samples.glsl", "flagged.frag")],
            Self::Highlight => [mesh, glsl!("depth.glsl", "samples.glsl", "highlight.frag")],
            Self::Outlines => [screen, glsl!("outlines.frag")],
            Self::Present => [screen, glsl!("present.frag")],
        }
    }
}

/// Defines each feature. One that names a map stands for that map's number.
pub(crate) fn header(features: &[&str]) -> String {
    let (mut header, mut maps) = ("#version 330 core\n".to_owned(), 0);
    for feature in features {
        _ = writeln!(header, "#define {feature} {maps}");
        maps += usize::from(feature.ends_with("_MAP"));
    }
    header + &format!("#define MAPS {maps}\n#define OWN_UNITS {OWN_UNITS}\n")
}

/// One that the driver has refused is not tried again.
#[derive(Default)]
pub(crate) struct Programs(FxHashMap<(Shader, Vec<&'static str>), Result<Program, RenderError>>);

impl Programs {
    /// Makes a program current, with none of its textures bound.
    pub fn activate(
        &mut self,
        gpu: &Gpu,
        shader: Shader,
        features: impl IntoIterator<Item = (&'static str, bool)>,
    ) -> Result<&Program, RenderError> {
        let key = (shader, features.into_iter().filter(|(_, on)| *on).map(|(name, _)| name).collect());
        let program = self.0.entry(key).or_insert_with_key(|(_, features)| Program::compile(gpu, shader, features));
        let program = program.as_ref().map_err(String::clone)?;
        program.units.set(0);
        // SAFETY: the program is alive and linked.
        unsafe { gpu.gl.use_program(Some(program.program.name)) }
        Ok(program)
    }
}

pub(crate) struct Program {
    gl: Arc<glow::Context>,
    program: Owned<glow::Program>,
    locations: RefCell<FxHashMap<&'static str, Option<glow::UniformLocation>>>,
    /// How many texture units it has been given since it was made current.
    units: Cell<u32>,
}

pub(crate) enum Uniform<'a> {
    Int(i32),
    Ints([i32; 2]),
    Cell(IVec3),
    Float(f32),
    Two(Vec2),
    Three(Vec3),
    Fours(&'a [Vec4]),
    Matrix3(Mat3),
    Matrix4(Mat4),
}

impl Program {
    fn compile(gpu: &Gpu, shader: Shader, features: &[&str]) -> Result<Self, RenderError> {
        let (gl, mut header) = (&gpu.gl, header(features));
        if gpu.refuses(|name| features.contains(&name) || name == format!("{shader:?}")) {
            header += "#error refused\n";
        }
        let program = gpu.make(glow::Context::create_program, glow::Context::delete_program)?;
        // SAFETY: only strings are passed, and a deleted shader lives on while it is attached.
        unsafe {
            let mut log = String::new();
            for (kind, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(shader.sources()) {
                let shader = gl.create_shader(kind)?;
                gl.shader_source(shader, &format!("{header}{source}"));
                gl.compile_shader(shader);
                log += &gl.get_shader_info_log(shader);
                gl.attach_shader(program.name, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program.name);
            if !gl.get_program_link_status(program.name) {
                log += &gl.get_program_info_log(program.name);
                let cause = log.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or(log.trim());
                return Err(format!("the graphics driver refused a shader: {cause}"));
            }
        }
        Ok(Self { gl: gl.clone(), program, locations: RefCell::default(), units: Cell::new(0) })
    }

    fn location(&self, name: &'static str) -> Option<glow::UniformLocation> {
        // SAFETY: the program is alive and linked.
        let find = || unsafe { self.gl.get_uniform_location(self.program.name, name) };
        *self.locations.borrow_mut().entry(name).or_insert_with(find)
    }

    /// Gives a sampler the next texture unit, unless these features leave it unused. No texture may be made between
    /// this and the draw, since that takes the unit.
    pub fn bind(&self, name: &'static str, texture: &Texture, sampler: Option<glow::Sampler>) {
        if self.location(name).is_none() {
            return;
        }
        let unit = self.units.replace(self.units.get() + 1);
        debug_assert!(unit < TEXTURE_UNITS, "{name} is one texture too many");
        self.bind_to(unit, name, texture, sampler);
    }

    /// The vertex shader has units of its own, and needs one.
    pub fn bind_for_vertices(&self, name: &'static str, texture: &Texture) {
        self.bind_to(TEXTURE_UNITS, name, texture, None);
    }

    fn bind_to(&self, unit: u32, name: &'static str, texture: &Texture, sampler: Option<glow::Sampler>) {
        self.set(name, Uniform::Int(unit as i32));
        // SAFETY: the objects are alive.
        unsafe {
            self.gl.active_texture(glow::TEXTURE0 + unit);
            self.gl.bind_texture(texture.kind, Some(texture.object.name));
            self.gl.bind_sampler(unit, sampler);
        }
    }

    /// On the current program. A uniform that these features leave unused is skipped.
    pub fn set(&self, name: &'static str, value: Uniform) {
        let (gl, Some(location)) = (&self.gl, self.location(name)) else { return };
        let place = Some(&location);
        // SAFETY: the driver reads just the slices that are passed.
        unsafe {
            match value {
                Uniform::Int(value) => gl.uniform_1_i32(place, value),
                Uniform::Ints([x, y]) => gl.uniform_2_i32(place, x, y),
                Uniform::Cell(cell) => gl.uniform_3_i32_slice(place, &cell.to_array()),
                Uniform::Float(value) => gl.uniform_1_f32(place, value),
                Uniform::Two(value) => gl.uniform_2_f32_slice(place, &value.to_array()),
                Uniform::Three(value) => gl.uniform_3_f32_slice(place, &value.to_array()),
                Uniform::Fours(values) => gl.uniform_4_f32_slice(place, bytemuck::cast_slice(values)),
                Uniform::Matrix3(value) => gl.uniform_matrix_3_f32_slice(place, false, &value.to_cols_array()),
                Uniform::Matrix4(value) => gl.uniform_matrix_4_f32_slice(place, false, &value.to_cols_array()),
            }
        }
    }
}
