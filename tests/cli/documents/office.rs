//! PPTX, ODP and DOCX through the real LibreOffice, and the exports beside them.

use std::fs::{self, File};
use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::brand_font;
use super::samples::deck;
use super::{assert_problem, problems, tool, verdicts};
use crate::support::{Ran, Scratch};

/// The example's deck of four slides, the third hidden.
static PPTX: LazyLock<Vec<u8>> = LazyLock::new(|| saved_as("harvest.fodp", "pptx", |text| text));

/// One of the example's sources, changed by `edit`, as LibreOffice saves it.
fn saved_as(source: &str, format: &str, edit: impl Fn(String) -> String) -> Vec<u8> {
    let scratch = Scratch::new();
    scratch.copy(&format!("examples/importers/sources/{source}"), source).write(source, edit(scratch.read(source)));
    tool(
        &scratch,
        &format!("soffice -env:UserInstallation=file://$PWD/profile --headless --convert-to {format} {source}"),
    );
    fs::read(scratch.path(source).with_extension(format)).unwrap()
}

/// The PPTX with some text replaced in each of its parts.
fn edited(replacements: &[(&str, &str)]) -> Vec<u8> {
    let (mut old, mut new) = (ZipArchive::new(Cursor::new(&*PPTX)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..old.len() {
        let (name, mut text) = (old.name_for_index(index).unwrap().unwrap().into_owned(), String::new());
        old.by_index(index).unwrap().read_to_string(&mut text).unwrap();
        new.start_file(name, SimpleFileOptions::default()).unwrap();
        new.write_all(replacements.iter().fold(text, |text, (from, to)| text.replace(from, to)).as_bytes()).unwrap();
    }
    new.finish().unwrap().into_inner()
}

/// Runs the binary where there is no LibreOffice.
fn without_libreoffice(scratch: &Scratch, line: &str) -> Ran {
    Ran::of(scratch.command(&line.split(' ').collect::<Vec<_>>()).env("FIDELIS_SOFFICE", "no-such-soffice"))
}

#[test]
fn a_deck_is_drawn_by_libreoffice_and_a_hidden_slide_may_be_left_out() {
    let scratch = Scratch::new();
    scratch.write("my deck.pptx", &*PPTX).write("typo.pptx", edited(&[("Hill, 310", "Hill, 810")]));
    let result = scratch.run("compare 'my deck.pptx' typo.pptx --json").exits(1).json();
    assert_eq!(verdicts(&result), ["1 pass", "2 fail", "3 pass", "4 pass"]);
    assert_problem(
        &result,
        "reference warning renderer: my deck.pptx is drawn by LibreOffice, which is not PowerPoint",
    );
    assert_problem(&result, "has hidden slides (3)");
    assert!(!problems(&result).contains("font"), "{}", problems(&result));

    tool(
        &scratch,
        "cp my*.pptx shown.pptx; soffice -env:UserInstallation=file://$PWD/profile --convert-to pdf shown.pptx",
    );
    let result = scratch.run("compare 'my deck.pptx' shown.pdf --json").exits(0).json();
    assert_eq!(verdicts(&result), ["1 pass", "2 pass", "4 pass"]);
}

#[test]
fn odp_and_docx_are_drawn_and_the_fonts_that_they_lack_are_named() {
    let scratch = Scratch::new();
    for (source, format, pages) in [("harvest.fodp", "odp", 4), ("prices.fodt", "docx", 2)] {
        scratch.write("document", saved_as(source, format, |text| text.replace("Liberation Sans", "Brandface")));
        let result = scratch.run(&format!("render document --out {format} --json")).exits(0).json();
        assert_eq!(result["files"].as_array().unwrap().len(), pages, "{format}");
        assert_problem(&result, "warning font: Brandface is not installed");
        assert_eq!(problems(&result).matches("warning font").count(), 1, "{}", problems(&result));
        assert_eq!(problems(&result).contains("hidden slides (3)"), format == "odp");
    }
}

#[test]
fn a_fonts_folder_reaches_libreoffice() {
    let scratch = Scratch::new();
    // The brand's font has one weight.
    const NOT_BOLD: (&str, &str) = (" b=\"1\"", " b=\"0\"");
    brand_font(&scratch);
    scratch.write("brand.pptx", edited(&[("Arial", "Orchrd Serif"), NOT_BOLD]));
    assert_problem(&scratch.run("render brand.pptx --out lacking --json").json(), "Orchrd Serif is not installed");
    scratch.write("twin.pptx", edited(&[("Arial", "DejaVu Serif"), NOT_BOLD]));
    scratch.run("compare brand.pptx twin.pptx --fonts fonts").exits(0).omits("not installed");
}

#[test]
fn a_conversion_is_cached_by_content() {
    let scratch = Scratch::new();
    scratch.write("counting", "#!/bin/sh\necho run >> runs\nexec soffice \"$@\"\n");
    tool(&scratch, "chmod +x counting");
    for (content, runs) in [(PPTX.clone(), 1), (PPTX.clone(), 1), (edited(&[("Orchard", "Garden")]), 2)] {
        let mut command = scratch.write("deck.pptx", content).command(&["render", "deck.pptx", "--out", "pages"]);
        Ran::of(command.env("FIDELIS_SOFFICE", scratch.path("counting"))).exits(0);
        assert_eq!(scratch.read("runs").lines().count(), runs);
    }
}

#[test]
fn an_export_beside_the_file_is_preferred() {
    let scratch = Scratch::new();
    scratch.write("deck.pptx", &*PPTX).write("deck.pdf", deck(&[1, 2, 3])).write("imported.pdf", deck(&[1, 2, 3]));
    without_libreoffice(&scratch, "compare deck.pptx imported.pdf").exits(0).says("shown by its export deck.pdf");
    tool(&scratch, "mkdir deck; mutool draw -r 96 -o deck/Slide%d.png deck.pdf; rm deck.pdf");
    without_libreoffice(&scratch, "compare deck.pptx imported.pdf").exits(0).says("shown by its export deck\n");
}

#[test]
fn an_export_is_not_used_when_it_is_the_other_side_or_out_of_date() {
    let scratch = Scratch::new();
    scratch.write("deck.pptx", &*PPTX).write("deck.pdf", deck(&[1, 2, 3])).write("imported.pdf", deck(&[1, 2, 3]));
    scratch.run("compare deck.pptx ./deck.pdf").exits(1).says("drawn by LibreOffice");
    scratch.run("compare imported.pdf deck.pptx").exits(1).says("drawn by LibreOffice");
    File::open(scratch.path("deck.pdf")).unwrap().set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    scratch.run("compare deck.pptx imported.pdf").exits(1).says("not shown by deck.pdf, which is older");
    scratch.write("deck.pdf", deck(&[1, 2])).run("compare deck.pptx imported.pdf").exits(1).says("has 2 of 4 slides");
}

#[test]
fn a_suite_caches_a_case_that_an_export_shows_until_another_export_is_preferred() {
    let scratch = Scratch::new();
    scratch.write("deck.pptx", &*PPTX).write("deck.pdf", deck(&[1, 2, 3])).write("imported.pdf", deck(&[1, 2, 3]));
    scratch.write("deck.pptx.pdf", deck(&[3, 2, 1])).write("convert.sh", "echo >> runs; cp imported.pdf \"$2\"");
    let case = "reference = 'deck.pptx'\nconverter = ['sh', 'convert.sh', '{input}', '{output}.pdf']";
    scratch.write("fidelis.toml", format!("[[case]]\n{case}\nconverter_files = ['convert.sh']")).run("lock").exits(0);
    for _ in 0..2 {
        without_libreoffice(&scratch, "check").exits(1).says("shown by its export deck.pptx.pdf");
    }
    assert_eq!(scratch.read("runs").lines().count(), 1);
    let an_hour_ago = SystemTime::now() - Duration::from_secs(3600);
    File::open(scratch.path("deck.pptx.pdf")).unwrap().set_modified(an_hour_ago).unwrap();
    without_libreoffice(&scratch, "check").exits(0).says("shown by its export deck.pdf");
}

#[test]
fn a_damaged_file_or_a_failing_libreoffice_is_named() {
    let scratch = Scratch::new();
    let encrypted = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes);
    for (bytes, cause) in [
        (PPTX[..PPTX.len() / 2].to_vec(), "damaged or cut off"),
        (edited(&[("</p:sld>", "")]), "ppt/slides/slide1.xml"),
        (edited(&[("<p:cSld>", &"<a>".repeat(100_000))]), "nested"),
        ([0xd0, 0xcf, 0x11, 0xe0].into_iter().chain(encrypted).collect(), "encrypted"),
        (PPTX.clone(), "export a PDF beside the file"),
    ] {
        without_libreoffice(scratch.write("bad.pptx", bytes), "render bad.pptx --out pages")
            .exits(2)
            .says("bad.pptx")
            .says(cause);
    }
    let mut silent = scratch.command(&["render", "bad.pptx", "--out", "pages"]);
    Ran::of(silent.env("FIDELIS_SOFFICE", "true")).exits(2).says("exited with code 0 and wrote no PDF");
}
