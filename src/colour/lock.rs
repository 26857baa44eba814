//! Colour locks, which hold the fit of one frame in place of the fit of the frame being painted.
//!
//! A fit is right only near the view that it was measured in: a few doublings away the counts have
//! left its range, and the picture is one flat colour. So an automatic lock names its view, and is
//! applied only by [`Painter::for_frame`](super::Painter::for_frame), which compares the two. Code
//! that carries one along to another view by mistake gets a fresh fit, never a flat picture.

use super::{Colouring, Scale, ranges};
use crate::error::Result;
use crate::view::{Frame, Size, View};
use serde::{Deserialize, Serialize};

/// The fit of one frame, and the views in which it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    #[serde(default)]
    holds: Holds,
    /// That frame's width over its height, on which Kalles Fraktaler's distances depend.
    pub(super) aspect: f64,
    pub(super) scale: Scale,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Holds {
    /// The user set the lock.
    Everywhere,
    /// The lock is automatic, and belongs to the view with this [fingerprint](View::fingerprint).
    InView(u32),
    /// A file that does not say who set its lock gets an automatic one, when its view is known.
    #[default]
    Nowhere,
}

impl Lock {
    fn new(holds: Holds, scale: &Scale, size: Size) -> Self {
        let aspect = f64::from(size.width) / f64::from(size.height);
        Self { holds, aspect, scale: scale.clone() }
    }

    pub(super) fn check(&self) -> Result<()> {
        ranges::check(&[("aspect", self.aspect, 1e-7..=1e7)])?;
        self.scale.check()
    }
}

impl Colouring {
    /// Whether the user has locked the colours, so that they hold wherever the view goes.
    pub fn is_locked_by_user(&self) -> bool {
        self.user_lock().is_some()
    }

    /// Keeps the colours that `frame` now has in every other view. `scale` is that frame's.
    #[must_use]
    pub fn locked_by_user(self, scale: &Scale, frame: &Frame) -> Self {
        let lock = match self.lock_in(&frame.view) {
            Some(present) => Lock { holds: Holds::Everywhere, ..present.clone() },
            None => Lock::new(Holds::Everywhere, scale, frame.size),
        };
        Self { lock: Some(lock), ..self }
    }

    /// Keeps the colours that `frame` now has in frames of other shapes, until the view changes.
    /// `scale` is that frame's.
    #[must_use]
    pub fn locked_to_view(self, scale: &Scale, frame: &Frame) -> Self {
        if self.lock_in(&frame.view).is_some() {
            return self;
        }
        let holds = Holds::InView(frame.view.fingerprint());
        Self { lock: Some(Lock::new(holds, scale, frame.size)), ..self }
    }

    /// TEMPORARY: use `locked_by_user` or `locked_to_view`.
    #[must_use]
    pub fn locked(self, scale: &Scale, size: Size) -> Self {
        Self { lock: self.lock.or_else(|| Some(Lock::new(Holds::Everywhere, scale, size))), ..self }
    }

    /// Without any lock, as a look is.
    #[must_use]
    pub fn unlocked(self) -> Self {
        Self { lock: None, ..self }
    }

    /// This colouring replaced by `look`. A lock that the user set stays.
    #[must_use]
    pub fn with_look(&self, look: Self) -> Self {
        Self { lock: self.user_lock().cloned(), ..look }
    }

    /// Without an automatic lock, for a zoom through many views.
    #[must_use]
    pub fn without_automatic_lock(self) -> Self {
        Self { lock: self.user_lock().cloned(), ..self }
    }

    /// Without the automatic lock of any view but `view`.
    #[must_use]
    pub fn in_view(self, view: &View) -> Self {
        Self { lock: self.lock_in(view).cloned(), ..self }
    }

    /// Settles the lock of a colouring that a file holds beside `view`.
    pub(crate) fn read_beside(mut self, view: &View) -> Self {
        if let Some(lock) = self.lock.as_mut().filter(|lock| lock.holds == Holds::Nowhere) {
            lock.holds = Holds::InView(view.fingerprint());
        }
        self.in_view(view)
    }

    pub(super) fn user_lock(&self) -> Option<&Lock> {
        self.lock.as_ref().filter(|lock| lock.holds == Holds::Everywhere)
    }

    /// The lock that is in force in `view`.
    pub(super) fn lock_in(&self, view: &View) -> Option<&Lock> {
        let is_own = |lock: &&Lock| lock.holds == Holds::InView(view.fingerprint());
        self.user_lock().or_else(|| self.lock.as_ref().filter(is_own))
    }
}
