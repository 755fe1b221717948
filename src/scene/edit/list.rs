//! The one list of edits. Each row gives the library a variant and scripts a verb.

use glam::DVec3;
use serde_json::Value;

use super::arguments::{Argument, Reader, Writer};
use super::weighing::Weigher;
use super::{Clip, Defect, EditError, ImageFile, KeyOffset, Motion};
use crate::geom::{Plane, Volume, VolumeKind};
use crate::scene::{
    AnimationId, Compression, ImageEncoding, ImageId, MaterialId, NodeId, Pointer, PolygonId, Pose, Shape, VariantId,
    VertexId,
};

macro_rules! edits {
    ($($(#[$doc:meta])* $verb:literal $variant:ident$(($($field:ident: $kind:ty),*))?;)*) => {
        /// One change to a scene. It is plain data: whatever the window can do is a list of these, and so is a script.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Edit {
            $($(#[$doc])* $variant$(($($kind),*))?,)*
        }

        impl Edit {
            #[cfg(test)]
            pub(crate) const VERBS: &[&str] = &[$($verb),*];

            pub(super) fn write(&self, writer: &mut Writer) -> (&'static str, Vec<Value>) {
                match self {
                    $(Self::$variant$(($($field),*))? => ($verb, vec![$($($field.write(writer)),*)?]),)*
                }
            }

            pub(super) fn read(verb: &str, reader: &mut Reader) -> Result<Self, EditError> {
                match verb {
                    $($verb => Ok(Self::$variant$(($(reader.next(stringify!($field))?),*))?),)*
                    _ => Err(EditError::new(format!("\"{verb:.40}\" is no edit that this raypick knows"))),
                }
            }

            pub(super) fn weigh(&self, weigher: &mut Weigher) {
                match self {
                    $(Self::$variant$(($($field),*))? => { $($($field.weigh(weigher);)*)? })*
                }
            }
        }
    };
}

// Users' programs and scripts hold these: add rows, but never change one.
edits! {
    /// Moves a node by an offset in world space.
    "translate" Translate(node: NodeId, offset: DVec3);
    /// Turns a node about its own origin: degrees about world X, then Y, then Z.
    "rotate" Rotate(node: NodeId, degrees: DVec3);
    /// Multiplies a node's own scale.
    "scale" Scale(node: NodeId, factors: DVec3);
    /// Gives a node a new name.
    "rename" Rename(node: NodeId, name: String);
    /// Deletes a node and its children.
    "delete" Delete(node: NodeId);
    /// Hides a node and its children.
    "hide" Hide(node: NodeId);
    /// Shows a node again.
    "show" Show(node: NodeId);
    /// Copies a node and its children in place, sharing their meshes, and names the copy.
    "duplicate" Duplicate(node: NodeId, name: String);
    /// Moves a node under another, or with `None` to the top. Its place and shape in the world stay.
    "parent" Parent(node: NodeId, parent: Option<NodeId>);
    /// Adds a generated mesh at the origin, under this name.
    "add" Add(shape: Shape, name: String);
    /// Deletes polygons from this node's mesh only.
    "delete-polygons" DeletePolygons(node: NodeId, polygons: Vec<PolygonId>);
    /// Turns polygons of this node's mesh over.
    "flip-polygons" FlipPolygons(node: NodeId, polygons: Vec<PolygonId>);

    /// Sets a property, or anything under `extras`. A colour may be `"#RRGGBB"` in sRGB. A node's sphere, volumes
    /// and markers and the scene's stored views are under `extras/raypick`.
    "set" Set(pointer: Pointer, value: Value);
    /// Removes a property, so that its default applies.
    "unset" Unset(pointer: Pointer);

    /// Moves, turns or scales nodes together in world space.
    "move-nodes" MoveNodes(nodes: Vec<NodeId>, motion: Motion);
    /// Deletes nodes together, as a skinned mesh and its joints must be.
    "delete-nodes" DeleteNodes(nodes: Vec<NodeId>);
    /// Copies nodes together. Each copy gets a name that no other node has.
    "duplicate-nodes" DuplicateNodes(nodes: Vec<NodeId>);
    /// As [`Self::Parent`], for nodes that go together.
    "parent-nodes" ParentNodes(nodes: Vec<NodeId>, parent: Option<NodeId>);
    /// Hides nodes, or with `false` shows them.
    "set-hidden" SetHidden(nodes: Vec<NodeId>, hidden: bool);
    /// Has picks pass through nodes and their children, or with `false` hit them again.
    "set-locked" SetLocked(nodes: Vec<NodeId>, locked: bool);
    /// Puts nodes under a new one, whose origin is at this point of the world.
    "group" Group(nodes: Vec<NodeId>, origin: DVec3);
    /// Adds a node with nothing in it at the origin, under this name.
    "add-empty" AddEmpty(name: String);
    /// Adds a node at the origin, under this name, with a camera as glTF spells one.
    "add-camera" AddCamera(name: String, camera: Value);
    /// Adds nodes as roots, where they stood in the world that they were copied from.
    "paste" Paste(clip: Clip);
    /// Shows another of the file's scenes, which is where new nodes go. A save doesn't keep this.
    "use-scene" UseScene(scene: usize);

    /// Deletes polygons, and all that has one of these edges or vertices.
    "delete-parts" DeleteParts(node: NodeId, polygons: Vec<PolygonId>, edges: Vec<[VertexId; 2]>, vertices: Vec<VertexId>);
    /// Moves vertices in world space, with all others at their positions so that no seam opens.
    "move-vertices" MoveVertices(node: NodeId, vertices: Vec<VertexId>, motion: Motion);
    /// Lifts polygons along their mean normal by a distance in the world, and walls in the gap.
    "extrude-polygons" ExtrudePolygons(node: NodeId, polygons: Vec<PolygonId>, distance: f64);
    /// Copies polygons into a new node of this name, beside their own.
    "copy-polygons" CopyPolygons(node: NodeId, polygons: Vec<PolygonId>, name: String);
    /// Moves polygons into a new node beside their own.
    "separate-polygons" SeparatePolygons(node: NodeId, polygons: Vec<PolygonId>);

    /// Adds a material of this name: a copy of another, or else matt grey.
    "add-material" AddMaterial(name: String, like: Option<MaterialId>);
    /// Gives a material to all of these nodes' polygons, and to no other node's. Their variants stay.
    "assign-material" AssignMaterial(nodes: Vec<NodeId>, material: MaterialId);
    /// Gives a material to some polygons.
    "paint-polygons" PaintPolygons(node: NodeId, polygons: Vec<PolygonId>, material: MaterialId);

    /// Deletes an animation.
    "delete-animation" DeleteAnimation(animation: AnimationId);
    /// Adds the animations that move the copied nodes, for the shown nodes of the same names.
    "import-animations" ImportAnimations(clip: Clip);
    /// Changes the keys that move, turn and scale each node, in all animations, by its offset.
    "offset-keys" OffsetKeys(nodes: Vec<NodeId>, offsets: Vec<KeyOffset>);
    /// As [`Self::MoveVertices`], for a motion in the world of a pose. The mesh at rest changes so that it comes out so.
    "move-posed-vertices" MovePosedVertices(node: NodeId, vertices: Vec<VertexId>, motion: Motion, pose: Pose);

    /// Adds a volume at the end of a node's list.
    "add-volume" AddVolume(node: NodeId, volume: Volume);
    /// Replaces a node's volumes by at most so many that hold its mesh. For a skinned mesh or a joint they go on the joints,
    /// and hold at rest all the meshes that those carry.
    "fit-volumes" FitVolumes(node: NodeId, kind: VolumeKind, count: usize);
    /// Gives a node's camera another projection, as glTF spells one. Other nodes that had the same camera keep the old one.
    "set-lens" SetLens(node: NodeId, camera: Value);

    /// Puts a node's origin at this point of the world. Nothing moves.
    "set-origin" SetOrigin(node: NodeId, point: DVec3);
    /// Bakes a node's transform into its mesh and its children. Nothing moves, and other users of the mesh keep theirs.
    "apply-transform" ApplyTransform(node: NodeId);
    /// Makes nodes so many in all, each copy a step in the world on from the last. The copies share their meshes.
    "array" Array(nodes: Vec<NodeId>, count: usize, step: Motion);
    /// Reflects a node along this direction of the world, about its origin.
    "mirror" Mirror(node: NodeId, direction: DVec3);
    /// Adds all of a part under one node of this name, or the next that is free, and moves that from the origin.
    "place" Place(part: Clip, name: String, motion: Motion);
    /// Puts a part in the place of each of these nodes, named as by [`Self::Place`]. Of what is below a node, only
    /// children from another file than its own stay.
    "replace" Replace(part: Clip, name: String, nodes: Vec<NodeId>);
    /// Moves the meshes of the other nodes into that of the first.
    "join" Join(nodes: Vec<NodeId>);
    /// Moves each of a mesh's connected pieces but the first into a new node beside this one.
    "split-by-shells" SplitByShells(node: NodeId);
    /// Likewise, the polygons of each material.
    "split-by-materials" SplitByMaterials(node: NodeId);
    /// Scales the whole file, and turns it by degrees about X, then Y, then Z, with its keys, lenses and lights' ranges.
    "convert" Convert(factor: f64, degrees: DVec3);
    /// As [`Self::ParentNodes`], and lists them just before one of that parent's children, or with `None` last.
    "reorder" Reorder(nodes: Vec<NodeId>, parent: Option<NodeId>, next: Option<NodeId>);
    /// Adds a node at the origin, under this name, with a light as glTF spells one.
    "add-light" AddLight(name: String, light: Value);
    /// Gives a node a light and a camera of its own, where its copies have the same ones.
    "unshare" Unshare(node: NodeId);
    /// Gives a material, or none, to one slot of one node. In a variant, none means the slot's own.
    "assign-slot" AssignSlot(node: NodeId, slot: usize, material: Option<MaterialId>, variant: Option<VariantId>);
    /// As [`Self::PaintPolygons`], in one variant only.
    "paint-variant" PaintVariant(node: NodeId, polygons: Vec<PolygonId>, material: MaterialId, variant: VariantId);
    /// Deletes a material, with the textures and images that only it had. Its slots are left without one.
    "delete-material" DeleteMaterial(material: MaterialId);
    /// Adds a variant of this name: a copy of another, or else one in which each slot has its own material.
    "add-variant" AddVariant(name: String, like: Option<VariantId>);
    /// Deletes a variant. Its materials stay.
    "delete-variant" DeleteVariant(variant: VariantId);
    /// Puts a file's image in a slot such as `/materials/0/normalTexture`. Other slots keep the old image.
    "set-texture" SetTexture(slot: Pointer, image: ImageFile);
    /// As [`Self::SetTexture`], for an image that the scene has.
    "use-image" UseImage(slot: Pointer, image: ImageId);
    /// Sets members of the sampler of one texture slot, as glTF spells them. Other slots keep the old sampler.
    "set-sampler" SetSampler(slot: Pointer, sampler: Value);
    /// Deletes an image, and clears the slots that showed it.
    "delete-image" DeleteImage(image: ImageId);
    /// Makes one of the images, samplers, textures, materials and meshes that differ at most in name.
    "merge-duplicates" MergeDuplicates;
    /// Drops what no node and no animation uses.
    "prune" Prune;
    /// Scales down the images that have more pixels than this on a side.
    "max-texture" MaxTexture(pixels: usize);
    /// Encodes anew, at a quality from 1 to 100, the images that get smaller by it.
    "encode-images" EncodeImages(encoding: ImageEncoding, quality: usize);
    /// Has glTF saves store all meshes so. The scene keeps its exact vertices and its polygons' numbers.
    "compress" Compress(compression: Compression);
    /// Has glTF saves take the side files in.
    "embed" Embed;

    /// Removes degenerate and duplicate polygons, fills holes, and turns what is flipped or inside out. What can't be
    /// done well is left as it is, with a finding. Nodes that shared a mesh share the repaired one.
    "repair" Repair(nodes: Vec<NodeId>);
    /// As [`Self::Repair`], for the defects of one kind whose polygons are all among these. A hole's are on its rim.
    "repair-polygons" RepairPolygons(node: NodeId, defect: Defect, polygons: Vec<PolygonId>);
    /// Brings together the vertices within a distance in the world, and removes the polygons that shrink to nothing.
    "weld" Weld(node: NodeId, distance: f64);
    /// Gives a mesh new normals, which are smooth where polygons differ by at most so many degrees.
    "recompute-normals" RecomputeNormals(node: NodeId, degrees: f64);
    /// Removes the connected pieces whose box in the world is smaller than this on every side.
    "remove-small-shells" RemoveSmallShells(node: NodeId, size: f64);
    /// Scales each vertex's skin weights so that they add up to one.
    "normalize-weights" NormalizeWeights(node: NodeId);

    /// Keeps the points, lines and polygons of a node's mesh that lie wholly on the kept side of these planes of the world.
    "crop" Crop(node: NodeId, planes: Vec<Plane>);
    /// Keeps the points, lines and polygons of a node's mesh that have only these vertices.
    "keep-vertices" KeepVertices(node: NodeId, vertices: Vec<VertexId>);
}
