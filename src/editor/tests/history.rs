use fastrand::Rng;

use super::*;
use crate::formats::{self, OpenOptions, Progress};
use crate::geom::{Ray, Sphere};
use crate::pick::tests::{random_scene, random_vector};
use crate::pick::{self, Rules};
use crate::scene::{Edit, MaterialId};

fn random_edit(editor: &mut Editor, random: &mut Rng) {
    let nodes: Vec<_> = editor.scene().all_nodes().map(|(id, _)| id).collect();
    let Some((node, other)) = random.choice(&nodes).copied().zip(random.choice(&nodes).copied()) else {
        return editor.commands(&[Command::Add(Shape::Cone)]);
    };
    let vector = random_vector(random);
    if random.usize(..3) == 0 {
        let count = editor.stage().instance(node, None).map_or(0, |instance| instance.mesh().polygon_count() as u32);
        editor.select(
            Selection::of_polygons([(
                node,
                (0..count).filter(|_| random.usize(..3) == 0).map(crate::PolygonId).collect(),
            )]),
            Combine::Replace,
        );
    } else {
        editor.select(Selection::of_nodes(vec![node]), Combine::Replace);
    }
    let edit = [
        Edit::Translate(node, vector),
        Edit::Rotate(node, vector * 90.0),
        Edit::Scale(node, vector + vector.signum() * 0.5),
    ];
    let changes = [
        operations::rename(node, format!("renamed {}", random.u8(..))),
        operations::reparent(vec![node], Some(other)),
        set(
            Owner::Node,
            node.index(),
            "extras/raypick/sphere",
            serde_json::json!(Sphere { center: vector, radius: 1.0 }),
        ),
        editor.workspace().assign_material(MaterialId(1)),
        editor.workspace().assign_new_material(None),
        operations::extrude(editor.workspace(), 0.3),
    ];
    use Command::*;
    let commands = [
        Duplicate,
        Delete,
        Group,
        Unparent,
        Flip,
        Separate,
        Hide,
        ShowAll,
        Lock,
        UnlockAll,
        Copy,
        Paste,
        Add(Shape::Cylinder),
        AddCamera,
        Undo,
    ];
    match random.usize(..3) {
        0 => editor.apply([Action::Edit(Operation::new("Place", [edit[random.usize(..3)].clone()]))]),
        1 => editor.apply(changes.into_iter().nth(random.usize(..6)).map(Action::Edit)),
        _ => editor.commands(&[commands[random.usize(..commands.len())]]),
    }
}

/// The node, the polygon, and whether its front was met.
type Surface = (NodeId, Option<crate::PolygonId>, Option<bool>);

/// For many rays, each hit's node, polygon and side, and its distance. `number` renumbers the nodes.
fn picks(stage: &Stage, number: impl Fn(NodeId) -> NodeId) -> Vec<(Surface, f64)> {
    let (random, mut all) = (&mut Rng::with_seed(0), Vec::new());
    for index in 0..60 {
        let origin = random_vector(random).normalize() * 12.0;
        let rules =
            Rules { mode: if index % 6 == 0 { Mode::Sphere } else { Mode::Polygon }, all: true, ..Rules::default() };
        let hits = pick::cast_ray(stage, Ray::new(origin, random_vector(random) * 2.0 - origin).unwrap(), &rules).hits;
        let mut hits: Vec<_> =
            hits.into_iter().map(|hit| ((number(hit.node), hit.polygon, hit.front), hit.distance)).collect();
        // Copies that lie on each other may swap by rounding.
        hits.sort_by_key(|hit| hit.0);
        all.extend(hits);
    }
    all
}

#[test]
fn random_edits_undo_exactly_and_survive_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let open = |path: &std::path::Path| formats::open(path, OpenOptions::default(), &Progress::default()).unwrap();
    for seed in 0..16 {
        let random = &mut Rng::with_seed(seed);
        let [first, second] = ["first", "second"]
            .map(|name| folder.path().join(format!("{name}{seed}.{}", if seed % 4 < 2 { "glb" } else { "gltf" })));
        let mut start = Scene::from(random_scene(random));
        // Half the runs patch an opened file, and half write a new one.
        formats::save(&start, &first, &Progress::default()).unwrap();
        if seed % 2 == 0 {
            start = open(&first).scene;
        }
        let mut editor = editor_of(start.clone());
        let picks_at_start = picks(editor.stage(), |node| node);
        for _ in 0..40 {
            random_edit(&mut editor, random);
        }
        assert!(editor.document.history().done() > 10);

        let saved = formats::save(editor.scene(), &second, &Progress::default()).unwrap();
        let reopened = open(&second);
        assert_eq!(reopened.warnings, [""; 0]);
        let (before, after) = (
            picks(editor.stage(), |node| saved.numbers[node.index()].unwrap()),
            picks(&Stage::new(reopened.scene), |node| node),
        );
        assert!(
            before.len() == after.len()
                && before.iter().zip(&after).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 1e-4),
            "seed {seed}"
        );

        let (edited, steps) = (editor.scene().clone(), editor.document.history().done());
        for _ in 0..steps {
            editor.commands(&[Command::Undo]);
        }
        assert!(
            editor.scene().same_content(&start) && picks(editor.stage(), |node| node) == picks_at_start,
            "seed {seed}"
        );
        formats::save(editor.scene(), &first.with_file_name("undone.glb"), &Progress::default()).unwrap();
        assert!(
            seed % 4 != 0
                || std::fs::read(first.with_file_name("undone.glb")).unwrap() == std::fs::read(&first).unwrap()
        );
        editor.apply([Action::JumpInHistory(steps)]);
        assert!(editor.scene().same_content(&edited));
    }
}
