//! From other programs' radii, spans and corners to a centre and a zoom.

use crate::error::{FormatError, Result};
use crate::numeric::{Complex, Decimal, FloatExp};
use crate::view::{Centre, Matrix, PolarFactors, View};
use rug::Float;

/// Bits for working out a zoom.
pub const ZOOM_PRECISION: u32 = 128;

/// The view whose picture has at each place, rightward and upward, what this one's has where
/// `places` takes it.
pub fn deformed(view: View, places: Matrix) -> Result<View> {
    // Files hold angles such as 4e-16, which move no pixel.
    const NEGLIGIBLE: f64 = 1e-5;
    let Matrix { across, up } = Matrix::IDENTITY;
    if (places.across - across).norm().max((places.up - up).norm()) < NEGLIGIBLE {
        return Ok(view);
    }
    let own = view.matrix();
    let PolarFactors { scale, stretch, rotation, flip } =
        places.map(|place| own.apply(place)).polar_factors();
    // A matrix with no area has no zoom, so its stretch is refused first.
    let view = View { rotation: 0.0, flip, stretch, ..view }.checked()?;
    let zoom = derived_zoom(&(view.zoom.to_float(ZOOM_PRECISION) / scale))?;
    Ok(View { zoom, rotation, ..view })
}

/// Fractint's and Ultra Fractal's deformation: the picture is magnified across by `stretch`, and
/// its upper rows look `skew` degrees further to the right.
pub fn stretched_and_skewed(view: View, stretch: f64, skew: f64) -> Result<View> {
    let lean = Complex::from_degrees(skew);
    let across = Complex::new(stretch.recip(), 0.0);
    deformed(view, Matrix { across, up: Complex::new(lean.re.recip() * lean.im, 1.0) })
}

/// A zoom that was worked out from another program's scale, to 20 digits.
pub fn derived_zoom(zoom: &Float) -> Result<Decimal> {
    let (negative, digits, exponent) = zoom.to_sign_string_exp(10, Some(20));
    let Some(exponent) = exponent.filter(|_| !negative) else {
        return Err(FormatError::SizeOutOfRange.into());
    };
    let (first, rest) = digits.split_at(1);
    let mantissa = format!("{first}.{rest}");
    format!("{}e{}", mantissa.trim_end_matches('0').trim_end_matches('.'), exponent - 1).parse()
}

/// The zoom from the distance between the top and bottom edges.
pub fn zoom_of_height(height: Float) -> Result<Decimal> {
    derived_zoom(&(4 / Float::with_val(ZOOM_PRECISION, height)))
}

/// The zoom from the distance between the centre and the top edge.
pub fn zoom_of_radius(radius: &Decimal) -> Result<Decimal> {
    zoom_of_height(radius.to_float(ZOOM_PRECISION) * 2)
}

/// Arithmetic on corners that loses none of their digits.
pub struct Exact {
    places: usize,
}

impl Exact {
    pub fn for_corners<'a>(corners: impl IntoIterator<Item = &'a Decimal>) -> Result<Self> {
        let mut places = 0;
        for corner in corners {
            if corner.to_float_exp().abs() > View::MAX_COORDINATE.into() {
                return Err(FormatError::CornersTooFar { max: View::MAX_COORDINATE }.into());
            }
            places = places.max(corner.places() + 1);
        }
        if places > Decimal::MAX_EXPONENT {
            return Err(FormatError::CornersTooPrecise { max: Decimal::MAX_EXPONENT }.into());
        }
        Ok(Self { places: places as usize })
    }

    pub fn float(&self, number: &Decimal) -> Float {
        number.to_float(4 * self.places as u32 + ZOOM_PRECISION)
    }

    /// The same, with the places that a picture of this positive `height` can show, if they are more
    /// than the corners have. A quotient of theirs has no last place.
    pub fn resolving(self, height: &Float) -> Self {
        let needed = Centre::places_for(FloatExp::from_float(height));
        Self { places: needed.max(self.places - 1) }
    }

    pub fn moved(&self, corner: &Decimal, offset: Float) -> Decimal {
        Decimal::from_float(&(self.float(corner) + offset), self.places)
    }

    pub fn middle(&self, first: &Decimal, second: &Decimal) -> Decimal {
        Decimal::from_float(&((self.float(first) + self.float(second)) / 2), self.places)
    }
}

/// The upright view of a rectangle, with the rectangle's height.
pub fn view_of_bounds([left, right, bottom, top]: &[Decimal; 4]) -> Result<View> {
    let exact = Exact::for_corners([left, right, bottom, top])?;
    let centre = Centre { re: exact.middle(left, right), im: exact.middle(bottom, top) };
    Ok(View::upright(centre, zoom_of_height(exact.float(top) - exact.float(bottom))?))
}

/// A warning if a coordinate's last digit is worth more than the picture's height, since it was
/// then probably cut short. Multiples of a quarter, such as those of −2 and i, count as exact.
pub fn too_few_digits(view: &View) -> Option<String> {
    let needed = -(view.half_height() * 2.0).log10();
    let is_exact = |part: &Decimal| part.places() <= 2 && (part.to_float(53) << 2u32).is_integer();
    let places = [&view.centre.re, &view.centre.im]
        .into_iter()
        .filter(|part| !is_exact(part) && !part.to_float_exp().is_zero())
        .map(Decimal::places)
        .min()?;
    ((places as f64) < needed).then(|| {
        format!(
            "the centre has too few digits for its zoom: {places} decimal places, where about {} \
             are needed",
            needed.ceil() + 3.0
        )
    })
}
