//! The settings that belong to a whole colouring.

use super::controls::{colour, optional, pick, slide};
use crate::colour::{Colouring, Differences, Height};
use crate::engine::{Smoothing, TrapShape, Window};
use crate::explorer::panels::widgets::{caption, form};
use egui::Ui;

pub fn light(ui: &mut Ui, colouring: &mut Colouring) {
    if let Some(light) = optional(
        ui,
        "Use a light",
        &mut colouring.light,
        "Shade the picture as a surface under a lamp",
    ) {
        form(ui, "lamp", |ui| {
            pick(
                ui,
                "Height",
                &mut light.height,
                [Height::Distance, Height::Count],
                "What the surface is shaped by",
            );
            slide(
                ui,
                "Depth",
                &mut light.depth,
                -4.0..=4.0,
                "How steep the surface is; below zero it is sunken",
            );
            slide(
                ui,
                "Reach",
                &mut light.reach,
                0.03..=30.0,
                "How far from the set the slopes extend",
            );
            slide(
                ui,
                "Angle",
                &mut light.angle,
                0.0..=360.0,
                "The direction that the light comes from",
            );
            slide(
                ui,
                "Elevation",
                &mut light.elevation,
                10.0..=90.0,
                "How high the lamp stands, in degrees",
            );
            colour(ui, "Colour", &mut light.colour, "The lamp's colour");
            slide(ui, "Diffuse", &mut light.diffuse, 0.0..=1.0, "The strength of the matt shading");
            slide(ui, "Specular", &mut light.specular, 0.0..=3.0, "The strength of the highlights");
            slide(
                ui,
                "Shininess",
                &mut light.shininess,
                1.0..=500.0,
                "Higher makes highlights smaller and sharper",
            );
            slide(
                ui,
                "Metallic",
                &mut light.metallic,
                0.0..=1.0,
                "How much highlights take the surface's colour",
            );
            slide(
                ui,
                "Softness",
                &mut light.softness,
                0.0..=2.0,
                "How far the light wraps around slopes",
            );
            slide(
                ui,
                "Bounce",
                &mut light.bounce,
                0.0..=1.0,
                "How far shadows deepen the surface's own colour",
            );
            slide(ui, "Occlusion", &mut light.occlusion, 0.0..=1.0, "How much crevices darken");
        });
    }
    ui.separator();
    form(ui, "grading", |ui| {
        slide(ui, "Exposure", &mut colouring.exposure, -3.0..=3.0, "Brighter or darker, in stops");
        slide(ui, "Contrast", &mut colouring.contrast, 0.5..=2.0, "Of the finished picture");
        slide(ui, "Saturation", &mut colouring.saturation, 0.0..=2.0, "0 is grey");
        slide(
            ui,
            "Roll-off",
            &mut colouring.roll_off,
            0.0..=1.0,
            "How gently highlights approach white",
        );
        colour(ui, "Interior", &mut colouring.interior, "The colour of the set itself");
    });
    ui.separator();
    caption(ui, "The classic look's shading");
    form(ui, "classic", |ui| {
        slide(
            ui,
            "Distance shading",
            &mut colouring.distance_shading,
            0.0..=1.0,
            "Darkens what is near the set",
        );
        slide(
            ui,
            "Slope lighting",
            &mut colouring.slope_lighting,
            0.0..=1.0,
            "Embosses the slopes",
        );
        slide(
            ui,
            "Light angle",
            &mut colouring.light_angle,
            0.0..=360.0,
            "The direction of that light",
        );
    });
}

pub fn more(ui: &mut Ui, colouring: &mut Colouring) {
    caption(ui, "What stripes and traps look at");
    form(ui, "orbit", |ui| {
        let orbit = &mut colouring.orbit;
        slide(
            ui,
            "Iterations",
            &mut orbit.iterations,
            2..=Window::MAX_ITERATIONS,
            "How many of an orbit's last iterations count",
        );
        slide(
            ui,
            "Stripes",
            &mut orbit.stripes,
            1..=Window::MAX_STRIPES,
            "How many stripes go around",
        );
        pick(
            ui,
            "Trap",
            &mut orbit.trap,
            [TrapShape::Point, TrapShape::Cross, TrapShape::Ring],
            "The shape that orbits are measured against",
        );
        slide(
            ui,
            "Trap centre, re",
            &mut orbit.trap_centre[0],
            -2.0..=2.0,
            "The real part of the trap's centre",
        );
        slide(
            ui,
            "Trap centre, im",
            &mut orbit.trap_centre[1],
            -2.0..=2.0,
            "The imaginary part of the trap's centre",
        );
        slide(ui, "Trap radius", &mut orbit.trap_radius, 0.0..=4.0, "The size of a ring");
    });
    ui.separator();
    if let Some(escape) = optional(
        ui,
        "Count to another escape radius",
        &mut colouring.escape,
        "Bands then lie where other programs have them",
    ) {
        form(ui, "escape", |ui| {
            slide(
                ui,
                "Radius",
                &mut escape.radius,
                2.0..=10_000.0,
                "The |z| at which a point has escaped",
            );
            pick(
                ui,
                "Smoothing",
                &mut escape.smoothing,
                [Smoothing::Log, Smoothing::Linear],
                "How the fraction of a count is taken",
            );
        });
    }
    if let Some(slopes) = optional(
        ui,
        "Kalles Fraktaler's slopes",
        &mut colouring.slopes,
        "The shading of that program, for its files",
    ) {
        form(ui, "slopes", |ui| {
            slide(ui, "Power", &mut slopes.power, 1.0..=1000.0, "How steep the slopes are");
            slide(
                ui,
                "Ratio",
                &mut slopes.ratio,
                0.0..=100.0,
                "How strong the shading is, in percent",
            );
            slide(
                ui,
                "Angle",
                &mut slopes.angle,
                0.0..=360.0,
                "The direction that the slopes are lit from",
            );
        });
    }
    form(ui, "differences", |ui| {
        pick(
            ui,
            "Differences",
            &mut colouring.differences,
            Differences::ALL,
            "How Kalles Fraktaler's distances are taken from neighbours",
        )
    });
}
