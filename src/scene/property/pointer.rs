//! JSON pointers into a scene that is laid out as glTF.

use crate::scene::{EditError, Owner, SceneData};

/// A JSON pointer into the scene laid out as glTF, such as `/materials/2/pbrMetallicRoughness/roughnessFactor`.
/// A name that only one item has may stand for its number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer(pub(crate) String);

impl From<&str> for Pointer {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for Pointer {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl std::fmt::Display for Pointer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

impl Pointer {
    pub(crate) fn to(owner: Owner, index: usize) -> Self {
        Self(if owner == Owner::Root { String::new() } else { format!("{}/{index}", owner.list_pointer()) })
    }

    /// One step further in.
    pub(crate) fn key(&self, key: &str) -> Self {
        Self(format!("{}/{}", self.0, key.replace('~', "~0").replace('/', "~1")))
    }

    /// Further in by keys that are already spelled as in a pointer.
    pub(crate) fn path(&self, path: &str) -> Self {
        Self(format!("{}/{path}", self.0))
    }

    /// The list that it leads into, the number or name of the item there, and the rest of it.
    pub(crate) fn split(&self) -> Option<(Owner, String, &str)> {
        Owner::LISTS.iter().find_map(|&(owner, list, _)| {
            let within = self.0.strip_prefix(list)?.strip_prefix('/')?;
            let (item, rest) = within.split_at(within.find('/').unwrap_or(within.len()));
            Some((owner, unescaped(item), rest))
        })
    }
}

fn unescaped(key: &str) -> String {
    key.replace("~1", "/").replace("~0", "~")
}

/// Where a pointer leads in one scene.
pub(crate) struct Address {
    pub owner: Owner,
    pub index: usize,
    /// The pointer's end, from that item on.
    pub rest: String,
    keys: Vec<String>,
}

impl Address {
    pub fn keys(&self) -> Vec<&str> {
        self.keys.iter().map(String::as_str).collect()
    }
}

impl SceneData {
    pub fn address(&self, pointer: &Pointer) -> Result<Address, EditError> {
        if !pointer.0.is_empty() && !pointer.0.starts_with('/') {
            return Err(EditError::new(format!(
                "a pointer starts with a slash, as in /nodes/0/name: \"{pointer}\" doesn't"
            )));
        }
        let (owner, index, rest) = match pointer.split() {
            Some((owner, item, rest)) => (owner, self.find_item(owner, &item)?, rest),
            None => (Owner::Root, 0, pointer.0.as_str()),
        };
        Ok(Address { owner, index, rest: rest.to_owned(), keys: rest.split('/').skip(1).map(unescaped).collect() })
    }
}
