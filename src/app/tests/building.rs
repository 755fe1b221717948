//! The library, the dialogs that arrange, and the inspector's fields for laying out.

use super::*;
use crate::editor::{Action, CameraAction, Level, Thumbnail};
use crate::formats::tests::{Folder, kit};

impl Window {
    /// An empty scene from high up, with the kit as its library and a grid of one.
    fn with_kit(folder: &Folder) -> Self {
        kit(folder);
        let mut window = Self::launch(Vec::new(), folders(&folder.path(".home")));
        window.key(CTRL, Key::N);
        window.harness.state_mut().editor.apply([Action::Camera(CameraAction::SetEye(DVec3::new(1.0, 9.0, 6.0)))]);
        window.tap(Key::A);
        window.press("Choose a folder…");
        window.enter(folder.path(""));
        window.fill("Grid step", "1");
        window.wait_for_thumbnails();
        window
    }

    fn wait_for_thumbnails(&mut self) {
        let is_there =
            |model: &crate::editor::ListedModel| matches!(model.thumbnail, Thumbnail::Ready(_) | Thumbnail::Failed(_));
        while !matches!(&self.editor().library.listing, Some(Ok(listing)) if listing.models.iter().all(is_there)) {
            self.settle();
        }
        self.settle();
    }

    fn origin_of(&self, name: &str) -> [f64; 3] {
        self.editor().scene().world_from_local(self.editor().scene().find(name).unwrap()).translation.to_array()
    }

    fn size_of_selection(&self) -> [f32; 3] {
        self.editor().workspace().selection_extent().size().as_vec3().to_array()
    }

    fn names(&self) -> Vec<&str> {
        self.editor().scene().roots().iter().map(|&root| self.editor().scene().name(root)).collect()
    }

    fn point_at(&mut self, point: DVec3) {
        self.harness.event(Event::PointerMoved(self.place_of(point)));
        self.settle();
    }
}

#[test]
fn a_ghost_is_no_edit_and_a_stamp_stands_on_the_grid_and_on_what_is_there() {
    let folder = Folder::new();
    let mut window = Window::with_kit(&folder);
    let eye = window.editor().rig.view.eye;
    window.press("Part road.gltf");
    window.point_at(DVec3::new(1.2, 0.0, -0.3));
    assert_eq!(window.editor().tools.ghost().unwrap().stage.instances.len(), 1);
    assert!(!window.editor().document.has_unsaved_work() && window.editor().stage().instances.len() == 0);
    window.tap(Key::Y);
    window.point_at(DVec3::new(-2.2, 0.0, 0.9));
    assert!(window.editor().tools.ghost().unwrap().bounds.foot(DVec3::Y).abs_diff_eq(DVec3::new(-2.0, 0.0, 1.0), 1e-9));
    window.click(DVec3::new(1.2, 0.0, -0.3));
    window.press("Part house.gltf");
    window.click(DVec3::new(1.3, 0.04, 0.15));
    // On a wall, it goes beside that.
    window.click(DVec3::new(1.0, 0.25, 0.34));
    window.tap(Key::Escape);
    window.click(DVec3::new(-2.0, 0.0, 0.0));
    assert_eq!(window.names(), ["road", "house", "house.001"]);
    assert_eq!(
        ["road", "house", "house.001"].map(|name| window.origin_of(name)),
        [[1.0, 0.0, 0.0], [1.0, 0.04, 0.0], [1.0, 0.0, 1.0]]
    );
    assert!(window.node("road").transform.matrix().z_axis.abs_diff_eq(DVec3::X, 1e-12));
    assert_eq!((window.editor().rig.view.eye, window.editor().scene().materials.len()), (eye, 1));
}

#[test]
fn a_part_is_dragged_in_once_and_replaces_the_selection() {
    let folder = Folder::new();
    let mut window = Window::with_kit(&folder);
    let tile = window.harness.get_by_label("Part tree.gltf").rect().center();
    window.drag(tile, window.place_of(DVec3::new(-2.2, 0.0, 1.1)));
    assert!(window.origin_of("tree") == [-2.0, 0.0, 1.0] && window.editor().tools.stamp.is_none());
    window.drag(tile, egui::pos2(1150.0, 700.0));
    assert!(window.names() == ["tree"] && window.editor().tools.stamp.is_none());

    window.command("Add: Sun");
    let [sun, tree] = ["Sun", "tree"].map(|name| window.editor().scene().find(name).unwrap());
    let (attach, select) = (crate::editor::operations::reparent(vec![sun], Some(tree)), crate::pick::Combine::Replace);
    window.harness.state_mut().editor.apply([Action::Edit(attach), Action::SelectNodes(vec![tree], select)]);
    window.harness.get_by_label("Part house.gltf").click_secondary();
    window.settle();
    window.press("Replace the selection by this");
    assert!(window.names() == ["house"] && window.origin_of("house") == [-2.0, 0.0, 1.0]);
    assert_eq!(window.node("house").children, [sun]);
}

