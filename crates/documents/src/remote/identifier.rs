//! The ids that go into request paths.

/// Whether `text` can safely be a file key or an id in a request's path.
pub(super) fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
