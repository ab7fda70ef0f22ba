//! Finds the line of a page's source on which each element was written.

use std::collections::HashMap;

use fidelis_core::layout::SourceTag;
use fidelis_source::markup::start_tags;

use super::selector::Node;

/// A tag for each node, where the source has as many tags of its name, id and classes as the document has nodes.
pub(super) fn source_tags(markup: &str, nodes: &[Node]) -> Vec<Option<SourceTag>> {
    let tags = start_tags(markup);
    let mut alike: HashMap<[String; 3], (Vec<SourceTag>, Vec<usize>)> = HashMap::new();
    let key = |name: &str, id: &str, classes: &str| [name.to_lowercase(), id.into(), classes.into()];
    for (index, tag) in tags.iter().enumerate() {
        alike
            .entry(key(&tag.name, tag.attribute("id"), tag.attribute("class")))
            .or_default()
            .0
            .push(SourceTag { index, line: tag.line });
    }
    for (index, node) in nodes.iter().enumerate() {
        alike.entry(key(&node.tag, node.attribute("id"), node.attribute("class"))).or_default().1.push(index);
    }
    let mut lines = vec![None; nodes.len()];
    for (written, found) in alike.into_values().filter(|(written, found)| written.len() == found.len()) {
        found.into_iter().zip(written).for_each(|(node, line)| lines[node] = Some(line));
    }
    lines
}
