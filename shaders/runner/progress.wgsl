// How far a tile has come. Twin: `engine/gpu_runner/pace.rs`.

const GROUP_SIZE = 64u;
// A dispatch is laid out in rows, because each of its sides is limited.
const GROUPS_IN_ROW = 4096u;

struct Progress {
    // The threads of the coming pass, each with an unfinished point.
    live: u32,
    // The steps that each may take. Zero skips the pass.
    budget: u32,
    passes_done: u32,
    passes_left: u32,
    steps_done: f32,
    shortest_pass: f32,
    longest_pass: f32,
    crowd: u32,
    // What one submission has time for: steps in a row, and steps summed over the points.
    step_allowance: f32,
    work_allowance: f32,
    share_left: f32,
    // What this submission is known to have done, in the same two measures.
    proven_steps: f32,
    proven_work: f32,
}

struct Ledger {
    progress: Progress,
    survivors: atomic<u32>,
    // Two lists of live points, which take turns, and then the sites of a list.
    @align(64) slots: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> ledger: Ledger;
