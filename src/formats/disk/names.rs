//! The names that a save may give to side files.

use std::path::{Component, Path};

/// In bytes. With a hash and an extension, that is within what file systems allow a name.
pub(super) const LONGEST_STEM: usize = 200;

/// A model must not get to plant hidden files either, which other programs take for their settings.
pub(crate) fn stays_inside(name: &str) -> bool {
    let is_ordinary = |part: Component| match part {
        Component::Normal(name) => {
            !name.as_encoded_bytes().starts_with(b".") && (!cfg!(windows) || suits_windows(&name.to_string_lossy()))
        }
        other => other == Component::CurDir,
    };
    !name.contains(':') && Path::new(&name.replace('\\', "/")).components().all(is_ordinary)
}

/// One that any system takes, with an extension after it.
pub(crate) fn plain_name(name: &str) -> String {
    let plain: String = name[..name.floor_char_boundary(LONGEST_STEM)]
        .chars()
        .take(60)
        .map(|letter| if letter.is_alphanumeric() || "-.".contains(letter) { letter } else { '_' })
        .collect();
    match plain.trim_start_matches(['.', '-']) {
        "" => "data".into(),
        plain if names_a_device(plain) => format!("_{plain}"),
        plain => plain.into(),
    }
}

fn suits_windows(name: &str) -> bool {
    !(name.contains(|sign: char| sign < ' ' || "<>\"|?*".contains(sign))
        || name.ends_with([' ', '.'])
        || names_a_device(name))
}

/// On Windows, whatever its extension.
fn names_a_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_side_file_gets_a_name_that_windows_refuses() {
        assert_eq!(["aux", "COM1.old", "auxiliary", "a?b"].map(plain_name), ["_aux", "_COM1.old", "auxiliary", "a_b"]);
        for name in ["nul.png", "Con", "what?.png", "maps. "] {
            assert!(!suits_windows(name) && stays_inside(name) != cfg!(windows), "{name}");
        }
        assert!(suits_windows("console.png"));
    }
}
