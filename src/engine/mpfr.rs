//! z²+c for every point in MPFR: slow, and right at any depth.

use super::{CpuEngine, Detail, ESCAPE_RADIUS, Sample, Task, Tile, each_point};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::ComplexExp;
use crate::view::{Lattice, Points};
use rug::{Assign, Float};

/// Bits kept below the task's resolution.
const GUARD_BITS: i64 = 32;
/// While both parts are below two to this power, z is inside the escape radius.
const SURELY_INSIDE: i32 = 7;

pub struct Mpfr {
    task: Task,
    reference: (Float, Float),
}

impl Mpfr {
    pub fn new(task: &Task) -> Self {
        // MPFR's quickest paths want a bit to spare in the last limb.
        let bits = (GUARD_BITS - task.resolution().exponent.min(0)) as u32 | 63;
        Self { task: task.clone(), reference: task.reference.to_floats(bits) }
    }

    fn iterate(
        &self,
        lattice: &Lattice,
        julia_c: Option<&[Float; 2]>,
        site: [i32; 2],
        control: &Control,
    ) -> Result<(Sample, Detail)> {
        let offset = lattice.offset(site);
        let bits = self.reference.0.prec();
        let point = [
            self.reference.0.clone() + offset.re().to_float(),
            self.reference.1.clone() + offset.im().to_float(),
        ];
        let [zero, mut sum, mut difference, mut product] = [(); 4].map(|()| Float::new(bits));
        let ([mut re, mut im], [c_re, c_im]) = match julia_c {
            Some(c) => (point, c.clone()),
            None => ([zero.clone(), zero], point),
        };
        let [mut derivative, dc] = Detail::first_derivatives(lattice, julia_c.is_some());
        for count in 0..=self.task.iterations {
            control.check()?;
            if count > 0 {
                if self.task.detail {
                    derivative = derivative * ComplexExp::from_floats(&re, &im) * 2.0 + dc;
                }
                sum.assign(&re + &im);
                difference.assign(&re - &im);
                product.assign(&re * &im);
                product <<= 1;
                im.assign(&product + &c_im);
                product.assign(&sum * &difference);
                re.assign(&product + &c_re);
            }
            if re.get_exp().max(im.get_exp()) > Some(SURELY_INSIDE) {
                let z = ComplexExp::from_floats(&re, &im).to_complex();
                if z.norm() > ESCAPE_RADIUS {
                    return Ok((Sample::escaped(count, z), Detail::new(z, derivative)));
                }
            }
        }
        Ok((Sample::LIMIT_REACHED, Detail::default()))
    }
}

impl CpuEngine for Mpfr {
    fn capacity(&self) -> usize {
        each_point::capacity()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        let julia_c = self.task.julia_c(&points.lattice, self.reference.0.prec());
        let iterate = |site| self.iterate(&points.lattice, julia_c.as_ref(), site, control);
        each_point::sample(points, self.task.detail, iterate)
    }
}
