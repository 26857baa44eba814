//! The buffers and dispatches of an orbit on the GPU.

use super::roots::roots;
use super::shape::{DIGIT_BITS, Shape};
use crate::error::Result;
use crate::gpu::{Commands, Download, Gpu, Pending, Pipeline, STORAGE, shader_struct};
use crate::numeric::Complex;
use crate::orbit::exact::fixed::{from_digits, to_digits};
use crate::orbit::exact::{FixedComplex, Leading};
use std::sync::Arc;
use std::time::Duration;
use wgpu::{BindGroup, Buffer, ComputePass};

/// The most steps in one submission.
pub const MAX_STEPS: usize = 1024;
/// Three digits make a limb of a [`Leading`].
const LIMB_DIGITS: usize = 3;
pub const HEAD_DIGITS: usize = 4 * LIMB_DIGITS;
/// The list of heads follows its count, at this offset.
const COUNT_BYTES: usize = 8;

/// The real and the imaginary part of a digit.
type Digit = [i32; 2];

shader_struct! {
    /// The digits of z from the `first` that is not zero. Twin: `shaders/orbit/rows.wesl`.
    pub struct Head {
        digits: [Digit; HEAD_DIGITS],
        first: u32,
        padding: u32,
    }
}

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
    pub gpu: Arc<Gpu>,
}

/// Steps that have been submitted.
pub struct PendingSteps(Pending<(Download<u8>, Download<Digit>)>);

pub struct Steps {
    /// z after each step.
    pub values: Vec<Leading>,
    pub end: FixedComplex,
    pub took: Duration,
}

impl Stepper {
    pub fn new(gpu: Arc<Gpu>, shape: Shape, c: &FixedComplex) -> Result<Self> {
        let digits = shape.digits() as usize;
        let zeros = |bytes: usize| gpu.buffer(bytes as u64, STORAGE);
        let roots = gpu.upload("roots", &roots(shape.stages))?;
        let c = gpu.upload("c", &split(c, shape))?;
        let start = zeros(digits * size_of::<Digit>())?;
        let z = zeros((digits + HEAD_DIGITS + 1) * size_of::<Digit>())?;
        let spectrum = zeros(4 * digits * size_of::<Digit>())?;
        let square = zeros(4 * digits * size_of::<Digit>())?;
        let heads = zeros(COUNT_BYTES + MAX_STEPS * size_of::<Head>())?;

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
            let heads = commands.download(&self.heads, COUNT_BYTES + steps * size_of::<Head>())?;
            Ok((heads, commands.download(&self.z, self.shape.digits() as usize)?))
        });
        pending.map(PendingSteps)
    }

    fn set(&self, commands: &mut Commands, z: &FixedComplex) -> Result<()> {
        commands.write(&self.start, 0, &split(z, self.shape))?;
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
        let heads: Vec<Head> = bytemuck::pod_collect_to_vec(&heads.read()?[COUNT_BYTES..]);
        let values = heads.iter().map(Head::to_leading).collect();
        Ok(Steps { values, end: joined(&digits.read()?), took })
    }
}

impl Head {
    fn to_leading(&self) -> Leading {
        let append = |limb: Complex, &[re, im]: &Digit| {
            limb * f64::from(1 << DIGIT_BITS) + Complex::new(re.into(), im.into())
        };
        let limb = |at: usize| {
            self.digits[at * LIMB_DIGITS..][..LIMB_DIGITS].iter().fold(Complex::ZERO, append)
        };
        let last_of_limb = self.first.wrapping_add(LIMB_DIGITS as u32 - 1);
        Leading {
            limbs: std::array::from_fn(limb),
            limb_bits: LIMB_DIGITS as u32 * DIGIT_BITS,
            place: last_of_limb.wrapping_mul(DIGIT_BITS),
        }
    }
}

/// The digits of a number, the highest first.
fn split(value: &FixedComplex, shape: Shape) -> Vec<Digit> {
    let FixedComplex { re, im, .. } = value.with_bits(shape.fraction_bits());
    let [re, im] = [re, im].map(|part| to_digits(&part, DIGIT_BITS, shape.digits() as usize));
    re.into_iter().zip(im).rev().map(|(re, im)| [re as i32, im as i32]).collect()
}

fn joined(digits: &[Digit]) -> FixedComplex {
    let [re, im] = [0, 1]
        .map(|part| from_digits(digits.iter().rev().map(|digit| digit[part].into()), DIGIT_BITS));
    FixedComplex { re, im, bits: (digits.len() as u32 - 1) * DIGIT_BITS }
}
