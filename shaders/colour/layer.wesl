// Paints one layer over those below. Twin: `colour/layer_painter.rs`.

import package::colour::blend::blended;
import package::colour::mapping::{mapped_curve, sine_of_turns};
import package::colour::painter::painter;
import package::colour::signals::Signals;
import package::constants::PALETTE_LENGTH;

fn lay_layer(which: u32, index: u32, signals: Signals, below: vec3f) -> vec3f {
    let layer = &painter[which].layers[index];
    let has_cycle = f32(signals.detail.trace.period != 0u) * (1.0 - signals.escaped);
    var alpha = (*layer).opacity * select(has_cycle, signals.escaped, (*layer).is_inside == 0u);
    // The mask goes first. As a loop, the curves are compiled only once.
    var curve = 0.0;
    var turns = 0.0;
    for (var left = 1u + u32((*layer).mappings[1].gain != 0.0); left > 0u; left--) {
        curve = mapped_curve(vec3(which, index, left - 1u), signals);
        turns = (*layer).mappings[left - 1u].phase + (*layer).mappings[left - 1u].gain * curve;
        alpha *= select(1.0, smoothstep(0.0, 1.0, turns), left == 2u);
    }
    var own: vec4f;
    if (*layer).wave_count == 0u {
        own = palette_look_up(which, index, turns + (*layer).twist * signals.angle);
    } else {
        own = vec4(sum_of_waves(which, index, curve, turns), 1.0);
    }
    return below + (blended((*layer).mode, below, own.rgb) - below) * (alpha * own.a);
}

fn palette_look_up(which: u32, index: u32, turns: f32) -> vec4f {
    let layer = &painter[which].layers[index];
    let on_ramp = saturate(turns) * f32(PALETTE_LENGTH - 1u);
    let place = select(fract(turns) * f32(PALETTE_LENGTH), on_ramp, (*layer).is_ring == 0u);
    let entry = u32(place);
    let before = unpacked_entry((*layer).table[entry % PALETTE_LENGTH]);
    let after = unpacked_entry((*layer).table[(entry + 1u) % PALETTE_LENGTH]);
    return before + (after - before) * (place - f32(entry)) * (*layer).smoothing;
}

fn unpacked_entry(entry: vec2u) -> vec4f {
    return vec4(unpack2x16unorm(entry.x), unpack2x16unorm(entry.y));
}

fn sum_of_waves(which: u32, index: u32, curve: f32, turns: f32) -> vec3f {
    let layer = &painter[which].layers[index];
    let gain = (*layer).mappings[0].gain * f32(PALETTE_LENGTH);
    var held = curve;
    if (*layer).smoothing == 0.0 && gain != 0.0 {
        held -= fract(turns * f32(PALETTE_LENGTH)) / gain;
    }
    var sums = (*layer).middles;
    for (var number = 0u; number < (*layer).wave_count; number++) {
        let wave = (*layer).waves[number];
        let term = wave.swing * sine_of_turns(wave.phase + wave.frequency * held);
        sums += term * vec3f(vec3(wave.channel) == vec3(0u, 1u, 2u));
    }
    let pure = saturate(abs(fract(sums.x + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
    return saturate(sums.z) * mix(vec3(1.0), pure, saturate(sums.y));
}
