//! The queue, test crops, print sizes, and quitting in the middle.

use crate::driver::Acting;
use crate::driver::wait_for;
use crate::harness::Window;
use crate::picture::exported;
use crate::{CTRL, NONE, lopsided};
use egui::Key;
use hadal::unsupported::explorer::Quitting;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::keys::{Command, Panel};
use hadal::unsupported::export::Still;
use hadal::unsupported::formats::Samples;
use hadal::unsupported::view::Size;
use std::path::Path;
use tempfile::tempdir;

fn small_still(output: &Path) -> Still {
    Still::new(lopsided(), Size { width: 16, height: 16 }, output.into())
}

fn queue(window: &mut Window, output: &Path, side: u32) {
    let still = Still::new(lopsided(), Size { width: side, height: side }, output.into());
    window.export(Still { samples: Samples::Fixed(16), ..still }).unwrap();
    window.0.run_steps(2);
}

#[test]
fn quitting_asks_first_and_the_next_start_resumes_the_queue() {
    let home = tempdir().unwrap();
    let [huge, small] = ["huge.png", "small.png"].map(|name| home.path().join(name));
    let mut window = Window::open(home.path(), Some(lopsided()));
    queue(&mut window, &huge, 8000);
    queue(&mut window, &small, 16);
    window.expect("small.png is number 2 in the queue");
    window.press(CTRL, Key::J);
    window.expect(" left");
    window.press(NONE, Key::Enter);
    assert!(window.shows("Waiting"), "a stray key stops nothing");
    assert!(
        Window::open(home.path(), None).session().exports().entries().is_empty(),
        "they are taken"
    );

    window.press(CTRL, Key::Q);
    window.expect("2 exports are unfinished");
    window.press(NONE, Key::Enter);
    assert_eq!(window.session().workspace().quitting(), Quitting::No);
    window.press(CTRL, Key::Q);
    window.click("Quit now");
    assert_eq!(window.session().workspace().quitting(), Quitting::Now);
    drop(window);

    let mut window = Window::open(home.path(), None);
    assert_eq!(window.session().panel(), Some(Panel::Exports));
    window.click("Remove: huge.png");
    window.click("Resume: small.png");
    window.expect("Exported");
    assert_eq!(image::image_dimensions(small).unwrap(), (16, 16));
    window.press(CTRL, Key::Q);
    assert_eq!(window.session().workspace().quitting(), Quitting::Now);
    drop(window);
    assert!(
        Window::open(home.path(), None).session().exports().entries().is_empty() && !huge.exists()
    );
}

#[test]
fn a_test_crop_of_a_print_is_taken_where_it_was_put_and_records_its_dpi() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(CTRL, Key::E);
    for label in ["Samples", "1 a pixel", "For print", "Only a test crop, at full resolution"] {
        window.click(label);
    }
    for (label, text) in [
        ("Width on paper", "50.8"),
        ("Height on paper", "0.254"),
        ("Dots to the inch", "100"),
        ("Across", "70"),
    ] {
        window.fill(label, text);
    }
    let size = window.session().settings().export.size();
    let crop = home.path().join("crop.png");
    assert_eq!(size, Size { width: 2000, height: 10 });
    // An export of this shape takes the colours of the window, which a draft only nears.
    window.settle();
    window.fill("File", &crop.to_string_lossy());
    window.expect("Exported");
    window.press(CTRL, Key::E);
    window.click("Only a test crop, at full resolution");
    window.click("Start export");
    window.expect("hadal-1.png");
    window.expect(&format!("Exported {}", home.path().join("hadal-1.png").display()));

    let whole = image::open(home.path().join("hadal-1.png")).unwrap();
    assert!(image::open(&crop).unwrap() == whole.crop_imm(1400 - 512, 0, 1024, 10));
    let reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(crop).unwrap())).read_info();
    assert_eq!(reader.unwrap().info().pixel_dims.unwrap().xppu, 3937);
}

