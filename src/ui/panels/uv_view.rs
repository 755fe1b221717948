//! The UV view: a texture, with the selected polygons and the hit in it, and the values that are sampled there.

use egui::{Color32, ComboBox, Pos2, Rect, RichText, Sense, Shape, Stroke, Ui, Window, pos2, vec2};
use glam::Vec2;

use crate::editor::words::{count, number};
use crate::editor::{Action, Command, Surface};
use crate::scene::{MapKind, Owner, TextureMap, Wrap};
use crate::ui::inspector::full_name;
use crate::ui::previews::Subject;
use crate::ui::{Panels, theme, widgets};

/// More outlines than this would slow every frame.
const MOST_POLYGONS: usize = 20_000;
/// In pixels on a side. OpenGL allows no less.
const LARGEST: u32 = 2048;

#[derive(Default)]
pub(crate) struct Memory {
    /// The texture that was asked for. A material without it shows its first.
    pub map: Option<MapKind>,
    /// The point in the middle, and how many textures fit across. `None` fits the one that the hit is in.
    view: Option<(Vec2, f32)>,
}

fn name_of(kind: MapKind) -> String {
    full_name(Owner::Material, kind.property())
}

impl Panels<'_> {
    pub(crate) fn uv_view(&mut self, ui: &Ui, viewport: Rect) {
        let mut open = true;
        let window = Window::new(RichText::new("UV view").size(13.0)).open(&mut open).collapsible(false);
        let window = window
            .default_pos(pos2(viewport.right() - 300.0, viewport.top() + 10.0))
            .default_width(264.0)
            .min_width(200.0);
        window.resizable([true, false]).show(ui.ctx(), |ui| match self.editor.workspace().surface() {
            Some(surface) => self.surface_view(ui, &surface),
            None => widgets::hint(ui, "Click a surface to see where it lies in its textures."),
        });
        self.actions.extend((!open).then_some(Action::Run(Command::UvView)));
    }

    fn surface_view(&mut self, ui: &mut Ui, surface: &Surface) {
        let kinds: Vec<_> = surface.material.each_map().map(|(kind, _)| kind).collect();
        let wanted = &mut self.memory.uv_view.map;
        let kind = wanted.filter(|kind| kinds.contains(kind)).or(kinds.first().copied());
        let list = ComboBox::from_id_salt("map")
            .selected_text(kind.map_or("No texture".into(), name_of))
            .width(ui.available_width());
        let choices =
            |ui: &mut Ui| kinds.iter().for_each(|&kind| _ = ui.selectable_value(wanted, Some(kind), name_of(kind)));
        ui.add_enabled_ui(kind.is_some(), |ui| {
            list.show_ui(ui, choices).response.accessible_name("Texture in the UV view")
        });
        let map = kind.and_then(|kind| surface.material.map(kind));
        self.canvas(ui, surface, map);
        if !surface.has_uvs(map) {
            widgets::hint(ui, "The mesh lacks these texture coordinates.");
        } else if surface.polygons().nth(MOST_POLYGONS).is_some() {
            widgets::hint(ui, &format!("Only the first {} polygons are drawn.", count(MOST_POLYGONS)));
        }
        let Some(uv) = surface.hit_place(map) else {
            return widgets::hint(ui, "Click the surface to sample its textures.");
        };
        widgets::fact(ui, "UV", format!("{}, {}", number(uv.x.into(), 5), number(uv.y.into(), 5)));
        if let Some((sample, [width, height])) =
            kind.and_then(|kind| surface.sample(kind)).zip(map.map(|map| map.image.size()))
        {
            widgets::fact(ui, "Texel", format!("{}, {} of {width} × {height}", sample.texel[0], sample.texel[1]));
        }
        for (kind, sample) in kinds.into_iter().filter_map(|kind| Some((kind, surface.sample(kind)?))) {
            widgets::wide_row(ui, &name_of(kind), |ui| {
                let [red, green, blue, _] = sample.value;
                widgets::swatch(ui, Color32::from_rgb(red, green, blue));
                let label = ui.add(egui::Label::new(meaning(kind, sample.value)).selectable(true).wrap());
                label.on_hover_text(format!("Red, green, blue and alpha: {:?}", sample.value));
            });
        }
    }

    fn canvas(&mut self, ui: &mut Ui, surface: &Surface, map: Option<&TextureMap>) {
        let side = ui.available_width();
        let (rect, response) = ui.allocate_exact_size(
            vec2(side, side.min(ui.ctx().content_rect().height() - 260.0).max(100.0)),
            Sense::click_and_drag(),
        );
        let response = response.accessible_name("Texture space");
        let [width, height] = map.map_or([1; 2], |map| map.image.size()).map(|pixels| pixels.max(1) as f32);
        let shape = vec2(width, height) * (rect.size() / vec2(width, height)).min_elem();
        let hit = surface.hit_place(map);
        let first = || {
            surface.polygons().next().map(|polygon| {
                surface.outline(polygon, map).sum::<Vec2>() / surface.outline(polygon, map).count() as f32
            })
        };
        let fitted = (hit.or_else(first).filter(|uv| uv.is_finite()).unwrap_or_default().floor() + 0.5, 1.06);
        let (mut middle, mut span) = self.memory.uv_view.view.unwrap_or(fitted);
        let in_uv = |offset: egui::Vec2, span: f32| Vec2::from(<[f32; 2]>::from(offset / shape * span));
        let zoom = widgets::wheel_zoom(ui) as f32;
        if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0 || response.dragged()) {
            let zoomed = (span * zoom).clamp(0.002, 8.0);
            middle += in_uv(pointer - rect.center(), span - zoomed) - in_uv(response.drag_delta(), zoomed);
            span = zoomed;
            self.memory.uv_view.view = Some((middle, span));
        }
        if response.on_hover_text("Drag to pan, scroll to zoom, and double-click to fit").double_clicked() {
            self.memory.uv_view.view = None;
        }
        let place = |uv: Vec2| rect.center() + egui::Vec2::from((uv - middle).to_array()) * shape / span;
        let (painter, colors) = (ui.painter_at(rect), theme::of(ui));
        painter.rect_filled(rect, 0.0, ui.visuals().extreme_bg_color);
        if let Some(map) = map
            && let Some(texture) = self.memory.previews.texture(ui, None, Subject::Image(map.image.clone(), LARGEST))
        {
            let reach = in_uv(rect.size() * 0.5, span).min(Vec2::splat(8.0));
            let tiles =
                |axis: usize| ((middle - reach)[axis].floor() as i32..=(middle + reach)[axis].floor() as i32).take(17);
            for (column, row) in tiles(0).flat_map(|column| tiles(1).map(move |row| (column, row))) {
                let ([left, right], [top, bottom]) =
                    (ends(map.sampler.wrap[0], column), ends(map.sampler.wrap[1], row));
                let corner = Vec2::new(column as f32, row as f32);
                let tint = if corner == fitted.0 - 0.5 { Color32::WHITE } else { Color32::from_gray(140) };
                painter.image(
                    texture.id(),
                    Rect::from_min_max(place(corner), place(corner + 1.0)),
                    Rect::from_min_max(pos2(left, top), pos2(right, bottom)),
                    tint,
                );
            }
        }
        painter.rect_stroke(
            Rect::from_min_max(place(Vec2::ZERO), place(Vec2::ONE)),
            0.0,
            (1.0, colors.guide),
            egui::StrokeKind::Outside,
        );
        let stroke = if surface.selected.is_empty() {
            Stroke::new(0.6, colors.accent.gamma_multiply(0.6))
        } else {
            Stroke::new(1.25, colors.accent)
        };
        for polygon in surface.polygons().take(MOST_POLYGONS) {
            let corners: Vec<Pos2> = surface.outline(polygon, map).map(place).collect();
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            let is_in_view = |(a, b): &(&Pos2, &Pos2)| {
                a.is_finite() && b.is_finite() && rect.intersects(Rect::from_two_pos(**a, **b))
            };
            painter.extend(sides.filter(is_in_view).map(|(&a, &b)| Shape::line_segment([a, b], stroke)));
        }
        for (at, (width, color)) in
            hit.map(place).into_iter().flat_map(|at| [(at, (3.5, Color32::BLACK)), (at, (1.5, Color32::WHITE))])
        {
            painter.circle_stroke(at, 5.0, (width, color));
        }
    }
}

