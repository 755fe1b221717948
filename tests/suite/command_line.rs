//! What the worked cases leave out.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::program::{Scratch, is_available, project_file};

#[test]
fn a_hit_log_of_version_1_replays_until_the_scene_changes() {
    let scratch = Scratch::new();
    std::fs::copy(project_file("tests/samples/hit-log-1.jsonl"), scratch.path("log")).unwrap();
    assert!(scratch.ok("replay room.gltf log").contains("4 of 4"));
    scratch.ok("edit room.gltf -o moved.glb --translate cube 0,0,0.01");
    let output = scratch.run(&["replay", "moved.glb", "log"]);
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8(output.stdout).unwrap().starts_with("line 1: hit 0 was node")
    );
}

#[test]
fn a_table_on_standard_input_gives_csv_rows_and_stats() {
    let scratch = Scratch::new();
    let mut command = scratch.command();
    command.args("pick layers.obj --rays - --csv --all --max-distance 5 --stats".split(' '));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"9 9 5 0 0 -1\n0.5 0.25 5 0 0 -1\n").unwrap();
    let output = child.wait_with_output().unwrap();
    let rows = "ray,rank,node,name,polygon,distance,x,y,z,nx,ny,nz\n0,,,,,,,,,,,\n1,0,0,layers,1,4.0,0.5,0.25,1.0,0.0,0.0,1.0\n1,1,0,layers,2,5.0,0.5,0.25,0.0,0.0,0.0,1.0\n";
    assert_eq!(String::from_utf8(output.stdout).unwrap(), rows);
    let stats: serde_json::Value = serde_json::from_slice(&output.stderr).unwrap();
    assert!(stats["rays"] == 2 && ["read_ms", "build_ms", "cast_ms"].iter().all(|key| stats[key].is_number()));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let scratch = Scratch::new();
    let mut child = scratch
        .command()
        .args("pick seam.obj --rays seam.csv --json".split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_name_cannot_steer_a_terminal() {
    let scratch = Scratch::new();
    scratch.ok("edit cube.gltf -o odd.glb --rename 0 a\u{1b}[2J\u{9b}0mb");
    for line in [
        "info odd.glb",
        "info odd.glb --json",
        "pick odd.glb --ray 0,0,5,0,0,-1 --all",
        "pick odd.glb --ray 0,0,5,0,0,-1 --csv",
    ] {
        assert!(!scratch.ok(line).contains(['\u{1b}', '\u{9b}']), "{line}");
    }
    assert_eq!(scratch.json("info odd.glb")["nodes"][0]["name"], "a\u{1b}[2J\u{9b}0mb");
}

#[test]
fn wrong_calls_exit_with_2_and_unknown_things_with_1() {
    let scratch = Scratch::new();
    let calls = [
        ("pick cube.gltf", 2),
        ("pick cube.gltf --pixel 1,1 --near -1", 2),
        ("pick cube.gltf --pixel 1,1 --eye 1,1,1 --target 1,1,1", 2),
        ("pick cube.gltf --pixel 1,nan", 2),
        ("pick cube.gltf --pixel 1,1 --size 0x5", 2),
        ("convert cube.gltf out.fbx", 2),
        ("edit cube.gltf -o out.glb --translate 0 1,2", 2),
        ("pick cube.gltf --pixel 1,1 --camera cube", 1),
        ("edit cube.gltf -o out.glb --delete-polygons cube 0-4000000000", 1),
    ];
    for (line, status) in calls {
        assert_eq!(scratch.run(&line.split(' ').collect::<Vec<_>>()).status.code(), Some(status), "{line}");
    }
    assert!(!scratch.path("out.glb").exists());
}

#[test]
fn whatever_the_view_leaves_out_is_fitted() {
    let scratch = Scratch::new();
    for flags in [
        "",
        " --eye -3,2,5",
        " --target 0.5,0,0",
        " --ortho 3",
        " --near 0.001",
        " --far 1e9",
        " --up 0,0,1",
        " --fov 5",
        " --ortho 3 --near -10",
    ] {
        assert_eq!(
            scratch.json(&format!("pick cube.gltf --pixel 640,400{flags}"))["hits"][0]["front"],
            true,
            "{flags}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_window_says_what_is_missing_and_render_works() {
    let scratch = Scratch::new();
    let run = |line: &str| {
        scratch
            .command()
            .args(line.split_whitespace())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .output()
            .unwrap()
    };
    let said = String::from_utf8(run("").stderr).unwrap();
    assert!(said.contains("DISPLAY") && said.contains("need neither") && !said.contains("panicked"), "{said}");
    let output = run("render cube.gltf -o cube.png --size 40x30 --background transparent --shading clay");
    if is_available(output.status.success(), &String::from_utf8_lossy(&output.stderr)) {
        let picture = image::open(scratch.path("cube.png")).unwrap().into_rgba8();
        assert_eq!(
            (picture.dimensions(), picture.get_pixel(0, 0)[3], picture.get_pixel(20, 15)[3]),
            ((40, 30), 0, 255)
        );
    }
}

#[test]
fn a_hit_log_with_a_pose_replays_on_that_pose() {
    let scratch = Scratch::new();
    std::fs::copy(project_file("tests/samples/hit-log-1-pose.jsonl"), scratch.path("log")).unwrap();
    assert!(scratch.ok("replay arm.gltf log").contains("2 of 2"));
    scratch.ok("edit arm.gltf -o raised.glb --offset-keys --translate hand 0,0,1");
    assert_eq!(scratch.run(&["replay", "raised.glb", "log"]).status.code(), Some(1));
}

#[test]
fn an_animation_and_a_turn_are_written_as_numbered_pictures() {
    let scratch = Scratch::new();
    let trial = scratch.run(&["render", "arm.gltf", "-o", "still.png", "--size", "1x1"]);
    if !is_available(trial.status.success(), &String::from_utf8_lossy(&trial.stderr)) {
        return;
    }
    scratch.ok("render arm.gltf -o reach-##.png --fps 2 --size 64x32 --background transparent");
    scratch.ok("render cart.gltf -o turn.png --turntable 3 --size 64x32 --background transparent");
    let covered = |name: &str| {
        let picture = image::open(scratch.path(name)).unwrap().into_rgba8();
        picture.pixels().filter(|pixel| pixel[3] > 0).count()
    };
    let reaches = ["reach-01.png", "reach-02.png", "reach-03.png"].map(covered);
    assert!(reaches[0] > 0 && reaches.is_sorted_by(|a, b| a < b), "the camera stands still: {reaches:?}");
    let turns = ["turn-0001.png", "turn-0002.png", "turn-0003.png"].map(covered);
    assert!(!turns.contains(&0) && turns[0] != turns[1], "{turns:?}");
    assert!(!scratch.path("reach-04.png").exists() && !scratch.path("turn-0004.png").exists());
}

#[cfg(unix)]
#[test]
fn git_shows_changes_with_the_manuals_lines() {
    let (scratch, manual) = (Scratch::new(), std::fs::read_to_string(project_file("docs/changes.md")).unwrap());
    let setup: Vec<_> =
        manual.lines().filter(|line| line.starts_with("git config") || line.ends_with(".gitattributes")).collect();
    let work = "raypick convert cube.gltf a.glb; git add a.glb; git --no-pager diff --cached
        raypick edit a.glb -o a.glb --rename 0 Box; git --no-pager diff
        git difftool -y -x 'echo the tool runs'";
    let path = format!(
        "{}:{}",
        std::path::Path::new(crate::program::BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = std::process::Command::new("sh");
    shell.args(["-ec", &format!("git init -q\n{}\n{work}", setup.join("\n"))]).current_dir(scratch.path(""));
    let output = shell.env_clear().env("PATH", path).env("HOME", scratch.path("")).output().unwrap();
    let (printed, said) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    if is_available(output.status.code() != Some(127), &said) {
        assert!(
            output.status.success() && printed.contains("+ node cube") && printed.contains("\"Box\""),
            "{printed}{said}"
        );
        assert!(printed.contains("the tool runs"), "{printed}{said}");
    }
}

#[test]
fn rays_with_very_many_hits_are_all_printed_once_and_in_order() {
    let scratch = Scratch::new();
    std::fs::write(scratch.path("pile.obj"), format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "f 1 2 3\n".repeat(150)))
        .unwrap();
    let hits = |ray: usize| (600..800).contains(&ray) || ray.is_multiple_of(97);
    let row = |ray| if hits(ray) { "0.2,0.2,5,0,0,-1\n" } else { "2,2,5,0,0,-1\n" };
    std::fs::write(scratch.path("rays.csv"), String::from_iter((0..2000).map(row))).unwrap();
    let printed = scratch.ok("pick pile.obj --rays rays.csv --all --csv");
    let rays = printed.lines().skip(1).map(|line| line.split(',').next().unwrap().parse::<usize>().unwrap());
    assert!(rays.eq((0..2000).flat_map(|ray| std::iter::repeat_n(ray, if hits(ray) { 150 } else { 1 }))));
}
