// Keeps a sheet's samples and colours them, a block to a workgroup. It follows colour.wgsl.
// Twin: src/explorer/canvas/store.rs.

const SIDE = 16u;
const CLEAR = 0u;
const RECOLOUR = 1u;
const STORE = 2u;
const BLEND = 3u;

struct Order {
    slot: u32,
    // The jittered samples that the block holds already.
    extra_samples: u32,
}

struct Orders {
    operation: u32,
    columns: u32,
    has_details: u32,
    padding: u32,
    list: array<Order>,
}

@group(0) @binding(0) var<storage, read> orders: Orders;
// Samples and details as src/engine/sample.rs lays them out.
@group(0) @binding(1) var<storage, read> incoming_samples: array<vec4u>;
@group(0) @binding(2) var<storage, read> incoming_details: array<array<f32, 3>>;

@group(1) @binding(0) var<storage, read> painter: Painter;
@group(1) @binding(1) var<storage, read_write> samples: array<vec4u>;
@group(1) @binding(2) var<storage, read_write> distances: array<vec2f>;
// Linear light, in 16 bits a channel.
@group(1) @binding(3) var<storage, read_write> means: array<vec2u>;
@group(1) @binding(4) var<storage, read_write> pixels: array<u32>;

@compute @workgroup_size(SIDE * SIDE)
fn colour_block(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let order = orders.list[group.x];
    let block = vec2u(order.slot % orders.columns, order.slot / orders.columns);
    let pixel = block * SIDE + vec2u(lane % SIDE, lane / SIDE);
    let at = pixel.y * orders.columns * SIDE + pixel.x;
    let operation = orders.operation;
    if operation == CLEAR {
        pixels[at] = 0u;
        return;
    }

    var sample: vec4u;
    var away: vec2f;
    if operation == RECOLOUR {
        sample = samples[at];
        away = distances[at];
    } else {
        let index = group.x * SIDE * SIDE + lane;
        sample = incoming_samples[index];
        if orders.has_details != 0u {
            away = vec2f(incoming_details[index][0], incoming_details[index][1]);
        }
    }
    var light = light_of(sample, away);
    if operation == STORE {
        samples[at] = sample;
        distances[at] = away;
    }
    if operation == BLEND {
        let weight = 1.0 / f32(order.extra_samples + 2u);
        light = mix(mean_so_far(at, order.extra_samples), light, weight);
        means[at] = vec2u(pack2x16unorm(light.rg), pack2x16unorm(light.bb));
    }
    pixels[at] = pack4x8unorm(vec4f(srgb_dithered(light, pixel), 1.0));
}

fn light_of(sample: vec4u, away: vec2f) -> vec3f {
    return paint(sample.xy, bitcast<f32>(sample.z), sample.w, away);
}

fn mean_so_far(at: u32, extra_samples: u32) -> vec3f {
    if extra_samples == 0u {
        return light_of(samples[at], distances[at]);
    }
    return vec3f(unpack2x16unorm(means[at].x), unpack2x16unorm(means[at].y).x);
}
