//! Reads the texts, pictures and shapes of a frame from its layers.

use std::collections::HashMap;
use std::sync::Arc;

use fidelis_core::layout::Bounds;
use fidelis_core::result::Rect;
use fidelis_core::scene::{Content, REGULAR, TextBox, TextStyle, covering};
use serde::{Deserialize, Serialize};

/// The height of a line that holds all of its letters, in em.
const FULL_LINE: f32 = 1.25;

/// A node as the REST API gives it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Layer {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub visible: Option<bool>,
    pub absolute_bounding_box: Option<Bounds>,
    pub children: Vec<Layer>,
    name: String,
    opacity: Option<f32>,
    characters: Option<String>,
    style: TypeStyle,
    /// For each UTF-16 unit of the text, a key of the table, or 0 for none.
    character_style_overrides: Vec<u32>,
    style_override_table: HashMap<String, TypeStyle>,
    fills: Vec<Paint>,
    strokes: Vec<Paint>,
}

/// An override has only what differs from its text's style.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TypeStyle {
    font_family: Option<String>,
    font_size: Option<f32>,
    font_weight: Option<f32>,
    italic: Option<bool>,
    letter_spacing: Option<f32>,
    line_height_px: Option<f32>,
    text_case: Option<String>,
    fills: Option<Vec<Paint>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Paint {
    #[serde(rename = "type")]
    kind: String,
    visible: Option<bool>,
    opacity: Option<f32>,
    color: Option<Color>,
}

/// Each from 0 to 1.
#[derive(Clone, Serialize, Deserialize)]
struct Color {
    r: f32,
    g: f32,
    b: f32,
    a: Option<f32>,
}

fn shown(paints: &[Paint]) -> impl DoubleEndedIterator<Item = &Paint> {
    paints.iter().filter(|paint| paint.visible != Some(false))
}

impl Layer {
    /// The content of this frame when it is drawn `width` wide.
    pub(super) fn content(&self, width: u32) -> Option<Content> {
        let (frame, mut content) = (self.absolute_bounding_box?, Content::default());
        self.add_children(&mut content, frame, width as f32 / frame.width, 1.0);
        Some(content)
    }

    fn add_children(&self, content: &mut Content, frame: Bounds, scale: f32, opacity: f32) {
        for layer in self.children.iter().filter(|layer| layer.visible != Some(false)) {
            let Some(Bounds { x, y, width, height }) = layer.absolute_bounding_box else { continue };
            let (x, y, opacity) = (x - frame.x, y - frame.y, opacity * layer.opacity.unwrap_or(1.0));
            let rect = covering([x, y, x + width, y + height].map(|edge| edge * scale));
            if let Some(text) = &layer.characters {
                let line_height = scale * layer.style.line_height_px.unwrap_or(height);
                let [left, top] = [x, y].map(|edge| (edge * scale).ceil() as i32);
                let words = layer.words(text, scale, opacity);
                // The descenders of a tight line hang out of its box.
                let size = words.first().map_or(0.0, |(_, style)| style.size);
                let bottom = (y + height) * scale + (FULL_LINE * size - line_height).max(0.0) / 2.0;
                let rect = Rect::between(left, top, ((x + width) * scale) as i32, bottom as i32);
                content.text_boxes.push(TextBox { words, rect, line_height });
            } else if shown(&layer.fills).chain(shown(&layer.strokes)).next().is_some() {
                content.add_graphic(rect, shown(&layer.fills).any(|fill| fill.kind == "IMAGE"), layer.label());
            }
            layer.add_children(content, frame, scale, opacity);
        }
    }

    fn label(&self) -> String {
        format!("layer {:?}", self.name)
    }

    /// Each in the style of its first character.
    fn words(&self, text: &str, scale: f32, opacity: f32) -> Vec<(String, Arc<TextStyle>)> {
        let (mut styles, mut offset) = (HashMap::new(), 0);
        let word = |piece: &str| {
            let key = self.character_style_overrides.get(offset).copied().unwrap_or_default();
            offset += piece.encode_utf16().count();
            let own = self.style_override_table.get(&key.to_string()).unwrap_or(&self.style);
            let style = styles.entry(key).or_insert_with(|| Arc::new(self.text_style(own, scale, opacity)));
            let word = match own.text_case.as_deref().or(self.style.text_case.as_deref()) {
                Some("UPPER") => piece.trim_end().to_uppercase(),
                Some("LOWER") => piece.trim_end().to_lowercase(),
                _ => piece.trim_end().to_owned(),
            };
            (!word.is_empty()).then(|| (word, style.clone()))
        };
        text.split_inclusive(char::is_whitespace).filter_map(word).collect()
    }

    fn text_style(&self, own: &TypeStyle, scale: f32, opacity: f32) -> TextStyle {
        let fill = shown(own.fills.as_ref().unwrap_or(&self.fills)).next_back();
        let color = fill.and_then(|fill| fill.color.as_ref());
        let alphas = [fill.and_then(|fill| fill.opacity), color.and_then(|color| color.a)];
        TextStyle {
            font: own.font_family.as_ref().or(self.style.font_family.as_ref()).cloned().unwrap_or_default(),
            size: scale * own.font_size.or(self.style.font_size).unwrap_or_default(),
            weight: own.font_weight.or(self.style.font_weight).map_or(REGULAR, |weight| weight as u16),
            is_italic: own.italic.or(self.style.italic).unwrap_or_default(),
            letter_spacing: scale * own.letter_spacing.or(self.style.letter_spacing).unwrap_or_default(),
            color: color.map(|Color { r, g, b, .. }| [r, g, b].map(|part| (part * 255.0).round() as u8)),
            opacity: opacity * alphas.into_iter().flatten().product::<f32>(),
            owner: self.label(),
            ..TextStyle::default()
        }
    }
}
