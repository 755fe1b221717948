//! A field for each row of the table of properties, chosen by its type.

use egui::{Button, Checkbox, Slider, SliderClamping, Ui};
use serde_json::{Value, json};

use super::holders::Holders;
use crate::editor::{Action, Level, words};
use crate::scene::property::{Range, Type, as_typed, at};
use crate::scene::{Edit, Owner, Pointer, Property, Scene, has_glossiness, srgb_from_linear};
use crate::ui::Panels;
use crate::ui::icons::Icon;
use crate::ui::widgets::{self, DIFFERS, ROW_HEIGHT, row};

/// What tells it from the other fields, also to a screen reader.
pub(in crate::ui) fn full_name(owner: Owner, property: Property) -> String {
    match (property.spec(), owner) {
        (_, Owner::Material) if property == Property::Name => "Material name".into(),
        (_, Owner::Image) => "Image name".into(),
        (_, Owner::Material) if property == Property::BaseColor => "Base colour".into(),
        (spec, Owner::Material | Owner::Camera | Owner::Light) if spec.section != "Surface" => {
            format!("{} {}", spec.section, spec.label.to_lowercase())
        }
        (spec, _) => spec.label.into(),
    }
}

/// How its row in the history begins.
pub(super) fn action(property: Property) -> String {
    if property == Property::Name {
        return "Rename".into();
    }
    let name = full_name(property.spec().owner.unwrap_or(Owner::Node), property);
    format!("Set the {} of", name.trim_end_matches(" °").to_lowercase())
}

/// Whether an item has the texture, projection or cone that the property belongs to.
pub(in crate::ui) fn applies(scene: &Scene, owner: Owner, index: usize, property: Property) -> bool {
    let (keys, json) = (property.keys(), scene.properties(owner, index).map_or(&Value::Null, |all| all.json()));
    match property {
        Property::AlphaCutoff => json["alphaMode"] == "MASK",
        Property::Metallic | Property::Roughness | Property::BaseColorTexture | Property::MetallicRoughnessTexture => {
            !scene.properties(owner, index).is_some_and(has_glossiness)
        }
        Property::InnerCone | Property::OuterCone => json["type"] == "spot",
        Property::LightRange => json["type"] != "directional",

        _ => property.needed_parent(&keys).is_none_or(|length| at(json, &keys[..length]).is_some()),
    }
}

/// The edits that give one item this value, or with null its default.
fn edits(scene: &Scene, (owner, index): (Owner, usize), item: &Pointer, property: Property, value: Value) -> Vec<Edit> {
    let pointer = |property: Property| item.path(property.spec().path);
    let Some(properties) = scene.properties(owner, index).filter(|_| applies(scene, owner, index, property)) else {
        return Vec::new();
    };
    let besides = match property {
        // Viewers that know the old specular-glossiness model read its colour.
        Property::BaseColor if has_glossiness(properties) && !value.is_null() => {
            Some(Edit::Set(pointer(Property::Diffuse), value.clone()))
        }
        // glTF wants a cutoff only where it counts.
        Property::AlphaMode if value != "MASK" && properties.stated(Property::AlphaCutoff).is_some() => {
            Some(Edit::Unset(pointer(Property::AlphaCutoff)))
        }
        _ => None,
    };
    // One cone pushes the other ahead of it.
    let [inner, outer] = [Property::InnerCone, Property::OuterCone].map(|cone| f64::from(properties.number(cone)));
    let first = match (property, value.as_f64()) {
        (Property::InnerCone, Some(angle)) if angle >= outer - 1e-6 => {
            Some((Property::OuterCone, (angle + 0.01).min(std::f64::consts::FRAC_PI_2)))
        }
        (Property::OuterCone, Some(angle)) if angle <= inner + 1e-6 => {
            Some((Property::InnerCone, (angle - 0.01).max(0.0)))
        }
        _ => None,
    };
    let own = if value.is_null() { Edit::Unset(pointer(property)) } else { Edit::Set(pointer(property), value) };
    first.map(|(cone, angle)| Edit::Set(pointer(cone), json!(angle))).into_iter().chain([own]).chain(besides).collect()
}

