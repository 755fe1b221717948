//! Each take as an animation. ufbx bakes its layers, curves and Euler angles into keys with straight lines between.

use std::sync::Arc;

use glam::DVec4;
use rustc_hash::FxHashMap;
use serde_json::Value;
use ufbx::{BakeOpts, BakedAnim, BakedVec3};

use super::load::{allocator_for, cause_of};
use super::morphs::{channels_of, weights_at};
use super::nodes::{NodeIds, rotation};
use super::{named, vector};
use crate::formats::{Error, Located, Reading};
use crate::scene::{Animation, Channel, Interpolation, Item, Keys, NodeId, Owner, SceneData, Target, memory};

const WEIGHT: &str = "DeformPercent";

pub(super) fn add_all(
    fbx: &ufbx::Scene,
    ids: &NodeIds,
    scene: &mut SceneData,
    reading: &Reading,
    unkept: &mut Vec<String>,
) -> Result<(), Error> {
    let rate =
        Some(fbx.settings.frames_per_second).filter(|rate| (1.0..=240.0).contains(rate)).unwrap_or(30.0).max(24.0);
    let mut others = std::collections::BTreeSet::new();
    for stack in &fbx.anim_stacks {
        reading.progress.advance(1.0)?;
        let allocator = || allocator_for(fbx.metadata.result_memory_used / 16);
        let options = BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            resample_rate: rate,
            ..BakeOpts::default()
        };
        let place = || format!("the animation \"{}\"", stack.element.name);
        let baked =
            ufbx::bake_anim(fbx, &stack.anim, options).map_err(|error| Error::new(cause_of(&error))).at(place)?;
        let mut take = Take::new(&baked, rate);
        for node in baked.nodes.iter() {
            let Some(id) = ids[node.typed_id as usize] else { continue };
            let rest = &fbx.nodes[node.typed_id as usize].local_transform;
            take.add_vectors(id, "translation", &node.translation_keys, rest.translation);
            take.add_vectors(id, "scale", &node.scale_keys, rest.scale);
            let turn = |time| DVec4::from(rotation(ufbx::evaluate_baked_quat(&node.rotation_keys, time)));
            take.add(
                id,
                "rotation",
                node.rotation_keys.iter().map(|key| key.time),
                rotation(rest.rotation).into(),
                turn,
            );
        }
        take.add_weights(fbx, ids).at(place)?;
        let properties = baked.elements.iter().flat_map(|element| element.props.iter());
        others
            .extend(properties.filter(|own| !own.constant_value && own.name != WEIGHT).map(|own| own.name.to_string()));
        let channel = |(node, path, keys): (NodeId, &str, Keys)| {
            let channel = Channel::new(
                scene,
                Target { owner: Owner::Node, index: node.index(), path: path.into() },
                Arc::new(keys),
            );
            channel
                .map_err(|cause| reading.warnings.add(format!("{}: a curve is left out, since {cause}", place())))
                .ok()
        };
        let channels: Vec<_> = take.tracks.into_iter().filter_map(channel).collect();
        if !channels.is_empty() {
            scene.animations.push(Item::new(named(&stack.element, Value::Null), Animation::of_channels(channels)));
        }
    }
    scene.mark_animated();
    unkept.extend(
        (!others.is_empty()).then(|| format!("the animation of the properties {}", Vec::from_iter(others).join(", "))),
    );
    Ok(())
}

struct Take<'a> {
    baked: &'a BakedAnim,
    /// In the file's time. Takes often share one set of curves, and differ only in this.
    span: (f64, f64),
    rate: f64,
    tracks: Vec<(NodeId, &'static str, Keys)>,
}

impl<'a> Take<'a> {
    fn new(baked: &'a BakedAnim, rate: f64) -> Self {
        let (played, keyed) =
            ((baked.playback_time_begin, baked.playback_time_end), (baked.key_time_min, baked.key_time_max));
        let overlaps = played.0 < played.1 && played.0 <= keyed.1 && keyed.0 <= played.1;
        Self { baked, span: if overlaps { (played.0, played.1.min(keyed.1)) } else { keyed }, rate, tracks: Vec::new() }
    }

