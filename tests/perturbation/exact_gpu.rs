//! Exact orbits on the GPU against rug, and the CPU's taking over when the GPU fails.

use crate::common::test_gpu::{Fault, TestGpu};
use crate::exact::{assert_follows, distance, roots, step};
use crate::{CPU, counts, frame, location, spread};
use fearless_simd::Level;
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::Device;
use hadal::unsupported::gpu::{Gpu, GpuOptions};
use hadal::unsupported::numeric::FloatExp;
use hadal::unsupported::orbit::exact::{self, FixedComplex, OrbitGpu, Shape, Stepper};
use hadal::unsupported::render::{
    AdapterRecords, Choices, DeviceChoice, Hardware, Renderer, SampleRequest,
};
use hadal::unsupported::view::{Centre, View};
use rug::{Float, Integer};
use std::sync::Arc;

fn real_gpu() -> Arc<Gpu> {
    Gpu::open(GpuOptions::default()).unwrap()
}

/// Each submission goes on from the last, and is compared from the last one's own result.
fn assert_steps(stepper: &Stepper, c: &FixedComplex, start: &FixedComplex, steps: usize) {
    let bits = i64::from(stepper.shape.kept_bits());
    let mut z = start.with_bits(stepper.shape.fraction_bits());
    for taken in 0..steps {
        let found = stepper.submit((taken == 0).then_some(&z), 1).unwrap().wait().unwrap();
        assert!(!found.is_spoilt);
        let truth = step(&z.with_bits(c.bits), c);
        assert!(distance(&found.end, &truth) <= -bits, "step {taken} at {bits} bits");
        let leading = distance(&found.values[0].to_fixed(), &truth);
        assert!(leading <= (truth.to_complex_exp().exponent - 112).max(1 - bits), "{bits} bits");
        z = found.end;
    }
}

#[test]
fn steps_follow_rug_in_every_shape_that_the_adapter_holds() {
    let gpu = real_gpu();
    let shapes = (8..=19).map(|stages| Shape { stages });
    let shapes: Vec<_> = shapes.filter(|shape| shape.fits(&gpu.abilities.limits)).collect();
    assert!(shapes.len() >= 8);
    for shape in shapes {
        let bits = shape.fraction_bits() + 500;
        let c = roots([-0.3, 0.2], bits);
        let stepper = Stepper::new(gpu.clone(), shape, &c).unwrap();
        assert_steps(&stepper, &c, &c, 3);
        // All digits are at their largest, so that their products add up.
        let ones: Integer = (Integer::from(1) << shape.fraction_bits()) / 0xffff;
        for (re, im) in [(0x7fff, 0x7fff), (0x7fff, -0x7fff), (0, 0x7fff)] {
            let [re, im] = [re, im].map(|digit| ones.clone() * digit);
            assert_steps(&stepper, &c, &FixedComplex { re, im, bits: shape.fraction_bits() }, 2);
        }
        assert_steps(&stepper, &c, &FixedComplex { re: 31.into(), im: (-31).into(), bits: 0 }, 1);
    }
}

#[test]
fn the_leading_digits_are_found_however_much_a_step_cancels() {
    let (gpu, shape) = (real_gpu(), Shape { stages: 12 });
    let bits = shape.fraction_bits() + 500;
    let z = roots([0.4, -0.7], shape.fraction_bits()).with_bits(bits);
    let zero = FixedComplex::default().with_bits(bits);
    for (zeros, sign) in
        [(15, 1), (16, -1), (17, 1), (700, -1), (20_001, 1), (32_700, -1), (40_000, 1)]
    {
        let left = roots([0.3, 0.2].map(|square| square * f64::from(sign)), bits).halved(zeros);
        let c = (&left - &step(&z, &zero)).with_bits(bits);
        assert_steps(&Stepper::new(gpu.clone(), shape, &c).unwrap(), &c, &z, 2);
    }
}

