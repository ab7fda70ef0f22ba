//! Shows a page in a tab at a given size and waits until it has settled. The tab is only resized where that gives the
//! same pixels as a fresh load; otherwise the page is loaded again.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fidelis_core::error::Error;
use serde::Serialize;
use serde_json::{Value, json};

use super::input::{self, Prepared};
use super::page::{Page, Viewport};
use super::script::{self, Holds};
use super::status::PageStatus;
use super::tab::Tab;
use super::visitor;
use crate::chromium::{BrowserError, BrowserResult, text};
use crate::net::{HttpResponse, Traffic, Usage};

/// The most loads for one view. A second and a third may be needed to stop a carousel and to have fonts cached.
const MAX_RELOADS: usize = 3;

/// The viewport's width for a file that is only downloaded.
const DOWNLOAD_WIDTH: u32 = 400;

/// How much work [`Visit::settle`] does.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    /// Everything that a freshly loaded or resized page needs, including a scroll through it.
    Load,
    /// Only wait for a settled page to come to rest again after a change.
    Rest,
    /// Wait for the element of the step with this index.
    Find(usize),
    /// Let the page answer the step with this index.
    React(usize),
    /// Let the page fill a box that was scrolled.
    Scroll,
    /// What [`Goal::Load`] leaves until after the steps.
    Finish,
}

/// A page in a tab.
pub struct Visit {
    pub page: Arc<Page>,
    pub tab: Tab,
    pub viewport: Viewport,
    pub status: PageStatus,
    /// The tab's count of navigations when the page was last read.
    pub read_at: u32,
    /// The address that the page had before its steps.
    pub landing_url: String,
    /// Which step could not be taken, and why.
    pub failed_step: Option<String>,
    /// Whether a step typed a password, and whether it spells that out.
    pub has_typed_password: bool,
    has_literal_password: bool,
    /// Whether a recording has focus, scroll positions or a hovered element, which are set once it is laid out.
    has_state_to_restore: bool,
    loads: u32,
    /// Whether the last load went on to another document.
    has_redirected: bool,
    /// The id of our script in the tab, and what it stops.
    installed: Option<(Value, Holds)>,
    /// What this view stops in the page.
    holds: Holds,
    /// Whether the DOM and CSS domains are on.
    is_inspected: bool,
    /// The URLs of the pictures that were found to be whole, so that a reload does not decode them again.
    decodable_pictures: BTreeSet<String>,
}

impl Visit {
    /// Opens an empty tab for a page. With `records`, the tab keeps every response.
    fn open(page: &Arc<Page>, viewport: Viewport, records: bool) -> BrowserResult<Self> {
        let options = &page.setting.options;
        let browser = page.setting.browsers.get(options)?;
        let traffic = Traffic::new(page.site.clone(), records);
        let mut tab = Tab::open(browser, page.site.offline_proxy(), traffic, script::for_workers(page.work_timeout()))?;
        visitor::emulate(&mut tab, page)?;
        Ok(Self {
            page: page.clone(),
            tab,
            viewport,
            status: PageStatus::default(),
            read_at: 0,
            landing_url: String::new(),
            failed_step: None,
            has_typed_password: false,
            has_literal_password: false,
            has_state_to_restore: false,
            loads: 0,
            has_redirected: false,
            installed: None,
            holds: Holds::default(),
            is_inspected: false,
            decodable_pictures: BTreeSet::new(),
        })
    }

    /// Shows a page at rest in `viewport`: in the `previous` tab if that gives the same result, else in a new one.
    pub fn at(previous: Option<Self>, page: &Arc<Page>, viewport: Viewport, records: bool) -> BrowserResult<Self> {
        let reusable = previous.filter(|visit| visit.is_reusable(viewport));
        let mut visit = reusable.map_or_else(|| Self::open(page, viewport, records), Ok)?;
        visit.show(viewport)?;
        // What a step brought up has gone by now. A new visitor takes the steps again, and this time it is held.
        while let Some((stage, time)) =
            visit.status.hold.take().filter(|(stage, _)| !visit.holds.stages.contains_key(stage))
        {
            let mut stages = std::mem::take(&mut visit.holds.stages);
            stages.insert(stage, time);
            visit = Self::open(page, viewport, records)?;
            visit.holds.stages = stages;
            visit.show(viewport)?;
        }
        Ok(visit)
    }

    /// Loads another page of the same site in this tab, which has its files cached and its scripts compiled. A Storybook is
    /// not asked to switch stories: what one leaves in a module could hide a change in the next.
    pub fn go_to(mut self, page: &Arc<Page>) -> BrowserResult<Self> {
        let viewport = self.viewport;
        (self.page, self.status.is_resizable) = (page.clone(), false);
        Self::at(Some(self), page, viewport, true)
    }

