//! Animations with their keys decoded. A channel that can't be played costs a warning, and is kept.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::Reader;
use crate::formats::gltf::extensions::POINTER;
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::{Error, limits};
use crate::scene::{Animation, Channel, Drive, Interpolation, Keys, Node, Owner, Pointer, SceneData, Target, memory};

/// An accessor's numbers, and how many of them one element has.
type List = Result<(Arc<[f32]>, usize), Error>;
/// By accessor. Many samplers share their times.
type Lists = FxHashMap<usize, List>;

fn list_of<'a>(lists: &'a Lists, sampler: &Value, key: &str) -> Result<&'a (Arc<[f32]>, usize), String> {
    let list = as_index(&sampler[key]).and_then(|index| lists.get(&index));
    list.ok_or_else(|| format!("its sampler has no {key}"))?.as_ref().map_err(|error| error.message.clone())
}

impl Reader<'_> {
    pub(super) fn add_animations(&self, scene: &mut SceneData) -> Result<(), Error> {
        let jsons = self.list(Owner::Animation);
        if jsons.is_empty() {
            return Ok(());
        }
        let samplers = jsons.iter().flat_map(|animation| animation.list("samplers"));
        let wanted = samplers.flat_map(|sampler| ["input", "output"].map(|key| as_index(&sampler[key]))).flatten();
        let wanted = Vec::from_iter(wanted.collect::<FxHashSet<_>>());
        let lists: Lists = wanted.par_iter().with_min_len(64).map(|&index| (index, self.key_list(index))).collect();
        let read =
            |index| self.item(Owner::Animation, index, &["channels", "samplers"], self.animation(scene, index, &lists));
        scene.animations = (0..jsons.len()).map(read).collect();
        scene.mark_animated();
        let morphing: Vec<_> = scene.morphing_nodes().into_iter().filter_map(|id| scene.node(id)).collect();
        for mesh in morphing.iter().filter_map(|node| node.model.as_ref()?.entry).collect::<FxHashSet<_>>() {
            self.check_morph_targets(mesh.index());
        }
        check_room_for_morphs(&morphing)
    }

    fn check_morph_targets(&self, mesh: usize) {
        let primitives = self.json["meshes"][mesh].list("primitives").iter();
        for (index, target) in primitives.flat_map(|primitive| primitive.list("targets").iter().enumerate()) {
            if let Err(error) =
                ["POSITION", "NORMAL"].into_iter().try_for_each(|key| self.binary.check_accessor(target, key))
            {
                let warning = format!("meshes[{mesh}]: morph target {index} moves nothing: {}", error.message);
                self.reading.warnings.add_at(Owner::Mesh, mesh, warning);
            }
        }
    }

    fn key_list(&self, index: usize) -> List {
        let accessor = self.binary.accessor_at(index)?;
        self.binary.expand(accessor.count.saturating_mul(accessor.layout.width * 4))?;
        Ok((accessor.numbers().into(), accessor.layout.width))
    }

    fn animation(&self, scene: &SceneData, index: usize, lists: &Lists) -> Animation {
        let json = &self.json["animations"][index];
        let keys = |(in_file, sampler): (usize, &Value)| {
            let [times, values] = ["input", "output"].map(|key| {
                list_of(lists, sampler, key).map_or_else(|_| Arc::default(), |(numbers, _)| numbers.clone())
            });
            let interpolation = Interpolation::ALL.into_iter().find(|kind| sampler["interpolation"] == kind.name());
            let interpolation = interpolation.unwrap_or(Interpolation::Linear);
            Arc::new(Keys { times, values, interpolation, in_file: Some(in_file) })
        };
        let samplers: Arc<[_]> = json.list("samplers").iter().enumerate().map(keys).collect();
        let channel = |(in_file, channel): (usize, &Value)| {
            let keys = as_index(&channel["sampler"]).and_then(|sampler| samplers.get(sampler)).cloned();
            let target = self.target(&channel["target"]);
            let drive = || {
                let target = target.as_ref().ok_or("its target is missing")?;
                let keys = keys.as_ref().ok_or("its sampler is missing")?;
                let drive = Drive::of(scene, target)?;
                check_layout(&json["samplers"][keys.in_file.unwrap_or(0)], keys, drive, lists)?;
                keys.check(drive.width).map(|()| drive)
            };
            let warn = |cause: String| {
                let warning = format!("animations[{index}].channels[{in_file}] is kept, but not played: {cause}");
                self.reading.warnings.add_at(Owner::Animation, index, warning);
            };
            // Where numbers must stay, a save leaves this in the place of an animation that is gone.
            let is_stand_in =
                channel["target"] == json!({"path": "scale"}) && keys.as_ref().is_some_and(|keys| *keys.times == [0.0]);
            let drive = if is_stand_in { None } else { drive().map_err(warn).ok() };
            Channel { in_file: Some(in_file), keys, target, drive }
        };
        let channels = json.list("channels").iter().enumerate().map(channel).collect();
        Animation { samplers, channels, is_deleted: false }
    }

    fn target(&self, target: &Value) -> Option<Target> {
        let pointer = Pointer::from(target.extension(POINTER).text("pointer"));
        let (owner, index, path) = match pointer.split() {
            Some((owner, index, rest)) => (owner, index.parse().ok()?, rest.strip_prefix('/')?),
            None => (Owner::Node, as_index(&target["node"])?, target.text("path")),
        };
        (index < self.list(owner).len()).then(|| Target { owner, index, path: path.to_owned() })
    }
}

/// Fails unless the sampler's accessors can be read, and have the elements that the property takes.
fn check_layout(sampler: &Value, keys: &Keys, drive: Drive, lists: &Lists) -> Result<(), String> {
    let (&(_, time_width), &(_, width)) = (list_of(lists, sampler, "input")?, list_of(lists, sampler, "output")?);
    if time_width != 1 {
        return Err("its times are not single numbers".into());
    }
    if !drive.is_of_weights() && width != drive.width {
        return Err(format!("each of its values has {width} numbers, and not {}", drive.width));
    }
    // Which weight belongs to which key would be a guess.
    let needed = keys.times.len() * keys.values_a_key() * drive.width;
    if drive.is_of_weights() && keys.values.len() > needed {
        return Err(format!("it has too many values: {} numbers, where its keys need {needed}", keys.values.len()));
    }
    Ok(())
}

/// Each node whose weights are animated has a mesh of its own while they play, as a skinned one has.
fn check_room_for_morphs(nodes: &[&Node]) -> Result<(), Error> {
    let meshes: Vec<_> = nodes.iter().filter(|node| node.skin.is_none()).filter_map(|node| node.mesh()).collect();
    let (elements, vertices) = meshes
        .iter()
        .fold((0, 0), |(elements, vertices), mesh| (elements + mesh.element_count(), vertices + mesh.positions.len()));
    let counted = |error: Error| error.prefixed("the meshes whose weights are animated");
    limits::TRIANGLES.check(elements).and_then(|()| limits::VERTICES.check(vertices)).map_err(counted)?;
    Ok(memory::ensure(elements * 12 + vertices * 32)?)
}
