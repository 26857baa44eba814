//! Containers, codecs, and what ffmpeg is told for each.

use super::ffmpeg;
use crate::error::{Result, VideoError};
use crate::export::video::pixels::PixelFormat;
use crate::view::Size;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use std::io::{self, Read};
use std::path::Path;

/// The encoders' output depends on their threads, which must not differ between hosts.
const THREADS: u32 = 8;
/// SVT-AV1 refuses a shorter side, so libaom takes those.
const MIN_SVT_SIDE: u32 = 64;
/// SVT-AV1 counts a frame of more pixels as 8K, and then refuses its presets below 8.
const MAX_SLOW_SVT_PIXELS: u64 = 4096 * 2304;
/// The quantisers of AV1 and VP9 run to 255, which is this many times the highest rate factor.
const WIDE_QUANTISER_STEP: u8 = 5;
/// NTSC's rates are these times 1000/1001.
const NTSC_RATES: [f64; 6] = [24.0, 30.0, 48.0, 60.0, 120.0, 240.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Container {
    Mp4,
    Mkv,
    Mov,
    Webm,
    /// Numbered PNGs.
    Png,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Codec {
    #[value(aliases = ["h.264", "avc"])]
    H264,
    #[value(aliases = ["h265", "h.265"])]
    Hevc,
    Av1,
    Vp9,
    Prores,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Encoder {
    #[default]
    Software,
    /// In software, for an ffmpeg without libx264
    Openh264,
    /// In software, for an ffmpeg without SVT-AV1
    Aom,
    /// The first of the following that works
    Hardware,
    /// NVIDIA
    Nvenc,
    /// Intel
    Qsv,
    /// AMD
    Amf,
    /// Intel or AMD on Linux
    Vaapi,
    /// Apple
    Videotoolbox,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    #[default]
    Fast,
    Medium,
    Slow,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub codec: Codec,
    pub encoder: Encoder,
    pub preset: Preset,
    pub ten_bits: bool,
    pub crf: u8,
}

impl Container {
    pub const EXTENSIONS: [&str; 5] = ["mp4", "mkv", "mov", "webm", "png"];

    pub fn of_path(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        serde_json::from_value(extension.to_string_lossy().into()).map_err(|_| {
            VideoError::UnknownContainer { path: path.to_owned(), endings: &Self::EXTENSIONS }
                .into()
        })
    }

    /// The codecs that it may hold. The first is its default.
    pub fn codecs(self) -> &'static [Codec] {
        use Codec::{Av1, H264, Hevc, Prores, Vp9};
        match self {
            Self::Mp4 => &[H264, Hevc, Av1, Vp9],
            Self::Mkv => &[H264, Hevc, Av1, Vp9, Prores],
            Self::Mov => &[H264, Hevc, Prores],
            Self::Webm => &[Vp9, Av1],
            Self::Png => &[],
        }
    }

    /// What follows ffmpeg's `-f`.
    pub(in crate::export::video) fn format_arguments(self) -> &'static str {
        match self {
            Self::Mkv => "matroska",
            Self::Webm => "webm",
            Self::Mov => "mov -movflags +faststart",
            Self::Mp4 | Self::Png => "mp4 -movflags +faststart",
        }
    }

    /// What follows ffmpeg's `-c:a`.
    pub(in crate::export::video) fn audio_arguments(self) -> &'static str {
        match self {
            Self::Mkv => "flac",
            Self::Webm => "libopus -b:a 192k",
            Self::Mov | Self::Mp4 | Self::Png => "aac -b:a 320k",
        }
    }
}

/// The rate that is meant: 29.97 and its kin stand for NTSC's ratios, which editors expect exactly.
pub fn exact_fps(fps: f64) -> f64 {
    ntsc_numerator(fps).map_or(fps, |frames| frames / 1001.0)
}

fn ntsc_numerator(fps: f64) -> Option<f64> {
    let numerators = NTSC_RATES.map(|rate| 1000.0 * rate);
    numerators.into_iter().find(|frames| (frames / 1001.0 - fps).abs() < 0.005)
}

impl Encoder {
    pub fn is_software(self) -> bool {
        matches!(self, Self::Software | Self::Openh264 | Self::Aom)
    }

    /// What stands in for the usual software, where ffmpeg was built without that.
    pub fn substitute_for(codec: Codec) -> Option<Self> {
        match codec {
            Codec::H264 => Some(Self::Openh264),
            Codec::Av1 => Some(Self::Aom),
            _ => None,
        }
    }
}

impl std::fmt::Display for Codec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl std::fmt::Display for Encoder {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Encoding {
    pub fn pixel_format(self) -> PixelFormat {
        match self.codec {
            Codec::Prores => PixelFormat::Yuv422Ten,
            _ if self.ten_bits => PixelFormat::Yuv420Ten,
            _ => PixelFormat::Yuv420,
        }
    }

