// Runs between the passes and sizes the next, so that the host need not wait for each.

import package::dispatch::dispatch_size;
import package::runner::progress::{GROUP_SIZE, work_list};

@group(0) @binding(1) var<storage, read_write> groups: vec3<u32>;

// A pass takes this share of the steps so far, which bounds both the idle lanes and the passes.
const GROWTH = 0.5;
// Less of the allowance than this is not worth a pass.
const MIN_SHARE = 0.1;

@compute @workgroup_size(1)
fn main() {
    var now = work_list.progress;
    let survivors = atomicExchange(&work_list.survivors, 0u);
    let at_back = atomicExchange(&work_list.survivors_at_back, 0u);
    if now.budget > 0u {
        let steps = f32(now.budget);
        work_list.live_at_front = survivors;
        now.live = survivors + at_back;
        now.passes_done += 1u;
        now.steps_done += steps;
        now.proven_steps += select(0.0, steps, now.live > 0u);
        now.proven_work += steps * f32(now.live);
        now.budget = 0u;
    }
    groups = vec3(0u);
    if now.live > 0u && now.passes_left > 0u && now.share_left > MIN_SHARE {
        let allowance = min(now.step_allowance, now.work_allowance / f32(now.live));
        var steps = min(allowance * now.share_left, now.longest_pass);
        if now.live > now.device_threads {
            steps = min(steps, max(now.shortest_pass, now.steps_done * GROWTH));
        }
        now.budget = max(u32(steps), 1u);
        now.share_left -= f32(now.budget) / allowance;
        now.passes_left -= 1u;
        groups = dispatch_size((now.live + GROUP_SIZE - 1u) / GROUP_SIZE);
    }
    work_list.progress = now;
}
