//! Quoting for shell command lines.

/// `word` as one word of a shell line, whatever it holds. NUL, which no argument can hold, is left out.
pub(crate) fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    let word = word.as_ref().to_string_lossy().replace('\0', "");
    shlex::try_quote(&word).map(Into::into).unwrap_or_default()
}
