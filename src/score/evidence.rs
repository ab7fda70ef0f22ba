//! How sure it is that something is wrong at a pixel, in one byte, and how that adds up to a spot.

/// A pixel inside an even tint.
pub(super) const TINT: u8 = 1;

/// The first look's excess from which a pixel is wrong beyond doubt. Below it, evidence falls with the square.
pub(super) const SURE: u8 = 16;

/// A place whose shape has changed, by rising degrees; see [`Noise`].
pub(super) const SHAPES: [u8; 3] = [253, 254, 255];

/// The worth of one pixel that is wrong beyond doubt, in pixels of faint tint.
const SURE_PIXEL: u32 = 4 * (SURE as u32).pow(2);

/// A patch is a spot from this worth: 12 pixels wrong beyond doubt, one changed shape, or a faint tint of 110 by 110.
pub(super) const SPOT: u32 = 12 * SURE_PIXEL;

/// The evidence for a pixel that the first look leaves unexplained by `excess`.
#[inline(always)]
pub(super) fn of_excess(excess: u8) -> u8 {
    excess.min(SURE) + TINT
}

/// How much the two sides differ in forgiven ways. The cleaner the pair, the smaller the change that stands out.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Noise {
    /// Next to none: one program drew both. Any degree of changed shape is a spot.
    Clean,
    /// Shifts, resampling or compression. The second degree is.
    Smooth,
    /// Hinting, or another rasteriser. Only the third degree is, and stray pixels count for less.
    Rough,
}

impl Noise {
    /// From the number of tiles that differ in forgiven ways alone, and the number of those with rough shapes.
    pub(super) fn of(forgiven: usize, rough: usize) -> Self {
        match (forgiven, rough) {
            (12.., 1..) | (_, 2..) => Self::Rough,
            (4.., _) => Self::Smooth,
            _ => Self::Clean,
        }
    }

    /// Whether a patch whose evidence is worth `all`, and `shapes` of that for changed shapes, is only this noise.
    pub(super) fn explains(self, all: u64, shapes: u64) -> bool {
        let faint = u64::from(SURE_PIXEL);
        self != Self::Clean && all <= 4 * faint && (shapes > 0 || self == Self::Rough) && all - shapes < faint / 2
    }

    /// What a pixel's evidence is worth towards a [`SPOT`].
    pub(super) fn worth(self, evidence: u8) -> u32 {
        let excess = u32::from(evidence.saturating_sub(TINT));
        match evidence {
            0 | TINT => evidence.into(),
            _ if evidence >= SHAPES[self as usize] => SPOT,
            _ if evidence >= SHAPES[0] => SURE_PIXEL,
            _ if self == Self::Rough => 2 * excess * excess,
            _ => 4 * excess * excess,
        }
    }
}
