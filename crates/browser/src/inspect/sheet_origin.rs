//! Loads the source map of a page's stylesheet, and names its sources as the user knows them.

use std::path::{Path, PathBuf};

use fidelis_source::root::unescape;
use fidelis_source::source_map::{SheetOrigin, SourceMap};
use fidelis_system::files;
use fidelis_system::paths::{from_working_folder, normalize};
use serde_json::{Value, json};
use url::Url;

use crate::chromium::text;
use crate::net::HttpResponse;
use crate::session::Visit;

/// The origin of the sheet that a `CSS.styleSheetAdded` header describes.
pub fn of_header(visit: &mut Visit, header: &Value) -> SheetOrigin {
    let field = |name: &str| Some(text(&header[name]).to_owned()).filter(|value| !value.is_empty());
    let line = |name: &str| header[name].as_f64().unwrap_or_default() as usize;
    let owner =
        header.get("ownerNode").and_then(|id| visit.tab.call("DOM.describeNode", json!({ "backendNodeId": id })).ok());
    let attributes = owner.as_ref().and_then(|owner| owner["node"]["attributes"].as_array());
    let vite_file = attributes.and_then(|all| all.chunks_exact(2).find(|pair| pair[0] == "data-vite-dev-id"));
    SheetOrigin {
        url: field("sourceURL"),
        map_url: field("sourceMapURL"),
        vite_file: vite_file.map(|pair| text(&pair[1]).into()),
        line_ends: line("endLine").saturating_sub(line("startLine")),
    }
}

pub fn source_map(visit: &mut Visit, origin: &SheetOrigin) -> Option<SourceMap> {
    // A component's styles have a query, as in `Card.vue?vue&type=style`.
    let vite_file = origin.vite_file.as_ref().and_then(|file| file.to_str()?.split('?').next()).map(PathBuf::from);
    mapped(visit, origin, vite_file.as_deref()).or_else(|| {
        let file = vite_file.as_ref()?;
        // Tailwind and `@import` make a sheet longer than its file.
        let has_same_lines = |own: Vec<u8>| files::text(&own).matches('\n').count() == origin.line_ends;
        let is_plain = file.extension()? == "css" && files::read(file).is_ok_and(has_same_lines);
        let note = if is_plain { "" } else { " (as compiled; set css.devSourcemap in Vite for its own lines)" };
        Some(SourceMap::SameLines(from_working_folder(file) + note))
    })
}

fn mapped(visit: &mut Visit, origin: &SheetOrigin, vite_file: Option<&Path>) -> Option<SourceMap> {
    let (site, link) = (visit.page.site.clone(), origin.map_url.as_deref()?);
    let sheet = Url::parse(origin.url.as_deref().unwrap_or(&visit.tab.page.url)).ok()?;
    let (json, base) = match HttpResponse::inline(link) {
        Some(inline) => (inline.body, sheet),
        None => {
            let url = sheet.join(link).ok().filter(|url| site.is_own(url.as_str()))?;
            let fetch = format!("fetch({}).then((response) => response.text())", json!(url.as_str()));
            let json = match site.is_local() {
                true => site.bytes(url.as_str())?,
                false => visit.tab.evaluate::<String>(&fetch).ok()?.into_bytes(),
            };
            (json, url)
        }
    };
    let file = vite_file.map(PathBuf::from).or(site.file(base.as_str()));
    SourceMap::parse(&json, |source| match (Url::parse(source), file.as_deref().and_then(Path::parent)) {
        (Ok(url), _)
            if let Ok(file) = url.to_file_path()
                && url.scheme() == "file" =>
        {
            from_working_folder(&file)
        }
        // A bundler's own scheme, as in `webpack://app/./src/a.scss`, starts from the project's folder.
        (Ok(url), _) if !url.is_special() => unescape(url.path().trim_start_matches('/')),
        (Err(_), Some(folder)) => from_working_folder(&normalize(&folder.join(unescape(source)))),
        _ => base.join(source).map_or(source.into(), String::from),
    })
}
