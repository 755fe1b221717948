//! The dark and the light theme: calm greys, and one accent colour.

use egui::{Color32, Context, CornerRadius, FontId, Stroke, TextStyle, Theme, Ui, vec2};

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub(super) const AXES: [Color32; 3] = [rgb(0xE5565A), rgb(0x74BE4A), rgb(0x4C8DF0)];

pub(crate) struct Palette {
    pub accent: Color32,
    /// The viewport's background, at the top and at the bottom.
    pub sky: [Color32; 2],
    pub grid: Color32,
    /// Lines drawn over the viewport, and the stretch of a ray that can't pick.
    pub guide: Color32,
    pub ray: Color32,
    pub problem: Color32,
    pub near: Color32,
    pub far: Color32,
    /// Loaded rays: a miss, a hit, and one that has changed.
    pub rays: [Color32; 3],
    /// A false hit, a lost one, and another node.
    pub verdicts: [Color32; 3],
    text: Color32,
    weak: Color32,
    panel: Color32,
    well: Color32,
    control: Color32,
    lit: Color32,
    line: Color32,
    chosen: Color32,
}

const DARK: Palette = Palette {
    accent: rgb(0xFFA033),
    sky: [rgb(0x3D424C), rgb(0x282B32)],
    grid: rgb(0xAAB2C0),
    guide: rgb(0xC5CBD6),
    ray: rgb(0xFFD84D),
    problem: rgb(0xFF4F7B),
    near: rgb(0x4FD1C5),
    far: rgb(0xC792F5),
    rays: [rgb(0xFF6EC7), rgb(0x52D6E8), rgb(0xFFE45C)],
    verdicts: [rgb(0xF0506A), rgb(0x4C9DFF), rgb(0xFFD84D)],
    text: rgb(0xE4E6EB),
    weak: rgb(0x9AA0AC),
    panel: rgb(0x1D1F24),
    well: rgb(0x131418),
    control: rgb(0x2C2F37),
    lit: rgb(0x3B3F4A),
    line: rgb(0x33363F),
    chosen: rgb(0x5A3F1E),
};

const LIGHT: Palette = Palette {
    accent: rgb(0xE06C00),
    sky: [rgb(0xC3C9D4), rgb(0x9CA4B2)],
    grid: rgb(0x3A4150),
    guide: rgb(0x3F4654),
    ray: rgb(0xD62F1F),
    problem: rgb(0xD8124F),
    near: rgb(0x00756C),
    far: rgb(0x7430BD),
    rays: [rgb(0xC2188F), rgb(0x0067B8), rgb(0xB87A00)],
    verdicts: [rgb(0xD81E45), rgb(0x0A60E0), rgb(0xB87A00)],
    text: rgb(0x16181D),
    weak: rgb(0x59606D),
    panel: rgb(0xF5F6F8),
    well: rgb(0xFFFFFF),
    control: rgb(0xE3E5EA),
    lit: rgb(0xD2D6DD),
    line: rgb(0xD0D3DA),
    chosen: rgb(0xFBD9B5),
};

pub(crate) fn palette(dark: bool) -> &'static Palette {
    if dark { &DARK } else { &LIGHT }
}

pub(super) fn of(ui: &Ui) -> &'static Palette {
    palette(ui.visuals().dark_mode)
}

pub(crate) fn install(context: &Context) {
    for (theme, colors) in [(Theme::Dark, &DARK), (Theme::Light, &LIGHT)] {
        context.style_mut_of(theme, |style| {
            for (kind, size) in [
                (TextStyle::Body, 13.0),
                (TextStyle::Button, 13.0),
                (TextStyle::Small, 11.0),
                (TextStyle::Heading, 16.0),
            ] {
                style.text_styles.insert(kind, FontId::proportional(size));
            }
            style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.5));
            (style.spacing.item_spacing, style.spacing.button_padding, style.spacing.interact_size) =
                (vec2(4.0, 4.0), vec2(6.0, 2.0), vec2(24.0, 20.0));
            style.spacing.window_margin = 12.into();
            style.interaction.selectable_labels = false;
            let visuals = &mut style.visuals;
            (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
                (colors.panel, colors.panel, colors.well);
            (visuals.weak_text_color, visuals.window_stroke, visuals.hyperlink_color) =
                (Some(colors.weak), Stroke::new(1.0, colors.lit), colors.accent);
            visuals.selection.bg_fill = colors.chosen;
            visuals.selection.stroke = Stroke::new(1.0, colors.text);
            visuals.widgets.noninteractive.bg_stroke = Stroke::new(1.0, colors.line);
            let widgets = &mut visuals.widgets;
            let states = [
                &mut widgets.noninteractive,
                &mut widgets.inactive,
                &mut widgets.open,
                &mut widgets.hovered,
                &mut widgets.active,
            ];
            for (state, fill) in
                states.into_iter().zip([colors.panel, colors.control, colors.control, colors.lit, colors.lit])
            {
                state.bg_fill = fill;
                state.weak_bg_fill = fill;
                state.fg_stroke.color = colors.text;
                state.corner_radius = CornerRadius::same(4);
                state.expansion = 0.0;
            }
            widgets.hovered.bg_stroke.color = colors.lit;
            widgets.active.bg_stroke.color = colors.accent;
        });
    }
}
