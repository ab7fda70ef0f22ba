//! Measures the type of one word by drawing it in the likely faces and sizes, and keeping the best fit.

use super::face::{Face, Setting, Shaped};
use super::moments::{Coverage, Moments};
use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::scene::foreground::{self, Foreground};
use crate::scene::mix;
use crate::score::color::{distance, luma};

/// How many faces are drawn for a word: those whose proportions come nearest.
const DRAWN_FACES: usize = 14;

/// Up to this misfit, the word was drawn in that very face.
pub(super) const SAME_FACE: f32 = 0.035;
/// How far hinting changes the size that the height of letters suggests, in pixels.
const HINTING: f32 = 0.9;

/// What letter spacing, italics and a weight beyond regular and bold add to a misfit, since each is less common.
const SPACING_COST: f32 = 0.012;
const RARE_FACE_COST: f32 = 0.004;

/// What a wrong amount of ink adds, for each unit of its logarithm. It tells weights apart where no face is the same.
const MASS_COST: f32 = 0.25;

/// Browsers draw light text heavier than dark text. This power of its coverage undoes that.
const LIGHT_GAMMA: f32 = 1.35;
/// Contrast below this part of the peak is noise.
const NOISE: f32 = 0.08;

/// A word of the picture, with what the recogniser took it for.
pub(super) struct Sample {
    pub text: String,
    pub confidence: f32,
    pub foreground: Foreground,
    /// The area that `coverage` shows.
    area: Rect,
    coverage: Coverage,
    moments: Moments,
    peak: f32,
}

/// Lengths are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Type {
    /// An index into the faces.
    pub face: usize,
    pub size: f32,
    pub spacing: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub style: Type,
    pub misfit: f32,
    /// The misfit, with what makes the style unlikely.
    pub cost: f32,
    /// The start of its baseline in the picture, and its width.
    pub origin: (f32, f32),
    pub advance: f32,
    pub color: Rgb,
    /// The worst misfit of any stretch as wide as a letter.
    pub worst_letter: f32,
}

impl Sample {
    pub(super) fn new(picture: &Picture, area: Rect, text: String, confidence: f32) -> Option<Self> {
        let foreground = foreground::measure(picture, area)?;
        let Foreground { rect, background, peak, is_underlined, .. } = foreground;
        let own = Rect { height: rect.height + 2 - u32::from(is_underlined), ..rect.grown(1, 1) }.intersection(area);
        let (area, full) = (rect.grown(3, 3), f32::from(distance(peak, background)));
        let gamma = if luma(peak) > luma(background) { LIGHT_GAMMA } else { 1.0 };
        let covered = |(x, y): (i32, i32)| {
            let is_own = own.contains(Rect { x, y, width: 1, height: 1 });
            Some((f32::from(distance(picture.pixel(x, y), background)) / full).powf(gamma))
                .filter(|value| is_own && *value > NOISE)
                .unwrap_or_default()
        };
        let coverage = Coverage { width: area.width as usize, values: area.pixels().map(covered).collect() };
        Some(Self {
            text,
            confidence,
            foreground,
            area,
            moments: coverage.moments(),
            peak: coverage.peak(),
            coverage: coverage.blurred(),
        })
    }

    pub(super) fn letters(&self) -> usize {
        self.text.chars().filter(|character| character.is_alphanumeric()).count()
    }

