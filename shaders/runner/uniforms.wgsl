// A tile's constants, where a GPU reads them fastest.

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<uniform> params: Params;

fn load_uniforms() {}
