//! The viewport: its input, its pictures, and what is drawn over them.

mod axis_widget;
mod floating;
mod input;
mod observer;
mod overlays;
mod skeleton;
mod sketch;

use egui::emath::GuiRounding;
use egui::{Color32, Pos2, Rect, Ui, pos2, vec2};
use glam::{DVec2, Vec3};

use super::{Panels, theme};
use crate::editor::{Action, Editor};
use crate::render::{Frame, Grid, Look, Port, Shading};

#[derive(Default)]
pub(super) struct Memory {
    /// The right button has been used for flying since it went down, so letting go of it is no click.
    flew: bool,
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
    pub main: Area,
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
        Self { whole, main: area(main), observer: editor.observer.shown.then(|| area(observer)), swapped }
    }

    fn inset(&self) -> Option<Rect> {
        self.observer.map(|observer| if self.swapped { self.main.rect } else { observer.rect })
    }
}

/// What the main view shows.
pub(crate) fn main_frame(editor: &Editor) -> Frame {
    let (preferences, colors) = (&editor.preferences, theme::palette(editor.preferences.dark));
    let srgb = |color: Color32| Vec3::new(color.r().into(), color.g().into(), color.b().into()) / 255.0;
    let look = Look {
        shading: preferences.shading,
        joint: editor.workspace().weighted_joint().filter(|_| preferences.shading == Shading::Weights),
        wireframe: preferences.wireframe,
        xray: preferences.xray,
        scene_lights: preferences.scene_lights,
        up: Some(editor.rig.up),
        grid: preferences.grid.then(|| Grid { color: srgb(colors.grid) }),
        background: colors.sky.map(|color| color.to_array()),
        accent: srgb(colors.accent),
        polygon_colors: preferences.shading == Shading::Ids && editor.rules.mode == crate::pick::Mode::Polygon,
        ..Look::of_rules(&editor.rules)
    };
    Frame {
        selection: editor.selection.clone(),
        hover: editor.pointer.hover.clone(),
        ..Frame::plain(editor.document.stage().clone(), editor.rig.view, look)
    }
}

impl Panels<'_> {
    /// `show` puts a rendered frame into a rectangle.
    pub fn viewport(
        mut self,
        ui: &mut Ui,
        layout: &ViewportLayout,
        show: &mut dyn FnMut(&Ui, Rect, Port, Frame),
    ) -> Vec<Action> {
        let editor = self.editor;
        let overlay = editor.tools.active().overlay(editor.workspace(), editor.pointer.hover_hit.as_ref());
        // The inset comes last, on top.
        for is_main in [!layout.swapped, layout.swapped] {
            let frame = main_frame(editor);
            if is_main {
                show(ui, layout.main.rect, Port::Main, frame);
                overlays::draw(ui, editor, &overlay, layout.main);
            } else if let Some(area) = layout.observer {
                let view = editor.observer.view(editor.workspace(), area.size());
                let dimmed_beyond = Some(editor.rig.view.camera().clip_planes());
                let darker = frame
                    .look
                    .background
                    .map(|[red, green, blue, alpha]| [red - red / 8, green - green / 8, blue - blue / 8, alpha]);
                let look = Look { dimmed_beyond, background: darker, wireframe: false, ..frame.look };
                show(ui, area.rect, Port::Observer, Frame { view, look, hover: Default::default(), ..frame });
                observer::draw(ui, editor, area, &view);
            }
        }
        if !layout.swapped {
            self.axis_widget(ui, layout.whole);
        }
        self.floating(ui, layout, &overlay);

        self.dialog(ui);
        self.actions
    }
}
