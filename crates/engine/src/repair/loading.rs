//! Reads a page's styles from their files, and ties each block to its rule in the browser.

use std::ops::Range;
use std::path::{Path, PathBuf};

use fidelis_core::error::Result;
use fidelis_source::source_map::{self, SheetOrigin};
use fidelis_system::paths::RealPath;
use serde::Deserialize;
use serde_json::{Value, json};

use super::breakpoints::{self, Breakpoint};
use super::source::{self, Block, Ending, File, Markup, Styles, value};
use super::tab::Tab;

/// The most declarations in the rule of a utility class, besides Tailwind's own variables.
const MAX_IN_UTILITY: usize = 2;

/// Which files may be edited.
#[derive(Default)]
pub(super) struct Access {
    /// Set when the edits are for writing: the folder whose files may be, with links resolved.
    pub folder: Option<PathBuf>,
    /// What the reference reads. To edit a file that both sides share would change the right answer.
    pub shared: Vec<PathBuf>,
}

impl Access {
    pub(super) fn is_for_writing(&self) -> bool {
        self.folder.is_some()
    }

    fn allows(&self, path: &Path) -> bool {
        self.folder.as_ref().is_none_or(|folder| self.allows_within(folder, path))
    }

    pub(super) fn allows_within(&self, folder: &Path, path: &Path) -> bool {
        let (Ok(folder), Ok(real)) = (folder.real(), path.real()) else { return false };
        let is_own = |inner: &Path| inner.components().all(|part| part.as_os_str() != "node_modules");
        real.strip_prefix(folder).is_ok_and(is_own)
            && !self.shared.iter().any(|shared| shared.real().is_ok_and(|shared| shared == real))
    }
}

/// A sheet has an address, or is the text of a `<style>` element.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sheet {
    href: Option<String>,
    text: String,
    vite_file: Option<PathBuf>,
}

pub(super) struct Loaded {
    pub styles: Styles,
    /// The rules that match something, each with its place in the page.
    pub rules: Vec<(Block, Value)>,
    pub breakpoints: Vec<Breakpoint>,
    pub markup: Markup,
    pub project: Option<PathBuf>,
    /// The number in the page of the sheet that takes new rules.
    pub last_sheet: usize,
    /// Whether Tailwind runs in the page, so that a new class needs no build.
    pub compiles_classes: bool,
}

