//! What the user can say about how sources are drawn. `fidelis_engine::options` says how a field becomes a flag.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use fidelis_core::result::Rect;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use smart_default::SmartDefault;

use crate::values;

/// The pixel ratios that real screens have.
pub const SCALES: RangeInclusive<f32> = 0.5..=4.0;

/// How sources are drawn. Both sides of a pair share one value. Start from the default and set fields.
#[derive(Clone, Debug, PartialEq, SmartDefault, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RenderOptions {
    /// Widths in CSS pixels, such as `390,1280`, or `320..1600:28` for 28 over that range. By default a source's own, or
    /// for pages a spread from phone to desktop.
    #[serde(deserialize_with = "values::widths")]
    #[schemars(with = "Value", extend("x-value" = "LIST", "type" = ["array", "string", "integer"]))]
    pub widths: Vec<u32>,
    /// The viewport's height in CSS pixels. Pages are captured whole all the same.
    #[default(800)]
    #[schemars(extend("x-value" = "PX"))]
    pub height: u32,
    /// The pixel ratio of pages, and of screenshots without `@2x` or the like in their name.
    #[schemars(extend("x-value" = "RATIO"))]
    pub scale: Option<f32>,
    /// The folder from which local pages are served, and outside which an SVG reads nothing. By default the nearest that
    /// holds the page and what it links to.
    #[schemars(extend("x-value" = "DIR"))]
    pub root: Option<PathBuf>,
    /// Folders of fonts that every renderer gets beside the system's.
    #[schemars(extend("x-value" = "DIR"))]
    pub fonts: Vec<PathBuf>,
    /// The languages in which a screenshot's text is read, by Tesseract's names, such as `eng+deu`.
    #[default("eng".into())]
    #[schemars(extend("x-value" = "LIST"))]
    pub languages: String,
    /// Areas that do not count, in every view.
    #[serde(deserialize_with = "values::areas")]
    #[schemars(with = "Vec<Value>", extend("x-value" = "X,Y,W,H", "items" = { "type": ["array", "string"] }))]
    pub ignore: Vec<Rect>,
    /// Selectors of elements that do not count.
    #[schemars(extend("x-flag" = "ignore-selector", "x-value" = "SELECTOR"))]
    pub ignore_selectors: Vec<String>,
    /// The selector of the one element of a page to capture.
    #[schemars(extend("x-value" = "SELECTOR"))]
    pub element: Option<String>,
    /// A selector each of whose matches is one page, for a deck in one HTML file.
    #[schemars(extend("x-value" = "SELECTOR"))]
    pub slides: Option<String>,
    /// CSS to add to every page.
    #[serde(rename = "add_css")]
    #[schemars(extend("x-flag" = "css", "x-value" = "CSS|FILE"))]
    pub css: String,
    /// A selector that must match before a page is captured.
    #[schemars(extend("x-value" = "SELECTOR"))]
    pub wait_for: Option<String>,
    /// Tell pages to prefer a dark colour scheme.
    pub dark: bool,
    /// The language and region of pages, such as `de-CH`.
    #[default("en-US".into())]
    #[schemars(extend("x-value" = "TAG"))]
    pub locale: String,
    /// The time zone of pages, such as `Asia/Tokyo`.
    #[default("UTC".into())]
    #[schemars(extend("x-value" = "ZONE"))]
    pub timezone: String,
    /// Tell pages to prefer reduced motion.
    pub reduced_motion: bool,
    /// Draw pages in the forced colours of a high-contrast theme.
    pub forced_colors: bool,
    /// Draw pages with their styles for print, at the same widths and without page breaks.
    pub print: bool,
    /// Headers for requests to a page's own origin, as names and values.
    #[serde(deserialize_with = "values::headers")]
    #[schemars(with = "BTreeMap<String, String>", extend("x-flag" = "header", "x-value" = "NAME: VALUE", "x-secret" = true))]
    pub headers: Vec<(String, String)>,
    /// Cookies for a page's own origin, as names and values.
    #[serde(deserialize_with = "values::cookies")]
    #[schemars(with = "BTreeMap<String, String>", extend("x-flag" = "cookie", "x-value" = "NAME=VALUE", "x-secret" = true))]
    pub cookies: Vec<(String, String)>,
    /// What a visitor does before a page is captured, such as `click #menu`: click, hover, focus, fill, press, select,
    /// scroll or wait.
    #[schemars(extend("x-flag" = "step", "x-value" = "STEP"))]
    pub steps: Vec<String>,
    /// Draw pages as a phone does, with touch and by their viewport tag. Otherwise they have a mouse.
    pub mobile: bool,
    /// A file of cookies and storage in Playwright's format, with which pages are loaded.
    #[schemars(extend("x-value" = "FILE"))]
    pub storage_state: Option<PathBuf>,
    /// Accept any TLS certificate, such as a self-signed one.
    pub insecure: bool,
    /// Block every host but the page's own, and take Figma and Google Slides from the cache.
    pub offline: bool,
    /// The time allowed for one view; 30 seconds by default.
    #[default(Duration::from_secs(30))]
    #[serde(deserialize_with = "values::time_limit")]
    #[schemars(with = "f64", extend("x-value" = "SECONDS"))]
    pub timeout: Duration,
    /// The pages of a document, such as `2` or `1,3-5,9-`. By default all.
    #[serde(deserialize_with = "values::pages")]
    #[schemars(with = "Value", extend("x-value" = "LIST", "type" = ["array", "string", "integer"]))]
    pub pages: Vec<RangeInclusive<u32>>,
    /// The password of an encrypted PDF.
    #[schemars(extend("x-value" = "TEXT", "x-env" = "FIDELIS_PASSWORD", "x-secret" = true))]
    pub password: Option<String>,
    /// The program of Chromium, Chrome or Edge, or the `ws://` address of one that is running. By default it is looked for.
    #[schemars(extend("x-value" = "PROGRAM|URL", "x-env" = "FIDELIS_BROWSER", "x-setting" = false))]
    pub browser: Option<String>,
    /// Folders and files that are never served, such as a suite's holdout.
    #[serde(skip)]
    pub hidden: Vec<PathBuf>,
    /// The path under which the root is published, such as `shop` for a site whose pages link to `/shop/site.css`.
    #[doc(hidden)]
    #[serde(skip)]
    pub base_path: PathBuf,
}
