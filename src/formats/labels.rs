//! What people and programs call the parts of a location.

use super::text::words;
use std::collections::HashMap;
use std::sync::LazyLock;

/// The part of a location that a label names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Re,
    Im,
    /// Both coordinates.
    Centre,
    Zoom,
    Radius,
    /// A length across the picture, which may be its width, its height or half of either.
    Span,
    /// A zoom or a length.
    Scale,
    /// An iteration limit or a zoom.
    Depth,
    Limit,
    Rotation,
    Flip,
    Left,
    Right,
    Bottom,
    Top,
    /// Bears on the view in a way that Hadal cannot show.
    Distortion,
    Formula,
    /// A formula, or any other sort of category.
    Kind,
    Power,
    Julia,
}

/// The names of each role, without spaces, punctuation or capitals.
const NAMES: [(Role, &str); 20] = [
    (Role::Re, "re real x cx cr cre creal xc x0 xcenter xcentre xpos posx xcoord realpart"),
    (Role::Im, "im imag imaginary y cy ci cim cimag yc y0 ycenter ycentre ypos posy ycoord img"),
    (
        Role::Centre,
        "center centre centered centred c location position coordinates coordinate coords point \
         lookat xy reim",
    ),
    (Role::Zoom, "zoom zoomed magnification magnified mag magn zoomfactor zoomdepth"),
    (Role::Radius, "radius r halfheight"),
    (Role::Span, "size span diameter extent range width height halfwidth w h"),
    (Role::Scale, "scale z zoomlevel"),
    (Role::Depth, "depth"),
    (
        Role::Limit,
        "iterations iteration iter iters itr its maxiter maxiters maxit maxitr maxiteration \
         maxiterations numiterations iterationlimit iterlimit iterationcap itermax iterationsmax \
         limit nmax maxn dwell maxdwell maxdepth",
    ),
    (Role::Rotation, "rotation rotate rotated rot angle rotationangle rotateangle"),
    (Role::Flip, "flip flipped flipy reflect"),
    (Role::Left, "xmin minx remin minre realmin minreal"),
    (Role::Right, "xmax maxx remax maxre realmax maxreal"),
    (Role::Bottom, "ymin miny immin minim imagmin minimag"),
    (Role::Top, "ymax maxy immax maxim imagmax maximag"),
    (Role::Distortion, "skew stretch shear mirror mirrored flipx invert inverted"),
    (
        Role::Formula,
        "formula fractal fractaltype equation function formulaname fractalname formulaid fractalid \
         formulaindex fractalindex settype",
    ),
    (Role::Kind, "type kind mode set family variant"),
    (Role::Power, "power exponent degree"),
    (Role::Julia, "julia isjulia juliamode"),
];

static ROLES: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
    NAMES.iter().flat_map(|(role, names)| names.split(' ').map(|name| (name, *role))).collect()
});

/// These leave a label's meaning as it is, as in "the real part of c".
const NEUTRAL: &str = "a about an and approx approximately around at axis c center centre \
    component coord coordinate coordinates count deg degrees factor final is location mandelbrot \
    max maximum no number of on part pos position the to use using value view viewport was with";

/// These lead up to a label in a sentence, as in "try zoom 5".
const CONNECTIVES: &str = "also are but by for go here in into it its just my near need needs now \
    only or please see set so that then these this try used";

/// After one of these a label is about something other than the view, as in "escape radius".
const OTHER_SUBJECTS: &str = "algorithm antialiasing auto average avg bailout bit bottom canvas \
    color colour coloring colouring constant corner cycle delta end escape file font frame grid \
    image jitter julia left light lighting lin log log10 log2 ln lower mean memory min minimum \
    mouse newton offset origin output palette pan period picture pixel ref reference render \
    resolution right screen seed series skipped slope start step stretch texture tile time top \
    total upper video window";

/// The labels of what people write beside a location, and which changes neither it nor the formula.
const REMARKS: &str = "author bailout bailoutradius by caption cc comment credit date description \
    edit escaperadius field from key look minibrotperiod name note notes parameter period property \
    ps setting source subject title to";

