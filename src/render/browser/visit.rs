//! Gets a page into a tab at some size and brings it to rest: by resizing where that gives what a fresh load would,
//! and by loading it afresh otherwise.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use super::connection::{Answer, Fault, text};
use super::problems::Troubles;
use super::survey::Usage;
use super::tab::Tab;
use super::traffic::Traffic;
use crate::error::Error;
use crate::picture::{MAX_PIXELS, MAX_SIDE};
use crate::render::layout::Bounds;

/// Our side of every page.
const MODULES: &str = concat!(
    include_str!("page/real.js"),
    include_str!("page/clock.js"),
    include_str!("page/watch.js"),
    include_str!("page/pin.js"),
    include_str!("page/reveal.js"),
    include_str!("page/settle.js"),
    include_str!("page/troubles.js"),
    include_str!("page/main.js"),
);

/// The modules as one script, since only that can run before a page's own. Its `install` is then called.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let code = MODULES.lines().filter(|line| !line.starts_with("import "));
    code.flat_map(|line| [line.trim_start_matches("export "), "\n"]).collect()
});

/// One request may take this part of a view's time before the page is drawn without it.
const PATIENCE_SHARE: u32 = 3;

/// How often a page is loaded again for one view, to hold a carousel or to find its fonts in place.
const MAX_RELOADS: usize = 3;

/// The viewport, in CSS pixels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Viewport {
    pub width: u32,
    pub height: u32,
    pub scale: f32,
}

/// What a page at rest says of itself; see `read` in `page/main.js`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Reading {
    pub height: f64,
    /// How far the page reaches to the left of its viewport.
    pub overhang: f64,
    pub scroll_width: Option<u32>,
    /// The matches of the selector for the element or the slides.
    pub subjects: Vec<Bounds>,
    /// The matches of each selector that is ignored.
    pub ignored: Vec<Vec<Bounds>>,
    /// The frames that are not painted until they are scrolled to.
    pub far_frames: Vec<Bounds>,
    pub is_awaited_there: bool,
    /// Whether quick timers still run.
    pub is_restless: bool,
    /// Whether it grew each time that it was scrolled to its end.
    pub is_endless: bool,
    /// Whether it holds something that our clock does not govern.
    pub may_move: bool,
    pub troubles: Troubles,
    cycles: Vec<String>,
    measured_early: bool,
    has_sized_pictures: bool,
    has_stored: bool,
    is_resizable: bool,
}

/// A page in a tab.
pub(super) struct Visit {
    pub page: Arc<Page>,
    pub tab: Tab,
    pub viewport: Viewport,
    pub reading: Reading,
    /// The tab's count of navigations when the page was last read.
    pub read_at: u32,
    loads: u32,
    /// Whether the last load went on to another document.
    has_wandered: bool,
    /// The id of our script in the tab, and the timers that it holds.
    installed: Option<(Value, Vec<String>)>,
    /// Whether the DOM and CSS domains are on.
    pub is_inspected: bool,
}

impl Visit {
    /// Opens a tab for a page, which may keep every answer that it gets.
    pub(super) fn open(page: &Arc<Page>, viewport: Viewport, records: bool) -> Answer<Self> {
        let options = &page.setting.options;
        let browser = page.setting.studio.browsers.get(options)?;
        let tab = Tab::open(browser, page.site.fence(), Traffic::new(page.site.clone(), records))?;
        let scheme = json!({ "name": "prefers-color-scheme", "value": if options.dark { "dark" } else { "light" } });
        let motion = json!({ "name": "prefers-reduced-motion", "value": "no-preference" });
        tab.post("Emulation.setEmulatedMedia", json!({ "features": [scheme, motion] }));
        tab.post("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        tab.post("Emulation.setTimezoneOverride", json!({ "timezoneId": "UTC" }));
        tab.post("Emulation.setLocaleOverride", json!({ "locale": "en-US" }));
        if !tab.browser().is_ours() {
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
            reading: Reading::default(),
            read_at: 0,
            loads: 0,
            has_wandered: false,
            installed: None,
            is_inspected: false,
        })
    }

