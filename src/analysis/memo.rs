//! What one run of an analysis hands on to the next, so that an edit costs only the meshes that it changed.

use std::hash::Hash;
use std::sync::Arc;

use glam::DMat3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(super) struct Memo<K, V>(FxHashMap<K, Arc<V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Copy + Eq + Hash + Send + Sync, V: Send + Sync> Memo<K, V> {
    /// A value for each key: this one's, or else one that is worked out from the first input with that key.
    pub fn renewed<I: Send>(&self, inputs: impl IntoIterator<Item = (K, I)>, work: impl Fn(I) -> V + Sync) -> Self {
        let mut wanted = FxHashMap::default();
        for (key, input) in inputs {
            wanted.entry(key).or_insert(input);
        }
        let value = |(key, input)| (key, self.0.get(&key).cloned().unwrap_or_else(|| Arc::new(work(input))));
        Self(wanted.into_par_iter().map(value).collect())
    }

    pub fn get(&self, key: K) -> Option<&Arc<V>> {
        self.0.get(&key)
    }
}

/// A transform as a scale, and what else it does to lengths. Instances that agree in that can share their measurements.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub scale: f64,
    /// The transform without the scale.
    pub unit: DMat3,
    /// The same for all that differ only by a turn, a mirror and the scale.
    pub key: StretchKey,
}

pub(super) type StretchKey = [i64; 9];

impl Stretch {
    pub fn of(linear: DMat3) -> Self {
        let squares = linear.transpose() * linear;
        let scale = Some(((squares.x_axis.x + squares.y_axis.y + squares.z_axis.z) / 3.0).sqrt())
            .filter(|scale| scale.is_normal());
        let scale = scale.unwrap_or(1.0);
        let key = (squares / (scale * scale)).to_cols_array().map(|entry| (entry * 1e9).round() as i64);
        Self { scale, unit: linear / scale, key }
    }
}
