//! Measurements as text, a line a block.

use fidelis_core::result::measurements::{Block, Measurements};
use fidelis_core::text::count;

/// The most blocks that are listed unless all are asked for.
const MAX_BLOCKS: usize = 40;

pub(crate) fn lines(measurements: &Measurements, all: bool) -> Vec<String> {
    let Measurements { size, background, blocks, .. } = measurements;
    let most = if all { usize::MAX } else { MAX_BLOCKS };
    let mut lines = vec![format!("View {size}, background {background}. Boxes are x,y,width,height in CSS pixels.")];
    lines.extend(blocks.iter().take(most).map(line));
    if let Some(next) = blocks.get(most) {
        lines.push(format!(
            "... and {} from y={} down; choose a region to see them",
            count(blocks.len() - most, "more block"),
            next.rect.y
        ));
    }
    lines
}

fn line(block: &Block) -> String {
    let mut facts = vec![block.color.clone()];
    facts.extend(block.border.as_ref().map(|border| format!("border {border}")));
    facts.extend(block.font_size.map(|size| format!("font about {size}px")));
    facts.extend(
        block.lines.zip(block.line_height).map(|(lines, height)| format!("{lines} lines, line-height {height}px")),
    );
    let (kind, rect) = (format!("{:?}", block.kind).to_lowercase(), block.rect.to_string());
    format!("{kind:<5} {rect:<18} {}; gap {} above, {} left", facts.join(", "), block.gap_above, block.gap_left)
}
