//! Orbits that are kept, and what they give to later ones.

use crate::common::names_in;
use crate::{frame, location, morphed, seeded};
use hadal::unsupported::control::Control;
use hadal::unsupported::error::{Error, Result};
use hadal::unsupported::numeric::FloatExp;
use hadal::unsupported::orbit::{Milestone, Orbit, OrbitCache, Reuse, Span};
use hadal::unsupported::view::View;
use proptest::prelude::*;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

const SPAN: Span = Span::UpTo(1_000_000);

fn empty_cache() -> (TempDir, OrbitCache) {
    let folder = tempfile::tempdir().unwrap();
    let cache = OrbitCache::new(folder.path().join("orbits"), 1 << 30);
    (folder, cache)
}

fn files_of(cache: &OrbitCache) -> Vec<PathBuf> {
    names_in(cache.folder()).iter().map(|name| cache.folder().join(name)).collect()
}

fn followed(
    view: &View,
    span: Span,
    milestone: Option<Milestone<'_>>,
    reuse: Reuse<'_>,
    control: &Control,
) -> Result<Orbit> {
    let pitch = frame(view.clone(), 1920, 1080).pitch();
    Orbit::watched(&view.centre, pitch, span, milestone, reuse, control)
}

/// Checks that the orbit is, bit for bit, the one that no cache gives, and returns the notices.
#[track_caller]
fn assert_same(view: &View, span: Span, reuse: Reuse<'_>, is_cached: bool) -> Vec<String> {
    let control = Control::default();
    let [warm, cold] =
        [reuse, Reuse::default()].map(|reuse| followed(view, span, None, reuse, &control).unwrap());
    let table = |orbit: &Orbit| bytemuck::cast_slice::<_, u8>(&orbit.bla_table).to_vec();
    assert!(warm.steps() == cold.steps() && table(&warm) == table(&cold), "{view:?}");
    assert_eq!((warm.ending, warm.finest_pitch()), (cold.ending, cold.finest_pitch()));
    assert_eq!((warm.is_cached, cold.is_cached), (is_cached, false));
    control.take_notices()
}

fn with(cache: &OrbitCache) -> Reuse<'_> {
    Reuse { cache: Some(cache), ..Reuse::default() }
}

fn deep_view() -> View {
    location("tests/fixtures/minibrot-1e533.toml").view
}

fn zoomed(view: &View, log2_factor: f64) -> View {
    view.with_zoom(view.zoom.to_float_exp() * FloatExp::from_log2(log2_factor))
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn nearby_shallower_and_deeper_views_get_the_very_orbit_that_they_would_compute(
        hops in prop::collection::vec((0.3..0.9, -0.9..0.9, 0.5..0.7), 4),
        moves in prop::collection::vec((-2.0..2.0, -2.0..2.0, -150.0..0.0), 3),
    ) {
        let (_folder, cache) = empty_cache();
        let (first, _) = morphed(250, &hops);
        assert_same(&first, SPAN, with(&cache), false);
        assert_same(&first, SPAN, with(&cache), true);
        for (right, up, log2_factor) in moves {
            let moved = first.moved(first.offset(right, up));
            assert_same(&moved, SPAN, with(&cache), true);
            assert_same(&zoomed(&moved, log2_factor), SPAN, with(&cache), true);
        }
        assert_same(&zoomed(&first, 40.0), SPAN, with(&cache), true);

        let earlier = followed(&first, SPAN, None, Reuse::default(), &Control::default()).unwrap();
        let reuse = Reuse { earlier: Some(&earlier), ..Reuse::default() };
        assert_same(&zoomed(&first.moved(first.offset(0.5, 0.1)), 5.0), SPAN, reuse, false);
    }
}

#[test]
fn views_that_an_orbit_is_not_accurate_for_do_not_use_it() {
    let (_folder, cache) = empty_cache();
    let view = deep_view();
    assert_same(&view, SPAN, with(&cache), false);
    assert_same(&view.moved(view.offset(1e4, 0.0)), SPAN, with(&cache), false);
    assert_same(&zoomed(&view, 100.0), SPAN, with(&cache), false);
}

#[test]
fn one_entry_serves_lower_and_higher_limits() {
    let (_folder, cache) = empty_cache();
    let view = View::new("0", "1", "1e4000").unwrap();
    assert_same(&view, Span::UpTo(6000), with(&cache), false);
    for span in [Span::UpTo(3000), Span::UpTo(9000), Span::Open, Span::UpTo(2000)] {
        assert_same(&view, span, with(&cache), true);
    }
    assert_eq!(files_of(&cache).len(), 1);
}

