//! Shader programs, compiled for just the features that a draw uses when it first needs them.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use glow::HasContext;
use rustc_hash::FxHashMap;

use super::RenderError;
use super::gpu::{Gpu, Owned};

macro_rules! shader {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../assets/shaders/", $name))),*) };
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    Surface,
    Highlight,
    Flagged,
    Resolve,
    Grid,
    Rays,
    Composite,
    Present,
}

impl Pass {
    /// The vertex shader, the fragment shader, and the samplers in the order of their texture units.
    fn sources(self) -> (&'static str, &'static str, &'static [&'static str]) {
        let (mesh, screen) = (shader!("mesh.vert"), shader!("screen.vert"));
        match self {
            Self::Surface => {
                let samplers =
                    &["base_map", "finish_map", "normal_map", "occlusion_map", "emissive_map", "polygon_table"];
                (mesh, shader!("depth.glsl", "studio.glsl", "mesh.frag"), samplers)
            }
            Self::Highlight => (mesh, shader!("depth.glsl", "highlight.frag"), &["scene_depth"]),
            Self::Flagged => (screen, shader!("flagged.frag"), &["instance_indices", "flags"]),
            Self::Resolve => (screen, shader!("resolve.frag"), &["colors", "instance_indices", "depths"]),
            Self::Grid => (screen, shader!("depth.glsl", "grid.frag"), &[]),
            Self::Rays => (shader!("rays.vert"), shader!("depth.glsl", "rays.frag"), &[]),
            Self::Composite => (screen, shader!("composite.frag"), &["scene", "mask"]),
            Self::Present => (screen, shader!("present.frag"), &["finished"]),
        }
    }
}

#[derive(Default)]
pub(super) struct Programs(FxHashMap<(Pass, Vec<&'static str>), Program>);

impl Programs {
    /// Makes a program current. Each feature that is on is defined in its shaders.
    pub fn activate(
        &mut self,
        gpu: &Gpu,
        pass: Pass,
        features: &[(&'static str, bool)],
    ) -> Result<&Program, RenderError> {
        let program = match self.0.entry((pass, features.iter().filter(|(_, on)| *on).map(|(name, _)| *name).collect()))
        {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let program = Program::compile(gpu, pass, &new.key().1)?;
                new.insert(program)
            }
        };
        // SAFETY: the program is alive and linked.
        unsafe { gpu.gl.use_program(Some(program.program.name)) }
        Ok(program)
    }
}

pub(super) struct Program {
    gl: Arc<glow::Context>,
    program: Owned<glow::Program>,
    locations: RefCell<FxHashMap<&'static str, Option<glow::UniformLocation>>>,
}

pub(super) enum Uniform<'a> {
    Int(i32),
    Ints([i32; 2]),
    Float(f32),
    Two(Vec2),
    Three(Vec3),
    Fours(&'a [Vec4]),
    Matrix3(Mat3),
    Matrix4(Mat4),
}

impl Program {
    fn compile(gpu: &Gpu, pass: Pass, features: &[&str]) -> Result<Self, RenderError> {
        let (gl, (vertex, fragment, samplers)) = (&gpu.gl, pass.sources());
        let header = features
            .iter()
            .fold("#version 330 core\n".to_owned(), |header, feature| header + "#define " + feature + "\n");
        let program = gpu.make(glow::Context::create_program, glow::Context::delete_program)?;
        // SAFETY: only strings are passed, and a deleted shader lives on while it is attached.
        unsafe {
            let mut log = String::new();
            for (kind, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
                let shader = gl.create_shader(kind)?;
                gl.shader_source(shader, &format!("{header}{source}"));
                gl.compile_shader(shader);
                log += &gl.get_shader_info_log(shader);
                gl.attach_shader(program.name, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program.name);
            if !gl.get_program_link_status(program.name) {
                return Err(format!(
                    "the graphics driver refused a shader: {log}{}",
                    gl.get_program_info_log(program.name)
                ));
            }
            gl.use_program(Some(program.name));
        }
        let program = Self { gl: gl.clone(), program, locations: RefCell::default() };
        for (unit, name) in (0..).zip(samplers) {
            program.set(name, Uniform::Int(unit));
        }
        Ok(program)
    }

    /// On the current program. A uniform that these features leave unused is skipped.
    pub fn set(&self, name: &'static str, value: Uniform) {
        let (gl, mut locations) = (&self.gl, self.locations.borrow_mut());
        // SAFETY: the location is this program's, and glow passes each slice's own length.
        unsafe {
            let place =
                locations.entry(name).or_insert_with(|| gl.get_uniform_location(self.program.name, name)).as_ref();
            match value {
                _ if place.is_none() => {}
                Uniform::Int(value) => gl.uniform_1_i32(place, value),
                Uniform::Ints(values) => gl.uniform_2_i32_slice(place, &values),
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