/// What a label names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub role: Role,
    /// Every word of the label is known.
    pub is_exact: bool,
    /// The unknown words, if any, are the sentence that leads up to the label. In `camera_x` or
    /// "minibrot radius" they change its meaning.
    pub is_clear: bool,
}

/// The meaning of a label's last words.
pub fn meaning_of(label: &str) -> Option<Meaning> {
    const MAX_NAME_WORDS: usize = 3;
    let words = last_words(label);
    let neutral = words.iter().rev().take_while(|word| is_in(NEUTRAL, word)).count();
    // "Real part of c" is the real part, so the ending is tried last.
    let ends = (words.len() - neutral).max(1)..=words.len();
    let spans =
        ends.flat_map(|end| (end.saturating_sub(MAX_NAME_WORDS)..end).map(move |at| at..end));
    let (role, before) = std::iter::once(0..words.len()).chain(spans).find_map(|span| {
        Some((role_named(&words[span.clone()].concat())?, &words[..span.start]))
    })?;
    let are_neutral = |words: &[String]| words.iter().all(|word| is_in(NEUTRAL, word));
    // Words that are joined to the name without a space are part of an identifier.
    let in_identifier = last_words(label.rsplit(' ').next().unwrap_or_default()).len();
    let joined = before.get(words.len().saturating_sub(in_identifier)..).unwrap_or_default();
    // A title may stand straight before a centre.
    let follows_prose = matches!(role, Role::Re | Role::Im | Role::Centre)
        || before.last().is_none_or(|word| is_in(NEUTRAL, word) || is_in(CONNECTIVES, word));
    let meaning = Meaning {
        role,
        is_exact: are_neutral(before),
        is_clear: are_neutral(joined) && follows_prose,
    };
    (!has_other_subject(before)).then_some(meaning)
}

/// The role of a label whose meaning is [clear](Meaning::is_clear).
pub fn clear_role(label: &str) -> Option<Role> {
    meaning_of(label).filter(|meaning| meaning.is_clear).map(|meaning| meaning.role)
}

/// Whether a label is one such as "Title" or "Period", whose value Hadal has no need of.
pub fn is_remark(label: &str) -> bool {
    is_in(REMARKS, &last_words(label).concat())
}

/// Whether a word in lower case is one that Hadal knows, and so not the name of a program.
pub fn is_plain_word(word: &str) -> bool {
    [NEUTRAL, CONNECTIVES, REMARKS].iter().any(|list| is_in(list, word))
        || role_named(word).is_some()
}

/// The role of a label, whatever words come before it.
pub fn role_of(label: &str) -> Option<Role> {
    meaning_of(label).map(|meaning| meaning.role)
}

/// The role of a label whose every word is known.
pub fn exact_role(label: &str) -> Option<Role> {
    meaning_of(label).filter(|meaning| meaning.is_exact).map(|meaning| meaning.role)
}

/// The role of a key in a file, which has no prose around it but may have a section before a dot.
pub fn role_of_key(key: &str) -> Option<Role> {
    let name = key.rsplit(['.', ':']).next().unwrap_or_default();
    exact_role(name).and(role_of(key))
}

/// Whether a label says that its value is not part of the view.
pub fn is_about_something_else(label: &str) -> bool {
    has_other_subject(&last_words(label))
}

fn last_words(label: &str) -> Vec<String> {
    const MAX_BYTES: usize = 80;
    words(&label[label.ceil_char_boundary(label.len().saturating_sub(MAX_BYTES))..])
}

fn has_other_subject(words: &[String]) -> bool {
    let last = words.iter().rev().take(2).find(|word| !is_in(NEUTRAL, word));
    last.is_some_and(|word| is_in(OTHER_SUBJECTS, word))
}

fn role_named(name: &str) -> Option<Role> {
    let of_centre = ["center", "centre"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let name = of_centre.filter(|part| is_in("x y re im real imag", part)).unwrap_or(name);
    ROLES.get(name).copied()
}

/// Whether `word` is in a list that is separated by spaces.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
