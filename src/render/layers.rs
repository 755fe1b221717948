//! The order of what is see-through: from far to near, with as few copies of the picture as its glass needs.

use glam::Vec2;

use super::plan::{Draw, Layer};

/// Each costs a copy of the picture. Where more glass is stacked, the nearest of it shares the last one.
const MOST_LAYERS: u8 = 4;
/// Telling which of more than so many lie over each other would take too long.
const MOST_COMPARED: usize = 1000;

/// A draw of one instance.
pub(super) struct SeeThrough {
    pub draw: Draw,
    pub depth: f32,
    /// The corners of a rectangle around it in the picture.
    pub cover: [Vec2; 2],
}

impl SeeThrough {
    fn overlaps(&self, other: &Self) -> bool {
        self.cover[0].cmplt(other.cover[1]).all() && other.cover[0].cmplt(self.cover[1]).all()
    }
}

pub(super) fn in_order(mut all: Vec<SeeThrough>) -> impl Iterator<Item = Draw> {
    all.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    // Glass has the odd ranks and what blends the even ones, so that a layer's glass is drawn together.
    let is_glass = |item: &SeeThrough| matches!(item.draw.layer, Layer::Glass(_));
    let mut ranks: Vec<u8> = Vec::new();
    let is_compared = all.len() <= MOST_COMPARED && all.iter().any(is_glass);
    let mut is_past_glass = false;
    for item in &all {
        is_past_glass |= is_glass(item);
        let behind = all.iter().zip(&ranks).take_while(|_| is_compared).filter(|(other, _)| other.overlaps(item));
        let behind =
            behind.map(|(_, &rank)| rank).max().unwrap_or(u8::from(is_past_glass && !is_compared && !is_glass(item)));
        ranks.push(if is_glass(item) {
            ((behind + 1) | 1).min(2 * MOST_LAYERS - 1)
        } else {
            behind.next_multiple_of(2)
        });
    }
    let mut ranked: Vec<_> = ranks.into_iter().zip(all).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(rank, SeeThrough { draw, .. })| Draw {
        layer: if rank % 2 == 1 { Layer::Glass(rank / 2) } else { Layer::Blended },
        ..draw
    })
}
