//! Drives the whole application with made-up input and a real GL context, and times its frames.
//!
//! A frame's time is egui's pass with all our panels and picks, its tessellation, and our paint callbacks without the
//! calls that draw. Showing egui's own triangles is the driver's work, and is left out.
#![allow(clippy::print_stdout, reason = "the figures are this program's output")]

mod edits;
mod picking;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use glam::DVec2;
use glow::HasContext;

use super::{App, Launch, settings::Folders};
use crate::editor::{
    Action, Button, Command, FileAction, Input, Intent, Keys, LibraryAction, Operation, PathPurpose, ToolKind, Use,
    operations,
};
use crate::pick::Combine;
use crate::pick::Mode;
use crate::scene::{Edit, NodeId};

const MIDDLE: Pos2 = pos2(622.0, 417.0);

struct Driver {
    app: App,
    context: egui::Context,
    gl: Arc<glow::Context>,
    painter: egui_glow::Painter,
    clock: f64,
}

/// A file in place of `folder` is a scan, which is timed alone. `large` holds the inputs of ten million triangles.
pub fn run(folder: &Path, large: Option<&Path>, megabytes_in_use: fn() -> f64) -> Result<(), String> {
    super::with_headless_renderer(|renderer| {
        let (context, gl) = (egui::Context::default(), renderer.context());
        let painter = egui_glow::Painter::new(gl.clone(), "", None, false).map_err(|error| error.to_string())?;
        let mut driver = Driver {
            app: App::new(&context, Launch::default(), Folders::default(), Some(renderer)),
            context,
            gl,
            painter,
            clock: 0.0,
        };
        driver.settle();
        println!("| work | median | longest |\n| --- | --- | --- |");
        if folder.is_file() {
            driver.scan(folder, megabytes_in_use);
        } else {
            driver.models(folder, megabytes_in_use);
        }
        if let Some(large) = large.filter(|_| is_wanted("large")) {
            driver.stalls(large);
        }
        driver.app.painting.release();
        driver.painter.destroy();
        Ok(())
    })?
}

/// `RAYPICK_BENCH` may name the parts to run.
fn is_wanted(part: &str) -> bool {
    std::env::var("RAYPICK_BENCH").map_or(true, |parts| parts.split(',').any(|own| own == part))
}

fn report(work: &str, times: impl IntoIterator<Item = Duration>) {
    let mut times: Vec<_> = times.into_iter().map(|time| time.as_secs_f64() * 1000.0).collect();
    times.sort_by(f64::total_cmp);
    println!("| {work} | {:.2} ms | {:.2} ms |", times[times.len() / 2], times[times.len() - 1]);
}

fn button(at: Pos2, pressed: bool) -> Vec<Event> {
    vec![
        Event::PointerMoved(at),
        Event::PointerButton { pos: at, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE },
    ]
}

fn wander(step: u32) -> Vec<Event> {
    vec![Event::PointerMoved(MIDDLE + vec2((step * 37 % 200) as f32 - 100.0, (step * 23 % 120) as f32 - 60.0))]
}

impl Driver {
    fn models(&mut self, folder: &Path, megabytes_in_use: fn() -> f64) {
        if is_wanted("poses") {
            self.play("dancer", &folder.join("dancer-100000.glb"));
            self.play("crowd", &folder.join("crowd-100.glb"));
        }
        if is_wanted("shapes") {
            self.shapes(folder);
        }
        if is_wanted("city") {
            self.city(&folder.join("city.glb"), megabytes_in_use);
        }
        if is_wanted("blob") {
            self.blob(&folder.join("blob.glb"));
            self.flips(megabytes_in_use);
            self.polygon_edits();
        }
        if is_wanted("rays") {
            self.volumes(&folder.join("blob.glb"));
            self.rays();
            self.long_log();
        }
    }

