//! Keys on any layout, the menus, the focus and the labels.

use crate::driver::Acting;
use crate::harness::Window;
use crate::{CTRL, NONE, at, lopsided, open};
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::keys::{Command, Keymap, MENUS, Panel, menu_items, spell};
use tempfile::tempdir;

#[test]
fn every_key_reaches_its_own_command_and_is_in_the_manual() {
    for keymap in [false, true].map(Keymap::usual) {
        for &(keys, action) in keymap.bindings() {
            assert_eq!(keymap.command_of(keys.logical_key, None, keys.modifiers), Some(action));
        }
    }
    let manual = include_str!("../../docs/manual/explorer.md");
    let cells = manual.lines().filter_map(|line| line.split('|').nth(1));
    let listed: Vec<_> = cells.flat_map(|cell| cell.split('·')).map(str::trim).collect();
    for &(keys, _) in Keymap::usual(false).bindings() {
        let name = spell(keys).replace("Cmd", "Ctrl");
        let (held, key) = name.split_at(name.rfind('+').map_or(0, |plus| plus + 1));
        let family = match key {
            "Left" | "Right" | "Up" | "Down" => format!("{held}arrows"),
            _ if matches!(key.parse(), Ok(1..=9)) => format!("{held}1…9"),
            _ => name.clone(),
        };
        assert!(listed.contains(&family.as_str()), "the manual lacks {name}");
    }
}

#[test]
fn german_french_and_mac_keyboards_reach_their_commands() {
    let shift = Modifiers::SHIFT;
    let cmd = Modifiers::MAC_CMD | CTRL;
    for (is_mac, held, typed, position, action) in [
        // German: + and − have keys of their own, Z and Y change places, and [ needs AltGr.
        (false, NONE, Key::Plus, Key::CloseBracket, Command::ZoomIn),
        (false, NONE, Key::Minus, Key::Slash, Command::ZoomOut),
        (false, CTRL, Key::Z, Key::Y, Command::Undo),
        (false, NONE, Key::OpenBracket, Key::Num8, Command::PreviousBookmark),
        (false, shift, Key::Equals, Key::Num0, Command::ZoomIn),
        // French: the digits and the full stop need Shift, and − shares the key of 6.
        (false, shift, Key::Num6, Key::Num6, Command::Recall(6)),
        (false, NONE, Key::Minus, Key::Num6, Command::ZoomOut),
        (false, CTRL, Key::Minus, Key::Num6, Command::Store(6)),
        (false, NONE, Key::Quote, Key::Num4, Command::Recall(4)),
        (false, shift, Key::Period, Key::Comma, Command::MoreDensity),
        (true, Modifiers::ALT, Key::OpenBracket, Key::Num5, Command::PreviousBookmark),
        (true, cmd, Key::W, Key::W, Command::Quit),
        (true, cmd, Key::M, Key::M, Command::Minimise),
        (true, cmd | shift, Key::Z, Key::Z, Command::Redo),
        (true, cmd, Key::Comma, Key::Comma, Command::Toggle(Panel::Settings)),
        (true, cmd | Modifiers::CTRL, Key::F, Key::F, Command::FullScreen),
    ] {
        assert_eq!(Keymap::usual(is_mac).command_of(typed, Some(position), held), Some(action));
    }
}

#[test]
fn a_held_key_repeats_although_it_is_released_under_another_name() {
    let mut driver = open(at("0", "1", "1"));
    let plus = |key, pressed, modifiers| Event::Key {
        key,
        physical_key: Some(Key::Num1),
        pressed,
        repeat: false,
        modifiers,
    };
    // On a Swiss keyboard + is Shift+1, and Shift may be let go first.
    let held = plus(Key::Plus, true, Modifiers::SHIFT);
    let stroke = [held.clone(), held, plus(Key::Num1, true, NONE), plus(Key::Num1, false, NONE)];
    for event in [stroke.clone(), stroke].concat() {
        driver.input.events.push(event);
        driver.update();
    }
    assert!((driver.session().view().zoom.to_float_exp().log2() - 6.0).abs() < 1e-9);
}

