//! The steps from a pixel to a hit, with their numbers. The one that is pointed at is lit up in the viewport.

use egui::{Frame, Label, RichText, Sense, Shape, Ui, UiBuilder};
use glam::DMat4;

use crate::analysis::{Test, Unprojection, Working};
use crate::editor::words::{number, vector};
use crate::editor::{Action, Command, Request};
use crate::formats::text::printable;
use crate::geom::{Solid, Span};
use crate::ui::Panels;
use crate::ui::widgets;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Step {
    Pixel,
    Device,
    NearPoint,
    FarPoint,
    Ray,
    /// Of a sphere, capsule, box, line or point, or of a swept ball.
    Shape,
    Plane,
    Inside,
}

/// A step, its title, how it is worked out, and its named values.
type Lines = (Step, String, &'static str, Vec<(&'static str, String)>);

const DIGITS: usize = 5;

fn span(Span { start, end }: Span) -> String {
    match (start.is_finite(), end.is_finite()) {
        _ if start > end => "nowhere".into(),
        (true, true) => format!("{} to {}", number(start, DIGITS), number(end, DIGITS)),
        (true, false) => format!("from {} on", number(start, DIGITS)),
        _ => "everywhere".into(),
    }
}

fn unprojecting(&Unprojection { view, pixel, device, near, far }: &Unprojection) -> [Lines; 4] {
    let size = format!("{} × {}", view.size[0], view.size[1]);
    let inverse = "The device coordinates with z = −1 or 1, times the inverse of projection × view, divided by w";
    [
        (
            Step::Pixel,
            "Pixel".into(),
            "The middle of the pixel, from the top left corner",
            vec![("", format!("{}, {} of {size}", pixel.x, pixel.y))],
        ),
        (
            Step::Device,
            "Normalised device coordinates".into(),
            "x = 2 × pixel x / width − 1\ny = 1 − 2 × pixel y / height",
            vec![("", format!("{}, {}", number(device.x, DIGITS), number(device.y, DIGITS)))],
        ),
        (
            Step::NearPoint,
            format!("Unprojected to near, {}", number(view.near, 4)),
            inverse,
            vec![("", vector(near, DIGITS))],
        ),
        (
            Step::FarPoint,
            format!("Unprojected to far, {}", number(view.far, 4)),
            inverse,
            vec![("", vector(far, DIGITS))],
        ),
    ]
}

fn testing(working: &Working, name: &str, test: Test) -> Vec<Lines> {
    let (ray, value) = (working.ray, |value: f64| number(value, DIGITS));
    let verdict = |solid: &Solid| match solid.span(&ray).filter(|inside| !inside.intersect(working.valid).is_empty()) {
        Some(inside) => ("Inside", span(inside)),
        None => ("Inside", "nowhere: a miss".into()),
    };
    match test {
        Test::Round { solid, on_ray, core, radius } => {
            let (kind, center) =
                if matches!(solid, Solid::Sphere(_)) { ("Sphere", "Centre") } else { ("Capsule", "On axis") };
            let gap = on_ray.distance(core);
            let values = vec![
                (center, vector(core, DIGITS)),
                ("Nearest", vector(on_ray, DIGITS)),
                ("Gap", format!("{} {} radius {}", value(gap), if gap <= radius { "≤" } else { ">" }, value(radius))),
                verdict(&solid),
            ];
            let how = "It is hit if the nearest point of the ray's valid stretch is within the radius";
            vec![(Step::Shape, format!("{kind} test: {name}"), how, values)]
        }
        Test::Slabs { solid, slabs } => {
            let values = ["X faces", "Y faces", "Z faces"].into_iter().zip(slabs.map(span)).chain([verdict(&solid)]);
            let how = "The ray is inside where it is between all three pairs of faces at once";
            vec![(Step::Shape, format!("Box test: {name}"), how, values.collect())]
        }
        Test::Triangle { plane, distance, weights, .. } => {
            let met = vec![
                ("Normal", vector(plane.normal, 4)),
                ("Distance", value(distance)),
                ("Point", vector(ray.at(distance), DIGITS)),
            ];
            let weights = weights.map(|weight| if weight.abs() < 1e-9 { 0.0 } else { weight });
            vec![
                (
                    Step::Plane,
                    format!("Plane hit: {name}"),
                    "distance = (corner − origin) · normal / (direction · normal)",
                    met,
                ),
                (
                    Step::Inside,
                    "Inside test".into(),
                    "A corner's weight is the share of the triangle's area that lies opposite it. Outside, one is negative",
                    vec![("Weights", vector(weights, 3)), ("", "none below 0: inside".into())],
                ),
            ]
        }
        Test::Sweep { ball, contact, .. } => {
            let gap = format!("{}, radius {}", value(ball.center.distance(contact)), value(ball.radius));
            let values =
                vec![("Centre", vector(ball.center, DIGITS)), ("Contact", vector(contact, DIGITS)), ("Gap", gap)];
            let how = "The ball stops where the nearest point of a triangle first comes within its radius";
            vec![(Step::Shape, format!("First contact: {name}"), how, values)]
        }
        Test::Nearby { pixels, .. } => {
            let how = "A line or a point has no area, so it is picked by its distance from the pointer on the screen";
            vec![(
                Step::Shape,
                format!("Reach test: {name}"),
                how,
                vec![("Gap", format!("{} pixels", number(pixels, 3)))],
            )]
        }
    }
}