#[test]
fn a_part_stands_upright_where_it_is_put_whatever_its_origin_and_its_format_s_up() {
    let folder = Folder::new();
    let corners = "vertex 50 20 7\nvertex 51 20 7\nvertex 50.5 20.5 10";
    folder.write("fin.stl", format!("solid a\nfacet normal 0 0 0\nouter loop\n{corners}\nendloop\nendfacet\nendsolid"));
    let mut window = Window::with_kit(&folder);
    window.press("Part fin.stl");
    window.click(DVec3::new(2.0, 0.0, 1.0));
    let foot = |window: &Window| window.editor().workspace().selection_extent().foot(DVec3::Y);
    assert!(
        window.size_of_selection() == [1.0, 3.0, 0.5] && foot(&window).abs_diff_eq(DVec3::new(2.0, 0.0, 1.0), 1e-9)
    );
    window.click(DVec3::new(2.3, 0.0, 1.35));
    assert!(window.names() == ["fin"] && window.shows("fin is there already"));
    window.press("Part road.gltf");
    window.command("replace by the part");
    assert!(window.names() == ["road"] && foot(&window).abs_diff_eq(DVec3::new(2.0, 0.0, 1.0), 0.04));
}

#[test]
fn the_library_is_searched_remembered_and_says_what_it_cannot_read() {
    let folder = Folder::new();
    folder.write("more/broken.obj", "v 0 0 0\nf 1 2 3");
    let mut window = Window::with_kit(&folder);
    window.fill("Search parts", "MORE");
    assert!(!window.shows("Part road.gltf"));
    window.press("Part more/broken.obj");
    assert!(window.shows("broken.obj: line 2") && window.editor().tools.stamp.is_none());
    window.harness.state_mut().settings.finish();
    drop(window);

    // A kept thumbnail is used as long as its model has the same date.
    let date = folder.path("road.gltf").metadata().unwrap().modified().unwrap();
    for name in ["road.gltf", "tree.gltf"] {
        folder.write(name, "{");
    }
    for (name, date) in [("road.gltf", date), ("tree.gltf", std::time::UNIX_EPOCH)] {
        std::fs::File::options().write(true).open(folder.path(name)).unwrap().set_modified(date).unwrap();
    }
    let mut window = Window::launch(Vec::new(), folders(&folder.path(".home")));
    window.tap(Key::A);
    window.wait_for_thumbnails();
    let Some(Ok(listing)) = &window.editor().library.listing else { panic!() };
    let is_red = |pixel: &image::Rgba<u8>| pixel[3] == 255 && pixel[0] / 2 > pixel[1];
    let reds = listing.models.iter().map(|model| match &model.thumbnail {
        Thumbnail::Ready(picture) => (&*model.name, Some(picture.pixels().any(is_red))),
        _ => (&*model.name, None),
    });
    assert!(reds.eq([("house", Some(true)), ("road", Some(false)), ("tree", None), ("broken", None)]));
}

#[test]
fn an_import_leaves_the_camera_alone() {
    let (folder, mut window) = (Folder::new(), Window::demo());
    folder.write("far.obj", "v 900 0 0\nv 901 0 0\nv 900 1 0\nf 1 2 3");
    let before = window.editor().rig.view;
    window.key(CTRL, Key::I);
    window.enter(folder.path("far.obj"));
    assert!(window.editor().rig.view.is_aimed_like(&before) && window.shows("imported out of view"));
}

#[test]
fn an_array_shows_while_its_dialog_is_open_and_is_one_step_or_none() {
    let mut window = Window::demo();
    window.press("Crate");
    let nodes = |window: &Window| window.editor().scene().all_nodes().count();
    let before = nodes(&window);
    window.command("array line");
    window.fill("Count", "2*3");
    assert_eq!((nodes(&window), window.editor().document.history().len()), (before + 5, 0));
    let (eye, middle) = (window.editor().rig.view.eye, window.harness.get_by_label("Viewport").rect().center());
    window.drag(middle, middle + vec2(60.0, 0.0));
    window.drag(middle, middle);
    assert!(window.editor().rig.view.eye != eye && window.editor().document.is_previewing());
    window.tap(Key::Escape);
    assert_eq!(nodes(&window), before);
    window.command("circular");
    window.fill("Count", "4");
    window.fill("Around X", "0");
    window.fill("Around Z", "0");
    window.tap(Key::Enter);
    let ([x, y, z], opposite) = (window.origin_of("Crate"), DVec3::from(window.origin_of("Crate.002")));
    assert!(opposite.abs_diff_eq(DVec3::new(-x, y, -z), 1e-9) && window.editor().dialog.is_none());
    assert_eq!((nodes(&window), window.editor().document.history().len()), (before + 3, 1));
}

