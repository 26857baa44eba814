//! Hadal's own TOML.

use crate::colour::Colouring;
use crate::error::{FormatError, Result};
use crate::formats::labels::{Role, role_of_key};
use crate::formats::location::{Filing, Location, Opened};
use crate::formats::number::{parse_degrees, parse_finite, parse_julia, parse_zoom};
use crate::formats::picture_settings::PictureSettings;
use crate::formats::syntax::fields::{Field, Fields};
use crate::formats::syntax::toml::Toml;
use crate::formats::text::{excerpt, short_list};
use crate::numeric::Decimal;
use crate::stored::StoredFormat;
use crate::view::{Centre, Stretch, View};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const PROGRAM: &str = "Hadal";
/// The second version added layers, and the third Julia sets, the stretch, `[picture]` and more
/// colouring.
const FORMAT: StoredFormat = StoredFormat { name: "location", version: 3 };
const COLOURING: &str = "colouring";
const PICTURE: &str = "picture";
const KEYS: [&str; 13] = [
    "version",
    "name",
    "re",
    "im",
    "zoom",
    "iterations",
    "rotation",
    "flip",
    "stretch",
    "stretch_angle",
    "julia",
    COLOURING,
    PICTURE,
];
/// No picture depends on these, so a key that resembles one is not refused.
const FILING_KEYS: [&str; 2] = ["tags", "added"];
/// What other programs call our keys.
const FOREIGN_KEYS: [(&str, &str); 9] = [
    ("real", "re"),
    ("imag", "im"),
    ("iter", "iterations"),
    ("maxiter", "iterations"),
    ("max_iterations", "iterations"),
    ("rotate", "rotation"),
    ("angle", "rotation"),
    ("reflect", "flip"),
    ("colour", COLOURING),
];

/// `re`, `im` and `zoom` are also what people paste. Without other evidence, the file must read
/// with nothing left over.
pub fn recognises(toml: &Toml) -> bool {
    let fields = &toml.fields;
    let is_quoted = |key| fields.find(key).is_some_and(|field| field.is_quoted);
    let has_other_scale = || {
        let is_scale = |role| matches!(role, Role::Zoom | Role::Radius | Role::Span | Role::Scale);
        !fields.has("zoom")
            && fields.list.iter().filter_map(|field| role_of_key(&field.key)).any(is_scale)
    };
    let has_version =
        fields.find("version").is_some_and(|field| field.value.parse::<u32>().is_ok());
    let has_other_centre = !fields.has_any(&["re", "im"]) && fields.has_any(&["x", "real"]);
    let is_plain = || {
        let mut others = fields.unknown(&KEYS);
        !toml.is_mended && others.all(is_filing) && read(toml).is_ok()
    };
    has_version && !has_other_centre
        || leading(fields, 1).has(COLOURING)
        || (is_quoted("re") || is_quoted("im")) && !has_other_scale()
        || is_plain()
}

pub fn read(toml: &Toml) -> Result<Opened> {
    let fields = &toml.fields;
    let colouring = colouring(toml)?;
    let warnings = check_keys(fields)?.into_iter().collect();
    if !fields.has_any(&["re", "im", "zoom"]) {
        return Err(FormatError::NoLocation.into());
    }
    let degrees = |key| fields.get(key)?.map_or(Ok(0.0), |field| field.parse(parse_degrees));
    let view = View {
        centre: fields.centre("re", "im")?,
        zoom: fields.require("zoom")?.parse(parse_zoom)?,
        rotation: degrees("rotation")?,
        flip: fields.flag("flip")?,
        stretch: Stretch {
            ratio: fields.number_or("stretch", 1.0)?,
            angle: degrees("stretch_angle")?,
        },
        julia: julia(fields)?,
    };
    let colouring = colouring.map(|colouring| colouring.read_beside(&view));
    let mut opened = Opened::new(PROGRAM, view, fields.iterations("iterations")?);
    opened.location.colouring = colouring;
    opened.location.picture =
        table::<PictureSettings>(toml, PICTURE)?.map(PictureSettings::checked).transpose()?;
    let name = fields.get("name")?.map(|field| field.value.clone());
    let [tags, added] =
        FILING_KEYS.map(|key| fields.find(key).map(|field| &field.mark_read().value));
    let filing = Filing {
        tags: tags.map(|tags| Filing::parse_tags(tags)).unwrap_or_default(),
        added: added.and_then(|added| added.parse().ok()),
    };
    Ok(Opened { name, filing, warnings, ..opened })
}

/// Other programs' files have a switch of this name, which people copy.
fn julia(fields: &Fields) -> Result<Option<Centre>> {
    let field = fields.get("julia")?.filter(|field| !matches!(field.flag(), Ok(false)));
    field.map(|field| field.parse(parse_julia)).transpose()
}

pub fn colouring(toml: &Toml) -> Result<Option<Colouring>> {
    check_version(&toml.fields)?;
    let known: Vec<_> = Colouring::KEYS.iter().map(|key| format!("{COLOURING}.{key}")).collect();
    let given = leading(&toml.fields, 2);
    let prefix = format!("{COLOURING}.");
    let is_stray = |field: &&Field| {
        let key = field.key.to_ascii_lowercase();
        key.starts_with(&prefix) && !known.contains(&key)
    };
    if let Some(stray) = given.list.iter().find(is_stray) {
        return Err(stray.error(FormatError::UnknownColouringKey(Colouring::KEYS)));
    }
    let Some(mut colouring) = table::<Colouring>(toml, COLOURING)? else {
        return Ok(None);
    };
    // Tables are read in lower case, but the layers' names are the user's own text.
    let names = toml.fields.list.iter().filter(|field| field.is("colouring.layers.name"));
    let names = names.filter(|field| !field.value.is_empty());
    let named = colouring.layers.iter_mut().filter(|layer| !layer.name.is_empty());
    named.zip(names).for_each(|(layer, field)| layer.name.clone_from(&field.value));
    colouring.checked().map(Some)
}

