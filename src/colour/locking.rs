//! Setting and ending a colouring's [`Lock`].

use super::lock::{Holds, Lock};
use super::{Colouring, Scale};
use crate::view::{Frame, View};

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
