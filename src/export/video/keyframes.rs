//! Chooses the frames that are sampled, about one for each doubling.
//!
//! A keyframe is its frame's view on a finer grid, wide enough for all the frames up to the next.
//! Each of those shows it, with the next keyframe fading in where that one reaches.

use super::composition::Layer;
use super::dive::{Dive, smoothstep};
use crate::numeric::{Complex, Decimal};
use crate::view::{Frame, Size, View};

/// A pan or a turn that reaches this far past a keyframe's own picture starts the next.
const MOST_REACH: f64 = 1.2;
/// The next keyframe's edge fades over up to this share of its shorter half-side.
const FEATHER: f64 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Keyframe {
    /// The frame whose view it has.
    pub index: u32,
    /// In samples.
    pub size: Size,
}

pub struct Keyframes {
    pub dive: Dive,
    /// Samples along a pixel's side.
    density: f64,
    list: Vec<Keyframe>,
}

impl Keyframes {
    pub fn new(dive: Dive, samples: u32) -> Self {
        let density = f64::from(samples).sqrt();
        let indices = indices(&dive);
        let ends = indices.iter().skip(1).copied().chain([dive.frames()]);
        let sized = |(&index, end)| {
            let reaches = (index..end).map(|frame| reach(&dive, frame, index));
            let widest = reaches.fold([0.0f64; 2], |[x, y], [u, v]| [x.max(u), y.max(v)]);
            let margin = Layer::filter_radius(density) + 2.0;
            let [width, height] = widest.map(|half| 2 * (half * density + margin).ceil() as u32);
            Keyframe { index, size: Size { width, height } }
        };
        let list = indices.iter().zip(ends).map(sized).collect();
        Self { dive, density, list }
    }

    pub fn all(&self) -> &[Keyframe] {
        &self.list
    }

    /// The samples in the largest.
    pub fn most_points(&self) -> u64 {
        self.list.iter().map(|keyframe| keyframe.size.pixels()).max().unwrap_or(0)
    }

    /// The number of the last keyframe at or before a frame.
    pub fn before(&self, frame: u32) -> usize {
        self.list.partition_point(|keyframe| keyframe.index <= frame) - 1
    }

    /// How far a frame is from its keyframe towards the next, from 0 to under 1.
    pub fn share(&self, frame: u32) -> f64 {
        let Some([from, to]) = self.list[self.before(frame)..].first_chunk() else {
            return 0.0;
        };
        let [from, to, now] = [from.index, to.index, frame].map(|at| self.dive.progress(at));
        (now - from) / (to - from)
    }

    /// What to sample for keyframe `number`. Its rows run along the lattice's second axis.
    pub fn grid_frame(&self, number: usize) -> Frame {
        let Keyframe { index, size } = self.list[number];
        let Frame { view, size: picture } = self.dive.frame(index);
        let rows = self.density * f64::from(picture.height) / f64::from(size.height);
        let zoom = Decimal::from_wide(view.zoom.to_wide() * rows);
        Frame { view: View { zoom, flip: true, ..view }, size }
    }

    /// How a frame sees its keyframe, and the next.
    pub fn layers(&self, frame: u32) -> [Layer; 2] {
        let (number, share) = (self.before(frame), self.share(frame));
        let outer = self.layer(frame, number);
        if share == 0.0 {
            return [outer, outer.faded(0.0, 0.0)];
        }
        // The soft edge narrows to nothing as it leaves the picture.
        let Size { width, height } = self.list[number + 1].size;
        let feather = FEATHER * (1.0 - share) * f64::from(width.min(height)) / 2.0;
        [outer, self.layer(frame, number + 1).faded(smoothstep(share), feather)]
    }

    fn layer(&self, frame: u32, number: usize) -> Layer {
        let (Keyframe { index, size }, end) = (self.list[number], self.dive.end());
        let seen = self.dive.pose(frame).seen_from(self.dive.pose(index));
        let centre = seen.origin * (self.density * f64::from(end.size.height) / 2.0);
        Layer::new(end, size, centre, seen.scale * self.density)
    }
}

fn indices(dive: &Dive) -> Vec<u32> {
    let (last, Size { width, height }) = (dive.frames() - 1, dive.end().size);
    let suits = |frame: u32, keyframe: u32| {
        let [x, y] = reach(dive, frame, keyframe).map(|half| 2.0 * half / MOST_REACH);
        let doublings = dive.pose(frame).depth - dive.pose(keyframe).depth;
        doublings <= 1.0 && x <= f64::from(width) && y <= f64::from(height)
    };
    let next = |&keyframe: &u32| {
        let furthest = (keyframe + 1..=last).take_while(|&frame| suits(frame, keyframe)).last();
        (keyframe < last).then(|| furthest.unwrap_or(keyframe + 1))
    };
    let mut indices: Vec<u32> = std::iter::successors(Some(0), next).collect();
    // A short last stretch would fade in a hurry, just as the picture comes to rest.
    if let [.., from, middle, _] = &mut indices[..] {
        let halfway = (dive.progress(*from) + 1.0) / 2.0;
        *middle = (*from..*middle).find(|&at| dive.progress(at) >= halfway).unwrap_or(*middle);
    }
    indices
}

/// How far a frame's corners lie from a keyframe's centre each way, in the keyframe's pixels.
fn reach(dive: &Dive, frame: u32, keyframe: u32) -> [f64; 2] {
    let seen = dive.pose(frame).seen_from(dive.pose(keyframe));
    let Size { width, height } = dive.end().size;
    let (x, y) = (f64::from(width) / 2.0, f64::from(height) / 2.0);
    let (Complex { re: cos, im: sin }, centre) = (seen.scale, seen.origin * y);
    [
        centre.re.abs() + x * cos.abs() + y * sin.abs(),
        centre.im.abs() + x * sin.abs() + y * cos.abs(),
    ]
}
