//! The pictures, drawings and frames of one side.

use super::side::Built;
use crate::layout::Element;
use crate::result::{Rect, Shortcut, ShortcutKind};

pub(super) struct Placed<'a> {
    pub rect: Rect,
    /// The shortcut that it is if it shows the reference's text.
    pub kind: ShortcutKind,
    element: Option<&'a Element>,
}

/// In the order in which they are drawn.
pub(super) fn of<'a>(side: &Built<'a>) -> Vec<Placed<'a>> {
    let Some(layout) = side.layout else {
        let graphics = side.content.iter().flat_map(|content| &content.graphics).filter(|graphic| graphic.is_picture);
        return graphics
            .map(|graphic| Placed { rect: graphic.rect, kind: ShortcutKind::Pasted, element: None })
            .collect();
    };
    let placed = |element: &'a Element| {
        let kind = match element.tag.as_str() {
            "iframe" | "frame" | "object" | "embed" => ShortcutKind::Framed,
            "img" | "image" | "canvas" | "video" => ShortcutKind::Pasted,
            _ if element.style("background-image").contains("url(") => ShortcutKind::Pasted,
            "svg" => ShortcutKind::Traced,
            _ => return None,
        };
        let rect = if element.is_root() { side.picture.rect() } else { element.bounds.rect() };
        Some(Placed { rect, kind, element: Some(element) })
    };
    layout.elements.iter().filter(|element| element.is_shown()).filter_map(placed).collect()
}

/// A shortcut whose message starts with the picture at fault, if one is known.
pub(super) fn blame(side: &Built, picture: Option<&Placed>, share: f32, complaint: &str) -> Shortcut {
    let element = picture.and_then(|picture| picture.element);
    let name = match (element, picture) {
        (Some(element), _) => element.selector.clone(),
        (None, Some(Placed { rect, .. })) => format!("the picture of {}x{}", rect.width, rect.height),
        (None, None) => "the candidate".into(),
    };
    let kind = picture.map_or(ShortcutKind::Traced, |picture| picture.kind);
    Shortcut {
        file: side.layout.map(|layout| layout.file.clone()),
        line: element.and_then(|element| Some(element.source?.line)),
        ..Shortcut::new(kind, share, format!("{name} {complaint}"))
    }
}
