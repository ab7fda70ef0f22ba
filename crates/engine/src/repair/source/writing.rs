//! Turns edits into the new text of their files, in the formatting around them.

use std::collections::BTreeMap;
use std::ops::Range;

use fidelis_core::result::Declaration;

use super::declarations::Declared;
use super::styles::Place;
use super::styles::{Block, Change, Origin, Styles};
use crate::repair::patch::FileChange;

/// What to put in place of some bytes of a file.
type Splice = (usize, Range<usize>, String);

/// The files that the edits change and that may be written.
pub fn file_changes(styles: &Styles) -> Vec<FileChange> {
    let changes = styles.changes(&styles.edits);
    let mut splices = class_splices(styles);
    for changes in changes.chunk_by(|a, b| a.block == b.block) {
        let block = &styles.blocks[changes[0].block];
        if matches!(block.origin, Origin::Rule | Origin::Attribute) {
            splices.extend(block_splices(block, &styles.files[block.file].text, changes));
        }
    }
    splices.extend(new_rules(styles));
    splices.sort_by_key(|(_, range, _)| range.start);
    let change = |(index, file): (usize, &super::File)| {
        let mut after = file.text.clone();
        splices
            .iter()
            .rev()
            .filter(|splice| splice.0 == index)
            .for_each(|(_, range, text)| after.replace_range(range.clone(), text));
        (after != file.text).then_some(FileChange { path: file.path.clone()?, before: file.text.clone(), after })
    };
    styles.files.iter().enumerate().filter_map(change).collect()
}

/// The white space before a byte.
fn space_before(text: &str, at: usize) -> &str {
    &text[text[..at].trim_end().len()..at]
}

/// New declarations follow the spacing of the last one that is there.
fn block_splices(block: &Block, text: &str, changes: &[Change]) -> Vec<Splice> {
    let quoted = |value: &str| match text[..block.start].chars().next_back() {
        Some('"') if block.origin == Origin::Attribute => value.replace('"', "'"),
        Some('\'') if block.origin == Origin::Attribute => value.replace('\'', "\""),
        _ => value.to_owned(),
    };
    let (mut splices, mut added) = (Vec::new(), Vec::new());
    let is_removed =
        |index: usize| changes.iter().any(|change| change.after.is_none() && change.name == block.written[index].name);
    for change in changes {
        match (change.written, &change.after) {
            (Some(index), Some(after)) => {
                splices.push((block.file, block.ranges[index][1].clone(), quoted(&after.value)))
            }
            (None, Some(after)) => added.push(after),
            _ => {}
        }
    }
    for [whole, _] in (0..block.written.len()).filter(|&index| is_removed(index)).map(|index| &block.ranges[index]) {
        let rest = &text[whole.end..];
        let end = rest.trim_start().strip_prefix(';').map_or(whole.end, |after| text.len() - after.len());
        splices.push((block.file, whole.start - space_before(text, whole.start).len()..end, String::new()));
    }
    let (at, addition) =
        match (0..block.written.len()).rfind(|&index| !is_removed(index)).map(|index| &block.ranges[index]) {
            Some([whole, value]) => {
                let (space, colon) =
                    (space_before(text, whole.start), if text[..value.start].ends_with(':') { ":" } else { ": " });
                let space = if space.is_empty() && colon.len() > 1 { " " } else { space };
                (whole.end, added.iter().map(|it| format!(";{space}{}{colon}{}", it.name, quoted(&it.value))).collect())
            }
            None => (block.start, added.iter().map(|it| format!(" {};", quoted(&it.text()))).collect::<String>()),
        };
    splices.insert(0, (block.file, at..at, addition));
    splices
}

