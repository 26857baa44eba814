//! One small file in each format.

use std::io::Write;

pub const FIXTURE: &str = include_str!("../fixtures/location-v1.toml");

pub const NATIVE: &str = "re = \"-0.7453106915583508015258474886847971528230812\"
im = \"0.1125531765846753943580094159705811912540581\"
zoom = \"1e29\"
iterations = 40000
";

pub const KFR: &str = "Re: -0.7453106915583508015258474886847971528230812
Im: 0.1125531765846753943580094159705811912540581
Zoom: 1E29
Iterations: 40000
IterDiv: 0.5
ColorMethod: 1
ColorOffset: 256
Colors: 0,0,0,5,0,215,
InteriorColor: 1,2,3,
Power: 2
FractalType: 0
real: 1
imag: 1
RotateAngle: 30
GLSL: vec3 colour() { return vec3(0.0); }
";

pub const F3: &str = r#"program = "fraktaler-3"
location.real = """
-0.125\
5"""
location.zoom = "2e0"
transform.rotate = 30.0
[[formula]]
power = 2
opcodes = "sqr add"
"#;

pub const RUST_FRACTAL: &str = r#"real = "-1.25e-01 "
imag = "0.5"
zoom = "2E0"
rotate = 30
palette = [0, 0, 0, 215, 0, 5]
palette_iteration_span = 512.0
"#;

pub const UPR: &str = r#"fractal:
  title="a; b }" width=800 height=600 layers=1
layer:
  caption="Background"
mapping:
  center=-0.125/0.\
  5 magn=1.5 angle=30
formula:
  maxiter=500 filename="Standard.ufm" entry="Mandelbrot" p_start=0/0 p_power=2/0
gradient:
  smooth=yes index=0 color=6555392 index=-100 color=255
"#;

pub const PAR: &str = "; Notes
First one { ; a comment
  reset type=mandel center-mag=-0.125/0.\\
    5/1/1/30 maxiter=500
  colors=000<1>z00#0000ff
  }
Corners { type=mandel corners=-2/2/-1/2 }
Turned { type=mandel corners=0/3/4/0/3/0 }
Other { type=julia }
";

pub const MAP: &str = "  0 0 0  black\n255 128 1\n";
pub const TRIPLE: &str = "-0.125, 0.5, 1e0";

pub fn upr() -> String {
    format!("Spiral {{\n{UPR}}}\n")
}

pub fn compressed_upr() -> String {
    let mut encoder = flate2::write::ZlibEncoder::new(vec![0; 4], flate2::Compression::fast());
    encoder.write_all(UPR.as_bytes()).unwrap();
    let bytes = encoder.finish().unwrap();
    let bit = |at: usize| bytes.get(at / 8).map_or(0, |byte| usize::from(byte >> (at % 8) & 1));
    let symbol = |at: usize| {
        let value: usize = (0..6).map(|k| bit(at + k) << k).sum();
        char::from(base64::alphabet::STANDARD.as_str().as_bytes()[value])
    };
    let text: String = (0..bytes.len() * 8).step_by(6).map(symbol).collect();
    format!("Spiral {{\n::{}\n  {}\n}}\n", &text[..40], &text[40..])
}

/// One pixel, with a text chunk after it.
pub fn png(keyword: &str, text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 1, 1).write_header().unwrap();
    writer.write_image_data(&[0]).unwrap();
    writer.write_text_chunk(&png::text_metadata::TEXtChunk::new(keyword, text)).unwrap();
    writer.finish().unwrap();
    bytes
}
