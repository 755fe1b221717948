use super::{Fix, Kind, Problem};
use crate::scene::SceneData;

pub(super) static KIND: Kind = Kind {
    name: "unused",
    nouns: ["unused item", "unused items"],
    why: "No node and no animation uses it, so it only makes the file larger.",
    fix: Some(Fix::Prune),
};

pub(super) fn find(scene: &SceneData) -> impl Iterator<Item = Problem> {
    scene.saved_though_unused().into_iter().map(|item| Problem { item: Some(item), ..Problem::of_file(&KIND, None) })
}
