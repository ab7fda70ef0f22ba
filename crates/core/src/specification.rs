//! A scene as text: a line a block, with each style of text spelled out once.

use crate::result::measurements::{Block, BlockKind, Measurements};
use crate::text::{count, plain};

/// The most blocks that are listed unless all are asked for.
const MAX_BLOCKS: usize = 150;

pub fn lines(measurements: &Measurements, all: bool) -> Vec<String> {
    let Measurements { size, background, gradient, blocks, candidate, .. } = measurements;
    let shown = &blocks[..if all { blocks.len() } else { blocks.len().min(MAX_BLOCKS) }];
    let background = gradient.as_ref().unwrap_or(background);
    let mut lines = vec![format!(
        "View {size}, background {background}. Boxes are x,y,width,height in CSS pixels; a text's is around its letters."
    )];
    let mut styles = Vec::new();
    let mut rows = Vec::new();
    for block in shown {
        rows.push(line(block, &mut styles));
        let Some(candidate) = candidate else { continue };
        let partner = block.partner.map(|partner| &candidate.blocks[partner]);
        rows.push(
            partner.map_or("  has nothing in the candidate".into(), |partner| {
                format!("  is {}", line(partner, &mut styles))
            }),
        );
    }
    let extra = candidate.iter().flat_map(|candidate| &candidate.blocks).filter(|block| block.partner.is_none());
    let extra = extra.take(if all { usize::MAX } else { MAX_BLOCKS });
    rows.extend(extra.map(|block| format!("only in the candidate: {}", line(block, &mut styles))));
    lines.extend(styles.iter().zip(1..).map(|(style, number)| format!("T{number} is {style}")));
    lines.extend(rows);
    if let Some(next) = blocks.get(shown.len()) {
        let left = count(blocks.len() - shown.len(), "more block");
        lines.push(format!("... and {left} from y={} down; choose a --region to see them, or pass --all", next.rect.y));
    }
    lines.iter().map(plain).collect()
}

/// A text's type and colour, such as `14px 700 #1f2937 Liberation Sans`.
pub fn text_style(block: &Block) -> Option<String> {
    let about = if block.estimated { "about " } else { "" };
    let mut style = format!("{about}{}px weight {} {}", block.font_size?, block.font_weight?, block.color);
    if block.italic {
        style += " italic";
    }
    if let Some(family) = &block.font_family {
        style += &format!(", {} {family}", if block.estimated { "not installed, nearest" } else { "in" });
    }
    if let Some(spacing) = block.letter_spacing.filter(|spacing| *spacing != 0.0) {
        style += &format!(", letter-spacing {spacing}px");
    }
    Some(style)
}

/// `styles` gathers those of the texts.
fn line(block: &Block, styles: &mut Vec<String>) -> String {
    let mut facts = Vec::new();
    if let Some(style) = text_style(block) {
        let number = styles.iter().position(|known| *known == style).unwrap_or(styles.len());
        styles.extend((number == styles.len()).then_some(style));
        facts.push(format!("T{} \"{}\"", number + 1, block.text.as_deref().unwrap_or_default()));
    } else if block.kind != BlockKind::Picture {
        facts.push(block.gradient.as_ref().unwrap_or(&block.color).clone());
    }
    facts.extend(block.file.clone());
    facts.extend(block.border.as_ref().map(|border| format!("border {border}")));
    facts.extend(block.radius.map(|radius| format!("radius {radius}px")));
    facts.extend(block.shadow.as_ref().map(|shadow| format!("shadow {shadow}")));
    facts.extend(
        block.lines.zip(block.line_height).map(|(lines, height)| format!("{lines} lines, line-height {height}px")),
    );
    let (kind, rect) = (format!("{:?}", block.kind).to_lowercase(), block.rect.to_string());
    let selector = block.selector.as_ref().map(|selector| format!("; {selector}")).unwrap_or_default();
    format!(
        "{kind:<5} {rect:<18} {}; gap {} above, {} left{selector}",
        facts.join(", "),
        block.gap_above,
        block.gap_left
    )
}
