//! The painter's shader against the painter.

use hadal::unsupported::colour::{Blend, Colouring, Curve, FixedTransfer, Gradient, Layer, Light};
use hadal::unsupported::colour::{Channel, Differences, Height, LogMap, LogMapCurve, Mask, Mode};
use hadal::unsupported::colour::{Painter, Palette, Scale, Srgb, Transfer, srgb};
use hadal::unsupported::colour::{Signal, Slopes, Wave, looks};
use hadal::unsupported::engine::{Detail, Escape, Sample, Smoothing, Status, Tile, Trace};
use hadal::unsupported::gpu::Gpu;
use hadal::unsupported::view::Size;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::sync::Arc;

const WIDTH: u32 = 64;
const COUNT: u32 = WIDTH * 16;
const SIZE: Size = Size { width: 1920, height: 1080 };
const ENTRY: &str = "
import package::colour::{paint, srgb_dithered};
import package::sample::{Detail, Sample};

@group(0) @binding(1) var<storage, read> samples: array<Sample>;
@group(0) @binding(2) var<storage, read> details: array<Detail>;
@group(0) @binding(3) var<storage, read_write> pixels: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let light = paint(samples[id.x], details[id.x]);
    pixels[id.x] = pack4x8unorm(vec4f(srgb_dithered(light, vec2u(id.x % 64u, id.x / 64u)), 1.0));
}";

/// Counts from `lowest` up, with a long tail, and distances from far below a pixel to far above.
fn random_tile(lowest: u64, random: &mut TestRng) -> Tile {
    let mut unit = || (random.next_u32() >> 8) as f32 / (1 << 24) as f32;
    let (samples, details) = (0..COUNT)
        .map(|index| {
            let count = lowest + (unit() * 11.0).exp2() as u64;
            let escaped = Sample { count, fraction: unit() - 3.0, status: Status::Escaped as u32 };
            let (length, angle) = ((unit() * 20.0 - 10.0).exp2(), unit() * std::f32::consts::TAU);
            let mut half = || [unit(), unit()].map(|it| (it * 65536.0) as u16);
            let trace = Trace { period: index, window: half(), ending: half() };
            let detail = Detail {
                distance: [length * angle.cos(), length * angle.sin()],
                angle: unit(),
                trace,
            };
            match index % 50 {
                0 => (Sample::INTERIOR, Detail::default()),
                2..8 => (Sample::INTERIOR, Detail { trace, ..Detail::default() }),
                1 => (escaped, Detail::default()),
                _ => (escaped, detail),
            }
        })
        .unzip();
    Tile { samples, details, ..Tile::default() }
}

fn paint_on(gpu: &Arc<Gpu>, painter: &Painter, tile: &Tile) -> Vec<[u8; 4]> {
    let pixels = gpu.submit(|commands| {
        let buffers = [
            ("painter", &commands.upload(&[*painter])?),
            ("samples", &commands.upload(&tile.samples)?),
            ("details", &commands.upload(&tile.details)?),
            ("pixels", &commands.scratch::<u32>(COUNT as usize)?),
        ];
        let shader = Painter::shader("test").module("test", ENTRY);
        commands.dispatch(&shader, &buffers, [COUNT / WIDTH, 1])?;
        commands.download(buffers[3].1, COUNT as usize)
    });
    pixels.unwrap().wait().unwrap().read().unwrap()
}

fn colourings() -> impl Iterator<Item = Colouring> {
    use Curve::*;
    let curves = [Linear, SquareRoot, CubeRoot, FourthRoot, Log, LogLog, Arctangent, Stretched];
    let fixed = curves.into_iter().chain([Distance, DistanceLog, DistanceRoot]).flat_map(|curve| {
        [false, true]
            .map(|whole| Transfer::Fixed(FixedTransfer { curve, shift: 2.7, whole, least: 0.0 }))
    });
    let theirs =
        Gradient::even([0x000000, 0xd70005, 0xffffff].map(Srgb::from_hex).into(), Blend::Cosine);
    let palettes: Vec<_> =
        Palette::names().flat_map(Palette::named).chain([Palette::Custom(theirs)]).collect();
    let pairs = Transfer::FITTED.into_iter().chain(fixed).zip(palettes.into_iter().cycle());
    pairs.map(|(transfer, palette)| Colouring {
        density: 3.0,
        offset: 0.3,
        interior: Srgb([16, 32, 48]),
        ..Colouring::classic().with_transfer(transfer).with_palette(palette)
    })
}

