// What follows the layers: slopes, light and grading. Twin: `colour/lighting.rs`.

import package::colour::painter::Lighting;
import package::colour::signals::Signals;
import package::constants::{BRIGHTEST, GRAIN_PIXELS, MIDDLE_GREY, WHITENING};

// Takes sRGB to linear light.
fn finish_colour(lighting: Lighting, signals: Signals, encoded: vec3f) -> vec3f {
    let away = signals.away;
    let gap = signals.gap;
    var colour = encoded;
    if lighting.slope_ratio != 0.0 && gap != 0.0 {
        let fall = clamp(dot(away / gap, lighting.shadow) / gap, -1e6, 1e6);
        let share = atan(abs(fall)) / radians(90.0) * lighting.slope_ratio;
        colour = saturate(mix(colour, vec3(f32(fall < 0.0)), share));
    }
    colour = srgb_decode(colour);
    if gap != 0.0 {
        let facing = dot(away, lighting.classic_light) / (gap + GRAIN_PIXELS);
        let lit = lighting.classic_lighting * facing * lighting.classic_relief / (lighting.classic_relief + gap);
        let shade = 1.0 - lighting.classic_shading * lighting.classic_filament / (lighting.classic_filament + gap);
        colour = (colour * (1.0 + lit) + 0.25 * max(lit, 0.0) * max(lit, 0.0)) * shade * shade;
    }
    if lighting.reach != 0.0 && gap != 0.0 {
        colour = shine(lighting, away, gap, colour);
    }
    if any(vec3(lighting.exposure, lighting.contrast, lighting.saturation) != vec3(1.0)) {
        let grey = dot(colour, vec3(0.2126, 0.7152, 0.0722));
        let level = max(grey * lighting.exposure / MIDDLE_GREY, 1e-6);
        colour = mix(vec3(grey), colour, lighting.saturation) * lighting.exposure * pow(level, lighting.contrast - 1.0);
    }
    if lighting.roll_off != 0.0 {
        colour = roll_highlights_off(lighting.roll_off * BRIGHTEST, colour);
    }
    return saturate(colour);
}

fn shine(lighting: Lighting, away: vec2f, gap: f32, colour: vec3f) -> vec3f {
    let tilt = lighting.depth * lighting.reach / (lighting.edge + gap) / (lighting.grain + gap);
    let normal = normalize(vec3(away * tilt, 1.0));
    let facing = vec2(dot(normal, lighting.lamp), 1.0);
    let rounded = facing + sqrt(facing * facing + lighting.softness * lighting.softness);
    let lambert = lighting.diffuse * rounded.x / rounded.y;
    let glint = lighting.specular * pow(max(dot(normal, lighting.halfway), 1e-30), lighting.shininess);
    let depth = max(lighting.dense_edge - log2(gap), 0.0) / lighting.dense_depth;
    let open = 1.0 - lighting.occlusion * depth * depth / (1.0 + depth * depth);
    let bounced = lighting.bounce * saturate(1.0 - open * (1.0 - lighting.diffuse + lambert));
    let surface = colour * mix(vec3(1.0), colour / peak_of(colour), bounced);
    let lit = surface * (1.0 - lighting.diffuse + lighting.lamp_colour * lambert)
        + lighting.lamp_colour * glint * mix(vec3(1.0), colour, lighting.metallic);
    return lit * open;
}

fn roll_highlights_off(room: f32, colour: vec3f) -> vec3f {
    let peak = peak_of(colour);
    let excess = max(peak - (BRIGHTEST - room), 0.0);
    let loss = excess * excess / (excess + room);
    let whiteness = 1.0 - 1.0 / (1.0 + WHITENING * loss);
    return (peak - loss) * mix(colour / peak, vec3(1.0), whiteness);
}

fn peak_of(colour: vec3f) -> f32 {
    return max(max(colour.r, colour.g), max(colour.b, 1e-9));
}

fn srgb_decode(encoded: vec3f) -> vec3f {
    let curved = pow((encoded + 0.055) / 1.055, vec3f(2.4));
    return select(curved, encoded / 12.92, encoded <= vec3f(0.04045));
}
