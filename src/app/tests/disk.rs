//! Other programs change the open model's files.

use std::time::{Duration, Instant};

use super::*;
use crate::formats::tests::{Folder, png};
use crate::scene::MapKind;

fn textured_model() -> Folder {
    let folder = Folder::new();
    folder.write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    folder.write("a.mtl", "newmtl a\nmap_Kd a.png\n");
    folder.write("a.png", png([255, 0, 0, 255]));
    folder
}

impl Window {
    /// The limit only ends a test that has hung.
    pub(super) fn wait_until(&mut self, has_happened: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !has_happened(self) {
            assert!(start.elapsed() < Duration::from_secs(90));
            std::thread::sleep(Duration::from_millis(50));
            self.harness.step();
        }
    }
}

#[test]
fn a_repainted_texture_is_shown_and_a_changed_library_is_offered_for_reloading() {
    let (folder, blue) = (textured_model(), [0, 0, 255, 255]);
    let mut window = Window::open(&folder.path("a.obj"));
    let revision = window.editor().stage().revision;
    folder.repaint("a.png", blue);
    window.wait_until(|window| window.editor().stage().revision != revision);
    let image = &window.editor().scene().materials[0].map(MapKind::BaseColor).unwrap().image;
    assert!(image.pixels().get_pixel(0, 0).0 == blue && !window.editor().document.has_unsaved_work());
    folder.write("a.mtl", "newmtl a\nKd 0 1 0\n");
    window.wait_until(|window| window.shows("a.mtl has changed on disk"));
}

#[test]
fn a_save_that_waits_behind_another_job_still_asks_about_a_changed_file() {
    let folder = textured_model();
    let mut window = Window::open(&folder.path("a.obj"));
    window.command("add cube");
    let (release, held) = std::sync::mpsc::channel::<()>();
    window.harness.state_mut().jobs.start("log.csv".as_ref(), false, move |_| {
        _ = held.recv();
        crate::app::jobs::Outcome::Written("log.csv".into(), Ok(()))
    });
    window.harness.key_press_modifiers(CTRL, Key::S);
    window.harness.run_steps(4);
    folder.write("a.obj", "# somebody else's");
    drop(release);
    window.settle();
    assert!(matches!(window.editor().dialog, Some(Dialog::ChangedOnDisk(..))));
    assert_eq!(folder.read("a.obj"), b"# somebody else's");
}
