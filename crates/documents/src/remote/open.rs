//! Opens a Figma or Google Slides link, or a `.fig` file or saved nodes through what lies beside it.

use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind};
use fidelis_source::{Kind, Location, OpenedSource, Source, SourceSettings, exports};
use fidelis_system::files;
use url::Url;

use super::{figma, slides};
use crate::stand_in::{self, StandIn};

pub fn open(source: &Source, kind: Kind, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    match &source.location {
        Location::Path(path) => open_saved(path, setting),
        Location::Url(url) if kind == Kind::Slides => slides::open(url, setting),
        Location::Url(url) => figma::open(url, setting),
    }
}

/// Only Figma draws a `.fig` file rightly, so it is shown by an export beside it, or by the address in a file beside it.
fn open_saved(path: &Path, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let stand_in = |export, what: String| -> Box<dyn OpenedSource> {
        let note =
            Problem::warning(setting.side, ProblemKind::Renderer, format!("{} is shown by {what}", path.display()));
        Box::new(StandIn { export, note })
    };
    let pointer = exports::pointer(path);
    if let Some(export) = stand_in::find(path, setting).filter(|export| !export.is_stale || pointer.is_none()) {
        let doubt = if export.is_stale { ", which is older; export it again" } else { "" };
        return Ok(stand_in(
            setting.open(&Source::from(&export.path))?,
            format!("its export {}{doubt}", export.path.display()),
        ));
    }
    if exports::is_nodes(path) {
        let cause =
            "only Figma can draw these nodes; export the frame as PNG, and put the picture into the same folder";
        return Err(Error::input(path.display(), cause));
    }
    let Some(pointer) = pointer else {
        let [pdf, png, url] =
            ["pdf", "png", "url"].map(|extension| path.with_extension(extension).display().to_string());
        let cause = format!(
            "only Figma can draw a .fig file, and this one has neither an export nor an address beside it; \
            export it as {png} or {pdf}, or put its Figma link into {url} and set FIGMA_TOKEN"
        );
        return Err(Error::input(path.display(), cause));
    };
    let url = address_in(&files::read_text(&pointer)?).ok_or_else(|| {
        Error::input(pointer.display(), "holds no Figma address; paste the link to the frame into it")
    })?;
    Ok(stand_in(figma::open(&url, setting)?, format!("the Figma file that {} names", pointer.display())))
}

/// The first Figma address in a text, which may be a Windows shortcut with a line `URL=...`.
fn address_in(text: &str) -> Option<Url> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'<>".contains(c));
    let sources = words.map(|word| Source::from(word.strip_prefix("URL=").unwrap_or(word)));
    sources.filter(|source| source.path().is_none()).find_map(|source| match (source.kind(), source.location) {
        (Ok(Kind::Figma), Location::Url(url)) => Some(url),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_is_a_bare_link_or_a_shortcut() {
        for (text, address) in [
            ("figma:KEY/1:2\n", Some("figma:KEY/1:2")),
            (
                "[InternetShortcut]\nURL=https://figma.com/file/KEY?node-id=1-2\n",
                Some("https://figma.com/file/KEY?node-id=1-2"),
            ),
            ("The frame: \"https://figma.com/design/KEY\"", Some("https://figma.com/design/KEY")),
            ("https://example.com/design/KEY", None),
        ] {
            assert_eq!(address_in(text).as_ref().map(Url::as_str), address);
        }
    }
}
