//! Rewrites CSS for a recording, and notes what it asks of attributes.

use std::collections::HashMap;

use cssparser::{ParseError, Parser, Token};
use url::Url;

use crate::render::browser::net::recording::key_of;

/// The attribute that stands for the pseudo-classes of `unrestorableStates` in `scripts/sheets.js`.
pub(super) const STATE_ATTRIBUTE: &str = "fidelisstate";
const UNRESTORABLE_STATES: &[&str] = &["user-invalid", "user-valid", "autofill"];

/// What selectors ask of an attribute's value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Test {
    Equals,
    StartsWith,
    EndsWith,
    Contains,
}

/// For each attribute that a selector names, in lower case, the values that it is tested against.
#[derive(Default)]
pub(super) struct AttributeTests(pub HashMap<String, Vec<(Test, String)>>);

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
    rewriter.block(&mut Parser::new(css), false);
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
    fn replace(&mut self, start: usize, parser: &Parser, text: &str) {
        self.written.extend([&self.css[self.copied_to..start], text]);
        self.copied_to = parser.position().byte_index();
    }

    /// `cssparser` limits how deep this recurses.
    fn block(&mut self, parser: &mut Parser, strings_are_urls: bool) {
        let (mut colon, mut is_import) = (None, false);
        loop {
            let start = parser.position().byte_index();
            let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else { return };
            let after_colon = std::mem::replace(&mut colon, (token == Token::Colon).then_some(start));
            match (token, after_colon) {
                (Token::Comment(text), _) if !text.starts_with('!') && !text.contains("@license") => {
                    self.replace(start, parser, &format!("/*{}*/", "\n".repeat(text.matches('\n').count())));
                }
                (Token::AtKeyword(name), _) => is_import = name.eq_ignore_ascii_case("import"),
                (Token::Semicolon, _) => is_import = false,
                (Token::UnquotedUrl(url), _) if url.contains('?') => {
                    self.replace(start, parser, &format!("url({})", quoted(&without_query_values(&url))));
                }
                (Token::QuotedString(url), _) if (strings_are_urls || is_import) && url.contains('?') => {
                    self.replace(start, parser, &quoted(&without_query_values(&url)));
                }
                (Token::Ident(name), Some(colon)) if UNRESTORABLE_STATES.contains(&&*name) => {
                    self.replace(colon, parser, &format!("[{STATE_ATTRIBUTE}~={name}]"));
                }
                (Token::Function(name), Some(colon)) if &*name == "state" => {
                    let state = inside(parser, |parser| parser.expect_ident().map(ToString::to_string).ok());
                    let state = quoted(&format!("state({})", state.unwrap_or_default()));
                    self.replace(colon, parser, &format!("[{STATE_ATTRIBUTE}~={state}]"));
                }
                (Token::Function(name), _) => {
                    let takes_urls = name.eq_ignore_ascii_case("url") || name.to_lowercase().ends_with("image-set");
                    inside(parser, |parser| self.block(parser, takes_urls));
                }
                (Token::SquareBracketBlock, _) => inside(parser, |parser| self.note_test(parser).unwrap_or_default()),
                (Token::CurlyBracketBlock | Token::ParenthesisBlock, _) => {
                    inside(parser, |parser| self.block(parser, false))
                }
                _ => {}
            }
        }
    }

    fn note_test(&mut self, parser: &mut Parser) -> Option<()> {
        let tests = self.tests.0.entry(parser.expect_ident().ok()?.to_lowercase()).or_default();
        let test = match parser.next().ok()? {
            Token::Delim('=') => Test::Equals,
            Token::PrefixMatch | Token::DashMatch => Test::StartsWith,
            Token::SuffixMatch => Test::EndsWith,
            _ => Test::Contains,
        };
        let test = (test, parser.expect_ident_or_string().ok()?.to_string());
        if !tests.contains(&test) {
            tests.push(test);
        }
        Some(())
    }
}

/// Reads the block or function that was just opened, and skips what `read` leaves of it.
fn inside<T: Default>(parser: &mut Parser, read: impl FnOnce(&mut Parser) -> T) -> T {
    let mut found = T::default();
    let _ = parser.parse_nested_block(|parser| {
        found = read(parser);
        Ok::<_, ParseError<()>>(())
    });
    found
}

fn quoted(text: &str) -> String {
    let mut quoted = String::new();
    let _ = cssparser::serialize_string(text, &mut quoted);
    quoted
}

impl AttributeTests {
    /// The shortest value that every selector takes as it takes `value`. There is none if no selector names the attribute.
    pub(super) fn least_value(&self, name: &str, value: &str) -> Option<String> {
        let (tests, lower) = (self.0.get(&name.to_lowercase())?, value.to_lowercase());
        let passed = |wanted: Test, passes: fn(&str, &str) -> bool| -> Vec<&str> {
            let own = tests.iter().filter(|(test, operand)| *test == wanted && passes(&lower, &operand.to_lowercase()));
            own.map(|(_, operand)| operand.as_str()).collect()
        };
        if !passed(Test::Equals, |value, operand| value == operand).is_empty() || value.is_empty() {
            return Some(value.into());
        }
        let longest = |operands: Vec<&str>| operands.into_iter().max_by_key(|operand| operand.len()).map(String::from);
        let start = longest(passed(Test::StartsWith, |value, operand| value.starts_with(operand)));
        let end = longest(passed(Test::EndsWith, |value, operand| value.ends_with(operand)));
        let middle = passed(Test::Contains, |value, operand| value.contains(operand)).join(" ");
        Some(format!("{}- {middle} -{}", start.unwrap_or_default(), end.unwrap_or_default()))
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

    #[test]
    fn an_attribute_keeps_only_what_selectors_ask_of_it() {
        let mut tests = AttributeTests::default();
        rewrite("a:not([href]),a[href^='mailto:'],[href$='.pdf'],[data-state=open]{}", &mut tests);
        for (name, value, wanted) in [
            ("href", "mailto:ann@example.com", Some("mailto:-  -")),
            ("href", "/invite/1234.pdf", Some("-  -.pdf")),
            ("data-state", "open", Some("open")),
            ("data-user", "ann", None),
        ] {
            assert_eq!(tests.least_value(name, value).as_deref(), wanted);
        }
    }
}
