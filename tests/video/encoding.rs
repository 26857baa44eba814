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

#[test]
fn sound_that_plays_everywhere_is_taken_despite_its_flaws() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let tone = |format: &str| {
        let words = format!("-v error -f lavfi -i sine=d=1 -f {format} -");
        command("ffmpeg", folder, &words).output().unwrap().stdout
    };
    let tag = [b"TAG".as_slice(), &[b' '; 125]].concat();
    succeed(&mut command("ffmpeg", folder, "-v error -f lavfi -i sine=d=1 whole.flac"));
    for (name, bytes, seconds) in [
        ("piped.wav", tone("wav"), 1.0),
        ("joined.mp3", tone("mp3").repeat(2), 2.0),
        ("padded.mp3", [tone("mp3"), vec![0; 3000]].concat(), 1.0),
        (
            "lyrics.mp3",
            [&tone("mp3"), b"LYRICSBEGININD0000210000021LYRICS200".as_slice(), &tag].concat(),
            1.0,
        ),
        ("tagged.flac", [fs::read(folder.join("whole.flac")).unwrap(), tag.clone()].concat(), 1.0),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
        let words = format!("video whole-set -o a.mkv --size 32x18 --fps 2 --force --audio {name}");
        succeed(&mut hadal(folder, &words));
        let length: f64 =
            probe(folder, "a.mkv")["format"]["duration"].as_str().unwrap().parse().unwrap();
        assert!((length - seconds).abs() < 0.01, "{name}: {length}");
    }
}

#[test]
fn ntsc_rates_are_written_as_their_ratios() {
    let folder = tempdir().unwrap();
    for (fps, ratio) in [
        ("29.97", "30000/1001"),
        ("23.976", "24000/1001"),
        ("60000/1001", "60000/1001"),
        ("12.5", "25/2"),
    ] {
        let words =
            format!("video whole-set -o a.mp4 --size 32x18 --seconds 0.16 --force --fps {fps}");
        succeed(&mut hadal(folder.path(), &words));
        assert_eq!(probe(folder.path(), "a.mp4")["streams"][0]["r_frame_rate"], ratio);
    }
}

/// The arguments of each run of an ffmpeg that has no libx264, and that fails after its trial.
#[cfg(unix)]
fn trials(flags: &str) -> (Vec<String>, String) {
    let script = "echo \"$*\" >> \"$LOG\"\n\
                  case \"$*\" in *libx264*) echo Unknown encoder >&2;; *null*) exec /bin/cat;; esac\n\
                  exit 1";
    let (folder, programs) = (tempdir().unwrap(), crate::with_ffmpeg(script));
    let log = folder.path().join("log");
    // This engine is refused just after the trial.
    let mut video = hadal(folder.path(), &format!("video ferns -o a.mp4 --engine single {flags}"));
    let said = video.env("PATH", programs.path()).env("LOG", &log).output().unwrap().stderr;
    let runs = fs::read_to_string(log).unwrap().lines().map(String::from).collect();
    (runs, String::from_utf8(said).unwrap())
}

#[cfg(unix)]
#[test]
fn the_encoder_is_tried_at_the_real_size_and_depth_with_settings_that_it_takes() {
    for (flags, expected) in [
        (
            "--codec av1 --size 7680x4320 --preset medium",
            ["7680x4320", "libsvtav1 -crf 18 -preset 8"],
        ),
        ("--encoder videotoolbox --bit-depth 10", ["1920x1080", "-pix_fmt +p010le"]),
        ("--encoder amf --codec av1 --crf 20", ["av1_amf", "-qp_i 100"]),
        ("--encoder vaapi --codec vp9 --crf 20", ["vp9_vaapi", "-global_quality 100"]),
        ("--encoder vaapi --crf 20", ["h264_vaapi", "-global_quality 20"]),
    ] {
        let (runs, _) = trials(flags);
        assert!(expected.iter().all(|words| runs[0].contains(words)), "{flags}: {runs:?}");
    }
    let (runs, said) = trials("");
    assert!(runs[1].contains("libopenh264") && said.contains("encoding with openh264"), "{said}");
}

#[cfg(target_os = "linux")]
#[test]
fn sound_is_played_from_the_playhead_and_a_missing_device_is_told_of() {
    use hadal::unsupported::export::video::{Audio, Playback};
    const NAME: &str =
        "encoding::sound_is_played_from_the_playhead_and_a_missing_device_is_told_of";
    // The player takes its device from the environment, so the test runs again under each.
    let Some(song) = std::env::var_os("SONG") else {
        let folder = tempdir().unwrap();
        succeed(&mut command(
            "ffmpeg",
            folder.path(),
            "-v error -f lavfi -i sine=d=600:r=8000 song.wav",
        ));
        for driver in ["dummy", "none"] {
            let mut again = std::process::Command::new(std::env::current_exe().unwrap());
            again.args(["--exact", NAME]).env("SONG", folder.path().join("song.wav"));
            assert!(succeed(again.env("SDL_AUDIODRIVER", driver)).contains("1 passed"));
        }
        return;
    };
    let playback = Playback::start(&Audio::open(song.as_ref()).unwrap(), 100.0).unwrap();
    crate::wait_until("the player", || !matches!(playback.clock(), Ok(None)));
    match std::env::var("SDL_AUDIODRIVER").unwrap().as_str() {
        "dummy" => assert!((99.5..220.0).contains(&playback.clock().unwrap().unwrap())),
        _ => assert!(playback.clock().unwrap_err().to_string().contains("cannot play the sound")),
    }
}
