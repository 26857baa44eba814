//! Errors of reading or writing a location file.

use super::{Error, StoredError};
use std::path::{Path, PathBuf};

/// An error of reading or writing a location file.
///
/// The first variants say where the cause lies. Text from the input is held as a short excerpt, in
/// quotes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The cause lies in this file.
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Error> },
    /// The cause lies in this entry of a file that has several.
    #[error("entry {name}: {cause}")]
    InEntry { name: String, cause: Box<Error> },
    /// The cause lies on this line, counted from 1.
    #[error("line {line}: {cause}")]
    AtLine { line: usize, cause: Box<Error> },
    /// The cause lies in this key or its value.
    #[error("{key}: {cause}")]
    AtKey { key: String, cause: Box<Error> },
    /// The cause arose while the input was read as this kind of file.
    #[error("{cause} (read as {kind})")]
    ReadAs { kind: String, cause: Box<Error> },
    /// The cause arose in a file that has these entries to pick from.
    #[error("{cause}; the file's entries ({count}) are {names}")]
    AmongEntries { count: usize, names: String, cause: Box<Error> },

    /// The file system refused.
    #[error("cannot read it: {0}")]
    CannotRead(std::io::Error),
    /// A file to be written has the ending of no format that Hadal writes.
    #[error("{}: the name must end in .toml, .kfr or .f3.toml", .0.display())]
    UnknownEnding(PathBuf),
    /// The file says that it shows a Julia set, but not which.
    #[error("it shows a Julia set, but does not give its c")]
    JuliaWithoutC,
    /// There is nothing but white space.
    #[error("it is empty")]
    Empty,
    /// The text has too many bytes.
    #[error("it is over {max_mebibytes} MiB, too large for a location")]
    TooLarge { max_mebibytes: usize },
    /// The text has too many words.
    #[error("it has more than {max} words and lines")]
    TooManyItems { max: usize },
    /// A later release of Hadal wrote the file.
    #[error("{cause}; this one reads up to version {newest}")]
    Newer { cause: StoredError, newest: u32 },
    /// Another program wrote the file in a version of its format that we do not know.
    #[error("is newer than {newest}, the last that Hadal knows")]
    NewerElsewhere { newest: u32 },
    /// The file is Imagina's binary format.
    #[error("it is Imagina's binary .im, which is not read; save it as .imt or .kfr")]
    ImaginaBinary,
    /// The file is Kalles Fraktaler's `.kfb`.
    #[error("it is a Kalles Fraktaler map, which holds counts and no location; open its .kfr")]
    KallesMap,
    /// The file is a GIF.
    #[error("it is a GIF, whose parameters are not read; if it is Fractint's, open its .par")]
    Gif,
    /// A picture's decoder refused it, for this reason.
    #[error("the {picture} is damaged, so no location can be read: {reason}")]
    DamagedPicture { picture: &'static str, reason: String },
    /// A picture has no text in the places where programs keep a location.
    #[error("the {picture} holds no location")]
    PictureWithoutLocation { picture: &'static str },
    /// A picture's text is that of a program whose format Hadal does not read.
    #[error("the PNG holds no location in a format that Hadal reads; it was written by {0}")]
    PictureOfUnknownProgram(String),

    /// Text has no coordinates.
    #[error("no location was found in it: one needs Re, Im and a zoom or a radius")]
    NoLocation,
    /// A location was wanted from a file of colours.
    #[error("it is a palette, not a location")]
    OnlyPalette,
    /// Colours were wanted from a file that has none.
    #[error("it holds no palette")]
    NoPalette,
    /// An entry was picked from a file that has none.
    #[error("it has no entries to pick from")]
    NoEntries,
    /// No entry has this name or number.
    #[error("there is no entry {0}")]
    NoSuchEntry(String),
    /// None of a file's entries is a picture.
    #[error("it has only formulas and notes, and no picture")]
    OnlyNotes,
    /// The entry that was picked is not a picture.
    #[error("it is a note or a formula, not a picture")]
    EntryIsNote,
    /// The file gives a film, and not one view.
    #[error("it is an animation, with several views")]
    Animation,
    /// The formula is not z² + c.
    #[error("the formula is {0}; Hadal draws only the Mandelbrot set, z² + c")]
    OtherFormula(String),
    /// A file that does not state its formula is named after another.
    #[error(
        "the file's name says that the formula is {0}; Hadal draws only the Mandelbrot set. If it \
         is that, rename the file"
    )]
    OtherFormulaInName(&'static str),

    /// These numbers or settings might bear on the place or the formula.
    #[error("it may be of a program that Hadal does not know; not understood: {0}")]
    NotUnderstood(String),
    /// The text is another program's arguments, whose meaning only that program knows.
    #[error("it has command-line flags, such as {0}, of a program that Hadal does not know")]
    CommandLine(String),
    /// The text is XML, which no format that Hadal reads is.
    #[error("it is XML, of a program that Hadal does not know")]
    Xml,
    /// A line is a title or a section's heading, as programs write them.
    #[error("{0} is a heading in a file of a program that Hadal does not know")]
    UnknownHeading(String),
    /// A program gives the view's size under a name that programs use in different senses.
    #[error(
        "{0} has no agreed meaning, and Hadal does not know its program; give a zoom or a radius"
    )]
    UnknownScale(String),
    /// Two keys that describe one view give different ones.
    #[error("{0} and {1} give different views")]
    ConflictingViews(&'static str, &'static str),
    /// A dash stands apart before a coordinate.
    #[error("the dash before {0} may or may not be a minus; remove it, or the space after it")]
    DashOrMinus(String),
    /// An unlabelled number goes on after a space.
    #[error("the digits of {0} are set in groups; remove the spaces")]
    GroupedDigits(String),
    /// Digits follow a number after a space or a line break.
    #[error("{0} may be more digits of the number before it, or a number of its own")]
    DigitsOrNumber(String),
    /// A number stands between a file's keys.
    #[error("{0} belongs to no key")]
    StrayNumber(String),
    /// A key is given twice, on two lines, with different values.
    #[error("differs from line {line}")]
    Differs { line: usize },
    /// A key is given twice, on one line, with different values.
    #[error("is given twice, as {0} and as {1}")]
    GivenTwice(String, String),

    /// The TOML parser refused the text, in these words.
    #[error("{0}")]
    Toml(String),
    /// A dotted key is longer than any that means something.
    #[error("the key is too long")]
    KeyTooLong,
    /// A key resembles this one.
    #[error("unknown key; did you mean {0}?")]
    Misspelt(String),
    /// A key of `[colouring]` is none of these.
    #[error("unknown key; that table takes {}", .0.join(", "))]
    UnknownColouringKey(&'static [&'static str]),
    /// This key, or this part of the view, is not given.
    #[error("{0} is missing")]
    Missing(String),
    /// This part of an entry is not given.
    #[error("it has no {0}")]
    MissingPart(String),
    /// The text ends before this closing bracket.
    #[error("{what} is cut short: its {bracket} is missing")]
    Unclosed { what: String, bracket: char },
    /// A row of numbers has too few.
    #[error("is cut short: it needs {0} numbers")]
    TooFewColumns(usize),
    /// A value does not have this form.
    #[error("needs {0}")]
    Needs(&'static str),
    /// A value lists too few numbers or too many.
    #[error("needs {0} numbers")]
    NeedsNumbers(usize),
    /// An encoded value cannot be decoded.
    #[error("is damaged or cut short")]
    DamagedValue,
    /// An Ultra Fractal entry cannot be inflated.
    #[error("its compressed text cannot be read; save it uncompressed")]
    DamagedCompression,
    /// A list of channels does not make whole colours.
    #[error("each colour needs three whole numbers from 0 to 255")]
    MalformedColours,
    /// One of Kalles Fraktaler's waves is damaged.
    #[error("each wave needs a period, a start, and a channel from 0 to 2")]
    MalformedWave,

    /// A comma may be a decimal point or may separate thousands.
    #[error(
        "{0} has a comma, which is ambiguous: write a decimal point, and no thousands separators"
    )]
    AmbiguousComma(String),
    /// A point in a count may be a decimal point or may separate thousands.
    #[error("{0} is ambiguous: write a whole number with no separators")]
    AmbiguousPoint(String),
    /// More digits follow an exponent.
    #[error("{0} is not one decimal number")]
    SeveralNumbers(String),
    /// An iteration limit is out of range or has a fraction.
    #[error("{text} is not a whole number from 1 to {max}")]
    NotALimit { text: String, max: u64 },
    /// A number is beyond the range of f64.
    #[error("{0} is too large")]
    NumberTooLarge(String),
    /// A setting is outside its range.
    #[error("must be from {min} to {max}")]
    OutOfRange { min: f64, max: f64 },
    /// A switch is neither on nor off.
    #[error("{0} is not true or false")]
    NotASwitch(String),
    /// One of Imagina's numbers is damaged.
    #[error("{0} is not a hexadecimal number")]
    NotHexadecimal(String),
    /// One of Imagina's numbers has too many digits.
    #[error("{text} has over {max} hexadecimal places")]
    TooManyHexadecimalPlaces { text: String, max: i64 },
    /// A radius or a span gives no zoom.
    #[error("the size of the view must be greater than 0, and within the limits")]
    SizeOutOfRange,
    /// A corner lies far outside the set.
    #[error("the corners must be within {max}")]
    CornersTooFar { max: f64 },
    /// A corner has too many digits.
    #[error("the corners have over {max} places")]
    CornersTooPrecise { max: i64 },
}

impl FormatError {
    /// For `map_err`: names the file in which an error lies.
    pub fn in_file(path: &Path) -> impl FnOnce(Error) -> Error {
        move |cause| Self::InFile { path: path.into(), cause: cause.into() }.into()
    }

    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
