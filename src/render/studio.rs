//! Opens sources, and keeps what is slow to start for as long as it is wanted.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::cache::Cached;
use super::{Extent, Kind, Opened, Part, RenderOptions, Source, folder, screenshot};
use crate::error::Result;
use crate::result::Side;

/// What renderers share. The browser starts when first needed and ends with the last clone, so holding a studio
/// keeps it warm.
#[derive(Clone, Default)]
pub(crate) struct Studio {
    #[cfg(feature = "browser")]
    pub browsers: Arc<super::browser::Browsers>,
    /// A digest of the system's fonts.
    #[cfg(feature = "svg")]
    fonts: Arc<std::sync::OnceLock<String>>,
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
    /// As [`Setting::open`], keeping what is drawn in `folder`. Pictures are read as fast as a cache would be.
    pub(crate) fn open_cached(&self, source: &Source, folder: &Path) -> Result<Box<dyn Opened>> {
        let now = SystemTime::now();
        let opened = self.open(source)?;
        let is_drawn = |part: &Part| !matches!(part.extent, Extent::Pixels { .. });
        let Some(path) = source.path().filter(|_| opened.parts().iter().any(is_drawn)) else { return Ok(opened) };
        let options = RenderOptions { widths: Vec::new(), pages: Vec::new(), ..RenderOptions::clone(&self.options) };
        // Files may come to a folder, or beside a file, that change what it stands for.
        let members = if source.kind()? == Kind::Folder { folder::members(path)? } else { Vec::new() };
        let (place, parts) = (std::path::absolute(path).ok(), opened.parts());
        let settings =
            format!("{source:?} {place:?} {members:?} {parts:?} {options:?} {}", self.tools(opened.as_ref())?);
        Ok(Box::new(Cached::new(opened, folder, settings, now)))
    }

    /// The versions of all that draws a source: fidelis, the fonts and any browser.
    #[cfg_attr(not(feature = "browser"), expect(unused_variables))]
    fn tools(&self, opened: &dyn Opened) -> Result<String> {
        let tools = env!("CARGO_PKG_VERSION").to_owned();
        #[cfg(feature = "svg")]
        let tools = {
            let installed =
                self.studio.fonts.get_or_init(|| crate::files::digest(format!("{:?}", super::fonts::installed())));
            format!("{tools} {installed} {}", super::fonts::signature(&self.options.fonts)?)
        };
        #[cfg(feature = "browser")]
        if opened.needs_browser() || opened.parts().iter().any(|part| part.extent == Extent::Fluid) {
            return Ok(format!("{tools} {}", self.studio.browsers.start(&self.options)?));
        }
        Ok(tools)
    }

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
