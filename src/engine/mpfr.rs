//! z²+c for every point in MPFR: slow, and right at any depth.

use super::{Detail, ESCAPE_RADIUS, Engine, Sample, Task, Tile};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::WideComplex;
use crate::view::{Centre, Points};
use rayon::prelude::*;
use rug::{Assign, Float};

pub struct Mpfr {
    task: Task,
    reference: (Float, Float),
}

impl Mpfr {
    pub fn new(task: &Task) -> Self {
        let reference = task.reference.to_floats(Centre::precision_for(task.pitch));
        Self { task: task.clone(), reference }
    }

    fn iterate(
        &self,
        offset: WideComplex,
        pixel: WideComplex,
        control: &Control,
    ) -> Result<(Sample, Detail)> {
        let c_re = self.reference.0.clone() + offset.re().to_float();
        let c_im = self.reference.1.clone() + offset.im().to_float();
        let [mut re, mut im, mut sum, mut difference] = [(); 4].map(|()| Float::new(c_re.prec()));
        let (mut z, mut slope) = (WideComplex::ZERO, WideComplex::ZERO);
        for count in 1..=self.task.iterations {
            control.check()?;
            slope = slope * z * 2.0 + pixel;
            sum.assign(&re + &im);
            difference.assign(&re - &im);
            im *= &re;
            im <<= 1;
            im += &c_im;
            re.assign(&sum * &difference);
            re += &c_re;
            z = WideComplex::from_floats(&re, &im);
            if z.to_complex().norm() > ESCAPE_RADIUS {
                return Ok((
                    Sample::escaped(count, z.to_complex()),
                    Detail::new(z.to_complex(), slope),
                ));
            }
        }
        Ok((Sample::LIMIT_REACHED, Detail::default()))
    }
}

impl Engine for Mpfr {
    fn capacity(&self) -> usize {
        1024 * rayon::current_num_threads()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        let (samples, mut details): (Vec<Sample>, Vec<Detail>) = (0..points.len())
            .into_par_iter()
            .map(|index| self.iterate(points.offset(index), points.lattice.pixel(), control))
            .collect::<Result<_>>()?;
        if !self.task.detail {
            details.clear();
        }
        Ok(Tile { samples, details, ..Tile::default() })
    }
}
