//! Reading files within limits, and writing them atomically.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// The largest file that is read. An uncompressed picture at the pixel limit is smaller.
pub(crate) const MAX_BYTES: u64 = 512 << 20;

/// Opens a regular file that is neither past [`MAX_BYTES`] nor a pipe or device, whose read might never end.
pub(crate) fn open(path: &Path) -> Result<File> {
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
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes).map_err(Error::read(path))?;
    Ok(bytes)
}

/// At most the first `count` bytes of the file.
pub(crate) fn head(path: &Path, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(count).read_to_end(&mut bytes).map_err(Error::read(path))?;
    Ok(bytes)
}

/// A text file as editors save it; see [`text`].
pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(text(&read(path)?))
}

/// Text from UTF-8, UTF-16 with a byte-order mark or, failing those, Latin-1. Lines end in `\n`.
pub(crate) fn text(bytes: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().map(|pair| unit(*pair)).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => text.to_owned(),
            Err(_) => rest.iter().copied().map(char::from).collect(),
        },
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Replaces `path` in one step, so that a reader or a kill never meets half a file. Makes missing folders.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map_err(Error::write(folder))?;
    // Opened like any other file, so that its permissions follow the umask and not a temporary file's 0600.
    let mut draft = tempfile::Builder::new()
        .prefix(".fidelis-")
        .make_in(folder, |draft| File::create_new(draft))
        .map_err(Error::write(path))?;
    draft.write_all(bytes.as_ref()).map_err(Error::write(path))?;
    draft.persist(path).map_err(|failure| Error::write(path)(failure.error))?;
    Ok(())
}

/// A short hash of `bytes` that is the same on every machine and in every release.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..32].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_it_was_saved() {
        for saved in [
            &b"caf\xc3\xa9\n"[..],
            b"\xef\xbb\xbfcaf\xc3\xa9\r\n",
            b"caf\xe9\r",
            b"\xff\xfec\0a\0f\0\xe9\0\r\0\n\0",
            b"\xfe\xff\0c\0a\0f\0\xe9\0\n",
        ] {
            assert_eq!(text(saved), "café\n");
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
