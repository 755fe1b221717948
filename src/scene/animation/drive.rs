//! What a channel does to its target, by the table of properties.

use serde_json::{Value, json};

use super::{Keys, Target};
use crate::scene::property::Type;
use crate::scene::{MeshId, NodeId, Owner, Property, SceneData};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Drive {
    pub property: Property,
    /// How many numbers one value has.
    pub width: usize,
    /// The first morph target that they are for.
    pub first: usize,
}

impl Drive {
    /// The error says why no animation can move that.
    pub fn of(scene: &SceneData, Target { owner, index, path }: &Target) -> Result<Self, String> {
        let core = [
            ("translation", Property::Translation, 3),
            ("rotation", Property::Rotation, 4),
            ("scale", Property::Scale, 3),
        ];
        if let Some(&(_, property, width)) = core.iter().find(|core| *owner == Owner::Node && core.0 == path) {
            return Ok(Self { property, width, first: 0 });
        }
        let keys: Vec<_> = path.split('/').collect();
        let unknown = || format!("raypick can't animate \"{path:.80}\" of a {}", owner.word());
        let (property, length) = Property::find(*owner, &keys).ok_or_else(unknown)?;
        let width = match (property.spec().kind, &keys[length..]) {
            (Type::Weights, within) => return Self::of_weights(scene, (*owner, *index), property, within),
            (Type::Flag | Type::Whole | Type::Code(_) | Type::Number(_) | Type::Angle(_), []) => 1,
            (Type::Vector(width, _) | Type::Color(width, _), []) => width,
            _ => return Err(unknown()),
        };
        Ok(Self { property, width, first: 0 })
    }

    fn of_weights(
        scene: &SceneData,
        (owner, index): (Owner, usize),
        property: Property,
        within: &[&str],
    ) -> Result<Self, String> {
        let count = match owner {
            Owner::Node => scene.node(NodeId::at(index)).map_or(0, |node| scene.weights(node).len()),
            _ => scene.mesh_weights(MeshId::at(index)).len(),
        };
        match within {
            [] if count > 0 => Ok(Self { property, width: count, first: 0 }),
            [one] if let Some(first) = one.parse().ok().filter(|&first| first < count) => {
                Ok(Self { property, width: 1, first })
            }
            _ => Err(format!("{} has no such morph target", scene.item_label(owner, index))),
        }
    }

    pub fn is_of_weights(self) -> bool {
        matches!(self.property, Property::Weights | Property::MeshWeights)
    }

    pub fn is_of_placement(self) -> bool {
        matches!(self.property, Property::Translation | Property::Rotation | Property::Scale)
    }

    /// The property's value at a time, as glTF spells it.
    pub fn value(self, keys: &Keys, time: f64) -> Value {
        match self.property.spec().kind {
            Type::Flag => json!(keys.sample_held(time) != 0.0),
            Type::Whole | Type::Code(_) => json!(keys.sample_held(time) as u32),
            Type::Number(_) | Type::Angle(_) => json!(keys.sample_array::<1>(time)[0]),
            _ => keys.sample(time, self.width).collect(),
        }
    }
}
