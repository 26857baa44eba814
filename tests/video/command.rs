//! `hadal video`, with the real ffmpeg.

use crate::{allowed, assert_fails, decoded, hadal, names_in, probe, stats, succeed, wait_until};
use std::fs;
use tempfile::tempdir;

const TINY: &str = "video whole-set --size 32x18 --seconds 0.1 --fps 10";

#[test]
fn a_file_name_is_only_text() {
    let root = tempdir().unwrap();
    let folder = root.path().join(allowed("it's: 100%d"));
    fs::create_dir(&folder).unwrap();
    let names = ["-y pipe:1 'a' $(b);%03d\n.mp4", "concat:%d|é.png"].map(allowed);
    for name in &names {
        succeed(hadal(&folder, TINY).arg(format!("--output={name}")));
    }
    assert_eq!(names_in(&folder), [names[0].clone(), allowed("concat:%d|é-00001.png")]);
    assert_eq!(probe(&folder, &names[0])["streams"][0]["nb_read_frames"], "1");
}

#[test]
fn a_missing_ffmpeg_is_reported_before_any_rendering() {
    let folder = tempdir().unwrap();
    let mut endless =
        hadal(folder.path(), "video ferns -o dive.mp4 --engine mpfr --iterations 1e12");
    assert_fails(endless.env("PATH", folder.path()), 1, "cannot start ffmpeg");
    assert_eq!(names_in(folder.path()), [""; 0]);
    succeed(hadal(folder.path(), TINY).args(["-o", "dive.png"]).env("PATH", folder.path()));
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_a_package_manager_put_off_the_path_is_found() {
    let (folder, programs) = (tempdir().unwrap(), crate::with_ffmpeg("echo Found >&2; exit 1"));
    fs::create_dir(folder.path().join(".nix-profile")).unwrap();
    std::os::unix::fs::symlink(programs.path(), folder.path().join(".nix-profile/bin")).unwrap();
    let mut video = hadal(folder.path(), &format!("{TINY} -o dive.mp4"));
    succeed(video.env("HOME", folder.path()));
    assert_fails(video.arg("--force").env("PATH", folder.path()), 1, "ffmpeg failed: Found");
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_fails_is_quoted_and_leaves_no_video() {
    // It passes the trial, and fails on the first part.
    let script = "case \"$*\" in *null*) exec /bin/cat;; esac\necho No space >&2; exit 1";
    let (folder, programs) = (tempdir().unwrap(), crate::with_ffmpeg(script));
    let mut video = hadal(folder.path(), "video seahorses -o dive.mp4 --size 256x144");
    assert_fails(video.env("PATH", programs.path()), 1, "ffmpeg failed: No space");
    assert!(!folder.path().join("dive.mp4").exists());
}

#[cfg(unix)]
#[test]
fn a_draft_that_a_killed_runs_ffmpeg_makes_late_is_removed() {
    let script = "case \"$*\" in *.draft*) : > .hadal-late.draft;; esac\n\
                  PATH=$REAL_PATH; exec ffmpeg \"$@\"";
    let (folder, programs) = (tempdir().unwrap(), crate::with_ffmpeg(script));
    let mut video = hadal(folder.path(), &format!("{TINY} -o dive.mp4"));
    video.env("REAL_PATH", std::env::var_os("PATH").unwrap());
    succeed(video.env("PATH", programs.path()));
    assert_eq!(names_in(folder.path()), ["dive.mp4"]);
}

#[test]
fn bad_requests_are_refused_by_their_cause() {
    let folder = tempdir().unwrap();
    for (flags, cause) in [
        ("-o dive.gif", "must end in one of .mp4"),
        ("-o dive", "must end in one of .mp4"),
        ("-o missing/dive.mp4", "its folder does not exist"),
        ("-o missing/dive.png", "its folder does not exist"),
        ("-o a.mp4 --size 641x360", "must be even"),
        ("-o a.mp4 --size 8194x360", "at most 8192"),
        ("-o a.mp4 --size 8192x8192", "pixels times samples"),
        ("-o a.mp4 --seconds 0", "from 1 to 1000000 frames"),
        ("-o a.mp4 --seconds -3", "from 1 to 1000000 frames"),
        ("-o a.mp4 --seconds nan", "from 1 to 1000000 frames"),
        ("-o a.mp4 --seconds 1e9", "from 1 to 1000000 frames"),
        ("-o a.mp4 --fps 0", "fps must be"),
        ("-o a.mp4 --samples 17", "samples must be"),
        ("-o a.mp4 --rotate inf", "rotation must be"),
        ("-o a.mp4 --crf 52", "crf must be"),
        ("-o a.mp4 --from 0", "--from: zoom must be greater than 0"),
        ("-o a.mp4 --from 1e2000", "deeper than the location"),
        ("-o a.mp4 --hold -1", "hold must be"),
        ("-o a.mp4 --hold 3 --seconds 3", "hold must be shorter"),
        ("-o a.mp4 --cycle nan", "cycle must be"),
        ("-o a.mp4 --shutter 400", "shutter must be"),
        ("-o a.webm --codec h264", "cannot hold h264, only vp9, av1"),
        ("-o a.png --bit-depth 10", "PNGs have 8 bits"),
        ("-o a.mp4 --audio none.mp3", "cannot use the audio none.mp3"),
        (
            "-o a.mp4 --timeline none.toml",
            if cfg!(windows) { "(os error 2)" } else { "none.toml: No such file" },
        ),
        ("-o a.mp4 --shard 5/4", "I from 1 to N"),
        ("-o a.png --engine single --seconds 1", "this view is deeper"),
    ] {
        assert_fails(&mut hadal(folder.path(), &format!("video ferns {flags}")), 2, cause);
    }
    assert_fails(&mut hadal(folder.path(), "video -o a.mp4"), 2, "LOCATION is needed");
    assert_eq!(names_in(folder.path()), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_video_that_does_not_fit_in_memory_is_refused() {
    let folder = tempdir().unwrap();
    let script = "ulimit -d 2000000; exec \"$0\" video crab -o a.png --seconds 0.2 --size 7680x4320 --device cpu";
    assert_fails(
        crate::command("sh", folder.path(), "-c").args([script, crate::HADAL]),
        2,
        "GiB of memory",
    );
    assert_eq!(names_in(folder.path()), [""; 0]);
}

#[test]
fn a_frame_that_runs_out_of_iterations_is_warned_of_though_its_strips_are_old() {
    let folder = tempdir().unwrap();
    let job = "video seahorses -o a.png --size 32x18 --seconds 0.2 --fps 10 --strips s --force";
    for (flags, warns) in [("--iterations 150", true), ("--iterations 150", true), ("", false)] {
        let said = hadal(folder.path(), &format!("{job} {flags}")).output().unwrap().stderr;
        let said = String::from_utf8_lossy(&said);
        assert_eq!(said.contains("ran out of iterations at 150"), warns, "{flags}: {said}");
    }
}

#[test]
fn nothing_is_replaced_without_force() {
    let folder = tempdir().unwrap();
    for (output, in_the_way) in [("dive.mp4", "dive.mp4"), ("dive.png", "dive-00001.png")] {
        let (path, words) = (folder.path().join(in_the_way), format!("{TINY} -o {output}"));
        fs::write(&path, "precious").unwrap();
        assert_fails(&mut hadal(folder.path(), &words), 2, "already exists");
        // The folder that any interrupted job leaves does not make the file that job's.
        fs::create_dir(folder.path().join(format!("{output}.parts"))).unwrap();
        assert_fails(&mut hadal(folder.path(), &words), 2, "already exists");
        assert_eq!(fs::read(&path).unwrap(), b"precious");
        succeed(hadal(folder.path(), &words).arg("--force"));
        assert_eq!(decoded(folder.path(), in_the_way).len(), 1);
    }
}

#[test]
fn statistics_never_replace_a_frame_an_input_or_a_strip() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("d")).unwrap();
    fs::write(folder.join("film.toml"), "[[waypoint]]\ntime = 0.3").unwrap();
    succeed(&mut crate::command("ffmpeg", folder, "-v error -f lavfi -i sine=d=0.3 song.mkv"));
    let job = "video whole-set --size 32x18 --fps 10 --timeline film.toml --audio song.mkv --force";
    for (flags, cause) in [
        ("-o a.png --stats a-00002.png", "same file"),
        ("-o a.png --stats d/../a-00003.png --shard 1/3", "same file"),
        ("-o a.mp4 --stats d/../a.mp4", "same file"),
        ("-o a.mp4 --stats film.toml", "same file"),
        ("-o a.mp4 --stats song.mkv", "same file"),
        ("-o song.mkv", "same file"),
        ("-o a.mp4 --strips d --stats d/0000018.exr", "among the strips"),
        ("-o a.mp4 --strips s/t --stats s", "same file"),
        ("-o a.mp4 --strips a.mp4.parts", "same file"),
    ] {
        assert_fails(&mut hadal(folder, &format!("{job} {flags}")), 2, cause);
        assert_eq!(names_in(folder), ["d", "film.toml", "song.mkv"], "{flags}");
    }
}

#[cfg(unix)]
#[test]
fn a_video_is_written_through_a_link_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempdir().unwrap();
    let target = folder.path().join("-d: 1%d/real.mp4");
    fs::create_dir(target.parent().unwrap()).unwrap();
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, PermissionsExt::from_mode(0o440)).unwrap();
    symlink(&target, folder.path().join("a.mp4")).unwrap();
    succeed(&mut hadal(folder.path(), &format!("{TINY} -o a.mp4 --force")));
    assert!(folder.path().join("a.mp4").is_symlink() && decoded(folder.path(), "a.mp4").len() == 1);
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o440);
}