/// The texture's coordinates at the two ends of the tile of this number.
fn ends(wrap: Wrap, tile: i32) -> [f32; 2] {
    match wrap {
        Wrap::Clamp if tile != 0 => [f32::from(tile > 0); 2],
        Wrap::Mirror if tile % 2 != 0 => [1.0, 0.0],
        _ => [0.0, 1.0],
    }
}

/// A texel in the terms of its slot, before the material's factors.
fn meaning(kind: MapKind, value: [u8; 4]) -> String {
    use MapKind::*;
    let share = |lane: usize| format!("{:.2}", f32::from(value[lane]) / 255.0);
    let signed = |lane: usize| format!("{:.2}", f32::from(value[lane]) / 127.5 - 1.0);
    let hex = format!("#{:02X}{:02X}{:02X}", value[0], value[1], value[2]);
    match kind {
        BaseColor if value[3] < 255 => format!("{hex}, alpha {}", share(3)),
        BaseColor | Emissive | SpecularColor | SheenColor | DiffuseTransmissionColor => hex,
        SpecularGlossiness => format!("{hex}, gloss {}", share(3)),
        MetallicRoughness => format!("rough {}, metal {}", share(1), share(2)),
        Normal | ClearcoatNormal => [0, 1, 2].map(signed).join(", "),
        Anisotropy => format!("{} along {}, {}", share(2), signed(0), signed(1)),
        Occlusion | Transmission | Clearcoat | Iridescence => share(0),
        Thickness | ClearcoatRoughness | IridescenceThickness => share(1),
        Specular | SheenRoughness | DiffuseTransmission => share(3),
    }
}
