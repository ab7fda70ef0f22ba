//! The number of trials that are left. It is a count and not a time, so that the same input gives the same answer.

/// What a trial counts for when it needs a capture of a small area, or of the whole page, and not only a layout.
pub(super) const AREA_CAPTURE: u32 = 4;
pub(super) const PAGE_CAPTURE: u32 = 10;

pub(super) struct Budget {
    pub left: u32,
    /// What the current stage must leave for those after it.
    pub reserved: u32,
}

impl Budget {
    pub(super) fn is_spent(&self) -> bool {
        self.left <= self.reserved
    }

    pub(super) fn spend(&mut self, trials: u32) {
        self.left = self.left.saturating_sub(trials);
    }
}
