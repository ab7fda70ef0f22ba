//! What is kept of a failing page once its pictures are gone.

use crate::picture::Picture;
use crate::result::{Finding, Rect};
use crate::scene::{Content, Graphic, Word};
use crate::score::Scored;
use crate::score::color::{count_distant, distance, ground};

/// A pixel shows against its background from this many levels on.
pub(super) const VISIBLE: u8 = 12;

/// The levels from which a word has another backdrop.
pub(super) const OTHER_BACKDROP: u8 = 32;

/// How far from its place a lost graphic is looked for on the other side, in pixels: a few lines of text.
const GRAPHIC_REACH: i32 = 60;

/// It is there if the other side has this share of its pixels.
const COUNTERPART: f32 = 0.4;

/// Arrays hold the reference's part and the candidate's.
#[derive(Clone, Default)]
pub struct Sheet {
    pub(super) page: Option<u32>,
    pub(super) words: [Vec<SeenWord>; 2],
    pub(super) graphics: [Vec<Graphic>; 2],
    /// The boxes that text may be aligned in, on either side.
    pub(super) frames: Vec<Rect>,
    /// The findings in the pictures without their text. Their shares are of the whole view.
    pub(super) graphic_findings: Vec<GraphicFinding>,
}

/// A word that shows in its side's picture.
#[derive(Clone)]
pub(super) struct SeenWord {
    pub word: Word,
    /// Whether the other side looks any different there.
    pub differs: bool,
    /// By how many levels the other side has another colour behind it.
    pub backdrop_change: u8,
}

#[derive(Clone)]
pub(super) struct GraphicFinding {
    pub finding: Finding,
    /// Whether both sides draw about as much around there, so that it may only have moved with the text.
    pub is_on_both_sides: bool,
}

/// How many pixels of `area` stand out from what surrounds `rect`.
fn foreground(picture: &Picture, rect: Rect, area: Rect) -> usize {
    let around = ground(rect, |x, y| picture.pixel(x, y));
    let area = area.intersection(Rect { x: 0, y: 0, width: picture.width(), height: picture.height() });
    let row = |y: i32| &picture.row(y as usize)[area.x as usize..area.right() as usize];
    let rows = (area.y..area.bottom()).filter(|_| !area.is_empty());
    rows.map(|y| count_distant(row(y), around, VISIBLE)).sum()
}

impl Sheet {
    /// Words that are covered, clipped or of their background's colour are left out, unless it is the background that is wrong.
    pub fn new(page: Option<u32>, contents: &[Content; 2], pictures: [&Picture; 2], scored: &Scored) -> Self {
        let words = [0, 1].map(|side| {
            let backdrop_change = |word: &Word| {
                let [own, other] = pictures.map(|picture| ground(word.rect, |x, y| picture.pixel(x, y)));
                distance(own, other)
            };
            let shown = contents[side].words.iter().filter(|word| {
                foreground(pictures[side], word.rect, word.rect) > 0 || side == 1 && backdrop_change(word) >= VISIBLE
            });
            let seen = |word: &Word| {
                let rect = if side == 0 { word.rect } else { scored.in_reference(word.rect) };
                let is_level = scored.has_partner_row(rect.y) && scored.offset_at(rect.y).abs() <= 1;
                SeenWord {
                    word: word.clone(),
                    differs: !is_level || scored.mask.sum(rect) > 0,
                    backdrop_change: backdrop_change(word),
                }
            };
            shown.map(seen).collect()
        });
        let shapes = contents[0].graphics.iter().map(|graphic| graphic.rect).chain([pictures[0].rect()]);
        let frames = contents.iter().flat_map(|content| content.frames.clone()).chain(shapes).collect();
        Self {
            page,
            words,
            frames,
            graphics: contents.each_ref().map(|content| content.graphics.clone()),
            ..Self::default()
        }
    }

    /// Adds the findings of the pictures without their text, which account for `share` of the view's difference.
    pub fn add_graphics(&mut self, findings: Vec<Finding>, share: f64, pictures: [&Picture; 2]) {
        let is_near = |side: usize, rect: Rect| {
            let around = rect.grown(GRAPHIC_REACH, GRAPHIC_REACH);
            let other = foreground(pictures[1 - side], rect, around);
            other as f32 >= COUNTERPART * foreground(pictures[side], rect, around) as f32
        };
        self.graphic_findings.extend(findings.into_iter().map(|finding| GraphicFinding {
            is_on_both_sides: is_near(0, finding.home) && is_near(1, finding.rect),
            finding: Finding { share: finding.share * share, ..finding },
        }));
    }
}
