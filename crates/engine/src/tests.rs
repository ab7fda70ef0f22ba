//! What other modules learn of a page from a real browser: its layout, its rules, its audit and its frozen copy.

use std::path::Path;

use fidelis_browser::{GraphicKind, Usage};
use fidelis_core::layout::Layout;
use fidelis_core::result::Side;
use fidelis_source::{Drawn, RenderOptions, Renderer, Request, Shot, Source};
use fidelis_system::files;
use tempfile::TempDir;

use crate::RenderContext;

fn site(files: &[(&str, &str)]) -> (TempDir, Source) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        files::write(&folder.path().join(name), text).unwrap();
    }
    let source = folder.path().join("index.html").into();
    (folder, source)
}

fn square(colour: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'><rect width='40' height='40' fill='{colour}'/></svg>"
    )
}

fn draw(renderer: &mut dyn Renderer, width: u32, scale: f32) -> Shot {
    match renderer.draw(&Request { part: 0, width, height: 300, scale, in_browser: false, with_boxes: false }).unwrap()
    {
        Drawn::Shot(shot) => shot,
        Drawn::Lost(problem) => panic!("{}", problem.message),
    }
}

/// Draws a source once, and looks at the result.
fn with_view(source: &Source, options: &RenderOptions, scale: f32, look: impl FnOnce(&mut dyn Renderer, Shot, Layout)) {
    let opened = RenderContext::default().open(source, Side::Candidate, options).unwrap();
    let mut renderer = opened.renderer().unwrap();
    let shot = draw(&mut *renderer, 400, scale);
    let layout = renderer.layout().unwrap();
    look(&mut *renderer, shot, layout);
}

#[test]
fn a_layout_is_in_css_pixels_from_the_corner_of_the_picture() {
    let page = "<!doctype html><body style='margin:30px;font:10px/20px monospace'><main style='padding:5px;width:40px'>\
        <p class=a style=margin:0>😀 seven</p></main><style>p::before{content:'x'}</style>";
    let (_folder, source) = site(&[("index.html", page)]);
    with_view(
        &source,
        &RenderOptions { element: Some("main".into()), ..RenderOptions::default() },
        2.0,
        |_, shot, layout| {
            assert_eq!((shot.picture.width(), shot.picture.height()), (100, 100));
            let selectors: Vec<&str> = layout.elements.iter().map(|element| element.selector.as_str()).collect();
            assert_eq!(selectors, ["html", "body", "main", "p.a", "p.a::before"]);
            let paragraph = &layout.elements[3];
            assert_eq!(
                (paragraph.bounds.rect().to_string().as_str(), paragraph.style("font-size")),
                ("5,5,40,40", "10px")
            );
            assert_eq!(paragraph.lines.iter().map(|line| line.text.trim()).collect::<Vec<_>>(), ["😀", "seven"]);
        },
    );
}

#[test]
fn a_declaration_is_the_winner_of_the_cascade_with_its_file_and_line() {
    let page = "<!doctype html>\n<link rel=stylesheet href=a.css>\n<style>\nbody { font: 20px serif }\n\
        @media (min-width: 300px) {\n  p { padding-left: 3px }\n}\n@layer low { p { top: 1px !important } }\n</style>\n\
        <p id=n\n  style='color: red; width: 9px'>Text</p>";
    let sheet = "#n { margin: 1px 2px; color: blue !important; top: 2px !important }\n\
        p { margin-top: 9px; padding: 7px; height: nonsense;\n  margin-inline-end: 4px !important; border: var(--b, 1px) solid }";
    let (_folder, source) = site(&[("index.html", page), ("a.css", sheet)]);
    with_view(&source, &RenderOptions::default(), 1.0, |renderer, _, layout| {
        for (property, wanted) in [
            ("margin-top", "a.css:1 #n { margin: 1px 2px }"),
            ("margin-right", "a.css:3 p { margin-inline-end: 4px !important }"),
            ("border-top-width", "a.css:3 p { border: var(--b, 1px) solid }"),
            ("color", "a.css:1 #n { color: blue !important }"),
            ("font-size", "index.html:4 body { font: 20px serif }"),
            ("padding-left", "index.html:6 (min-width: 300px)p { padding-left: 3px }"),
            ("top", "index.html:8 p { top: 1px !important }"),
            ("width", "index.html:11 style attribute { width: 9px }"),
            ("height", ""),
            ("display", ""),
        ] {
            let found = renderer.declaration(layout.elements.last().unwrap(), property).map(|found| {
                let file = Path::new(&found.file).file_name().unwrap().display();
                format!(
                    "{file}:{} {}{} {{ {} }}",
                    found.line,
                    found.media.unwrap_or_default(),
                    found.selector,
                    found.text
                )
            });
            assert_eq!(found.unwrap_or_default(), wanted, "{property}");
        }
    });
}

