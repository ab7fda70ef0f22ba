//! PDF as a source, and against every other kind.

use std::io::Write;

use super::samples::{ICON, deck, pdf, pdf_with, slide, stream};
use super::{assert_problem, picture, problems, tool, verdicts};
use crate::support::Scratch;

fn with_deck() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("deck.pdf", deck(&[1, 2, 3]));
    scratch
}

#[test]
fn the_same_pdf_through_poppler_or_mupdf_passes() {
    let scratch = with_deck();
    // Each program has its own stand-in for a font that the file lacks.
    tool(&scratch, "pdftocairo -pdf deck.pdf embedded.pdf; mv embedded.pdf deck.pdf");
    for (folder, command) in [
        ("splash", "pdftoppm -r 96 -png deck.pdf splash/page"),
        ("cairo", "pdftocairo -r 150 -png deck.pdf cairo/page"),
        ("mupdf", "mutool draw -r 110 -o mupdf/%d.png deck.pdf"),
        ("svg", "for n in 1 2 3; do pdftocairo -svg -f $n -l $n deck.pdf svg/$n.svg; done"),
    ] {
        tool(&scratch, &format!("mkdir {folder}; {command}"));
        for pair in [format!("deck.pdf {folder}"), format!("{folder} deck.pdf")] {
            let result = scratch.run(&format!("compare {pair} --json")).json();
            assert_eq!(verdicts(&result), ["1 pass", "2 pass", "3 pass"], "{pair}");
            assert_eq!(problems(&result), "", "{pair}");
        }
    }
}

#[test]
fn one_changed_digit_fails_its_page_alone() {
    let scratch = with_deck();
    scratch.write("typo.pdf", pdf(&[slide(1), slide(2).replace("1,352", "1,852"), slide(3)]));
    tool(&scratch, "mkdir poppler; pdftocairo -r 96 -png typo.pdf poppler/page");
    for candidate in ["typo.pdf", "poppler"] {
        let result = scratch.run(&format!("compare deck.pdf {candidate} --json")).exits(1).json();
        assert_eq!(verdicts(&result), ["1 pass", "2 fail", "3 pass"], "{candidate}");
    }
}

#[test]
fn a_black_slide_and_a_lost_icon_are_named() {
    let scratch = with_deck();
    scratch.write("lossy.pdf", pdf(&[slide(1), "0 0 360 240 re f".into(), slide(3).replace(ICON, "")]));
    let result = scratch.run("compare deck.pdf lossy.pdf --json").exits(1).json();
    assert_eq!(verdicts(&result), ["1 pass", "2 fail", "3 fail"]);
    let [black, icon] = [1, 2].map(|view| &result["views"][view]["findings"][0]);
    assert!(black["message"].as_str().unwrap().contains("black"), "{black}");
    assert_eq!(icon["kind"], "missing", "{icon}");
    assert!(
        icon["box"]["x"].as_i64().unwrap().abs_diff(432) <= 4 && icon["box"]["width"].as_i64() < Some(34),
        "{icon}"
    );
}

#[test]
fn a_lost_or_inserted_page_is_one_finding() {
    let scratch = Scratch::new();
    scratch.write("whole.pdf", deck(&[1, 2, 3, 4])).write("short.pdf", deck(&[1, 3, 4]));
    for (pair, kind) in [("whole.pdf short.pdf", "missing"), ("short.pdf whole.pdf", "extra")] {
        let result = scratch.run(&format!("compare {pair} --json")).exits(1).json();
        let views = result["views"].as_array().unwrap();
        let findings: Vec<_> = views.iter().flat_map(|view| view["findings"].as_array().unwrap()).collect();
        assert_eq!(findings.iter().map(|finding| &finding["kind"]).collect::<Vec<_>>(), [kind], "{pair}");
        assert_eq!(views.iter().filter(|view| view["verdict"] == "pass").count(), 3, "{pair}");
    }
}

#[test]
fn a_deck_is_compared_with_html_slides_in_a_folder_or_on_one_page() {
    let scratch = with_deck();
    tool(&scratch, "mkdir site; for n in 1 2 3; do pdftocairo -svg -f $n -l $n deck.pdf site/$n.svg; done");
    let section = |number| format!("<section><img src={number}.svg style='display:block;width:100%'></section>");
    let page = |body: String| format!("<!doctype html><body style='margin:0'>{body}");
    for number in 1..=3 {
        scratch.write(&format!("site/slide{number}.html"), page(section(number)));
    }
    let all = ["1 pass", "2 pass", "3 pass"];
    assert_eq!(verdicts(&scratch.run("compare deck.pdf site --json").json()), all);
    scratch.write("site/index.html", page([1, 2, 3].map(section).concat()));
    assert_eq!(verdicts(&scratch.run("compare deck.pdf site/index.html --slides section --json").json()), all);
}