#[test]
fn a_cancelled_orbit_goes_on_for_its_own_view_and_for_a_nearby_one() {
    let deep = View::new("0", "1", "1e5000");
    let cusp = View::new("0.2500000001", "0", "1e32");
    let deep = deep.unwrap();
    let cusp = cusp.unwrap();
    let nearby = deep.moved(deep.offset(0.7, -0.2));
    // The last is cancelled on its branch, and the others on their trunk.
    for (view, step, next) in
        [(&deep, 5000, &deep), (&deep, 5000, &nearby), (&cusp, 200_000, &cusp)]
    {
        let (_folder, cache) = empty_cache();
        let control = Control::default();
        let cancel = || control.cancel();
        let milestone = Some(Milestone { step, reached: &cancel });
        let stopped = followed(view, SPAN, milestone, with(&cache), &control);
        assert!(matches!(stopped, Err(Error::Cancelled)));
        assert_same(next, SPAN, with(&cache), true);
    }
}

#[test]
fn any_damage_is_noticed_and_the_entry_is_replaced() {
    let (_folder, cache) = empty_cache();
    let view = deep_view();
    assert_same(&view, SPAN, with(&cache), false);
    let [file] = &files_of(&cache)[..] else { panic!("not one file") };
    let whole = std::fs::read(file).unwrap();
    let flipped = |at: usize| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x10;
        bytes
    };
    let places = (0..24).chain((1..=20).map(|part| whole.len() * part / 20 - 1));
    let cut = [0, 5, 30, whole.len() / 2, whole.len() - 1].map(|length| whole[..length].to_vec());
    for damaged in places.map(flipped).chain(cut) {
        std::fs::write(file, damaged).unwrap();
        let notices = assert_same(&view, SPAN, with(&cache), false);
        assert!(matches!(&notices[..], [one] if one.contains("cached orbit")), "{notices:?}");
    }
    assert_eq!(assert_same(&view, SPAN, with(&cache), true), [""; 0]);
}

#[test]
fn a_cache_that_cannot_be_written_costs_a_notice() {
    let (_folder, cache) = empty_cache();
    std::fs::write(cache.folder(), "a file is in the way").unwrap();
    let notices = assert_same(&deep_view(), SPAN, with(&cache), false);
    assert!(matches!(&notices[..], [one] if one.contains("not cached")), "{notices:?}");
}

#[test]
fn the_entry_that_was_used_longest_ago_makes_room() {
    let views = [1e5, 2e5, 3e5].map(|right| deep_view().moved(deep_view().offset(right, 0.0)));
    let (_folder, roomy) = empty_cache();
    let age = |file: &Path, hours: u64| {
        let time = SystemTime::now() - Duration::from_secs(3600 * hours);
        std::fs::File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
    };
    assert_same(&views[0], SPAN, with(&roomy), false);
    let [first] = &files_of(&roomy)[..] else { panic!("not one file") };
    let max_bytes = first.metadata().unwrap().len() * 5 / 2;
    let cache = OrbitCache::new(roomy.folder().into(), max_bytes);
    assert_same(&views[1], SPAN, with(&cache), false);
    files_of(&cache).iter().for_each(|file| age(file, if file == first { 2 } else { 1 }));

    assert_same(&views[0], SPAN, with(&cache), true);
    assert_same(&views[2], SPAN, with(&cache), false);
    let bytes: u64 = files_of(&cache).iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!(bytes <= max_bytes);
    for (view, is_kept) in [(0, true), (2, true), (1, false)] {
        assert_same(&views[view], SPAN, with(&cache), is_kept);
    }

    let files = files_of(&cache);
    let tiny = OrbitCache::new(cache.folder().into(), 100);
    assert_same(&zoomed(&views[0], 200.0), SPAN, with(&tiny), false);
    assert_eq!(files_of(&cache), files, "an orbit too large to keep drives out nothing");
}

/// Fails when orbits change without a new version of the format.
#[test]
fn an_entry_of_version_1_still_gives_the_orbit_that_would_be_computed() {
    let (_folder, cache) = empty_cache();
    let fixtures = Path::new("tests/fixtures/orbits");
    std::fs::create_dir(cache.folder()).unwrap();
    for name in names_in(fixtures) {
        std::fs::copy(fixtures.join(&name), cache.folder().join(&name)).unwrap();
    }
    let view = deep_view();
    assert_same(&view, SPAN, with(&cache), true);
    assert_same(&zoomed(&view, -600.0), SPAN, with(&cache), true);
}
