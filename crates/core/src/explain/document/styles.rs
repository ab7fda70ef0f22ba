//! The same words in another font, size, weight or colour.

use super::pairing::{Paired, Token};
use super::paragraphs::{Paragraph, quoted};
use super::tally::{CauseId, Tally, about};
use crate::css::hex;
use crate::explain::wording;
use crate::result::{Finding, FindingKind};
use crate::scene::TextStyle;
use crate::score::color::distance;

/// What a word costs as a part of its weight: in letters of the same widths, and at most for any one difference of style.
const OTHER_LETTERS: f64 = 0.015;
const OTHER_STYLE: f64 = 0.3;

/// The ratio of sizes and of widths, less 1, from which text is of another size, or takes other room.
const OTHER_SIZE: f32 = 0.03;
const OTHER_WIDTH: f32 = 0.015;

/// The levels from which text is of another colour.
const OTHER_COLOR: u8 = 8;

/// The difference of style that changes the width of a paragraph's words the most.
#[derive(Clone, Copy)]
pub(super) struct FontCause {
    pub id: CauseId,
    /// Whether it changes it enough to break the lines otherwise.
    pub rewraps: bool,
}

/// Charges a paragraph's words for their styles.
pub(super) fn charge(paired: &Paired, paragraph: &Paragraph, tally: &mut Tally) -> Option<FontCause> {
    let style_of = |token: &Token| token.partner.map(|partner| paired.0[1][partner].word.style.clone());
    let is_same_run = |a: &Token, b: &Token| a.word.style == b.word.style && style_of(a) == style_of(b);
    let mut widest: Option<(f64, FontCause)> = None;
    for run in paired.0[0][paragraph.words.clone()].chunk_by(is_same_run) {
        let Some(actual) = style_of(&run[0]).filter(|_| run.iter().any(|token| token.differs && !token.is_marker()))
        else {
            continue;
        };
        let own_width: f32 = run.iter().map(Token::width).sum();
        let stretch = run.iter().filter_map(|token| Some(paired.0[1][token.partner?].width())).sum::<f32>()
            / own_width.max(1.0)
            - 1.0;
        let weight: f64 = run.iter().map(Token::weight).sum();
        for (kind, group, [expected, actual]) in differences(&run[0].word.style, &actual, stretch) {
            let is_family = group.starts_with("the font");
            let verb = if is_family { "is in" } else { "is" };
            let message = format!("{} {verb} {actual}, expected {expected}", quoted(run));
            let finding =
                Finding { expected: Some(expected), actual: Some(actual), ..about(paired, run, kind, group, message) };
            let id = tally.add_recurring(run[0].sheet, finding, 0.0);
            let cost =
                if is_family { (OTHER_LETTERS + 3.0 * f64::from(stretch.abs())).min(OTHER_STYLE) } else { OTHER_STYLE };
            tally.charge(id, weight * cost);
            let room = weight * f64::from(stretch.abs());
            if kind == FindingKind::Font && widest.is_none_or(|(most, _)| room > most) {
                widest = Some((room, FontCause { id, rewraps: stretch.abs() >= OTHER_WIDTH }));
            }
        }
    }
    widest.map(|(_, cause)| cause)
}

/// Each difference with its group, and with the reference's value and the candidate's. `stretch` is how much wider the
/// candidate's words are, as a part of the reference's.
pub(super) fn differences(own: &TextStyle, other: &TextStyle, stretch: f32) -> Vec<(FindingKind, String, [String; 2])> {
    let (mut found, both) = (Vec::new(), |value: &dyn Fn(&TextStyle) -> String| [own, other].map(value));
    let [family, other_family] = both(&|style| style.font.to_lowercase().replace([' ', '-'], ""));
    let is_other_family = family != other_family && !family.is_empty() && !other_family.is_empty();
    if is_other_family {
        let group = wording::other_font(&own.font, &other.font);
        found.push((FindingKind::Font, group, both(&|style| style.font.clone())));
    }
    let growth = other.size / own.size - 1.0;
    // The size of text on a scaled slide is an estimate, so its width must agree.
    if growth.abs() >= OTHER_SIZE && (is_other_family || growth * stretch > 0.0 && stretch.abs() >= OTHER_WIDTH) {
        let group = format!("text is too {}", if growth > 0.0 { "large" } else { "small" });
        found.push((FindingKind::Font, group, both(&|style| format!("{}px", (style.size * 10.0).round() / 10.0))));
    }
    for (name, flags) in [("bold", [own.is_bold(), other.is_bold()]), ("italic", [own.is_italic, other.is_italic])] {
        if flags[0] != flags[1] && !family.is_empty() && !other_family.is_empty() {
            let group = format!("{name} is {}", if flags[0] { "lost" } else { "added" });
            found.push((
                FindingKind::Font,
                group,
                flags.map(|is_set| if is_set { name.into() } else { format!("not {name}") }),
            ));
        }
    }
    if let Some((color, other_color)) = own.color.zip(other.color).filter(|&(a, b)| distance(a, b) >= OTHER_COLOR) {
        let values = [color, other_color].map(hex);
        let group = match other_color {
            [0, 0, 0] => "text colours are lost".into(),
            _ => format!("text in {} is {}", values[0], values[1]),
        };
        found.push((FindingKind::Color, group, values));
    }
    found
}