#[test]
fn chosen_pages_are_compared_with_one_picture_or_drawing() {
    let scratch = with_deck();
    tool(&scratch, "pdftocairo -svg -f 2 -l 2 deck.pdf two.svg; pdftocairo -png -f 2 -singlefile deck.pdf two");
    for candidate in ["two.svg", "two.png", "deck.pdf"] {
        let result = scratch.run(&format!("compare deck.pdf {candidate} --pages 2 --json")).json();
        assert_eq!(verdicts(&result), ["2 pass"], "{candidate}");
    }
    scratch.run("compare deck.pdf deck.pdf --pages 7").exits(2);
}

#[test]
fn another_aspect_ratio_is_reported() {
    let scratch = Scratch::new();
    scratch.write("wide.pdf", deck(&[1])).write("tall.pdf", pdf_with(&[("/MediaBox[0 -30 360 240]", &slide(1))], &[]));
    scratch.run("compare wide.pdf tall.pdf").exits(1).says("aspect ratio");
}

#[test]
fn a_page_is_turned_cropped_and_on_white_paper() {
    let scratch = Scratch::new();
    let corner = "1 0 0 rg 0 0 36 36 re f";
    let entries = ["", "/Rotate 90", "/CropBox[18 18 198 138]", "/UserUnit 2"];
    scratch.write("a.pdf", pdf_with(&entries.map(|entries| (entries, corner)), &[]));
    scratch.run("render a.pdf --out pages").exits(0);
    for (page, size, red, white) in [
        (1, (480, 320), (46, 274), (50, 274)),
        (2, (320, 480), (46, 46), (46, 50)),
        (3, (240, 160), (22, 138), (26, 138)),
        (4, (960, 640), (94, 546), (98, 546)),
    ] {
        let drawn = picture(&scratch, &format!("pages/page-{page}.png"));
        assert_eq!(drawn.dimensions(), size, "page {page}");
        assert_eq!([drawn[red].0, drawn[white].0], [[255, 0, 0, 255], [255; 4]], "page {page}");
    }
}

#[test]
fn a_password_opens_the_side_that_needs_it() {
    let scratch = with_deck();
    tool(&scratch, "mutool clean -z -E aes-256 -U quince -O owner deck.pdf locked.pdf");
    tool(&scratch, "mutool clean -E rc4-128 -O owner deck.pdf unprintable.pdf");
    scratch.run("compare locked.pdf deck.pdf").exits(2).says("locked.pdf: the PDF is encrypted");
    scratch.run("compare locked.pdf deck.pdf --password pear").exits(2).says("does not open").omits("pear");
    scratch.run("compare locked.pdf unprintable.pdf --password quince --json").exits(0).omits("quince");
}

#[test]
fn damaged_and_enormous_files_are_refused_by_name() {
    let scratch = with_deck();
    let whole = deck(&[1, 2, 3]);
    for (bytes, cause) in [
        (whole[..whole.len() / 2].to_vec(), "cut off"),
        (b"%PDF-1.7\nnothing\n%%EOF".to_vec(), "damaged"),
        (String::from_utf8(whole).unwrap().replace("5 0 R 7", "0 0 R 7").into(), "2 of its 3 pages"),
        (pdf(&[""; 0]), "no pages"),
        (pdf(&[""; 10_001]), "past the limit"),
        (pdf_with(&[("/MediaBox[0 0 90000 90000]", ICON)], &[]), "past the limit"),
    ] {
        scratch.write("bad.pdf", bytes).run("compare bad.pdf bad.pdf").exits(2).says("bad.pdf").says(cause);
    }
}