    /// The response at a page's address, which is not waited on to settle.
    pub fn download(page: &Arc<Page>) -> BrowserResult<Option<HttpResponse>> {
        let mut visit = Self::open(page, page.viewport(DOWNLOAD_WIDTH), true)?;
        visit.reset_deadline();
        // A browser does not go to a file that it cannot show, but the answer has been kept by then.
        let arrival = visit.navigate().and_then(|_| visit.await_network());
        let responses = visit.tab.traffic.recording.take().unwrap_or_default();
        let url = if arrival.is_ok() { &visit.tab.page.url } else { page.site.url.as_str() };
        match (responses.get(url).filter(|_| arrival.is_ok()), HttpResponse::follow(&responses, url)) {
            (Some(response), _) | (_, Some((_, response))) => Ok(Some(response.clone())),
            _ => arrival.map(|()| None),
        }
    }

    /// Whether the next view would be the same in this tab as in a new one.
    fn is_reusable(&self, viewport: Viewport) -> bool {
        let can_be_cleared =
            !self.status.has_stored && !self.has_redirected && self.page.steps.is_empty() && !self.has_state_to_restore;
        viewport.scale == self.viewport.scale && can_be_cleared && !self.tab.browser().connection.is_closed()
    }

    /// Refuses steps that must not be written into a suite's settings.
    pub fn refuse_literal_password(&self) -> Result<(), Error> {
        let advice = "a step spells out a password, which would be stored in the suite; \
            write $NAME in its place, and put the password in that environment variable";
        if self.has_literal_password { Err(Error::Usage(advice.into())) } else { Ok(()) }
    }

    /// The values of the tab's cookies.
    pub fn cookie_values(&mut self) -> BrowserResult<Vec<String>> {
        let cookies = self.tab.call("Network.getAllCookies", json!({}))?;
        Ok(cookies["cookies"].as_array().into_iter().flatten().map(|cookie| text(&cookie["value"]).into()).collect())
    }

    /// Allows a full timeout from now, for a new view or for a query about the last one.
    pub fn reset_deadline(&mut self) {
        self.tab.deadline = Instant::now() + self.page.timeout();
    }

    /// Shows the page at rest in a viewport.
    fn show(&mut self, viewport: Viewport) -> BrowserResult<()> {
        self.reset_deadline();
        // `--wait-for` may take a whole timeout, on top of the time to load and capture.
        if self.page.wait_for().is_some() {
            self.tab.deadline += self.page.timeout();
        }
        if std::mem::take(&mut self.is_inspected) {
            self.tab.post("CSS.disable", json!({}));
            self.tab.post("DOM.disable", json!({}));
        }
        let keeps_height = viewport.height == self.viewport.height || self.page.is_drawing;
        self.viewport = viewport;
        let is_resizable = self.status.is_resizable && self.page.site.recording().is_none();
        if is_resizable && keeps_height && self.tab.page.navigations == self.read_at {
            visitor::resize(&mut self.tab, &self.page, viewport)?;
            return self.settle(Goal::Load);
        }
        self.holds.timers.clear();
        for _ in 0..MAX_RELOADS {
            self.load()?;
            // A script that measures text or pictures before they are there gets other numbers once they are cached.
            let is_media = |usage| matches!(usage, Usage::Font | Usage::Image);
            let has_media = self.tab.traffic.requests.iter().any(|got| is_media(got.usage()) && got.failure.is_none());
            let was_cold =
                self.loads == 1 && self.status.measured_early && has_media && !self.status.has_sized_pictures;
            let has_waited_in_vain = !self.status.is_awaited_there && self.page.steps.is_empty();
            if (self.status.cycles.is_empty() && !was_cold) || self.status.has_stored || has_waited_in_vain {
                break;
            }
            self.holds.timers.append(&mut self.status.cycles);
        }
        self.landing_url.clone_from(&self.status.url);
        if self.has_state_to_restore { self.restore() } else { self.take_steps() }
    }

