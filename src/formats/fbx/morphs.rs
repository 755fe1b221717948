//! Blend shapes as morph targets. Each in-between shape of a channel is a target of its own.

use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};

use super::vector;
use crate::formats::Error;
use crate::scene::{MorphTarget, SampleStore, Samples, memory};

/// What each shape adds to the few vertices that it moves.
struct Offsets {
    vertex_count: usize,
    lists: Vec<Vec<(u32, Vec3)>>,
}

impl SampleStore for Offsets {
    fn read(&self, list: usize) -> Result<Vec<f32>, String> {
        let mut all = vec![[0.0; 3]; self.vertex_count];
        for &(vertex, offset) in &self.lists[list] {
            all[vertex as usize] = offset.into();
        }
        Ok(all.into_flattened())
    }
}

pub(super) fn channels_of(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> + Clone {
    mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter()).map(|channel| &**channel)
}

/// The weight of each of a channel's shapes, when the channel has this one.
pub(super) fn weights_at(channel: &ufbx::BlendChannel, weight: f64) -> Vec<f32> {
    let mut stops: Vec<_> =
        channel.keyframes.iter().enumerate().map(|(index, own)| (own.target_weight, Some(index))).collect();
    stops.push((0.0, None));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; channel.keyframes.len()];
    // Past the last shape, the last step goes on.
    let step = stops.windows(2).find(|pair| weight <= pair[1].0).or(stops.last_chunk::<2>().map(|pair| &pair[..]));
    if let Some(&[(from, before), (to, after)]) = step {
        let share = Some(((weight - from) / (to - from)) as f32).filter(|share| share.abs() < 1e6).unwrap_or(0.0);
        for (shape, weight) in [(before, 1.0 - share), (after, share)] {
            if let Some(shape) = shape {
                weights[shape] = weight;
            }
        }
    }
    weights
}

pub(super) struct Morphs {
    pub targets: Vec<MorphTarget>,
    /// At rest.
    pub weights: Vec<f32>,
    /// The mesh's properties that say those, and the targets' names.
    pub properties: Value,
}

pub(super) fn morphs_of(mesh: &ufbx::Mesh) -> Result<Morphs, Error> {
    let (mut lists, mut names) = (Vec::new(), Vec::new());
    for (channel, shape) in
        channels_of(mesh).flat_map(|channel| channel.keyframes.iter().map(move |own| (channel, &own.shape)))
    {
        memory::ensure(shape.num_offsets * 32)?;
        for offsets in [&shape.position_offsets, &shape.normal_offsets] {
            let scaled = offsets
                .iter()
                .enumerate()
                .map(|(index, &own)| (vector(own) * shape.offset_weights.get(index).unwrap_or(&1.0)).as_vec3());
            let is_usable = |&(vertex, offset): &(u32, Vec3)| {
                (vertex as usize) < mesh.num_vertices && offset.is_finite() && offset != Vec3::ZERO
            };
            lists.push(Vec::from_iter(shape.offset_vertices.iter().copied().zip(scaled).filter(is_usable)));
        }
        let name = if channel.keyframes.len() > 1 || channel.element.name.is_empty() {
            &shape.element.name
        } else {
            &channel.element.name
        };
        names.push(name.to_string());
    }
    let has_normals = mesh.vertex_normal.exists && lists.iter().skip(1).step_by(2).any(|list| !list.is_empty());
    let store: Arc<dyn SampleStore> = Arc::new(Offsets { vertex_count: mesh.num_vertices, lists });
    let samples = |list| Some(Samples { store: store.clone(), list: Some(list) });
    let target = |index: usize| MorphTarget {
        positions: samples(2 * index),
        normals: samples(2 * index + 1).filter(|_| has_normals),
    };
    let weights: Vec<_> = channels_of(mesh).flat_map(|channel| weights_at(channel, channel.weight)).collect();
    let typed: Vec<_> = weights.iter().map(|&weight| crate::formats::text::as_typed(weight)).collect();
    let properties = (!names.is_empty()).then(|| json!({"weights": typed, "extras": {"targetNames": names}}));
    Ok(Morphs { targets: (0..names.len()).map(target).collect(), weights, properties: properties.unwrap_or_default() })
}
