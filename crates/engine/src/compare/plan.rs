//! The choices that concern both sides, made once for the pair: which views there are, and at what size.

use std::collections::BTreeSet;

use fidelis_core::error::{Error, Result};
use fidelis_source::{Extent, OpenedSource, Part, RenderOptions, Request};

use crate::options::Options;

/// The widths of a page when none are given: small and large phones, a tablet both ways, a laptop and a desktop.
const DEFAULT_WIDTHS: [u32; 6] = [360, 390, 768, 1024, 1280, 1600];

/// One view of the pair. A side that lacks the view has no request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Job {
    pub width: u32,
    pub page: Option<u32>,
    pub requests: [Option<Request>; 2],
}

/// A reference's part and a candidate's that belong together, as indices.
pub(super) type Match = [Option<usize>; 2];

pub(super) struct Planner<'a> {
    pub parts: [&'a [Part]; 2],
    pub names: [String; 2],
    pub options: &'a Options,
    pub in_browser: bool,
    pub with_boxes: bool,
}

impl Planner<'_> {
    /// Whether the views are the pages of a document, which may need aligning.
    pub(super) fn is_document(&self) -> bool {
        self.parts.iter().any(|parts| parts.len() > 1 && parts[0].page.is_some())
    }

    /// The reference's parts that the options select.
    pub(super) fn selected(&self) -> Result<Vec<usize>> {
        let (parts, ranges) = (self.parts[0], &self.options.render.pages);
        let is_wanted = |part: &Part| {
            ranges.is_empty() || part.page.is_none_or(|page| ranges.iter().any(|range| range.contains(&page)))
        };
        let absent = ranges.iter().find(|range| parts[0].page.is_some() && *range.start() as usize > parts.len());
        match absent {
            Some(range) => Err(Error::Usage(format!(
                "{} has no page {}: it has {}; change --pages",
                self.names[0],
                range.start(),
                parts.len()
            ))),
            None => Ok((0..parts.len()).filter(|&index| is_wanted(&parts[index])).collect()),
        }
    }

    /// Pairs parts by their width, for sources that are not documents.
    pub(super) fn by_width(&self) -> Result<Vec<Match>> {
        let [reference, candidate] = self.parts;
        let widths = |parts: &[Part]| parts.iter().map(|part| self.own_width(part)).collect::<Option<Vec<u32>>>();
        let mut matches: Vec<Match> = match (widths(reference), widths(candidate)) {
            _ if reference.len() == 1 && candidate.len() == 1 => return Ok(vec![[Some(0), Some(0)]]),
            (Some(reference), Some(candidate)) => {
                let find = |width: &u32| candidate.iter().position(|other| other.abs_diff(*width) <= 1);
                let mut matches: Vec<Match> =
                    reference.iter().enumerate().map(|(index, width)| [Some(index), find(width)]).collect();
                // Screenshots whose widths match nothing are paired in order, if both sides have equally many of them.
                let spare: Vec<usize> =
                    (0..candidate.len()).filter(|&index| matches.iter().all(|found| found[1] != Some(index))).collect();
                let lonely: Vec<&mut Match> = matches.iter_mut().filter(|found| found[1].is_none()).collect();
                if lonely.len() == spare.len() {
                    lonely.into_iter().zip(spare).for_each(|(found, index)| found[1] = Some(index));
                }
                // A candidate that is one screenshot is compared at its own width only; the other widths are not missing.
                if candidate.len() == 1
                    && matches.iter().any(|found| found[1].is_some())
                    && candidate.len() < reference.len()
                    && self.is_one_file(1)
                {
                    matches.retain(|found| found[1].is_some());
                }
                matches
            }
            (Some(reference), None) => (0..reference.len()).map(|index| [Some(index), Some(0)]).collect(),
            (None, _) => (0..candidate.len()).map(|index| [Some(0), Some(index)]).collect(),
        };
        let wanted = &self.options.render.widths;
        let width = |found: &Match| (0..2).find_map(|side| self.own_width(&self.parts[side][found[side]?]));
        let have: BTreeSet<u32> = matches.iter().filter_map(width).collect();
        if let Some(absent) = wanted.iter().find(|wanted| !have.contains(wanted)) {
            return Err(self.no_such_width(usize::from(self.own_width(&reference[0]).is_none()), *absent, have));
        }
        matches.retain(|found| wanted.is_empty() || width(found).is_some_and(|width| wanted.contains(&width)));
        Ok(matches)
    }

    fn is_one_file(&self, side: usize) -> bool {
        !std::path::Path::new(&self.names[side]).is_dir()
    }

    fn no_such_width(&self, side: usize, width: u32, have: impl IntoIterator<Item = u32>) -> Error {
        let have: Vec<String> = have.into_iter().map(|width| width.to_string()).collect();
        let name = &self.names[side];
        Error::Usage(format!(
            "{name} has no screenshot {width}px wide, only {}; pictures are never rescaled, so leave out --widths",
            have.join(", ")
        ))
    }

    /// A picture's width in CSS pixels.
    fn own_width(&self, part: &Part) -> Option<u32> {
        let Extent::Pixels { size, scale } = part.extent else { return None };
        Some(css(size.width, scale.or(self.options.render.scale).unwrap_or(1.0)))
    }

    /// The views of matched parts, by page and then by width.
    pub(super) fn jobs(&self, matches: &[Match]) -> Result<Vec<Job>> {
        let mut jobs = Vec::new();
        for found in matches {
            let parts = [0, 1].map(|side| found[side].map(|index| self.parts[side][index]));
            let extents = parts.map(|part| part.map(|part| part.extent));
            let scales = self.scales(extents);
            let page = parts.iter().flatten().find_map(|part| part.page);
            for width in self.widths(extents, scales, page.is_some())? {
                let height = self.viewport(extents, scales, width);
                let request = |side: usize| {
                    found[side].map(|part| Request {
                        part,
                        width,
                        height,
                        scale: scales[side],
                        in_browser: self.in_browser,
                        with_boxes: self.with_boxes,
                    })
                };
                jobs.push(Job { width, page, requests: [request(0), request(1)] });
            }
        }
        if !self.is_document() {
            jobs.sort_by_key(|job| job.width);
        }
        Ok(jobs)
    }

    /// Each side's pixel ratio. What is drawn takes the ratio of the picture that it is compared with.
    fn scales(&self, extents: [Option<Extent>; 2]) -> [f32; 2] {
        let render = &self.options.render;
        let pictures = extents.map(|extent| {
            if let Some(Extent::Pixels { size, scale }) = extent { Some((size.width as f32, scale)) } else { None }
        });
        let own = |side: usize| {
            let (width, named) = pictures[side]?;
            let from_other = pictures[1 - side].and_then(|(other_width, other_scale)| {
                let scale = other_scale.or(render.scale)?;
                let is = |ratio: f32| (other_width / width - ratio).abs() < 0.01;
                if is(1.0) { Some(scale) } else { is(scale).then_some(1.0) }
            });
            let from_widths = || {
                [2.0, 3.0]
                    .into_iter()
                    .find(|ratio| pictures[1 - side].is_none() && render.widths == [css(width as u32, *ratio)])
            };
            Some(named.or(from_other).or(render.scale).or_else(from_widths).unwrap_or(1.0))
        };
        [0, 1].map(|side| own(side).or(own(1 - side)).or(render.scale).unwrap_or(1.0))
    }

    fn widths(&self, extents: [Option<Extent>; 2], scales: [f32; 2], is_page: bool) -> Result<Vec<u32>> {
        let given = &self.options.render.widths;
        let picture = |side: usize| {
            if let Some(Extent::Pixels { size, .. }) = extents[side] {
                Some((side, css(size.width, scales[side])))
            } else {
                None
            }
        };
        if let Some((side, width)) = picture(0).or(picture(1)) {
            let is_drawn_too = extents[1 - side].is_some() && picture(1 - side).is_none();
            if is_drawn_too && !is_page && !given.is_empty() && !given.contains(&width) {
                return Err(self.no_such_width(side, given[0], [width]));
            }
            return Ok(vec![width]);
        }
        let natural = extents.iter().flatten().find_map(|extent| {
            if let Extent::Scalable { width, .. } = extent { Some(width.round().max(1.0) as u32) } else { None }
        });
        Ok(match natural {
            _ if !given.is_empty() => given.iter().copied().collect::<BTreeSet<_>>().into_iter().collect(),
            Some(width) => vec![width],
            None if is_page => vec![DEFAULT_WIDTHS[4]],
            None => DEFAULT_WIDTHS.to_vec(),
        })
    }

    /// The viewport's height. A page is never shorter than its viewport, so that must not exceed the other side.
    fn viewport(&self, extents: [Option<Extent>; 2], scales: [f32; 2], width: u32) -> u32 {
        let given = self.options.render.height;
        let is_default = given == RenderOptions::default().height;
        let fitted = |side: usize| match extents[side]? {
            Extent::Fluid => None,
            Extent::Scalable { width: natural, height } => {
                Some((height * width as f32 / natural).round().max(1.0) as u32).filter(|_| is_default)
            }
            Extent::Pixels { size, .. } => {
                let is_screen = self.options.first_screen || self.is_document();
                Some(css(size.height, scales[side])).filter(|&height| height < given || is_screen && is_default)
            }
        };
        fitted(0).or(fitted(1)).unwrap_or(given)
    }
}

/// What a source has to draw, which is at least one part.
pub(super) fn parts(opened: &dyn OpenedSource, name: &dyn std::fmt::Display) -> Result<Vec<Part>> {
    Some(opened.parts()).filter(|parts| !parts.is_empty()).ok_or_else(|| Error::input(name, "it has no pages"))
}

/// Device pixels as CSS pixels.
pub(super) fn css(pixels: u32, scale: f32) -> u32 {
    (pixels as f32 / scale).round().max(1.0) as u32
}
