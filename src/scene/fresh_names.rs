//! Names that no node has yet: `Crate`, and after that `Crate.001` and so on.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::is_number;
use super::{NodeId, SceneData};

/// The numbers that are in use after each stem. `None` is the stem alone.
pub(crate) struct FreshNames(FxHashMap<String, BTreeSet<Option<u64>>>);

fn split(name: &str) -> (&str, Option<u64>) {
    let numbered = name.rsplit_once('.').filter(|(_, digits)| (3..=9).contains(&digits.len()) && is_number(digits));
    numbered.map_or((name, None), |(stem, digits)| (stem, digits.parse().ok()))
}

impl FreshNames {
    /// It can give only names like those that are `wanted`.
    pub fn new(scene: &SceneData, wanted: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::without(scene, wanted, &FxHashSet::default())
    }

    /// The names of the `renamed` are free again.
    pub fn without(
        scene: &SceneData,
        wanted: impl IntoIterator<Item = impl AsRef<str>>,
        renamed: &FxHashSet<NodeId>,
    ) -> Self {
        let stems = wanted.into_iter().map(|name| (split(name.as_ref()).0.to_owned(), BTreeSet::new()));
        let mut used: FxHashMap<_, _> = stems.collect();
        for (stem, number) in
            scene.all_nodes().filter(|(id, _)| !renamed.contains(id)).map(|(_, node)| split(&node.name))
        {
            if let Some(numbers) = used.get_mut(stem) {
                numbers.insert(number);
            }
        }
        Self(used)
    }

    /// The name itself if it is free. No name stays no name.
    pub fn take(&mut self, name: &str) -> String {
        let (stem, number) = split(name);
        let Some(numbers) = self.0.get_mut(stem).filter(|_| !name.is_empty()) else { return name.to_owned() };
        if numbers.insert(number) {
            return name.to_owned();
        }
        let next = numbers.last().copied().flatten().unwrap_or(0) + 1;
        numbers.insert(Some(next));
        format!("{stem}.{next:03}")
    }

    /// The name without its number.
    pub fn stem(name: &str) -> &str {
        split(name).0
    }

    /// What a copy would like to be called. A name that is numbered, or says "copy" already, only counts on.
    pub fn of_copy(original: &str) -> String {
        match split(original) {
            (stem, None) if stem != "copy" && !stem.ends_with(" copy") => {
                format!("{stem} copy").trim_start().to_owned()
            }
            _ => original.to_owned(),
        }
    }
}

impl SceneData {
    pub fn fresh_name(&self, wanted: &str) -> String {
        FreshNames::new(self, [wanted]).take(wanted)
    }
}
