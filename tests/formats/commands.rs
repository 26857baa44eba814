//! `hadal convert`, `hadal find` and the LOCATION argument.

use crate::open;
use crate::samples::{KFR, NATIVE, PAR, UGR};
use hadal::unsupported::formats::Location;
use hadal::unsupported::library::{Library, gallery};
use std::process::Command;

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(name: &str, text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        Self(folder)
    }

    #[track_caller]
    fn run(&self, arguments: &str, code: i32, says: &str) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hadal"));
        command.args(arguments.split(' ')).current_dir(&self.0).env("HADAL_HOME", self.0.path());
        let output = command.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(code) && said.contains(says),
            "{}: {said}",
            output.status
        );
    }

    fn location(&self, name: &str) -> Location {
        open(std::fs::read(self.0.path().join(name)).unwrap()).location
    }
}

#[test]
fn convert_goes_by_content_and_overwrites_only_on_request() {
    let folder = Folder::with("misnamed.toml", KFR);
    folder.run("convert misnamed.toml -o a.F3.toml", 0, "warning: a.F3.toml: a .f3.toml holds no");
    folder.run("convert a.F3.toml -o b.toml", 0, "");
    folder.run("convert b.toml -o c.kfr", 0, "");
    folder.run("convert whole-set -o c.kfr", 2, "--force");
    assert_eq!(folder.location("c.kfr").view, open(KFR).location.view);
    folder.run("convert whole-set -o c.kfr --force", 0, "");
    folder.run("convert b.toml -o d.png", 2, "must end in");
    folder.run("convert absent.kfr -o d.toml", 2, "absent.kfr was not found");
    folder.run("convert . -o d.toml", 2, "cannot read");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 4);
}

#[test]
fn convert_writes_the_limit_that_render_chooses() {
    // The counts here start at 628,315.
    let folder = Folder::with("neck.toml", "re = '-0.75'\nim = '0.000005'\nzoom = '1e11'");
    folder.run("render neck.toml --size 32x18 --device cpu -o a.png", 0, "");
    let chosen = folder.location("a.png").iterations.unwrap();
    assert!(chosen > 628_315);
    for name in ["a.kfr", "a.f3.toml"] {
        folder.run(&format!("convert neck.toml -o {name}"), 0, &format!("{chosen} was written"));
        assert_eq!(folder.location(name).iterations, Some(chosen));
    }
}

#[test]
fn convert_picks_an_entry() {
    let folder = Folder::with("many.par", PAR);
    folder.run("convert many.par --entry corners -o a.toml", 0, "");
    assert_eq!(folder.location("a.toml").view.centre.re.as_str(), "0");
    folder.run("convert many.par --entry other -o b.toml", 2, "many.par: entry \"Other\"");
    folder.run("convert many.par --entry absent -o b.toml", 2, "are \"First one\", \"Corners\"");
    folder.run("convert seahorses --entry 2 -o b.toml", 2, "seahorses is a single location");
    folder.run("convert absent.par --entry 2 -o b.toml", 2, "absent.par was not found");
}

#[test]
fn a_gradient_is_picked_by_entry_and_an_exr_opens_again() {
    let folder = Folder::with("two.ugr", UGR);
    std::fs::write(folder.0.path().join("many.par"), PAR).unwrap();
    let render = |arguments: &str, code, says| {
        folder.run(
            &format!("render {arguments} --size 8x8 --device cpu -o a.exr --force"),
            code,
            says,
        );
    };
    let colour = || folder.location("a.exr").colouring.unwrap().palette().gradient().colours[1].0;
    render("whole-set --palette two.ugr", 0, "(2) are \"Reds\", \"Blues\"");
    assert_eq!(colour(), [255, 0, 0]);
    render("whole-set --palette two.ugr --entry blues", 0, "");
    assert_eq!(colour(), [0, 0, 255]);
    render("many.par --entry Turned --palette two.ugr --palette-entry 1", 0, "");
    assert_eq!((colour(), folder.location("a.exr").view.rotation), ([255, 0, 0], 90.0));
    render("whole-set --palette two.ugr --entry Greens", 2, "no entry \"Greens\"");
    render("whole-set --palette hadal --entry 2", 2, "no entries");
    render("seahorses --entry 2", 2, "seahorses is a single location");
}

#[test]
fn a_file_comes_before_a_bookmark_and_that_before_a_built_in_name() {
    let folder = Folder::with("kept.kfr", KFR);
    let converted = || {
        folder.run("convert whole-set -o out.toml --force", 0, "");
        folder.location("out.toml")
    };
    assert_eq!(converted(), gallery::find("whole-set").unwrap().location());
    Library::at(folder.0.path()).add("whole-set", &open(NATIVE).location).unwrap();
    assert_eq!(converted(), open(NATIVE).location);
    std::fs::write(folder.0.path().join("whole-set"), KFR).unwrap();
    assert_eq!(converted(), open(KFR).location);
}

#[test]
fn find_reports_the_periods_of_deep_minibrots() {
    for (text, period) in [
        (include_str!("../fixtures/minibrot-1e254.toml"), "period 2023\nsize "),
        (include_str!("../fixtures/minibrot-1e533.toml"), "period 6909\nsize "),
    ] {
        let folder = Folder::with("in.toml", text);
        folder.run("find in.toml -o out.toml", 0, period);
        folder.run("find out.toml", 0, period);
    }
}

#[test]
fn find_morphs_at_a_place_and_says_when_there_is_nothing() {
    let folder = Folder::with("in.toml", "re = \"0\"\nim = \"1\"\nzoom = \"1e20\"");
    folder.run("find in.toml --at -0.05,0 --fraction 0.5 -o half.toml", 0, "period");
    assert!((29.0..33.0).contains(&folder.location("half.toml").view.zoom.to_float_exp().log10()));
    folder.run("find whole-set --at 2,1 -o none.toml", 1, "no minibrot there up to period");
    folder.run("find in.toml --fraction 2", 2, "from 0 to 1");
    assert!(!folder.0.path().join("none.toml").exists());
}
