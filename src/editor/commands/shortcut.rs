//! Shortcuts, as the table of commands writes them and as each system does.

use crate::editor::Keys;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shortcut {
    pub keys: Keys,
    pub key: &'static str,
}

impl Shortcut {
    /// Such as "Ctrl+Shift+Z".
    pub(super) fn parse(text: &'static str) -> Self {
        Self {
            keys: Keys { command: text.contains("Ctrl+"), shift: text.contains("Shift+"), alt: text.contains("Alt+") },
            key: text.rsplit('+').next().unwrap_or(text),
        }
    }
}

/// The text with the names that this system has for the keys in it.
pub(crate) fn with_system_keys(text: &str) -> String {
    if cfg!(target_os = "macos") { text.replace("Ctrl", "Cmd").replace("Alt", "Option") } else { text.to_owned() }
}