/// Row by row, with all their digits.
fn matrices_as_text(unprojection: &Unprojection) -> String {
    let [view, projection] = Unprojection::matrices_of(&unprojection.view);
    let named = [
        ("view", view),
        ("projection", projection),
        ("inverse(projection * view)", view.inverse() * projection.inverse()),
    ];
    let rows = |matrix: DMat4| {
        [0, 1, 2, 3].map(|row| (matrix.row(row) + 0.0).to_array().map(|cell| cell.to_string()).join("\t"))
    };
    let texts = named.map(|(name, matrix)| format!("# {name}\n{}\n", rows(matrix).join("\n")));
    format!("# In rows, for column vectors. Right-handed, with depth from -1 to 1.\n{}", texts.concat())
}

impl Panels<'_> {
    /// That of the pointer, or while that is away, that of the current row.
    pub(crate) fn live_working(&mut self, ui: &mut Ui) {
        let (editor, live) = (self.editor, self.editor.working_at_pointer());
        let row = editor.log.current_pick().and_then(|entry| Some((entry.number, entry.study.as_ref()?.working)));
        let title = match row.filter(|_| live.is_none()) {
            Some((number, _)) => format!("The working, row {number}"),
            None => "The working, at the pointer".into(),
        };
        if widgets::closable_title(ui, &title, "Close the working", &Command::Working.shortcut_text()) {
            self.act(Action::Run(Command::Working));
        }
        match live.or(row.map(|(_, working)| working)) {
            Some(working) => self.working(ui, &working, true),
            None => {
                widgets::hint(ui, "Point into the viewport. A click keeps its steps here, to be pointed at in turn.")
            }
        }
        ui.separator();
    }

    /// `is_of_open_scene` says that its node is one of the open document.
    pub(crate) fn working(&mut self, ui: &mut Ui, working: &Working, is_of_open_scene: bool) {
        let Working { unprojection, ray, valid, test } = working;
        let how = if unprojection.is_some() {
            "The direction is far point − near point, at unit length"
        } else {
            "As it was given"
        };
        let values = vec![
            ("Origin", vector(ray.origin, DIGITS)),
            ("Direction", vector(ray.direction, 4)),
            ("Valid", span(*valid)),
        ];
        let tests = test.iter().flat_map(|&(node, test)| {
            testing(
                working,
                &if is_of_open_scene { self.editor.document.label(node) } else { "as it was".into() },
                test,
            )
        });
        let steps =
            unprojection.iter().flat_map(unprojecting).chain([(Step::Ray, "The ray".into(), how, values)]).chain(tests);
        for (place, (step, title, how, values)) in (1..).zip(steps.collect::<Vec<_>>()) {
            let plate = ui.painter().add(Shape::Noop);
            let lines = |ui: &mut Ui| {
                ui.set_min_width(ui.available_width());
                (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, 15.0);
                ui.add(Label::new(RichText::new(printable(&format!("{place}  {title}"))).strong()).truncate())
                    .on_hover_text(how);
                for (name, value) in values {
                    widgets::small_fact(ui, name, &value);
                }
            };
            let block = ui.scope_builder(UiBuilder::new().id_salt(step).sense(Sense::hover()), |ui| {
                Frame::new().inner_margin(2).show(ui, lines)
            });
            if block.response.contains_pointer() {
                ui.painter()
                    .set(plate, Shape::rect_filled(block.response.rect, 4.0, ui.visuals().widgets.inactive.bg_fill));
                self.memory.lit = is_of_open_scene.then_some((step, *working));
            }
            ui.add_space(-2.0);
        }
        if test.is_none() {
            widgets::hint(ui, "Nothing is hit on its valid stretch.");
        }
        if let Some(unprojection) = unprojection
            && ui.button("Copy the matrices").on_hover_text("The view and the projection, and their inverse").clicked()
        {
            self.act(Action::Ask(Request::CopyText(matrices_as_text(unprojection))));
        }
    }
}
