//! Parses a PDF, and draws its pages as views.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind, Severity};
use fidelis_core::scene::Content;
use fidelis_source::{Drawn, Extent, Inputs, OpenedSource, Part, Renderer, Request, Shot, SourceSettings, fonts};
use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::object::dict::keys::{COUNT, PAGES};
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};

use super::flaw::Flaw;
use super::{content, draw, faces};

/// A run over more pages than this would take hours.
const MAX_PAGES: usize = 10_000;

/// hayro recurses through forms, patterns and masks, and a stack overflow would end the whole process.
const STACK_BYTES: usize = 64 << 20;

/// A PDF that has been parsed.
pub struct Document {
    pdf: Arc<Pdf>,
    name: String,
    setting: SourceSettings,
    /// Problems of the whole document.
    pub problems: Vec<Problem>,
    /// The pages that are hidden slides.
    pub hidden: Vec<u32>,
    pub inputs: Inputs,
    /// Whether it was made on this machine, with the fonts that are installed here.
    pub is_converted: bool,
}

impl Document {
    /// Parses a PDF. Messages call it `name`.
    pub fn load(bytes: Vec<u8>, name: impl Display, setting: &SourceSettings) -> Result<Self> {
        let password = setting.options.password.clone();
        let pdf = match guarded(setting.options.timeout, move || parse(bytes, password.as_deref())) {
            Ok(parsed) => parsed.map_err(|cause| Error::input(&name, cause))?,
            Err((_, cause)) => return Err(Error::render(name, cause)),
        };
        let (name, setting) = (name.to_string(), setting.clone());
        Ok(Self {
            pdf: Arc::new(pdf),
            name,
            setting,
            problems: Vec::new(),
            hidden: Vec::new(),
            inputs: Inputs::default(),
            is_converted: false,
        })
    }

    pub fn page_count(&self) -> usize {
        self.pdf.pages().len()
    }

    /// The names of the fonts that its pages list.
    pub fn font_names(&self) -> BTreeSet<String> {
        let lists = self.pdf.pages().iter().map(|page| &page.resources().fonts);
        lists.flat_map(|list| list.keys().filter_map(|key| list.get(key))).map(|font| faces::name_of(&font)).collect()
    }

    fn problem(&self, flaw: Flaw, part: usize) -> Problem {
        // A font's problem is reported once for the document, not for each page.
        let everywhere = flaw.kind == ProblemKind::Font;
        let page = if everywhere { String::new() } else { format!(" page {}", part + 1) };
        let message = format!("{}{page}: {}", self.name, flaw.what);
        match flaw.severity {
            // The id leaves out the file's name, which differs between a suite's copy and the original.
            Severity::Spoils => Problem::spoiling(self.setting.side, flaw.kind, message)
                .about(flaw.what.split(';').next().unwrap_or_default()),
            _ => Problem::warning(self.setting.side, flaw.kind, message),
        }
    }
}

fn parse(bytes: Vec<u8>, password: Option<&str>) -> Result<Pdf, String> {
    // hayro would draw what is left of such a file, which makes a plausible wrong reference.
    if is_cut_off(&bytes) {
        return Err("the PDF is cut off before its end; copy or export it again".into());
    }
    let bytes = Arc::new(bytes);
    // Both sides get the same password, so try without it first: this side may be locked only against editing.
    let pdf = Pdf::new(bytes.clone())
        .or_else(|failure| password.map_or(Err(failure), |password| Pdf::new_with_password(bytes, password)))
        .map_err(|failure| refusal(failure, password.is_some()))?;
    let (found, declared) = (pdf.pages().len(), declared_pages(&pdf).unwrap_or(0));
    match found {
        _ if found < declared => {
            Err(format!("the PDF is damaged: {found} of its {declared} pages are left; export it again"))
        }
        0 => Err("the PDF has no pages; export it again".into()),
        _ if found > MAX_PAGES => Err(format!("{found} pages are past the limit of {MAX_PAGES}; split the PDF")),
        _ => Ok(pdf),
    }
}

fn refusal(failure: LoadPdfError, has_password: bool) -> &'static str {
    match failure {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) if has_password => {
            "the password does not open this PDF; check --password"
        }
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => {
            "the PDF is encrypted; give its password with --password or FIDELIS_PASSWORD"
        }
        LoadPdfError::Decryption(_) => "the PDF's encryption is damaged or of an unknown kind; save a copy without it",
        LoadPdfError::Invalid => "the PDF is damaged; export it again",
    }
}

/// Whether no end marker follows the last object. A file has a marker for each revision, and junk may follow the last.
fn is_cut_off(bytes: &[u8]) -> bool {
    let last = |word: &[u8]| bytes.windows(word.len()).rposition(|window| window == word);
    last(b"startxref").or_else(|| last(b"%%EOF")) <= last(b" obj")
}

