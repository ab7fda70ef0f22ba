//! The frames of a Figma file as a source. Their pictures are requested in batches.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind};
use fidelis_core::scene::Content;
use fidelis_source::{Drawn, OpenedSource, Part, Renderer, Request, SourceSettings, tokens};
use fidelis_system::files;
use serde::Deserialize;
use url::Url;

use super::address::{Address, unsupported_product};
use super::layers::Layer;
use super::outline;
use crate::remote::pictures;
use crate::remote::service::{Failure, Service, ServiceSpec};
use crate::remote::store::{self, Outline, RemotePage, Store};

const SPEC: ServiceSpec = ServiceSpec {
    name: "Figma",
    address: "https://api.figma.com",
    address_variable: "FIDELIS_FIGMA_URL",
    token_variable: tokens::FIGMA,
    token_needs: "it needs the scope file_content:read",
    header: ("X-Figma-Token", ""),
};

/// The scales at which Figma draws.
const SCALES: RangeInclusive<f32> = 0.01..=4.0;

/// The most frames in one call. Figma times out on a call that renders too much, and the batch is then halved.
const MAX_BATCH: usize = 50;

/// Links to pictures by node and scale. Figma gives none for a node that it could not draw.
type Links = HashMap<(String, u32), Option<String>>;

struct Frames {
    address: Address,
    outline: Outline,
    service: Service,
    store: Store,
    setting: SourceSettings,
    problems: Vec<Problem>,
    /// Locked during a call, so that other threads find its links and make no call of their own.
    links: Mutex<Links>,
    /// The most frames to ask for in one call. It shrinks when Figma finds a call too large.
    batch_size: AtomicUsize,
}

#[derive(Deserialize)]
struct Images {
    images: HashMap<String, Option<String>>,
}

pub(crate) fn open(url: &Url, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    if let Some(product) = unsupported_product(url) {
        let cause = format!("Figma's API cannot render {product} files; export it as PDF or PNG, and give that file");
        return Err(Error::input(url.path(), cause));
    }
    let address = Address::parse(url).ok_or_else(|| {
        Error::input(url.path(), "no Figma file; give the link to a frame, or figma:KEY/NODE such as figma:AbC123/1:2")
    })?;
    let (name, service) = (address.to_string(), Service::new(&SPEC, &setting.options)?);
    let store = Store::new("figma", &service, &name);
    let cached = store.outline()?;
    let fresh = outline::current(&service, &address, cached.as_ref(), &store);
    if let Some(changed) = fresh.as_ref().ok().filter(|fresh| cached.as_ref() != Some(fresh)) {
        store.save_outline(changed);
    }
    let (outline, problems) = store::fresh_or_cached(fresh, cached, &name, setting)?;
    let setting = setting.clone();
    Ok(Box::new(Frames {
        address,
        outline,
        service,
        store,
        setting,
        problems,
        links: Mutex::default(),
        batch_size: MAX_BATCH.into(),
    }))
}

/// The scale that makes a frame as wide as the request says. Its natural width is rounded, and is not stretched to fit.
fn scale(frame: &RemotePage, request: &Request) -> f32 {
    let is_natural = frame.width.round() as u32 == request.width;
    request.scale * if is_natural { 1.0 } else { request.width as f32 / frame.width }
}

impl Frames {
    fn path(&self, frame: &RemotePage, scale: f32) -> PathBuf {
        self.store.path(&self.outline.revision, &format!("{} {scale}", frame.id))
    }

