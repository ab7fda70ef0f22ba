//! Short selectors that each match one element of a document.

use std::collections::HashMap;

/// A node of a document. A parent stands before its children.
#[derive(Default)]
pub struct Node {
    pub parent: Option<usize>,
    /// The tag name, or `::before` and the like for a pseudo-element. Empty for text and other nodes.
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    /// The browser's id for it.
    pub handle: i64,
    /// The URL of the picture that it shows.
    pub source: String,
}

impl Node {
    pub(super) fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }

    fn is_element(&self) -> bool {
        !self.tag.is_empty() && !self.tag.starts_with("::")
    }

    /// The simple selectors that match the node: by id, by each class, and by tag.
    fn names(&self) -> Vec<String> {
        let tag = self.tag.replace(':', "\\:");
        let id = Some(self.attribute("id")).filter(|id| is_plain(id)).map(|id| format!("{tag}#{id}"));
        let mut classes: Vec<&str> = Vec::new();
        for class in self.attribute("class").split_ascii_whitespace().filter(|class| is_plain(class)) {
            if !classes.contains(&class) {
                classes.push(class);
            }
        }
        id.into_iter().chain(classes.into_iter().map(|class| format!("{tag}.{class}"))).chain([tag.clone()]).collect()
    }
}

/// Whether a name can stand in a selector as it is.
fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

/// A selector for each element: a name that no other has, else such a name below the nearest ancestor that has one,
/// else its parent's selector and a step.
pub(super) fn unique(nodes: &[Node]) -> Vec<String> {
    let names: Vec<Vec<String>> =
        nodes.iter().map(|node| if node.is_element() { node.names() } else { Vec::new() }).collect();
    // The nodes that have each name, in document order; and how many children of each node have it.
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut among_siblings: HashMap<(Option<usize>, &str), usize> = HashMap::new();
    let mut positions = vec![0; nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        for name in &names[at] {
            holders.entry(name).or_default().push(at);
            positions[at] = *among_siblings.entry((node.parent, name)).and_modify(|count| *count += 1).or_insert(1);
        }
    }
    // A node's descendants are those that follow it up to its end.
    let mut ends: Vec<usize> = (0..nodes.len()).collect();
    for (at, parent) in nodes.iter().enumerate().rev().filter_map(|(at, node)| Some((at, node.parent?))) {
        ends[parent] = ends[parent].max(ends[at]);
    }
    let count_below = |ancestor: usize, name: &str| {
        let all = &holders[name];
        all.partition_point(|at| *at <= ends[ancestor]) - all.partition_point(|at| *at <= ancestor)
    };

    let mut selectors: Vec<String> = Vec::with_capacity(nodes.len());
    // For each node, the nearest one that has a name to itself: itself or an ancestor.
    let mut anchors: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
    for (at, node) in nodes.iter().enumerate() {
        let above = node.parent.map_or("", |parent| &selectors[parent]);
        let anchor = node.parent.and_then(|parent| anchors[parent]);
        let own = names[at].iter().find(|name| holders[name.as_str()].len() == 1);
        let below_anchor = || {
            let name = names[at].iter().find(|name| anchor.is_some_and(|anchor| count_below(anchor, name) == 1))?;
            Some(format!("{} {name}", selectors[anchor?]))
        };
        let step = || match (
            names[at].iter().find(|name| among_siblings[&(node.parent, name.as_str())] == 1),
            names[at].last(),
        ) {
            (_, None) => format!("{above}{}", node.tag),
            _ if above.is_empty() => ":root".into(),
            (Some(name), _) => format!("{above} > {name}"),
            (None, Some(tag)) => format!("{above} > {tag}:nth-of-type({})", positions[at]),
        };
        let selector = own.cloned().or_else(below_anchor).unwrap_or_else(step);
        selectors.push(selector);
        anchors.push(own.map(|_| at).or(anchor));
    }
    selectors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_element_gets_the_shortest_kind_of_selector_that_is_unique() {
        let table = [
            (None, "body", "", "", "body"),
            (Some(0), "div", "plans", "", "div#plans"),
            (Some(1), "div", "", "card", "div#plans > div:nth-of-type(1)"),
            (Some(2), "h3", "", "", "div#plans > div:nth-of-type(1) > h3"),
            (Some(1), "div", "", "card md:wide", "div#plans > div:nth-of-type(2)"),
            (Some(4), "h3", "twice", "", "div#plans h3#twice"),
            (Some(4), "p", "", "note note", "div#plans p.note"),
            (Some(6), "::before", "", "", "div#plans p.note::before"),
            (Some(0), "p", "1st", "note lead", "p.lead"),
            (Some(0), "h3", "twice", "", "body > h3#twice"),
        ];
        let nodes = table.map(|(parent, tag, id, class, _)| Node {
            parent,
            tag: tag.into(),
            attributes: vec![("id".into(), id.into()), ("class".into(), class.into())],
            ..Node::default()
        });
        assert_eq!(unique(&nodes), table.map(|row| row.4));
    }
}
