fn main() -> std::process::ExitCode {
    hadal::unsupported::cli::main()
}