    /// Takes the steps up to the first that fails or brings up something to hold.
    /// Each has the time of a view, and as much again for its element.
    fn take_steps(&mut self) -> BrowserResult<()> {
        let page = self.page.clone();
        for (index, step) in page.steps.iter().enumerate() {
            self.tab.deadline = Instant::now() + 2 * page.timeout();
            self.settle(Goal::Find(index))?;
            if self.status.hold.is_some() {
                return Ok(());
            }
            let text = step.text().map_err(Error::Usage)?;
            let prepared: Prepared = self.tab.call_script("prepare", json!([step, text]))?;
            if let Some(failure) = &prepared.failure {
                self.failed_step = Some(format!("step {}, `{}`, failed: {failure}", index + 1, step.label()));
                return Ok(());
            }
            self.has_typed_password |= prepared.is_password;
            self.has_literal_password |= prepared.is_password && step.variable().is_none() && !text.is_empty();
            let document = self.tab.page.navigations;
            input::send(&mut self.tab, step, &text, &prepared, page.is_mobile())?;
            self.settle(Goal::React(index))?;
            if self.status.hold.is_some() {
                return Ok(());
            }
            // A new document learns where the mouse is only some time later.
            if let Some(point) = prepared.point
                && self.tab.page.navigations != document
                && !page.is_mobile()
            {
                input::move_mouse(&mut self.tab, point)?;
            }
        }
        if page.steps.is_empty() { Ok(()) } else { self.settle(Goal::Finish) }
    }

    /// Gives a recording its focus and scroll positions, and puts the mouse where it was.
    fn restore(&mut self) -> BrowserResult<()> {
        if let Some(point) = self.tab.call_script("restore", json!([]))? {
            input::move_mouse(&mut self.tab, point)?;
        }
        self.settle(Goal::Rest)
    }

    /// Enables the DOM and CSS domains until the next view. They slow a load down, so they are off by default.
    pub fn enable_inspection(&mut self) -> BrowserResult<()> {
        if !std::mem::replace(&mut self.is_inspected, true) {
            self.tab.page.sheets.clear();
            self.tab.post("DOM.enable", json!({}));
            self.tab.post("DOM.getDocument", json!({ "depth": 0 }));
            self.tab.call("CSS.enable", json!({}))?;
        }
        Ok(())
    }

    /// Brings up one slide of a deck that shows one at a time.
    pub fn show_slide(&mut self, part: usize) -> BrowserResult<()> {
        self.tab.call_script::<()>("showSlide", json!([part]))?;
        self.settle(Goal::Rest)
    }

    /// Loads the page as a first-time visitor gets it.
    fn load(&mut self) -> BrowserResult<()> {
        let page = self.page.clone();
        if self.loads > 0 {
            self.clear()?;
        }
        self.install()?;
        let before = self.navigate()?;
        if let Some(recording) = page.site.recording() {
            self.await_network()?;
            self.has_state_to_restore =
                self.tab.call_script("rebuild", json!([recording.document(self.viewport.width)]))?;
        }
        self.settle(Goal::Load)?;
        self.has_redirected |= self.tab.page.navigations > before + 1;
        Ok(())
    }

    /// Goes to the page's address. Returns the tab's count of navigations from before.
    fn navigate(&mut self) -> BrowserResult<u32> {
        let page = self.page.clone();
        visitor::resize(&mut self.tab, &page, self.viewport)?;
        visitor::set_cookies(&mut self.tab, &page)?;
        let before = self.tab.page.navigations;
        let reply = self.tab.call("Page.navigate", json!({ "url": page.site.url.as_str() }))?;
        self.loads += 1;
        match text(&reply["errorText"]).trim_start_matches("net::") {
            "" | "ERR_HTTP_RESPONSE_CODE_FAILURE" => {}
            "ERR_ABORTED" => {
                return Err(
                    Error::render(&page.name, "it is a download, not a page; save it, and name the file").into()
                );
            }
            cause if cause.starts_with("ERR_CERT_") => {
                return Err(
                    Error::render(&page.name, format!("{cause}; pass --insecure if you trust this server")).into()
                );
            }
            cause => {
                return Err(
                    Error::render(&page.name, format!("{cause}; check the address, and that its server runs")).into()
                );
            }
        }
        while self.tab.page.navigations == before {
            self.tab.serve(self.tab.deadline)?;
        }
        Ok(before)
    }

    /// Removes what the last load left behind.
    fn clear(&mut self) -> BrowserResult<()> {
        self.tab.call_in_frames::<()>("leave", json!([]))?;
        match self.tab.call_script::<()>("leave", json!([])) {
            Ok(()) | Err(BrowserError::Refused(_)) => {}
            Err(error) => return Err(error),
        }
        // Going to a fragment of the page that is shown would only scroll it.
        if self.page.site.url.fragment().is_some() {
            self.tab.call("Page.navigate", json!({ "url": "about:blank" }))?;
            self.await_network()?;
        }
        // From a `srcset` the browser prefers a larger picture that it already has.
        if self.status.has_sized_pictures {
            self.tab.post("Network.setCacheDisabled", json!({ "cacheDisabled": true }));
            self.tab.post("Network.setCacheDisabled", json!({ "cacheDisabled": false }));
        }
        self.tab.call("Network.clearBrowserCookies", json!({})).map(drop)
    }

