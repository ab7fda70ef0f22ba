//! The widths of a page that passed, each with a digest of all that it was drawn from. An edit under a media query leaves
//! the other widths as they were, so those need not be drawn again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fidelis_core::result::{Verdict, View};
use fidelis_source::RenderOptions;
use fidelis_system::files;
use serde::{Deserialize, Serialize};

use crate::suite::gates::css::Statements;
use crate::suite::layout::walk;

/// With any of these in a file, a sheet may be read as text, or applied in a viewport of another width.
const OTHER_USES: [&str; 7] = ["iframe", "<frame", "<object", "<embed", "cssRules", "styleSheets", ".sheet"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Passed(Vec<(String, View)>);

/// The files of a case as they are now.
pub(super) struct FileStates {
    /// For each path, the digest of its whole content.
    pub digests: BTreeMap<PathBuf, String>,
    /// The same without any CSS, and that CSS.
    parts: Vec<(String, Vec<Statements>)>,
    may_use_css_otherwise: bool,
}

/// A hash of a file's bytes or of the names in a folder. Empty if there is nothing at `path`.
pub(super) fn digest_at(path: &Path) -> String {
    if path.is_dir() {
        return files::digest(format!("{:?}", walk(path, 1).collect::<Vec<_>>()));
    }
    files::read(path).map(files::digest).unwrap_or_default()
}

/// A page without the text of the style elements in its head, and those texts.
fn split_styles(html: &str) -> (String, Vec<Statements>) {
    let (head, body) = html.split_at(html.find("<body").unwrap_or(0));
    let (mut rest, mut sheets) = (String::new(), Vec::new());
    for piece in head.split_inclusive("</style>") {
        match piece.strip_suffix("</style>").and_then(|piece| piece.split_once("<style>")) {
            Some((before, css)) if !before.contains("<script") => {
                rest += &format!("{before}<style></style>");
                sheets.push(Statements::of(css));
            }
            _ => rest += piece,
        }
    }
    (rest + body, sheets)
}

impl FileStates {
    pub(super) fn read<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut states = Self { digests: BTreeMap::new(), parts: Vec::new(), may_use_css_otherwise: false };
        for path in paths {
            let bytes = files::read(path).ok();
            let digest = bytes.as_ref().map_or_else(|| digest_at(path), files::digest);
            let text = bytes.as_deref().and_then(|bytes| str::from_utf8(bytes).ok());
            let (rest, sheets) = match (text, path.extension().and_then(|ending| ending.to_str())) {
                (Some(css), Some("css")) => (String::new(), vec![Statements::of(css)]),
                (Some(html), Some("html")) => split_styles(html),
                _ => (digest.clone(), Vec::new()),
            };
            let code = text.filter(|_| !rest.is_empty()).map(|text| if sheets.is_empty() { text } else { &rest });
            states.may_use_css_otherwise |= code.is_some_and(|code| OTHER_USES.iter().any(|word| code.contains(word)));
            states.parts.push((files::digest(format!("{path:?} {rest}")), sheets));
            states.digests.insert(path.clone(), digest);
        }
        states
    }

    fn at(&self, width: u32) -> String {
        if self.may_use_css_otherwise {
            return files::digest(format!("{:?}", self.digests));
        }
        let mut hasher = blake3::Hasher::new();
        for (rest, sheets) in &self.parts {
            let texts = sheets.iter().flat_map(|sheet| sheet.at(width).chain([""]));
            texts.chain([rest.as_str()]).for_each(|text| _ = hasher.update(text.as_bytes()).update(&[0]));
        }
        hasher.finalize().to_hex().to_string()
    }
}

impl Passed {
    /// Whether the width of a view alone says which media queries hold.
    pub(super) fn suits(options: &RenderOptions) -> bool {
        !options.print && !options.mobile
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those of `views` that pass, the first of each width.
    pub(super) fn of<'a>(views: impl Iterator<Item = &'a View>, states: &FileStates) -> Self {
        let mut by_width = BTreeMap::new();
        views.filter(|view| view.page.is_none()).for_each(|view| _ = by_width.entry(view.width).or_insert(view));
        let passing = by_width.into_values().filter(|view| view.verdict == Verdict::Pass);
        Self(passing.map(|view| (states.at(view.width), View { diff: None, ..view.clone() })).collect())
    }

    /// The views that would be the same now.
    pub(super) fn still_valid(&self, states: &FileStates) -> Vec<View> {
        self.0.iter().filter(|(digest, view)| *digest == states.at(view.width)).map(|(_, view)| view.clone()).collect()
    }
}
