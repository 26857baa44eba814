// What follows the layers: slopes, light and grading. Twin: `colour/lighting.rs`.

import package::colour::painter::Lighting;
import package::colour::signals::Signals;

const GRAIN_PIXELS = 0.5;
const MIDDLE_GREY = 0.18;

// Takes sRGB to linear light.
fn finish_colour(it: Lighting, signals: Signals, encoded: vec3f) -> vec3f {
    let away = signals.away;
    let gap = signals.gap;
    var colour = encoded;
    if it.slope_ratio != 0.0 && gap != 0.0 {
        let fall = clamp(dot(away / gap, it.shadow) / gap, -1e6, 1e6);
        let share = atan(abs(fall)) / radians(90.0) * it.slope_ratio;
        colour = saturate(mix(colour, vec3(f32(fall < 0.0)), share));
    }
    colour = srgb_decode(colour);
    if gap != 0.0 {
        let facing = dot(away, it.classic_light) / (gap + GRAIN_PIXELS);
        let lit = it.classic_lighting * facing * it.classic_relief / (it.classic_relief + gap);
        let shade = 1.0 - it.classic_shading * it.classic_filament / (it.classic_filament + gap);
        colour = (colour * (1.0 + lit) + 0.25 * max(lit, 0.0) * max(lit, 0.0)) * shade * shade;
    }
    if it.reach != 0.0 && gap != 0.0 {
        let tilt = it.depth * it.reach / (it.edge + gap) / (it.grain + gap);
        let normal = normalize(vec3(away * tilt, 1.0));
        let lambert = it.diffuse * max(dot(normal, it.lamp), 0.0);
        let glint = it.specular * pow(max(dot(normal, it.halfway), 1e-30), it.shininess);
        colour = colour * (1.0 - it.diffuse + it.lamp_colour * lambert)
            + it.lamp_colour * glint * mix(vec3(1.0), colour, it.metallic);
    }
    if any(vec3(it.exposure, it.contrast, it.saturation) != vec3(1.0)) {
        let grey = dot(colour, vec3(0.2126, 0.7152, 0.0722));
        let level = max(grey * it.exposure / MIDDLE_GREY, 1e-6);
        colour = mix(vec3(grey), colour, it.saturation) * it.exposure * pow(level, it.contrast - 1.0);
    }
    return saturate(colour);
}

fn srgb_decode(encoded: vec3f) -> vec3f {
    let curved = pow((encoded + 0.055) / 1.055, vec3f(2.4));
    return select(curved, encoded / 12.92, encoded <= vec3f(0.04045));
}
