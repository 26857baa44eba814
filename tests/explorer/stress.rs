//! Faults and long runs. Each starts this program again, under limits, to run one `child_` test.

use crate::driver::Acting;
use crate::driver::Driver;
use crate::{at, hardware, lopsided};
use egui::{Event, Key, Modifiers, PointerButton};
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::keys::{self, Keymap, Panel};
use hadal::unsupported::export::Still;
use hadal::unsupported::formats::Location;
use hadal::unsupported::library::Library;
use hadal::unsupported::render::Choices;
use hadal::unsupported::view::{Size, View};
use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// `launch` is shell text that ends in a way to run a program, such as `exec`.
fn child(test: &str, home: &Path, launch: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{launch} \"$@\""), "sh"]).arg(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "--nocapture", &format!("stress::{test}")]);
    command.env("HADAL_HOME", home).current_dir(home);
    command
}

#[track_caller]
fn assert_passes(mut child: Command) -> String {
    let output = child.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && text.contains("1 passed") && !text.contains("panicked"),
        "{text}"
    );
    text
}

/// The parent's folder. Run by hand, a child must not touch the user's own.
fn childs_library() -> Library {
    Library::at(std::env::var_os("HADAL_HOME").expect("only its parent test runs this"))
}

fn long(digit: char) -> Location {
    at(&format!("0.{}", String::from(digit).repeat(100_000)), "1", "1")
}

#[test]
#[ignore = "run by the test of a full disk and a read-only folder"]
fn child_fails_to_save() {
    let library = childs_library();
    let failures = [
        library.store(1, &long('2')).err(),
        library.add("New", &long('2')).err(),
        library.rename(&library.listing().bookmarks[0], "Renamed").err(),
        library.save_last_view(&long('2')).err(),
    ];
    for failure in failures {
        let message = failure.expect("it was saved").to_string();
        assert!(message.starts_with("cannot write") && message.contains("HADAL_HOME"), "{message}");
    }
}

#[test]
fn a_full_disk_or_a_read_only_folder_loses_nothing() {
    let home = tempfile::tempdir().unwrap();
    let library = Library::at(home.path());
    let folders = [home.path().into(), home.path().join("bookmarks")];
    library.store(1, &long('1')).unwrap();
    library.save_last_view(&long('1')).unwrap();
    let before = library.listing().bookmarks;
    let protect = |mode| {
        for folder in &folders {
            std::fs::set_permissions(folder, Permissions::from_mode(mode)).unwrap();
        }
    };

    // A limit on the size of files stops a write part of the way, as a full disk does.
    assert_passes(child("child_fails_to_save", home.path(), "trap '' XFSZ; ulimit -f 8; exec"));
    protect(0o555);
    // Permissions bind root only once it has given up its right to override them.
    let is_root = home.path().metadata().unwrap().uid() == 0;
    let launch =
        if is_root { "exec setpriv --bounding-set=-dac_override --inh-caps=-all" } else { "exec" };
    assert_passes(child("child_fails_to_save", home.path(), launch));
    protect(0o755);

    assert_eq!(
        (library.listing().bookmarks, library.last_view().unwrap()),
        (before, Some(long('1')))
    );
    assert_eq!(folders.map(|folder| folder.read_dir().unwrap().count()), [2, 1]);
}

#[test]
#[ignore = "run by the test of killing"]
fn child_saves_until_killed() {
    let library = childs_library();
    let locations = [long('1'), long('2')];
    std::fs::write("started", "").unwrap();
    for location in locations.iter().cycle().take(10_000) {
        library.store(1, location).unwrap();
        library.save_last_view(location).unwrap();
    }
}

#[test]
fn killing_a_save_at_any_moment_leaves_the_old_file_or_the_new() {
    let home = tempfile::tempdir().unwrap();
    let library = Library::at(home.path());
    let mut dice = Dice::seeded(9);
    library.store(1, &long('1')).unwrap();
    library.save_last_view(&long('1')).unwrap();
    for _ in 0..20 {
        let mut saver = child("child_saves_until_killed", home.path(), "exec");
        let mut saver = saver.stdout(Stdio::null()).spawn().unwrap();
        while std::fs::remove_file(home.path().join("started")).is_err() {
            assert_eq!(saver.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_micros(dice.below(30_000).into()));
        saver.kill().unwrap();
        saver.wait().unwrap();
        let listing = library.listing();
        assert_eq!((listing.bookmarks.len(), listing.damaged.len()), (1, 0));
        for saved in [library.slot(1), library.last_view()] {
            assert!([long('1'), long('2')].contains(&saved.unwrap().unwrap()));
        }
    }
}

struct Dice(u64);

impl Dice {
    fn seeded(seed: u64) -> Self {
        Self(seed)
    }

    /// Knuth's MMIX generator.
    fn below(&mut self, bound: u32) -> u32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % bound
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize].clone()
    }
}

