//! Lists the start tags of an HTML file, with their places.

use std::ops::Range;

use html5gum::{DefaultEmitter, Token, Tokenizer};

pub struct StartTag {
    /// In lower case.
    pub name: String,
    /// Its bytes in the file, and the line on which they start, from 1.
    pub span: Range<usize>,
    pub line: u32,
    /// Each name with its value, and the bytes of both.
    pub attributes: Vec<(String, String, Range<usize>)>,
}

impl StartTag {
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(own, ..)| own == name).map_or("", |(_, value, _)| value)
    }
}

pub fn start_tags(markup: &str) -> Vec<StartTag> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let (mut tags, mut counted, mut line) = (Vec::new(), 0, 1);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    for token in Tokenizer::new_with_emitter(markup, emitter).flatten() {
        let Token::StartTag(tag) = token else { continue };
        line += markup.as_bytes()[counted..tag.span.start].iter().filter(|&&byte| byte == b'\n').count() as u32;
        counted = tag.span.start;
        let attributes = tag
            .attributes
            .iter()
            .map(|(name, value)| (text(name), text(value), value.span.start..value.span.end))
            .collect();
        tags.push(StartTag { name: text(&tag.name), span: tag.span.start..tag.span.end, line, attributes });
    }
    tags
}
