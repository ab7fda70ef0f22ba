//! Figma frames as a source, drawn by Figma through its REST API.

mod address;
mod outline;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::Deserialize;
use url::Url;

use super::pictures;
use super::service::{Failure, Service, Terms};
use super::store::{self, Outline, Page, Store};
use crate::error::{Error, Result};
use crate::render::{Drawn, Opened, Part, Renderer, Request, Setting, tokens};
use crate::result::{Problem, ProblemKind};
use address::Address;

const TERMS: Terms = Terms {
    name: "Figma",
    address: "https://api.figma.com",
    address_variable: "FIDELIS_FIGMA_URL",
    token_variable: tokens::FIGMA,
    header: ("X-Figma-Token", ""),
};

/// The scales at which Figma draws.
const SCALES: RangeInclusive<f32> = 0.01..=4.0;

/// Figma gives up on a call that draws too much, so a batch has no more frames than this.
const MOST_IN_A_BATCH: usize = 50;

/// Links to pictures by node and scale. Figma gives none for a node that it could not draw.
type Links = HashMap<(String, u32), Option<String>>;

struct Frames {
    address: Address,
    outline: Outline,
    service: Service,
    store: Store,
    setting: Setting,
    problems: Vec<Problem>,
    /// Locked during a call, so that other threads find its links and make no call of their own.
    links: Mutex<Links>,
}

#[derive(Deserialize)]
struct Images {
    images: HashMap<String, Option<String>>,
}

pub(super) fn open(url: &Url, setting: &Setting) -> Result<Box<dyn Opened>> {
    let address = Address::parse(url).ok_or_else(|| {
        Error::input(url.path(), "no Figma file; give the link to a frame, or figma:KEY/NODE such as figma:AbC123/1:2")
    })?;
    let (name, service) = (address.to_string(), Service::new(&TERMS, &setting.options)?);
    let store = Store::new("figma", &service, &name);
    let kept = store.outline()?;
    let fresh = outline::current(&service, &address, kept.as_ref());
    if let Some(changed) = fresh.as_ref().ok().filter(|fresh| kept.as_ref() != Some(fresh)) {
        store.keep_outline(changed);
    }
    let (outline, problems) = store::fresh_or_kept(fresh, kept, &name, setting)?;
    let setting = setting.clone();
    Ok(Box::new(Frames { address, outline, service, store, setting, problems, links: Mutex::default() }))
}

/// The scale that makes a frame as wide as the request says. Its natural width is rounded, and is not stretched to fit.
fn scale(frame: &Page, request: &Request) -> f32 {
    let is_natural = frame.width.round() as u32 == request.width;
    request.scale * if is_natural { 1.0 } else { request.width as f32 / frame.width }
}

impl Frames {
    fn path(&self, frame: &Page, scale: f32) -> PathBuf {
        self.store.path(&self.outline.revision, &format!("{} {scale}", frame.id))
    }

    fn link(&self, frame: &Page, request: &Request, renew: bool) -> Result<Option<String>, Failure> {
        let scale = scale(frame, request);
        let key = |id: &str| (id.to_owned(), scale.to_bits());
        let mut links = self.links.lock().unwrap_or_else(PoisonError::into_inner);
        if renew || !links.contains_key(&key(&frame.id)) {
            let is_due = |other: &&Page| other.id != frame.id && (renew || !links.contains_key(&key(&other.id)));
            let others = self.companions(frame, request).filter(is_due).take(MOST_IN_A_BATCH - 1);
            let ids: Vec<&str> = [frame].into_iter().chain(others).map(|frame| frame.id.as_str()).collect();
            let mut drawn = self.ask(&ids.join(","), scale)?;
            links.extend(ids.into_iter().map(|id| (key(id), drawn.images.remove(id).flatten())));
        }
        Ok(links.get(&key(&frame.id)).cloned().flatten())
    }

    /// The frames that will be wanted at the same scale, and are not in the cache.
    fn companions(&self, frame: &Page, request: &Request) -> impl Iterator<Item = &Page> {
        let (wanted, pages) = (scale(frame, request), &self.setting.options.pages);
        let is_natural = wanted == request.scale;
        let numbered = (1..).zip(&self.outline.pages);
        let chosen = numbered.filter(|(page, _)| pages.is_empty() || pages.iter().any(|range| range.contains(page)));
        let alike = chosen.map(|(_, other)| other).filter(move |other| is_natural || scale(other, request) == wanted);
        alike.filter(move |other| !self.path(other, wanted).is_file())
    }

    fn ask(&self, ids: &str, scale: f32) -> Result<Images, Failure> {
        let scale = scale.to_string();
        // Without absolute bounds, a shadow would enlarge the picture and move its origin.
        let query = [
            ("ids", ids),
            ("scale", &scale),
            ("format", "png"),
            ("version", &self.outline.revision),
            ("use_absolute_bounds", "true"),
        ];
        self.service.call(&["v1", "images", &self.address.key], &query)
    }
}

impl Opened for Frames {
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
        if !pictures::is_about(&picture, width, height) {
            let sizes = format!("Figma sent {}x{} for {width:.0}x{height:.0}", picture.width(), picture.height());
            return lost(
                ProblemKind::Size,
                &format!("{sizes}; it shrinks pictures past 32 megapixels, so lower --widths"),
            );
        }
        Ok(Drawn::Shot(pictures::sized(picture, frame.pixels(request)).into()))
    }
}
