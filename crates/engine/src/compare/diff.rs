//! Draws differences: the diff picture, and the three small pictures of one cause side by side.

use fidelis_core::picture::{self, Picture, Rgb};
use fidelis_core::result::Rect;
use fidelis_core::score::Plane;
use fidelis_core::score::color::luma;
use fidelis_core::score::simd::vectorised;
use rayon::prelude::*;

use super::measure::Measured;

/// A diff's palette: the dimmed reference in greys, then the colours below.
const GREYS: u8 = 32;
const RED: u8 = GREYS;
const PALE_RED: u8 = GREYS + 1;
const AMBER: u8 = GREYS + 2;
const BLUE: u8 = GREYS + 3;

/// The weight from which a difference is drawn in full red, and content is drawn at all.
const STRONG: u8 = 24;

/// The height of the line that marks where rows were lost or added.
const SEAM_ROWS: u32 = 4;

/// The width of the line around a box that differs where it has to be scrolled.
const BOX_OUTLINE: i32 = 2;

/// The most that one of a cause's three pictures shows, and how much of its surroundings, in pixels.
const PANEL: (u32, u32) = (480, 280);
const CONTEXT: (i32, i32) = (48, 28);

/// Panels smaller than this are shown at twice their size.
const SMALL_PANEL: u32 = 220;

/// The space between panels, in pixels, and its colour.
const GUTTER: u32 = 8;
const GUTTER_COLOR: Rgb = [96, 96, 96];

fn palette() -> Vec<Rgb> {
    let greys = (0..GREYS).map(|step| [162 + 3 * step; 3]);
    greys.chain([[255, 0, 0], [255, 96, 96], [240, 150, 0], [190, 215, 245]]).collect()
}

/// The diff as palette indices: the reference dimmed and differences in red; in amber, content that is right but
/// pushed out of place by something above it; in blue, what was ignored.
pub(super) struct Diff {
    plane: Plane,
    /// The reference and the candidate, in the same places as the diff.
    sides: [Picture; 2],
}

/// The reference and the candidate, each with the content of the boxes that differ below it.
pub(super) fn sides(measured: &Measured) -> [Picture; 2] {
    let pictures = |measured: &Measured| [measured.reference.clone(), measured.candidate.clone()];
    let Some(size) = measured.view.picture_size else { return pictures(measured) };
    [0, 1].map(|side| {
        let mut whole = Picture::filled(size.width, size.height, GUTTER_COLOR);
        whole.paste(&pictures(measured)[side], 0, 0);
        measured
            .boxes
            .iter()
            .for_each(|scroll_box| whole.paste(&pictures(&scroll_box.measured)[side], 0, scroll_box.top));
        whole
    })
}

impl Diff {
    pub(super) fn of(measured: &Measured) -> Self {
        let mut plane = Self::plane_of(measured);
        if let Some(size) = measured.view.picture_size {
            let page = std::mem::replace(&mut plane, Plane::new(size.width as usize, size.height as usize));
            plane.paste(&page, 0, 0);
            for scroll_box in &measured.boxes {
                let inside = plane.cut(scroll_box.place.grown(-BOX_OUTLINE, -BOX_OUTLINE));
                plane.fill(scroll_box.place.intersection(page.rect()), RED);
                plane.paste(&inside, scroll_box.place.x + BOX_OUTLINE, scroll_box.place.y + BOX_OUTLINE);
                plane.paste(&Self::plane_of(&scroll_box.measured), 0, scroll_box.top);
            }
        }
        Self { plane, sides: sides(measured) }
    }

