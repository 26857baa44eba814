//! Kalles Fraktaler's colours, against its rules applied to orbits in rug.

use crate::oracle::{orbits, truths};
use crate::{frame_and_sites, open, paint, refused};
use hadal::unsupported::colour::Colouring;
use hadal::unsupported::formats::{Format, Location, parse_palette};
use std::f64::consts::{LN_2, PI, SQRT_2, TAU};

const PLACE: &str = "Re: -0.7453\nIm: 0.1127\nZoom: 3E4\nIterations: 2000\nRotateAngle: 20\n";
const KEYS: &str = "Colors: 90,10,0,20,200,255,255,240,200,\n";
const WAVES: &str = "MultiColor: 1\nMultiColors: 300\t0\t0,71\t5\t0,-60\t0\t1,40\t0\t2,\n";
const SIZE: (u32, u32) = (32, 24);

fn settings() -> Vec<String> {
    let each_method = (0..12).filter(|&method| method != 4).map(|method| {
        let divisor =
            [0.5, 0.05, 0.02, 0.01, 1.0, 0.1, 1.5, 0.01, 0.02, 0.002, 0.0001, 0.01][method];
        format!("ColorMethod: {method}\nIterDiv: {divisor}\nDifferences: 7\nColorOffset: 100")
    });
    let others = [
        "SmoothMethod: 1\nIterDiv: 0.05",
        "SmoothingMethod: 1\nBailoutRadiusPreset: 0\nIterDiv: 0.05",
        "BailoutRadiusPreset: 3\nBailoutRadiusCustom: 20\nIterDiv: 0.05",
        "SmoothMethod: 2\nFlat: 1\nSmooth: 0\nIterDiv: 0.07",
        "ColorPhaseStrength: 100",
        "ColorPhaseStrength: -50\nBailoutRadiusPreset: 1",
        "ColorMethod: 7\nIterDiv: 0.01\nDifferences: 0",
        "ColorMethod: 8\nIterDiv: 0.02\nDifferences: 2",
        "Slopes: 1\nSlopePower: 30\nSlopeRatio: 70\nSlopeAngle: 20\nDifferences: 7",
        "Slopes: 1\nSlopePower: 20\nSlopeRatio: 40\nSlopeAngle: 110\nImagPointsUp: 1",
        WAVES,
        &format!("{WAVES}BlendMC: 1\nColorOffset: 700\nColorPhaseStrength: 10"),
        &format!("{WAVES}BlendMC: 1\nColorMethod: 6\nSmooth: 0"),
    ];
    each_method.chain(others.map(str::to_owned)).map(|it| format!("{KEYS}{it}\n")).collect()
}

struct File<'a>(&'a str);

impl File<'_> {
    fn numbers(&self, key: &str) -> Vec<f64> {
        let value = self.0.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        let words = value.unwrap_or_default().split([',', '\t']);
        words.filter_map(|word| word.trim().parse().ok()).collect()
    }

    fn get(&self, key: &str, default: f64) -> f64 {
        self.numbers(key).first().copied().unwrap_or(default)
    }

    fn radius(&self) -> f64 {
        let preset = self.get("BailoutRadiusPreset", self.get("SmoothMethod", 0.0));
        [1e4, 2.0, 2.0, self.get("BailoutRadiusCustom", 2.0)][preset as usize]
    }

    fn palette(&self, index: f64) -> [f64; 3] {
        let keys = self.numbers("Colors");
        let entry = |index: f64, channel: usize| {
            let place = index.rem_euclid(1024.0) * (keys.len() / 3) as f64 / 1024.0;
            let [from, to] =
                [0, 1].map(|it| keys[(3 * (place as usize + it) + 2 - channel) % keys.len()]);
            (from + (to - from) * (1.0 - (PI * place.fract()).cos()) / 2.0).floor() / 255.0
        };
        let (whole, along) = (index.floor(), (index - index.floor()) * self.get("Smooth", 1.0));
        [0, 1, 2].map(|it| entry(whole, it) * (1.0 - along) + entry(whole + 1.0, it) * along)
    }

    fn waves(&self, index: f64) -> [f64; 3] {
        let x = if self.get("Smooth", 1.0) == 0.0 { index.floor() } else { index };
        let [hue, saturation, value] = [0.0, 1.0, 2.0].map(|channel| {
            let wave = |period: f64| match period < 0.0 {
                true => -period / 100.0,
                false => 0.5 + 0.5 * (PI * x / period).sin(),
            };
            let all = self.numbers("MultiColors");
            let own: Vec<_> =
                all.chunks(3).filter(|it| it[2] == channel).map(|it| wave(it[0])).collect();
            own.iter().sum::<f64>() / own.len().max(1) as f64
        });
        [5.0, 3.0, 1.0].map(|sector| {
            let k = (sector + 6.0 * hue) % 6.0;
            value - value * saturation * k.min(4.0 - k).clamp(0.0, 1.0)
        })
    }

    /// `away` is the way from the set in pixels, rightward and downward.
    fn colour(&self, orbit: &[[f64; 2]], away: [f64; 2]) -> [f64; 3] {
        let (k, radius, per_640) = (orbit.len() - 1, self.radius(), f64::from(SIZE.0) / 640.0);
        let [now, before] = [k, k - 1].map(|at| orbit[at][0].hypot(orbit[at][1]));
        let smooth = k as f64
            - match self.get("SmoothingMethod", self.get("SmoothMethod", 0.0)) {
                0.0 => (now.ln() / radius.ln()).log2(),
                _ => (now - radius) / (now - before),
            };
        let n = if self.get("Flat", 0.0) == 0.0 { smooth } else { smooth.floor() };
        // How much higher the counts are to the left and above.
        let differences = self.get("Differences", 0.0);
        let per_count = if differences == 7.0 { 1.0 } else { LN_2 };
        let [dx, dy] = away.map(|part| part / away[0].hypot(away[1]).powi(2) / per_count);
        let g = per_640
            * match differences {
                0.0 => 1.414 * (dx.abs() + dy.abs() + ((dx + dy).abs() + (dx - dy).abs()) / SQRT_2),
                7.0 => dx.hypot(dy),
                _ => 2.0 * SQRT_2 * dx.hypot(dy),
            };
        let divisor = self.get("IterDiv", 1.0);
        let curve = match self.get("ColorMethod", 0.0) as u8 {
            0 => n,
            1 => n.sqrt(),
            2 => n.cbrt(),
            3 => n.max(1.0).ln(),
            5 => g.min(1024.0),
            6 if g.sqrt().min(1024.0) > divisor => smooth,
            7 => g.ln_1p(),
            6 | 8 => g.sqrt().min(1024.0),
            9 => n.ln_1p().ln_1p(),
            10 => n.atan(),
            _ => n.sqrt().sqrt(),
        };
        let index = curve / divisor + self.get("ColorOffset", 0.0);
        let turns = (orbit[k][1].atan2(orbit[k][0]) / TAU).rem_euclid(1.0);
        let plain = self.palette(index + self.get("ColorPhaseStrength", 0.0) * 10.24 * turns);
        let share = self.get("MultiColor", 0.0) * (1.0 - self.get("BlendMC", 0.0) / 2.0);
        let (sin, cos) = self.get("SlopeAngle", 45.0).to_radians().sin_cos();
        let d = (dx * cos + dy * sin) * self.get("SlopePower", 50.0) * per_640;
        let t = self.get("Slopes", 0.0) * d.abs().atan() * 2.0 / PI * self.get("SlopeRatio", 50.0)
            / 100.0;
        let waves = self.waves(index);
        [0, 1, 2].map(|it| {
            let mixed = plain[it] + (waves[it] - plain[it]) * share;
            255.0 * (mixed + (f64::from(d < 0.0) - mixed) * t)
        })
    }
}

