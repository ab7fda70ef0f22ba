//! Finds the files that CSS names.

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

/// The pieces of `css` between those `separators` that stand outside strings and brackets, without comments.
fn split(css: &str, separators: &[char]) -> Vec<String> {
    let (mut pieces, mut piece) = (Vec::new(), String::new());
    let (mut rest, mut quote, mut depth) = (css.chars(), None, 0_u32);
    while let Some(c) = rest.next() {
        match (c, quote) {
            ('\\', _) => {
                piece.extend([c].into_iter().chain(rest.next()));
                continue;
            }
            (_, Some(open)) => quote = quote.filter(|_| c != open && c != '\n'),
            ('"' | '\'', None) => quote = Some(c),
            ('/', None) if depth == 0 && rest.as_str().starts_with('*') => {
                rest = rest.as_str()[1..].split_once("*/").map_or("", |(_, after)| after).chars();
                continue;
            }
            ('(', None) => depth += 1,
            (')', None) => depth = depth.saturating_sub(1),
            (_, None) if depth == 0 && separators.contains(&c) => {
                pieces.push(std::mem::take(&mut piece));
                continue;
            }
            _ => {}
        }
        piece.push(c);
    }
    pieces.push(piece);
    pieces
}

fn unquote(text: &str) -> String {
    text.trim().trim_matches(['"', '\'']).replace("\\\\", "\0").replace('\\', "").replace('\0', "\\")
}

/// The arguments of `url()` in a value, and the plain strings of an `image-set()`.
pub(crate) fn urls(value: &str) -> Vec<String> {
    fn within(value: &str, is_set: bool, levels: u32) -> Vec<String> {
        let found =
            split(value, &[' ', ',', '\n', '\t', ':']).into_iter().flat_map(|word| match word.split_once('(') {
                _ if word.starts_with(['"', '\'']) => Vec::from_iter(is_set.then(|| unquote(&word))),
                Some((name, inner)) if levels > 0 => match inner.rsplit_once(')').map_or(inner, |(inner, _)| inner) {
                    inner if name.eq_ignore_ascii_case("url") => vec![unquote(inner)],
                    inner => within(inner, name.ends_with("image-set"), levels - 1),
                },
                _ => Vec::new(),
            });
        found.filter(|url| !url.is_empty() && !url.starts_with('#')).collect()
    }
    // Deep enough for `url()` in `image-set()` in `cross-fade()` in `var()`.
    within(value, false, 4)
}

/// The font faces in a sheet, and the URLs in the rest of it.
pub(crate) fn files(css: &str) -> (Vec<FontFace>, Vec<String>) {
    let (mut faces, mut others) = (Vec::new(), Vec::new());
    for rule in split(css, &['}']) {
        let parts = split(&rule, &['{']);
        match &parts[..] {
            [.., prelude, block] if prelude.trim_end().to_lowercase().ends_with("@font-face") => {
                faces.push(font_face(block))
            }
            _ => others.extend(
                parts
                    .iter()
                    .flat_map(|part| split(part, &[';']))
                    .filter(|part| !part.trim_start().starts_with('@'))
                    .flat_map(|part| urls(&part)),
            ),
        }
    }
    (faces, others)
}

fn font_face(block: &str) -> FontFace {
    let mut face = FontFace::default();
    for declaration in split(block, &[';']) {
        let (name, value) = declaration.split_once(':').unwrap_or_default();
        match name.trim().to_lowercase().as_str() {
            "font-family" => face.family = unquote(value),
            "font-weight" => face.weight = value.trim().into(),
            "font-style" => face.style = value.trim().into(),
            "unicode-range" => face.unicode_range = value.trim().into(),
            "src" => {
                face.sources =
                    urls(value).into_iter().filter(|url| !url.contains(".eot") && !url.contains(".svg")).collect()
            }
            _ => {}
        }
    }
    face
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
