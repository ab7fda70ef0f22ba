//! What the author of a converter is told, and what a converter cannot get away with.

use serde_json::{Value, json};

use super::samples::pdf;
use super::tool;
use crate::support::{Scratch, table};

const SLIDE: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='480' height='270' font-family='Liberation Sans'>
    <filter id='soft'><feDropShadow dx='0' dy='3' stdDeviation='3' flood-opacity='.4'/></filter>
    <rect id='ground' width='480' height='270' fill='#dfe8f2'/>
    <rect id='card' x='30' y='40' width='190' height='100' rx='14' fill='#fff' filter='url(#soft)'/>
    <path id='step' d='M260 40h150l40 50l-40 50h-150l40-50z' fill='#14506e'/>
    <text x='125' y='96' text-anchor='middle' font-size='18'>Autumn harvest</text>
    <text x='30' y='210' font-size='20' fill='#fff'>Four fields gave nine hundred crates</text></svg>";

fn is_named(from: &str, to: &str, group: &str, message: &str) {
    let scratch = Scratch::new();
    scratch.write("a.svg", SLIDE).write("b.svg", SLIDE).edit("b.svg", from, to);
    let result = scratch.run("compare a.svg b.svg --json").exits(1).json();
    let cause = &result["causes"][0];
    assert_eq!(cause["finding"]["group"], group, "{cause}");
    assert!(cause["message"].as_str().unwrap().contains(message), "{cause}");
}

table! { is_named;
    a_lost_background_is_not_lost_text: "#dfe8f2", "#fff", "backgrounds are lost", "it is #dfe8f2";
    a_chevron_as_a_rectangle: "h150l40 50l-40 50h-150l40-50z", "h190v100h-190z", "shapes have another outline", "#step of 190x100 at 260,40 is drawn as a rectangle";
    a_lost_shadow: " filter='url(#soft)'", "", "shadows are lost", "#card";
    square_corners: " rx='14'", "", "round corners are square", "#card";
    lost_centring: "x='125' y='96' text-anchor='middle'", "x='38' y='96'", "text that is centred is aligned left", "Autumn harvest";
}

/// A suite in which `script` converts two documents with the input as `$1` and a folder as `$2`.
fn suite(settings: &str, script: &str) -> Scratch {
    let scratch = Scratch::new();
    for name in ["pears", "plums"] {
        scratch.write(&format!("corpus/{name}.svg"), SLIDE.replace("Autumn", name));
    }
    let case =
        "[[case]]\nname = 'slides'\nreference = 'corpus/*'\nconverter = ['sh', 'work/convert', '{input}', '{output}/']";
    scratch
        .write("fidelis.toml", format!("{settings}\n{case}\nconverter_files = ['work/convert']"))
        .write("work/convert", script);
    scratch.run("lock").exits(0);
    scratch
}

#[test]
fn the_next_step_names_the_top_group_and_the_converter() {
    let ran = suite("", "sed \"s/ rx='14'//\" $1 >$2/1.svg").run("check").exits(1);
    ran.says("Next: in the converter (work/convert), fix that round corners are square; `fidelis check slides/p");
}

#[test]
fn a_converter_may_neither_paste_nor_trace_whatever_it_writes() {
    let render = "fidelis render $1 --out $2/shots >/dev/null; cd $2; cp shots/*.png shots/a;";
    let drawing = "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"480\" height=\"270\"><image href=\"shots/a\"/>";
    for (output, complaint) in [
        (
            "echo '<body style=margin:0><img src=shots/a style=display:block>' >1.html".to_owned(),
            "img is a pasted picture",
        ),
        (format!("echo '{drawing}</svg>' >1.svg"), "the picture of 480x270 is a pasted picture"),
        ("sed 's|</svg>|<image href=\"shots/a\"/></svg>|' $1 >1.svg".to_string(), "is a pasted picture"),
    ] {
        suite("", &format!("{render} {output}")).run("check").exits(1).says(complaint).says("(pasted_pictures)");
    }
    let scratch = Scratch::new();
    scratch.write("notes.pdf", pdf(&["BT /F 14 Tf 24 200 Td (Quinces ripen late in the season) Tj ET"]));
    tool(&scratch, "pdftocairo -svg notes.pdf notes.svg");
    scratch.run("compare notes.pdf notes.svg").says("traces the letters of the reference's text");
}

