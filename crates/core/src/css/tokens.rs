//! CSS as a tree of tokens, each with its place in the text.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};

/// A token, with all that it encloses.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub kind: Kind<'a>,
    /// As written.
    pub text: &'a str,
    /// The byte at which it starts.
    pub start: usize,
    /// From 0.
    pub line: u32,
}

/// Names and units are in lower case.
#[derive(Clone, Debug)]
pub enum Kind<'a> {
    Word(String),
    AtRule(String),
    /// With its unit, which may be `%` or empty.
    Number(f64, String),
    Mark(char),
    /// The value of a quoted string.
    Text(String),
    /// The value of a `url()` without quotes. One with quotes is a call.
    Url(String),
    /// A function. Plain parentheses have the empty name, and square brackets the name `[`.
    Call(String, Vec<Node<'a>>),
    Block(Vec<Node<'a>>),
    Comment,
    Other,
}

/// The size of `em` and `rem` in a media query, and nearly everywhere else.
const EM: f64 = 16.0;

/// Reads any text, recovering from mistakes as a browser does. Comments and white space are dropped.
pub fn parse(css: &str) -> Vec<Node<'_>> {
    read(css, false)
}

/// The same, with a node for each comment.
pub fn parse_with_comments(css: &str) -> Vec<Node<'_>> {
    read(css, true)
}

fn read(css: &str, keeps_comments: bool) -> Vec<Node<'_>> {
    let body = css.trim_start_matches('\u{feff}');
    Reader { offset: css.len() - body.len(), keeps_comments }.nodes(&mut Parser::new(body))
}

struct Reader {
    /// The bytes before the text that is parsed.
    offset: usize,
    keeps_comments: bool,
}

impl Reader {
    fn nodes<'a>(&self, parser: &mut Parser<'a>) -> Vec<Node<'a>> {
        let mut nodes = Vec::new();
        loop {
            let (start, line) = (parser.position(), parser.current_source_location().line);
            let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else { return nodes };
            let kind = match token {
                Token::Ident(word) => Kind::Word(word.to_ascii_lowercase()),
                Token::AtKeyword(name) => Kind::AtRule(name.to_ascii_lowercase()),
                Token::Number { value, .. } => Kind::Number(value.into(), String::new()),
                Token::Percentage { unit_value, .. } => Kind::Number((unit_value * 100.0).into(), "%".into()),
                Token::Dimension { value, unit, .. } => Kind::Number(value.into(), unit.to_ascii_lowercase()),
                Token::Delim(mark) => Kind::Mark(mark),
                Token::Colon => Kind::Mark(':'),
                Token::Semicolon => Kind::Mark(';'),
                Token::Comma => Kind::Mark(','),
                Token::QuotedString(text) => Kind::Text(text.to_string()),
                Token::UnquotedUrl(url) => Kind::Url(url.to_string()),
                Token::Function(name) => Kind::Call(name.to_ascii_lowercase(), self.enclosed(parser)),
                Token::ParenthesisBlock => Kind::Call(String::new(), self.enclosed(parser)),
                Token::SquareBracketBlock => Kind::Call("[".into(), self.enclosed(parser)),
                Token::CurlyBracketBlock => Kind::Block(self.enclosed(parser)),
                Token::Comment(_) if self.keeps_comments => Kind::Comment,
                Token::Comment(_) | Token::WhiteSpace(_) | Token::CDO | Token::CDC => continue,
                _ => Kind::Other,
            };
            nodes.push(Node { kind, text: parser.slice_from(start), start: self.offset + start.byte_index(), line });
        }
    }

    /// Empty past the parser's limit on nesting, which keeps the recursion shallow.
    fn enclosed<'a>(&self, parser: &mut Parser<'a>) -> Vec<Node<'a>> {
        parser.parse_nested_block(|inner| Ok::<_, ParseError<()>>(self.nodes(inner))).unwrap_or_default()
    }
}

/// The bytes from the first node to the last.
pub fn span(nodes: &[Node]) -> Range<usize> {
    nodes.first().zip(nodes.last()).map_or(0..0, |(first, last)| first.start..last.range().end)
}

/// Whether any node passes a test, at any depth.
pub fn any_within(nodes: &[Node], test: &impl Fn(&Node) -> bool) -> bool {
    nodes.iter().any(|node| test(node) || any_within(node.children(), test))
}

/// A text as a CSS string.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::new();
    // Writing to a string cannot fail.
    let _ = cssparser::serialize_string(text, &mut quoted);
    quoted
}

impl Node<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn children(&self) -> &[Self] {
        if let Kind::Call(_, children) | Kind::Block(children) = &self.kind { children } else { &[] }
    }

    /// Whether the strings directly inside it are addresses.
    pub fn takes_urls(&self) -> bool {
        matches!(&self.kind, Kind::Call(name, _) if name == "url" || name.ends_with("image-set"))
    }

    pub fn is_mark(&self, mark: char) -> bool {
        matches!(self.kind, Kind::Mark(own) if own == mark)
    }

    pub fn word(&self) -> Option<&str> {
        if let Kind::Word(word) = &self.kind { Some(word) } else { None }
    }

    /// A length in CSS pixels, or a plain number, to a thousandth. `calc()` is worked out.
    pub fn pixels(&self) -> Option<f64> {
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
