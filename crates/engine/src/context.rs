//! Opens sources of every kind, and holds the resources that are slow to start.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::Side;
use fidelis_source::cache::Cached;
use fidelis_source::root::Root;
use fidelis_source::{
    Extent, Kind, OpenedSource, Opener, Part, RenderOptions, Renderer, Source, SourceSettings, folder, fonts,
    screenshot,
};
use fidelis_system::files;

use crate::pages::Pages;

/// What renderers share. The browser starts when first needed and ends with the last clone, so holding a context
/// keeps the browser warm.
#[derive(Clone, Default)]
pub struct RenderContext {
    pub pages: Pages,
    /// A digest of the system's fonts.
    fonts: Arc<OnceLock<String>>,
}

impl RenderContext {
    /// Opens `source` as one side of a pair.
    pub fn open(&self, source: &Source, side: Side, options: &RenderOptions) -> Result<Box<dyn OpenedSource>> {
        self.setting(side, options).open(source)
    }

    pub fn setting(&self, side: Side, options: &RenderOptions) -> SourceSettings {
        SourceSettings { side, other: None, options: Arc::new(options.clone()), opener: Arc::new(self.clone()) }
    }

    /// Opens a source whose renders are cached in `folder`. Pictures are not cached: reading them is as fast.
    pub fn open_cached(
        &self,
        setting: &SourceSettings,
        source: &Source,
        folder: &Path,
    ) -> Result<Box<dyn OpenedSource>> {
        let now = SystemTime::now();
        let opened = setting.open(source)?;
        let is_drawn = |part: &Part| !matches!(part.extent, Extent::Pixels { .. });
        let Some(path) = source.path().filter(|_| opened.parts().iter().any(is_drawn)) else { return Ok(opened) };
        let options = RenderOptions { widths: Vec::new(), pages: Vec::new(), ..RenderOptions::clone(&setting.options) };
        // A new file in a folder, or an export beside a document, changes what the source stands for.
        let members = if source.kind()? == Kind::Folder { folder::members(path)? } else { Vec::new() };
        // The problems name the export that is drawn in a document's place, if one is.
        let (place, parts) = (std::path::absolute(path).ok(), (opened.parts(), opened.problems()));
        let tools = self.tool_versions(opened.as_ref(), &options)?;
        let key = format!("{source:?} {place:?} {members:?} {parts:?} {options:?} {tools}");
        Ok(Box::new(Cached::new(opened, folder, key, now)))
    }

    /// The versions of everything that draws a source: fidelis, the fonts and any browser.
    fn tool_versions(&self, opened: &dyn OpenedSource, options: &RenderOptions) -> Result<String> {
        let installed = self.fonts.get_or_init(|| files::digest(format!("{:?}", fonts::installed())));
        let needs_browser = opened.needs_browser() || opened.parts().iter().any(|part| part.extent == Extent::Fluid);
        let browser = if needs_browser { self.pages.start(options)? } else { String::new() };
        Ok(format!("{} {installed} {} {browser}", env!("CARGO_PKG_VERSION"), fonts::signature(&options.fonts)?))
    }
}

#[cfg(feature = "browser")]
impl RenderContext {
    /// Lists what a page is made of at each of `widths`, which should rise.
    pub fn audit(
        &self,
        source: &Source,
        options: &RenderOptions,
        widths: &[u32],
    ) -> Result<Vec<fidelis_browser::PageAudit>> {
        fidelis_browser::audit(source, &self.pages.settings(&self.setting(Side::Candidate, options)), widths)
    }

    /// Records a page at the options' widths, both as documents and as screenshots.
    pub fn draft(&self, source: &Source, options: &RenderOptions) -> Result<fidelis_browser::Draft> {
        fidelis_browser::draft(source, &self.pages.settings(&self.setting(Side::Reference, options)))
    }

    /// The HTTP status and the body at a URL. The browser asks, so the options' cookies and headers apply.
    pub fn download(&self, url: &Source, options: &RenderOptions) -> Result<(u16, Vec<u8>)> {
        fidelis_browser::download(url, &self.pages.settings(&self.setting(Side::Candidate, options)))
    }

    /// Freezes a live page at each of `widths`, with the files that it may need at other widths, `into` a folder.
    pub fn freeze(
        &self,
        source: &Source,
        options: &RenderOptions,
        widths: &[u32],
        into: &Path,
    ) -> Result<fidelis_browser::Frozen> {
        fidelis_browser::freeze(source, &self.pages.settings(&self.setting(Side::Reference, options)), widths, into)
    }
}

impl Opener for RenderContext {
    /// Hands a source to the module for its kind. A new kind of source is added here and in [`Kind`].
    fn open(&self, source: &Source, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
        let path = source.path().unwrap_or(Path::new(""));
        let needs = |feature| Error::needs_feature(source, feature);
        match source.kind()? {
            Kind::Image if screenshot::is_avif(path)? => self.pages.open_avif(path, setting),
            #[cfg(feature = "remote")]
            Kind::Image if setting.side == Side::Reference => {
                fidelis_documents::remote::with_nodes(path, screenshot::open(path)?)
            }
            Kind::Image => screenshot::open(path),
            Kind::Folder => folder::open(path, setting),
            Kind::Page => self.pages.open(source, setting),
            #[cfg(feature = "svg")]
            Kind::Svg => fidelis_documents::svg::open(source, setting),
            #[cfg(feature = "pdf")]
            Kind::Pdf => fidelis_documents::pdf::open(source, setting),
            #[cfg(feature = "pdf")]
            Kind::Office => fidelis_documents::office::open(path, setting),
            #[cfg(feature = "remote")]
            kind @ (Kind::Figma | Kind::Slides) => fidelis_documents::remote::open(source, kind, setting),
            #[allow(unreachable_patterns, reason = "with every feature, every kind has its arm")]
            kind => Err(match kind {
                Kind::Svg => needs("svg"),
                Kind::Pdf | Kind::Office => needs("pdf"),
                _ => needs("remote"),
            }),
        }
    }

    fn drawing(&self, name: String, root: Root, svg: String, setting: &SourceSettings) -> Result<Box<dyn Renderer>> {
        self.pages.drawing(name, root, svg, setting)
    }
}
