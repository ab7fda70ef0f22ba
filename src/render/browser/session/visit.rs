//! Shows a page in a tab at a given size and waits until it has settled. The tab is only resized where that gives the
//! same pixels as a fresh load; otherwise the page is loaded again.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};

use super::page::{Page, Viewport};
use super::script;
use super::status::PageStatus;
use super::tab::Tab;
use crate::error::Error;
use crate::picture::{MAX_PIXELS, MAX_SIDE};
use crate::render::browser::net::{Traffic, Usage};
use crate::render::chromium::{BrowserError, BrowserResult, text};

/// The most loads for one view. A second and a third may be needed to stop a carousel and to have fonts cached.
const MAX_RELOADS: usize = 3;

/// How much work [`Visit::settle`] does.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Goal {
    /// Everything that a freshly loaded or resized page needs, including a scroll through it.
    Load,
    /// Only wait for a settled page to come to rest again after a change.
    Rest,
}

/// A page in a tab.
pub(crate) struct Visit {
    pub page: Arc<Page>,
    pub tab: Tab,
    pub viewport: Viewport,
    pub status: PageStatus,
    /// The tab's count of navigations when the page was last read.
    pub read_at: u32,
    loads: u32,
    /// Whether the last load went on to another document.
    has_redirected: bool,
    /// The id of our script in the tab, and the keys of the timers that it suppresses.
    installed: Option<(Value, Vec<String>)>,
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
        let tab = Tab::open(browser, page.site.offline_proxy(), traffic, script::for_workers(page.work_timeout()))?;
        let scheme = json!({ "name": "prefers-color-scheme", "value": if options.dark { "dark" } else { "light" } });
        let motion = json!({ "name": "prefers-reduced-motion", "value": "no-preference" });
        tab.post("Emulation.setEmulatedMedia", json!({ "features": [scheme, motion] }));
        tab.post("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        tab.post("Emulation.setTimezoneOverride", json!({ "timezoneId": "UTC" }));
        tab.post("Emulation.setLocaleOverride", json!({ "locale": "en-US" }));
        if !tab.browser().is_launched() {
            tab.post("Emulation.setScrollbarsHidden", json!({ "hidden": true }));
            tab.post("Page.setDownloadBehavior", json!({ "behavior": "deny" }));
        }
        if page.is_drawing {
            tab.post(
                "Emulation.setDefaultBackgroundColorOverride",
                json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } }),
            );
        }
        Ok(Self {
            page: page.clone(),
            tab,
            viewport,
            status: PageStatus::default(),
            read_at: 0,
            loads: 0,
            has_redirected: false,
            installed: None,
            is_inspected: false,
            decodable_pictures: BTreeSet::new(),
        })
    }

    /// Shows a page at rest in `viewport`: in the `previous` tab if that gives the same result, else in a new one.
    pub(crate) fn at(
        previous: Option<Self>,
        page: &Arc<Page>,
        viewport: Viewport,
        records: bool,
    ) -> BrowserResult<Self> {
        let reusable = previous.filter(|visit| visit.is_reusable(viewport));
        let mut visit = reusable.map_or_else(|| Self::open(page, viewport, records), Ok)?;
        visit.show(viewport)?;
        Ok(visit)
    }

    /// Whether the next view would be the same in this tab as in a new one.
    fn is_reusable(&self, viewport: Viewport) -> bool {
        let can_be_cleared = !self.status.has_stored && !self.has_redirected;
        viewport.scale == self.viewport.scale && can_be_cleared && !self.tab.browser().connection.is_closed()
    }

    /// Allows a full timeout from now, for a new view or for a query about the last one.
    pub(crate) fn reset_deadline(&mut self) {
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
        if self.status.is_resizable && keeps_height && self.tab.page.navigations == self.read_at {
            self.resize()?;
            return self.settle(Goal::Load);
        }
        let mut held = Vec::new();
        for _ in 0..MAX_RELOADS {
            self.load(&held)?;
            // A script that measures text or pictures before they are there gets other numbers once they are cached.
            let is_media = |usage| matches!(usage, Usage::Font | Usage::Image);
            let has_media = self.tab.traffic.requests.iter().any(|got| is_media(got.usage()) && got.failure.is_none());
            let was_cold =
                self.loads == 1 && self.status.measured_early && has_media && !self.status.has_sized_pictures;
            if (self.status.cycles.is_empty() && !was_cold) || self.status.has_stored || !self.status.is_awaited_there {
                break;
            }
            held.append(&mut self.status.cycles);
        }
        Ok(())
    }

    /// Enables the DOM and CSS domains until the next view. They slow a load down, so they are off by default.
    pub(crate) fn enable_inspection(&mut self) -> BrowserResult<()> {
        if !std::mem::replace(&mut self.is_inspected, true) {
            self.tab.page.sheets.clear();
            self.tab.post("DOM.enable", json!({}));
            self.tab.post("DOM.getDocument", json!({ "depth": 0 }));
            self.tab.call("CSS.enable", json!({}))?;
        }
        Ok(())
    }

    /// Brings up one slide of a deck that shows one at a time.
    pub(crate) fn show_slide(&mut self, part: usize) -> BrowserResult<()> {
        self.tab.call_script::<()>("showSlide", json!([part]))?;
        self.settle(Goal::Rest)
    }

    fn resize(&mut self) -> BrowserResult<()> {
        let Viewport { width, height, scale } = self.viewport;
        let metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": scale, "mobile": false, "dontSetVisibleSize": self.tab.browser().is_launched(),
        });
        self.tab.call("Emulation.setDeviceMetricsOverride", metrics).map(drop)
    }

    /// Loads the page as a first-time visitor gets it. The timers whose keys are in `held` never fire.
    fn load(&mut self, held: &[String]) -> BrowserResult<()> {
        let page = self.page.clone();
        if self.loads > 0 {
            self.clear()?;
        }
        self.install(held)?;
        self.resize()?;
        for (name, value) in &page.setting.options.cookies {
            let cookie = json!({
                "name": name, "value": value, "url": page.site.url.as_str(), "path": "/",
                "sourcePort": page.site.url.port_or_known_default(),
            });
            self.tab.call("Network.setCookie", cookie).map_err(|error| match error {
                BrowserError::Refused(_) => {
                    Error::Usage(format!("the cookie {name} is not valid; write NAME=VALUE")).into()
                }
                error => error,
            })?;
        }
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
            cause => {
                return Err(
                    Error::render(&page.name, format!("{cause}; check the address, and that its server runs")).into()
                );
            }
        }
        while self.tab.page.navigations == before {
            self.tab.serve(self.tab.deadline)?;
        }
        self.settle(Goal::Load)?;
        self.has_redirected |= self.tab.page.navigations > before + 1;
        Ok(())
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

    fn install(&mut self, held: &[String]) -> BrowserResult<()> {
        match self.installed.take() {
            Some((id, known)) if known == held => {
                self.installed = Some((id, known));
                return Ok(());
            }
            Some((id, _)) => self.tab.post("Page.removeScriptToEvaluateOnNewDocument", json!({ "identifier": id })),
            None => {}
        }
        let (page, options) = (&self.page, &self.page.setting.options);
        let tallest = (MAX_PIXELS / u64::from(self.viewport.width.max(1))).min(MAX_SIDE.into());
        let config = json!({
            "css": page.css(), "held": held, "ignore": options.ignore_selectors, "subject": page.subject(),
            "waitFor": page.wait_for(), "maxHeight": tallest, "timeout": script::milliseconds(page.timeout()),
            "workTimeout": script::milliseconds(page.work_timeout()),
        });
        let source = script::for_frames(&config, page.script.as_deref().unwrap_or_default());
        let mut reply = self.tab.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }))?;
        self.installed = Some((reply["identifier"].take(), held.to_vec()));
        Ok(())
    }

    /// Runs the page until it has settled, following any navigation, and updates [`Self::status`].
    pub(crate) fn settle(&mut self, goal: Goal) -> BrowserResult<()> {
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
            goal = Goal::Load;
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

    fn run_to(&mut self, goal: Goal) -> BrowserResult<()> {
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
    pub(crate) fn await_network(&mut self) -> BrowserResult<()> {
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
