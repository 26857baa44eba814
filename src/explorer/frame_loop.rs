//! Runs the explorer a frame at a time, and draws it into any texture.

use super::actions::Action;
use super::app::Explorer;
use super::canvas::DrawnSheet;
use super::session::{Session, Start};
use super::theme;
use super::workers::Wake;
use crate::control::Control;
use crate::error::{Error, GpuError, Result};
use crate::gpu::Gpu;
use crate::render::Hardware;
use egui::epaint::ImageDelta;
use std::sync::Arc;

pub struct FrameLoop {
    explorer: Explorer,
    context: egui::Context,
    /// The device and what draws the panels on it. This is `None` only while the device is
    /// replaced.
    graphics: Option<(egui_wgpu::Renderer, Arc<Gpu>)>,
    /// The panels of the latest frame.
    meshes: Vec<egui::ClippedPrimitive>,
}

impl FrameLoop {
    /// `format` must do no sRGB encoding of its own.
    pub fn new(
        start: Start,
        hardware: Hardware,
        format: wgpu::TextureFormat,
        wake: Wake,
    ) -> Result<Self> {
        let context = egui::Context::default();
        let graphics = graphics(hardware.gpu()?, format)?;
        theme::install(&context);
        let explorer = Explorer::new(start, hardware, format, wake)?;
        Ok(Self { explorer, context, graphics: Some(graphics), meshes: Vec::new() })
    }

    pub fn session(&self) -> &Session {
        self.explorer.session()
    }

    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    pub fn apply(&mut self, action: impl Into<Action>) {
        self.explorer.apply(action, &self.context);
    }

    /// Does what must go on while no frame is drawn, as in a minimised window.
    pub fn tend(&mut self) {
        self.explorer.tend();
    }

    /// The device that it draws with, which may have been lost.
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.graphics.as_ref().expect("a loop that could not be reopened is not used").1
    }

    /// Handles one frame's input, and returns what that asks of the window.
    pub fn update(
        &mut self,
        input: egui::RawInput,
    ) -> (egui::PlatformOutput, Option<egui::ViewportOutput>) {
        let mut output = self.context.run_ui(input, |ui| self.explorer.ui(ui));
        if let Some((panels, gpu)) = &mut self.graphics {
            let updated = gpu.faults.guarded(|| {
                for (id, changes) in output.textures_delta.set.drain() {
                    for change in &changes {
                        panels.update_texture(&gpu.device, &gpu.queue, id, change);
                    }
                }
                output.textures_delta.free.drain().for_each(|id| panels.free_texture(&id));
                Ok(())
            });
            self.report(updated);
        }
        self.meshes = self.context.tessellate(output.shapes, output.pixels_per_point);
        (output.platform_output, output.viewport_output.remove(&egui::ViewportId::ROOT))
    }

    /// Submits the drawing of the latest frame, unless the GPU fails.
    pub fn draw(
        &mut self,
        target: &wgpu::Texture,
    ) -> Option<(wgpu::SubmissionIndex, Vec<DrawnSheet>)> {
        let (panels, gpu) = self.graphics.as_mut()?;
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: self.context.pixels_per_point(),
        };
        let [r, g, b, a] = theme::BACKDROP.to_array().map(|byte| f64::from(byte) / 255.0);
        let drawn = gpu.faults.guarded(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            panels.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &self.meshes, &screen);
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &target.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations {
                        load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                        store: wgpu::StoreOp::Store,
                    },
                })],
                ..Default::default()
            });
            let mut pass = pass.forget_lifetime();
            let shown = self.explorer.draw(&mut pass);
            panels.render(&mut pass, &self.meshes, &screen);
            drop(pass);
            Ok((gpu.queue.submit([encoder.finish()]), shown))
        });
        self.report(drawn)
    }

    /// Lets go of a lost device, and carries on with a new one, for which `format` is asked.
    pub fn reopen(
        &mut self,
        format: impl FnOnce(&Gpu) -> Result<wgpu::TextureFormat>,
    ) -> Result<()> {
        self.explorer.close_canvas();
        self.graphics = None;
        let gpu = self.session().workers().hardware.reopen(&Control::default())?;
        let format = format(&gpu)?;
        self.explorer.start_canvas(format)?;
        let (panels, gpu) = self.graphics.insert(graphics(gpu, format)?);
        if self.context.cumulative_frame_nr() > 0 {
            let glyphs = self.context.fonts(|fonts| fonts.image());
            let glyphs = ImageDelta::full(glyphs, egui::TextureOptions::LINEAR);
            panels.update_texture(&gpu.device, &gpu.queue, Default::default(), &glyphs);
        }
        Ok(())
    }

    /// Shows an error of drawing. A lost device is reported once it has been reopened.
    fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        match &outcome {
            Ok(_) | Err(Error::Gpu(GpuError::Lost(_))) => {}
            Err(error) => self.apply(Action::Warn(error.to_string())),
        }
        outcome.ok()
    }
}

fn graphics(gpu: Arc<Gpu>, format: wgpu::TextureFormat) -> Result<(egui_wgpu::Renderer, Arc<Gpu>)> {
    let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
    let panels =
        gpu.faults.guarded(|| Ok(egui_wgpu::Renderer::new(&gpu.device, format, options)))?;
    Ok((panels, gpu))
}
