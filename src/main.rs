fn main() -> std::process::ExitCode {
    // Outside a desktop, Mesa's layer for sorting adapters prints errors that mean nothing.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    hadal::unsupported::cli::main()
}
