//! A random run of the window's edits of every kind. Its exported script and its recovery give the bytes of its save.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::DVec2;
use serde_json::json;

use super::*;
use crate::editor::{
    Action, Button, CameraAction, Command, Control, Direction, FileAction, Input, Keys, LibraryAction, LogAction,
    NewLight, Operation, OriginPlace, PathPurpose, PlayAction, Side, ToolKind, Use, Way, operations,
};
use crate::formats::tests::{Folder, case, kit, overweight_workshop};
use crate::formats::{self, Progress};
use crate::geom::VolumeKind;
use crate::pick::{Combine, Mode};
use crate::scene::{
    Compression, Defect, Edit, ImageEncoding, ImageId, MaterialId, Motion, Owner, Pointer, PolygonId, Shape, VariantId,
};

/// The edits that only a script brings into the window.
const SCRIPT: &str = r#"raypick-script 1
add "torus" "ring"
rotate "ring" [10,20,30]
scale "ring" [1,2,1]
duplicate "ring" "other ring"
parent "other ring" "ring"
hide "ring"
mirror "ring" [0,1,0]
show "ring"
delete "ring"
import "wall.obj"
"#;

impl Window {
    fn act(&mut self, actions: impl IntoIterator<Item = Action>) {
        let editor = &mut self.harness.state_mut().editor;
        editor.apply(actions);
        editor.apply([Action::Commit, Action::Show(None)]);
        if editor.requests.iter().any(|request| !matches!(request, crate::editor::Request::AppendToHitLog(_))) {
            self.settle();
        }
    }

    fn run(&mut self, command: Command) {
        self.act([Action::Run(command)]);
    }

    /// Selects a node or some of its parts, and returns the node.
    fn select_at_random(&mut self, random: &mut Rng) -> NodeId {
        let nodes: Vec<_> = self.editor().scene().subtrees(self.editor().scene().roots()).map(|(id, _)| id).collect();
        let Some(&node) = random.choice(&nodes) else {
            self.run(Command::Add(Shape::Cube));
            return self.select_at_random(random);
        };
        let others = nodes.iter().copied().filter(|_| random.usize(..nodes.len() * 2) == 0);
        self.act([
            Action::Run(Command::UseMode(Mode::Object)),
            Action::SelectNodes(others.chain([node]).collect(), Combine::Replace),
        ]);
        let Some(instance) = self.editor().stage().instance(node, None).filter(|_| random.bool()).cloned() else {
            return node;
        };
        let Some(corners) = random.choice(&instance.mesh().triangles) else { return node };
        let middle = corners.iter().map(|&corner| instance.vertex(corner)).sum::<DVec3>() / 3.0;
        let pixel = self.editor().rig.view.camera().project(middle).unwrap_or_default();
        let mode = random.choice([Mode::Polygon, Mode::Polygon, Mode::Polygon, Mode::Edge, Mode::Vertex]).unwrap();
        self.act([Action::Run(Command::UseMode(mode)), Action::Input(Input::Click(pixel, Keys::default()))]);
        node
    }

    fn drag_gizmo(&mut self, random: &mut Rng) {
        self.run(Command::UseTool(
            random.choice([ToolKind::Move, ToolKind::Scale, ToolKind::Move, ToolKind::Volume]).unwrap(),
        ));
        let Some(from) =
            self.editor().tools.active().pivot().and_then(|pivot| self.editor().rig.view.camera().project(pivot))
        else {
            return;
        };
        let [first, second] = [0; 2].map(|_| Input::DragTo(from + DVec2::new(random.f64(), random.f64()) * 30.0));
        self.act(
            [Input::DragStart(from, Button::Left, Keys::default()), first, second, Input::DragEnd].map(Action::Input),
        );
    }

    /// In a pose, moves an animated node or its vertices, and takes up the offer to offset its keys.
    fn edit_what_moves(&mut self, random: &mut Rng) {
        let is_moving = |(_, node): &(NodeId, &Node)| node.animated && node.model.is_some();
        let Some((node, _)) = self.editor().scene().subtrees(self.editor().scene().roots()).find(is_moving) else {
            return;
        };
        self.act([Action::Play(PlayAction::Seek(random.f64())), Action::Run(Command::UseMode(Mode::Object))]);
        self.act([Action::SelectNodes(vec![node], Combine::Replace)]);
        if random.bool() {
            self.act([Command::UseMode(Mode::Vertex), Command::SelectAll].map(Action::Run));
        }
        self.drag_gizmo(random);
        let offers = self.editor().notices.iter().flat_map(|notice| &notice.offers);
        self.act(offers.rev().find(|(label, _)| *label == "Offset the keys").map(|(_, offer)| offer.action()));
    }

