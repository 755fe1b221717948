//! A glTF file taken apart into facts that hold no index, so that two files can be compared whatever their numbering.
//! It shares no code with the writer.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use serde_json::{Value, json};

/// By the object's name and the name of the fact.
pub(super) type Facets = BTreeMap<(String, &'static str), Value>;

pub(super) struct File<'a> {
    pub json: &'a Value,
    pub buffers: &'a [Option<Bytes>],
    /// The opened file's nodes that are still there: their numbers here, and the names that they had.
    pub nodes: BTreeMap<usize, String>,
}

fn number(value: &Value) -> usize {
    value.as_f64().unwrap_or(0.0) as usize
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Removes the member at a JSON pointer, and returns it.
fn take(value: &mut Value, pointer: &str) -> Value {
    let (owner, key) = pointer.rsplit_once('/').unwrap();
    value.pointer_mut(owner).and_then(|owner| owner.as_object_mut()?.remove(key)).unwrap_or_default()
}

fn distinct(values: impl Iterator<Item = Value>) -> Value {
    json!(values.map(|value| value.to_string()).collect::<BTreeSet<_>>())
}

impl File<'_> {
    fn node(&self, index: &Value) -> Value {
        json!(self.nodes.get(&number(index)))
    }

    fn material(&self, index: &Value) -> Value {
        if index.is_null() { Value::Null } else { self.json["materials"][number(index)]["name"].clone() }
    }

    /// A value with each index replaced by what it names. `key` is what it stands under.
    fn inlined(&self, key: &str, value: &Value) -> Value {
        let item = |pointer: &str| self.inlined("", &self.json.pointer(pointer).unwrap()[number(value)]);
        match (key, value) {
            ("extras", _) => value.clone(),
            (_, Value::Array(items)) => items.iter().map(|item| self.inlined(key, item)).collect(),
            (_, Value::Object(members)) => {
                let role = |own| if ["attributes", "targets"].contains(&key) { "indices" } else { own };
                let is_place = |own: &str| own == "byteOffset" && members.contains_key("buffer");
                let mut inlined: Vec<_> =
                    members.iter().filter(|(own, _)| !is_place(own) && *own != "buffer").collect();
                inlined.sort_by_key(|(own, _)| *own);
                let mut object: Value =
                    inlined.into_iter().map(|(own, member)| (own.clone(), self.inlined(role(own), member))).collect();
                if let Some(buffer) = members.get("buffer") {
                    let data = &self.buffers[number(buffer)].as_ref().unwrap()[number(&value["byteOffset"])..];
                    object["bytes"] = format!("{:02x?}", &data[..number(&value["byteLength"])]).into();
                }
                object
            }
            ("indices" | "input" | "output" | "inverseBindMatrices", _) => item("/accessors"),
            ("bufferView", _) => item("/bufferViews"),
            ("index", _) => item("/textures"),
            ("source", _) => item("/images"),
            ("sampler", _) => item("/samplers"),
            ("camera", _) => item("/cameras"),
            ("skin", _) => item("/skins"),
            ("light", _) => item("/extensions/KHR_lights_punctual/lights"),
            ("variants", _) => item("/extensions/KHR_materials_variants/variants"),
            ("material", _) => self.material(value),
            ("joints" | "skeleton" | "node", _) => self.node(value),
            _ => value.clone(),
        }
    }

    /// The channels that animate what is at this pointer.
    fn channels(&self, place: &str) -> Value {
        let mut found = Vec::new();
        for animation in items(&self.json["animations"]) {
            for channel in items(&animation["channels"]) {
                let target = &channel["target"];
                let plain = format!("/nodes/{}/{}", target["node"], target["path"].as_str().unwrap());
                let pointer = target["extensions"]["KHR_animation_pointer"]["pointer"].as_str().unwrap_or(&plain);
                let sampler = self.inlined("", &animation["samplers"][number(&channel["sampler"])]);
                found.extend(pointer.strip_prefix(place).map(|path| json!([animation["name"], path, sampler])));
            }
        }
        distinct(found.into_iter())
    }

    fn add_node(&self, index: usize, name: &str, facets: &mut Facets) {
        let mut node = self.json["nodes"][index].clone();
        let mut mesh = take(&mut node, "/mesh").as_u64().map(|mesh| self.json["meshes"][mesh as usize].clone()).into();
        let mut primitives: Vec<_> = items(&take(&mut mesh, "/primitives")).map(|one| self.inlined("", one)).collect();
        let mut of_primitives = |pointer| distinct(primitives.iter_mut().map(|primitive| take(primitive, pointer)));
        let lists = |owner: &Value, key: &str| items(&owner[key]).any(|child| number(child) == index);
        let parents = items(&self.json["nodes"]).enumerate().filter(|(_, parent)| lists(parent, "children"));
        let scenes = items(&self.json["scenes"]).map(|scene| lists(scene, "nodes"));
        let parents = parents.map(|(parent, _)| self.node(&parent.into())).chain(scenes.map(Value::from)).collect();
        take(&mut node, "/children");
        // The polygons of a mesh that isn't all triangles.
        take(&mut mesh, "/extras/raypick");
        if mesh["extras"] == json!({}) {
            take(&mut mesh, "/extras");
        }
        let all = [
            ("name", take(&mut node, "/name")),
            ("place", json!(["/translation", "/rotation", "/scale", "/matrix"].map(|key| take(&mut node, key)))),
            ("parent", parents),
            ("hidden", take(&mut node, "/extensions/KHR_node_visibility")),
            ("locked", take(&mut node, "/extensions/KHR_node_selectability")),
            ("extensions", json!(take(&mut node, "/extensions").as_object().filter(|all| !all.is_empty()))),
            ("channels", self.channels(&format!("/nodes/{index}/"))),
            ("materials", of_primitives("/material")),
            ("variants", of_primitives("/extensions")),
            ("polygons", primitives.into()),
            ("mesh", mesh),
            ("skin", json!({"skin": take(&mut node, "/skin")})),
            ("rest", node),
        ];
        for (facet, value) in all {
            let is_inlined = ["materials", "variants", "polygons"].contains(&facet) || value == json!({"skin": null});
            facets.insert((name.to_owned(), facet), if is_inlined { value } else { self.inlined("", &value) });
        }
    }

    pub fn facets(&self) -> Facets {
        let mut facets = Facets::new();
        for (&index, name) in &self.nodes {
            self.add_node(index, name, &mut facets);
        }
        // A pasted copy has its original's name, and comes after it.
        for (index, material) in items(&self.json["materials"]).enumerate() {
            let (Some(name), mut rest) = (material["name"].as_str(), self.inlined("", material)) else {
                continue;
            };
            let roughness = take(&mut rest, "/pbrMetallicRoughness/roughnessFactor");
            let channels = self.channels(&format!("/materials/{index}/"));
            for (facet, value) in [("roughness", roughness), ("rest", rest), ("channels", channels)] {
                facets.entry((name.to_owned(), facet)).or_insert(value);
            }
        }
        let root = &self.json["extensions"];
        facets.insert(("ACME_rig".into(), "rest"), self.inlined("", &root["ACME_rig"]));
        facets.insert(("variants".into(), "rest"), root["KHR_materials_variants"].clone());
        facets.insert(("file".into(), "rest"), json!([self.json["asset"], self.json["extras"], self.json["scene"]]));
        facets
    }
}