/// New rules take a line a declaration if most of the sheet's do.
fn new_rules(styles: &Styles) -> Vec<Splice> {
    let Some((file, ending)) = &styles.ending else { return Vec::new() };
    let text = &styles.files[*file].text;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let firsts = styles
        .blocks
        .iter()
        .filter(|block| block.file == *file && block.origin == Origin::Rule && block.media.is_none());
    let spaces = Vec::from_iter(firsts.filter_map(|block| Some(space_before(text, block.ranges.first()?[0].start))));
    let indents = Vec::from_iter(spaces.iter().filter_map(|space| Some(space.rsplit_once('\n')?.1)));
    let last_line = text[..ending.plain].rsplit('\n').next().unwrap_or_default();
    let margin = &last_line[..last_line.len() - last_line.trim_start().len()];
    let is_spread = 2 * indents.len() > spaces.len();
    let indent = indents
        .first()
        .and_then(|indent| indent.strip_prefix(margin))
        .filter(|indent| !indent.is_empty())
        .unwrap_or("  ");
    let gap = if is_spread { newline } else { "" };
    let rule = |selector: &str, declared: &[Declared], depth: usize| {
        let line = format!("{newline}{margin}{}", indent.repeat(depth));
        let [before, last] =
            if is_spread { [format!("{line}{indent}"), line.clone()] } else { [" ", " "].map(String::from) };
        let body: String = declared.iter().map(|it| format!("{before}{};", it.text())).collect();
        format!("{gap}{line}{selector} {{{body}{last}}}")
    };
    let mut by_query = BTreeMap::<Option<&String>, String>::new();
    for (block, declared) in styles.edits.iter().map(|(&index, declared)| (&styles.blocks[index], declared)) {
        if block.origin == Origin::NewRule && !declared.is_empty() {
            *by_query.entry(block.media.as_ref()).or_default() +=
                &rule(&block.selector, declared, usize::from(block.media.is_some()));
        }
    }
    let splice = |(query, rules): (Option<&String>, String)| {
        let (at, text) = match query.map(|query| (query, ending.queries.iter().rfind(|(own, _)| own == query))) {
            None => (ending.plain, rules),
            Some((_, Some((_, end)))) => (*end, rules),
            Some((query, None)) => (
                ending.end,
                format!("{gap}{newline}{margin}@media {query} {{{}{newline}{margin}}}", &rules[gap.len()..]),
            ),
        };
        (*file, at..at, text)
    };
    by_query.into_iter().map(splice).collect()
}

fn class_splices(styles: &Styles) -> Vec<Splice> {
    let mut texts: Vec<(&Place, String)> = Vec::new();
    for (&index, declared) in &styles.edits {
        let Some([had, wanted]) = styles.swap(index, declared) else { continue };
        for place in &styles.blocks[index].class_places {
            let at = texts.iter().position(|(known, _)| *known == place).unwrap_or_else(|| {
                texts.push((place, styles.files[place.file].text[place.range.clone()].into()));
                texts.len() - 1
            });
            texts[at].1 = swapped(&texts[at].1, &had, &wanted);
        }
    }
    let splice = |(place, classes): (&Place, String)| {
        let text = &styles.files[place.file].text;
        let classes = match text[..place.range.start].chars().next_back() {
            _ if classes == text[place.range.clone()] => classes,
            Some('=') => format!("\"{classes}\""),
            Some('"' | '\'' | '`') => classes,
            _ => format!(" class=\"{classes}\""),
        };
        (place.file, place.range.clone(), classes)
    };
    texts.into_iter().map(splice).collect()
}

/// A new class takes the place of an old one with the same first letter, and otherwise comes last.
fn swapped(classes: &str, had: &[String], wanted: &[String]) -> String {
    let (mut wanted, mut text) = (wanted.to_vec(), String::new());
    let stem = |class: &str| class.rsplit(':').next().unwrap_or(class).chars().find(|letter| *letter != '-');
    for piece in classes.split_inclusive(char::is_whitespace) {
        let class = piece.trim_end();
        if !had.iter().any(|old| old == class) {
            text += piece;
        } else if let new @ [_, ..] = &Vec::from_iter(wanted.extract_if(.., |new| stem(new) == stem(class)))[..] {
            text += &(new.join(" ") + &piece[class.len()..]);
        }
    }
    let kept = Some(text.trim_end()).filter(|kept| !kept.is_empty());
    Vec::from_iter(kept.into_iter().chain(wanted.iter().map(String::as_str))).join(" ")
        + &classes[classes.trim_end().len()..]
}

