//! Splits files into corpus and holdout.
