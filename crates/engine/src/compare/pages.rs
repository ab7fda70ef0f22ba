//! Pairs the pages of two documents, so that a lost or inserted page does not fail every page after it.

use fidelis_core::error::Result;
use fidelis_core::picture::{Picture, Rgb};
use fidelis_core::score::color::{commonest, distance};
use fidelis_source::{Drawn, Extent, OpenedSource, Request};
use rayon::prelude::*;

use super::plan::Match;

/// The size of the thumbnails by which pages are told apart, and the width at which a drawing is drawn for one.
const THUMBNAIL: (u32, u32) = (96, 72);
const DRAWN_WIDTH: u32 = 384;

/// The viewport in which a web page is drawn for a thumbnail: a usual slide.
const SLIDE: (u32, u32) = (1280, 720);

/// What leaving a page unpaired costs. Unlike pages cost up to 1, so one changed page is not a lost and an added one.
const UNPAIRED: f32 = 0.55;

/// What pairing two pages with different numbers costs besides. Where no page looks like any other, as when text has
/// reflowed, they stay in order.
const OTHER_NUMBER: f32 = 0.08;

/// The unlikeness at which a pairing costs a half. It is low, because the slides of one deck have much in common.
const HALFWAY: f32 = 0.15;

/// How many more pages than the counts demand may be lost and added.
const SLACK: usize = 8;

/// Page by page, with what is left over unpaired.
pub(super) fn in_order(reference: &[usize], candidate: &[usize]) -> Vec<Match> {
    (0..reference.len().max(candidate.len()))
        .map(|at| [reference.get(at).copied(), candidate.get(at).copied()])
        .collect()
}

/// The cheapest pairing, in order, by how the pages look.
pub(super) fn aligned(sides: [&dyn OpenedSource; 2], in_browser: bool) -> Result<Vec<Match>> {
    let (reference, candidate) = rayon::join(|| thumbnails(sides[0], in_browser), || thumbnails(sides[1], in_browser));
    let (reference, candidate) = (reference?, candidate?);
    let reach = reference.len().abs_diff(candidate.len()) + SLACK;
    let row = |(i, a): (usize, &Thumbnail)| {
        let cost = |(j, b): (usize, &Thumbnail)| a.cost(b) + if i == j { 0.0 } else { OTHER_NUMBER };
        candidate
            .iter()
            .enumerate()
            .map(|other| if i.abs_diff(other.0) <= reach { cost(other) } else { f32::MAX })
            .collect()
    };
    let pairing: Vec<Vec<f32>> = reference.par_iter().enumerate().map(row).collect();
    let optional = sides.map(|side| side.optional_pages());
    let skip = |side: usize, index: usize| {
        if optional[side].contains(&(index as u32 + 1)) { UNPAIRED / 2.0 } else { UNPAIRED }
    };

    // `rest[i][j]` is the cost of pairing what remains from those pages on.
    let mut rest = vec![vec![0.0; candidate.len() + 1]; reference.len() + 1];
    let ways = |rest: &[Vec<f32>], i: usize, j: usize| {
        let (has_reference, has_candidate) = (i < reference.len(), j < candidate.len());
        let both = (has_reference && has_candidate).then(|| (pairing[i][j] + rest[i + 1][j + 1], [Some(i), Some(j)]));
        let lost = has_reference.then(|| (skip(0, i) + rest[i + 1][j], [Some(i), None]));
        let added = has_candidate.then(|| (skip(1, j) + rest[i][j + 1], [None, Some(j)]));
        [both, lost, added].into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))
    };
    for i in (0..=reference.len()).rev() {
        for j in (0..=candidate.len()).rev() {
            rest[i][j] = ways(&rest, i, j).map_or(0.0, |way| way.0);
        }
    }
    let (mut matches, mut i, mut j) = (Vec::new(), 0, 0);
    while let Some((_, found)) = ways(&rest, i, j) {
        (i, j) = (i + usize::from(found[0].is_some()), j + usize::from(found[1].is_some()));
        matches.push(found);
    }
    Ok(matches)
}

struct Thumbnail {
    picture: Picture,
    /// How far all its pixels together stand out from its commonest colour.
    foreground: u32,
}

fn thumbnails(side: &dyn OpenedSource, in_browser: bool) -> Result<Vec<Thumbnail>> {
    let mut renderer = side.renderer()?;
    let thumbnail = |(part, extent): (usize, Extent)| {
        let width = if matches!(extent, Extent::Scalable { .. }) { DRAWN_WIDTH } else { SLIDE.0 };
        let picture = match renderer.draw(&Request {
            part,
            width,
            height: SLIDE.1,
            scale: 1.0,
            in_browser,
            with_boxes: false,
        })? {
            Drawn::Shot(shot) => shot.picture.flattened().resized(THUMBNAIL.0, THUMBNAIL.1),
            Drawn::Lost(_) => Picture::filled(THUMBNAIL.0, THUMBNAIL.1, [255; 3]),
        };
        let ground: Rgb = commonest(picture.pixels().iter().copied()).unwrap_or_default();
        Ok(Thumbnail {
            foreground: picture.pixels().iter().map(|&pixel| u32::from(distance(pixel, ground))).sum(),
            picture,
        })
    };
    side.parts().iter().map(|part| part.extent).enumerate().map(thumbnail).collect()
}

impl Thumbnail {
    fn cost(&self, other: &Self) -> f32 {
        let gap: u32 =
            self.picture.pixels().iter().zip(other.picture.pixels()).map(|(&a, &b)| u32::from(distance(a, b))).sum();
        let unlikeness = gap as f32 / (self.foreground + other.foreground + 1) as f32;
        unlikeness / (unlikeness + HALFWAY)
    }
}
