//! Naming things so that they are found again in a file with other numbers.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::names::{is_number, only};
use super::{Chunked, EditError, Node, NodeId, Owner, SceneData};

/// More nodes of one name than this are told apart by their order, since trying paths would take too long.
const MOST_TOLD_BY_PATH: usize = 1000;
const MOST_NAMES_IN_A_PATH: usize = 16;
/// Among more children than this, a place says no more than a number.
const MOST_TOLD_BY_PLACE: usize = 64;

/// How scripts refer to things. It keeps the nodes by name, and follows a scene by looking only at what changed.
#[derive(Clone, Default)]
pub(crate) struct Names {
    /// Nodes from this number on were made by the script's own edits.
    first_added: usize,
    seen: Chunked<Option<Arc<Node>>>,
    /// Each list is sorted.
    by_name: Arc<FxHashMap<String, Vec<NodeId>>>,
    /// Names that several nodes had, and another number have now. A refused edit may have been what told them apart.
    doubted: Vec<String>,
}

impl Names {
    pub fn starting_at(scene: &SceneData) -> Self {
        Self { first_added: scene.nodes.len(), ..Self::default() }
    }

    /// Must come between a change of the scene and the next use.
    pub fn follow(&mut self, scene: &SceneData) {
        fn name_in(nodes: &Chunked<Option<Arc<Node>>>, index: usize) -> &str {
            nodes.get(index).and_then(Option::as_ref).map_or("", |node| &node.name)
        }
        for index in scene.nodes.unshared(&self.seen).chain(scene.nodes.len()..self.seen.len()) {
            let (id, old, new) = (NodeId::at(index), name_in(&self.seen, index), name_in(&scene.nodes, index));
            if std::ptr::eq(old, new) || old == new {
                continue;
            }
            let by_name = Arc::make_mut(&mut self.by_name);
            if let Some(list) = by_name.get_mut(old)
                && let Ok(place) = list.binary_search(&id)
            {
                list.remove(place);
            }
            if !new.is_empty() {
                let list = by_name.entry(new.to_owned()).or_default();
                list.insert(list.partition_point(|&other| other < id), id);
            }
        }
        self.seen = scene.nodes.clone();
    }

    /// Following lets go of the old nodes and their meshes. After a change of very many, that can wait for the next use.
    pub fn follow_if_quick(&mut self, scene: &SceneData) {
        if scene.nodes.unshared(&self.seen).nth(10_000).is_none() {
            self.follow(scene);
        }
    }

