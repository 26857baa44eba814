//! The calls that need no context.

use hadal::{Error, Location};

#[cfg(feature = "app")]
#[test]
fn the_library_gives_the_picture_that_the_command_does() {
    const PLACE: &str = "tests/fixtures/minibrot-1e254.toml";
    let folder = tempfile::tempdir().unwrap();
    let (ours, theirs) = (folder.path().join("library.png"), folder.path().join("command.png"));
    let location = Location::open(PLACE).unwrap();
    assert!(location.warnings().is_empty());
    let image = location.render(96, 54).unwrap();
    image.save_png(&ours).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_hadal"));
    command.args(["render", PLACE, "--size", "96x54", "-o"]).arg(&theirs);
    assert!(command.env("HADAL_HOME", folder.path()).status().unwrap().success());

    assert_eq!((image.width(), image.height()), (96, 54));
    for file in [ours, theirs] {
        assert!(image::open(file).unwrap().into_rgb8().as_raw() == image.rgb());
    }
}

#[test]
fn the_library_refuses_bad_input() {
    let home = Location::new("-0.75", "0", "1").unwrap();
    assert!(matches!(Location::new("x", "0", "1"), Err(Error::Input(_))));
    assert!(matches!(home.render(0, 1), Err(Error::Input(_))));
    assert!(matches!(home.render(100_000, 100_000), Err(Error::Input(_))));
    assert!(matches!(home.with_iterations(0).render(1, 1), Err(Error::Input(_))));
    assert!(Location::open("missing.toml").unwrap_err().to_string().contains("missing.toml"));
}
