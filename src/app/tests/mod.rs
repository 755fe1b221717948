//! The application without a renderer, driven through its panels, keys and pointer.

mod building;
mod checking;
mod desktop;
mod disk;
mod files;
mod fitting;
mod inspecting;
mod jobs;
mod lighting;
mod materials;
mod panels;
mod picking;
mod recovering;
mod replaying;
mod scripts;
mod stored;
mod timeline;

use std::path::{Path, PathBuf};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::DVec3;

use super::settings::Folders;
use super::{App, Launch};
use crate::editor::{Dialog, Editor};
use crate::scene::{Node, NodeId};

const CTRL: Modifiers = Modifiers::COMMAND;

struct Window {
    harness: Harness<'static, App>,
    /// The last text put on the clipboard.
    copied: String,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn folders(home: &Path) -> Folders {
    Folders { settings: Some(home.to_owned()), data: Some(home.to_owned()), cache: Some(home.to_owned()) }
}

impl Window {
    fn demo() -> Self {
        Self::launch(Vec::new(), Folders::default())
    }

    fn open(file: &Path) -> Self {
        Self::launch(vec![file.to_owned()], Folders::default())
    }

    fn launch(files: Vec<PathBuf>, folders: Folders) -> Self {
        let launch = Launch {
            files,
            rules: crate::Rules { mode: crate::Mode::Object, ..Default::default() },
            ..Launch::default()
        };
        Self::start(launch, folders)
    }

    fn start(launch: Launch, folders: Folders) -> Self {
        let builder = Harness::builder()
            .with_size(vec2(1280.0, 800.0))
            .with_os(egui::os::OperatingSystem::Nix)
            .allow_missing_glyphs();
        let mut harness = builder.build_eframe(|creation| App::new(&creation.egui_ctx, launch, folders, None));
        harness.state_mut().editor.preferences.type_paths = true;
        let mut window = Self { harness, copied: String::new() };
        window.settle();
        window
    }

    fn editor(&self) -> &Editor {
        &self.harness.state().editor
    }

    fn node(&self, name: &str) -> &Node {
        self.editor().scene().node(self.editor().scene().find(name).unwrap()).unwrap()
    }

    fn selected(&self) -> Vec<&str> {
        self.editor().selection.owners().into_iter().map(|node| self.editor().scene().name(node)).collect()
    }

    fn middle_of(&self, name: &str) -> DVec3 {
        self.editor().stage().instance(self.editor().scene().find(name).unwrap(), None).unwrap().bounds.center()
    }

    /// Runs frames until jobs and camera moves are over.
    fn settle(&mut self) {
        let mut quiet = 0;
        while quiet < 6 {
            self.harness.step();
            let app = self.harness.state();
            quiet =
                if app.jobs.is_busy() || app.analysts.are_busy() || app.editor.is_gliding() { 0 } else { quiet + 1 };
        }
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn press(&mut self, label: &str) {
        self.harness.get_all_by_label(label).last().unwrap().click_accesskit();
        self.harness.step();
        let copies = self.harness.output().platform_output.commands.iter();
        self.copied = copies
            .filter_map(
                |command| if let egui::OutputCommand::CopyText(text) = command { Some(text.clone()) } else { None },
            )
            .collect();
        self.settle();
    }

    fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn tap(&mut self, key: Key) {
        self.key(Modifiers::NONE, key);
    }

    /// Types over the field that has the focus, and presses Enter.
    fn enter(&mut self, text: impl AsRef<Path>) {
        self.key(CTRL, Key::A);
        self.harness.event(Event::Text(text.as_ref().to_str().unwrap().into()));
        self.tap(Key::Enter);
    }

    fn fill(&mut self, label: &str, text: &str) {
        self.focus(label);
        self.enter(text);
    }

    fn focus(&mut self, label: &str) {
        let is_field = |node: &egui_kittest::Node| {
            egui_kittest::kittest::NodeT::accesskit_node(node).role() != egui::accesskit::Role::Label
        };
        self.harness.get_all_by_label(label).find(is_field).unwrap().focus();
        self.settle();
    }

    fn command(&mut self, words: &str) {
        self.key(CTRL, Key::K);
        self.enter(words);
    }

    fn place_of(&self, point: DVec3) -> Pos2 {
        let pixel = self.editor().rig.view.camera().project(point).unwrap();
        self.harness.get_by_label("Viewport").rect().min + vec2(pixel.x as f32, pixel.y as f32)
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moves = [from.lerp(to, 0.5), to].into_iter().filter(|_| from != to).map(Event::PointerMoved);
        for event in [Event::PointerMoved(from), button(from, true)].into_iter().chain(moves).chain([button(to, false)])
        {
            self.harness.event(event);
        }
        self.settle();
    }

    fn click(&mut self, point: DVec3) {
        self.drag(self.place_of(point), self.place_of(point));
    }
}

/// A copy of the demo scene in a folder of its own.
fn demo_file() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("demo.glb");
    std::fs::write(&path, crate::editor::DEMO_SCENE).unwrap();
    (folder, path)
}
