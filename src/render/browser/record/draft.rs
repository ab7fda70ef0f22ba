//! Loads a page at each width, and keeps both its documents and its screenshots.

use std::sync::Arc;

use serde_json::json;

use super::recorder::Recorder;
use crate::error::{Error, Result};
use crate::render::browser::inspect::capture::capture_area;
use crate::render::browser::net::recording::{Content, RecordedView, Recording, Screenshot};
use crate::render::browser::net::{HttpResponse, Usage};
use crate::render::browser::renderer::PageRenderer;
use crate::render::browser::session::{Page, Visit};
use crate::render::chromium::{BrowserResult, text};
use crate::render::renderer::{Drawn, Shot};
use crate::render::settings::SourceSettings;
use crate::render::source::Source;
use crate::result::{Problem, ProblemKind};

/// Two recordings of the same loads. The documents can stand for the page only if they draw what the screenshots show.
#[derive(Default)]
pub(crate) struct Draft {
    pub documents: Recording,
    pub screenshots: Recording,
    pub problems: Vec<Problem>,
    /// The classes of the page's body.
    pub body_classes: Vec<String>,
}

/// What the loads have brought so far.
#[derive(Default)]
struct Loads {
    draft: Draft,
    recorder: Recorder,
}

/// Records a page at the options' widths.
pub(crate) fn draft(source: &Source, setting: &SourceSettings) -> Result<Draft> {
    let (page, mut loads) = (Page::new(source, setting)?, Loads::default());
    for &width in &setting.options.widths {
        loads.add_view(&page, width).map_err(|error| page.error(error))?;
    }
    Ok(loads.finish(&page))
}

impl Loads {
    fn add_view(&mut self, page: &Arc<Page>, width: u32) -> BrowserResult<()> {
        let mut visit = Visit::at(None, page, page.viewport(width), true)?;
        if visit.has_literal_password {
            let advice = "a step spells out a password, which would be stored in the suite; \
                write $NAME in its place, and put the password in that environment variable";
            return Err(Error::Usage(advice.into()).into());
        }
        let shot = match PageRenderer::new(page.clone(), Vec::new()).capture_view(&mut visit, 0)? {
            Drawn::Shot(shot) => shot,
            Drawn::Lost(problem) => return Err(Error::render(&page.name, problem.message).into()),
        };
        visit.reset_deadline();
        let (document, area) = (visit.tab.call_script("serialize", json!([]))?, capture_area(&visit, 0));
        self.recorder.add_document(width, document, &shot.picture, area.unwrap_or_default(), visit.viewport.scale);
        let cookies = visit.tab.call("Network.getAllCookies", json!({}))?;
        self.recorder
            .secrets
            .extend(cookies["cookies"].as_array().into_iter().flatten().map(|it| text(&it["value"]).into()));
        self.add_responses(&visit);

        let Draft { screenshots, problems, .. } = &mut self.draft;
        let blank = Problem::spoiling(page.setting.side, ProblemKind::Blank, "the render is blank: nothing was drawn");
        let found = shot.problems.into_iter().chain(shot.picture.is_flat().then(|| blank.about("page")));
        problems.extend(found.filter(|problem| !problems.contains(problem)).collect::<Vec<_>>());
        let Shot { ignored, scroll_width, overhang, .. } = shot;
        let (asset, scale) = (screenshots.add_asset(shot.picture.png(), "png"), visit.viewport.scale);
        let content = Content::Screenshot(Screenshot { asset, scale, ignored, scroll_width, overhang });
        screenshots.views.push(RecordedView { width, content });
        Ok(())
    }

    /// Keeps the stylesheets, pictures and fonts, with the redirects that led to them. Scripts and data are left out.
    fn add_responses(&mut self, visit: &Visit) {
        let Some(received) = &visit.tab.traffic.recording else { return };
        for request in visit.tab.traffic.requests.iter().filter(|request| request.url.starts_with("http")) {
            let is_drawn = matches!(request.usage(), Usage::Stylesheet | Usage::Image | Usage::Font);
            match HttpResponse::follow(received, &request.url) {
                Some((url, response)) if is_drawn || request.mime.starts_with("image/") => {
                    let headers = [("location".into(), url.into())].into();
                    self.recorder
                        .responses
                        .insert(request.url.clone(), Some(HttpResponse { status: 302, headers, body: Vec::new() }));
                    self.recorder.responses.insert(url.into(), Some(response.clone()));
                }
                None if is_drawn || request.failure.is_some() && request.kind == "Other" => {
                    self.recorder.responses.entry(request.url.clone()).or_default();
                }
                _ => {}
            }
        }
    }

    fn finish(self, page: &Page) -> Draft {
        let Self { mut draft, mut recorder } = self;
        let (options, secrets) = (&page.setting.options, &mut recorder.secrets);
        secrets.extend(page.storage_state.values().cloned());
        secrets.extend(options.headers.iter().chain(&options.cookies).map(|(_, value)| value.clone()));
        secrets.extend(page.steps.iter().filter(|step| step.variable().is_some()).filter_map(|step| step.text().ok()));
        let selectors = options.ignore_selectors.iter().chain(&options.element).chain([&options.css]).cloned();
        draft.documents = recorder.finish(selectors);
        draft.screenshots.url.clone_from(&draft.documents.url);
        let bodies = draft.documents.documents.iter().filter_map(|nodes| nodes.iter().find(|node| node[1] == "body"));
        draft.body_classes =
            bodies.flat_map(|body| text(&body[2]["class"]).split_whitespace()).map(Into::into).collect();
        draft
    }
}
