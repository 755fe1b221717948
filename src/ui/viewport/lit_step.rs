//! The step of a working that is pointed at, at its place in the scene.

use egui::Color32;
use glam::{DVec2, DVec3};

use super::sketch::Sketch;
use crate::analysis::{Test, Unprojection, Working};
use crate::editor::words::number;
use crate::geom::{Solid, Span};
use crate::ui::panels::working::Step;

pub(super) fn draw(sketch: &Sketch, step: Step, working: &Working, up: DVec3, color: Color32) {
    let (ray, reach) = (working.ray, sketch.camera.view.distance() * 100.0);
    let stretch = |span: Span| [span.start, span.end].map(|distance| ray.at(distance.clamp(-reach, reach)));
    let point = |point: DVec3, label: &str| {
        sketch.dot(point, 5.5, color);
        sketch.label(point, label, color);
    };
    match (step, working.unprojection, working.test.map(|(_, test)| test)) {
        (Step::Pixel | Step::Device, Some(unprojection), _) => on_the_picture(sketch, step, &unprojection, color),
        (Step::NearPoint, Some(unprojection), _) => point(unprojection.near, "near point"),
        (Step::FarPoint, Some(unprojection), _) => point(unprojection.far, "far point"),
        (Step::Ray, ..) => {
            let ends = stretch(working.valid);
            sketch.line(&ends, 4.0, color);
            sketch.arrow_head(ends[0], ends[1], color);
            point(ray.origin, "origin");
        }
        (_, _, Some(Test::Round { solid, on_ray, core, .. })) => {
            sketch.solid(&solid, up, 2.5, color);
            sketch.line(&[core, on_ray], 2.5, color);
            sketch.dot(core, 3.5, color);
            point(on_ray, &format!("gap {}", number(on_ray.distance(core), 4)));
        }
        (_, _, Some(Test::Slabs { solid, .. })) => {
            sketch.solid(&solid, up, 2.5, color);
            if let Some([enters, leaves]) = solid.span(&ray).map(stretch) {
                sketch.line(&[enters, leaves], 4.0, color);
                point(enters, "enters");
            }
        }
        (Step::Plane, _, Some(Test::Triangle { corners: [a, b, c], plane, distance, .. })) => {
            let (met, (u, v)) = (ray.at(distance), crate::view::level_axes(plane.normal));
            let size = (a.distance(b).max(a.distance(c)) * 1.2).max(pixels(sketch, met, 30.0));
            sketch.pane(&[-u - v, u - v, u + v, v - u].map(|corner| met + corner * size), color, 0.2);
            let tip = met + plane.normal * pixels(sketch, met, 40.0);
            sketch.line(&[met, tip], 2.0, color);
            sketch.arrow_head(met, tip, color);
            point(met, &format!("at {}", number(distance, 4)));
        }
        (_, _, Some(Test::Triangle { corners, distance, weights, .. })) => {
            sketch.pane(&corners, color, 0.35);
            for (corner, weight) in corners.into_iter().zip(weights.to_array()) {
                sketch.line(&[corner, ray.at(distance)], 1.0, color);
                sketch.label(corner, &format!("{:.2}", weight.abs()), color);
            }
            sketch.dot(ray.at(distance), 4.0, color);
        }
        (_, _, Some(Test::Sweep { corners, ball, contact })) => {
            sketch.pane(&corners, color, 0.35);
            sketch.solid(&Solid::Sphere(ball), up, 2.5, color);
            point(contact, "contact");
        }
        (_, _, Some(Test::Nearby { ends, .. })) => {
            sketch.line(&ends, 4.0, color);
            sketch.dot(ends[0], 4.0, color);
        }
        (_, _, None) => {}
    }
}

/// The length that shows as so many logical pixels at a point.
fn pixels(sketch: &Sketch, point: DVec3, count: f64) -> f64 {
    sketch.camera.pixel_size(sketch.camera.depth(point)) * sketch.camera.view.scale * count
}

/// The near plane stands for the picture. Pixels are counted from its corner, and device coordinates from its middle.
fn on_the_picture(
    sketch: &Sketch,
    step: Step,
    &Unprojection { view, pixel, device, .. }: &Unprojection,
    color: Color32,
) {
    let camera = view.camera();
    let at = |pixel: DVec2| camera.unproject(pixel, view.near);
    let (zero, label) = match step {
        Step::Pixel => (DVec2::ZERO, format!("{}, {}", pixel.x, pixel.y)),
        _ => (camera.size * 0.5, format!("{:.3}, {:.3}", device.x, device.y)),
    };
    sketch.pane(&[DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|corner| at(corner * camera.size)), color, 0.08);
    sketch.line(&[zero, zero.with_x(pixel.x), pixel].map(at), 2.0, color);
    sketch.dot(at(zero), 3.0, color);
    sketch.dot(at(pixel), 5.5, color);
    sketch.label(at(pixel), &label, color);
}
