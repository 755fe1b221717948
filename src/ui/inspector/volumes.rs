//! A node's volumes: how well they fit, fitting them, their list, and the numbers of the selected one.

use std::time::{Duration, Instant};

use egui::{Button, RichText, ScrollArea, Slider, Ui, vec2};
use glam::DVec3;

use super::angles::{plainest_degrees, rotation_of};
use crate::analysis::FitQuality;
use crate::editor::words::{count, counted, percent};
use crate::editor::{Action, Command, Control, ListedVolume};
use crate::geom::{MOST_FITTED, Volume, VolumeKind};
use crate::scene::NodeId;
use crate::ui::Panels;
use crate::ui::icons::Icon;
use crate::ui::names::for_painting;
use crate::ui::widgets::{self, ROW_HEIGHT, row, share};

/// A measurement that takes longer waits until a drag or an animation is over.
const QUICK: Duration = Duration::from_millis(8);

#[derive(Default)]
pub(super) struct Memory {
    measured: Option<Measured>,
    /// The volume that the list was last scrolled to.
    listed: Option<(NodeId, u32)>,
}

#[derive(Clone, Copy)]
struct Measured {
    node: NodeId,
    revision: u64,
    quality: FitQuality,
    time: Duration,
}

impl Panels<'_> {
    pub(super) fn volumes_section(&mut self, ui: &mut Ui, id: NodeId) {
        let editor = self.editor;
        let listed: Vec<_> = editor.workspace().volumes_for(id).collect();
        widgets::section_open_if(ui, "Volumes", editor.rules.mode.picks_volumes() || !listed.is_empty(), |ui| {
            ui.spacing_mut().button_padding.x = 3.0;
            self.fit_controls(ui);
            self.fit_quality(ui, id);
            row(ui, "Add", |ui| {
                let size = vec2(share(ui, 3), ROW_HEIGHT);
                for kind in VolumeKind::ALL {
                    let command = Command::AddVolume(kind);
                    let button =
                        ui.add_sized(size, Button::new(kind.name()).truncate()).accessible_name(command.label());
                    self.actions
                        .extend(button.on_hover_text(command.label()).clicked().then_some(Action::Run(command)));
                }
            });
            self.volume_list(ui, id, &listed);
            if let Some(selected) = editor.workspace().selected_volume() {
                let size = selected.volume.surface_area().sqrt().max(1e-6);
                let edited = fields(ui, selected.volume, size * 0.002).filter(|volume| volume.check().is_ok());
                let preview =
                    |volume| Action::Preview(Control::Field("volume".into()), selected.changed_to("Set", volume));
                self.actions.extend(edited.map(preview));
            }
        });
    }

    /// Dragging the count shows each fit, and letting go keeps the last.
    fn fit_controls(&mut self, ui: &mut Ui) {
        let (editor, mut count) = (self.editor, self.editor.preferences.fit_count);
        let kinds = VolumeKind::ALL.map(|kind| (kind, kind.name(), "The kind of volume to fit"));
        let kind = row(ui, "Fit with", |ui| widgets::choice(ui, editor.preferences.fit_kind, &kinds));
        let (is_slid, is_pressed) = row(ui, "Up to", |ui| {
            ui.spacing_mut().slider_width = ui.available_width() - 72.0;
            let slider = Slider::new(&mut count, 1..=MOST_FITTED).logarithmic(true).smart_aim(false).show_value(false);
            let is_slid = ui.add(slider).accessible_name("Number of volumes slider").changed();
            let typed = widgets::number(ui, "Number of volumes", count as f64, 0.1, 32.0);
            count = typed.map_or(count, |typed| (typed.round() as usize).clamp(1, MOST_FITTED));
            let button = ui.add_sized(vec2(32.0, ROW_HEIGHT), Button::new("Fit"));
            (is_slid || typed.is_some(), button.on_hover_text(Command::FitVolumes.label()).clicked())
        });
        let is_new_count = is_slid && count != editor.preferences.fit_count;
        if kind.is_some() || is_new_count {
            self.prefer(|new| (new.fit_kind, new.fit_count) = (kind.unwrap_or(new.fit_kind), count));
        }
        if is_pressed {
            self.act(Action::Run(Command::FitVolumes));
        } else if is_new_count {
            let operation = editor.workspace().fit_volumes(editor.preferences.fit_kind, count);
            self.act(Action::Preview(Control::Field("fit".into()), operation));
        }
    }

    fn fit_quality(&mut self, ui: &mut Ui, node: NodeId) {
        let (stage, measured) = (self.editor.stage(), &mut self.memory.inspector.volumes.measured);
        let is_moving = self.editor.is_advancing() || self.editor.drag.is_some();
        let holds = |last: &Measured| {
            last.node == node && (last.revision == stage.revision || (is_moving && last.time > QUICK))
        };
        *measured = measured.filter(holds).or_else(|| {
            let (start, quality) = (Instant::now(), FitQuality::of(stage, node)?);
            Some(Measured { node, revision: stage.revision, quality, time: start.elapsed() })
        });
        let Some(Measured { quality, revision, .. }) = *measured else { return };
        let header = ["False hits", "Lost hits"].map(|name| RichText::new(name).weak());
        widgets::figures(ui, "", 66.0, &header).on_hover_text(
            "Of 20,000 rays from all directions: the share of those it takes that miss the mesh, \
             and the share of those on the mesh that it doesn't take",
        );
        let tallies =
            [("Sphere", Some(quality.sphere)), ("Box", Some(quality.bounding_box)), ("Volumes", quality.volumes)];
        for (name, tally) in tallies.into_iter().filter_map(|(name, tally)| Some((name, tally?))) {
            let mut cells = [tally.false_share(), tally.lost_share()].map(|share| RichText::new(percent(share)));
            if revision != stage.revision {
                cells = cells.map(RichText::weak);
            } else if tally.lost > 0 {
                cells[1] = cells[1].clone().color(ui.visuals().warn_fg_color);
            }
            let (false_hits, lost) = (counted(tally.false_hits, "false hit", "false hits"), count(tally.lost));
            widgets::figures(ui, name, 66.0, &cells)
                .on_hover_text(format!("{false_hits}, {} true, {lost} lost", count(tally.both)));
        }
        ui.add_space(6.0);
    }

    fn volume_list(&mut self, ui: &mut Ui, id: NodeId, listed: &[ListedVolume]) {
        let (selected, step) = (self.editor.selection.volume(), ROW_HEIGHT + ui.spacing().item_spacing.y);
        let mut list = ScrollArea::vertical().id_salt("volumes").max_height(4.5 * step).min_scrolled_height(4.5 * step);
        let place = listed.iter().position(|one| Some((one.node, one.index)) == selected);
        if std::mem::replace(&mut self.memory.inspector.volumes.listed, selected) != selected
            && !ui.rect_contains_pointer(ui.max_rect())
            && let Some(place) = place
        {
            list = list.vertical_scroll_offset(place.saturating_sub(1) as f32 * step);
        }
        list.show_rows(ui, ROW_HEIGHT, listed.len(), |ui, rows| {
            for (row, one) in rows.clone().zip(&listed[rows]) {
                let on = if one.node == id {
                    String::new()
                } else {
                    format!(" on {}", self.editor.document.label(one.node))
                };
                let label = for_painting(&format!("{} {}{on}", one.volume.kind().name(), one.index), 80);
                ui.horizontal(|ui| {
                    let remove = widgets::icon_button(ui, Icon::CLOSE, &format!("Remove {label}"), None, ROW_HEIGHT);
                    if remove.on_hover_text("Remove this volume").clicked() {
                        self.act(Action::Edit(one.removal(self.editor.workspace())));
                    }
                    let button = Button::selectable(place == Some(row), (label, egui::Atom::grow())).truncate();
                    if ui.add(button.min_size(vec2(ui.available_width() - 10.0, ROW_HEIGHT))).clicked() {
                        self.act(Action::SelectVolume(one.node, one.index));
                    }
                });
            }
        });
    }
}

