//! Completes a snapshot to the [`Layout`] that a scene is made from: exact words, fields, fonts, and lines of the source.

use std::collections::{BTreeMap, HashMap};

use fidelis_core::css::properties;
use fidelis_core::layout::{Bounds, Element, Layout, Line};
use fidelis_core::result::Rect;
use serde::Deserialize;
use serde_json::json;

use super::{cascade, markup, snapshot};
use crate::chromium::BrowserResult;
use crate::session::Visit;

/// The most values of `font-family` whose drawn font is asked for.
const MAX_FAMILIES: usize = 12;

/// See `scripts/words.js`.
#[derive(Default, Deserialize)]
struct Measured {
    words: Vec<[f32; 3]>,
    fields: Vec<Field>,
    canvases: Vec<([f32; 4], String)>,
}

#[derive(Deserialize)]
struct Field {
    bounds: [f32; 4],
    placeholder: Option<String>,
    lines: Vec<FieldLine>,
}

#[derive(Deserialize)]
struct FieldLine {
    text: String,
    bounds: [f32; 4],
    words: Vec<[f32; 2]>,
}

/// The layout with boxes measured from the corner of `area`. `drawn_fonts` keeps what earlier views have shown.
pub fn take(visit: &mut Visit, area: Rect, drawn_fonts: &mut BTreeMap<String, String>) -> BrowserResult<Layout> {
    let mut snapshot = snapshot::take(visit, area, &[])?;
    let (site, url) = (visit.page.site.clone(), visit.tab.page.url.clone());
    let source_tags = markup::source_tags(&site.text(&url).unwrap_or_default(), &snapshot.nodes);
    for (element, (node, _)) in snapshot.layout.elements.iter_mut().zip(&snapshot.places) {
        element.source = source_tags[*node];
    }
    let mut layout = Layout { file: site.name(&url), ..snapshot.layout };
    let mut with_text: Vec<&Element> = layout.elements.iter().filter(|element| !element.lines.is_empty()).collect();
    with_text.sort_by_key(|element| {
        std::cmp::Reverse(element.lines[0].text.chars().filter(|it| it.is_alphabetic()).count())
    });
    for element in with_text {
        let family = element.style("font-family");
        if !drawn_fonts.contains_key(family) && drawn_fonts.len() < MAX_FAMILIES {
            drawn_fonts.insert(family.into(), cascade::drawn_font(visit, element).unwrap_or_default());
        }
    }
    layout.drawn_fonts = drawn_fonts.clone();
    // Without these, the places of words are estimated.
    let Measured { words, fields, canvases } = visit.tab.call_script("words", json!([])).unwrap_or_default();
    add_words(&mut layout, &words, area);
    fields.into_iter().for_each(|field| add_field(&mut layout, field, area));
    for (bounds, text) in canvases {
        let is_it = |element: &&mut Element| {
            element.tag == "canvas" && element.bounds.rect().overlap(placed(bounds, area).rect()) > 0.9
        };
        if let Some(canvas) = layout.elements.iter_mut().find(is_it) {
            canvas.canvas_text = text;
        }
    }
    Ok(layout)
}

/// Gives each line the words that lie on it, if they are as many as it has.
fn add_words(layout: &mut Layout, words: &[[f32; 3]], area: Rect) {
    let row = |top: f32| (top * 2.0).round() as i32;
    let mut by_row: HashMap<i32, Vec<[f32; 2]>> = HashMap::new();
    for [left, top, right] in words.iter().filter(|[left, _, right]| right > left) {
        by_row.entry(row(top - area.y as f32)).or_default().push([left, right].map(|edge| edge - area.x as f32));
    }
    for line in layout.elements.iter_mut().flat_map(|element| &mut element.lines) {
        let Bounds { x, y, width, .. } = line.bounds;
        let level = (row(y) - 1..=row(y) + 1).filter_map(|row| by_row.get(&row)).flatten();
        let own: Vec<[f32; 2]> = level
            .map(|word| word.map(|edge| edge - x))
            .filter(|[left, right]| *left > -0.5 && *right < width + 0.5)
            .collect();
        if own.len() == line.text.split_whitespace().count() {
            line.words = own;
        }
    }
}

/// A box of the page, from the corner of `area`.
fn placed([x, y, width, height]: [f32; 4], area: Rect) -> Bounds {
    Bounds { x: x - area.x as f32, y: y - area.y as f32, width, height }
}

/// A placeholder has a colour of its own, so it becomes an element.
fn add_field(layout: &mut Layout, field: Field, area: Rect) {
    let is_it = |element: &Element| {
        element.is_field()
            && element.lines.is_empty()
            && element.bounds.rect().overlap(placed(field.bounds, area).rect()) > 0.9
    };
    let Some(index) = layout.elements.iter().position(is_it) else { return };
    let order =
        layout.elements[..index].iter().rev().find_map(|element| element.lines.first()).map_or(0, |line| line.order);
    let line = |FieldLine { text, bounds, words }| Line { bounds: placed(bounds, area), text, order, words };
    let lines = field.lines.into_iter().filter(|line| !line.words.is_empty()).map(line).collect();
    let Some(color) = field.placeholder else { return layout.elements[index].lines = lines };
    let own = &layout.elements[index];
    let style = |name: &str| match name {
        "color" => color.clone(),
        _ if properties::is_inherited(name) => own.style(name).into(),
        _ => String::new(),
    };
    let (tag, styles) = ("::placeholder".to_owned(), properties::names().map(style).collect());
    let placeholder = Element {
        parent: Some(index),
        selector: format!("{}{tag}", own.selector),
        tag,
        bounds: own.bounds,
        lines,
        styles,
        handle: own.handle,
        ..Element::default()
    };
    for parent in
        layout.elements.iter_mut().filter_map(|element| element.parent.as_mut()).filter(|parent| **parent > index)
    {
        *parent += 1;
    }
    layout.elements.insert(index + 1, placeholder);
}
