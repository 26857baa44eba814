//! The location text that a picture carries.

use super::text::MAX_TEXT_BYTES;
use crate::error::{Error, Result};
use exr::meta::MetaData;
use exr::meta::attribute::AttributeValue;
use jfifdump::{JfifError, SegmentKind};
use png::{Decoder, DecodingError, Info};
use std::io::{BufRead, Seek};
use tiff::tags::Tag;

/// The keyword of the chunk that holds our TOML.
pub const PNG_KEYWORD: &str = "Hadal";
/// Fractadyne's, then Kalles Fraktaler's and Fraktaler 3's, then XaoS's.
const OTHER_PNG_KEYWORDS: [&str; 3] = ["Fractadyne", "Comment", "Metadata"];
/// Ours is first, because our files also carry Kalles Fraktaler's, which holds less.
const EXR_ATTRIBUTES: [&str; 4] = ["Hadal", "Fraktaler3", "KallesFraktaler2+", "Fractadyne"];

#[derive(Clone, Copy, Debug)]
pub enum Picture {
    Png,
    Jpeg,
    Tiff,
    Exr,
}

impl Picture {
    /// Goes by the first bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xff, 0xd8, 0xff, ..] => Some(Self::Jpeg),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            [0x76, 0x2f, 0x31, 0x01, ..] => Some(Self::Exr),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Tiff => "TIFF",
            Self::Exr => "EXR",
        }
    }

    /// The text's bytes. The pixels are not decoded.
    pub fn text(self, file: impl BufRead + Seek) -> Result<Vec<u8>> {
        let found = match self {
            Self::Png => {
                png_text(file).map(|text| text.map(String::into_bytes)).map_err(|it| it.to_string())
            }
            Self::Jpeg => jpeg_comments(file).map_err(|error| error.to_string()),
            Self::Tiff => tiff_description(file).map_err(|error| error.to_string()),
            Self::Exr => exr_attribute(file).map_err(|error| error.to_string()),
        };
        let name = self.name();
        let found = found.map_err(|cause| {
            let cause = cause.replace(char::is_control, " ");
            Error::Input(format!("the {name} is damaged, so no location can be read: {cause}"))
        })?;
        found.filter(|text| !text.trim_ascii().is_empty()).ok_or_else(|| self.holds_no_location())
    }

    pub fn holds_no_location(self) -> Error {
        Error::Input(format!("the {} holds no location", self.name()))
    }
}

/// A long text is split over several comment segments.
fn jpeg_comments(file: impl BufRead) -> Result<Option<Vec<u8>>, JfifError> {
    let (mut reader, mut text) = (jfifdump::Reader::new(file)?, Vec::new());
    while text.len() <= MAX_TEXT_BYTES {
        match reader.next_segment()?.kind {
            SegmentKind::Comment(part) => text.extend(part),
            SegmentKind::Frame(_) if !text.is_empty() => break,
            SegmentKind::Eoi => break,
            _ => {}
        }
    }
    Ok(Some(text))
}

fn tiff_description(file: impl BufRead + Seek) -> tiff::TiffResult<Option<Vec<u8>>> {
    let mut decoder = tiff::decoder::Decoder::new(file)?;
    let entry = decoder.image_ifd().find_entry(Tag::ImageDescription);
    if entry.is_some_and(|entry| entry.count() > MAX_TEXT_BYTES as u64) {
        return Err(tiff::TiffError::LimitsExceeded);
    }
    let description = decoder.find_tag(Tag::ImageDescription)?;
    description.map(|value| value.into_string().map(String::into_bytes)).transpose()
}

fn exr_attribute(file: impl BufRead) -> exr::error::Result<Option<Vec<u8>>> {
    let headers = MetaData::read_from_buffered(file, false)?.headers;
    let all = headers
        .iter()
        .flat_map(|it| it.own_attributes.other.iter().chain(&it.shared_attributes.other));
    Ok(EXR_ATTRIBUTES.iter().find_map(|wanted| {
        all.clone().find_map(|(name, value)| match value {
            AttributeValue::Text(text) if name.eq(wanted) => Some(text.as_slice().to_vec()),
            _ => None,
        })
    }))
}

fn png_text(file: impl BufRead + Seek) -> Result<Option<String>, DecodingError> {
    let mut reader = Decoder::new(file).read_info()?;
    // Ours comes before the pixels, so a poster opens without being read to its end.
    if let Some(text) = png_chunk(reader.info(), PNG_KEYWORD)? {
        return Ok(Some(text));
    }
    reader.finish()?;
    let mut keywords = [PNG_KEYWORD].into_iter().chain(OTHER_PNG_KEYWORDS);
    keywords.find_map(|keyword| png_chunk(reader.info(), keyword).transpose()).transpose()
}

fn png_chunk(info: &Info, keyword: &str) -> Result<Option<String>, DecodingError> {
    let is_wanted = |found: &str| found.eq_ignore_ascii_case(keyword);
    if let Some(chunk) = info.uncompressed_latin1_text.iter().find(|c| is_wanted(&c.keyword)) {
        return Ok(Some(chunk.text.clone()));
    }
    if let Some(mut chunk) = info.utf8_text.iter().find(|c| is_wanted(&c.keyword)).cloned() {
        chunk.decompress_text_with_limit(MAX_TEXT_BYTES)?;
        return chunk.get_text().map(Some);
    }
    let compressed = info.compressed_latin1_text.iter().find(|c| is_wanted(&c.keyword)).cloned();
    let inflated = compressed.map(|mut chunk| {
        chunk.decompress_text_with_limit(MAX_TEXT_BYTES)?;
        chunk.get_text()
    });
    inflated.transpose()
}
