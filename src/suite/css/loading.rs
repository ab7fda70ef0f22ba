//! Requests for the reference, and copies of its screenshots. Only this part of the gate looks at the disk.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use url::Url;

use super::{Breach, Place, file_name};
use crate::files;
use crate::render::browser::{Resource, Survey, Usage};

/// How the files of screenshots end.
const PICTURES: [&str; 4] = ["png", "jpg", "jpeg", "webp"];

/// A picture named by a smaller number, such as `1.jpg`, is one of a series and not a screenshot of that width.
const NARROWEST_SCREENSHOT: u32 = 200;

/// Fails each request for something in `places`, whether or not it was answered.
pub(super) fn of_reference<'a>(candidate: &'a [Survey], places: &[String]) -> Vec<Breach<'a>> {
    let mut breaches = Vec::new();
    for survey in candidate {
        let Some((page, requests)) = survey.resources.split_first() else { continue };
        let is_forbidden = |request: &&Resource| {
            places.iter().any(|place| match Url::parse(place) {
                Ok(url) if url.has_host() => is_of_site(request, page, &url),
                _ => is_of_path(request, page, Path::new(place)),
            })
        };
        breaches.extend(requests.iter().filter(is_forbidden).map(|request| {
            blame(survey, request, "which is part of the reference; build the page from files of its own")
        }));
    }
    breaches
}

/// Fails the first picture that has the very bytes of a screenshot in `places`, under any name or as a `data:` URL.
pub(super) fn of_copy<'a>(candidate: &'a [Survey], places: &[String]) -> Option<Breach<'a>> {
    let requests = candidate.iter().flat_map(|survey| survey.resources.iter().map(move |request| (survey, request)));
    let mut pictures = requests.filter(|(_, request)| may_be_screenshot(request)).peekable();
    pictures.peek()?;
    let screenshots = places.iter().flat_map(|place| screenshots(Path::new(place)));
    let digests: HashSet<_> = screenshots.filter_map(|file| files::read(&file).ok()).map(files::digest).collect();
    let (survey, copy) =
        pictures.find(|(_, request)| request.digest.as_ref().is_some_and(|own| digests.contains(own)))?;
    Some(blame(survey, copy, "which is a screenshot of the reference; build the page from text and boxes"))
}

fn blame<'a>(survey: &'a Survey, request: &Resource, fault: &str) -> Breach<'a> {
    let name = file_name(&request.url);
    // With its folder, a name as common as `style.css` is told from the candidate's own.
    let parts: Vec<_> = request.url.split('/').collect();
    let longer = if request.url.starts_with("data:") { name.into() } else { parts[parts.len().max(2) - 2..].join("/") };
    let shown = if request.file.is_none() && request.url.starts_with("http") { &request.url } else { name };
    let place = Place::mentioning(survey, &[&request.url, &longer, name]);
    Breach { place, message: format!("loads {shown}, {fault}") }
}

/// The page at `site`, or markup, CSS and scripts from its origin unless the candidate is served from there too.
fn is_of_site(request: &Resource, page: &Resource, site: &Url) -> bool {
    let on_site = |resource: &Resource| Url::parse(&resource.url).ok().filter(|url| url.origin() == site.origin());
    let address = |url: &Url| url.path().trim_end_matches("index.html").trim_end_matches('/').to_owned();
    let Some(url) = on_site(request) else { return false };
    match on_site(page) {
        Some(own) => address(&url) == address(site) && address(&own) != address(site),
        None => is_source(request),
    }
}

/// The file `place` and the CSS and scripts beside it, or all in the folder `place`. What lies in a folder that holds
/// the candidate too may be shared.
fn is_of_path(request: &Resource, page: &Resource, place: &Path) -> bool {
    let Some(file) = &request.file else { return false };
    let place = place.canonicalize().unwrap_or_else(|_| place.into());
    let is_private = |folder: &Path| file.starts_with(folder) && !page.file.iter().any(|own| own.starts_with(folder));
    let is_page = matches!(extension(&place).as_str(), "html" | "htm" | "xhtml");
    is_private(&place) || is_page && is_source(request) && place.parent().is_some_and(is_private)
}

/// Fonts and pictures are given to the builder anyway.
fn is_source(request: &Resource) -> bool {
    !matches!(request.usage, Usage::Image | Usage::Font | Usage::Media)
}

fn may_be_screenshot(request: &Resource) -> bool {
    matches!(request.usage, Usage::Image | Usage::Other) && extension(Path::new(file_name(&request.url))) != "svg"
}

/// The picture `place`, or the pictures in the folder `place` that are named by their width.
fn screenshots(place: &Path) -> Vec<PathBuf> {
    let is_width = |file: &PathBuf| {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        stem.split('@')
            .next()
            .and_then(|width| width.parse().ok())
            .is_some_and(|width: u32| width >= NARROWEST_SCREENSHOT)
    };
    let mut files: Vec<_> = match fs::read_dir(place) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(is_width).collect(),
        Err(_) => vec![place.into()],
    };
    files.retain(|file| PICTURES.contains(&extension(file).as_str()));
    files
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
