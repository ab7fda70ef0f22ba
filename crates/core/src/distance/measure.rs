//! Sums up a view's distance.

use super::cost::{self, saturating};
use super::item::Item;
use super::matching::Matching;
use super::segment;
use crate::layout::Layout;
use crate::picture::Picture;
use crate::score::color::distance;
use crate::score::{Scored, Settings};

/// Three penalties follow the items' cost: for the colours of large areas, for the size of the view, and for the score,
/// which sees details that items do not. Each takes at most this share of what is still left to 100.
const AREA_COLORS: f32 = 0.15;
const VIEW_SIZE: f32 = 0.04;
const SCORE: f32 = 0.06;

/// The score also counts as an item of this weight, a few words, so that it decides where a picture has no items.
const SCORE_WEIGHT: f32 = 150.0;

/// The score, in percent, that counts about half as much as 100. A high score jumps with how the rows happen to align.
const SCORE_HALFWAY: f32 = 15.0;

/// The cells across and down in which colours are averaged, and the pixels that are read along a cell's side.
const GRID: usize = 12;
const GRID_SAMPLES: usize = 8;

/// The difference in a cell's colour, in levels, and in the logarithm of the view's area, that costs half of its most.
const COLOR_HALFWAY: f32 = 30.0;
const SIZE_HALFWAY: f32 = 0.2;

/// How many of the spare items around a missing one may stand in for it.
const SUBSTITUTES: usize = 96;

/// A view's distance, and the items behind it.
#[derive(Clone, Default)]
pub struct Distance {
    /// From 0 to 100.
    pub value: f64,
    pub reference: Vec<Item>,
    pub candidate: Vec<Item>,
    /// Indices into those two, in the reference's order.
    pub pairs: Vec<(usize, usize)>,
}

impl Distance {
    /// How much is off, in weights of items, so that it can be set against that of other pictures.
    pub fn cost(&self) -> f64 {
        self.value * f64::from(self.reference.iter().map(|item| item.weight).sum::<f32>() + SCORE_WEIGHT)
    }
}

/// The distance between the reference and the candidate, which `scored` compares. It is 0 only where the score is.
pub fn measure(
    pictures: [&Picture; 2],
    layouts: [Option<&Layout>; 2],
    scored: &Scored,
    settings: Settings,
) -> Distance {
    if scored.score == 0.0 {
        return Distance::default();
    }
    // Text helps only where both sides have it, and both must be cut into items in the same way.
    let items = |side: usize| segment::items(pictures[side], layouts[1 - side].and(layouts[side]));
    let (reference, candidate) = rayon::join(|| items(0), || items(1));
    let matching = Matching::new(&reference, &candidate, |y| scored.offset_at(y));
    let pairs: Vec<(usize, usize)> =
        (0..).zip(&matching.partners).filter_map(|(index, partner)| Some((index, (*partner)?))).collect();

    // What the score forgives is no error here either, however differently it was cut into items.
    let is_right = |item: &Item, side: usize| {
        let rect = if side == 0 { item.rect } else { scored.in_reference(item.rect) };
        let is_row_aligned = |y: i32| settings.forgives(scored.offset_at(y)) && scored.has_partner_row(y);
        scored.mask.rect().contains(rect)
            && is_row_aligned(rect.y)
            && is_row_aligned(rect.bottom() - 1)
            && scored.mask.sum(rect.grown(1, 1)) == 0
    };
    let anchors = cost::anchors(&pairs.iter().map(|pair| reference[pair.0].rect).collect::<Vec<_>>());
    let offset = |pair: usize| cost::offset(&reference[pairs[pair].0], &candidate[pairs[pair].1]);
    let paired =
        pairs.iter().zip(anchors).filter(|(pair, _)| !is_right(&reference[pair.0], 0)).map(|(&(a, b), anchor)| {
            reference[a].weight * cost::pair(&reference[a], &candidate[b], anchor.map(offset).unwrap_or_default())
        });
    let (missing, extra) = unpaired(&matching, &reference, &candidate, is_right);

    let score = saturating(scored.score as f32, SCORE_HALFWAY) / saturating(100.0, SCORE_HALFWAY);
    let whole = reference.iter().map(|item| item.weight).sum::<f32>() + extra + SCORE_WEIGHT;
    let items = (paired.sum::<f32>() + missing + extra + SCORE_WEIGHT * score) / whole;
    let [own, other] = pictures.map(|picture| (picture.width() as f32 * picture.height() as f32).ln());
    let losses = [
        items,
        AREA_COLORS * area_colors(pictures),
        VIEW_SIZE * saturating((own - other).abs(), SIZE_HALFWAY),
        SCORE * score,
    ];
    let kept: f64 = losses.iter().map(|&loss| 1.0 - f64::from(loss)).product();
    Distance { value: (100.0 * (1.0 - kept)).clamp(f64::MIN_POSITIVE, 100.0), reference, candidate, pairs }
}

/// The cost of the reference's unpaired items, and the weight of the candidate's that stand in for none of them.
fn unpaired(
    matching: &Matching,
    reference: &[Item],
    candidate: &[Item],
    is_right: impl Fn(&Item, usize) -> bool,
) -> (f32, f32) {
    let mut spare = matching.spare();
    spare.retain(|&at| !is_right(&candidate[at], 1));
    let mut unused: Vec<f32> = candidate.iter().map(|item| item.weight).collect();
    let mut total = 0.0;
    for (index, item) in
        reference.iter().enumerate().filter(|(at, item)| matching.partners[*at].is_none() && !is_right(item, 0))
    {
        let ((x, y), mut lacking) = (matching.expected(index), item.weight);
        let away = |at: usize| (candidate[at].center().0 - x).abs() + (candidate[at].center().1 - y).abs();
        while lacking > 0.0 {
            let usable = matching
                .near(&spare, y, SUBSTITUTES)
                .iter()
                .filter(|&&at| unused[at] > 0.0 && candidate[at].shape == item.shape);
            let Some((away, at)) = usable.map(|&at| (away(at), at)).min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let used = lacking.min(unused[at]);
            (lacking, unused[at]) = (lacking - used, unused[at] - used);
            total += used * cost::substitute(item, &candidate[at], away);
        }
        total += lacking;
    }
    (total, spare.iter().map(|&at| unused[at]).sum())
}

/// How much the mean colours differ, cell by cell of a grid over each picture, from 0 to 1.
fn area_colors(pictures: [&Picture; 2]) -> f32 {
    let mean = |picture: &Picture, cell: usize| {
        let place = |cell: usize, sample: usize, length: u32| {
            ((2 * (cell * GRID_SAMPLES + sample) + 1) * length as usize / (2 * GRID * GRID_SAMPLES)) as i32
        };
        let mut sums = [0; 3];
        for sample in 0..GRID_SAMPLES.pow(2) {
            let x = place(cell % GRID, sample % GRID_SAMPLES, picture.width());
            let pixel = picture.pixel(x, place(cell / GRID, sample / GRID_SAMPLES, picture.height()));
            (0..3).for_each(|channel| sums[channel] += usize::from(pixel[channel]));
        }
        sums.map(|sum| (sum / GRID_SAMPLES.pow(2)) as u8)
    };
    let cost = |cell| saturating(distance(mean(pictures[0], cell), mean(pictures[1], cell)).into(), COLOR_HALFWAY);
    (0..GRID * GRID).map(cost).sum::<f32>() / (GRID * GRID) as f32
}
