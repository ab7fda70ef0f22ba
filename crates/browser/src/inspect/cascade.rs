//! Finds the declaration that gives an element a property, and where it was written.

use std::collections::HashMap;

use fidelis_core::layout::Element;
use fidelis_core::result::Declaration;
use fidelis_source::source_map::SourceMap;
use serde_json::{Value, json};

use super::sheet_origin;
use crate::chromium::{BrowserResult, text};
use crate::session::Visit;

/// One declaration among those that match an element.
struct Candidate<'a> {
    property: &'a Value,
    /// The block that holds it, and the rule around that unless it is a `style` attribute.
    style: &'a Value,
    rule: Option<&'a Value>,
}

/// All rules that match an element and its ancestors.
pub fn matched_styles(visit: &mut Visit, element: &Element) -> BrowserResult<Value> {
    ask_about(visit, element, "CSS.getMatchedStylesForNode")
}

/// The family in which most of an element's text is drawn, whatever its CSS asks for.
pub fn drawn_font(visit: &mut Visit, element: &Element) -> BrowserResult<String> {
    let used = ask_about(visit, element, "CSS.getPlatformFontsForNode")?;
    let most = used["fonts"].as_array().into_iter().flatten().max_by_key(|font| font["glyphCount"].as_u64());
    Ok(most.and_then(|font| font["familyName"].as_str()).unwrap_or_default().into())
}

fn ask_about(visit: &mut Visit, element: &Element, method: &str) -> BrowserResult<Value> {
    visit.enable_inspection()?;
    let nodes = visit.tab.call("DOM.pushNodesByBackendIdsToFrontend", json!({ "backendNodeIds": [element.handle] }))?;
    visit.tab.call(method, json!({ "nodeId": nodes["nodeIds"][0] }))
}

/// The source maps of a document's sheets, as far as they have been looked for, by the id of the sheet.
pub type SourceMaps = HashMap<String, Option<SourceMap>>;

/// The winner for a property among an element's [`matched_styles`].
pub fn declaration(visit: &mut Visit, maps: &mut SourceMaps, matched: &Value, property: &str) -> Option<Declaration> {
    let Candidate { property, style, rule } = winner(matched, property)?;
    let written = property["text"].as_str().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    let written = written.unwrap_or_else(|| format!("{}: {}", text(&property["name"]), text(&property["value"])));
    let [line_within, column] =
        ["startLine", "startColumn"].map(|name| property["range"][name].as_u64().unwrap_or_default() as u32);
    let sheet = visit.tab.page.sheets.iter().find(|sheet| sheet["styleSheetId"] == style["styleSheetId"]);
    let sheet = sheet.filter(|_| rule.is_some()).cloned();
    let authored = sheet.as_ref().and_then(|sheet| {
        let map = maps.entry(text(&sheet["styleSheetId"]).into()).or_insert_with(|| {
            let origin = sheet_origin::of_header(visit, sheet);
            sheet_origin::source_map(visit, &origin)
        });
        map.as_ref()?.locate(line_within, column)
    });
    let (file, first_line) = match &sheet {
        Some(sheet) if sheet["isConstructed"] == true => ("a script or --css".into(), 1),
        Some(sheet) => place_of_sheet(visit, sheet),
        None => {
            let markup = visit.page.site.text(&visit.tab.page.url).unwrap_or_default();
            (visit.page.site.name(&visit.tab.page.url), line_of_attribute(&markup, text(&style["cssText"])))
        }
    };
    let (file, line) = authored.unwrap_or((file, first_line + line_within));
    let queries: Vec<&str> =
        rule.iter().flat_map(|rule| list(&rule["media"])).map(|media| text(&media["text"])).rev().collect();
    Some(Declaration {
        selector: rule.map_or("style attribute", |rule| text(&rule["selectorList"]["text"])).into(),
        text: written.trim_end_matches([';', ' ']).into(),
        file,
        line,
        media: Some(queries.join(" and ")).filter(|media| !media.is_empty()),
    })
}

/// The file that holds a stylesheet, and the line on which it starts there.
pub fn place_of_sheet(visit: &Visit, header: &Value) -> (String, u32) {
    let file = match text(&header["sourceURL"]) {
        "" => visit.page.site.name(&visit.tab.page.url),
        url => visit.page.site.name(url),
    };
    (file, header["startLine"].as_f64().unwrap_or_default() as u32 + 1)
}

/// The line on which a `style` attribute with this value stands, or 1.
pub fn line_of_attribute(markup: &str, value: &str) -> u32 {
    let is_attribute = |at: &usize| {
        let before = markup[..*at].trim_end_matches(['"', '\'']).trim_end().strip_suffix('=').unwrap_or_default();
        before.trim_end().as_bytes().last_chunk::<5>().is_some_and(|name| name.eq_ignore_ascii_case(b"style"))
    };
    let found = markup.match_indices(value).map(|(at, _)| at).find(is_attribute).filter(|_| !value.is_empty());
    found.map_or(1, |at| markup[..at].matches('\n').count() as u32 + 1)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Looks at the element, and on up through its ancestors for as long as the property is inherited.
fn winner<'a>(matched: &'a Value, property: &str) -> Option<Candidate<'a>> {
    let inherits = fidelis_core::css::properties::is_inherited(property);
    for level in std::iter::once(matched).chain(list(&matched["inherited"])) {
        match strongest(level, property) {
            Some(found) if text(&found.property["value"]).starts_with("inherit") => {}
            Some(found) => return found.rule.is_none_or(|rule| rule["origin"] != "user-agent").then_some(found),
            None if inherits => {}
            None => break,
        }
    }
    None
}