    /// Whether the next view would be the same in this tab as in a new one.
    pub(super) fn is_reusable(&self, viewport: Viewport) -> bool {
        let can_be_cleared = !self.reading.has_stored && !self.has_wandered;
        viewport.scale == self.viewport.scale && can_be_cleared && !self.tab.browser().connection.is_closed()
    }

    /// Starts the time of a view or of a question about it.
    pub(super) fn start_clock(&mut self) {
        const FOR_EVER: Duration = Duration::from_secs(1 << 24);
        self.tab.deadline = Instant::now() + self.page.setting.options.timeout.min(FOR_EVER);
    }

    /// Shows the page at rest in a viewport.
    pub(super) fn show(&mut self, viewport: Viewport) -> Answer<()> {
        self.start_clock();
        if std::mem::take(&mut self.is_inspected) {
            self.tab.post("CSS.disable", json!({}));
            self.tab.post("DOM.disable", json!({}));
        }
        let keeps_height = viewport.height == self.viewport.height || self.page.is_drawing;
        self.viewport = viewport;
        if self.reading.is_resizable && keeps_height && self.tab.page.navigations == self.read_at {
            self.resize()?;
            return self.settle("whole");
        }
        let mut held = Vec::new();
        for _ in 0..MAX_RELOADS {
            self.load(&held)?;
            // A script that measures text or pictures before they are there gets other numbers once they are cached.
            let is_media = |usage| matches!(usage, Usage::Font | Usage::Image);
            let has_media = self.tab.traffic.exchanges.iter().any(|got| is_media(got.usage()) && got.failure.is_none());
            let was_cold =
                self.loads == 1 && self.reading.measured_early && has_media && !self.reading.has_sized_pictures;
            if (self.reading.cycles.is_empty() && !was_cold) || self.reading.has_stored {
                break;
            }
            held.append(&mut self.reading.cycles);
        }
        Ok(())
    }