#[track_caller]
fn assert_drawn_by_the_rules(text: &str, location: &Location) {
    let (frame, sites) = frame_and_sites(location, SIZE.0, SIZE.1);
    let (file, downward) = (File(text), if location.view.flip { 1.0 } else { -1.0 });
    let found =
        orbits(&frame, &sites, 2000, file.radius()).into_iter().zip(truths(&frame, &sites, 2000));
    let usable =
        found.zip(paint(location, SIZE.0, SIZE.1)).filter(|((_, it), _)| it.distance() > 0.01);
    let miss = |((orbit, truth), pixel): ((Vec<_>, crate::oracle::Truth), [u8; 3])| {
        let expected = file.colour(&orbit, [truth.vector[0], truth.vector[1] * downward]);
        (0..3).map(|it| (expected[it] - f64::from(pixel[it])).abs()).fold(0.0, f64::max)
    };
    let misses: Vec<f64> = usable.map(miss).collect();
    // Dither moves a pixel by up to a level. A few lie on the very edge of a step.
    let off: Vec<_> = misses.iter().filter(|&&levels| levels > 1.5).collect();
    assert!(
        misses.len() > 400 && off.len() * 100 <= misses.len(),
        "{off:?} of {} in {text:.600}",
        misses.len()
    );
}

#[test]
fn every_setting_is_drawn_by_its_rules() {
    for colours in settings() {
        let opened = open(format!("{PLACE}{colours}"));
        assert_eq!(opened.warnings, [""; 0]);
        assert_drawn_by_the_rules(&colours, &opened.location);
    }
}

#[test]
fn every_setting_is_written_back() {
    for colours in settings() {
        let location = open(format!("{PLACE}{colours}")).location;
        for format in [Format::Hadal, Format::KallesFraktaler] {
            let written = format.write(&location);
            assert_eq!((&open(written.text).location, written.warnings), (&location, vec![]));
        }
    }
}

#[test]
fn what_a_kfr_cannot_hold_is_named_and_a_damaged_wave_is_refused() {
    let location = Location { colouring: Colouring::look("gilt").ok(), ..open(PLACE).location };
    let warnings = Format::KallesFraktaler.write(&location).warnings.concat();
    assert!(warnings.contains("not its layers or its shading"), "{warnings}");
    refused(format!("{PLACE}{KEYS}MultiColor: 1\nMultiColors: 5\t0\t3,"), "a channel from 0 to 2");
}

#[test]
#[ignore = "needs ../shared"]
fn shared_palettes_are_drawn_by_their_rules() {
    for name in ["3_layers_reds", "dark_colors", "fast_changes", "golden"] {
        let text = std::fs::read_to_string(format!("../shared/samples/kfp/{name}.kfp")).unwrap();
        let opened = parse_palette(text.as_bytes()).unwrap();
        assert_eq!(opened.warnings, [""; 0]);
        let location = Location { colouring: Some(opened.colouring), ..open(PLACE).location };
        assert_drawn_by_the_rules(&text, &location);
    }
}
