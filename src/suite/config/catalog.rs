//! A Storybook or a sitemap: a list of pages, each of which is a case.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fidelis_core::error::Result;
use fidelis_source::Source;
use fidelis_system::paths::normalize;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::settings::CaseTable;
use crate::suite::layout::SuitePaths;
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
pub(crate) struct CatalogEntry {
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
        let query = link.split_once('?').map(|(_, query)| query.into());
        Source { query, ..find_page(&folder, link).file.into() }
    }

    /// The start of a link that the catalog's folder lacks. A site may be published under a path, such as a
    /// repository's name.
    pub(crate) fn base_path(&self, link: &str) -> PathBuf {
        self.folder().map(|folder| find_page(&folder, link).base_path).unwrap_or_default()
    }
}

struct LocalPage {
    base_path: PathBuf,
    file: PathBuf,
}

fn find_page(folder: &Path, link: &str) -> LocalPage {
    let path = percent_decode_str(link.split('?').next().unwrap_or(link)).decode_utf8_lossy();
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | "..")).collect();
    let file_at = |skipped: usize| parts[skipped..].iter().fold(folder.to_owned(), |file, part| file.join(part));
    let page_at = |skipped: usize| {
        // Many hosts serve `about.html` as `/about`.
        let (exact, beside) = (file_at(skipped), file_at(skipped).with_added_extension("html"));
        let is_exact = exact.join("index.html").is_file() || exact.is_file();
        let file = if is_exact { exact } else { Some(beside).filter(|beside| beside.is_file())? };
        Some(LocalPage { base_path: parts[..skipped].iter().collect(), file })
    };
    let can_be_base = |skipped: &usize| *skipped == 0 || !folder.join(parts[0]).exists();
    let found = (0..parts.len().max(2)).take(parts.len() + 1).filter(can_be_base).find_map(page_at);
    found.unwrap_or_else(|| LocalPage { base_path: PathBuf::new(), file: file_at(0) })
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
