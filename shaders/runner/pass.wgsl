// One pass over a tile's unfinished points. The kernel that is joined to it defines:
//
//   struct Params                                   what changes from tile to tile
//   struct State                                    all that a point keeps between passes
//   fn start(site: vec2<i32>) -> State
//   fn advance(state: ptr<function, State>, budget: u32) -> Sample
//   fn detail(state: ptr<function, State>) -> Detail       of a point that has just escaped
//
// `advance` takes about `budget` steps, and at least one. It returns `Sample()` while the point is
// unfinished, and its answer must not depend on where the budgets fall.

// Twin: `engine/gpu_runner/job.rs`.
struct Job {
    first: vec2<i32>,
    step: vec2<i32>,
    columns: u32,
    rows: u32,
    // Zero if the first pass takes the points in order.
    blocks_in_row: u32,
    is_list: u32,
    is_jittered: u32,
    jitter_seed: u32,
    jitter_sample: u32,
    capacity: u32,
    opaque: vec2<u32>,
}

// `job` and `params` are bindings 1 and 2: see `uniforms.wgsl` and `uniforms_in_storage.wgsl`.
@group(0) @binding(3) var<storage, read_write> states: array<State>;
@group(0) @binding(4) var<storage, read_write> samples: array<Sample>;
@group(0) @binding(5) var<storage, read_write> details: array<Detail>;

// Neighbours take similar paths, so a workgroup starts on a square rather than along a row.
const BLOCK_SIDE = 8u;

fn opaque() -> vec2<u32> {
    return job.opaque;
}

fn place_of(thread: u32) -> vec2<u32> {
    if job.blocks_in_row == 0u {
        return vec2(thread % job.columns, thread / job.columns);
    }
    let block = thread / GROUP_SIZE;
    let corner = vec2(block % job.blocks_in_row, block / job.blocks_in_row) * BLOCK_SIDE;
    return corner + vec2(thread, thread / BLOCK_SIDE) % BLOCK_SIDE;
}

fn site_at(place: vec2<u32>) -> vec2<i32> {
    if job.is_list != 0u {
        let at = 2u * (job.capacity + place.x);
        return vec2(i32(ledger.slots[at]), i32(ledger.slots[at + 1u]));
    }
    let site = job.first + vec2<i32>(place) * job.step;
    return select(site, jittered(site, job.jitter_seed, job.jitter_sample), job.is_jittered != 0u);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) size: vec3<u32>) {
    let thread = id.y * size.x * GROUP_SIZE + id.x;
    if thread >= ledger.progress.live {
        return;
    }
    load_uniforms();
    let passes_done = ledger.progress.passes_done;
    let list = (passes_done & 1u) * job.capacity;
    var point: u32;
    var state: State;
    if passes_done == 0u {
        let place = place_of(thread);
        if place.x >= job.columns || place.y >= job.rows {
            return;
        }
        point = place.y * job.columns + place.x;
        state = start(site_at(place));
    } else {
        point = ledger.slots[list + thread];
        state = states[point];
    }
    let sample = advance(&state, ledger.progress.budget);
    if sample.status == UNFINISHED {
        states[point] = state;
        ledger.slots[job.capacity - list + atomicAdd(&ledger.survivors, 1u)] = point;
        return;
    }
    samples[point] = sample;
    if DETAIL {
        var found = Detail();
        if sample.status == ESCAPED {
            found = detail(&state);
        }
        details[point] = found;
    }
}
