//! What the scorer forgives.

#[derive(Clone, Copy)]
pub struct Settings {
    /// The largest shift that is forgiven, in pixels.
    pub shift: u32,
    /// Whether nothing at all is forgiven.
    pub is_exact: bool,
}

impl Settings {
    pub fn new(shift: u32) -> Self {
        Self { shift, is_exact: false }
    }

    pub fn exact() -> Self {
        Self { is_exact: true, ..Self::new(0) }
    }

    /// The difference in size that is forgiven.
    pub(super) fn rounding(self) -> u32 {
        self.shift.max((!self.is_exact).into())
    }

    pub fn forgives(self, distance: i32) -> bool {
        distance.unsigned_abs() <= self.shift
    }
}