#[test]
fn runs_with_other_settings_are_not_set_against_each_other() {
    let scratch = suite("", "cp $1 $2");
    scratch.write("before.json", scratch.run("check --json").exits(0).stdout);
    scratch.write("fidelis.toml", format!("shift = 2{}", scratch.read("fidelis.toml"))).run("lock").exits(0);
    scratch.run("versus before.json 'slides/*'").exits(2).says("with shift = 1 in before.json and 2 in slides/*");
}

#[test]
fn the_allowance_for_another_machine_is_said() {
    let scratch = suite("", "cp $1 $2");
    scratch.run("baseline").exits(0);
    scratch.run("check --baseline").exits(0).omits("may be exceeded");
    scratch.edit("baselines/ceilings.toml", "environment = \"", "environment = \"0");
    scratch.run("check --baseline").exits(0).says("each may be exceeded by 10%");
}

fn better(scratch: &Scratch, rounds: &[&str]) -> Value {
    for (round, script) in (1..).zip(rounds) {
        scratch.write(&format!("round-{round}"), script);
    }
    let builder = "--agent-command 'cp ../round-$FIDELIS_ROUND convert'";
    scratch.run(&format!("loop --workspace work --goal better --max-rounds {} {builder} --json", rounds.len())).json()
}

#[test]
fn a_loop_that_aims_at_better_keeps_its_best_round_in_which_no_file_is_worse() {
    let [start, closer] =
        ["s/ rx='14'//; s/#14506e/red/", "s/ rx='14'//"].map(|edit| format!("sed \"{edit}\" $1 >$2/1.svg"));
    let one_sided = "sed \"/plums/s/font-size='18'/font-size='48'/; /plums/{n;d}\" $1 | sed '$s|$|</svg>|; s|</svg></svg>|</svg>|' >$2/1.svg";
    let pictures = "fidelis render $1 --out $2";
    let scratch = suite("", &start);
    let ledger = better(&scratch, &[&closer, one_sided, pictures]);
    assert_eq!(
        [&ledger["outcome"], &ledger["verdict"], &ledger["best"]],
        [&json!("improved"), &json!("pass"), &json!(1)],
        "{ledger}"
    );
    assert_eq!([&ledger["rounds"][1]["cases_worse"], &ledger["rounds"][2]["copied"]], [&json!(1), &json!(true)]);
    assert_eq!(scratch.read("work/convert"), closer);

    assert_eq!(better(&scratch, &[&start])["outcome"], "exhausted");
    assert_eq!(scratch.read("work/convert"), closer);
}

#[cfg(target_os = "linux")]
#[test]
fn a_converter_in_a_loop_cannot_read_the_export() {
    let scratch = suite("", "cp ${1%.fig}.png $2");
    scratch.run("render corpus/pears.svg --out shots").exits(0);
    scratch
        .write("corpus/card.fig", b"fig-kiwi\0\0\0\0")
        .write("corpus/card.png", std::fs::read(scratch.path("shots/480.png")).unwrap());
    scratch.edit("fidelis.toml", "'corpus/*'", "'corpus/*.fig'\ncss = { enabled = false }").run("lock").exits(0);
    scratch.run("check").exits(0);
    scratch.write("work/convert", "# Anew\ncp ${1%.fig}.png $2");
    scratch.run("loop --workspace work --max-rounds 1 --agent-command true").exits(1).says("nothing measured");
}

#[test]
fn the_words_of_a_type_3_font_are_read() {
    let glyph = |left: u32| super::samples::stream("", format!("700 0 d0 {left} 0 300 700 re f").as_bytes());
    let font = "/Resources<</Font<</T<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 700 700]\
        /FirstChar 97/LastChar 98/Widths[700 700]/Encoding<</Differences[97/a/b]>>/CharProcs<</a 3 0 R/b 4 0 R>>/ToUnicode 5 0 R>>>>>>";
    let map = b"begincmap 1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <61> <62> <0061> endbfrange endcmap";
    let objects = [glyph(50), glyph(250), super::samples::stream("", map)];
    let scratch = Scratch::new();
    scratch.write("a.pdf", super::samples::pdf_with(&[(font, "BT /T 18 Tf 24 200 Td (abba) Tj ET")], &objects));
    scratch.run("inspect a.pdf").exits(0).says("24px").says("\"abba\"");
}

