//! Where the bars, the open panel and the picture lie in the window.
//!
//! The frame that is computed is as wide as the window, and is centred on what a panel leaves of
//! it. So opening a panel computes nothing again and changes no colour.

use super::navigation::Place;
use super::settings::PanelSettings;
use crate::view::Size;
use egui::{Pos2, Rect, Vec2, vec2};

/// The height of a bar, in points.
const BAR: f32 = 30.0;
/// The smallest window that has room for the bars and a panel, in points.
const MIN_WINDOW: Vec2 = vec2(640.0, 440.0);
const MAX_PANEL_SHARE: f32 = 0.56;

/// Rectangles are in points.
#[derive(Clone, Copy, Debug)]
pub struct WindowLayout {
    pub menu: Rect,
    pub status: Rect,
    pub panel: Rect,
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
        Self::new(Rect::from_min_size(Pos2::ZERO, Vec2::ONE), 1.0, false, None)
    }
}

impl WindowLayout {
    pub fn new(window: Rect, scale: f32, has_bars: bool, panel: Option<PanelSettings>) -> Self {
        let in_whole_pixels = |points: f32| (points * scale).round() / scale;
        let bar = if has_bars { in_whole_pixels(BAR.min(window.height() / 4.0)) } else { 0.0 };
        let (menu, rest) = window.split_top_bottom_at_y(window.top() + bar);
        let (room, status) = rest.split_top_bottom_at_y(window.bottom() - bar);
        let width = panel.map_or(0.0, |panel| panel.width as f32);
        let width = in_whole_pixels(width.min(MAX_PANEL_SHARE * window.width()));
        let (panel, picture) = if panel.is_some_and(|panel| panel.on_left) {
            room.split_left_right_at_x(room.left() + width)
        } else {
            let (picture, panel) = room.split_left_right_at_x(room.right() - width);
            (panel, picture)
        };
        let pixels = (room.size() * scale).round().clamp(Vec2::ONE, Vec2::splat(1e5));
        let size = Size { width: pixels.x as u32, height: pixels.y as u32 };
        let origin = (picture.center().to_vec2() * scale - pixels / 2.0).round();
        Self { menu, status, panel, picture, size, origin, pixels_per_point: scale }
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

/// The most pixels to a point at which the bars and a panel still fit a window of so many pixels.
/// It changes in steps, since each new scale draws the fonts again.
pub fn max_scale(pixels: Vec2) -> f32 {
    ((4.0 * (pixels / MIN_WINDOW).min_elem()).floor() / 4.0).max(1.0)
}
