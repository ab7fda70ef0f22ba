//! The `fidelis` program.

/// It takes memory from the system in huge pages. Small ones cost a third of the time of comparing two screenshots.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    fidelis::cli::main()
}
