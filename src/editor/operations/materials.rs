//! Which material, slot or image is being worked on, and the operations on it.

use std::path::PathBuf;

use glam::DVec2;

use crate::editor::{Action, Command, Dialog, Editor, Level, Operation, Request, Task, Workspace};
use crate::formats::FileError;
use crate::pick::{Combine, Hit, Selection};
use crate::scene::{
    Edit, ImageFile, ImageId, ItemKey, MapKind, MaterialId, NodeId, Owner, Pointer, Property, Scene, has_glossiness,
};

/// What was chosen besides the selection. Selecting anything ends it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Focus {
    #[default]
    None,
    Slot(NodeId, u32),
    /// A material or an image, which the inspector shows in the selection's place.
    Item(ItemKey),
}

pub(crate) enum MaterialAction {
    Focus(Focus),
    /// The end of a drag of a material or an image, at a pixel of the viewport.
    Drop(ItemKey, DVec2),
    /// An image file that was dropped on the window, but on no slot.
    OfferImage(PathBuf),
}

impl Workspace<'_> {
    /// The material slot that stands for a node: the one that was chosen, that of its selected or clicked polygon, or
    /// else its first.
    pub fn shown_slot(self, node: NodeId) -> u32 {
        let Some(model) = self.scene().node(node).and_then(|node| node.model.as_ref()) else { return 0 };
        let selected = self.selection.parts().get(&node).and_then(|parts| parts.polygons.first().copied());
        match (self.focus, selected) {
            (Focus::Slot(own, slot), _) if own == node && (slot as usize) < model.materials.len() => slot,
            (_, Some(polygon)) => model.mesh.slot_of(polygon),
            _ => self.picked.filter(|hit| hit.node == node).and_then(|hit| slot_of_hit(self.scene(), hit)).unwrap_or(0),
        }
    }

    /// The one that this slot is drawn with, which a variant may have put there.
    pub fn material_in_slot(self, node: NodeId, slot: u32) -> Option<MaterialId> {
        let model = self.scene().node(node)?.model.as_ref()?;
        self.stage().scene.variant.and_then(|variant| model.mappings.material(slot, variant)).or(model.material(slot))
    }

    pub fn shown_material(self, node: NodeId) -> Option<MaterialId> {
        self.material_in_slot(node, self.shown_slot(node))
    }

    /// Unless it is gone by now.
    pub fn focused_item(self) -> Option<ItemKey> {
        let Focus::Item(item @ (owner, index)) = self.focus else { return None };
        self.scene().properties(owner, index).map(|_| item)
    }

    /// The material or the image that the inspector shows.
    pub fn shown_item(self) -> Option<ItemKey> {
        self.focused_item().or_else(|| Some((Owner::Material, self.shown_material(self.selection.active()?)?.index())))
    }

    /// The slot that an assignment goes to, unless it goes to polygons or to whole nodes.
    pub fn assigned_slot(self) -> Option<(NodeId, u32)> {
        let node =
            self.selection.active().filter(|&node| self.scene().node(node).is_some_and(|own| own.model.is_some()))?;
        let is_chosen = matches!(self.focus, Focus::Slot(own, _) if own == node);
        let is_alone = self.selection.owners_from_active().nth(1).is_none();
        (is_alone && (is_chosen || self.selection.polygons().next().is_none())).then(|| (node, self.shown_slot(node)))
    }

    /// In the variant that is shown.
    pub fn assign_to_slot(self, (node, slot): (NodeId, u32), material: Option<MaterialId>) -> Operation {
        Operation::new(ASSIGN, [Edit::AssignSlot(node, slot as usize, material, self.stage().scene.variant)])
    }

    /// To every slot of the selected nodes and all below them, in the variant that is shown.
    pub fn assign_to_nodes(self, material: MaterialId) -> Operation {
        let scene = self.scene();
        let models = scene
            .subtrees(&scene.topmost(&self.selection.owners()))
            .filter_map(|(id, node)| Some((id, node.model.as_ref()?)));
        let Some(variant) = self.stage().scene.variant else {
            return Operation::new(ASSIGN, [Edit::AssignMaterial(models.map(|(id, _)| id).collect(), material)]);
        };
        let slots = models.flat_map(|(id, model)| (0..model.materials.len()).map(move |slot| (id, slot)));
        Operation::new(ASSIGN, slots.map(|(id, slot)| Edit::AssignSlot(id, slot, Some(material), Some(variant))))
    }

    /// To one node's shown slot, else to the selected polygons, else to the selected nodes.
    pub fn assign_material(self, material: MaterialId) -> Operation {
        let paint = |(node, polygons): (NodeId, &[_])| match self.stage().scene.variant {
            Some(variant) => Edit::PaintVariant(node, polygons.to_vec(), material, variant),
            None => Edit::PaintPolygons(node, polygons.to_vec(), material),
        };
        match self.assigned_slot() {
            Some(slot) => self.assign_to_slot(slot, Some(material)),
            None if self.selection.polygons().next().is_some() => {
                Operation::new(ASSIGN, self.selection.polygons().map(paint))
            }
            None => self.assign_to_nodes(material),
        }
    }

    /// A new material starts as a copy of the one that it replaces.
    pub fn assign_new_material(self, like: Option<MaterialId>) -> Operation {
        let (add, made) = self.add_material(like);
        Operation::new("New material for", std::iter::once(add).chain(self.assign_material(made).edits))
    }

    /// With the id that it will have.
    fn add_material(self, like: Option<MaterialId>) -> (Edit, MaterialId) {
        let scene = self.scene();
        let stem = scene.material(like).map(|like| like.name()).filter(|name| !name.is_empty()).unwrap_or("Material");
        let stem = stem.rsplit_once(' ').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(stem, |(stem, _)| stem);
        let is_free = |name: &String| scene.live(Owner::Material).all(|index| scene.materials[index].name() != name);
        let name = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem} {number}"))).find(is_free);
        (Edit::AddMaterial(name.unwrap_or_default(), like), MaterialId::at(scene.materials.len()))
    }

    /// The shown nodes that have a material, or one that shows an image.
    fn users_of(self, (owner, index): ItemKey) -> Vec<NodeId> {
        let materials = match owner {
            Owner::Image => self
                .scene()
                .slots_by_image()
                .remove(&ImageId::at(index))
                .unwrap_or_default()
                .into_iter()
                .map(|slot| slot.0)
                .collect(),
            _ => vec![MaterialId::at(index)],
        };
        let mut nodes = self.scene().nodes_by_material();
        let users = materials.iter().filter_map(|material| nodes.remove(material)).flatten();
        users.filter(|&node| self.stage().shows(node)).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

pub(crate) fn slot_of_hit(scene: &Scene, hit: &Hit) -> Option<u32> {
    let mesh = scene.node(hit.node)?.mesh()?;
    let of_line_or_point =
        |[end, _]: [u32; 2]| mesh.corners_by_slot().find(|(_, own)| own.contains(&end)).map(|run| run.0);
    hit.polygon
        .filter(|polygon| polygon.index() < mesh.polygon_count())
        .map(|polygon| mesh.slot_of(polygon))
        .or_else(|| of_line_or_point(hit.ends?))
}

const ASSIGN: &str = "Assign a material to";

/// The slot whose texture is drawn as the material's colour.
pub(crate) fn color_slot(scene: &Scene, material: usize) -> Property {
    let is_glossy = scene.properties(Owner::Material, material).is_some_and(has_glossiness);
    if is_glossy { Property::DiffuseTexture } else { MapKind::BaseColor.property() }
}

/// Whether every surface is where it was, so that a hit in the one scene holds in the other.
pub(crate) fn has_same_surfaces(a: &Scene, b: &Scene) -> bool {
    let outline = |node: &crate::scene::Node| {
        (node.transform, node.parent, node.hidden, node.locked, node.mesh().map(|mesh| mesh.id))
    };
    let is_same = |id: NodeId| {
        a.node(id).map(|node| (outline(node), &node.name)) == b.node(id).map(|node| (outline(node), &node.name))
    };
    a.nodes.len() == b.nodes.len()
        && a.animations == b.animations
        && a.nodes.unshared(&b.nodes).map(NodeId::at).all(is_same)
}

impl Editor {
    pub(crate) fn material_action(&mut self, action: MaterialAction) {
        match action {
            MaterialAction::Focus(focus) => {
                self.commit();
                self.focus = focus;
                self.preferences.left_panel |= matches!(focus, Focus::Item(_));
            }
            MaterialAction::Drop(item, pixel) => self.drop_on_surface(item, pixel),
            MaterialAction::OfferImage(path) => match self.workspace().shown_item() {
                Some((Owner::Material, index)) => self.dialog = Some(Dialog::SlotFor(path, index)),
                _ => self.notify(Level::Info, "Click a surface that has a material, and then drop the image again"),
            },
        }
    }

    /// The slot that was clicked in the scene `before` an edit stays the shown one.
    pub(crate) fn forget_pick(&mut self, before: &Scene) {
        let hit = self.picked.take().filter(|_| self.focus == Focus::None && self.selection.parts().is_empty());
        if let Some((node, slot)) = hit.and_then(|hit| Some((hit.node, slot_of_hit(before, &hit)?))) {
            self.focus = Focus::Slot(node, slot);
        }
    }

    /// An image becomes the colour of the surface's material, which is made if there is none.
    fn drop_on_surface(&mut self, (owner, index): ItemKey, pixel: DVec2) {
        let workspace = self.workspace();
        let hit = workspace.nearest_hit(pixel, &workspace.rules.nearest_surface());
        let Some(slot) = hit.and_then(|hit| Some((hit.node, slot_of_hit(workspace.scene(), &hit)?))) else { return };
        let operation = match (owner, workspace.material_in_slot(slot.0, slot.1)) {
            (Owner::Image, material) => {
                let (add, made) = workspace.add_material(None);
                let first = std::iter::once(add).chain(workspace.assign_to_slot(slot, Some(made)).edits);
                let target = Pointer::to(Owner::Material, material.unwrap_or(made).index());
                let white = Edit::Unset(target.path(Property::BaseColor.spec().path));
                let pointer = target.path(color_slot(workspace.scene(), material.unwrap_or(made).index()).spec().path);
                let first = first.chain([white]).filter(|_| material.is_none());
                Operation::new("Set a texture of", first.chain([Edit::UseImage(pointer, ImageId::at(index))]))
            }
            _ => workspace.assign_to_slot(slot, Some(MaterialId::at(index))),
        };
        self.submit(Task::Step(operation));
    }

    pub(crate) fn load_image(&mut self, path: PathBuf, slots: Vec<Pointer>) {
        self.requests.push(Request::LoadImage { path, slots, document: self.document.identity });
    }

    pub fn finish_image(&mut self, document: u64, slots: Vec<Pointer>, image: Result<ImageFile, FileError>) {
        match image {
            Ok(image) if document == self.document.identity => {
                let edits = slots.into_iter().map(|slot| Edit::SetTexture(slot, image.clone()));
                self.apply([Action::Edit(Operation::new("Set a texture of", edits))]);
            }
            Ok(_) => {}
            Err(error) => self.notify(Level::Error, error),
        }
    }

    /// While the inspector shows a material or an image, the usual keys are for that.
    pub(crate) fn aimed(&self, command: Command) -> Command {
        match command {
            _ if self.workspace().focused_item().is_none() => command,
            Command::Rename => Command::RenameItem,
            Command::Duplicate => Command::DuplicateMaterial,
            Command::Delete => Command::DeleteItem,
            _ => command,
        }
    }

    /// The commands on the shown material, image or variant.
    pub(crate) fn run_on_materials(&mut self, command: Command) {
        let (workspace, variant) = (self.workspace(), self.stage().scene.variant);
        match (command, workspace.shown_item(), variant) {
            (Command::DeleteVariant, _, Some(variant)) => {
                self.submit(Task::Step(Operation::new("Delete", [Edit::DeleteVariant(variant)])))
            }
            (Command::DuplicateMaterial, Some((_, index)), _) => {
                let (add, made) = workspace.add_material(Some(MaterialId::at(index)));
                self.submit(Task::Step(Operation::new("Duplicate a material", [add])));
                self.material_action(MaterialAction::Focus(Focus::Item((Owner::Material, made.index()))));
            }
            (Command::DeleteItem, Some((owner, index)), _) => {
                let edit = if owner == Owner::Image {
                    Edit::DeleteImage(ImageId::at(index))
                } else {
                    Edit::DeleteMaterial(MaterialId::at(index))
                };
                self.submit(Task::Step(Operation::new("Delete", [edit])));
                // A second press of Delete must not take the nodes that were selected before.
                if matches!(self.focus, Focus::Item(_)) {
                    self.select(Selection::default(), Combine::Replace);
                }
            }
            (Command::SelectUsers, Some(item), _) => match workspace.users_of(item) {
                users if users.is_empty() => self.notify(
                    Level::Info,
                    format!("No node of this scene uses {}", self.scene().item_label(item.0, item.1)),
                ),
                users => self.select(Selection::of_nodes(users), Combine::Replace),
            },
            _ => {}
        }
    }
}
