//! Digests, which name and compare content.

/// A short hash of `bytes` that is the same on every machine and in every release.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..32].to_owned()
}
