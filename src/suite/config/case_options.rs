//! The settings that may stand at the top of `fidelis.toml`, for all cases, or in one `[[case]]`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::css_rules::CssRules;
use super::values::{Area, Pages, Seconds, Widths};
use crate::compare::Options;
use crate::result::Rule;

/// How a case is drawn and judged.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct CaseOptions {
    /// The highest score that passes, in percent; 2 by default.
    pub threshold: Option<f64>,
    /// The largest shift that is forgiven, in CSS pixels; 1 by default.
    pub shift: Option<u32>,
    /// How differences become a verdict; `visible` by default.
    pub rule: Option<Rule>,
    /// The fixed widths: a list, or `"320..1600:28"`, a suite's default. At its top level they are for web pages alone.
    pub widths: Option<Widths>,
    /// Whether the check of two web pages adds widths at and between their breakpoints; true by default.
    pub probe: Option<bool>,
    /// How many widths of a web page are held back; 5 by default.
    pub held_widths: Option<u16>,
    /// The viewport's height in CSS pixels; 800 by default.
    pub height: Option<u32>,
    /// The pixel ratio of pages, and of screenshots without `@2x` in their name.
    pub scale: Option<f32>,
    /// The folder from which local pages are served.
    pub root: Option<PathBuf>,
    /// Folders of fonts for every renderer.
    pub fonts: Option<Vec<PathBuf>>,
    /// Areas that do not count, each as `"x,y,width,height"`.
    pub ignore: Option<Vec<Area>>,
    /// Selectors of elements that do not count.
    pub ignore_selectors: Option<Vec<String>>,
    /// Whether to compare only as much as a screenshot shows, or of two pages only the viewport.
    pub first_screen: Option<bool>,
    /// Whether to measure even though a font, picture or stylesheet of the reference is missing.
    pub accept_problems: Option<bool>,
    /// The ids of problems to measure in spite of, such as `"image:/logo.png"`. Any other still spoils its view.
    pub accepted_problems: Option<Vec<String>>,
    /// The selector of the one element to capture.
    pub element: Option<String>,
    /// A selector each of whose matches is one page.
    pub slides: Option<String>,
    /// CSS to add to every page.
    pub add_css: Option<String>,
    /// A selector that must match before a page is captured.
    pub wait_for: Option<String>,
    /// Whether pages are told to prefer a dark colour scheme.
    pub dark: Option<bool>,
    /// Headers for a page's own origin, by name.
    pub headers: Option<BTreeMap<String, String>>,
    /// Cookies for a page's own origin, by name.
    pub cookies: Option<BTreeMap<String, String>>,
    /// What a visitor does before a page is captured, such as `["click #menu"]`.
    pub steps: Option<Vec<String>>,
    /// Whether pages are drawn as on a phone: with touch, and by their viewport tag.
    pub mobile: Option<bool>,
    /// A file of cookies and local storage in Playwright's format.
    pub storage_state: Option<PathBuf>,
    /// Whether to accept any TLS certificate, such as a self-signed one.
    pub insecure: Option<bool>,
    /// Whether to block every other host, and take remote documents from the cache.
    pub offline: Option<bool>,
    /// Seconds allowed for one view; 30 by default.
    pub timeout: Option<Seconds>,
    /// The pages of a document, such as `"1,3-5"`; all by default.
    pub pages: Option<Pages>,
    /// The password of an encrypted PDF; by default `FIDELIS_PASSWORD`.
    pub password: Option<String>,
    /// Seconds allowed for one run of a converter; 120 by default.
    pub converter_timeout: Option<Seconds>,
    /// The rules of the CSS gate. A case's table replaces the suite's; the two are not merged.
    pub css: Option<CssRules>,
}

impl CaseOptions {
    /// The keys that mean nothing outside a suite.
    pub(crate) const SUITE_KEYS: [&str; 4] = ["probe", "held_widths", "converter_timeout", "css"];

    /// Overrides `options` with every value that is set here, except the widths, which depend on the kind of case.
    /// `locate` says where a path leads.
    pub(crate) fn apply(&self, options: &mut Options, locate: impl Fn(PathBuf) -> PathBuf) {
        fn set<T>(target: &mut T, value: Option<impl Into<T>>) {
            if let Some(value) = value {
                *target = value.into();
            }
        }
        let given = self.clone();
        set(&mut options.threshold, given.threshold);
        set(&mut options.shift, given.shift);
        set(&mut options.rule, given.rule);
        set(&mut options.render.ignore, given.ignore.map(|areas| Vec::from_iter(areas.iter().map(|area| area.0))));
        set(&mut options.first_screen, given.first_screen);
        set(&mut options.accept_problems, given.accept_problems);
        set(&mut options.accepted_problems, given.accepted_problems);
        let render = &mut options.render;
        set(&mut render.height, given.height);
        set(&mut render.scale, given.scale);
        set(&mut render.root, given.root.map(&locate));
        set(&mut render.fonts, given.fonts.map(|folders| Vec::from_iter(folders.into_iter().map(&locate))));
        set(&mut render.ignore_selectors, given.ignore_selectors);
        set(&mut render.element, given.element);
        set(&mut render.slides, given.slides);
        set(&mut render.css, given.add_css);
        set(&mut render.wait_for, given.wait_for);
        set(&mut render.dark, given.dark);
        set(&mut render.headers, given.headers.map(Vec::from_iter));
        set(&mut render.cookies, given.cookies.map(Vec::from_iter));
        set(&mut render.steps, given.steps);
        set(&mut render.mobile, given.mobile);
        set(&mut render.storage_state, given.storage_state.map(&locate));
        set(&mut render.insecure, given.insecure);
        set(&mut render.offline, given.offline);
        set(&mut render.timeout, given.timeout.map(|seconds| seconds.0));
        set(&mut render.pages, given.pages.map(|pages| pages.0));
        set(&mut render.password, given.password);
    }
}
