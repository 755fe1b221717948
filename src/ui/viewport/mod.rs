//! The viewport: its input, its pictures, and what is drawn over them.

mod axis_widget;
mod floating;
mod input;
mod legends;
mod lights;
mod lit_step;
mod observer;
mod overlays;
mod panes;
mod picture;
mod ramps;
mod ray;
mod skeleton;
mod sketch;
mod volumes;

use egui::emath::GuiRounding;
use egui::{Color32, Pos2, Rect, Ui, pos2, vec2};
use glam::{DVec2, Vec3};

pub(crate) use picture::{Picture, picture};

use super::{Panels, theme};
use crate::editor::{Action, Editor, Pane, Rig};
use crate::render::{Background, Effects, Frame, Grid, Lighting, Look, Port, Shading};
use crate::view::View;

#[derive(Default)]
pub(super) struct Memory {
    /// The right button has been used for flying since it went down, so letting go of it is no click.
    flew: bool,
    tint: Option<legends::Tint>,
}

/// A rectangle of the window that lies on whole physical pixels, as the paint callback's viewport does.
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub rect: Rect,
    scale: f32,
}

impl Area {
    pub fn size(&self) -> [u32; 2] {
        [self.rect.width(), self.rect.height()].map(|side| ((side * self.scale).round() as u32).max(1))
    }

    /// The pointer covers one pixel, and the ray goes through that pixel's centre.
    fn pixel(&self, position: Pos2) -> DVec2 {
        let offset = (position - self.rect.min) * self.scale;
        (DVec2::new(offset.x.into(), offset.y.into()) + 0.01).floor() + 0.5
    }

    fn position(&self, pixel: DVec2) -> Pos2 {
        self.rect.min + vec2(pixel.x as f32, pixel.y as f32) / self.scale
    }
}

/// Where the main view and the observer are.
#[derive(Clone, Copy)]
pub(crate) struct ViewportLayout {
    whole: Rect,
    /// With four views, the active one.
    pub main: Area,
    panes: Option<[Area; 4]>,
    active: Option<Pane>,
    observer: Option<Area>,
    swapped: bool,
}

impl ViewportLayout {
    pub fn new(ui: &Ui, editor: &Editor) -> Self {
        let area =
            |rect: Rect| Area { rect: rect.round_to_pixels(ui.pixels_per_point()), scale: ui.pixels_per_point() };
        let (whole, swapped) =
            (ui.available_rect_before_wrap().intersect(ui.ctx().content_rect()), editor.observer.swapped);
        // As the inset, the main view keeps its shape, so that its frustum stays the same.
        let size = if swapped {
            whole.size() * 0.32
        } else {
            vec2(1.0, 0.66) * (whole.width() * 0.44).min(whole.height() * 0.6).min(560.0)
        };
        let inset = Rect::from_min_size(pos2(whole.left() + 10.0, whole.bottom() - 10.0 - size.y), size);
        let (main, observer) = if swapped { (inset, whole) } else { (whole, inset) };
        let panes = editor.panes.as_ref().map(|_| panes::areas(area(whole)));
        let active = panes.and_then(|areas| panes::active(ui, editor, &areas));
        let main = panes.zip(active).map_or(area(main), |(areas, pane)| areas[pane as usize]);
        Self { whole, main, panes, active, observer: editor.observer.shown.then(|| area(observer)), swapped }
    }

    fn inset(&self) -> Option<Rect> {
        self.observer.map(|observer| if self.swapped { self.main.rect } else { observer.rect })
    }
}

/// What the main view shows.
pub(crate) fn main_frame(editor: &Editor) -> Frame {
    frame_from(editor, &editor.rig, active_pane(editor))
}

fn active_pane(editor: &Editor) -> Pane {
    editor.panes.as_ref().map_or(Pane::Free, |panes| panes.active)
}

