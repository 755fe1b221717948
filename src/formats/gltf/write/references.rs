//! Where glTF's arrays point into each other. Importing, dropping and renumbering all go by this one table.

use serde_json::Value;

use crate::formats::gltf::extensions::{
    DRACO, FEATURES, IES_LIGHTS, IMAGE_LIGHTS, INSTANCING, LIGHTS, LOD, MANIFOLD, MESHOPT, METADATA, OUTLINE, POINTER,
    TEXTURE_SOURCES, VARIANTS,
};
use crate::formats::gltf::json::as_index;
use crate::scene::Owner;
use crate::scene::property::map_textures;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Scene,
    Node,
    Mesh,
    Material,
    Texture,
    Image,
    Sampler,
    Skin,
    Camera,
    Light,
    Variant,
    Animation,
    Accessor,
    View,
    Buffer,
}

const X: &str = "extensions";

/// The places in extensions of the root that hold an index. `*` stands for every member.
const ROOT_LINKS: [(&[&str], Kind); 6] = [
    (&[X, IES_LIGHTS, "lights", "*", "bufferView"], Kind::View),
    (&[X, IMAGE_LIGHTS, "lights", "*", "specularImages", "*", "*"], Kind::Image),
    (&[X, METADATA, "propertyTables", "*", "properties", "*", "values"], Kind::View),
    (&[X, METADATA, "propertyTables", "*", "properties", "*", "arrayOffsets"], Kind::View),
    (&[X, METADATA, "propertyTables", "*", "properties", "*", "stringOffsets"], Kind::View),
    (&[X, METADATA, "propertyTextures", "*", "properties", "*", "index"], Kind::Texture),
];

/// As [`Kind::map_links`], for what stands outside the arrays.
pub(super) fn map_root_links(root: &mut Value, map: &mut dyn FnMut(Kind, usize) -> usize) {
    for (path, target) in ROOT_LINKS {
        each_at(root, path, &mut |value| map_index(value, &mut |index| map(target, index)));
    }
}

pub(super) fn root_links(root: &mut Value) -> Vec<(Kind, usize)> {
    let mut links = Vec::new();
    map_root_links(root, &mut |kind, index| {
        links.push((kind, index));
        index
    });
    links
}

/// One value for each kind.
pub(super) type PerKind<T> = [T; Kind::ALL.len()];

impl Kind {
    pub const ALL: [Self; 15] = {
        use Kind::*;
        [
            Scene, Node, Mesh, Material, Texture, Image, Sampler, Skin, Camera, Light, Variant, Animation, Accessor,
            View, Buffer,
        ]
    };

    /// The root has no array, and counts as a scene.
    pub fn of_owner(owner: Owner) -> Self {
        match owner {
            Owner::Root | Owner::Scene => Self::Scene,
            Owner::Node => Self::Node,
            Owner::Mesh => Self::Mesh,
            Owner::Material => Self::Material,
            Owner::Texture => Self::Texture,
            Owner::Image => Self::Image,
            Owner::Sampler => Self::Sampler,
            Owner::Skin => Self::Skin,
            Owner::Camera => Self::Camera,
            Owner::Light => Self::Light,
            Owner::Variant => Self::Variant,
            Owner::Animation => Self::Animation,
        }
    }

