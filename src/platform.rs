//! What the operating systems do differently.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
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

/// What tells a file or a folder from all others: its device and its inode.
#[cfg(unix)]
pub type FileId = (u64, u64);
/// What tells a file or a folder from all others: its path, with all links resolved.
#[cfg(not(unix))]
pub type FileId = PathBuf;

/// `None` if nothing exists at `path`.
pub fn file_id(path: &Path) -> Option<FileId> {
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            path.metadata().ok().map(|found| (found.dev(), found.ino()))
        }
        _ => path.canonicalize().ok(),
    }
}

/// Creates a new file. On Unix only its owner can open one that `is_private`.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn create_file(path: &Path, is_private: bool) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    if is_private {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options.read(true).write(true).create_new(true).open(path)
}

/// Creates a folder for copies of what the file `original` will hold. On Unix it is private if
/// that file exists and is not for all to read.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn create_folder_for(folder: &Path, original: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, MetadataExt};
        if original.metadata().is_ok_and(|found| found.mode() & 0o004 == 0) {
            return std::fs::DirBuilder::new().mode(0o700).create(folder);
        }
    }
    std::fs::create_dir(folder)
}

/// On Unix, gives `file` the owner, the group and the mode of `original`, as far as the drive and
/// this user's rights allow. On Windows a file has its folder's permissions.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn copy_permissions(original: &Metadata, file: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        let keeps_group = fchown(file, None, Some(original.gid())).is_ok();
        // Another group must not gain the rights that the original's had.
        let kept_bits = if keeps_group { 0o777 } else { 0o707 | (original.mode() & 0o007) << 3 };
        _ = file.set_permissions(PermissionsExt::from_mode(original.mode() & kept_bits));
        _ = fchown(file, Some(original.uid()), None);
    }
}

/// Names the set of processes that [`has_let_go`] can see: those of this host and container.
pub fn machine_name() -> Vec<u8> {
    cfg_select! {
        unix => {
            let mut host = vec![0u8; 256];
            // SAFETY: the length is that of the buffer.
            unsafe { libc::gethostname(host.as_mut_ptr().cast(), host.len()) };
            let container = std::fs::read_link("/proc/self/ns/pid").unwrap_or_default();
            [&host, container.as_os_str().as_encoded_bytes()].concat()
        }
        _ => Vec::new(),
    }
}

/// Whether the `process` that made the file at `path` has certainly stopped writing it.
#[expect(unused_variables, reason = "each system needs only one of the two")]
pub fn has_let_go(process: i32, path: &Path) -> bool {
    cfg_select! {
        unix => {
            // SAFETY: signal 0 is not sent; the call only looks for the process.
            let is_found = unsafe { libc::kill(process, 0) } == 0;
            !is_found && io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
        }
        // Even a file server refuses this while any process has the file open.
        windows => {
            use std::os::windows::fs::OpenOptionsExt;
            File::options().read(true).share_mode(0).open(path).is_ok()
        }
    }
}

/// Has the allocator give large blocks back to the system as soon as they are freed.
///
/// Left alone, glibc raises both limits to fit the largest block yet freed, and then keeps up to
/// 64 MiB in each thread's arena. A window, whose pictures have ever new sizes, would creep up to that.
#[cfg(feature = "app")]
pub fn return_freed_memory() {
    // SAFETY: `mallopt` takes the allocator's lock, and only changes these two limits.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 19);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 21);
    }
}

/// Asks Linux for pages of 2 MiB. A picture's samples fill 20,000 small ones, and with many cores
/// their faults take as long as its colours.
pub fn prefer_huge_pages<T>(items: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = items.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let length = size_of_val(items).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within the slice, and this advice changes no contents.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE);
        }
    }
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
pub fn helper(name: &str) -> Command {
    let program = find_program(name);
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

/// A program that is started from Finder or a menu lacks the `PATH` of the user's shell. So one that
/// is not on the `PATH` is looked for beside Hadal, and then where package managers put programs.
fn find_program(name: &str) -> PathBuf {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let home = std::env::home_dir();
    let managed: &[(Option<PathBuf>, &[&str])] = match cfg!(windows) {
        true => &[
            (variable("LOCALAPPDATA"), &[r"Microsoft\WinGet\Links"]),
            (variable("ProgramFiles"), &[r"WinGet\Links"]),
            (variable("ProgramData"), &[r"chocolatey\bin"]),
            (home, &[r"scoop\shims"]),
        ],
        false => &[
            (home, &[".local/bin", ".nix-profile/bin", ".pixi/bin"]),
            (Some("/".into()), &["opt/homebrew/bin", "usr/local/bin", "opt/local/bin"]),
            (Some("/".into()), &["home/linuxbrew/.linuxbrew/bin", "run/current-system/sw/bin"]),
        ],
    };
    let managed = managed.iter().flat_map(|(root, folders)| {
        folders.iter().filter_map(move |folder| Some(root.as_ref()?.join(folder)))
    });
    let beside = std::env::current_exe().ok().and_then(|own| Some(own.parent()?.to_owned()));
    let file = Path::new(name).with_extension(std::env::consts::EXE_EXTENSION);
    let holds_it = |folder: &PathBuf| folder.join(&file).is_file();
    let is_on_path =
        std::env::split_paths(&variable("PATH").unwrap_or_default()).any(|it| holds_it(&it));
    let elsewhere =
        beside.into_iter().chain(managed).find(|folder| !is_on_path && holds_it(folder));
    elsewhere.map_or(name.into(), |folder| folder.join(&file))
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

    /// A pipe stands in for such a drive.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_drive_that_cannot_flush_is_no_error() {
        let file = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
        assert!(file.sync_all().is_err() && sync(&file).is_ok());
    }
}
