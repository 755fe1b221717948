//! Distances, angles and wall thickness.

use glam::{DVec2, DVec3};

use super::{Ink, Mark, Overlay, Tool};
use crate::editor::Workspace;
use crate::editor::words::{number, vector};
use crate::geom::Ray;
use crate::pick::{self, Backfaces, Hit, Mode, Rules, Spot};

/// In logical pixels.
const VERTEX_REACH: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum MeasureKind {
    #[default]
    Distance,
    Angle,
    Thickness,
}

const KINDS: [MeasureKind; 3] = [MeasureKind::Distance, MeasureKind::Angle, MeasureKind::Thickness];
const NAMES: [&str; 3] = ["Distance", "Angle", "Thickness"];

#[derive(Default)]
pub(super) struct Measure {
    kind: MeasureKind,
    /// At most two. They ride on their surfaces.
    clicked: Vec<(Hit, Spot)>,
    /// The stage's revision that the following are for.
    measured_in: u64,
    /// At most two points, each with its polygon's normal.
    ends: Vec<(DVec3, DVec3)>,
    /// The figure, and more about it.
    result: Option<(String, String)>,
}

impl Tool for Measure {
    fn follow(&mut self, workspace: Workspace, _: Option<DVec2>) -> bool {
        if self.measured_in != workspace.stage().revision {
            self.measure(workspace);
        }
        false
    }

    fn click(&mut self, workspace: Workspace, pixel: DVec2) -> bool {
        if self.result.is_some() {
            self.clicked.clear();
        }
        let hit = self.measuring_hit(workspace, pixel);
        self.clicked.extend(hit.and_then(|hit| Spot::of(&hit, workspace.stage()).map(|spot| (hit, spot))));
        self.measure(workspace);
        true
    }

    fn hit_at(&self, workspace: Workspace, pixel: DVec2) -> Option<Option<Hit>> {
        Some(self.measuring_hit(workspace, pixel))
    }

    fn reset(&mut self) {
        self.choose(self.kind as usize);
    }

    fn options(&self) -> (&'static [&'static str], usize) {
        (&NAMES, self.kind as usize)
    }

    fn choose(&mut self, option: usize) {
        *self = Self { kind: KINDS.get(option).copied().unwrap_or_default(), ..Self::default() };
    }

    fn hint(&self) -> Option<String> {
        let hint = match (self.kind, self.ends.len()) {
            (MeasureKind::Distance, 1) => "Click the second point. It snaps to a vertex nearby",
            (MeasureKind::Distance, _) => "Click the first point. It snaps to a vertex nearby",
            (MeasureKind::Angle, 1) => "Click the second polygon",
            (MeasureKind::Angle, _) => "Click the first polygon",
            (MeasureKind::Thickness, _) => "Click a wall to measure through it",
        };
        Some(hint.into())
    }

    fn overlay(&self, workspace: Workspace, hovered: Option<&Hit>) -> Overlay {
        let (mut overlay, camera) = (Overlay::default(), workspace.rig.view.camera());
        if let Some(hit) = hovered {
            overlay.draw(Mark::Dot(hit.point, if hit.vertex.is_some() { 4.5 } else { 2.5 }), Ink::Ray);
        }
        match (&self.ends[..], hovered) {
            (&[(a, _), (b, _)], _) if self.kind != MeasureKind::Angle => {
                overlay.draw(Mark::Line(vec![a, b], 2.0), Ink::Ray)
            }
            (&[(a, _)], Some(hit)) if self.kind == MeasureKind::Distance => {
                overlay.draw(Mark::Dashes([a, hit.point]), Ink::Ray)
            }
            _ => {}
        }
        for &(point, normal) in &self.ends {
            if self.kind == MeasureKind::Angle {
                let tip = point + normal * camera.pixel_size(camera.depth(point)) * 40.0 * camera.view.scale;
                overlay.draw(Mark::Line(vec![point, tip], 2.0), Ink::Ray);
                overlay.draw(Mark::ArrowHead([point, tip]), Ink::Ray);
            }
            overlay.draw(Mark::Dot(point, 3.5), Ink::Ray);
        }
        if let Some((figure, more)) = &self.result {
            let middle = self.ends.iter().map(|end| end.0).sum::<DVec3>() / self.ends.len() as f64;
            overlay.draw(Mark::Label(middle, figure.clone()), Ink::Text);
            overlay.card = Some((format!("{}: {figure}", NAMES[self.kind as usize]), more.clone()));
        }
        overlay
    }
}

