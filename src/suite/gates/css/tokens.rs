//! CSS as a tree of the few kinds of token that the gate tells apart.

use cssparser::{ParseError, Parser, Token};

/// A token, with all that it encloses.
#[derive(Debug)]
pub(super) struct Node<'a> {
    pub kind: Kind<'a>,
    /// As written.
    pub text: &'a str,
    /// From 0.
    pub line: u32,
}

/// Names and units are in lower case.
#[derive(Debug)]
pub(super) enum Kind<'a> {
    Word(String),
    AtRule(String),
    /// With its unit, which may be empty.
    Number(f64, String),
    Mark(char),
    /// A function, or plain parentheses under the empty name.
    Call(String, Vec<Node<'a>>),
    Block(Vec<Node<'a>>),
    Other,
}

/// The size of `em` and `rem` in a media query, and nearly everywhere else.
const EM: f64 = 16.0;

/// Reads any text, recovering from mistakes as a browser does. Comments and white space are dropped.
pub(super) fn parse(css: &str) -> Vec<Node<'_>> {
    nodes(&mut Parser::new(css.trim_start_matches('\u{feff}')))
}

fn nodes<'a>(parser: &mut Parser<'a>) -> Vec<Node<'a>> {
    let mut nodes = Vec::new();
    loop {
        parser.skip_whitespace();
        let (start, line) = (parser.position(), parser.current_source_location().line);
        let Ok(token) = parser.next().cloned() else { return nodes };
        let kind = match token {
            Token::Ident(word) => Kind::Word(word.to_ascii_lowercase()),
            Token::AtKeyword(name) => Kind::AtRule(name.to_ascii_lowercase()),
            Token::Number { value, .. } => Kind::Number(value.into(), String::new()),
            Token::Dimension { value, unit, .. } => Kind::Number(value.into(), unit.to_ascii_lowercase()),
            Token::Delim(mark) => Kind::Mark(mark),
            Token::Colon => Kind::Mark(':'),
            Token::Semicolon => Kind::Mark(';'),
            Token::Comma => Kind::Mark(','),
            Token::Function(name) => Kind::Call(name.to_ascii_lowercase(), enclosed(parser)),
            Token::ParenthesisBlock => Kind::Call(String::new(), enclosed(parser)),
            Token::SquareBracketBlock => Kind::Call("[".into(), enclosed(parser)),
            Token::CurlyBracketBlock => Kind::Block(enclosed(parser)),
            Token::CDO | Token::CDC => continue,
            _ => Kind::Other,
        };
        nodes.push(Node { kind, text: parser.slice_from(start), line });
    }
}

/// Empty past the parser's limit on nesting, which keeps the recursion shallow.
fn enclosed<'a>(parser: &mut Parser<'a>) -> Vec<Node<'a>> {
    parser.parse_nested_block(|inner| Ok::<_, ParseError<()>>(nodes(inner))).unwrap_or_default()
}

impl Node<'_> {
    pub(super) fn is_mark(&self, mark: char) -> bool {
        matches!(self.kind, Kind::Mark(own) if own == mark)
    }

    pub(super) fn word(&self) -> Option<&str> {
        if let Kind::Word(word) = &self.kind { Some(word) } else { None }
    }

    /// A length in CSS pixels, or a plain number, to a thousandth. `calc()` is worked out.
    pub(super) fn pixels(&self) -> Option<f64> {
        let exact = match &self.kind {
            Kind::Number(value, unit) => value * pixels_in(unit)?,
            Kind::Call(name, terms) if name == "calc" || name.is_empty() => calculate(terms)?,
            _ => return None,
        };
        Some((exact * 1000.0).round() / 1000.0)
    }
}

fn pixels_in(unit: &str) -> Option<f64> {
    Some(match unit {
        "" | "px" => 1.0,
        "em" | "rem" | "pc" => EM,
        "pt" => 96.0 / 72.0,
        "in" => 96.0,
        "cm" => 96.0 / 2.54,
        "mm" => 96.0 / 25.4,
        _ => return None,
    })
}

fn calculate(terms: &[Node]) -> Option<f64> {
    let (first, rest) = terms.split_first()?;
    let (mut sum, mut product) = (0.0, first.pixels()?);
    for step in rest.chunks(2) {
        let operand = step.get(1)?.pixels()?;
        (sum, product) = match step[0].kind {
            Kind::Mark('+') => (sum + product, operand),
            Kind::Mark('-') => (sum + product, -operand),
            Kind::Mark('*') => (sum, product * operand),
            Kind::Mark('/') => (sum, product / operand),
            _ => return None,
        };
    }
    Some(sum + product)
}
