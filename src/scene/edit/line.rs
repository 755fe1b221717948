//! An edit as a script holds it: a verb, and values that name things instead of numbering them.

use std::sync::Arc;

use serde_json::{Value, json};

use super::arguments::{Argument, Reader, Writer};
use super::weighing::Weigher;
use super::{Clip, ClipRecord, Edit, EditError};
use crate::scene::{Chunked, Names, NodeId, Owner, SceneData};

/// All the edits that lead from a file to a scene.
pub(crate) type Journal = Chunked<Arc<Line>>;

#[derive(Clone)]
pub(crate) struct Line {
    pub verb: String,
    pub values: Vec<Value>,
    /// What a paste pasted.
    pub clip: Option<Arc<ClipRecord>>,
}

impl Line {
    pub fn new(verb: &str, values: Vec<Value>) -> Self {
        Self { verb: verb.to_owned(), values, clip: None }
    }

    /// `scene` is the one before the edit. An edit of polygons or vertices gets one more value, which tells its mesh.
    pub fn of(edit: &Edit, scene: &SceneData, names: &Names) -> Self {
        let mut writer = Writer { scene, names, clip: None };
        let (verb, mut values) = edit.write(&mut writer);
        if let Some(number) = scene_in(verb, &mut values)
            && let Some(index) =
                number.as_u64().and_then(|index| scene.find_item(Owner::Scene, &index.to_string()).ok())
            && let name @ Value::String(_) = names.refer_to(scene, Owner::Scene, index)
        {
            *number = name;
        }
        values.extend(Weigher::of(edit, scene).mesh_of.and_then(|node| mesh_mark(scene, node)));
        Self { verb: verb.to_owned(), values, clip: writer.clip }
    }

    /// The edit that it means in this scene. `clip` is the one of the number that it begins with, if there is one.
    pub fn edit(&self, scene: &SceneData, names: &Names, clip: Option<&Clip>) -> Result<Edit, EditError> {
        let mut values = self.values.clone();
        if let Some(name) = scene_in(&self.verb, &mut values).filter(|value| value.is_string()) {
            *name = names.resolve(scene, Owner::Scene, name)?.into();
        }
        let mut reader = Reader { scene, names, values: values.iter(), node: None, clip };
        let edit = Edit::read(&self.verb, &mut reader)?;
        let is_mark = |value: &&Value| value["mesh"].is_string();
        if let Some(node) = Weigher::of(&edit, scene).mesh_of
            && let Some(recorded) = reader.values.as_slice().first().filter(is_mark)
        {
            if mesh_mark(scene, node).as_ref() != Some(recorded) {
                let label = scene.label(node);
                return Err(EditError::new(format!("the mesh of {label} is not the one that this was recorded on")));
            }
            reader.values.next();
        }
        match reader.values.next() {
            Some(surplus) => Err(EditError::new(format!("{:.60} is one value too many", surplus.to_string()))),
            None => Ok(edit),
        }
    }

    pub fn name_nodes(nodes: &[NodeId], scene: &SceneData, names: &Names) -> Value {
        nodes.to_vec().write(&mut Writer { scene, names, clip: None })
    }

    /// The nodes that [`Self::name_nodes`] named.
    pub fn named_nodes(value: &Value, scene: &SceneData, names: &Names) -> Result<Vec<NodeId>, EditError> {
        Reader { scene, names, values: std::slice::from_ref(value).iter(), node: None, clip: None }.next("nodes")
    }
}

/// The value that is a scene's number in an edit, and its name in a script.
fn scene_in<'a>(verb: &str, values: &'a mut [Value]) -> Option<&'a mut Value> {
    match (verb, values) {
        ("use-scene", [scene]) => Some(scene),
        ("set", [pointer, scene]) if pointer == "/scene" => Some(scene),
        _ => None,
    }
}

fn mesh_mark(scene: &SceneData, node: NodeId) -> Option<Value> {
    Some(json!({"mesh": format!("{:08x}", scene.node(node)?.mesh()?.fingerprint())}))
}
