//! `fidelis inspect`, against what the page's CSS says.

use serde_json::json;

use crate::support::{Scratch, page};

#[test]
fn boxes_gaps_and_type_are_read_from_a_screenshot() {
    let scratch = Scratch::new();
    let body =
        "<main>Boskoop is sharp and good for baking, while Jonagold is sweet enough to eat.</main><aside></aside>";
    let css = "h1{display:none}main{margin:30px 20px 24px;width:240px;height:120px;padding:15px;font:20px/30px 'Liberation Sans';\
        color:#204060;background:#f6e8c8;border:2px solid #a03050}aside{margin-left:20px;width:90px;height:40px;background:#286;border-radius:8px}";
    scratch.write("a.html", page(body, css)).run("render a.html --widths 400 --height 300 --out shots").exits(0);
    let blocks = scratch.run("inspect shots --json").exits(0).json()["blocks"].take();
    let rect = |x: i32, y: i32, width: i32, height: i32| json!({ "x": x, "y": y, "width": width, "height": height });
    let [card, text, button] = &blocks.as_array().unwrap()[..] else { panic!("{blocks:#}") };
    assert_eq!(
        json!([card["box"], card["color"], card["border"]]),
        json!([rect(20, 30, 274, 154), "#f6e8c8", "2px #a03050"])
    );
    assert_eq!(
        json!([text["color"], text["font_size"], text["line_height"], text["lines"]]),
        json!(["#204060", 20.0, 30.0, 4])
    );
    assert_eq!(json!([button["box"], button["gap_above"], button["gap_left"]]), json!([rect(20, 208, 90, 40), 24, 20]));
    scratch.run("inspect shots --region 0,200,400,100").says("box   20,208,90,40").omits("Boskoop");
    scratch.run("inspect shots --region 0,900,10,10").exits(2).says("outside the view");
}
