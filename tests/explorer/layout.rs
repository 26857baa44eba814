//! Windows of any size and scale.

use crate::driver::Acting;
use crate::driver::Driver;
use crate::harness::Window;
use crate::{at, hardware};
use egui::accesskit::Role;
use egui::{Rect, pos2};
use egui_kittest::kittest::Queryable;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::keys::{Command, Panel, menu_items};
use hadal::unsupported::explorer::navigation::Place;
use hadal::unsupported::formats::Location;
use hadal::unsupported::render::Choices;
use hadal::unsupported::view::Size;
use tempfile::tempdir;

#[test]
fn the_middle_of_the_view_is_in_the_middle_of_what_the_panels_leave() {
    let sizes = [(800, 600, 1.0), (1920, 1080, 1.5), (3840, 2160, 3.0)];
    let mut driver = Driver::new(hardware(), at("9", "9", "1"), Choices::default(), crate::SMALL);
    for ((width, height, scale), on_left) in sizes.into_iter().zip([false, true, false]) {
        driver.size = Size { width, height };
        driver.pixels_per_point = scale;
        driver.apply(Action::OpenPanel(Panel::Colour));
        driver.apply(Action::OpenPanel(Panel::History));
        driver.change_settings(|settings| settings.panels.on_left = on_left);
        (0..2).for_each(|_| driver.update());
        let layout = *driver.session().layout();
        assert!(layout.position(Place::default()).distance(layout.picture.center()) <= 1.0);
        let docks = [layout.lists, layout.controls].map(|dock| dock.width() > 0.0);
        assert_eq!(docks, [true, width > 800], "a narrow window keeps the later panel");
        assert!(layout.lists.intersect(layout.picture).width() <= 0.0);
        assert!(layout.controls.intersect(layout.picture).width() <= 0.0);
        assert_eq!(layout.lists.left() > layout.picture.left(), on_left);
        assert!(layout.picture.width() >= 440.0);
    }
}

#[test]
fn nothing_is_cut_off_at_the_side_of_a_small_window() {
    let home = tempdir().unwrap();
    let mut starved = Location { iterations: Some(1000), ..at("0", "1", "1e1000") };
    starved.view.rotation = 123.0;
    starved.view.flip = true;
    let mut window = Window::open(home.path(), Some(starved));
    window.expect("ran out of iterations");
    for size in [[640.0, 440.0], [800.0, 600.0], [960.0, 540.0]] {
        window.0.set_size(size.into());
        for command in menu_items() {
            let Command::Toggle(panel) = command.command else { continue };
            window.apply(Action::OpenPanel(panel));
            window.0.run_steps(3);
            let whole = Rect::from_min_size(pos2(0.0, 0.0), size.into());
            let is_seen = |role| egui::accessibility::is_input(role) || role == Role::Label;
            for node in window.0.query_all_by(|node| is_seen(node.role())) {
                assert!(node.rect().right() <= whole.right(), "{panel:?} in {size:?}: {node:?}");
            }
        }
        window.expect("ran out of iterations");
        assert!(window.shows("Zoom 1.00e1000, 123°"));
    }
}
