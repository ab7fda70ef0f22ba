//! PDF and Office files.

mod office;
mod open;
pub(super) mod pdf;
pub(super) mod stand_in;

pub(crate) use office::libreoffice;
pub(super) use open::open;
