//! fidelis beside odiff, blazediff, pixelmatch and Playwright, on other people's pages. It installs all from npm under `target/`.
//!
//! `cargo bench --bench peers [-- pairs|check|stories|accuracy|repair]`

mod accuracy;
mod repair;
mod speed;
mod stories;
#[path = "../support/mod.rs"]
mod support;
mod themes;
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
    if is_wanted("repair") {
        repair::table()?;
    }
    Ok(())
}
