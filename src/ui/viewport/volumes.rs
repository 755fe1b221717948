//! The spheres, boxes and capsules that are drawn: those that the mode tests or the user asks for, and the selection's own.

use super::sketch::Sketch;
use crate::editor::Editor;
use crate::geom::Solid;
use crate::pick::{Mode, Selection};
use crate::ui::theme::Palette;
use crate::world::{Instance, PlacedVolume};

/// More than this would hide the scene, so then only those that are selected or pointed at show.
const MOST_VOLUMES: usize = 300;

pub(super) fn draw(sketch: &Sketch, editor: &Editor, colors: &Palette) {
    let (stage, mode, camera) = (editor.stage(), editor.rules.mode, editor.rig.view.camera());
    let bounding = |instance: &Instance| {
        let modes = [Some(mode), (editor.preferences.spheres && mode != Mode::Sphere).then_some(Mode::Sphere)];
        modes.map(|mode| mode?.bounding_volume(stage, instance)).into_iter().flatten()
    };
    let draw = |volume: &PlacedVolume, width: f32, color: egui::Color32| {
        let depths = match volume.solid {
            Solid::Sphere(sphere) => [-1.0, 1.0].map(|side| camera.depth(sphere.center) + side * sphere.radius),
            _ => {
                let extent = volume.solid.bounds().extent_along(camera.view.eye, camera.forward);
                [extent.start, extent.end]
            }
        };
        let is_clipped = depths[0] > camera.view.far || depths[1] < camera.view.near;
        if !volume.hidden {
            sketch.solid(&volume.solid, editor.rig.up, width, color.gamma_multiply(if is_clipped { 0.2 } else { 1.0 }));
        }
    };
    let (own, faint) = (stage.volumes(), colors.guide.gamma_multiply(0.55));
    if stage.instances.len() <= MOST_VOLUMES {
        stage.instances.iter().flat_map(bounding).for_each(|volume| draw(&volume, 1.0, faint));
    }
    if mode == Mode::Volume && own.all.len() <= MOST_VOLUMES {
        own.all.iter().for_each(|volume| draw(volume, 1.0, faint));
    }
    let mark = |selection: &Selection, color: egui::Color32, shows_own: bool| {
        let nodes = || selection.nodes().iter().rev().take(MOST_VOLUMES).copied();
        for volume in nodes().flat_map(|node| stage.instances_of(node)).take(MOST_VOLUMES).flat_map(bounding) {
            draw(&volume, 1.75, color);
        }
        let active = selection.active().filter(|_| !selection.parts().is_empty());
        let holders = nodes()
            .chain(active)
            .filter(|_| shows_own && !own.all.is_empty())
            .flat_map(|id| stage.scene.joints_of(id).iter().copied().chain([id]));
        let chosen = selection.volume().map(|(_, index)| index);
        for volume in holders.flat_map(|node| own.of_node(node)).take(MOST_VOLUMES) {
            match chosen {
                Some(_) if chosen == volume.index => draw(volume, 2.0, color),
                Some(_) => draw(volume, 1.0, color.gamma_multiply(0.35)),
                None => draw(volume, 1.25, color.gamma_multiply(0.85)),
            }
        }
    };
    mark(&editor.pointer.hover, colors.guide, mode == Mode::Volume);
    mark(&editor.selection, colors.accent, true);
}