/// In its node's own space. Returns the volume if the user changed it.
fn fields(ui: &mut Ui, before: Volume, speed: f64) -> Option<Volume> {
    let point = |ui: &mut Ui, name: &str, point: &mut DVec3| {
        *point = widgets::vector(ui, name, *point, speed).unwrap_or(*point)
    };
    let length = |ui: &mut Ui, radius: &mut f64| {
        let typed = row(ui, "Radius", |ui| widgets::number(ui, "Volume radius", *radius, speed, share(ui, 3)));
        *radius = typed.map_or(*radius, |typed| typed.max(0.0));
    };
    let mut volume = before;
    match &mut volume {
        Volume::Sphere { center, radius } => {
            point(ui, "Middle", center);
            length(ui, radius);
        }
        Volume::Capsule { ends: [from, to], radius } => {
            point(ui, "From", from);
            point(ui, "To", to);
            length(ui, radius);
        }
        Volume::Box { center, half_size, rotation } => {
            point(ui, "Middle", center);
            point(ui, "Half size", half_size);
            *half_size = half_size.max(DVec3::ZERO);
            *rotation = widgets::vector(ui, "Turn °", plainest_degrees(rotation.normalize()), 0.5)
                .map_or(*rotation, rotation_of);
        }
    }
    (volume != before).then_some(volume)
}