    fn plane_of(measured: &Measured) -> Plane {
        let Measured { reference, candidate, scored, .. } = measured;
        let (width, height) = (reference.width().max(candidate.width()), reference.height().max(candidate.height()));
        let mut plane = Plane::new(width as usize, height as usize);
        let pushed: Vec<Rect> =
            measured.view.findings.iter().filter(|finding| finding.onward).map(|finding| finding.rect).collect();
        plane.data.par_chunks_mut(width as usize).enumerate().with_min_len(64).for_each(|(y, out)| {
            out.fill(PALE_RED);
            if y < reference.height() as usize {
                let mask = if y < scored.mask.height() { scored.mask.row(y) } else { &[] };
                vectorised!(dim(reference.row(y), mask, out));
            }
        });
        for moved in scored.moves.iter().filter(|moved| moved.is_stretch) {
            let is_pushed = pushed.iter().any(|start| start.y <= moved.rect.bottom() + moved.offset.1);
            paint(&mut plane, &scored.content, moved.rect, if is_pushed { AMBER } else { RED });
        }
        for seam in &scored.seams {
            let gap = Rect { height: seam.rect.height.max(seam.inserted.height).min(SEAM_ROWS), ..seam.rect };
            plane.fill(if seam.is_sideways { seam.rect } else { gap }, PALE_RED);
            paint(&mut plane, &scored.content, seam.rect, RED);
        }
        measured.ignored.iter().for_each(|&area| plane.fill(area, BLUE));
        plane
    }

    pub(super) fn png(&self, note: &str) -> Vec<u8> {
        picture::indexed_png(self.plane.width as u32, self.plane.height() as u32, &palette(), &self.plane.data, note)
    }

    /// Reference, candidate and diff side by side, around something at `home` in the one and `rect` in the other.
    pub(super) fn triptych(&self, measured: &Measured, home: Rect, rect: Rect) -> Picture {
        // Below a long shift the two places are far apart, and each panel is centred on its own.
        let drop = if (rect.y - home.y).abs() > 2 * CONTEXT.1 && home.x == rect.x { rect.y - home.y } else { 0 };
        let drop =
            if rect.y - home.y == measured.scored.offset_at(home.y - 2 * CONTEXT.1) { rect.y - home.y } else { drop };
        let window = home.union(rect.moved(0, -drop)).grown(CONTEXT.0, CONTEXT.1).intersection(self.plane.rect());
        self.panels(Rect { width: window.width.min(PANEL.0), height: window.height.min(PANEL.1), ..window }, drop)
    }

    /// Reference, candidate and diff side by side in `window`, which for the candidate lies `drop` lower.
    pub(super) fn panels(&self, window: Rect, drop: i32) -> Picture {
        let (width, height) = (window.width.max(1), window.height.max(1));
        let zoom = if width.max(height) < SMALL_PANEL { 2 } else { 1 };
        let palette = palette();
        let pitch = width * zoom + GUTTER;
        let mut out = Picture::filled(3 * pitch - GUTTER, height * zoom, GUTTER_COLOR);
        for row in 0..height * zoom {
            let y = window.y + (row / zoom) as i32;
            let sides = [(&self.sides[0], y), (&self.sides[1], y + drop)].map(|(picture, y)| {
                if (0..picture.height() as i32).contains(&y) { picture.row(y as usize) } else { &[] }
            });
            for (panel, out) in out.row_mut(row as usize).chunks_mut(pitch as usize).enumerate() {
                for (x, out) in (window.x..).zip(out[..(width * zoom) as usize].chunks_exact_mut(zoom as usize)) {
                    out.fill(match sides.get(panel) {
                        Some(side) => side.get(x as usize).copied().unwrap_or(GUTTER_COLOR),
                        None => palette[usize::from(self.plane.get(x, y))],
                    });
                }
            }
        }
        out
    }
}

#[inline(always)]
fn dim(row: &[Rgb], mask: &[u8], out: &mut [u8]) {
    for (out, &[red, green, blue]) in out.iter_mut().zip(row) {
        *out = luma([red, green, blue]) / (256 / u16::from(GREYS)) as u8;
    }
    for (out, &weight) in out.iter_mut().zip(mask) {
        *out = if weight >= STRONG {
            RED
        } else if weight > 0 {
            PALE_RED
        } else {
            *out
        };
    }
}

/// Paints the content in `area`, but not over red.
fn paint(plane: &mut Plane, content: &Plane, area: Rect, color: u8) {
    for (x, y, row) in content.rows_in(area) {
        for (out, &weight) in plane.row_mut(y as usize)[x as usize..].iter_mut().zip(row) {
            *out = if weight >= 4 * STRONG && *out != RED { color } else { *out };
        }
    }
}
