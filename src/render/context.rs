//! Opens sources of every kind, and holds the resources that are slow to start.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::cache::Cached;
use super::options::RenderOptions;
use super::renderer::{Extent, OpenedSource, Part};
use super::settings::SourceSettings;
use super::source::{Kind, Source};
use super::{folder, screenshot};
use crate::error::Result;
use crate::result::Side;
use crate::secrets::Secrets;

/// What renderers share. The browser starts when first needed and ends with the last clone, so holding a context
/// keeps the browser warm.
#[derive(Clone, Default)]
pub(crate) struct RenderContext {
    #[cfg(feature = "browser")]
    browsers: Arc<super::chromium::Browsers>,
    /// A digest of the system's fonts.
    #[cfg(feature = "svg")]
    fonts: Arc<std::sync::OnceLock<String>>,
}

impl RenderContext {
    /// Opens `source` as one side of a pair.
    pub(crate) fn open(&self, source: &Source, side: Side, options: &RenderOptions) -> Result<Box<dyn OpenedSource>> {
        self.setting(side, options).open(source)
    }

    pub(crate) fn setting(&self, side: Side, options: &RenderOptions) -> SourceSettings {
        SourceSettings {
            side,
            other: None,
            options: Arc::new(options.clone()),
            #[cfg(feature = "browser")]
            browsers: self.browsers.clone(),
            opener: open_any,
        }
    }

    /// Opens a source whose renders are cached in `folder`. Pictures are not cached: reading them is as fast.
    pub(crate) fn open_cached(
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
    #[cfg_attr(not(feature = "browser"), expect(unused_variables))]
    fn tool_versions(&self, opened: &dyn OpenedSource, options: &RenderOptions) -> Result<String> {
        let tools = env!("CARGO_PKG_VERSION").to_owned();
        #[cfg(feature = "svg")]
        let tools = {
            let installed = self.fonts.get_or_init(|| crate::files::digest(format!("{:?}", super::fonts::installed())));
            format!("{tools} {installed} {}", super::fonts::signature(&options.fonts)?)
        };
        #[cfg(feature = "browser")]
        if opened.needs_browser() || opened.parts().iter().any(|part| part.extent == Extent::Fluid) {
            return Ok(format!("{tools} {}", self.browsers.get(options)?.version));
        }
        Ok(tools)
    }

    /// The secrets with which these options load a page.
    pub(crate) fn secrets(&self, _options: &RenderOptions) -> Secrets {
        #[cfg(feature = "browser")]
        return super::browser::secrets_of(_options);
        #[cfg(not(feature = "browser"))]
        Secrets::default()
    }

    /// The name and version of the browser, if one was started for these options.
    pub(crate) fn browser_version(&self, _options: &RenderOptions) -> Option<String> {
        #[cfg(feature = "browser")]
        return self.browsers.version(_options);
        #[cfg(not(feature = "browser"))]
        None
    }

    /// The browser for these options, which is started unless it is running.
    #[cfg(feature = "cli")]
    pub(crate) fn browser(&self, options: &RenderOptions) -> Result<Arc<super::chromium::Browser>> {
        self.browsers.get(options)
    }

    /// Lists what a page is made of at each of `widths`, which should rise.
    #[cfg(feature = "browser")]
    pub(crate) fn survey(
        &self,
        source: &Source,
        options: &RenderOptions,
        widths: &[u32],
    ) -> Result<Vec<super::browser::Survey>> {
        super::browser::audit(source, &self.setting(Side::Candidate, options), widths)
    }

    /// Records a page at the options' widths, both as documents and as screenshots.
    #[cfg(feature = "browser")]
    pub(crate) fn draft(&self, source: &Source, options: &RenderOptions) -> Result<super::browser::Draft> {
        super::browser::draft(source, &self.setting(Side::Reference, options))
    }

    /// The HTTP status and the body at a URL. The browser asks, so the options' cookies and headers apply.
    #[cfg(feature = "browser")]
    pub(crate) fn download(&self, url: &Source, options: &RenderOptions) -> Result<(u16, Vec<u8>)> {
        super::browser::download(url, &self.setting(Side::Candidate, options))
    }

    /// Freezes a live page at each of `widths`, with the files that it may need at other widths, `into` a folder.
    #[cfg(feature = "browser")]
    pub(crate) fn freeze(
        &self,
        source: &Source,
        options: &RenderOptions,
        widths: &[u32],
        into: &Path,
    ) -> Result<super::browser::Frozen> {
        super::browser::freeze(source, &self.setting(Side::Reference, options), widths, into)
    }
}

/// Hands a source to the module for its kind. A new kind of source is added here and in [`Kind`].
fn open_any(source: &Source, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let path = source.path().unwrap_or(Path::new(""));
    match source.kind()? {
        Kind::Image => screenshot::open(path, setting),
        Kind::Folder => folder::open(path, setting),
        #[cfg(feature = "browser")]
        Kind::Page => super::browser::open(source, setting),
        #[cfg(feature = "svg")]
        Kind::Svg => super::svg::open(source, setting),
        #[cfg(feature = "pdf")]
        kind @ (Kind::Pdf | Kind::Office) => super::document::open(source, kind, setting),
        #[cfg(feature = "remote")]
        kind @ (Kind::Figma | Kind::Slides) => super::remote::open(source, kind, setting),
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
