//! The second look: does any forgiven shift make the two shapes at a doubtful place agree?
//!
//! This tells a `3` from an `8`, where every pixel has a match nearby and only their arrangement differs.

use super::evidence::{Grain, SHAPES};
use super::plane::Plane;
use super::range::FirstLook;
use super::simd::vectorised;

/// The side of the window that is matched: about one small glyph.
const WINDOW: usize = 8;
const AREA: usize = WINDOW * WINDOW;

/// Where else the window is tried. Neighbouring glyphs and boxes may be snapped in opposite directions, and then only
/// a window that holds one of them fits.
const NUDGES: [(isize, isize); 4] = [(-2, 0), (3, 0), (0, -2), (0, 3)];

/// How far a window can reach from its doubtful pixel.
pub(super) const REACH: usize = WINDOW / 2 + 2;

/// Added to the local contrast, so that faint detail is held to an absolute standard and not a relative one.
const CONTRAST_FLOOR: f32 = 40.0;

/// How much heavier or lighter another rasteriser may draw the same stroke.
const MAX_GAIN: f32 = 1.3;

/// Shapes are graded by the RMS residual at the best shift, over the local contrast. Whole shifts, resampling and
/// JPEG stay below this grade; hinting and other rasterisers do not.
const ROUGH: f32 = 0.04;

/// The grade within which a resampled reference is the candidate. It is strict, as blurring also hides a changed shape.
const RESAMPLED: f32 = 0.025;

/// The grades from which a shape has changed. `n` to `h` measures from 0.087 and `3` to `8` from 0.129; another
/// rasteriser reaches 0.135 once in a page.
const CHANGED: [f32; 3] = [0.085, 0.11, 0.145];

/// When three quarters of this many places in a tile have plainly changed, it holds other text, and the rest are not
/// searched. On a page whose text has reflowed, that search would take most of the time.
const SAMPLED_PLACES: usize = 8;

/// What the second look makes of a tile.
#[derive(Default)]
pub(super) struct SecondLook {
    /// Indices into the first look's planes, each with its evidence.
    pub changed: Vec<(usize, u8)>,
    pub grain: Grain,
}

/// Looks again at `doubts`, which are indices into the planes of the first look.
pub(super) fn look(look: &FirstLook, doubts: &[usize], shift: usize) -> SecondLook {
    let [reference, candidate] = &look.light;
    let (mut forwards, mut backwards) = (Search::new(reference, candidate, shift), None);
    let mut second = SecondLook::default();
    // Spread over the tile first, so that the first few places speak for all.
    let stride = doubts.len().div_ceil(SAMPLED_PLACES).max(1);
    for (examined, &place) in (0..stride).flat_map(|start| doubts.iter().skip(start).step_by(stride)).enumerate() {
        let plainly_changed = || second.changed.iter().filter(|(_, evidence)| *evidence >= SHAPES[1]).count();
        if examined == SAMPLED_PLACES && 4 * plainly_changed() >= 3 * SAMPLED_PLACES {
            second.changed = doubts.iter().map(|&place| (place, SHAPES[2])).collect();
            break;
        }
        let scale = f32::from(look.contrast.data[place]) + CONTRAST_FLOOR;
        let limit = |grade: f32| (grade * scale).powi(2) * AREA as f32;
        // Another window seldom does twice as well as the centred one.
        let (least, is_nudged) = forwards.least(place, limit(ROUGH), limit(2.0 * CHANGED[2]));
        // A candidate that was resampled is blurred, and only the reference can be made to match that.
        let mut is_resampled = || {
            let backwards = backwards.get_or_insert_with(|| Search::new(candidate, reference, shift));
            backwards.least(place, limit(RESAMPLED), 0.0).0 <= limit(RESAMPLED)
        };
        let is_shifted = least <= limit(ROUGH);
        if is_shifted && !is_nudged || least <= limit(2.0 * CHANGED[2]) && is_resampled() {
            continue;
        }
        second.grain = second.grain.max(if is_shifted { Grain::Snapped } else { Grain::Rough });
        second
            .changed
            .extend(CHANGED.iter().rposition(|&grade| least > limit(grade)).map(|degree| (place, SHAPES[degree])));
    }
    second
}

/// Looks for one side's windows in the other, at every half-pixel shift that is forgiven.
struct Search<'a> {
    fixed: &'a Plane,
    /// The other side as it is, and half a pixel across, down and both.
    phases: [Plane; 4],
    /// In half pixels, the likeliest first.
    shifts: Vec<(isize, isize)>,
}

