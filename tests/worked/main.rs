//! The worked cases in `tests/cases/cases.jsonl`. Each stands for a kind of fault, which its `why` names, and is
//! a test of its own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../suite/program.rs"]
mod program;

use std::collections::BTreeMap;

use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use serde_json::Value;

use crate::program::{Scratch, is_available, project_file};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    topic: String,
    name: String,
    why: String,
    before: Vec<Vec<String>>,
    run: Vec<String>,
    exit: i32,
    /// Words that standard error must hold, and text that standard output must and must not hold.
    says: Vec<String>,
    prints: Vec<String>,
    never: Vec<String>,
    /// A part of the JSON that is printed; with `each`, of every one of `count` lines.
    expect: Option<Value>,
    each: Option<Value>,
    count: Option<usize>,
    within: Option<f64>,
    /// By the name of a file that was written: a part of its glTF JSON; how often, or with `true` whether, texts stand
    /// in its bytes, read as Latin-1 after a line feed; the colour of its middle pixel.
    saved: BTreeMap<String, Value>,
    occurs: BTreeMap<String, BTreeMap<String, Value>>,
    centre: BTreeMap<String, [u8; 3]>,
    /// How far each of those channels may be off, if not by three.
    levels: Option<u8>,
    /// Files that must be equal.
    same: Vec<String>,
}

fn holds(got: &Value, wanted: &Value, within: f64) -> bool {
    match (got, wanted) {
        (Value::Object(_), Value::Object(members)) => {
            members.iter().all(|(key, member)| holds(&got[key], member, within))
        }
        (Value::Array(got), Value::Array(wanted)) => {
            got.len() == wanted.len() && got.iter().zip(wanted).all(|(a, b)| holds(a, b, within))
        }
        _ => got.as_f64().zip(wanted.as_f64()).map_or(got == wanted, |(a, b)| (a - b).abs() <= within),
    }
}

fn check(case: &Case) {
    let (scratch, about) = (Scratch::new(), format!("{} ({})", case.name, case.why));
    let run = |words: &[String]| scratch.command().args(words).output().unwrap();
    for words in &case.before {
        let (words, file) = match &words[..] {
            [words @ .., into, file] if into == ">" => (words, Some(file)),
            words => (words, None),
        };
        let output = run(words);
        assert!(output.status.success(), "{about}: {words:?} failed");
        if let Some(file) = file {
            std::fs::write(scratch.path(file), output.stdout).unwrap();
        }
    }
    if case.run[0] == "render" && !can_render(&scratch) {
        return;
    }
    let output = run(&case.run);
    let (printed, said) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr).to_lowercase());
    assert_eq!(output.status.code(), Some(case.exit), "{about}: {said}");
    assert!(
        !said.contains("panicked") && case.says.iter().all(|word| said.contains(&word.to_lowercase())),
        "{about}: {said}"
    );
    assert!(
        case.prints.iter().all(|text| printed.contains(text)) && !case.never.iter().any(|text| printed.contains(text)),
        "{about}: {printed}"
    );
    if let Some(wanted) = case.expect.as_ref().or(case.each.as_ref()) {
        assert_eq!(printed.lines().count(), case.count.unwrap_or(1), "{about}");
        for line in printed.lines() {
            assert!(
                holds(&serde_json::from_str(line).unwrap(), wanted, case.within.unwrap_or(1e-4)),
                "{about}: wanted {wanted}, got {line}"
            );
        }
    }
    check_files(case, &scratch, &about);
}

fn can_render(scratch: &Scratch) -> bool {
    let output = scratch.run(&["render", "cube.gltf", "-o", "trial.png", "--size", "1x1"]);
    is_available(output.status.success(), &String::from_utf8_lossy(&output.stderr))
}

fn check_files(case: &Case, scratch: &Scratch, about: &str) {
    let read = |name: &str| std::fs::read(scratch.path(name)).unwrap();
    assert!(case.same.windows(2).all(|pair| read(&pair[0]) == read(&pair[1])), "{about}: {:?} differ", case.same);
    for (name, wanted) in &case.saved {
        let bytes = read(name);
        let text = if bytes.starts_with(b"glTF") { &bytes[20..] } else { &bytes };
        let json: Value = serde_json::Deserializer::from_slice(text).into_iter().next().unwrap().unwrap();
        assert!(holds(&json, wanted, 1e-4), "{about}: wanted {wanted}, got {json}");
    }
    for (name, counts) in &case.occurs {
        let text: String = [b'\n'].into_iter().chain(read(name)).map(char::from).collect();
        for (part, wanted) in counts {
            let count = text.matches(part).count();
            assert!(*wanted == count || *wanted == (count > 0), "{about}: {part} stands {count} times");
        }
    }
    for (name, wanted) in &case.centre {
        let picture = image::open(scratch.path(name)).unwrap().into_rgb8();
        let got = picture.get_pixel(picture.width() / 2, picture.height() / 2).0;
        assert!(
            got.iter().zip(wanted).all(|(a, &b)| a.abs_diff(b) <= case.levels.unwrap_or(3)),
            "{about}: wanted {wanted:?}, got {got:?}"
        );
    }
}

fn main() -> std::process::ExitCode {
    let lines = std::fs::read_to_string(project_file("tests/cases/cases.jsonl")).unwrap();
    let trial = |case: Case| {
        Trial::test(format!("{}::{}", case.topic, case.name), move || {
            check(&case);
            Ok(())
        })
    };
    let trials = lines.lines().map(|line| trial(serde_json::from_str(line).unwrap())).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
