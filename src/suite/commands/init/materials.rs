//! Writes the materials that a builder rebuilds a web page from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::Path;

use fidelis_browser::Frozen;
use fidelis_core::css::tokens::quoted;
use fidelis_core::error::Result;
use fidelis_core::result::Problem;
use fidelis_core::result::measurements::{Block, BlockKind};
use fidelis_core::specification;
use fidelis_core::text::count;
use fidelis_engine::compare::Inspected;
use fidelis_system::files;

/// The most pictures and icons that are cut out of a view.
const MAX_CUT_OUTS: usize = 200;

/// Writes a page's text, images and fonts, and nothing of its markup or CSS.
pub(super) fn write(frozen: &Frozen, folder: &Path) -> Result<()> {
    files::write(&folder.join("text.txt"), format!("{}\n", frozen.text.trim()))?;
    frozen.images.iter().try_for_each(|image| files::write(&folder.join("images").join(&image.name), &image.bytes))?;
    let mut faces = String::new();
    for font in &frozen.fonts {
        files::write(&folder.join("fonts").join(&font.asset.name), &font.asset.bytes)?;
        let (family, url) = (quoted(&font.family), quoted(&format!("fonts/{}", font.asset.name)));
        let descriptors =
            [("font-weight", &font.weight), ("font-style", &font.style), ("unicode-range", &font.unicode_range)];
        let descriptors =
            descriptors.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!(" {name}: {value};"));
        let _ = writeln!(
            faces,
            "@font-face {{ font-family: {family}; src: url({url});{} }}",
            descriptors.collect::<String>()
        );
    }
    if faces.is_empty() { Ok(()) } else { files::write(&folder.join("fonts.css"), faces) }
}

/// Writes what was read in some views, the widest last: each one's specification and cut-outs, and the styles of all. Without
/// a `text.txt` it writes the widest one's words there. Gives the warning if they could not be read.
pub(super) fn write_scenes(mut views: Vec<Inspected>, folder: &Path) -> Result<Option<Problem>> {
    let mut names = HashMap::new();
    for view in views.iter_mut().rev() {
        let width = view.measurements.size.width;
        let (picture, scale) =
            view.original.as_ref().map_or((&view.picture, 1.0), |(picture, scale)| (picture, *scale));
        // The reference's markup is not the builder's to see.
        view.measurements.blocks.iter_mut().for_each(|block| block.selector = None);
        let drawings = view
            .measurements
            .blocks
            .iter_mut()
            .filter(|block| matches!(block.kind, BlockKind::Picture | BlockKind::Shape));
        for block in drawings.take(MAX_CUT_OUTS) {
            let (rect, noun) =
                (block.rect.scaled(scale), if block.kind == BlockKind::Picture { "picture" } else { "icon" });
            let cut_out = picture.crop(rect.x, rect.y, rect.width, rect.height);
            let name = names
                .entry(cut_out.digest())
                .or_insert_with(|| format!("images/{noun}-{width}-{}-{}.png", block.rect.x, block.rect.y));
            files::write(&folder.join(&name), cut_out.png())?;
            block.file = Some(name.clone());
        }
        files::write(
            &folder.join(format!("scene-{width}.txt")),
            specification::lines(&view.measurements, true).join("\n") + "\n",
        )?;
    }
    let Some(widest) = views.last() else { return Ok(None) };
    let texts = Vec::from_iter(widest.measurements.blocks.iter().filter_map(|block| block.text.as_deref()));
    if !folder.join("text.txt").exists() && !texts.is_empty() {
        files::write(&folder.join("text.txt"), texts.join("\n") + "\n")?;
    }
    files::write(&folder.join("styles.txt"), styles(&views))?;
    Ok(views.into_iter().find_map(|view| view.problem))
}

/// The type scale and the palette, the commonest first.
fn styles(views: &[Inspected]) -> String {
    let tally = |heading: &str, noun: &str, of: &dyn Fn(&Block) -> Option<String>| {
        let mut counts = BTreeMap::<String, usize>::new();
        views
            .iter()
            .flat_map(|view| &view.measurements.blocks)
            .filter_map(of)
            .for_each(|value| *counts.entry(value).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, times)| Reverse(*times));
        let lines: String =
            counts.into_iter().map(|(value, times)| format!("  {value} ({})\n", count(times, noun))).collect();
        if lines.is_empty() { lines } else { format!("{heading}\n{lines}") }
    };
    let of_kind =
        |kind| move |block: &Block| (block.kind == kind).then(|| block.gradient.clone().unwrap_or(block.color.clone()));
    let background =
        views.last().map(|view| view.measurements.gradient.as_ref().unwrap_or(&view.measurements.background));
    [
        format!("Background\n  {}\n", background.cloned().unwrap_or_default()),
        tally("Type scale", "text", &specification::text_style),
        tally("Fills", "time", &of_kind(BlockKind::Box)),
        tally("Borders", "time", &|block| block.border.clone()),
        tally("Lines", "time", &of_kind(BlockKind::Line)),
        tally("Shadows", "time", &|block| block.shadow.clone()),
    ]
    .concat()
}
