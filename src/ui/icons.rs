//! Icons as strokes on a grid of 16 by 16, so that they are sharp at every scale.

use egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};

use crate::scene::{LightKind, NodeId};
use crate::world::Stage;

#[derive(Clone, Copy)]
pub(super) struct Icon {
    /// Each is x, y, x, y and so on.
    lines: &'static [&'static [f32]],
    /// x, y and the radius.
    circles: &'static [[f32; 3]],
}

macro_rules! icons {
    ($($name:ident: $([$($at:literal)*])* $(($x:literal $y:literal $radius:literal))*;)*) => {
        $(pub const $name: Icon = Icon { lines: &[$(&[$($at as f32),*]),*], circles: &[$([$x as f32, $y as f32, $radius as f32]),*] };)*
    };
}

impl Icon {
    icons! {
        AXES: [4 12 4 2] [4 12 14 12] [4 12 10 6] [2.5 3.5 4 2 5.5 3.5] [12.5 10.5 14 12 12.5 13.5];
        WIREFRAME: [8 2 14.5 13.5 1.5 13.5 8 2] [4.75 7.75 11.25 7.75 8 13.5 4.75 7.75];
        XRAY: [2 2 10.5 2 10.5 10.5 2 10.5 2 2] [5.5 5.5 14 5.5 14 14 5.5 14 5.5 5.5];
        SPHERE: [2 8 3.5 9.4 6.3 10.3 9.7 10.3 12.5 9.4 14 8] (8 8 6.2);
        OBSERVER: [2 8 14 2.5 14 13.5 2 8] [7 5.7 7 10.3];
        EYE: [1.5 8 4 5 8 3.6 12 5 14.5 8 12 11 8 12.4 4 11 1.5 8] (8 8 1.9);
        EYE_SHUT: [1.5 6.5 4 9.2 8 10.4 12 9.2 14.5 6.5] [4 9.2 2.8 11.5] [8 10.4 8 13] [12 9.2 13.2 11.5];
        LOCKED: [3.5 7.5 12.5 7.5 12.5 14 3.5 14 3.5 7.5] [5.3 7.5 5.3 4.5 6.4 2.7 9.6 2.7 10.7 4.5 10.7 7.5] [8 10 8 11.7];
        UNLOCKED: [3.5 7.5 12.5 7.5 12.5 14 3.5 14 3.5 7.5] [5.3 7.5 5.3 3.8 6.4 2 9.6 2 10.7 3.8];
        MESH: [8 1.8 13.7 4.8 13.7 11.2 8 14.2 2.3 11.2 2.3 4.8 8 1.8] [2.3 4.8 8 7.8 13.7 4.8] [8 7.8 8 14.2];
        GROUP: [2 3.5 6.5 3.5 8 5.3 14 5.3 14 12.8 2 12.8 2 3.5];
        CAMERA: [1.5 4.5 10.5 4.5 10.5 11.5 1.5 11.5 1.5 4.5] [10.5 7 14.5 4.8 14.5 11.2 10.5 9];
        LIGHT: [8 1 8 3] [8 13 8 15] [1 8 3 8] [13 8 15 8] [3 3 4.4 4.4] [13 3 11.6 4.4] [3 13 4.4 11.6] [13 13 11.6 11.6] (8 8 2.8);
        SPOT: [6.3 2 9.7 2 14 12] [6.3 2 2 12] [2 12 4.5 13.5 8 14 11.5 13.5 14 12 11.5 10.6 8 10.1 4.5 10.6 2 12];
        BULB: [6 10.2 6 12.5 10 12.5 10 10.2] [6.7 14.5 9.3 14.5] (8 6.2 4.4);
        EMPTY: [8 2 8 14] [2.5 11 13.5 5] [2.5 5 13.5 11];
        SKIN: [3 7 8 6 13 7] [8 6 8 10 5 14.5] [8 10 11 14.5] (8 3.2 1.8);
        INSTANCES: [2 2 7 2 7 7 2 7 2 2] [9 2 14 2 14 7 9 7 9 2] [2 9 7 9 7 14 2 14 2 9] [9 9 14 9 14 14 9 14 9 9];
        POINTS: (4 4.5 0.9) (11.5 3.5 0.9) (8 8 0.9) (3.5 12 0.9) (12 11.5 0.9);
        LINES: [2 12.5 6 4 10 11 14 3.5];
        FOUR_VIEWS: [1.5 2.5 14.5 2.5 14.5 13.5 1.5 13.5 1.5 2.5] [8 2.5 8 13.5] [1.5 8 14.5 8] (11.25 5.25 0.7);
        LIBRARY: [1.5 14 14.5 14] [3 14 3 3 6 3 6 14] [6 5.5 9 5.5 9 14] [9.3 4.8 12 4 14.5 13.2 11.8 14 9.3 4.8];
        MORE: (3 8 0.8) (8 8 0.8) (13 8 0.8);
        CLOSED: [6 4 10 8 6 12];
        OPEN: [4 6 8 10 12 6];
        CLOSE: [4 4 12 12] [12 4 4 12];
        PIN: [8 9.5 8 15] (8 5.5 3.7);
        COPY: [5.5 5.5 13.5 5.5 13.5 14 5.5 14 5.5 5.5] [3 10.5 2.5 10.5 2.5 2 10.5 2 10.5 3];
        EXPORT: [2.5 10 2.5 13.5 13.5 13.5 13.5 10] [8 2 8 10] [5 7 8 10 11 7];
        BIN: [2.5 4.3 13.5 4.3] [6 4.3 6 2.2 10 2.2 10 4.3] [4 4.3 4.6 14 11.4 14 12 4.3];
        RAY: [4.2 11.8 14 2] [9.8 2 14 2 14 6.2] (3 13 1.6);
        FLIP: [2 5 13 5] [10.5 2.5 13 5 10.5 7.5] [14 11 3 11] [5.5 8.5 3 11 5.5 13.5];
        PLUS: [8 3 8 13] [3 8 13 8];
        JOINT: [5.3 10.7 5.6 6.4 13.5 2.5 9.6 10.4 5.3 10.7] (4 12 1.9);
        PLAY: [4.5 2.5 13.5 8 4.5 13.5 4.5 2.5];
        PAUSE: [4 3 6.3 3 6.3 13 4 13 4 3] [9.7 3 12 3 12 13 9.7 13 9.7 3];
        FRAME_BACK: [9 4 5 8 9 12] [12 4 12 12];
        FRAME_ON: [7 4 11 8 7 12] [4 4 4 12];
        KEY_BACK: [1.5 8 5 4.5 8.5 8 5 11.5 1.5 8] [14.5 4.5 11 8 14.5 11.5];
        KEY_ON: [7.5 8 11 4.5 14.5 8 11 11.5 7.5 8] [1.5 4.5 5 8 1.5 11.5];
        LOOP: [2.5 8.5 2.5 6 4 4.5 13 4.5] [10.8 2.3 13 4.5 10.8 6.7] [13.5 7.5 13.5 10 12 11.5 3 11.5] [5.2 9.3 3 11.5 5.2 13.7];
        TICK: [3 8.5 6.5 12 13 4.5];
    }

