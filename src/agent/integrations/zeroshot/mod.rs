//! `fidelis export zeroshot`, with the instructions for each node of the graph.

mod export;

pub(crate) use export::{Export, default_provider};
