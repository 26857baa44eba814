//! The location text that a picture or a video carries.

use super::labels::{Role, role_of_key};
use super::text::{MAX_TEXT_BYTES, excerpt};
use super::{formula, video_comment};
use crate::error::{Error, FormatError, Result};
use exr::meta::MetaData;
use exr::meta::attribute::AttributeValue;
use jfifdump::{JfifError, SegmentKind};
use png::{Decoder, DecodingError, Info};
use std::io::{BufRead, Seek};
use tiff::tags::Tag;

/// The keyword of the chunk that holds our TOML.
pub const PNG_KEYWORD: &str = "Hadal";
/// The keywords of Fractadyne, of mandelbrot.site, of Kalles Fraktaler and many others, and of XaoS.
const OTHER_PNG_KEYWORDS: [&str; 4] = ["Fractadyne", "mandelbrot:url", "Comment", "Metadata"];
/// Ours is first, because our files also carry Kalles Fraktaler's, which holds less.
const EXR_ATTRIBUTES: [&str; 4] = ["Hadal", "Fraktaler3", "KallesFraktaler2+", "Fractadyne"];

#[derive(Clone, Copy, Debug)]
pub enum Picture {
    Png,
    Jpeg,
    Tiff,
    Exr,
    Video,
}

impl Picture {
    /// The kind of picture that starts with these bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xff, 0xd8, 0xff, ..] => Some(Self::Jpeg),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            [0x76, 0x2f, 0x31, 0x01, ..] => Some(Self::Exr),
            [_, _, _, _, b'f', b't', b'y', b'p', ..] | [0x1a, 0x45, 0xdf, 0xa3, ..] => {
                Some(Self::Video)
            }
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Tiff => "TIFF",
            Self::Exr => "EXR",
            Self::Video => "video",
        }
    }

    /// The bytes of the picture's text, and a PNG's width and height. The pixels are not decoded.
    pub fn text(self, file: impl BufRead + Seek) -> Result<(Vec<u8>, Option<[u32; 2]>)> {
        let mut size = None;
        let found = match self {
            Self::Png => {
                let reader = Decoder::new(file).read_info().map_err(|error| self.damaged(error))?;
                size = Some(reader.info().size().into());
                png_text(reader)?.map(String::into_bytes)
            }
            Self::Jpeg => jpeg_comments(file).map_err(|error| self.damaged(error))?,
            Self::Tiff => tiff_description(file).map_err(|error| self.damaged(error))?,
            Self::Exr => exr_attribute(file).map_err(|error| self.damaged(error))?,
            Self::Video => video_comment::read(file).map_err(FormatError::CannotRead)?,
        };
        let text = found.filter(|text| !text.trim_ascii().is_empty());
        Ok((text.ok_or_else(|| self.holds_no_location())?, size))
    }

    pub fn holds_no_location(self) -> Error {
        FormatError::PictureWithoutLocation { picture: self.name() }.into()
    }

    fn damaged(self, error: impl std::fmt::Display) -> Error {
        let reason = error.to_string().replace(char::is_control, " ");
        FormatError::DamagedPicture { picture: self.name(), reason }.into()
    }
}

/// A long text is split over several comment segments.
fn jpeg_comments(file: impl BufRead) -> Result<Option<Vec<u8>>, JfifError> {
    let mut reader = jfifdump::Reader::new(file)?;
    let mut text = Vec::new();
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
    let all = headers.iter().flat_map(|header| {
        header.own_attributes.other.iter().chain(&header.shared_attributes.other)
    });
    Ok(EXR_ATTRIBUTES.iter().find_map(|wanted| {
        all.clone().find_map(|(name, value)| match value {
            AttributeValue::Text(text) if name.eq(wanted) => Some(text.as_slice().to_vec()),
            _ => None,
        })
    }))
}

fn png_text(mut reader: png::Reader<impl BufRead + Seek>) -> Result<Option<String>> {
    let damaged = |error: DecodingError| Picture::Png.damaged(error);
    // Ours comes before the pixels, so a poster opens without being read to its end.
    if let Some(text) = png_chunk(reader.info(), PNG_KEYWORD).map_err(damaged)? {
        return Ok(Some(text));
    }
    reader.finish().map_err(damaged)?;
    let info = reader.info();
    let software = png_chunk(info, "Software").map_err(damaged)?;
    if software.as_ref().is_some_and(|name| name.to_lowercase().starts_with("fractalshades")) {
        return png_chunks_as_lines(info).map(Some).map_err(damaged);
    }
    for keyword in [PNG_KEYWORD].into_iter().chain(OTHER_PNG_KEYWORDS) {
        if let Some(text) = png_chunk(info, keyword).map_err(damaged)? {
            return Ok(Some(text));
        }
    }
    // Some programs give each setting a chunk of its own. These at least tell why we cannot open
    // it.
    let chunks = info.uncompressed_latin1_text.iter();
    let mut formulas = chunks.filter(|chunk| role_of_key(&chunk.keyword) == Some(Role::Formula));
    formulas.try_for_each(|chunk| formula::check_text(&chunk.text))?;
    match software {
        Some(software) => Err(FormatError::PictureOfUnknownProgram(excerpt(&software)).into()),
        None => Ok(None),
    }
}

/// A line of `keyword=text` for each chunk, until there is too much for a location.
fn png_chunks_as_lines(info: &Info) -> Result<String, DecodingError> {
    const MAX_CHUNKS: usize = 1000;
    let plain = info.uncompressed_latin1_text.iter().map(|chunk| &chunk.keyword);
    let compressed = info.compressed_latin1_text.iter().map(|chunk| &chunk.keyword);
    let unicode = info.utf8_text.iter().map(|chunk| &chunk.keyword);
    let mut lines = String::new();
    for keyword in plain.chain(compressed).chain(unicode).take(MAX_CHUNKS) {
        if lines.len() <= MAX_TEXT_BYTES {
            let text = png_chunk(info, keyword)?.unwrap_or_default();
            lines.extend([&format!("{keyword}={text}").replace(char::is_control, " "), "\n"]);
        }
    }
    Ok(lines)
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