#[test]
fn the_window_can_quit_once_its_exports_are_done() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    queue(&mut window, &home.path().join("huge.png"), 8000);
    queue(&mut window, &home.path().join("small.png"), 16);
    for _ in 0..2 {
        window.press(CTRL, Key::Q);
        window.click("Quit when done");
        window.expect("will quit when these are done");
    }
    // An export that ends badly keeps the window open.
    window.click("Stop: huge.png");
    window.expect("Exported");
    assert_eq!(window.session().workspace().quitting(), Quitting::No);

    window.export(small_still(&home.path().join("last.png"))).unwrap();
    window.apply(Action::Quit(Quitting::AfterExports));
    // A hidden window gets no frames.
    wait_for("the end", || {
        window.0.state_mut().tend();
        window.session().workspace().quitting() == Quitting::Now
    });
    assert!(home.path().join("last.png").exists());
}

#[test]
fn the_queue_finishes_without_a_frame() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    let outputs = ["a.png", "b.png", "c.png"].map(|name| home.path().join(name));
    outputs.iter().for_each(|output| window.export(small_still(output)).unwrap());
    wait_for("the queue", || window.session().exports().due() == 0);
    assert!(outputs.iter().all(|output| image::image_dimensions(output).is_ok()));
    assert_eq!(home.path().join("exports").read_dir().unwrap().count(), 0);
}

#[test]
fn an_unreadable_record_is_reported_once_and_kept() {
    for text in ["{\"version\":1,\"exp", "{\"version\":9}"] {
        let home = tempdir().unwrap();
        let record = home.path().join("exports/1.json");
        std::fs::create_dir(home.path().join("exports")).unwrap();
        std::fs::write(&record, text).unwrap();
        let is_reported = || Window::open(home.path(), Some(lopsided())).shows("1.json");
        assert!(is_reported() && !is_reported(), "{text}");
        assert_eq!(std::fs::read_to_string(record).unwrap(), text);
    }
}

#[test]
fn one_key_saves_a_snapshot_and_another_copies_the_picture() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.export(small_still(&home.path().join("first.png"))).unwrap();
    (0..2).for_each(|_| window.press(NONE, Key::S));
    wait_for("the queue", || window.session().exports().due() == 0);
    let expected = exported(lopsided(), window.session().layout().size, 1);
    for name in ["snapshot-1.png", "snapshot-2.png"] {
        assert!(image::open(home.path().join(name)).unwrap().into_rgb8() == expected);
    }
    window.press(CTRL, Key::J);
    assert!(window.shows("Open: snapshot-2.png") && window.shows("Show in folder: first.png"));

    window.apply(Command::CopyPicture);
    let mut copied = Vec::new();
    wait_for("the copy", || {
        window.0.step();
        for command in &window.0.output().platform_output.commands {
            if let egui::OutputCommand::CopyImage(image) = command {
                copied.extend(image.pixels().iter().flat_map(|it| [it.r(), it.g(), it.b()]));
            }
        }
        !copied.is_empty()
    });
    assert!(copied == expected.into_raw());
}

#[test]
fn an_opened_picture_sets_the_export_panel_but_not_the_size_of_videos() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    let before = window.session().settings().export.clone();
    assert_eq!(before.samples, Samples::Auto);
    let text = include_str!("../fixtures/location-v3-picture.toml");
    window.drop_file(&home.path().join("poster.toml"), &text.replace("\"auto\"\nbit", "9\nbit"));
    let after = window.session().settings().export.clone();
    assert_eq!((after.size(), after.samples), (Size { width: 60, height: 40 }, Samples::Fixed(9)));
    assert!(after.sixteen_bits && after.dpi.unwrap().get() == 150.0);
    assert_eq!(after.video_size, before.video_size);

    window.press(CTRL, Key::E);
    for label in ["Swap", "Size", "A4"] {
        window.click(label);
    }
    assert_eq!(window.session().settings().export.size(), Size { width: 1240, height: 1754 });
}