    fn link(&self, frame: &RemotePage, request: &Request, renew: bool) -> Result<Option<String>, Failure> {
        let scale = scale(frame, request);
        let key = |id: &str| (id.to_owned(), scale.to_bits());
        let mut links = self.links.lock().unwrap_or_else(PoisonError::into_inner);
        if renew || !links.contains_key(&key(&frame.id)) {
            let is_due = |other: &&RemotePage| other.id != frame.id && (renew || !links.contains_key(&key(&other.id)));
            let others = self.companions(frame, request).filter(is_due).take(self.batch_size.load(Relaxed) - 1);
            let mut ids: Vec<&str> = [frame].into_iter().chain(others).map(|frame| frame.id.as_str()).collect();
            let mut drawn = loop {
                if let Some(images) = self.ask(&ids, scale)? {
                    break images;
                }
                ids.truncate(ids.len().div_ceil(2));
                self.batch_size.store(ids.len(), Relaxed);
            };
            links.extend(ids.into_iter().map(|id| (key(id), drawn.images.remove(id).flatten())));
        }
        Ok(links.get(&key(&frame.id)).cloned().flatten())
    }

    /// The frames that can share a call with `frame`: those needed at the same scale that are not cached yet.
    fn companions(&self, frame: &RemotePage, request: &Request) -> impl Iterator<Item = &RemotePage> {
        let (wanted, pages) = (scale(frame, request), &self.setting.options.pages);
        let is_natural = wanted == request.scale;
        let numbered = (1..).zip(&self.outline.pages);
        let chosen = numbered.filter(|(page, _)| pages.is_empty() || pages.iter().any(|range| range.contains(page)));
        let alike = chosen.map(|(_, other)| other).filter(move |other| is_natural || scale(other, request) == wanted);
        alike.filter(move |other| !self.path(other, wanted).is_file())
    }

    /// The links for these frames, or `None` if there are several and they are too much for one call.
    fn ask(&self, ids: &[&str], scale: f32) -> Result<Option<Images>, Failure> {
        let (list, scale) = (ids.join(","), scale.to_string());
        // Without absolute bounds, a shadow would enlarge the picture and move its origin.
        let query = [
            ("ids", list.as_str()),
            ("scale", &scale),
            ("format", "png"),
            ("version", &self.outline.revision),
            ("use_absolute_bounds", "true"),
        ];
        let path = ["v1", "images", &self.address.key];
        if ids.len() > 1 { self.service.call_batch(&path, &query) } else { self.service.call(&path, &query).map(Some) }
    }
}

impl OpenedSource for Frames {
    fn parts(&self) -> Vec<Part> {
        let mut parts = self.outline.parts();
        // One frame is a drawing, not a document.
        if let [only] = &mut parts[..] {
            only.page = None;
        }
        parts
    }

    fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(self))
    }
}

impl Renderer for &Frames {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let frame = &self.outline.pages[request.part];
        let name = format!("figma:{}/{}", self.address.key, frame.id);
        let lost =
            |kind, what: &str| Ok(Drawn::Lost(Problem::spoiling(self.setting.side, kind, format!("{name}: {what}"))));
        let scale = scale(frame, request);
        if !SCALES.contains(&scale) {
            let what =
                format!("Figma draws at most {} times its width of {}; lower --widths", SCALES.end(), frame.width);
            return lost(ProblemKind::Size, &what);
        }
        let link = |expired| self.link(frame, request, expired);
        let Some(picture) = pictures::fetch(&self.service, &self.path(frame, scale), &name, link)? else {
            return lost(ProblemKind::Renderer, "Figma could not draw the node; see that it is visible and not empty");
        };
        let (width, height) = (frame.width * scale, frame.height * scale);
        if !pictures::has_size(&picture, width, height) {
            let sizes = format!("Figma sent {}x{} for {width:.0}x{height:.0}", picture.width(), picture.height());
            return lost(
                ProblemKind::Size,
                &format!("{sizes}; it shrinks pictures past 32 megapixels, so lower --widths"),
            );
        }
        Ok(Drawn::Shot(pictures::sized(picture, frame.pixels(request)).into()))
    }

    fn content(&mut self, request: &Request) -> Option<Content> {
        let path = outline::layers_path(&self.store, &self.outline.revision, &self.outline.pages[request.part]);
        serde_json::from_slice::<Layer>(&files::read(&path).ok()?).ok()?.content(request.width)
    }
}
