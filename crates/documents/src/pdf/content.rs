//! Reads the words, pictures and shapes of a page from its drawing instructions.

use std::collections::HashMap;
use std::sync::Arc;

use fidelis_core::scene::{BOLD, Content, Glyph, TextStyle, covering};
use fidelis_source::RenderOptions;
use hayro::hayro_interpret::font::{self, GlyphRun, Type3Glyph};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, SoftMask, interpret_page,
};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Point, Rect, Shape};

use super::audit::{self, UsedFont};
use super::draw::Canvas;
use super::{faces, font_name};

/// The size of the em square in which hayro gives glyphs.
const EM: f64 = 1000.0;

pub(super) fn of(page: &Page, canvas: Canvas, options: &RenderOptions) -> Option<Content> {
    read(page, canvas, options).map(|reader| reader.content)
}

/// Whether the page draws the box that a font has for the characters that it lacks.
pub(super) fn has_missing_glyph(page: &Page, canvas: Canvas, options: &RenderOptions) -> bool {
    read(page, canvas, options).is_some_and(|reader| reader.has_missing_glyph)
}

fn read(page: &Page, canvas: Canvas, options: &RenderOptions) -> Option<Reader> {
    let fonts = audit::of(page).ok()?.fonts;
    let font_resolver = faces::resolver(&fonts, page.xref(), options, &mut Vec::new()).ok()?;
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings { font_resolver, ..Default::default() });
    let mut context = Context::new(canvas.transform(page), canvas.rect(), &cache, page.xref(), settings);
    let mut reader = Reader { nameless_font: nameless_font(&fonts), ..Reader::default() };
    interpret_page(page, &mut context, &mut reader);
    Some(reader)
}

/// hayro names only embedded TrueType and composite fonts. Any other is known if the page has just one family of them.
fn nameless_font(fonts: &[UsedFont]) -> String {
    let others = fonts.iter().filter(|font| !faces::is_named_by_hayro(&font.dict));
    let mut families: Vec<String> = others.map(|font| font_name::parse(&faces::name_of(&font.dict)).font).collect();
    families.dedup();
    if let [only] = &families[..] { only.clone() } else { String::new() }
}

#[derive(Default)]
struct Reader {
    content: Content,
    nameless_font: String,
    has_missing_glyph: bool,
    /// The box of each outline, by its key.
    outlines: HashMap<u128, Rect>,
}

fn pixels_of(rect: Rect) -> fidelis_core::result::Rect {
    covering([rect.x0, rect.y0, rect.x1, rect.y1].map(|edge| edge as f32))
}

/// The box of what a Type 3 glyph draws, in its em square.
fn drawn_by<'a>(glyph: &Type3Glyph<'a>, paint: &Paint<'a>) -> Rect {
    let mut reader = Reader::default();
    glyph.interpret(&mut reader, Affine::IDENTITY, Affine::IDENTITY, paint);
    let drawn: fidelis_core::result::Rect = reader.content.graphics.iter().map(|graphic| graphic.rect).collect();
    Rect::new(drawn.x.into(), drawn.y.into(), drawn.right().into(), drawn.bottom().into())
}

impl Reader {
    fn style(&self, glyph: &font::Glyph, transform: Affine, paint: &Paint) -> TextStyle {
        let name = match glyph {
            font::Glyph::Outline(glyph) => glyph.font_data().and_then(|data| data.postscript_name),
            // Such a font is a set of drawings, and has no family that could be compared.
            font::Glyph::Type3(_) => Some(String::new()),
        };
        let color =
            if let Paint::Color(color) = paint { color.to_rgba().to_rgba8().first_chunk().copied() } else { None };
        let size = (transform * Point::new(0.0, EM)).distance(transform * Point::ORIGIN) as f32;
        TextStyle { size, color, ..font_name::parse(name.as_ref().unwrap_or(&self.nameless_font)) }
    }
}

impl<'a> Device<'a> for Reader {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let mut style = None;
        // The recognised text of a scan is invisible, and only roughly where its picture is.
        for placed in run.glyphs().iter().filter(|_| !matches!(mode, DrawMode::Invisible)) {
            let glyph = &**placed;
            let transform = props.transform * placed.transform();
            let style = style.get_or_insert_with(|| {
                let style = self.style(glyph, transform, &props.paint);
                // A face that has no bold is made bold by stroking it.
                Arc::new(TextStyle {
                    weight: if matches!(mode, DrawMode::FillAndStroke(..)) { BOLD } else { style.weight },
                    ..style
                })
            });
            let is_space = matches!(glyph.as_unicode(), Some(BfString::Char(character)) if character.is_whitespace());
            let (outline, advance) = match glyph {
                font::Glyph::Outline(glyph) => {
                    let key = glyph.identifier().cache_key();
                    let outline = *self.outlines.entry(key).or_insert_with(|| glyph.outline().bounding_box());
                    self.has_missing_glyph |= glyph.glyph_id().to_u32() == 0 && !is_space && !outline.is_zero_area();
                    (outline, glyph.advance_width())
                }
                font::Glyph::Type3(glyph) => {
                    let outline =
                        self.outlines.entry(glyph.cache_key()).or_insert_with(|| drawn_by(glyph, &props.paint));
                    (*outline, glyph.advance_width())
                }
            };
            let text = match glyph.as_unicode() {
                _ if outline.is_zero_area() => " ".into(),
                Some(BfString::Char(character)) => character.to_string(),
                Some(BfString::String(text)) => text,
                None => char::REPLACEMENT_CHARACTER.into(),
            };
            let along = |x: f64| {
                let point = transform * Point::new(x, 0.0);
                (point.x as f32, point.y as f32)
            };
            let (start, end) = (along(0.0), along(advance.map_or(outline.x1, f64::from)));
            let rect = Some(pixels_of(transform.transform_rect_bbox(outline)));
            self.content.add_glyph(Glyph { text: &text, start, end, rect }, style);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let reach = match mode {
            DrawMode::Invisible => return,
            DrawMode::Fill(_) => 0.0,
            DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke) => f64::from(stroke.line_width) / 2.0,
        };
        let bounds = props.transform.transform_rect_bbox(path.bounding_box().inflate(reach, reach));
        self.content.add_graphic(pixels_of(bounds), false, "");
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let whole = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.content.add_graphic(pixels_of(props.transform.transform_rect_bbox(whole)), true, "");
    }

    // What is clipped away or covered is told by the pixels.
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}
