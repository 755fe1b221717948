//! What the window's edits do to a saved glTF file, and to the parts of it that they weren't aimed at.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::facets::{Facets, File};
use super::*;
use crate::formats::tests::{Folder, assert_says, workshop};
use crate::formats::{self, Progress};
use crate::scene::{MaterialId, PolygonId};

/// The workshop with variants, pointers, things that nothing uses, and unknown extensions. With `names_a_node`, one of
/// those holds an index.
fn crowded_workshop(names_a_node: bool) -> Value {
    let mut json = workshop();
    let variants = |day, night| {
        let mappings = json!([{"material": day, "variants": [0]}, {"material": night, "variants": [1]}]);
        json!({"KHR_materials_variants": {"mappings": mappings}})
    };
    json["meshes"][0]["primitives"][0]["extensions"] = variants(0, 2);
    json["meshes"][1]["primitives"][0]["extensions"] = variants(1, 2);
    json["meshes"][1]["extras"] = json!({"sewn": true});
    json["extensions"]["KHR_materials_variants"] = json!({"variants": [{"name": "Day"}, {"name": "Night"}]});
    json["materials"][1]["extensions"] = json!({"ACME_weave": {"kind": "twill"}});
    json["materials"].as_array_mut().unwrap().extend([json!({"name": "Glow"}), json!({"name": "Spare"})]);
    for material in json["materials"].as_array_mut().unwrap() {
        material["extras"] = json!({"shop": 4});
        material["pbrMetallicRoughness"]["metallicFactor"] = 0.5.into();
    }
    let pointing = |pointer| {
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        json!({"sampler": 0, "target": target})
    };
    let channels = ["/materials/2/emissiveFactor", "/nodes/4/scale"].map(pointing);
    let pulse = json!({"name": "Pulse", "channels": channels, "samplers": [{"input": 13, "output": 17}]});
    json["animations"].as_array_mut().unwrap().push(pulse);
    json["nodes"][5]["extensions"]["ACME_label"] = json!({"text": "key light"});
    json["extensions"]["ACME_rig"] = if names_a_node { json!({"node": 5.0}) } else { json!({"style": "loose"}) };
    json["extras"] = json!({"order": 66});
    json
}

struct Work {
    editor: Editor,
    folder: Folder,
    /// All that the editor and its saves have said.
    said: Vec<String>,
}

impl Work {
    fn on(json: &Value) -> Self {
        let folder = Folder::new();
        folder.write("opened.gltf", json.to_string());
        Self { editor: editor_of(folder.open("opened.gltf").scene), folder, said: Vec::new() }
    }

    /// Saves, and takes the saved file apart. `also` gives names to nodes that the opened file didn't have.
    fn saved(&mut self, name: &str, also: &[(NodeId, &str)]) -> Facets {
        let scene = self.editor.scene();
        let saved = formats::save(scene, &self.folder.path(name), &Progress::default()).unwrap();
        let (reopened, loaded) = (self.folder.open(name), &scene.base.as_ref().unwrap().loaded);
        assert_eq!(reopened.warnings, [""; 0]);
        let names = loaded.all_nodes().map(|(id, node)| (id, &*node.name)).chain(also.iter().copied());
        let nodes =
            names.filter_map(|(id, name)| Some((saved.numbers[id.index()]?.index(), name.to_owned()))).collect();
        self.said.extend(saved.warnings.into_iter().map(|warning| warning.message));
        self.said.extend(self.editor.notices.drain(..).map(|notice| notice.text));
        let file = reopened.scene.base.as_ref().unwrap();
        File { json: &serde_json::from_slice(&file.json).unwrap(), buffers: &file.buffers, nodes }.facets()
    }

    fn facets(&mut self) -> Facets {
        self.saved("saved.gltf", &[])
    }
}

/// The objects and facets that differ.
fn changes(before: &Facets, after: &Facets) -> Vec<(String, &'static str)> {
    before.iter().filter(|(key, value)| after.get(key) != Some(value)).map(|(key, _)| key.clone()).collect()
}

