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
    png_with(1, 1, [(keyword, text)])
}

pub fn png_with<'a>(
    width: u32,
    height: u32,
    chunks: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, width, height).write_header().unwrap();
    writer.write_image_data(&vec![0; (width * height) as usize]).unwrap();
    for (keyword, text) in chunks {
        writer.write_text_chunk(&png::text_metadata::TEXtChunk::new(keyword, text)).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

/// Each of these is the centre −0.125 + 0.5i at a zoom of 2, with 500 iterations.
pub const DEEP_DRILL: &str = "# A spiral
[location]
real = -0.125
imag = 0.5 # up
zoom = 2.0E0
depth = 500

[image]
depth = 1
[periodcheck]
81-89: color=red
";

pub const XPF: &str = ";A position
(initstate)
(defaultpalette 0)
(formula 'mandel)
(angle 30)
(maxiter 500)
(view -0.125 0.5 2 2E+00)
";

pub const MDZ: &str = "mdz fractal settings 0.1.0
family mandelbrot
fractal mandelbrot
depth 500
aspect 1.5
colour-scale 0.5
cx -1.25e-1
cy 5.0e-1
size 3.0
#xmin -1.625
palette
data
 10 20 60
 250 240 200
 0 0 0
";

pub const SUPER_FRACTAL_THING: &str = "s=1.0E0\nr=-0.125\ni=0.5\niteration_limit=500\n";

pub const FDN: &str = "app=Fractadyne
version=0.2.27 (build 928)
format_version=1
fractal=Mandelbrot
julia=0
julia_c_re=2.5e-1
center_re=-1.25e-1
center_im=5e-1
upp_log2=-8.5
zoom=2e0
max_iter=500
auto_iter=0
";

pub const FRACTAL_SHARK: &str = r#"This text is copied to clipboard.  Using "Gpu1x32"
Antialiasing: 1
Palette depth: 8
Coordinate precision = 140;
LA size: 12
Overall (ms) = 15
CompressedIters = 77
SetNumIterations<IterTypeFull>(500);
Bounding box:
Center X: "-0.125"
Center Y: "0.5"
zoomFactor: "2e+00"
minX = HighPrecision{ "-1.625" };
minY = HighPrecision{ "-0.5" };
maxX = HighPrecision{ "1.375" };
maxY = HighPrecision{ "1.5" };
"#;

pub const FRACTAL_SHARK_LINES: &str =
    "1500 1000 -1.625 -0.5 1.375 1.5 500 1 A spiral\n800 800 -2 -2 2 2 99 4 All\n";

pub const IMT: &str =
    "Formula: Mandelbrot\nLocation:\n\tRe: -0.2\n\tIm: 0.8\n\tSize: 10@-01\n\tIterations: 500\n";

pub const JSON: &str = r#"{"center": {"x": -0.125, "y": "0.5"}, "zoom": 2, "maxIterations": 500}"#;
pub const POST: &str =
    "> - **Real:** `-0.125`\n> - **Imaginary:** 0.5\n\nat zoom 2, with 500 iterations.";
pub const TABLE: &str =
    "| x | y | Zoom | Iterations |\n|---|--:|---|---|\n| -0.125 | 0.5 | 2 | 500 |\n";
pub const CSL_LINK: &str =
    "https://csl.name/mandelbrot/#zoom=3.2,2&lookAt=-0.125,0.5&iterations=500&escapeRadius=10.0";
pub const XAOS_LINK: &str = "https://xaos.app?(maxiter 500)(view -0.125 0.5 2E%2b00 2)";
pub const SITE_LINK: &str = "https://mandelbrot.site/?re=-0.125&im=0.5&z=4&i=500&e=2&c=turbo&h=0";

pub const PAGE_LINK: &str =
    "https://mandelbrot.page/?z=0.05&c=-1,,-1.25e-1+5e-1i&a=16:9&grid=1&h=0&maxiter=500";
pub const MANDELJS_LINK: &str =
    "https://hastingsgreer.github.io/mandeljs/?;re=-0.125;im=0.5;r=1;iterations=500";
pub const FRACTADYNE_COMMAND: &str = "fractadyne --render --out \"a -b.png\" --fractal Mandelbrot \\
  --center -0.125 0.5 --zoom 2 --size 640 --iter 500 --no-watermark\n";
pub const MANPWIN: &str =
    "-c-1.625,-0.5,2.000 -t500 -i246,8,8,8 -MG2 -G900,600 -f237\"Mandelbrot\",2,true -w0,2\n";
pub const FRACTAL_NOW: &str = "F075\nMANDELBROT\n-0.125 0.5 3 2\n1000 500\n";
pub const PYMANDEL: &str = r#"{"pymandel": {"settype": "Mandelbrot", "setvar": "Standard",
    "zoom": 1.0, "exponent": 2, "maxiter": 500, "zxoffset": -0.125, "zyoffset": 0.5, "cxoffset": 0.3}}
