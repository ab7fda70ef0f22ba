//! Words and numbers as every report writes them.

use std::fmt::{Display, Write};

/// Untrusted text as one line that is safe in a terminal and in XML. Unsafe characters are written as `\u{..}`.
pub fn plain(text: impl Display) -> String {
    let mut out = String::new();
    for c in text.to_string().chars() {
        match c {
            '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => out.push(' '),
            _ if needs_escape(c) => {
                let _ = write!(out, "{}", c.escape_unicode());
            }
            _ => out.push(c),
        }
    }
    out
}

/// Controls, marks that change the direction of text, the two other characters that XML forbids, and the private
/// characters of icon fonts, which any other font draws as boxes.
fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// [`plain`], line by line.
pub fn plain_lines(text: impl Display) -> String {
    text.to_string().lines().map(plain).collect::<Vec<_>>().join("\n")
}

/// A score with its percent sign. Only a true 0 prints as 0.
pub fn percent(score: f64) -> String {
    match score {
        0.0 => "0%".into(),
        ..0.01 => "<0.01%".into(),
        _ => format!("{score:.2}%"),
    }
}

/// `1 view`, `2 views`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The start of a text that is quoted.
pub fn shorten(text: &str) -> String {
    const MAX_CHARACTERS: usize = 40;
    shorten_to(text, MAX_CHARACTERS)
}

pub fn shorten_to(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((cut, _)) => format!("{}...", text[..cut].trim_end()),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_stay_text() {
        assert_eq!(plain("a\x1b[2J\nb\u{9b}\u{202e}é"), "a\\u{1b}[2J b\\u{9b}\\u{202e}é");
        assert_eq!(plain("\u{f007} Account"), "\\u{f007} Account");
    }

    #[test]
    fn a_real_difference_never_prints_as_zero() {
        assert_eq!([0.0, 0.000_01, 0.01, 3.414].map(percent), ["0%", "<0.01%", "0.01%", "3.41%"]);
    }
}
