use super::{Kind, Problem};
use crate::scene::{Owner, SceneData};

pub(super) static KIND: Kind = Kind {
    name: "missing_file",
    nouns: ["missing file", "missing files"],
    why: "The model names it and it isn't there, so surfaces go without it: put it beside the model and reload.",
    fix: None,
};

/// An image that has been deleted or replaced is no longer missed.
pub(super) fn find(scene: &SceneData) -> impl Iterator<Item = Problem> {
    scene.home.missing_files.iter().filter_map(|(name, image)| {
        let item = image.map(|image| (Owner::Image, image.index()));
        let is_gone = item.is_some_and(|(owner, index)| scene.is_gone(owner, index));
        (!is_gone).then(|| Problem { item, subject: name.clone(), ..Problem::of_file(&KIND, None) })
    })
}
