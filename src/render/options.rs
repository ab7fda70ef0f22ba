//! What the user can say about how sources are drawn.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use crate::result::Rect;

/// The pixel ratios that real screens have.
pub(crate) const SCALES: RangeInclusive<f32> = 0.5..=4.0;

/// How sources are drawn. Both sides of a pair share one value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// The widths in CSS pixels. When empty, a source's own, or for pages a spread from phone to desktop.
    pub widths: Vec<u32>,
    /// The viewport's height in CSS pixels. Pages are captured whole all the same.
    pub height: u32,
    /// The pixel ratio of pages, and of screenshots without `@2x` or the like in their name.
    pub scale: Option<f32>,
    /// The folder from which local pages are served, and outside which an SVG reads nothing.
    pub root: Option<PathBuf>,
    /// The path under which the root is published, such as `shop` for a site whose pages link to `/shop/site.css`.
    pub(crate) base_path: PathBuf,
    /// Folders and files that are never served, such as a suite's holdout.
    pub hidden: Vec<PathBuf>,
    /// Folders of fonts that every renderer gets beside the system's.
    pub fonts: Vec<PathBuf>,
    /// Areas that do not count, in every view.
    pub ignore: Vec<Rect>,
    /// Selectors of elements that do not count.
    pub ignore_selectors: Vec<String>,
    /// The selector of the one element of a page to capture.
    pub element: Option<String>,
    /// A selector each of whose matches is one page, for a deck in one HTML file.
    pub slides: Option<String>,
    /// CSS added to every page.
    pub css: String,
    /// A selector that must match before a page is captured.
    pub wait_for: Option<String>,
    /// Whether pages are told to prefer a dark colour scheme.
    pub dark: bool,
    /// Headers for requests to a page's own origin, as name and value.
    pub headers: Vec<(String, String)>,
    /// Cookies for a page's own origin, as name and value.
    pub cookies: Vec<(String, String)>,
    /// What a visitor does before a page is captured, in order, such as `click #menu` or `fill #name "Pears"`.
    pub steps: Vec<String>,
    /// Whether pages are drawn as on a phone: with touch, and by their viewport tag. Otherwise they have a mouse.
    pub mobile: bool,
    /// A file of cookies and local storage in Playwright's format, with which pages are loaded.
    pub storage_state: Option<PathBuf>,
    /// Whether to accept any TLS certificate, such as a self-signed one.
    pub insecure: bool,
    /// Whether to block every host but the page's own, and take remote documents from the cache.
    pub offline: bool,
    /// The time allowed for one view.
    pub timeout: Duration,
    /// The pages of a document, from 1. When empty, all.
    pub pages: Vec<RangeInclusive<u32>>,
    /// The password of an encrypted PDF.
    pub password: Option<String>,
    /// The browser: a program, or the `ws://` address of one that is running. When absent, it is looked for.
    pub browser: Option<String>,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            widths: Vec::new(),
            height: 800,
            scale: None,
            root: None,
            base_path: PathBuf::new(),
            hidden: Vec::new(),
            fonts: Vec::new(),
            ignore: Vec::new(),
            ignore_selectors: Vec::new(),
            element: None,
            slides: None,
            css: String::new(),
            wait_for: None,
            dark: false,
            headers: Vec::new(),
            cookies: Vec::new(),
            steps: Vec::new(),
            mobile: false,
            storage_state: None,
            insecure: false,
            offline: false,
            timeout: Duration::from_secs(30),
            pages: Vec::new(),
            password: None,
            browser: None,
        }
    }
}
