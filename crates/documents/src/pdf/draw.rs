//! Draws one page of a PDF on white paper.

use std::fmt::Display;
use std::sync::{Arc, mpsc};

use fidelis_core::error::{Error, Result};
use fidelis_core::picture::{self, Picture};
use fidelis_core::result::ProblemKind;
use fidelis_source::{RenderOptions, Request};
use hayro::hayro_interpret::util::TransformExt;
use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Rect};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};

use super::flaw::Flaw;
use super::{audit, faces};

const POINTS_PER_INCH: f64 = 72.0;
const CSS_PIXELS_PER_INCH: f64 = 96.0;

/// The resolutions at which people export pages.
const USUAL_DPI: [f64; 10] = [72.0, 96.0, 100.0, 110.0, 120.0, 144.0, 150.0, 192.0, 200.0, 300.0];

/// hayro's sizes are 16-bit, and are rounded up to whole tiles.
const MAX_SIDE: u32 = 65_000;

/// The pixels that a page is drawn on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Canvas {
    width: u16,
    height: u16,
    /// Pixels to a unit of the page.
    scale: f64,
}

impl Canvas {
    pub(super) fn new(page: &Page, request: &Request, name: impl Display) -> Result<Self> {
        let width = (request.width as f32 * request.scale).round().max(1.0) as u32;
        let (scale, height) = fit(page.render_dimensions(), width);
        picture::check_size(&name, width, height)?;
        if width.max(height) > MAX_SIDE {
            let cause = format!("{width}x{height} is past the limit of {MAX_SIDE} a side; give a smaller --widths");
            return Err(Error::input(name, cause));
        }
        Ok(Self { width: width as u16, height: height as u16, scale })
    }

    /// From the page's units to its pixels.
    pub(super) fn transform(self, page: &Page) -> Affine {
        Affine::scale(self.scale) * page.initial_transform(true).to_kurbo()
    }

    pub(super) fn rect(self) -> Rect {
        Rect::new(0.0, 0.0, self.width.into(), self.height.into())
    }
}

/// The scale and the height in pixels for a page of this size in points, drawn `pixels` wide.
///
/// Other programs draw at a resolution and round the size up: A4 at 150 dpi is 1240.2 wide, in a picture of 1241.
/// Filling that picture would put the foot of the page more than a pixel lower, so such a width gets that resolution.
fn fit((width, height): (f32, f32), pixels: u32) -> (f64, u32) {
    let (width, height, pixels) = (f64::from(width), f64::from(height), f64::from(pixels));
    let is_rounded_up = |scale: &f64| (0.5..0.99).contains(&(pixels - width * scale));
    match USUAL_DPI.map(|dpi| dpi / POINTS_PER_INCH).into_iter().find(is_rounded_up) {
        Some(scale) => (scale, (height * scale).ceil() as u32),
        None => (pixels / width, (height * pixels / width).round().max(1.0) as u32),
    }
}

/// The natural size of the page's crop box, turned as the page says.
pub(super) fn css_size(page: &Page) -> (f32, f32) {
    let unit = page.raw().get::<f32>(b"UserUnit").filter(|unit| *unit > 0.0).unwrap_or(1.0);
    let css = |length: f32| (f64::from(length * unit) * CSS_PIXELS_PER_INCH / POINTS_PER_INCH) as f32;
    let (width, height) = page.render_dimensions();
    (css(width), css(height))
}

/// The rendered page with its flaws, or the flaw that prevents rendering it.
pub(super) fn page(page: &Page, canvas: Canvas, options: &RenderOptions) -> Result<(Picture, Vec<Flaw>), Flaw> {
    let failed = |cause: Error| Flaw::spoiling(ProblemKind::Renderer, cause.to_string());
    let audit = audit::of(page)?;
    let mut flaws = audit.flaws;
    let (sender, warnings) = mpsc::channel();
    let settings = InterpreterSettings {
        font_resolver: faces::resolver(&audit.fonts, page.xref(), options, &mut flaws).map_err(failed)?,
        warning_sink: Arc::new(move |warning| _ = sender.send(warning)),
        ..InterpreterSettings::default()
    };
    let pixmap = rasterize(page, canvas, &settings);
    for flaw in warnings.try_iter().map(flaw) {
        if !flaws.contains(&flaw) {
            flaws.push(flaw);
        }
    }
    let picture = Picture::from_rgba(canvas.width.into(), canvas.height.into(), pixmap.data_as_u8_slice());
    Ok((picture.map_err(failed)?, flaws))
}

fn rasterize<'a>(page: &'a Page<'a>, canvas: Canvas, settings: &InterpreterSettings) -> Pixmap {
    // Hinting is off, because converters keep each glyph's exact outline and position.
    let exact = RenderSettings { hinting: false, glyph_caching: false, ..RenderSettings::default() };
    let mut context = RenderContext::new(canvas.width, canvas.height);
    // A cache for this page alone: which face stands in for a font depends on the page's other fonts.
    hayro::render_into(page, &RenderCache::new(), settings, &exact, &mut context, canvas.transform(page));
    context.flush();
    let mut pixmap = Pixmap::new(canvas.width, canvas.height);
    let paper = RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..RasterizerSettings::default() };
    context.render_with(&mut pixmap, &mut Resources::default(), paper);
    pixmap
}

fn flaw(warning: InterpreterWarning) -> Flaw {
    match warning {
        InterpreterWarning::UnsupportedFont => Flaw::spoiling(ProblemKind::Font, "a font cannot be read"),
        InterpreterWarning::ImageDecodeFailure => Flaw::spoiling(ProblemKind::Image, audit::DAMAGED_PICTURE),
        // An unticked checkbox often has no appearance for that state, so this is only a warning.
        InterpreterWarning::UnresolvedAnnotationAppearance => {
            Flaw::warning(ProblemKind::Renderer, audit::UNDRAWN_ANNOTATION)
        }
        other => Flaw::spoiling(ProblemKind::Renderer, format!("the PDF renderer warns of {other:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_fills_its_width_unless_that_is_a_usual_resolution_rounded_up() {
        for (points, pixels, dpi, height) in [
            ((612.0, 792.0), 816, 96.0, 1056),
            ((595.276, 841.89), 1241, 150.0, 1754),
            ((595.0, 842.0), 794, 96.0, 1123),
            ((720.0, 405.0), 1001, 100.1, 563),
            ((7200.0, 1.0), 10, 0.1, 1),
        ] {
            let fitted = fit(points, pixels);
            assert_eq!(((fitted.0 * 720.0).round() / 10.0, fitted.1), (dpi, height), "{points:?}");
        }
    }
}