/// Where a change is to be made. For a new declaration that is its block's first line. A new rule has no place.
pub fn locate(styles: &Styles, change: &Change) -> Option<Declaration> {
    let block = &styles.blocks[change.block];
    let (file, at) = match block.origin {
        Origin::NewRule => return None,
        Origin::Rule | Origin::Attribute => {
            (block.file, change.written.map_or(block.start, |index| block.ranges[index][0].start))
        }
        _ => block.class_places.first().map(|place| (place.file, place.range.start))?,
    };
    let (own, text) = (&styles.files[file], &styles.files[file].text);
    let line = text[..at].matches('\n').count() as u32;
    let column = text[..at].rsplit('\n').next().unwrap_or_default().encode_utf16().count() as u32;
    let (file, line) =
        own.source_map.as_ref().and_then(|map| map.locate(line, column)).unwrap_or((own.name.clone(), line + 1));
    let written =
        change.written.and_then(|index| block.ranges.get(index)).map_or("", |[whole, _]| &text[whole.clone()]);
    let text = Vec::from_iter(written.split_whitespace()).join(" ");
    Some(Declaration { selector: block.selector.clone(), text, file, line, media: block.media.clone() })
}

#[cfg(test)]
mod tests {
    use super::super::{Ending, File, Setting, rules};
    use super::*;

    /// The sheet after some settings. Blocks 8 and 9 are new rules, the second under a query.
    fn edited(css: &str, settings: &[(usize, &str, Option<&str>)]) -> String {
        let mut blocks = Vec::from_iter(rules(css).into_iter().map(|rule| Block::default().with_body(css, rule.body)));
        blocks.resize(10, Block { origin: Origin::NewRule, selector: "i".into(), ..Block::default() });
        blocks[9].media = Some("print".into());
        let files = vec![File { text: css.into(), path: Some("a.css".into()), ..File::default() }];
        let mut styles =
            Styles { files, blocks, ending: Ending::of(css, 0).map(|ending| (0, ending)), ..Styles::default() };
        let setting = |&(block, property, value): &(usize, &str, Option<&str>)| Setting {
            block,
            property: property.into(),
            value: value.map(String::from),
        };
        styles.edits = styles.with(&Vec::from_iter(settings.iter().map(setting)));
        file_changes(&styles).remove(0).after
    }

    #[test]
    fn edits_follow_the_formatting_around_them() {
        let (top, gone) = (|block| (block, "top", Some("1px")), (0, "left", None));
        assert_eq!(edited("a{left:0;color:red}", &[top(0), gone]), "a{color:red;top:1px}");
        assert_eq!(edited("a { color: red; left: 0 }", &[top(0), gone]), "a { color: red; top: 1px; }");
        assert_eq!(
            edited("a { top: 0 !important }\r\n", &[top(0), top(8)]),
            "a { top: 1px !important }\r\ni { top: 1px; }\r\n"
        );
        assert_eq!(
            edited("a {\n\tleft: 0;\n}\n", &[top(0), top(9)]),
            "a {\n\tleft: 0;\n\ttop: 1px;\n}\n\n@media print {\n\ti {\n\t\ttop: 1px;\n\t}\n}\n"
        );
    }

    #[test]
    fn a_class_takes_the_place_of_its_like() {
        let words = |text: &str| Vec::from_iter(text.split(' ').map(String::from));
        assert_eq!(swapped("p-4 flex\n gap-2", &words("p-4 gap-2"), &words("px-4 py-2 mt-1")), "px-4 py-2 flex mt-1");
    }
}
