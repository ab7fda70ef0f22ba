//! The outcome of running a suite.
