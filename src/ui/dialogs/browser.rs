//! Choosing a file where the desktop has no dialog: a path that Tab completes, over a listing of its folder.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use egui::accesskit::Role;
use egui::{Align2, Key, Modifiers, Rect, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use crate::editor::{Action, FileAction, PathPurpose};
use crate::formats;
use crate::formats::text::printable;
use crate::ui::Panels;
use crate::ui::icons::Icon;
use crate::ui::widgets::{self, ROW_HEIGHT};

/// Reading more would hold up the window. A name that is not among them can still be typed.
const MOST_ENTRIES: usize = 20_000;
const UP: &str = "..";

#[derive(Default)]
pub(super) struct Memory {
    folder: PathBuf,
    /// The folders, and then the files of the wanted kinds.
    entries: Vec<Entry>,
    /// The row that the arrow keys have gone to.
    marked: Option<usize>,
    /// The first Enter on a file that exists only arms the second.
    is_armed: bool,
}

#[derive(Clone)]
struct Entry {
    name: String,
    is_folder: bool,
}

impl Memory {
    fn list(&mut self, folder: &Path, extensions: &[&str]) {
        if self.folder == folder {
            return;
        }
        let entry = |entry: std::fs::DirEntry| {
            let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
            let is_wanted =
                path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)));
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && path.is_dir()));
            (is_wanted || is_folder).then_some(Entry { name, is_folder })
        };
        self.entries = folder.read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES).filter_map(entry).collect();
        self.entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
        self.folder = folder.to_owned();
    }

    /// Hidden ones only once their dot is typed.
    fn beginning_with(&self, start: &str) -> Vec<Entry> {
        let start = start.to_lowercase();
        let fits = |entry: &&Entry| {
            entry.name.to_lowercase().starts_with(&start) && (!entry.name.starts_with('.') || !start.is_empty())
        };
        self.entries.iter().filter(fits).cloned().collect()
    }
}

/// The folder that is listed, and the name that has been begun in it.
fn split(typed: &str, start: &Path) -> (PathBuf, String) {
    let path = typed_path(typed, start);
    // `Path` takes a last dot for the folder itself.
    if typed.trim().rsplit(is_separator).next() == Some(".") {
        return (path.components().collect(), ".".into());
    }
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if !typed.trim().is_empty() && !typed.trim().ends_with(is_separator) => {
            (folder.to_owned(), name.to_string_lossy().into_owned())
        }
        _ => (path, String::new()),
    }
}

/// As far as all the names agree.
fn completion(entries: &[Entry]) -> Option<String> {
    let (first, others) = entries.split_first()?;
    let agreeing = |other: &Entry| {
        first.name.chars().zip(other.name.chars()).take_while(|(a, b)| a.to_lowercase().eq(b.to_lowercase())).count()
    };
    Some(match others.iter().map(agreeing).min() {
        Some(length) => first.name.chars().take(length).collect(),
        None if first.is_folder => format!("{}{MAIN_SEPARATOR}", first.name),
        None => first.name.clone(),
    })
}

