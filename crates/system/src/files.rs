//! Reading files within limits, and writing them atomically.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::paths::RealPath;
use encoding_rs::{Encoding, UTF_8};
pub use fidelis_core::digest::digest;
use fidelis_core::error::{Error, Result};

/// The largest file that is read. An uncompressed picture at the pixel limit is smaller.
pub const MAX_BYTES: u64 = 512 << 20;

/// Opens a regular file that is neither past [`MAX_BYTES`] nor a pipe or device, whose read might never end.
pub fn open(path: &Path) -> Result<File> {
    let about = fs::metadata(path).map_err(Error::read(path))?;
    if !about.is_file() {
        return Err(Error::input(path.display(), "not a regular file; save it to a file and name that"));
    }
    if about.len() > MAX_BYTES {
        let cause = format!("{} MiB is past the limit of {} MiB a file", about.len() >> 20, MAX_BYTES >> 20);
        return Err(Error::input(path.display(), cause));
    }
    File::open(path).map_err(Error::read(path))
}

/// The whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes).map_err(Error::read(path))?;
    Ok(bytes)
}

/// At most the first `count` bytes of the file.
pub fn head(path: &Path, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(count).read_to_end(&mut bytes).map_err(Error::read(path))?;
    Ok(bytes)
}

static WARN: OnceLock<fn(&str)> = OnceLock::new();

/// Names the function that shows the warnings of [`read_text`]. The library itself prints nothing.
pub fn show_warnings_with(show: fn(&str)) {
    WARN.get_or_init(|| show);
}

/// A UTF-8 text file; see [`decode`]. Bytes that do not decode get a warning, once for each file.
pub fn read_text(path: &Path) -> Result<String> {
    static WARNED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let decoded = decode(&read(path)?, UTF_8);
    if let (Some(fault), Some(warn)) = (decoded.fault(), WARN.get())
        && WARNED.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into())
    {
        warn(&format!("{}: {fault}", path.display()));
    }
    Ok(decoded.text)
}

/// A UTF-8 text file that is about to be rewritten. Bytes that do not decode are an error, as they would be lost.
pub fn read_text_to_rewrite(path: &Path) -> Result<String> {
    let decoded = decode(&read(path)?, UTF_8);
    match decoded.fault() {
        Some(fault) => Err(Error::input(path.display(), format!("left unchanged, because {fault}"))),
        None => Ok(decoded.text),
    }
}

/// Bytes in a format that is UTF-8, as text; see [`decode`].
pub fn text(bytes: &[u8]) -> String {
    decode(bytes, UTF_8).text
}

/// The result of [`decode`].
pub struct Decoded {
    /// Lines end in `\n`, and bytes that did not decode are U+FFFD.
    pub text: String,
    /// The encoding, if some bytes were not valid in it.
    invalid_in: Option<&'static Encoding>,
}

impl Decoded {
    /// If some bytes did not decode, a message that says so and what to do.
    pub fn fault(&self) -> Option<String> {
        let name = self.invalid_in?.name();
        let line = self.text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().matches('\n').count() + 1;
        Some(format!("line {line} has bytes that are not valid {name}; save the file as {name}"))
    }
}

/// Decodes `bytes` in the encoding that their format declares. A byte-order mark overrides it.
pub fn decode(bytes: &[u8], declared: &'static Encoding) -> Decoded {
    let (text, used, has_errors) = declared.decode(bytes);
    Decoded { text: unix_line_ends(&text), invalid_in: has_errors.then_some(used) }
}

fn unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A [`digest`] of a text file that its line ends and byte-order mark do not change. Locks store it, so it must stay
/// as it is: a file that is not valid UTF-8 is hashed with one character for each byte.
pub fn text_digest(bytes: &[u8]) -> String {
    let decoded = decode(bytes, UTF_8);
    if decoded.invalid_in != Some(UTF_8) {
        return digest(decoded.text);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    digest(unix_line_ends(&encoding_rs::mem::decode_latin1(bytes)))
}

/// Replaces `path` in one step, so that a reader or a kill never meets half a file. Makes missing folders.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    draft(path, bytes.as_ref())?.persist(path).map(drop).map_err(|failure| Error::write(path)(failure.error))
}

/// Gives a user's file new content, through any link, and keeps its owner, its permissions and its other names.
pub fn rewrite(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let real = path.real().map_err(Error::read(path))?;
    let (about, draft) = (real.metadata().map_err(Error::read(path))?, draft(&real, bytes.as_ref())?);
    if !crate::platform::prepare_replacement(draft.path(), &real) {
        // No new file can take this one's place. The draft has shown that there is room, and holds the text meanwhile.
        return fs::write(&real, bytes).map_err(Error::write(path));
    }
    fs::set_permissions(draft.path(), about.permissions()).map_err(Error::write(path))?;
    draft.persist(&real).map(drop).map_err(|failure| Error::write(path)(failure.error))
}

/// A temporary file beside `path`, with this content.
fn draft(path: &Path, bytes: &[u8]) -> Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map_err(Error::write(folder))?;
    // Opened like any other file, so that its permissions follow the umask and not a temporary file's 0600.
    let mut draft = tempfile::Builder::new()
        .prefix(".fidelis-")
        .make_in(folder, |draft| File::create_new(draft))
        .map_err(Error::write(path))?;
    draft.write_all(bytes).map_err(Error::write(path))?;
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_it_was_saved() {
        for saved in [
            &b"caf\xc3\xa9\n"[..],
            b"\xef\xbb\xbfcaf\xc3\xa9\r\n",
            b"caf\xc3\xa9\r",
            b"\xff\xfec\0a\0f\0\xe9\0\r\0\n\0",
            b"\xfe\xff\0c\0a\0f\0\xe9\0\n",
        ] {
            assert_eq!(text(saved), "café\n");
        }
    }

    #[test]
    fn one_bad_byte_costs_one_character_and_is_located() {
        let decoded = decode(b"caf\xc3\xa9\r\n\xe9", UTF_8);
        assert_eq!(decoded.text, "café\n\u{fffd}");
        assert!(decoded.fault().unwrap().starts_with("line 2 has bytes that are not valid UTF-8"));
        assert_eq!(decode(b"caf\xe9", encoding_rs::WINDOWS_1252).fault(), None);
    }

    #[test]
    fn the_digest_of_a_text_is_the_one_that_locks_hold() {
        for (bytes, hashed) in [
            (&b"\xef\xbb\xbfcaf\xc3\xa9\r\n"[..], "café\n"),
            (b"\xff\xfe\xe9\0\r\0", "é\n"),
            (b"caf\xe9 \x80\r\n", "café \u{80}\n"),
            (b"\xef\xbb\xbf\xc3\xa9\xe8", "Ã©è"),
        ] {
            assert_eq!(text_digest(bytes), digest(hashed), "{hashed}");
        }
    }

    #[test]
    fn a_write_makes_folders_and_leaves_no_draft() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("new/file");
        write(&path, "one").unwrap();
        write(&path, "two").unwrap();
        assert_eq!(read(&path).unwrap(), b"two");
        assert_eq!(fs::read_dir(scratch.path().join("new")).unwrap().count(), 1);
    }
}
