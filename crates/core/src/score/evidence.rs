//! How sure it is that something is wrong at a pixel, in one byte, and how that adds up to a spot.

/// A pixel inside an even tint.
pub(super) const TINT: u8 = 1;

/// The first look's excess from which a pixel is wrong beyond doubt. Below it, evidence falls with the square.
pub(super) const SURE: u8 = 16;

/// What the strict tests find in a pair that one renderer drew: a pixel in another colour, and one of another outline.
pub(super) const RECOLORED: u8 = 251;
pub(super) const RESHAPED: u8 = 252;

/// A place whose shape has changed, by rising degrees; see [`Noise`].
pub(super) const SHAPES: [u8; 3] = [253, 254, 255];

/// The worth of one pixel that is wrong beyond doubt, in pixels of faint tint.
const SURE_PIXEL: u32 = 4 * (SURE as u32).pow(2);

/// A patch is a spot from this worth: 12 pixels wrong beyond doubt, one changed shape, or a faint tint of 110 by 110.
pub(super) const SPOT: u32 = 12 * SURE_PIXEL;

/// The least number of equal tiles of text which shows that one program drew both sides.
const SAME_TEXT: usize = 8;

/// The evidence for a pixel that the first look leaves unexplained by `excess`.
#[inline(always)]
pub(super) fn of_excess(excess: u8) -> u8 {
    excess.min(SURE) + TINT
}

/// What it took to forgive the shapes in a tile.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grain {
    /// A shift at most.
    #[default]
    Even,
    /// Neighbouring glyphs had to be shifted apart.
    Snapped,
    /// No shift makes them quite the same.
    Rough,
}

/// How much the two sides differ in forgiven ways. The cleaner the pair, the smaller the change that stands out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Noise {
    /// Next to none. Any degree of changed shape is a spot, and so is a long, faint line.
    Clean,
    /// Shifts, resampling or compression, which leave every shape as it was. Any degree is a spot.
    Smooth,
    /// The same with glyphs snapped to other pixels, or a trace of roughness. The second degree is.
    Grainy,
    /// Hinting, or another rasteriser. Only the third degree is, and stray pixels count for less.
    Rough,
}

impl Noise {
    /// From the number of tiles that differ in forgiven ways alone, and the grain of all that are no worse than rough.
    /// `same_text` counts the tiles of text that are equal: where most is, one program drew both, and rough is wrong.
    pub(super) fn of(forgiven: usize, grains: &[Grain], same_text: impl FnOnce() -> usize) -> Self {
        let [snapped, rough] =
            [Grain::Snapped, Grain::Rough].map(|wanted| grains.iter().filter(|grain| **grain == wanted).count());
        match (forgiven, rough, snapped) {
            (_, 1.., _) if same_text() >= SAME_TEXT.min(2 + 3 * forgiven).max(3 * forgiven) => Self::Clean,
            (_, 2.., _) | (12.., 1, 1..) => Self::Rough,
            (4.., 0, 0) => Self::Smooth,
            (4.., ..) => Self::Grainy,
            _ => Self::Clean,
        }
    }

    /// Whether a patch whose evidence is worth `all`, and `shapes` of that for changed shapes, is only this noise.
    /// `is_alone` says that nothing else in the pair was forgiven.
    pub(super) fn explains(self, all: u64, shapes: u64, is_alone: bool) -> bool {
        let faint = u64::from(SURE_PIXEL);
        !is_alone && all - shapes < faint / 2 && (shapes == 0 || self != Self::Clean && all <= 4 * faint)
    }

    /// What a pixel's evidence is worth towards a [`SPOT`].
    pub(super) fn worth(self, evidence: u8) -> u32 {
        let excess = u32::from(evidence.saturating_sub(TINT));
        match evidence {
            0 | TINT => evidence.into(),
            // A recoloured word of three letters has about twice the pixels that make a spot.
            RECOLORED => SURE_PIXEL / 4,
            RESHAPED => SPOT,
            _ if evidence >= SHAPES[(self as usize).saturating_sub(1)] => SPOT,
            _ if evidence >= SHAPES[0] => SURE_PIXEL,
            _ if self == Self::Rough => 2 * excess * excess,
            _ if self == Self::Clean => (4 * excess * excess).max(SURE_PIXEL / 16),
            _ => 4 * excess * excess,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Grain::{Even, Rough, Snapped};
    use super::*;

    #[test]
    fn noise_rises_with_what_had_to_be_forgiven_unless_most_text_is_equal() {
        for (forgiven, grains, same_text, expected) in [
            (3, &[Even][..], 0, Noise::Clean),
            (4, &[Even], 0, Noise::Smooth),
            (4, &[Snapped], 0, Noise::Grainy),
            (11, &[Snapped, Rough], 0, Noise::Grainy),
            (12, &[Snapped, Rough], 0, Noise::Rough),
            (2, &[Rough, Rough], 7, Noise::Rough),
            (2, &[Rough, Rough], 8, Noise::Clean),
            (5, &[Rough, Rough], 14, Noise::Rough),
            (5, &[Rough, Rough], 15, Noise::Clean),
        ] {
            assert!(Noise::of(forgiven, grains, || same_text) == expected, "{forgiven} forgiven, {same_text} equal");
        }
    }

    #[test]
    fn the_noisier_the_pair_the_more_it_takes_to_make_a_spot() {
        for (noise, shapes, sure_pixels) in [
            (Noise::Clean, [true, true, true], 12),
            (Noise::Smooth, [true, true, true], 12),
            (Noise::Grainy, [false, true, true], 12),
            (Noise::Rough, [false, false, true], 24),
        ] {
            assert_eq!(SHAPES.map(|degree| noise.worth(degree) >= SPOT), shapes);
            assert_eq!(SPOT.div_ceil(noise.worth(of_excess(u8::MAX))), sure_pixels);
            assert_eq!([RECOLORED, RESHAPED].map(|found| SPOT.div_ceil(noise.worth(found))), [48, 1]);
        }
        let faintest = |noise: Noise| SPOT.div_ceil(noise.worth(of_excess(1)));
        assert_eq!([Noise::Clean, Noise::Smooth].map(faintest), [192, 3072], "only a clean pair shows a faint line");
    }

    #[test]
    fn noise_explains_only_a_faint_patch_in_a_pair_that_has_others() {
        let pixel = u64::from(SURE_PIXEL);
        for (noise, all, shapes, is_alone, expected) in [
            (Noise::Clean, pixel / 4, 0, false, true),
            (Noise::Clean, pixel / 4, 0, true, false),
            (Noise::Clean, pixel / 2, 0, false, false),
            (Noise::Clean, pixel, pixel, false, false),
            (Noise::Rough, 4 * pixel, 4 * pixel, false, true),
            (Noise::Rough, 5 * pixel, 5 * pixel, false, false),
        ] {
            assert_eq!(noise.explains(all, shapes, is_alone), expected, "{all} in all, {shapes} of shapes");
        }
    }
}
