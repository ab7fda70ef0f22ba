//! Draws a word in a font, so that it can be held against the picture.

use std::collections::HashMap;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ab_glyph_rasterizer::{Rasterizer, point};
use harfrust::{Buffer, Direction, Feature, ShapeOptions, ShapePlan, ShaperFont, Tag};
use skrifa::{DrawMemory, PathSink, ScalerFont};

use super::moments::{Coverage, Moments};

/// The straight pieces into which a curve is cut.
const CURVE_PIECES: u8 = 4;

/// The size at which a glyph's moments are taken, in pixels.
const MOMENT_SIZE: f32 = 48.0;

/// One weight and slant of a family.
pub struct Face {
    pub family: String,
    pub weight: u16,
    /// The lightest and the heaviest weight in CSS that are drawn with it.
    pub weights: [u16; 2],
    pub is_italic: bool,
    font: skrifa::Font,
    /// For Latin text. Making a plan takes far longer than shaping a word.
    plan: OnceLock<ShapePlan>,
    glyphs: Mutex<HashMap<u32, Arc<Glyph>>>,
}

/// Lengths are in em, with y downwards from the baseline.
#[derive(Default)]
struct Glyph {
    segments: Vec<[(f32, f32); 2]>,
    moments: Moments,
}

/// A word in a face: each glyph with its place in em.
pub(super) struct Shaped {
    glyphs: Vec<(Arc<Glyph>, f32)>,
    pub advance: f32,
}

/// How a word is set. Lengths are in pixels.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub size: f32,
    /// The size by which heights are scaled. Hinting makes letters a little taller or shorter.
    pub tallness: f32,
    pub spacing: f32,
    /// The start of its baseline.
    pub origin: (f32, f32),
}

impl Face {
    /// Its own weight stands between the lightest and the heaviest that choose it.
    pub fn new(family: &str, font: skrifa::Font, [lightest, weight, heaviest]: [u16; 3], is_italic: bool) -> Self {
        Self {
            family: family.into(),
            weight,
            weights: [lightest, heaviest],
            is_italic,
            font,
            plan: OnceLock::new(),
            glyphs: Mutex::default(),
        }
    }

    /// There is none if the face lacks a letter.
    pub(super) fn shape(&self, text: &str) -> Option<Shaped> {
        let mut buffer = Buffer::new();
        buffer.push_str(text);
        buffer.guess_segment_properties();
        // Ligatures are off in spaced text, and differ little from their letters.
        let features = [Feature::new(Tag::new(b"liga"), 0, ..)];
        let latin =
            || ShapePlan::new(&self.font, Direction::LeftToRight, Some(harfrust::Script::LATIN), None, &features);
        let is_latin = text.is_ascii() || buffer.script() == Some(harfrust::Script::LATIN);
        if is_latin {
            buffer.set_script(Some(harfrust::Script::LATIN));
        }
        let options = ShapeOptions::new().features(&features).plan(is_latin.then(|| self.plan.get_or_init(latin)));
        harfrust::shape(&ShaperFont::new(&self.font), &mut buffer, options).ok()?;
        let (em, mut shaped) = (f32::from(self.font.units_per_em()), Shaped { glyphs: Vec::new(), advance: 0.0 });
        for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            if info.glyph_id == 0 {
                return None;
            }
            shaped.glyphs.push((self.glyph(info.glyph_id), shaped.advance + position.x_offset as f32 / em));
            shaped.advance += position.x_advance as f32 / em;
        }
        Some(shaped).filter(|shaped| shaped.moments(0.0).mass > 0.0)
    }

    fn glyph(&self, id: u32) -> Arc<Glyph> {
        let outline = || {
            let mut pen = Pen { em: self.font.units_per_em().into(), ..Pen::default() };
            if let Some(outline) = ScalerFont::unhinted(self.font.clone(), None).outline(id.into()) {
                // A glyph that cannot be drawn fits no picture, which is all that its failure needs to do.
                let _ = outline.draw(DrawMemory::Scratch, &mut pen);
            }
            let glyph = Arc::new(Glyph { segments: pen.segments, ..Glyph::default() });
            let (margin, side) = (MOMENT_SIZE / 2.0, 2 * MOMENT_SIZE as usize);
            let setting = Setting {
                size: MOMENT_SIZE,
                tallness: MOMENT_SIZE,
                spacing: 0.0,
                origin: (margin, MOMENT_SIZE + margin),
            };
            let drawn = Shaped { glyphs: vec![(glyph.clone(), 0.0)], advance: 0.0 }.draw(setting, side, side);
            let moments = drawn.moments().moved(-setting.origin.0, -setting.origin.1).scaled(1.0 / MOMENT_SIZE);
            Arc::new(Glyph { segments: glyph.segments.clone(), moments })
        };
        self.glyphs.lock().unwrap_or_else(PoisonError::into_inner).entry(id).or_insert_with(outline).clone()
    }
}

