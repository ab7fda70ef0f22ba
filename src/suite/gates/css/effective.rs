//! What is left of a stylesheet at one width.

use fidelis_core::css::tokens::{self, Kind, Node};

use super::media::Widths;

/// A sheet's statements, each with the widths at which it may apply. Sheets with the same statements at a width draw the
/// same there.
pub(crate) struct Statements(Vec<(String, Widths)>);

impl Statements {
    pub(crate) fn of(css: &str) -> Self {
        let (mut statements, nodes, always) = (Self(Vec::new()), tokens::parse(css), Widths::parse(""));
        // Any rule before these makes them invalid, whether it applies or not.
        let must_lead =
            |node: &Node| matches!(&node.kind, Kind::AtRule(name) if name == "import" || name == "namespace");
        if nodes.iter().skip_while(|node| !matches!(node.kind, Kind::Block(_))).any(must_lead) {
            return Self(vec![(css.into(), always)]);
        }
        statements.add(css, &nodes, &always);
        statements
    }

    pub(crate) fn at(&self, width: u32) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(_, widths)| widths.may_hold(width)).map(|(text, _)| text.as_str())
    }

    fn add(&mut self, css: &str, nodes: &[Node], widths: &Widths) {
        let is_block = |node: &Node| matches!(node.kind, Kind::Block(_));
        let has_media = |node: &Node| matches!(&node.kind, Kind::AtRule(name) if name == "media");
        for statement in nodes.split_inclusive(|node| is_block(node) || node.is_mark(';')) {
            match statement {
                [prelude @ .., block]
                    if is_block(block) && tokens::any_within(statement, &has_media) && !block.children().is_empty() =>
                {
                    // An unknown medium is taken to hold, which `not` would turn into a wrong answer.
                    let is_negated = prelude.iter().any(|node| node.word() == Some("not"));
                    let inner = match prelude {
                        [first, queries @ ..] if has_media(first) && !is_negated => widths.and(&Widths::of(queries)),
                        _ => widths.clone(),
                    };
                    self.0.push((format!("{}{{", &css[tokens::span(prelude)]), inner.clone()));
                    self.add(css, block.children(), &inner);
                    self.0.push(("}".into(), inner));
                }
                _ => self.0.push((css[tokens::span(statement)].into(), widths.clone())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_apply_at_a_width_is_left_out() {
        let at = |css: &str, width| String::from_iter(Statements::of(css).at(width));
        for (css, narrow, wide) in [
            (
                "a{top:0} /* note */ @media (width<600px){b{top:1px}}",
                "a{top:0}@media (width<600px){b{top:1px}}",
                "a{top:0}",
            ),
            (
                "@layer x{a{top:0;@media (min-width:50em){top:1px}}}",
                "@layer x{a{top:0;}}",
                "@layer x{a{top:0;@media (min-width:50em){top:1px}}}",
            ),
            (
                "@media (hover),(width<600px){a{}}",
                "@media (hover),(width<600px){a{}}",
                "@media (hover),(width<600px){a{}}",
            ),
            ("@media print{a{}}@import 'b';", "@media print{a{}}@import 'b';", "@media print{a{}}@import 'b';"),
            ("@media not tv{a{}}", "@media not tv{a{}}", "@media not tv{a{}}"),
            ("@container (width<600px){a{}}", "@container (width<600px){a{}}", "@container (width<600px){a{}}"),
        ] {
            assert_eq!([at(css, 400), at(css, 900)], [narrow, wide]);
        }
    }
}
