//! The pictures, drawings and frames of one side.

use super::side::Built;
use crate::layout::{Element, Layout};
use crate::result::{Rect, Shortcut, ShortcutKind};

/// Drawings with text that together cover more of a view than this are the page itself.
const MAX_CHART_SHARE: f32 = 0.7;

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
            _ if element.has_background_picture() => ShortcutKind::Pasted,
            "svg" => ShortcutKind::Traced,
            _ => return None,
        };
        let rect = if element.is_root() { side.picture.rect() } else { element.bounds.rect() };
        Some(Placed { rect, kind, element: Some(element) })
    };
    layout.elements.iter().filter(|element| element.is_shown()).filter_map(placed).collect()
}

/// The indices of the drawings and canvases that place their own labels, as a chart does.
pub(super) fn charts(layout: &Layout, view: Rect) -> Vec<usize> {
    let has_labels = |&index: &usize| {
        let own = &layout.elements[index];
        !own.canvas_text.is_empty() || own.tag == "svg" && layout.subtree(index).any(|inner| !inner.lines.is_empty())
    };
    let charts = Vec::from_iter((0..layout.elements.len()).filter(has_labels));
    let covered: u64 = charts.iter().map(|&index| layout.elements[index].bounds.rect().area()).sum();

    if covered as f32 > MAX_CHART_SHARE * view.area() as f32 { Vec::new() } else { charts }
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

/// The shortcut of a picture file with this name, if that is the name of a page or a drawing.
pub fn misnamed_picture(name: &str) -> Option<Shortcut> {
    let is_markup = matches!(name.rsplit_once('.')?.1.to_lowercase().as_str(), "html" | "htm" | "xhtml" | "svg");
    let message = format!("{name} is a picture file under the name of markup; write its text and shapes");
    is_markup.then(|| Shortcut::new(ShortcutKind::Pasted, 1.0, message))
}
