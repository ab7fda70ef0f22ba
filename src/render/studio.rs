//! Opens sources, and keeps what is slow to start for as long as it is wanted.

use std::path::Path;
use std::sync::Arc;

use super::{Kind, Opened, RenderOptions, Source, folder, screenshot};
use crate::error::Result;
use crate::result::Side;

/// What renderers share. The browser starts when first needed and ends with the last clone, so holding a studio
/// keeps it warm.
#[derive(Clone, Default)]
pub(crate) struct Studio {
    #[cfg(feature = "browser")]
    pub browsers: Arc<super::browser::Browsers>,
}

/// All that a kind of source needs in order to open one.
#[derive(Clone)]
pub(crate) struct Setting {
    /// The side that its problems are charged to.
    pub side: Side,
    /// The other side of the pair, which must never stand in for this one.
    pub other: Option<Source>,
    pub options: Arc<RenderOptions>,
    pub studio: Studio,
}

impl Studio {
    /// Opens `source` as one side of a pair.
    pub(crate) fn open(&self, source: &Source, side: Side, options: &RenderOptions) -> Result<Box<dyn Opened>> {
        self.setting(side, options).open(source)
    }

    pub(crate) fn setting(&self, side: Side, options: &RenderOptions) -> Setting {
        Setting { side, other: None, options: Arc::new(options.clone()), studio: self.clone() }
    }

    /// The name and version of the browser, if one was started for these options.
    pub(crate) fn browser_version(&self, _options: &RenderOptions) -> Option<String> {
        #[cfg(feature = "browser")]
        return self.browsers.version(_options);
        #[cfg(not(feature = "browser"))]
        None
    }
}

impl Setting {
    /// Opens a source of any kind.
    pub(crate) fn open(&self, source: &Source) -> Result<Box<dyn Opened>> {
        let path = source.path().unwrap_or(Path::new(""));
        match source.kind()? {
            Kind::Image => screenshot::open(path),
            Kind::Folder => folder::open(path, self),
            #[cfg(feature = "browser")]
            Kind::Page => super::browser::open(source, self),
            #[cfg(feature = "svg")]
            Kind::Svg => super::svg::open(source, self),
            #[cfg(feature = "pdf")]
            kind @ (Kind::Pdf | Kind::Office) => super::document::open(source, kind, self),
            #[cfg(feature = "remote")]
            kind @ (Kind::Figma | Kind::Slides) => super::remote::open(source, kind, self),
            #[cfg(not(all(feature = "browser", feature = "remote")))]
            kind => Err(crate::Error::Unavailable(format!(
                "{source} needs a build of fidelis with the cargo feature `{}`",
                match kind {
                    Kind::Page => "browser",
                    Kind::Svg => "svg",
                    Kind::Pdf | Kind::Office => "pdf",
                    _ => "remote",
                }
            ))),
        }
    }
}
