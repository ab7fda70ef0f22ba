//! Records a live page with all that it needs at any width.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use fidelis_core::error::Result;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, Rect};
use fidelis_core::secrets::{self, Secrets};
use fidelis_source::Source;
use fidelis_system::files;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::chromium::BrowserResult;
use crate::css::{self, FontFace};
use crate::inspect::capture::{Capture, capture};
use crate::inspect::page_audit::Description;
use crate::inspect::problems::page_problems;
use crate::net::{Archive, HttpResponse, Usage, file_name};
use crate::session::{Page, Visit, secrets_of};
use crate::settings::PageSettings;

/// The length from which an ignored text is replaced in a page's files. A shorter one may also be a word of its code.
const MIN_PRIVATE_LENGTH: usize = 8;

/// The most files that are fetched only because the page names them. A sheet of flags or emoji may name thousands.
const MAX_LINKED_FILES: usize = 1000;

/// The result of freezing a page: the materials that a builder may use, and what went wrong.
#[derive(Clone, Debug, Default)]
pub struct Frozen {
    pub fonts: Vec<FrozenFont>,
    pub images: Vec<Asset>,
    /// The text as a reader would copy it.
    pub text: String,
    /// Charged to the reference.
    pub problems: Vec<Problem>,
    /// Set if a server answered to a secret. Any response may then be private, so the page was not written.
    pub is_signed_in: bool,
    /// The widths at which the frozen page does not draw exactly what the live page drew.
    pub mismatches: Vec<Mismatch>,
}

/// One width of a page as it was while it was recorded, and as it is drawn from the recording.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub width: u32,
    pub live: Picture,
    pub frozen: Picture,
    /// What the options' selectors ignore on either side.
    pub ignored: Vec<Rect>,
}

/// A recorded file.
#[derive(Clone, Debug, Default)]
pub struct Asset {
    /// A plain file name that no other asset of the page has.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A font file, with the descriptors of its `@font-face` rule. Those that the rule leaves out are empty.
#[derive(Clone, Debug, Default)]
pub struct FrozenFont {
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

/// The page's texts by whether a capture shows them; see `privateTexts` in `scripts/privacy.js`.
#[derive(Default, Deserialize)]
struct Texts {
    shown: BTreeSet<String>,
    ignored: BTreeSet<String>,
    outside: BTreeSet<String>,
    hidden: BTreeSet<String>,
    secrets: BTreeSet<String>,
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
    /// One for each width.
    texts: Vec<Texts>,
    has_used_network: bool,
    has_typed_password: bool,
    /// The live page at each width where it was built from exactly the recorded responses.
    captures: Vec<(u32, Capture)>,
}

/// Loads a page at each of `widths`, fetches what its CSS and `srcset` name besides, and writes it all `into` a folder,
/// without its secrets.
pub fn freeze(source: &Source, setting: &PageSettings, widths: &[u32], into: &Path) -> Result<Frozen> {
    let page = Page::new(source, setting)?;
    let mut recorder = Recorder::default();
    recorder.record(&page, widths).map_err(|error| page.error(error))?;
    let secrets = secrets_of(&setting.options);
    let has_credentials = !secrets.is_empty() || recorder.has_typed_password || page.site.has_credentials();
    recorder.remove_secrets(secrets);
    let materials = recorder.materials();
    if has_credentials && recorder.has_used_network {
        return Ok(Frozen { is_signed_in: true, ..materials });
    }
    Archive::write(into, &page.site.url, &recorder.recording)?;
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
            visit.refuse_literal_password()?;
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
        let mut texts: Texts = visit.tab.call_script("privateTexts", json!([]))?;
        texts.secrets.extend(visit.cookie_values()?);
        self.texts.push(texts);
        self.has_used_network |= visit.tab.traffic.used_network;
        self.has_typed_password |= visit.has_typed_password;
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

    /// Replaces every secret, every token that no width shows, and the ignored texts, alike in all files and addresses.
    fn remove_secrets(&mut self, mut secrets: Secrets) {
        let all = |kind: fn(&Texts) -> &BTreeSet<String>| self.texts.iter().flat_map(kind).collect::<BTreeSet<_>>();
        let (shown, ignored) = (all(|texts| &texts.shown), all(|texts| &texts.ignored));
        let unshown =
            [all(|texts| &texts.secrets), all(|texts| &texts.hidden), all(|texts| &texts.outside), ignored.clone()];
        unshown.iter().flatten().for_each(|text| secrets.add(text));
        for (key, response) in &self.recording {
            secrets.find_in(key);
            secrets.find_in(response.header("location"));
            if response.is_text() {
                secrets.find_in(&String::from_utf8_lossy(&response.body));
            }
        }
        secrets.except(shown.iter().copied());
        // One word alone may also be a name in the page's markup.
        let is_private = |text: &&&String| {
            text.len() >= MIN_PRIVATE_LENGTH
                && secrets::words(text).count() > 1
                && !shown.iter().any(|it| it.contains(**text))
        };
        let blank = |text: &str| text.replace(char::is_alphabetic, "x").replace(char::is_numeric, "0");
        let private: Vec<(&String, String)> =
            ignored.iter().filter(is_private).map(|text| (*text, blank(text))).collect();
        let without_private =
            |text: &str| private.iter().fold(text.to_owned(), |text, (own, blank)| text.replace(*own, blank));
        let scrubbed = std::mem::take(&mut self.recording).into_iter().map(|(key, mut response)| {
            let is_content = ["html", "json"].iter().any(|kind| response.header("content-type").contains(kind));
            response
                .edit_text(|text| secrets.remove(&if is_content { without_private(text) } else { text.into() }).into());
            response.headers.values_mut().for_each(|value| *value = secrets.remove(value).into());
            (secrets.remove(&key).into(), response)
        });
        self.recording = scrubbed.collect();
        self.text = secrets.remove(&without_private(&self.text)).into();
        self.faces.iter_mut().flat_map(|face| &mut face.sources).for_each(|url| *url = secrets.remove(url).into());
        self.used = self.used.iter().map(|url| secrets.remove(url).into()).collect();
        self.problems.iter_mut().for_each(|problem| problem.redact(&secrets));
    }

    fn materials(&self) -> Frozen {
        // By the digest of a file and its plain name.
        let mut names: BTreeMap<(String, String), String> = BTreeMap::new();
        let mut asset = |key: &str| {
            let response = self.recording.get(key)?;
            let plain = file_name(key, response);
            let mut choices = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{number}-{plain}")));
            let free = choices.find(|name| !names.values().any(|taken| taken.eq_ignore_ascii_case(name)))?;
            let name = names.entry((files::digest(&response.body), plain)).or_insert(free).clone();
            Some(Asset { name, bytes: response.body.clone() })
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
            ..Frozen::default()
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