/// The winning declaration on one element. The protocol lists rules weakest first, but `!important` reverses the order
/// of layers: a rule in a layer beats one outside, and an earlier layer beats a later one.
fn strongest<'a>(level: &'a Value, wanted: &str) -> Option<Candidate<'a>> {
    let rules =
        list(&level["matchedCSSRules"]).iter().map(|matched| (&matched["rule"]["style"], Some(&matched["rule"])));
    let mut layers: Vec<Vec<&str>> = Vec::new();
    let mut best: Option<((bool, usize), Candidate)> = None;
    for (style, rule) in rules.chain([(&level["inlineStyle"], None)]) {
        let layer = rule.iter().flat_map(|rule| list(&rule["layers"])).map(|layer| text(&layer["text"])).collect();
        if layers.last() != Some(&layer) {
            layers.push(layer);
        }
        // Declarations from the source have a range. The protocol repeats them as longhands without one.
        let all = list(&style["cssProperties"]);
        let has_text = all.iter().any(|property| property.get("range").is_some());
        let written = all.iter().filter(|property| !has_text || property.get("range").is_some());
        for property in written.filter(|p| p["parsedOk"] != false && p["disabled"] != true && sets(p, wanted)) {
            let rank = match (property["important"] == true, rule) {
                (true, Some(_)) => (true, usize::MAX - layers.len()),
                (true, None) => (true, usize::MAX),
                (false, _) => (false, 0),
            };
            if best.as_ref().is_none_or(|(strongest, _)| rank >= *strongest) {
                best = Some((rank, Candidate { property, style, rule }));
            }
        }
    }
    best.map(|(_, candidate)| candidate)
}

/// Whether a declaration sets a property: by its own name, as a shorthand, or as a part of it.
fn sets(declaration: &Value, wanted: &str) -> bool {
    let name = text(&declaration["name"]).to_lowercase();
    let longhands = list(&declaration["longhandProperties"]).iter().map(|longhand| text(&longhand["name"]));
    let is_corner = |name: &str| wanted == "border-radius" && name.starts_with("border-") && name.ends_with("-radius");
    // A shorthand with `var()` in it comes without its longhands.
    let covers = || {
        let mut parts = wanted.split('-');
        let is_outline = name.split('-').all(|part| parts.any(|known| known == part))
            && name.split('-').next() == wanted.split('-').next();
        text(&declaration["value"]).contains("var(")
            && (is_outline && !is_corner(wanted)
                || matches!(
                    (name.as_str(), wanted),
                    ("font", "line-height") | ("gap", "row-gap" | "column-gap") | ("inset", "top" | "left")
                ))
    };
    longhands.chain([name.as_str()]).any(|name| physical(name).iter().any(|name| name == wanted) || is_corner(name))
        || covers()
}

/// What a logical property means in horizontal text that runs from the left.
fn physical(name: &str) -> Vec<String> {
    const SIDES: [(&str, &[&str]); 8] = [
        ("inline-size", &["width"]),
        ("block-size", &["height"]),
        ("inline-start", &["left"]),
        ("inline-end", &["right"]),
        ("block-start", &["top"]),
        ("block-end", &["bottom"]),
        ("inline", &["left", "right"]),
        ("block", &["top", "bottom"]),
    ];
    match SIDES.iter().find(|(logical, _)| name.contains(logical)) {
        Some((logical, sides)) => sides.iter().map(|side| name.replace(logical, side).replace("inset-", "")).collect(),
        None => vec![name.into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_sets_its_longhands_and_their_physical_sides() {
        for (name, value, longhands, wanted, is_set) in [
            ("margin", "0", &["margin-top", "margin-left"][..], "margin-left", true),
            ("margin", "0", &["margin-top"], "padding-top", false),
            ("padding-inline", "4px", &[], "padding-right", true),
            ("padding-inline", "4px", &[], "padding-top", false),
            ("inset-block-start", "0", &[], "top", true),
            ("border-top-left-radius", "2px", &[], "border-radius", true),
            ("border", "var(--line)", &[], "border-top-width", true),
            ("border", "var(--line)", &[], "border-radius", false),
            ("font", "var(--body)", &[], "line-height", true),
        ] {
            let longhands: Vec<Value> = longhands.iter().map(|name| json!({ "name": name })).collect();
            let declaration = json!({ "name": name, "value": value, "longhandProperties": longhands });
            assert_eq!(sets(&declaration, wanted), is_set, "{name} {wanted}");
        }
    }
}
