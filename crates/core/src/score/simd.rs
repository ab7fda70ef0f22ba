//! Chooses vector instructions at run time.
//!
//! Only small loops are wrapped. Each is compiled once for every instruction set, so wrapping a function that inlines
//! many of them makes the build take minutes.
//!
//! A loop over pixels takes each apart in its pattern, as in `&[red, green, blue]`. A pixel that is copied whole becomes
//! a 24-bit integer, which vectors cannot load, and the loop takes three times as long.

use std::sync::LazyLock;

use fearless_simd::Level;
pub use fearless_simd::dispatch;

/// Evaluates an expression, and whatever it inlines, with the best instructions that this processor has.
#[macro_export]
macro_rules! vectorised {
    ($work:expr) => {
        $crate::score::simd::dispatch!($crate::score::simd::level(), _ => $work)
    };
}
pub use vectorised;

#[cfg(test)]
thread_local! {
    /// The instructions that a test makes this thread use.
    pub(super) static FORCED: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) };
}

#[inline]
pub fn level() -> Level {
    static BEST: LazyLock<Level> = LazyLock::new(Level::new);
    #[cfg(test)]
    if let Some(level) = FORCED.get() {
        return level;
    }
    *BEST
}
