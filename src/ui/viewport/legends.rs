//! What tints or overdraws the picture, and the cards that say what the colours mean.

use std::sync::Arc;

use egui::{Button, Color32, ColorImage, Label, Rect, RichText, TextureHandle, TextureOptions, Ui, pos2, vec2};

use super::Area;
use crate::analysis::{Verdict, VerdictMap};
use crate::editor::words::{count, counted, percent};
use crate::editor::{Action, Command, LogAction};
use crate::pick::Mode;
use crate::render::RayKind;
use crate::ui::icons::Icon;
use crate::ui::{Panels, theme, widgets};
use crate::view::DepthBuffer;

const VERDICTS: [(Verdict, &str); 3] =
    [(Verdict::FalseHit, "false hits"), (Verdict::Lost, "lost"), (Verdict::OtherNode, "another node")];

/// A map, whether the theme was dark, and the texture that was made of them.
pub(super) type Tint = (Arc<VerdictMap>, bool, TextureHandle);

impl Panels<'_> {
    pub(super) fn tint(&mut self, ui: &Ui, area: Area) {
        let (kept, is_dark) = (self.memory.viewport.tint.take(), ui.visuals().dark_mode);
        let Some(map) = &self.editor.disagreement.map else { return };
        let upload = || {
            let mut colors = [Color32::TRANSPARENT; 5];
            for ((verdict, _), color) in VERDICTS.into_iter().zip(theme::of(ui).verdicts) {
                colors[verdict as usize] = color.gamma_multiply(0.45);
            }
            let image =
                ColorImage::new(map.size, map.verdicts.iter().map(|&verdict| colors[verdict as usize]).collect());
            (map.clone(), is_dark, ui.ctx().load_texture("disagreement", image, TextureOptions::NEAREST))
        };
        let kept = kept.filter(|(of, was_dark, _)| Arc::ptr_eq(of, map) && *was_dark == is_dark);
        let (.., texture) = self.memory.viewport.tint.insert(kept.unwrap_or_else(upload));
        let size = vec2(map.size[0] as f32, map.size[1] as f32) * map.cell as f32 / area.scale;
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        ui.painter_at(area.rect).image(texture.id(), Rect::from_min_size(area.rect.min, size), whole, Color32::WHITE);
    }

    /// A button that runs the command which ends what the card is about.
    pub(super) fn closer(&mut self, ui: &mut Ui, name: &str, command: Command) {
        let button = widgets::icon_button(ui, Icon::CLOSE, name, None, 18.0).on_hover_text(name);
        self.actions.extend(button.clicked().then_some(Action::Run(command)));
    }

    pub(super) fn disagreement_legend(&mut self, ui: &mut Ui) {
        let (rules, map) = (self.editor.rules, self.editor.disagreement.map.as_ref());
        self.closer(ui, "Stop tinting", Command::Disagreement);
        if !rules.mode.picks_volumes() && rules.ball().is_none() {
            ui.weak("Only Sphere, Box and Volume mode and a ball disagree with Polygon mode (5, 6, 7)");
            return;
        }
        ui.weak(format!("{} against Polygon", if rules.mode == Mode::Polygon { "A ball" } else { rules.mode.name() }));
        for ((verdict, name), color) in VERDICTS.into_iter().zip(theme::of(ui).verdicts) {
            let share = map.map_or("…".into(), |map| percent(map.share(verdict)));
            ui.add(Label::new(RichText::new(format!("{share} {name}")).color(color)).extend())
                .on_hover_text("Of the pixels where either picks something");
        }
    }

    pub(super) fn depth_legend(&mut self, ui: &mut Ui, buffer: DepthBuffer) {
        self.closer(ui, "End the preview", Command::PreviewDepth(None));
        ui.label(format!("Drawn as with a {} depth buffer.", buffer.name().to_lowercase()));
        ui.weak("Picks stay exact.");
    }

    pub(super) fn rays_legend(&mut self, ui: &mut Ui) {
        let (log, loaded) = (&self.editor.log, &self.editor.log.loaded);
        let icon = if log.hides_rays { Icon::EYE_SHUT } else { Icon::EYE };
        let eye = widgets::icon_button(ui, icon, Command::ShowRays.label(), None, 18.0);
        self.actions.extend(
            eye.on_hover_text(widgets::tooltip(Command::ShowRays)).clicked().then_some(Action::Run(Command::ShowRays)),
        );
        ui.add(Label::new(counted(loaded.count(), "ray", "rays")).extend());
        let kinds = [
            (RayKind::Hit, "hit", loaded.hits),
            (RayKind::Miss, "miss", loaded.misses),
            (RayKind::Changed, "changed", loaded.changed),
        ];
        for (kind, word, amount) in kinds.into_iter().filter(|&(_, word, amount)| amount > 0 || log.filter == word) {
            let text = RichText::new(format!("{} {word}", count(amount))).color(theme::of(ui).rays[kind as usize]);
            if ui.add(Button::selectable(log.filter == word, text)).on_hover_text("Show only these").clicked() {
                self.act(Action::Log(LogAction::Filter(if log.filter == word { String::new() } else { word.into() })));
            }
        }
        self.command_button(ui, "Cast again", Command::CastAgain);
        if loaded.closed > 0 || loaded.edition.is_some_and(|edition| edition != self.editor.stage().edition) {
            ui.weak("The scene has changed.");
        }
    }
}
