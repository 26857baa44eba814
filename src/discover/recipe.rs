//! A sequence of morphs that can be repeated on another place.
//!
//! Its places are measured against the shape that the morphs before them have made, and not against
//! the picture. So it suits a shape of any size, however that is turned.

use super::morph::{Located, MAX_MORPHS, SEARCH_RADII, SearchDisc};
use super::place::Place;
use super::shape::Shape;
use super::trial::{Step, Trial};
use crate::control::Control;
use crate::error::{LibraryError, Result, StoredError};
use crate::numeric::Complex;
use crate::orbit::minibrot::DOUBLING;
use crate::render::{Hardware, limit};
use crate::stored::StoredFormat;
use crate::view::View;
use serde::{Deserialize, Serialize};

const FORMAT: StoredFormat = StoredFormat { name: "recipe", version: 1 };
const BUILT_IN: [&str; 3] = [
    include_str!("../../assets/recipes/tree.toml"),
    include_str!("../../assets/recipes/line.toml"),
    include_str!("../../assets/recipes/cross.toml"),
];
/// No place is further from the middle than so many tips.
const MAX_DISTANCE: f64 = 100.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    #[serde(default)]
    version: u32,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub about: String,
    #[serde(rename = "morph", deserialize_with = "checked_morphs")]
    pub morphs: Vec<RecipeMorph>,
}

/// A place in units of the shape's [tip](Shape::tip).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecipeMorph {
    /// Towards the tip, and a quarter turn anticlockwise from there.
    pub along: f64,
    pub across: f64,
    /// Whether the place is taken as it is. Otherwise the shape's nearest point is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off_shape: bool,
}

fn checked_morphs<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<RecipeMorph>, D::Error> {
    let morphs = Vec::<RecipeMorph>::deserialize(from)?;
    let fault = if !(1..=MAX_MORPHS).contains(&morphs.len()) {
        format!("a recipe must have 1 to {MAX_MORPHS} morphs")
    } else if !morphs.iter().all(|morph| morph.along.hypot(morph.across) <= MAX_DISTANCE) {
        format!("a morph must lie within {MAX_DISTANCE} of the middle")
    } else {
        return Ok(morphs);
    };
    Err(serde::de::Error::custom(fault))
}

impl RecipeMorph {
    pub(super) fn place_on(self, shape: &Shape) -> Place {
        let place = (shape.tip() * Complex::new(self.along, self.across)).into();
        if self.off_shape { place } else { shape.nearest(place) }
    }
}

impl Recipe {
    pub fn parse(text: &str) -> Result<Self, StoredError> {
        Ok(Self { version: FORMAT.version, ..FORMAT.parse_toml(text)? })
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a recipe is plain numbers and text")
    }

    pub fn built_in() -> [Self; 3] {
        BUILT_IN.map(|text| Self::parse(text).expect("a test repeats each of them"))
    }

    /// The recipe for morphs at these `places`. The first is in the `view`, and each other in the
    /// picture that those before it make.
    pub fn of_places(
        name: String,
        view: &View,
        places: &[Place],
        hardware: &Hardware,
        control: &Control,
    ) -> Result<Self> {
        let (mut shape, _) = shape_in(view, hardware, control)?;
        let mut measure = |&place: &Place| {
            let Complex { re, im } = Complex::from(place) / shape.tip();
            let [along, across] = [re, im].map(|part| (part * 1e6).round() / 1e6);
            let off_shape = shape.nearest(place).distance(place) > SEARCH_RADII[0];
            shape = shape.doubled(place);
            RecipeMorph { along, across, off_shape }
        };
        let morphs = places.iter().map(&mut measure).collect();
        Ok(Self { version: FORMAT.version, name, about: String::new(), morphs })
    }

    /// The inverse of [`Self::of_places`], for any view.
    pub fn places(
        &self,
        view: &View,
        hardware: &Hardware,
        control: &Control,
    ) -> Result<Vec<Place>> {
        let (shape, _) = shape_in(view, hardware, control)?;
        Ok(self.places_on(shape))
    }

    /// Carries the morphs out from a view, and returns the place after each.
    pub fn repeat(&self, from: &View, hardware: &Hardware, control: &Control) -> Result<Vec<Step>> {
        let (shape, mut here) = shape_in(from, hardware, control)?;
        let mut way = Vec::new();
        for (index, place) in self.places_on(shape).into_iter().enumerate() {
            control.report("morphing", index as f64 / self.morphs.len() as f64);
            let part = control.part();
            let discs =
                SearchDisc::around(&here.view, place, 1.0, limit::max_period(here.iterations));
            let located = Located::first(discs, |disc| disc.locate(&part))?;
            let located = located.ok_or(LibraryError::RecipeMisses(index + 1))?;
            here = here.morphed(&located, &located.refine(DOUBLING, &part)?);
            way.push(here.clone());
        }
        Ok(way)
    }

    fn places_on(&self, mut shape: Shape) -> Vec<Place> {
        let place = |morph: &RecipeMorph| {
            let place = morph.place_on(&shape);
            shape = shape.doubled(place);
            place
        };
        self.morphs.iter().map(place).collect()
    }
}

fn shape_in(view: &View, hardware: &Hardware, control: &Control) -> Result<(Shape, Step)> {
    view.check_mandelbrot("morphing")?;
    let trial = Trial::of_unknown(view.clone(), Trial::FINE, hardware, &control.part())?;
    let shape = trial.shape().filter(|_| trial.has_edge()).ok_or(LibraryError::NoShape)?;
    Ok((shape, trial.step))
}