impl Panels<'_> {
    pub(super) fn property_rows(&mut self, ui: &mut Ui, holders: &Holders, section: &str) {
        for property in Property::of(holders.owner).filter(|property| property.spec().section == section) {
            if applies(self.editor.scene(), holders.owner, holders.first, property) {
                self.property_row(ui, holders, property);
            }
        }
    }

    /// `value_for` is given what an item has now.
    fn set_each(&mut self, holders: &Holders, property: Property, value_for: impl Fn(Value) -> Value) {
        let (scene, owner) = (self.editor.scene(), holders.owner);
        self.change(holders, &action(property), property.spec().path, |index, item| {
            edits(scene, (owner, index), &item, property, value_for(shown_value(scene, owner, index, property)))
        });
    }

    pub(super) fn property_row(&mut self, ui: &mut Ui, holders: &Holders, property: Property) {
        let (scene, spec, owner) = (self.editor.scene(), property.spec(), holders.owner);
        let (name, value) = (full_name(owner, property), shown_value(scene, owner, holders.first, property));
        let differs =
            self.differs(holders, spec.path, |index| comparable(shown_value(scene, owner, index, property), spec.kind));
        let typed = match spec.kind {
            Type::Color(length, _) => return self.color_rows(ui, holders, property, (&value, differs), length),
            Type::Weights => return self.weight_rows(ui, holders),
            Type::Text => row(ui, spec.label, |ui| {
                let (hint, text) =
                    if differs { (DIFFERS, "") } else { (name.as_str(), value.as_str().unwrap_or_default()) };
                let typed = widgets::hinted_text_field(ui, (&name, hint), (owner.word(), holders.first), text);
                typed.map(|typed| if typed.is_empty() { Value::Null } else { json!(typed) })
            }),
            Type::Flag | Type::Switch => row(ui, "", |ui| {
                let mut is_on = value == true || value.is_object();
                ui.add(Checkbox::new(&mut is_on, spec.label).indeterminate(differs)).changed().then(|| json!(is_on))
            }),
            Type::Choice(words) => row(ui, spec.label, |ui| choice(ui, words, value.as_str().filter(|_| !differs))),
            Type::Number(range) => {
                row(ui, spec.label, |ui| number(ui, &name, property, (value.as_f64(), differs), range, 1.0))
            }
            Type::Angle(range) => row(ui, spec.label, |ui| {
                number(ui, &name, property, (value.as_f64(), differs), range, 1_f64.to_degrees())
            }),
            Type::Texture => return self.texture_rows(ui, holders, property, differs),
            // No section that the inspector shows has one of these.
            Type::Code(_) | Type::Whole | Type::Vector(..) | Type::Quaternion | Type::Matrix => {
                return widgets::fact(ui, spec.label, if differs { DIFFERS.into() } else { value.to_string() });
            }
        };
        if let Some(typed) = typed {
            self.set_each(holders, property, |_| typed.clone());
        }
    }

    fn color_rows(
        &mut self,
        ui: &mut Ui,
        holders: &Holders,
        property: Property,
        (value, differs): (&Value, bool),
        length: usize,
    ) {
        let (scene, owner, name) = (self.editor.scene(), holders.owner, full_name(holders.owner, property));
        let mut color = [0, 1, 2].map(|lane| value[lane].as_f64().unwrap_or(1.0) as f32);
        let hex = color.iter().fold("#".to_owned(), |hex, &lane| {
            format!("{hex}{:02X}", (srgb_from_linear(lane.clamp(0.0, 1.0)) * 255.0).round() as u8)
        });
        let (is_changed, typed) = row(ui, property.spec().label, |ui| {
            ui.spacing_mut().interact_size.x = 40.0;
            // This control rounds what it merely shows, so its value is taken only when the user has changed it.
            let is_changed = ui.color_edit_button_rgb(&mut color).accessible_name(&name).changed();
            let (field, hint) = (format!("{name} hex"), if differs { DIFFERS } else { "#RRGGBB" });
            (
                is_changed,
                widgets::hinted_text_field(
                    ui,
                    (&field, hint),
                    (owner.word(), holders.first),
                    if differs { "" } else { &hex },
                ),
            )
        });
        match typed.as_deref().map(|typed| words::hex_color(typed).ok_or(typed)) {
            Some(Ok(hex)) => self.set_each(holders, property, |_| json!(hex)),
            Some(Err(typed)) => self.act(Action::Tell(
                Level::Info,
                format!("{name} stays as it was: \"{typed:.40}\" is no colour such as #C8102E"),
            )),
            None => {}
        }
        let lanes = |old: Value, color: [f64; 3], alpha: Option<f64>| {
            let alpha = alpha.or(old[3].as_f64()).unwrap_or(1.0);
            color.into_iter().chain([alpha]).take(length).map(|lane| lane.clamp(0.0, 1.0)).collect()
        };
        if is_changed {
            self.set_each(holders, property, |old| lanes(old, color.map(as_typed), None));
        }
        if length < 4 || scene.value(owner, holders.first, Property::AlphaMode) == "OPAQUE" {
            return;
        }
        let differs = self.differs(holders, "opacity", |index| shown_value(scene, owner, index, property)[3].as_f64());
        if let Some(alpha) = row(ui, "Opacity", |ui| share(ui, "Opacity", (value[3].as_f64().unwrap_or(1.0), differs)))
        {
            self.set_each(holders, property, |old| {
                lanes(old.clone(), [0, 1, 2].map(|lane| old[lane].as_f64().unwrap_or(1.0)), Some(alpha))
            });
        }
    }
}

