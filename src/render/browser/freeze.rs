//! Records a live page with all that it needs at any width.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::css::{self, FontFace};
use super::inspect::capture::{Capture, capture};
use super::inspect::page_audit::Description;
use super::inspect::problems::page_problems;
use super::net::{Archive, HttpResponse, Usage, file_name};
use super::session::{Page, Visit};
use crate::error::Result;
use crate::files;
use crate::picture::Picture;
use crate::render::chromium::BrowserResult;
use crate::render::settings::SourceSettings;
use crate::render::source::Source;
use crate::result::{Problem, Rect};

/// The most files that are fetched only because the page names them. A sheet of flags or emoji may name thousands.
const MAX_LINKED_FILES: usize = 1000;

/// The result of freezing a page: the materials that a builder may use, and what went wrong.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frozen {
    pub fonts: Vec<FrozenFont>,
    pub images: Vec<Asset>,
    /// The text as a reader would copy it.
    pub text: String,
    /// Charged to the reference.
    pub problems: Vec<Problem>,
    /// The widths at which the frozen page does not draw exactly what the live page drew.
    pub mismatches: Vec<Mismatch>,
}

/// One width of a page as it was while it was recorded, and as it is drawn from the recording.
#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    pub width: u32,
    pub live: Picture,
    pub frozen: Picture,
    /// What the options' selectors ignore on either side.
    pub ignored: Vec<Rect>,
}

/// A recorded file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asset {
    /// A plain file name that no other asset of the page has.
    pub name: String,
    /// Where it lies, below the frozen page's folder.
    pub path: PathBuf,
}

/// A font file, with the descriptors of its `@font-face` rule. Those that the rule leaves out are empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrozenFont {
    pub asset: Asset,
    pub family: String,
    pub weight: String,
    pub style: String,
    pub unicode_range: String,
}

/// What the page's markup names; see `linkedFiles` in `scripts/main.js`.
#[derive(Deserialize)]
struct LinkedFiles {
    base: String,
    css: String,
    pictures: Vec<String>,
}

/// All that is known of a page so far. URLs are absolute.
#[derive(Default)]
struct Recorder {
    recording: BTreeMap<String, HttpResponse>,
    /// What the page itself asked for.
    used: BTreeSet<String>,
    /// The pictures that the page names, and might request at another width.
    pictures: BTreeSet<String>,
    faces: Vec<FontFace>,
    text: String,
    problems: Vec<Problem>,
    /// The live page at each width where it was built from exactly the recorded responses.
    captures: Vec<(u32, Capture)>,
}

/// Loads a page at each of `widths`, fetches what its CSS and `srcset` name besides, and writes it all `into` a folder.
pub(crate) fn freeze(source: &Source, setting: &SourceSettings, widths: &[u32], into: &Path) -> Result<Frozen> {
    let page = Page::new(source, setting)?;
    let mut recorder = Recorder::default();
    recorder.record(&page, widths).map_err(|error| page.error(error))?;
    let places = Archive::write(into, &page.site.url, &recorder.recording)?;
    let materials = recorder.materials(&places);
    let replay = Page::new(&into.into(), setting)?;
    let mismatches = mismatches(&replay, recorder.captures).map_err(|error| page.error(error))?;
    Ok(Frozen { mismatches, ..materials })
}

/// Draws the frozen page beside each capture of the live one. What was not recorded, such as the messages of a socket
/// or an event stream, is missing from it.
fn mismatches(replay: &Arc<Page>, captures: Vec<(u32, Capture)>) -> BrowserResult<Vec<Mismatch>> {
    let (mut last, mut found) = (None, Vec::new());
    for (width, live) in captures {
        let visit = Visit::at(last.take(), replay, replay.viewport(width), false)?;
        let (frozen, ignored) = match capture(last.insert(visit), 0)? {
            Some(frozen) => (frozen.picture, [live.ignored, frozen.ignored].concat()),
            None => (Picture::filled(1, 1, [255; 3]), Vec::new()),
        };
        if frozen != live.picture {
            found.push(Mismatch { width, live: live.picture, frozen, ignored });
        }
    }
    Ok(found)
}

impl Recorder {
    fn record(&mut self, page: &Arc<Page>, widths: &[u32]) -> BrowserResult<()> {
        let mut kept: Option<Visit> = None;
        for viewport in widths.iter().map(|width| page.viewport(*width)) {
            let visit = Visit::at(kept.take(), page, viewport, true)?;
            let visit = kept.insert(visit);
            let live = capture(visit, 0)?.filter(|live| live.moving.is_empty() && self.agrees_with(visit));
            self.captures.extend(live.map(|live| (viewport.width, live)));
            self.note(visit)?;
        }
        let Some(mut visit) = kept else { return Ok(()) };
        let fonts =
            self.faces.iter().filter(|face| self.source_of(face).is_none()).filter_map(|face| face.sources.first());
        let wanted =
            fonts.chain(&self.pictures).filter(|url| url.starts_with("http") && !self.recording.contains_key(*url));
        let wanted = json!([wanted.take(MAX_LINKED_FILES).collect::<Vec<_>>()]);
        visit.reset_deadline();
        visit.tab.call_script::<()>("fetchAll", wanted)?;
        visit.await_network()?;
        self.keep(&mut visit);
        Ok(())
    }

