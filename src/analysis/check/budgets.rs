use serde::{Deserialize, Serialize};

use super::{Amount, Kind, Problem};
use crate::scene::Owner;
use crate::world::Stage;

/// What the user allows. Each is checked only if it is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Limits {
    pub min_wall: Option<f64>,
    pub max_triangles: Option<usize>,
    /// In pixels, on the longer side.
    pub max_texture: Option<usize>,
    pub max_bytes: Option<usize>,
}

static TRIANGLES: Kind = Kind {
    name: "triangle_budget",
    nouns: ["triangle budget exceeded", "triangle budgets exceeded"],
    why: "The scene has more triangles than its budget allows, each copy of a mesh counted.",
    fix: None,
};

static TEXTURE: Kind = Kind {
    name: "texture_budget",
    nouns: ["oversized texture", "oversized textures"],
    why: "It has more pixels on a side than the budget allows, which costs memory on every device.",
    fix: None,
};

static FILE: Kind = Kind {
    name: "size_budget",
    nouns: ["size budget exceeded", "size budgets exceeded"],
    why: "With its side files, the model is larger than its budget allows.",
    fix: None,
};

pub(super) fn find(stage: &Stage, limits: Limits, file_bytes: Option<usize>) -> impl Iterator<Item = Problem> {
    let over = |amount: usize, most: Option<usize>| most.filter(|&most| amount > most).map(|most| [amount, most]);
    let triangles = over(stage.triangle_count, limits.max_triangles)
        .map(|pair| Problem::of_file(&TRIANGLES, Some(Amount::Count(pair))));
    let file = file_bytes
        .and_then(|bytes| over(bytes, limits.max_bytes))
        .map(|pair| Problem::of_file(&FILE, Some(Amount::Bytes(pair))));
    let textures =
        stage.scene.live(Owner::Image).filter(move |_| limits.max_texture.is_some()).filter_map(move |index| {
            let [width, height] = stage.scene.images[index].content.as_ref()?.size();
            let pair @ [_, most] = over(width.max(height) as usize, limits.max_texture)?;
            let (item, fix) = (Some((Owner::Image, index)), Some(super::Fix::ScaleTextures(most)));
            Some(Problem { item, fix, ..Problem::of_file(&TEXTURE, Some(Amount::Count(pair))) })
        });
    triangles.into_iter().chain(textures).chain(file)
}