/// Returns the notices. The GPU opens on another thread, so the orbit is followed again and again
/// until that has failed, or has gone on from its trial step to a slab.
fn follow_on(driver: &Arc<TestGpu>, centre: &Centre, steps: u32) -> Vec<String> {
    const BITS: u32 = 60_000;
    let gpu = driver.hardware().gpu().unwrap();
    let control = Control::default();
    let gpu = OrbitGpu { open: Arc::new(move || Some(gpu.clone())), control: control.clone() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut orbit = pool.install(|| exact::start(centre, BITS, Level::new(), Some(&gpu)));
    let mut notices = Vec::new();
    while notices.is_empty() && driver.submissions.lock().unwrap().len() < 2 {
        orbit.set_z(&FixedComplex::default());
        assert_follows(&mut *orbit, centre, BITS, steps);
        notices = control.take_notices();
    }
    notices
}

fn minibrot() -> Centre {
    location("tests/fixtures/minibrot-1e533.toml").view.centre
}

#[test]
fn an_orbit_on_the_gpu_follows_rug_through_minima_and_up_to_its_escape() {
    assert_eq!(follow_on(&TestGpu::with(Fault::None), &minibrot(), 2000), [""; 0]);

    // Next to i every step loses 1.25 bits, so this orbit escapes within its first slab.
    let nudge = Float::with_val(2000, 2).sqrt() >> 110u32;
    let beside_i = Centre::from_floats(&nudge, &(nudge.clone() + 1), FloatExp::new(1.0, -2000));
    let c = FixedComplex::from_centre(&beside_i, 2000);
    let values = std::iter::successors(Some(c.clone()), |z| Some(step(z, &c)));
    let steps = values.take_while(|z| z.to_complex_exp().exponent < 7).count() as u32 + 1;
    assert_eq!(follow_on(&TestGpu::with(Fault::None), &beside_i, steps), [""; 0]);
}

#[test]
fn the_cpu_takes_over_with_a_notice_from_a_gpu_that_errs() {
    let rewrites = |shader, from, to| Fault::Rewrites { shader, from, to };
    for (fault, cause) in [
        // One digit far from the first, at every step.
        (
            rewrites(
                "orbit/columns",
                "z[place] = digit;",
                "z[place] = digit + i32(place == 999u);",
            ),
            "disagrees",
        ),
        // One value of the transform, but never at the first step of a submission.
        (
            rewrites(
                "orbit/rows",
                "forward(thread);",
                "forward(thread); if row == 3u && thread == 5u && heads.count >= 2u { values[10].x += 1; }",
            ),
            "disagrees",
        ),
        // The same in a column that no leading digit comes from.
        (
            rewrites(
                "orbit/columns",
                "backward(thread);",
                "if group.x == 9u && thread == 1u && heads.count >= 2u { values[1].x += 1; } backward(thread);",
            ),
            "disagrees",
        ),
        (Fault::DropsSubmission(2), "dropped"),
    ] {
        let notices = follow_on(&TestGpu::with(fault), &minibrot(), 500);
        assert!(matches!(&notices[..], [only] if only.contains(cause)), "{fault:?}: {notices:?}");
    }
}

#[test]
fn a_deep_orbit_opens_the_gpu_where_that_may_help_and_leaves_the_plan_as_it_was() {
    let frame = frame(View::new("0", "1", "1e15000").unwrap(), 16, 9);
    let render = |device, fault| {
        let driver = TestGpu::with(fault);
        let options = GpuOptions { driver: driver.clone(), ..GpuOptions::default() };
        let hardware = Hardware::new(options, AdapterRecords::new(None));
        let request = SampleRequest {
            iterations: Some(50_000),
            choices: Choices { device, ..CPU },
            ..SampleRequest::new(frame.clone())
        };
        let renderer = Renderer::new(&request, &hardware, &Control::default()).unwrap();
        assert_eq!(renderer.plan().device, Device::Cpu);
        let has_submitted = !driver.submissions.lock().unwrap().is_empty();
        (counts(&renderer, &frame, &spread(&frame, 20)), has_submitted)
    };
    let (expected, has_submitted) = render(DeviceChoice::Cpu, Fault::None);
    assert!(!has_submitted);
    assert_eq!(render(DeviceChoice::Auto, Fault::None), (expected.clone(), true));
    assert_eq!(render(DeviceChoice::Auto, Fault::HasOnlyFxc), (expected, false));
}
