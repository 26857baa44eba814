//! The colours of a `.kfr` or a `.kfp`, which are stored blue first.

use crate::colour::{Blend, Colouring, Curve, FixedTransfer, Gradient, Palette, Srgb, Transfer};
use crate::error::Result;
use crate::formats::location::dropped;
use crate::formats::syntax::fields::{Field, Fields};

const TABLE_LENGTH: f64 = 1024.0;
/// By `ColorMethod`. The seventh adds the count to the distance, which we do not.
const CURVES: [Curve; 12] = [
    Curve::Linear,
    Curve::SquareRoot,
    Curve::CubeRoot,
    Curve::Log,
    Curve::Stretched,
    Curve::Distance,
    Curve::Distance,
    Curve::DistanceLog,
    Curve::DistanceRoot,
    Curve::LogLog,
    Curve::Arctangent,
    Curve::FourthRoot,
];
const DISTANCE_PLUS_COUNT: f64 = 6.0;
const ANALYTIC_DIFFERENCES: f64 = 7.0;
const HIGH_RADIUS: f64 = 10_000.0;

pub fn read(fields: &Fields, warnings: &mut Vec<String>) -> Result<Option<Colouring>> {
    let Some(keys) = fields.get("Colors")?.filter(|keys| !keys.value.is_empty()) else {
        return Ok(None);
    };
    let method = fields.number_or("ColorMethod", 0.0)?;
    let curve = CURVES.get(method as usize).copied();
    let older_method = fields.number_or("SmoothMethod", 0.0)?;
    let is_linear = fields.number_or("SmoothingMethod", older_method)? != 0.0;
    let by_distance = (5.0..=8.0).contains(&method);
    warnings.extend(dropped(&[
        (curve.is_none(), "the colour method"),
        (method == DISTANCE_PLUS_COUNT, "the count's part in the colour method"),
        (
            by_distance && fields.number_or("Differences", 0.0)? != ANALYTIC_DIFFERENCES,
            "distance from neighbouring pixels (the exact distance is used)",
        ),
        (is_linear, "linear smoothing"),
        (fields.differs("Slopes", 0.0)?, "slopes"),
        (fields.differs("MultiColor", 0.0)?, "infinite waves (MultiColor)"),
        (fields.differs("ColorPhaseStrength", 0.0)?, "colouring by phase"),
        (fields.differs("TextureEnabled", 0.0)?, "the texture"),
        (fields.differs("UseOpenGL", 0.0)?, "the colouring shader"),
    ]));

    let is_blended = fields.number_or("Smooth", 1.0)? != 0.0;
    let blend = if is_blended { Blend::Cosine } else { Blend::CosineSteps };
    let divisor = Some(fields.number_or("IterDiv", 1.0)?).filter(|divisor| *divisor != 0.0);
    let interior = fields.get("InteriorColor")?.map(colours).transpose()?;
    let colouring = Colouring {
        density: divisor.map_or(1.0, f64::recip),
        offset: fields.number_or("ColorOffset", 0.0)? / TABLE_LENGTH,
        interior: interior.map_or(Srgb([0; 3]), |colours| colours[0]),
        transfer: Transfer::Fixed(FixedTransfer {
            curve: curve.unwrap_or_default(),
            shift: shift_for(escape_radius(fields, older_method)?),
            whole: fields.flag("Flat")?,
        }),
        ..Colouring::flat(Palette::Custom(Gradient::even(colours(keys)?, blend)))
    };
    colouring.checked().map(Some)
}

fn colours(field: &Field) -> Result<Vec<Srgb>> {
    Ok(field.triples()?.into_iter().map(|[blue, green, red]| Srgb([red, green, blue])).collect())
}

fn escape_radius(fields: &Fields, older_method: f64) -> Result<f64> {
    Ok(match fields.number_or("BailoutRadiusPreset", older_method)? {
        0.0 => HIGH_RADIUS,
        3.0 => fields.number_or("BailoutRadiusCustom", 2.0)?.max(2.0),
        _ => 2.0,
    })
}

/// Kalles Fraktaler's smooth count minus Hadal's.
fn shift_for(escape_radius: f64) -> f64 {
    escape_radius.log2().log2() - 1.0
}

pub fn write(colouring: &Colouring, warnings: &mut Vec<String>) -> String {
    let fixed = match colouring.transfer {
        Transfer::Fixed(fixed) => Some(fixed),
        _ => None,
    };
    let is_shaded = colouring.distance_shading > 0.0 || colouring.slope_lighting > 0.0;
    if fixed.is_none() || is_shaded {
        warnings
            .push("a .kfr keeps the palette, but not its shading or its fit to the frame".into());
    }
    let fixed =
        fixed.unwrap_or(FixedTransfer { shift: shift_for(HIGH_RADIUS), ..Default::default() });
    let gradient = colouring.palette.gradient();
    let is_cosine = matches!(gradient.blend, Blend::Cosine | Blend::CosineSteps);
    let keys = if is_cosine && gradient.positions.is_empty() {
        gradient.colours.clone()
    } else {
        let to_bytes = |entry: [f32; 3]| Srgb(entry.map(|part| (part * 255.0).round() as u8));
        gradient.table().into_iter().map(to_bytes).collect()
    };
    let listed = |Srgb([red, green, blue]): Srgb| format!("{blue},{green},{red},");
    let radius = (fixed.shift + 1.0).clamp(0.0, 6.0).exp2().exp2().round();
    format!(
        "IterDiv: {}\nSmoothMethod: 0\nSmoothingMethod: 0\nBailoutRadiusPreset: {}\n\
         BailoutRadiusCustom: {radius}\nColorMethod: {}\nDifferences: {ANALYTIC_DIFFERENCES}\n\
         ColorOffset: {}\nColors: {}\nInteriorColor: {}\nSmooth: {}\nFlat: {}\nSlopes: 0\n",
        colouring.density.recip().clamp(-1e15, 1e15),
        if radius == HIGH_RADIUS { 0 } else { 3 },
        CURVES.iter().position(|curve| *curve == fixed.curve).unwrap_or_default(),
        (colouring.offset.rem_euclid(1.0) * TABLE_LENGTH).round() % TABLE_LENGTH,
        keys.into_iter().map(listed).collect::<String>(),
        listed(colouring.interior),
        u8::from(!matches!(gradient.blend, Blend::CosineSteps | Blend::Steps)),
        u8::from(fixed.whole),
    )
}
