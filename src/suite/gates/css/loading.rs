//! Requests for the reference, and copies of its screenshots. Only this part of the gate looks at the disk.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use fidelis_browser::{PageAudit, Resource, Usage};
use fidelis_system::files;
use fidelis_system::paths::RealPath;
use url::Url;

use super::location::{LocatedMessage, Location, file_name};

/// The extensions of screenshots.
const PICTURE_EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "webp"];

/// A picture named by a smaller number, such as `1.jpg`, is one of a series and not a screenshot of that width in CSS pixels.
const MIN_SCREENSHOT_WIDTH_PX: u32 = 200;

/// Reports each request for something `forbidden`, whether or not it was answered.
pub(super) fn forbidden_requests<'a>(candidate: &'a [PageAudit], forbidden: &[String]) -> Vec<LocatedMessage<'a>> {
    let mut found = Vec::new();
    for page_audit in candidate {
        let Some((page, requests)) = page_audit.resources.split_first() else { continue };
        let is_forbidden = |request: &&Resource| {
            forbidden.iter().any(|entry| match Url::parse(entry) {
                Ok(url) if url.has_host() => is_from_site(request, page, &url),
                _ => is_from_path(request, page, Path::new(entry)),
            })
        };
        found.extend(requests.iter().filter(is_forbidden).map(|request| {
            report(page_audit, request, "which is part of the reference; build the page from files of its own")
        }));
    }
    found
}

/// Reports the first picture with the same bytes as a `forbidden` screenshot, under any name or as a `data:` URL.
pub(super) fn copied_screenshot<'a>(candidate: &'a [PageAudit], forbidden: &[String]) -> Option<LocatedMessage<'a>> {
    let requests =
        candidate.iter().flat_map(|page_audit| page_audit.resources.iter().map(move |request| (page_audit, request)));
    let mut pictures = requests.filter(|(_, request)| may_be_screenshot(request)).peekable();
    pictures.peek()?;
    let screenshots = forbidden.iter().flat_map(|entry| screenshots(Path::new(entry)));
    let digests: HashSet<_> = screenshots.filter_map(|file| files::read(&file).ok()).map(files::digest).collect();
    let (page_audit, copy) =
        pictures.find(|(_, request)| request.digest.as_ref().is_some_and(|own| digests.contains(own)))?;
    Some(report(page_audit, copy, "which is a screenshot of the reference; build the page from text and boxes"))
}

fn report<'a>(page_audit: &'a PageAudit, request: &Resource, complaint: &str) -> LocatedMessage<'a> {
    let name = file_name(&request.url);
    // Search with the folder too: the candidate may have a `style.css` of its own.
    let parts: Vec<_> = request.url.split('/').collect();
    let with_folder =
        if request.url.starts_with("data:") { name.into() } else { parts[parts.len().max(2) - 2..].join("/") };
    let shown = if request.file.is_none() && request.url.starts_with("http") { &request.url } else { name };
    let location = Location::of_text(page_audit, &[&request.url, &with_folder, name]);
    LocatedMessage { location, message: format!("loads {shown}, {complaint}") }
}

/// Whether `request` is for markup, CSS or a script from the origin of `site`. If the candidate `page` has that origin
/// too, only `site` itself counts.
fn is_from_site(request: &Resource, page: &Resource, site: &Url) -> bool {
    let on_site = |resource: &Resource| Url::parse(&resource.url).ok().filter(|url| url.origin() == site.origin());
    let address = |url: &Url| url.path().trim_end_matches("index.html").trim_end_matches('/').to_owned();
    let Some(url) = on_site(request) else { return false };
    match on_site(page) {
        Some(own) => address(&url) == address(site) && address(&own) != address(site),
        None => is_code(request),
    }
}

/// Whether `request` is for the file `forbidden`, for CSS or a script beside it, or for anything in the folder
/// `forbidden`. A folder that also holds the candidate `page` is shared, and does not count.
fn is_from_path(request: &Resource, page: &Resource, forbidden: &Path) -> bool {
    let Some(file) = &request.file else { return false };
    let forbidden = forbidden.real().unwrap_or_else(|_| forbidden.into());
    let is_private = |folder: &Path| file.starts_with(folder) && !page.file.iter().any(|own| own.starts_with(folder));
    let is_page = matches!(extension(&forbidden).as_str(), "html" | "htm" | "xhtml");
    is_private(&forbidden) || is_page && is_code(request) && forbidden.parent().is_some_and(is_private)
}

/// Whether a request is for markup, CSS or a script. Fonts and pictures are given to the builder anyway.
fn is_code(request: &Resource) -> bool {
    !matches!(request.usage, Usage::Image | Usage::Font | Usage::Media)
}

fn may_be_screenshot(request: &Resource) -> bool {
    matches!(request.usage, Usage::Image | Usage::Other) && extension(Path::new(file_name(&request.url))) != "svg"
}

/// The picture at `forbidden`, or the pictures in that folder that are named by their width.
fn screenshots(forbidden: &Path) -> Vec<PathBuf> {
    let is_width = |file: &PathBuf| {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        stem.split('@')
            .next()
            .and_then(|width| width.parse().ok())
            .is_some_and(|width: u32| width >= MIN_SCREENSHOT_WIDTH_PX)
    };
    let mut files: Vec<_> = match fs::read_dir(forbidden) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(is_width).collect(),
        Err(_) => vec![forbidden.into()],
    };
    files.retain(|file| PICTURE_EXTENSIONS.contains(&extension(file).as_str()));
    files
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
