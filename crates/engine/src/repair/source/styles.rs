//! The blocks of declarations that style a page, and the files that hold them.

use std::ops::Range;
use std::path::PathBuf;

use fidelis_core::result::Declaration;
use fidelis_source::source_map::SourceMap;

use super::class_swap::ClassSwap;
use super::edit::Edit;
use super::generated::is_generated_class;
use super::parse::{self, Written};

/// The most declarations in the rule of a utility class, besides Tailwind's own variables.
const MAX_IN_UTILITY: usize = 2;

/// A stylesheet or a page.
#[derive(Default)]
pub(in crate::repair) struct File {
    /// As the user knows it.
    pub name: String,
    /// Set if edits may be written to it.
    pub path: Option<PathBuf>,
    pub text: String,
    /// Whether a build or a script made it.
    pub is_generated: bool,
    pub source_map: Option<SourceMap>,
}

impl File {
    /// Whether Tailwind made it.
    pub(in crate::repair) fn has_utilities(&self) -> bool {
        self.is_generated && (self.text.contains("--tw-") || self.text.contains("tailwindcss"))
    }
}

/// A file before and after some edits.
#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::repair) enum Origin {
    Rule,
    Attribute,
    /// A rule that does not exist yet, for elements that have none. Its body is the empty place where it would go.
    NewRule,
    /// The swap of classes with this index. It is made while the block has any declaration.
    Classes(usize),
}

/// The declarations of a rule or of a `style` attribute.
pub(in crate::repair) struct Block {
    pub origin: Origin,
    pub file: usize,
    pub selector: String,
    pub media: Option<String>,
    /// In bytes of the file.
    body: Range<usize>,
    written: Vec<Written>,
}

/// A page's blocks, with the edits that have been made to them.
#[derive(Default)]
pub(in crate::repair) struct Styles {
    pub files: Vec<File>,
    pub blocks: Vec<Block>,
    pub edits: Vec<Edit>,
    pub swaps: Vec<ClassSwap>,
    /// The files and folders in which the markup was probably written, the likeliest first.
    pub markup_places: Vec<PathBuf>,
}

/// A declaration as it stands after the edits.
pub(in crate::repair) struct Current<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// There is none for one that an edit added.
    written: Option<&'a Written>,
}

impl Styles {
    pub(in crate::repair) fn add_block(
        &mut self,
        origin: Origin,
        file: usize,
        selector: String,
        media: Option<String>,
        body: Range<usize>,
    ) {
        let written = parse::declarations(&self.files[file].text, body.clone());
        self.blocks.push(Block { origin, file, selector, media, body, written });
    }

    /// Whether edits to a block's declarations may be proposed. Nobody edits the rule of a utility class: they give the
    /// element another class.
    pub(in crate::repair) fn is_open_to_edits(&self, index: usize) -> bool {
        let Block { origin, file, selector, written, .. } = &self.blocks[index];
        let class = selector.trim_start_matches(":where(").strip_prefix('.').filter(|class| !is_generated_class(class));
        let is_utility = class.is_some_and(|class| !class.contains([' ', ',']) || class.contains('>'))
            && written.iter().filter(|written| !written.name.starts_with("--tw-")).count() <= MAX_IN_UTILITY;
        !(matches!(origin, Origin::Classes(_)) || is_utility && self.files[*file].has_utilities())
    }