pub(super) fn load(tab: &mut Tab, access: &Access) -> Result<Loaded> {
    let sheets: Vec<Sheet> = tab.call("sources", json!([]))?;
    let (mut styles, mut rules, mut searched, mut last_sheet, mut compiles_classes) =
        (Styles::default(), Vec::new(), 0, 0, false);
    let (page, mut breakpoints) = (add_file(tab, &mut styles, None, access), Vec::new());
    for (number, sheet) in sheets.iter().enumerate() {
        let found = match &sheet.href {
            Some(href) => {
                add_file(tab, &mut styles, Some(href), access).map(|file| (file, 0..styles.files[file].text.len()))
            }
            None => page.and_then(|file| Some((file, find_text(&styles.files[file].text, &sheet.text, searched)?))),
        };
        searched = found.as_ref().filter(|_| sheet.href.is_none()).map_or(searched, |(_, range)| range.end);
        // A sheet that a script made is in no file.
        let (file, range) = found.unwrap_or_else(|| {
            let (map_url, vite_file) = (source_map::map_url(&sheet.text).map(Into::into), sheet.vite_file.clone());
            let line_ends = sheet.text.matches('\n').count();
            let source_map = tab.page.source_map(&SheetOrigin { url: None, map_url, vite_file, line_ends });
            let made = File {
                name: "a script's <style>".into(),
                path: None,
                text: sheet.text.clone(),
                is_generated: true,
                source_map,
            };
            compiles_classes |= made.has_utilities() && sheet.vite_file.is_none();
            styles.files.push(made);
            (styles.files.len() - 1, 0..sheet.text.len())
        });
        let own = &styles.files[file];
        let (css, has_utilities) = (&own.text[range.clone()], own.has_utilities());
        let mut written = Vec::from_iter(source::rules(css).into_iter().map(Some));
        let selectors = Vec::from_iter(written.iter().flatten().map(|rule| &rule.selector));
        for (live, index) in tab.call::<Vec<(usize, usize)>>("used", json!([number, selectors]))? {
            let Some(rule) = written.get_mut(index).and_then(Option::take) else { continue };
            let block = Block { file, selector: rule.selector, media: rule.media, ..Block::default() };
            let mut block = block.with_body(&own.text, range.start + rule.body.start..range.start + rule.body.end);
            block.is_open =
                (own.path.is_some() || !access.is_for_writing()) && !(has_utilities && is_tailwinds(&block));
            if has_utilities {
                styles.theme.extend(
                    block
                        .written
                        .iter()
                        .filter_map(|it| Some((it.name.strip_prefix("--color-")?.into(), it.value.clone()))),
                );
            }
            rules.push((block, json!({ "sheet": number, "rule": live })));
        }
        if own.path.is_some() && breakpoints.iter().all(|known: &Breakpoint| !known.lies_in(file, &range)) {
            breakpoints.extend(breakpoints::find(file, &own.text, range.clone()));
        }
        let unused = written.into_iter().flatten().flat_map(|rule| value::variables(&css[rule.body]));
        styles.shared_variables.extend(unused.map(String::from));
        if let Some(ending) = Ending::of(css, range.start).filter(|_| own.path.is_some()) {
            (styles.ending, last_sheet) = (Some((file, ending)), number);
        }
    }
    let vite_file = sheets
        .into_iter()
        .filter_map(|sheet| sheet.vite_file)
        .find(|file| !file.iter().any(|part| part == "node_modules"));
    let start = vite_file
        .or(tab.page.resource(None).and_then(|page| page.path))
        .or(access.folder.clone())
        .or(std::env::current_dir().ok());
    let project = start.and_then(|path| source::project_of(&path));
    Ok(Loaded {
        markup: Markup::new(&styles.files, page, project.clone()),
        project,
        styles,
        rules,
        breakpoints,
        last_sheet,
        compiles_classes,
    })
}

/// Whether a rule in Tailwind's sheet is its own. Nobody edits those: they give the element another class.
fn is_tailwinds(Block { selector, written, .. }: &Block) -> bool {
    let class =
        selector.trim_start_matches(":where(").strip_prefix('.').filter(|class| !source::is_generated_class(class));
    let is_utility = class.is_some_and(|class| !class.contains([' ', ',']) || class.contains('>'))
        && written.iter().filter(|written| !written.name.starts_with("--tw-")).count() <= MAX_IN_UTILITY;
    is_utility || !selector.starts_with('.')
}

/// The index of the file at an address, or of the page's own. One that is generated or not UTF-8 is never written.
fn add_file(tab: &mut Tab, styles: &mut Styles, href: Option<&str>, access: &Access) -> Option<usize> {
    let resource = tab.page.resource(href)?;
    styles.files.iter().position(|file| file.name == resource.name).or_else(|| {
        let text = String::from_utf8_lossy(&resource.bytes).into_owned();
        let is_generated = source::is_generated(&resource.name, resource.path.as_deref(), &text);
        let origin = SheetOrigin {
            url: href.map(Into::into),
            map_url: source_map::map_url(&text).map(Into::into),
            ..SheetOrigin::default()
        };
        let source_map = href.and_then(|_| tab.page.source_map(&origin));
        let path = resource
            .path
            .filter(|path| !is_generated && str::from_utf8(&resource.bytes).is_ok() && access.allows(path));
        styles.files.push(File { name: resource.name, path, text, is_generated, source_map });
        Some(styles.files.len() - 1)
    })
}

/// Where the markup has an element's text, from `from` on. An HTML parser reads CR LF as LF.
fn find_text(markup: &str, text: &str, from: usize) -> Option<Range<usize>> {
    let find =
        |text: &str| markup[from..].find(&format!(">{text}</")).map(|at| from + at + 1..from + at + 1 + text.len());
    find(text).or_else(|| find(&text.replace('\n', "\r\n"))).filter(|range| !range.is_empty())
}
