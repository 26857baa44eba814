//! Layers, masks, light and grading, on samples whose right colours can be worked out by hand.

use hadal::unsupported::colour::{Colouring, Gradient, Mode, Painter, Scale, Srgb, srgb};
use hadal::unsupported::engine::{Detail, Sample, Status, Trace, Tracing};
use hadal::unsupported::formats::parse_palette;
use hadal::unsupported::view::Size;

const SIZE: Size = Size { width: 1000, height: 1000 };
const ESCAPED: Sample = Sample { count: 100, fraction: -2.5, status: Status::Escaped as u32 };

fn colouring(keys: &str) -> Colouring {
    parse_palette(format!("version = 2\n[colouring]\n{keys}").as_bytes()).unwrap().colouring
}

fn light(keys: &str, sample: Sample, detail: Detail) -> [f32; 3] {
    Painter::new(&colouring(keys), &Scale::default(), SIZE, false).paint(sample, detail)
}

fn away(distance: [f32; 2]) -> Detail {
    Detail { distance, ..Detail::default() }
}

#[test]
fn blend_modes_follow_the_w3c_formulas() {
    // Of (0.2, 0.4, 0.8) under (1, 0.6, 0.2), whose lumas are 0.384 and 0.676.
    let expected = [
        ("normal", [1.0, 0.6, 0.2]),
        ("multiply", [0.2, 0.24, 0.16]),
        ("screen", [1.0, 0.76, 0.84]),
        ("overlay", [0.4, 0.48, 0.68]),
        ("soft-light", [0.448, 0.4465, 0.704]),
        ("add", [1.0, 1.0, 1.0]),
        ("hue", [0.627, 0.327, 0.027]),
        ("colour", [0.6454, 0.3227, 0.0]),
        ("luminosity", [0.5327, 0.6885, 1.0]),
    ];
    assert_eq!(expected.len(), Mode::ALL.len());
    for (mode, blended) in expected {
        let keys = format!(
            "layers = [{{ palette.colours = ['#3366cc'] }}, {{ mode = '{mode}', opacity = 0.5, \
             palette = {{ colours = ['#ff9933'], opacities = [0.8] }} }}]"
        );
        let found = light(&keys, ESCAPED, Detail::default()).map(srgb::encode);
        for ((found, below), blended) in found.into_iter().zip([0.2, 0.4, 0.8]).zip(blended) {
            assert!((found - (0.6 * below + 0.4 * blended)).abs() < 0.001, "{mode}: {found}");
        }
    }
}

#[test]
fn each_signal_reaches_its_palette_and_a_mask() {
    const RAMP: &str =
        "repeat = false, palette = { blend = 'linear', colours = ['#000000', '#ffffff'] }";
    let trace = Trace { period: 64, window: [0x2000, 0x6000], ending: [0xa000, 0xe000] };
    let detail = Detail { distance: [0.0, -62.5], angle: 0.125, trace };
    for (signal, transfer, sample, expected) in [
        ("count", "{ fixed = {} }", ESCAPED, 97.5 / 1024.0),
        ("whole-count", "{ fixed = {} }", ESCAPED, 100.0 / 1024.0),
        ("distance", "{ fixed = {} }", ESCAPED, 0.75),
        ("slope", "'linear'", ESCAPED, 0.75),
        ("angle", "'linear'", ESCAPED, 0.125),
        ("field-lines", "'linear'", ESCAPED, 0.25),
        ("stripes", "'linear'", ESCAPED, 0.125),
        ("trap", "'linear'", ESCAPED, 0.375),
        ("atom", "'linear'", ESCAPED, 0.25),
        ("period", "'root'", Sample::INTERIOR, 0.5),
        ("multiplier", "'linear'", Sample::INTERIOR, 0.625),
        ("multiplier-angle", "'linear'", Sample::INTERIOR, 0.875),
    ] {
        let input = format!("signal = '{signal}', transfer = {transfer}");
        let level =
            |layer: String| srgb::encode(light(&format!("layers = [{layer}]"), sample, detail)[0]);
        let shown = level(format!("{{ {input}, {RAMP} }}"));
        assert!((shown - expected).abs() < 0.002, "{signal}: {shown}");
        let masked =
            level(format!("{{ {input}, palette.colours = ['#ffffff'], mask = {{ {input} }} }}"));
        assert!((masked - expected * expected * (3.0 - 2.0 * expected)).abs() < 0.002, "{signal}");
    }
}

