//! Tells without drawing that a live page is what its recording holds. Where it cannot tell, pixels decide.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, Rect};
use fidelis_source::{RenderOptions, Source};
use serde_json::{Value, json};
use url::Url;

use super::recorder::{Recorder, selectors_of};
use crate::chromium::BrowserResult;
use crate::inspect::capture::capture_area;
use crate::inspect::problems::page_problems;
use crate::net::recording::{RecordedFile, Recording};
use crate::session::{Page, Visit, secrets_of};
use crate::settings::PageSettings;

/// How many tabs are kept for each core: enough for a few widths in a few modes.
const TABS_A_CORE: usize = 8;

/// A page that is the same as its recording.
#[derive(Default)]
pub struct Unchanged {
    pub views: Vec<UnchangedView>,
    /// None of them spoils a view.
    pub problems: Vec<Problem>,
    /// The local files that the page read, if it read nothing else.
    pub inputs: Option<Vec<PathBuf>>,
}

pub struct UnchangedView {
    pub width: u32,
    /// What a capture would show.
    pub area: Rect,
    /// From the area's corner.
    pub ignored: Vec<Rect>,
}

/// Tabs that show a story, and wait for the next. They have cached its files, so keep them only for one check.
#[derive(Default)]
pub struct StoryTabs(Mutex<VecDeque<Visit>>);

impl StoryTabs {
    fn tabs(&self) -> MutexGuard<'_, VecDeque<Visit>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A tab that differs from the page at this width only by its story.
    fn take(&self, page: &Page, width: u32) -> Option<Visit> {
        let fits = |visit: &Visit| {
            visit.viewport.width == width
                && without_story(&visit.page.site.url) == without_story(&page.site.url)
                && visit.page.site.file(page.site.url.as_str()) == page.site.file(page.site.url.as_str())
                && visit.page.setting.options == page.setting.options
        };
        let mut tabs = self.tabs();
        let at = tabs.iter().rposition(fits)?;
        tabs.remove(at)
    }

    fn keep(&self, visit: Visit) {
        let mut tabs = self.tabs();
        tabs.push_back(visit);
        if tabs.len() > TABS_A_CORE * std::thread::available_parallelism().map_or(1, usize::from) {
            tabs.pop_front();
        }
    }
}

/// The address of a Storybook's preview with all of its query but the story.
fn without_story(url: &Url) -> Option<String> {
    let query = Vec::from_iter(url.query_pairs().filter(|(name, _)| name != "id"));
    let is_story = url.path().ends_with("/iframe.html") && query.len() < url.query_pairs().count();
    is_story.then(|| format!("{:?} {} {query:?}", url.origin(), url.path()))
}

/// The live page at the options' widths, if it is beyond doubt the same as `recording`.
pub fn unchanged(recording: &Source, live: &Source, setting: &PageSettings, tabs: &StoryTabs) -> Option<Unchanged> {
    let (recording, options) = (Recording::open(recording.path()?).ok()?, &setting.options);
    let has_widths = !options.widths.is_empty() && options.widths.iter().all(|&width| recording.has_width(width));
    if recording.is_pixels() || !has_widths || options.slides.is_some() || live.is_recording() {
        return None;
    }
    let page = Page::new(live, setting).ok()?;
    let (mut found, mut recorder) =
        (Unchanged { inputs: Some(Vec::new()), ..Unchanged::default() }, Recorder::default());
    recorder.secrets = secrets_of(options);
    let mut stories = Vec::new();
    let mut last = None;
    for &width in &options.widths {
        let mut visit = show(&page, width, tabs, last.take()).ok()?;
        found.add(&mut visit, options)?;
        recorder.add_visit(&mut visit, &Picture::filled(1, 1, [0; 3])).ok()?;
        if without_story(&page.site.url).is_some() { stories.push(visit) } else { last = Some(visit) }
    }
    found.problems.iter_mut().for_each(|problem| problem.redact(&recorder.secrets));
    if !is_same(&recording, &recorder.finish(&selectors_of(options)), &options.widths) {
        return None;
    }
    stories.into_iter().for_each(|visit| tabs.keep(visit));
    Some(found)
}

fn show(page: &Arc<Page>, width: u32, tabs: &StoryTabs, last: Option<Visit>) -> BrowserResult<Visit> {
    match without_story(&page.site.url).and_then(|_| tabs.take(page, width)) {
        Some(visit) => visit.go_to(page),
        None => Visit::at(last, page, page.viewport(width), true),
    }
}

impl Unchanged {
    /// Adds a view, unless it has anything that only a capture could judge.
    fn add(&mut self, visit: &mut Visit, options: &RenderOptions) -> Option<()> {
        let (status, problems) = (&visit.status, page_problems(visit));
        let is_at_rest =
            !(status.may_move || status.has_quick_timers || status.is_endless) && status.unfinished_work.is_empty();
        if !is_at_rest || !status.is_awaited_there || problems.iter().any(Problem::spoils) {
            return None;
        }
        let area = capture_area(visit, 0).filter(|area| status.scroll_width.is_none_or(|whole| whole <= area.width))?;
        let ignored = status.ignored.iter().map(|bounds| bounds.rect().moved(-area.x, -area.y));
        let ignored = ignored.chain(options.ignore.iter().copied()).collect();
        let unrecorded: Option<String> = visit.tab.call_script("unrecorded", json!([])).ok()?;
        if unrecorded.is_some() || has_closed_shadow_root(visit).ok()? {
            return None;
        }
        let traffic = &visit.tab.traffic;
        if traffic.used_network || visit.page.steps.iter().any(|step| step.variable().is_some()) {
            self.inputs = None;
        }
        if let Some(inputs) = &mut self.inputs {
            inputs.extend(traffic.files.iter().cloned().chain(visit.page.standing_inputs()));
        }
        self.problems.extend(problems);
        self.views.push(UnchangedView { width: visit.viewport.width, area, ignored });
        Some(())
    }
}

/// One that the markup declares is out of any script's reach.
fn has_closed_shadow_root(visit: &mut Visit) -> BrowserResult<bool> {
    let snapshot = visit.tab.call("DOMSnapshot.captureSnapshot", json!({ "computedStyles": [] }))?;
    let kinds = snapshot["documents"][0]["nodes"]["shadowRootType"]["value"].as_array();
    Ok(kinds.into_iter().flatten().filter_map(Value::as_u64).any(|kind| snapshot["strings"][kind as usize] == "closed"))
}

/// A tab that has shown other stories has loaded more files, which the same documents do not draw.
fn is_same(stored: &Recording, live: &Recording, widths: &[u32]) -> bool {
    let has_same_document = |&width: &u32| {
        let document = stored.document(width);
        document == live.document(width) && !reads_attributes(&document.to_string())
    };
    let has_same_file = |(url, file): (&String, &RecordedFile)| {
        let is_sheet_that_reads = matches!(file, RecordedFile::Body { asset, content_type }
            if content_type.starts_with("text/css") && reads_attributes(&String::from_utf8_lossy(stored.asset(asset))));
        live.files.get(url) == Some(file) && !is_sheet_that_reads
    };
    (&stored.url, &stored.doctype) == (&live.url, &live.doctype)
        && widths.iter().all(has_same_document)
        && stored.files.iter().all(has_same_file)
}

/// Whether CSS takes a value from an attribute, which is recorded only where it is shown as content.
fn reads_attributes(css: &str) -> bool {
    let is_content = |at: usize| css[..at].rsplit([';', '{']).next().is_some_and(|start| start.contains("content"));
    css.match_indices("attr(").any(|(at, _)| !is_content(at))
}