#[test]
fn the_menus_and_the_command_list_reach_every_command_by_keyboard() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(NONE, Key::F9);
    for menu in &*MENUS {
        for group in &menu.groups {
            if let Some(title) = group.submenu {
                assert_eq!(window.focused().as_deref(), Some(title));
                window.press(NONE, Key::ArrowRight);
            }
            for item in &group.items {
                assert_eq!(window.focused().as_ref(), Some(&item.name));
                window.press(NONE, Key::ArrowDown);
            }
            if group.submenu.is_some() {
                window.press(NONE, Key::ArrowLeft);
                window.press(NONE, Key::ArrowDown);
            }
        }
        window.press(NONE, Key::ArrowRight);
    }
    let [right, up] = [Key::ArrowRight, Key::ArrowUp];
    for key in [right, up, up, right, up, Key::Enter] {
        window.press(NONE, key);
    }
    assert!(window.session().view().flip && !window.shows("Turn upright"));
    window.press(CTRL, Key::K);
    assert!(menu_items().all(|command| window.shows(&command.name)));
    window.enter("BOOK import");
    assert_eq!(window.session().panel(), Some(Panel::ImportBookmarks));
}

#[test]
fn every_control_of_every_panel_has_a_label_and_a_tooltip_and_is_reached_by_tab() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at("-1.7548", "0", "20")));
    window.press(CTRL, Key::Num1);
    window.press(NONE, Key::M);
    window.expect("Minibrot found");
    let toggled = menu_items().filter_map(|command| match command.command {
        Command::Toggle(panel) => Some(panel),
        _ => None,
    });
    for panel in [Panel::Minibrot, Panel::OpenColours].into_iter().chain(toggled) {
        while window.session().panel().is_some() {
            window.apply(Action::ClosePanel);
        }
        window.apply(Action::OpenPanel(panel));
        window.0.run_steps(4);
        assert_has_tooltips(&window);
        let is_control = |role| egui::accessibility::is_input(role);
        let everywhere = window.0.query_all_by(|node| is_control(node.role()));
        for node in everywhere.map(|node| node.accesskit_node()) {
            assert!(
                node.label().is_some_and(|label| !label.is_empty()),
                "{panel:?}: {:?}",
                node.data()
            );
        }
        // The arrows walk a list's rows, and Esc closes the panel.
        let pane = window.0.get_by(|node| matches!(node.role(), Role::Pane | Role::Dialog));
        let controls = pane.query_all_by(|node| {
            is_control(node.role()) && !node.is_disabled() && node.role() != Role::ListBoxOption
        });
        let mut unreached: Vec<_> =
            controls.map(|it| it.accesskit_node().label().unwrap()).collect();
        unreached.retain(|label| label != "Close");
        for _ in 0..2 * unreached.len() + 2 {
            window.0.key_press(Key::Tab);
            window.0.step();
            unreached.retain(|label| Some(label) != window.focused().as_ref());
        }
        assert!(unreached.is_empty(), "{panel:?}: {unreached:?}");
    }
    window.apply(Action::OpenPanel(Panel::Colour));
    window.0.run_steps(4);
    for tab in ["Layers", "Palette", "Light", "More", "Library"] {
        window.click(tab);
        assert_has_tooltips(&window);
    }
}

/// A tooltip is also its control's description. A slider's number shares the slider's.
#[track_caller]
fn assert_has_tooltips(window: &Window) {
    let controls = window.0.query_all_by(|node| egui::accessibility::is_input(node.role()));
    let controls = controls.map(|it| it.accesskit_node()).map(|it| (it.label(), it.description()));
    let (with, mut without): (Vec<_>, Vec<_>) = controls.partition(|(_, tip)| tip.is_some());
    without.retain(|(label, _)| with.iter().all(|(other, _)| other != label));
    without.retain(|(label, _)| MENUS.iter().all(|menu| label.as_deref() != Some(menu.title)));
    assert!(without.is_empty(), "{:?}: {without:?}", window.session().panel());
}

#[test]
fn the_fonts_have_every_sign_that_the_panels_use() {
    let home = tempdir().unwrap();
    let window = Window::open(home.path(), Some(lopsided()));
    let keys = Keymap::usual(true).bindings().iter().map(|it| spell(it.0)).collect::<String>();
    // The first is on the colour picker's button.
    let signs = format!("📋✨🌿🔖🕘🎨💾🎬📷🔍×·…°“”−{keys}");
    let font = egui::FontId::proportional(14.0);
    for sign in signs.chars() {
        assert!(window.0.ctx.fonts_mut(|fonts| fonts.has_glyph(&font, sign)), "{sign}");
    }
}