#[test]
fn a_killed_video_resumes_and_comes_out_the_same() {
    for (output, frames) in [("dive.mp4", "dive.mp4"), ("dive.png", "dive-%05d.png")] {
        let whole = tempdir().unwrap();
        let words = format!(
            "video crab -o {output} --from 1e20 --size 64x36 --seconds 2 --fps 16 --stats stats.json"
        );
        succeed(&mut hadal(whole.path(), &words));

        let resumed = loop {
            let folder = tempdir().unwrap();
            let mut doomed = hadal(folder.path(), &words).spawn().unwrap();
            let parts = folder.path().join(format!("{output}.parts"));
            let mut ended = None;
            wait_until("a checkpoint", || {
                ended = doomed.try_wait().unwrap();
                ended.is_some() || parts.join("000001.part").exists()
            });
            assert!(ended.is_none_or(|status| status.success()));
            doomed.kill().unwrap();
            doomed.wait().unwrap();
            // If the kill came too late, it is tried again.
            let is_finished =
                ["dive.mp4", "dive-00032.png"].iter().any(|name| folder.path().join(name).exists());
            if !is_finished {
                break folder;
            }
        };
        if output == "dive.png" {
            // Another command is refused before it can discard the checkpoints.
            let mut other = hadal(resumed.path(), &words);
            assert_fails(other.args(["--rotate", "5"]), 2, "dive-00001.png already exists");
            // A user's file may have taken the name of a finished frame, or of one to come.
            for name in ["dive-00001.png", "dive-00032.png"] {
                let path = resumed.path().join(name);
                fs::write(&path, "precious").unwrap();
                assert_fails(
                    &mut hadal(resumed.path(), &words),
                    2,
                    &format!("{name} already exists"),
                );
                assert_eq!(fs::read(&path).unwrap(), b"precious");
                fs::remove_file(path).unwrap();
            }
        }
        succeed(&mut hadal(resumed.path(), &words));

        let stats = stats(resumed.path());
        assert!(stats["parts_rendered"].as_u64() < stats["parts"].as_u64(), "{stats}");
        assert_eq!(decoded(resumed.path(), frames), decoded(whole.path(), frames));
        assert_eq!(names_in(resumed.path()), names_in(whole.path()));
    }
}
