//! Takes out of a recording all that draws nothing: what is hidden, the queries of addresses, and most attributes.

use std::collections::HashSet;

use fidelis_core::secrets::Secrets;
use serde_json::Value;

use super::attribute_tests::AttributeTests;
use super::stored_css::{STATE_ATTRIBUTE, rewrite, without_query_values};
use crate::chromium::text;
use crate::net::HttpResponse;
use crate::net::recording::for_each_value;

/// The attributes of HTML elements that decide what a browser draws. Of any other, only what CSS asks for is kept.
#[rustfmt::skip]
const DRAWING_ATTRIBUTES: &[&str] = &[
    "id", "class", "style", "lang", "dir", "hidden", "open", "inert", "popover", "slot", "part", "exportparts", "is",
    "tabindex", "contenteditable", "src", "srcset", "sizes", "poster", "data", "media", "rel", "type", "loading", "width",
    "height", "colspan", "rowspan", "span", "start", "reversed", "placeholder", "label", "for", "form", "list", "disabled",
    "checked", "selected", "multiple", "required", "readonly", "size", "rows", "cols", "wrap", "min", "max", "low", "high",
    "optimum", "step", "controls", "align", "valign", "bgcolor", "background", "border", "bordercolor", "cellpadding",
    "cellspacing", "color", "face", "nowrap", "noshade", "hspace", "vspace", "clear", "frame", "rules", "text", "link",
    "frameborder", "scrolling", "marginwidth", "marginheight", "leftmargin", "topmargin",
    // Our own marks.
    STATE_ATTRIBUTE, "fidelissubject", "fidelismask",
];

/// The attributes that hold an address.
const ADDRESSES: &[&str] = &["src", "href", "xlink:href", "poster", "data", "background"];

/// Whether an attribute of an element with this tag decides what a browser draws.
fn is_drawn(tag: &str, name: &str, attributes: &serde_json::Map<String, Value>) -> bool {
    let kind = attributes.get("type").map(text).unwrap_or_default().to_lowercase();
    match (tag, name) {
        ("svg a", "href" | "xlink:href") => false,
        _ if tag.contains(' ') => !name.starts_with("data-") && !name.starts_with("aria-"),
        ("link" | "base", "href") | ("meta", "name" | "content") | ("slot", "name") | ("link" | "style", "title") => {
            true
        }
        ("input", "name") => kind == "radio",
        ("input", "value") => !matches!(&*kind, "checkbox" | "radio"),
        ("li" | "progress" | "meter", "value") | ("img" | "input", "alt") => true,
        _ => DRAWING_ATTRIBUTES.contains(&name),
    }
}

/// Calls `visit` on each node, in frames too, and tells it whether the node is the text of a stylesheet.
fn for_each_node(nodes: &mut Value, visit: &mut impl FnMut(&mut Vec<Value>, bool)) {
    let mut is_sheet = false;
    for node in nodes.as_array_mut().into_iter().flatten().filter_map(Value::as_array_mut).filter(|node| node.len() > 2)
    {
        visit(node, is_sheet && node[1] == "#text");
        is_sheet = matches!(text(&node[1]), "style" | "svg style");
        if let Some(inner) = node[2].get_mut(".frame") {
            for_each_node(inner, visit);
        }
    }
}

/// Gives a hidden node its real content if some width shows the same, so that the widths can share one document.
pub(super) fn resolve_hidden(documents: &mut [(u32, Value)]) {
    let mut shown = HashSet::new();
    for (_, nodes) in documents.iter_mut() {
        for_each_node(nodes, &mut |node, _| {
            shown.extend((node.len() == 3).then(|| format!("{} {}", node[1], node[2])))
        });
    }
    for (_, nodes) in documents {
        for_each_node(nodes, &mut |node, _| {
            if let Some(real) = node.split_off(3).pop().filter(|real| shown.contains(&format!("{} {real}", node[1]))) {
                node[2] = real;
            }
        });
    }
}

pub(super) struct Scrubber {
    pub secrets: Secrets,
    tests: AttributeTests,
}

impl Scrubber {
    /// `selectors` is CSS that is applied to the recording when it is drawn.
    pub(super) fn new(secrets: Secrets, selectors: &str) -> Self {
        let mut tests = AttributeTests::default();
        rewrite(selectors, &mut tests);
        Self { secrets, tests }
    }

    /// Rewrites a stylesheet, and takes the secrets out of any text. Other encodings than UTF-8 keep their bytes.
    pub(super) fn scrub_body(&mut self, response: &mut HttpResponse, is_sheet: bool) {
        response.edit_text(|text| {
            let text = if is_sheet { &rewrite(text, &mut self.tests) } else { text };
            self.secrets.remove(text).into_owned()
        });
    }

    /// Rewrites the CSS in a document. Call it for all documents and files before [`Self::scrub_nodes`].
    pub(super) fn scrub_css(&mut self, nodes: &mut Value) {
        for_each_node(nodes, &mut |node, is_sheet| {
            let mut texts = Vec::new();
            match &mut node[2] {
                Value::Object(attributes) => {
                    for (name, value) in attributes {
                        match (name.as_str(), value) {
                            ("style", value) => texts.push(value),
                            (".sheets", Value::Array(sheets)) => texts.extend(sheets),
                            (".fonts", Value::Array(fonts)) => {
                                texts.extend(fonts.iter_mut().filter_map(|font| font.get_mut(1)))
                            }
                            _ => {}
                        }
                    }
                }
                text if is_sheet => texts.push(text),
                _ => {}
            }
            texts.into_iter().for_each(|css| *css = rewrite(text(css), &mut self.tests).into());
        });
    }

    pub(super) fn scrub_nodes(&self, nodes: &mut Value) {
        for_each_node(nodes, &mut |node, _| {
            let tag = text(&node[1]).to_owned();
            if let Value::Object(attributes) = &mut node[2] {
                *attributes = self.kept_attributes(&tag, attributes);
            }
        });
        for_each_value(nodes, &mut |value| {
            if let Some(text) = value.as_str().filter(|text| !text.starts_with("data:")) {
                *value = self.secrets.remove(text).into();
            }
        });
    }

    fn kept_attributes(
        &self,
        tag: &str,
        attributes: &serde_json::Map<String, Value>,
    ) -> serde_json::Map<String, Value> {
        // The names of those that generated content shows, with `attr()`.
        let shown = attributes.get(".drawn").and_then(Value::as_array);
        let kept = |(name, value): (&String, &Value)| {
            let value = match name.as_str() {
                ".drawn" => None,
                _ if name.starts_with('.') || shown.is_some_and(|names| names.iter().any(|it| it == name)) => {
                    Some(value.clone())
                }
                _ if !is_drawn(tag, name, attributes) => {
                    // A link is styled as one only while it has an address.
                    let is_link = matches!(name.as_str(), "href" | "xlink:href");
                    self.tests.least_value(name, text(value)).or(is_link.then(|| "-".into())).map(Value::from)
                }
                "srcset" => Some(srcset_without_query_values(text(value)).into()),
                name if ADDRESSES.contains(&name) => Some(without_query_values(text(value)).into()),
                _ => Some(value.clone()),
            };
            Some((name.clone(), value?))
        };
        attributes.iter().filter_map(kept).collect()
    }
}

/// The addresses of a `srcset` hold no spaces, and may be followed directly by the comma that ends their item.
fn srcset_without_query_values(list: &str) -> String {
    let piece = |piece: &str| {
        let address = piece.trim_end_matches(',');
        without_query_values(address) + &piece[address.len()..]
    };
    list.split_ascii_whitespace().map(piece).collect::<Vec<_>>().join(" ")
}
