//! Pictures that are coloured on the GPU.

use crate::common::mean_difference;
use crate::common::test_gpu::TestGpu;
use crate::pictures::DENDRITE;
use crate::studio::{Studio, assert_says};
use exr::prelude::read_first_rgba_layer_from_file as read_exr;
use hadal::unsupported::colour::srgb::to_8_bits;
use hadal::unsupported::control::Control;
use hadal::unsupported::export::Still;
use hadal::unsupported::formats::parse_location;
use hadal::unsupported::render::{DeviceChoice, EngineChoice};
use hadal::unsupported::view::Size;
use image::{GenericImageView, RgbImage};

/// Shallow, so that its shaders compile quickly.
fn shallow() -> String {
    format!("{}iterations = 60\n", DENDRITE.replace("1e30", "4"))
}

/// An EXR is always coloured on the CPU.
#[test]
fn the_gpu_gives_the_colours_that_the_cpu_makes_of_the_same_samples() {
    const FRAME: &str = "in.toml --size 257x129 --samples 3 --engine single";
    for colouring in ["", "[colouring]\ndistance_shading = 0\nslope_lighting = 0"] {
        let studio = Studio::with("in.toml", &(shallow() + colouring));
        let (whole, stats) = (studio.render(FRAME), studio.stats());
        assert!(stats["device"] == "gpu" && stats["cross_checked"].as_u64() >= Some(32), "{stats}");
        studio.run(&format!("render {FRAME} -o a.exr"), 0);
        let put =
            |picture: &mut RgbImage, at: exr::math::Vec2<usize>, (r, g, b, _): (_, _, _, f32)| {
                let (x, y) = (at.x() as u32, at.y() as u32);
                picture[(x, y)].0 = to_8_bits([r, g, b], x, y);
            };
        let exr = read_exr(studio.path("a.exr"), |_, _| RgbImage::new(257, 129), put).unwrap();
        let theirs = exr.layer_data.channel_data.pixels;
        assert!(whole.iter().zip(theirs.iter()).all(|(ours, theirs)| ours.abs_diff(*theirs) <= 1));
    }
}

#[test]
fn crops_and_shards_meet_without_seams_and_can_be_verified() {
    const FRAME: &str = "in.toml --size 257x129 --samples 2 --engine single";
    let studio = Studio::with("in.toml", &shallow());
    let whole = studio.render(FRAME);
    assert!(
        studio.render(&format!("{FRAME} --crop 9,70,31,5")) == whole.view(9, 70, 31, 5).to_image()
    );
    assert_says(&studio.run(&format!("render {FRAME} -o b.png --shard 1/1 --verify"), 0), "passed");
    studio.run("assemble b.png", 0);
    assert!(studio.picture("b.png").into_rgb8() == whole);
}

#[test]
fn an_export_survives_the_loss_of_its_device() {
    // Small buffers make many parts, however fast the adapter is.
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let (studio, hardware) = (Studio::new(), TestGpu::within(limits).hardware());
    let still = |name| {
        let location = parse_location(shallow().as_bytes(), None).unwrap().location;
        let mut still = Still::new(location, Size { width: 1024, height: 2048 }, studio.path(name));
        (still.choices.engine, still.choices.device) = (EngineChoice::Single, DeviceChoice::Gpu);
        still
    };
    assert!(still("calm.png").export(&hardware, &Control::default()).unwrap().parts > 4);

    let control = Control::default();
    std::thread::scope(|scope| {
        let export = scope.spawn(|| still("lost.png").export(&hardware, &control));
        let is_under_way =
            || control.progress().stage == "pixels" && control.progress().fraction > 0.2;
        while !is_under_way() && !export.is_finished() {
            std::thread::yield_now();
        }
        hardware.gpu().unwrap().device.destroy();
        export.join().unwrap().unwrap();
    });
    assert_says(&control.take_notices().concat(), "restarted");
    let [calm, lost] = ["calm.png", "lost.png"].map(|name| studio.picture(name).into_rgb8());
    assert!(mean_difference(&calm, &lost) < 0.01);
}