    /// A block's declarations after the edits so far, and after `more`.
    pub(in crate::repair) fn declarations<'a>(&'a self, block: usize, more: Option<&'a Edit>) -> Vec<Current<'a>> {
        let (own, text) = (&self.blocks[block], self.text_of(block));
        let as_written = |written: &'a Written| Current {
            name: &written.name,
            value: &text[written.value.clone()],
            written: Some(written),
        };
        let mut all: Vec<Current> = own.written.iter().map(as_written).collect();
        for (name, value) in
            self.edits.iter().chain(more).filter(|edit| edit.block == block).flat_map(|edit| &edit.values)
        {
            match all.iter_mut().rfind(|current| current.name == name) {
                Some(current) => current.value = value,
                None => all.push(Current { name, value, written: None }),
            }
        }
        all
    }

    /// The same as the text that a browser takes.
    pub(in crate::repair) fn css(&self, block: usize, more: Option<&Edit>) -> String {
        self.declarations(block, more).iter().map(|current| current.text() + ";").collect()
    }

    /// Whether an edit only changes declarations that its block has.
    pub(in crate::repair) fn is_in_place(&self, edit: &Edit) -> bool {
        edit.values
            .iter()
            .all(|(name, _)| self.declarations(edit.block, None).iter().any(|current| current.name == name))
    }

    /// Where a block has a property, and the text that `edit` gives it. For a property that the block lacks, it is the
    /// block's first line, with no text. There is no place in a rule that does not exist yet.
    pub(in crate::repair) fn locate(&self, edit: &Edit, name: &str) -> (Option<Declaration>, String) {
        let (block, text) = (&self.blocks[edit.block], self.text_of(edit.block));
        let all = self.declarations(edit.block, Some(edit));
        let current = all.iter().rfind(|current| current.name == name);
        let written = current.and_then(|current| current.written);
        let before = &text[..written.map_or(block.body.start, |written| written.whole.start)];
        let (line, column) = (
            before.matches('\n').count() as u32,
            before.rsplit('\n').next().unwrap_or_default().encode_utf16().count(),
        );
        let own = &self.files[block.file];
        let authored = own.source_map.as_ref().and_then(|map| map.locate(line, column as u32));
        let (file, line) = authored.unwrap_or((own.name.clone(), line + 1));
        let place = Declaration {
            selector: block.selector.clone(),
            text: written.map(|written| one_line(&text[written.whole.clone()])).unwrap_or_default(),
            file,
            line,
            media: block.media.clone(),
        };
        (
            (block.origin != Origin::NewRule).then_some(place),
            current.map(|current| one_line(&current.text())).unwrap_or_default(),
        )
    }

    /// The files that the edits change and that may be written.
    pub(in crate::repair) fn changes(&self) -> Vec<FileChange> {
        let change = |(index, file): (usize, &File)| {
            let is_edited =
                |&block: &usize| self.blocks[block].file == index && self.edits.iter().any(|edit| edit.block == block);
            let mut splices: Vec<_> =
                (0..self.blocks.len()).filter(is_edited).flat_map(|block| self.splices(block)).collect();
            splices.sort_by_key(|(range, _)| range.start);
            let mut after = file.text.clone();
            splices.into_iter().rev().for_each(|(range, text)| after.replace_range(range, &text));
            (after != file.text).then_some(FileChange { path: file.path.clone()?, before: file.text.clone(), after })
        };
        self.files.iter().enumerate().filter_map(change).collect()
    }

    /// What to put where in a block's file. New declarations follow the spacing of the last one that is there.
    fn splices(&self, index: usize) -> Vec<(Range<usize>, String)> {
        let (block, text) = (&self.blocks[index], self.text_of(index));
        let quoted = |value: &str| match text[..block.body.start].chars().next_back() {
            Some('"') if block.origin == Origin::Attribute => value.replace('"', "'"),
            Some('\'') if block.origin == Origin::Attribute => value.replace('\'', "\""),
            _ => value.to_owned(),
        };
        let (kept, added): (Vec<_>, Vec<_>) =
            self.declarations(index, None).into_iter().partition(|current| current.written.is_some());
        let changed = kept.iter().filter_map(|current| Some((current.written?.value.clone(), current.value)));
        let mut splices: Vec<_> = changed
            .filter(|(range, value)| text[range.clone()] != **value)
            .map(|(range, value)| (range, quoted(value)))
            .collect();
        let list = || added.iter().map(|current| format!(" {};", quoted(&current.text()))).collect::<String>();
        let (at, addition) = match block.written.last() {
            _ if added.is_empty() => return splices,
            Some(last) => {
                let before = &text[block.body.start..last.whole.start];
                let space = &before[before.trim_end().len()..];
                let colon = if text[..last.value.start].ends_with(':') { ":" } else { ": " };
                let declaration =
                    |current: &Current| format!(";{space}{}{colon}{}", current.name, quoted(current.value));
                (last.whole.end, added.iter().map(declaration).collect())
            }
            None if block.origin == Origin::NewRule => {
                let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
                (block.body.start, format!("{newline}{} {{{} }}", block.selector, list()))
            }
            None => (block.body.start, list()),
        };
        splices.push((at..at, addition));
        splices
    }

    fn text_of(&self, block: usize) -> &str {
        &self.files[self.blocks[block].file].text
    }
}

impl Current<'_> {
    fn text(&self) -> String {
        let important = if self.written.is_some_and(|written| written.is_important) { " !important" } else { "" };
        format!("{}: {}{important}", self.name, self.value)
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(css: &str, declarations: &str) -> String {
        let mut styles = Styles::default();
        styles.files.push(File {
            name: "a.css".into(),
            path: Some("a.css".into()),
            text: css.into(),
            ..File::default()
        });
        let rule = parse::rules(css).remove(0);
        styles.add_block(Origin::Rule, 0, css[rule.selector].into(), None, rule.body);
        styles.edits.push(Edit::parse(0, declarations));
        styles.changes().remove(0).after
    }

    #[test]
    fn edits_keep_the_authors_formatting() {
        for (css, declarations, wanted) in [
            ("a{top:1px!important;left:0}", "top: 2px", "a{top:2px!important;left:0}"),
            ("a{top:1px}", "top: 2px; left: 0", "a{top:2px;left:0}"),
            ("a {\r\n\ttop: 1px; /* c */\r\n}\r\n", "left: 0", "a {\r\n\ttop: 1px;\r\n\tleft: 0; /* c */\r\n}\r\n"),
            ("a { top: 1px; top: 3vh; }", "top: 2vh", "a { top: 1px; top: 2vh; }"),
            ("a { }", "top: 0", "a { top: 0; }"),
        ] {
            assert_eq!(edited(css, declarations), wanted);
        }
    }
}