fn act(driver: &mut Driver, dice: &mut Dice) {
    let room =
        [driver.size.width, driver.size.height].map(|side| side as f32 / driver.pixels_per_point);
    let [from, to] = [(); 2].map(|()| room.map(|side| side * dice.below(1000) as f32 / 1000.0));
    let texts = ["", "x", "é/..", "0.3, 0.02, 1e-3", "Re: 0\nIm: 1\nZoom: 1E400", "1e999999999999"];
    // These panels could open the system's file dialog, or start a poster.
    let panels = [
        Panel::Open,
        Panel::OpenColours,
        Panel::Save,
        Panel::Export,
        Panel::ImportBookmarks,
        Panel::ExportBookmarks,
        Panel::About,
    ];
    let is_open = |panel: &Panel| driver.session().workspace().is_open(*panel);
    if let Some(panel) = panels.into_iter().find(is_open) {
        driver.input.events.push(Event::Text(dice.pick(&texts).into()));
        driver.update();
        driver.apply(Action::Close(panel));
    }
    // The studio gets only keys that open no file dialog and start no export.
    if driver.session().workspace().is_in_studio() {
        let keys = [
            Key::Space,
            Key::W,
            Key::H,
            Key::M,
            Key::L,
            Key::Delete,
            Key::ArrowRight,
            Key::ArrowDown,
        ];
        for _ in 0..12 {
            let modifiers = dice.pick(&[Modifiers::NONE, Modifiers::SHIFT, Modifiers::ALT]);
            driver.press(modifiers, dice.pick(&keys));
            driver.update();
        }
        driver.apply(keys::Command::Studio);
    }
    match dice.below(100) {
        0..40 => {
            let (keys, action) = dice.pick(Keymap::default().bindings());
            if action != keys::Command::Verify || dice.below(4) == 0 {
                driver.press(keys.modifiers, keys.logical_key);
            }
        }
        40..50 => {
            let keys = [Key::Enter, Key::Escape, Key::Tab, Key::Delete, Key::F2];
            driver.press(Modifiers::NONE, dice.pick(&keys));
        }
        50..68 => {
            driver.point_at(from);
            driver.wheel(dice.below(21) as f32 - 8.0);
        }
        68..86 => {
            let button = dice.pick(&[PointerButton::Primary, PointerButton::Secondary]);
            let modifiers = dice.pick(&[Modifiers::NONE, Modifiers::SHIFT]);
            driver.drag(button, modifiers, [from, dice.pick(&[from, to])]);
        }
        86..92 => driver.input.events.push(Event::Text(dice.pick(&texts).into())),
        92..96 => driver.input.events.push(Event::Paste(dice.pick(&texts).into())),
        96..99 => {
            driver.size = Size { width: 1 + dice.below(400), height: 1 + dice.below(300) };
            driver.pixels_per_point = dice.pick(&[0.4, 1.0, 2.0]);
        }
        _ => {
            let size = Size { width: 32, height: 20 };
            let output = driver.home.path().join("a.png");
            let still = Still { overwrite: true, ..Still::new(lopsided(), size, output) };
            let refusal = driver.export(still).err();
            assert!(refusal.is_none_or(|refusal| refusal == "a.png is in the queue already"));
        }
    }
    driver.update();
}

fn resident_megabytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1024
}

#[test]
#[ignore = "run by the test of random actions"]
fn child_acts_at_random() {
    let size = Size { width: 300, height: 200 };
    let mut dice = Dice::seeded(5);
    let mut driver = Driver::new(hardware(), lopsided(), Choices::default(), size);
    let mut memory = Vec::new();
    for _ in 0..6 {
        for action in 0..500 {
            act(&mut driver, &mut dice);
            if action % 8 == 0 {
                driver.draw();
            }
        }
        if driver.session().workspace().is_in_studio() {
            driver.apply(keys::Command::Studio);
            driver.update();
        }
        driver.session().brief_jobs().iter().for_each(|(_, control)| control.cancel());
        driver.apply(Action::SetChoices(Choices::default()));
        driver.apply(Action::SetAntialias(false));
        driver.apply(Action::ClosePanel);
        driver.jump(View::home().into());
        driver.apply(keys::Command::Redraw);
        driver.size = size;
        driver.settle();
        memory.push(resident_megabytes());
    }
    println!("resident megabytes: {memory:?}");
    assert!(memory[5] < memory[2] + 40, "memory grows");
}

#[test]
fn three_thousand_random_actions_end_with_no_panic_and_flat_memory() {
    let home = tempfile::tempdir().unwrap();
    let mut run = child("child_acts_at_random", home.path(), "ulimit -d 3000000; exec");
    // Otherwise the allocator keeps freed memory for each thread, which looks like growth.
    run.env("MALLOC_ARENA_MAX", "2").env("MALLOC_MMAP_THRESHOLD_", "131072");
    println!("{}", assert_passes(run));
}