    /// What tells its kind.
    pub fn of_node(stage: &Stage, id: NodeId) -> Self {
        let Some(node) = stage.scene.node(id) else { return Self::EMPTY };
        match (node.mesh(), stage.scene.light(id)) {
            (Some(_), _) if node.skin.is_some() => Self::SKIN,
            (Some(_), _) if node.gpu_instances.is_some() => Self::INSTANCES,
            (Some(mesh), _) if !mesh.triangles.is_empty() => Self::MESH,
            (Some(mesh), _) if !mesh.lines.is_empty() => Self::LINES,
            (Some(_), _) => Self::POINTS,
            _ if node.camera.is_some() => Self::CAMERA,
            (_, Some(light)) => Self::of_light(light.kind),
            _ if stage.is_joint(id) => Self::JOINT,
            _ if node.children.is_empty() => Self::EMPTY,
            _ => Self::GROUP,
        }
    }

    pub fn of_light(kind: LightKind) -> Self {
        match kind {
            LightKind::Directional => Self::LIGHT,
            LightKind::Point => Self::BULB,
            LightKind::Spot(..) => Self::SPOT,
        }
    }

    pub fn of_lines(lines: &'static [&'static [f32]]) -> Self {
        Self { lines, circles: &[] }
    }

    pub fn paint(self, painter: &Painter, center: Pos2, size: f32, color: Color32) {
        let (stroke, place) =
            (Stroke::new(1.25, color), |x: f32, y: f32| center + vec2(x - 8.0, y - 8.0) * size / 16.0);
        for line in self.lines {
            let mut points: Vec<_> = line.as_chunks().0.iter().map(|&[x, y]| place(x, y)).collect();
            let is_closed = points.first() == points.last() && points.pop().is_some();
            painter.add(if is_closed { Shape::closed_line(points, stroke) } else { Shape::line(points, stroke) });
        }
        for &[x, y, radius] in self.circles {
            painter.circle_stroke(place(x, y), radius * size / 16.0, stroke);
        }
    }
}