#[test]
fn a_signal_is_sampled_only_if_a_visible_layer_uses_it() {
    let needs = |layer: &str| {
        let colouring = colouring(&format!("layers = [{{}}, {{ {layer} }}]"));
        (colouring.needs_detail(), colouring.tracing())
    };
    assert_eq!(needs("signal = 'stripes', opacity = 0"), (false, Tracing::default()));
    assert_eq!(needs("signal = 'angle'"), (true, Tracing::default()));
    assert_eq!(needs("mask.signal = 'atom'"), (true, Tracing { atom: true, ..Tracing::default() }));
    assert_eq!(needs("signal = 'period'"), (true, Tracing { cycle: true, ..Tracing::default() }));
    assert_eq!(Colouring::default().tracing(), Tracing::default());
}

#[test]
fn a_lamp_lights_the_slopes_that_face_it_and_leaves_level_ground() {
    let lit = |lamp: &str, distance| {
        let keys = format!(
            "layers = [{{ palette.colours = ['#808080'] }}]\n[colouring.light]\nangle = 90\n{lamp}"
        );
        light(&keys, ESCAPED, away(distance)).map(|it| it / Srgb([128; 3]).to_linear()[0])
    };
    for height in ["specular = 0", "specular = 0\nheight = 'count'"] {
        assert!((lit(height, [0.0, 1e7])[0] - 1.0).abs() < 0.001);
        assert!(lit(height, [0.0, 60.0])[0] > 1.2 && lit(height, [0.0, -60.0])[0] < 0.8);
    }
    assert!(lit("specular = 0\ndepth = -1", [0.0, 60.0])[0] < 0.8);
    assert!(lit("specular = 0.5", [0.0, 60.0])[0] > lit("specular = 0", [0.0, 60.0])[0] + 0.5);
    let [red, _, blue] = lit("specular = 0\ncolour = '#ff0000'\ndiffuse = 0.75", [0.0, 1e7]);
    assert!((red - 1.0).abs() < 0.001 && (blue - 0.25).abs() < 0.001);
}

#[test]
fn grading_is_in_linear_light() {
    let graded = |colour: &str, key: &str| {
        light(
            &format!("{key}\nlayers = [{{ palette.colours = ['{colour}'] }}]"),
            ESCAPED,
            away([0.0; 2]),
        )
    };
    let grey = Srgb([64; 3]).to_linear()[0];
    assert!((graded("#404040", "exposure = 1")[0] - 2.0 * grey).abs() < 1e-4);
    assert!((graded("#404040", "contrast = 2")[0] - grey * grey / 0.18).abs() < 1e-4);
    assert!(graded("#ff0000", "saturation = 0").iter().all(|it| (it - 0.2126).abs() < 1e-3));
}

#[test]
fn a_reversed_gradient_runs_backwards_and_a_random_one_follows_its_seed() {
    assert_eq!(Gradient::random(7), Gradient::random(7));
    assert_ne!(Gradient::random(7), Gradient::random(8));
    let gradient = Gradient::random(7);
    let (forward, backward) = (gradient.table(), gradient.reversed(true).table());
    for (index, entry) in forward.iter().enumerate() {
        let twin = backward[(1024 - index) % 1024];
        assert!(entry.iter().zip(twin).all(|(a, b)| (a - b).abs() < 1e-4), "{index}");
    }
}