    /// Whether the visit got the same bodies as those already recorded. A server may answer differently each time.
    fn agrees_with(&self, visit: &Visit) -> bool {
        let mut received = visit.tab.traffic.recording.iter().flatten();
        received.all(|(key, response)| self.recording.get(key).is_none_or(|first| first.body == response.body))
    }

    /// Takes over the visit's responses. The first response to a request wins, so every width replays the same page.
    fn keep(&mut self, visit: &mut Visit) {
        for (key, response) in visit.tab.traffic.recording.replace(BTreeMap::new()).unwrap_or_default() {
            self.recording.entry(key).or_insert(response);
        }
    }

    fn note(&mut self, visit: &mut Visit) -> BrowserResult<()> {
        let new: Vec<Problem> =
            page_problems(visit).into_iter().filter(|problem| !self.problems.contains(problem)).collect();
        self.problems.extend(new);
        let Description { text, .. } = visit.tab.call_script("describe", json!([]))?;
        let known: BTreeSet<&str> = self.text.lines().collect();
        let added: String = text.lines().filter(|line| !known.contains(line)).flat_map(|line| [line, "\n"]).collect();
        self.text += &added;
        let mut linked = visit.tab.call_in_frames::<LinkedFiles>("linkedFiles", json!([]))?;
        linked.push(visit.tab.call_script("linkedFiles", json!([]))?);
        self.keep(visit);
        for LinkedFiles { base, css, pictures } in linked {
            self.pictures.extend(pictures.iter().filter_map(|link| resolve(&base, link)));
            self.read_css(&base, &css);
        }
        for request in &visit.tab.traffic.requests {
            let key = key_of(&request.url);
            if !self.used.insert(key.clone()) {
                continue;
            }
            if request.usage() == Usage::Stylesheet
                && let Some((url, sheet)) = HttpResponse::follow(&self.recording, &key)
            {
                let (url, css) = (url.to_owned(), files::text(&sheet.body));
                self.read_css(&url, &css);
            } else if matches!(request.usage(), Usage::Image | Usage::Font) {
                self.recording.extend(HttpResponse::inline(&request.url).map(|response| (key, response)));
            }
        }
        Ok(())
    }

    fn read_css(&mut self, base: &str, css: &str) {
        let (faces, pictures) = css::files(css);
        self.pictures.extend(pictures.iter().filter_map(|link| resolve(base, link)));
        for mut face in faces {
            face.sources = face.sources.iter().filter_map(|link| resolve(base, link)).collect();
            if !self.faces.contains(&face) {
                self.faces.push(face);
            }
        }
    }

    /// The key of the first of a face's files that was recorded.
    fn source_of(&self, face: &FontFace) -> Option<&str> {
        face.sources.iter().find_map(|url| Some(HttpResponse::follow(&self.recording, url)?.0))
    }

    fn materials(&self, places: &BTreeMap<String, PathBuf>) -> Frozen {
        let mut names: BTreeMap<PathBuf, String> = BTreeMap::new();
        let mut asset = |key: &str| {
            let (path, plain) = (places.get(key)?.clone(), file_name(key, self.recording.get(key)?));
            let mut choices = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{number}-{plain}")));
            let free = choices.find(|name| !names.values().any(|taken| taken.eq_ignore_ascii_case(name)))?;
            Some(Asset { name: names.entry(path.clone()).or_insert(free).clone(), path })
        };
        let is_used = |face: &&FontFace| face.sources.iter().any(|url| self.used.contains(url));
        let families: BTreeSet<&str> = self.faces.iter().filter(is_used).map(|face| face.family.as_str()).collect();
        let fonts = self.faces.iter().filter(|face| families.contains(face.family.as_str())).filter_map(|face| {
            let (family, weight, style) = (face.family.clone(), face.weight.clone(), face.style.clone());
            Some(FrozenFont {
                asset: asset(self.source_of(face)?)?,
                family,
                weight,
                style,
                unicode_range: face.unicode_range.clone(),
            })
        });
        let fonts = fonts.collect();
        let is_picture = |response: &HttpResponse| {
            response.header("content-type").starts_with("image/") || image::guess_format(&response.body).is_ok()
        };
        let pictures = self.recording.iter().filter(|(_, response)| response.status == 200 && is_picture(response));
        let images: BTreeMap<String, Asset> =
            pictures.filter_map(|(key, _)| asset(key)).map(|found| (found.name.clone(), found)).collect();
        Frozen {
            fonts,
            images: images.into_values().collect(),
            text: self.text.clone(),
            problems: self.problems.clone(),
            mismatches: Vec::new(),
        }
    }
}

fn resolve(base: &str, link: &str) -> Option<String> {
    Some(key_of(Url::parse(base).ok()?.join(link).ok()?.as_str()))
}

/// A URL's key in the recording. A `data:` URL is keyed by a digest of its content.
fn key_of(url: &str) -> String {
    match HttpResponse::inline(url) {
        Some(response) => format!("data:/inline-{}", &files::digest(response.body)[..8]),
        None => url.split('#').next().unwrap_or(url).into(),
    }
}
