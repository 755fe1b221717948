//! Setting what stands under `extras`, where any JSON goes. `extras/raypick` stands for spheres, volumes, markers and views.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::geom::{Sphere, Volume};
use crate::scene::property::{OWN_KEY, at, put, remove, remove_if_empty};
use crate::scene::{Marker, NodeId, Owner, SceneData, StoredView};

/// JSON readers, ours too, give up at 128 levels.
const DEEPEST: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OfNode {
    sphere: Option<Sphere>,
    volumes: Vec<Volume>,
    markers: Vec<Marker>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OfRoot {
    views: Vec<StoredView>,
}

fn depth(value: &Value) -> usize {
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    value.as_array().into_iter().flatten().chain(members).map(|inner| depth(inner) + 1).max().unwrap_or(0)
}

impl SceneData {
    /// `keys[extras]` is "extras".
    pub(super) fn set_extras(
        &mut self,
        (owner, index): (Owner, usize),
        keys: &[&str],
        extras: usize,
        value: Option<&Value>,
    ) -> Result<(), String> {
        let is_own = extras == 0 && keys.get(1) == Some(&OWN_KEY);
        let stored = self.properties(owner, index).map(|all| all.json().clone()).unwrap_or_default();
        let mut json =
            if is_own { serde_json::json!({"extras": {OWN_KEY: self.own_data(owner, index)}}) } else { stored };
        if extras > 0 && keys[..extras] != ["asset"] && !at(&json, &keys[..extras]).is_some_and(Value::is_object) {
            return Err(format!("no edit reaches the extras of {}", keys[..extras].join("/")));
        }
        match value {
            Some(value) if keys.len() + depth(value) > DEEPEST => {
                return Err(format!("it is nested more than {DEEPEST} deep"));
            }
            Some(value) => put(&mut json, keys, value.clone())?,
            None => _ = remove(&mut json, keys) && remove_if_empty(&mut json, &keys[..=extras]),
        }
        if let Some(own) = at(&json, &["extras", OWN_KEY]).or(is_own.then_some(&Value::Null)) {
            self.set_own_data(owner, index, own.clone())?;
            remove(&mut json, &["extras", OWN_KEY]);
            remove_if_empty(&mut json, &["extras"]);
        }
        if !is_own {
            self.store(owner, index, json.into());
        }
        Ok(())
    }

    fn set_own_data(&mut self, owner: Owner, index: usize, mut own: Value) -> Result<(), String> {
        remove(&mut own, &["version"]);
        let unusable = |error: serde_json::Error| format!("that is not what extras/raypick holds: {error}");
        match owner {
            Owner::Root => {
                self.views = Arc::new(Option::<OfRoot>::deserialize(own).map_err(unusable)?.unwrap_or_default().views)
            }
            Owner::Node => {
                let OfNode { sphere, volumes, markers } =
                    Option::deserialize(own).map_err(unusable)?.unwrap_or_default();
                if sphere.is_some_and(|sphere| sphere.radius < 0.0) {
                    return Err("a sphere needs a radius of 0 or more".into());
                }
                volumes.iter().try_for_each(Volume::check)?;
                if markers.iter().filter_map(|marker| marker.on).any(|anchor| !anchor.is_sound()) {
                    return Err("a marker's barycentric coordinates must be from 0 to 1".into());
                }
                if markers
                    .iter()
                    .filter_map(|marker| marker.measurement)
                    .any(|point| point.index >= point.kind.point_count())
                {
                    return Err("a diameter has the points 0 to 2, and other measurements 0 and 1".into());
                }
                let node = self.node_mut(NodeId::at(index)).map_err(|error| error.to_string())?;
                node.sphere = sphere;
                node.volumes = volumes;
                node.markers = markers;
            }
            _ => return Err("extras/raypick is raypick's own".into()),
        }
        Ok(())
    }
}
