//! The track: scrubbing along its lanes, and the waypoints that are dragged on them.

use super::clock;
use super::lanes::Lanes;
use crate::explorer::panels::widgets;
use crate::explorer::studio::edit::{Edit, Page};
use crate::explorer::studio::state::State;
use crate::explorer::studio::values::Value;
use crate::explorer::theme;
use crate::export::video::Waypoint;
use egui::accesskit::Role;
use egui::{CursorIcon, Id, Pos2, Rect, Response, Sense, Shape, Ui, Vec2, pos2, vec2};

/// A drag snaps to what is within this many points.
const SNAP_REACH: f32 = 6.0;
/// Half the width of a waypoint.
const HANDLE: f32 = 7.0;
/// The wheel magnifies the track twice in this many points.
const WHEEL_DOUBLING: f32 = 120.0;

#[derive(Default)]
pub struct Track {
    /// Whether the drag of a waypoint changes its zoom and not its time. Its first direction decides.
    is_drag_upright: bool,
}

impl Track {
    pub fn show(&mut self, ui: &mut Ui, state: &State) -> Vec<Edit> {
        let lanes = Lanes::new(ui.max_rect(), state);
        lanes.paint(ui.painter(), state);
        let painter = ui.painter().with_clip_rect(lanes.whole);
        lanes.paint_playhead(&painter, state.transport.playhead());
        let mut edits = scrub(ui, &lanes, state);
        for (index, waypoint) in state.script.waypoints().iter().enumerate() {
            let centre =
                pos2(lanes.x_of(waypoint.time), lanes.y_of(state.script.depth_at(waypoint.time)));
            let rect = Rect::from_center_size(centre, Vec2::splat(2.0 * HANDLE + 2.0));
            if !lanes.whole.expand(HANDLE).intersects(rect) {
                continue;
            }
            let name = format!("Waypoint {}", index + 1);
            let handle =
                ui.interact(rect, Id::unique(("waypoint", index)), Sense::CLICK | Sense::DRAG);
            let about =
                format!("{name} at {}. Drag it along, or up and down", clock(waypoint.time, 2));
            let handle = widgets::as_button(handle, &name)
                .on_hover_cursor(CursorIcon::Grab)
                .on_hover_text(about);
            let is_chosen = state.waypoint() == Some(index);
            painter.add(diamond(centre, waypoint, is_chosen || handle.hovered()));
            if handle.clicked() || handle.drag_started() {
                edits.extend([Edit::Seek(waypoint.time), Edit::ShowPage(Page::Waypoint)]);
            }
            edits.extend(self.drag(&handle, index, &lanes, state));
        }
        edits
    }

    fn drag(
        &mut self,
        handle: &Response,
        index: usize,
        lanes: &Lanes,
        state: &State,
    ) -> Option<Edit> {
        let pointer = handle.interact_pointer_pos().filter(|_| handle.dragged())?;
        if handle.drag_started() {
            let moved = (pointer - handle.ctx.input(|input| input.pointer.press_origin())?).abs();
            self.is_drag_upright = moved.y > moved.x;
        }
        if self.is_drag_upright {
            let depth = snapped(pointer.y, &state.snap_depths(index), |depth| lanes.y_of(depth));
            let zoom = Some(state.zoom_of(depth.unwrap_or(lanes.depth_at(pointer.y))));
            return Some(Edit::Set(Value::Zoom, Waypoint { zoom, ..Waypoint::default() }.into()));
        }
        let time = snapped(pointer.x, &state.snap_times(Some(index)), |time| lanes.x_of(time));
        Some(Edit::MoveWaypoint(index, time.unwrap_or(lanes.time_at(pointer.x))))
    }
}

fn scrub(ui: &Ui, lanes: &Lanes, state: &State) -> Vec<Edit> {
    let track = ui.interact(lanes.whole, Id::unique("track"), Sense::CLICK | Sense::DRAG);
    track.widget_info(|| egui::WidgetInfo::labeled(Role::Slider, true, "Track"));
    let mut edits = Vec::new();
    if let Some(pointer) = track.interact_pointer_pos() {
        let time = snapped(pointer.x, &state.snap_times(None), |time| lanes.x_of(time));
        let span = state.span();
        let time = time.unwrap_or(lanes.time_at(pointer.x).clamp(span.start, span.end));
        edits.extend((time != state.transport.playhead()).then_some(Edit::Seek(time)));
    }
    edits.extend(track.double_clicked().then_some(Edit::AddWaypoint));
    if let Some(pointer) = track.hover_pos() {
        let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        let factor = pinch * (wheel.y / WHEEL_DOUBLING).exp2();
        edits.extend(
            (factor != 1.0).then(|| Edit::MagnifyTrack(factor.into(), lanes.time_at(pointer.x))),
        );
        edits.extend(
            (wheel.x != 0.0)
                .then(|| Edit::ScrollTrack(lanes.time_at(0.0) - lanes.time_at(wheel.x))),
        );
    }
    edits
}

/// The nearest of the `marks`, if that is near enough to the pointer's `place` along one axis.
fn snapped(place: f32, marks: &[f64], place_of: impl Fn(f64) -> f32) -> Option<f64> {
    let gaps = marks.iter().map(|&mark| (mark, (place_of(mark) - place).abs()));
    let near = gaps.filter(|(_, gap)| *gap <= SNAP_REACH);
    near.min_by(|one, other| one.1.total_cmp(&other.1)).map(|(mark, _)| mark)
}

/// A waypoint that leaves the zoom to the others is small and hollow.
fn diamond(centre: Pos2, waypoint: &Waypoint, is_lit: bool) -> Shape {
    let colour = if is_lit { egui::Color32::WHITE } else { theme::ACCENT };
    let (size, fill, edge) = match waypoint.zoom {
        Some(_) => (HANDLE, colour, theme::BAR),
        None => (0.75 * HANDLE, theme::BAR, colour),
    };
    let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
    Shape::convex_polygon(corners.map(|corner| centre + size * corner).into(), fill, (1.5, edge))
}
