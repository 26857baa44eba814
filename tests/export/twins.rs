//! The painter's shader against the painter.

use hadal::unsupported::colour::{Blend, Colouring, Curve, FixedTransfer, Gradient};
use hadal::unsupported::colour::{Painter, Palette, Scale, Srgb, Transfer, srgb};
use hadal::unsupported::engine::{Detail, Sample, Status, Tile};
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
import package::sample::{Detail, Sample, distance_of};

@group(0) @binding(1) var<storage, read> samples: array<Sample>;
@group(0) @binding(2) var<storage, read> details: array<Detail>;
@group(0) @binding(3) var<storage, read_write> pixels: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let light = paint(samples[id.x], distance_of(details[id.x]));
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
            let detail = Detail { distance: [length * angle.cos(), length * angle.sin()], angle };
            match index % 50 {
                0 => (Sample::INTERIOR, Detail::default()),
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
        [false, true].map(|whole| Transfer::Fixed(FixedTransfer { curve, shift: 2.7, whole }))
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
        transfer,
        palette,
        ..Colouring::default()
    })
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
        for colouring in colourings() {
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
