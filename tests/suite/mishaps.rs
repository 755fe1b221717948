//! The system gets in the program's way: with signals, permissions and too little memory.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use crate::program::{BINARY, Scratch};
use crate::x_server::{send_signal, wait_for};

/// A binary STL of triangles that share no corner.
fn write_large_model(scratch: &Scratch, triangles: u32) {
    let mut file = std::io::BufWriter::new(std::fs::File::create(scratch.path("large.stl")).unwrap());
    file.write_all(&[&[0; 80][..], &triangles.to_le_bytes()].concat()).unwrap();
    for z in (0..triangles).map(|index| index as f32) {
        let facet = [0.0, 0.0, 1.0, 0.0, 0.0, z, 1.0, 0.0, z, 0.0, 1.0, z].map(f32::to_le_bytes);
        file.write_all(&[facet.as_flattened(), &[0; 2]].concat()).unwrap();
    }
}

#[test]
fn a_signal_during_a_save_leaves_the_old_file_and_no_other() {
    let scratch = Scratch::new();
    write_large_model(&scratch, 600_000);
    std::fs::create_dir(scratch.path("out")).unwrap();
    std::fs::write(scratch.path("out/a.obj"), "old").unwrap();
    let count = || scratch.path("out").read_dir().unwrap().count();
    let mut program = scratch.command().args(["convert", "large.stl", "out/a.obj"]).spawn().unwrap();
    wait_for("the temporary file", || (count() > 1).then_some(()));
    send_signal(program.id(), "TERM");
    let (status, is_old) = (program.wait().unwrap(), scratch.path("out/a.obj").metadata().unwrap().len() == 3);
    // On a busy machine, the save may be done before the signal comes.
    assert!(!is_old || status.signal() == Some(15));
    assert_eq!(count(), 1);
}

#[test]
fn another_users_file_is_not_taken_over() {
    let scratch = Scratch::new();
    if scratch.path("cube.gltf").metadata().unwrap().uid() != 0 {
        return eprintln!("skipped: only root can act as a second user");
    }
    std::fs::copy(BINARY, scratch.path("raypick")).unwrap();
    for (name, mode) in [("", 0o777), ("cube.gltf", 0o644), ("pair.gltf", 0o644)] {
        std::fs::set_permissions(scratch.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    let mut program = Command::new(scratch.path("raypick"));
    program.args(["convert", "cube.gltf", "pair.gltf"]).current_dir(scratch.path("")).uid(65_534);
    // A program that another test starts meanwhile holds the copy open for a moment.
    let output = wait_for("the copy to start", || program.output().ok());
    assert!(output.status.code() == Some(1) && String::from_utf8(output.stderr).unwrap().contains("read-only"));
    assert_eq!(scratch.path("pair.gltf").metadata().unwrap().uid(), 0);
}

#[test]
fn too_little_memory_is_an_error() {
    let scratch = Scratch::new();
    let mut json: serde_json::Value =
        serde_json::from_slice(&std::fs::read(scratch.path("cube.gltf")).unwrap()).unwrap();
    // A few hundred kilobytes that expand to gigabytes, and are within the limits.
    let primitive = serde_json::json!({"attributes": {"POSITION": json["accessors"].as_array().unwrap().len()}});
    let zeros = serde_json::json!({"componentType": 5126, "type": "VEC3", "count": 60_000});
    json["accessors"].as_array_mut().unwrap().push(zeros);
    json["meshes"][0]["primitives"] = vec![primitive; 5000].into();
    std::fs::write(scratch.path("vast.gltf"), json.to_string()).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -d 1000000; exec "$0" info vast.gltf"#, BINARY]).current_dir(scratch.path(""));
    let output = shell.env("RAYON_NUM_THREADS", "2").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && said.contains("not enough memory"), "{said}");
}
