//! The blocks of declarations that style a page, the files that hold them, and edits to them.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use fidelis_core::css::{self, nudges, tokens};
use fidelis_source::source_map::SourceMap;

use super::class_swap::ClassSwap;
use super::declarations::{self, Declared};
use super::rules::Ending;
use super::utilities::Utilities;

/// A stylesheet, a page or a component.
#[derive(Default)]
pub struct File {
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
    pub fn has_utilities(&self) -> bool {
        self.is_generated && (self.text.contains("--tw-") || self.text.contains("tailwindcss"))
    }
}

/// The bytes of an attribute's value. For an attribute that is lacking, they are the empty place after its tag's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: usize,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Rule,
    Attribute,
    /// A rule that does not exist yet.
    NewRule,
    /// Other classes for some elements, which they have while the block has any declaration.
    Swap(ClassSwap),
    /// The utility classes of some elements that have one variant, as the declarations that they stand for.
    Utilities(Utilities),
}

/// Declarations that apply to the same elements.
#[derive(Clone, Default)]
pub struct Block {
    pub origin: Origin,
    pub file: usize,
    pub selector: String,
    pub media: Option<String>,
    pub written: Vec<Declared>,
    /// In bytes of the file: where the declarations start, and each of them with its value.
    pub start: usize,
    pub ranges: Vec<[Range<usize>; 2]>,
    /// Where its elements' classes are written.
    pub class_places: Vec<Place>,
    /// Whether edits to it may be proposed.
    pub is_open: bool,
}

impl Block {
    /// With the declarations in some bytes of its file.
    pub fn with_body(mut self, text: &str, body: Range<usize>) -> Self {
        let (nodes, moved) = (tokens::parse(&text[body.clone()]), |range: Range<usize>| {
            body.start + range.start..body.start + range.end
        });
        for own in css::declarations(&nodes).filter(|own| !own.value.is_empty()) {
            let value = moved(tokens::span(own.value));
            self.written
                .push(Declared { is_important: own.is_important, ..Declared::new(own.name, &text[value.clone()]) });
            self.ranges.push([moved(own.range), value]);
        }
        Self { start: body.start, ..self }
    }
}

/// The declarations of each block that has been edited.
pub type Edits = BTreeMap<usize, Vec<Declared>>;

/// A new value for a property in a block. Without one, the declaration of that name is removed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    pub block: usize,
    pub property: String,
    pub value: Option<String>,
}

impl Setting {
    pub fn new(block: usize, property: &str, value: impl Into<String>) -> Self {
        Self { block, property: property.into(), value: Some(value.into()) }
    }
}

/// One declaration that differs from what is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub block: usize,
    pub name: String,
    /// Its index among the block's written declarations, unless it is new.
    pub written: Option<usize>,
    pub after: Option<Declared>,
}

/// A page's blocks, with the edits that have been made to them.
#[derive(Default)]
pub struct Styles {
    pub files: Vec<File>,
    pub blocks: Vec<Block>,
    pub edits: Edits,
    /// The file of the sheet that takes new rules, and their places.
    pub ending: Option<(usize, Ending)>,
    /// The variables that rules for other pages read.
    pub shared_variables: HashSet<String>,
    /// The colours of Tailwind's theme that the page uses, by name.
    pub theme: Vec<(String, String)>,
    /// The lengths that the reference has, which the CSS gate takes for no nudge.
    pub reference_amounts: HashSet<i64>,
}

impl Styles {
    /// A block's declarations after the edits.
    pub fn declared(&self, block: usize) -> &[Declared] {
        self.edits.get(&block).unwrap_or(&self.blocks[block].written)
    }

    /// The declarations that some settings would give their blocks.
    pub fn with(&self, settings: &[Setting]) -> Edits {
        self.with_on(Edits::new(), settings)
    }

    /// The same, starting from other declarations for some blocks. A value that the CSS gate would fail is not set.
    pub fn with_on(&self, mut edits: Edits, settings: &[Setting]) -> Edits {
        for Setting { block, property, value } in settings {
            let all = edits.entry(*block).or_insert_with(|| self.declared(*block).to_vec());
            match value {
                Some(value) if self.is_nudge(property, value) => {}
                Some(value) => declarations::set(all, property, value),
                None => all.retain(|declared| declared.name != *property),
            }
            if !matches!(self.blocks[*block].origin, Origin::Utilities(_)) {
                declarations::fold(all, &self.blocks[*block].written);
            }
        }
        edits
    }

    fn is_nudge(&self, property: &str, value: &str) -> bool {
        let nodes = tokens::parse(value);
        nudges::find(property, &nodes).is_some_and(|node| !self.reference_amounts.contains(&nudges::amount(node)))
    }

    /// The text that gives a block some declarations in a browser.
    pub fn css(&self, index: usize, declared: &[Declared]) -> String {
        let block = &self.blocks[index];
        match &block.origin {
            Origin::Utilities(own) => own.css(&block.selector, &block.written, declared),
            _ => declared.iter().map(|declared| declared.text() + ";").collect(),
        }
    }

    /// How some edits differ from what is written.
    pub fn changes(&self, edits: &Edits) -> Vec<Change> {
        let mut changes = Vec::new();
        for (&block, after) in edits {
            let (before, mut seen) = (&self.blocks[block].written, HashSet::new());
            for name in before.iter().chain(after).map(|declared| &declared.name).filter(|name| seen.insert(*name)) {
                let (written, after) =
                    (before.iter().rposition(|it| it.name == *name), after.iter().rfind(|it| it.name == *name));
                if written.map(|index| &before[index]) != after {
                    changes.push(Change { block, name: name.clone(), written, after: after.cloned() });
                }
            }
        }
        changes
    }

    /// The edits that make some changes and no others.
    pub fn edits_of<'a>(&self, changes: impl IntoIterator<Item = &'a Change>) -> Edits {
        let mut edits = Edits::new();
        for Change { block, name, written, after } in changes {
            let all = edits.entry(*block).or_insert_with(|| self.blocks[*block].written.clone());
            match (after, all.iter().rposition(|declared| declared.name == *name)) {
                (Some(after), Some(index)) if written.is_some() => all[index] = after.clone(),
                (Some(after), _) => all.push(after.clone()),
                (None, _) => all.retain(|declared| declared.name != *name),
            }
        }
        edits
    }

    /// The classes that a block with some declarations takes from its elements, and those that it gives them.
    pub fn swap(&self, index: usize, declared: &[Declared]) -> Option<[Vec<String>; 2]> {
        let block = &self.blocks[index];
        match &block.origin {
            Origin::Swap(swap) if !declared.is_empty() => Some([swap.had.clone(), swap.wanted.clone()]),
            Origin::Utilities(own) => Some(own.swap(&block.written, declared, &self.theme)),
            _ => None,
        }
    }

    /// Each variable's block, name and value.
    pub fn variables(&self) -> impl Iterator<Item = (usize, &Declared)> {
        let all =
            (0..self.blocks.len()).flat_map(|block| self.declared(block).iter().map(move |declared| (block, declared)));
        all.filter(|(_, declared)| declared.name.starts_with("--"))
    }

    /// Those of a variable's definitions that may be edited.
    pub fn definitions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (usize, &'a Declared)> {
        let is_own = !self.shared_variables.contains(name);
        self.variables().filter(move |(block, declared)| is_own && declared.name == name && self.blocks[*block].is_open)
    }
}
