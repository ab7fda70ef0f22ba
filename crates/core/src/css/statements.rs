//! The rules and declarations in a stylesheet, a block or a `style` attribute. They may be mixed, since rules nest.

use std::ops::Range;

use super::tokens::{Kind, Node, span};

pub enum Statement<'n, 'a> {
    Declaration(Declaration<'n, 'a>),
    /// A selector and its block.
    Rule {
        selector: &'n [Node<'a>],
        block: &'n Node<'a>,
    },
    /// `keyword` is the node of the name.
    AtRule {
        name: &'n str,
        keyword: &'n Node<'a>,
        prelude: &'n [Node<'a>],
        block: Option<&'n Node<'a>>,
    },
}

pub struct Declaration<'n, 'a> {
    /// In lower case, unless it is a custom property.
    pub name: &'n str,
    /// Without `!important`.
    pub value: &'n [Node<'a>],
    pub is_important: bool,
    /// Its bytes, without the semicolon.
    pub range: Range<usize>,
    pub line: u32,
}

/// What is not valid is skipped, as a browser skips it.
pub fn statements<'n, 'a>(nodes: &'n [Node<'a>]) -> impl Iterator<Item = Statement<'n, 'a>> {
    nodes.split_inclusive(|node| node.is_mark(';') || matches!(node.kind, Kind::Block(_))).filter_map(|nodes| {
        let (last, before) = nodes.split_last()?;
        let block = matches!(last.kind, Kind::Block(_)).then_some(last);
        let head = if block.is_some() || last.is_mark(';') { before } else { nodes };
        let (first, rest) = head.split_first()?;
        match (&first.kind, block) {
            (Kind::AtRule(name), _) => Some(Statement::AtRule { name, keyword: first, prelude: rest, block }),
            (_, Some(block)) => Some(Statement::Rule { selector: head, block }),
            (Kind::Word(name), None) if rest.first()?.is_mark(':') => {
                let (value, is_important) = match &rest[1..] {
                    [value @ .., mark, word] if mark.is_mark('!') && word.word() == Some("important") => (value, true),
                    value => (value, false),
                };
                let name = if name.starts_with("--") { first.text } else { name };
                Some(Statement::Declaration(Declaration {
                    name,
                    value,
                    is_important,
                    range: span(head),
                    line: first.line,
                }))
            }
            _ => None,
        }
    })
}

/// The declarations of a block, without those of the rules that are nested in it.
pub fn declarations<'n, 'a>(nodes: &'n [Node<'a>]) -> impl Iterator<Item = Declaration<'n, 'a>> {
    statements(nodes).filter_map(|statement| if let Statement::Declaration(own) = statement { Some(own) } else { None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::css::tokens::parse;

    #[test]
    fn a_declaration_knows_its_bytes_among_nested_rules_and_mistakes() {
        let css = "\u{feff}COLOR : red /* é */ !IMPORTANT; 4px; a:hover{top:0} @media print{} --Gap:calc(1px + 2px)";
        let nodes = parse(css);
        let found: Vec<_> =
            declarations(&nodes).map(|own| (own.name, &css[span(own.value)], own.is_important)).collect();
        assert_eq!(found, [("color", "red", true), ("--Gap", "calc(1px + 2px)", false)]);
        assert_eq!(statements(&nodes).count(), 4);
    }
}
