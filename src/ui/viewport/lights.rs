//! Cameras and lights in the viewport: their icons, and what the selected ones reach.

use egui::{Color32, Ui};
use glam::{DVec2, DVec3};

use super::sketch::Sketch;
use crate::editor::Workspace;
use crate::geom::{Ray, Solid, Sphere};
use crate::pick::{self, Rules, Selection};
use crate::scene::{Lens, Light, LightKind, NodeId, Projection};
use crate::ui::icons::Icon;
use crate::ui::theme;

/// In logical pixels: what is drawn of a reach that has no end.
const ENDLESS: f64 = 130.0;

pub(super) fn draw(ui: &Ui, sketch: &Sketch, workspace: Workspace, hover: &Selection) {
    let (scene, colors) = (&workspace.stage().scene, theme::of(ui));
    // A selected one may shine into the view from outside it.
    let marked = workspace.selection.nodes().iter().chain(hover.nodes()).take(200);
    for &node in marked.filter(|&&node| !scene.is_hidden(node) && workspace.rig.through() != Some(node)) {
        let color = if workspace.selection.contains(node) { colors.accent } else { colors.guide };
        if let Some(light) = scene.light(node) {
            reach(sketch, &Aim::of(sketch, workspace, node), light, workspace.rig.up, color);
        }
        if let Some(lens) = scene.lens(node) {
            frustum(sketch, &Aim::of(sketch, workspace, node), lens, color);
        }
    }
    for (node, pixel) in workspace.icons() {
        let icon = scene
            .light(node)
            .filter(|_| scene.lens(node).is_none())
            .map_or(Icon::CAMERA, |light| Icon::of_light(light.kind));
        let plate = if hover.contains(node) {
            ui.visuals().widgets.hovered.bg_fill
        } else {
            ui.visuals().panel_fill.gamma_multiply(0.7)
        };
        let color = if workspace.selection.contains(node) { colors.accent } else { ui.visuals().text_color() };
        sketch.painter.circle_filled(sketch.area.position(pixel), 11.0, plate);
        icon.paint(&sketch.painter, sketch.area.position(pixel), 14.0, color);
    }
}

struct Aim {
    from: DVec3,
    /// Right, up and ahead.
    axes: [DVec3; 3],
    /// [`ENDLESS`] in the world.
    endless: f64,
    /// How far ahead the first surface is.
    surface: Option<f64>,
}

impl Aim {
    fn of(sketch: &Sketch, workspace: Workspace, node: NodeId) -> Self {
        let (scene, camera) = (&workspace.stage().scene, &sketch.camera);
        let (world, depth) = (scene.world_from_local(node), |from| camera.depth(from).abs());
        Self {
            from: world.translation,
            axes: [world.x_axis, world.y_axis, -world.z_axis].map(DVec3::normalize_or_zero),
            endless: camera.pixel_size(depth(world.translation)) * ENDLESS * camera.view.scale,
            surface: Ray::new(world.translation, -world.z_axis)
                .filter(|_| workspace.picks_are_quick())
                .and_then(|ray| Some(pick::cast_ray(workspace.stage(), ray, &Rules::default()).hits.pop()?.distance)),
        }
    }

    fn at(&self, across: DVec2, ahead: f64) -> DVec3 {
        self.from + self.axes[0] * across.x + self.axes[1] * across.y + self.axes[2] * ahead
    }

    /// The first point is also the last.
    fn ring(&self, radius: f64, ahead: f64) -> Vec<DVec3> {
        (0..=48)
            .map(|step| self.at(DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 48.0) * radius, ahead))
            .collect()
    }
}

fn reach(sketch: &Sketch, aim: &Aim, light: Light, up: DVec3, color: Color32) {
    let range = light.range.map(f64::from);
    match light.kind {
        LightKind::Point => {
            if let Some(radius) = range {
                sketch.solid(&Solid::Sphere(Sphere { center: aim.from, radius }), up, 1.25, color);
            }
        }
        LightKind::Directional => {
            let (ring, length) = (aim.ring(aim.endless * 0.16, 0.0), aim.axes[2] * aim.endless * 0.8);
            sketch.line(&ring, 1.25, color);
            for &from in ring.iter().step_by(12).take(4) {
                sketch.line(&[from, from + length], 1.25, color);
                sketch.arrow_head(from, from + length, color);
            }
        }
        LightKind::Spot(inner, outer) => {
            let length = range.unwrap_or(aim.endless);
            let [inner, outer] =
                [inner, outer].map(|angle| aim.ring(length * f64::from(angle.sin()), length * f64::from(angle.cos())));
            // Its rim mostly lies under the floor, so a second ring shows where it lands.
            if let Some(ahead) = aim.surface.filter(|&ahead| ahead < (outer[0] - aim.from).dot(aim.axes[2])) {
                let spread = (outer[0] - aim.from).dot(aim.axes[0]) / (outer[0] - aim.from).dot(aim.axes[2]);
                sketch.line(&aim.ring(ahead * spread, ahead), 2.0, color);
            }
            sketch.line(&inner, 1.0, color.gamma_multiply(0.45));
            sketch.line(&outer, 1.25, color);
            for &rim in outer.iter().step_by(6).take(8) {
                // Dashes say that it shines on.
                if range.is_some() {
                    sketch.line(&[aim.from, rim], 1.0, color)
                } else {
                    sketch.dashes([aim.from, rim], 1.0, color)
                }
            }
        }
    }
}

fn frustum(sketch: &Sketch, aim: &Aim, lens: Lens, color: Color32) {
    let ahead = aim.endless * 0.7;
    let halves = match lens.projection {
        Projection::Perspective(fov) => [0.0, ahead * (fov * 0.5).to_radians().tan().min(3.0)],
        Projection::Orthographic(height) => [height * 0.5; 2],
    };
    let outline = |half: f64, ahead: f64| {
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|(x, y)| aim.at(DVec2::new(x * lens.aspect.unwrap_or(1.6), y) * half, ahead))
    };
    let (near, far) = (outline(halves[0], 0.0), outline(halves[1], ahead));
    sketch.line(&far, 1.25, color);
    for (near, far) in near.into_iter().zip(far).take(4) {
        sketch.line(&[near, far], 1.0, color);
    }
}
