//! A Google Slides deck as a source: with a token, Google's picture of each slide; without, a public deck's PDF.

use fidelis_core::error::{Error, Result};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, ProblemKind};
use fidelis_source::{Drawn, OpenedSource, Part, Renderer, Request, Shot, SourceSettings, tokens};
use fidelis_system::files;
use jiff::Timestamp;
use serde::Deserialize;
use url::Url;

use super::identifier::is_identifier;
use super::pictures;
use super::service::{Failure, Service, ServiceSpec};
use super::store::{self, Outline, RemotePage, Store};
use crate::pdf::Document;

const API: ServiceSpec = ServiceSpec {
    name: "Google Slides",
    address: "https://slides.googleapis.com",
    address_variable: "FIDELIS_SLIDES_URL",
    token_variable: tokens::SLIDES,
    token_needs: "it needs the scope presentations.readonly or drive.readonly, and lasts one hour",
    header: ("Authorization", "Bearer "),
};

const DRIVE: ServiceSpec = ServiceSpec { address: "https://www.googleapis.com", ..API };
const EXPORT: ServiceSpec = ServiceSpec { address: "https://docs.google.com", ..API };

/// The widths at which Google draws a slide, with its names for them. The last is scaled for any other width.
const SIZES: [(u32, &str); 4] = [(200, "SMALL"), (800, "MEDIUM"), (1600, "LARGE"), (2000, "WIDTH2000_PX")];

const EMU_PER_CSS_PIXEL: f32 = 9525.0;
const POINTS_PER_CSS_PIXEL: f32 = 0.75;

