//! A folder of cases with its settings, lock, holdout, ceilings and history.

pub(crate) mod converter;
pub(crate) mod css;
pub(crate) mod split;
