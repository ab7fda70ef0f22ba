//! A change to one block of declarations.

/// Gives properties new values in a block. A property that the block has is changed in place, and any other is added.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::repair) struct Edit {
    /// An index into the blocks of the page's styles.
    pub block: usize,
    /// Each property's name and value, without `!important`.
    pub values: Vec<(String, String)>,
}

impl Edit {
    pub(in crate::repair) fn new(block: usize, name: &str, value: impl Into<String>) -> Self {
        Self { block, values: vec![(name.into(), value.into())] }
    }

    /// From declarations such as `margin-left: auto; margin-right: auto`.
    pub(in crate::repair) fn parse(block: usize, declarations: &str) -> Self {
        let pairs = declarations.split("; ").filter_map(|declaration| declaration.split_once(": "));
        Self { block, values: pairs.map(|(name, value)| (name.into(), value.into())).collect() }
    }
}
