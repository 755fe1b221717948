//! Generated meshes. Each spans −1 to 1 on its longest axis, with +Y up.

use glam::{Vec2, Vec3};

use crate::scene::{Mesh, MeshData};

const AROUND: u32 = 48;

/// A mesh that raypick can generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Six quads.
    Cube,
    /// Rings of quads between two poles.
    Sphere,
    /// One quad that faces +Y.
    Plane,
    /// Stands on the Y axis; each cap is one polygon.
    Cylinder,
    /// Points along +Y.
    Cone,
    /// Lies around the Y axis.
    Torus,
    /// One regular polygon of this many sides (3 to 4,096) that faces +Z.
    Polygon(u32),
}

impl Shape {
    pub(crate) const SIDES: std::ops::RangeInclusive<u32> = 3..=4096;

    pub(crate) const NAMED: [Self; 6] =
        [Self::Cube, Self::Sphere, Self::Plane, Self::Cylinder, Self::Cone, Self::Torus];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Cube => "Cube",
            Self::Sphere => "Sphere",
            Self::Plane => "Plane",
            Self::Cylinder => "Cylinder",
            Self::Cone => "Cone",
            Self::Torus => "Torus",
            Self::Polygon(_) => "Polygon",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|known| known.name().eq_ignore_ascii_case(name))
    }

    pub(crate) fn mesh(self) -> Mesh {
        let mut data = MeshData::default();
        let cap = |y: f32| {
            (0..AROUND)
                .map(move |i| turn(if y > 0.0 { i } else { AROUND - i }, AROUND))
                .map(move |at| Vec3::new(at.y, y, at.x))
        };
        let square = |normal: Vec3, across: Vec3, lift: f32| {
            [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                .map(|(u, v)| normal * lift + across * u + normal.cross(across) * v)
        };
        match self {
            Self::Cube => {
                for (normal, across) in [(Vec3::Z, Vec3::X), (Vec3::X, Vec3::NEG_Z), (Vec3::Y, Vec3::X)] {
                    data.push_flat(square(normal, across, 1.0));
                    data.push_flat(square(-normal, -across, 1.0));
                }
            }
            Self::Plane => data.push_flat(square(Vec3::Y, Vec3::X, 0.0)),
            Self::Polygon(sides) => {
                let sides = sides.clamp(*Self::SIDES.start(), *Self::SIDES.end());
                data.push_flat((0..sides).map(|i| turn(i, sides).perp().extend(0.0)));
            }
            Self::Sphere => data.push_turned((0..=24).map(|i| turn(i, 48)).map(|at| (-at.perp(), -at.perp()))),
            Self::Torus => data.push_turned((0..=24).map(|i| turn(i, 24)).map(|at| (Vec2::X * 0.75 + at * 0.25, at))),
            Self::Cylinder => {
                data.push_turned([(Vec2::new(1.0, -1.0), Vec2::X), (Vec2::ONE, Vec2::X)]);
                data.push_flat(cap(1.0));
                data.push_flat(cap(-1.0));
            }
            Self::Cone => {
                let normal = Vec2::new(2.0, 1.0).normalize();
                data.push_turned([(Vec2::new(1.0, -1.0), normal), (Vec2::Y, normal)]);
                data.push_flat(cap(-1.0));
            }
        }
        Mesh::new(data)
    }
}

/// The point `step` of `steps` around the unit circle, exact at the quarters so that seams and poles close.
fn turn(step: u32, steps: u32) -> Vec2 {
    let point = glam::DVec2::from_angle(f64::from(step % steps) / f64::from(steps) * std::f64::consts::TAU);
    point.map(|value| if value.abs() < 1e-12 { 0.0 } else { value }).as_vec2()
}

impl MeshData {
    /// Appends a flat polygon with vertices of its own.
    pub(crate) fn push_flat(&mut self, outline: impl IntoIterator<Item = Vec3>) {
        let first = self.positions.len();
        self.positions.extend(outline);
        let corners: Vec<_> = (first as u32..self.positions.len() as u32).collect();
        let outline: Vec<_> = corners.iter().map(|&corner| self.position(corner)).collect();
        let normal = crate::geom::area_vector(&outline).normalize_or_zero().as_vec3();
        let across = if normal.y.abs() > 0.9 { Vec3::X } else { Vec3::Y.cross(normal) };
        for &position in &self.positions[first..] {
            self.normals.push(normal);
            self.uvs[0].push(Vec2::new(position.dot(across), position.dot(across.cross(normal))) * 0.5 + 0.5);
        }
        self.push_polygon(&corners);
    }

    /// Appends a profile of (radius, height) points and their normals, turned about the Y axis.
    pub(crate) fn push_turned(&mut self, profile: impl IntoIterator<Item = (Vec2, Vec2)>) {
        let profile: Vec<_> = profile.into_iter().collect();
        let first = self.positions.len() as u32;
        for (ring, (point, normal)) in profile.iter().enumerate() {
            for step in 0..=AROUND {
                let around = turn(step, AROUND);
                let place = |flat: &Vec2| Vec3::new(flat.x * around.y, flat.y, flat.x * around.x) + 0.0;
                self.positions.push(place(point));
                self.normals.push(place(normal));
                self.uvs[0]
                    .push(Vec2::new(step as f32 / AROUND as f32, 1.0 - ring as f32 / (profile.len() - 1) as f32));
            }
        }
        for (ring, pair) in profile.windows(2).enumerate() {
            for low in (0..AROUND).map(|step| first + ring as u32 * (AROUND + 1) + step) {
                let high = low + AROUND + 1;
                match (pair[0].0.x == 0.0, pair[1].0.x == 0.0) {
                    (true, _) => self.push_polygon(&[low, high + 1, high]),
                    (_, true) => self.push_polygon(&[low, low + 1, high]),
                    _ => self.push_polygon(&[low, low + 1, high + 1, high]),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_are_closed_face_outwards_and_span_two_units() {
        for shape in Shape::NAMED.into_iter().filter(|&shape| shape != Shape::Plane) {
            let mesh = shape.mesh();
            let welded = mesh.welded();
            let sides: std::collections::HashSet<_> = mesh
                .polygons()
                .flat_map(|polygon| mesh.sides(polygon))
                .map(|side| side.map(|v| welded[v as usize]))
                .collect();
            assert!(sides.iter().all(|&[a, b]| sides.contains(&[b, a])), "{shape:?} is open");
            let volume: f64 =
                (0..mesh.triangles.len()).map(|i| mesh.triangle_corners(i)).map(|[a, b, c]| a.dot(b.cross(c))).sum();
            assert!(volume > 0.0, "{shape:?} is inside out");
            assert_eq!(mesh.bounds.size().max_element(), 2.0);
        }
    }
}
