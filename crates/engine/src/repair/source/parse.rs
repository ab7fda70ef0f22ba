//! Finds the style rules and declarations in CSS, with their places in the text.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};

/// At-rules that hold style rules.
const GROUPING_RULES: [&str; 5] = ["media", "supports", "layer", "container", "scope"];

/// A style rule that is not nested in another. Ranges are in bytes.
#[derive(Debug, PartialEq)]
pub(in crate::repair) struct Rule {
    pub selector: Range<usize>,
    /// Between its braces.
    pub body: Range<usize>,
    pub media: Option<String>,
}

/// A declaration in a text.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::repair) struct Written {
    /// In lower case, unless it is a custom property.
    pub name: String,
    /// Without its semicolon.
    pub whole: Range<usize>,
    /// Without `!important`.
    pub value: Range<usize>,
    pub is_important: bool,
}

/// The style rules of a sheet, in order. It recovers from mistakes as a browser does.
pub(in crate::repair) fn rules(css: &str) -> Vec<Rule> {
    let mut found = Vec::new();
    collect_rules(&mut Parser::new(css), None, &mut found);
    found
}

fn collect_rules(parser: &mut Parser, media: Option<&str>, found: &mut Vec<Rule>) {
    let (mut start, mut at_rule) = (None, None);
    loop {
        parser.skip_whitespace();
        let before = parser.position();
        let Ok(token) = parser.next().cloned() else { return };
        match token {
            Token::CDO | Token::CDC if start.is_none() => {}
            Token::AtKeyword(name) if start.is_none() => (start, at_rule) = (Some(parser.position()), Some(name)),
            Token::Semicolon if at_rule.is_some() => (start, at_rule) = (None, None),
            Token::CurlyBracketBlock => {
                let (from, inside) = (start.take().unwrap_or(before), parser.position().byte_index());
                let prelude = parser.slice(from..before).trim_end();
                match at_rule.take().map(|name| name.to_ascii_lowercase()) {
                    Some(name) if GROUPING_RULES.contains(&name.as_str()) => {
                        let queries: Vec<&str> =
                            media.into_iter().chain((name == "media").then_some(prelude.trim())).collect();
                        let media = Some(queries.join(" and ")).filter(|media| !media.is_empty());
                        enter(parser, |inner| collect_rules(inner, media.as_deref(), found));
                    }
                    Some(_) => _ = skip(parser),
                    None => {
                        let selector = from.byte_index()..from.byte_index() + prelude.len();
                        found.push(Rule {
                            selector,
                            body: inside..skip(parser).max(inside),
                            media: media.map(String::from),
                        });
                    }
                }
            }
            token => {
                start = start.or(Some(before));
                skip_enclosed(parser, &token);
            }
        }
    }
}

/// The declarations in `text[body]`. Rules that are nested among them are passed over.
pub(super) fn declarations(text: &str, body: Range<usize>) -> Vec<Written> {
    let (mut parser, mut found) = (Parser::new(&text[body.clone()]), Vec::new());
    // The tokens since the last semicolon, each with its range.
    let mut tokens: Vec<(Token, Range<usize>)> = Vec::new();
    loop {
        parser.skip_whitespace();
        let start = body.start + parser.position().byte_index();
        match parser.next().cloned() {
            Ok(Token::CurlyBracketBlock) => {
                skip(&mut parser);
                tokens.clear();
            }
            Ok(Token::Semicolon) => found.extend(declaration(&std::mem::take(&mut tokens))),
            Ok(token) => {
                skip_enclosed(&mut parser, &token);
                tokens.push((token, start..body.start + parser.position().byte_index()));
            }
            Err(_) => return found.into_iter().chain(declaration(&tokens)).collect(),
        }
    }
}

fn declaration(tokens: &[(Token, Range<usize>)]) -> Option<Written> {
    let [(Token::Ident(name), first), (Token::Colon, _), rest @ ..] = tokens else { return None };
    let (value, is_important) = match rest {
        [value @ .., (Token::Delim('!'), _), (Token::Ident(word), _)] if word.eq_ignore_ascii_case("important") => {
            (value, true)
        }
        _ => (rest, false),
    };
    Some(Written {
        name: if name.starts_with("--") { name.to_string() } else { name.to_ascii_lowercase() },
        whole: first.start..rest.last()?.1.end,
        value: value.first()?.1.start..value.last()?.1.end,
        is_important,
    })
}

/// Runs `read` inside the block whose opening token was just read.
pub(super) fn enter<'i>(parser: &mut Parser<'i>, read: impl FnOnce(&mut Parser<'i>)) {
    // What `read` leaves unread is skipped, and is no error here.
    let _ = parser.parse_nested_block(|inner| {
        read(inner);
        Ok::<_, ParseError<()>>(())
    });
}

/// Skips the block whose opening token was just read, and returns where its content ends.
pub(super) fn skip(parser: &mut Parser) -> usize {
    let mut end = 0;
    enter(parser, |inner| {
        while inner.next().is_ok() {}
        end = inner.position().byte_index();
    });
    end
}

fn skip_enclosed(parser: &mut Parser, token: &Token) {
    if matches!(token, Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock) {
        skip(parser);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn rules_are_found_in_groups_but_not_in_other_at_rules() {
        let css = "@charset 'x'; /* a{} */ a:is(b, c) , d[e='}'] { f: g }\n@keyframes k { to { top: 0 } }\
            @media (min-width: 9px) { @supports (top: 0) { @media print { p{} } } } @font-face { src: url(a) } i{j:k";
        let found: Vec<_> =
            rules(css).into_iter().map(|rule| (&css[rule.selector], &css[rule.body], rule.media)).collect();
        let print = Some("(min-width: 9px) and print".to_owned());
        assert_eq!(found, [("a:is(b, c) , d[e='}']", " f: g ", None), ("p", "", print), ("i", "j:k", None)]);
    }

    #[test]
    fn declarations_keep_their_places() {
        let css = " COLOR : rgb(1, 2, 3) ! important ; *zoom: 1; & b { top: 0 } --Gap:4px/* c */;background:url(a;b) ";
        let found: Vec<_> = declarations(css, 0..css.len())
            .into_iter()
            .map(|found| (found.name, &css[found.value], found.is_important))
            .collect();
        let wanted = [("color", "rgb(1, 2, 3)", true), ("--Gap", "4px", false), ("background", "url(a;b)", false)];
        assert_eq!(found, wanted.map(|(name, value, is_important)| (name.to_owned(), value, is_important)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gives_ranges_within_it(css in "([a-c{}();:!é'\"\\\\ \n]|@media|/\\*|\\*/|important){0,40}") {
            for rule in rules(&css) {
                prop_assert!(css.get(rule.selector).is_some());
                for found in declarations(&css, rule.body) {
                    prop_assert!(css.get(found.whole).is_some() && css.get(found.value).is_some());
                }
            }
        }
    }
}
