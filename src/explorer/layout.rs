//! Where the bars, the open panels and the picture lie in the window.
//!
//! The frame that is computed is as wide as the window, and is centred on what the panels leave of
//! it. So opening a panel computes nothing again and changes no colour.

use super::keys::Dock;
use super::navigation::Place;
use super::settings::{PanelSettings, Settings};
use crate::view::Size;
use egui::{Pos2, Rect, Vec2, vec2};

/// The height of a bar, in points.
const BAR: f32 = 30.0;
/// The smallest window that has room for the bars and a panel, in points.
const MIN_WINDOW: Vec2 = vec2(640.0, 440.0);
const MAX_PANEL_SHARE: f32 = 0.56;
/// Two panels must leave the picture this wide, in points.
const MIN_PICTURE_WIDTH: f32 = 280.0;

/// Rectangles are in points.
#[derive(Clone, Copy, Debug)]
pub struct WindowLayout {
    pub menu: Rect,
    pub status: Rect,
    /// The docks, each of which has no width while it is empty.
    pub lists: Rect,
    pub controls: Rect,
    /// The part of the frame that is seen.
    pub picture: Rect,
    /// The frame's size, in pixels.
    pub size: Size,
    /// The frame's top left corner, in the window's pixels.
    pub origin: Vec2,
    pixels_per_point: f32,
}

impl Default for WindowLayout {
    fn default() -> Self {
        Self::new(
            Rect::from_min_size(Pos2::ZERO, Vec2::ONE),
            1.0,
            false,
            PanelSettings::default(),
            &[],
        )
    }
}

impl WindowLayout {
    pub fn new(
        window: Rect,
        scale: f32,
        has_bars: bool,
        panels: PanelSettings,
        docks: &[Dock],
    ) -> Self {
        let in_whole_pixels = |points: f32| (points * scale).round() / scale;
        let bar = if has_bars { in_whole_pixels(BAR.min(window.height() / 4.0)) } else { 0.0 };
        let (menu, rest) = window.split_top_bottom_at_y(window.top() + bar);
        let (room, status) = rest.split_top_bottom_at_y(window.bottom() - bar);
        let widest = match docks {
            [_, _] => (window.width() - MIN_PICTURE_WIDTH) / 2.0,
            _ => MAX_PANEL_SHARE * window.width(),
        };
        let width = in_whole_pixels((panels.width as f32).min(widest));
        let mut sides = [Dock::Lists, Dock::Controls];
        if panels.on_left {
            sides.reverse();
        }
        let [left, right] = sides.map(|dock| if docks.contains(&dock) { width } else { 0.0 });
        let (left, rest) = room.split_left_right_at_x(room.left() + left);
        let (picture, right) = rest.split_left_right_at_x(room.right() - right);
        let (lists, controls) = if panels.on_left { (right, left) } else { (left, right) };
        let pixels = (room.size() * scale).round().clamp(Vec2::ONE, Vec2::splat(1e5));
        let size = Size { width: pixels.x as u32, height: pixels.y as u32 };
        let origin = (picture.center().to_vec2() * scale - pixels / 2.0).round();
        Self { menu, status, lists, controls, picture, size, origin, pixels_per_point: scale }
    }

    pub fn dock(&self, dock: Dock) -> Rect {
        if dock == Dock::Lists { self.lists } else { self.controls }
    }

    pub fn place(&self, position: Pos2) -> Place {
        let pixel = position.to_vec2() * self.pixels_per_point - self.origin;
        Place::of_pixel([pixel.x, pixel.y].map(f64::from), self.size)
    }

    pub fn position(&self, place: Place) -> Pos2 {
        let pixel = Vec2::from(place.to_pixel(self.size).map(|at| at as f32));
        ((pixel + self.origin) / self.pixels_per_point).to_pos2()
    }

    /// How far the picture is seen to either side, in half-heights.
    pub fn reach(&self) -> f64 {
        f64::from(self.picture.width() * self.pixels_per_point) / f64::from(self.size.height)
    }
}

pub fn has_room_for_two_panels(window: Rect) -> bool {
    window.width() >= 2.0 * *Settings::PANEL_WIDTHS.start() as f32 + MIN_PICTURE_WIDTH
}

/// The most pixels to a point at which the bars and a panel still fit a window of so many pixels.
/// It changes in steps, since each new scale draws the fonts again.
pub fn max_scale(pixels: Vec2) -> f32 {
    ((4.0 * (pixels / MIN_WINDOW).min_elem()).floor() / 4.0).max(1.0)
}
