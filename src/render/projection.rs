//! Takes a view to the GPU: relative to the eye and scaled to the scene, so that f32 is enough at any size and place.

use glam::{DMat3, DMat4, DVec3, DVec4, Vec2, Vec3, Vec4};

use super::Frame;
use super::gpu::mesh::center_of;
use super::gpu::programs::{Program, Uniform};
use crate::geom::Plane;
use crate::view::{Camera, DepthBuffer};
use crate::world::Instance;

/// Past this ratio of far to near, an ordinary depth buffer has too few steps left for what is far.
const LINEAR_DEPTH_RATIO: f64 = 1000.0;

/// One instance as the vertex shader reads it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Placement {
    rows: [[f32; 4]; 3],
    index: u32,
    node: u32,
}

impl Placement {
    /// Of the mesh's centre.
    pub fn depth(&self) -> f32 {
        -self.rows[2][3]
    }

    /// How far a box about that centre reaches towards the eye.
    pub fn reach(&self, half_size: Vec3) -> f32 {
        Vec3::from_slice(&self.rows[2]).abs().dot(half_size)
    }
}

#[derive(Clone)]
pub(super) struct Projection {
    pub camera: Camera,
    /// The world length of one unit in view space.
    pub unit: f64,
    pub view_from_world: DMat3,
    scaled_view_from_world: DMat3,
    /// The depths that the depth buffer spans: those of the scene, as far as it is between the planes.
    pub range: [f64; 2],
    section: Option<Plane>,
    pub log_depth: bool,
    pub game_depth: Option<DepthBuffer>,
}

impl Projection {
    pub fn new(frame: &Frame) -> Self {
        let (view, camera) = (&frame.view, frame.view.camera());
        let scene = frame.stage.bounds.non_empty().map(|bounds| {
            bounds.grown(bounds.radius() * 0.01 + bounds.magnitude() * 1e-9).extent_along(view.eye, camera.forward)
        });
        let slack = |depth: f64| depth.abs() * 1e-3;
        let tight = scene
            .map(|scene| [view.near.max(scene.start - slack(scene.start)), view.far.min(scene.end + slack(scene.end))]);
        let [near, far] = tight.filter(|[near, far]| near < far).unwrap_or([view.near, view.far]);
        let near = if view.is_perspective() { near.max(far * 1e-12) } else { near };
        Self {
            camera,
            unit: near.abs().max(far.abs()),
            view_from_world: camera.view_from_world(),
            scaled_view_from_world: camera.view_from_world() / near.abs().max(far.abs()),
            range: [near, far],
            section: frame.look.section,
            log_depth: view.is_perspective() && far > near * LINEAR_DEPTH_RATIO,
            game_depth: frame.look.depth_buffer,
        }
    }

    /// Without the section plane.
    pub fn uncut(&self) -> Self {
        Self { section: None, ..self.clone() }
    }

    /// Those of `depth.glsl`.
    pub fn depth_features(&self) -> [(&'static str, bool); 2] {
        [("LOG_DEPTH", self.log_depth), ("GAME_DEPTH", self.game_depth.is_some())]
    }

    pub fn point(&self, world: DVec3) -> DVec3 {
        self.view_from_world * (world - self.camera.view.eye) / self.unit
    }

    /// In view space, and not negative on the side that is kept. With no plane, all is kept.
    pub fn plane(&self, plane: Option<Plane>) -> Vec4 {
        let kept = |plane: Plane| {
            (self.view_from_world * -plane.normal)
                .extend((-plane.height(self.camera.view.eye) / self.unit).clamp(-1e6, 1e6))
        };
        plane.map_or(Vec4::W, |plane| kept(plane.normalized()).as_vec4())
    }

    /// Half the picture's width and height in view space: at depth one in perspective.
    pub fn half_size(&self) -> glam::DVec2 {
        self.camera.size * 0.5 * self.camera.step / if self.camera.view.is_perspective() { 1.0 } else { self.unit }
    }

    #[inline]
    pub fn placement(&self, instance: &Instance, index: usize) -> Placement {
        let (world, mesh_center) = (&instance.world_from_mesh, center_of(instance.mesh()).as_dvec3());
        let turn = self.scaled_view_from_world;
        let (linear, shift) =
            (turn * world.matrix3, turn * (world.translation - self.camera.view.eye + world.matrix3 * mesh_center));
        let row = |axis: usize| {
            [linear.x_axis[axis] as f32, linear.y_axis[axis] as f32, linear.z_axis[axis] as f32, shift[axis] as f32]
        };
        Placement { rows: [row(0), row(1), row(2)], index: index as u32, node: instance.node.0 }
    }

    pub fn clip_from_view(&self) -> DMat4 {
        let ([near, far], half) = (self.range.map(|depth| depth / self.unit), self.half_size());
        let (z, w) = match (self.camera.view.is_perspective(), self.log_depth) {
            (true, true) => (DVec4::ZERO, DVec4::NEG_Z),
            (true, false) => (DVec4::new(0.0, 0.0, -(far + near), -2.0 * far * near) / (far - near), DVec4::NEG_Z),
            (false, _) => (DVec4::new(0.0, 0.0, -2.0, -(far + near)) / (far - near), DVec4::W),
        };
        DMat4::from_cols(DVec4::X / half.x, DVec4::Y / half.y, z, w).transpose()
    }

    /// The corners of a rectangle in the picture, which runs from −1 to 1, around a box about the mesh's centre.
    pub fn cover(&self, placement: &Placement, half_size: Vec3) -> [Vec2; 2] {
        let (half, is_perspective) = (self.half_size().as_vec2(), self.camera.view.is_perspective());
        let project = |corner: u8| {
            let local = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })) * half_size;
            let point = Vec3::from(placement.rows.map(|row| Vec4::from(row).dot(local.extend(1.0))));
            point.truncate() / half / if is_perspective { (-point.z).max(1e-12) } else { 1.0 }
        };
        (0..8).map(project).fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)])
    }

    pub fn set_uniforms(&self, program: &Program) {
        let ([near, far], perspective) = (self.range.map(|depth| depth / self.unit), self.camera.view.is_perspective());
        program.set("clip_from_view", Uniform::Matrix4(self.clip_from_view().as_mat4()));
        program.set("half_size", Uniform::Two(self.half_size().as_vec2()));
        program.set(
            "planes",
            Uniform::Fours(&[
                Vec4::new(0.0, 0.0, -1.0, -near as f32),
                Vec4::new(0.0, 0.0, 1.0, far as f32),
                self.plane(self.section),
            ]),
        );
        program.set("depth_range", Uniform::Three(DVec3::new(near, far, f64::from(u8::from(perspective))).as_vec3()));
        if let Some(buffer) = self.game_depth {
            let planes = DVec3::new(self.camera.view.near, self.camera.view.far, 0.0) / self.unit;
            let planes = planes.clamp(DVec3::splat(-1e30), DVec3::splat(1e30));
            program.set("game_depth", Uniform::Three(planes.with_z(buffer.steps().unwrap_or(0.0)).as_vec3()));
        }
    }
}
