//! Signs cached results, so that editing a suite's `.fidelis/` cannot forge a pass.

use std::fs;

use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use fidelis_system::paths::cache_folder;

/// The user's signing key. If it cannot be saved, it lasts as long as this process.
static KEY: LazyLock<[u8; 32]> = LazyLock::new(|| {
    let fresh = random_token();
    let (path, folder) = (key_path(), cache_folder());
    let save = || {
        fs::create_dir_all(&folder)?;
        let mut temporary = tempfile::NamedTempFile::new_in(&folder)?;
        temporary.write_all(fresh.as_bytes())?;
        // When two first runs race, the loser reads the winner's key.
        let _ = temporary.persist_noclobber(&path);
        fs::read(&path)
    };
    let saved = fs::read(&path).or_else(|_| save());
    blake3::derive_key("fidelis remembered results", &saved.unwrap_or(fresh.into_bytes()))
});

/// The file of the key, which lies outside every suite.
pub(crate) fn key_path() -> PathBuf {
    cache_folder().join("key")
}

pub(super) fn signature(text: &str) -> String {
    blake3::keyed_hash(&KEY, text.as_bytes()).to_string()
}

/// Text that nobody can guess.
pub(crate) fn random_token() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("every supported system has a source of randomness");
    format!("{:032x}", u128::from_le_bytes(bytes))
}