/// Each signal with each transfer that it takes, as a layer and as a mask, and all else in turn.
fn layered() -> impl Iterator<Item = Colouring> {
    let transfers = || Transfer::FITTED.into_iter().chain([Transfer::fixed(Curve::Linear)]);
    let pairs =
        Signal::ALL.into_iter().flat_map(move |signal| transfers().map(move |it| (signal, it)));
    pairs.filter(|(signal, it)| signal.takes(*it)).enumerate().map(|(k, (signal, transfer))| {
        let colours = [0x203080, 0xe0a040, 0xc0f0e0].map(Srgb::from_hex).into();
        let gradient =
            Gradient { opacities: vec![0.2, 1.0, 0.7], ..Gradient::even(colours, Blend::Oklab) };
        let channels = [Channel::Hue, Channel::Saturation, Channel::Lightness, Channel::Hue];
        let wave = |(channel, period)| Wave { channel, period, ..Wave::default() };
        let waves = channels.into_iter().zip([1.0, 0.3, 0.1, 2.5]).map(wave);
        let own = Layer {
            signal,
            transfer,
            phase: (k % 3) as f64,
            repeat: k % 2 == 0,
            opacity: 0.9,
            mode: Mode::ALL[k % Mode::ALL.len()],
            palette: Palette::Custom(gradient),
            waves: waves.filter(|_| signal == Signal::Waves).collect(),
            ..Layer::default()
        };
        let mask =
            (signal != Signal::Waves).then_some(Mask { signal, transfer, from: 0.8, to: 0.1 });
        let masked = Layer { mask, mode: Mode::ALL[k / 2 % Mode::ALL.len()], ..own.clone() };
        let height = [Height::Distance, Height::Count][k % 2];
        let smoothing = [Smoothing::Log, Smoothing::Linear][k % 2];
        Colouring {
            interior: Srgb([90, 60, 30]),
            light: (k % 3 != 0).then(|| Light {
                height,
                colour: Srgb([255, 200, 150]),
                softness: (k % 4) as f64 * 0.5,
                bounce: (k % 5) as f64 * 0.25,
                occlusion: (k % 2) as f64,
                ..Light::default()
            }),
            slopes: (k % 4 == 0).then(Slopes::default),
            escape: [None, Some(2.0), Some(1e4)][k / 2 % 3]
                .map(|radius| Escape { radius, smoothing }),
            exposure: (k % 2) as f64 * 0.3,
            roll_off: (k % 5) as f64 * 0.25,
            contrast: 1.0 + (k % 3) as f64 * 0.2,
            saturation: 1.0 - (k % 3) as f64 * 0.2,
            ..Colouring::of_layers(vec![Layer::default(), own, masked])
        }
    })
}

fn of_other_programs() -> impl Iterator<Item = Colouring> {
    let curves = [LogMapCurve::Log, LogMapCurve::Old, LogMapCurve::Root];
    let logmaps =
        curves.map(|curve| Transfer::Logmap(LogMap { curve, start: 20, ..LogMap::default() }));
    let by_neighbours =
        [Differences::Traditional, Differences::Central].map(|differences| Colouring {
            differences,
            slopes: Some(Slopes::default()),
            ..Colouring::classic().with_transfer(Transfer::fixed(Curve::DistanceRoot))
        });
    logmaps.map(|it| Colouring::classic().with_transfer(it)).into_iter().chain(by_neighbours)
}

#[test]
fn the_shader_and_the_cpu_agree_within_one_level() {
    let gpu = Gpu::open(Default::default()).unwrap();
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    // The third straddles the two words of a count.
    for (lowest, flip) in [(3, false), (1_000_000, true), ((1 << 32) - 40, false), (1 << 49, true)]
    {
        let tile = random_tile(lowest, &mut random);
        let scale = Scale::fit(&tile, SIZE).unwrap();
        let built_in = looks::all().map(|(_, look)| look.clone());
        // Fractint's counts have 32 bits.
        let theirs = of_other_programs().filter(|_| lowest < 1 << 20);
        for colouring in colourings().chain(layered()).chain(theirs).chain(built_in) {
            let colouring = colouring.checked().unwrap();
            let painter = Painter::new(&colouring, &scale, SIZE, flip);
            let pairs = painter.paint_tile(&tile).into_iter().zip(paint_on(&gpu, &painter, &tile));
            for (index, (light, theirs)) in (0..).zip(pairs) {
                let (sample, detail) = (tile.samples[index as usize], tile.details[index as usize]);
                assert_eq!(painter.paint(sample, detail), light);
                let ours = srgb::to_8_bits(light, index % WIDTH, index / WIDTH);
                assert!(
                    ours.iter().zip(theirs).all(|(ours, theirs)| ours.abs_diff(theirs) <= 1),
                    "{ours:?} and {theirs:?} for {sample:?} and {detail:?} in {colouring:?}"
                );
            }
        }
    }
}

#[test]
fn a_grey_of_128_is_128_in_the_shader() {
    let tile = random_tile(100, &mut TestRng::deterministic_rng(RngAlgorithm::XorShift));
    let grey = Gradient::even(vec![Srgb([128; 3])], Blend::Oklab);
    let colouring =
        Colouring { interior: Srgb([128; 3]), ..Colouring::flat(Palette::Custom(grey)) };
    let painter = Painter::new(&colouring, &Scale::fit(&tile, SIZE).unwrap(), SIZE, false);
    let pixels = paint_on(&Gpu::open(Default::default()).unwrap(), &painter, &tile);
    assert!(pixels.iter().all(|pixel| *pixel == [128, 128, 128, 255]));
}

#[test]
fn only_a_marking_painter_shows_undecided_samples_unlike_the_interior() {
    let gpu = Gpu::open(Default::default()).unwrap();
    let undecided = Sample { status: Status::LimitReached as u32, ..Sample::INTERIOR };
    let tile = Tile {
        samples: [Sample::INTERIOR, undecided].repeat(COUNT as usize / 2),
        details: vec![Detail::default(); COUNT as usize],
        ..Tile::default()
    };
    for grey in [0, 100, 140, 255] {
        let colouring = Colouring { interior: Srgb([grey; 3]), ..Colouring::default() };
        let plain = Painter::new(&colouring, &Scale::default(), SIZE, false);
        let unmarked = plain.paint_tile(&tile);
        let marked = plain.marking_undecided().paint_tile(&tile);
        assert_eq!([unmarked[1], marked[0]], [unmarked[0]; 2]);
        let [interior, mark] = [0, 1].map(|x| srgb::to_8_bits(marked[x], x as u32, 0));
        assert!(interior.iter().zip(mark).any(|(a, b)| a.abs_diff(b) > 30), "{grey}");
        let in_shader = paint_on(&gpu, &plain.marking_undecided(), &tile)[1];
        assert!(mark.iter().zip(in_shader).all(|(a, b)| a.abs_diff(b) <= 1), "{grey}");
    }
}
