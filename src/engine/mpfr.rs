//! z²+c for every point in MPFR: slow, and right at any depth.

use super::{CpuEngine, Detail, ESCAPE_RADIUS, Sample, Task, Tile, each_point};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::ComplexExp;
use crate::view::{Lattice, Points};
use rug::{Assign, Float};

/// Bits kept below the pixel pitch.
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
        let bits = (GUARD_BITS - task.pitch.exponent.min(0)) as u32 | 63;
        Self { task: task.clone(), reference: task.reference.to_floats(bits) }
    }

    fn iterate(
        &self,
        lattice: &Lattice,
        site: [i32; 2],
        control: &Control,
    ) -> Result<(Sample, Detail)> {
        let offset = lattice.offset(site);
        let pixel = lattice.pixel();
        let c_re = self.reference.0.clone() + offset.re().to_float();
        let c_im = self.reference.1.clone() + offset.im().to_float();
        let [mut re, mut im, mut sum, mut difference, mut product] =
            [(); 5].map(|()| Float::new(c_re.prec()));
        let mut dz_dc = ComplexExp::ZERO;
        for count in 1..=self.task.iterations {
            control.check()?;
            if self.task.detail {
                dz_dc = dz_dc * ComplexExp::from_floats(&re, &im) * 2.0 + pixel;
            }
            sum.assign(&re + &im);
            difference.assign(&re - &im);
            product.assign(&re * &im);
            product <<= 1;
            im.assign(&product + &c_im);
            product.assign(&sum * &difference);
            re.assign(&product + &c_re);
            if re.get_exp().max(im.get_exp()) > Some(SURELY_INSIDE) {
                let z = ComplexExp::from_floats(&re, &im).to_complex();
                if z.norm() > ESCAPE_RADIUS {
                    return Ok((Sample::escaped(count, z), Detail::new(z, dz_dc)));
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
        let iterate = |site| self.iterate(&points.lattice, site, control);
        each_point::sample(points, self.task.detail, iterate)
    }
}
