// What layers and lights read of a sample. Twin: `colour/signals.rs`.

import package::colour::painter::SignalReader;
import package::constants::{ESCAPED, LARGER_RADIUS, TRACED_RADIUS};
import package::sample::{Detail, Sample, distance_of, escape_of};

struct Signals {
    sample: Sample,
    detail: Detail,
    escaped: f32,
    fraction: f32,
    steps: f32,
    angle: f32,
    away: vec2f,
    gap: f32,
}

fn read_signals(reader: SignalReader, sample: Sample, detail: Detail) -> Signals {
    let away = distance_of(detail) * vec2(1.0, reader.upward);
    var signals = Signals(
        sample, detail, f32(sample.status == ESCAPED), sample.fraction, 0.0, detail.angle, away,
        sqrt(dot(away, away)),
    );
    if reader.escape == TRACED_RADIUS {
        let found = escape_of(detail.trace);
        signals.steps = -found.x;
        signals.fraction = -found.x - found.y;
        signals.angle = found.z;
    } else if reader.escape == LARGER_RADIUS {
        let level = 1.0 - sample.fraction - reader.radius_level;
        signals.steps = max(1.0 + floor(-level), 0.0);
        let log2_modulus = reader.log2_radius * exp2(level + signals.steps);
        let overshoot = (1.0 - exp2(reader.log2_radius - log2_modulus)) / (1.0 - exp2(-0.5 * log2_modulus));
        signals.fraction = select(signals.steps - overshoot, -level, reader.is_linear == 0u);
        signals.angle = fract(signals.angle * exp2(signals.steps));
    }
    return signals;
}
