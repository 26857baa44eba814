//! A smooth curve through waypoints that never overshoots: the monotone cubic of Fritsch and
//! Butland, at rest at both ends.

/// It holds at least one point, each a time and a value. The times rise.
#[derive(Clone, Debug)]
pub struct MonotoneCubic(Vec<(f64, f64)>);

impl MonotoneCubic {
    /// It has the value `start` at time zero, unless one of the `points` says otherwise.
    pub fn new(start: f64, points: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut points: Vec<_> = points.collect();
        if points.first().is_none_or(|(time, _)| *time > 0.0) {
            points.insert(0, (0.0, start));
        }
        Self(points)
    }

    pub fn is_constant(&self) -> bool {
        self.0.len() == 1
    }

    pub fn at(&self, time: f64) -> f64 {
        let next = self.0.partition_point(|(at, _)| *at <= time).max(1);
        let (begins, from) = self.0[next - 1];
        let Some(&(ends, to)) = self.0.get(next) else {
            return from;
        };
        let span = ends - begins;
        let rise = to - from;
        let share = ((time - begins) / span).max(0.0);
        let [leaving, arriving] = [next - 1, next].map(|index| self.slope(index) * span);
        let square = 3.0 * rise - 2.0 * leaving - arriving;
        let cube = leaving + arriving - 2.0 * rise;
        (from + share * (leaving + share * (square + share * cube)))
            .clamp(from.min(to), from.max(to))
    }

    /// A weighted harmonic mean of the secants on either side, or zero at a turning point or an end.
    fn slope(&self, index: usize) -> f64 {
        let Some(&[before, here, after]) = self.0.get(index.wrapping_sub(1)..index + 2) else {
            return 0.0;
        };
        let behind = here.0 - before.0;
        let ahead = after.0 - here.0;
        let earlier = (here.1 - before.1) / behind;
        let later = (after.1 - here.1) / ahead;
        if earlier * later <= 0.0 {
            return 0.0;
        }
        3.0 * (behind + ahead) / ((behind + 2.0 * ahead) / earlier + (2.0 * behind + ahead) / later)
    }
}
