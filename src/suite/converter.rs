//! Runs a case's converter.
