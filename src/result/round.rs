//! The ledger of a loop.
