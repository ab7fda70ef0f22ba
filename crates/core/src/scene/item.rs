//! One thing that a view shows.

use std::sync::Arc;

use super::content::TextStyle;
use super::foreground::{self, Foreground};
use super::paint::Paint;
use super::thumbnail::Thumbnail;
use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::color::distance;

/// The height of body text, in pixels. A word of this height weighs as much as it is wide.
const BODY_HEIGHT: f32 = 14.0;

/// The widest space between two words of a line, in em.
const MAX_SPACE: f32 = 1.1;

/// What a pixel of an outline weighs beside a pixel of a word's width.
const OUTLINE_WEIGHT: f32 = 0.1;

/// What a mark weighs that lies on no plain background: a photograph falls apart into many.
const TEXTURE_WEIGHT: f32 = 0.25;

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// Around what it draws.
    pub rect: Rect,
    /// How much it counts.
    pub weight: f32,
    /// What is behind it.
    pub background: Rgb,
    /// The colour of a word, an icon or a line as it shows, a box's fill, or a picture's mean.
    pub color: Rgb,
    /// The index in the layout of the element that draws it, in a web page.
    pub element: Option<usize>,
    /// The words or icons to its left and right on the same line, as indices.
    pub neighbors: [Option<usize>; 2],
    /// What a reader took an icon for. It is that word only if the other side has it there.
    pub guess: Option<Box<str>>,
    thumbnail: Thumbnail,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Word(Lettering),
    /// An icon, a word that has not been read, or any other cluster of sharp edges.
    Icon,
    Box(Paint),
    Line,
    Picture,
}

#[derive(Clone, Debug)]
pub struct Lettering {
    /// It is empty where only the word's style is known.
    pub text: Box<str>,
    /// Whether the text is the source's own, or a reading that leaves no doubt.
    pub is_sure: bool,
    pub style: Arc<TextStyle>,
    pub foreground: Foreground,
}

impl Item {
    pub(super) fn word(picture: &Picture, lettering: Lettering) -> Self {
        let (Foreground { rect, background, peak, .. }, style) = (lettering.foreground, &lettering.style);
        let declared = style.color.map(|color| super::paint::mix(background, color, style.opacity));
        // A gradient may show through the letters, or a veil lie over them.
        let is_seen = |color: &Rgb| distance(*color, peak) <= distance(*color, background) / 2 + 4;
        let color = declared.filter(is_seen).unwrap_or(peak);
        Self { color, ..Self::mark(picture, ItemKind::Word(lettering), rect, background) }
    }

    pub(super) fn icon(picture: &Picture, rect: Rect) -> Self {
        // The sharp pixels of a stroke reach one past its right and bottom.
        let rect = Rect { width: rect.width.max(2) - 1, height: rect.height.max(2) - 1, ..rect };
        let around = rect.grown(1, 1);
        let icon = Self::mark(picture, ItemKind::Icon, rect, foreground::background(picture, around));
        let rim = [around.x, rect.center().0, rect.right()]
            .into_iter()
            .flat_map(|x| [around.y, rect.bottom()].map(|y| picture.pixel(x, y)));
        let is_plain = rim.filter(|&color| distance(color, icon.background) <= 6).count() >= 4;
        Self { weight: icon.weight * if is_plain { 1.0 } else { TEXTURE_WEIGHT }, ..icon }
    }

    fn mark(picture: &Picture, kind: ItemKind, rect: Rect, background: Rgb) -> Self {
        let (thumbnail, color) = Thumbnail::of(picture, rect, background);
        let weight = rect.width as f32 * (rect.height as f32 / BODY_HEIGHT).sqrt();
        Self { kind, rect, weight, background, color, element: None, neighbors: [None; 2], guess: None, thumbnail }
    }