impl Panels<'_> {
    pub(super) fn path_form(&mut self, ui: &mut Ui, purpose: &PathPurpose) {
        let (start, name) = self.editor.suggested_path(purpose);
        let [tab, down, up] = [Key::Tab, Key::ArrowDown, Key::ArrowUp]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let (changed, mut entered) = self.entry(ui, "Path", || start.join(&name).to_string_lossy().into_owned());
        let (form, wants_folder) = (&mut self.memory.form, *purpose == PathPurpose::Library);
        let (folder, begun) = split(&form.text, &start);
        form.browser.list(&folder, &purpose.extensions());
        let fitting = form.browser.beginning_with(&begun);
        // A name to save under is no search.
        let mut rows =
            if begun.is_empty() || purpose.writes() { form.browser.beginning_with("") } else { fitting.clone() };
        if folder.parent().is_some() && (begun.is_empty() || purpose.writes()) {
            rows.insert(0, Entry { name: UP.into(), is_folder: true });
        }
        let marked = form.browser.marked.filter(|_| !changed).map_or(down, |row| row + 1 + down);
        form.browser.marked = marked.min(rows.len()).checked_sub(1 + up);
        form.browser.is_armed &= !changed;
        let (marked, clicked) =
            (form.browser.marked.filter(|_| entered || tab > 0), listing(ui, &rows, &form.browser, down + up > 0));
        let new_path = match clicked.or(marked).map(|row| &rows[row]) {
            Some(Entry { name, is_folder: true }) => {
                entered = false;
                let inner = if name == UP { folder.parent().map(Path::to_owned) } else { Some(folder.join(name)) };
                inner.map(|inner| inner.join(if purpose.writes() { begun.as_str() } else { "" }))
            }
            Some(file) => Some(folder.join(&file.name)).filter(|_| !wants_folder),
            None if tab > 0 => completion(&fitting).map(|name| folder.join(name)),
            None => Some(typed_path(&form.text, &start))
                .filter(|path| entered && !wants_folder && path.is_dir())
                .map(|path| path.join("")),
        };
        if let Some(path) = new_path {
            form.text = path.to_string_lossy().into_owned();
            form.is_completed = true;
            form.browser.marked = None;
            form.browser.is_armed = false;
        }
        let is_chosen = clicked.is_some_and(|row| !rows[row].is_folder && !purpose.writes() && !wants_folder);
        let path = typed_path(&form.text, &start);
        self.confirm_path(ui, purpose, (path, &start), entered || is_chosen);
    }

    fn confirm_path(&mut self, ui: &mut Ui, purpose: &PathPurpose, (path, start): (PathBuf, &Path), entered: bool) {
        let (memory, wants_folder) = (&mut self.memory.form.browser, *purpose == PathPurpose::Library);
        let replaces = purpose.writes() && path.is_file();
        let is_possible = if wants_folder {
            path.is_dir()
        } else if purpose.writes() {
            !path.is_dir()
        } else {
            path.is_file()
        };
        let is_armed = memory.is_armed;
        memory.is_armed |= entered && replaces;
        let warning = match () {
            () if replaces && is_armed => "That file exists. Press Enter again to replace it.",
            () if replaces => "That file exists.",
            () if !is_possible && !wants_folder && !path.is_dir() && path.extension().is_some() => {
                "There is no such file."
            }
            () => "",
        };
        if !warning.is_empty() {
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        } else if wants_folder {
            widgets::hint(ui, "The models in this folder, and in those below it, are the parts. Tab completes.");
        } else {
            let (kinds, start) = (purpose.extensions().join(", ."), start.to_string_lossy());
            widgets::hint(ui, &format!("A .{kinds} file. Tab completes. A name alone is in {}", printable(&start)));
        }
        let verb = if replaces {
            "Replace"
        } else if purpose.writes() {
            "Save"
        } else {
            purpose.title()
        };
        if (self.buttons(ui, &[verb]).is_some() || (entered && (is_armed || !replaces))) && is_possible {
            self.act(Action::File(FileAction::UsePath(purpose.clone(), path)));
        }
    }
}

/// Returns the row that was clicked.
fn listing(ui: &mut Ui, rows: &[Entry], memory: &Memory, follows_mark: bool) -> Option<usize> {
    let height = (ui.ctx().content_rect().height() - 260.0).clamp(3.0 * ROW_HEIGHT, 12.0 * ROW_HEIGHT);
    let mut area = ScrollArea::vertical()
        .id_salt(&memory.folder)
        .auto_shrink(false)
        .max_height(height)
        .min_scrolled_height(height);
    if let Some(row) = memory.marked.filter(|_| follows_mark) {
        area = area.vertical_scroll_offset((row as f32 * ROW_HEIGHT - height * 0.5).max(0.0));
    }
    let mut clicked = None;
    egui::Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(4).inner_margin(3).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, in_view| {
            for (index, entry) in in_view.clone().zip(&rows[in_view]) {
                let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
                response.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, &entry.name));
                widgets::paint_highlight(ui, &response, memory.marked == Some(index));
                let icon = if entry.is_folder { Icon::GROUP } else { Icon::MESH };
                icon.paint(ui.painter(), rect.left_center() + vec2(12.0, 0.0), 13.0, ui.visuals().weak_text_color());
                let name = Rect::from_min_max(rect.min + vec2(26.0, 0.0), rect.max);
                widgets::paint_name(ui, name, Align2::LEFT_CENTER, &entry.name, 13.0, ui.visuals().text_color());
                // The second click of a double click would land in the folder that the first has opened.
                clicked = clicked.or((response.clicked() && !response.double_clicked()).then_some(index));
            }
        });
    });
    clicked
}

/// Takes a path as it is typed or pasted: in quotes, from the home folder, or as a file URL.
fn typed_path(typed: &str, folder: &Path) -> PathBuf {
    let typed = typed.trim().trim_matches(['"', '\'']);
    if let Some(url) = typed.strip_prefix("file://") {
        let path = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        return formats::path_in_file_url(&path).into();
    }
    let below_home = typed.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(is_separator));
    match below_home.zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest.trim_start_matches(is_separator)),
        None => folder.join(typed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_begins_a_hidden_name_and_a_tilde_is_the_home_folder() {
        let (start, home) = (Path::new("work"), std::env::home_dir().unwrap());
        assert_eq!(split("parts/.", start), (start.join("parts"), ".".into()));
        assert_eq!(split("parts/a.", start), (start.join("parts"), "a.".into()));
        assert_eq!(typed_path(&format!("~{MAIN_SEPARATOR}a.glb"), start), home.join("a.glb"));
        assert_eq!([typed_path("~", start), typed_path("~a.glb", start)], [home, start.join("~a.glb")]);
    }
}
