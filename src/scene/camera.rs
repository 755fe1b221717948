//! Cameras and lights, as their properties describe them.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{NodeId, Properties, Property, SceneData};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Projection {
    /// The vertical field of view, in degrees.
    #[serde(rename = "fov")]
    Perspective(f64),
    /// The full height, in scene units.
    #[serde(rename = "ortho")]
    Orthographic(f64),
}

impl Projection {
    /// Showing so many times as much, each way.
    pub fn widened(self, factor: f64) -> Self {
        match self {
            _ if factor == 1.0 => self,
            Self::Perspective(fov) => {
                Self::Perspective((((fov * 0.5).to_radians().tan() * factor).atan().to_degrees() * 2.0).min(179.0))
            }
            Self::Orthographic(height) => Self::Orthographic(height * factor),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    pub projection: Projection,
    pub near: f64,
    /// `None` is glTF's infinite projection.
    pub far: Option<f64>,
    /// The frame's width over its height. Without one, the frame is the picture.
    pub aspect: Option<f64>,
}

impl Lens {
    fn of(camera: &Properties) -> Self {
        let number = |property| camera.stated(property).and_then(Value::as_f64).filter(|value| value.abs() < 1e38);
        let (projection, near, far) = if camera.json()["type"] == "orthographic" {
            let half = number(Property::HalfHeight).map(f64::abs).filter(|&half| half > 0.0).unwrap_or(1.0);
            (
                Projection::Orthographic(half * 2.0),
                number(Property::OrthographicNear),
                number(Property::OrthographicFar),
            )
        } else {
            let fov = number(Property::FieldOfView).map_or(45.0, f64::to_degrees).clamp(0.001, 179.0);
            let near = number(Property::PerspectiveNear).filter(|&near| near > 0.0);
            (Projection::Perspective(fov), near, number(Property::PerspectiveFar))
        };
        let near = near.unwrap_or(0.01);
        let aspect = match projection {
            Projection::Perspective(_) => number(Property::AspectRatio),
            Projection::Orthographic(height) => number(Property::HalfWidth).map(|half| half.abs() * 2.0 / height),
        };
        let aspect = aspect.filter(|aspect| aspect.is_normal() && *aspect > 0.0);
        Self { projection, near, far: far.filter(|&far| far > near), aspect }
    }

    /// How many times as high as the frame a picture of this size is, if it shows all of the frame.
    pub fn overscan(&self, [width, height]: [u32; 2]) -> f64 {
        let factor = self.aspect.map_or(1.0, |aspect| aspect * f64::from(height) / f64::from(width));
        // A ratio that was stored in f32 still fits the picture that it was made for.
        if factor > 1.0 + 1e-6 { factor } else { 1.0 }
    }

    /// As a glTF camera.
    pub fn json(&self) -> Value {
        let near = self.near.max(0.0);
        let far = self.far.filter(|&far| far > near).unwrap_or(near + 1000.0);
        match self.projection {
            Projection::Perspective(fov) => {
                let mut sizes = json!({"yfov": fov.to_radians(), "znear": near, "zfar": far});
                if let Some(aspect) = self.aspect {
                    sizes["aspectRatio"] = json!(aspect);
                }
                json!({"type": "perspective", "perspective": sizes})
            }
            Projection::Orthographic(height) => {
                let half_width = height * 0.5 * self.aspect.unwrap_or(1.6);
                let sizes = json!({"xmag": half_width, "ymag": height * 0.5, "znear": near, "zfar": far});
                json!({"type": "orthographic", "orthographic": sizes})
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Light {
    pub kind: LightKind,
    /// Colour times intensity.
    pub radiance: Vec3,
    pub range: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LightKind {
    Directional,
    Point,
    /// The cone's inner and outer angle, in radians.
    Spot(f32, f32),
}

impl Light {
    fn of(light: &Properties) -> Self {
        let kind = match light.stated(Property::LightType).and_then(Value::as_str) {
            Some("directional") => LightKind::Directional,
            Some("spot") => LightKind::Spot(light.number(Property::InnerCone), light.number(Property::OuterCone)),
            _ => LightKind::Point,
        };
        let radiance = Vec3::from(Property::LightColor.numbers_in(light.json())) * light.number(Property::Intensity);
        Self { kind, radiance, range: Some(light.number(Property::LightRange)).filter(|&range| range > 0.0) }
    }
}

impl SceneData {
    pub fn lens(&self, node: NodeId) -> Option<Lens> {
        Some(Lens::of(&self.cameras[self.node(node)?.camera?.index()].properties))
    }

    pub fn light(&self, node: NodeId) -> Option<Light> {
        Some(Light::of(&self.lights[self.node(node)?.light?.index()].properties))
    }
}
