//! What the operating systems do differently.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::process::Command;

/// Flushes a file as fully as its drive allows. Shares and exFAT may refuse the full flush that
/// `sync_all` asks for on macOS, and some refuse any.
pub fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    #[cfg(target_vendor = "apple")]
    let synced = synced.or_else(|error| {
        // SAFETY: the file is open.
        let fsync = || unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) };
        match is_unsupported(&error).then(fsync) {
            None => Err(error),
            Some(0) => Ok(()),
            Some(_) => Err(io::Error::last_os_error()),
        }
    });
    synced.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if [Some(libc::ENOTSUP), Some(libc::ENOTTY)].contains(&error.raw_os_error()) {
        return true;
    }
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
}

/// Whether a rename may have failed only because another program has one of the files open.
pub fn is_held_open(error: &io::Error) -> bool {
    #[cfg(windows)]
    if let Some(code) = error.raw_os_error() {
        use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};
        return matches!(code as u32, ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION);
    }
    error.kind() == ErrorKind::ResourceBusy
}

/// The most memory that this process has had resident.
pub fn peak_memory_kib() -> Option<u64> {
    cfg_select! {
        // Linux's `getrusage` would count what the parent had before `exec`.
        target_os = "linux" => {
            let status = std::fs::read_to_string("/proc/self/status").ok()?;
            status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
        }
        unix => {
            // SAFETY: the struct holds only numbers, and the call writes within it.
            let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
            let is_known = unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut usage) } == 0;
            let units_in_kib = if cfg!(target_vendor = "apple") { 1024 } else { 1 };
            is_known.then_some(usage.ru_maxrss as u64 / units_in_kib)
        }
        windows => {
            use windows_sys::Win32::System::{ProcessStatus as status, Threading};
            let mut counters = status::PROCESS_MEMORY_COUNTERS::default();
            let size = size_of_val(&counters) as u32;
            // SAFETY: the size is that of the struct.
            let is_known = unsafe {
                status::K32GetProcessMemoryInfo(Threading::GetCurrentProcess(), &mut counters, size)
            } != 0;
            is_known.then_some(counters.PeakWorkingSetSize as u64 / 1024)
        }
    }
}

/// Closes a console that Windows opened only for this process, as after a double click. Returns
/// whether printing now reaches nobody.
pub fn leave_own_console() -> bool {
    cfg_select! {
        windows => {
            use std::io::IsTerminal;
            use std::os::windows::io::AsRawHandle;
            use windows_sys::Win32::System::Console;
            if io::stderr().is_terminal() && processes_on_console() == 1 {
                // SAFETY: with no handle, the standard library drops what is printed.
                unsafe {
                    Console::FreeConsole();
                    Console::SetStdHandle(Console::STD_ERROR_HANDLE, std::ptr::null_mut());
                }
            }
            io::stderr().as_raw_handle().is_null()
        }
        _ => false,
    }
}

/// A helper program, for which Windows opens no console when this process has none.
pub fn helper(program: &str) -> Command {
    cfg_select! {
        windows => {
            use std::os::windows::process::CommandExt;
            let mut command = Command::new(program);
            if processes_on_console() == 0 {
                command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
            }
            command
        }
        _ => Command::new(program),
    }
}

#[cfg(windows)]
fn processes_on_console() -> u32 {
    // SAFETY: the list has room for the one that is asked for.
    unsafe { windows_sys::Win32::System::Console::GetConsoleProcessList(&mut 0, 1) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peak_memory_counts_what_was_touched_and_freed() {
        drop(std::hint::black_box(vec![1u8; 64 << 20]));
        assert!((64 << 10..64 << 20).contains(&peak_memory_kib().unwrap()));
    }

    /// A pipe stands for the drive.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_drive_that_cannot_flush_is_no_error() {
        let file = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
        assert!(file.sync_all().is_err() && sync(&file).is_ok());
    }
}