/// A table that serde reads. It refuses the keys that it does not know.
fn table<T: DeserializeOwned>(toml: &Toml, name: &str) -> Result<Option<T>> {
    let prefix = format!("{name}.");
    let is_own = |field: &&Field| field.key.to_ascii_lowercase().starts_with(&prefix);
    toml.fields.list.iter().filter(is_own).for_each(|field| _ = field.mark_read());
    toml.table(name)
}

pub fn is_palette(fields: &Fields) -> bool {
    let is_current = check_version(fields).is_ok();
    is_current && !fields.has_any(&["re", "im", "zoom"]) && leading(fields, 1).has(COLOURING)
}

fn check_version(fields: &Fields) -> Result<()> {
    let Some(field) = fields.get("version")? else {
        return Ok(());
    };
    let newest = FORMAT.version;
    match field.parse(parse_finite)? {
        ..1.0 => Err(field.error(FormatError::OutOfRange { min: 1.0, max: newest.into() })),
        version => {
            let checked = FORMAT.check_version(version.ceil() as u32);
            checked.map_err(|cause| FormatError::Newer { cause, newest }.into())
        }
    }
}

fn is_filing(field: &Field) -> bool {
    FILING_KEYS.iter().any(|key| field.is(key))
}

/// The keys, cut to their first few dotted parts.
fn leading(fields: &Fields, parts: usize) -> Fields {
    let cut = |field: &Field| {
        Field::new(&field.key.split('.').take(parts).collect::<Vec<_>>().join("."), "", field.line)
    };
    Vec::from_iter(fields.list.iter().map(cut)).into()
}

/// A key that was meant as one of ours is an error, since the picture would be wrong without it.
/// Any other gets a warning.
fn check_keys(fields: &Fields) -> Result<Option<String>> {
    let keys = leading(fields, 1);
    for (theirs, ours) in FOREIGN_KEYS {
        if let Some(field) = keys.get(theirs)? {
            return Err(field.error(FormatError::Misspelt(ours.into())));
        }
    }
    keys.check_spelling(&KEYS)?;
    // Those that bear on the view or name a formula are left to the review.
    let unknown = keys.unknown(&KEYS).filter(|key| role_of_key(&key.key).is_none());
    let unknown = unknown.filter(|field| !is_filing(field));
    let unknown = short_list(unknown.map(|field| excerpt(&field.key)));
    Ok((!unknown.is_empty()).then(|| format!("unknown keys were ignored: {unknown}")))
}

pub fn write(location: &Location, name: Option<&str>, filing: &Filing) -> String {
    #[derive(Serialize)]
    struct Stored<'a> {
        version: u32,
        name: Option<&'a str>,
        tags: Option<&'a [String]>,
        added: Option<u64>,
        julia: Option<String>,
        re: &'a Decimal,
        im: &'a Decimal,
        zoom: &'a Decimal,
        iterations: Option<u64>,
        rotation: Option<f64>,
        flip: Option<bool>,
        stretch: Option<f64>,
        stretch_angle: Option<f64>,
        picture: Option<PictureSettings>,
        colouring: Option<&'a Colouring>,
    }
    let view = &location.view;
    let colouring = location.colouring.clone().map(|colouring| colouring.in_view(view));
    let stretch = Some(view.stretch).filter(|stretch| !stretch.is_none());
    let is_plain = stretch.is_none() && view.julia.is_none();
    let stored = Stored {
        version: if is_plain { version_for(colouring.as_ref(), location.picture) } else { 3 },
        name,
        tags: (!filing.tags.is_empty()).then_some(&filing.tags),
        added: filing.added,
        julia: view.julia.as_ref().map(Centre::to_string),
        re: &view.centre.re,
        im: &view.centre.im,
        zoom: &view.zoom,
        iterations: location.iterations,
        rotation: (view.rotation != 0.0).then_some(view.rotation),
        flip: view.flip.then_some(true),
        stretch: stretch.map(|stretch| stretch.ratio),
        stretch_angle: stretch.map(|stretch| stretch.angle),
        picture: location.picture,
        colouring: colouring.as_ref(),
    };
    toml::to_string(&stored).expect("every part of a location has a TOML form")
}

/// The earliest version that has the tables which the file needs, so that earlier releases open
/// all that they can.
fn version_for(colouring: Option<&Colouring>, picture: Option<PictureSettings>) -> u32 {
    if picture.is_some() { 3 } else { colouring.map_or(1, Colouring::version) }
}

/// A look's file, which has colours and no view.
pub fn write_colours(name: &str, colouring: &Colouring) -> String {
    #[derive(Serialize)]
    struct Stored<'a> {
        version: u32,
        name: &'a str,
        colouring: &'a Colouring,
    }
    let colouring = &colouring.clone().unlocked();
    let stored = Stored { version: version_for(Some(colouring), None), name, colouring };
    toml::to_string(&stored).expect("every part of a colouring has a TOML form")
}