fn frame_from(editor: &Editor, rig: &Rig, pane: Pane) -> Frame {
    let (normal, ghost) = (pane.side(rig.up).unwrap_or(rig.up), editor.tools.ghost());
    let (preferences, colors) = (&editor.preferences, theme::palette(editor.preferences.dark));
    let srgb = |color: Color32| Vec3::new(color.r().into(), color.g().into(), color.b().into()) / 255.0;
    let look = Look {
        shading: preferences.shading,
        joint: editor.workspace().weighted_joint().filter(|_| preferences.shading == Shading::Weights),
        wireframe: preferences.wireframe,
        xray: preferences.xray,
        scene_lights: preferences.scene_lights,
        lighting: preferences.lighting,
        points: preferences.points,
        up: editor.rig.up,
        // It would flicker too, and is not of the scene.
        grid: (preferences.grid && editor.depth_preview.is_none()).then(|| Grid { color: srgb(colors.grid), normal }),
        depth_buffer: editor.depth_preview,
        ray_colors: colors.rays.map(srgb),
        background: colors.sky.map(|color| color.to_array()),
        accent: srgb(colors.accent),
        polygon_colors: preferences.shading == Shading::Ids && editor.rules.mode == crate::pick::Mode::Polygon,
        ..Look::of_rules(&editor.rules)
    };
    Frame {
        environment: editor.environment.clone(),
        selection: editor.selection.clone(),
        hover: ghost.map_or(&editor.pointer.hover, |ghost| &ghost.node).clone(),
        rays: editor.workspace().ray_lines().cloned(),
        coloring: editor.coloring().cloned(),
        ..Frame::plain(ghost.map_or(editor.shown_stage(), |ghost| &ghost.stage).clone(), rig.view, look)
    }
}

/// Puts a rendered frame into a rectangle.
type Show<'a> = dyn FnMut(&Ui, Rect, Port, Frame) + 'a;

impl Panels<'_> {
    pub fn viewport(mut self, ui: &mut Ui, layout: &ViewportLayout, show: &mut Show) -> Vec<Action> {
        let editor = self.editor;
        let overlay = editor.tools.active().overlay(editor.workspace(), editor.pointer.hover_hit.as_ref());
        // The inset comes last, on top.
        for is_main in [!layout.swapped, layout.swapped] {
            let frame = main_frame(editor);
            if is_main {
                show(ui, layout.main.rect, panes::port_of(active_pane(editor)), frame);
                self.tint(ui, layout.main);
                overlays::draw(ui, editor, &overlay, layout.main);
                self.light_step(ui, layout.main, &editor.rig.view);
            } else if let Some(area) = layout.observer {
                let view = editor.observer.view(editor.workspace(), area.size());
                let dimmed_beyond = Some(editor.rig.view.camera().clip_planes());
                let darker = frame
                    .look
                    .background
                    .map(|[red, green, blue, alpha]| [red - red / 8, green - green / 8, blue - blue / 8, alpha]);
                // It is about the picking, so it stays plain and quick.
                let effects = Effects { multisampling: frame.look.lighting.effects.multisampling, ..Effects::NONE };
                let lighting = Lighting { background: Background::Plain, effects, ..frame.look.lighting };
                let look = Look {
                    dimmed_beyond,
                    lighting,
                    background: darker,
                    wireframe: false,
                    depth_buffer: None,
                    ..frame.look
                };
                show(ui, area.rect, Port::Observer, Frame { view, look, hover: Default::default(), ..frame });
                observer::draw(ui, editor, area, &view);
                self.light_step(ui, area, &view);
            }
        }
        self.other_panes(ui, layout, show);
        if !layout.swapped {
            let free = editor.panes.iter().flat_map(|panes| panes.others()).find(|(pane, _)| *pane == Pane::Free);
            self.axis_widget(
                ui,
                layout.panes.map_or(layout.whole, |areas| areas[Pane::Free as usize].rect),
                free.map_or(editor.rig.view, |(_, rig)| rig.view),
            );
        }
        self.floating(ui, layout, &overlay);

        if editor.shows_uvs {
            self.uv_view(ui, layout.whole);
        }
        self.dialog(ui);
        self.actions
    }

    fn light_step(&self, ui: &Ui, area: Area, view: &View) {
        if let Some((step, working)) = &self.memory.lit {
            let color = ui.visuals().strong_text_color();
            lit_step::draw(&sketch::Sketch::new(ui, area, view), *step, working, self.editor.rig.up, color);
        }
    }
}
