//! Loads a page at each width, and keeps both its documents and its screenshots.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::scrub::Scrubber;
use crate::error::{Error, Result};
use crate::render::browser::inspect::capture::capture_area;
use crate::render::browser::net::recording::{
    Content, RecordedFile, RecordedView, Recording, Screenshot, for_each_value, key_of,
};
use crate::render::browser::net::{HttpResponse, Usage, file_name};
use crate::render::browser::renderer::PageRenderer;
use crate::render::browser::session::{Page, Visit};
use crate::render::chromium::{BrowserResult, text};
use crate::render::layout::Bounds;
use crate::render::renderer::{Drawn, Shot};
use crate::render::settings::SourceSettings;
use crate::render::source::Source;
use crate::result::{Problem, ProblemKind, Rect};

/// Two recordings of the same loads. The documents can stand for the page only if they draw what the screenshots show.
#[derive(Default)]
pub(crate) struct Draft {
    pub documents: Recording,
    pub screenshots: Recording,
    pub problems: Vec<Problem>,
    /// The classes of the page's body.
    pub body_classes: Vec<String>,
}

/// A document as `scripts/serialize.js` gives it.
#[derive(Deserialize)]
struct Serialized {
    url: String,
    doctype: String,
    nodes: Value,
    /// The values in the page's storage and its hidden fields.
    secrets: Vec<String>,
}

/// What the loads have brought so far, before it is scrubbed.
#[derive(Default)]
struct Recorder {
    draft: Draft,
    /// The nodes at each width.
    documents: Vec<(u32, Value)>,
    /// By URL. A request that failed has no response.
    responses: BTreeMap<String, Option<HttpResponse>>,
    secrets: Vec<String>,
}

/// Records a page at the options' widths.
pub(crate) fn draft(source: &Source, setting: &SourceSettings) -> Result<Draft> {
    let (page, mut recorder) = (Page::new(source, setting)?, Recorder::default());
    for &width in &setting.options.widths {
        recorder.add_view(&page, width).map_err(|error| page.error(error))?;
    }
    Ok(recorder.finish(&page))
}

impl Recorder {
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
        let Serialized { url, doctype, mut nodes, secrets } = visit.tab.call_script("serialize", json!([]))?;
        cut_out_pictures(&mut nodes, &shot, capture_area(&visit, 0).unwrap_or_default(), visit.viewport.scale);
        self.documents.push((width, nodes));
        let cookies = visit.tab.call("Network.getAllCookies", json!({}))?;
        self.secrets.extend(cookies["cookies"].as_array().into_iter().flatten().map(|it| text(&it["value"]).into()));
        self.secrets.extend(secrets);
        self.add_responses(&visit);

        let Draft { documents, screenshots, problems, .. } = &mut self.draft;
        (documents.url, documents.doctype) = (url, doctype);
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
                    self.responses
                        .insert(request.url.clone(), Some(HttpResponse { status: 302, headers, body: Vec::new() }));
                    self.responses.insert(url.into(), Some(response.clone()));
                }
                None if is_drawn || request.failure.is_some() && request.kind == "Other" => {
                    self.responses.entry(request.url.clone()).or_default();
                }
                _ => {}
            }
        }
    }

    fn finish(self, page: &Page) -> Draft {
        let Self { mut draft, documents, responses, mut secrets } = self;
        let options = &page.setting.options;
        secrets.extend(page.storage_state.values().cloned());
        secrets.extend(options.headers.iter().chain(&options.cookies).map(|(_, value)| value.clone()));
        secrets.extend(page.steps.iter().filter(|step| step.variable().is_some()).filter_map(|step| step.text().ok()));
        let selectors = options.ignore_selectors.iter().chain(&options.element).chain([&options.css]).cloned();
        let scrubber = Scrubber::new(&secrets, &responses, &documents, selectors);

        let recording = &mut draft.documents;
        recording.url = scrubber.without_tokens(&recording.url);
        draft.screenshots.url.clone_from(&recording.url);
        for (width, mut nodes) in documents {
            scrubber.scrub_nodes(&mut nodes);
            let nodes = nodes.as_array_mut().map(std::mem::take).unwrap_or_default();
            let classes = nodes.iter().find(|node| node[1] == "body").map_or("", |body| text(&body[2]["class"]));
            draft.body_classes.extend(classes.split_whitespace().map(String::from));
            let index = recording.documents.iter().position(|known| *known == nodes).unwrap_or_else(|| {
                recording.documents.push(nodes);
                recording.documents.len() - 1
            });
            recording.views.push(RecordedView { width, content: Content::Document(index) });
        }
        for (url, response) in responses {
            let file = match response {
                None => RecordedFile::Missing,
                Some(response) if response.status == 302 => {
                    RecordedFile::Redirect(scrubber.key(response.header("location")))
                }
                Some(response) => {
                    let (name, content_type) =
                        (file_name(&key_of(&url), &response), response.header("content-type").into());
                    let extension = name.rsplit_once('.').map(|(_, end)| end).filter(|end| end.len() <= 5);
                    let asset = recording.add_asset(scrubber.scrub_body(response), extension.unwrap_or("bin"));
                    RecordedFile::Body { asset, content_type }
                }
            };
            recording.files.insert(scrubber.key(&url), file);
        }
        draft
    }
}

/// Fills in the pictures that no script can read, such as a video or a frame from another origin, from the capture.
fn cut_out_pictures(nodes: &mut Value, shot: &Shot, area: Rect, scale: f32) {
    for_each_value(nodes, &mut |value| {
        let Ok(bounds) = Bounds::deserialize(&value[".cut"]) else { return };
        let rect = bounds.rect().moved(-area.x, -area.y);
        let device = |length: f32| (length * scale).round();
        let [x, y, width, height] = [rect.x as f32, rect.y as f32, rect.width as f32, rect.height as f32].map(device);
        let (width, height) =
            ((width as u32).clamp(1, shot.picture.width()), (height as u32).clamp(1, shot.picture.height()));
        let png = shot.picture.crop(x as i32, y as i32, width, height).png();
        *value = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)).into();
    });
}
