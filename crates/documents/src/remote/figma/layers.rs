//! Reads the texts, pictures and shapes of a frame from its layers.

use std::sync::Arc;

use fidelis_core::layout::Bounds;
use fidelis_core::scene::{Content, TextStyle, Word, covering};
use serde::Deserialize;

/// How many levels of layers are asked for: more than designs have, and few enough for the JSON parser.
pub(super) const DEPTH: &str = "40";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Layer {
    name: String,
    visible: Option<bool>,
    absolute_bounding_box: Option<Bounds>,
    /// Around what it draws.
    absolute_render_bounds: Option<Bounds>,
    characters: Option<String>,
    style: TypeStyle,
    fills: Vec<Fill>,
    children: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TypeStyle {
    font_family: String,
    font_size: f32,
    font_weight: f32,
    italic: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fill {
    #[serde(rename = "type")]
    kind: String,
    color: Option<Color>,
}

/// Each from 0 to 1.
#[derive(Deserialize)]
struct Color {
    r: f32,
    g: f32,
    b: f32,
}

impl Layer {
    /// The content of this frame when it is drawn `width` wide.
    pub(super) fn content(&self, width: u32) -> Option<Content> {
        let (frame, mut content) = (self.absolute_bounding_box?, Content::default());
        content.has_only_text_boxes = true;
        self.add_children(&mut content, frame, width as f32 / frame.width);
        Some(content)
    }

    fn add_children(&self, content: &mut Content, frame: Bounds, scale: f32) {
        for layer in self.children.iter().filter(|layer| layer.visible != Some(false)) {
            let Some(Bounds { x, y, width, height }) = layer.absolute_render_bounds.or(layer.absolute_bounding_box)
            else {
                continue;
            };
            let (x, y) = (x - frame.x, y - frame.y);
            let (rect, name) =
                (covering([x, y, x + width, y + height].map(|edge| edge * scale)), format!("layer {:?}", layer.name));
            match &layer.characters {
                Some(text) => {
                    let (text, style) =
                        (Vec::from_iter(text.split_whitespace()).join(" "), Arc::new(layer.text_style(name, scale)));
                    content.words.push(Word { text, rect, style, ..Word::default() });
                }
                None => content.add_graphic(rect, layer.fills.iter().any(|fill| fill.kind == "IMAGE"), name),
            }
            layer.add_children(content, frame, scale);
        }
    }

    fn text_style(&self, owner: String, scale: f32) -> TextStyle {
        let color = self.fills.last().and_then(|fill| fill.color.as_ref());
        TextStyle {
            font: self.style.font_family.clone(),
            size: self.style.font_size * scale,
            weight: self.style.font_weight as u16,
            is_italic: self.style.italic,
            color: color.map(|Color { r, g, b }| [r, g, b].map(|part| (part * 255.0).round() as u8)),
            owner,
            ..TextStyle::default()
        }
    }
}
