//! The track's lanes, which share one axis of time: the ruler, the depth, the looks and the sound.

use super::clock;
use crate::explorer::studio::state::State;
use crate::explorer::theme;
use crate::explorer::wording::magnitude;
use crate::export::video::Zoom;
use crate::numeric::FloatExp;
use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, emath, pos2, vec2};
use std::ops::Range;

/// In points.
const NAMES_WIDTH: f32 = 52.0;
const RULER_HEIGHT: f32 = 18.0;
const LOOK_HEIGHT: f32 = 18.0;
const GAP: f32 = 3.0;
/// The depth's curve keeps this far inside its lane, so that the waypoints on it fit.
const INSET: f32 = 9.0;
const MIN_TICK_SPACING: f64 = 70.0;
const TICK_SECONDS: [f64; 12] =
    [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 300.0, 1800.0];

const LANE: Color32 = Color32::from_rgb(19, 25, 36);
const LINE: Color32 = Color32::from_rgb(34, 43, 58);
const QUIET: Color32 = Color32::from_rgb(150, 162, 180);
const SPEED: Color32 = Color32::from_rgb(45, 52, 88);
const SPEED_TEXT: Color32 = Color32::from_rgb(146, 156, 222);
const WAVE: Color32 = Color32::from_rgb(78, 150, 128);
/// A video's looks are told apart by these.
const LOOK_TINTS: [Color32; 4] = [
    Color32::from_rgb(34, 72, 96),
    Color32::from_rgb(112, 76, 40),
    Color32::from_rgb(88, 52, 100),
    Color32::from_rgb(48, 90, 58),
];

/// Where the lanes lie, and where times and depths lie in them.
pub struct Lanes {
    /// All of them, without their names.
    pub whole: Rect,
    ruler: Rect,
    depth: Rect,
    look: Rect,
    sound: Rect,
    span: Range<f64>,
    /// log₂ of the zooms at the top and the bottom of the depth's lane.
    depths: Range<f64>,
}

impl Lanes {
    pub fn new(room: Rect, state: &State) -> Self {
        let whole = room.with_min_x(room.left() + NAMES_WIDTH).with_min_y(room.top() - 6.0);
        let (ruler, rest) = whole.split_top_bottom_at_y(whole.top() + RULER_HEIGHT);
        let (rest, sound) = rest.split_top_bottom_at_fraction(0.73);
        let (depth, look) = rest.split_top_bottom_at_y(rest.bottom() - LOOK_HEIGHT - GAP);
        let [look, sound] = [look, sound].map(|lane| lane.with_min_y(lane.top() + GAP));
        let shallowest =
            state.script.course().iter().map(|[_, depth]| *depth).fold(f64::MAX, f64::min);
        let deepest = Zoom::Location.depth(state.script.location());
        Self {
            whole,
            ruler,
            depth,
            look,
            sound,
            span: state.span(),
            depths: shallowest.min(deepest - 1.0)..deepest,
        }
    }

    pub fn x_of(&self, time: f64) -> f32 {
        emath::remap(time, self.span.start..=self.span.end, self.xs()) as f32
    }

    pub fn time_at(&self, x: f32) -> f64 {
        emath::remap(x.into(), self.xs(), self.span.start..=self.span.end)
    }

    pub fn y_of(&self, depth: f64) -> f32 {
        emath::remap(depth, self.depths.start..=self.depths.end, self.ys()) as f32
    }

    pub fn depth_at(&self, y: f32) -> f64 {
        emath::remap_clamp(y.into(), self.ys(), self.depths.start..=self.depths.end)
    }

    fn xs(&self) -> std::ops::RangeInclusive<f64> {
        (self.whole.left() + INSET).into()..=(self.whole.right() - INSET).into()
    }

    fn ys(&self) -> std::ops::RangeInclusive<f64> {
        (self.depth.top() + INSET).into()..=(self.depth.bottom() - INSET).into()
    }

    pub fn paint(&self, painter: &Painter, state: &State) {
        let names = [
            ("Depth", self.depth.center().y - 9.0, theme::ACCENT),
            ("Speed", self.depth.center().y + 9.0, SPEED_TEXT),
            ("Look", self.look.center().y, QUIET),
            ("Sound", self.sound.center().y, QUIET),
        ];
        for (name, y, colour) in names {
            text(
                painter,
                pos2(self.whole.left() - NAMES_WIDTH, y),
                Align2::LEFT_CENTER,
                name,
                colour,
            );
        }
        let painter = &painter.with_clip_rect(self.whole);
        for lane in [self.depth, self.look, self.sound] {
            painter.rect_filled(lane, 4, LANE);
        }
        self.paint_speed(painter, state);
        self.paint_ruler(painter);
        self.paint_depth(painter, state);
        self.paint_looks(painter, state);
        self.paint_sound(painter, state);
    }

    pub fn paint_playhead(&self, painter: &Painter, time: f64) {
        let x = self.x_of(time);
        painter.vline(x, self.whole.y_range(), (1.5, theme::TEXT));
        let tip = pos2(x, self.whole.top() + 7.0);
        let corners = vec![tip, tip + vec2(-5.0, -7.0), tip + vec2(5.0, -7.0)];
        painter.add(Shape::convex_polygon(corners, theme::TEXT, egui::Stroke::NONE));
    }

    /// The times of the columns that curves are drawn through, within the video.
    fn columns(&self, state: &State) -> impl Iterator<Item = f64> + Clone {
        let length = state.script.length();
        let xs = (self.whole.left() as i32..=self.whole.right() as i32 + 1).step_by(2);
        xs.map(move |x| self.time_at(x as f32).clamp(0.0, length))
    }

