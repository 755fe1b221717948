//! Writes what differs between each node and its JSON.

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::{Value, json};

use super::items::object;
use super::references::Kind;
use super::vertices::floats;
use super::{Writer, warn_of_overrides};
use crate::formats::Error;
use crate::formats::gltf::extensions::{INSTANCING, LIGHTS, SELECTABILITY, VISIBILITY};
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::gltf::own_data::{self, NodeData};
use crate::geom::{is_flat, split_shear};
use crate::scene::property::patch;
use crate::scene::{Node, NodeId, Owner, SkinId, Transform};

impl Writer<'_> {
    /// Returns, for each node of the document, whether it is still there.
    pub(super) fn write_nodes(&mut self) -> Result<Vec<bool>, Error> {
        let scene = self.scene;
        let (mut nodes, mut helpers) = (vec![json!({}); scene.nodes.len()], Vec::new());
        // What stands for each node in its parent's list: itself, or the helper above it.
        let mut heads: Vec<_> = (0..nodes.len()).collect();
        let blank = Node::default();
        let mut originals = Vec::new();
        self.note_unchanged_meshes()?;
        for (id, node) in scene.all_nodes() {
            let source =
                node.provenance.origin().and_then(|origin| Some((self.sources.get(&origin.source)?, origin.index)));
            let old = source.and_then(|(source, index)| source.file.loaded.node(NodeId::at(index))).unwrap_or(&blank);
            let mut json = source.map_or(json!({}), |(source, index)| source.nodes[index].clone());
            self.patch_content(&mut json, old, node)?;
            if (node.transform, &node.model) != (old.transform, &old.model) {
                warn_of_overrides(&json, &scene.label(id), self.warnings);
            }
            let mut own = node.transform;
            // A matrix that was written with few digits has a slight shear, which turning it keeps.
            let is_new_shear = own.shear() > (2.0 * old.transform.shear()).min(1e-3);
            if own.is_sheared() && is_new_shear && own.matrix().matrix3 != old.transform.matrix().matrix3 {
                let (upright, rotation) = split_shear(&own.matrix().matrix3);
                let mut helper = json!({"name": format!("{} (shear)", scene.label(id)), "children": [id]});
                write_transform(&mut helper, None, &Transform::Matrix(DAffine3 { matrix3: upright, ..own.matrix() }));
                heads[id.index()] = nodes.len() + helpers.len();
                helpers.push(helper);
                own = Transform::Parts { translation: DVec3::ZERO, rotation, scale: DVec3::ONE };
            }
            write_transform(&mut json, Some(&old.transform), &own);
            nodes[id.index()] = json;
            originals.push((id, node, old));
        }
        let in_base = |id: NodeId| scene.base.as_ref().is_some_and(|base| id.index() < base.loaded.nodes.len());
        let listed =
            |ids: &[NodeId]| (!ids.is_empty()).then(|| ids.iter().map(|id| heads[id.index()]).collect::<Value>());
        for (id, node, old) in originals {
            // The file may list a child that is also a root; that stays while it is true.
            let json = &mut nodes[id.index()];
            let is_as_listed = |child: &Value| {
                let child = NodeId::at(as_index(child).unwrap_or_default());
                scene.node(child).is_some_and(|node| node.parent.is_none_or(|parent| parent == id))
                    && heads[child.index()] == child.index()
            };
            if !(in_base(id) && node.children == old.children && json.list("children").iter().all(is_as_listed)) {
                json.set_at(&["children"], listed(&node.children));
            }
        }
        // A scene that the file doesn't list has to be written once there is something to say of it.
        let unlisted = &scene.scenes[0];
        if unlisted.provenance.origin().is_none()
            && !(unlisted.properties.json().is_null() && scene.properties.json()["scene"].is_null())
        {
            if self.document.count(Kind::Scene) == 0 {
                self.document.push(Kind::Scene, json!({}));
                self.document.item(Kind::Scene, 0).set_at(&["nodes"], listed(&unlisted.content));
            }
            self.patch_item(Owner::Scene, 0, 0)?;
        }
        for (index, set) in scene.scenes.iter().enumerate().take(self.document.count(Kind::Scene)) {
            let json = self.document.item(Kind::Scene, index);
            let stands = |root: &Value| {
                as_index(root).is_some_and(|root| heads[root] == root && scene.node(NodeId::at(root)).is_some())
            };
            if !(scene.base.as_ref().is_some_and(|base| base.loaded.scenes[index].content == set.content)
                && json.list("nodes").iter().all(stands))
            {
                json.set_at(&["nodes"], listed(&set.content));
            }
        }
        let alive = scene.nodes.iter().map(Option::is_some).chain(helpers.iter().map(|_| true)).collect();
        nodes.extend(helpers);
        if !nodes.is_empty() {
            self.document.json["nodes"] = nodes.into();
        }
        Ok(alive)
    }

    fn patch_content(&mut self, json: &mut Value, old: &Node, node: &Node) -> Result<(), Error> {
        if node.name != old.name {
            json.set_at(&["name"], (!node.name.is_empty()).then(|| node.name.as_str().into()));
        }
        let has_other_properties = node.properties != old.properties;
        if has_other_properties {
            patch(json, old.properties.json(), node.properties.json());
        }
        for (extension, key, was, is) in
            [(VISIBILITY, "visible", old.hidden, node.hidden), (SELECTABILITY, "selectable", old.locked, node.locked)]
        {
            if was != is {
                json.set_at(&["extensions", extension, key], (is || self.has_pointers).then_some((!is).into()));
            }
        }
        let is_same = (node.sphere, &node.volumes, &node.markers) == (old.sphere, &old.volumes, &old.markers);
        if !is_same || (node.has_own_data() && has_other_properties) {
            let data = NodeData { sphere: node.sphere, volumes: node.volumes.clone(), markers: node.markers.clone() };
            own_data::write(json, &data, self.warnings);
        }
        // glTF allows no mesh without primitives.
        let model = node
            .model
            .as_ref()
            .filter(|model| self.stored_mesh(&model.mesh).is_some() || model.mesh.element_count() > 0);
        let mesh = model.map(|model| self.mesh_index(model, &self.scene.weights(node))).transpose()?;
        let skin = node.skin.map(|skin| self.skin_index(skin)).transpose()?;
        let camera = node.camera.map(|camera| self.item_index(Owner::Camera, camera.index())).transpose()?;
        for (key, index) in [("mesh", mesh), ("skin", skin), ("camera", camera)] {
            if as_index(&json[key]) != index {
                json.set_at(&[key], index.map(Value::from));
            }
        }
        if old.model.is_some() && node.model.is_none() {
            json.remove_at(&["weights"]);
            json.remove_at(&["extensions", INSTANCING]);
        }
        match node.light.map(|light| self.item_index(Owner::Light, light.index())).transpose()? {
            Some(light) if as_index(&json.extension(LIGHTS)["light"]) != Some(light) => {
                json.set_at(&["extensions", LIGHTS, "light"], Some(light.into()))
            }
            None if old.light.is_some() => _ = json.remove_at(&["extensions", LIGHTS]),
            _ => {}
        }
        Ok(())
    }

    fn skin_index(&mut self, id: SkinId) -> Result<usize, Error> {
        if let Some(&index) = self.skins.get(&id) {
            return Ok(index);
        }
        let skin = &self.scene.skins[id.index()];
        let Some(origin) = skin.provenance.origin() else {
            let binds = floats(skin.joint_from_mesh.iter().map(|&bind| DMat4::from(bind).as_mat4().to_cols_array()));
            let mut json = object(&skin.properties);
            json["joints"] = json!(skin.joints);
            json["inverseBindMatrices"] = self.document.push_accessor(&binds, None, false).into();
            let index = self.document.push(Kind::Skin, json);
            self.skins.insert(id, index);
            return Ok(index);
        };
        let mut index = self.index_of(Kind::Skin, origin);
        let json = self.document.item(Kind::Skin, index);
        if !json.list("joints").iter().map(as_index).eq(skin.joints.iter().map(|joint| Some(joint.index()))) {
            index = self.document.push_copy(Kind::Skin, index);
            let copy = self.document.item(Kind::Skin, index);
            if let Some(&root) = copy
                .list("joints")
                .iter()
                .position(|joint| *joint == copy["skeleton"])
                .and_then(|at| skin.joints.get(at))
            {
                copy["skeleton"] = json!(root);
            }
            copy["joints"] = json!(skin.joints);
        }
        self.patch_item(Owner::Skin, id.index(), index)?;
        // The skeleton must stay above every joint, if it was.
        let skeleton = as_index(&self.document.item(Kind::Skin, index)["skeleton"]).map(NodeId::at);
        let is_above = |scene: &crate::scene::Scene| {
            skin.joints.iter().all(|&joint| scene.lineage(joint).any(|above| Some(above) == skeleton))
        };
        let base = self.scene.base.as_ref().filter(|base| base.id == origin.source && index == origin.index);
        if !is_above(self.scene) && base.is_none_or(|base| is_above(&base.loaded)) {
            self.document.item(Kind::Skin, index).remove_at(&["skeleton"]);
            if base.is_some() {
                self.warnings
                    .add(format!("skins[{index}] loses its skeleton, which is no longer above all its joints"));
            }
        }
        self.skins.insert(id, index);
        Ok(index)
    }
}

