// Ends every compute pass, to prove that it ran. Twin: `gpu/commands.rs`.

struct Receipt {
    // The timestamps of the pass that was timed.
    ticks: vec4<u32>,
    mark: u32,
}

@group(0) @binding(0) var<storage, read_write> receipt: Receipt;

@compute @workgroup_size(1)
fn main() {
    receipt.mark += 1u;
}
