//! A whole picture in memory, as `hadal render` would write it.

use crate::colour::{Painter, Scale, srgb};
use crate::control::Control;
use crate::error::Result;
use crate::formats::Location;
use crate::render::{Choices, Hardware, Renderer, Request};
use crate::view::{Frame, Size};

/// For a picture of one sample a pixel.
pub fn request_for(location: &Location, size: Size, choices: Choices) -> Request {
    let colouring = location.colouring.clone().unwrap_or_default();
    let (detail, tracing) = (colouring.needs_detail(), colouring.tracing());
    let usual = Request::new(Frame { view: location.view.clone(), size });
    Request { iterations: location.iterations, detail, tracing, choices, ..usual }
}

/// Red, green and blue in 8-bit sRGB, row by row from the top.
pub fn render_image(
    location: &Location,
    size: Size,
    choices: Choices,
    hardware: &Hardware,
    control: &Control,
) -> Result<Vec<u8>> {
    let request = request_for(location, size, choices);
    let (renderer, frame) = (Renderer::new(&request, hardware, control)?, &request.frame);
    let (scale, colouring) =
        (Scale::measure(&renderer, frame, control)?, location.colouring.clone());
    let painter = Painter::new(&colouring.unwrap_or_default(), &scale, size, frame.view.flip);
    let light = painter.paint_tile(&renderer.render(frame, control)?);
    let bytes = |(at, pixel)| srgb::to_8_bits(pixel, at % size.width, at / size.width);
    Ok((0..).zip(light).flat_map(bytes).collect())
}
