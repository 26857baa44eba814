// Follows a sampled point again. A step of the runner's budget is one move.

import package::arithmetic::Complex;
import package::constants::ESCAPED;
import package::perturbation::checkpoint::Checkpoint;
import package::perturbation::step::JuliaParams;
import package::sample::{Count, Sample, Trace};
import package::trace::cycle::{CycleSearch, observe_cycle, search_stops};
import package::trace::escaping::{TraceFindings, escaping_stops, observe_escaping};
import package::trace::follow::{
    HIGHEST, Stops, TraceState, TracedPoint, first_state, state_of_zero, take_move, traced_point,
};
import package::uniforms::params;

// Twin: `engine/trace/gpu.rs`.
struct Params {
    origin: Complex,
    across: Complex,
    up: Complex,
    centre: Complex,
    julia: JuliaParams,
    limit: Count,
    trap_centre: vec2<f32>,
    exponent: i32,
    log2_pitch: f32,
    margin: f32,
    budget_used: f32,
    plain_growth: f32,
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
    traced: TracedPoint,
    at: TraceState,
    found: TraceFindings,
    @if(CYCLES) search: CycleSearch,
    stops: Stops,
    trace: Trace,
}

fn start(site: vec2<i32>, sample: Sample, checkpoint: Checkpoint) -> State {
    var point: State;
    point.traced = traced_point(site, checkpoint, sample.count);
    point.at = first_state(point.traced);
    point.found.sample = sample;
    point.stops = escaping_stops(sample.count);
    @if(CYCLES) {
        if sample.status != ESCAPED {
            point.at = state_of_zero();
            point.stops = search_stops(HIGHEST);
        }
    }
    return point;
}

fn advance(point: ptr<function, State>, budget: u32) -> Sample {
    let is_escaping = (*point).found.sample.status == ESCAPED;
    var is_done = is_escaping && params.tail == 0u && params.has_atom == 0u;
    @if(!CYCLES) { is_done = is_done || !is_escaping; }
    var at = (*point).at;
    var stops = (*point).stops;
    var found = (*point).found;
    var trace = (*point).trace;
    @if(CYCLES) var search = (*point).search;
    for (var moves = 0u; moves < budget && !is_done; moves++) {
        let before = at.iteration;
        take_move((*point).traced, &at, stops);
        if !is_escaping {
            @if(CYCLES) { is_done = observe_cycle(&at, &stops, &search, &trace); }
        } else if any(at.iteration != before) {
            is_done = observe_escaping((*point).traced, &at, &stops, &found, &trace);
        }
    }
    (*point).at = at;
    (*point).stops = stops;
    (*point).found = found;
    (*point).trace = trace;
    @if(CYCLES) { (*point).search = search; }
    return Sample(Count(), 0.0, select(0u, ESCAPED, is_done));
}
