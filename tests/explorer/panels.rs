//! The panels.

use crate::driver::Acting;
use crate::driver::wait_for;
use crate::harness::Window;
use crate::{VALLEY, at, lopsided};
use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use hadal::unsupported::colour::{Colouring, Palette, Transfer};
use hadal::unsupported::explorer::keys;
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::library::{Library, gallery::GALLERY};
use hadal::unsupported::render::{Choices, DeviceChoice, EngineChoice};
use hadal::unsupported::view::View;
use tempfile::tempdir;

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;

#[test]
fn the_gallery_greets_a_new_user_and_the_last_view_an_old_one() {
    let home = tempdir().unwrap();
    let deepest = GALLERY.last().unwrap();
    let mut window = Window::open(home.path(), None);
    assert!(GALLERY.iter().all(|entry| window.shows(entry.title)));
    window.press(NONE, Key::Space);
    assert!(window.session().view().zoom.to_float_exp() > View::home().zoom.to_float_exp());
    (0..2).for_each(|_| window.press(CTRL, Key::B));
    window.enter(&deepest.title.to_uppercase());
    assert_eq!(*window.session().view(), deepest.location().view);
    drop(window);

    let window = Window::open(home.path(), None);
    assert_eq!(*window.session().view(), deepest.location().view);
    assert_eq!(window.session().panel(), None);
}

#[test]
fn bookmarks_are_wholly_usable_from_the_keyboard() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    for (name, zoom) in [("Antenna", "7"), ("Branch 12", "1e80")] {
        window.jump(at("0", "1", zoom));
        window.0.input_mut().events.extend([key(Key::B), Event::Text("b".into())]);
        window.press(NONE, Key::F13);
        window.0.key_up(Key::B);
        window.enter(name);
        window.expect(&format!("Added “{name}”"));
    }
    for (key, zoom) in
        [(Key::CloseBracket, "7"), (Key::CloseBracket, "1e80"), (Key::OpenBracket, "7")]
    {
        window.press(NONE, key);
        assert_eq!(window.session().view().zoom.as_str(), zoom);
    }

    window.press(CTRL, Key::B);
    window.press(NONE, Key::ArrowDown);
    window.press(NONE, Key::F2);
    window.enter("Zigzag");
    window.expect("Renamed to “Zigzag”");
    window.press(NONE, Key::Delete);
    window.expect("Deleted “Zigzag”");
    assert_eq!(Library::at(home.path()).listing().bookmarks.len(), 1);
    window.press(CTRL, Key::U);
    window.send(Event::Text("zig".into()));
    assert!(!window.shows("Antenna"));
    // While a search is being typed, Delete edits it.
    window.press(NONE, Key::ArrowLeft);
    window.press(NONE, Key::Delete);
    assert_eq!(Library::at(home.path()).listing().bookmarks.len(), 2);
    window.press(NONE, Key::Enter);
    assert_eq!(window.session().view().zoom.as_str(), "1e80");
    assert_eq!(window.session().panel(), None);
}

fn key(key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: NONE }
}

#[test]
fn keys_that_arrive_together_on_a_slow_frame_all_count() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(CTRL, Key::B);
    let keys = [Key::ArrowDown, Key::ArrowDown, Key::ArrowDown, Key::ArrowUp, Key::Enter];
    window.0.input_mut().events.extend(keys.map(key));
    window.0.run_steps(4);
    assert_eq!(*window.session().view(), GALLERY[2].location().view);
}

#[test]
fn a_slot_outlives_a_restart_and_its_overwriting_can_be_undone() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at(VALLEY[0], VALLEY[1], "1e29")));
    window.press(NONE, Key::P);
    window.press(NONE, Key::Num4);
    window.expect("Slot 4 is empty");
    window.press(CTRL, Key::Num4);
    window.expect("Stored slot 4");
    let stored = window.session().location();
    window.press(NONE, Key::Home);
    window.press(CTRL, Key::Num4);
    window.expect("Replaced slot 4");
    window.press(CTRL, Key::U);
    drop(window);

    std::fs::write(home.path().join("bookmarks/torn.toml"), "re = ").unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.expect("torn.toml");
    window.press(NONE, Key::Num4);
    assert_eq!(window.session().location(), stored);
}

