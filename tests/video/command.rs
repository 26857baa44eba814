//! `hadal video`, with the real ffmpeg.

use crate::{assert_fails, command, decoded, hadal, names_in, succeed, wait_until};
use serde_json::Value;
use std::fs;
use std::path::Path;
use tempfile::tempdir;

const TINY: &str = "video whole-set --size 32x18 --seconds 0.1 --fps 10";

fn probe(folder: &Path, name: &str) -> Value {
    let words = "-v error -count_frames -show_streams -show_format -of json";
    let mut ffprobe = command("ffprobe", folder, words);
    serde_json::from_str(&succeed(ffprobe.arg(format!("file:{name}")))).unwrap()
}

fn stats(folder: &Path) -> Value {
    serde_json::from_slice(&fs::read(folder.join("stats.json")).unwrap()).unwrap()
}

#[test]
fn ffprobe_confirms_the_length_and_the_size() {
    let folder = tempdir().unwrap();
    let kinds = [
        ("a.mp4", "h264", 29.97, 60),
        ("b.MKV", "h264", 7.0, 2),
        ("c.mov", "h264", 24.0, 2),
        ("d.webm", "vp9", 30.0, 3),
    ];
    for (name, codec, fps, frames) in kinds {
        let seconds = f64::from(frames) / fps;
        let words =
            format!("video seahorses -o {name} --size 48x28 --seconds {seconds} --fps {fps}");
        succeed(&mut hadal(folder.path(), &words));
        let found = probe(folder.path(), name);
        let (stream, length) =
            (&found["streams"][0], found["format"]["duration"].as_str().unwrap());
        assert_eq!((&stream["width"], &stream["height"]), (&48.into(), &28.into()));
        assert_eq!((&stream["codec_name"], &stream["pix_fmt"]), (&codec.into(), &"yuv420p".into()));
        let tags = ["color_space", "color_primaries", "color_transfer", "color_range"];
        assert_eq!(
            tags.map(|tag| &stream[tag]),
            ["bt709", "bt709", "iec61966-2-1", "tv"],
            "{name}"
        );
        assert_eq!(stream["nb_read_frames"], frames.to_string(), "{name}");
        assert!((length.parse::<f64>().unwrap() - seconds).abs() < 0.002, "{name}: {length}");
    }
    assert_eq!(names_in(folder.path()), kinds.map(|(name, ..)| name));

    let words = "-v error -show_entries frame=pts_time -of default=nw=1:nk=1 a.mp4";
    let times = succeed(&mut command("ffprobe", folder.path(), words));
    for (index, time) in (0..).zip(times.lines()) {
        assert!((time.parse::<f64>().unwrap() - f64::from(index) / 29.97).abs() < 1e-4, "{times}");
    }
}

#[test]
fn the_encoded_frames_have_the_colours_of_the_pictures() {
    let folder = tempdir().unwrap();
    for name in ["dive.png", "dive.mp4"] {
        let words =
            format!("video whole-set -o {name} --size 256x144 --seconds 1 --fps 2 --rotate 40");
        succeed(&mut hadal(folder.path(), &words));
    }
    let words = "-v error -i dive.mp4 -sws_flags accurate_rnd+full_chroma_int back-%05d.png";
    succeed(&mut command("ffmpeg", folder.path(), words));
    for number in [1, 2] {
        let [written, decoded] = ["dive", "back"].map(|stem| {
            let picture =
                image::open(folder.path().join(format!("{stem}-{number:05}.png"))).unwrap();
            // Shrunk, so that only a wrong colour counts, and not the encoder's blur.
            picture.thumbnail_exact(8, 4).into_rgb8().into_raw()
        });
        let worst = written.iter().zip(&decoded).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(worst <= 3, "frame {number} is {worst} levels off");
    }
}

#[test]
fn a_file_name_is_only_text() {
    let root = tempdir().unwrap();
    let folder = root.path().join("it's: 100%d");
    fs::create_dir(&folder).unwrap();
    let names = ["-y pipe:1 'a' $(b);%03d\n.mp4", "concat:%d|é.png"];
    for name in names {
        succeed(hadal(&folder, TINY).arg(format!("--output={name}")));
    }
    assert_eq!(names_in(&folder), [names[0], "concat:%d|é-00001.png"]);
    assert_eq!(probe(&folder, names[0])["streams"][0]["nb_read_frames"], "1");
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
fn an_ffmpeg_that_fails_is_quoted_and_leaves_no_video() {
    let (folder, programs) = (tempdir().unwrap(), tempdir().unwrap());
    // It passes the trial, and fails on the first part. Made by a process of its own, since a
    // script that another test's child holds open for writing cannot be started.
    let script =
        "#!/bin/sh\ncase \"$*\" in *null*) exec /bin/cat;; esac\necho No space >&2; exit 1";
    let write = "printf '%s\\n' \"$0\" > ffmpeg && chmod +x ffmpeg";
    succeed(command("sh", programs.path(), "-c").args([write, script]));
    let mut video = hadal(folder.path(), "video seahorses -o dive.mp4 --size 256x144");
    assert_fails(video.env("PATH", programs.path()), 1, "ffmpeg failed: No space");
    assert!(!folder.path().join("dive.mp4").exists());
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
        ("-o a.mp4 --shard 5/4", "I from 1 to N"),
        ("-o a.png --engine single", "this view is deeper"),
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
    let script = "ulimit -d 2000000; exec \"$0\" video crab -o a.png --size 7680x4320 --device cpu";
    assert_fails(
        command("sh", folder.path(), "-c").args([script, crate::HADAL]),
        2,
        "GiB of memory",
    );
    assert_eq!(names_in(folder.path()), [""; 0]);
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
fn a_killed_video_resumes_and_comes_out_the_same() {
    for (output, frames) in [("dive.mp4", "dive.mp4"), ("dive.png", "dive-%05d.png")] {
        let [whole, resumed] = [(); 2].map(|()| tempdir().unwrap());
        let words =
            format!("video crab -o {output} --size 64x36 --seconds 2 --fps 16 --stats stats.json");
        succeed(&mut hadal(whole.path(), &words));

        let mut doomed = hadal(resumed.path(), &words).spawn().unwrap();
        let checkpoint = resumed.path().join(format!("{output}.parts/000001.part"));
        wait_until("a checkpoint", || checkpoint.exists());
        doomed.kill().unwrap();
        assert!(!doomed.wait().unwrap().success());
        if output == "dive.png" {
            // Another command is refused before it can discard the checkpoints.
            let mut other = hadal(resumed.path(), &words);
            assert_fails(other.args(["--rotate", "5"]), 2, "dive-00001.png already exists");
        }
        succeed(&mut hadal(resumed.path(), &words));

        let stats = stats(resumed.path());
        assert!(stats["parts_rendered"].as_u64() < stats["parts"].as_u64(), "{stats}");
        assert_eq!(decoded(resumed.path(), frames), decoded(whole.path(), frames));
        assert_eq!(names_in(resumed.path()), names_in(whole.path()));
    }
}