    /// The best style in any face.
    pub(super) fn search(&self, faces: &[Face]) -> Option<Fit> {
        let shaped = faces.iter().enumerate().filter_map(|(index, face)| Some((index, face.shape(&self.text)?)));
        let unlikeness = |shaped: &Shaped| {
            let model = shaped.moments(0.0);
            let [across, down] = self.moments.scale_of(model);
            // Wider than the face may be spacing.
            (across / down).ln().abs() * if across > down { 0.5 } else { 1.0 }
                + 0.5 * (self.moments.mass / (model.mass * down * down)).ln().abs()
        };
        let mut ranked: Vec<(f32, usize, Shaped)> =
            shaped.map(|(index, shaped)| (unlikeness(&shaped), index, shaped)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let fits = ranked.iter().take(DRAWN_FACES).flat_map(|(_, face, shaped)| {
            let [across, down] = self.moments.scale_of(shaped.moments(0.0));
            let plain = Type {
                face: *face,
                size: if shaped.len() < 3 { (across * down).sqrt() } else { across },
                spacing: 0.0,
            };
            let spaced =
                (shaped.len() > 3 && (across / down).ln().abs() > 0.015).then(|| self.spaced(shaped, *face, down));
            [Some(plain), spaced].into_iter().flatten().map(move |style| (self.fit(faces, shaped, style), shaped))
        });
        let (best, shaped) = fits.min_by(|a, b| a.0.cost.total_cmp(&b.0.cost))?;
        // A word's height gives its size only to a few percent, and hinting can make spaced letters look like larger ones.
        let sizes = [-1.0, -0.5, 0.0, 0.5].map(|step| (best.style.size * 2.0).round() / 2.0 + step);
        let rounder = sizes
            .into_iter()
            .filter(|_| best.style.spacing != 0.0 || best.misfit > SAME_FACE / 2.0 && shaped.len() > 3)
            .map(|size| self.fit(faces, shaped, self.spaced(shaped, best.style.face, size)));
        rounder.chain([best]).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// The style of this size whose spacing gives the word its width.
    pub(super) fn spaced(&self, shaped: &Shaped, face: usize, size: f32) -> Type {
        let width = |spacing: f32| shaped.moments(spacing).variance[0].sqrt() * size;
        let spacing = 0.1 * (self.moments.variance[0].sqrt() - width(0.0)) / (width(0.1) - width(0.0));
        Type { face, size, spacing: spacing.clamp(-0.08, 0.4) * size }
    }

    /// How well a known style fits, unless the word is plainly of another size.
    pub(super) fn try_style(&self, faces: &[Face], style: Type) -> Option<Fit> {
        let shaped = faces[style.face].shape(&self.text)?;
        let [across, down] = self.moments.scale_of(shaped.moments(style.spacing / style.size));
        ((across * down).sqrt() / style.size).ln().abs().lt(&0.25).then(|| self.fit(faces, &shaped, style))
    }

    /// The size in a style's face, with its spacing, that the word's width gives, and the size that its height gives.
    pub(super) fn sizes(&self, faces: &[Face], style: Type) -> Option<[f32; 2]> {
        Some(self.moments.scale_of(faces[style.face].shape(&self.text)?.moments(style.spacing / style.size)))
    }

    fn fit(&self, faces: &[Face], shaped: &Shaped, style: Type) -> Fit {
        let Type { face, size, spacing } = style;
        let model = shaped.moments(spacing / size);
        let tallness = self.moments.scale_of(model)[1].clamp(size - HINTING, size + HINTING);
        let origin =
            (self.moments.center[0] - model.center[0] * size, self.moments.center[1] - model.center[1] * tallness);
        let drawn =
            shaped.draw(Setting { size, tallness, spacing, origin }, self.coverage.width, self.coverage.height());
        let (mass, peak, drawn) = (drawn.values.iter().sum::<f32>(), drawn.peak().max(0.3), drawn.blurred());
        let misfit = self.coverage.misfit(&drawn);
        let mass = (self.moments.mass / self.peak) / (mass / peak).max(0.1);
        let is_rare = faces[face].is_italic || !matches!(faces[face].weight, 400 | 700);
        let cost = misfit
            + MASS_COST * (mass.ln().abs() - 0.08).max(0.0)
            + SPACING_COST * f32::from(spacing != 0.0) * (1.0 + 20.0 * misfit)
            + RARE_FACE_COST * f32::from(is_rare);
        Fit {
            style,
            misfit,
            cost,
            origin: (self.area.x as f32 + origin.0, self.area.y as f32 + origin.1),
            advance: shaped.advance * size + shaped.len() as f32 * spacing,
            // Thin strokes cover no pixel wholly, and the drawing shows by how much.
            color: mix(
                self.foreground.background,
                self.foreground.peak,
                Some(self.peak / peak).filter(|more| *more > 1.06).unwrap_or(1.0),
            ),
            worst_letter: if misfit <= SAME_FACE { self.worst_letter(&drawn, peak, size) } else { 1.0 },
        }
    }

    fn worst_letter(&self, drawn: &Coverage, drawn_peak: f32, size: f32) -> f32 {
        let mut columns = vec![0.0; drawn.width];
        for (index, (seen, own)) in self.coverage.values.iter().zip(&drawn.values).enumerate() {
            // Rasterisers differ by less than this.
            columns[index % drawn.width] += ((seen / self.peak - own / drawn_peak).abs() - 0.3).max(0.0);
        }
        let letter = ((size / 2.0) as usize).clamp(1, drawn.width);
        columns.windows(letter).map(|columns| columns.iter().sum::<f32>()).fold(0.0, f32::max) / (size * size)
    }
}
