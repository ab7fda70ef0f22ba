//! fidelis beside odiff, blazediff, pixelmatch and Playwright, on the corpus. It installs those from npm under `target/`.
//!
//! `cargo bench --bench peers [-- pairs|check|stories|accuracy]`

mod accuracy;
mod speed;
mod stories;
#[path = "../support/mod.rs"]
mod support;
mod tools;

use support::{Result, is_wanted};

fn main() -> Result<()> {
    let tools = tools::Tools::install()?;
    let scratch = tempfile::tempdir()?;
    if is_wanted("pairs") {
        speed::pairs(&tools, scratch.path())?;
    }
    if is_wanted("check") {
        speed::check(&tools, scratch.path())?;
    }
    if is_wanted("stories") {
        stories::check(&tools, scratch.path())?;
    }
    if is_wanted("accuracy") {
        accuracy::table(&tools, scratch.path())?;
    }
    Ok(())
}
