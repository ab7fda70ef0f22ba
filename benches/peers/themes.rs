//! Pages that nobody here wrote: Start Bootstrap's themes (MIT), from npm.

use std::fs;
use std::path::Path;

use regex_lite::Regex;

use crate::support::{Result, command, project, timed};

/// Each theme's name and version, and the page of it that is used. Their pictures are all their own files.
pub const THEMES: [(&str, &str, &str); 7] = [
    ("agency", "7.0.12", "index.html"),
    ("business-casual", "7.0.9", "products.html"),
    ("clean-blog", "6.0.9", "post.html"),
    ("creative", "7.0.7", "index.html"),
    ("freelancer", "7.0.7", "index.html"),
    ("landing-page", "6.0.6", "index.html"),
    ("resume", "7.0.6", "index.html"),
];

pub const SHEET: &str = "css/styles.css";

pub fn names() -> impl Iterator<Item = &'static str> {
    THEMES.iter().map(|theme| theme.0)
}

pub fn folder(name: &str) -> std::path::PathBuf {
    project("target/peers/themes").join(name)
}

pub fn packages() -> String {
    THEMES.map(|(name, version, _)| format!("startbootstrap-{name}@{version}")).join(" ")
}

/// Makes a site of each installed theme, without what it would load from other hosts, and with a rule on each line.
pub fn prepare(modules: &Path) -> Result<()> {
    let remote = Regex::new(r#"<link[^>]*href="https:[^>]*>|<script[^>]*src="https:[^>]*></script>"#)?;
    let within_rule = Regex::new(r"\n\s*([\w-]+: [^\n]*;)(?:\n\s*(\}))?")?;
    for (name, _, page) in THEMES {
        let site = folder(name);
        copy_folder(&modules.join(format!("startbootstrap-{name}/dist")), &site)?;
        fs::write(site.join("index.html"), &*remote.replace_all(&fs::read_to_string(site.join(page))?, ""))?;
        fs::write(site.join(SHEET), &*within_rule.replace_all(&fs::read_to_string(site.join(SHEET))?, " $1$2"))?;
    }
    Ok(())
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    timed(command("cp", from, "-R .").arg(to), &[0]).map(drop)
}
