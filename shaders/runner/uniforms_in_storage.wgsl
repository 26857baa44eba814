// A tile's constants for lavapipe, which compiles a shader again, at every submission, if it
// branches on a uniform.

@group(0) @binding(1) var<storage, read> stored_job: Job;
@group(0) @binding(2) var<storage, read> stored_params: Params;

var<private> job: Job;
var<private> params: Params;

fn load_uniforms() {
    job = stored_job;
    params = stored_params;
}
