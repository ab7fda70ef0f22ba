//! Takes out of a recording what draws nothing and may be secret.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;

use crate::files;
use crate::render::browser::net::HttpResponse;
use crate::render::browser::net::recording::{for_each_value, key_of};
use crate::render::chromium::text;

/// A word is taken for a token from the first length on if it mixes letters and digits, and from the second in any case.
const TOKEN_LENGTHS: (usize, usize) = (8, 20);

pub(super) struct Scrubber {
    /// The words of cookies, storage, headers and passwords that look like tokens.
    tokens: HashSet<String>,
    /// The query of each URL that was requested, with the digest that stands for it. The longest is first.
    queries: Vec<(String, String)>,
    /// The words in all CSS and in the options' selectors, in lower case.
    css_words: HashSet<String>,
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_character(c))
}

fn is_token(word: &str) -> bool {
    let is_mixed = word.contains(|c: char| c.is_ascii_digit()) && word.contains(|c: char| c.is_ascii_alphabetic());
    word.len() >= if is_mixed { TOKEN_LENGTHS.0 } else { TOKEN_LENGTHS.1 }
}

fn is_text(response: &HttpResponse) -> bool {
    ["text/", "image/svg"].iter().any(|start| response.header("content-type").starts_with(start))
}

impl Scrubber {
    pub(super) fn new(
        secrets: &[String],
        responses: &BTreeMap<String, Option<HttpResponse>>,
        documents: &[(u32, Value)],
        selectors: impl Iterator<Item = String>,
    ) -> Self {
        let decoded =
            secrets.iter().map(|secret| percent_encoding::percent_decode_str(secret).decode_utf8_lossy().into());
        let secrets: Vec<String> = secrets.iter().cloned().chain(decoded).collect();
        let tokens = secrets.iter().flat_map(|secret| words(secret)).filter(|word| is_token(word)).map(String::from);
        let query = |url: &str| url.find('?').map(|at| url[at..].to_owned());
        let queries: BTreeSet<_> = responses.keys().filter_map(|url| query(url).zip(query(&key_of(url)))).collect();
        let mut queries = Vec::from_iter(queries.into_iter().filter(|(query, _)| query.len() > 1));
        queries.sort_by_key(|(query, _)| std::cmp::Reverse(query.len()));

        let sheets = responses.values().flatten().filter(|response| is_text(response));
        let mut css: Vec<String> = sheets.map(|sheet| files::text(&sheet.body)).chain(selectors).collect();
        for (_, nodes) in documents {
            collect_css(nodes, &mut css);
        }
        let css_words = css.iter().flat_map(|css| words(css)).map(str::to_lowercase).collect();
        Self { tokens: tokens.collect(), queries, css_words }
    }

    /// The text with a stand-in for each token. A token always gets the same one, so names and URLs still agree.
    pub(super) fn without_tokens(&self, text: &str) -> String {
        let scrubbed = text.split_inclusive(|c| !is_word_character(c)).map(|piece| {
            let word = piece.trim_end_matches(|c| !is_word_character(c));
            match self.tokens.contains(word) {
                true => format!("redacted-{}{}", &files::digest(word)[..4], &piece[word.len()..]).into(),
                false => std::borrow::Cow::from(piece),
            }
        });
        scrubbed.collect()
    }

    /// The name under which a URL's file is recorded.
    pub(super) fn key(&self, url: &str) -> String {
        self.without_tokens(&key_of(url))
    }

    pub(super) fn scrub_body(&self, response: HttpResponse) -> Vec<u8> {
        match str::from_utf8(&response.body) {
            Ok(text) if is_text(&response) => self.without_tokens(text).into(),
            _ => response.body,
        }
    }

    pub(super) fn scrub_nodes(&self, nodes: &mut Value) {
        self.drop_attributes(nodes);
        for_each_value(nodes, &mut |value| {
            if let Some(text) = value.as_str().filter(|text| !text.starts_with("data:")) {
                *value = self.without_tokens(text).into();
            }
        });
    }

    /// Drops the attributes that frameworks keep data in, unless some CSS names them, and the queries of URLs.
    fn drop_attributes(&self, nodes: &mut Value) {
        for node in nodes.as_array_mut().into_iter().flatten() {
            let is_html = !text(&node[1]).contains(' ');
            let is_for_scripts = |name: &str| {
                name.starts_with("data-")
                    || name.starts_with("aria-")
                    || is_html && !name.chars().all(char::is_alphabetic)
            };
            let is_styled = |name: &str| words(name).all(|word| self.css_words.contains(&word.to_lowercase()));
            let Some(attributes) = node.get_mut(2).and_then(Value::as_object_mut) else { continue };
            attributes.retain(|name, _| name.starts_with('.') || !is_for_scripts(name) || is_styled(name));
            for (name, value) in attributes {
                match value {
                    Value::String(text) if text.contains('?') && !name.starts_with('.') => {
                        *text =
                            self.queries.iter().fold(text.clone(), |text, (query, digest)| text.replace(query, digest));
                    }
                    nodes if name == ".frame" => self.drop_attributes(nodes),
                    _ => {}
                }
            }
        }
    }
}

/// Adds the CSS of `<style>` elements, `style` attributes and adopted sheets, in frames too.
fn collect_css(nodes: &Value, css: &mut Vec<String>) {
    let nodes = nodes.as_array().map_or(&[][..], Vec::as_slice);
    for (index, node) in nodes.iter().enumerate() {
        let is_sheet = index > 0 && text(&nodes[index - 1][1]).ends_with("style");
        let adopted = node[2][".sheets"].as_array().into_iter().flatten();
        let texts = adopted.chain([&node[2]["style"]]).chain(is_sheet.then_some(&node[2]));
        css.extend(texts.filter_map(Value::as_str).map(String::from));
        collect_css(&node[2][".frame"], css);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tokens_queries_and_data_go_and_what_styles_need_stays() {
        let nodes = json!([
            [1, "style", {}],
            [2, "#text", "[data-open]{top:0}"],
            [1, "img", { "src": "/u/ab12cd34.png?sig=7&v=2", "data-open": "", "data-key": "k", "x-data": "{}", "alt": "Why?" }],
            [1, "svg path", { "stroke-width": "2", "data-id": "3" }],
            [1, "#text", "Theme: dark. Key: ab12cd34."],
        ]);
        let responses = [("http://a.test/u/ab12cd34.png?sig=7&v=2".to_owned(), None)].into();
        let secrets = ["dark".into(), "%7B%22id%22%3A%22ab12cd34%22%7D".into()];
        let documents = [(390, nodes)];
        let scrubber = Scrubber::new(&secrets, &responses, &documents, std::iter::empty());
        let [(_, mut nodes)] = documents;
        scrubber.scrub_nodes(&mut nodes);
        let key = scrubber.key("http://a.test/u/ab12cd34.png?sig=7&v=2");
        assert_eq!(nodes[2][2], json!({ "src": key.strip_prefix("http://a.test"), "data-open": "", "alt": "Why?" }));
        assert_eq!(nodes[3][2], json!({ "stroke-width": "2" }));
        assert!(text(&nodes[4][2]).starts_with("Theme: dark. Key: redacted-"));
        assert!(!nodes.to_string().contains("ab12cd34") && !key.contains("sig"));
    }
}
