//! `--ignore-selector` leaves out what the element draws, and nothing that it merely lies over.

use super::{compare, pair, table};

const TOTAL: &str = "<p>Total 120</p>";
const OVER: &str = "<style>.tip{position:absolute;left:0;top:40px;width:380px;height:200px}</style>";

fn hides_nothing_under_it(tip: &str) {
    let page = format!("{TOTAL}{OVER}{tip}");
    compare(&pair(&page, &page.replace("120", "999")), "--ignore-selector .tip").exits(1).omits("matches nothing");
}

/// `WORD` differs between the two sides.
fn is_left_out(tip: &str) {
    let [reference, candidate] = ["Pear", "Greengage"].map(|word| format!("{TOTAL}{}", tip.replace("WORD", word)));
    let scratch = pair(&reference, &candidate);
    compare(&scratch, "").exits(1);
    compare(&scratch, "--ignore-selector .tip").exits(0);
}

table! { hides_nothing_under_it;
    hidden: "<div class=tip style=visibility:hidden;background:gold>Tip</div>";
    transparent: "<div class=tip style=opacity:0;background:gold>Tip</div>";
    empty_layer_with_a_toast_in_its_corner: "<div class=tip><b style=position:absolute;bottom:0;right:0>Tip</b></div>";
    clipped_away: "<div style=position:absolute;top:0;width:400px;height:0;overflow:hidden><div class=tip style=background:gold>Tip</div></div>";
}

table! { is_left_out;
    visible_child_of_a_hidden_element: "<div class=tip style=visibility:hidden><b style=visibility:visible>WORD</b></div>";
    child_outside_the_box: "<div class=tip style=height:9px><b style=position:absolute;top:300px>WORD</b></div>";
    text_of_a_layer: "<div class=tip style=position:fixed;inset:0;padding-top:300px>WORD</div>";
}

#[test]
fn an_empty_slot_is_ignored_whole_against_a_screenshot() {
    let scratch =
        pair("<div style=height:90px;background:gold></div>NOTE", "<div class=tip style=height:90px></div>NOTE");
    scratch.run("render a.html --widths 400 --out shots").exits(0);
    scratch.run("compare shots b.html --rule exact --ignore-selector .tip").exits(0);
}

#[test]
fn an_element_that_blinks_can_be_ignored() {
    let page = "NOTE<script>setInterval(()=>n.style.visibility=n.style.visibility?'':'hidden',500)</script>";
    let scratch = pair(page, &page.replace("<script>", "<script>n.style.visibility='hidden';"));
    compare(&scratch, "--ignore-selector '#n'").exits(0).omits("settles");
}
