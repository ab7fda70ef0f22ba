//! The ways to name a Figma file and its nodes.

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::remote::identifier::is_identifier;

/// A file, or some of its nodes.
#[derive(Debug, PartialEq)]
pub(super) struct Address {
    /// The key of the file, or of its branch.
    pub key: String,
    /// Ids such as `1:2`. Without any, the whole file.
    pub nodes: Vec<String>,
    /// A version from the file's history. Without one, the latest.
    pub version: Option<String>,
}

impl Address {
    /// Reads `figma:KEY/1:2,1:3`, or a link as Figma copies it.
    pub(super) fn parse(url: &Url) -> Option<Self> {
        let url = &unwrapped(url);
        let query = |name| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
        let path = format!("{}{}", url.host_str().filter(|_| url.scheme() == "figma").unwrap_or_default(), url.path());
        let (key, nodes) = match path.trim_matches('/').split('/').collect::<Vec<_>>()[..] {
            [key, nodes] if url.scheme() == "figma" => {
                (key, Some(percent_decode_str(nodes).decode_utf8().ok()?.into_owned()))
            }
            [key] if url.scheme() == "figma" => (key, query("node-id")),
            [_, _, "branch", key, ..] | [_, key, ..] if url.scheme() != "figma" => (key, query("node-id")),
            _ => return None,
        };
        // Links write the node 1:2 as 1-2.
        let nodes: Vec<String> =
            nodes.iter().flat_map(|nodes| nodes.split(',')).map(|id| id.replace('-', ":")).collect();
        let is_node = |id: &String| id.split([':', ';']).all(is_identifier);
        (is_identifier(key) && nodes.iter().all(is_node)).then(|| Self {
            key: key.into(),
            nodes,
            version: query("version-id"),
        })
    }
}

/// The link inside an embed link of the form `figma.com/embed?url=LINK`. Any other link is returned as it is.
fn unwrapped(url: &Url) -> Url {
    let inner = url.query_pairs().find(|(key, _)| key == "url" && url.path().trim_matches('/') == "embed");
    inner.and_then(|(_, inner)| Url::parse(&inner).ok()).unwrap_or_else(|| url.clone())
}

/// The Figma product that a link belongs to, if the REST API does not serve its files.
pub(super) fn unsupported_product(url: &Url) -> Option<&'static str> {
    match unwrapped(url).path_segments()?.next()? {
        "slides" | "deck" => Some("Figma Slides"),
        "site" => Some("Figma Sites"),
        "make" => Some("Figma Make"),
        "buzz" => Some("Figma Buzz"),
        _ => None,
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "figma:{}", self.key)?;
        if !self.nodes.is_empty() {
            write!(out, "/{}", self.nodes.join(","))?;
        }
        self.version.iter().try_for_each(|version| write!(out, "?version-id={version}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_gives_the_key_and_the_nodes() {
        for (written, meant) in [
            ("figma:AbC", Some("figma:AbC")),
            ("figma:AbC/1-2,3:4", Some("figma:AbC/1:2,3:4")),
            ("figma://AbC/I1:2;3:4", Some("figma:AbC/I1:2;3:4")),
            ("https://www.figma.com/design/AbC/Shop?node-id=12-34&t=x", Some("figma:AbC/12:34")),
            ("https://www.figma.com/file/AbC?node-id=1%3A2&version-id=77", Some("figma:AbC/1:2?version-id=77")),
            ("https://www.figma.com/design/AbC/branch/DeF/Shop", Some("figma:DeF")),
            ("figma:AbC/1%3a2", Some("figma:AbC/1:2")),
            ("https://embed.figma.com/design/AbC/Shop?node-id=1-2&embed-host=share", Some("figma:AbC/1:2")),
            (
                "https://www.figma.com/embed?url=https%3A%2F%2Ffigma.com%2Ffile%2FAbC%3Fnode-id%3D1-2",
                Some("figma:AbC/1:2"),
            ),
            ("https://www.figma.com/design/", None),
            ("figma:../1:2", None),
            ("figma:AbC/1:2,", None),
        ] {
            let address = Address::parse(&Url::parse(written).unwrap());
            assert_eq!(address.map(|address| address.to_string()).as_deref(), meant, "{written}");
        }
    }
}
