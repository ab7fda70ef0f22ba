//! Gathers a page's documents and files, and makes a recording of them that holds no secret.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use fidelis_core::layout::Bounds;
use fidelis_core::picture::Picture;
use fidelis_core::result::Rect;
use fidelis_core::secrets::Secrets;
use fidelis_source::RenderOptions;
use serde::Deserialize;
use serde_json::{Value, json};

use super::scrub::{Scrubber, resolve_hidden};
use crate::chromium::BrowserResult;
use crate::inspect::capture::capture_area;
use crate::net::recording::{Content, RecordedFile, RecordedView, Recording, for_each_value, key_of};
use crate::net::{HttpResponse, Usage, file_name};
use crate::session::Visit;

/// A document as `scripts/serialize.js` gives it.
#[derive(Deserialize)]
pub(super) struct Serialized {
    url: String,
    doctype: String,
    nodes: Value,
    pictures: Pictures,
    /// The values in the page's storage and its hidden fields.
    secrets: Vec<String>,
}

/// The addresses of pictures, by whether the capture shows their elements.
#[derive(Default, Deserialize)]
struct Pictures {
    shown: BTreeSet<String>,
    unshown: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Recorder {
    recording: Recording,
    /// The nodes at each width.
    documents: Vec<(u32, Value)>,
    /// By URL. A request that failed has no response.
    pub responses: BTreeMap<String, Option<HttpResponse>>,
    pictures: Pictures,
    pub secrets: Secrets,
}

/// The CSS that the options apply to a recording when it is drawn.
pub(super) fn selectors_of(options: &RenderOptions) -> String {
    Vec::from_iter(options.ignore_selectors.iter().chain(&options.element).chain([&options.css]).cloned()).join(" ")
}

impl Recorder {
    /// Adds a settled page, with its files and its secrets.
    pub(super) fn add_visit(&mut self, visit: &mut Visit, capture: &Picture) -> BrowserResult<()> {
        visit.reset_deadline();
        let (document, area) = (visit.tab.call_script("serialize", json!([]))?, capture_area(visit, 0));
        self.add_document(visit.viewport.width, document, capture, area.unwrap_or_default(), visit.viewport.scale);
        visit.cookie_values()?.iter().for_each(|value| self.secrets.add(value));
        self.add_responses(visit);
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

    /// Adds the document of one width. `capture` shows `area` of its page, at the pixel ratio `scale`.
    pub(super) fn add_document(&mut self, width: u32, document: Serialized, capture: &Picture, area: Rect, scale: f32) {
        let Serialized { url, doctype, mut nodes, pictures, secrets } = document;
        cut_out_pictures(&mut nodes, capture, area, scale);
        (self.recording.url, self.recording.doctype) = (url, doctype);
        self.documents.push((width, nodes));
        self.pictures.shown.extend(pictures.shown);
        self.pictures.unshown.extend(pictures.unshown);
        secrets.iter().for_each(|value| self.secrets.add(value));
    }

    /// The attributes that `selectors` ask for are kept.
    pub(super) fn finish(self, selectors: &str) -> Recording {
        let Self { mut recording, mut documents, mut responses, pictures, secrets } = self;
        let unshown: Vec<String> = pictures.unshown.difference(&pictures.shown).cloned().collect();
        for url in unshown {
            let redirect = responses.insert(url, None).flatten().filter(|response| response.status == 302);
            redirect.map(|redirect| responses.remove(redirect.header("location")));
        }
        let mut scrubber = Scrubber::new(secrets, selectors);
        resolve_hidden(&mut documents);
        documents.iter_mut().for_each(|(_, nodes)| scrubber.scrub_css(nodes));
        for response in responses.values_mut().flatten() {
            scrubber.scrub_body(response, !response.header("content-type").starts_with("image/"));
        }
        let key = |url: &str| scrubber.secrets.remove(&key_of(url)).into_owned();
        recording.url = key(&recording.url);
        for (width, mut nodes) in documents {
            scrubber.scrub_nodes(&mut nodes);
            let nodes = nodes.as_array_mut().map(std::mem::take).unwrap_or_default();
            let index = recording.documents.iter().position(|known| *known == nodes).unwrap_or_else(|| {
                recording.documents.push(nodes);
                recording.documents.len() - 1
            });
            recording.views.push(RecordedView { width, content: Content::Document(index) });
        }
        for (url, response) in responses {
            let file = match response {
                None => RecordedFile::Missing,
                Some(response) if response.status == 302 => RecordedFile::Redirect(key(response.header("location"))),
                Some(response) => {
                    let (name, content_type) =
                        (file_name(&key(&url), &response), response.header("content-type").into());
                    let extension = name.rsplit_once('.').map(|(_, end)| end).filter(|end| end.len() <= 5);
                    let asset = recording.add_asset(response.body, extension.unwrap_or("bin"));
                    RecordedFile::Body { asset, content_type }
                }
            };
            recording.files.insert(key(&url), file);
        }
        recording
    }
}

/// Fills in the pictures that no script can read, such as a video or a frame from another origin, from the capture.
fn cut_out_pictures(nodes: &mut Value, capture: &Picture, area: Rect, scale: f32) {
    for_each_value(nodes, &mut |value| {
        let Ok(bounds) = Bounds::deserialize(&value[".cut"]) else { return };
        let rect = bounds.rect().moved(-area.x, -area.y);
        let device = |length: f32| (length * scale).round();
        let [x, y, width, height] = [rect.x as f32, rect.y as f32, rect.width as f32, rect.height as f32].map(device);
        let (width, height) = ((width as u32).clamp(1, capture.width()), (height as u32).clamp(1, capture.height()));
        let png = capture.crop(x as i32, y as i32, width, height).png();
        *value = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)).into();
    });
}
