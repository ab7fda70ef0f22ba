//! A page's declarations and width queries, from its stylesheets, attributes and scripts.

use std::collections::{BTreeSet, HashSet};

use fidelis_browser::PageAudit;
use fidelis_core::css::tokens::{self, Node};
use fidelis_core::css::{self, Statement};

use super::location::Location;
use super::media::Widths;

/// How scripts commonly ask for the window's width.
const WINDOW_WIDTHS: [&str; 5] =
    ["innerWidth", "outerWidth", "documentElement.clientWidth", "body.clientWidth", "(window).width()"];

/// All the CSS of a page that can apply on a screen.
#[derive(Default)]
pub(super) struct Styles<'a> {
    pub queries: Vec<Query<'a>>,
    pub declarations: Vec<Declaration<'a>>,
}

/// A condition on the width, joined with those around it.
pub(super) struct Query<'a> {
    pub widths: Widths,
    pub location: Location<'a>,
}

/// One property with its value.
pub(super) struct Declaration<'a> {
    /// Identifies the rule. It is not shown, because its white space is lost.
    pub selector: String,
    pub property: String,
    pub value: Vec<Node<'a>>,
    /// An index into [`Styles::queries`].
    pub query: Option<usize>,
    pub location: Location<'a>,
}

/// What surrounds a statement.
#[derive(Clone, Copy)]
struct Scope<'a, 's> {
    /// The top of the stylesheet.
    top: Location<'a>,
    selector: &'s str,
    query: Option<usize>,
}

impl<'a> Styles<'a> {
    /// Reads several audits of one page. A stylesheet that they share is read once.
    pub(super) fn of(page_audits: &'a [PageAudit]) -> Self {
        let mut styles = Self::default();
        let mut seen = HashSet::new();
        for page_audit in page_audits {
            for sheet in &page_audit.stylesheets {
                let top = Location { file: &sheet.file, line: sheet.first_line };
                if seen.insert((top.file, top.line, &sheet.text, &sheet.media)) {
                    let (scope, widths) = (Scope { top, selector: "", query: None }, Widths::parse(&sheet.media));
                    let location =
                        if sheet.media.is_empty() { top } else { Location::of_text(page_audit, &[&sheet.media]) };
                    styles.read_under(&widths, location, &tokens::parse(&sheet.text), scope);
                }
            }
            for style in &page_audit.style_attributes {
                let top = Location { file: &style.file, line: style.line };
                if seen.insert((top.file, top.line, &style.text, &style.selector)) {
                    styles.read(&tokens::parse(&style.text), Scope { top, selector: &style.selector, query: None });
                }
            }
            styles.read_scripts(page_audit);
        }
        styles
    }

    /// The first width of each range but the lowest, in ascending order.
    pub(super) fn breakpoints(&self) -> Vec<u32> {
        let all: BTreeSet<_> = self.queries.iter().flat_map(|query| query.widths.breakpoints()).collect();
        all.into_iter().collect()
    }

    fn read_scripts(&mut self, page_audit: &'a PageAudit) {
        for query in page_audit.script_queries.iter().chain(&page_audit.source_queries) {
            self.queries
                .push(Query { widths: Widths::parse(query), location: Location::of_text(page_audit, &[query]) });
        }
        let scripts = page_audit.scripts.iter().map(|script| (&script.text, &script.file));
        for (text, file) in scripts.chain([(&page_audit.markup, &page_audit.file)]) {
            for (at, name) in WINDOW_WIDTHS.iter().flat_map(|name| text.match_indices(name)) {
                if let Some(widths) = width_test(&text[at + name.len()..]) {
                    self.queries.push(Query { widths, location: Location { file, line: 1 }.after(&text[..at]) });
                }
            }
        }
    }

    fn read(&mut self, nodes: &[Node<'a>], scope: Scope<'a, '_>) {
        for statement in css::statements(nodes) {
            match statement {
                Statement::Declaration(own) => self.declarations.push(Declaration {
                    selector: scope.selector.into(),
                    property: own.name.into(),
                    value: own.value.into(),
                    query: scope.query,
                    location: scope.location(own.line),
                }),
                Statement::Rule { selector, block } => {
                    let own: String = selector.iter().map(|node| node.text).collect();
                    self.read(block.children(), Scope { selector: &format!("{}{own}", scope.selector), ..scope });
                }
                Statement::AtRule { name, keyword, prelude, block } => {
                    let (location, body) = (scope.location(keyword.line), block.map_or(&[][..], Node::children));
                    match name {
                        "import" => self
                            .queries
                            .push(Query { widths: Widths::of(prelude.get(1..).unwrap_or_default()), location }),
                        "media" | "container" => self.read_under(&Widths::of(prelude), location, body, scope),
                        "layer" | "supports" | "scope" => self.read(body, scope),
                        // Keyframes, font faces and the like do not style the page at rest.
                        _ => {}
                    }
                }
            }
        }
    }

    fn read_under(&mut self, widths: &Widths, location: Location<'a>, body: &[Node<'a>], scope: Scope<'a, '_>) {
        let widths = scope.query.map_or_else(|| widths.clone(), |outer| self.queries[outer].widths.and(widths));
        if !widths.is_never() && !body.is_empty() {
            self.queries.push(Query { widths, location });
            self.read(body, Scope { query: Some(self.queries.len() - 1), ..scope });
        }
    }
}

impl<'a> Scope<'a, '_> {
    fn location(&self, line: u32) -> Location<'a> {
        Location { line: self.top.line + line, ..self.top }
    }
}

/// The widths at which a page's CSS or scripts switch, in ascending order. Each is the first width of a new range.
pub(crate) fn breakpoints(page_audit: &PageAudit) -> Vec<u32> {
    Styles::of(std::slice::from_ref(page_audit)).breakpoints()
}

/// The comparison with a screen's width that `script` starts with, such as ` <= 768`.
fn width_test(script: &str) -> Option<Widths> {
    let script = script.trim_start();
    let operator = ["===", "==", "<=", ">=", "<", ">"].into_iter().find(|operator| script.starts_with(operator))?;
    let digits = script[operator.len()..].trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
    let operator = if operator.starts_with('=') { "=" } else { operator };
    matches!(digits.len(), 3 | 4).then(|| Widths::parse(&format!("(width {operator} {digits}px)")))
}
