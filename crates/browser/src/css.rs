//! Finds the files that CSS names.

use fidelis_core::css::tokens::{Kind, Node, parse, span};
use fidelis_core::css::{Statement, declarations, statements};

/// An `@font-face` rule. Descriptors that it leaves out are empty.
#[derive(Debug, Default, PartialEq)]
pub struct FontFace {
    pub family: String,
    pub weight: String,
    pub style: String,
    pub unicode_range: String,
    /// The URLs of the sources that a browser of today can read, in the order in which it tries them.
    pub sources: Vec<String>,
}

/// The arguments of `url()` in a value, and the plain strings of an `image-set()`.
pub fn urls(value: &str) -> Vec<String> {
    urls_in(&parse(value), false)
}

/// The font faces in a sheet, and the URLs in the rest of it.
pub fn files(css: &str) -> (Vec<FontFace>, Vec<String>) {
    let mut found = Default::default();
    search(css, &parse(css), &mut found);
    found
}

/// A URL in the prelude of an at-rule, such as `@import` or `@supports`, is not a picture.
fn search(css: &str, nodes: &[Node], found: &mut (Vec<FontFace>, Vec<String>)) {
    for statement in statements(nodes) {
        match statement {
            Statement::Declaration(declaration) => found.1.extend(urls_in(declaration.value, false)),
            Statement::AtRule { name: "font-face", block: Some(block), .. } => found.0.push(font_face(css, block)),
            Statement::AtRule { block: Some(block), .. } | Statement::Rule { block, .. } => {
                search(css, block.children(), found)
            }
            Statement::AtRule { block: None, .. } => {}
        }
    }
}

/// An empty URL names nothing, and a bare fragment names a part of the page.
fn urls_in(nodes: &[Node], strings_are_urls: bool) -> Vec<String> {
    let own = |node: &Node| match &node.kind {
        Kind::Url(url) => vec![url.clone()],
        Kind::Text(url) if strings_are_urls => vec![url.clone()],
        _ => urls_in(node.children(), node.takes_urls()),
    };
    nodes.iter().flat_map(own).filter(|url| !url.is_empty() && !url.starts_with('#')).collect()
}

fn font_face(css: &str, block: &Node) -> FontFace {
    let mut face = FontFace::default();
    for declaration in declarations(block.children()) {
        let value = css[span(declaration.value)].to_owned();
        match declaration.name {
            "font-family" => {
                let word =
                    |node: &Node| if let Kind::Text(text) = &node.kind { text.clone() } else { node.text.into() };
                face.family = Vec::from_iter(declaration.value.iter().map(word)).join(" ");
            }
            "font-weight" => face.weight = value,
            "font-style" => face.style = value,
            "unicode-range" => face.unicode_range = value,
            "src" => face.sources = urls(&value).into_iter().filter(|url| is_readable_font(url)).collect(),
            _ => {}
        }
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
