//! Slots, the material editor, the Materials tab, the UV view and the size sheet.

use std::sync::Arc;

use super::*;
use crate::formats::tests::{Folder, case, png};
use crate::scene::{MapKind, Owner};

/// Two quads of one mesh, at x = -1 with Oak, whose colour is the 2 by 1 image Grain, and at x = 1 with Steel.
fn table() -> (Folder, Window) {
    let folder = Folder::new();
    let corners = "v -2 -1 0\nv 0 -1 0\nv 0 1 0\nv -2 1 0\nv 2 -1 0\nv 2 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
    let faces = "usemtl Oak\nf 1/1 2/2 3/3 4/4\nusemtl Steel\nf 2/1 5/2 6/3 3/4\n";
    folder.write("table.obj", format!("mtllib table.mtl\no Table\n{corners}{faces}"));
    folder.write("table.mtl", "newmtl Oak\nKd 1 1 1\nmap_Kd Grain.png\nnewmtl Steel\nKd 0.5 0.5 0.5\n");
    let grain = image::RgbaImage::from_fn(2, 1, |x, _| image::Rgba([200 * x as u8, 100, 50, 255]));
    grain.save(folder.path("Grain.png")).unwrap();
    let window = Window::open(&folder.path("table.obj"));
    (folder, window)
}

const OAK: DVec3 = DVec3::new(-0.5, 0.2, 0.0);
const STEEL: DVec3 = DVec3::new(1.0, 0.2, 0.0);

impl Window {
    /// The names of the table's materials, in the shown variant.
    fn slots(&self) -> [&str; 2] {
        let (workspace, scene) = (self.editor().workspace(), self.editor().scene());
        let material = |slot| scene.material(workspace.material_in_slot(scene.find("Table").unwrap(), slot));
        [0, 1].map(|slot| material(slot).map_or("", |material| material.name()))
    }

    fn image_of(&self, material: usize) -> Option<[u32; 2]> {
        self.editor().scene().materials[material].map(MapKind::BaseColor).map(|map| map.image.size())
    }

    fn drag_tile(&mut self, tile: &str, to: DVec3) {
        self.drag(self.harness.get_by_label(tile).rect().center(), self.place_of(to));
    }

    fn drop_file(&mut self, path: PathBuf) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.settle();
    }
}

#[test]
fn the_slot_that_was_clicked_is_the_one_that_is_edited_and_assigned() {
    let (_folder, mut window) = table();
    window.click(STEEL);
    window.fill("Base colour hex", "#ff8000");
    let color = window.editor().document.get("/materials/Steel/pbrMetallicRoughness/baseColorFactor").unwrap();
    assert!(color[0] == 1.0 && (color[1].as_f64().unwrap() - 0.2159).abs() < 1e-3 && color[2] == 0.0, "{color}");
    window.press("New material");
    assert_eq!(window.slots(), ["Oak", "Steel 2"]);
    window.press("Slot 0: Oak");
    window.press("Assigned material");
    window.press("None");
    assert_eq!((window.slots(), window.editor().document.history().done()), (["", "Steel 2"], 3));
}

#[test]
fn a_texture_is_dropped_extracted_and_cleared_and_a_damaged_one_changes_nothing() {
    let (folder, mut window) = table();
    folder.write("moss.png", png([0, 90, 0, 255]));
    folder.write("torn.png", &png([0; 4])[..40]);
    window.click(OAK);
    window.drop_file(folder.path("torn.png"));
    window.tap(Key::Enter);
    assert!(window.shows("torn.png: this is no image") && window.image_of(0) == Some([2, 1]));
    window.drop_file(folder.path("moss.png"));
    window.tap(Key::Enter);
    assert_eq!(window.image_of(0), Some([1, 1]));
    window.press("Colour map menu");
    window.press("Extract…");
    window.enter("copy.png");
    assert_eq!(folder.read("copy.png"), folder.read("moss.png"));
    window.press("Colour map menu");
    window.press("Clear");
    assert_eq!(window.image_of(0), None);
}

#[test]
fn tiles_are_dragged_onto_surfaces_and_take_the_usual_keys() {
    let (_folder, mut window) = table();
    window.key(Modifiers::ALT, Key::M);
    window.drag_tile("Image Grain.png", STEEL);
    assert_eq!(window.image_of(1), Some([2, 1]));
    window.drag_tile("Material Steel", OAK);
    assert_eq!(window.slots(), ["Steel"; 2]);
    window.press("Material Steel");
    window.tap(Key::F2);
    window.enter("Iron");
    window.press("Select its users");
    assert_eq!((window.slots(), window.selected()), (["Iron"; 2], vec!["Table"]));
    window.press("Material Oak");
    window.key(CTRL, Key::D);
    assert!(window.shows("Material Oak 2"));
    window.tap(Key::Delete);
    window.tap(Key::Delete);
    assert_eq!((window.editor().scene().live(Owner::Material).count(), window.slots()), (2, ["Iron"; 2]));
}

#[test]
fn an_assignment_goes_to_the_shown_variant() {
    let (_folder, mut window) = table();
    window.click(STEEL);
    window.command("add a variant");
    window.enter("Rustic");
    window.press("New material");
    assert_eq!(window.slots(), ["Oak", "Steel 2"]);
    window.command("rename the variant");
    window.enter("Plain");
    assert_eq!(window.editor().document.variants().collect::<Vec<_>>(), ["Plain"]);
    window.command("delete the variant");
    assert_eq!(window.slots(), ["Oak", "Steel"]);
}

#[test]
fn the_uv_view_tells_the_texel_under_the_hit() {
    let (_folder, mut window) = table();
    window.key(Modifiers::SHIFT, Key::V);
    window.click(OAK);
    assert!(window.shows("1, 0 of 2 × 1") && window.shows("#C86432"));
    window.click(OAK - DVec3::X);
    assert!(window.shows("0, 0 of 2 × 1") && window.shows("#006432"));
}

#[test]
fn a_step_tells_the_bytes_before_and_after() {
    let mut window = Window::open(&case("wasteful.gltf"));
    let size = |window: &Window| window.editor().footprint().unwrap().0.as_ref().unwrap().bytes;
    window.key(Modifiers::SHIFT, Key::Z);
    let before = size(&window);
    window.press("Merge duplicates");
    let outcome = [before, size(&window)].map(crate::editor::words::bytes).join(" to ");
    assert!(size(&window) < before && window.shows(&outcome));
    window.key(CTRL, Key::Z);
    assert!(size(&window) == before && !window.shows(&outcome));
}