    fn resize(&mut self) -> Answer<()> {
        let Viewport { width, height, scale } = self.viewport;
        let metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": scale, "mobile": false, "dontSetVisibleSize": self.tab.browser().is_ours(),
        });
        self.tab.call("Emulation.setDeviceMetricsOverride", metrics).map(drop)
    }

    /// Loads the page as a first-time visitor gets it, with some of its timers held.
    fn load(&mut self, held: &[String]) -> Answer<()> {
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
            self.tab.call("Network.setCookie", cookie).map_err(|fault| match fault {
                Fault::Refused(_) => Error::Usage(format!("the cookie {name} is not valid; write NAME=VALUE")).into(),
                fault => fault,
            })?;
        }
        let before = self.tab.page.navigations;
        let reply = self.tab.call("Page.navigate", json!({ "url": page.site.url.as_str() }))?;
        self.loads += 1;
        match text(&reply["errorText"]).trim_start_matches("net::") {
            "" | "ERR_HTTP_RESPONSE_CODE_FAILURE" => {}
            "ERR_ABORTED" => {
                return Err(
                    Error::render(&page.name, "it is a download and no page; save it, and name the file").into()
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
        self.settle("whole")?;
        self.has_wandered |= self.tab.page.navigations > before + 1;
        Ok(())
    }

    /// Removes what the last load left behind.
    fn clear(&mut self) -> Answer<()> {
        self.tab.ask_frames::<()>("leave", json!([]))?;
        match self.tab.ask::<()>("leave", json!([])) {
            Ok(()) | Err(Fault::Refused(_)) => {}
            Err(fault) => return Err(fault),
        }
        // Going to a fragment of the page that is shown would only scroll it.
        if self.page.site.url.fragment().is_some() {
            self.tab.call("Page.navigate", json!({ "url": "about:blank" }))?;
            self.await_network()?;
        }
        // From a `srcset` the browser prefers a larger picture that it already has.
        if self.reading.has_sized_pictures {
            self.tab.post("Network.setCacheDisabled", json!({ "cacheDisabled": true }));
            self.tab.post("Network.setCacheDisabled", json!({ "cacheDisabled": false }));
        }
        self.tab.call("Network.clearBrowserCookies", json!({})).map(drop)
    }

    fn install(&mut self, held: &[String]) -> Answer<()> {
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
            "waitFor": page.wait_for(), "patience": self.patience().as_millis() as u64, "maxHeight": tallest,
        });
        let script = page.script.as_deref().unwrap_or_default();
        let source =
            format!("(() => {{'use strict';{}return install}})()({{...{config}, script() {{{script}\n}}}})", *SCRIPT);
        let mut reply = self.tab.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }))?;
        self.installed = Some((reply["identifier"].take(), held.to_vec()));
        Ok(())
    }

    fn patience(&self) -> Duration {
        self.page.setting.options.timeout / PATIENCE_SHARE
    }

    /// Steps the page towards a goal of `page/settle.js` and reads it. A page that moves on is followed.
    pub(super) fn settle(&mut self, goal: &str) -> Answer<()> {
        let mut goal = goal;
        loop {
            self.await_network()?;
            let document = self.tab.page.navigations;
            let outcome = self.run_to(goal).and_then(|()| self.read());
            if self.tab.page.navigations == document && !self.tab.page.is_loading {
                self.read_at = document;
                return outcome.or_else(|fault| self.explain(fault));
            }
            outcome.or_else(|fault| if matches!(fault, Fault::Refused(_)) { Ok(()) } else { Err(fault) })?;
            goal = "whole";
        }
    }

    /// A script of ours fails when the user's selector is none.
    fn explain(&mut self, fault: Fault) -> Answer<()> {
        if matches!(fault, Fault::Refused(_))
            && let Ok(selector) = self.tab.ask::<String>("badSelector", json!([]))
        {
            return Err(Error::Usage(format!("{selector:?} is no CSS selector; check its spelling and quotes")).into());
        }
        Err(fault)
    }

    fn run_to(&mut self, goal: &str) -> Answer<()> {
        let (document, mut seen, mut goal) = (self.tab.page.navigations, None, goal);
        while self.tab.page.navigations == document {
            let arrivals = self.tab.traffic.arrivals;
            let args = json!([goal, seen.replace(arrivals) != Some(arrivals)]);
            let are_frames_done = !self.tab.ask_frames::<bool>("step", args.clone())?.contains(&false);
            let is_done: bool = self.tab.ask("step", args)?;
            self.await_network()?;
            if is_done && are_frames_done && self.tab.traffic.arrivals == arrivals {
                break;
            }
            if is_done {
                goal = "rest";
            }
        }
        Ok(())
    }

    /// Serves the page until it has loaded and no answer is on its way.
    pub(super) fn await_network(&mut self) -> Answer<()> {
        let (patience, began) = (self.patience(), Instant::now());
        while let Some(since) = self.tab.traffic.waiting_since().or(self.tab.page.is_loading.then_some(began)) {
            if since.elapsed() < patience {
                self.tab
                    .serve(Instant::now() + patience.saturating_sub(since.elapsed()).min(Duration::from_secs(1)))?;
                continue;
            }
            // A page that is busy cannot say what has arrived, so only one that answers is taken at its word.
            self.tab.call("Runtime.getIsolateId", json!({}))?;
            if self.tab.traffic.give_up(patience)
                || self.tab.traffic.waiting_since().is_none() && self.tab.page.is_loading
            {
                self.tab.call("Page.stopLoading", json!({}))?;
                self.tab.page.is_loading = false;
            }
        }
        Ok(())
    }

    fn read(&mut self) -> Answer<()> {
        let failed = json!([self.tab.traffic.failed_urls()]);
        self.reading = self.tab.ask("read", failed.clone())?;
        for frame in self.tab.ask_frames::<Reading>("read", failed)? {
            self.reading.troubles.add(frame.troubles);
            self.reading.is_restless |= frame.is_restless;
            self.reading.may_move |= frame.may_move;
            self.reading.has_stored |= frame.has_stored;
            self.reading.has_sized_pictures |= frame.has_sized_pictures;
            self.reading.cycles.extend(frame.cycles);
        }
        Ok(())
    }
}
