//! The settings that belong to a whole colouring.

use super::controls::{colour, optional, pick, slide};
use crate::colour::{Colouring, Differences, Height};
use crate::engine::{Smoothing, TrapShape, Window};
use crate::explorer::panels::widgets::{caption, form};
use egui::Ui;

pub fn light(ui: &mut Ui, colouring: &mut Colouring) {
    if let Some(light) = optional(ui, "Use a light", &mut colouring.light) {
        form(ui, "lamp", |ui| {
            pick(ui, "Height", &mut light.height, [Height::Distance, Height::Count]);
            slide(ui, "Depth", &mut light.depth, -4.0..=4.0);
            slide(ui, "Reach", &mut light.reach, 0.03..=30.0);
            slide(ui, "Angle", &mut light.angle, 0.0..=360.0);
            slide(ui, "Elevation", &mut light.elevation, 10.0..=90.0);
            colour(ui, "Colour", &mut light.colour);
            slide(ui, "Diffuse", &mut light.diffuse, 0.0..=1.0);
            slide(ui, "Specular", &mut light.specular, 0.0..=3.0);
            slide(ui, "Shininess", &mut light.shininess, 1.0..=500.0);
            slide(ui, "Metallic", &mut light.metallic, 0.0..=1.0);
            slide(ui, "Softness", &mut light.softness, 0.0..=2.0);
            slide(ui, "Bounce", &mut light.bounce, 0.0..=1.0);
            slide(ui, "Occlusion", &mut light.occlusion, 0.0..=1.0);
        });
    }
    ui.separator();
    form(ui, "grading", |ui| {
        slide(ui, "Exposure", &mut colouring.exposure, -3.0..=3.0);
        slide(ui, "Contrast", &mut colouring.contrast, 0.5..=2.0);
        slide(ui, "Saturation", &mut colouring.saturation, 0.0..=2.0);
        slide(ui, "Roll-off", &mut colouring.roll_off, 0.0..=1.0);
        colour(ui, "Interior", &mut colouring.interior);
    });
    ui.separator();
    caption(ui, "The classic look's shading");
    form(ui, "classic", |ui| {
        slide(ui, "Distance shading", &mut colouring.distance_shading, 0.0..=1.0);
        slide(ui, "Slope lighting", &mut colouring.slope_lighting, 0.0..=1.0);
        slide(ui, "Light angle", &mut colouring.light_angle, 0.0..=360.0);
    });
}

pub fn more(ui: &mut Ui, colouring: &mut Colouring) {
    ui.checkbox(&mut colouring.anchored, "Anchored")
        .on_hover_text("A video does not turn the palette as it zooms");
    ui.separator();
    caption(ui, "What stripes and traps look at");
    form(ui, "orbit", |ui| {
        let orbit = &mut colouring.orbit;
        slide(ui, "Iterations", &mut orbit.iterations, 2..=Window::MAX_ITERATIONS);
        slide(ui, "Stripes", &mut orbit.stripes, 1..=Window::MAX_STRIPES);
        pick(ui, "Trap", &mut orbit.trap, [TrapShape::Point, TrapShape::Cross, TrapShape::Ring]);
        slide(ui, "Trap centre, re", &mut orbit.trap_centre[0], -2.0..=2.0);
        slide(ui, "Trap centre, im", &mut orbit.trap_centre[1], -2.0..=2.0);
        slide(ui, "Trap radius", &mut orbit.trap_radius, 0.0..=4.0);
    });
    ui.separator();
    if let Some(escape) = optional(ui, "Count to another escape radius", &mut colouring.escape) {
        form(ui, "escape", |ui| {
            slide(ui, "Radius", &mut escape.radius, 2.0..=10_000.0);
            pick(ui, "Smoothing", &mut escape.smoothing, [Smoothing::Log, Smoothing::Linear]);
        });
    }
    if let Some(slopes) = optional(ui, "Kalles Fraktaler's slopes", &mut colouring.slopes) {
        form(ui, "slopes", |ui| {
            slide(ui, "Power", &mut slopes.power, 1.0..=1000.0);
            slide(ui, "Ratio", &mut slopes.ratio, 0.0..=100.0);
            slide(ui, "Angle", &mut slopes.angle, 0.0..=360.0);
        });
    }
    form(ui, "differences", |ui| {
        pick(ui, "Differences", &mut colouring.differences, Differences::ALL)
    });
}
