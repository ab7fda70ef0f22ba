//! Writes the materials that a builder rebuilds a web page from.

use std::fmt::Write;
use std::path::Path;

use fidelis_browser::Frozen;
use fidelis_core::css::tokens::quoted;
use fidelis_core::error::Result;
use fidelis_system::files;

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
