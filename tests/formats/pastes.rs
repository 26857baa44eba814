//! Coordinates as people write them.

use crate::samples::{JSON, KFR, NATIVE, PAR, POST, RUST_FRACTAL, TABLE, XPF};
use crate::{assert_warns, geometry, open, refused};

const RE: &str = "-0.74531069155835080152584";
const IM: &str = "0.11255317658467539435800";

/// Opens a text in which RE and IM stand for the coordinates, and checks them and a zoom of 1e6.
#[track_caller]
fn opened(template: &str) -> hadal::unsupported::formats::Opened {
    let opened = open(template.replace("RE", RE).replace("IM", IM));
    let centre = &opened.location.view.centre;
    let found = (centre.re.as_str(), centre.im.as_str(), geometry(&opened).0[2]);
    assert_eq!(found, (RE, IM, 1e6), "{template}");
    opened
}

#[test]
fn labels_have_many_spellings_and_layouts() {
    for template in [
        "x=RE y=IM zoom=1e6 max_iter=5000",
        "x = RE\ny = IM\nzoom = 1e6\nmaxIter = 5000",
        "Re=RE, Im=IM, Zoom=1e6, Iterations=5,000",
        "Re=RE,Im=IM,Zoom=1000000,Iter=5000",
        "Re = RE\nIm = IM\nZoom = 1e6x\nMax. iterations: 5 000",
        "Re = RE; Im = IMi; Magnification = 1×10⁶; Iteration limit = 5k.",
        "Real part: RE\nImaginary part: +IM\nZoom factor: 1,000,000x\nMaximum iterations: 5000",
        "Re(c) = RE | Im(c) = IM | radius = 2 × 10^-6 | iters = 5e3",
        "Center X: RE\nCenter Y: IM\nZoom: ~1 million\nNumber of iterations: 5000",
        "Real\nRE\nImaginary\nIM\nZoom\n1e6\nIterations\n5000",
        "Real\tRE\nImag\tIM\nZoom\t1e6\nIterations\t5000",
        "x RE y IM zoom 1e6 iterations 5000",
        "Try this: center = (RE, IM), r = 2e-6, limit = 5000",
        "I found it at c = RE + IMi, at a zoom of about 1e6 with 5000 iterations.",
        "Centre: RE + i*IM\nZoom: 10**6\nIterations: 5000",
        "Subject: Re: a spiral\n\nAnna wrote:\n> Real: RE\n> Imag: IM\n>\n> > Zoom: 1e6\n> Iterations: 5000",
        "1. *Real*: RE\n2. *Imaginary*: IM\n3. __Zoom__: **1e6**\n4. Iterations: `5000`",
        "| Parameter | Value |\n|:--|--:|\n| **Re** | `RE` |\n| Im | IM |\n| Zoom | 1e6 |\n| Max iterations | 5,000 |",
        "| Name | Re | Im | Zoom | Limit |\n|--|--|--|--|--|\n| Spiral | RE | IM | 1e6 | 5000 |",
        "Key | Value\n--- | ---\nRe: | RE\nImag: | IM\nZoom | 1e6\nLimit | 5000",
        "r = RE, i = IM, zoom = 1e6, iter = 5000",
        "re,im,zoom,iterations\nRE,IM,1e6,5000",
        "[b]Real:[/b] RE<br>\n[code]Imag: IM[/code]\nZoom:&nbsp;1e6\nIterations: <b>5000</b>",
        r#"{"re": RE, "im": "IM", "zoom": 1e6, "iterations": 5000, "julia": false}"#,
        r#"[{"view": {"center": [RE, IM], "radius": 2e-6}, "max_iter": 5000, "fractal": "Mandelbrot"}]"#,
        "// saved\n{ re: RE, im: IM,\n zoom: 1e6, maxIterations: 5000, }",
        "```json\n{\"c\": \"RE+IMj\", \"zoom\": \"1e6\", \"iter\": 5000}\n```",
        "Embedded Julia set, after one Julia morph\nType: spiral\nFormula: z = z^2 + c\nx=RE y=IM zoom=1e6 iter=5000",
    ] {
        let opened = opened(template);
        let found = (geometry(&opened).0[2], opened.location.view.flip, opened.location.iterations);
        assert_eq!(found, (1e6, false, Some(5000)), "{template}");
        assert_eq!(opened.warnings, [""; 0], "{template}");
    }
    for text in [
        JSON,
        POST,
        TABLE,
        "xmin=-2 xmax=1.75 ymin=-0.5 ymax=1.5",
        "x = [-2, 1.75], y: -0.5 to 1.5",
    ] {
        assert_eq!(geometry(&open(text)), ([-0.125, 0.5, 2.0, 0.0], false), "{text}");
    }
}