impl Measure {
    /// The surface under the pixel; for a distance, the vertex near it if there is one.
    fn measuring_hit(&self, workspace: Workspace, pixel: DVec2) -> Option<Hit> {
        let vertex = (self.kind == MeasureKind::Distance).then(|| Self::vertex_near(workspace, pixel)).flatten();
        vertex.or_else(|| workspace.nearest_hit(pixel, &workspace.rules.nearest_surface()))
    }

    /// Rays around the pixel find the corners on an outline, which the pixel's own may miss.
    fn vertex_near(workspace: Workspace, pixel: DVec2) -> Option<Hit> {
        let (camera, reach) = (workspace.rig.view.camera(), VERTEX_REACH * workspace.rig.view.scale);
        // A sunflower's spiral covers the disc evenly.
        let spiral = (0..24).map(|step| DVec2::from_angle(f64::from(step) * 2.4) * (f64::from(step) / 24.0).sqrt());
        let rules = Rules { mode: Mode::Vertex, ..*workspace.rules };
        let hits = spiral.filter_map(|offset| workspace.nearest_hit(pixel + offset * reach, &rules));
        let gaps = hits.filter_map(|hit| Some((camera.project(hit.point)?.distance(pixel), hit)));
        gaps.filter(|(gap, _)| *gap <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
    }

    /// Where a ray into the wall comes out again, and whether the wall is inside out. Cuts and clip planes don't make
    /// a wall thinner.
    fn far_side(workspace: Workspace, hit: &Hit) -> Option<(Hit, bool)> {
        let rules = Rules { backfaces: Backfaces::Show, all: true, ..Rules::default() };
        let rounding = (hit.point.abs().max_element() + hit.distance.abs()) * 1e-12;
        let crossings = |direction: DVec3| {
            let mut hits = pick::cast_ray(workspace.stage(), Ray::new(hit.point, direction)?, &rules).hits;
            hits.retain(|other| (other.node, other.instance) == (hit.node, hit.instance) && other.distance > rounding);
            Some(hits)
        };
        let (behind, ahead) = (crossings(-hit.normal?)?, crossings(hit.normal?)?);
        // A ray from a solid's surface crosses it an odd number of times only if it starts inwards.
        let is_inside_out = behind.len() % 2 == 0 && ahead.len() % 2 == 1;
        Some((if is_inside_out { ahead } else { behind }.into_iter().next()?, is_inside_out))
    }

    /// A point whose mesh is edited or gone takes the measurement with it.
    fn measure(&mut self, workspace: Workspace) {
        let (stage, kind) = (workspace.stage(), self.kind);
        let moved = |(hit, spot): &(Hit, Spot)| {
            let (instance, point) = (spot.instance(stage)?, spot.point(stage)?);
            let normal = hit.triangle.map(|triangle| {
                instance.outward(instance.mesh().triangle_area_vector(triangle.index(), &instance.world_from_mesh))
            });
            let polygon_normal = hit.polygon.map(|polygon| instance.polygon_normal(polygon));
            Some((Hit { point, normal, ..hit.clone() }, polygon_normal.unwrap_or_default()))
        };
        let hits: Vec<_> = self.clicked.iter().map(moved).collect::<Option<_>>().unwrap_or_default();
        self.clicked.truncate(hits.len());
        self.measured_in = stage.revision;
        let far_side =
            hits.first().filter(|_| kind == MeasureKind::Thickness).and_then(|(hit, _)| Self::far_side(workspace, hit));
        let mut ends: Vec<_> = hits.iter().map(|(hit, normal)| (hit.point, *normal)).collect();
        ends.extend(far_side.as_ref().map(|(other, _)| (other.point, other.normal.unwrap_or_default())));
        self.result = match (kind, &ends[..]) {
            (MeasureKind::Thickness, [_]) => {
                Some(("open".into(), "No surface of this node lies behind that point".into()))
            }
            (MeasureKind::Thickness, [a, b]) => {
                let more = match far_side {
                    Some((_, true)) => "This shell is inside out: its faces point into the wall",
                    _ => "Along the normal, to the next surface of this node",
                };
                Some((number(a.0.distance(b.0), 6), more.into()))
            }
            (MeasureKind::Distance, [a, b]) => {
                Some((number(a.0.distance(b.0), 6), format!("Offset {}", vector(b.0 - a.0, 5))))
            }
            (MeasureKind::Angle, [a, b]) if a.1 != DVec3::ZERO && b.1 != DVec3::ZERO => {
                let between_normals = a.1.cross(b.1).length().atan2(a.1.dot(b.1)).to_degrees();
                Some((
                    format!("{:.2}°", 180.0 - between_normals),
                    format!("Their normals differ by {between_normals:.2}°"),
                ))
            }
            (MeasureKind::Angle, [_, _]) => Some(("none".into(), "Points and lines have no angle".into())),
            _ => None,
        };
        self.ends = ends;
    }
}
