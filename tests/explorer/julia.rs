//! The Julia inset, and the way into a Julia set and back.

use crate::driver::{Acting, Driver};
use crate::{NONE, at, hardware};
use egui::{Key, Modifiers};
use hadal::unsupported::explorer::Session;
use hadal::unsupported::formats::Location;
use hadal::unsupported::render::Choices;
use hadal::unsupported::view::{Centre, Size, View};

const SIZE: Size = Size { width: 400, height: 300 };

fn c_at_cursor(session: &Session) -> Centre {
    let focus = session.focus();
    session.view().moved(session.view().offset(focus.right, focus.up)).centre
}

fn shown(session: &Session) -> Option<&View> {
    session.julia().shown().map(|shown| &shown.view)
}

#[test]
fn the_inset_follows_the_cursor_and_is_what_is_entered() {
    let start = Location { iterations: Some(9000), ..at("0", "1", "1e1000") };
    let mut driver = Driver::new(hardware(), start.clone(), Choices::default(), SIZE);
    driver.press(NONE, Key::L);
    for cursor in [[120.0, 200.0], [230.0, 170.0]] {
        driver.point_at(cursor);
        driver.until("the inset", |session| {
            shown(session).is_some_and(|view| view.julia == Some(c_at_cursor(session)))
        });
    }
    let inset = shown(driver.session()).unwrap().clone();
    assert!((inset.zoom.to_float_exp().log10() - 500.0).abs() < 1.0);
    assert!(inset.julia.as_ref().unwrap().re.places() > 1000);

    driver.press(Modifiers::SHIFT, Key::L);
    assert_eq!(*driver.session().view(), inset);
    driver.wheel(2.0);
    driver.settle();
    assert!(shown(driver.session()).is_none());
    assert_eq!(driver.session().view().julia, inset.julia);
    driver.press(NONE, Key::M);
    driver.until("the refusal", |session| {
        session.notices().current().iter().any(|it| it.text.contains("this is a Julia set"))
    });
    driver.press(NONE, Key::Home);
    assert_eq!(*driver.session().view(), View::whole_julia_set(inset.julia.unwrap()));
    driver.press(Modifiers::SHIFT, Key::L);
    assert_eq!(*driver.session().view(), start.view);
}

#[test]
fn a_julia_set_that_was_opened_leads_back_to_its_c() {
    let c = at("-0.8", "0.156", "1").view.centre;
    let start = View::whole_julia_set(c.clone()).into();
    let mut driver = Driver::new(hardware(), start, Choices::default(), SIZE);
    driver.press(Modifiers::SHIFT, Key::L);
    assert_eq!((&driver.session().view().centre, &driver.session().view().julia), (&c, &None));
}
