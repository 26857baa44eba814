//! The part of the window that frames are presented on.

use crate::error::{Result, WindowError};
use crate::gpu::Gpu;
use std::sync::Arc;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::dpi::PhysicalSize;
use winit::window::Window;

pub struct WindowSurface {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

pub fn create(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    let surface = instance.create_surface(window.clone());
    surface.map_err(|error| WindowError::NoSurface(error.to_string()).into())
}

impl WindowSurface {
    pub fn new(surface: wgpu::Surface<'static>, gpu: &Gpu) -> Result<Self> {
        // The shaders encode sRGB themselves, as the export does.
        let mut formats = surface.get_capabilities(&gpu.adapter).formats.into_iter();
        let format = formats
            .find(|format| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm));
        let usual = surface.get_default_config(&gpu.adapter, 1, 1);
        let (format, usual) = format.zip(usual).ok_or(WindowError::NoColourFormat)?;
        let present_mode = wgpu::PresentMode::AutoVsync;
        let configuration = wgpu::SurfaceConfiguration { format, present_mode, ..usual };
        Ok(Self { surface, configuration, is_configured: false })
    }

    pub fn format(&self) -> TextureFormat {
        self.configuration.format
    }

    /// Makes the swapchain, unless there is one of this size. That also fails if another thread
    /// submits work meanwhile.
    pub fn configure(&mut self, gpu: &Gpu, size: PhysicalSize<u32>) -> Result<()> {
        let configuration = &mut self.configuration;
        if !self.is_configured || (configuration.width, configuration.height) != size.into() {
            (configuration.width, configuration.height) = size.into();
            self.is_configured = false;
            let configured = gpu.faults.guarded(|| {
                self.surface.configure(&gpu.device, configuration);
                Ok(())
            });
            configured.map_err(|error| WindowError::CannotPresent(error.to_string()))?;
            self.is_configured = true;
        }
        Ok(())
    }

    /// The texture to draw the next frame into.
    pub fn acquire(&mut self, gpu: &Gpu, size: PhysicalSize<u32>) -> Result<CurrentSurfaceTexture> {
        self.configure(gpu, size).map(|()| self.surface.get_current_texture())
    }

    pub fn invalidate(&mut self) {
        self.is_configured = false;
    }
}