#[test]
fn sizes_are_typed_fitted_and_converted() {
    let mut window = Window::demo();
    window.key(CTRL, Key::N);
    window.command("Add: Cube");
    window.fill("Size X", "4");
    assert_eq!(window.size_of_selection(), [4.0, 2.0, 2.0]);
    window.press("Uniform");
    window.fill("Scale Y", "2");
    assert_eq!(window.size_of_selection(), [8.0, 4.0, 4.0]);
    window.command("fit to a size");
    window.enter("1");
    assert_eq!(window.size_of_selection(), [1.0, 0.5, 0.5]);
    window.fill("Position Y", "3");
    window.command("convert units");
    window.press("mm");
    window.press("Y becomes Z");
    window.press("Convert");
    assert_eq!((window.origin_of("Cube"), window.size_of_selection()), ([0.0, 0.0, 3000.0], [1000.0, 500.0, 500.0]));
    assert_eq!(window.editor().rig.up, DVec3::Z);
    window.key(CTRL, Key::Z);
    assert!(window.editor().rig.up == DVec3::Y && window.editor().rig.view.distance() < 10.0);

    // A lone node's size lies along its own axes.
    window.press("Uniform");
    window.fill("Rotation Y", "30");
    window.fill("Size X", "3");
    assert!(window.node("Cube").transform.parts().2.abs_diff_eq(DVec3::new(1.5, 0.25, 0.25), 1e-9));
    assert!(!window.node("Cube").transform.is_sheared());
}

#[test]
fn world_values_and_a_vertex_s_place_can_be_typed() {
    let mut window = Window::demo();
    window.press("Models");
    for (field, typed) in [("Rotation Y", "90"), ("Scale X", "2"), ("Scale Y", "2"), ("Scale Z", "2")] {
        window.fill(field, typed);
    }
    window.harness.state_mut().editor.apply([Action::GoTo(crate::editor::GoTo::Node("Crate".into()))]);
    window.press("World");
    let [_, y, z] = window.origin_of("Crate");
    for (field, typed) in
        [("Position X", "7"), ("Rotation Y", "0"), ("Scale X", "1"), ("Scale Y", "1"), ("Scale Z", "1")]
    {
        window.fill(field, typed);
    }
    let world = window.editor().scene().world_from_local(window.editor().scene().find("Crate").unwrap());
    assert!(world.abs_diff_eq(glam::DAffine3::from_translation(DVec3::new(7.0, y, z)), 1e-6), "{world}");

    window.tap(Key::F);
    window.tap(Key::Num4);
    window.click(window.middle_of("Crate"));
    window.fill("Place Y", "10/2");
    assert!((window.editor().workspace().selection_extent().center().y - 5.0).abs() < 1e-6);
}

#[test]
fn a_field_says_what_it_cannot_read_and_shows_a_residue_as_zero() {
    let mut window = Window::demo();
    window.press("Crate");
    window.fill("Position X", "12 cm");
    assert!(window.shows("Position X stays as it was") && !window.editor().document.has_unsaved_work());
    window.fill("Position X", "0.000000477");
    let field = window.harness.get_by_label("Position X");
    assert_eq!(egui_kittest::kittest::NodeT::accesskit_node(&field).value().as_deref(), Some("0"));
    assert!(window.editor().notices.iter().all(|notice| notice.level == Level::Info));
}

#[test]
fn rows_are_renamed_together_and_reordered_by_dragging() {
    let mut window = Window::demo();
    window.key(CTRL, Key::N);
    for shape in ["Cube", "Cone", "Torus"] {
        window.command(&format!("Add: {shape}"));
    }
    window.key(CTRL, Key::A);
    window.tap(Key::F2);
    window.enter("# old *");
    window.tap(Key::F2);
    window.press("Find and replace");
    window.fill("Find", " old");
    assert_eq!(window.names(), ["1 Cube", "2 Cone", "3 Torus"]);
    window.key(CTRL | Modifiers::SHIFT, Key::A);
    let row = |window: &Window, name| window.harness.get_by_label(name).rect();
    window.drag(row(&window, "3 Torus").center(), row(&window, "1 Cube").center_top() + vec2(0.0, 2.0));
    assert_eq!(window.names(), ["3 Torus", "1 Cube", "2 Cone"]);
}

#[test]
fn arrow_keys_nudge_only_with_the_pointer_in_the_viewport() {
    let mut window = Window::demo();
    window.click(window.middle_of("Crate"));
    let before = window.origin_of("Crate");
    window.tap(Key::ArrowUp);
    assert!(window.origin_of("Crate")[2] < before[2] && window.selected() == ["Crate"]);
    window.harness.event(Event::PointerMoved(egui::pos2(100.0, 100.0)));
    window.settle();
    window.tap(Key::ArrowUp);
    assert!(window.selected() != ["Crate"] && window.editor().document.history().len() == 1);
}

#[test]
fn a_click_goes_to_the_one_of_four_views_that_it_is_in() {
    let mut window = Window::demo();
    window.command("quad");
    let whole = window.harness.get_by_label("Viewport").rect();
    for (share, direction) in [([0.25, 0.3], DVec3::NEG_Y), ([0.25, 0.75], DVec3::NEG_Z), ([0.75, 0.75], DVec3::NEG_X)]
    {
        window.drag(whole.lerp_inside(share), whole.lerp_inside(share));
        let record = &window.editor().log.current().unwrap().record;
        assert!(record.ray.direction.abs_diff_eq(direction, 1e-12), "{share:?}");
        assert!((record.pixel.unwrap().x / f64::from(record.view.unwrap().size[0]) - 0.5).abs() < 0.02);
    }
}
