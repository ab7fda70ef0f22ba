//! The `fidelis` program.

fn main() -> std::process::ExitCode {
    fidelis::cli::main()
}