/// Touches only what differs from `old`. A node that had a matrix keeps one, unless it is flattened: glTF wants
/// matrices that can be decomposed.
fn write_transform(json: &mut Value, old: Option<&Transform>, new: &Transform) {
    if old == Some(new) {
        return;
    }
    if let (Some(Transform::Matrix(before)), Transform::Matrix(matrix)) = (old, new)
        && (!is_flat(&matrix.matrix3) || new.is_sheared())
    {
        // A stretch enlarges the slight shear that rounding left, until the matrix no longer counts as one of glTF's.
        let has_residue = !new.is_sheared() && new.shear() > 1e-12 && matrix.matrix3 != before.matrix3;
        let (translation, rotation, scale) = new.parts();
        let upright =
            if has_residue { DAffine3::from_scale_rotation_translation(scale, rotation, translation) } else { *matrix };
        json["matrix"] = json!(DMat4::from(upright).to_cols_array());
        return;
    }
    json.remove_at(&["matrix"]);
    let spell = |(translation, rotation, scale): (DVec3, DQuat, DVec3)| {
        [json!(translation + 0.0), json!(rotation), json!(scale)]
    };
    let (unset, before) = (
        spell(Transform::default().parts()),
        old.filter(|old| matches!(old, Transform::Parts { .. })).map(|old| spell(old.parts())),
    );
    for (index, (key, value)) in ["translation", "rotation", "scale"].into_iter().zip(spell(new.parts())).enumerate() {
        if before.as_ref().is_none_or(|before| before[index] != value) {
            json.set_at(&[key], Some(value).filter(|value| *value != unset[index]));
        }
    }
}