    pub(super) fn picture(picture: &Picture, rect: Rect) -> Self {
        let places = (0..64).map(|at| {
            (
                rect.x + (2 * (at % 8) + 1) * rect.width as i32 / 16,
                rect.y + (2 * (at / 8) + 1) * rect.height as i32 / 16,
            )
        });
        let sums = places
            .map(|(x, y)| picture.pixel(x, y))
            .fold([0; 3], |sums, pixel| [0, 1, 2].map(|at| sums[at] + u32::from(pixel[at])));
        let background = foreground::background(picture, rect.grown(2, 2));
        let weight = 2.0 * (rect.area() as f32).sqrt();
        Self {
            color: sums.map(|sum| (sum / 64) as u8),
            weight,
            ..Self::mark(picture, ItemKind::Picture, rect, background)
        }
    }

    pub(super) fn shape(picture: &Picture, kind: ItemKind, rect: Rect, color: Rgb) -> Self {
        let outline = match kind {
            ItemKind::Line => rect.width.max(rect.height),
            _ => 2 * (rect.width + rect.height),
        };
        let (weight, background) = (OUTLINE_WEIGHT * outline as f32, foreground::background(picture, rect.grown(2, 2)));
        Self {
            kind,
            rect,
            weight,
            background,
            color,
            element: None,
            neighbors: [None; 2],
            guess: None,
            thumbnail: Thumbnail::EMPTY,
        }
    }

    pub fn lettering(&self) -> Option<&Lettering> {
        if let ItemKind::Word(lettering) = &self.kind { Some(lettering) } else { None }
    }

    /// Its word, if that is known.
    pub fn text(&self) -> Option<&str> {
        self.lettering().map(|lettering| &*lettering.text).filter(|text| !text.is_empty())
    }

    pub fn paint(&self) -> Option<&Paint> {
        if let ItemKind::Box(paint) = &self.kind { Some(paint) } else { None }
    }

    pub fn with_underline(&self) -> Rect {
        let is_underlined = self.lettering().is_some_and(|lettering| lettering.foreground.is_underlined);
        Rect { height: self.rect.height + if is_underlined { (self.em() / 4.0) as u32 + 1 } else { 0 }, ..self.rect }
    }

    /// Whether it is a word or an icon.
    pub fn is_mark(&self) -> bool {
        matches!(self.kind, ItemKind::Word(_) | ItemKind::Icon)
    }

    /// The row that it stands on.
    pub fn baseline(&self) -> i32 {
        self.lettering().map_or(self.rect.bottom(), |lettering| lettering.foreground.baseline)
    }

    /// Whether two words stand on about one baseline.
    pub fn is_level_with(&self, other: &Self) -> bool {
        2 * self.baseline().abs_diff(other.baseline()) <= self.rect.height.max(other.rect.height)
    }

    /// Whether they are also as near as the words of one text are.
    pub fn is_on_line_with(&self, other: &Self) -> bool {
        self.is_level_with(other) && self.rect.gap(other.rect) as f32 <= MAX_SPACE * self.em().max(other.em())
    }

    /// A word's font size, or an icon's height.
    pub fn em(&self) -> f32 {
        self.lettering().map_or(self.rect.height as f32, |lettering| lettering.style.size)
    }

    /// Whether both have the same strokes, whatever their colours.
    pub fn is_drawn_like(&self, other: &Self) -> bool {
        let masses =
            self.lettering().zip(other.lettering()).map_or(1.0, |(a, b)| a.foreground.mass / b.foreground.mass);
        (self.rect.width, self.rect.height) == (other.rect.width, other.rect.height)
            && self.look_gap(other) < 0.02
            && (masses - 1.0).abs() < 0.01
    }

    /// The logarithm of how much wider, and taller, the other is.
    pub fn growth(&self, other: &Self) -> [f32; 2] {
        [
            (other.rect.width as f32 / self.rect.width as f32).ln(),
            (other.rect.height as f32 / self.rect.height as f32).ln(),
        ]
    }

    /// How unlike the two look, whatever their sizes and colours: 0 for the same, and about 0.3 for two unrelated words.
    pub fn look_gap(&self, other: &Self) -> f32 {
        self.thumbnail.gap(&other.thumbnail)
    }

    /// The larger of the differences in its colour and in what is behind it.
    pub fn color_gap(&self, other: &Self) -> f32 {
        distance(self.background, other.background).max(distance(self.color, other.color)).into()
    }
}