    fn named(&self, name: &str) -> &[NodeId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    fn fitting(&self, scene: &SceneData, owner: Owner, text: &str) -> Vec<usize> {
        if owner != Owner::Node {
            return scene.items_named(owner, text);
        }
        scene.nodes_fitting(text, |name| self.named(name).to_vec()).into_iter().map(NodeId::index).collect()
    }

    /// The shortest way to say which item this is.
    pub fn refer_to(&self, scene: &SceneData, owner: Owner, index: usize) -> Value {
        let id = NodeId::at(index);
        let name = if owner == Owner::Node {
            scene.name(id)
        } else {
            scene.properties(owner, index).map_or("", |all| all.name())
        };
        if name.is_empty() {
            let by_relation =
                if owner == Owner::Node { self.by_parent(scene, id) } else { self.by_user(scene, owner, index) };
            return by_relation.unwrap_or_else(|| match index.checked_sub(self.first_added) {
                Some(added) if owner == Owner::Node => json!({"added": added, "of": self.added_count(scene)}),
                _ => json!({"unnamed": index}),
            });
        }
        let among = |text: &str, place: usize, count: usize| {
            if count == 1 { json!(text) } else { json!({"name": text, "nth": place + 1, "of": count}) }
        };
        if owner == Owner::Node && self.named(name).len() > MOST_TOLD_BY_PATH {
            return among(name, self.named(name).partition_point(|&other| other < id), self.named(name).len());
        }
        let (mut text, mut found) = (name.to_owned(), self.fitting(scene, owner, name));
        let above = scene.lineage(id).skip(1).map(|above| scene.name(above)).chain([""]).take(MOST_NAMES_IN_A_PATH);
        let mut path = text.clone();
        for name in above.filter(|_| owner == Owner::Node) {
            if found.len() == 1 {
                break;
            }
            path = format!("{name}/{path}");
            let fewer = self.fitting(scene, owner, &path);
            if fewer.len() < found.len() && fewer.contains(&index) {
                text.clone_from(&path);
                found = fewer;
            }
        }
        among(&text, found.partition_point(|&other| other < index), found.len())
    }

    /// For an unnamed node with a named one above it.
    fn by_parent(&self, scene: &SceneData, id: NodeId) -> Option<Value> {
        scene.lineage(id).take(MOST_NAMES_IN_A_PATH).find(|&above| !scene.name(above).is_empty())?;
        let parent = scene.parent(id)?;
        if scene.node(parent)?.children.len() > MOST_TOLD_BY_PLACE {
            return None;
        }
        let siblings = unnamed_children(scene, parent);
        let nth = siblings.iter().position(|&sibling| sibling == id)? + 1;
        Some(json!({"in": self.refer_to(scene, Owner::Node, parent.index()), "nth": nth, "of": siblings.len()}))
    }

    /// For an unnamed item that a named node has.
    fn by_user(&self, scene: &SceneData, owner: Owner, index: usize) -> Option<Value> {
        let (user, slot) = scene.all_nodes().filter(|(_, node)| !node.name.is_empty()).find_map(|(id, node)| {
            let slots = node.model.as_ref().map_or(1, |model| model.materials.len().max(1));
            Some((id, (0..slots).find(|&slot| item_on(node, owner, slot) == Some(index))?))
        })?;
        let user = self.refer_to(scene, Owner::Node, user.index());
        Some(if slot == 0 { json!({"on": user}) } else { json!({"on": user, "slot": slot}) })
    }

    fn added_count(&self, scene: &SceneData) -> usize {
        scene.nodes.len().saturating_sub(self.first_added)
    }

    /// The item that [`Self::refer_to`] spoke of, or the one of a plain number.
    pub fn resolve(&self, scene: &SceneData, owner: Owner, reference: &Value) -> Result<usize, EditError> {
        let (word, is_node) = (owner.word(), owner == Owner::Node);
        let node_at = |key: &str| self.resolve(scene, Owner::Node, &reference[key]).map(NodeId::at);
        if let Some(text) = reference.as_str().or(reference["name"].as_str()) {
            return self.resolve_name(scene, owner, text, reference);
        }
        if let Some(number) = reference.as_u64() {
            return scene.find_item(owner, &number.to_string());
        }
        if let Some(index) = whole(&reference["unnamed"]) {
            let index = scene.find_item(owner, &index.to_string())?;
            let (label, unnamed) = (scene.item_label(owner, index), format!("{word} {index}"));
            let renumbered = || EditError::new(format!("{unnamed} had no name, and is now \"{label}\""));
            return Some(index).filter(|_| label == unnamed).ok_or_else(renumbered);
        }
        if let Some(added) = whole(&reference["added"]).filter(|_| is_node) {
            let now = self.added_count(scene);
            if let Some(count) = whole(&reference["of"]).filter(|&count| count != now) {
                return Err(EditError::new(format!("it was for one of {count} added nodes, but there are {now}")));
            }
            return scene.find_item(owner, &added.saturating_add(self.first_added).to_string());
        }
        if is_node && !reference["in"].is_null() {
            let parent = node_at("in")?;
            let which = format!("with no name in {}", scene.label(parent));
            return nth_of(reference, &unnamed_children(scene, parent), word, &which).map(NodeId::index);
        }
        if !reference["on"].is_null() {
            let (user, slot) = (node_at("on")?, whole(&reference["slot"]).unwrap_or(0));
            let item = scene.node(user).and_then(|node| item_on(node, owner, slot));
            return item.ok_or_else(|| EditError::new(format!("{} has no such {word}", scene.label(user))));
        }
        Err(EditError::new(format!("{:.60} names no {word}", reference.to_string())))
    }

    fn resolve_name(&self, scene: &SceneData, owner: Owner, text: &str, reference: &Value) -> Result<usize, EditError> {
        let (word, which) = (owner.word(), || format!("named \"{text}\""));
        if owner == Owner::Node && self.doubted.iter().any(|doubted| doubted == text) {
            return Err(EditError::new(format!("an earlier edit of one of the nodes {} didn't fit", which())));
        }
        match self.named(text) {
            _ if reference.is_string() => only(&self.fitting(scene, owner, text), owner, text),
            named @ [_, ..] if owner == Owner::Node => nth_of(reference, named, word, &which()).map(NodeId::index),
            _ => nth_of(reference, &self.fitting(scene, owner, text), word, &which()),
        }
    }

    /// Takes the values of a line that was refused.
    pub fn doubt(&mut self, scene: &SceneData, values: &[Value]) {
        for value in values {
            if let Value::Array(inner) = value {
                self.doubt(scene, inner);
            } else if let Some(text) = value["name"].as_str().filter(|_| value["nth"].is_u64())
                && self.resolve(scene, Owner::Node, value).is_err()
                && !self.doubted.iter().any(|doubted| doubted == text)
            {
                self.doubted.push(text.to_owned());
            }
        }
    }

    /// What a word of the command line or of a pointer refers to.
    pub fn reference_in(word: &str) -> Value {
        if is_number(word) { json!(word.parse().unwrap_or(u64::MAX)) } else { json!(word) }
    }
}

fn whole(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

/// The one of the candidates that `nth` and `of` say, if there are still so many. `which` describes them.
fn nth_of<T: Copy>(reference: &Value, candidates: &[T], word: &str, which: &str) -> Result<T, EditError> {
    let (nth, count) = (whole(&reference["nth"]).unwrap_or(1), whole(&reference["of"]).unwrap_or(1));
    let found = candidates.get(nth.wrapping_sub(1)).filter(|_| candidates.len() == count);
    found.copied().ok_or_else(|| {
        EditError::new(format!("it was for {word} {nth} of {count} {which}, but there are {}", candidates.len()))
    })
}

fn unnamed_children(scene: &SceneData, parent: NodeId) -> Vec<NodeId> {
    let children = scene.node(parent).into_iter().flat_map(|node| &node.children);
    children.copied().filter(|&child| scene.name(child).is_empty()).collect()
}

/// The node's item of this kind. Only materials have slots.
fn item_on(node: &Node, owner: Owner, slot: usize) -> Option<usize> {
    Some(match owner {
        Owner::Camera => node.camera?.index(),
        Owner::Light => node.light?.index(),
        Owner::Skin => node.skin?.index(),
        Owner::Mesh => node.model.as_ref()?.entry?.index(),
        Owner::Material => node.model.as_ref()?.materials.get(slot).copied()??.index(),
        _ => return None,
    })
}
