//! A case as the settings describe it, before it is measured.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fidelis_engine::options::Options;
use fidelis_source::{Kind, Source, exports};

use super::catalog::CatalogEntry;
use super::css_rules::CssRules;
use super::widths;
use crate::suite::layout::glob;

/// A candidate with one of these extensions is not a web page, so it has no layout that depends on the width.
const FIXED_LAYOUT_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "webp", "gif", "bmp", "tif", "tiff", "svg", "svgz", "pdf", "pptx", "odp", "docx"];

/// A reference, its candidate or converter, and how they are compared.
#[derive(Clone)]
pub(crate) struct CaseSpec {
    pub name: String,
    /// The index of the `[[case]]` table that this case comes from.
    pub table_index: usize,
    /// Whether a glob found the reference.
    pub is_glob_match: bool,
    /// The story or page that the case shows, if its table has a Storybook or a sitemap.
    pub entry: Option<CatalogEntry>,
    pub reference: Source,
    /// Absent when a converter makes the candidate.
    pub candidate: Option<Source>,
    pub options: Options,
    pub css_rules: CssRules,
    pub tags: Vec<String>,
    /// Whether both sides are web pages, which can be drawn at any width.
    pub is_live: bool,
    /// Whether `init` took the reference from another source.
    pub has_origin: bool,
    /// Whether the check adds probes: widths beyond the fixed ones.
    pub is_probed: bool,
    /// How many widths to hold back.
    pub held_width_count: usize,
    pub converter_timeout: Duration,
    /// Whether the case was assigned to the holdout, by its folder or by the split. Revealing does not change this.
    pub is_holdout: bool,
    /// Whether the reference lies in the folder `holdout/`.
    pub is_in_holdout_folder: bool,
    /// Whether the check shows the case: it was never held back, or it has been revealed.
    pub is_visible: bool,
}

impl CaseSpec {
    /// The reference's format, such as `html`, `pptx` or `folder`.
    pub(crate) fn format(&self) -> String {
        match self.reference.kind() {
            Ok(Kind::Page) => "html".into(),
            Ok(kind) if !matches!(kind, Kind::Image | Kind::Office) || extension(&self.reference).is_empty() => {
                format!("{kind:?}").to_lowercase()
            }
            _ => extension(&self.reference),
        }
    }

    /// The settings that change a distance whatever the candidate is, by their keys.
    pub(crate) fn measured_with(&self) -> BTreeMap<String, String> {
        let Options { shift, rule, forgive, first_screen, render, .. } = &self.options;
        let forgiven = [("fonts", forgive.fonts), ("pictures", forgive.pictures)].into_iter().filter(|kind| kind.1);
        let settings = [
            ("shift", shift.to_string()),
            ("rule", format!("{rule:?}").to_lowercase()),
            ("forgive", format!("{:?}", Vec::from_iter(forgiven.map(|kind| kind.0)))),
            ("first_screen", first_screen.to_string()),
            ("widths", format!("{:?}", render.widths)),
            ("pages", format!("{:?}", render.pages)),
            ("ignore", format!("{:?}", Vec::from_iter(render.ignore.iter().map(ToString::to_string)))),
            ("ignore_selectors", format!("{:?}", render.ignore_selectors)),
        ];
        settings.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }

    /// Whether the reference is a recording of the candidate, which `approve` replaces.
    pub(crate) fn is_recorded(&self) -> bool {
        self.reference.is_recording() && self.candidate.is_some() && !self.has_origin
    }

    /// Whether that recording is yet to be made.
    pub(crate) fn lacks_recording(&self) -> bool {
        self.is_recorded() && self.reference.path().is_some_and(|path| !path.exists())
    }

    /// The narrowest and the widest fixed width. Empty if the sources bring their own widths.
    pub(crate) fn extreme_widths(&self) -> Vec<u32> {
        widths::extremes(&self.options.render.widths)
    }

    /// Any exports beside the reference that may be drawn in its place, and last the reference. Empty for a URL.
    pub(crate) fn reference_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.reference.path().into_iter().flat_map(|path| exports::beside(path).into_iter().chain([path.into()]))
    }

    /// Whether the reference is HTML or SVG, which a builder could pass the check by copying.
    pub(crate) fn has_markup_reference(&self) -> bool {
        matches!(self.reference.kind(), Ok(Kind::Page | Kind::Svg))
    }

    /// A predicate for the cases that `selector` picks: by name, by a glob of names, or by tag.
    pub(crate) fn selected_by(selector: &str) -> impl Fn(&Self) -> bool + '_ {
        let glob = glob::matcher(selector).ok();
        move |spec| {
            spec.name == selector
                || spec.tags.iter().any(|tag| tag == selector)
                || glob.as_ref().is_some_and(|glob| glob.is_match(&spec.name))
        }
    }
}

/// Whether a candidate is meant to be a web page. Only its name counts: the file may not exist yet, and editing the
/// file must not change what the check does.
pub(crate) fn may_be_page(candidate: &Source) -> bool {
    !FIXED_LAYOUT_EXTENSIONS.contains(&&*extension(candidate))
}

/// Whether both sides are web pages that can be drawn at any width. A recording has only its own.
pub(crate) fn is_live(reference: &Source, candidate: &Source, options: &Options) -> bool {
    let is_page = !reference.is_recording() && matches!(reference.kind(), Ok(Kind::Page));
    options.render.slides.is_none() && may_be_page(candidate) && is_page
}

fn extension(source: &Source) -> String {
    source.path().and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}