    /// Where its array is.
    pub fn path(self) -> &'static [&'static str] {
        match self {
            Self::Scene => &["scenes"],
            Self::Node => &["nodes"],
            Self::Mesh => &["meshes"],
            Self::Material => &["materials"],
            Self::Texture => &["textures"],
            Self::Image => &["images"],
            Self::Sampler => &["samplers"],
            Self::Skin => &["skins"],
            Self::Camera => &["cameras"],
            Self::Light => &["extensions", LIGHTS, "lights"],
            Self::Variant => &["extensions", VARIANTS, "variants"],
            Self::Animation => &["animations"],
            Self::Accessor => &["accessors"],
            Self::View => &["bufferViews"],
            Self::Buffer => &["buffers"],
        }
    }

    pub fn of(self, root: &Value) -> &[Value] {
        self.path().iter().fold(root, |value, key| &value[key]).as_array().map_or(&[], Vec::as_slice)
    }

    pub fn of_mut(self, root: &mut Value) -> &mut [Value] {
        let array = self.path().iter().try_fold(root, |value, key| value.get_mut(key));
        array.and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }

    /// The places in one of its items that hold an index. `*` stands for every member.
    fn links(self) -> &'static [(&'static [&'static str], Kind)] {
        match self {
            Self::Scene => &[(&["nodes", "*"], Self::Node)],
            Self::Node => &[
                (&["children", "*"], Self::Node),
                (&["mesh"], Self::Mesh),
                (&["skin"], Self::Skin),
                (&["camera"], Self::Camera),
                (&[X, LIGHTS, "light"], Self::Light),
                (&[X, INSTANCING, "attributes", "*"], Self::Accessor),
                (&[X, LOD, "ids", "*"], Self::Node),
            ],
            Self::Material => &[(&[X, LOD, "ids", "*"], Self::Material)],
            Self::Mesh => &[
                (&["primitives", "*", "attributes", "*"], Self::Accessor),
                (&["primitives", "*", "indices"], Self::Accessor),
                (&["primitives", "*", "targets", "*", "*"], Self::Accessor),
                (&["primitives", "*", "material"], Self::Material),
                (&["primitives", "*", X, DRACO, "bufferView"], Self::View),
                (&["primitives", "*", X, VARIANTS, "mappings", "*", "material"], Self::Material),
                (&["primitives", "*", X, VARIANTS, "mappings", "*", "variants", "*"], Self::Variant),
                (&["primitives", "*", X, OUTLINE, "indices"], Self::Accessor),
                (&["primitives", "*", X, FEATURES, "featureIds", "*", "texture", "index"], Self::Texture),
                (&[X, MANIFOLD, "manifoldPrimitive", "attributes", "*"], Self::Accessor),
                (&[X, MANIFOLD, "manifoldPrimitive", "indices"], Self::Accessor),
                (&[X, MANIFOLD, "mergeIndices"], Self::Accessor),
                (&[X, MANIFOLD, "mergeValues"], Self::Accessor),
            ],
            Self::Texture => &[
                (&["source"], Self::Image),
                (&["sampler"], Self::Sampler),
                (&[X, TEXTURE_SOURCES[0], "source"], Self::Image),
                (&[X, TEXTURE_SOURCES[1], "source"], Self::Image),
                (&[X, TEXTURE_SOURCES[2], "source"], Self::Image),
                (&[X, TEXTURE_SOURCES[3], "source"], Self::Image),
                (&[X, TEXTURE_SOURCES[4], "source"], Self::Image),
            ],
            Self::Image => &[(&["bufferView"], Self::View)],
            Self::Skin => &[
                (&["joints", "*"], Self::Node),
                (&["skeleton"], Self::Node),
                (&["inverseBindMatrices"], Self::Accessor),
            ],
            Self::Animation => &[
                (&["channels", "*", "target", "node"], Self::Node),
                (&["samplers", "*", "input"], Self::Accessor),
                (&["samplers", "*", "output"], Self::Accessor),
            ],
            Self::Accessor => &[
                (&["bufferView"], Self::View),
                (&["sparse", "indices", "bufferView"], Self::View),
                (&["sparse", "values", "bufferView"], Self::View),
            ],
            Self::View => &[
                (&["buffer"], Self::Buffer),
                (&[X, MESHOPT[0], "buffer"], Self::Buffer),
                (&[X, MESHOPT[1], "buffer"], Self::Buffer),
            ],
            Self::Sampler | Self::Camera | Self::Light | Self::Variant | Self::Buffer => &[],
        }
    }

    /// Replaces every index in one of its items by what `map` makes of it.
    pub fn map_links(self, item: &mut Value, map: &mut dyn FnMut(Kind, usize) -> usize) {
        for &(path, target) in self.links() {
            each_at(item, path, &mut |value| map_index(value, &mut |index| map(target, index)));
        }
        match self {
            Self::Material => map_textures(item, &mut |index| map(Self::Texture, index)),
            Self::Animation => {
                each_at(item, &["channels", "*", "target", "extensions", POINTER, "pointer"], &mut |pointer| {
                    if let Some((kind, index, rest)) = parse_pointer(pointer) {
                        *pointer = pointer_to(kind, map(kind, index), &rest);
                    }
                })
            }
            _ => {}
        }
    }

    pub fn each_link(self, item: &mut Value, mut visit: impl FnMut(Kind, usize)) {
        self.map_links(item, &mut |kind, index| {
            visit(kind, index);
            index
        });
    }
}

pub(super) fn pointer_to(kind: Kind, index: usize, rest: &str) -> Value {
    format!("/{}/{index}/{rest}", kind.path().join("/")).into()
}

/// The item that a JSON pointer leads into, and the rest of the pointer.
pub(super) fn parse_pointer(pointer: &Value) -> Option<(Kind, usize, String)> {
    Kind::ALL.into_iter().find_map(|kind| {
        let (index, rest) = pointer.as_str()?.strip_prefix(&format!("/{}/", kind.path().join("/")))?.split_once('/')?;
        Some((kind, index.parse().ok()?, rest.to_owned()))
    })
}

pub(super) fn each_at(value: &mut Value, path: &[&str], visit: &mut dyn FnMut(&mut Value)) {
    match (path, value) {
        ([], value) => visit(value),
        (["*", rest @ ..], Value::Array(items)) => {
            for item in items.iter_mut() {
                each_at(item, rest, visit);
            }
        }
        (["*", rest @ ..], Value::Object(members)) => {
            for member in members.values_mut() {
                each_at(member, rest, visit);
            }
        }
        ([key, rest @ ..], value) => {
            if let Some(member) = value.get_mut(key) {
                each_at(member, rest, visit);
            }
        }
    }
}

fn map_index(value: &mut Value, map: &mut dyn FnMut(usize) -> usize) {
    if let Some(new) = as_index(value).and_then(|old| Some(map(old)).filter(|&new| new != old)) {
        *value = new.into();
    }
}