    /// Those within the span, and its ends where the curve goes past them.
    fn times_within(&self, times: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut times: Vec<_> = times.map(|time| time.max(self.span.0).min(self.span.1)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    fn push(&mut self, node: NodeId, path: &'static str, times: &[f64], values: Vec<f32>) {
        // A jump is two keys a hair apart, and glTF wants them to stay apart in 32 bits.
        let later = |last: &mut f32, time: &f64| {
            *last = ((time - self.span.0) as f32).max(last.next_up()).max(0.0);
            Some(*last)
        };
        let times = times.iter().scan(-1.0, later).collect();
        self.tracks.push((
            node,
            path,
            Keys { times, values: values.into(), interpolation: Interpolation::Linear, in_file: None },
        ));
    }

    /// A curve that stays at rest is left out.
    fn add(
        &mut self,
        node: NodeId,
        path: &'static str,
        times: impl Iterator<Item = f64>,
        rest: DVec4,
        value_at: impl Fn(f64) -> DVec4,
    ) {
        let times = self.times_within(times);
        let values: Vec<_> = times.iter().map(|&time| value_at(time).as_vec4()).collect();
        if values.iter().any(|value| !value.abs_diff_eq(rest.as_vec4(), 1e-7)) {
            let width = if path == "rotation" { 4 } else { 3 };
            self.push(
                node,
                path,
                &times,
                values.iter().flat_map(|value| value.to_array().into_iter().take(width)).collect(),
            );
        }
    }

    fn add_vectors(&mut self, node: NodeId, path: &'static str, keys: &[BakedVec3], rest: ufbx::Vec3) {
        let value_at = |time| vector(ufbx::evaluate_baked_vec3(keys, time)).extend(0.0);
        self.add(node, path, keys.iter().map(|key| key.time), vector(rest).extend(0.0), value_at);
    }

    /// glTF has one curve for all the weights of a node.
    fn add_weights(&mut self, fbx: &ufbx::Scene, ids: &NodeIds) -> Result<(), Error> {
        let curve = |element: &'a ufbx::BakedElement| {
            Some((
                element.element_id,
                &*element.props.iter().find(|own| own.name == WEIGHT && !own.keys.is_empty())?.keys,
            ))
        };
        let curves: FxHashMap<u32, &[BakedVec3]> = self.baked.elements.iter().filter_map(curve).collect();
        for mesh in fbx.meshes.iter().filter(|mesh| mesh.num_vertices > 0) {
            let channels: Vec<_> =
                channels_of(mesh).map(|channel| (channel, curves.get(&channel.element.element_id).copied())).collect();
            let keyed = channels.iter().flat_map(|(_, keys)| keys.unwrap_or_default()).map(|key| key.time);
            // In-between shapes bend a straight line.
            let bends = channels.iter().any(|(channel, keys)| keys.is_some() && channel.keyframes.len() > 1);
            let frames = if bends { ((self.span.1 - self.span.0) * self.rate).min(1e5) as u32 } else { 0 };
            let times =
                self.times_within(keyed.chain((0..frames).map(|frame| self.span.0 + f64::from(frame) / self.rate)));
            let width: usize = channels.iter().map(|(channel, _)| channel.keyframes.len()).sum();
            memory::ensure(4 * times.len() * width * (1 + mesh.element.instances.len()))?;
            let weights = |&time: &f64| {
                channels.iter().flat_map(move |&(channel, keys)| {
                    weights_at(
                        channel,
                        keys.map_or(channel.weight, |keys| ufbx::evaluate_baked_vec3(keys, time).x / 100.0),
                    )
                })
            };
            let values: Vec<_> = times.iter().flat_map(weights).collect();
            for node in mesh
                .element
                .instances
                .iter()
                .filter(|_| !values.is_empty())
                .filter_map(|node| ids[node.element.typed_id as usize])
            {
                self.push(node, "weights", &times, values.clone());
            }
        }
        Ok(())
    }
}
