//! Installs and runs the other tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{self, Result, command, project};
use crate::themes;

const PACKAGES: &str = "odiff-bin@4.5.0 @blazediff/bin@3.5.0 pixelmatch@8.0.0 playwright-core@1.66.1";
pub const PLAYWRIGHT_TEST: &str = "@playwright/test@1.66.1";

#[derive(Clone, Copy, Debug)]
pub enum Differ {
    Odiff,
    Blazediff,
    Pixelmatch,
}

pub struct Tools {
    folder: PathBuf,
    /// The browser that fidelis uses, so that Playwright gets the same.
    pub browser: String,
}

impl Tools {
    pub fn install() -> Result<Self> {
        let folder = project("target/peers");
        fs::create_dir_all(&folder)?;
        support::timed(
            &mut command(
                "npm",
                &folder,
                &format!("install --prefix . --no-audit --no-fund --ignore-scripts {PACKAGES} {}", themes::packages()),
            ),
            &[0],
        )?;
        themes::prepare(&folder.join("node_modules"))?;
        fs::write(folder.join("shoot.mjs"), include_str!("shoot.js"))?;
        let doctor = support::json(&mut support::fidelis(&folder, "doctor"))?;
        let found = doctor["checks"][0]["message"].as_str().and_then(|message| message.split_once(", "));
        let (version, browser) = found.ok_or("no browser; run scripts/setup")?;
        println!("{PACKAGES}, {version}, {} cores\n", std::thread::available_parallelism()?);
        Ok(Self { folder, browser: browser.into() })
    }

    /// A differ's command. The native ones are run directly, without their wrappers' start of Node.js.
    pub fn differ(&self, differ: Differ, folder: &Path, line: &str) -> Command {
        let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
        let platform = format!("{system}-{}", if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" });
        let program = match differ {
            Differ::Odiff => format!("@odiff/{platform}/odiff"),
            Differ::Blazediff => format!("@blazediff/bin-{platform}/blazediff"),
            Differ::Pixelmatch => ".bin/pixelmatch".into(),
        };
        command(self.folder.join("node_modules").join(program), folder, line)
    }

    /// Has Playwright take the shots, with a load for each or by resizing, and gives the seconds that it took.
    pub fn shoot(&self, folder: &Path, reloads: bool, shots: &[Value]) -> Result<f64> {
        fs::write(
            folder.join("jobs.json"),
            json!({ "browser": self.browser, "reloads": reloads, "shots": shots }).to_string(),
        )?;
        support::timed(command("node", folder, "").arg(self.folder.join("shoot.mjs")).arg("jobs.json"), &[0])
    }
}

/// One screenshot of a theme, for [`Tools::shoot`].
pub fn shot(page: &str, width: u32, css: &str, path: &str) -> Value {
    let url = format!("file://{}", themes::folder(page).join("index.html").display());
    json!({ "url": url, "width": width, "css": css, "path": path })
}
