//! Each call of a context.

use crate::oracle::{assert_accurate, truths};
use hadal::cause::{ExportError, RenderError};
use hadal::unsupported::view::{Frame, Size, View};
use hadal::{Cause, Context, Control, Device, Engine, Location, Outcome, Request, Search};
use std::time::Duration;

const RE: &str = "-0.745310691558350801525847488684797152823";
const IM: &str = "0.112553176584675394358009415970581191254";

fn valley() -> Location {
    Location::new(RE, IM, "1e18").unwrap().with_iterations(3000)
}

#[test]
fn counts_and_distances_match_direct_iteration_on_each_device() {
    let view = View { rotation: 30.0, ..View::new(RE, IM, "1e18").unwrap() };
    let frame = Frame { view, size: Size::new(1920, 1080).unwrap() };
    let sites = Vec::from_iter((0..200).map(|at| frame.site(100 + at % 20, 50 + at / 20)));
    let truths = truths(&frame, &sites, 3000);
    for device in [Device::Cpu, Device::Gpu] {
        let request = Request::new(&valley().with_rotation(30.0).unwrap(), 1920, 1080)
            .with_crop(100, 50, 20, 10)
            .with_device(device)
            .with_counts()
            .with_distances();
        let image = Context::new().render(&request, &Control::new()).unwrap();
        assert_eq!(image.report().gpu().is_some(), device == Device::Gpu);
        assert_eq!(
            (image.report().engine().as_str(), image.report().iterations()),
            ("perturbation", 3000)
        );
        assert_accurate("counts", image.counts().iter().copied(), &truths);
        for (&distance, truth) in image.distances().iter().zip(&truths) {
            let error = (f64::from(distance) - truth.distance()).abs();
            assert!(truth.is_chaotic() || error < 0.03 + 0.01 * truth.distance(), "{truth:?}");
        }
    }
}

#[test]
fn saved_and_exported_pictures_are_the_same_and_open_as_themselves() {
    let folder = tempfile::tempdir().unwrap();
    let [saved, exported] = ["saved.png", "exported.png"].map(|name| folder.path().join(name));
    let location = valley().with_look("gilt").unwrap().with_rotation(-20.0).unwrap();
    let request = |location: &Location| Request::new(location, 48, 27).with_samples(3);
    let (context, control) = (Context::new(), Control::new());
    let image = context.render(&request(&location), &control).unwrap();
    assert!(image != context.render(&request(&valley()), &control).unwrap());
    assert!(image != location.render(48, 27).unwrap());
    image.save_png(&saved).unwrap();
    context.export(&request(&location), &exported, &control).unwrap();
    for file in [&saved, &exported] {
        assert!(image::open(file).unwrap().into_rgb8().as_raw() == image.rgb());
        let reopened = Location::open(file).unwrap();
        assert_eq!([reopened.re(), reopened.im(), reopened.zoom()], [RE, IM, location.zoom()]);
        assert!(context.render(&request(&reopened), &control).unwrap() == image);
    }
    assert!(context.export(&request(&location), &exported, &control).is_err());
    context.export(&request(&location).with_overwriting(true), &exported, &control).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_right_picture_is_verified_and_an_undecided_one_is_not() {
    let verify = |location: &Location| {
        let request = Request::new(location, 16, 9);
        Context::new().verify(&request, Duration::from_secs(600), &Control::new()).unwrap()
    };
    let shallow = Location::new(RE, IM, "1e9").unwrap();
    let right = verify(&shallow);
    assert_eq!((right.outcome(), right.off()), (Outcome::Passed, 0));
    let black = verify(&shallow.with_iterations(50));
    assert!(matches!(black.outcome(), Outcome::Inconclusive(_)));
    assert_eq!((black.checked(), black.undecided()), (0, 1.0));
}

#[test]
fn an_image_says_how_much_of_it_is_undecided() {
    let image = valley().with_iterations(50).render(16, 9).unwrap();
    assert_eq!(image.report().undecided(), 1.0);
    assert!(image.notices()[0].contains("100% of the picture"), "{:?}", image.notices());
}

#[test]
fn the_minibrot_of_period_three_is_found_where_it_is_known_to_be() {
    let location = Location::new("-1.75", "0.01", "40").unwrap();
    let find = |search: Search| Context::new().find(&search, &Control::new());
    let minibrot = find(Search::new(&location)).unwrap().unwrap();
    assert_eq!(minibrot.period(), 3);
    assert!(minibrot.location().re().starts_with("-1.7548776662"));
    assert!((minibrot.size().parse::<f64>().unwrap() - 0.019).abs() < 0.001);
    assert!(find(Search::new(&location).near(0.0, 50.0)).unwrap().is_none());
    let refused = find(Search::new(&location).with_fraction(f64::NAN));
    assert!(matches!(refused, Err(Cause::Render(RenderError::FractionOutOfRange))));
}

#[test]
fn a_call_shows_its_progress_and_can_be_cancelled() {
    let inside = Location::new("-0.1", "0", "100").unwrap().with_iterations(100);
    let request = Request::new(&inside, 10_000, 10_000).with_engine(Engine::Mpfr).with_samples(256);
    let control = Control::new();
    std::thread::scope(|scope| {
        let call = scope.spawn(|| Context::new().render(&request, &control));
        while control.progress().stage.is_empty() && !call.is_finished() {
            std::thread::sleep(Duration::from_millis(1));
        }
        control.cancel();
        assert!(matches!(call.join().unwrap(), Err(Cause::Cancelled)));
    });
}

#[test]
fn a_fallback_is_not_silent() {
    let taken = tempfile::NamedTempFile::new().unwrap();
    let context = Context::new().with_cache(taken.path(), 1 << 30);
    let control = Control::new();
    let deep = Location::open("tests/fixtures/minibrot-1e533.toml").unwrap();
    context.render(&Request::new(&deep, 4, 4).with_device(Device::Cpu), &control).unwrap();
    assert!(control.take_notices().iter().any(|notice| notice.contains("not cached")));
}

#[test]
fn errors_give_their_cause_and_name_no_flag() {
    let render = |request: Request| Context::new().render(&request, &Control::new()).unwrap_err();
    let small = || Request::new(&valley(), 4, 4);
    let causes = [
        render(small().with_samples(0)),
        render(small().with_crop(3, 3, 2, 2)),
        render(Request::new(&valley(), 100_000, 100_000)),
        render(small().with_engine(Engine::Mpfr).with_device(Device::Gpu)),
        render(small().with_engine(Engine::Single)),
    ];
    assert!(matches!(
        causes,
        [
            Cause::Export(ExportError::Samples { .. }),
            Cause::Export(ExportError::CropOutsideFrame { .. }),
            Cause::Render(RenderError::ImageTooLarge { .. }),
            Cause::Render(RenderError::NeedsCpu { .. }),
            Cause::Engine(_),
        ]
    ));
    assert!(causes.iter().all(|cause| cause.is_bad_input() && !cause.to_string().contains("--")));
}
