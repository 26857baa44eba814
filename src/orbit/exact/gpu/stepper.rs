//! The buffers and dispatches of an orbit on the GPU.

use super::digits::{Digit, HEAD_DIGITS, Head, joined, split};
use super::roots::roots;
use super::shape::Shape;
use crate::error::Result;
use crate::gpu::{Commands, Download, Gpu, Pending, Pipeline, STORAGE};
use crate::orbit::exact::{FixedComplex, Leading};
use std::sync::Arc;
use std::time::Duration;
use wgpu::{BindGroup, Buffer, ComputePass};

/// The most steps in one submission.
pub const MAX_STEPS: usize = 1024;
/// The list of heads follows two words: its count, and whether it is spoilt.
const LIST_OFFSET: usize = 8;

/// One of the two dispatches of a step.
struct Pass {
    pipeline: Arc<Pipeline>,
    bindings: BindGroup,
    groups: u32,
}

/// Each step is a pass over the columns and one over the rows. Between steps the GPU holds the
/// square of z, half transformed back.
pub struct Stepper {
    pub shape: Shape,
    passes: [Pass; 2],
    /// The pass over the columns, with `start` in place of c. On a square of zero, it sets z.
    setting: Pass,
    start: Buffer,
    square: Buffer,
    z: Buffer,
    heads: Buffer,
    gpu: Arc<Gpu>,
}

/// Steps that have been submitted.
pub struct PendingSteps(Pending<(Download<u8>, Download<Digit>)>);

pub struct Steps {
    /// z after each step.
    pub values: Vec<Leading>,
    pub end: FixedComplex,
    /// Whether a square came out too large, from a fault or because z had escaped.
    pub is_spoilt: bool,
    pub took: Duration,
}

impl Stepper {
    pub fn new(gpu: Arc<Gpu>, shape: Shape, c: &FixedComplex) -> Result<Self> {
        let digits = shape.digits() as usize;
        let zeros = |bytes: usize| gpu.buffer(bytes as u64, STORAGE);
        let roots = gpu.upload("roots", &roots(shape.stages))?;
        let c = gpu.upload("c", &split(c, digits))?;
        let start = zeros(digits * size_of::<Digit>())?;
        let z = zeros((digits + HEAD_DIGITS + 1) * size_of::<Digit>())?;
        let spectrum = zeros(4 * digits * size_of::<Digit>())?;
        let square = zeros(4 * digits * size_of::<Digit>())?;
        let heads = zeros(LIST_OFFSET + MAX_STEPS * size_of::<Head>())?;

        let shaders = shape.shaders();
        let pass = |number: usize, addend: &Buffer| -> Result<Pass> {
            let pipeline = gpu.pipeline(&shaders[number])?;
            let buffers = [
                ("roots", &roots),
                ("c", addend),
                ("z", &z),
                ("spectrum", &spectrum),
                ("square", &square),
                ("heads", &heads),
            ];
            let bindings = pipeline.bind(&gpu, &buffers)?;
            Ok(Pass { pipeline, bindings, groups: shape.groups()[number] })
        };
        let passes = [pass(0, &c)?, pass(1, &c)?];
        let setting = pass(0, &start)?;
        Ok(Self { shape, passes, setting, start, square, z, heads, gpu })
    }

    /// Submits so many `steps`, from `start` or else from where the last submission ends.
    pub fn submit(&self, start: Option<&FixedComplex>, steps: usize) -> Result<PendingSteps> {
        let pending = self.gpu.submit(|commands| {
            start.map_or(Ok(()), |start| self.set(commands, start))?;
            commands.encoder.clear_buffer(&self.heads, 0, None);
            commands.timed(|compute| {
                (0..steps).flat_map(|_| &self.passes).for_each(|pass| pass.dispatch(compute));
            })?;
            let heads = commands.download(&self.heads, LIST_OFFSET + steps * size_of::<Head>())?;
            Ok((heads, commands.download(&self.z, self.shape.digits() as usize)?))
        });
        pending.map(PendingSteps)
    }

    fn set(&self, commands: &mut Commands, z: &FixedComplex) -> Result<()> {
        commands.write(&self.start, 0, &split(z, self.shape.digits() as usize))?;
        commands.encoder.clear_buffer(&self.square, 0, None);
        commands.encoder.clear_buffer(&self.heads, 0, None);
        commands.compute_pass(|compute| {
            self.setting.dispatch(compute);
            self.passes[1].dispatch(compute);
        })
    }
}

impl Pass {
    fn dispatch(&self, compute: &mut ComputePass<'_>) {
        self.pipeline.set(compute, &self.bindings);
        compute.dispatch_workgroups(self.groups, 1, 1);
    }
}

impl PendingSteps {
    pub fn wait(self) -> Result<Steps> {
        let ((heads, digits), took) = self.0.wait_timed()?;
        let bytes = heads.read()?;
        let [_, is_spoilt]: [u32; 2] = bytemuck::pod_read_unaligned(&bytes[..LIST_OFFSET]);
        let heads: Vec<Head> = bytemuck::pod_collect_to_vec(&bytes[LIST_OFFSET..]);
        let values = heads.into_iter().map(Head::to_leading).collect();
        Ok(Steps { values, end: joined(&digits.read()?), is_spoilt: is_spoilt != 0, took })
    }
}
