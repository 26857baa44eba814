//! Highlights, shadows, layers that are hidden or soloed, and palettes from photographs.

use crate::common::mean_difference;
use crate::studio::{Studio, assert_says};
use hadal::unsupported::colour::{
    Blend, Colouring, Gradient, Light, Painter, Palette, Scale, Srgb,
};
use hadal::unsupported::engine::{Detail, Sample, Status};
use hadal::unsupported::formats::parse_palette;
use hadal::unsupported::view::Size;
use image::{Rgb, RgbImage};

const GOLD: Srgb = Srgb([250, 180, 60]);

fn gold() -> Colouring {
    Colouring::flat(Palette::Custom(Gradient::even(vec![GOLD], Blend::Oklab)))
}

/// The colour at so many pixels to the right of the set.
fn paint(colouring: &Colouring, distance: f32) -> [f32; 3] {
    let size = Size { width: 1000, height: 1000 };
    let sample = Sample { count: 20, fraction: -2.5, status: Status::Escaped as u32 };
    let detail = Detail { distance: [distance, 0.0], ..Detail::default() };
    Painter::new(colouring, &Scale::default(), size, false).paint(sample, detail)
}

#[test]
fn a_roll_off_keeps_the_hue_of_highlights_and_never_clips() {
    let hue = |[red, green, blue]: [f32; 3]| (green - blue) / (red - blue);
    let mut darker = 0.0;
    for stops in -3..=6 {
        let exposed = Colouring { exposure: stops.into(), ..gold() };
        let colour = paint(&Colouring { roll_off: 0.4, ..exposed.clone() }, 1.0);
        assert!((hue(colour) - hue(GOLD.to_linear())).abs() < 1e-3, "{colour:?}");
        assert!(darker < colour[0] && Srgb::from_linear(colour).0[0] < 255, "{colour:?}");
        assert!(stops >= 0 || (colour[0] - paint(&exposed, 1.0)[0]).abs() < 1e-6);
        darker = colour[0];
    }
}

#[test]
fn shadows_can_be_soft_deep_in_colour_and_darker_where_it_is_dense() {
    // The lamp stands on the left, so all these slopes face away from it.
    let plain = Light { angle: 180.0, depth: 4.0, specular: 0.0, ..Light::default() };
    let lit = |light, distance| paint(&Colouring { light: Some(light), ..gold() }, distance);
    let soft = Light { softness: 0.6, ..plain };
    assert_eq!(lit(plain, 10.0), lit(plain, 30.0));
    assert!(lit(soft, 10.0)[0] < lit(soft, 30.0)[0]);

    let [red, green, _] = lit(plain, 10.0);
    let bounced = lit(Light { bounce: 1.0, ..plain }, 10.0);
    assert!(bounced[0] == red && bounced[1] < 0.7 * green, "{bounced:?}");

    let occluded = Light { occlusion: 0.8, ..plain };
    let share = |distance| lit(occluded, distance)[0] / lit(plain, distance)[0];
    assert!(share(2.0) == 1.0 && share(0.1) < 0.9 && share(1e-4) < 0.5 * share(0.1));
}

#[test]
fn the_default_look_does_not_clip() {
    let studio = Studio::new();
    for place in ["whole-set", "ammonites", "minibrot", "maelstrom"] {
        let picture = studio.render(&format!("{place} --look reef --size 96x54"));
        assert!(picture.iter().any(|&level| level > 220) && !picture.contains(&255), "{place}");
    }
    assert_eq!(Colouring::default(), Colouring::look("reef").unwrap());
}

#[test]
fn hidden_layers_are_left_out_and_a_soloed_one_is_painted_alone() {
    let colouring = |layers: &str| {
        parse_palette(format!("[colouring]\nlayers = [{layers}]").as_bytes()).unwrap().colouring
    };
    let alone = paint(&colouring("{ palette = 'ember' }"), 1.0);
    for layers in [
        "{ palette = 'ember' }, { signal = 'stripes', hidden = true }",
        "{}, { palette = 'ember', mode = 'multiply', solo = true }, { signal = 'stripes' }",
    ] {
        assert_eq!(paint(&colouring(layers), 1.0), alone, "{layers}");
        assert!(!colouring(layers).needs_detail());
    }
}

#[test]
fn a_photograph_gives_its_colours_as_a_palette() {
    let colours = [[20, 40, 120], [150, 200, 240], [250, 200, 60], [120, 20, 30]];
    let studio = Studio::new();
    // The last colour is only a small part of it.
    let photograph = RgbImage::from_fn(200, 100, |x, _| Rgb(colours[x as usize / 65]));
    photograph.save(studio.path("sunset.png")).unwrap();
    photograph.save(studio.path("sunset.jpg")).unwrap();
    studio.render("whole-set --size 16x9 --palette sunset.png");
    let palette = parse_palette(&studio.bytes("a.png")).unwrap().colouring.palette().gradient();
    assert_eq!(palette.colours, colours.map(Srgb));
    studio.run("looks save sunset sunset.jpg --palette", 0);
    assert_says(&studio.run("looks", 0), "palette\town\tsunset");
    assert_says(&studio.run("render --look sunset.jpg -o b.png", 2), "holds no location");
}

#[test]
fn a_video_starts_in_the_colours_of_a_still() {
    let studio = Studio::new();
    let frame = "--look abyss --size 64x36 --device cpu";
    studio.run(&format!("video ammonites {frame} --seconds 6 --fps 1 -o a.png"), 0);
    let still = studio.render(&format!("a-00001.png {frame} --samples 16"));
    let difference = mean_difference(&studio.picture("a-00001.png").into_rgb8(), &still);
    assert!(difference < 8.0, "{difference}");
}