impl Shaped {
    pub(super) fn len(&self) -> usize {
        self.glyphs.len()
    }

    /// In em, with so many em between its letters.
    pub(super) fn moments(&self, spacing: f32) -> Moments {
        let placed = self
            .glyphs
            .iter()
            .enumerate()
            .map(|(index, (glyph, x))| glyph.moments.moved(x + index as f32 * spacing, 0.0));
        placed.fold(Moments::default(), Moments::joined)
    }

    pub(super) fn draw(
        &self,
        Setting { size, tallness, spacing, origin }: Setting,
        width: usize,
        height: usize,
    ) -> Coverage {
        // The rasteriser wraps around at its sides, so it gets a spare column and nothing beyond that.
        let mut rasterizer = Rasterizer::new(width + 2, height);
        for (index, (glyph, x)) in self.glyphs.iter().enumerate() {
            let left = origin.0 + x * size + index as f32 * spacing;
            let place = |(x, y): (f32, f32)| {
                point((left + x * size).clamp(0.0, width as f32), (origin.1 + y * tallness).clamp(0.0, height as f32))
            };
            glyph.segments.iter().for_each(|&[from, to]| rasterizer.draw_line(place(from), place(to)));
        }
        let mut values = Vec::with_capacity(width * height);
        let mut column = 0;
        rasterizer.for_each_pixel(|_, covered| {
            values.extend((column < width).then_some(covered.min(1.0)));
            column = if column == width + 1 { 0 } else { column + 1 };
        });
        Coverage { width, values }
    }
}

/// Gathers an outline as straight segments.
#[derive(Default)]
struct Pen {
    em: f32,
    start: (f32, f32),
    at: (f32, f32),
    segments: Vec<[(f32, f32); 2]>,
}

impl Pen {
    fn curve(&mut self, controls: &[(f32, f32)]) {
        let from = self.at;
        for piece in 1..=CURVE_PIECES {
            let (part, mut points) = (f32::from(piece) / f32::from(CURVE_PIECES), [&[from], controls].concat());
            while points.len() > 1 {
                let between = |pair: &[(f32, f32)]| {
                    (pair[0].0 + part * (pair[1].0 - pair[0].0), pair[0].1 + part * (pair[1].1 - pair[0].1))
                };
                points = points.windows(2).map(between).collect();
            }
            self.line_to(points[0].0, points[0].1);
        }
    }
}

impl PathSink for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        (self.start, self.at) = ((x, y), (x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.segments.push([self.at, (x, y)].map(|(x, y)| (x / self.em, -y / self.em)));
        self.at = (x, y);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        self.curve(&[(control_x, control_y), (x, y)]);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.curve(&[(first_x, first_y), (second_x, second_y), (x, y)]);
    }

    fn close(&mut self) {
        self.line_to(self.start.0, self.start.1);
    }
}