    fn install(&mut self) -> BrowserResult<()> {
        match self.installed.take() {
            Some((id, known)) if known == self.holds => {
                self.installed = Some((id, known));
                return Ok(());
            }
            Some((id, _)) => self.tab.post("Page.removeScriptToEvaluateOnNewDocument", json!({ "identifier": id })),
            None => {}
        }
        let source = script::for_frames(&self.page, self.viewport, &self.holds, !self.tab.browser().is_launched());
        let mut reply = self.tab.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }))?;
        self.installed = Some((reply["identifier"].take(), self.holds.clone()));
        Ok(())
    }

    /// Runs the page until it has settled, following any navigation, and updates [`Self::status`].
    pub fn settle(&mut self, goal: Goal) -> BrowserResult<()> {
        let mut goal = goal;
        loop {
            self.await_network()?;
            let document = self.tab.page.navigations;
            let outcome = self.run_to(goal).and_then(|()| self.read());
            if self.tab.page.navigations == document && !self.tab.page.is_loading {
                self.read_at = document;
                return outcome.or_else(|error| self.explain(error));
            }
            outcome.or_else(|error| if matches!(error, BrowserError::Refused(_)) { Ok(()) } else { Err(error) })?;
            // The new document is loaded first, and then gets what was asked of the old one.
            goal = if matches!(goal, Goal::Find(_) | Goal::React(_) | Goal::Finish) { goal } else { Goal::Load };
        }
    }

    /// Turns the failure of our script into a usage error if one of the user's selectors is not valid.
    fn explain(&mut self, error: BrowserError) -> BrowserResult<()> {
        if matches!(error, BrowserError::Refused(_))
            && let Ok(selector) = self.tab.call_script::<String>("badSelector", json!([]))
        {
            return Err(Error::Usage(format!("{selector:?} is no CSS selector; check its spelling and quotes")).into());
        }
        Err(error)
    }

    /// Runs the page towards a goal, and leaves [`Self::status`] as it is.
    pub fn run_to(&mut self, goal: Goal) -> BrowserResult<()> {
        let (document, mut seen, mut goal) = (self.tab.page.navigations, None, goal);
        while self.tab.page.navigations == document {
            self.tab.await_workers(self.page.work_timeout())?;
            let arrivals = self.tab.traffic.arrivals;
            let args = json!([goal, seen.replace(arrivals) != Some(arrivals)]);
            let are_frames_done = !self.tab.call_in_frames::<bool>("step", args.clone())?.contains(&false);
            let is_done: bool = self.tab.call_script("step", args)?;
            self.await_network()?;
            if is_done && are_frames_done && self.tab.traffic.arrivals == arrivals {
                break;
            }
            if is_done {
                goal = Goal::Rest;
            }
        }
        Ok(())
    }

    /// Serves the page until it has loaded and no answer is on its way.
    pub fn await_network(&mut self) -> BrowserResult<()> {
        let (request_timeout, began) = (self.page.work_timeout(), Instant::now());
        while let Some(since) = self.tab.traffic.waiting_since().or(self.tab.page.is_loading.then_some(began)) {
            if since.elapsed() < request_timeout {
                self.tab.serve(
                    Instant::now() + request_timeout.saturating_sub(since.elapsed()).min(Duration::from_secs(1)),
                )?;
                continue;
            }
            // A busy page delays its network events. This call returns once they have all been delivered.
            self.tab.call("Runtime.getIsolateId", json!({}))?;
            if self.tab.traffic.give_up(request_timeout)
                || self.tab.traffic.waiting_since().is_none() && self.tab.page.is_loading
            {
                self.tab.call("Page.stopLoading", json!({}))?;
                self.tab.page.is_loading = false;
            }
        }
        Ok(())
    }

    fn read(&mut self) -> BrowserResult<()> {
        let known = json!([self.tab.traffic.failed_urls(), self.decodable_pictures]);
        self.status = self.tab.call_script("read", known.clone())?;
        for frame in self.tab.call_in_frames::<PageStatus>("read", known)? {
            self.status.add_frame(frame);
        }
        self.decodable_pictures.extend(self.status.issues.decodable_pictures.drain(..));
        Ok(())
    }
}