#[test]
fn what_cannot_be_drawn_is_a_problem() {
    let scratch = Scratch::new();
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(slide(1).as_bytes()).unwrap();
    let half = packer.finish().unwrap()[..70].to_vec();
    let image =
        |entries: &str| stream(&format!("/Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 8{entries}"), b"no");
    let (uses_image, draws) = ("/Resources<</XObject<</X 3 0 R>>>>", "99 0 0 99 9 9 cm /X Do");
    let (uses_font, writes) = ("/Resources<</Font<</G 3 0 R>>>>", "BT /G 20 Tf 9 9 Td (Pear) Tj ET");
    let font = |entries: &str| format!("<</Type/Font/BaseFont/Brandface{entries}>>").into_bytes();
    let glyphs = "/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2>>]";
    for (entries, content, object, problem) in [
        ("", draws, image(""), "spoils image: a.pdf page 1: the picture /X is used but is not in the file"),
        (
            uses_image,
            draws,
            image("/Width 9/Height 9/Filter/DCTDecode"),
            "spoils image: a.pdf page 1: a picture is damaged",
        ),
        (uses_image, draws, image("/Width 90000/Height 90000"), "spoils image: a.pdf page 1: a picture of 90000x90000"),
        (
            "/Contents 3 0 R",
            "",
            stream("/Filter/FlateDecode", &half),
            "spoils renderer: a.pdf page 1: its content is damaged",
        ),
        ("/Contents 99 0 R", "", image(""), "spoils renderer: a.pdf page 1: its content is damaged"),
        ("", writes, image(""), "spoils font: a.pdf: the font /G is used but is not in the file"),
        (
            uses_font,
            writes,
            font("/Subtype/Type1/FontDescriptor<</FontFile 1 0 R>>"),
            "spoils font: a.pdf: the font Brandface is damaged",
        ),
        (
            uses_font,
            writes,
            font(glyphs),
            "spoils font: a.pdf: the font Brandface is neither in the file nor installed",
        ),
        (uses_font, writes, font("/Subtype/TrueType"), "warning font: a.pdf: the font Brandface is neither"),
        ("/Group<</S/Transparency/K true>>", "", image(""), "spoils renderer: a.pdf page 1: a knockout group"),
        (
            "/Annots[<</Subtype/Highlight/Rect[0 0 9 9]>>]",
            "",
            image(""),
            "spoils renderer: a.pdf page 1: an annotation",
        ),
        (
            "/Annots[<</Subtype/Widget/FT/Tx/V(Pears)/Rect[0 0 90 20]>>]",
            "",
            image(""),
            "spoils renderer: a.pdf page 1: an annotation",
        ),
    ] {
        scratch
            .write("a.pdf", pdf_with(&[(entries, &format!("{ICON}{content}"))], &[object]))
            .write("b.pdf", pdf(&[ICON]));
        let ran = scratch.run("compare a.pdf b.pdf --json");
        assert_problem(&ran.json(), &format!("reference {problem}"));
        assert_eq!(ran.code == Some(2), problem.starts_with("spoils"), "{problem}");
    }
}

#[test]
fn a_corrupt_or_truncated_embedded_font_spoils_its_side() {
    let scratch = Scratch::new();
    let font = std::fs::read(tool(&scratch, "fc-match -f '%{file}' 'DejaVu Serif'").stdout).unwrap();
    let with_font = |program: Vec<u8>| {
        let descriptor = "<</FontName/Pear/Flags 32/FontFile2 3 0 R>>";
        let fonts = format!(
            "/Resources<</Font<</F<</Type/Font/Subtype/TrueType/BaseFont/Pear/FontDescriptor{descriptor}>>>>>>"
        );
        pdf_with(&[(&fonts, &slide(1))], &[program])
    };
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(&font).unwrap();
    let mut packed = packer.finish().unwrap();
    scratch.write("whole.pdf", with_font(stream("/Filter/FlateDecode", &packed)));
    assert_eq!(problems(&scratch.run("compare whole.pdf whole.pdf --json").exits(0).json()), "");

    let middle = packed.len() / 2;
    packed[middle..][..500].fill(0);
    for program in [stream("/Filter/FlateDecode", &packed), stream("", &font[..font.len() / 4])] {
        scratch.write("bad.pdf", with_font(program));
        for (pair, side, code) in [("bad.pdf whole.pdf", "reference", 2), ("whole.pdf bad.pdf", "candidate", 1)] {
            let result = scratch.run(&format!("compare {pair} --json")).exits(code).json();
            assert_problem(&result, &format!("{side} spoils font: bad.pdf: the font Pear is damaged"));
        }
    }
}

#[test]
fn a_font_that_is_not_in_the_file_is_taken_from_a_fonts_folder() {
    let scratch = Scratch::new();
    let named = |name: &str| {
        let resources = format!("/Resources<</Font<</F<</Type/Font/Subtype/TrueType/BaseFont/{name}>>>>>>");
        pdf_with(&[(&resources, &slide(1))], &[])
    };
    scratch.write("brand.pdf", named("OrchrdSerif")).write("twin.pdf", named("DejaVuSerif"));
    super::brand_font(&scratch);
    assert_problem(&scratch.run("compare brand.pdf twin.pdf --json").exits(1).json(), "warning font: brand.pdf");
    assert_eq!(problems(&scratch.run("compare brand.pdf twin.pdf --fonts fonts --json").exits(0).json()), "");
}

#[test]
fn tables_and_small_serif_text_pass_through_other_rasterisers() {
    let scratch = Scratch::new();
    scratch.copy("examples/importers/sources", ".");
    tool(&scratch, "soffice -env:UserInstallation=file://$PWD/profile --headless --convert-to pdf *.fodt");
    for (name, dots) in [("notice", 96), ("prices", 96), ("prices", 110), ("prices", 150)] {
        for draw in ["pdftoppm -r $2 -png $1 drawn/page", "mutool draw -r $2 -o drawn/%d.png $1"] {
            tool(&scratch, &format!("set {name}.pdf {dots}; rm -rf drawn; mkdir drawn; {draw}"));
            scratch.run(&format!("compare {name}.pdf drawn")).exits(0);
        }
    }
}
