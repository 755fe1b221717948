//! The Problems tab: a row for each kind in each node, which opens to its places.

use egui::{Label, Panel, RichText, Ui};

use super::rows::{self, Row};
use crate::analysis::Problem;
use crate::editor::{Action, Command, ProblemRow};
use crate::ui::{Panels, theme, widgets};

impl Panels<'_> {
    /// From right to left.
    pub(super) fn problems_controls(&mut self, ui: &mut Ui) {
        self.command_button(ui, "Fix all", Command::FixAll);
        self.command_button(ui, "Limits…", Command::Limits);
        if self.editor.current_report().is_none() && ui.available_width() > 70.0 {
            ui.weak("Checking…");
        }
    }

    pub(super) fn problems(&mut self, ui: &mut Ui) {
        ui.take_available_space();
        let Some((report, is_current)) = self.editor.report() else {
            let room = self.editor.stage().check_room_for_trees();
            return widgets::hint(
                ui,
                &room
                    .map_or_else(|error| format!("The scene can't be checked, since {error}"), |()| "Checking…".into()),
            );
        };
        if report.problems.is_empty() {
            return widgets::hint(
                ui,
                if is_current {
                    "No problems. Limits… adds checks for thin walls and budgets."
                } else {
                    "Checking…"
                },
            );
        }
        let chosen = self.editor.chosen_problem();
        let cut_short = report.is_cut_short.then_some("There are more overlaps than are listed.");
        if let Some(why) = chosen.map(|(index, _)| report.problems[index].kind.why).or(cut_short) {
            let frame = egui::Frame::NONE.inner_margin(egui::Margin { top: 4, ..egui::Margin::ZERO });
            Panel::bottom("why")
                .frame(frame)
                .resizable(false)
                .show(ui, |ui| ui.add(Label::new(RichText::new(why).size(12.5)).wrap()));
        }
        // The chosen one is open, if it has several places.
        let (open, sites) = chosen
            .map(|(index, _)| (index, report.problems[index].sites.len()))
            .filter(|&(_, sites)| sites > 1)
            .unwrap_or_default();
        ui.add_enabled_ui(is_current, |ui| {
            rows::list(ui, "problems", report.problems.len() + sites, |ui, place| {
                let row = match place.checked_sub(open + 1) {
                    Some(site) if site < sites => (open, Some(site)),
                    Some(_) => (place - sites, None),
                    None => (place, None),
                };
                self.problem_row(ui, &report.problems[row.0], row, chosen == Some(row));
            });
        });
    }

    fn problem_row(&mut self, ui: &mut Ui, problem: &Problem, row @ (_, site): ProblemRow, is_chosen: bool) {
        let editor = self.editor;
        let whereabouts = || problem.whereabouts(editor.scene(), |node| editor.document.label(node));
        let (subject, what, remark) = match (site, problem.sites_of(site)) {
            (Some(_), [only]) => (String::new(), problem.describe(only), ""),
            (_, [only]) if only.amount.is_some() => {
                (whereabouts(), format!("{}: {}", problem.title(), problem.describe(only)), problem.kind.why)
            }
            _ => (whereabouts(), problem.title(), problem.kind.why),
        };
        let is_selected = problem.node.is_some_and(|node| editor.workspace().has_selected(node));
        let dot = site.is_none().then(|| if is_selected { theme::of(ui).accent } else { theme::of(ui).problem });
        let (response, is_fixed) =
            Row { dot, cells: [&subject, &what, remark], is_chosen, button: problem.fix.map(|fix| fix.label()) }
                .show(ui);
        if is_fixed {
            self.actions.extend(problem.fixing(site).map(Action::Edit));
        } else if response.clicked() {
            self.act(Action::ChooseProblem(row));
        }
    }
}
