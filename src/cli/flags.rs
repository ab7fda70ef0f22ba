//! The flags that say how sources are drawn and compared.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use crate::compare::Options;
use crate::compare::lists::{parse_pages, parse_widths};
use crate::error::Result;
use crate::files;
use crate::render::RenderOptions;
use crate::result::{Rect, Rule};

pub(super) const DEFAULT_OUT: &str = "fidelis-out";

/// Named so that clap takes the list as one value.
pub(super) type Widths = Vec<u32>;
type Pages = Vec<RangeInclusive<u32>>;

/// What `compare` and `fix` share.
#[derive(clap::Args)]
pub(super) struct CompareFlags {
    /// The highest score that passes: percent of visible content that differs
    #[arg(long, value_name = "PERCENT", default_value_t = Options::default().threshold, value_parser = percent)]
    threshold: f64,
    /// The largest shift that is forgiven
    #[arg(long, value_name = "PX", default_value_t = Options::default().shift)]
    shift: u32,
    /// How differences become a verdict
    #[arg(long, value_enum, default_value_t)]
    rule: Rule,
    /// An area that does not count (repeatable)
    #[arg(long, value_name = "X,Y,W,H")]
    ignore: Vec<Rect>,
    /// Elements that do not count (repeatable)
    #[arg(long = "ignore-selector", value_name = "SELECTOR")]
    ignore_selectors: Vec<String>,
    /// Compare only as much as the screenshot shows, or of two pages only the viewport
    #[arg(long)]
    first_screen: bool,
    /// Measure even though a font, picture or stylesheet of the reference is missing
    #[arg(long)]
    accept_problems: bool,
    /// Accept only the problem with this id, as --json lists it (repeatable)
    #[arg(long = "accept-problem", value_name = "ID")]
    accepted_problems: Vec<String>,
    /// The folder for diff pictures
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// How many CSS edits may be tried in a candidate page, to find those that help; 0 for none [default: 400, for fix 6000]
    #[arg(long, value_name = "N")]
    trials: Option<u32>,
    #[command(flatten)]
    render: RenderFlags,
}

impl CompareFlags {
    pub(super) fn into_options(self, default_trials: u32) -> Result<Options> {
        Ok(Options {
            render: RenderOptions {
                ignore: self.ignore,
                ignore_selectors: self.ignore_selectors,
                ..self.render.into_options()?
            },
            threshold: self.threshold,
            shift: self.shift,
            rule: self.rule,
            first_screen: self.first_screen,
            accept_problems: self.accept_problems,
            accepted_problems: self.accepted_problems,
            out: Some(self.out),
            trials: self.trials.unwrap_or(default_trials),
            ..Options::default()
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rendering")]
pub(super) struct RenderFlags {
    /// Widths in CSS pixels: 390,1280, or 320..1600:28 for 28 over that range [default: a source's own, or phone to desktop]
    #[arg(long, value_name = "LIST", value_parser = parse_widths)]
    widths: Option<Widths>,
    /// The viewport's height; pages are captured whole all the same
    #[arg(long, value_name = "PX", default_value_t = RenderOptions::default().height)]
    height: u32,
    /// The pixel ratio of pages, and of screenshots without @2x in their name
    #[arg(long, value_name = "RATIO")]
    scale: Option<f32>,
    /// Serve local pages from this folder [default: the nearest that holds the page and what it links to]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// A folder of fonts for every renderer (repeatable)
    #[arg(long, value_name = "DIR")]
    fonts: Vec<PathBuf>,
    /// Capture only this element of a page
    #[arg(long, value_name = "SELECTOR", conflicts_with = "slides")]
    element: Option<String>,
    /// Make each match a page, for a deck in one HTML file
    #[arg(long, value_name = "SELECTOR")]
    slides: Option<String>,
    /// CSS to add to every page, as text or a file (repeatable)
    #[arg(long, value_name = "CSS|FILE")]
    css: Vec<String>,
    /// Wait until this matches before capturing
    #[arg(long, value_name = "SELECTOR")]
    wait_for: Option<String>,
    /// Prefer the dark colour scheme
    #[arg(long)]
    dark: bool,
    /// A header for the page's own origin (repeatable)
    #[arg(long = "header", value_name = "NAME: VALUE", value_parser = |text: &str| pair(text, ':'))]
    headers: Vec<(String, String)>,
    /// A cookie for the page's own origin (repeatable)
    #[arg(long = "cookie", value_name = "NAME=VALUE", value_parser = |text: &str| pair(text, '='))]
    cookies: Vec<(String, String)>,
    /// Do this before capturing: click, hover, focus, fill, press, select, scroll or wait, as in 'click #menu' (repeatable)
    #[arg(long = "step", value_name = "STEP")]
    steps: Vec<String>,
    /// Be a phone, with touch and the viewport tag, and not a desktop with a mouse
    #[arg(long)]
    mobile: bool,
    /// Load pages with the cookies and local storage in this file, as Playwright saves it
    #[arg(long, value_name = "FILE")]
    storage_state: Option<PathBuf>,
    /// Accept any TLS certificate, such as a self-signed one
    #[arg(long)]
    insecure: bool,
    /// Block every other host, and take Figma and Slides from the cache
    #[arg(long)]
    offline: bool,
    /// Seconds allowed for one view
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Pages of a document: 2, or 1,3-5,9- [default: all]
    #[arg(long, value_name = "LIST", value_parser = parse_pages)]
    pages: Option<Pages>,
    /// The password of an encrypted PDF
    #[arg(long, env = "FIDELIS_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    /// Chromium, Chrome or Edge, or the ws:// address of one that is running [default: looked for]
    #[arg(long, value_name = "PROGRAM|URL", env = "FIDELIS_BROWSER")]
    browser: Option<String>,
}

impl RenderFlags {
    pub(super) fn into_options(self) -> Result<RenderOptions> {
        let sheet = |css: &String| if css.contains('{') { Ok(css.clone()) } else { files::read_text(css.as_ref()) };
        Ok(RenderOptions {
            widths: self.widths.unwrap_or_default(),
            height: self.height,
            scale: self.scale,
            root: self.root,
            fonts: self.fonts,
            element: self.element,
            slides: self.slides,
            css: self.css.iter().map(sheet).collect::<Result<Vec<_>>>()?.join("\n"),
            wait_for: self.wait_for,
            dark: self.dark,
            headers: self.headers,
            cookies: self.cookies,
            steps: self.steps,
            mobile: self.mobile,
            storage_state: self.storage_state,
            insecure: self.insecure,
            offline: self.offline,
            timeout: self.timeout,
            pages: self.pages.unwrap_or_default(),
            password: self.password,
            browser: self.browser,
            ..RenderOptions::default()
        })
    }
}

fn percent(text: &str) -> Result<f64, String> {
    text.trim_end_matches('%').parse().map_err(|_| "write a percentage, such as 2 or 0.5".into())
}

pub(super) fn pair(text: &str, separator: char) -> Result<(String, String), String> {
    match text.split_once(separator) {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.trim().into())),
        _ => Err(format!("write NAME{separator}VALUE")),
    }
}

/// A time in seconds, up to a year.
pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| (0.0..=YEAR).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("write a number of seconds".into())
}
