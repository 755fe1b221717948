//! Draws lines, shapes and labels at places in the world, over a rendered picture.

use std::f64::consts::TAU;

use egui::{Align2, Color32, FontId, Painter, Pos2, Shape, Stroke, Ui, Vec2};
use glam::{DVec2, DVec3};

use super::Area;
use crate::geom::{Capsule, Plane, Solid, Sphere};
use crate::ui::names::for_painting;
use crate::view::{Camera, View};

pub(super) struct Sketch {
    pub painter: Painter,
    pub area: Area,
    pub camera: Camera,
    /// Around the picture, so that nothing is projected from behind the eye or to far off the screen.
    walls: [Plane; 4],
    label_fill: Color32,
}

impl Sketch {
    pub fn new(ui: &Ui, area: Area, view: &View) -> Self {
        let camera = view.camera();
        let walls = camera.side_planes(DVec2::splat(-60.0), camera.size + 60.0);
        Self {
            painter: ui.painter_at(area.rect),
            area,
            camera,
            walls,
            label_fill: ui.visuals().panel_fill.gamma_multiply(0.88),
        }
    }

    fn project(&self, point: DVec3) -> Option<Pos2> {
        self.camera.project(point).map(|pixel| self.area.position(pixel))
    }

    /// `None` if it is out of the picture.
    pub fn position(&self, point: DVec3) -> Option<Pos2> {
        self.project(point).filter(|position| self.area.rect.expand(20.0).contains(*position))
    }

    fn clipped(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let [a, b] = self.walls.iter().try_fold(ends, |ends, wall| wall.clip_segment(ends))?;
        Some([self.project(a)?, self.project(b)?])
    }

    pub fn line(&self, points: &[DVec3], width: f32, color: Color32) {
        let whole: Option<Vec<_>> = points.iter().map(|&point| self.position(point)).collect();
        match whole {
            Some(positions) if positions.len() > 2 => _ = self.painter.line(positions, Stroke::new(width, color)),
            _ => {
                for ends in points.windows(2).filter_map(|ends| self.clipped([ends[0], ends[1]])) {
                    self.painter.line_segment(ends, (width, color));
                }
            }
        }
    }

    pub fn dashes(&self, ends: [DVec3; 2], width: f32, color: Color32) {
        self.painter.extend(
            self.clipped(ends).into_iter().flat_map(|ends| Shape::dashed_line(&ends, (width, color), 5.0, 4.0)),
        );
    }

    /// A convex outline, filled faintly.
    pub fn pane(&self, corners: &[DVec3], color: Color32, fill: f32) {
        let clipped = self.walls.iter().fold(corners.to_vec(), |outline, wall| wall.clip(&outline));
        let mut mesh = egui::Mesh::default();
        for position in clipped.into_iter().filter_map(|corner| self.project(corner)) {
            mesh.colored_vertex(position, color.gamma_multiply(fill));
        }
        for corner in 2..mesh.vertices.len() as u32 {
            mesh.add_triangle(0, corner - 1, corner);
        }
        self.painter.add(mesh);
        for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line(&[a, b], 1.25, color);
        }
    }

    pub fn arrow_head(&self, from: DVec3, tip: DVec3, color: Color32) {
        if let Some((from, tip)) = self.project(from).zip(self.position(tip)) {
            let along = (tip - from).normalized();
            let corners = vec![
                tip + along * 8.0,
                tip - along * 5.0 - along.rot90() * 5.0,
                tip - along * 5.0 + along.rot90() * 5.0,
            ];
            self.painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
        }
    }

    pub fn dot(&self, point: DVec3, radius: f32, color: Color32) {
        if let Some(at) = self.position(point) {
            self.painter.circle(at, radius, color, (1.0, Color32::from_black_alpha(170)));
        }
    }

    /// Text on a plate, kept inside the picture.
    pub fn caption(&self, at: Pos2, align: Align2, text: &str, color: Color32) {
        let shown = for_painting(text, 80);
        let galley = self.painter.layout_no_wrap(shown, FontId::proportional(12.0), color);
        let plate = align.anchor_size(at, galley.size() + Vec2::new(10.0, 4.0));
        let plate =
            plate.translate(plate.min.min(self.area.rect.max - plate.size()).max(self.area.rect.min) - plate.min);
        self.painter.rect_filled(plate, 4.0, self.label_fill.gamma_multiply(f32::from(color.a()) / 255.0));
        self.painter.galley(plate.min + Vec2::new(5.0, 2.0), galley, color);
    }

    pub fn label(&self, point: DVec3, text: &str, color: Color32) {
        if let Some(at) = self.position(point) {
            self.caption(at + Vec2::new(7.0, -6.0), Align2::LEFT_BOTTOM, text, color);
        }
    }

    fn circle(&self, center: DVec3, normal: DVec3, radius: f64, width: f32, color: Color32) {
        let (u, v) = normal.any_orthonormal_pair();
        let rim = (0..=64).map(|step| DVec2::from_angle(f64::from(step) * TAU / 64.0) * radius);
        self.line(&rim.map(|point| center + u * point.x + v * point.y).collect::<Vec<_>>(), width, color);
    }

    /// A sphere's true outline from this eye, as far as that lies on the side that `outward` points to. With zero, all of it.
    fn outline(&self, Sphere { center, radius }: Sphere, outward: DVec3) -> Vec<DVec3> {
        let (ray, distance) = self.camera.ray_to(center);
        let nearness = if self.camera.view.is_perspective() { radius / distance } else { 0.0 };
        let (across, spread) = (outward.reject_from_normalized(ray.direction), (1.0 - nearness * nearness).sqrt());
        let least_cosine = nearness * outward.dot(ray.direction) / (spread * across.length());
        if nearness >= 1.0 || least_cosine > 1.0 {
            return Vec::new();
        }
        let (half_angle, u) =
            (least_cosine.max(-1.0).acos(), across.normalize_or(ray.direction.any_orthonormal_vector()));
        let rim = (-32..=32).map(|step| DVec2::from_angle(half_angle * f64::from(step) / 32.0) * spread);
        rim.map(|at| center + (u * at.x + ray.direction.cross(u) * at.y - ray.direction * nearness) * radius).collect()
    }

    /// Its outline, and fainter lines that show how it lies. `up` is for a sphere's equator.
    pub fn solid(&self, solid: &Solid, up: DVec3, width: f32, color: Color32) {
        match *solid {
            Solid::Sphere(sphere) => {
                self.line(&self.outline(sphere, DVec3::ZERO), width, color);
                self.circle(sphere.center, up, sphere.radius, 1.0, color.gamma_multiply(0.3));
            }
            Solid::Capsule(Capsule { ends: [a, b], radius }) => {
                let Some(axis) = (b - a).try_normalize() else {
                    return self.solid(&Solid::Sphere(Sphere { center: a, radius }), up, width, color);
                };
                let mut outline = [(a, -axis), (b, axis)]
                    .map(|(center, outward)| self.outline(Sphere { center, radius }, outward))
                    .concat();
                outline.extend(outline.first().copied());
                self.line(&outline, width, color);
                for end in [a, b] {
                    self.circle(end, axis, radius, 1.0, color.gamma_multiply(0.3));
                }
            }
            Solid::Box(placed) => {
                let corners = placed.corners();
                for (corner, bit) in (0..8)
                    .flat_map(|corner| [1, 2, 4].map(|bit| (corner, bit)))
                    .filter(|(corner, bit)| corner & bit == 0)
                {
                    self.line(&[corners[corner], corners[corner | bit]], width, color);
                }
            }
        }
    }
}
