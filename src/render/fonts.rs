//! The fonts that renderers share.