impl<'a> Search<'a> {
    fn new(fixed: &'a Plane, shifted: &Plane, shift: usize) -> Self {
        let half = |_, here: u8, next: u8| (u16::from(here) + u16::from(next)).div_ceil(2) as u8;
        let (across, down) = (shifted.along(1, half), shifted.along(fixed.width, half));
        let both = across.along(fixed.width, half);
        let steps = -2 * shift as isize..=2 * shift as isize;
        let mut shifts: Vec<(isize, isize)> = steps.clone().flat_map(|y| steps.clone().map(move |x| (x, y))).collect();
        shifts.sort_by_key(|(x, y)| x.abs() + y.abs());
        Self { fixed, phases: [shifted.clone(), across, down, both], shifts }
    }

    /// The least residual at a place, and whether it took a window beside it. The search ends at one that is `enough`,
    /// and after a window that is `hopeless`.
    fn least(&mut self, place: usize, enough: f32, hopeless: f32) -> (f32, bool) {
        vectorised!(self.search(place, enough, hopeless))
    }

    #[inline(always)]
    fn search(&mut self, place: usize, enough: f32, hopeless: f32) -> (f32, bool) {
        let (width, mut least) = (self.fixed.width, f32::MAX);
        for (nudge_x, nudge_y) in [(0, 0)].into_iter().chain(NUDGES) {
            let corner = (place - WINDOW / 2 * (width + 1)) as isize + nudge_y * width as isize + nudge_x;
            let fixed = Window::at(self.fixed, corner);
            for index in 0..self.shifts.len() {
                let (x, y) = self.shifts[index];
                let phase = &self.phases[((y & 1) * 2 + (x & 1)) as usize];
                least = least.min(fixed.residual(phase, corner + (y >> 1) * width as isize + (x >> 1)));
                if least <= enough {
                    // The next place has most likely moved the same way.
                    self.shifts.swap(0, index);
                    return (least, (nudge_x, nudge_y) != (0, 0));
                }
            }
            if least > hopeless {
                break;
            }
        }
        (least, true)
    }
}

/// Not 0 where the sides differ most, locally, and by enough that a shape may have changed.
pub(super) fn doubts(look: &FirstLook) -> Plane {
    let peaks = look.gap.zip(&look.gap.highest(1), |gap, highest| if gap == highest { gap } else { 0 });
    peaks.zip(&look.contrast, |gap, contrast| gap.saturating_sub(contrast / 4 + (CONTRAST_FLOOR / 4.0) as u8))
}

struct Window {
    rows: [[u8; WINDOW]; WINDOW],
    sum: i32,
    /// The sum of squared deviations from the mean.
    energy: f32,
}

impl Window {
    #[inline(always)]
    fn at(plane: &Plane, corner: isize) -> Self {
        let mut window = Self { rows: [[0; WINDOW]; WINDOW], sum: 0, energy: 0.0 };
        for (y, row) in window.rows.iter_mut().enumerate() {
            row.copy_from_slice(&plane.data[corner as usize + y * plane.width..][..WINDOW]);
        }
        let [sum, squares, _] = window.moments(plane, corner);
        Self { sum, energy: covariance(squares, sum * sum), ..window }
    }

    /// The sums of another window's values, of their squares, and of their products with this one's.
    #[inline(always)]
    fn moments(&self, plane: &Plane, corner: isize) -> [i32; 3] {
        let (mut sums, mut squares, mut products) = ([0; WINDOW], [0; WINDOW], [0; WINDOW]);
        for (y, fixed) in self.rows.iter().enumerate() {
            let shifted = &plane.data[corner as usize + y * plane.width..][..WINDOW];
            for x in 0..WINDOW {
                let value = i32::from(shifted[x]);
                // None can overflow, and checks for that would keep a debug build from using vectors.
                sums[x] = value.wrapping_add(sums[x]);
                squares[x] = value.wrapping_mul(value).wrapping_add(squares[x]);
                products[x] = value.wrapping_mul(fixed[x].into()).wrapping_add(products[x]);
            }
        }
        [sums, squares, products].map(|all| all.into_iter().fold(0, i32::wrapping_add))
    }

    /// The sum of squared differences once brightness is evened out, and contrast as far as smoothing can change it.
    #[inline(always)]
    fn residual(&self, plane: &Plane, corner: isize) -> f32 {
        let [sum, squares, products] = self.moments(plane, corner);
        let (other, together) = (covariance(squares, sum * sum), covariance(products, self.sum * sum));
        let gain = ((self.energy + 1.0) / (other + 1.0)).sqrt().clamp(1.0 / MAX_GAIN, MAX_GAIN);
        self.energy / gain + other * gain - 2.0 * together
    }
}

#[inline(always)]
fn covariance(sum_of_products: i32, product_of_sums: i32) -> f32 {
    (sum_of_products * AREA as i32 - product_of_sums) as f32 / AREA as f32
}
