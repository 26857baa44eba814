//! Projects, and the location that a video carries.

use crate::{assert_fails, command, decoded, hadal, names_in, place, probe, succeed};
use hadal::unsupported::colour::Colouring;
use hadal::unsupported::export::video::Project;
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::view::View;
use std::fs;
use std::path::Path;
use tempfile::{TempDir, tempdir};

const FIXTURE: &str = include_str!("../fixtures/project-v1.toml");

/// A folder with `film.toml` and its sound.
fn folder_with(project: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("film.toml"), project).unwrap();
    succeed(&mut command("ffmpeg", folder.path(), "-v error -f lavfi -i sine=d=1 song.wav"));
    folder
}

fn read(path: &Path) -> Project {
    Project::read(path, &Colouring::look).unwrap().unwrap()
}

#[test]
fn a_project_is_rendered_beside_itself_from_anywhere_and_in_shards() {
    let folder = folder_with(FIXTURE);
    let (folder, elsewhere) = (folder.path(), tempdir().unwrap());
    succeed(hadal(elsewhere.path(), "video").arg(folder.join("film.toml")));
    let found = probe(folder, "film.mkv");
    let [picture, sound] = [0, 1].map(|stream| &found["streams"][stream]);
    assert_eq!((&picture["width"], &picture["nb_read_frames"]), (&48.into(), &"16".into()));
    assert_eq!(
        (&picture["pix_fmt"], &sound["codec_name"]),
        (&"yuv420p10le".into(), &"flac".into())
    );

    for words in [
        "video film.toml -o b.mkv --shard 2/2",
        "video film.toml -o b.mkv --shard 1/2",
        "assemble b.mkv",
    ] {
        succeed(&mut hadal(folder, words));
    }
    assert_eq!(decoded(folder, "b.mkv"), decoded(folder, "film.mkv"));
}

#[test]
fn its_frames_have_its_pan_looks_and_light_and_flags_change_the_rest() {
    let folder = folder_with(FIXTURE);
    succeed(&mut hadal(folder.path(), "video film.toml -o a.png --fps 2 --cycle 0"));
    let frame = |name: &str| read_location(&folder.path().join(name), None).unwrap().location;
    let [own, first, held, last] =
        ["film.toml", "a-00001.png", "a-00005.png", "a-00008.png"].map(frame);
    assert_eq!((first.view.rotation, &last.view), (0.0, &own.view));

    let expected = View { zoom: "100".parse().unwrap(), ..own.view.clone() }.offset(0.5, -0.25);
    let panned = held.view.centre.offset_from(&own.view.centre, held.view.half_height());
    assert!(((panned - expected).norm() / expected.norm()).to_f64() < 1e-6);
    let look = held.colouring.unwrap();
    assert_eq!((look.layers[0].name.as_str(), look.light.unwrap().angle), ("Sky", 100.0));
    assert_eq!((look.exposure, look.density), (-0.5, 2.0));
}

#[test]
fn a_project_reads_the_same_as_people_save_it_and_as_hadal_writes_it() {
    let folder = folder_with(FIXTURE);
    let path = folder.path().join("film.toml");
    let clean = read(&path);
    let written = clean.to_toml(&path);
    assert!(written.contains("audio = \"song.wav\"") && !written.contains("name = \"gilt\""));
    let typed =
        FIXTURE.replace("[video]", " [ Video ] # all of it").replace("fps = 4.0", "FPS = '8/2'");
    let windows = format!("\u{feff}{}", FIXTURE.replace('\n', "\r\n"));
    for text in [written, typed.replace("bit_depth", "bit-depth"), windows] {
        fs::write(&path, &text).unwrap();
        assert_eq!(read(&path), clean, "{text}");
        let opened = read_location(&path, None).unwrap();
        assert_eq!((&opened.location, opened.warnings), (&clean.video.location, vec![]));
    }
}

