//! The real window: winit's events in, a surface out.

mod fallback;
mod surface;

use super::actions::Action;
use super::frame_loop::FrameLoop;
use super::keys::Command;
use super::layout::max_scale;
use super::session::Start;
use super::settings::{Settings, WindowSettings};
use super::wording;
use super::workers::Wake;
use super::workspace::Quitting;
use crate::error::{Error, GpuError, Result, WindowError};
use crate::gpu::{self, Gpu, GpuOptions};
use crate::orbit::OrbitCache;
use crate::render::{AdapterRecords, Hardware, stand_in_notice};
use egui_winit::accesskit_winit::{self, WindowEvent as AccessEvent};
use fallback::{Candidate, Candidates, FailedFrames};
use std::sync::Arc;
use std::time::{Duration, Instant};
use surface::WindowSurface;
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Icon, Window, WindowId};

/// The shortest time between frames. A software adapter draws with the cores that compute the
/// picture, and has no display to wait for.
const SOFTWARE_FRAME: Duration = Duration::from_millis(33);
const HARDWARE_FRAME: Duration = Duration::from_millis(4);

/// A new user's window has this share of the screen's width and height.
const FIRST_SHARE: f64 = 0.8;
/// A window is restored to at most this share.
const MAX_SHARE: f64 = 0.95;

enum WindowMessage {
    Wake,
    Access(AccessEvent),
}

impl From<accesskit_winit::Event> for WindowMessage {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Access(event.window_event)
    }
}

struct Application {
    start: Start,
    options: GpuOptions,
    cache: Option<OrbitCache>,
    /// This is `None` until the system lets the first window open.
    candidates: Option<Candidates>,
    proxy: EventLoopProxy<WindowMessage>,
    open: Option<OpenWindow>,
    outcome: Result<()>,
}

/// Fields are dropped in order, and the window must go last.
struct OpenWindow {
    frame_loop: FrameLoop,
    surface: Option<WindowSurface>,
    failed_frames: FailedFrames,
    input: egui_winit::State,
    viewport: egui::ViewportInfo,
    drawn_at: Instant,
    /// When the next frame is to be drawn, if one is wanted.
    due: Option<Instant>,
    title: String,
    window: Arc<Window>,
}

/// Returns when the window is closed.
pub fn run(start: Start, options: GpuOptions, cache: Option<OrbitCache>) -> Result<()> {
    crate::platform::return_freed_memory();
    let mut builder = EventLoop::with_user_event();
    // That menu's Cmd+Q would end an export without asking.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let events = builder.build().map_err(|_| WindowError::NoDisplay)?;
    let proxy = events.create_proxy();
    let mut application =
        Application { start, options, cache, candidates: None, proxy, open: None, outcome: Ok(()) };
    events.run_app(&mut application).map_err(cannot_open)?;
    application.outcome
}

fn cannot_open(why: impl std::fmt::Display) -> Error {
    WindowError::CannotShow(why.to_string()).into()
}

/// The last size, as far as the screen has room for it.
fn first_size(events: &ActiveEventLoop, last: Option<WindowSettings>) -> LogicalSize<f64> {
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let screen = monitor.map(|monitor| monitor.size().to_logical(monitor.scale_factor()));
    let screen = screen.filter(|size| size.width > 0.0).unwrap_or(LogicalSize::new(1600.0, 900.0));
    let side = |last: Option<u32>, room: f64| {
        last.map_or(FIRST_SHARE * room, |last| f64::from(last).min(MAX_SHARE * room))
    };
    LogicalSize::new(
        side(last.map(|last| last.width), screen.width),
        side(last.map(|last| last.height), screen.height),
    )
}

#[cfg(target_os = "macos")]
fn is_hiding(input: &egui::InputState) -> bool {
    input.modifiers.mac_cmd && input.key_pressed(egui::Key::H)
}

/// A minimised window may have no size.
fn drawable_size(window: &Window) -> Option<PhysicalSize<u32>> {
    Some(window.inner_size()).filter(|size| size.width > 0 && size.height > 0)
}

fn icon() -> Option<Icon> {
    let image = image::load_from_memory(include_bytes!("../../../assets/hadal.png")).ok()?;
    Icon::from_rgba(image.to_rgba8().into_raw(), image.width(), image.height()).ok()
}

/// The adapter that the user has named, or else all of them.
fn candidates(options: &GpuOptions) -> Result<Candidates> {
    if let Some(wanted) = &options.adapter {
        let name = format!("adapter {wanted}");
        return Ok(Candidates::new([Candidate { wanted: wanted.clone(), name }]));
    }
    let adapters = gpu::adapters(&gpu::instance());
    if adapters.is_empty() {
        return Err(WindowError::NoSurface(GpuError::NoAdapter.to_string()).into());
    }
    let candidate = |(number, adapter): (u32, &wgpu::Adapter)| Candidate {
        wanted: number.to_string(),
        name: adapter.get_info().name,
    };
    Ok(Candidates::new((1..).zip(&adapters).map(candidate)))
}