    fn operation_at_random(&self, random: &mut Rng, node: NodeId) -> Operation {
        let (workspace, scene) = (self.editor().workspace(), self.editor().scene());
        let material = random.usize(..scene.materials.len().max(1));
        let set = |owner, index, path: &str, value| Edit::Set(Pointer::to(owner, index).path(path), value);
        let edit = match random.u8(..16) {
            0 => return operations::rename(node, random.choice(["Twin", "Twin", "", "7", "a/b"]).unwrap().into()),
            1 => return operations::reparent(vec![node], Some(NodeId::at(random.usize(..scene.nodes.len())))),
            2 | 3 => return operations::extrude(workspace, random.f64() + 0.1),
            4 | 5 => return workspace.assign_material(MaterialId::at(material)),
            6 => return workspace.assign_new_material(random.bool().then(|| MaterialId::at(material))),
            7 => return operations::store_view(workspace, format!("View {}", random.u8(..2))),
            8 => return if random.bool() { operations::forget_view(0) } else { operations::unpin(node, 0) },
            9 => set(Owner::Node, node.index(), "translation/1", json!(random.f64())),
            10 => set(
                Owner::Node,
                node.index(),
                "extras/raypick/sphere",
                json!({"center": [0, 0, 0], "radius": random.f64()}),
            ),
            11 => set(Owner::Node, node.index(), "extras/stock", json!({"count": random.u8(..)})),
            12 => set(Owner::Node, scene.find("Plate").unwrap_or(node).index(), "weights/0", json!(random.f64())),
            13 => set(
                Owner::Material,
                material,
                "extensions/KHR_materials_sheen/sheenRoughnessFactor",
                json!(random.f64()),
            ),
            14 => set(Owner::Camera, 0, "perspective/yfov", json!(random.f64() + 0.1)),
            _ => set(Owner::Light, 0, "intensity", json!(random.f64())),
        };
        Operation::new("Set", [edit])
    }

    fn arrange_at_random(&mut self, random: &mut Rng, node: NodeId, folder: &Folder) {
        use Command::*;
        let (workspace, scene) = (self.editor().workspace(), self.editor().scene());
        let part = folder.path(random.choice(["wall.obj", "guest.gltf", "road.gltf", "house.gltf"]).unwrap());
        let commands = [
            SetOrigin(OriginPlace::Bottom),
            ApplyTransform,
            Join,
            SplitByShells,
            SplitByMaterials,
            LayFlat,
            Mirror(2),
            Align(0, Side::Low),
            Nudge(Way::Right, Direction::Back),
        ];
        match random.u8(..16) {
            0 => self.act([Action::Edit(workspace.array(3, Motion::by(workspace.touching_step())))]),
            1 => self
                .act([Action::Edit(Operation::new("Convert", [Edit::Convert(0.5 + random.f64(), DVec3::X * 90.0)]))]),
            2 => self.act([Action::Edit(operations::reorder(vec![node], None, scene.roots().first().copied()))]),
            3 | 4 => self.act([Action::Library(LibraryAction::Take(part, Use::PlaceAt(DVec2::new(300.0, 500.0))))]),
            5 => self.act([Action::Library(LibraryAction::Take(part, Use::Replace))]),
            6 => self.act([AddLight(NewLight::Spot), Duplicate, Unshare].map(Action::Run)),
            7 => self.act(
                [Add(Shape::Cube), Duplicate, Nudge(Way::Right, Direction::Back)].map(Action::Run).into_iter().chain([
                    Action::SelectNodes(vec![NodeId::at(scene.nodes.len())], Combine::Add),
                    Action::Run(Join),
                    Action::Run(SplitByShells),
                ]),
            ),
            8 => {
                self.act([Add(Shape::Cube), Duplicate].map(Action::Run));
                self.act([Action::Edit(self.editor().workspace().assign_new_material(None))]);
                let first = NodeId::at(self.editor().scene().nodes.len() - 2);
                self.act([
                    Action::SelectNodes(vec![first], Combine::Add),
                    Action::Run(Join),
                    Action::Run(SplitByMaterials),
                ]);
            }
            _ => self.run(random.choice(commands).unwrap()),
        }
    }