    /// Encodes one frame, to learn that ffmpeg is there and that the encoder works at this size and
    /// depth. It settles which that is, if any hardware will do or the usual software is missing.
    pub fn tried(self, size: Size, fps: f64) -> Result<Self> {
        if self.encoder == Encoder::Hardware {
            ffmpeg::run(&mut ffmpeg::command("-version"), |_| Ok(()))?;
            let kinds =
                Encoder::value_variants().iter().skip_while(|kind| **kind != self.encoder).skip(1);
            let working = |&encoder: &Encoder| Self { encoder, ..self }.tried(size, fps).ok();
            let none_works = || VideoError::NoHardwareEncoder { codec: self.codec.to_string() };
            return Ok(kinds.filter_map(working).next().ok_or_else(none_works)?);
        }
        let mut command = ffmpeg::command(&format!("{} -f null -", self.arguments(size, fps)));
        let mut frame = io::repeat(0).take(self.pixel_format().bytes(size) as u64);
        let outcome = ffmpeg::outcome(&mut command, |input| io::copy(&mut frame, input).map(drop))?;
        let Err(why) = outcome else { return Ok(self) };
        let is_missing = self.encoder == Encoder::Software && why.contains("Unknown encoder");
        let substitute = Encoder::substitute_for(self.codec).filter(|_| is_missing);
        let working = substitute.and_then(|encoder| Self { encoder, ..self }.tried(size, fps).ok());
        Ok(working.ok_or(VideoError::Ffmpeg(why))?)
    }

    /// ffmpeg's arguments for encoding raw frames from its standard input.
    pub fn arguments(self, size: Size, fps: f64) -> String {
        let format = self.pixel_format().name();
        let fps = ntsc_numerator(fps).map_or(fps.to_string(), |frames| format!("{frames}/1001"));
        let packed = if self.ten_bits { "p010le" } else { "nv12" };
        // With the plus, ffmpeg fails where it would otherwise choose a format of fewer bits.
        let (device, conversion) = match self.encoder {
            Encoder::Vaapi => ("-init_hw_device vaapi", format!(",format={packed},hwupload")),
            software if software.is_software() => ("", format!(" -pix_fmt +{format}")),
            // Apple's ProRes takes formats of its own, which all have 10 bits or more.
            _ if self.codec == Codec::Prores => ("", String::new()),
            _ => ("", format!(",scale -pix_fmt +{packed}")),
        };
        // The frames are sRGB. From version 7.1 ffmpeg takes the tags from the frames, and before
        // that from the encoder's options.
        format!(
            "{device} -f rawvideo -pixel_format {format} -video_size {size} -framerate {fps} -i pipe:0 \
            -vf setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv{conversion} \
            -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
            -c:v {} -threads {THREADS}",
            self.encoder_arguments(size)
        )
    }

    fn encoder_arguments(self, size: Size) -> String {
        let Self { codec, encoder, crf, .. } = self;
        let by_preset = |words: [&'static str; 3]| words[self.preset as usize];
        let has_wide_quantiser = matches!(codec, Codec::Av1 | Codec::Vp9);
        let quantiser = crf.max(1) * if has_wide_quantiser { WIDE_QUANTISER_STEP } else { 1 };
        let aom = format!("libaom-av1 -crf {crf} -b:v 0 -cpu-used {}", by_preset(["8", "6", "4"]));
        match (encoder, codec) {
            // It has no rate factor, so its quantiser is held and its bit rate left free.
            (Encoder::Openh264, _) => format!(
                "libopenh264 -profile:v high -coder cabac -qmin {quantiser} -qmax {quantiser} -b:v 200M"
            ),
            (Encoder::Aom, _) => aom,
            (Encoder::Software, Codec::H264) => {
                format!("libx264 -crf {crf} -preset {}", by_preset(["veryfast", "medium", "slow"]))
            }
            (Encoder::Software, Codec::Hevc) => format!(
                "libx265 -crf {crf} -preset {} -x265-params \
                 log-level=error:pools={THREADS}:frame-threads=2",
                by_preset(["veryfast", "medium", "slow"])
            ),
            (Encoder::Software, Codec::Av1) if size.width.min(size.height) < MIN_SVT_SIDE => aom,
            // SVT-AV1 takes a rate factor of zero to mean that none was given.
            (Encoder::Software, Codec::Av1) => {
                let is_8k = size.pixels() > MAX_SLOW_SVT_PIXELS;
                let preset = by_preset(if is_8k { ["9", "8", "8"] } else { ["9", "6", "4"] });
                format!("libsvtav1 -crf {} -preset {preset}", crf.max(1))
            }
            (Encoder::Software, Codec::Vp9) => {
                format!(
                    "libvpx-vp9 -crf {crf} -b:v 0 -row-mt 1 -cpu-used {}",
                    by_preset(["4", "2", "1"])
                )
            }
            (Encoder::Software, Codec::Prores) => "prores_ks -profile:v hq -vendor apl0".to_owned(),
            (Encoder::Nvenc, _) => {
                format!(
                    "{codec}_nvenc -rc vbr -cq {} -b:v 0 -preset {}",
                    crf.max(1),
                    by_preset(["p4", "p6", "p7"])
                )
            }
            (Encoder::Amf, _) => format!("{codec}_amf -rc cqp -qp_i {quantiser} -qp_p {quantiser}"),
            (Encoder::Vaapi, _) => format!("{codec}_vaapi -global_quality {quantiser}"),
            (Encoder::Videotoolbox, Codec::Prores) => {
                "prores_videotoolbox -profile:v hq".to_owned()
            }
            (Encoder::Videotoolbox, _) => {
                format!("{codec}_videotoolbox -q:v {}", 100 - 3 * crf / 2)
            }
            _ => format!("{codec}_{encoder} -global_quality {}", crf.max(1)),
        }
    }
}
