//! Finds the files that CSS names.

use cssparser::{Delimiter, ParseError, Parser, Token};

/// An `@font-face` rule. Descriptors that it leaves out are empty.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct FontFace {
    pub family: String,
    pub weight: String,
    pub style: String,
    pub unicode_range: String,
    /// The URLs of the sources that a browser of today can read, in the order in which it tries them.
    pub sources: Vec<String>,
}

/// How deep blocks and functions are searched. Real CSS stays far below this, and deeper input could exhaust the stack.
const MAX_DEPTH: u32 = 32;

/// The same for one value: deep enough for `url()` in `image-set()` in `cross-fade()` in `var()`.
const MAX_VALUE_DEPTH: u32 = 5;

/// What a piece of CSS names.
#[derive(Default)]
struct Found {
    faces: Vec<FontFace>,
    urls: Vec<String>,
}

/// The arguments of `url()` in a value, and the plain strings of an `image-set()`.
pub(crate) fn urls(value: &str) -> Vec<String> {
    let mut found = Found::default();
    search(&mut Parser::new(value), false, MAX_VALUE_DEPTH, &mut found);
    found.urls
}

/// The font faces in a sheet, and the URLs in the rest of it.
pub(crate) fn files(css: &str) -> (Vec<FontFace>, Vec<String>) {
    let mut found = Found::default();
    search(&mut Parser::new(css), false, MAX_DEPTH, &mut found);
    (found.faces, found.urls)
}

/// Searches the rest of a block. `strings_are_urls` holds directly inside `url()` and `image-set()`.
fn search(parser: &mut Parser, strings_are_urls: bool, depth: u32, found: &mut Found) {
    // The at-rule whose prelude is being read. A URL there, as in `@import` or `@supports`, is not a picture.
    let mut at_rule: Option<String> = None;
    while let Ok(token) = parser.next().cloned() {
        match token {
            Token::AtKeyword(name) => at_rule = Some(name.to_lowercase()),
            Token::Semicolon => at_rule = None,
            Token::CurlyBracketBlock
                if at_rule.take().is_some_and(|name| name == "font-face") && depth > MAX_VALUE_DEPTH =>
            {
                within(parser, |parser| found.faces.push(font_face(parser)));
            }
            _ if at_rule.is_some() || depth == 0 => {}
            Token::UnquotedUrl(url) => add_url(found, &url),
            Token::QuotedString(url) if strings_are_urls => add_url(found, &url),
            Token::Function(name) => {
                let takes_urls = name.eq_ignore_ascii_case("url") || name.to_lowercase().ends_with("image-set");
                within(parser, |parser| search(parser, takes_urls, depth - 1, found));
            }
            Token::CurlyBracketBlock | Token::ParenthesisBlock => {
                within(parser, |parser| search(parser, false, depth - 1, found));
            }
            _ => {}
        }
    }
}

/// An empty URL names nothing, and a bare fragment names a part of the page.
fn add_url(found: &mut Found, url: &str) {
    if !url.is_empty() && !url.starts_with('#') {
        found.urls.push(url.into());
    }
}

/// Reads the block or function that was just opened.
fn within(parser: &mut Parser, read: impl FnOnce(&mut Parser)) {
    // The only error is input that `read` left over, which the parser then skips.
    let _ = parser.parse_nested_block(|parser| {
        read(parser);
        Ok::<_, ParseError<()>>(())
    });
}

fn font_face(parser: &mut Parser) -> FontFace {
    let mut face = FontFace::default();
    while !parser.is_exhausted() {
        // A declaration that is not valid is skipped, as a browser skips it.
        let _ = parser.parse_until_after(Delimiter::Semicolon, |parser| {
            let name = parser.expect_ident()?.to_lowercase();
            parser.expect_colon()?;
            let start = parser.position();
            let mut words = Vec::new();
            while let Ok(token) = parser.next() {
                if let Token::Ident(word) | Token::QuotedString(word) = token {
                    words.push(word.to_string());
                }
            }
            let value = parser.slice_from(start).trim();
            match name.as_str() {
                "font-family" => face.family = words.join(" "),
                "font-weight" => face.weight = value.into(),
                "font-style" => face.style = value.into(),
                "unicode-range" => face.unicode_range = value.into(),
                "src" => face.sources = urls(value).into_iter().filter(|url| is_readable_font(url)).collect(),
                _ => {}
            }
            Ok::<_, ParseError<()>>(())
        });
    }
    face
}

/// Chromium reads neither EOT nor SVG fonts.
fn is_readable_font(url: &str) -> bool {
    !url.contains(".eot") && !url.contains(".svg")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_found_wherever_a_browser_would_fetch_them() {
        for (css, wanted) in [
            ("a{background:URL( a.png ),url('b (1).png')}", &["a.png", "b (1).png"][..]),
            ("/* url(no.png) */ a::after{content:'url(no.png) }';mask:url(#no)}", &[]),
            ("@media(min-width:9px){a{background:image-set('a.png' 1x,url(b.png) 2x)}}", &["a.png", "b.png"]),
            ("a{background:url(a\\ b.png),url('\\61 .png'),url('')}", &["a b.png", "a.png"]),
            ("a{b:image-set('a.avif' type('image/avif'));&:hover{b:url(b.png)}}", &["a.avif", "b.png"]),
            ("@supports(mask:url(no.svg)){a{mask:url(a.svg)}}", &["a.svg"]),
            ("@import url(no.css);a{b:url(data:image/png;base64,A/*A)}", &["data:image/png;base64,A/*A"]),
        ] {
            assert_eq!(files(css).1, wanted, "{css}");
        }
    }

    #[test]
    fn a_font_face_keeps_its_descriptors_and_usable_sources() {
        let css = "@charset 'utf-8';@font-face{font-family:\"A B\";font-weight:100 900;src:url(a.eot);\
            src:local(A),url(a.eot?#x) format('eot'),url(a.woff2) format('woff2');unicode-range:U+0-FF}";
        let (family, weight, unicode_range) = ("A B".into(), "100 900".into(), "U+0-FF".into());
        let face = FontFace { family, weight, unicode_range, sources: vec!["a.woff2".into()], ..FontFace::default() };
        assert_eq!(files(css), (vec![face], Vec::new()));
    }
}
