//! Transfers, palettes, shading and the automatic scale.

use crate::common::mean_difference;
use hadal::unsupported::colour::{Blend, Colouring, Gradient, Painter, Palette, Scale};
use hadal::unsupported::colour::{Srgb, Transfer, srgb};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Detail, Sample, Status, Tile};
use hadal::unsupported::library::gallery;
use hadal::unsupported::render::{DeviceChoice, Hardware, Renderer, SampleRequest};
use hadal::unsupported::view::{Frame, Points, Size};

const SIZE: Size = Size { width: 1920, height: 1080 };

fn escaped(count: u64) -> Sample {
    Sample { count, fraction: 0.0, status: Status::Escaped as u32 }
}

/// A frame's worth of counts in rising order, with the long tail that real ones have.
fn rising_counts(lowest: u64) -> Tile {
    let samples = (0..1000).map(|k: u64| escaped(lowest + 10 * k + k.pow(3) / 10_000)).collect();
    Tile { samples, ..Tile::default() }
}

/// Where each sample falls on the palette, in turns, read back from a ramp of greys.
fn turns(transfer: Transfer, density: f64, offset: f64, tile: &Tile) -> Vec<f64> {
    const SQUEEZE: f64 = 0.25;
    let greys = (0..=255).map(|level| Srgb([level; 3])).collect();
    let colouring = Colouring {
        density: density * SQUEEZE,
        offset: (offset + 1.0) * SQUEEZE,
        ..Colouring::flat(Palette::Custom(Gradient::even(greys, Blend::Oklab)))
    }
    .with_transfer(transfer);
    let painter = Painter::new(&colouring, &Scale::fit(tile, SIZE).unwrap(), SIZE, false);
    let place = |light: [f32; 3]| f64::from(srgb::encode(light[0])) * 255.0 / 256.0;
    painter.paint_tile(tile).into_iter().map(|light| place(light) / SQUEEZE - 1.0).collect()
}

#[test]
fn each_transfer_rises_and_spans_about_one_turn_however_high_the_counts() {
    for transfer in Transfer::FITTED {
        let [low, high] =
            [0, 1 << 40].map(|lowest| turns(transfer, 1.0, 0.0, &rising_counts(lowest)));
        assert!(low.windows(2).all(|pair| pair[1] > pair[0] - 1e-4), "{transfer:?}");
        assert!(low[50].abs() < 0.1 && (0.7..1.1).contains(&low[920]), "{transfer:?}");
        assert!(low.iter().zip(&high).all(|(a, b)| (a - b).abs() < 1e-3), "{transfer:?}");
    }
}

#[test]
fn each_transfer_has_the_shape_of_its_name() {
    let tile = rising_counts(5000);
    let [linear, root, log, histogram] =
        [Transfer::Linear, Transfer::Root, Transfer::Log, Transfer::Histogram]
            .map(|transfer| turns(transfer, 1.0, 0.0, &tile));
    // A curve's slope falls as the count to the power 0, −½ or −1.
    let rise = |k: usize| (tile.samples[k].count - 5000) as f64;
    for (curve, expected) in [(linear, 0.0), (root, -0.5), (log, -1.0)] {
        let slope = |k: usize| (curve[k + 20] - curve[k - 20]) / (rise(k + 20) - rise(k - 20));
        let power = (slope(950) / slope(700)).ln() / (rise(950) / rise(700)).ln();
        assert!((power - expected).abs() < 0.05, "{power} for {expected}");
    }
    let share = |k: usize| k as f64 / 1000.0;
    assert!(histogram.iter().enumerate().all(|(k, turn)| (turn - share(k)).abs() < 0.01));
}

#[test]
fn density_multiplies_and_offset_adds() {
    let tile = rising_counts(100);
    let [plain, changed] =
        [(1.0, 0.0), (2.0, 0.25)].map(|(d, o)| turns(Transfer::Auto, d, o, &tile));
    assert!(plain.iter().zip(changed).all(|(a, b)| (2.0 * a + 0.25 - b).abs() < 1e-3));
}