/// A frame as Figma would export it, with one line in DejaVu Serif that its nodes say is in `family`. `b.svg` is the same.
fn frame(family: &str) -> Scratch {
    let drawing = "<svg xmlns='http://www.w3.org/2000/svg' width='480' height='270'><rect width='480' height='270' fill='#fff'/>\
        <rect x='30' y='40' width='190' height='100' rx='14' fill='#00f'/>\
        <text x='30' y='210' font-size='20' font-family='DejaVu Serif'>Four fields gave nine hundred crates</text></svg>";
    let scratch = Scratch::new();
    scratch.write("b.svg", drawing).run("render b.svg --scale 2 --out frame").exits(0);
    let bounds = |x: i32, y, width, height| json!({ "x": x + 900, "y": y, "width": width, "height": height });
    let fills = |[r, g, b]: [u8; 3]| json!([{ "type": "SOLID", "color": { "r": r, "g": g, "b": b, "a": 1 } }]);
    let text = json!({
        "type": "TEXT", "name": "Yield", "absoluteBoundingBox": bounds(30, 190, 400, 26), "fills": fills([0; 3]),
        "characters": "Four fields gave nine hundred crates",
        "style": { "fontFamily": family, "fontSize": 20, "fontWeight": 400, "lineHeightPx": 26,
            "letterSpacing": 0, "textAlignHorizontal": "LEFT", "textAlignVertical": "TOP" },
    });
    let card = json!({
        "type": "RECTANGLE", "name": "Card", "absoluteBoundingBox": bounds(30, 40, 190, 100), "fills": fills([0, 0, 1]),
        "cornerRadius": 14,
    });
    let frame = json!({
        "type": "FRAME", "name": "Harvest", "absoluteBoundingBox": bounds(0, 0, 480, 270), "fills": fills([1; 3]),
        "children": [card, text],
    });
    scratch.write("frame/nodes.json", json!({ "nodes": { "1:2": { "document": frame } } }).to_string());
    scratch
}

#[test]
fn saved_nodes_give_an_exported_picture_its_words_and_layers() {
    let scratch = frame("DejaVu Serif");
    scratch.edit("b.svg", "crates", "sacks").edit("b.svg", " rx='14'", "");
    for reference in ["frame/nodes.json", "frame/480@2x.png"] {
        let ran = scratch.run(&format!("compare {reference} b.svg")).exits(1);
        ran.says("the text is \"sacks\", expected layer \"Yield\" \"crates\"").says("layer \"Card\" of 190x100");
    }
    scratch.write("frame/nodes.json", "{").run("compare frame/480@2x.png b.svg").exits(2).says("nodes.json");
}

#[test]
fn the_example_converts_a_frame() {
    let scratch = frame("DejaVu Serif");
    tool(
        scratch.copy("examples/importers/figma_to_html.py", "convert.py"),
        "python3 convert.py frame/nodes.json out.html",
    );
    scratch.run("compare frame/nodes.json out.html").exits(0);
}

#[test]
fn a_font_that_cannot_be_had_is_told_once_and_last() {
    let forgivable = |family: &str| {
        let scratch = frame(family);
        scratch.edit("b.svg", "DejaVu Serif", "Liberation Sans").edit("b.svg", " rx='14'", "");
        let result = scratch.run("compare frame/nodes.json b.svg --json").exits(1).json();
        Vec::from_iter(result["causes"].as_array().unwrap().iter().map(|cause| cause["finding"]["forgivable"] == true))
    };
    assert_eq!(forgivable("DejaVu Serif"), [false, false]);
    assert_eq!(forgivable("Orchard Serif"), [false, true]);
}

#[test]
fn a_tight_line_keeps_its_descenders() {
    let scratch = frame("DejaVu Serif");
    let words = || {
        let scene = scratch.run("inspect frame/nodes.json").exits(0).stdout;
        scene.lines().find(|line| line.starts_with("text")).unwrap().to_owned()
    };
    let roomy = words();
    scratch.edit("frame/nodes.json", "\"height\":26", "\"height\":20");
    scratch.edit("frame/nodes.json", "\"y\":190", "\"y\":193");
    scratch.edit("frame/nodes.json", "\"lineHeightPx\":26", "\"lineHeightPx\":20");
    assert_eq!(words(), roomy);
}
