//! Reads the words, pictures and shapes of a drawing from its tree.

use std::sync::Arc;

use fidelis_core::scene::usual_width;
use fidelis_core::scene::{Content, Glyph, Point, REGULAR, TextStyle, covering};
use fidelis_source::fonts::Fonts;
use resvg::usvg::{self, Group, Node, Paint, Text, Transform, fontdb};

/// A glyph that starts within this many em after another one starts where that ends.
const WIDEST_GLYPH: f32 = 1.3;

/// `scale` is the CSS pixels to a unit of the drawing.
pub(super) fn of(tree: &usvg::Tree, scale: f32, fonts: &Fonts) -> Content {
    let mut reader = Reader { content: Content::default(), scale, faces: fonts.database().faces().collect() };
    reader.add_group(tree.root(), "");
    reader.content
}

struct Reader<'a> {
    content: Content,
    scale: f32,
    /// By their keys.
    faces: Vec<&'a fontdb::FaceInfo>,
}

impl Reader<'_> {
    /// `around` names the nearest group that has an id.
    fn add_group(&mut self, group: &Group, around: &str) {
        for node in group.children() {
            let name = match (node.id(), around) {
                ("", "") => String::new(),
                ("", around) => format!("a part of {around}"),
                (id, _) => format!("#{id}"),
            };
            let bounds = node.abs_stroke_bounding_box().map(|it| [it.left(), it.top(), it.right(), it.bottom()]);
            let rect = covering(bounds.unwrap_or_default().map(|edge| edge * self.scale));
            match node {
                Node::Text(text) => self.add_text(text, &name),
                Node::Group(group) if node.id().is_empty() => self.add_group(group, around),
                Node::Group(group) => {
                    self.add_group(group, &name);
                    self.content.add_graphic(rect, false, name);
                }
                _ => self.content.add_graphic(rect, matches!(node, Node::Image(_)), name),
            }
        }
    }

    fn add_text(&mut self, text: &Text, name: &str) {
        let to_view = text.abs_transform().post_scale(self.scale, self.scale);
        let origin = |transform: Transform| -> Point {
            let placed = transform.post_concat(to_view);
            (placed.tx, placed.ty)
        };
        let spans = || text.layouted().iter().filter(|span| span.visible);
        let mut next = spans().flat_map(|span| &span.positioned_glyphs).skip(1).map(|glyph| origin(glyph.transform()));
        for span in spans() {
            let face = span.positioned_glyphs.first().and_then(|glyph| self.faces.get(glyph.font.0 as usize));
            let style = Arc::new(TextStyle {
                font: face.and_then(|face| face.families.first()).map(|family| family.0.clone()).unwrap_or_default(),
                size: span.font_size.get() * to_view.get_scale().1,
                weight: face.map_or(REGULAR, |face| face.weight.0),
                is_italic: face.is_some_and(|face| face.style != fontdb::Style::Normal),
                color: span.fill.as_ref().and_then(|fill| match fill.paint() {
                    Paint::Color(color) => Some([color.red, color.green, color.blue]),
                    _ => None,
                }),
                owner: name.into(),
                ..TextStyle::default()
            });
            for glyph in &span.positioned_glyphs {
                let start = origin(glyph.transform());
                // usvg keeps no advances. The last glyph of a line gets a generous one, so that its box holds it.
                let usual = 1.3 * style.size * usual_width(&glyph.text);
                let is_next = |end: &Point| (end.0 - start.0).hypot(end.1 - start.1) < WIDEST_GLYPH * style.size;
                let end = next.next().filter(is_next).unwrap_or((start.0 + usual, start.1));
                self.content.add_glyph(Glyph { text: &glyph.text, start, end, rect: None }, &style);
            }
        }
    }
}
