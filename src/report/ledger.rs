//! A loop's ledger as text.
