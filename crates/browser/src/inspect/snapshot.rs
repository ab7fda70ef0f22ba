//! The browser's snapshot of a document, with its boxes and styles, and the [`Layout`] that is made from it.

use fidelis_core::css::properties;
use fidelis_core::layout::{Bounds, Element, Layout, Line};
use fidelis_core::result::Rect;
use serde::Deserialize;
use serde_json::json;

use super::selector::{self, Node};
use crate::chromium::{BrowserError, BrowserResult, parse};
use crate::session::Visit;

const ELEMENT_NODE: u8 = 1;

/// An index into the snapshot's strings; negative for none.
type Text = i64;

/// The reply to `DOMSnapshot.captureSnapshot`, whose tables have a column a field.
#[derive(Deserialize)]
struct Reply {
    documents: Vec<Document>,
    strings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    nodes: Nodes,
    layout: Boxes,
    text_boxes: TextBoxes,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Nodes {
    parent_index: Vec<i64>,
    node_type: Vec<u8>,
    node_name: Vec<Text>,
    backend_node_id: Vec<i64>,
    attributes: Vec<Vec<Text>>,
    #[serde(rename = "currentSourceURL")]
    current_source_url: Sparse,
}

/// A column that few rows have a value in.
#[derive(Default, Deserialize)]
struct Sparse {
    index: Vec<usize>,
    value: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Boxes {
    node_index: Vec<usize>,
    styles: Vec<Vec<Text>>,
    bounds: Vec<[f32; 4]>,
    text: Vec<Text>,
    paint_orders: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextBoxes {
    layout_index: Vec<usize>,
    bounds: Vec<[f32; 4]>,
    /// In UTF-16 units.
    start: Vec<usize>,
    length: Vec<usize>,
}

/// A document's elements, with a box or not.
pub struct Snapshot {
    /// Each element's styles are the [`properties`], and then any others that were asked for.
    pub layout: Layout,
    /// For each element of the layout: the index of its node, and its paint order.
    pub places: Vec<(usize, u32)>,
    pub nodes: Vec<Node>,
    /// A unique selector for each node.
    pub selectors: Vec<String>,
}

/// Takes a snapshot with boxes measured from the corner of `area`. With `more_styles` it includes the paint order too.
pub fn take(visit: &mut Visit, area: Rect, more_styles: &[&'static str]) -> BrowserResult<Snapshot> {
    let params = json!({ "computedStyles": Vec::from_iter(properties::names().chain(more_styles.iter().copied())), "includePaintOrder": !more_styles.is_empty() });
    let Reply { documents, strings } = parse(visit.tab.call("DOMSnapshot.captureSnapshot", params)?)?;
    let document = documents.first().ok_or_else(|| BrowserError::Refused("the page has no document".into()))?;
    Ok(Reader { document, strings: &strings, area }.snapshot())
}

struct Reader<'a> {
    document: &'a Document,
    strings: &'a [String],
    area: Rect,
}

impl Reader<'_> {
    fn string(&self, text: Option<&Text>) -> &str {
        text.and_then(|text| self.strings.get(usize::try_from(*text).ok()?)).map_or("", String::as_str)
    }

    fn bounds(&self, [x, y, width, height]: [f32; 4]) -> Bounds {
        Bounds { x: x - self.area.x as f32, y: y - self.area.y as f32, width, height }
    }

    fn nodes(&self) -> Vec<Node> {
        let table = &self.document.nodes;
        let node = |(at, &parent): (usize, &i64)| {
            let is_element = table.node_type.get(at) == Some(&ELEMENT_NODE);
            let name = self.string(table.node_name.get(at).filter(|_| is_element));
            let pairs = table.attributes.get(at).map_or(&[][..], |all| all.as_chunks::<2>().0);
            Node {
                parent: usize::try_from(parent).ok().filter(|parent| *parent < at),
                // HTML's names come in capitals, and those of SVG as selectors need them.
                tag: if name.contains(char::is_lowercase) { name.into() } else { name.to_lowercase() },
                attributes: pairs
                    .iter()
                    .map(|pair| pair.each_ref().map(|text| self.string(Some(text)).into()).into())
                    .collect(),
                handle: table.backend_node_id.get(at).copied().unwrap_or_default(),
                source: String::new(),
            }
        };
        let mut nodes: Vec<Node> = table.parent_index.iter().enumerate().map(node).collect();
        for (at, url) in table.current_source_url.index.iter().zip(&table.current_source_url.value) {
            if let Some(node) = nodes.get_mut(*at) {
                node.source = self.string(Some(url)).into();
            }
        }
        nodes
    }

    fn snapshot(&self) -> Snapshot {
        let (nodes, boxes) = (self.nodes(), &self.document.layout);
        let selectors = selector::unique(&nodes);
        // A pseudo-element has one box for itself, and then one for its text.
        let mut first_box = vec![None; nodes.len()];
        for (row, node) in boxes.node_index.iter().enumerate().rev().filter(|(_, node)| **node < nodes.len()) {
            first_box[*node] = boxes.bounds.get(row).map(|bounds| (row, *bounds));
        }
        // For each node, the nearest element with a box: itself or an ancestor.
        let mut owners: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
        let (mut elements, mut places) = (Vec::new(), Vec::new());
        for (at, node) in nodes.iter().enumerate() {
            let parent = node.parent.and_then(|parent| owners[parent]);
            let Some((row, bounds)) = first_box[at].filter(|_| !node.tag.is_empty() && node.tag != "::marker") else {
                owners.push(parent);
                continue;
            };
            owners.push(Some(elements.len()));
            places.push((at, boxes.paint_orders.get(row).copied().unwrap_or_default()));
            elements.push(Element {
                parent,
                tag: node.tag.to_lowercase(),
                selector: selectors[at].clone(),
                classes: node.attribute("class").into(),
                bounds: self.bounds(bounds),
                lines: Vec::new(),
                canvas_text: String::new(),
                styles: boxes
                    .styles
                    .get(row)
                    .into_iter()
                    .flatten()
                    .map(|text| self.string(Some(text)).into())
                    .collect(),
                handle: node.handle,
                source: None,
            });
        }
        for (node, line) in self.lines().filter(|(node, _)| nodes.get(*node).is_some_and(|node| node.tag != "::marker"))
        {
            if let Some(owner) = owners[node] {
                elements[owner].lines.push(line);
            }
        }
        Snapshot { layout: Layout { elements, ..Layout::default() }, places, nodes, selectors }
    }

    /// Each piece of text with its node.
    fn lines(&self) -> impl Iterator<Item = (usize, Line)> {
        let (boxes, pieces) = (&self.document.layout, &self.document.text_boxes);
        let mut current: (usize, Vec<u16>) = (usize::MAX, Vec::new());
        let columns = pieces.layout_index.iter().zip(&pieces.bounds).zip(pieces.start.iter().zip(&pieces.length));
        // The browser lists the pieces of a line from the left, whichever way they are read.
        let mut columns: Vec<_> = columns.collect();
        columns.sort_by_key(|&((row, _), (start, _))| (row, start));
        columns.into_iter().enumerate().filter_map(move |(order, ((&row, &bounds), (&start, &length)))| {
            if current.0 != row {
                current = (row, self.string(boxes.text.get(row)).encode_utf16().collect());
            }
            let text = String::from_utf16_lossy(current.1.get(start..start + length)?).replace(['\n', '\t'], " ");
            let line = (!text.trim().is_empty()).then(|| Line {
                bounds: self.bounds(bounds),
                text,
                order,
                words: Vec::new(),
            })?;
            Some((*boxes.node_index.get(row)?, line))
        })
    }
}
