//! Codecs, colours and sound, by the account of ffmpeg itself. Put another ffmpeg first on the
//! `PATH` to test that one.

use crate::{allowed, assert_fails, command, hadal, names_in, probe, succeed};
use std::fs;
use std::path::Path;
use tempfile::tempdir;

#[test]
fn ffprobe_confirms_the_codec_the_length_and_the_tags() {
    let folder = tempdir().unwrap();
    let kinds = [
        ("a.mp4", "", "h264", "yuv420p", 29.97, 24),
        ("b.MKV", "--bit-depth 10", "h264", "yuv420p10le", 7.0, 2),
        ("c.mov", "--codec hevc --bit-depth 10", "hevc", "yuv420p10le", 24.0, 2),
        ("d.webm", "", "vp9", "yuv420p", 30.0, 3),
        ("e.mp4", "--codec av1 --bit-depth 10", "av1", "yuv420p10le", 25.0, 2),
        ("f.mov", "--codec ProRes", "prores", "yuv422p10le", 25.0, 2),
    ];
    // The usual ffmpeg for Windows lacks SVT-AV1, and a side under 64 goes to libaom.
    let height = if cfg!(windows) { 62 } else { 64 };
    for (name, flags, codec, format, fps, frames) in kinds {
        let seconds = f64::from(frames) / fps;
        let words =
            format!("video whole-set -o {name} --size 80x{height} --seconds {seconds} --fps {fps}");
        succeed(&mut hadal(folder.path(), &format!("{words} {flags}")));
        let found = probe(folder.path(), name);
        let (stream, length) =
            (&found["streams"][0], found["format"]["duration"].as_str().unwrap());
        assert_eq!((&stream["width"], &stream["height"]), (&80.into(), &height.into()));
        assert_eq!((&stream["codec_name"], &stream["pix_fmt"]), (&codec.into(), &format.into()));
        let tags = ["color_space", "color_primaries", "color_transfer"].map(|tag| &stream[tag]);
        assert_eq!(tags, ["bt709", "bt709", "iec61966-2-1"], "{name}");
        // ProRes has only the one range, which the ffprobe used on Windows does not name.
        assert!(stream["color_range"] == "tv" || (cfg!(windows) && codec == "prores"), "{name}");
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
    let job = "video whole-set --size 256x144 --seconds 0.5 --fps 2 --look neon --force -o";
    // Shrunk, so that only a wrong colour counts, and not the encoder's blur.
    let small =
        |name| image::open(folder.path().join(name)).unwrap().thumbnail_exact(8, 4).into_rgb8();
    succeed(&mut hadal(folder.path(), &format!("{job} dive.png")));
    for flags in ["", "--bit-depth 10", "--codec prores"] {
        succeed(&mut hadal(folder.path(), &format!("{job} dive.mov {flags}")));
        let words = "-v error -y -i dive.mov -sws_flags accurate_rnd+full_chroma_int back.png";
        succeed(&mut command("ffmpeg", folder.path(), words));
        let [written, decoded] = ["dive-00001.png", "back.png"].map(small);
        let worst = written.iter().zip(&*decoded).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(worst <= 3, "{flags}: {worst} levels off");
    }
}

/// When a file's first frame is shown, and when its sound is first loud, on its own clock.
fn first_frame_and_beep(folder: &Path, name: &str) -> [f64; 2] {
    let words =
        format!("-v error -select_streams v -show_entries frame=pts_time -of csv=p=0 {name}");
    let frames = succeed(&mut command("ffprobe", folder, &words));
    let words = format!("-copyts -i {name} -vn -af silencedetect=n=0.1:d=0.1 -f null -");
    let said = command("ffmpeg", folder, &words).output().unwrap().stderr;
    let said = String::from_utf8_lossy(&said);
    let number = |text: &str| text.split([' ', ',', '\r', '\n']).next().unwrap().parse().unwrap();
    [number(&frames), number(said.split_once("silence_end: ").expect(&said).1)]
}

#[test]
fn sound_gives_the_length_and_stays_in_step_across_parts_and_shards() {
    let folder = tempdir().unwrap();
    let (folder, song) = (folder.path(), &allowed("-it's: 100%d.wav"));
    let words = "-v error -f lavfi -i aevalsrc=sin(5000*t)*floor(t/1.5):d=2 beep.wav";
    succeed(&mut command("ffmpeg", folder, words));
    fs::rename(folder.join("beep.wav"), folder.join(song)).unwrap();
    let video = |flags: &str| {
        let words = format!("video whole-set --size 32x18 --fps 2.5 {flags}");
        succeed(hadal(folder, &words).arg(format!("--audio={song}")))
    };
    video("-o a.mp4");
    video("-o b.webm --seconds 2.8");
    video("-o c.mkv --shard 1/2");
    video("-o c.mkv --shard 2/2");
    succeed(hadal(Path::new("/"), "assemble").arg(folder.join("c.mkv")));
    for (name, frames) in [("a.mp4", 5), ("b.webm", 7), ("c.mkv", 5)] {
        let found = probe(folder, name);
        assert_eq!(found["streams"][0]["nb_read_frames"], frames.to_string());
        let length: f64 = found["format"]["duration"].as_str().unwrap().parse().unwrap();
        assert!((length - f64::from(frames) / 2.5).abs() < 0.03, "{name}: {length}");
        let [start, beep] = first_frame_and_beep(folder, name);
        assert!((beep - start - 1.5).abs() < 0.01, "{name}: {start} {beep}");
    }
}

#[test]
fn what_is_not_sound_is_refused_before_any_rendering() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("words.mp3"), "la la la").unwrap();
    succeed(&mut hadal(folder.path(), "render whole-set -o mute.png --size 8x8"));
    for (name, cause) in [("words.mp3", "words.mp3"), ("mute.png", "no sound"), (".", "plain file")]
    {
        let endless = format!("video ferns -o a.mp4 --engine mpfr --audio {name}");
        assert_fails(&mut hadal(folder.path(), &endless), 2, cause);
    }
    assert_eq!(names_in(folder.path()), ["mute.png", "words.mp3"]);
}

#[test]
fn a_hardware_encoder_that_does_not_work_is_an_error() {
    let folder = tempdir().unwrap();
    // Only Apple's hardware encodes ProRes.
    let words = "video ferns -o a.mov --codec prores --encoder nvenc";
    assert_fails(&mut hadal(folder.path(), words), 1, "prores_nvenc");
    assert_eq!(names_in(folder.path()), [""; 0]);
}