#[test]
fn a_bookmark_that_cannot_be_saved_says_so_and_keeps_its_name() {
    let home = tempdir().unwrap();
    std::fs::write(home.path().join("bookmarks"), "a file in the folder's place").unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(NONE, Key::B);
    window.enter("Precious");
    window.expect("Nothing was changed");
    assert_eq!(window.0.get_by_label("Name").value().as_deref(), Some("Precious"));
}

#[test]
fn the_go_to_dialog_keeps_every_digit_and_names_a_bad_field() {
    let home = tempdir().unwrap();
    let re = format!("0.{}{}", "0".repeat(995), "1234567890".repeat(3));
    let mut location =
        Location { iterations: Some(5000), ..at(&re, "1", "1.0000000000000000001e1000") };
    location.view.rotation = 1.0 / 3.0;
    let mut window = Window::open(home.path(), Some(location.clone()));
    window.press(CTRL, Key::G);
    window.press(NONE, Key::Enter);
    assert_eq!(window.session().panel(), None);
    assert_eq!(Location { colouring: None, ..window.session().location() }, location);

    window.press(CTRL, Key::G);
    window.fill("Zoom", "lots");
    window.expect("Zoom: ");
    window.fill("Zoom", " 2.5E050 ");
    assert_eq!(window.session().view().centre, location.view.centre);
    window.expect("Zoom 2.50e50");
}

#[test]
fn the_status_line_and_the_export_dialog_show_any_depth() {
    for (zoom, shown) in [("1e307", "1.00e307"), ("9.999e308", "1.00e309"), ("1e5000", "1.00e5000")]
    {
        let home = tempdir().unwrap();
        let mut window = Window::open(home.path(), Some(at("0", "1", zoom)));
        window.expect(&format!("Zoom {shown}"));
        window.expect("perturbation on the");
        window.expect("iterations, auto");
        window.press(CTRL, Key::E);
        window.expect(&format!("at zoom {shown}"));
        window.press(NONE, Key::F10);
        assert!(!window.shows(shown));
    }
}

#[test]
fn a_name_without_its_ending_asks_before_it_replaces_a_picture() {
    let home = tempdir().unwrap();
    let existing = home.path().join("a.png");
    std::fs::write(&existing, "precious").unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.click("Export");
    window.fill("Width", "40");
    window.fill("Height", "30");
    window.click("Bit depth");
    window.click("16 bits");
    window.click("Verify its pixels");
    window.fill("File", &home.path().join("missing/a").to_string_lossy());
    window.expect("its folder does not exist");
    window.fill("File", &home.path().join("a").to_string_lossy());
    window.press(NONE, Key::Enter);
    window.expect("a.png already exists");
    assert_eq!(std::fs::read(&existing).unwrap(), b"precious");
    window.click("Replace it");
    window.expect("erification passed");
    let picture = image::open(&existing).unwrap();
    assert_eq!(
        (picture.width(), picture.height(), picture.color()),
        (40, 30, image::ColorType::Rgb16)
    );
}

#[test]
fn the_heaviest_export_neither_blocks_a_bookmark_nor_ends_on_one_escape() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(CTRL, Key::E);
    for label in ["Size", "8K", "Samples", "64 a pixel"] {
        window.click(label);
    }
    window.fill("File", &home.path().join("huge").to_string_lossy());
    window.expect("Exporting");
    window.press(CTRL, Key::Num1);
    window.expect("Stored slot 1");
    window.press(CTRL, Key::B);
    let textures = window.0.ctx.tex_manager();
    // The first texture holds the font.
    wait_for("a thumbnail", || {
        window.0.step();
        textures.read().num_allocated() > 1
    });
    while !window.shows("Press Esc again") {
        assert!(!window.session().exports().running().unwrap().is_cancelled());
        window.press(NONE, Key::Escape);
    }
    window.press(NONE, Key::Escape);
    window.expect("Export stopped");
    assert!(!home.path().join("huge.png").exists());
}

