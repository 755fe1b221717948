//! Finding things by name and path.

use super::{EditError, NodeId, Owner, SceneData};

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn only<T: Copy + std::fmt::Display>(found: &[T], owner: Owner, text: &str) -> Result<T, EditError> {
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

    pub(super) fn items_named(&self, owner: Owner, name: &str) -> Vec<usize> {
        let is_named = |&index: &usize| self.properties(owner, index).is_some_and(|all| all.name() == name);
        (0..self.count(owner)).filter(is_named).collect()
    }

    /// The nodes of this name, or if there are none, those at the end of this path.
    pub(super) fn nodes_fitting(&self, text: &str, named: impl Fn(&str) -> Vec<NodeId>) -> Vec<NodeId> {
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
