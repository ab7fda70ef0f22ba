//! Records a live page with all that it needs at any width.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::render::{RenderOptions, Source, Studio};
use crate::result::Problem;

/// What a builder may have of a frozen page.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frozen {
    pub fonts: Vec<FrozenFont>,
    pub images: Vec<Asset>,
    /// The text as a reader would copy it.
    pub text: String,
    /// Charged to the reference.
    pub problems: Vec<Problem>,
}

/// A recorded file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asset {
    /// A plain file name that no other asset of the page has.
    pub name: String,
    /// Where it lies, below the frozen page's folder.
    pub path: PathBuf,
}

/// A font file, with the descriptors of its `@font-face` rule. Those that the rule leaves out are empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrozenFont {
    pub asset: Asset,
    pub family: String,
    pub weight: String,
    pub style: String,
    pub unicode_range: String,
}

/// Loads a page at each of `widths`, fetches what its CSS and `srcset` name besides, and writes it all `into` a folder.
pub(crate) fn freeze(
    _studio: &Studio,
    source: &Source,
    _options: &RenderOptions,
    _widths: &[u32],
    _into: &Path,
) -> Result<Frozen> {
    Err(Error::Unavailable(format!("{source}: pages cannot be frozen yet")))
}