    fn paint_ruler(&self, painter: &Painter) {
        let shortest =
            MIN_TICK_SPACING * (self.span.end - self.span.start) / f64::from(self.whole.width());
        let step =
            TICK_SECONDS.into_iter().find(|step| *step >= shortest).unwrap_or(shortest.ceil());
        for tick in (self.span.start / step) as u32..=(self.span.end / step) as u32 {
            let time = f64::from(tick) * step;
            let x = self.x_of(time);
            painter.vline(x, self.ruler.top() + 4.0..=self.depth.bottom(), (1.0, LINE));
            if x < self.whole.right() - 40.0 {
                let label = clock(time, usize::from(step < 1.0));
                text(
                    painter,
                    pos2(x + 5.0, self.ruler.center().y),
                    Align2::LEFT_CENTER,
                    &label,
                    QUIET,
                );
            }
        }
    }

    fn paint_speed(&self, painter: &Painter, state: &State) {
        let speeds = state.script.course().array_windows().map(|&[[begins, from], [ends, to]]| {
            (begins.midpoint(ends), (to - from).abs() / (ends - begins).max(1e-9))
        });
        let fastest = speeds.clone().map(|(_, speed)| speed).fold(1e-9, f64::max);
        let edge = |(time, speed): (f64, f64)| {
            let height = (speed / fastest) as f32 * 0.6 * self.depth.height();
            (self.x_of(time), [self.depth.bottom() - height, self.depth.bottom()], SPEED)
        };
        painter.add(band(speeds.map(edge)));
    }

    fn paint_depth(&self, painter: &Painter, state: &State) {
        let script = &state.script;
        let point = |time: f64| pos2(self.x_of(time), self.y_of(script.depth_at(time)));
        for (depth, corner, inward) in [
            (self.depths.start, Align2::RIGHT_TOP, vec2(-6.0, 3.0)),
            (self.depths.end, Align2::LEFT_BOTTOM, vec2(6.0, -3.0)),
        ] {
            let zoom = magnitude(FloatExp::from_log2(depth));
            text(painter, corner.pos_in_rect(&self.depth) + inward, corner, &zoom, QUIET);
        }
        painter.line(self.columns(state).map(point).collect(), (2.0, theme::ACCENT));
        for time in script.landmark_times() {
            painter.circle(point(time), 3.5, theme::WARNING, (1.0, LANE));
        }
    }

    fn paint_looks(&self, painter: &Painter, state: &State) {
        let script = &state.script;
        let looks_at = |time: f64| script.dive().looks(script.frame_at(time));
        let tint = |look: usize| LOOK_TINTS[look % LOOK_TINTS.len()];
        let edge = |time: f64| {
            let (look, fade) = looks_at(time);
            let (next, share) = fade.unwrap_or((look, 0.0));
            (
                self.x_of(time),
                [self.look.top(), self.look.bottom()],
                tint(look).lerp_to_gamma(tint(next), share as f32),
            )
        };
        painter.add(band(self.columns(state).map(edge)));
        let looks = script.video().direction.timeline.looks();
        let columns =
            Vec::from_iter(self.columns(state).map(|time| (self.x_of(time), looks_at(time).0)));
        for run in columns.chunk_by(|one, next| one.1 == next.1) {
            let [(left, look), (right, _)] = [run[0], run[run.len() - 1]];
            let painter = painter.with_clip_rect(self.look.with_max_x(right));
            let name = looks[look].name().unwrap_or("The location's");
            text(
                &painter,
                pos2(left + 5.0, self.look.center().y),
                Align2::LEFT_CENTER,
                name,
                theme::TEXT,
            );
        }
    }

    fn paint_sound(&self, painter: &Painter, state: &State) {
        let Some(sound) = &state.sound else {
            let hint = if state.is_hearing() { "Listening…" } else { "Drop a sound here" };
            return text(painter, self.sound.center(), Align2::CENTER_CENTER, hint, QUIET);
        };
        let step = self.time_at(2.0) - self.time_at(0.0);
        let edge = |time: f64| {
            let reach = 0.5 + sound.peak(time..time + step) * (self.sound.height() / 2.0 - 5.0);
            let middle = self.sound.center().y + 2.0;
            (self.x_of(time), [middle - reach, middle + reach], WAVE)
        };
        painter.add(band(self.columns(state).map(edge)));
        for &beat in sound.beats.iter().filter(|beat| self.span.contains(*beat)) {
            painter.vline(self.x_of(beat), self.sound.top()..=self.sound.top() + 5.0, (1.0, QUIET));
        }
    }
}

fn text(painter: &Painter, at: Pos2, anchor: Align2, text: &str, colour: Color32) {
    painter.text(at, anchor, text, FontId::proportional(12.0), colour);
}

/// The area between upright `edges`, each with its x, its top and bottom, and its colour.
fn band(edges: impl Iterator<Item = (f32, [f32; 2], Color32)>) -> Mesh {
    let mut mesh = Mesh::default();
    for (number, (x, ends, colour)) in (0..).zip(edges) {
        ends.into_iter().for_each(|y| mesh.colored_vertex(pos2(x, y), colour));
        if number > 0 {
            mesh.add_triangle(2 * number - 2, 2 * number - 1, 2 * number);
            mesh.add_triangle(2 * number - 1, 2 * number, 2 * number + 1);
        }
    }
    mesh
}