struct Deck {
    id: String,
    name: String,
    outline: Outline,
    service: Service,
    store: Store,
    setting: SourceSettings,
    problems: Vec<Problem>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Presentation {
    revision_id: Option<String>,
    page_size: PageSize,
    #[serde(default)]
    slides: Vec<Slide>,
}

#[derive(Deserialize)]
struct PageSize {
    width: Length,
    height: Length,
}

#[derive(Deserialize)]
struct Length {
    magnitude: f32,
    unit: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Slide {
    object_id: String,
    #[serde(default)]
    slide_properties: serde_json::Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Thumbnail {
    content_url: String,
}

pub(super) fn open(url: &Url, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let id = id_in(url).ok_or_else(|| {
        Error::input(url.path(), "not a deck's own address; copy the one from the editor, with /d/ID/edit in it")
    })?;
    let (name, service) = (format!("Google Slides deck {id}"), Service::new(&API, &setting.options)?);
    let store = Store::new("slides", &service, id);
    let cached = store.outline()?;
    if !service.has_token() && cached.is_none() {
        return open_public(id, &name, setting);
    }
    let drive = Service::new(&DRIVE, &setting.options)?;
    let fresh = outline(&service, &drive, id).inspect(|outline| store.save_outline(outline));
    let (outline, problems) = store::fresh_or_cached(fresh, cached, &name, setting)?;
    Ok(Box::new(Deck { id: id.into(), name, outline, service, store, setting: setting.clone(), problems }))
}

/// The deck's id. A deck that is published to the web has `/d/e/` and another id, which neither the API nor the export
/// accepts.
fn id_in(url: &Url) -> Option<&str> {
    url.path_segments()?.skip_while(|segment| *segment != "d").nth(1).filter(|id| *id != "e" && is_identifier(id))
}

/// A public deck's PDF has no version, so it is fetched every time. The cached copy is used only if that fails.
fn open_public(id: &str, name: &str, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let service = Service::new(&EXPORT, &setting.options)?;
    let path = Store::new("slides", &service, &format!("{id} export")).path("latest", "pdf");
    let fresh = match service.download(service.url(&["presentation", "d", id, "export", "pdf"], &[]).as_str()) {
        Ok(pdf) if pdf.starts_with(b"%PDF-") => Ok(pdf),
        Err(failure @ Failure::Unreachable(_)) => Err(failure),
        // A private deck leads to a page for signing in.
        _ => Err(Failure::Refused(format!(
            "it is not public, or not there; share it with anyone who has the link, or set {}",
            tokens::SLIDES
        ))),
    };
    let (pdf, problems) = store::fresh_or_cached(fresh, files::read(&path).ok(), name, setting)?;
    let mut document = Document::load(pdf.clone(), name, setting)?;
    let _ = files::write(&path, pdf);
    document.problems = problems;
    Ok(Box::new(document))
}

fn outline(service: &Service, drive: &Service, id: &str) -> Result<Outline, Failure> {
    let fields = [("fields", "revisionId,pageSize,slides(objectId,slideProperties/isSkipped)")];
    let deck: Presentation = service.call(&["v1", "presentations", id], &fields)?;
    let [width, height] = [deck.page_size.width, deck.page_size.height]
        .map(|length| length.magnitude / if length.unit == "PT" { POINTS_PER_CSS_PIXEL } else { EMU_PER_CSS_PIXEL });
    if deck.slides.is_empty() || width.min(height) < 1.0 {
        return Err(Failure::Refused("it has no slides".into()));
    }
    let page = |slide: Slide| RemotePage {
        hidden: slide.slide_properties["isSkipped"] == true,
        id: slide.object_id,
        width,
        height,
    };
    // Slides gives the revision only to editors. With no version from Drive either, the deck counts as changed.
    let revision =
        deck.revision_id.or_else(|| drive_version(drive, id)).unwrap_or_else(|| Timestamp::now().to_string());
    Ok(Outline { revision, pages: deck.slides.into_iter().map(page).collect(), is_complete: true })
}

/// The number that Drive raises with every change to a file. Readers get it too, if their token has a Drive scope.
fn drive_version(drive: &Service, id: &str) -> Option<String> {
    let query = [("fields", "version"), ("supportsAllDrives", "true")];
    let file: serde_json::Value = drive.call(&["drive", "v3", "files", id], &query).ok()?;
    Some(format!("drive {}", file["version"].as_str()?))
}

impl Deck {
    fn picture(&self, slide: &RemotePage, size: &str) -> Result<Picture> {
        let path = self.store.path(&self.outline.revision, &format!("{} {size}", slide.id));
        let link = || {
            let query = [("thumbnailProperties.mimeType", "PNG"), ("thumbnailProperties.thumbnailSize", size)];
            let path = ["v1", "presentations", &self.id, "pages", &slide.id, "thumbnail"];
            self.service.call(&path, &query).map(|thumbnail: Thumbnail| Some(thumbnail.content_url))
        };
        let picture = pictures::fetch(&self.service, &path, &self.name, |_| link())?;
        picture.ok_or_else(|| Error::render(&self.name, "Google sent no picture; try again later"))
    }
}

impl OpenedSource for Deck {
    fn parts(&self) -> Vec<Part> {
        self.outline.parts()
    }

    fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }

    fn optional_pages(&self) -> Vec<u32> {
        (1..).zip(&self.outline.pages).filter(|(_, slide)| slide.hidden).map(|(page, _)| page).collect()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(self))
    }
}

impl Renderer for &Deck {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let (slide, side) = (&self.outline.pages[request.part], self.setting.side);
        let (width, height) = slide.pixels(request);
        fidelis_core::picture::check_size(&self.name, width, height)?;
        let [.., largest] = SIZES;
        let (asked, size) = SIZES.into_iter().find(|size| size.0 == width.max(height)).unwrap_or(largest);
        let picture = self.picture(slide, size)?;
        // An upright slide may come with the asked size as its height.
        let is_whole = picture.width().max(picture.height()) + 1 >= asked;
        let across = picture.width() as f32;
        if !is_whole || !pictures::has_size(&picture, across, across * slide.height / slide.width) {
            let (name, page, sent) =
                (&self.name, request.part + 1, format!("{}x{}", picture.width(), picture.height()));
            let message =
                format!("{name} slide {page}: Google sent {sent} for a width of {asked}; export a PDF instead");
            return Ok(Drawn::Lost(Problem::spoiling(side, ProblemKind::Size, message)));
        }
        let mut problems = Vec::new();
        if width > picture.width() {
            let message =
                format!("{} comes at most {} wide and is enlarged; lower --widths", self.name, picture.width());
            problems.push(Problem::warning(side, ProblemKind::Size, message));
        }
        Ok(Drawn::Shot(Shot { problems, ..pictures::sized(picture.flattened(), (width, height)).into() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_follows_the_d() {
        for (path, id) in [
            ("d/1a-B_c/edit#slide=id.p", Some("1a-B_c")),
            ("u/1/d/1a/present?slide=2", Some("1a")),
            ("d/e/2PACX-1v/pub", None),
            ("", None),
        ] {
            assert_eq!(id_in(&Url::parse(&format!("https://docs.google.com/presentation/{path}")).unwrap()), id);
        }
    }
}
