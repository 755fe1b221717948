//! Five whole jobs, done as a user does them.

use super::*;
use crate::{Document, Edit, Ray, Reason, Rules, Shape};

fn save_shapes(path: &Path, shapes: &[(Shape, &str, [f64; 3])]) {
    let mut document = Document::default();
    for &(shape, name, at) in shapes {
        document.apply(&Edit::Add(shape, name.into())).unwrap();
        document.apply(&Edit::Translate(document.find(name).unwrap(), at.into())).unwrap();
    }
    document.save(path).unwrap();
}

fn json_and_binary(glb: &[u8]) -> (serde_json::Value, &[u8]) {
    let (json, rest) = glb[20..].split_at(u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize);
    (serde_json::from_slice(json).unwrap(), rest)
}

#[test]
fn fix_one_part_of_a_shipped_glb() {
    let (_folder, path) = demo_file();
    let mut window = Window::open(&path);
    let corner_of = |window: &Window, name: &str, vertex| {
        window.editor().stage().instance(window.editor().scene().find(name).unwrap(), None).unwrap().vertex(vertex)
    };
    for _ in 0..2 {
        window.click(window.middle_of("Triangle") + DVec3::Y * 0.3);
    }
    assert_eq!(window.selected(), ["Square"]);
    window.tap(Key::W);
    window.command("snap to vertex");
    let (grabbed, goal) = (window.editor().tools.active().pivot().unwrap(), corner_of(&window, "Concave star", 0));
    window.drag(window.place_of(grabbed), window.place_of(goal) + vec2(0.0, 10.0));
    assert!((0..4).any(|vertex| corner_of(&window, "Square", vertex).distance(goal) < 1e-9));
    window.tap(Key::F2);
    window.harness.event(Event::Text("Kite".into()));
    window.tap(Key::Enter);
    window.key(CTRL, Key::S);
    let saved = std::fs::read(&path).unwrap();
    let ((mut expected, old_binary), (json, binary)) =
        (json_and_binary(crate::editor::DEMO_SCENE), json_and_binary(&saved));
    (expected["nodes"][2]["name"], expected["nodes"][2]["translation"]) =
        ("Kite".into(), serde_json::json!(window.node("Kite").transform.parts().0));
    assert!(json == expected && binary == old_binary);
}

#[test]
fn debug_a_games_ray() {
    let (_folder, path) = demo_file();
    let mut window = Window::open(&path);
    window.press("Lock Square");
    window.key(CTRL, Key::S);
    window.key(CTRL, Key::R);
    window.enter("Origin: (-1.6, 1.0, 6.0), Dir: (0.0, 0.0, -1.0)");
    assert!(window.shows("Square: the node is locked") && window.shows("5 HITS, 1 SKIPPED"));
    window.press("Copy command");
    let words = shlex::split(&window.copied).unwrap();
    assert_eq!(words[3..], ["--ray", "-1.6,1,6,0,0,-1", "--mode", "object", "--all"]);
    let rules = Rules { mode: crate::Mode::Object, all: true, ..Rules::default() };
    let again = Document::open(&words[2])
        .unwrap()
        .pick_ray(Ray::new(DVec3::new(-1.6, 1.0, 6.0), DVec3::NEG_Z).unwrap(), &rules);
    assert_eq!((&again, again.skipped[0].reason), (&window.editor().log.current().unwrap().record, Reason::Locked));
}

