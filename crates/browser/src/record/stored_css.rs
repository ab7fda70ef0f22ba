//! Rewrites CSS for a recording, and notes what it asks of attributes.

use std::ops::Range;

use fidelis_core::css::tokens::{Kind, Node, parse_with_comments, quoted};
use url::Url;

use super::attribute_tests::AttributeTests;
use crate::net::recording::key_of;

/// The attribute that stands for the pseudo-classes of `unrestorableStates` in `scripts/sheets.js`.
pub(super) const STATE_ATTRIBUTE: &str = "fidelisstate";
const UNRESTORABLE_STATES: &[&str] = &["user-invalid", "user-valid", "autofill"];

/// An address with a digest in place of its query, which may hold a signature or a token.
pub(super) fn without_query_values(address: &str) -> String {
    let (before, fragment) = address.split_at(address.find('#').unwrap_or(address.len()));
    let Some((path, query)) = before.split_once('?').filter(|_| !address.trim_start().starts_with("data:")) else {
        return address.into();
    };
    // The browser asks for the query with its spaces and letters escaped.
    let asked = Url::parse(&format!("http://site.invalid/?{query}")).map(String::from).unwrap_or_default();
    format!("{path}?{}{fragment}", key_of(&asked).rsplit('?').next().unwrap_or_default())
}

/// The CSS without comments and queries, and with an attribute in place of each state that cannot be restored.
/// Licence comments stay, and so does every line break, so that rules keep their line numbers.
pub(super) fn rewrite(css: &str, tests: &mut AttributeTests) -> String {
    let mut rewriter = Rewriter { css, written: String::new(), copied_to: 0, tests };
    rewriter.block(&parse_with_comments(css), false);
    rewriter.written + &css[rewriter.copied_to..]
}

struct Rewriter<'a> {
    css: &'a str,
    written: String,
    /// How much of the CSS has been copied or replaced.
    copied_to: usize,
    tests: &'a mut AttributeTests,
}

impl Rewriter<'_> {
    fn replace(&mut self, range: Range<usize>, text: &str) {
        self.written.extend([&self.css[self.copied_to..range.start], text]);
        self.copied_to = range.end;
    }

    fn block(&mut self, nodes: &[Node], strings_are_urls: bool) {
        let (mut colon, mut is_import) = (None, false);
        for node in nodes {
            let pseudo_class =
                colon.take().filter(|colon| colon + 1 == node.start).map(|colon| colon..node.range().end);
            match (&node.kind, pseudo_class) {
                (Kind::Comment, _) if !node.text.starts_with("/*!") && !node.text.contains("@license") => {
                    self.replace(node.range(), &format!("/*{}*/", "\n".repeat(node.text.matches('\n').count())));
                }
                (Kind::Mark(':'), _) => colon = Some(node.start),
                (Kind::AtRule(name), _) => is_import = name == "import",
                (Kind::Mark(';'), _) => is_import = false,
                (Kind::Url(url), _) if url.contains('?') => {
                    self.replace(node.range(), &format!("url({})", quoted(&without_query_values(url))));
                }
                (Kind::Text(url), _) if (strings_are_urls || is_import) && url.contains('?') => {
                    self.replace(node.range(), &quoted(&without_query_values(url)));
                }
                (Kind::Word(name), Some(range)) if UNRESTORABLE_STATES.contains(&name.as_str()) => {
                    self.replace(range, &format!("[{STATE_ATTRIBUTE}~={name}]"));
                }
                (Kind::Call(name, inside), Some(range)) if name == "state" => {
                    let state = quoted(&format!("state({})", inside.first().map_or("", |name| name.text)));
                    self.replace(range, &format!("[{STATE_ATTRIBUTE}~={state}]"));
                }
                (Kind::Call(name, inside), _) if name == "[" => self.tests.note(inside),
                _ => self.block(node.children(), node.takes_urls()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_query_and_no_comment_is_left_and_lines_stay() {
        let css =
            "@import 'a.css?k=1';\n/* pear\n */a{background:url(b.png?k=1#x),image-set('c.png?k=1' 1x);content:'?k=1'}";
        let key = without_query_values("?k=1");
        assert_eq!(
            rewrite(css, &mut AttributeTests::default()),
            format!(
                "@import \"a.css{key}\";\n/*\n*/a{{background:url(\"b.png{key}#x\"),image-set(\"c.png{key}\" 1x);content:'?k=1'}}"
            )
        );
    }
}
