//! A Storybook or a sitemap: a list of pages, each of which is a case.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::settings::CaseTable;
use crate::error::Result;
use crate::render::Source;
use crate::suite::layout::{SuitePaths, normalize};
use crate::suite::toml_file;

const LISTING_FILE: &str = "cases.toml";
const LISTING_COMMENT: &str = "The recorded stories or pages. Written by `fidelis record` and `fidelis approve`.";

/// The file in which a Storybook lists its stories.
pub(crate) const STORYBOOK_INDEX: &str = "index.json";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Catalog {
    /// Its folder, or the URL of its front page.
    Storybook(Source),
    Sitemap(Source),
}

/// A story or a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    /// A URL without its origin. A story's is relative to the Storybook, and a page's starts with a slash.
    pub link: String,
}

/// The entries that have been recorded, which is what the check expects to find.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Listing {
    version: u32,
    /// The link of each, by name.
    pub cases: BTreeMap<String, String>,
}

impl Catalog {
    pub(crate) fn of(table: &CaseTable, paths: &SuitePaths) -> Option<Self> {
        let storybook = table.storybook.as_ref().map(|place| Self::Storybook(paths.source(place)));
        storybook.or(table.sitemap.as_ref().map(|place| Self::Sitemap(paths.source(place))))
    }

    /// What lists the entries.
    pub(crate) fn index(&self) -> Source {
        match self {
            Self::Storybook(_) => self.source_at(STORYBOOK_INDEX),
            Self::Sitemap(source) => source.clone(),
        }
    }

    /// The folder from which the pages are served, unless they are URLs.
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Storybook(source) => source.path().map(Into::into),
            Self::Sitemap(source) => source.path().and_then(Path::parent).map(normalize),
        }
    }

    /// What a link leads to. Links stay on the catalog's own host or in its folder, whichever host a sitemap names.
    pub(crate) fn source_at(&self, link: &str) -> Source {
        let Some(folder) = self.folder() else {
            let base = match self {
                Self::Storybook(source) => format!("{}/", source.to_string().trim_end_matches('/')),
                Self::Sitemap(source) => source.to_string(),
            };
            // Without the dot, a path that starts with two slashes would name a host.
            let link = if link.starts_with('/') { format!("/.{link}") } else { format!("./{link}") };
            return Url::parse(&base).and_then(|base| base.join(&link)).map_or(base, String::from).into();
        };
        let (path, query) = link.split_once('?').map_or((link, None), |(path, query)| (path, Some(query.into())));
        let path = percent_decode_str(path).decode_utf8_lossy();
        let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | "..")).collect();
        let file_at = |skipped: usize| parts[skipped..].iter().fold(folder.clone(), |file, part| file.join(part));
        let page_at = |skipped: usize| {
            // Many hosts serve `about.html` as `/about`.
            let (file, beside) = (file_at(skipped), file_at(skipped).with_added_extension("html"));
            if file.join("index.html").is_file() || file.is_file() {
                Some(file)
            } else {
                beside.is_file().then_some(beside)
            }
        };
        // A site may be published under a path, such as a repository's name, that its folder lacks.
        let is_base = |skipped: &usize| *skipped == 0 || !folder.join(parts[0]).exists();
        let page = (0..parts.len().max(2)).take(parts.len() + 1).filter(is_base).find_map(page_at);
        Source { query, ..page.unwrap_or_else(|| file_at(0)).into() }
    }
}

impl Listing {
    pub(crate) fn path(table: &CaseTable, paths: &SuitePaths) -> PathBuf {
        paths.shown(&table.reference).join(LISTING_FILE)
    }

    /// It is empty until something has been recorded.
    pub(crate) fn read(table: &CaseTable, paths: &SuitePaths) -> Result<Self> {
        Ok(toml_file::read(&Self::path(table, paths), "restore it")?.unwrap_or_default())
    }

    pub(crate) fn text(self, table: &CaseTable, paths: &SuitePaths) -> Result<String> {
        toml_file::text(&Self::path(table, paths), LISTING_COMMENT, &Self { version: toml_file::VERSION, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_never_leaves_the_catalogs_host_or_folder() {
        let (running, site) =
            (Catalog::Storybook("http://a.test/ui".into()), Catalog::Sitemap("http://a.test/m/map.xml".into()));
        for (catalog, link, wanted) in [
            (&running, "iframe.html?id=a", "http://a.test/ui/iframe.html?id=a"),
            (&running, "http://b.test/", "http://a.test/ui/http://b.test/"),
            (&site, "/plans?tab=2", "http://a.test/plans?tab=2"),
            (&site, "//b.test/", "http://a.test//b.test/"),
            (&Catalog::Storybook("built".into()), "iframe.html?id=a", "built/iframe.html?id=a"),
            (&Catalog::Sitemap("dist/map.xml".into()), "/%2e%2e/caf%C3%A9.html", "dist/café.html"),
        ] {
            assert_eq!(catalog.source_at(link).to_string(), wanted);
        }
    }
}
