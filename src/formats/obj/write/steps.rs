//! Matches what is left of a node with the lines of the opened OBJ file that it came from.

use std::ops::Range;

use super::outline::{Element, Kind, Outline, Shape};
use crate::formats::Error;
use crate::formats::meshes::bake::Baked;
use crate::scene::{MaterialId, Mesh, Model, NodeId, ObjSource, PolygonId};

/// A placed mesh that is, or was made from, one of the file's.
pub(super) struct Part<'a> {
    pub baked: &'a Baked<'a>,
    /// The number of the file's node, and its model.
    pub object: usize,
    pub loaded: &'a Model,
    /// It is that node, so its lines stay where they are. Those of any other go after the file's end.
    pub is_in_place: bool,
    /// Zero, unless another part has the same polygons. Copies of one generation share new vertices as the file's
    /// nodes share the old.
    pub generation: u32,
    /// In the order of writing.
    pub steps: Vec<Step<'a>>,
}

/// What is written for one of the file's elements.
pub(super) struct Step<'a> {
    pub element: &'a Element,
    pub content: Content,
    /// It is a further polygon that was made from the element's, and comes after all others.
    pub is_extra: bool,
}

pub(super) enum Content {
    /// With the loaded mesh's polygon for the element.
    Polygon(PolygonId, PolygonId),
    /// Indices into the mesh's `lines`.
    Lines(Range<usize>),
    Points(Range<usize>),
}

impl<'a> Part<'a> {
    /// `None` for a mesh from elsewhere. `uses` counts, for each of the file's lines, the parts that have it so far.
    pub fn of(
        baked: &'a Baked<'a>,
        source: &'a ObjSource,
        outline: &'a Outline,
        uses: &mut [u32],
    ) -> Result<Option<Self>, Error> {
        let mesh = baked.instance.mesh();
        let origin = mesh.derivation.as_ref().map_or(mesh.origin, |derivation| derivation.loaded.origin);
        let Some(object) = origin.filter(|origin| origin.source == source.source.id).map(|origin| origin.index) else {
            return Ok(None);
        };
        let loaded = source.source.loaded.node(NodeId::at(object)).and_then(|node| node.model.as_ref());
        let Some((loaded, lines)) = loaded.zip(outline.objects.get(object)) else { return Ok(None) };
        let steps = steps_of(mesh, &lines.elements, outline)?;
        let own_lines = steps.iter().filter(|step| !step.is_extra).map(|step| step.element.line);
        let generation = own_lines.clone().map(|line| uses[line]).max().unwrap_or(0);
        for line in own_lines {
            uses[line] = generation + 1;
        }
        Ok(Some(Self { baked, object, loaded, is_in_place: baked.instance.node.index() == object, generation, steps }))
    }

    pub fn node(&self) -> NodeId {
        self.baked.instance.node
    }

    /// The loaded mesh's vertex that one of its own came from.
    pub fn loaded_vertex(&self, vertex: usize) -> usize {
        self.baked.instance.mesh().derivation.as_ref().map_or(vertex, |derivation| derivation.vertices[vertex] as usize)
    }

    /// The material that a step has now, and the one that the file gave it.
    pub fn materials(&self, step: &Step) -> [Option<MaterialId>; 2] {
        let (model, mesh) = (&self.baked.instance.model, self.baked.instance.mesh());
        // Lines and points never change their slots.
        let (slot, loaded_slot) = match &step.content {
            Content::Polygon(is, was) => (mesh.slot_of(*is), Some(self.loaded.mesh.slot_of(*was))),
            Content::Lines(lines) => (mesh.line_slots.of(lines.start), None),
            Content::Points(points) => (mesh.point_slots.of(points.start), None),
        };
        [model.material(slot), self.loaded.material(loaded_slot.unwrap_or(slot))]
    }
}

/// Edits keep the order of what they leave, and put what they add at the end.
fn steps_of<'a>(mesh: &Mesh, elements: &'a [Element], outline: &Outline) -> Result<Vec<Step<'a>>, Error> {
    let of_shape = |shape| elements.iter().filter(move |element| outline.kinds[element.line] == Kind::Element(shape));
    let faces: Vec<_> = of_shape(Shape::Face).collect();
    let (mut steps, mut last, mut is_extra) = (Vec::with_capacity(mesh.polygon_count()), None, false);
    for polygon in mesh.polygons() {
        let was = mesh.derivation.as_ref().map_or(polygon, |derivation| derivation.polygons[polygon.index()]);
        is_extra |= last.replace(was) >= Some(was);
        steps.push(Step { element: faces[was.index()], content: Content::Polygon(polygon, was), is_extra });
    }
    let number = |vertex: u32| mesh.number(vertex).0;
    let (mut next_line, mut next_point) = (0, 0);
    for element in of_shape(Shape::Line) {
        let first = next_line;
        for ends in outline.corners(element.line, element.so_far)?.windows(2) {
            next_line +=
                usize::from(mesh.lines.get(next_line).map(|line| line.map(number)) == Some([ends[0][0], ends[1][0]]));
        }
        steps.extend((next_line > first).then_some(Step {
            element,
            content: Content::Lines(first..next_line),
            is_extra: false,
        }));
    }
    for element in of_shape(Shape::Points) {
        let first = next_point;
        for [position, ..] in outline.corners(element.line, element.so_far)? {
            next_point += usize::from(mesh.points.as_list().get(next_point).copied().map(number) == Some(position));
        }
        steps.extend((next_point > first).then_some(Step {
            element,
            content: Content::Points(first..next_point),
            is_extra: false,
        }));
    }
    steps.sort_by_key(|step| (step.is_extra, if step.is_extra { 0 } else { step.element.line }));
    Ok(steps)
}