fn declared_pages(pdf: &Pdf) -> Option<usize> {
    pdf.xref().get::<Dict>(pdf.xref().root_id())?.get::<Dict>(PAGES)?.get(COUNT)
}

/// Runs hayro on its own thread, so that a panic or an endless page fails only this piece of work. Threads cannot be
/// stopped, so one that times out keeps running and its result is dropped.
fn guarded<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, (ProblemKind, String)> {
    let (sender, receiver) = mpsc::channel();
    (thread::Builder::new().name("pdf".into()).stack_size(STACK_BYTES))
        .spawn(move || drop(sender.send(work())))
        .map_err(|cause| (ProblemKind::Crash, format!("the PDF renderer could not start: {cause}")))?;
    receiver.recv_timeout(limit).map_err(|failure| match failure {
        RecvTimeoutError::Timeout => {
            (ProblemKind::Timeout, format!("not done within {} s; raise --timeout", limit.as_secs_f64()))
        }
        RecvTimeoutError::Disconnected => {
            (ProblemKind::Crash, "the PDF renderer crashed; export it as pictures and compare those".into())
        }
    })
}

impl OpenedSource for Document {
    fn parts(&self) -> Vec<Part> {
        let extents =
            self.pdf.pages().iter().map(draw::css_size).map(|(width, height)| Extent::Scalable { width, height });
        (1..).zip(extents).map(|(page, extent)| Part { page: Some(page), extent }).collect()
    }

    fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }

    fn optional_pages(&self) -> Vec<u32> {
        self.hidden.clone()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(self))
    }
}

impl Renderer for &Document {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let (pdf, options, part) = (self.pdf.clone(), self.setting.options.clone(), request.part);
        let canvas = draw::Canvas::new(&pdf.pages()[part], request, format_args!("{} page {}", self.name, part + 1))?;
        let is_converted = self.is_converted;
        let drawn = guarded(options.timeout, move || {
            let page = &pdf.pages()[part];
            let (picture, flaws) = draw::page(page, canvas, &options)?;
            let uses_own_fonts = is_converted || flaws.iter().any(|flaw| flaw.kind == ProblemKind::Font);
            Ok((picture, flaws, uses_own_fonts && content::has_missing_glyph(page, canvas, &options)))
        });
        Ok(match drawn.unwrap_or_else(|(kind, what)| Err(Flaw::spoiling(kind, what))) {
            Ok((picture, flaws, lacks_glyph)) => {
                let missing = lacks_glyph.then(|| fonts::missing_glyph(self.setting.side, None));
                let problems = flaws.into_iter().map(|flaw| self.problem(flaw, part)).chain(missing).collect();
                Drawn::Shot(Shot { problems, inputs: self.inputs.clone(), ..picture.into() })
            }
            Err(flaw) => Drawn::Lost(self.problem(flaw, part)),
        })
    }

    fn content(&mut self, request: &Request) -> Option<Content> {
        let (pdf, options, part) = (self.pdf.clone(), self.setting.options.clone(), request.part);
        let canvas = draw::Canvas::new(&pdf.pages()[part], &Request { scale: 1.0, ..*request }, &self.name).ok()?;
        guarded(options.timeout, move || content::of(&pdf.pages()[part], canvas, &options)).ok()?
    }
}

pub fn open(source: &fidelis_source::Source, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let path = source.path().unwrap_or(std::path::Path::new(""));
    let mut document = Document::load(fidelis_system::files::read(path)?, source, setting)?;
    document.inputs = Inputs::only([path.into()]);
    Ok(Box::new(document))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_cut_off_unless_a_marker_follows_its_last_object() {
        for (ending, cut_off) in [
            ("1 0 obj 2 endobj startxref 9 %%EOF", false),
            ("1 0 obj 2 endobj trailer <<>> %%EOF \0\0<html>", false),
            ("1 0 obj 2 endobj xref 0 2", true),
            ("1 0 obj 2 endobj startxref 9 %%EOF 2 0 obj <<", true),
            ("", true),
        ] {
            assert_eq!(is_cut_off(format!("%PDF-1.7 {ending}").as_bytes()), cut_off, "{ending}");
        }
    }

    #[test]
    fn a_panic_or_an_endless_page_costs_only_its_own_work() {
        let minute = Duration::from_secs(60);
        assert!(matches!(guarded::<()>(minute, || panic!("on purpose")), Err((ProblemKind::Crash, _))));
        let (_held, never) = mpsc::channel::<()>();
        assert!(matches!(guarded(Duration::ZERO, move || never.recv()), Err((ProblemKind::Timeout, _))));
        assert_eq!(guarded(minute, || 7), Ok(7));
    }
}
