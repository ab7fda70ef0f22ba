//! A tab in which edits are tried: the calls into `page.js`, and the reading of the page's styles from their files.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::layout::{Bounds, Layout};
use fidelis_source::LivePage;
use fidelis_source::source_map::{self, SheetOrigin};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::component;
use super::source::{self, File, Origin, Styles};

const SCRIPT: &str = concat!(include_str!("classes.js"), include_str!("page.js"));

/// The most rules that are made up for elements which have none.
const MAX_NEW_RULES: usize = 24;

/// What is measured in a trial: an element of the layout, or the word at an offset from that element's corner.
#[derive(serde::Serialize)]
pub(super) struct Probe {
    pub element: usize,
    pub word: Option<(f32, f32)>,
}

/// Says whether a local file may be edited.
pub(super) type Editable<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

pub(super) struct Tab {
    pub page: Box<dyn LivePage>,
}

#[derive(Deserialize)]
struct Sources {
    sheets: Vec<Sheet>,
    attributes: Vec<String>,
}

/// A sheet has an address, or is the text of a `<style>` element.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sheet {
    href: Option<String>,
    text: String,
    vite_file: Option<PathBuf>,
}

impl Tab {
    pub(super) fn new(mut page: Box<dyn LivePage>) -> Result<Self> {
        let (subject, part) = page.subject();
        let code = fidelis_core::script::bundle([SCRIPT]);
        let view = json!({ "subject": subject, "part": part });
        page.evaluate(&format!(
            "void (globalThis.__fidelisTrials = (() => {{'use strict';{code}\nreturn makeTrials}})()({view}))"
        ))?;
        Ok(Self { page })
    }

    fn call<T: DeserializeOwned>(&mut self, name: &str, args: Value) -> Result<T> {
        let answer = self.page.evaluate(&format!("__fidelisTrials.{name}(...{args})"))?;
        serde_json::from_value(answer).map_err(|cause| Error::render("a trial", cause))
    }

