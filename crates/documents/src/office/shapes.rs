//! The names of a slide's shapes, which its PDF has lost.

use std::sync::Arc;

use fidelis_core::scene::{Content, covering};
use roxmltree::Node;

use super::package::all;

pub(super) struct Shape {
    /// Such as `shape "Step 2" (chevron)`, or with its id if it has no name.
    label: String,
    /// Its left, top, right and bottom, in widths of the slide.
    edges: [f32; 4],
    is_picture: bool,
    /// Whether it is more than a box for text.
    is_painted: bool,
    has_text: bool,
}

fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|child| child.tag_name().name() == name)
}

/// Two attributes of one of a transform's children.
fn point(transform: Node, name: &str, keys: [&str; 2]) -> Option<[f32; 2]> {
    let [x, y] = keys.map(|key| child(transform, name)?.attribute(key)?.parse().ok());
    Some([x?, y?])
}

/// The shapes that have a place of their own, in the order in which they are drawn. `width` is the slide's, in EMU.
pub(super) fn of(slide: Node, width: f32) -> Vec<Shape> {
    let shape = |node: Node| {
        let (kind, properties) = (node.tag_name().name(), child(node, "spPr").unwrap_or(node));
        let noun = match kind {
            "sp" | "cxnSp" => "shape",
            "pic" => "picture",
            "graphicFrame" => "object",
            _ => return None,
        };
        let transform = child(properties, "xfrm")?;
        let ([x, y], [across, down]) = (point(transform, "off", ["x", "y"])?, point(transform, "ext", ["cx", "cy"])?);
        let mut edges = [x, y, x + across, y + down];
        for group in node.ancestors().filter(|outer| outer.tag_name().name() == "grpSp") {
            let transform = child(child(group, "grpSpPr")?, "xfrm")?;
            let [place, inner_place] = ["off", "chOff"].map(|name| point(transform, name, ["x", "y"]));
            let [size, inner_size] = ["ext", "chExt"].map(|name| point(transform, name, ["cx", "cy"]));
            for (at, edge) in edges.iter_mut().enumerate() {
                *edge = place?[at % 2] + (*edge - inner_place?[at % 2]) * size?[at % 2] / inner_size?[at % 2].max(1.0);
            }
        }
        let geometry = child(properties, "prstGeom").and_then(|it| it.attribute("prst")).filter(|name| *name != "rect");
        let geometry = geometry.map(|name| format!(" ({name})")).unwrap_or_default();
        let identity = all(node, "cNvPr").next()?;
        let name = match identity.attribute("name") {
            None | Some("") => identity.attribute("id")?.to_owned(),
            Some(name) => format!("{name:?}"),
        };
        Some(Shape {
            label: format!("{noun} {name}{geometry}"),
            edges: edges.map(|edge| edge / width),
            is_picture: kind == "pic",
            is_painted: child(properties, "noFill").is_none() || all(properties, "solidFill").next().is_some(),
            has_text: all(node, "t").next().is_some(),
        })
    };
    slide.descendants().filter_map(shape).collect()
}

/// Names the graphics and the words of a slide that is drawn `width` wide.
pub(super) fn name(content: &mut Content, shapes: &[Shape], width: u32) {
    for shape in shapes {
        let rect = covering(shape.edges.map(|edge| edge * width as f32));
        if shape.is_painted {
            content.add_graphic(rect, shape.is_picture, &shape.label);
        }
        content.frames.extend(shape.has_text.then_some(rect));
        for word in content.words.iter_mut().filter(|word| shape.has_text && rect.has(word.rect.center())) {
            Arc::make_mut(&mut word.style).owner.clone_from(&shape.label);
        }
    }
}