#[test]
fn kalles_fraktalers_three_labels_point_the_axis_down() {
    for template in [
        "Re: RE\nIm: IM\nZoom: 1e6\nMax iterations: 5000",
        "Re: RE / Im: IM / Zoom: 1E6 / Iterations: 5000",
        "Re: your spiral\n- **Re:** RE\n- **Im:** IM\n- **Zoom:** 1e6\n- **Iterations:** 5000",
    ] {
        let opened = opened(template);
        assert!(opened.location.view.flip && opened.warnings.is_empty(), "{template}");
        assert_eq!((opened.format, opened.location.iterations), ("Kalles Fraktaler", Some(5000)));
    }
}

#[test]
fn a_scale_that_was_guessed_is_said_to_be() {
    for (template, reading) in [
        ("RE + IM i @ 2e-6", "the radius"),
        ("RE+IMi@2e-6", "the radius"),
        ("RE, IM, 2e-6", "the radius"),
        ("RE\nIM\n2e-6\n", "the radius"),
        ("RE IM 1000000", "the zoom"),
        ("Look here: (RE, IM) @ 1e6x", "the zoom"),
        ("Look at this one!\nRe = RE\nIm = IM\n0.1 E7\nCheers", "the zoom"),
        ("Re = RE\nIm = IM\n1e6", "the zoom"),
        ("Re = RE\nIm = IM\nDepth: e6", "the zoom"),
        ("x=RE y=IM scale=2e-6", "the radius"),
        ("x=RE y=IM size=4e-6", "whole height"),
        ("x=RE y=IM width=6e-6 height=4e-6", "whole height"),
    ] {
        let opened = opened(template);
        assert!(opened.is_scale_ambiguous && opened.location.iterations.is_none(), "{template}");
        assert_warns(&opened, reading);
    }
    assert!(!opened("x=RE y=IM radius=2e-6").is_scale_ambiguous);
}

#[test]
fn no_sign_is_lost() {
    for text in [
        "-0.125-0.5i @ 1",
        "−0.125 + −0.5 i @ 1",
        "-0.125 - 0.5i @ 1",
        "c = - 0.125 - i0.5, r = 1",
        "Re = - 0.125, Im = - 0.5, Zoom = 2",
        "Real -0.125\nImag -0.5\nZoom - 2",
        "center: -0.125,-0.5 zoom: 2",
    ] {
        assert_eq!(geometry(&open(text)).0, [-0.125, -0.5, 2.0, 0.0], "{text}");
    }
    refused("Real - 0.125\nImag - 0.5\nZoom - 2", "may or may not be a minus");
    refused("- 0.125 - 0.5i @ 1", "may or may not be a minus");
    refused("Re = 0.125-\nIm = 0.5\nZoom = 2", "line 1");
}

#[test]
fn digits_may_be_wrapped_or_grouped() {
    for (width, line) in
        [(50, format!("x={RE} y={IM} zoom=1e6")), (45, format!("{RE} + {IM}i @ 2e-6"))]
    {
        opened(&format!("> {}\n> {}", &line[..width], &line[width..]));
    }
    opened("Re = -0.745 310 691 558 350 801 525 84\nIm = IM\nZoom = 1 000 000");

    refused("Re = -0.75\nIm = 0.1\nZoom = 100\n5000", "not understood: \"5000\" (line 4)");
}

#[test]
fn a_file_may_be_quoted_in_a_reply() {
    for file in [NATIVE, KFR, PAR, RUST_FRACTAL, XPF] {
        let quoted: String = file.lines().map(|line| format!("> {line}\n")).collect();
        let reply = format!("Anna wrote:\n{quoted}\nThanks, that is lovely!");
        assert_eq!(open(&reply).location, open(file).location, "{reply}");
    }
}

#[test]
fn what_is_unclear_is_refused() {
    refused("x=-0,75 y=0,1 zoom=2", "comma");
    refused("x=0.1 y=0.2 zoom=1,000", "comma");
    refused("x=0.1 y=0.2 zoom=2\nx=0.3 y=0.2 zoom=2", "line 2: x: differs from line 1");
    refused(r#"{"x": 0.1, "x": 0.3, "y": 0.2, "zoom": 2}"#, "x: is given twice, as \"0.1\" and");
    refused(&JSON[..JSON.len() - 2], "cut short");
    refused("x=0.1 y=0.2 radius=1/1024", "not a decimal");
    refused("x=0.1 y=0.2 zoom=NaN", "not a decimal");
    refused("x=0.1 y=0.2 log2 zoom=20", "log2 zoom = \"20\"");
    refused("x=0.1 y=0.2 escape radius=2", "zoom or radius is missing");
    refused("We met on 2024-01-02, 3 of us, at 10:30 for 2 hours.", "no location");
}
