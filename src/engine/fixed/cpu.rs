//! z²+c in fixed point on the CPU. Twin: `shaders/fixed/iterate.wesl`.

use super::escape::escape_fraction;
use super::number::{LIMB_BITS, add_multiple, carry_into, compare, multiply, square};
use super::{FixedFormat, LatticeLimbs};
use crate::control::Control;
use crate::engine::{CpuEngine, Detail, Sample, Status, Tile, each_point};
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, power_of_two};
use crate::view::Points;

pub struct CpuFixed(pub FixedFormat);

impl CpuEngine for CpuFixed {
    fn capacity(&self) -> usize {
        each_point::capacity()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        let lattice = self.0.lattice(points)?;
        let derivatives = Detail::first_derivatives(&points.lattice, self.0.task.julia.is_some());
        // The compiler unrolls the arithmetic of the lengths that it can see.
        each_point::sample(points, self.0.task.detail, |site| match self.0.limbs {
            5 => self.iterate([0; 5], &lattice, site, derivatives, control),
            6 => self.iterate([0; 6], &lattice, site, derivatives, control),
            7 => self.iterate([0; 7], &lattice, site, derivatives, control),
            8 => self.iterate([0; 8], &lattice, site, derivatives, control),
            limbs => self.iterate(vec![0; limbs], &lattice, site, derivatives, control),
        })
    }
}

impl CpuFixed {
    fn iterate(
        &self,
        zero: impl AsMut<[i32]> + Clone,
        lattice: &LatticeLimbs,
        [i, j]: [i32; 2],
        [mut derivative, dc]: [ComplexExp; 2],
        control: &Control,
    ) -> Result<(Sample, Detail)> {
        let mut numbers = [(); 5].map(|()| zero.clone());
        let [re, im, re_squared, im_squared, crossed] = numbers.each_mut().map(AsMut::as_mut);
        let mut weights = [1, i, j, 0];
        let mut side = 1;
        if self.0.task.julia.is_some() {
            re.copy_from_slice(&combine(lattice, 0, weights));
            im.copy_from_slice(&combine(lattice, 1, weights));
            weights = [0, 0, 0, 1];
        } else if compare(&combine(lattice, 1, weights), im).is_lt() {
            // Products round downward, so the two half-planes agree only if they are the same sums.
            side = -1;
        }
        let c_re = combine(lattice, 0, weights);
        let c_im = combine(lattice, 1, weights.map(|weight| weight * side));
        for count in 0..=self.0.task.iterations {
            control.check()?;
            if count > 0 {
                if self.0.task.detail {
                    derivative = derivative * rough(re, im, side) * 2.0 + dc;
                }
                square(re_squared, re);
                square(im_squared, im);
                multiply(crossed, re, im);
                carry_into(re, 0, |at| (re_squared[at] - im_squared[at] + c_re[at]).into());
                add_multiple(im, &c_im, crossed, 2);
            }
            if let Some(fraction) = escape_fraction(re, im) {
                let sample = Sample { count, fraction, status: Status::Escaped as u32 };
                return Ok((sample, Detail::new(rough(re, im, side).to_complex(), derivative)));
            }
        }
        Ok((Sample::LIMIT_REACHED, Detail::default()))
    }
}

/// The exact sum of one part of the lattice's numbers times their weights, less its extra limb.
fn combine(lattice: &LatticeLimbs, part: usize, weights: [i32; 4]) -> Vec<i32> {
    let mut result = vec![0; lattice.len() - 1];
    carry_into(&mut result, 1, |at| {
        lattice[at][part]
            .iter()
            .zip(weights)
            .map(|(&limb, by)| i64::from(limb) * i64::from(by))
            .sum()
    });
    result
}

/// However near z is to zero, this finds its leading bits.
fn rough(re: &[i32], im: &[i32], side: i32) -> ComplexExp {
    let radix = power_of_two(LIMB_BITS.into());
    let enough = power_of_two(40);
    let mut lead = Complex::ZERO;
    let mut exponent = i64::from(LIMB_BITS);
    for (&re, &im) in re.iter().zip(im).rev() {
        if lead.extent() > enough {
            break;
        }
        lead = lead * radix + Complex::new(re.into(), (im * side).into());
        exponent -= i64::from(LIMB_BITS);
    }
    ComplexExp::new(lead, exponent)
}