    fn frame(&mut self, actions: impl IntoIterator<Item = Action>, events: Vec<Event>) -> Duration {
        self.clock += 1.0 / 60.0;
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 800.0))),
            time: Some(self.clock),
            events,
            ..RawInput::default()
        };
        let start = Instant::now();
        self.app.editor.apply(actions);
        let output = self.context.run_ui(input, |ui| self.app.frame(ui));
        let mut primitives = self.context.tessellate(output.shapes.clone(), 1.0);
        let own = start.elapsed();
        output.drop_without_applying_deltas();
        primitives.retain(|shape| matches!(shape.primitive, egui::epaint::Primitive::Callback(_)));
        self.painter.paint_primitives([1280, 800], 1.0, &primitives);
        // SAFETY: the context is current, and the call takes no arguments.
        unsafe { self.gl.finish() }
        own + self.app.painting.take_report(&mut self.app.editor, &mut self.app.status)
    }

    fn run(&mut self, command: Command) -> Duration {
        self.act(Action::Run(command))
    }

    fn act(&mut self, action: Action) -> Duration {
        let start = Instant::now();
        let time = self.frame([action], Vec::new());
        if !self.app.editor.editing.is_busy() {
            return time;
        }
        // A long edit is a job, and counts until its result is in.
        let overhead = start.elapsed().saturating_sub(time);
        while !self.app.jobs.has_finished_edit() {
            std::thread::sleep(Duration::from_millis(1));
        }
        start.elapsed() - overhead + self.frame([], Vec::new())
    }

    /// Goes on until the jobs, the trees and the picture are done.
    fn settle(&mut self) -> Vec<Duration> {
        let (mut times, mut quiet) = (Vec::new(), 0);
        while quiet < 3 {
            times.push(self.frame([], Vec::new()));
            let is_waiting = self.app.jobs.is_busy() || !self.app.editor.stage().is_prepared();
            quiet = if is_waiting || !self.app.status.statistics.is_final { 0 } else { quiet + 1 };
            std::thread::sleep(Duration::from_millis(if is_waiting { 15 } else { 0 }));
        }
        times
    }

    fn open(&mut self, path: &Path) -> Vec<Duration> {
        self.frame([Action::File(FileAction::Proceed(Intent::Open(vec![path.to_owned()])))], Vec::new());
        let times = self.settle();
        assert_eq!(self.app.editor.document.path.as_deref(), Some(path), "{:?}", self.app.editor.notices);
        times
    }

    fn drag(&mut self, work: &str, from: Pos2) {
        self.frame([], button(from, true));
        let times: Vec<_> = (1..45)
            .map(|step| self.frame([], vec![Event::PointerMoved(from + vec2(step as f32 * 2.0, 0.0))]))
            .collect();
        assert!(self.app.editor.drag.is_some());
        report(work, times.into_iter().skip(4));
        self.frame([], button(from + vec2(88.0, 0.0), false));
    }

    fn scroll(&mut self, work: &str, at: Pos2) {
        let (unit, phase, source) =
            (egui::MouseWheelUnit::Point, egui::TouchPhase::Move, egui::MouseWheelSource::Wheel);
        let wheel = Event::MouseWheel { unit, delta: vec2(0.0, -900.0), phase, source, modifiers: Modifiers::NONE };
        report(work, (0..100).map(|_| self.frame([], vec![Event::PointerMoved(at), wheel.clone()])));
        for _ in 0..60 {
            self.frame([], Vec::new());
        }
    }

    fn play(&mut self, name: &str, path: &Path) {
        self.open(path);
        self.app.editor.apply([Command::UseMode(Mode::Polygon), Command::Play].map(Action::Run));
        let (mut poses, mut hits) = (Vec::new(), 0);
        let mut frame = |step| {
            let time = self.frame([], wander(step));
            poses.extend(self.app.editor.document.pose());
            hits += usize::from(self.app.editor.pointer.hover_hit.is_some());
            time
        };
        let times: Vec<_> = (0..125).map(&mut frame).skip(5).collect();
        poses.dedup();
        assert!(poses.len() > 120 && hits > 20, "{} poses, {hits} hits", poses.len());
        report(&format!("{name}: a frame while it plays under the pointer"), times);
        self.run(Command::ToRest);
    }

    /// The rest of a full picture, which in software comes in further frames, is only calls that draw.
    fn full_frame(&mut self, step: u32) -> Duration {
        self.app.editor.rig.view.eye.y += 0.1;
        self.frame([], Vec::new());
        assert!(!self.app.status.statistics.is_final);
        self.frame([], wander(step))
    }

    fn shapes(&mut self, folder: &Path) {
        for (name, mode) in [("joints-10000", Mode::Polygon), ("scattered-100000", Mode::Sphere)] {
            self.open(&folder.join(name).with_extension("glb"));
            self.run(Command::UseMode(mode));
            report(&format!("{name}: a frame while hovering"), (0..100).map(|step| self.frame([], wander(step))));
            report(&format!("{name}: select all, with its frame"), [self.run(Command::SelectAll)]);
        }
    }

    fn city(&mut self, path: &Path, megabytes_in_use: fn() -> f64) {
        self.open(path);
        self.run(Command::UseMode(Mode::Object));
        println!("| city: draw calls | {} | |", self.app.status.statistics.draw_calls);
        report("city: a frame while hovering", (0..100).map(|step| self.frame([], wander(step))));
        self.run(Command::UseMode(Mode::Sphere));
        report("city: a frame while hovering in Sphere mode", (0..100).map(|step| self.frame([], wander(step))));
        self.run(Command::UseMode(Mode::Object));
        // The button that unfolds the whole outliner.
        for pressed in [true, false] {
            _ = self.frame([], button(pos2(84.0, 43.0), pressed))
        }
        self.scroll("city: a frame while scrolling the unfolded outliner", pos2(120.0, 150.0));
        self.drag("city: a frame while orbiting", MIDDLE);
        report("city: frames while the full picture is drawn afterwards", self.settle());
        report("city: a frame that plans and starts a full picture", (0..25).map(|step| self.full_frame(step)));
        self.frame(
            [
                Action::SelectNodes(vec![NodeId(50_000)], Combine::Replace),
                Action::Run(Command::UseTool(ToolKind::Move)),
            ],
            Vec::new(),
        );
        let editor = &self.app.editor;
        let handle = editor
            .tools
            .active()
            .pivot()
            .and_then(|center| editor.rig.view.camera().project(center))
            .unwrap_or_default()
            - editor.rig.view.camera().size * 0.5;
        self.drag("city: a frame while dragging one node", MIDDLE + vec2(handle.x as f32, handle.y as f32));
        assert_eq!(self.app.editor.document.history().done(), 1);
        report(
            "city: an undo step, with its frame",
            (0..20).map(|step| self.run([Command::Undo, Command::Redo][step % 2])),
        );
        self.run(Command::UseTool(ToolKind::Select));
        let rounds: Vec<_> = (0..5)
            .map(|_| {
                [Command::SelectAll, Command::Delete, Command::Undo, Command::SelectNone]
                    .map(|command| self.run(command))
            })
            .collect();
        report("city: select all, with its frame", rounds.iter().map(|round| round[0]));
        report("city: delete all and undo, with their frames", rounds.iter().map(|round| round[1] + round[2]));
        let mut move_nodes = |steps: std::ops::Range<u32>| {
            for step in steps {
                let edit = Edit::Translate(NodeId(step * 89), glam::DVec3::Y * f64::from(step + 1));
                self.app.editor.apply([Action::Edit(Operation::new("Move", [edit]))]);
            }
            // Until then the renderer holds the instances that it drew last.
            self.frame([], Vec::new());
        };
        // The first free what the steps above still hold.
        move_nodes(0..100);
        let before = megabytes_in_use();
        move_nodes(100..1100);
        println!("| city: more memory after 1,000 undo steps of moves | {:.0} MB | |", megabytes_in_use() - before);
        self.stamp();
    }

    fn stamp(&mut self) {
        let part = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/kit/house.gltf");
        self.frame([Action::Library(LibraryAction::Take(part, Use::Hold))], Vec::new());
        self.settle();
        report(
            "city: a frame while a part's ghost follows the pointer",
            (0..60).map(|step| self.frame([], wander(step))),
        );
        assert!(self.app.editor.tools.ghost().is_some());
        let mut click = |step: u32| {
            let at = MIDDLE + vec2(step as f32 * 9.0, 0.0);
            self.frame([], button(at, true));
            self.frame([], button(at, false))
        };
        report("city: stamping a copy, with its frame", (0..9).map(&mut click));
        self.run(Command::Cancel);
    }

    fn blob(&mut self, path: &Path) {
        self.open(path);
        let passes = self.app.status.statistics.scene_passes;
        for mode in [Mode::Object, Mode::Polygon] {
            self.run(Command::UseMode(mode));
            for step in 0..20 {
                self.frame([], if step % 4 < 2 { wander(step) } else { button(MIDDLE, step % 4 == 2) });
            }
        }
        assert!(!self.app.editor.selection.is_empty());
        println!(
            "| blob: times that hovering and clicking drew the mesh again | {} | |",
            self.app.status.statistics.scene_passes - passes
        );
        for work in ["what is visible", "all the way through"] {
            let select = |_| {
                let everything = [
                    Input::DragStart(DVec2::ZERO, Button::Left, Keys { command: true, ..Keys::default() }),
                    Input::DragTo(DVec2::splat(1e4)),
                    Input::DragEnd,
                ];
                let start = Instant::now();
                self.app.editor.apply(everything.map(Action::Input));
                start.elapsed()
            };
            report(&format!("blob: box selection of polygons, {work}"), (0..7).map(select));
            self.app.editor.apply([Command::SelectThrough, Command::SelectNone].map(Action::Run));
        }
        self.drag("blob: a frame while orbiting", MIDDLE);
    }

    fn scan(&mut self, path: &Path, megabytes_in_use: fn() -> f64) {
        let (start, before) = (Instant::now(), megabytes_in_use());
        self.frame([Action::File(FileAction::Proceed(Intent::Open(vec![path.to_owned()])))], Vec::new());
        while self.app.editor.document.path.is_none() || !self.app.editor.stage().is_prepared() {
            assert!(
                self.app.jobs.is_busy() || self.app.editor.document.path.is_some(),
                "{:?}",
                self.app.editor.notices
            );
            std::thread::sleep(Duration::from_millis(50));
            self.frame([], Vec::new());
        }
        report("scan: opening it, until picks are quick", [start.elapsed()]);
        let start = Instant::now();
        self.settle();
        report("scan: the rest of the full picture", [start.elapsed()]);
        let points = self.app.editor.stage().clouds().map(|cloud| cloud.mesh().points.len()).sum::<usize>() as f64;
        println!("| scan: bytes in use for each point | {:.1} | |", (megabytes_in_use() - before) * 1e6 / points);
        self.run(Command::UseMode(Mode::Vertex));
        report("scan: a frame while hovering", (0..300).map(|step| self.frame([], wander(step))));
        assert!(self.app.editor.pointer.hover_hit.is_some());
        // The system's count has the driver's buffers too, and all that was freed again.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
        println!(
            "| scan: the whole process at its peak, for each point | {:.1} | |",
            peak.unwrap_or(f64::NAN) * 1024.0 / points
        );
    }

    fn long_log(&mut self) {
        self.run(Command::OpenDemo);
        self.app.editor.apply(
            (0..100_000)
                .map(|step| Action::Input(Input::Click(DVec2::new(f64::from(step % 700), 350.0), Keys::default()))),
        );
        self.settle();
        self.scroll("a frame while scrolling a hit log of 100,000 rows", pos2(1100.0, 650.0));
    }

    fn stalls(&mut self, large: &Path) {
        report("ten million triangles: frames while it loads", self.open(&large.join("blob.glb")));
        let copy = large.join("saved.glb");
        self.frame(
            [
                Action::Edit(operations::rename(NodeId(0), "renamed".into())),
                Action::File(FileAction::UsePath(PathPurpose::Save(None), copy.clone())),
            ],
            Vec::new(),
        );
        report("ten million triangles: frames while it saves", self.settle());
        assert!(std::fs::remove_file(copy).is_ok());
    }
}
