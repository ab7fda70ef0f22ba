//! Tells from a snapshot which text and pictures a person could see.

use fidelis_core::css::properties;
use fidelis_core::layout::{Bounds, Element, Line};
use fidelis_core::result::Rect;

use super::inventory::{Graphic, GraphicKind};
use super::snapshot::Snapshot;
use crate::css;
use crate::net::abbreviate_data_url;

/// The styles that are needed beyond those of a layout.
pub(super) const MORE_STYLES: &[&str] = &[
    "overflow-x",
    "overflow-y",
    "clip",
    "clip-path",
    "-webkit-text-fill-color",
    "-webkit-text-stroke-width",
    "background-clip",
    "mask-image",
    "border-image-source",
    "content",
];

/// The opacity below which content counts as invisible. Above `1 - FAINT`, a picture hides the text under it.
const FAINT: f32 = 0.1;

/// Text smaller than this, in CSS pixels, is not read.
const SMALLEST_TEXT: f32 = 4.0;

/// An element's effective opacity and clip, after those of its ancestors.
#[derive(Clone, Copy)]
struct Seen {
    opacity: f32,
    /// Where its box can show, and where its content can.
    window: Rect,
    inner_window: Rect,
}

fn style<'a>(element: &'a Element, name: &str) -> &'a str {
    let at = properties::names().chain(MORE_STYLES.iter().copied()).position(|known| known == name);
    at.and_then(|at| element.styles.get(at)).map_or("", String::as_str)
}

/// The runs of text and the graphics that show within `page`.
pub(super) fn find(snapshot: &Snapshot, page: Rect) -> (Vec<Line>, Vec<Graphic>) {
    let elements = &snapshot.layout.elements;
    let mut seen: Vec<Seen> = Vec::with_capacity(elements.len());
    for element in elements {
        seen.push(see(element, element.parent.map(|parent| seen[parent]), page));
    }
    let shown = || {
        (0..elements.len()).filter(|&at| seen[at].opacity >= FAINT && style(&elements[at], "visibility") == "visible")
    };
    let graphics: Vec<(usize, Graphic)> = shown()
        .flat_map(|at| graphics(snapshot, at, seen[at].window).into_iter().map(move |found| (at, found)))
        .collect();
    let order = |at: usize| (snapshot.places[at].1, at);
    let is_covered = |at: usize, run: Rect| {
        graphics.iter().any(|(over, graphic)| {
            // Within one layer, backgrounds are painted before all text.
            let is_above = if graphic.kind == GraphicKind::Background {
                order(*over).0 > order(at).0
            } else {
                order(*over) > order(at)
            };
            is_above
                && graphic.kind != GraphicKind::Svg
                && seen[*over].opacity > 1.0 - FAINT
                && graphic.bounds.rect().grown(2, 2).contains(run)
        })
    };
    let runs = shown().filter(|&at| has_visible_text(&elements[at], elements)).flat_map(|at| {
        let (window, is_covered) = (seen[at].inner_window, &is_covered);
        elements[at].lines.iter().filter(move |line| {
            let part = line.bounds.rect().intersection(window);
            part.width > 1 && part.height as f32 >= SMALLEST_TEXT && !is_covered(at, part)
        })
    });
    (runs.cloned().collect(), graphics.into_iter().map(|(_, graphic)| graphic).collect())
}

fn see(element: &Element, parent: Option<Seen>, page: Rect) -> Seen {
    let parent = parent.unwrap_or(Seen { opacity: 1.0, window: page, inner_window: page });
    let is_cut_away = style(element, "clip").starts_with("rect(0px, 0px, 0px")
        || style(element, "clip").starts_with("rect(1px, 1px, 1px")
        || ["inset(50%", "inset(100%", "circle(0"].iter().any(|shape| style(element, "clip-path").starts_with(shape))
        || style(element, "filter").contains("opacity(0)");
    let window = match style(element, "position") {
        _ if is_cut_away => Rect::default(),
        "fixed" if !parent.inner_window.is_empty() => page,
        _ => parent.inner_window,
    };
    // The overflow of the root and the body is the viewport's, which a capture goes beyond.
    let clips = |axis| {
        style(element, axis) != "visible"
            && !matches!(element.tag.as_str(), "html" | "body")
            && style(element, "display") != "inline"
    };
    let own = element.bounds.rect();
    let (across, down) =
        (if clips("overflow-x") { own } else { window }, if clips("overflow-y") { own } else { window });
    let inner_window = window.intersection(Rect { x: across.x, width: across.width, y: down.y, height: down.height });
    Seen { opacity: parent.opacity * style(element, "opacity").parse().unwrap_or(1.0), window, inner_window }
}

/// Whether an element's text is large enough and has a colour, a stroke, or a background to show through it.
fn has_visible_text(element: &Element, all: &[Element]) -> bool {
    let colour = style(element, "-webkit-text-fill-color");
    let alpha = colour.strip_prefix("rgba(").and_then(|rest| rest.rsplit(',').next()).or(colour.split('/').nth(1));
    let is_clear =
        alpha.and_then(|alpha| alpha.trim_matches([' ', ')']).parse().ok()).is_some_and(|alpha: f32| alpha < FAINT);
    let mut lineage = std::iter::successors(Some(element), |element| all.get(element.parent?));
    style(element, "font-size").trim_end_matches("px").parse().is_ok_and(|size: f32| size >= SMALLEST_TEXT)
        && (!is_clear
            || style(element, "-webkit-text-stroke-width") != "0px"
            || lineage.any(|element| style(element, "background-clip").contains("text")))
}

fn graphics(snapshot: &Snapshot, at: usize, window: Rect) -> Vec<Graphic> {
    let (element, node) = (&snapshot.layout.elements[at], &snapshot.nodes[snapshot.places[at].0]);
    let own = match element.tag.as_str() {
        "img" | "image" | "feimage" => Some(GraphicKind::Img),
        "input" if node.attribute("type").eq_ignore_ascii_case("image") => Some(GraphicKind::Img),
        "canvas" => Some(GraphicKind::Canvas),
        "svg" => Some(GraphicKind::Svg),
        "video" => Some(GraphicKind::Video),
        "iframe" | "frame" | "object" | "embed" => Some(GraphicKind::Frame),
        _ => None,
    };
    let named = ["src", "data", "href", "xlink:href", "poster"].map(|name| node.attribute(name));
    let link = [node.source.as_str()].into_iter().chain(named).find(|link| !link.is_empty()).unwrap_or_default();
    let styled = ["background-image", "mask-image", "border-image-source", "content"]
        .into_iter()
        .flat_map(|name| css::urls(style(element, name)));
    // The background of the root or the body is painted over the whole page.
    let area = if matches!(element.tag.as_str(), "html" | "body") {
        window
    } else {
        element.bounds.rect().intersection(window)
    };
    let bounds = Bounds { x: area.x as f32, y: area.y as f32, width: area.width as f32, height: area.height as f32 };
    let all =
        own.map(|kind| (kind, link.to_owned())).into_iter().chain(styled.map(|url| (GraphicKind::Background, url)));
    all.filter(|_| !area.is_empty())
        .map(|(kind, url)| Graphic { kind, selector: element.selector.clone(), bounds, url: abbreviate_data_url(&url) })
        .collect()
}
