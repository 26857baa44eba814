// Blend modes, on sRGB values. Twin: `colour/blend.rs`.

import package::constants::{
    MODE_ADD, MODE_COLOUR, MODE_HUE, MODE_MULTIPLY, MODE_NORMAL, MODE_OVERLAY, MODE_SCREEN,
    MODE_SOFTLIGHT
};

fn blended(mode: u32, below: vec3f, own: vec3f) -> vec3f {
    switch mode {
        case MODE_NORMAL: { return own; }
        case MODE_MULTIPLY: { return below * own; }
        case MODE_SCREEN: { return screened(below, own); }
        case MODE_OVERLAY: {
            return select(screened(2.0 * below - 1.0, own), 2.0 * below * own, below <= vec3(0.5));
        }
        case MODE_SOFTLIGHT: {
            let cubic = ((16.0 * below - 12.0) * below + 4.0) * below;
            let lifted = select(sqrt(max(below, vec3(0.0))), cubic, below <= vec3(0.25));
            let room = select(lifted - below, below * (1.0 - below), own <= vec3(0.5));
            return below + (2.0 * own - 1.0) * room;
        }
        case MODE_ADD: { return min(below + own, vec3(1.0)); }
        case MODE_HUE: {
            let spread = highest_channel(below) - lowest_channel(below);
            let gain = spread / max(highest_channel(own) - lowest_channel(own), 1e-3);
            return with_blend_luma(own * gain, blend_luma(below));
        }
        case MODE_COLOUR: { return with_blend_luma(own, blend_luma(below)); }
        default: { return with_blend_luma(below, blend_luma(own)); }
    }
}

fn screened(below: vec3f, own: vec3f) -> vec3f {
    return below + own - below * own;
}

fn blend_luma(colour: vec3f) -> f32 {
    return dot(colour, vec3(0.3, 0.59, 0.11));
}

fn lowest_channel(colour: vec3f) -> f32 {
    return min(min(colour.r, colour.g), colour.b);
}

fn highest_channel(colour: vec3f) -> f32 {
    return max(max(colour.r, colour.g), colour.b);
}

fn with_blend_luma(colour: vec3f, wanted: f32) -> vec3f {
    let own = blend_luma(colour);
    let down = wanted / max(own - lowest_channel(colour), 1e-6);
    let up = (1.0 - wanted) / max(highest_channel(colour) - own, 1e-6);
    return wanted + (colour - own) * min(min(down, up), 1.0);
}
