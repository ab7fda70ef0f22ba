//! The CSS gate.
