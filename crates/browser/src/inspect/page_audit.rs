//! Takes the inventory of a settled page.

use fidelis_core::css::properties;
use fidelis_core::error::Result;
use fidelis_core::result::Size;
use fidelis_source::Source;
use fidelis_system::files;
use fidelis_system::paths::RealPath;
use serde::Deserialize;
use serde_json::json;

use super::cascade::{line_of_attribute, place_of_sheet};
use super::inventory::{PageAudit, Resource, Script, StyleAttribute, Stylesheet};
use super::snapshot::{self, Snapshot};
use super::visible;
use crate::chromium::{BrowserResult, text};
use crate::net::{HttpResponse, Usage, abbreviate_data_url};
use crate::session::{Page, Visit};
use crate::settings::PageSettings;

/// The selector by which `scripts/pin.js` marks the sheets that it adds.
const ADDED_MARK: &str = "fidelis-added";

/// The parts of the inventory that the protocol does not give; see `describe` in `scripts/main.js`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub text: String,
    script_queries: Vec<String>,
    source_queries: Vec<String>,
    /// The URL and the media query of each `@import`.
    import_queries: Vec<(String, String)>,
}

/// Lists what a page is made of at each of `widths`, which should rise.
pub fn audit(source: &Source, setting: &PageSettings, widths: &[u32]) -> Result<Vec<PageAudit>> {
    let page = Page::new(source, setting)?;
    let mut last: Option<Visit> = None;
    let mut audit_at = |width: u32| {
        let visit = Visit::at(last.take(), &page, page.viewport(width), true)?;
        audit_view(last.insert(visit))
    };
    widths.iter().map(|&width| audit_at(width).map_err(|error| page.error(error))).collect()
}

fn audit_view(visit: &mut Visit) -> BrowserResult<PageAudit> {
    visit.reset_deadline();
    let (resources, scripts) = (resources(visit), scripts(visit));
    let size = Size { width: visit.viewport.width, height: visit.status.height as u32 };
    let mut description: Description = visit.tab.call_script("describe", json!([]))?;
    for frame in visit.tab.call_in_frames::<Description>("describe", json!([]))? {
        description.script_queries.extend(frame.script_queries);
        description.source_queries.extend(frame.source_queries);
        description.import_queries.extend(frame.import_queries);
    }
    let snapshot = snapshot::take(visit, size.into(), visible::MORE_STYLES)?;
    let (runs, graphics) = visible::find(&snapshot, size.into());
    let stylesheets = stylesheets(visit, &snapshot, &description.import_queries)?;
    let file = visit.page.site.name(&visit.tab.page.url);
    let markup = received(visit, &visit.tab.page.url).map(|page| files::text(&page.body)).unwrap_or_default();
    let style_attributes = style_attributes(&snapshot, &file, &markup);
    let (mut layout, Description { script_queries, source_queries, .. }) = (snapshot.layout, description);
    layout.elements.iter_mut().for_each(|element| element.styles.truncate(properties::PROPERTIES.len()));
    Ok(PageAudit {
        file,
        markup,
        size,
        stylesheets,
        style_attributes,
        scripts,
        script_queries,
        source_queries,
        resources,
        runs,
        graphics,
        layout,
    })
}

/// The recorded response for a URL, after any redirects.
fn received<'a>(visit: &'a Visit, url: &str) -> Option<&'a HttpResponse> {
    let (_, response) = HttpResponse::follow(visit.tab.traffic.recording.as_ref()?, url)?;
    Some(response)
}

fn resources(visit: &Visit) -> Vec<Resource> {
    let resources = visit.tab.traffic.requests.iter().map(|request| {
        let inline = HttpResponse::inline(&request.url);
        let digest = inline.as_ref().or(received(visit, &request.url)).map(|response| files::digest(&response.body));
        let file = visit.page.site.file(&request.url).map(|file| file.real().unwrap_or(file));
        Resource { url: abbreviate_data_url(&request.url), file, usage: request.usage(), digest }
    });
    resources.collect()
}

fn scripts(visit: &Visit) -> Vec<Script> {
    let asked = visit.tab.traffic.requests.iter().filter(|request| request.usage() == Usage::Script);
    let script = |url| Some(Script { file: visit.page.site.name(url), text: files::text(&received(visit, url)?.body) });
    asked.filter_map(|request| script(&request.url)).collect()
}

fn stylesheets(visit: &mut Visit, snapshot: &Snapshot, imports: &[(String, String)]) -> BrowserResult<Vec<Stylesheet>> {
    visit.enable_inspection()?;
    let mut sheets = Vec::new();
    for header in visit.tab.page.sheets.clone() {
        if header["origin"] != "regular" || header["loadingFailed"] == true {
            continue;
        }
        let reply = visit.tab.call("CSS.getStyleSheetText", json!({ "styleSheetId": header["styleSheetId"] }))?;
        if !visit.page.css().is_empty()
            && header["isConstructed"] == true
            && text(&reply["text"]).starts_with(ADDED_MARK)
        {
            continue;
        }
        let owner = snapshot.nodes.iter().find(|node| header["ownerNode"] == node.handle);
        let import = imports.iter().find(|(url, _)| header["sourceURL"] == *url).map(|(_, media)| media.as_str());
        let media = owner.map(|owner| owner.attribute("media")).or(import).unwrap_or_default().into();
        let (file, first_line) = place_of_sheet(visit, &header);
        sheets.push(Stylesheet { text: files::text(text(&reply["text"]).as_bytes()), file, first_line, media });
    }
    // The browser lists them in no fixed order.
    sheets.sort_by(|a, b| (&a.file, a.first_line, &a.text).cmp(&(&b.file, b.first_line, &b.text)));
    Ok(sheets)
}

fn style_attributes(snapshot: &Snapshot, file: &str, markup: &str) -> Vec<StyleAttribute> {
    let all =
        snapshot.nodes.iter().zip(&snapshot.selectors).map(|(node, selector)| (node.attribute("style"), selector));
    let found = all.filter(|(text, _)| !text.trim().is_empty()).map(|(text, selector)| StyleAttribute {
        selector: selector.clone(),
        text: text.into(),
        file: file.into(),
        line: line_of_attribute(markup, text),
    });
    found.collect()
}
