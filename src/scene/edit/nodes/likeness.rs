//! Finds what a scene has already, from whichever file, with the same name and content as something that comes in.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::scene::edit::sameness::{description, is_same_entry, is_same_geometry, is_same_picture};
use crate::scene::{Image, Item, Mesh, MeshEntry, MeshId, Model, Owner, Properties, Property, SceneData, Texture};

/// A mesh's entry as a whole, and how many vertices and elements it has.
type MeshKey = (Value, usize, usize);

/// It knows the scene as it was before the paste, so that the twins within one file stay apart.
pub(crate) struct Likeness {
    scene: SceneData,
    /// Each is listed when it is first needed.
    items: FxHashMap<Owner, FxHashMap<Value, Vec<usize>>>,
    meshes: Option<FxHashMap<MeshKey, Vec<Model>>>,
}

impl Likeness {
    pub fn of(scene: &SceneData) -> Self {
        Self { scene: scene.clone(), items: FxHashMap::default(), meshes: None }
    }

    /// One that an animation drives looks otherwise when that plays.
    pub fn item(
        &mut self,
        owner: Owner,
        properties: &Properties,
        has_content: impl Fn(&SceneData, usize) -> bool,
    ) -> Option<usize> {
        let scene = &self.scene;
        let listed = self.items.entry(owner).or_insert_with(|| {
            let mut listed = FxHashMap::<_, Vec<_>>::default();
            for (index, own) in
                (0..scene.count(owner)).filter_map(|index| Some((index, scene.properties(owner, index)?)))
            {
                listed.entry(description(owner, own)).or_default().push(index);
            }
            listed
        });
        let mut candidates = listed.get(&description(owner, properties))?.iter().copied();
        candidates.find(|&index| has_content(scene, index) && !scene.is_driven(owner, index))
    }

    pub fn image(&mut self, properties: &Properties, image: &Image) -> Option<usize> {
        self.item(Owner::Image, properties, |scene, index| {
            scene.images[index].content.as_ref().is_some_and(|own| is_same_picture(own, image))
        })
    }

    /// Its links are to this scene's items.
    pub fn texture(&mut self, properties: &Properties, texture: &Texture) -> Option<usize> {
        self.item(Owner::Texture, properties, |scene, index| scene.textures[index].content == *texture)
    }

    pub fn mesh(&mut self, entry: &Item<MeshEntry>, mesh: &Mesh) -> Option<(MeshId, Arc<Mesh>)> {
        let scene = &self.scene;
        let key = |properties: &Properties, mesh: &Mesh| {
            (description(Owner::Mesh, properties), mesh.positions.len(), mesh.element_count())
        };
        let listed = self.meshes.get_or_insert_with(|| {
            let models = scene.all_nodes().filter_map(|(_, node)| node.model.as_ref());
            let (mut seen, mut listed) = (rustc_hash::FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
            for model in models.filter(|model| model.mesh.derivation.is_none() && seen.insert(model.mesh.id)) {
                let Some(entry) = model.entry else { continue };
                listed
                    .entry(key(&scene.meshes[entry.index()].properties, &model.mesh))
                    .or_default()
                    .push(model.clone());
            }
            listed
        });
        let candidates = listed.get(&key(&entry.properties, mesh)).filter(|_| mesh.derivation.is_none())?;
        candidates.iter().find_map(|model| {
            let own = model.entry?;
            let is_same = is_same_geometry(&model.mesh, mesh) && is_same_entry(&scene.meshes[own.index()], entry);
            (is_same && !scene.is_driven(Owner::Mesh, own.index())).then(|| (own, model.mesh.clone()))
        })
    }
}

/// A whole number in an extension that the table of properties doesn't know may be an index into the material's own file.
pub(crate) fn may_hide_links(material: &Properties) -> bool {
    fn has_whole_number(json: &Value) -> bool {
        match json {
            Value::Array(items) => items.iter().any(has_whole_number),
            Value::Object(members) => members.values().any(has_whole_number),
            _ => json.is_u64(),
        }
    }
    let is_known = |name: &str| {
        Property::of(Owner::Material).any(|property| property.spec().path.split('/').any(|key| key == name))
    };
    material.json()["extensions"]
        .as_object()
        .into_iter()
        .flatten()
        .any(|(name, content)| !is_known(name) && has_whole_number(content))
}
