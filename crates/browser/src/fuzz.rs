//! Feeds our parsers text made of the pieces that they care about. `PROPTEST_CASES` sets for how long.

use fidelis_source::root;
use fidelis_system::paths::normalize;
use proptest::prelude::*;

use crate::inspect::cascade;
use crate::net::{HttpResponse, file_name};
use crate::{chromium, css};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "url(", "URL(", "image-set(", "var(", "(", ")", "{", "}", ";", ":", ",", " ", "\n", "\r", "\0", "'", "\"", "\\",
    "/*", "*/", "/", "*", "@font-face", "@media", "src", "font-family", "transform", "9px", "rem", "style", "=", "#",
    "?", "%", "%2e", "%ff", "../", "..", ".css", ".js", "a", "é", "İ", "😀", "\u{feff}", "data:", ";base64", "QQ==",
    "\\u", "d83d", "dc00", "<", ">",
];

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn css_gives_no_empty_url(text in soup()) {
        let (faces, urls) = css::files(&text);
        prop_assert!(urls.iter().chain(faces.iter().flat_map(|face| &face.sources)).all(|url| !url.is_empty()));
    }

    #[test]
    fn a_tidy_link_never_climbs(text in soup()) {
        for link in root::links(&text) {
            let path = normalize(&std::path::Path::new("/site").join(link));
            prop_assert!(path.is_absolute() && !path.components().any(|part| part == std::path::Component::ParentDir));
        }
    }

    #[test]
    fn a_stored_file_has_a_plain_name(url in soup(), data in soup()) {
        let response = HttpResponse::inline(&format!("data:{data},")).unwrap_or(HttpResponse { status: 200, headers: [].into(), body: Vec::new() });
        let name = file_name(&url, &response);
        prop_assert!(!name.is_empty() && name.len() < 200 && !name.starts_with('.') && !name.contains(['/', '\0']), "{}", name);
    }

    #[test]
    fn an_attribute_is_on_a_line_that_exists(markup in soup(), value in prop::sample::select(PIECES)) {
        prop_assert!((1..=markup.split('\n').count()).contains(&(cascade::line_of_attribute(&markup, value) as usize)));
    }

    #[test]
    fn mending_leaves_sound_json_as_it_is(text in soup()) {
        let json = serde_json::to_vec(&text).unwrap();
        prop_assert_eq!(chromium::replace_lone_surrogates(&json), json);
        prop_assert_eq!(chromium::replace_lone_surrogates(text.as_bytes()).len(), text.len());
    }
}
