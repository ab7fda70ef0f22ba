//! Moves a breakpoint at which the reference plainly does not switch: the views on one side of it are far worse than the rest.

use std::ops::Range;

use fidelis_core::css::tokens::{self, Kind, Node};
use fidelis_core::css::{Statement, statements};
use fidelis_core::result::{Verdict, View};

use super::patch::FileChange;
use super::source::File;
use super::source::value::format_number;

/// The widths at which pages switch, the commonest first.
const USUAL: [u32; 9] = [768, 1024, 640, 992, 1200, 576, 1280, 480, 1400];
const ROUND_STEPS: [u32; 5] = [100, 50, 20, 10, 1];

/// How many times the distance of the views around them those must have that lie on the wrong side of a breakpoint.
const MIN_CONTRAST: f64 = 2.0;

/// A width in a media query.
#[derive(Debug, PartialEq)]
pub(super) struct Breakpoint {
    file: usize,
    /// The bytes of its number, with the unit.
    range: Range<usize>,
    unit: String,
    pixels: f32,
    /// The first width above the switch.
    edge: u32,
}

impl Breakpoint {
    pub(super) fn lies_in(&self, file: usize, sheet: &Range<usize>) -> bool {
        self.file == file && sheet.contains(&self.range.start)
    }
}

/// Those of a sheet, which is some bytes of a file.
pub(super) fn find(file: usize, text: &str, sheet: Range<usize>) -> Vec<Breakpoint> {
    fn conditions<'n, 'a>(nodes: &'n [Node<'a>], found: &mut Vec<&'n [Node<'a>]>) {
        for statement in statements(nodes) {
            match statement {
                Statement::AtRule { name, prelude, block: Some(block), .. } => {
                    found.extend(prelude.iter().filter(|_| name == "media").map(Node::children));
                    conditions(block.children(), found);
                }
                Statement::Rule { block, .. } => conditions(block.children(), found),
                _ => {}
            }
        }
    }
    let (nodes, mut all, mut found) = (tokens::parse(&text[sheet.clone()]), Vec::new(), Vec::new());
    conditions(&nodes, &mut all);
    for condition in all {
        let is_feature = |node: &Node| matches!(node.word(), Some("width" | "min-width" | "max-width"));
        let Some(feature) = condition.iter().position(is_feature) else { continue };
        for (at, node) in condition.iter().enumerate() {
            let (Kind::Number(_, unit), Some(pixels)) = (&node.kind, node.pixels()) else { continue };
            let marks = String::from_iter(condition[at.min(feature) + 1..at.max(feature)].iter().map(|mark| mark.text));
            let is_below = match (&*marks, at > feature) {
                (":", _) => condition[feature].word() == Some("max-width"),
                ("<=" | ">", true) | (">=" | "<", false) => true,
                _ => false,
            };
            if matches!(&**unit, "px" | "em" | "rem") {
                let edge = if is_below { pixels.floor() + 1.0 } else { pixels.ceil() } as u32;
                let range = sheet.start + node.start..sheet.start + node.range().end;
                found.push(Breakpoint { file, range, unit: unit.clone(), pixels: pixels as f32, edge });
            }
        }
    }
    found
}

/// The files with one breakpoint moved, if the views call for that. Only a comparison can confirm it.
pub(super) fn moved(all: &[Breakpoint], files: &[File], views: &[View]) -> Vec<FileChange> {
    let distance = |view: &View| if view.verdict == Verdict::Pass { 0.0 } else { view.distance.unwrap_or_default() };
    let mut distances = Vec::from_iter(views.iter().map(|view| (view.width, distance(view))));
    distances.sort_by_key(|(width, _)| *width);
    let Some((from, to)) = all.iter().find_map(|own| Some((own.edge, better_edge(own.edge, &distances)?))) else {
        return Vec::new();
    };
    let change = |(index, file): (usize, &File)| {
        let mut after = file.text.clone();
        for own in all.iter().rev().filter(|own| own.file == index && own.edge.abs_diff(from) <= 1) {
            let pixels = own.pixels + to as f32 - from as f32;
            let value = if own.unit == "px" { pixels } else { pixels / 16.0 };
            after.replace_range(own.range.clone(), &format_number(value, &own.unit));
        }
        (after != file.text).then_some(FileChange { path: file.path.clone()?, before: file.text.clone(), after })
    };
    files.iter().enumerate().filter_map(change).collect()
}

/// Where a switch belongs, from the distance at each width in rising order.
fn better_edge(edge: u32, views: &[(u32, f64)]) -> Option<u32> {
    let (below, above) = views.split_at(views.partition_point(|(width, _)| *width < edge));
    let below = Vec::from_iter(below.iter().rev().copied());
    [(above, &below[..]), (&below[..], above)].into_iter().find_map(|(side, other)| {
        let limit = side.first()?.1 / MIN_CONTRAST;
        let first_right = side.iter().position(|(_, distance)| *distance < limit)?;
        let (a, b) = (side[first_right - 1].0, side[first_right].0);
        let between = a.min(b) + 1..=a.max(b);
        let round = ROUND_STEPS.map(|step| (a.midpoint(b) + 1 + step / 2) / step * step);
        USUAL
            .into_iter()
            .chain(round)
            .find(|width| between.contains(width))
            .filter(|_| other.first().is_none_or(|it| it.1 < limit))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_width_gives_its_edge() {
        let css = "@media(min-width:700px) and (max-width:60em){}a{@media(500px<width<=599.98px){top:1px}}@media(height<9px){}";
        assert_eq!(Vec::from_iter(find(0, css, 0..css.len()).iter().map(|own| own.edge)), [700, 961, 501, 600]);
    }

    #[test]
    fn an_edge_moves_past_the_views_that_it_makes_wrong() {
        for (edge, distances, wanted) in [
            (700, [2.0, 30.0, 3.0], Some(1024)),
            (900, [0.0, 30.0, 0.0], Some(768)),
            (700, [0.0, 30.0, 28.0], None),
            (700, [20.0, 30.0, 3.0], None),
            (700, [0.0, 0.0, 0.0], None),
        ] {
            assert_eq!(better_edge(edge, &Vec::from_iter([390, 800, 1280].into_iter().zip(distances))), wanted);
        }
        assert_eq!(better_edge(700, &[(699, 0.0), (700, 9.0), (706, 9.0), (707, 0.0)]), Some(707));
    }
}