#[test]
fn colours_and_the_gradient_can_be_edited_and_saved() {
    let home = tempdir().unwrap();
    let name = Palette::names().nth(2).unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(NONE, Key::C);
    for label in ["Layers", "Transfer", "Root", "Palette", name] {
        window.click(label);
    }
    let chosen = window.session().colouring();
    assert_eq!(
        (Some(chosen.palette()), chosen.transfer()),
        (Palette::named(name).as_ref(), Transfer::Root)
    );
    window.press(NONE, Key::Period);
    assert!(window.session().colouring().density > chosen.density);
    let stops = |window: &mut Window| window.session().colouring().palette().gradient().stops(true);
    let before = stops(&mut window);
    window.click("Add a colour");
    assert_eq!(stops(&mut window).len(), before.len() + 1);
    window.click("Colour 1");
    window.click("Remove");
    assert_eq!(stops(&mut window)[0], before[1]);

    window.press(CTRL, Key::S);
    window.enter(&home.path().join("mine").to_string_lossy());
    let saved = read_location(&home.path().join("mine.toml"), None).unwrap();
    assert_eq!(saved.location, window.session().location());

    window.press(NONE, Key::Home);
    window.click("Reset");
    window.click("Load…");
    window.enter(&home.path().join("mine.toml").to_string_lossy());
    assert_eq!(window.session().location(), Location { view: View::home(), ..saved.location });
}

#[test]
fn the_engine_the_device_and_the_limit_can_be_chosen() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(NONE, Key::D);
    window.click("Device");
    window.press(NONE, Key::Escape);
    assert!(!window.shows("gpu") && window.session().panel().is_some(), "Esc closes only the menu");
    for label in ["Engine", "mpfr", "Device", "cpu"] {
        window.click(label);
    }
    let Choices { engine, device, .. } = window.session().drawing().choices();
    assert_eq!((engine, device), (EngineChoice::Mpfr, DeviceChoice::Cpu));
    window.expect("mpfr on the CPU");
    window.fill("Iterations", "1,200");
    window.expect("1,200 iterations, fixed");
    window.click("Automatic");
    assert_eq!(window.session().location().iterations, None);
}

#[test]
fn a_limit_that_is_too_low_is_pointed_out_and_raised_by_a_click() {
    let home = tempdir().unwrap();
    let starved = Location { iterations: Some(200), ..at("0", "1", "1e100") };
    let mut window = Window::open(home.path(), Some(starved));
    window.expect("ran out of iterations");
    window.click("100% ran out of iterations");
    window.expect("400 iterations, fixed");
    wait_for("the picture", || {
        window.0.step();
        !window.session().drawing().is_busy()
    });
    assert!(!window.shows("ran out"));
}

#[test]
fn other_programs_files_are_dropped_pasted_and_opened_with_their_warnings() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.drop_file(&home.path().join("a.map"), &"255 0 0\n0 0 255\n".repeat(128));
    assert!(matches!(window.session().colouring().palette(), Palette::Custom(_)));
    assert_eq!(window.session().colouring().transfer(), Colouring::default().transfer());
    assert_eq!(*window.session().view(), lopsided().view);

    let kfr = "Re: -0.7453\r\nIm: 0.1125\r\nZoom: 1E20\r\nIterations: 500\r\n";
    window.drop_file(&home.path().join("a.kfr"), &format!("{kfr}FractalType: 1\r\n"));
    window.expect("only the Mandelbrot set");
    assert_eq!(*window.session().view(), lopsided().view);
    window.send(Event::Paste(kfr.into()));
    window.expect("too few digits");
    assert_eq!(window.session().view().centre.re.as_str(), "-0.7453");

    let entry =
        |name, re| format!("{name} {{\n type=mandel center-mag={re}/0.1/10 maxiter=99\n}}\n");
    let par = home.path().join("two.par");
    std::fs::write(&par, entry("First", "-0.5") + &entry("Second", "0.3")).unwrap();
    window.press(CTRL, Key::O);
    window.enter(&par.to_string_lossy());
    window.click("Second");
    assert_eq!(window.session().view().centre.re.as_str(), "0.3");
}

