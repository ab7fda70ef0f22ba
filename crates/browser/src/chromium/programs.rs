//! Finds the browsers that are installed, and tells their versions.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fidelis_core::error::{Error, Result};
use fidelis_system::paths::{RealPath, find_program};

use super::downloaded;

/// The oldest major version that works. Our page scripts use `URL.parse`, which came with it.
const MIN_VERSION: u32 = 126;

/// How to get a browser.
pub(super) const INSTALL: &str = "install one with `npx playwright install --with-deps chromium-headless-shell` \
    (or on Debian `sudo apt install chromium-headless-shell`), or name yours with --browser or FIDELIS_BROWSER";

/// Browsers in order of preference, by name on the PATH or by their usual place. The shells start and draw fastest.
const PROGRAMS: &[&str] = &[
    "chromium-headless-shell",
    "chrome-headless-shell",
    "headless_shell",
    "/usr/lib64/chromium-browser/headless_shell",
    "google-chrome-stable",
    "google-chrome",
    "/opt/google/chrome/chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Chromium.app/Contents/MacOS/Chromium",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
];

/// The browser that `wanted` names, or else all that are installed, the best first. The list is never empty.
pub(super) fn find(wanted: Option<&str>) -> Result<Vec<PathBuf>> {
    let names: Vec<PathBuf> = match wanted {
        Some(name) => vec![name.into()],
        None => PROGRAMS.iter().map(PathBuf::from).chain(downloaded::browsers()).collect(),
    };
    let mut found: Vec<PathBuf> = Vec::new();
    for program in names.iter().filter_map(|name| std::path::absolute(find_program(name)?).ok()) {
        // Several names are often links to one program.
        if !found.iter().any(|known| known.real().ok() == program.real().ok()) {
            found.push(program);
        }
    }
    match wanted {
        _ if !found.is_empty() => Ok(found),
        Some(name) => {
            Err(Error::Unavailable(format!("the browser {name} is not a program that can be run; {INSTALL}")))
        }
        None => Err(Error::Unavailable(format!("pages need a browser, and none was found; {INSTALL}"))),
    }
}

pub(super) fn is_shell(program: &Path) -> bool {
    program.file_stem().is_some_and(|name| name.to_string_lossy().ends_with("shell"))
}

/// A browser's answer to `--version`.
pub(super) fn product(program: &Path) -> Option<String> {
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned()).filter(|product| number_in(product).is_some())
}

fn number_in(product: &str) -> Option<&str> {
    product.split([' ', '/', '\n']).find(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

/// The name under which results record a browser, whether `--version` or the protocol gave its `product`. The headless
/// shell is told apart because it draws text differently.
///
/// # Errors
/// The reason, if the browser is too old.
pub(super) fn describe(product: &str, is_shell: bool) -> Result<String, String> {
    let number = number_in(product).unwrap_or("of unknown version");
    match number.split('.').next().and_then(|major| major.parse::<u32>().ok()) {
        Some(major) if major < MIN_VERSION => {
            Err(format!("it is version {major}, and fidelis needs {MIN_VERSION} or later; update it"))
        }
        _ => Ok(format!("Chromium {number}{}", if is_shell { " (headless shell)" } else { "" })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browser_has_one_name_however_it_was_asked_and_an_old_one_is_refused() {
        for (product, is_shell, wanted) in [
            ("HeadlessChrome/126.0.1.2", true, Some("Chromium 126.0.1.2 (headless shell)")),
            ("Google Chrome 140.0.3.4 \n", false, Some("Chromium 140.0.3.4")),
            ("Edg/140.0.3.4", false, Some("Chromium 140.0.3.4")),
            ("Chrome/125.0.9.9", false, None),
        ] {
            assert_eq!(describe(product, is_shell).ok().as_deref(), wanted, "{product}");
        }
    }
}