    fn dress_at_random(&mut self, random: &mut Rng, folder: &Folder) {
        let (workspace, scene) = (self.editor().workspace(), self.editor().scene());
        let [material, image] =
            [Owner::Material, Owner::Image].map(|owner| random.choice(Vec::from_iter(scene.live(owner))).unwrap_or(0));
        let path = random.choice(["normalTexture", "pbrMetallicRoughness/baseColorTexture"]).unwrap();
        let slot = Pointer::to(Owner::Material, material).path(path);
        let step = |edit| Action::Edit(Operation::new("Dress", [edit]));
        let picture = folder.path(random.choice(["palette.png", "tan.png"]).unwrap());
        let sizing = [
            Edit::MergeDuplicates,
            Edit::Prune,
            Edit::MaxTexture(2),
            Edit::EncodeImages(ImageEncoding::Webp, 60),
            Edit::Compress(random.choice(Compression::ALL).unwrap()),
            Edit::Embed,
        ];
        match random.u8(..14) {
            0 | 1 => {
                self.act([Action::File(FileAction::UsePath(PathPurpose::Texture(vec![slot.clone()]), picture))]);
                self.act([step(Edit::SetSampler(slot, json!({"wrapT": 33648})))]);
            }
            2 => self.act([step(Edit::UseImage(slot, ImageId::at(image)))]),
            3 => self.act([step(Edit::DeleteImage(ImageId::at(image)))]),
            4 => self.act([step(Edit::DeleteMaterial(MaterialId::at(material)))]),
            5..8 => {
                let (made, like) = (VariantId::at(scene.variants.len()), workspace.stage().scene.variant);
                self.act([
                    step(Edit::AddVariant(format!("Look {}", made.index()), like)),
                    Action::ShowVariant(Some(made)),
                ]);
                self.act([Action::Edit(self.editor().workspace().assign_new_material(None))]);
                self.act(random.bool().then_some(Action::Run(Command::DeleteVariant)));
            }
            _ => self.act(random.choose_multiple(sizing, 2).into_iter().map(step)),
        }
    }

    /// Damages a new cube and mends it, and tries the other repairs on whatever is selected.
    fn repair_at_random(&mut self, random: &mut Rng, node: NodeId) {
        let step = |edit| Action::Edit(Operation::new("Mend", [edit]));
        let (cube, first) = (NodeId::at(self.editor().scene().nodes.len()), vec![PolygonId(0)]);
        let skinned = self.editor().scene().find("Body").unwrap_or(node);
        self.act([step(Edit::RecomputeNormals(node, 30.0)), step(Edit::NormalizeWeights(skinned))]);
        self.act([Action::Run(Command::Add(Shape::Cube)), step(Edit::FlipPolygons(cube, first.clone()))]);
        self.act(match random.u8(..3) {
            0 => vec![step(Edit::RepairPolygons(cube, Defect::Flipped, first))],
            1 => vec![Action::Run(Command::Repair)],
            _ => {
                let crumb = NodeId(cube.0 + 1);
                let edits = [
                    Edit::Add(Shape::Cube, "Crumb".into()),
                    Edit::Scale(crumb, DVec3::splat(1e-4)),
                    Edit::Join(vec![cube, crumb]),
                ];
                let finish = if random.bool() { Edit::Weld(cube, 1e-3) } else { Edit::RemoveSmallShells(cube, 1e-3) };
                edits.into_iter().chain([finish]).map(step).collect()
            }
        });
    }

    fn edit_at_random(&mut self, random: &mut Rng, folder: &Folder) {
        use Command::*;
        let node = self.select_at_random(random);
        let commands = [
            Delete,
            Duplicate,
            Group,
            Unparent,
            Drop,
            Flip,
            Separate,
            Hide,
            Isolate,
            ShowAll,
            Lock,
            UnlockAll,
            Cut,
            Copy,
            Copy,
            Paste,
            Paste,
            Add(Shape::Cone),
            Add(Shape::Polygon(5)),
            AddEmpty,
            AddCamera,
            Repeat,
            Undo,
            Undo,
            Undo,
            Redo,
        ];
        let use_file = |purpose, name: &str| Action::File(FileAction::UsePath(purpose, folder.path(name)));
        match random.u8(..78) {
            _ if self.editor().can_run(Flip) && random.bool() => {
                self.run(random.choice([Flip, Separate, Duplicate, Delete]).unwrap())
            }
            0 => self.act([use_file(PathPurpose::Import, random.choice(["wall.obj", "guest.gltf"]).unwrap())]),
            1 => self.act([use_file(PathPurpose::ApplyScript, "given.txt")]),
            2 => self.act([Action::ShowScene(random.usize(..2))]),
            3 => self.act(self.editor().log.current.map(|row| Action::Log(LogAction::TogglePin(row)))),
            4 => self.act([Duplicate, Copy, Undo, Paste].map(Action::Run)),
            5..8 => self.drag_gizmo(random),
            8..13 => self.act([Action::Edit(self.operation_at_random(random, node))]),
            13..18 => self.act([Action::Preview(Control::Dialog, self.operation_at_random(random, node))]),
            18 => self.act([use_file(PathPurpose::ImportAnimations, "guest.gltf")]),
            19 => self.run(random.choice([DeleteAnimation, ToRest]).unwrap()),
            20..23 => self.edit_what_moves(random),
            23 | 24 => self.run(AddVolume(random.choice(VolumeKind::ALL).unwrap())),
            25 => self.act([Action::Edit(self.editor().workspace().fit_volumes(VolumeKind::Box, 1))]),
            26 => {
                self.run(AddCamera);
                self.act([Action::Camera(CameraAction::SetEye(crate::pick::tests::random_vector(random) * 9.0))]);
                self.run(GiveView);
            }
            74.. => self.repair_at_random(random, node),
            60.. => self.dress_at_random(random, folder),
            27..38 => self.arrange_at_random(random, node, folder),
            _ => self.run(random.choice(commands).unwrap()),
        }
    }
}

