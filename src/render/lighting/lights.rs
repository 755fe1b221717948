//! Lights as the shaders read them, and the views from which their shadows are drawn.

use glam::{DMat4, DVec2, DVec3, Vec4};

use crate::geom::Aabb;
use crate::render::environment::environment_from_world;
use crate::render::gpu::Gpu;
use crate::render::gpu::programs::{Program, Uniform};
use crate::render::gpu::texture::Texture;
use crate::render::projection::Projection;
use crate::render::{Frame, Look, RenderError, Shading};
use crate::scene::{Light, LightKind};
use crate::view::{View, level_axes};

/// The atlas has room for so many tiles. The weakest lights beyond that shine without shadows.
const MOST_TILES: usize = 1024;
/// A spot whose cone is wider than this, from its axis, is shadowed like a point light.
const WIDEST_CONE: f32 = 1.1;
/// Where a view's farthest depth is so many times its nearest, a sun has three tiles for ever farther parts of it.
const DEEP: f64 = 6.0;

struct Placed {
    light: Light,
    position: DVec3,
    aim: DVec3,
}

#[derive(Default)]
pub(crate) struct Lights {
    /// Whether the scene shows any, also if none reaches into the view.
    pub are_there: bool,
    pub count: usize,
    /// Four for each light, then four for each tile. `lights.glsl` reads them.
    rows: Vec<Vec4>,
    texture: Option<Texture>,
    /// What each tile of the shadow atlas shows.
    pub tiles: Vec<Frame>,
}

fn shown(frame: &Frame) -> impl Iterator<Item = Placed> {
    let (scene, is_wanted) = (&frame.stage.scene, frame.look.scene_lights && frame.look.shading == Shading::Lit);
    let nodes = frame.stage.landmarks.iter().filter(move |&&id| is_wanted && !scene.is_hidden(id));
    nodes.filter_map(|&id| {
        let (light, world) = (scene.light(id)?, scene.world_from_local(id));
        Some(Placed { light, position: world.translation, aim: (-world.matrix3.z_axis).normalize_or(DVec3::NEG_Z) })
    })
}

impl Lights {
    /// About how often the scene is drawn for the shadows of the file's lights.
    pub fn shadow_passes(frame: &Frame) -> usize {
        let tiles = |placed: Placed| if placed.light.kind == LightKind::Point { 6 } else { 1 };
        if frame.look.lighting.effects.shadows { shown(frame).map(tiles).sum() } else { 0 }
    }

    /// The environment as suns, each with one tile that holds the whole scene. A sun's cone is its solid angle.
    pub fn of_environment(frame: &Frame, projection: &Projection) -> Self {
        let (mut lights, bounds) = (Self::default(), &frame.stage.bounds);
        let world_from_environment = environment_from_world(frame).transpose();
        for sun in frame.environment.panorama().suns() {
            let aim = world_from_environment * -sun.towards.as_dvec3();
            let view = sun_view(aim, bounds, &bounds.corners());
            if view.check().is_err() {
                return Self::default();
            }
            let aim = (projection.view_from_world * aim).as_vec3();
            lights.push(
                frame,
                [Vec4::ZERO, aim.extend(0.0), sun.illuminance.extend(0.0), Vec4::X * sun.solid_angle],
                vec![view],
            );
        }
        lights.with_tile_rows(projection)
    }

    /// Puts the number of its tiles and the first of them into a light's rows.
    fn push(&mut self, frame: &Frame, [place, aim, power, cone]: [Vec4; 4], views: Vec<View>) {
        self.rows.extend([place, aim.with_w(views.len() as f32), power.with_w(self.tiles.len() as f32), cone]);
        let look = Look { shading: Shading::Clay, wireframe: false, xray: false, depth_buffer: None, ..frame.look };
        self.tiles.extend(views.into_iter().map(|view| Frame::plain(frame.stage.clone(), view, look)));
        self.count += 1;
    }

    fn with_tile_rows(mut self, projection: &Projection) -> Self {
        for tile in self.tiles.iter().map(Projection::new) {
            let between = DMat4::from_mat3_translation(
                tile.view_from_world * projection.view_from_world.transpose() * (projection.unit / tile.unit),
                tile.point(projection.camera.view.eye),
            );
            let clip_from_view = (tile.clip_from_view() * between).as_mat4();
            self.rows.extend([0, 1, 2, 3].map(|row| clip_from_view.row(row)));
        }
        self
    }

    /// In rows of 256 lights or tiles.
    pub fn upload(mut self, gpu: &Gpu) -> Result<Self, RenderError> {
        self.rows.resize(self.rows.len().next_multiple_of(1024), Vec4::ZERO);
        self.texture = (self.count > 0).then(|| gpu.float_texture(1024, &self.rows)).transpose()?;
        Ok(self)
    }

    pub fn set_uniforms(&self, program: &Program) {
        if let Some(texture) = &self.texture {
            program.bind("lights", texture, None);
            program.set("light_count", Uniform::Int(self.count as i32));
        }
    }