/// A specular-glossiness material is drawn with its diffuse colour.
fn shown_value(scene: &Scene, owner: Owner, index: usize, property: Property) -> Value {
    let is_diffuse = property == Property::BaseColor && scene.properties(owner, index).is_some_and(has_glossiness);
    scene.value(owner, index, if is_diffuse { Property::Diffuse } else { property })
}

/// 1 and 1.0 are the same, and a colour's alpha has its own field.
fn comparable(value: Value, kind: Type) -> Value {
    match kind {
        Type::Number(_) | Type::Angle(_) => json!(value.as_f64()),
        Type::Color(..) => json!([0, 1, 2].map(|lane| value[lane].as_f64())),
        _ => value,
    }
}

/// Each button is as wide as its word: equal shares would cut the long ones short.
fn choice(ui: &mut Ui, words: &[&str], current: Option<&str>) -> Option<Value> {
    let mut chosen = None;
    for &word in words {
        let label =
            if word == "directional" { "Sun".into() } else { word[..1].to_uppercase() + &word[1..].to_lowercase() };
        if ui.add(Button::new(label).selected(current == Some(word)).truncate()).clicked() {
            chosen = Some(json!(word));
        }
    }
    chosen
}

/// A slider and a number, from 0 to 1.
pub(super) fn share(ui: &mut Ui, name: &str, (value, differs): (f64, bool)) -> Option<f64> {
    ui.spacing_mut().slider_width = ui.available_width() - 50.0;
    let mut slid = value as f32;
    let slider = Slider::new(&mut slid, 0.0..=1.0).show_value(false).clamping(SliderClamping::Edits);
    let is_slid = ui.add(slider).accessible_name(format!("{name} slider")).changed();
    let typed = widgets::shared_number(ui, name, (value, differs), 0.005, ui.available_width().floor());
    typed.map(|typed| typed.clamp(0.0, 1.0)).or(is_slid.then(|| as_typed(slid)))
}

/// It shows `unit` times the value. Null unsets one that glTF can do without.
fn number(
    ui: &mut Ui,
    name: &str,
    property: Property,
    (value, differs): (Option<f64>, bool),
    range: Range,
    unit: f64,
) -> Option<Value> {
    let Some(value) = value else {
        let set =
            ui.button(if differs { DIFFERS } else { "Not set" }).accessible_name(name).on_hover_text("Give it a value");
        return set.clicked().then(|| json!(if property == Property::PerspectiveFar { 1000 } else { 1 }));
    };
    if (range.min, range.max) == (0.0, 1.0) {
        return share(ui, name, (value, differs)).map(|value| json!(value));
    }
    let speed = if unit == 1.0 { value.abs().max(0.1) * 0.005 } else { 0.2 };
    let typed = widgets::shared_number(ui, name, (value * unit, differs), speed, widgets::share(ui, 2));
    let is_optional = property.default().is_null() && !Property::REQUIRED.contains(&property);
    if is_optional
        && widgets::icon_button(ui, Icon::CLOSE, &format!("Unset {name}"), None, ROW_HEIGHT)
            .on_hover_text("Unset")
            .clicked()
    {
        return Some(Value::Null);
    }
    // A drag stops at the end of the range. What is typed beyond it is refused, with the reason.
    let is_dragged = ui.input(|input| input.pointer.any_down());
    typed
        .map(|typed| typed / unit)
        .map(|typed| if is_dragged { typed.clamp(range.min, range.max) } else { typed })
        .filter(|&typed| !is_dragged || range.contains(typed))
        .map(|typed| json!(typed))
}
