//! Containers, codecs, and what ffmpeg is told for each.

use super::ffmpeg;
use crate::error::{Result, VideoError};
use crate::export::video::pixels::PixelFormat;
use crate::view::Size;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::Path;

/// The encoders' output depends on their threads, which must not differ between hosts.
const THREADS: u32 = 8;
/// The side of the trial's frame. No encoder refuses it for being too small.
const TRIAL_SIDE: u32 = 256;
/// SVT-AV1 refuses a shorter side, so libaom takes those.
const MIN_SVT_SIDE: u32 = 64;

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
    pub(super) fn audio_arguments(self) -> &'static str {
        match self {
            Self::Mkv => "flac",
            Self::Webm => "libopus -b:a 192k",
            Self::Mov | Self::Mp4 | Self::Png => "aac -b:a 320k",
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

    /// Encodes one small frame, to learn that ffmpeg is there and that the encoder works. It settles
    /// which that is, if any hardware will do.
    pub fn tried(self, size: Size, fps: f64) -> Result<Self> {
        if self.encoder == Encoder::Hardware {
            ffmpeg::run(&mut ffmpeg::command("-version"), |_| Ok(()))?;
            let kinds =
                Encoder::value_variants().iter().skip_while(|kind| **kind != self.encoder).skip(1);
            let working = |&encoder: &Encoder| Self { encoder, ..self }.tried(size, fps).ok();
            let none_works = || VideoError::NoHardwareEncoder { codec: self.codec.to_string() };
            return Ok(kinds.filter_map(working).next().ok_or_else(none_works)?);
        }
        let size = Size { width: size.width.min(TRIAL_SIDE), height: size.height.min(TRIAL_SIDE) };
        let mut command = ffmpeg::command(&format!("{} -f null -", self.arguments(size, fps)));
        let frame = vec![0; self.pixel_format().bytes(size)];
        ffmpeg::run(&mut command, |input| input.write_all(&frame)).map(|()| self)
    }

    /// ffmpeg's arguments for encoding raw frames from its standard input.
    pub fn arguments(self, size: Size, fps: f64) -> String {
        let format = self.pixel_format().name();
        let (device, upload) = match self.encoder {
            Encoder::Vaapi if self.ten_bits => ("-init_hw_device vaapi", ",format=p010,hwupload"),
            Encoder::Vaapi => ("-init_hw_device vaapi", ",format=nv12,hwupload"),
            _ => ("", ""),
        };
        // The frames are sRGB. From version 7.1 ffmpeg takes the tags from the frames, and before
        // that from the encoder's options.
        format!(
            "{device} -f rawvideo -pixel_format {format} -video_size {size} -framerate {fps} -i pipe:0 \
            -vf setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv{upload} \
            -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
            -c:v {} -threads {THREADS}",
            self.encoder_arguments(size)
        )
    }

    fn encoder_arguments(self, size: Size) -> String {
        let Self { codec, encoder, crf, .. } = self;
        let by_preset = |words: [&'static str; 3]| words[self.preset as usize];
        match (encoder, codec) {
            (Encoder::Software, Codec::H264) => {
                format!("libx264 -crf {crf} -preset {}", by_preset(["veryfast", "medium", "slow"]))
            }
            (Encoder::Software, Codec::Hevc) => format!(
                "libx265 -crf {crf} -preset {} -x265-params \
                 log-level=error:pools={THREADS}:frame-threads=2",
                by_preset(["veryfast", "medium", "slow"])
            ),
            (Encoder::Software, Codec::Av1) if size.width.min(size.height) < MIN_SVT_SIDE => {
                format!("libaom-av1 -crf {crf} -b:v 0 -cpu-used {}", by_preset(["8", "6", "4"]))
            }
            // SVT-AV1 takes a rate factor of zero to mean that none was given.
            (Encoder::Software, Codec::Av1) => {
                format!("libsvtav1 -crf {} -preset {}", crf.max(1), by_preset(["9", "6", "4"]))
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
            (Encoder::Amf, _) => format!("{codec}_amf -rc cqp -qp_i {crf} -qp_p {crf}"),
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