    pub fn of_file(frame: &Frame, projection: &Projection, with_shadows: bool) -> Self {
        let mut all: Vec<_> = shown(frame).collect();
        let mut lights = Self { are_there: !all.is_empty(), ..Self::default() };
        let walls = projection.camera.side_planes(DVec2::ZERO, projection.camera.size).map(|wall| wall.normalized());
        all.retain(|Placed { light, position, .. }| {
            let range = light.range.filter(|_| light.kind != LightKind::Directional);
            let is_beside = range.is_some_and(|range| walls.iter().any(|wall| wall.height(*position) > range.into()));
            !is_beside && light.radiance.max_element() > 0.0
        });
        let strength =
            |placed: &Placed| (placed.light.kind == LightKind::Directional, placed.light.radiance.max_element());
        all.sort_by(|a, b| strength(b).partial_cmp(&strength(a)).unwrap_or(std::cmp::Ordering::Equal));
        let (bounds, depths) = (frame.stage.bounds.non_empty().filter(|_| with_shadows), cascades(projection));
        for placed in &all {
            let mut views = bounds.map(|bounds| shadow_views(placed, &bounds, projection, &depths)).unwrap_or_default();
            if lights.tiles.len() + views.len() > MOST_TILES || views.iter().any(|view| view.check().is_err()) {
                views.clear();
            }
            let cone = match placed.light.kind {
                LightKind::Spot(inner, outer) => glam::vec2(1.0, -outer.cos()) / (inner.cos() - outer.cos()).max(1e-3),
                _ => glam::Vec2::Y,
            };
            let range =
                if placed.light.kind == LightKind::Directional { 0.0 } else { placed.light.range.unwrap_or(1e30) };
            let splits = [1, 2].map(|split| depths.get(split).map_or(0.0, |depth| (depth / projection.unit) as f32));
            let rows = [
                projection.point(placed.position).as_vec3().extend(range),
                (projection.view_from_world * placed.aim).as_vec3().extend(0.0),
                placed.light.radiance.min(glam::Vec3::splat(1e20)).extend(0.0),
                Vec4::from((cone, splits.into())),
            ];
            lights.push(frame, rows, views);
        }
        lights.with_tile_rows(projection)
    }
}

/// The depths at which a sun's tiles begin and end.
fn cascades(projection: &Projection) -> Vec<f64> {
    let [near, far] = projection.range;
    if !projection.camera.view.is_perspective() || far < near * DEEP {
        return vec![near, far];
    }
    let ratio = (far / near).min(300.0).cbrt();
    vec![near, far / (ratio * ratio), far / ratio, far]
}

fn shadow_views(
    Placed { light, position, aim }: &Placed,
    bounds: &Aabb,
    seen: &Projection,
    depths: &[f64],
) -> Vec<View> {
    let farthest = bounds.corners().map(|corner| corner.distance(*position)).into_iter().fold(0.0, f64::max) * 1.01;
    let far = light.range.map_or(farthest, |range| farthest.min(range.into()));
    // These planes are near enough together for an ordinary depth buffer.
    let along = |way: DVec3, fov: f64| {
        let (target, up) = (*position + way * far, way.any_orthonormal_vector());
        View { eye: *position, target, up, near: far / 900.0, far, size: [1024; 2], ..View::default() }.with_fov(fov)
    };
    match light.kind {
        LightKind::Directional => {
            let pixels = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| corner * seen.camera.size);
            let outline = |&depth: &f64| pixels.map(|pixel| seen.camera.unproject(pixel, depth));
            let corners: Vec<_> = depths.iter().flat_map(outline).collect();
            corners.windows(8).step_by(4).map(|slice| sun_view(*aim, bounds, slice)).collect()
        }
        LightKind::Spot(_, outer) if outer <= WIDEST_CONE => {
            vec![along(*aim, f64::from(outer).to_degrees() * 2.0 + 3.0)]
        }
        // A little over a right angle, for the texels that are read beside a face's edge.
        _ => DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| along(way, 93.0)).collect(),
    }
}

/// It takes in all of the scene that is among these points, and whatever lies between that and the sun.
fn sun_view(aim: DVec3, bounds: &Aabb, points: &[DVec3]) -> View {
    let (center, (right, up)) = (bounds.center(), level_axes(aim));
    let flattened = |point: DVec3| DVec3::new((point - center).dot(right), (point - center).dot(up), 0.0);
    let slice = Aabb::around(points.iter().copied().map(flattened));
    let whole = Aabb::around(bounds.corners().map(flattened));
    let part = Aabb { min: slice.min.max(whole.min), max: slice.max.min(whole.max) }.non_empty().unwrap_or(whole);
    let (middle, reach) = (center + right * part.center().x + up * part.center().y, bounds.radius() * 1.1);
    let view = View {
        eye: middle - aim * reach,
        target: middle,
        up,
        near: 0.0,
        far: 2.0 * reach,
        size: [1024; 2],
        ..View::default()
    };
    view.with_ortho(part.size().max_element().max(reach * 1e-6) * 1.06)
}
