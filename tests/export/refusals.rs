//! What cannot be done is refused clearly, before any long work, and nothing is lost.

use crate::studio::{Studio, assert_says, said};

/// Its reference orbit alone would take days, so a refusal that comes at all comes before the work.
const ENDLESS: &str = "re = \"0.25\"\nim = \"0\"\nzoom = \"1e5000\"\niterations = 1000000000000";
const WITHIN_A_MINUTE: &str = if cfg!(target_os = "linux") { "exec timeout 60" } else { "exec" };

#[track_caller]
fn assert_refused(studio: &Studio, launch: &str, arguments: &str, cause: &str) {
    let before = studio.names_in(".");
    let said = said(studio.command(launch, &format!("render {arguments}")).output().unwrap(), 2);
    // The argument parser adds a line that points to --help.
    let lines: Vec<_> =
        said.lines().filter(|line| !line.is_empty() && !line.contains("--help")).collect();
    assert!(lines.len() == 1 && lines[0].contains(cause), "{arguments}: {said}");
    assert_eq!(studio.names_in("."), before, "{arguments}");
}

#[test]
fn bad_input_is_refused_in_one_line() {
    let studio = Studio::with("in.toml", ENDLESS);
    std::fs::create_dir(studio.path("folder.png")).unwrap();
    std::fs::write(studio.path("blank.png"), "\u{89}PNG").unwrap();
    for (arguments, cause) in [
        ("absent.toml -o a.png", "absent.toml was not found"),
        ("blank.png -o a.png", "blank.png"),
        ("in.toml -o a", "must end in .png, .jpg, .tif, .exr or .npy"),
        ("in.toml -o a.gif", "must end in .png, .jpg, .tif, .exr or .npy"),
        ("in.toml -o a.jpg --size 65501x2", "at most 65500 pixels a side"),
        ("in.toml -o nowhere/a.png", "its folder does not exist"),
        ("in.toml -o folder.png --force", "not a plain file"),
        ("in.toml -o blank.png", "--force replaces it"),
    ] {
        assert_refused(&studio, WITHIN_A_MINUTE, arguments, cause);
    }
    for (flags, cause) in [
        ("--size 0x10", "from 1 to 1000000"),
        ("--size 99999999999x10", "from 1 to 1000000"),
        ("--size 1920", "WIDTHxHEIGHT"),
        ("--size 1000000x1000000 --samples 2", "pixels times samples"),
        ("--samples 0", "from 1 to 256"),
        ("--samples 257", "from 1 to 256"),
        ("--samples -1", "from 1 to 256"),
        ("--iterations 0", "whole number from 1"),
        ("--iterations -5", "whole number from 1"),
        ("--iterations 1e99", "whole number from 1"),
        ("--crop 1,2,3", "X,Y,W,H"),
        ("--crop -1,2,3,4", "X,Y,W,H"),
        ("--crop 0,0,0,5", "at least 1x1"),
        ("--crop 1900,0,21,5", "within the frame"),
        ("--crop 4294967295,0,2,5", "within the frame"),
        ("--shard 0/4", "I from 1 to N"),
        ("--shard 5/4", "I from 1 to N"),
        ("--palette mauve", "the built-in ones are hadal"),
        ("--palette absent.map", "absent.map"),
        ("--palette in.toml", "holds no palette"),
        ("--stats a.png", "the same file"),
        ("--stats in.toml", "the same file"),
        ("--stats blank.png", "--force replaces it"),
        ("--stats nowhere/stats.json", "its folder does not exist"),
        ("--verify --budget 0", "seconds above 0"),
        ("--engine single", "single"),
    ] {
        assert_refused(&studio, WITHIN_A_MINUTE, &format!("in.toml -o a.png {flags}"), cause);
    }
}

#[test]
fn a_picture_that_the_disk_cannot_hold_is_refused() {
    let studio = Studio::with("in.toml", ENDLESS);
    for name in ["a.npy", "a.exr", "a.png --bit-depth 16", "a.exr --shard 1/2"] {
        let arguments = format!("in.toml --size 1000000x1000000 -o {name}");
        assert_refused(&studio, WITHIN_A_MINUTE, &arguments, "TiB in ., which has");
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_is_refused() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let studio = Studio::with("in.toml", ENDLESS);
    set_permissions(studio.path("."), Permissions::from_mode(0o555)).unwrap();
    // Permissions bind root only once it has given up its right to override them.
    let is_root = studio.path(".").metadata().unwrap().uid() == 0;
    let humbled = if is_root { "setpriv --bounding-set=-dac_override --inh-caps=-all" } else { "" };
    let launch = format!("{WITHIN_A_MINUTE} {humbled}");
    assert_refused(&studio, &launch, "in.toml -o a.png", "cannot write a.png: Permission denied");
    set_permissions(studio.path("."), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_file_is_replaced_only_by_force_and_any_name_will_do() {
    const NAME: &str = "$(ü) ; a.PNG";
    let studio = Studio::with(NAME, "precious");
    studio.run(&format!("render whole-set --size 8x8 -o '{NAME}'"), 2);
    assert_eq!(studio.bytes(NAME), b"precious");
    studio.run(&format!("render whole-set --size 8x8 -o '{NAME}' --force"), 0);
    assert_eq!((studio.picture(NAME).width(), studio.names_in(".")), (8, vec![NAME.into()]));
}

#[test]
fn shards_of_different_commands_are_not_mixed() {
    let studio = Studio::new();
    studio.run("render whole-set --size 64x64 -o a.png --shard 1/2", 0);
    let before = studio.names_in("a.png.parts");
    for flags in ["--shard 2/2 --palette ink", "--shard 2/3", ""] {
        let arguments = format!("whole-set --size 64x64 -o a.png {flags}");
        assert_refused(&studio, "exec", &arguments, "the work of a different command");
    }
    assert_eq!(studio.names_in("a.png.parts"), before);
}

#[test]
fn shards_whose_job_file_is_damaged_are_neither_joined_nor_discarded() {
    let (studio, job) = (Studio::new(), "a.png.parts/job.json");
    studio.run("render whole-set --size 64x64 -o a.png --shard 1/1", 0);
    let text = String::from_utf8(studio.bytes(job)).unwrap();
    std::fs::write(studio.path(job), text.replace("\"band_rows\": 8", "\"band_rows\": 16"))
        .unwrap();
    let before = studio.names_in("a.png.parts");
    assert_says(&studio.run("assemble a.png", 2), "damaged");
    assert_refused(&studio, "exec", "whole-set --size 64x64 -o a.png --shard 1/1", "damaged");
    assert_eq!(studio.names_in("a.png.parts"), before);
}

#[test]
fn with_no_adapter_the_cpu_renders_unless_the_gpu_was_demanded() {
    let studio = Studio::new();
    let render = |flags: &str, code| {
        let arguments =
            format!("render seahorses --size 4000x4000 --crop 0,0,8,8 -o a.png {flags}");
        // Hadal is built without this graphics API.
        said(studio.command("exec", &arguments).env("WGPU_BACKEND", "gl").output().unwrap(), code)
    };
    assert_says(&render("--device gpu", 1), "no graphics adapter was found; install");
    assert!(studio.names_in(".").is_empty());
    render("--stats stats.json", 0);
    assert_eq!(studio.stats()["device"], "cpu");
}
