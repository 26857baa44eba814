//! Fonts, colours and spacing: dark glass that leaves the colour to the fractal.

use egui::style::ScrollStyle;
use egui::{Color32, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, vec2};

/// The colour of the picture where nothing has been computed.
pub const BACKDROP: Color32 = Color32::from_rgb(10, 13, 20);
pub const GLASS: Color32 = Color32::from_rgba_premultiplied(13, 17, 25, 244);
pub const PANEL: Color32 = Color32::from_rgb(17, 22, 32);
pub const BAR: Color32 = Color32::from_rgb(11, 15, 22);
pub const ACCENT: Color32 = Color32::from_rgb(112, 204, 222);
pub const WARNING: Color32 = Color32::from_rgb(255, 196, 120);
/// Two strokes, which show on any picture.
pub const OUTLINE: [(f32, Color32); 2] =
    [(6.0, Color32::from_black_alpha(210)), (2.0, Color32::WHITE)];
pub const TEXT: Color32 = Color32::from_rgb(226, 232, 240);
pub const QUIET: Color32 = Color32::from_rgb(150, 162, 180);

pub fn install(context: &egui::Context) {
    let mut fonts = FontDefinitions::empty();
    let faces = [
        ("text", epaint_default_fonts::UBUNTU_LIGHT),
        ("digits", epaint_default_fonts::HACK_REGULAR),
        // The bar has some, and so have egui's own widgets.
        ("icons", epaint_default_fonts::NOTO_EMOJI_REGULAR),
    ];
    fonts
        .font_data
        .extend(faces.map(|(name, face)| (name.into(), FontData::from_static(face).into())));
    fonts
        .families
        .insert(FontFamily::Proportional, ["text", "digits", "icons"].map(String::from).into());
    fonts
        .families
        .insert(FontFamily::Monospace, ["digits", "text", "icons"].map(String::from).into());
    context.set_fonts(fonts);
    // The keymap has the keys that scale the interface.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(style);
}

/// The frame of everything that floats over the picture.
pub fn card() -> egui::Frame {
    let edge = Stroke::new(1.0, Color32::from_white_alpha(18));
    egui::Frame::new().fill(GLASS).stroke(edge).corner_radius(10).inner_margin(vec2(14.0, 8.0))
}

fn style(style: &mut egui::Style) {
    style.text_styles.extend([
        (TextStyle::Heading, FontId::proportional(19.0)),
        (TextStyle::Body, FontId::proportional(14.0)),
        (TextStyle::Button, FontId::proportional(14.0)),
        (TextStyle::Small, FontId::proportional(12.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]);
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(8.0, 8.0);
    spacing.button_padding = vec2(10.0, 4.0);
    spacing.interact_size.y = 24.0;
    spacing.slider_width = 140.0;
    spacing.slider_rail_height = 4.0;
    spacing.combo_height = 400.0;
    spacing.tooltip_width = 320.0;
    // A list shows that it scrolls even while the pointer is elsewhere.
    spacing.scroll = ScrollStyle {
        bar_width: 4.0,
        handle_min_length: 28.0,
        foreground_color: true,
        ..ScrollStyle::solid()
    };

    let visuals = &mut style.visuals;
    visuals.window_fill = Color32::from_rgb(20, 26, 37);
    visuals.extreme_bg_color = Color32::from_rgb(6, 8, 13);
    visuals.weak_text_color = Some(QUIET);
    visuals.warn_fg_color = WARNING;
    visuals.selection.bg_fill = Color32::from_rgb(30, 84, 102);
    visuals.selection.stroke = Stroke::new(1.0, ACCENT);
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
    visuals.slider_trailing_fill = true;
    // A blinking caret would keep the window drawing.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = Color32::from_white_alpha(18);
    for (state, [red, green, blue]) in [
        (&mut widgets.inactive, [36, 45, 61]),
        (&mut widgets.hovered, [50, 63, 84]),
        (&mut widgets.active, [42, 98, 117]),
        (&mut widgets.open, [50, 63, 84]),
    ] {
        let fill = Color32::from_rgb(red, green, blue);
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = Stroke::NONE;
        state.fg_stroke.color = TEXT;
        state.corner_radius = 6.into();
        state.expansion = 0.0;
    }
}
