//! What earlier releases stored must keep opening. The samples in `tests/samples` are never changed.

use super::*;
use crate::editor::{Preferences, Snap};
use crate::render::Shading;

fn home_with(samples: &[(&str, &str)]) -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    for (sample, name) in samples {
        let to = home.path().join(name);
        std::fs::create_dir_all(to.parent().unwrap()).unwrap();
        std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(sample), to).unwrap();
    }
    home
}

fn preferences_in(home: &Path) -> (Preferences, Option<String>) {
    let (_, preferences, complaint) = crate::app::settings::Settings::load(&folders(home));
    (preferences, complaint)
}

#[test]
fn settings_of_version_1_open_whole() {
    let home = home_with(&[("settings-1.json", "settings.json")]);
    let (preferences, complaint) = preferences_in(home.path());
    let stored: serde_json::Value =
        serde_json::from_slice(&std::fs::read(home.path().join("settings.json")).unwrap()).unwrap();
    let read = serde_json::to_value(&preferences).unwrap();
    assert!(stored.as_object().unwrap().iter().all(|(key, value)| key == "version" || read[key] == *value));
    assert_eq!((preferences.shading, preferences.snap, complaint), (Shading::Clay, Snap::Vertex, None));
}

#[test]
fn a_damaged_setting_costs_only_itself_and_unknown_ones_are_kept() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("settings.json");
    std::fs::write(&path, "{\"dark\": fal").unwrap();
    assert!(matches!(preferences_in(home.path()), (preferences, Some(_)) if preferences == Preferences::default()));
    std::fs::write(&path, r#"{"dark": false, "grid_step": -1, "shading": 3, "later": 1}"#).unwrap();
    let mut window = Window::launch(Vec::new(), folders(home.path()));
    window.tap(Key::Z);
    window.harness.state_mut().settings.finish();
    let (preferences, _) = preferences_in(home.path());
    assert!(
        !preferences.dark
            && preferences.wireframe
            && preferences.grid_step > 0.0
            && std::fs::read_to_string(path).unwrap().contains("later")
    );
}

#[test]
fn a_recovery_of_version_1_is_offered_to_one_editor_only() {
    let home = home_with(&[
        ("recovery-1/scene.glb", "recovery/a/scene.glb"),
        ("recovery-1/about.json", "recovery/a/about.json"),
    ]);
    let mut first = Window::launch(Vec::new(), folders(home.path()));
    first.press("Recover");
    assert!(first.node("Recovered cube").model.is_some() && first.editor().document.has_unsaved_work());
    assert_eq!(first.editor().document.name(), "yard.glb");
    assert!(Window::launch(Vec::new(), folders(home.path())).editor().dialog.is_none());
    drop(first);
    let mut third = Window::launch(Vec::new(), folders(home.path()));
    third.press("Discard");
    assert!(!home.path().join("recovery/a").exists());
}