"#;
pub const MU_ENCY: &str = "-0.125 000 000 + 0.500 000 0 i @ +2.000 000, Nmax: 500\n";

/// Its width is that of a window of 16:9.
pub const GNOFRACT: &str = "gnofract4d parameter file
version=3.6
x=-0.125
y=0.5
z=0.000
w=0.000
size=3.5555555555555555555556
xy=0.0
xz=0.0
zw=1.0
maxiter=500
yflip=False
[function]
formulafile=gf4d.frm
function=Mandelbrot
@bailout=4.0
[endsection]
[outer]
function=continuous_potential
[endsection]
";

/// The chunks of its PNG, a line each.
pub const FRACTALSHADES: &str = "Software=fractalshades 1.0.0
a@calc_class=Perturbation_mandelbrot
a@calc_kwargs@max_iter=500
a@zoom_kwargs@x=-0.125
x=-0.125
y=0.5
dx=3.e0
nx=600
xy_ratio=1.5
theta_deg=0.0
projection=<fractalshades.projection.Cartesian object at 0x7f00>
has_skew=False
skew_01=0.5
";

/// One pixel, with a chunk for each line.
pub fn png_of_lines(lines: &str) -> Vec<u8> {
    png_with(1, 1, lines.lines().map(|line| line.split_once('=').unwrap()))
}

pub const UGR: &str = "Reds {\ngradient:\n title=\"Reds\" index=0 color=64 index=200 color=255\n}
Blues {\ngradient:\n index=0 color=4194304 index=200 color=16711680\nopacity:\n index=0 opacity=255\n}\n";

pub fn bertbaron_link() -> String {
    use base64::Engine;
    let json = r#"{"center":[{"bigInt":"-32","scale":8},{"bigInt":"128","scale":8}],
        "zoom":{"bigInt":"288","scale":8},"max_iter":500,"palette":{"density":1,"rotate":0}}"#;
    let params = base64::engine::general_purpose::STANDARD.encode(json).replace('=', "%3D");
    format!("https://bertbaron.github.io/mandelbrot/?params={params}#")
}

/// No pixels, and the text in comment segments of 100 bytes.
pub fn jpeg(text: &str) -> Vec<u8> {
    let segment = |part: &[u8]| [&[0xff, 0xfe, 0, part.len() as u8 + 2], part].concat();
    [vec![0xff, 0xd8], text.as_bytes().chunks(100).flat_map(segment).collect(), vec![0xff, 0xd9]]
        .concat()
}

pub fn tiff(description: &str) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::Gray8>(1, 1).unwrap();
    image.encoder().write_tag(tiff::tags::Tag::ImageDescription, description).unwrap();
    image.write_data(&[0]).unwrap();
    bytes.into_inner()
}

pub fn exr(attribute: &str, text: &str) -> Vec<u8> {
    use exr::prelude::*;
    let channels = SpecificChannels::rgb(|_| (0f32, 0f32, 0f32));
    let mut image = Image::from_encoded_channels((1, 1), Encoding::UNCOMPRESSED, channels);
    image.attributes.other.insert(attribute.into(), AttributeValue::Text(text.into()));
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write().to_unbuffered(&mut bytes).unwrap();
    bytes.into_inner()
}