#[test]
fn built_in_palettes_are_smooth_rings_blended_in_oklab() {
    assert!(Palette::names().count() >= 10);
    for palette in Palette::names().flat_map(Palette::named) {
        let table = palette.gradient().table();
        for (entry, next) in table.iter().zip(table.iter().cycle().skip(1)) {
            assert!(
                entry.iter().zip(next).all(|(a, b)| (a - b).abs() < 8.0 / 255.0),
                "{palette:?}"
            );
        }
    }
    // Half of white's lightness in Oklab is an eighth of its light.
    let ring = Gradient::even(vec![Srgb([0; 3]), Srgb([255; 3])], Blend::Oklab).table();
    assert!(ring[256].iter().all(|level| (srgb::decode(*level) - 0.125).abs() < 1e-4));
}

#[test]
fn filaments_are_dark_and_slopes_face_the_light() {
    let plain =
        Colouring::flat(Palette::Custom(Gradient::even(vec![Srgb([128; 3])], Blend::Oklab)));
    let shaded = Colouring { distance_shading: 0.8, ..plain.clone() };
    let lit_from_above = Colouring { slope_lighting: 0.5, light_angle: 90.0, ..plain.clone() };
    assert_eq!(
        [&plain, &shaded, &lit_from_above].map(Colouring::needs_detail),
        [false, true, true]
    );
    let brightness = |colouring: &Colouring, flip: bool, distance: [f32; 2]| {
        let painter = Painter::new(colouring, &Scale::default(), SIZE, flip);
        painter.paint(escaped(10), Detail { distance, angle: 0.0, ..Detail::default() })[0]
            / Srgb([128; 3]).to_linear()[0]
    };
    assert!(brightness(&shaded, false, [0.001, 0.0]) < 0.1);
    assert!(brightness(&shaded, false, [500.0, 0.0]) > 0.99);
    assert!((brightness(&lit_from_above, false, [5.0, 0.0]) - 1.0).abs() < 1e-3);
    assert!(brightness(&lit_from_above, false, [0.0, 5.0]) > 1.2);
    assert!(brightness(&lit_from_above, false, [0.0, -5.0]) < 0.8);
    assert!(brightness(&lit_from_above, true, [0.0, -5.0]) > 1.2);
}

/// The samples that an export fits its scale to, and that scale.
fn probe(frame: &Frame) -> (Tile, Scale) {
    let mut request = SampleRequest {
        iterations: Some(50_000),
        detail: true,
        ..SampleRequest::new(frame.clone())
    };
    request.choices.device = DeviceChoice::Cpu;
    let renderer = Renderer::new(&request, &Hardware::default(), &Control::default()).unwrap();
    let points =
        Points::grid(renderer.lattice(frame), hadal::unsupported::render::probe::grid(frame.size));
    let tile = renderer.sample(&points, &Control::default()).unwrap();
    let scale = Scale::fit(&tile, frame.size).unwrap();
    (tile, scale)
}

/// How far the colours of `tile` differ between two scales, in levels.
fn change_of_colour(tile: &Tile, scales: [&Scale; 2]) -> f64 {
    let [ours, theirs] = scales.map(|scale| {
        let pixels = Painter::new(&Colouring::classic(), scale, SIZE, false).paint_tile(tile);
        pixels.into_iter().flat_map(|pixel| Srgb::from_linear(pixel).0).collect::<Vec<_>>()
    });
    mean_difference(&ours, &theirs)
}

/// Colours must drift as the counts do. Flicker is a frame that strays from between its neighbours.
#[test]
fn the_automatic_scale_does_not_flicker_in_a_zoom() {
    const FRAMES_IN_A_DOUBLING: u32 = 60;
    for name in ["seahorses", "ammonites", "anemone"] {
        let view = gallery::find(name).unwrap().location().view;
        let frames = (0..FRAMES_IN_A_DOUBLING).map(|frame| {
            let factor = (f64::from(frame) / f64::from(FRAMES_IN_A_DOUBLING)).exp2();
            probe(&Frame { view: view.with_zoom(view.zoom.to_float_exp() * factor), size: SIZE })
        });
        for [(_, before), (tile, now), (_, after)] in frames.collect::<Vec<_>>().array_windows() {
            let flicker = change_of_colour(tile, [now, &before.towards(after, 0.5)]);
            assert!(flicker < 5.0, "{name} strays by {flicker} levels");
        }
    }
}

#[test]
fn a_preview_and_a_poster_get_the_same_colours() {
    let view = gallery::find("crab").unwrap().location().view;
    let [(tile, preview), (_, poster)] = [(320, 180), (32_000, 18_000)]
        .map(|(width, height)| probe(&Frame { view: view.clone(), size: Size { width, height } }));
    assert!(change_of_colour(&tile, [&preview, &poster]) < 1.0);
}
