//! A first run's four lessons. Each ends when the user has done what it tells of, so the tour never
//! needs the keys.

use crate::colour::Colouring;

/// The first lesson ends after a zoom by so many doublings.
const LEARNT_DOUBLINGS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lesson {
    Zoom,
    Morph,
    Colour,
    Export,
}

/// What the user has done so far.
#[derive(Clone)]
pub struct Deeds {
    /// log₂ of the zoom.
    pub doublings: f64,
    /// The present place in the history, if a morph led to it.
    pub morph: Option<u64>,
    pub colouring: Colouring,
    pub exports: usize,
}

#[derive(Default)]
pub struct Tour {
    lesson: Option<Lesson>,
    /// The deeds when that lesson began.
    before: Option<Deeds>,
}

impl Lesson {
    pub const ALL: [Self; 4] = [Self::Zoom, Self::Morph, Self::Colour, Self::Export];
}

impl Tour {
    pub fn lesson(&self) -> Option<Lesson> {
        self.lesson
    }

    pub fn start(&mut self) {
        *self = Self { lesson: Some(Lesson::Zoom), before: None };
    }

    pub fn end(&mut self) {
        *self = Self::default();
    }

    pub fn skip_lesson(&mut self) {
        let lesson = self.lesson.and_then(|lesson| Lesson::ALL.get(lesson as usize + 1).copied());
        *self = Self { lesson, before: None };
    }

    /// Goes on to the next lesson if this one is learnt, and says whether it did.
    pub fn follow(&mut self, now: Deeds) -> bool {
        let before = self.before.get_or_insert_with(|| now.clone());
        let is_learnt = self.lesson.is_some_and(|lesson| match lesson {
            Lesson::Zoom => (now.doublings - before.doublings).abs() >= LEARNT_DOUBLINGS,
            Lesson::Morph => now.morph.is_some() && now.morph != before.morph,
            Lesson::Colour => now.colouring != before.colouring,
            Lesson::Export => now.exports > before.exports,
        });
        if is_learnt {
            self.skip_lesson();
        }
        is_learnt
    }
}
