//! Background work gives way to the window's. The tests supply the clock.

use crate::scene::{Scene, VALLEY};
use crate::subject::Subject;
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::EngineKind;
use hadal::unsupported::error::Error;
use hadal::unsupported::priority::{Priorities, Priority};
use hadal::unsupported::render::{Hardware, Renderer};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// A moment that is the window's under either of its priorities.
const WINDOWS_TURN: Duration = Duration::from_millis(200);

fn scene() -> Scene {
    Scene::new(VALLEY, "1e2", 1000)
}

fn renderer_under(priorities: &Arc<Priorities>) -> Renderer {
    let mut hardware = Hardware::default();
    hardware.priorities = priorities.clone();
    let subject = Subject::cpu(EngineKind::Mpfr);
    subject.renderer_for(&scene().request(subject.choices()), &hardware)
}

#[test]
fn background_work_has_a_share_of_the_time_beside_the_window() {
    let ticks = AtomicU64::new(0);
    let priorities = Arc::new(Priorities::with_clock(move || {
        Duration::from_millis(ticks.fetch_add(1, Relaxed))
    }));
    let share = || (0..3200).filter(|_| !priorities.background_must_wait()).count();
    assert_eq!(share(), 3200);
    let _refinement = priorities.start(Priority::Refinement);
    assert_eq!(share(), 3200 / 4);
    let _draft = priorities.start(Priority::Draft);
    assert_eq!(share(), 3200 / 16);
}

#[test]
fn background_work_pauses_and_leaves_the_window_its_threads() {
    // The turn passes to the window once the job is well under way on all of its threads.
    let (asked, was_asked) = mpsc::channel();
    let readings = AtomicU64::new(0);
    let priorities = Arc::new(Priorities::with_clock(move || {
        if readings.fetch_add(1, Relaxed) < 8 {
            return Duration::ZERO;
        }
        _ = asked.send(());
        WINDOWS_TURN
    }));
    let renderer = renderer_under(&priorities);
    let points = scene().points(&renderer);
    let background = Control::default();
    let _window = priorities.start(Priority::Draft);
    std::thread::scope(|scope| {
        let job = scope.spawn(|| renderer.sample(&points, &background));
        while was_asked.try_recv().is_err() {
            assert!(!job.is_finished(), "the background job did not pause");
            std::thread::yield_now();
        }
        let draft = renderer.sample(&points, &Control::new(Priority::Draft));
        background.cancel();
        scene().assert_matches(&draft.unwrap());
        assert!(matches!(job.join().unwrap(), Err(Error::Cancelled)));
    });
}