#[test]
fn a_page_audit_lists_all_css_and_only_the_text_that_shows() {
    let page = "<!doctype html>\n<link rel=stylesheet href=a.css media='(min-width:1px)'>\n<style>\ni{opacity:0}</style><style id=s></style>\n\
        <p style='margin:0'>Seen</p><i>Clear</i><b style=color:transparent>Inkless</b><div style=height:0;overflow:hidden>Clipped</div>\
        <div style=position:relative>Under<img src=red.svg style=position:absolute;left:0;top:0;width:200px></div>\
        <script>matchMedia('(width>9px)');s.sheet.insertRule('u{top:0}');\
        const a=new CSSStyleSheet;a.replaceSync('s{top:0}');document.adoptedStyleSheets=[a]</script>";
    let red = square("red");
    let (_folder, source) =
        site(&[("index.html", page), ("a.css", "@import 'b.css' screen;"), ("b.css", "q{top:0}"), ("red.svg", &red)]);
    let options = RenderOptions { css: "em{top:0}".into(), ..RenderOptions::default() };
    let found = RenderContext::default().audit(&source, &options, &[400]).unwrap().remove(0);
    let sheet = |text: &str| {
        found
            .stylesheets
            .iter()
            .find(|sheet| sheet.text.replace(' ', "").contains(text))
            .map(|sheet| (sheet.first_line, sheet.media.as_str()))
    };
    assert_eq!(
        [sheet("@import"), sheet("q{"), sheet("i{"), sheet("em{")],
        [Some((1, "(min-width:1px)")), Some((1, "screen")), Some((3, "")), None]
    );
    assert!(sheet("u{").is_some() && sheet("s{").is_some(), "{:?}", found.stylesheets);
    assert_eq!(found.script_queries, ["(width>9px)"]);
    assert_eq!((found.style_attributes[0].selector.as_str(), found.style_attributes[0].line), ("p", 5));
    assert_eq!(found.runs.iter().map(|run| run.text.as_str()).collect::<Vec<_>>(), ["Seen"]);
    assert_eq!(found.graphics.iter().map(|graphic| graphic.kind).collect::<Vec<_>>(), [GraphicKind::Img]);
    let picture = found.resources.iter().find(|resource| resource.usage == Usage::Image).unwrap();
    assert_eq!((found.resources[0].usage, &picture.digest), (Usage::Document, &Some(files::digest(&red))));
}

#[test]
fn a_frozen_page_gives_the_same_pixels_at_widths_that_were_not_recorded() {
    let page = "<!doctype html><link rel=stylesheet href=css/a.css><p>Text</p>\
        <picture><source media='(min-width:600px)' srcset='blue.svg, green.svg 2x'><img src=red.svg></picture>";
    let sheet = "@font-face{font-family:F;src:url(../face.ttf);font-weight:700}@font-face{font-family:F;src:url(../other.ttf)}\
        p{font-family:F}@media(min-width:600px){p{background:url(gold.svg);font-weight:700}}";
    let [red, blue, green, gold] = ["red", "blue", "green", "gold"].map(square);
    let pictures = [("red.svg", &*red), ("blue.svg", &blue), ("green.svg", &green), ("css/gold.svg", &gold)];
    let (folder, source) = site(&[&[("index.html", page), ("css/a.css", sheet)], &pictures[..]].concat());
    let fonts = fidelis_source::fonts::Fonts::load(&[]).unwrap();
    for (file, name) in [("face.ttf", "DejaVuSansMono"), ("other.ttf", "DejaVuSerif")] {
        let face = fonts.database().faces().find(|face| face.post_script_name == name).unwrap();
        fonts.database().with_face_data(face.id, |data, _| files::write(&folder.path().join(file), data).unwrap());
    }
    let (render_context, options, into) =
        (RenderContext::default(), RenderOptions::default(), tempfile::tempdir().unwrap());
    let views = |source: &Source| {
        let opened = render_context.open(source, Side::Reference, &options).unwrap();
        let mut renderer = opened.renderer().unwrap();
        [400, 700]
            .map(|width| draw(&mut *renderer, width, 1.0))
            .map(|shot| (shot.picture, shot.problems, shot.inputs.is_complete))
    };
    let live = views(&source);
    let frozen = render_context.freeze(&source, &options, &[400], into.path()).unwrap();
    drop(folder);
    assert_eq!(views(&into.path().into()), live);
    assert_eq!(
        frozen.images.iter().map(|image| image.name.as_str()).collect::<Vec<_>>(),
        ["blue.svg", "gold.svg", "green.svg", "red.svg"]
    );
    assert_eq!(
        frozen.fonts.iter().map(|font| (font.asset.name.as_str(), font.weight.as_str())).collect::<Vec<_>>(),
        [("face.ttf", "700"), ("other.ttf", "")]
    );
    assert_eq!((frozen.text.trim(), frozen.problems), ("Text", Vec::new()));
}

#[test]
fn a_page_frozen_in_format_version_1_is_drawn() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats/browser/frozen").into();
    with_view(&source, &RenderOptions::default(), 1.0, |_, shot, layout| {
        assert_eq!((shot.problems, layout.elements.last().unwrap().style("color")), (Vec::new(), "rgb(0, 128, 0)"));
    });
}
