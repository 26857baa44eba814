//! Pastes and files that need the user's answer.

use crate::at;
use crate::driver::Acting;
use crate::harness::Window;
use egui::{Event, Key, Modifiers};
use hadal::unsupported::colour::{Colouring, Srgb};
use hadal::unsupported::explorer::actions::Action;
use tempfile::tempdir;

#[test]
fn an_ambiguous_scale_is_shown_before_the_view_moves() {
    let home = tempdir().unwrap();
    let start = at("0", "0", "1");
    let mut window = Window::open(home.path(), Some(start.clone()));
    let paste = || Event::Paste("-0.125 + 0.5i @ 0.25".into());
    window.send(paste());
    window.expect("was taken for the radius");
    window.press(Modifiers::NONE, Key::Escape);
    assert_eq!(*window.session().view(), start.view);

    window.apply(Action::ClosePanel);
    window.0.run_steps(4);
    window.send(paste());
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(*window.session().view(), at("-0.125", "0.5", "8e0").view);

    window.send(Event::Paste("x=0.25 y=0.5 zoom=3".into()));
    assert_eq!(*window.session().view(), at("0.25", "0.5", "3").view);
}

#[test]
fn entries_are_listed_without_notes_and_every_gradient_can_be_chosen() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at("0", "0", "1")));
    let par = "Preface { hello }\n3 { center-mag=0.25/0/1 }\nLast { center-mag=0.5/0/1 }";
    window.send(Event::Paste(par.into()));
    window.expect("2 entries in the pasted text");
    assert!(!window.shows("Preface"));
    window.click("Last");
    assert_eq!(window.session().view().centre.re.as_str(), "0.5");

    let gradient = |name, colour| format!("{name} {{\ngradient:\n index=0 color={colour}\n}}\n");
    let ugr = gradient("Reds", 0xff) + &gradient("Blues", 0xff_0000);
    window.drop_file(&home.path().join("two.ugr"), &ugr);
    window.click("Blues");
    let colouring = window.session().colouring();
    assert_eq!(colouring.palette().gradient().colours, [Srgb([0, 0, 255])]);
    assert_eq!(colouring.transfer(), Colouring::default().transfer());
    window.press(Modifiers::NONE, Key::C);
    window.click("Palettes of two.ugr…");
    window.click("Reds");
    assert_eq!(window.session().colouring().palette().gradient().colours, [Srgb([255, 0, 0])]);
    assert_eq!(window.session().view().centre.re.as_str(), "0.5");
}

#[test]
fn no_warning_of_many_pushes_another_off_the_screen() {
    let home = tempdir().unwrap();
    std::fs::create_dir(home.path().join("bookmarks")).unwrap();
    let names = Vec::from_iter((1..=8).map(|number| format!("torn-{number}.toml")));
    for name in &names {
        std::fs::write(home.path().join("bookmarks").join(name), "re = ").unwrap();
    }
    let window = Window::open(home.path(), Some(at("0", "0", "1")));
    assert!(names.iter().all(|name| window.shows(name)));
}