#[test]
fn the_end_follows_the_location() {
    let folder = folder_with(&FIXTURE.replace("zoom = \"1e4\"", "zoom = \"3e5\""));
    let saved = read(&folder.path().join("film.toml")).to_toml("film.toml".as_ref());
    assert!(saved.contains("zoom = \"location\""), "{saved}");
    succeed(&mut hadal(folder.path(), "video film.toml -o a.png --fps 1 --zoom 7e5"));
    let last = read_location(&folder.path().join("a-00004.png"), None).unwrap().location;
    assert_eq!(last.view.zoom.as_str(), "7e5");
}

#[test]
fn a_bad_project_gets_its_line_and_the_cause() {
    let folder = folder_with("");
    for (good, bad, cause) in [
        ("zoom = \"1e4\"", "zoom = \"deep\"", "line 4"),
        ("version = 1", "version = 2\nnovelty = 1", "line 11: this Hadal reads version 1"),
        ("48x28", "47x28", "line 12: a video's sides must be even"),
        ("fps = 4.0", "fps = 400", "line 13: fps must be from 1 to 240"),
        ("fps = 4.0", "fps =", "line 13: "),
        ("samples = 1", "smaples = 1", "line 15: smaples: [video] has version, size"),
        ("\"even\"", "\"slow\"", "line 18: pace: expected one of landmarks, even"),
        ("\"mkv\"", "\"webm\"", "line 21: video.webm cannot hold h264"),
        ("crf = 12", "crf = 300", "line 23: crf must be"),
        ("[[waypoint]]", "[[waypont]]", "line 27: expected [[waypoint]], and found"),
        ("[0.5, -0.25]", "0.5", "line 30: pan: expected two numbers"),
        ("[0.5, -0.25]", "[0.5, 7]", "line 30: pan must be from -2 to 2"),
        ("look = \"Dusk\"", "look = \"Dawn\"", "line 37: look: there is no look"),
        ("density = 2.0", "density = 0", "line 40: density must be from 0.01 to 100"),
        ("\"#100818\"", "\"dark\"", "line 53: "),
    ] {
        fs::write(folder.path().join("film.toml"), FIXTURE.replacen(good, bad, 1)).unwrap();
        assert_fails(
            &mut hadal(folder.path(), "video film.toml"),
            2,
            &format!("film.toml: {cause}"),
        );
    }
    assert_fails(&mut hadal(folder.path(), "video seahorses"), 2, "-o FILE");
    assert_eq!(names_in(folder.path()), ["film.toml", "song.wav"]);
}

#[test]
fn a_video_reopens_as_its_place_and_holds_no_path() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    // Its text is too long for an argument on Windows, and for a length of 16 bits.
    let view = View::new(&format!("-0.75{}", "1".repeat(70_000)), "0.125", "3").unwrap();
    let own = Location { view, colouring: Colouring::look("gilt").ok(), ..place("whole-set") };
    fs::write(folder.join("secret.toml"), own.to_toml()).unwrap();
    let tags = "-metadata title=secret -metadata:s title=secret";
    succeed(&mut command(
        "ffmpeg",
        folder,
        &format!("-v error -f lavfi -i sine=d=0.2 {tags} secret.mka"),
    ));
    for name in ["a.mp4", "a.mov", "a.mkv", "a.webm"] {
        let words = format!("video secret.toml --size 32x18 --fps 10 --audio secret.mka -o {name}");
        succeed(&mut hadal(folder, &words));
        assert!(read_location(&folder.join(name), None).unwrap().location == own, "{name}");
        let bytes = String::from_utf8_lossy(&fs::read(folder.join(name)).unwrap()).into_owned();
        assert!(!bytes.contains("secret") && !bytes.contains(".parts"), "{name}");
    }
    succeed(&mut command("ffmpeg", folder, "-v error -i a.mkv -c:v copy copied.mp4"));
    assert!(read_location(&folder.join("copied.mp4"), None).unwrap().location == own);
    assert_fails(&mut hadal(folder, "info secret.mka"), 2, "the video holds no location");
}
