//! A small kit of parts, made as game kits are: a file for each, on a grid of one, all with one picture.

use std::path::PathBuf;

use base64::Engine;
use glam::Vec3;
use serde_json::json;

use super::{Folder, png};
use crate::scene::Shape;

/// Writes a road, a house and a tower, and returns their paths.
pub(crate) fn kit(folder: &Folder) -> [PathBuf; 3] {
    folder.write("palette.png", png([200, 120, 60, 255]));
    [("road", 0.05), ("house", 0.6), ("tower", 1.5)].map(|(name, height)| {
        let cube = Shape::Cube.mesh();
        let positions: Vec<_> = cube.positions.iter().map(|&at| (at + Vec3::Y) * Vec3::new(0.5, height * 0.5, 0.5)).collect();
        let tangent = |normal: &Vec3| if normal.x == 0.0 { Vec3::X } else { Vec3::Z }.extend(1.0);
        let tangents: Vec<_> = cube.normals.iter().map(tangent).collect();
        let lists: [(&[u8], _); 5] = [
            (bytemuck::cast_slice(&positions), json!({"type": "VEC3", "min": [-0.5, 0, -0.5], "max": [0.5, height, 0.5]})),
            (bytemuck::cast_slice(&cube.normals), json!({"type": "VEC3"})),
            (bytemuck::cast_slice(&tangents), json!({"type": "VEC4"})),
            (bytemuck::cast_slice(&cube.uvs[0]), json!({"type": "VEC2"})),
            (bytemuck::cast_slice(&cube.triangles), json!({"type": "SCALAR", "componentType": 5125, "count": 36})),
        ];
        let (mut data, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
        for (bytes, members) in lists {
            let mut accessor = json!({"bufferView": views.len(), "componentType": 5126, "count": positions.len()});
            accessor.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
            accessors.push(accessor);
            views.push(json!({"buffer": 0, "byteOffset": data.len(), "byteLength": bytes.len()}));
            data.extend_from_slice(bytes);
        }
        let attributes = json!({"POSITION": 0, "NORMAL": 1, "TANGENT": 2, "TEXCOORD_0": 3});
        let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&data));
        let part = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": name, "mesh": 0}],
            "meshes": [{"name": name, "primitives": [{"attributes": attributes, "indices": 4, "material": 0}]}],
            "materials": [{"name": "palette", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}],
            "textures": [{"source": 0, "sampler": 0}],
            "samplers": [{"minFilter": 9987}],
            "images": [{"name": "palette", "uri": "palette.png"}],
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{"byteLength": data.len(), "uri": uri}],
        });
        folder.write(&format!("{name}.gltf"), part.to_string());
        folder.path(&format!("{name}.gltf"))
    })
}