    /// The blocks that style the page, and where each is in the page, for [`Tab::bind`].
    pub(super) fn read_styles(&mut self, editable: Editable) -> Result<(Styles, Vec<Value>)> {
        let Sources { sheets, attributes } = self.call("sources", json!([]))?;
        let (mut styles, mut places) = (Styles::default(), Vec::new());
        let page = self.add_file(&mut styles, None, editable);
        let (mut searched, mut last_sheet) = (0, None);
        for (number, sheet) in sheets.iter().enumerate() {
            let found = match &sheet.href {
                Some(href) => self
                    .add_file(&mut styles, Some(href), editable)
                    .map(|file| (file, 0..styles.files[file].text.len())),
                None => page.and_then(|file| Some((file, find_text(&styles.files[file].text, &sheet.text, searched)?))),
            };
            searched = found.as_ref().filter(|_| sheet.href.is_none()).map_or(searched, |(_, range)| range.end);
            // A sheet that a script made is in no file.
            let (file, range) = found.unwrap_or_else(|| {
                let (map_url, vite_file) = (source_map::map_url(&sheet.text).map(Into::into), sheet.vite_file.clone());
                let source_map = self.page.source_map(&SheetOrigin { url: None, map_url, vite_file });
                let (name, text) = ("a script's <style>".into(), sheet.text.clone());
                styles.files.push(File { name, path: None, text, is_generated: true, source_map });
                (styles.files.len() - 1, 0..sheet.text.len())
            });
            let css = styles.files[file].text[range.clone()].trim_start_matches('\u{feff}').to_owned();
            let (rules, start) = (source::rules(&css), range.end - css.len());
            let selectors: Vec<&str> = rules.iter().map(|rule| &css[rule.selector.clone()]).collect();
            let used: Vec<(usize, usize)> = self.call("used", json!([number, selectors]))?;
            for (live, rule) in used.into_iter().filter_map(|(live, written)| Some((live, rules.get(written)?))) {
                let selector = css[rule.selector.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
                styles.add_block(
                    Origin::Rule,
                    file,
                    selector,
                    rule.media.clone(),
                    start + rule.body.start..start + rule.body.end,
                );
                places.push(json!({ "sheet": number, "rule": live, "css": styles.css(places.len(), None) }));
            }
            if styles.files[file].path.is_some() && css.trim_end().ends_with('}') {
                last_sheet = Some((number, file, start + css.trim_end().len()));
            }
        }
        for (number, body) in
            page.iter().flat_map(|&file| find_attributes(&styles.files[file].text, &attributes)).collect::<Vec<_>>()
        {
            styles.add_block(Origin::Attribute, page.unwrap_or_default(), "style attribute".into(), None, body);
            places.push(json!({ "attribute": number, "css": styles.css(places.len(), None) }));
        }
        if let Some((sheet, file, end)) = last_sheet {
            for selector in self.call::<Vec<String>>("unstyled", json!([]))?.into_iter().take(MAX_NEW_RULES) {
                places.push(json!({ "sheet": sheet, "selector": selector }));
                styles.add_block(Origin::NewRule, file, selector, None, end..end);
            }
        }
        let own = self.page.resource(None).and_then(|page| page.path);
        let vite_file = sheets
            .iter()
            .filter_map(|sheet| sheet.vite_file.clone())
            .find(|file| !file.iter().any(|part| part == "node_modules"));
        let project =
            vite_file.or(own.clone()).or(std::env::current_dir().ok()).and_then(|path| component::project_of(&path));
        styles.markup_places = own
            .filter(|_| page.is_some_and(|file| !styles.files[file].is_generated))
            .into_iter()
            .chain(project)
            .collect();
        Ok((styles, places))
    }

    /// In the reference: its rules for these classes, for [`Tab::borrow_rules`].
    pub(super) fn lend_rules(&mut self, classes: &[&String]) -> Result<Value> {
        self.call("lendRules", json!([classes]))
    }

    pub(super) fn borrow_rules(&mut self, lent: &Value) -> Result<()> {
        self.call("borrowRules", json!([lent]))
    }

    /// The index of the file at an address, or of the page's own. One that is generated or not UTF-8 is never written.
    fn add_file(&mut self, styles: &mut Styles, href: Option<&str>, editable: Editable) -> Option<usize> {
        let resource = self.page.resource(href)?;
        styles.files.iter().position(|file| file.name == resource.name).or_else(|| {
            let text = String::from_utf8_lossy(&resource.bytes).into_owned();
            let is_generated = source::is_generated(&resource.name, resource.path.as_deref(), &text);
            let origin = SheetOrigin {
                url: href.map(Into::into),
                map_url: source_map::map_url(&text).map(Into::into),
                vite_file: None,
            };
            let source_map = href.and_then(|_| self.page.source_map(&origin));
            let path =
                resource.path.filter(|path| !is_generated && str::from_utf8(&resource.bytes).is_ok() && editable(path));
            styles.files.push(File { name: resource.name, path, text, is_generated, source_map });
            Some(styles.files.len() - 1)
        })
    }

    pub(super) fn bind(&mut self, places: &[Value]) -> Result<()> {
        self.call::<()>("bind", json!([places]))?;
        self.call("prune", json!([]))
    }

    /// For each block, the elements of `layout` that it styles. Later calls name elements by their index in it.
    pub(super) fn index(&mut self, layout: &Layout) -> Result<Vec<Vec<usize>>> {
        self.call("index", json!([layout.elements.iter().map(|element| &element.selector).collect::<Vec<_>>()]))
    }

    /// The size of the page, and then the box of each probe.
    pub(super) fn watch(&mut self, probes: &[Probe]) -> Result<Vec<Bounds>> {
        Ok(self.call::<Vec<f32>>("watch", json!([probes]))?.as_chunks().0.iter().copied().map(bounds).collect())
    }

    /// Those of the watched boxes that move while a block has `css`.
    pub(super) fn attempt(&mut self, block: usize, css: &str) -> Result<Vec<(usize, Bounds)>> {
        let moved: Vec<(usize, [f32; 4])> = self.call("attempt", json!([block, css]))?;
        Ok(moved.into_iter().map(|(index, edges)| (index, bounds(edges))).collect())
    }

    /// Whether `css` in a block changes a property of an element, which another rule may override.
    pub(super) fn reaches(&mut self, block: usize, css: &str, element: usize, name: &str) -> Result<bool> {
        self.call("reaches", json!([block, css, element, name]))
    }

    pub(super) fn apply(&mut self, block: usize, css: &str) -> Result<()> {
        self.call("apply", json!([block, css]))
    }

    /// The longhands that differ between two blocks, each with its value before and after.
    pub(super) fn longhands(&mut self, before: &str, after: &str) -> Result<Vec<[String; 3]>> {
        self.call("longhands", json!([before, after]))
    }
}

fn bounds([x, y, width, height]: [f32; 4]) -> Bounds {
    Bounds { x, y, width, height }
}

/// Where the markup has an element's text, from `from` on. An HTML parser reads CR LF as LF.
fn find_text(markup: &str, text: &str, from: usize) -> Option<std::ops::Range<usize>> {
    let find =
        |text: &str| markup[from..].find(&format!(">{text}</")).map(|at| from + at + 1..from + at + 1 + text.len());
    find(text).or_else(|| find(&text.replace('\n', "\r\n"))).filter(|range| !range.is_empty())
}

/// Where the markup has each of the page's quoted `style` attributes. One that a script set or changed is left out.
fn find_attributes(markup: &str, values: &[String]) -> Vec<(usize, std::ops::Range<usize>)> {
    let quoted = |(at, _): (usize, &str)| {
        let rest = markup[at + "style".len()..].trim_start().strip_prefix('=')?.trim_start();
        let (start, quote) =
            (markup.len() - rest.len() + 1, rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?);
        markup[..at].ends_with(char::is_whitespace).then_some(start..start + markup[start..].find(quote)?)
    };
    let mut written = std::collections::HashMap::<String, Vec<_>>::new();
    for range in markup.to_ascii_lowercase().match_indices("style").filter_map(quoted) {
        written.entry(markup[range.clone()].replace("\r\n", "\n")).or_default().push(range);
    }
    let mut shown = std::collections::BTreeMap::<&str, Vec<usize>>::new();
    values.iter().enumerate().for_each(|(number, value)| shown.entry(value).or_default().push(number));
    let paired = shown.into_iter().filter_map(|(value, numbers)| {
        written
            .remove(value)
            .filter(|ranges| ranges.len() == numbers.len())
            .map(|ranges| numbers.into_iter().zip(ranges))
    });
    paired.flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_are_placed_only_where_the_markup_and_the_page_agree() {
        let markup = "<p STYLE = 'a:1'><i data-style=\"b:2\" style=\"a:1\"><!-- <b style='c:3'> --><b style='c:3'>";
        let found = find_attributes(markup, &["a:1", "b:2", "a:1", "c:3"].map(String::from));
        assert_eq!(found, [(0, 12..15), (2, 44..47)]);
    }
}
