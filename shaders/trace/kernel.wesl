// Follows a sampled point again. A step of the runner's budget is one leg.

import package::arithmetic::Complex;
import package::sample::{Count, ESCAPED, Sample, Trace};
import package::trace::course::{Bounds, Course, HIGHEST, Place, course_of, first_place, take_leg};
import package::trace::cycle::{Search, observe_cycle, search_bounds};
import package::trace::escaping::{Findings, escaping_bounds, observe_escaping};
import package::uniforms::params;

// Twin: `engine/trace/gpu.rs`.
struct Params {
    origin: Complex,
    unit: Complex,
    centre: Complex,
    limit: Count,
    trap_centre: vec2<f32>,
    exponent: i32,
    pitch_octaves: f32,
    margin: f32,
    is_plain: u32,
    ending: u32,
    has_atom: u32,
    tail: u32,
    window_steps: u32,
    stripes: f32,
    trap: u32,
    trap_radius: f32,
    radius: f32,
    is_linear: u32,
}

struct State {
    course: Course,
    at: Place,
    found: Findings,
    @if(CYCLES) search: Search,
    bounds: Bounds,
    trace: Trace,
}

fn start(site: vec2<i32>, sample: Sample) -> State {
    var point: State;
    point.course = course_of(site);
    point.at = first_place();
    point.found.sample = sample;
    point.bounds = escaping_bounds(sample.count);
    @if(CYCLES) {
        if sample.status != ESCAPED {
            point.bounds = search_bounds(HIGHEST);
        }
    }
    return point;
}

fn advance(point: ptr<function, State>, budget: u32) -> Sample {
    let is_escaping = (*point).found.sample.status == ESCAPED;
    var is_done = is_escaping && params.tail == 0u && params.has_atom == 0u;
    @if(!CYCLES) { is_done = is_done || !is_escaping; }
    var at = (*point).at;
    var bounds = (*point).bounds;
    var found = (*point).found;
    var trace = (*point).trace;
    @if(CYCLES) var search = (*point).search;
    for (var legs = 0u; legs < budget && !is_done; legs++) {
        let before = at.iteration;
        take_leg((*point).course, &at, bounds);
        if !is_escaping {
            @if(CYCLES) { is_done = observe_cycle(&at, &bounds, &search, &trace); }
        } else if any(at.iteration != before) {
            is_done = observe_escaping((*point).course, &at, &bounds, &found, &trace);
        }
    }
    (*point).at = at;
    (*point).bounds = bounds;
    (*point).found = found;
    (*point).trace = trace;
    @if(CYCLES) { (*point).search = search; }
    return Sample(Count(), 0.0, select(0u, ESCAPED, is_done));
}
