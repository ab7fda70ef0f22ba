//! Reads the stories of a Storybook's index, and the pages of a sitemap.

use std::collections::{BTreeMap, BTreeSet};

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;
use fidelis_source::{RenderOptions, Source, gzip};
use fidelis_system::files;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use url::{Position, Url, form_urlencoded};

use crate::suite::config::{Catalog, CatalogEntry};

/// The most stories or pages of one list, and the most sitemaps that an index of sitemaps may name.
const MAX_ENTRIES: usize = 10_000;
const MAX_SITEMAPS: usize = 200;

/// The longest part of a case's name, in characters, which leaves room in a file's name.
const MAX_NAME_PART: usize = 48;

/// What a catalog lists now, sorted by name.
pub(crate) fn entries(
    catalog: &Catalog,
    render_context: &RenderContext,
    options: &RenderOptions,
) -> Result<Vec<CatalogEntry>> {
    let read = |source: &Source| {
        let bytes = match source.path() {
            Some(path) => files::read(path)?,
            None => match render_context.download(source, options)? {
                (200, body) => body,
                (status, _) => {
                    return Err(Error::input(source, format!("it answered with HTTP {status}; check the address")));
                }
            },
        };
        gzip::unzip(bytes).map(|plain| files::text(&plain)).map_err(|cause| Error::input(source, cause))
    };
    let index = catalog.index();
    let links = match catalog {
        Catalog::Storybook(_) => stories(&read(&index)?).map_err(|cause| Error::input(&index, cause))?,
        Catalog::Sitemap(_) => {
            let sitemap = |source: &Source| sitemap(&read(source)?).map_err(|cause| Error::input(source, cause));
            let Sitemap { mut pages, sitemaps } = sitemap(&index)?;
            for link in sitemaps.iter().take_while(|_| pages.len() <= MAX_ENTRIES).collect::<Vec<_>>() {
                pages.extend(sitemap(&catalog.source_at(link))?.pages);
            }
            pages.into_iter().map(|link| (percent_decode_str(&link).decode_utf8_lossy().into(), link)).collect()
        }
    };
    match links.len() {
        0 => Err(Error::input(&index, "it lists nothing to draw")),
        1..=MAX_ENTRIES => Ok(named(links)),
        count => Err(Error::input(&index, format!("its {count} entries are past the limit of {MAX_ENTRIES}"))),
    }
}

/// The id and the link of each story.
fn stories(json: &str) -> Result<Vec<(String, String)>, String> {
    #[derive(Deserialize)]
    struct Index {
        entries: BTreeMap<String, Listed>,
    }
    #[derive(Deserialize)]
    struct Listed {
        r#type: String,
        #[serde(default)]
        tags: Vec<String>,
    }
    let index: Index = serde_json::from_str(json)
        .map_err(|cause| format!("this is not the index of a Storybook of version 7 or later ({cause})"))?;
    let link = |id: &str| {
        format!("iframe.html?id={}&viewMode=story", String::from_iter(form_urlencoded::byte_serialize(id.as_bytes())))
    };
    // Since Storybook 8.1 every story has the tags `dev` and `test`, unless it takes one away with `!test` or `!dev`.
    let has_tag = |listed: &Listed, wanted: &str| listed.tags.iter().any(|tag| tag == wanted);
    let has_default_tags = index.entries.values().any(|listed| has_tag(listed, "dev") || has_tag(listed, "test"));
    Ok(index
        .entries
        .into_iter()
        .filter(|(_, listed)| listed.r#type == "story" && (has_tag(listed, "test") || !has_default_tags))
        .map(|(id, _)| (id.clone(), link(&id)))
        .collect())
}

/// The links in one file.
struct Sitemap {
    pages: BTreeSet<String>,
    sitemaps: BTreeSet<String>,
}

fn sitemap(xml: &str) -> Result<Sitemap, String> {
    let not_a_sitemap = |cause: &dyn std::fmt::Display| format!("this is not a sitemap ({cause})");
    let document = roxmltree::Document::parse(xml.trim_start()).map_err(|cause| not_a_sitemap(&cause))?;
    let base = Url::parse("http://site.invalid/").map_err(|cause| cause.to_string())?;
    let links = |item: &str| -> BTreeSet<String> {
        let items = document.root_element().children().filter(|node| node.has_tag_name(item));
        let texts = items.filter_map(|node| node.children().find(|child| child.has_tag_name("loc"))?.text());
        texts
            .filter_map(|text| Some(base.join(text.trim()).ok()?[Position::BeforePath..Position::AfterQuery].into()))
            .collect()
    };
    let found = Sitemap { pages: links("url"), sitemaps: links("sitemap") };
    match document.root_element().tag_name().name() {
        _ if found.sitemaps.len() > MAX_SITEMAPS => {
            Err(format!("it names more than {MAX_SITEMAPS} sitemaps; give one of them"))
        }
        "urlset" | "sitemapindex" => Ok(found),
        other => Err(not_a_sitemap(&format!("it starts with <{other}>"))),
    }
}

/// Names each link after its title, in characters that suit any file system. A name that had to be shortened or that
/// is taken gets a digest of its link.
fn named(links: Vec<(String, String)>) -> Vec<CatalogEntry> {
    let mut entries = BTreeMap::new();
    for (title, link) in links {
        let title = title.strip_suffix(".html").unwrap_or(&title).to_lowercase();
        let plain =
            |part: &str| part.replace(|c: char| !c.is_alphanumeric() && c != '_', "-").trim_matches('-').to_owned();
        let parts: Vec<String> = title.split('/').map(plain).filter(|part| !part.is_empty()).collect();
        let short: Vec<String> = parts.iter().map(|part| part.chars().take(MAX_NAME_PART).collect()).collect();
        let mut name = if short.is_empty() { "index".into() } else { short.join("/") };
        if short != parts || entries.contains_key(&name) {
            name = format!("{name}-{}", &files::digest(&link)[..6]);
        }
        entries.insert(name, link);
    }
    entries.into_iter().map(|(name, link)| CatalogEntry { name, link }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::suite::config::validate_name;

    #[test]
    fn a_sitemap_gives_its_own_links_without_their_host() {
        let xml = "\n<?xml version='1.0'?><urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9' xmlns:i='i'>\
            <url><loc> https://a.test/?a=1&amp;b=2#c </loc><i:image><i:loc>https://a.test/x.png</i:loc></i:image></url>\
            <url><loc><![CDATA[https://a.test/café/]]></loc></url></urlset>";
        assert_eq!(Vec::from_iter(sitemap(xml).unwrap().pages), ["/?a=1&b=2", "/caf%C3%A9/"]);
        assert!(sitemap("<html/>").is_err_and(|cause| cause.contains("<html>")));
    }

    #[test]
    fn only_stories_are_cases() {
        let json = r#"{"v":5,"entries":{"a--docs":{"type":"docs"},"a--é&b":{"type":"story"}}}"#;
        assert_eq!(stories(json).unwrap(), [("a--é&b".into(), "iframe.html?id=a--%C3%A9%26b&viewMode=story".into())]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_link_gets_a_valid_name_of_its_own(links in prop::collection::btree_set("[aA./é?@ -]{0,5}a{0,60}", 0..12)) {
            let entries = named(links.iter().map(|link| (link.clone(), link.clone())).collect());
            prop_assert_eq!(entries.len(), links.len());
            prop_assert!(entries.iter().all(|entry| validate_name(&entry.name).is_ok() && !entry.name.contains('@')));
        }
    }
}
