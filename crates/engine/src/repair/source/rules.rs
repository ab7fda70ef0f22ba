//! Finds the runs of declarations in a stylesheet, nested ones too, and the places where new rules go.

use std::ops::Range;

use fidelis_core::css::tokens::{self, Node, span};
use fidelis_core::css::{Statement, statements};

/// At-rules that hold style rules.
const GROUPING_RULES: [&str; 5] = ["media", "supports", "layer", "container", "scope"];

/// The declarations at the start of a style rule, or a run of them among or within its nested rules.
#[derive(Debug, PartialEq)]
pub struct Rule {
    /// On one line. It is `&` for a nested run.
    pub selector: String,
    /// In bytes, from the brace or the rule before it.
    pub body: Range<usize>,
    pub media: Option<String>,
}

/// The runs in the order in which a browser lists them.
pub fn rules(css: &str) -> Vec<Rule> {
    let mut found = Vec::new();
    collect(css, &tokens::parse(css), 0, None, false, &mut found);
    found
}

fn one_line(css: &str, nodes: &[Node]) -> String {
    Vec::from_iter(css[span(nodes)].split_whitespace()).join(" ")
}

/// `start` is the byte at which the nodes' block starts. A run that ends there is continued.
fn collect(css: &str, nodes: &[Node], mut start: usize, media: Option<&str>, is_nested: bool, found: &mut Vec<Rule>) {
    let rule = |selector: String, at: usize| Rule { selector, body: at..at, media: media.map(String::from) };
    for statement in statements(nodes) {
        match statement {
            Statement::Declaration(own) if is_nested => {
                if found.last().is_none_or(|last| last.body.start != start) {
                    found.push(rule("&".into(), start));
                }
                found.last_mut().into_iter().for_each(|last| last.body.end = own.range.end);
            }
            Statement::Rule { selector, block } => {
                found.push(rule(one_line(css, selector), block.start + 1));
                collect(css, block.children(), block.start + 1, media, true, found);
                start = block.range().end;
            }
            Statement::AtRule { name, prelude, block: Some(block), .. } if GROUPING_RULES.contains(&name) => {
                let own = (name == "media").then(|| one_line(css, prelude));
                let queries = Vec::from_iter(media.into_iter().chain(own.as_deref())).join(" and ");
                collect(
                    css,
                    block.children(),
                    block.start + 1,
                    Some(&*queries).filter(|it| !it.is_empty()),
                    is_nested,
                    found,
                );
                start = block.range().end;
            }
            _ => {}
        }
    }
}

/// Where a sheet takes new rules, in bytes of its file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ending {
    /// After the last rule that is no media query, so that the queries still override a new rule.
    pub plain: usize,
    /// Each outermost media query, with the end of its last rule.
    pub queries: Vec<(String, usize)>,
    pub end: usize,
}

impl Ending {
    /// For a sheet that starts at `offset`. There is none if its last rule is left open.
    pub fn of(css: &str, offset: usize) -> Option<Self> {
        let (nodes, mut ending) = (tokens::parse(css), Self { plain: offset, end: offset, queries: Vec::new() });
        for statement in statements(&nodes) {
            match statement {
                Statement::AtRule { name: "media", prelude, block: Some(block), .. } => {
                    let last = block.children().last().map_or(block.start + 1, |node| node.range().end);
                    ending.queries.push((one_line(css, prelude), offset + last));
                    ending.end = offset + block.range().end;
                }
                Statement::Rule { block, .. } | Statement::AtRule { block: Some(block), .. } => {
                    ending.plain = offset + block.range().end;
                    ending.end = ending.plain;
                }
                _ => {}
            }
        }
        let is_closed =
            nodes.last().is_some_and(|node| node.text.ends_with('}') && offset + node.range().end == ending.end);
        (is_closed && ending.plain > offset).then_some(ending)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn nested_rules_and_their_queries_are_found() {
        let css = "@layer base{a{top:1px;& b{top:2px}left:3px;@media (width>9px){top:4px}}}@font-face{src:x}i{}";
        let found = Vec::from_iter(rules(css).into_iter().map(|rule| (rule.selector, &css[rule.body], rule.media)));
        let wanted = [
            ("a", "top:1px", None),
            ("& b", "top:2px", None),
            ("&", "left:3px", None),
            ("&", "top:4px", Some("(width>9px)")),
            ("i", "", None),
        ];
        assert_eq!(found, wanted.map(|(selector, body, media)| (selector.to_owned(), body, media.map(String::from))));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_place_lies_in_the_text(css in "([{};:é&()\"]|a|@media |/\\*|\\*/| ){0,40}") {
            for rule in rules(&css) {
                prop_assert!(css.get(rule.body).is_some());
            }
            prop_assert!(Ending::of(&css, 0).is_none_or(|ending| css.is_char_boundary(ending.plain)));
        }
    }
}
