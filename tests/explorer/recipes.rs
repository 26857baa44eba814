//! Recipes of morphs, in the window and on the command line.

use crate::driver::{Acting, wait_for};
use crate::harness::Window;
use crate::moving::newton_step;
use crate::{CTRL, NONE};
use egui::Key;
use hadal::unsupported::control::Control;
use hadal::unsupported::discover::Recipe;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::navigation::Place;
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::library::gallery;
use hadal::unsupported::render::Hardware;
use hadal::unsupported::view::View;
use std::path::Path;
use tempfile::tempdir;

const FIXTURE: &str = include_str!("../fixtures/recipe-v1.toml");

fn crab() -> Location {
    gallery::find("crab").unwrap().location()
}

/// Returns the exit code and standard error.
fn morph(home: &Path, location: &str, recipe: &str) -> (i32, String) {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_hadal"));
    command.current_dir(home).env("HADAL_HOME", home);
    let output =
        command.args(["morph", location, "--recipe", recipe, "-fo", "a.toml"]).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_built_in_recipe_lands_on_nuclei_and_follows_the_shape_however_it_is_turned() {
    let control = Control::default();
    let hardware = Hardware::default();
    for recipe in Recipe::built_in() {
        let way = recipe.repeat(&crab().view, &hardware, &control).unwrap();
        assert_eq!(way.len(), recipe.morphs.len());
        for step in &way {
            let error = newton_step(&step.view.centre, step.period.unwrap());
            assert!(error < step.view.half_height().to_float() * 1e-9);
        }
        let turned = View { rotation: crab().view.rotation + 20.0, ..crab().view };
        let [first, other] = [&crab().view, &turned]
            .map(|view| recipe.places(view, &hardware, &control).unwrap()[0]);
        assert!(
            other.moved_between(&turned, &crab().view).distance(first) < 0.15,
            "{}",
            recipe.name
        );
    }
}

#[test]
fn morphs_are_saved_as_a_recipe_and_repeated_in_the_window_and_by_the_command() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(crab()));
    window.settle();
    for (right, up) in [(0.55, 0.0), (0.1, 0.45)] {
        window.apply(Action::PointAt(Some(Place { right, up })));
        window.apply(hadal::unsupported::explorer::keys::Command::KeepMorph);
    }
    let kept = window.session().preview().kept().to_vec();
    window.press(NONE, Key::Y);
    window.click("Save as a recipe…");
    window.enter("TREE");
    window.expect("already");
    window.fill("Name", "My ../pair");
    window.expect("Saved the recipe");
    window.activate("Delete My ../pair");
    window.press(CTRL, Key::U);
    (0..2).for_each(|_| window.press(NONE, Key::Backspace));
    window.activate("My ../pair");
    window.expect("Preview of 2 morphs, to a zoom of about 1e");
    let repeated = window.session().preview().kept();
    assert!(kept.iter().zip(repeated).all(|(one, other)| one.distance(*other) < 0.04));
    window.press(NONE, Key::Enter);
    wait_for("the morphs", || {
        window.0.step();
        !window.session().has_jobs()
    });
    assert_eq!(morph(home.path(), "crab", "my ../PAIR"), (0, String::new()));
    let written = read_location(&home.path().join("a.toml"), None).unwrap().location;
    assert_eq!(written.view, *window.session().view());
}

#[test]
fn the_first_format_opens_whole_and_a_bad_recipe_or_place_says_why() {
    assert_eq!(Recipe::parse(FIXTURE).unwrap().to_toml(), FIXTURE);
    let home = tempdir().unwrap();
    for (text, code, cause) in [
        (format!("\u{feff}{}", FIXTURE.replace('\n', "\r\n")), 0, ""),
        ("[[morph]]\nalong = 1".into(), 0, ""),
        (FIXTURE.replace("version = 1", "version = 2"), 2, "newer Hadal"),
        (FIXTURE.replace("along = 0.75", "aling = 0.75"), 2, "line 6: unknown field"),
        (FIXTURE.replace("0.75", "nan"), 2, "within 100"),
        ("[[morph]]\n".repeat(13), 2, "1 to 12 morphs"),
    ] {
        std::fs::write(home.path().join("r.toml"), &text).unwrap();
        let outcome = morph(home.path(), "crab", "r.toml");
        assert!(outcome.0 == code && outcome.1.contains(cause), "{text}: {outcome:?}");
    }
    assert!(morph(home.path(), "crab", "bush").1.contains("one of tree, line, cross"));
    std::fs::write(home.path().join("inside.toml"), "re = \"0\"\nim = \"0\"\nzoom = \"99\"")
        .unwrap();
    let (code, message) = morph(home.path(), "inside.toml", "tree");
    assert!(code == 1 && message.contains("no shape in view"), "{message}");
}
