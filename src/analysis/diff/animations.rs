//! The rows for animations. A channel is known by what it drives.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::{Comparison, NEW, OLD, Pair, matching};
use crate::scene::{Channel, Keys, Owner};

fn is_same(old: &Keys, new: &Keys) -> bool {
    let is_close = |a: &[f32], b: &[f32]| {
        let noise = 2e-6 * a.iter().fold(0.0, |largest: f32, value| largest.max(value.abs()));
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits() || (a - b).abs() <= noise)
    };
    old.interpolation == new.interpolation && is_close(&old.times, &new.times) && is_close(&old.values, &new.values)
}

impl<'a> Comparison<'a> {
    pub(super) fn animations(&mut self) {
        if !self.match_by_id_or_name(Owner::Animation) {
            let content = |all: &Self, side: usize, index: usize| {
                let channels = all.scenes[side].animations[index].channels.iter();
                let of_keys = |keys: &Keys| crc32fast::hash(bytemuck::cast_slice(&keys.values));
                Some(channels.filter_map(|channel| channel.keys.as_deref()).map(of_keys).fold(0, u32::wrapping_add))
            };
            self.match_by(Owner::Animation, false, content);
            self.match_by(Owner::Animation, false, |all, side, index| {
                Some(all.name(side, (Owner::Animation, index)).to_owned())
            });
        }
        let matched: FxHashSet<_> = self.new_of.iter().map(|(&(owner, _), &new)| (owner, new)).collect();
        for indices in self.push_singles(Owner::Animation, |_, _, _| false) {
            self.properties((Owner::Animation, indices), &[]);
            self.channels((Owner::Animation, indices), &matched);
        }
    }

    /// Those of things that came or went are part of those things' rows. `matched` has the new ones that did neither.
    fn channels(&mut self, (owner, indices): Pair, matched: &FxHashSet<(Owner, usize)>) {
        let lists: [&'a [Channel]; 2] =
            [OLD, NEW].map(|side| &self.scenes[side].animations[indices[side]].channels[..]);
        let aim = |side: usize, channel: usize| {
            let target = lists[side][channel].target.as_ref()?;
            let item = (target.owner, target.index);
            let index = if side == OLD {
                self.new_of.get(&item).copied()
            } else {
                matched.contains(&item).then_some(target.index)
            };
            Some((target.owner, index?, &target.path))
        };
        let mut singles = [OLD, NEW]
            .map(|side| Vec::from_iter((0..lists[side].len()).filter(|&channel| aim(side, channel).is_some())));
        let pairs = matching::by_key(singles.clone(), false, aim);
        for (side, singles) in singles.iter_mut().enumerate() {
            let taken: FxHashSet<_> = pairs.iter().map(|pair| pair[side]).collect();
            singles.retain(|channel| !taken.contains(channel));
        }
        let differ = |pair: &[usize; 2]| match [OLD, NEW].map(|side| lists[side][pair[side]].keys.as_deref()) {
            [Some(old), Some(new)] => !is_same(old, new),
            [old, new] => old.is_some() || new.is_some(),
        };
        let changed = pairs.into_iter().filter(differ).map(|pair| pair.map(Some));
        let [removed, added] = singles;
        for channels in changed
            .chain(removed.into_iter().map(|old| [Some(old), None]))
            .chain(added.into_iter().map(|new| [None, Some(new)]))
        {
            let values = [OLD, NEW].map(|side| Some(self.summary(side, &lists[side][channels[side]?])));
            let path = format!("channels/{}", channels[NEW].or(channels[OLD]).unwrap_or(0));
            self.push_value((owner, indices), &path, values).parts = vec!["keys"];
        }
    }

    fn summary(&self, side: usize, Channel { target, keys, .. }: &Channel) -> Value {
        let label = target
            .as_ref()
            .map(|target| format!("{} of {}", target.path, self.scenes[side].item_label(target.owner, target.index)));
        json!(format!("{}, {} keys", label.unwrap_or_default(), keys.as_ref().map_or(0, |keys| keys.times.len())))
    }
}