#[test]
fn the_finder_offers_its_minibrot_and_verify_gives_a_verdict() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at("-1.7548", "0", "20")));
    window.press(NONE, Key::M);
    window.expect("Minibrot found");
    window.0.run_steps(4);
    window.click("All the way");
    window.expect("At the minibrot of period 3");
    assert!(window.session().view().centre.re.as_str().starts_with("-1.75487766624669"));
    window.click("Picture");
    window.click("Computing");
    window.click("Verify the picture");
    window.expect("verification passed");
}

#[test]
fn the_right_click_menu_acts_where_it_was_opened() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at("0", "0", "1")));
    let pos = egui::pos2(176.0, 400.0);
    window.send(Event::PointerMoved(pos));
    for pressed in [true, false] {
        let button = egui::PointerButton::Secondary;
        window.send(Event::PointerButton { pos, button, pressed, modifiers: NONE });
    }
    window.send(Event::PointerMoved(egui::pos2(700.0, 100.0)));
    window.click("Find the minibrot here");
    window.expect("Minibrot found");
    assert_eq!(window.session().finder().offer().unwrap().located.root.period, 3);
}

#[test]
fn the_help_shows_every_key_and_no_panel_moves_the_view() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    let frame = window.session().frame();
    window.press(NONE, Key::F1);
    assert!(keys::menu_items().all(|command| window.shows(&command.name)));
    for &(keys, action) in keys::Keymap::default().bindings() {
        if let keys::Command::Toggle(panel) = action {
            window.press(NONE, Key::Escape);
            window.press(keys.modifiers, keys.logical_key);
            assert_eq!(
                (window.session().panel(), window.session().frame()),
                (Some(panel), frame.clone())
            );
        }
    }
    window.click("Close");
    assert_eq!(window.session().panel(), None);
}

#[test]
fn bookmarks_are_tagged_sorted_and_copied_to_and_from_a_folder() {
    let home = tempdir().unwrap();
    let folder = tempdir().unwrap();
    let place =
        |zoom, added| format!("re = \"0\"\nim = \"1\"\nzoom = \"{zoom}\"\nadded = {added}\n");
    for (name, text) in [
        ("a.toml", place("10", 2)),
        ("b.toml", place("1e9", 1)),
        ("c.kfr", "Re: 0.25\r\nIm: 0\r\nZoom: 1E3\r\nIterations: 500\r\n".into()),
        ("torn.toml", "re = ".into()),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(CTRL, Key::B);
    for outcome in ["Imported 3 bookmarks. Warnings: 1", "Imported 0 bookmarks. Already there: 3"] {
        window.click("Import…");
        window.enter(&folder.path().to_string_lossy());
        window.expect(outcome);
    }
    for (order, expected) in [("Depth", ["b", "c", "a"]), ("Date", ["c", "a", "b"])] {
        window.click(&format!("Sort by {order}"));
        assert!(expected.map(|name| window.0.get_by_label(name).rect().top()).is_sorted());
    }
    window.click("a");
    window.press(NONE, Key::F3);
    window.enter("to print, Blue");
    window.send(Event::Text("blue".into()));
    assert!(window.0.query_by_label("a").is_some() && window.0.query_by_label("b").is_none());

    window.click("Export…");
    window.enter(&folder.path().to_string_lossy());
    window.expect("Exported 3 bookmarks");
    let copy = read_location(&folder.path().join("a-2.toml"), None).unwrap();
    assert_eq!(copy.filing.tags, ["Blue", "to print"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("a.toml")).unwrap(), place("10", 2));
}
