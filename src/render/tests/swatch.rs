//! A glTF file with a square of one material, seen from the front, and whatever a test adds to it.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use glam::{DQuat, DVec3, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::Document;
use crate::formats::tests::case;
use crate::pick::Rules;
use crate::render::{BuiltIn, Effects, Environment, Frame, Lighting, Look, Renderer, ToneMapping};
use crate::scene::linear_from_srgb;
use crate::view::View;

/// The picture has so many pixels a side, and shows from −1 to 1.
pub const SIDE: u32 = 65;

#[derive(Clone)]
pub struct Swatch {
    pub json: Value,
    pub look: Look,
    pub view: View,
    pub environment: Environment,
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

pub fn push(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let items = list.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}

/// A material of a base, and of extensions by their names without `KHR_materials_`.
pub fn material(color: [f32; 3], metallic: f32, roughness: f32, extensions: Value) -> Value {
    let named =
        extensions.as_object().unwrap().iter().map(|(name, own)| (format!("KHR_materials_{name}"), own.clone()));
    let [red, green, blue] = color;
    let base =
        json!({"baseColorFactor": [red, green, blue, 1], "metallicFactor": metallic, "roughnessFactor": roughness});
    json!({"pbrMetallicRoughness": base, "extensions": named.collect::<Value>()})
}

pub fn matt(color: [f32; 3]) -> Value {
    material(color, 0.0, 1.0, json!({"specular": {"specularFactor": 0}}))
}

pub fn unlit(color: [f32; 3]) -> Value {
    material(color, 0.0, 1.0, json!({"unlit": {}}))
}

impl Swatch {
    /// In the dark, with no tone mapping. The square is node 0, and reaches from −1 to 1.
    pub fn of(material: Value) -> Self {
        let effects = Effects { occlusion: false, ..Effects::default() };
        let lighting = Lighting { tone_mapping: ToneMapping::None, effects, ..Lighting::default() };
        let mut swatch = Self {
            json: json!({"asset": {"version": "2.0"}, "scenes": [{}]}),
            look: Look {
                lighting,
                scene_lights: true,
                background: [[0, 0, 0, 255]; 2],
                ..Look::of_rules(&Rules::default())
            },
            view: View { eye: DVec3::Z * 9.0, near: 0.1, far: 30.0, size: [SIDE; 2], ..View::default() }
                .with_ortho(2.0),
            environment: Environment::BuiltIn(BuiltIn::None),
        };
        swatch.accessor(3, &[-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
        swatch.accessor(3, &[0.0, 0.0, 1.0].repeat(4));
        swatch.accessor(2, &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
        swatch.with_square(material, json!({}))
    }

    pub fn accessor(&mut self, width: usize, values: &[f32]) -> usize {
        let (json, length) = (&mut self.json, 4 * values.len());
        let buffer =
            push(&mut json["buffers"], json!({"byteLength": length, "uri": data_uri(bytemuck::cast_slice(values))}));
        let view = push(&mut json["bufferViews"], json!({"buffer": buffer, "byteLength": length}));
        let accessor = json!({"bufferView": view, "componentType": 5126, "count": values.len() / width, "type": format!("VEC{width}")});
        push(&mut json["accessors"], accessor)
    }

    /// Returns the number of a texture of one row, which is read without smoothing.
    pub fn texture(&mut self, texels: &[[u8; 4]]) -> usize {
        let png =
            crate::formats::encode_png(&RgbaImage::from_fn(texels.len() as u32, 1, |x, _| Rgba(texels[x as usize])));
        let image = push(&mut self.json["images"], json!({"uri": data_uri(&png.unwrap())}));
        self.json["samplers"] = json!([{"magFilter": 9728, "minFilter": 9728}]);
        push(&mut self.json["textures"], json!({"source": image, "sampler": 0}))
    }

    pub fn with_node(mut self, node: Value) -> Self {
        let number = push(&mut self.json["nodes"], node);
        push(&mut self.json["scenes"][0]["nodes"], json!(number));
        self
    }

    pub fn with_square(mut self, material: Value, mut node: Value) -> Self {
        let (material, attributes) =
            (push(&mut self.json["materials"], material), json!({"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}));
        let primitive = json!({"attributes": attributes, "mode": 5, "material": material});
        node["mesh"] = json!(push(&mut self.json["meshes"], json!({"primitives": [primitive]})));
        self.with_node(node)
    }

    /// Behind the square, it glows in this colour.
    pub fn with_wall(self, color: [f32; 3]) -> Self {
        self.with_square(unlit(color), json!({"translation": [0, 0, -4], "scale": [9, 9, 1]}))
    }

    /// It is at `place`, and shines at the origin.
    pub fn with_light(mut self, light: Value, place: [f64; 3]) -> Self {
        let light = push(&mut self.json["extensions"]["KHR_lights_punctual"]["lights"], light);
        let rotation = DQuat::from_rotation_arc(DVec3::Z, DVec3::from(place).normalize());
        self.with_node(json!({"translation": place, "rotation": rotation, "extensions": {"KHR_lights_punctual": {"light": light}}}))
    }

    /// Of π lux.
    pub fn with_sun(self, from: [f64; 3]) -> Self {
        self.with_light(json!({"type": "directional", "intensity": std::f64::consts::PI}), from)
    }

    /// Of 0.5 from all sides, which also shows behind it.
    pub fn in_even_light(mut self) -> Self {
        static GREY: LazyLock<Environment> =
            LazyLock::new(|| crate::editor::open_environment(&case("grey.hdr")).unwrap());
        self.look.lighting.background = crate::render::Background::Environment;
        Self { environment: GREY.clone(), ..self }
    }

    pub fn exposed(mut self, stops: f32) -> Self {
        self.look.lighting.exposure = stops;
        self
    }

    /// About Y.
    pub fn turned(mut self, degrees: f64) -> Self {
        self.json["nodes"][0]["rotation"] = json!(DQuat::from_rotation_y(degrees.to_radians()));
        self
    }

    pub fn document(&self) -> Document {
        Document::from_bytes("swatch.gltf", self.json.to_string().into_bytes()).unwrap()
    }

    pub fn frame_of(&self, document: &Document) -> Frame {
        Frame {
            environment: self.environment.clone(),
            ..Frame::plain(Arc::clone(document.stage()), self.view, self.look)
        }
    }

    pub fn picture(&self, renderer: &mut Renderer) -> RgbaImage {
        let picture = renderer.picture(&self.frame_of(&self.document())).unwrap();
        assert_eq!(renderer.take_notices().next(), None);
        picture
    }

    pub fn middle(&self, renderer: &mut Renderer) -> Vec3 {
        light_at(&self.picture(renderer), 0.0)
    }
}

/// Linear, at this x in the middle row.
pub fn light_at(picture: &RgbaImage, x: f32) -> Vec3 {
    let pixel = picture[(((x + 1.0) * 0.5 * SIDE as f32) as u32, SIDE / 2)];
    Vec3::from([0, 1, 2].map(|channel| linear_from_srgb(f32::from(pixel[channel]) / 255.0)))
}

/// Within two hundredths of itself, and what eight bits can tell.
#[track_caller]
pub fn assert_near(got: Vec3, wanted: impl Into<Vec3>) {
    let wanted = wanted.into();
    assert!((got - wanted).abs().cmple(wanted * 0.02 + 0.004).all(), "got {got}, wanted {wanted}");
}
