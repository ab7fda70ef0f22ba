//! Feeds our parsers text made of the pieces that they care about. `PROPTEST_CASES` sets for how long.

use proptest::prelude::*;

use super::{markup, scan};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "image-set(", "var(", "(", ")", "{", "}", ";", ":", ",", " ", "\n", "\"", "@media", "transform", "9px", "é",
    "\u{feff}", "<", ">", "<svg", "</svg>", "<style>", "</style>", "<g ", "/>", "<?xml ", "?>", "encoding='sjis'",
    "<!--", "-->", "<![CDATA[", "]]>", "&amp;",
];

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_drawing_that_parses_still_does_when_made_scalable(before in soup(), inside in soup(), is_bare in any::<bool>()) {
        let saved = format!("{}<svg><style><![CDATA[{inside}]]></style></svg>", if is_bare { "" } else { &before });
        if let Ok(text) = markup::decode(saved.into()).map(|decoded| decoded.text) && let Ok(document) = markup::markup(&text) {
            scan::needs_browser(&document);
            let scalable = scan::scalable(&text, &document, (1.0, 1.0));
            prop_assert!(markup::markup(&scalable).is_ok_and(|document| document.root_element().has_attribute("viewBox")));
        }
    }
}
