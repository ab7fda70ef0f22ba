//! Has the system's Tesseract recognise lines of text.

use std::io::Cursor;
use std::path::PathBuf;
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use fidelis_core::reading::Recognized;
use fidelis_core::score::Plane;
use fidelis_system::parallel;
use fidelis_system::process::{Ending, Job};
use tiff::encoder::{TiffEncoder, colortype};

use crate::RenderOptions;

/// The environment variable that names the program.
const VARIABLE: &str = "FIDELIS_TESSERACT";

const INSTALL: &str = "run `sudo apt install tesseract-ocr` or `brew install tesseract`";

/// The fewest lines for which another process is started, and the most that one process gets.
const BATCH: (usize, usize) = (16, 400);

/// A batch takes a few seconds.
const TIME_LIMIT: Duration = Duration::from_secs(300);

pub struct Tesseract {
    program: PathBuf,
    /// Such as `eng+deu`.
    languages: String,
}

impl Tesseract {
    pub fn find(options: &RenderOptions) -> Result<Self> {
        let program = match std::env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
            Some(named) => {
                which::which(&named).map_err(|_| format!("{VARIABLE} names {}, which is no program", named.display()))
            }
            None => ["tesseract", "Tesseract-OCR/tesseract.exe"]
                .into_iter()
                .find_map(fidelis_system::paths::find_program)
                .ok_or_else(|| format!("Tesseract is not installed; {INSTALL}")),
        };
        Ok(Self {
            program: program.map_err(Error::Unavailable)?,
            languages: options.languages.replace([',', ' '], "+"),
        })
    }

    /// Text that changes whenever the program or the languages do.
    pub(super) fn signature(&self) -> String {
        let about = std::fs::metadata(&self.program).ok().map(|about| (about.len(), about.modified().ok()));
        format!("{} {about:?} {}", self.program.display(), self.languages)
    }

    /// Such as `tesseract 5.3.0`. It is an error if a language is not installed, which Tesseract would pass over.
    pub fn name(&self) -> Result<String> {
        let installed = self.run(&["--list-langs"], Vec::new())?;
        if let Some(lacking) =
            self.languages.split('+').find(|language| !installed.lines().any(|line| line.trim() == *language))
        {
            let package = lacking.replace('_', "-");
            return Err(Error::Unavailable(format!(
                "Tesseract lacks the language {lacking}; run `sudo apt install tesseract-ocr-{package}` or `brew install tesseract-lang`"
            )));
        }
        Ok(self.run(&["--version"], Vec::new())?.lines().next().unwrap_or("tesseract").trim().into())
    }

    /// The words in each image, which shows one line in dark on light.
    pub(super) fn recognize(&self, images: &[Plane]) -> Result<Vec<Vec<Recognized>>> {
        let workers = rayon::current_num_threads();
        let batches: Vec<&[Plane]> = images.chunks(images.len().div_ceil(workers).clamp(BATCH.0, BATCH.1)).collect();
        let recognized = parallel::map(&batches, None, |batch| self.recognize_batch(batch));
        Ok(recognized.map_err(|cause| self.name().err().unwrap_or(cause))?.concat())
    }

    fn recognize_batch(&self, images: &[Plane]) -> Result<Vec<Vec<Recognized>>> {
        let pages = as_tiff(images).map_err(|cause| Error::render("the lines of text", cause))?;
        let settings = ["-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0"];
        let table = self.run(
            &[&["stdin", "stdout", "--psm", "7", "--dpi", "300", "-l", &self.languages][..], &settings].concat(),
            pages,
        )?;
        let mut lines = vec![Vec::new(); images.len()];
        for (page, word) in table.lines().filter_map(word_of_row) {
            lines.get_mut(page).into_iter().for_each(|line: &mut Vec<Recognized>| line.push(word.clone()));
        }
        Ok(lines)
    }

    fn run(&self, args: &[&str], input: Vec<u8>) -> Result<String> {
        // Its own threads only slow it down on lines as small as these.
        let finished = Job::new(&self.program)
            .args(args)
            .env("OMP_THREAD_LIMIT", "1")
            .input(input)
            .time_limit(TIME_LIMIT)
            .run()?;
        match finished.ending {
            Ending::Exit(0) => Ok(finished.stdout),
            _ => Err(Error::Unavailable(format!(
                "{} failed: {}",
                self.program.display(),
                finished.stderr.lines().last().unwrap_or("no message")
            ))),
        }
    }
}

/// A page for each image.
fn as_tiff(images: &[Plane]) -> tiff::TiffResult<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file)?;
    for image in images {
        encoder.write_image::<colortype::Gray8>(image.width as u32, image.height() as u32, &image.data)?;
    }
    Ok(file.into_inner())
}

/// The index of its page and the word, if a row of the table is one.
fn word_of_row(row: &str) -> Option<(usize, Recognized)> {
    let ["5", page, _, _, _, _, left, _, width, _, confidence, text] = row.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let left: u32 = left.parse().ok()?;
    let word = Recognized {
        text: text.trim().into(),
        columns: left..left + width.parse::<u32>().ok()?,
        confidence: confidence.parse().ok()?,
    };
    (!word.text.is_empty()).then_some((page.parse::<usize>().ok()?.checked_sub(1)?, word))
}
