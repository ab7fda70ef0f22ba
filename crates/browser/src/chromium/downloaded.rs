//! Finds the browsers that Playwright and Puppeteer have downloaded.

use std::cmp::Reverse;
use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// The names of their programs, the best first.
const NAMES: [&str; 5] = ["chrome-headless-shell", "headless_shell", "chrome", "Google Chrome for Testing", "Chromium"];

/// How far below a cache a program can lie, as in `chrome/mac-140.0/chrome-mac/NAME.app/Contents/MacOS/NAME`.
const DEPTH: usize = 7;

/// The shells first, and of each kind the newest.
pub(super) fn browsers() -> Vec<PathBuf> {
    let (variable, home) = (|name| env::var_os(name).map(PathBuf::from), env::home_dir().unwrap_or_default());
    let user_cache = dirs::cache_dir().unwrap_or_default();
    let playwright = match variable("PLAYWRIGHT_BROWSERS_PATH") {
        Some(path) if path == Path::new("0") => "node_modules/playwright-core/.local-browsers".into(),
        path => path.unwrap_or(user_cache.join("ms-playwright")),
    };
    browsers_in(&[playwright, variable("PUPPETEER_CACHE_DIR").unwrap_or(home.join(".cache/puppeteer"))])
}

fn browsers_in(caches: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for (cache_rank, cache) in caches.iter().enumerate() {
        let entries = WalkDir::new(cache).max_depth(DEPTH).into_iter();
        // The caches also hold Firefox and WebKit.
        let entries =
            entries.filter_entry(|it| it.depth() != 1 || it.file_name().as_encoded_bytes().starts_with(b"chrom"));
        for entry in entries.flatten().filter(|entry| !entry.file_type().is_dir()) {
            let Some(name_rank) = NAMES.iter().position(|name| entry.file_name() == &*format!("{name}{EXE_SUFFIX}"))
            else {
                continue;
            };
            let below = entry.path().strip_prefix(cache).unwrap_or(entry.path()).to_string_lossy();
            let version: Vec<u32> = below.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
            found.push((name_rank, cache_rank, Reverse(version), entry.into_path()));
        }
    }
    found.sort();
    found.into_iter().map(|(.., program)| program).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shells_and_newer_builds_come_first_in_both_layouts() {
        let wanted = [
            "playwright/chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell",
            "puppeteer/chrome-headless-shell/linux-140.0.7.8/chrome-headless-shell-linux64/chrome-headless-shell",
            "playwright/chromium_headless_shell-1155/chrome-linux/headless_shell",
            "playwright/chromium-1200/chrome-linux64/chrome",
            "playwright/chromium-999/chrome-linux/chrome",
            "puppeteer/chrome/mac_arm-140.0.7.8/chrome-mac-arm64/Chrome.app/Contents/MacOS/Google Chrome for Testing",
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in wanted.iter().chain(&["playwright/firefox-1500/firefox/chrome"]) {
            fidelis_system::files::write(&path(name), "").unwrap();
        }
        assert_eq!(browsers_in(&["playwright", "puppeteer", "absent"].map(path)), wanted.map(path));
    }
}
