//! The real window: winit's events in, a surface out.

use super::layout::largest_scale;
use super::settings::{Settings, WindowSettings};
use super::{FrameLoop, Quitting, Start, Wake, wording};
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu, GpuOptions};
use crate::orbit::OrbitCache;
use crate::render::{AdapterRecords, Hardware};
use egui_winit::accesskit_winit::{self, WindowEvent as AccessEvent};
use std::sync::Arc;
use std::time::{Duration, Instant};
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Icon, Window, WindowId};

/// A software adapter draws with the cores that compute the picture, and has no display to wait for.
const SOFTWARE_FRAME: Duration = Duration::from_millis(33);
const HARDWARE_FRAME: Duration = Duration::from_millis(4);

/// Of the screen's width and height: a new user's window, and the largest that is restored.
const FIRST_SHARE: f64 = 0.8;
const LARGEST_SHARE: f64 = 0.95;

enum Message {
    Wake,
    Access(AccessEvent),
}

impl From<accesskit_winit::Event> for Message {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Access(event.window_event)
    }
}

struct Application {
    start: Option<(Start, GpuOptions, Option<OrbitCache>)>,
    proxy: EventLoopProxy<Message>,
    open: Option<Open>,
    outcome: Result<()>,
}

/// Fields are dropped in order, and the window must go last.
struct Open {
    frame_loop: FrameLoop,
    screen: Option<Screen>,
    input: egui_winit::State,
    viewport: egui::ViewportInfo,
    drawn_at: Instant,
    due: Option<Instant>,
    title: String,
    window: Arc<Window>,
}

struct Screen {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

/// Returns when the window is closed.
pub fn run(start: Start, options: GpuOptions, cache: Option<OrbitCache>) -> Result<()> {
    let mut builder = EventLoop::with_user_event();
    // That menu's Cmd+Q would end an export without asking.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let events = builder.build().map_err(|_| {
        Error::Failed(
            "cannot open a window, because no display was found; `hadal render -o picture.png` \
             needs none"
                .into(),
        )
    })?;
    let proxy = events.create_proxy();
    let mut application =
        Application { start: Some((start, options, cache)), proxy, open: None, outcome: Ok(()) };
    events.run_app(&mut application).map_err(cannot_open)?;
    application.outcome
}

fn cannot_open(why: impl std::fmt::Display) -> Error {
    Error::Failed(format!("cannot show the window: {why}"))
}

/// The last size, as far as the screen has room for it.
fn first_size(events: &ActiveEventLoop, last: Option<WindowSettings>) -> LogicalSize<f64> {
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let screen = monitor.map(|it| it.size().to_logical(it.scale_factor()));
    let screen = screen.filter(|it| it.width > 0.0).unwrap_or(LogicalSize::new(1600.0, 900.0));
    let side = |last: Option<u32>, room: f64| {
        last.map_or(FIRST_SHARE * room, |last| f64::from(last).min(LARGEST_SHARE * room))
    };
    LogicalSize::new(
        side(last.map(|it| it.width), screen.width),
        side(last.map(|it| it.height), screen.height),
    )
}

#[cfg(target_os = "macos")]
fn is_hiding(input: &egui::InputState) -> bool {
    input.modifiers.mac_cmd && input.key_pressed(egui::Key::H)
}

fn icon() -> Option<Icon> {
    let image = image::load_from_memory(include_bytes!("../../assets/hadal.png")).ok()?;
    Icon::from_rgba(image.to_rgba8().into_raw(), image.width(), image.height()).ok()
}

impl Application {
    fn close(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        (self.outcome, self.open) = (outcome, None);
        events.exit();
    }
}

