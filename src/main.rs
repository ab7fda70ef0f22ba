//! The `fidelis` program.

/// It takes memory from the system in huge pages. Small ones cost a third of the time of comparing two screenshots.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What Linux and macOS give the main thread. Windows gives it an eighth of that.
const STACK_BYTES: usize = 8 << 20;

fn main() -> std::process::ExitCode {
    let thread = std::thread::Builder::new().name("main".into()).stack_size(STACK_BYTES).spawn(fidelis::cli::main);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(2.into())
}
