// One pass over a tile's unfinished points. The module `kernel` defines:
//
//   struct Params                                   what changes from tile to tile
//   struct State                                    all that a point keeps between passes
//   fn start(site: vec2<i32>) -> State
//   fn advance(state: ptr<function, State>, budget: u32) -> Sample
//   fn detail(state: ptr<function, State>) -> Detail       of a point that has just escaped
//
// `advance` takes about `budget` steps, and at least one. It returns `Sample()` while the point is
// unfinished, and its answer must not depend on where the budgets fall.
//
// With `TWO_KINDS` it also defines `is_second_kind(state)`. Threads that run together pay for every
// path that any of them takes, so the next pass keeps the kinds apart.
//
// With `TRACING`, the tile is sampled already. `start` also takes the point's sample and its
// checkpoint, and all that is written is its state's `trace`.
//
// With `CHECKPOINTS`, the kernel that samples leaves its state's `older` for the one that traces.

import package::constants::{BLOCK_SIDE, DETAIL, ESCAPED, INTERIOR, NOT_COMPUTED};
import package::dispatch::group_number;
import package::kernel::{State, advance, start};
@if(TRACING || CHECKPOINTS) import package::perturbation::checkpoint::{Checkpoint, checkpoints};
import package::points::{cluster_site, jittered, polar_site};
import package::runner::progress::{GROUP_SIZE, work_list};
import package::sample::{Detail, Sample, distance_of, stretched_distance, unescaped};
import package::uniforms::{load_uniforms, tile};
@if(!TRACING) import package::kernel::detail;
@if(TWO_KINDS) import package::kernel::is_second_kind;

@group(0) @binding(3) var<storage, read_write> states: array<State>;
@group(0) @binding(4) var<storage, read_write> samples: array<Sample>;
@group(0) @binding(5) var<storage, read_write> details: array<Detail>;

fn place_of(thread: u32) -> vec2<u32> {
    if tile.blocks_in_row == 0u {
        return vec2(thread % tile.columns, thread / tile.columns);
    }
    let block = thread / GROUP_SIZE;
    let corner = vec2(block % tile.blocks_in_row, block / tile.blocks_in_row) * BLOCK_SIDE;
    return corner + vec2(thread, thread / BLOCK_SIDE) % BLOCK_SIDE;
}

fn site_at(place: vec2<u32>) -> vec2<i32> {
    if tile.lists != 0u {
        let at = 2u * (tile.points + place.x);
        let listed = vec2(i32(work_list.slots[at]), i32(work_list.slots[at + 1u]));
        if tile.lists == 1u {
            return listed;
        }
        if tile.lists == 3u {
            let row = 2u * (tile.points + tile.columns + place.y);
            return cluster_site(listed, vec2(i32(work_list.slots[row]), i32(work_list.slots[row + 1u])));
        }
        return polar_site(listed, i32(work_list.slots[2u * (tile.points + tile.columns) + place.y]));
    }
    let site = tile.first + vec2<i32>(place) * tile.step;
    return select(site, jittered(site, tile.jitter_seed, tile.jitter_sample), tile.is_jittered != 0u);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let thread = group_number(group) * GROUP_SIZE + lane;
    if thread >= work_list.progress.live {
        return;
    }
    load_uniforms();
    let passes_done = work_list.progress.passes_done;
    let list = (passes_done & 1u) * tile.points;
    var point: u32;
    var state: State;
    if passes_done == 0u {
        let place = place_of(thread);
        if place.x >= tile.columns || place.y >= tile.rows {
            return;
        }
        point = place.y * tile.columns + place.x;
        if tile.has_mask != 0u && ((work_list.slots[point / 32u] >> (point % 32u)) & 1u) != 0u {
            samples[tile.first_sample + point] = unescaped(INTERIOR);
            if DETAIL {
                details[tile.first_sample + point] = Detail();
            }
            return;
        }
        @if(!TRACING) { state = start(site_at(place)); }
        @if(TRACING) {
            let sample = samples[tile.first_sample + point];
            var checkpoint = Checkpoint();
            @if(CHECKPOINTS) if sample.status == ESCAPED {
                checkpoint = checkpoints[tile.first_sample + point];
            }
            state = start(site_at(place), sample, checkpoint);
        }
    } else {
        let gap = select(0u, tile.points - work_list.progress.live, thread >= work_list.live_at_front);
        point = work_list.slots[list + thread + gap];
        state = states[point];
    }
    let sample = advance(&state, work_list.progress.budget);
    if sample.status == NOT_COMPUTED {
        states[point] = state;
        let next_list = tile.points - list;
        @if(TWO_KINDS) if is_second_kind(&state) {
            let from_back = atomicAdd(&work_list.survivors_at_back, 1u);
            work_list.slots[next_list + tile.points - 1u - from_back] = point;
            return;
        }
        work_list.slots[next_list + atomicAdd(&work_list.survivors, 1u)] = point;
        return;
    }
    @if(TRACING) { details[tile.first_sample + point].trace = state.trace; }
    @if(!TRACING) { samples[tile.first_sample + point] = sample; }
    @if(!TRACING && CHECKPOINTS) { checkpoints[tile.first_sample + point] = state.older; }
    @if(!TRACING) if DETAIL {
        var found = Detail();
        if sample.status == ESCAPED {
            found = detail(&state);
            found.distance = stretched_distance(distance_of(found), mat2x2(tile.stretch.xy, tile.stretch.zw));
        }
        details[tile.first_sample + point] = found;
    }
}