fn facet<'a>(facets: &'a Facets, name: &str, facet: &'static str) -> &'a Value {
    &facets[&(name.to_owned(), facet)]
}

#[test]
fn a_new_or_assigned_material_leaves_everybodys_variants_alone() {
    for is_new in [true, false] {
        let mut work = Work::on(&crowded_workshop(false));
        let before = work.facets();
        work.editor.select_named(&["Flag"]);
        let new = work.editor.workspace().assign_new_material(None);
        work.editor.apply([Action::Edit(if is_new {
            new
        } else {
            work.editor.workspace().assign_material(MaterialId(3))
        })]);
        assert_eq!(changes(&before, &work.facets()), [("Flag".to_owned(), "materials")]);
    }
}

#[test]
fn what_is_cut_and_pasted_keeps_its_channels_and_their_space() {
    let mut work = Work::on(&crowded_workshop(false));
    let (before, world_from_parent) = (work.facets(), work.editor.scene().world_from_local(NodeId(0)));
    work.editor.select_named(&["Flag"]);
    work.editor.commands(&[Command::Cut, Command::Paste]);
    let pasted = work.editor.scene().find("Flag").unwrap();
    assert_eq!(work.editor.scene().world_from_parent(pasted), world_from_parent);
    assert_eq!(changes(&before, &work.saved("saved.glb", &[(pasted, "Flag")])), [("Flag".to_owned(), "parent")]);
}

#[test]
fn grouping_keeps_the_motion_of_animated_nodes_or_says_that_it_cannot() {
    let mut work = Work::on(&crowded_workshop(false));
    let (before, flag) = (work.facets(), NodeId(2));
    let world_from_parent = work.editor.scene().world_from_parent(flag);
    work.editor.select_named(&["Flag", "Plate"]);
    work.editor.commands(&[Command::Group]);
    assert_eq!(work.editor.scene().world_from_parent(flag), world_from_parent);
    assert_eq!(facet(&work.facets(), "Flag", "place"), facet(&before, "Flag", "place"));
    assert_eq!(work.said, [""; 0]);
    work.editor.select_named(&["Flag", "Lamp"]);
    work.editor.commands(&[Command::Group]);
    work.facets();
    assert_says(&work.said, "Flag");
}

