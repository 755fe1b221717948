//! Draws lines, shapes and labels at places in the world, over a rendered picture.

use egui::{Align2, Color32, FontId, Painter, Pos2, Shape, Stroke, Ui, Vec2};
use glam::{DVec2, DVec3};

use super::Area;
use crate::editor::Editor;
use crate::geom::{Plane, Sphere};
use crate::pick::Mode;
use crate::ui::names::for_painting;
use crate::view::{Camera, View};

/// More spheres or boxes than this would hide the scene.
const MOST_VOLUMES: usize = 300;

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
        self.painter.rect_filled(plate, 4.0, self.label_fill);
        self.painter.galley(plate.min + Vec2::new(5.0, 2.0), galley, color);
    }

    pub fn label(&self, point: DVec3, text: &str, color: Color32) {
        if let Some(at) = self.position(point) {
            self.caption(at + Vec2::new(7.0, -6.0), Align2::LEFT_BOTTOM, text, color);
        }
    }

    fn circle(&self, center: DVec3, normal: DVec3, radius: f64, width: f32, color: Color32) {
        let (u, v) = normal.any_orthonormal_pair();
        let rim = (0..=64).map(|step| DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 64.0) * radius);
        self.line(&rim.map(|point| center + u * point.x + v * point.y).collect::<Vec<_>>(), width, color);
    }

    /// Its true outline from this eye, and its equator.
    fn sphere(&self, Sphere { center, radius }: Sphere, up: DVec3, width: f32, color: Color32) {
        let (ray, distance) = self.camera.ray_to(center);
        let nearness = if self.camera.view.is_perspective() { radius / distance } else { 0.0 };
        if nearness < 1.0 {
            self.circle(
                center - ray.direction * radius * nearness,
                ray.direction,
                radius * (1.0 - nearness * nearness).sqrt(),
                width,
                color,
            );
        }
        self.circle(center, up, radius, 1.0, color.gamma_multiply(0.3));
    }

    /// The bounding spheres or boxes, where the mode or the user asks for them.
    pub fn volumes(&self, editor: &Editor, plain: Color32, accent: Color32) {
        let (stage, mode) = (editor.stage(), editor.rules.mode);
        if !(editor.preferences.spheres || matches!(mode, Mode::Sphere | Mode::Box)) {
            return;
        }
        let marked = editor
            .pointer
            .hover
            .nodes()
            .iter()
            .chain(editor.selection.nodes().iter().rev())
            .flat_map(|&node| stage.instances_of(node));
        let others = stage
            .instances
            .iter()
            .take(if stage.instances.len() <= MOST_VOLUMES { MOST_VOLUMES } else { 0 })
            .map(|instance| (instance, 1.0, plain.gamma_multiply(0.55)));
        let marked = marked
            .take(MOST_VOLUMES)
            .map(|instance| (instance, 1.75, if editor.selection.contains(instance.node) { accent } else { plain }));
        for (instance, width, color) in others.chain(marked).filter(|(instance, ..)| !instance.hidden) {
            if let Some(sphere) =
                (mode != Mode::Box || editor.preferences.spheres).then(|| stage.sphere(instance)).flatten()
            {
                let (view, depth) = (&editor.rig.view, editor.rig.view.camera().depth(sphere.center));
                let is_clipped = depth - sphere.radius > view.far || depth + sphere.radius < view.near;
                self.sphere(sphere, editor.rig.up, width, color.gamma_multiply(if is_clipped { 0.2 } else { 1.0 }));
            }
            if let Some(bounds) = instance.mesh().bounds.non_empty().filter(|_| mode == Mode::Box) {
                let corners = bounds.corners().map(|corner| instance.world_from_mesh.transform_point3(corner));
                let edges = (0..8).flat_map(|corner| {
                    [1, 2, 4].into_iter().filter(move |bit| corner & bit == 0).map(move |bit| [corner, corner | bit])
                });
                for ends in edges {
                    self.line(&ends.map(|corner| corners[corner]), width, color);
                }
            }
        }
    }
}
