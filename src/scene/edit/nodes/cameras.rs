//! Adding cameras and lights, and giving cameras other projections.

use serde_json::{Value, json};

use crate::scene::edit::EditError;
use crate::scene::property::remove;
use crate::scene::{CameraId, Finding, Item, LightId, Node, NodeId, Owner, Pointer, Property, SceneData};

const KINDS: [&str; 2] = ["perspective", "orthographic"];

fn kind_of(camera: &Value) -> Result<&'static str, EditError> {
    let kind = KINDS.into_iter().find(|&kind| camera["type"] == kind);
    kind.ok_or_else(|| EditError::new("a camera's type must be \"perspective\" or \"orthographic\""))
}

impl SceneData {
    pub(crate) fn add_camera(&mut self, name: &str, camera: &Value) -> Result<NodeId, EditError> {
        let kind = kind_of(camera)?;
        let index = self.cameras.push(Item::new(json!({"type": kind, kind: {}}).into(), ()));
        self.fill_camera(index, camera, &mut Vec::new())?;
        Ok(self.add_node(Node { camera: Some(CameraId::at(index)), ..Node::named(name) }))
    }

    pub(crate) fn add_light(&mut self, name: &str, light: &Value) -> Result<NodeId, EditError> {
        if light["type"].is_null() {
            return Err(EditError::new("a light's type must be \"point\", \"spot\" or \"directional\""));
        }
        let index = self.lights.push(Item::default());
        // The type comes first, since it decides what else a light can have.
        for value in [&json!({"type": light["type"]}), light] {
            self.set(&Pointer::to(Owner::Light, index), Some(value), &mut Vec::new())?;
        }
        Ok(self.add_node(Node { light: Some(LightId::at(index)), ..Node::named(name) }))
    }

    /// Gives the node a copy of its light and of its camera, where other nodes have the same.
    pub(crate) fn unshare(&mut self, id: NodeId) -> Result<(), EditError> {
        let Node { light, camera, .. } = *self.node_mut(id)?;
        let others = || self.all_nodes().filter(|&(other, _)| other != id).map(|(_, node)| node);
        let light = light.filter(|_| others().any(|node| node.light == light)).map(LightId::index);
        let camera = camera.filter(|_| others().any(|node| node.camera == camera)).map(CameraId::index);
        if light.is_some_and(|light| self.is_driven(Owner::Light, light))
            || camera.is_some_and(|camera| self.is_driven(Owner::Camera, camera))
        {
            return Err(EditError::new(format!(
                "what {} shares is animated, so it can't be parted from the others",
                self.label(id)
            )));
        }
        let copy = |item: &Item| Item { provenance: item.provenance.copied(), ..item.clone() };
        if let Some(light) = light {
            self.node_mut(id)?.light = Some(LightId::at(self.lights.push(copy(&self.lights[light]))));
        }
        if let Some(camera) = camera {
            self.node_mut(id)?.camera = Some(CameraId::at(self.cameras.push(copy(&self.cameras[camera]))));
        }
        Ok(())
    }

    /// The camera's name, extras and extensions stay.
    pub(crate) fn set_lens(
        &mut self,
        id: NodeId,
        camera: &Value,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let (kind, label) = (kind_of(camera)?, self.label(id));
        let own = self.node_mut(id)?.camera.ok_or_else(|| EditError::new(format!("{label} has no camera")))?;
        let (mut index, old) = (own.index(), Item::clone(&self.cameras[own.index()]));
        let mut json = old.properties.to_object();
        let is_shared = self.all_nodes().any(|(other, node)| other != id && node.camera == Some(own));
        let is_animated = |kind: &str| self.animations_of(Owner::Camera, index, kind).next().is_some();
        if KINDS.into_iter().any(|old| is_animated(old) && (is_shared || old != kind)) {
            let change = if is_shared { "be parted from the other nodes that have it" } else { "change its type" };
            return Err(EditError::new(format!("the lens of {label} is animated, so it can't {change}")));
        }
        for old in KINDS.into_iter().filter(|&old| old != kind || !json[old].is_object()).collect::<Vec<_>>() {
            remove(&mut json, &[old]);
        }
        let others = json[kind].as_object().into_iter().flatten();
        let kept = others.filter(|(key, _)| ["extras", "extensions"].contains(&key.as_str()));
        json[kind] = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
        json["type"] = kind.into();
        if is_shared {
            index = self.cameras.push(Item { provenance: old.provenance.copied(), ..old });
            self.node_mut(id)?.camera = Some(CameraId::at(index));
        }
        self.store(Owner::Camera, index, json.into());
        self.fill_camera(index, camera, findings)
    }

    fn fill_camera(&mut self, index: usize, camera: &Value, findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let kind = kind_of(camera)?;
        self.set(&Pointer::to(Owner::Camera, index), Some(camera), findings)?;
        let is_lacking = |property: &Property| {
            property.keys()[0] == kind && self.cameras[index].properties.stated(*property).is_none()
        };
        match Property::REQUIRED.into_iter().find(is_lacking) {
            Some(lacking) => Err(EditError::new(format!("a camera needs {}", lacking.spec().path))),
            None => Ok(()),
        }
    }
}