#[test]
fn check_a_part_for_printing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("part.stl");
    save_shapes(&path, &[(Shape::Cube, "block", [0.0; 3]), (Shape::Torus, "ring", [4.0, 0.0, 0.0])]);
    let mut window = Window::open(&path);
    let top = DVec3::new(-0.3, -0.4, 1.0);
    let front_of_last = |window: &Window| window.editor().log.current().unwrap().hit().unwrap().front;
    window.fill("Near", &(window.editor().rig.view.camera().depth(top) + 0.1).to_string());
    window.click(top);
    assert_eq!(front_of_last(&window), Some(false));
    window.press("Fit to scene");
    window.press("Z");
    window.click(top * DVec3::new(1.0, 1.0, 0.0));
    assert_eq!(front_of_last(&window), Some(false));
    window.press("Off");
    window.tap(Key::M);
    window.press("Thickness");
    window.click(top);
    assert!(window.shows("Thickness: 2"));
    window.tap(Key::Q);
    window.click(top + DVec3::X * 0.5);
    let whole = window.editor().stage().triangle_count;
    for key in [Key::L, Key::Delete] {
        window.tap(key);
    }
    assert_eq!(window.editor().stage().triangle_count, whole - 12);
    window.key(CTRL, Key::Z);
    window.key(CTRL | Modifiers::SHIFT, Key::S);
    window.enter("checked.stl");
    assert!(window.shows("measurements"));
    window.press("Save anyway");
    let corners_in = |path: &Path| {
        std::fs::read(path).unwrap()[84..].chunks(50).map(|facet| facet[12..48].to_vec()).collect::<Vec<_>>()
    };
    assert!(corners_in(&folder.path().join("checked.stl")) == corners_in(&path));
}

#[test]
fn collect_landmarks_on_a_scan() {
    let folder = tempfile::tempdir().unwrap();
    save_shapes(&folder.path().join("scan.ply"), &[(Shape::Sphere, "scan", [500_000.0, 20.0, 0.0])]);
    let mut window = Window::open(&folder.path().join("scan.ply"));
    window.tap(Key::Num4);
    for row in 1..=5 {
        window.click(window.middle_of("scan") + DVec3::new(f64::from(row) * 0.2 - 0.6, 0.4, 0.0));
        window.press(&format!("Open row {row}"));
        window.fill("Row name", &format!("landmark {row}"));
        window.press("Pin");
    }
    window.press("Export the hit log…");
    window.enter("landmarks.csv");
    window.key(CTRL | Modifiers::SHIFT, Key::S);
    window.enter("scan.glb");
    let table = std::fs::read_to_string(folder.path().join("landmarks.csv")).unwrap();
    assert!(table.lines().count() == 6 && table.ends_with(",vertex,landmark 5,\n"));

    let mut window = Window::open(&folder.path().join("scan.glb"));
    window.press("scan");
    window.fill("Position Y", "-70");
    let (instance, world) =
        (&window.editor().stage().instances[0], window.editor().scene().world_from_local(NodeId(0)));
    let is_on_a_vertex = |point| {
        instance
            .mesh()
            .drawn_vertices()
            .any(|vertex| instance.vertex(vertex).distance(world.transform_point3(point)) < 1e-6)
    };
    assert!(
        instance.bounds.max.y < 0.0
            && window.node("scan").markers.iter().filter(|marker| is_on_a_vertex(marker.point)).count() == 5
    );
    window.press("Export all…");
    window.enter("moved.csv");
    let table = std::fs::read_to_string(folder.path().join("moved.csv")).unwrap();
    let last: Vec<_> = table.lines().last().unwrap().split(',').collect();
    assert!(
        last[..3] == ["landmark 5", "0", "scan"] && (last[4].parse::<f64>().unwrap() + 50.0).abs() < 1.0,
        "{table}"
    );
}

#[test]
fn teach_picking() {
    let mut window = Window::demo();
    window.tap(Key::Num5);
    window.click(window.middle_of("Ring"));
    window.press("Open row 1");
    assert!(window.selected() == ["Ring"] && window.shows("Sphere mode takes Ring"));
    window.tap(Key::Num2);
    let spot = window.middle_of("Triangle") + DVec3::Y * 0.3;
    let hits_at_spot = |window: &mut Window| {
        window.click(spot);
        let record = &window.editor().log.current().unwrap().record;
        (record.hits.len(), record.skipped.iter().filter(|skip| skip.reason == Reason::Far).count())
    };
    let (all, _) = hits_at_spot(&mut window);
    let [near, far] = ["Near handle", "Far handle"].map(|label| window.harness.get_by_label(label).rect().center());
    window.drag(far, near.lerp(far, 0.62));
    let (left, cut) = hits_at_spot(&mut window);
    assert!(left > 0 && cut > 0 && left + cut == all, "{left} and {cut} of {all}");
}
