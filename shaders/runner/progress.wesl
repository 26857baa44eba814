// How far a tile has come. Twin: `engine/gpu_runner/pace.rs`.

import package::constants::{BLOCK_SIDE, SLOTS_OFFSET};

const GROUP_SIZE = BLOCK_SIDE * BLOCK_SIDE;

struct PassState {
    // The threads of the coming pass, each with an unfinished point.
    live: u32,
    // The steps that each may take. Zero skips the pass.
    budget: u32,
    passes_done: u32,
    passes_left: u32,
    steps_done: f32,
    shortest_pass: f32,
    longest_pass: f32,
    // With fewer live points than this, packing them together gains nothing.
    device_threads: u32,
    // What one submission has time for: steps in a row, and steps summed over the points.
    step_allowance: f32,
    work_allowance: f32,
    share_left: f32,
    // What this submission is known to have done, in the same two measures.
    proven_steps: f32,
    proven_work: f32,
}

struct WorkList {
    progress: PassState,
    // The survivors of a pass fill their list from both ends, one kind of point at each.
    survivors: atomic<u32>,
    survivors_at_back: atomic<u32>,
    live_at_front: u32,
    // Two lists of live points, which take turns, and then the sites of a list.
    @align(SLOTS_OFFSET) slots: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> work_list: WorkList;
