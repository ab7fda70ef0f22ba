//! Suites, through the real binary. Drawings stand in for pages wherever no browser is needed, as they are far quicker.

mod approval;
mod baseline;
mod catalogs;
mod check;
mod corpus;
mod fix;
mod formats;
mod gates;
mod holdout;
mod init;
mod lock;
mod modes;
mod record;
mod repository;
mod safety;
mod secrets;
mod selftest;
mod servers;
mod settings;
mod skipping;
mod stories;

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Scratch, page};

const BODY: &str =
    "<p class=lead>Pears ripen after they are picked.</p>\n<div class=bar></div>\n<button class=menu>Menu</button>";

/// A bar half as wide as the page, and a menu button below 768.
const CSS: &str = ".bar{width:50%;height:60px;margin:12px;background:#264}\n.menu{display:none;margin:12px}\n\
                   @media (max-width:767px){.menu{display:block}}";

/// The page of the tests, with `css` after its own.
fn orchard(css: &str) -> String {
    page(BODY, &format!("{CSS}\n{css}"))
}

/// A suite that `init` made of `original.html` and an equal `rebuild.html`.
fn page_suite(arguments: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("original.html", orchard("")).write("rebuild.html", orchard(""));
    scratch.run(&format!("init original.html rebuild.html --height 300 {arguments}")).exits(0);
    scratch
}

/// A title, a small dot and a box that lies `shift` pixels too far right.
fn drawing(shift: u32) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='320' height='200' font-family='Liberation Sans'>\n\
         <rect width='320' height='200' fill='#fff'/>\n<text x='16' y='40' font-size='24'>Harvest plan</text>\n\
         <circle cx='280' cy='32' r='8' fill='#c21'/>\n<rect x='{}' y='80' width='120' height='80' fill='#246'/>\n</svg>",
        16 + shift
    )
}

/// A locked suite with a drawing in `corpus/` and its candidate in `made/` for each name and shift. `top` goes before
/// its one `[[case]]` table, and `case` into it.
fn drawing_suite(cases: &[(&str, u32)], top: &str, case: &str) -> Scratch {
    let scratch = Scratch::new();
    for (name, shift) in cases {
        scratch.write(&format!("corpus/{name}.svg"), drawing(0)).write(&format!("made/{name}.svg"), drawing(*shift));
    }
    let candidate = if case.contains("converter") { "" } else { "candidate = 'made/{name}.svg'" };
    scratch.write(
        "fidelis.toml",
        format!("threshold = 2\n{top}\n[[case]]\nreference = 'corpus/*.svg'\n{candidate}\n{case}\n"),
    );
    scratch.run("lock").exits(0);
    scratch
}

/// Puts `lines` among the top-level settings, and locks.
fn set(scratch: &Scratch, lines: &str) {
    scratch.edit("fidelis.toml", "version = 1\n", &format!("version = 1\n{lines}\n")).run("lock").exits(0);
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Vec<Value> {
    items(list).iter().map(|item| item[field].clone()).collect()
}

fn widths(case: &Value) -> Vec<u64> {
    column(&case["views"], "width").iter().map(|width| width.as_u64().unwrap()).collect()
}

/// The names in a folder, sorted.
fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Every file at or below `path`, with its bytes.
fn files(path: &Path) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    if path.is_file() {
        return vec![(path.into(), fs::read(path).unwrap())];
    }
    names(path).iter().flat_map(|name| files(&path.join(name))).collect()
}