/// The files that a save of the scene makes in an empty folder.
fn saved(window: &Window, name: &str) -> Vec<Vec<u8>> {
    let folder = Folder::new();
    formats::save(window.editor().scene(), &folder.path(name), &Progress::default()).unwrap();
    folder.names().iter().map(|name| folder.read(name)).collect()
}

#[test]
fn the_script_and_the_recovery_of_random_edits_give_the_same_bytes() {
    let (mut verbs, mut json) = (BTreeSet::new(), overweight_workshop());
    json["scenes"].as_array_mut().unwrap().push(json!({"name": "Empty"}));
    let seeds = std::env::var("RAYPICK_SEEDS").map_or(16, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (folder, random) = (Folder::new(), &mut Rng::with_seed(seed));
        for name in ["wall.obj", "wall.mtl", "tan.png"] {
            folder.write(name, std::fs::read(case(name)).unwrap());
        }
        folder.write("guest.gltf", json.to_string());
        folder.write("given.txt", SCRIPT);
        kit(&folder);
        let (model, out) =
            [("guest.gltf", "out.glb"), ("guest.gltf", "out.gltf"), ("wall.obj", "out.glb"), ("wall.obj", "out.obj")]
                [seed as usize % 4];

        // The clipboard starts with something from another document.
        let mut window = Window::launch(Vec::new(), folders(&folder.path("home")));
        window.select_at_random(random);
        window.act([Command::Duplicate, Command::Copy].map(Action::Run));
        window.act([Action::File(FileAction::Proceed(crate::editor::Intent::Open(vec![folder.path(model)])))]);
        for _ in 0..85 {
            window.edit_at_random(random, &folder);
        }
        window.run(Command::Add(Shape::Cube));
        let node = window.editor().selection.active().unwrap();
        let plane = crate::Plane::through(window.editor().scene().world_from_local(node).translation, glam::DVec3::X);
        let crops = [Edit::Crop(node, vec![plane]), Edit::KeepVertices(node, (0..4).map(crate::VertexId).collect())];
        window.act([Action::Edit(Operation::new("Crop", random.choice(crops)))]);
        window.run(Command::AddEmpty);
        let expected = saved(&window, out);

        window.act([Action::File(FileAction::UsePath(PathPurpose::ExportScript, folder.path("edits.txt")))]);
        let (script, replayed) = (String::from_utf8(folder.read("edits.txt")).unwrap(), Folder::new());
        verbs.extend(script.lines().filter_map(|line| Some(line.split_whitespace().next()?.to_owned())));
        let [model, edits, output] = [folder.path(model), folder.path("edits.txt"), replayed.path(out)];
        let arguments = [model.as_os_str(), "--script".as_ref(), edits.as_os_str(), "-o".as_ref(), output.as_os_str()];
        assert_eq!(crate::cli::edit_in_process(&arguments), Ok(()), "seed {seed}");
        assert!(replayed.names().iter().map(|name| replayed.read(name)).eq(expected.clone()), "seed {seed}");

        // This is what the autosave does. Dropping the window tells it nothing, as a kill doesn't.
        window.harness.state().autosave.keeper.write().unwrap();
        let steps = window.editor().document.history().done();
        drop(window);
        let mut window = Window::launch(Vec::new(), folders(&folder.path("home")));
        window.press("Recover");
        assert!(saved(&window, out) == expected && window.editor().document.history().done() == steps, "seed {seed}");
    }
    let missing: Vec<_> =
        Edit::VERBS.iter().chain(&["import", "aside", "from"]).filter(|verb| !verbs.contains(**verb)).collect();
    assert!(missing.is_empty(), "no run made {missing:?}");
}
