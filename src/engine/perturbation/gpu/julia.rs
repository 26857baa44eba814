//! A lattice's [`JuliaRules`], as the engine's shader and the tracer's take them.

use super::super::JuliaRules;
use super::arithmetic::Arithmetic;
use crate::gpu::shader_struct;
use crate::numeric::Complex;
use crate::orbit::Orbit;
use bytemuck::Zeroable;

shader_struct! {
    /// Twin: `shaders/perturbation/step.wesl`.
    pub struct JuliaParams {
        c_offset: Complex,
        c_offset_exponent: i32,
        c_pixels: f32,
        log2_c_pitch: f32,
        first_entry: u32,
        ending: u32,
        first_growth: i32,
        interior_bound: f32,
        count_power: f32,
    }
}

impl JuliaParams {
    pub fn new(rules: Option<JuliaRules>, orbit: &Orbit, arithmetic: Arithmetic) -> Self {
        rules.map_or(Self::zeroed(), |rules| Self {
            c_offset: arithmetic.encode(rules.c_offset.mantissa),
            c_offset_exponent: rules.c_offset.exponent as i32,
            c_pixels: (rules.c_offset.norm() / rules.c_pitch).to_f64().min(f32::MAX.into()) as f32,
            log2_c_pitch: rules.c_pitch.log2() as f32,
            first_entry: rules.first_entry,
            ending: orbit.bla_table.len() as u32 - 1,
            first_growth: rules.first_growth as i32,
            interior_bound: rules.interior_bound as f32,
            count_power: rules.count_power as f32,
        })
    }
}