impl Application {
    /// Opens the window on the best adapter that has not failed yet.
    fn open_next(&mut self, events: &ActiveEventLoop, mut candidates: Candidates) {
        match candidates.open_next(|adapter| OpenWindow::new(events, self, adapter)) {
            Ok(mut open) => {
                if let Some(excuse) = candidates.excuse() {
                    let notice = stand_in_notice(&excuse, open.frame_loop.gpu());
                    open.frame_loop.apply(Action::Warn(notice));
                }
                self.open = Some(open);
            }
            Err(error) => self.close(events, Err(error)),
        }
        self.candidates = Some(candidates);
    }

    /// After a failure of the adapter, a new window goes on from the same place on the next.
    fn recover(&mut self, events: &ActiveEventLoop, error: Error) {
        let Some(mut candidates) = self.candidates.take_if(|_| fallback::is_adapters(&error))
        else {
            return self.close(events, Err(error));
        };
        self.start.location = self.open.take().map(|open| open.frame_loop.session().location());
        candidates.give_up_current(&error);
        self.open_next(events, candidates);
    }

    fn close(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        self.outcome = outcome;
        self.open = None;
        events.exit();
    }
}

impl ApplicationHandler<WindowMessage> for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.candidates.is_none() {
            match candidates(&self.options) {
                Ok(candidates) => self.open_next(events, candidates),
                Err(error) => self.close(events, Err(error)),
            }
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, message: WindowMessage) {
        let Some(open) = &mut self.open else { return };
        let context = open.frame_loop.context().clone();
        match message {
            WindowMessage::Wake => open.frame_loop.tend(),
            WindowMessage::Access(AccessEvent::InitialTreeRequested) => context.enable_accesskit(),
            WindowMessage::Access(AccessEvent::AccessibilityDeactivated) => {
                context.disable_accesskit()
            }
            WindowMessage::Access(AccessEvent::ActionRequested(request)) => {
                open.input.on_accesskit_action_request(request);
            }
        }
        open.redraw_or_quit(events);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|open| open.window.id() == id) else { return };
        match event {
            WindowEvent::CloseRequested => {
                open.frame_loop.apply(Command::Quit);
                open.redraw_or_quit(events);
            }
            WindowEvent::RedrawRequested => match open.frame() {
                Ok(()) if open.is_quitting() => events.exit(),
                // The default menu would have done this.
                #[cfg(target_os = "macos")]
                Ok(()) if open.frame_loop.context().input(is_hiding) => {
                    winit::platform::macos::ActiveEventLoopExtMacOS::hide_application(events);
                }
                Ok(()) => {}
                Err(error) => self.recover(events, error),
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

impl OpenWindow {
    fn new(events: &ActiveEventLoop, application: &Application, adapter: &str) -> Result<Self> {
        let Application { start, options, cache, proxy, .. } = application;
        let waker = proxy.clone();
        let wake: Wake = Arc::new(move || _ = waker.send_event(WindowMessage::Wake));
        // The session reports a damaged file.
        let last = Settings::load(&start.library).unwrap_or_default().window;
        let attributes = Window::default_attributes()
            .with_title("Hadal")
            .with_inner_size(first_size(events, last))
            .with_maximized(last.is_some_and(|last| last.maximised))
            // AccessKit must be set up before the window is shown.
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
        let surface = surface::create(&instance, &window)?;
        let options = GpuOptions { beside_window: true, ..options.clone() };
        let numbered = GpuOptions { adapter: Some(adapter.into()), ..options.clone() };
        let gpu = Gpu::open_for(instance, Some(&surface), numbered)?;
        let mut surface = WindowSurface::new(surface, &gpu)?;
        // No other thread uses the device yet, so a failure here is the adapter's own.
        if let Some(size) = drawable_size(&window) {
            surface.configure(&gpu, size)?;
        }
        let max_texture_side = gpu.device.limits().max_texture_dimension_2d as usize;
        let mut hardware = Hardware::with_gpu(gpu, AdapterRecords::of_user());
        // The adapters may have other numbers by the time that a lost one is opened again.
        hardware.options = options;
        hardware.cache.clone_from(cache);
        let frame_loop = FrameLoop::new(start.clone(), hardware, surface.format(), wake)?;
        let mut input = egui_winit::State::new(
            frame_loop.context().clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(max_texture_side),
        );
        input.init_accesskit(events, &window, proxy.clone());
        window.set_visible(true);
        Ok(Self {
            frame_loop,
            surface: Some(surface),
            failed_frames: FailedFrames::default(),
            input,
            viewport: egui::ViewportInfo::default(),
            drawn_at: Instant::now(),
            due: Some(Instant::now()),
            title: String::new(),
            window,
        })
    }

    fn is_quitting(&self) -> bool {
        self.frame_loop.session().workspace().quitting() == Quitting::Now
    }

    /// Quitting waits for no frame, since a hidden window may never get one.
    fn redraw_or_quit(&mut self, events: &ActiveEventLoop) {
        match self.is_quitting() {
            true => events.exit(),
            false => self.redraw_after(Duration::ZERO),
        }
    }

    /// Notes the window's size for the next start, and scales the interface so that it fits.
    /// Returns whether that needs another frame.
    fn fit(&mut self) -> bool {
        let Some(pixels) = drawable_size(&self.window) else { return false };
        let native_scale = self.window.scale_factor();
        let settings = self.frame_loop.session().settings();
        let max_scale = max_scale(egui::vec2(pixels.width as f32, pixels.height as f32));
        let zoom = settings.interface_scale.min(f64::from(max_scale) / native_scale) as f32;

        let LogicalSize { width, height } = pixels.to_logical(native_scale);
        let maximised = self.viewport.maximized == Some(true);
        // A window that fills the screen remembers the size that it had before.
        let fills_screen = maximised || self.viewport.fullscreen == Some(true);
        let window = match settings.window.filter(|_| fills_screen) {
            Some(before) => Some(WindowSettings { maximised, ..before }),
            None => Some(WindowSettings { width, height, maximised }),
        };
        let mut edited = settings.clone();
        edited.window = window;
        if let Some(change) = Action::settings_change(settings, edited) {
            self.frame_loop.apply(change);
        }
        self.frame_loop.context().set_zoom_factor(zoom);
        self.frame_loop.context().zoom_factor() != zoom
    }

    fn redraw_after(&mut self, delay: Duration) {
        let spacing =
            if self.frame_loop.gpu().is_software() { SOFTWARE_FRAME } else { HARDWARE_FRAME };
        let due = Instant::now().checked_add(delay).map(|due| due.max(self.drawn_at + spacing));
        self.due = self.due.into_iter().chain(due).min();
    }

    fn frame(&mut self) -> Result<()> {
        self.drawn_at = Instant::now();
        self.due = None;
        if self.frame_loop.gpu().faults.is_lost() || self.surface.is_none() {
            self.reopen()?;
        }
        let context = self.frame_loop.context().clone();
        egui_winit::update_viewport_info(&mut self.viewport, &context, &self.window, false);
        self.input.egui_input_mut().viewports.insert(egui::ViewportId::ROOT, self.viewport.clone());
        let (output, viewport) = self.frame_loop.update(self.input.take_egui_input(&self.window));
        self.input.handle_platform_output(&self.window, output);
        if let Some(egui::ViewportOutput { commands, repaint_delay, .. }) = viewport {
            let info = &mut self.viewport;
            let window = &self.window;
            let mut asked = Vec::new();
            egui_winit::process_viewport_commands(&context, info, commands, window, &mut asked);
            if asked.iter().any(|action| matches!(action, egui_winit::ActionRequested::Paste)) {
                let paste = egui::Event::Paste(self.input.clipboard_text().unwrap_or_default());
                self.input.egui_input_mut().events.push(paste);
            }
            self.redraw_after(repaint_delay);
        }
        if self.fit() {
            self.redraw_after(Duration::ZERO);
        }
        let zoom = self.frame_loop.session().view().zoom.to_float_exp();
        let title = format!("Hadal · {}", wording::magnitude(zoom));
        if title != self.title && self.frame_loop.session().navigator().is_still() {
            self.window.set_title(&title);
            self.title = title;
        }
        self.present()
    }

    fn present(&mut self) -> Result<()> {
        let gpu = self.frame_loop.gpu().clone();
        let Some((surface, size)) = self.surface.as_mut().zip(drawable_size(&self.window)) else {
            return Ok(());
        };
        let failure = match surface.acquire(&gpu, size) {
            Ok(
                CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target),
            ) => {
                if self.frame_loop.draw(&target.texture).is_some() {
                    self.window.pre_present_notify();
                    gpu.queue.present(target);
                    self.failed_frames = FailedFrames::default();
                    return Ok(());
                }
                Some("drawing failed".to_owned())
            }
            Ok(CurrentSurfaceTexture::Occluded) => return Ok(()),
            // Some systems give a hidden window nothing else.
            Ok(CurrentSurfaceTexture::Timeout) => None,
            Ok(CurrentSurfaceTexture::Lost) => {
                self.surface = None;
                Some("the surface was lost".to_owned())
            }
            other => {
                surface.invalidate();
                // If the device is lost, this finds it out for the next frame.
                if let Err(error) = gpu.faults.poll(wgpu::PollType::wait_indefinitely()) {
                    self.frame_loop.apply(Action::Warn(error.to_string()));
                }
                Some(match other {
                    Err(Error::Window(WindowError::CannotPresent(reason))) => reason,
                    _ => "the swapchain is out of date".to_owned(),
                })
            }
        };
        self.redraw_after(Duration::ZERO);
        failure.map_or(Ok(()), |reason| self.failed_frames.add(&reason, Instant::now()))
    }

    fn reopen(&mut self) -> Result<()> {
        self.surface = None;
        let reopened = self.frame_loop.reopen(|gpu| {
            let surface = WindowSurface::new(surface::create(&gpu.instance, &self.window)?, gpu)?;
            Ok(self.surface.insert(surface).format())
        });
        reopened.map_err(|error| WindowError::DeviceGone(Box::new(error)).into())
    }
}