/// The objects and facets that the edits so far were aimed at. `*` stands for all of an object's.
type Aims = BTreeSet<(String, &'static str)>;

/// Makes one edit as the window would, and notes what it is aimed at.
fn edit_at_random(editor: &mut Editor, random: &mut Rng, aims: &mut Aims) {
    let scene = editor.scene().clone();
    let loaded = &scene.base.as_ref().unwrap().loaded;
    let nodes: Vec<_> = scene.all_nodes().map(|(id, _)| id).collect();
    let (Some(&node), Some(&other)) = (random.choice(&nodes), random.choice(&nodes)) else {
        return editor.commands(&[Command::Undo]);
    };
    let subtree: Vec<_> = scene.subtrees(&[node]).map(|(id, _)| id).collect();
    let material = MaterialId::at(random.usize(..scene.materials.len()));
    let polygons = scene.node(node).unwrap().mesh().map_or(0, |mesh| mesh.polygon_count() as u32);
    let on_polygon = polygons > 0 && random.u8(..3) == 0;
    let selection = if on_polygon {
        Selection::of_polygons([(node, vec![PolygonId(random.u32(..polygons))])])
    } else {
        Selection::of_nodes(vec![node])
    };
    editor.select(selection, Combine::Replace);
    let (run, change) = (Action::Run, Action::Edit);
    let like = scene.node(node).unwrap().model.as_ref().and_then(|model| model.material(0));
    let new_material = change(editor.workspace().assign_new_material(like));
    // A texture needs coordinates, which a mesh is given if it has none.
    let assigned = |id| {
        if scene.material(id).is_some_and(|material| material.maps.iter().any(Option::is_some)) {
            &["materials", "polygons"][..]
        } else {
            &["materials"]
        }
    };
    // A mesh goes with its last polygon.
    let emptied: &[_] = if polygons == 1 { &["*"] } else { &["polygons", "materials"] };
    let (action, targets, facets): (_, _, &[_]) = match (on_polygon, random.u8(..17)) {
        (true, 0..3) => (run(Command::Delete), vec![node], emptied),
        (true, 3..5) => (run(Command::Separate), vec![node], emptied),
        (true, 5..8) => (run(Command::Flip), vec![node], &["polygons"]),
        (true, 8..11) => (change(operations::extrude(editor.workspace(), 0.5)), vec![node], &["polygons"]),
        (true, 11..14) => (new_material, vec![node], &["polygons", "materials"]),
        (_, 14) => (run(Command::Duplicate), vec![], &[]),
        (_, 15) => (run(Command::Undo), vec![], &[]),
        (_, 16) => (run(Command::Paste), vec![], &[]),
        (_, 0) => (run(Command::Delete), subtree, &["*"]),
        (_, 1) => (run(Command::Cut), subtree, &["*"]),
        (_, 2) => (run(Command::Copy), vec![], &[]),
        (_, 3) => (run(Command::Group), vec![node], &["place", "parent"]),
        (_, 4) => (change(operations::reparent(vec![node], Some(other))), vec![node], &["place", "parent"]),
        (_, 5) => (run(Command::Drop), [vec![node], scene.carriers(&[node])].concat(), &["place"]),
        (_, 6) => (change(place(node, DVec3::Y)), vec![node], &["place"]),
        (_, 7) => (change(operations::rename(node, "Renamed".into())), vec![node], &["name"]),
        (_, 8) => (run(Command::Hide), vec![node], &["hidden"]),
        (_, 9) => (run(Command::Lock), vec![node], &["locked"]),
        (_, 10) => (new_material, subtree, assigned(like)),
        (_, 11) => (change(editor.workspace().assign_material(material)), subtree, assigned(Some(material))),
        (_, 12) => (run(Command::Add(Shape::Cube)), vec![], &[]),
        _ => {
            aims.extend(loaded.materials.get(material.index()).map(|old| (old.name().to_owned(), "roughness")));
            (
                change(set(Owner::Material, material.index(), "pbrMetallicRoughness/roughnessFactor", json!(0.25))),
                vec![],
                &[],
            )
        }
    };
    editor.apply([action]);
    for target in targets.into_iter().filter_map(|target| loaded.node(target)) {
        aims.extend(facets.iter().map(|&facet| (target.name.clone(), facet)));
        // Its material goes when nothing else has it.
        let materials = target.model.iter().flat_map(|model| model.materials.iter()).filter(|_| facets == ["*"]);
        aims.extend(materials.filter_map(|&id| loaded.material(id)).map(|own| (own.name().to_owned(), "gone")));
    }
}

#[test]
fn after_random_edits_every_other_object_is_unchanged_or_named_in_a_warning() {
    let mut compared = 0;
    for seed in 0..60 {
        let (mut work, random) = (Work::on(&crowded_workshop(seed % 2 == 0)), &mut Rng::with_seed(seed));
        let (before, mut aims) = (work.facets(), Aims::new());
        for step in 0..10 {
            edit_at_random(&mut work.editor, random, &mut aims);
            work.said.clear();
            work.editor.notices.clear();
            let after = work.saved(["saved.gltf", "saved.glb"][step % 2], &[]);
            for (key @ (name, facet), old) in &before {
                let is_aimed_at = |facet| aims.contains(&(name.clone(), facet));
                if is_aimed_at(facet) || is_aimed_at("*") || (is_aimed_at("gone") && !after.contains_key(key)) {
                    continue;
                }
                let (new, is_named) = (after.get(key), work.said.iter().any(|warning| warning.contains(name)));
                assert!(new == Some(old) || is_named, "seed {seed}, step {step}, {key:?}: {old} became {new:?}");
                compared += 1;
            }
        }
    }
    assert!(compared > 40_000, "{compared}");
}
