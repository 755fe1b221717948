//! Finding things by name and path, and naming them so that they are found again in a file with other numbers.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Chunked, EditError, Node, NodeId, Owner, SceneData};

/// More nodes of one name than this are told apart by their order, since trying paths would take too long.
const MOST_TOLD_BY_PATH: usize = 1000;
const MOST_NAMES_IN_A_PATH: usize = 16;

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn only<T: Copy + std::fmt::Display>(found: &[T], owner: Owner, text: &str) -> Result<T, EditError> {
    let (word, or_path) = (owner.word(), if owner == Owner::Node { "a path of names or " } else { "" });
    match *found {
        [only] => Ok(only),
        [] => Err(EditError::new(format!("no {word} is named \"{text}\""))),
        [first, second, ..] => Err(EditError::new(format!(
            "{} {word}{}s are named \"{text}\": give {or_path}a number, such as {first} or {second}",
            found.len(),
            if owner == Owner::Mesh { "e" } else { "" },
        ))),
    }
}

impl SceneData {
    /// Looks a node up as the command line names it: digits are a number, anything else a name that one node has, or
    /// else a path of names that fits one node.
    pub fn find(&self, text: &str) -> Result<NodeId, EditError> {
        self.find_item(Owner::Node, text).map(NodeId::at)
    }

    pub fn find_item(&self, owner: Owner, text: &str) -> Result<usize, EditError> {
        if is_number(text) {
            let index = text.parse::<u32>().ok().map(|index| index as usize);
            let index = index.filter(|&index| self.properties(owner, index).is_some());
            return index.ok_or_else(|| EditError::new(format!("there is no {} {text}", owner.word())));
        }
        if owner != Owner::Node {
            return only(&self.items_named(owner, text), owner, text);
        }
        let named = |name: &str| self.all_nodes().filter(|(_, node)| node.name == name).map(|(id, _)| id).collect();
        only(&self.nodes_fitting(text, named), owner, text).map(NodeId::index)
    }

    /// The name, or else the kind and the number.
    pub fn item_label(&self, owner: Owner, index: usize) -> String {
        match (owner, self.properties(owner, index).map_or("", |properties| properties.name())) {
            (Owner::Root, _) => "the file".into(),
            (Owner::Node, _) => self.label(NodeId::at(index)),
            (_, "") => format!("{} {index}", owner.word()),
            (_, name) => name.to_owned(),
        }
    }

    fn items_named(&self, owner: Owner, name: &str) -> Vec<usize> {
        let is_named = |&index: &usize| self.properties(owner, index).is_some_and(|all| all.name() == name);
        (0..self.count(owner)).filter(is_named).collect()
    }

    /// The nodes of this name, or if there are none, those at the end of this path.
    fn nodes_fitting(&self, text: &str, named: impl Fn(&str) -> Vec<NodeId>) -> Vec<NodeId> {
        let mut found = named(text);
        if found.is_empty() {
            // A name may hold slashes itself.
            let candidates = text.match_indices('/').flat_map(|(slash, _)| named(&text[slash + 1..]));
            found = candidates.filter(|&id| self.fits(id, text)).collect();
            found.sort_unstable();
        }
        found
    }

    /// A path that starts with a slash starts at a root.
    fn fits(&self, id: NodeId, path: &str) -> bool {
        let mut rest = path;
        for node in self.lineage(id) {
            match rest.strip_suffix(self.name(node)).map(|before| before.strip_suffix('/').ok_or(before)) {
                Some(Ok(before)) => rest = before,
                Some(Err(before)) => return before.is_empty(),
                None => return false,
            }
        }
        rest.is_empty()
    }
}

/// How scripts refer to things. It keeps the nodes by name, and follows a scene by looking only at what changed.
#[derive(Clone, Default)]
pub(crate) struct Names {
    /// Nodes from this number on were made by the script's own edits.
    pub first_added: usize,
    seen: Chunked<Option<Arc<Node>>>,
    /// Each list is sorted.
    by_name: Arc<FxHashMap<String, Vec<NodeId>>>,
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
            let added = index.checked_sub(self.first_added).filter(|_| owner == Owner::Node);
            return added.map_or(json!({"unnamed": index}), |added| json!({"added": added}));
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

    /// The item that [`Self::refer_to`] spoke of, or the one of a plain number.
    pub fn resolve(&self, scene: &SceneData, owner: Owner, reference: &Value) -> Result<usize, EditError> {
        let whole = |key: &str| reference[key].as_u64().and_then(|number| usize::try_from(number).ok());
        let (word, added) = (owner.word(), whole("added").map(|added| added.saturating_add(self.first_added)));
        if let Some(text) = reference.as_str() {
            return only(&self.fitting(scene, owner, text), owner, text);
        }
        if let Some(number) = reference.as_u64() {
            return scene.find_item(owner, &number.to_string());
        }
        if let Some(index) = whole("unnamed").or(added) {
            let index = scene.find_item(owner, &index.to_string())?;
            let (label, unnamed) = (scene.item_label(owner, index), format!("{word} {index}"));
            let renumbered = || EditError::new(format!("{unnamed} had no name, and is now \"{label}\""));
            return Some(index).filter(|_| label == unnamed).ok_or_else(renumbered);
        }
        let (Some(text), Some(nth), Some(count)) = (reference["name"].as_str(), whole("nth"), whole("of")) else {
            return Err(EditError::new(format!("{:.60} names no {word}", reference.to_string())));
        };
        let many = Some(self.named(text)).filter(|named| owner == Owner::Node && !named.is_empty());
        let (found, now) = match many {
            Some(named) => (named.get(nth.wrapping_sub(1)).map(|id| id.index()), named.len()),
            None => {
                let fitting = self.fitting(scene, owner, text);
                (fitting.get(nth.wrapping_sub(1)).copied(), fitting.len())
            }
        };
        let recounted =
            || EditError::new(format!("it was for {word} {nth} of {count} named \"{text}\", but there are {now}"));
        found.filter(|_| now == count).ok_or_else(recounted)
    }

    /// What a word of the command line or of a pointer refers to.
    pub fn reference_in(word: &str) -> Value {
        if is_number(word) { json!(word.parse().unwrap_or(u64::MAX)) } else { json!(word) }
    }
}
