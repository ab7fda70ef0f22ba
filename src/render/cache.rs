//! Keeps renders that are slow to make again.

/// The user's cache for fidelis: `$FIDELIS_CACHE`, or the system's usual place.
#[cfg(any(feature = "pdf", feature = "cli"))]
pub(crate) fn folder() -> std::path::PathBuf {
    let usual = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("fidelis");
    std::env::var_os("FIDELIS_CACHE").filter(|folder| !folder.is_empty()).map_or_else(usual, Into::into)
}