impl ApplicationHandler<Message> for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((start, options, cache)) = self.start.take() else { return };
        match Open::new(events, start, options, cache, self.proxy.clone()) {
            Ok(open) => self.open = Some(open),
            Err(error) => self.close(events, Err(error)),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: Message) {
        let Some(open) = &mut self.open else { return };
        let context = &open.frame_loop.context;
        match message {
            Message::Wake => {}
            Message::Access(AccessEvent::InitialTreeRequested) => context.enable_accesskit(),
            Message::Access(AccessEvent::AccessibilityDeactivated) => context.disable_accesskit(),
            Message::Access(AccessEvent::ActionRequested(request)) => {
                open.input.on_accesskit_action_request(request);
            }
        }
        open.redraw_after(Duration::ZERO);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => {
                open.frame_loop.explorer.session.ask_to_quit();
                match open.is_quitting() {
                    true => events.exit(),
                    false => open.redraw_after(Duration::ZERO),
                }
            }
            WindowEvent::RedrawRequested => match open.frame() {
                Ok(()) if open.is_quitting() => events.exit(),
                // The default menu would have done this.
                #[cfg(target_os = "macos")]
                Ok(()) if open.frame_loop.context.input(is_hiding) => {
                    winit::platform::macos::ActiveEventLoopExtMacOS::hide_application(events);
                }
                Ok(()) => {}
                Err(error) => self.close(events, Err(error)),
            },
            event => {
                if open.input.on_window_event(&open.window, &event).repaint {
                    open.redraw_after(Duration::ZERO);
                }
            }
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        if open.due.take_if(|due| *due <= Instant::now()).is_some() {
            open.window.request_redraw();
        }
        events.set_control_flow(open.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}

impl Open {
    fn new(
        events: &ActiveEventLoop,
        start: Start,
        options: GpuOptions,
        cache: Option<OrbitCache>,
        proxy: EventLoopProxy<Message>,
    ) -> Result<Self> {
        let waker = proxy.clone();
        let wake: Wake = Arc::new(move || _ = waker.send_event(Message::Wake));
        // The session reports a damaged file.
        let last = Settings::load(&start.library).unwrap_or_default().window;
        let attributes = Window::default_attributes()
            .with_title("Hadal")
            .with_inner_size(first_size(events, last))
            .with_maximized(last.is_some_and(|last| last.maximised))
            // AccessKit must come first.
            .with_visible(false)
            .with_min_inner_size(LogicalSize::new(160, 90))
            .with_window_icon(icon());
        // The desktop finds its entry, and so the icon on Wayland, by this name.
        #[cfg(all(unix, not(target_vendor = "apple")))]
        let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(
            attributes, "hadal", "hadal",
        );
        let window = Arc::new(events.create_window(attributes).map_err(cannot_open)?);
        let instance = gpu::instance();
        let surface = surface(&instance, &window)?;
        let gpu =
            Gpu::open_for(instance, Some(&surface), GpuOptions { beside_window: true, ..options })?;
        let screen = Screen::new(surface, &gpu)?;
        let largest_texture = gpu.device.limits().max_texture_dimension_2d as usize;
        let mut hardware = Hardware::with_gpu(gpu, AdapterRecords::of_user());
        hardware.cache = cache;
        let frame_loop = FrameLoop::new(start, hardware, screen.configuration.format, wake)?;
        let mut input = egui_winit::State::new(
            frame_loop.context.clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(largest_texture),
        );
        input.init_accesskit(events, &window, proxy);
        window.set_visible(true);
        Ok(Self {
            frame_loop,
            screen: Some(screen),
            input,
            viewport: egui::ViewportInfo::default(),
            drawn_at: Instant::now(),
            due: Some(Instant::now()),
            title: String::new(),
            window,
        })
    }

    fn is_quitting(&self) -> bool {
        self.frame_loop.explorer.session.quitting == Quitting::Now
    }

    /// Notes the window's size for the next start, and scales the interface so that it fits.
    /// Returns whether that needs another frame.
    fn fit(&mut self) -> bool {
        let (pixels, native) = (self.window.inner_size(), self.window.scale_factor());
        let settings = &mut self.frame_loop.explorer.session.settings;
        if pixels.width == 0 || pixels.height == 0 {
            return false;
        }
        let LogicalSize { width, height } = pixels.to_logical(native);
        let maximised = self.viewport.maximized == Some(true);
        if !maximised && self.viewport.fullscreen != Some(true) {
            settings.window = Some(WindowSettings { width, height, maximised });
        }
        settings.window.get_or_insert(WindowSettings { width, height, maximised }).maximised =
            maximised;
        let largest = largest_scale(egui::vec2(pixels.width as f32, pixels.height as f32));
        let zoom = settings.interface_scale.min(f64::from(largest) / native);
        self.frame_loop.context.set_zoom_factor(zoom as f32);
        self.frame_loop.context.zoom_factor() != zoom as f32
    }

    fn redraw_after(&mut self, delay: Duration) {
        let spacing =
            if self.frame_loop.gpu().is_software() { SOFTWARE_FRAME } else { HARDWARE_FRAME };
        let due = Instant::now().checked_add(delay).map(|due| due.max(self.drawn_at + spacing));
        self.due = self.due.into_iter().chain(due).min();
    }

    fn frame(&mut self) -> Result<()> {
        (self.drawn_at, self.due) = (Instant::now(), None);
        if self.frame_loop.gpu().faults.is_lost() || self.screen.is_none() {
            self.reopen()?;
        }
        let context = self.frame_loop.context.clone();
        egui_winit::update_viewport_info(&mut self.viewport, &context, &self.window, false);
        self.input.egui_input_mut().viewports.insert(egui::ViewportId::ROOT, self.viewport.clone());
        let (output, viewport) = self.frame_loop.update(self.input.take_egui_input(&self.window));
        self.input.handle_platform_output(&self.window, output);
        if let Some(egui::ViewportOutput { commands, repaint_delay, .. }) = viewport {
            let (info, window) = (&mut self.viewport, &self.window);
            let mut asked = Vec::new();
            egui_winit::process_viewport_commands(&context, info, commands, window, &mut asked);
            if asked.iter().any(|it| matches!(it, egui_winit::ActionRequested::Paste)) {
                let paste = egui::Event::Paste(self.input.clipboard_text().unwrap_or_default());
                self.input.egui_input_mut().events.push(paste);
            }
            self.redraw_after(repaint_delay);
        }
        if self.fit() {
            self.redraw_after(Duration::ZERO);
        }
        let zoom = self.frame_loop.explorer.session.view().zoom.to_wide();
        let title = format!("Hadal · {}", wording::magnitude(zoom));
        if title != self.title && self.frame_loop.explorer.session.navigator.is_still() {
            self.window.set_title(&title);
            self.title = title;
        }
        self.present();
        Ok(())
    }

    fn present(&mut self) {
        let (gpu, size) = (self.frame_loop.gpu().clone(), self.window.inner_size());
        let Some(screen) = self.screen.as_mut().filter(|_| size.width > 0 && size.height > 0)
        else {
            return;
        };
        let configuration = &mut screen.configuration;
        if !screen.is_configured || (configuration.width, configuration.height) != size.into() {
            (configuration.width, configuration.height) = size.into();
            let configure = || {
                screen.surface.configure(&gpu.device, configuration);
                Ok(())
            };
            // It fails if another thread submits work meanwhile, and is then tried again.
            screen.is_configured = gpu.faults.guarded(configure).is_ok();
        }
        match screen.is_configured.then(|| screen.surface.get_current_texture()) {
            Some(
                CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target),
            ) => {
                if self.frame_loop.draw(&target.texture).is_some() {
                    self.window.pre_present_notify();
                    return gpu.queue.present(target);
                }
            }
            Some(CurrentSurfaceTexture::Occluded) => return,
            Some(CurrentSurfaceTexture::Timeout) => {}
            Some(CurrentSurfaceTexture::Lost) => self.screen = None,
            _ => {
                screen.is_configured = false;
                // If the device is lost, this finds it out for the next frame.
                if let Err(error) = gpu.faults.poll(wgpu::PollType::wait_indefinitely()) {
                    self.frame_loop.explorer.session.notices.warn(error);
                }
            }
        }
        self.redraw_after(Duration::ZERO);
    }

    fn reopen(&mut self) -> Result<()> {
        self.screen = None;
        let reopened = self.frame_loop.reopen(|gpu| {
            let screen = Screen::new(surface(&gpu.instance, &self.window)?, gpu)?;
            Ok(self.screen.insert(screen).configuration.format)
        });
        reopened.map_err(|error| {
            Error::Failed(format!(
                "the graphics device was lost and did not return ({error}); start Hadal again to \
                 go on from the same view"
            ))
        })
    }
}

fn surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance.create_surface(window.clone()).map_err(|error| {
        cannot_open(format!("{error}; it needs a Vulkan, Metal or Direct3D 12 driver"))
    })
}

impl Screen {
    fn new(surface: wgpu::Surface<'static>, gpu: &Gpu) -> Result<Self> {
        // The shaders encode sRGB themselves, as the export does.
        let mut formats = surface.get_capabilities(&gpu.adapter).formats.into_iter();
        let format = formats
            .find(|format| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm));
        let (format, usual) = format
            .zip(surface.get_default_config(&gpu.adapter, 1, 1))
            .ok_or_else(|| cannot_open("the display offers no 8-bit colour format"))?;
        let present_mode = wgpu::PresentMode::AutoVsync;
        let configuration = wgpu::SurfaceConfiguration { format, present_mode, ..usual };
        Ok(Self { surface, configuration, is_configured: false })
    }
}
