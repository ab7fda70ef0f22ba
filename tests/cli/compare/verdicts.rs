//! What is forgiven and what is not, on pictures.

use image::imageops::{crop_imm, replace};
use image::{Rgba, RgbaImage};

use super::{DOT, WHITE, fill, pair, scene, scene_with};
use crate::support::{Scratch, page};

fn score(reference: &RgbaImage, candidate: &RgbaImage) -> f64 {
    pair(reference, candidate).run("compare a.png b.png --json").json()["score"].as_f64().unwrap()
}

#[test]
fn the_three_rules_differ_on_a_lost_dot_and_on_one_faint_pixel() {
    let lost = pair(&scene(|_, _| WHITE), &scene_with(DOT, WHITE));
    lost.run("compare a.png b.png").exits(1).says("a spot is plainly wrong");
    lost.run("compare a.png b.png --rule score").exits(0).says("forgiven");
    lost.run("compare a.png b.png --rule score --threshold 0.01").exits(1);

    let faint = pair(&scene(|_, _| WHITE), &scene_with((5, 5, 1, 1), [254, 255, 255, 255]));
    faint.run("compare a.png b.png").exits(0).says("forgiven").omits("identical");
    let exact = faint.run("compare a.png b.png --rule exact").exits(1).omits(" 0%").omits("0.00%");
    assert!(faint.run("compare a.png b.png --rule exact --json").json()["score"].as_f64().unwrap() > 0.0, "{exact:?}");
    faint.run("compare a.png a.png --rule exact").exits(0).says("identical");
}

#[test]
fn background_is_no_content_of_whatever_kind_it_is() {
    type Ground = fn(u32, u32) -> [u8; 4];
    let grounds: [Ground; 4] = [
        |_, _| WHITE,
        |_, _| [12, 14, 30, 255],
        |x, y| [200 + (x / 8) as u8, 230, 255 - (y / 4) as u8, 255],
        |_, y| if y < 90 { [16, 16, 16, 255] } else { [250, 244, 220, 255] },
    ];
    for ground in grounds {
        let bare = RgbaImage::from_fn(400, 300, |x, y| Rgba(ground(x, y)));
        assert!(score(&scene(ground), &bare) > 95.0, "on {:?}", ground(0, 0));
    }
}

#[test]
fn a_wrong_background_fails_even_when_it_is_faint() {
    for ground in [[20, 20, 20, 255], [246, 248, 255, 255]] {
        pair(&scene(|_, _| WHITE), &scene(|_, _| ground)).run("compare a.png b.png --rule score").exits(1);
    }
}

#[test]
fn the_forgiven_shift_is_a_setting() {
    let moved = |by| {
        let mut picture = RgbaImage::from_pixel(400, 300, Rgba(WHITE));
        replace(&mut picture, &scene(|_, _| WHITE), by, 0);
        pair(&scene(|_, _| WHITE), &picture)
    };
    moved(1).run("compare a.png b.png").exits(0);
    moved(1).run("compare a.png b.png --shift 0").exits(1);
    moved(3).run("compare a.png b.png").exits(1).says("3px too far right");
    moved(3).run("compare a.png b.png --shift 3").exits(0);
}

#[test]
fn a_pixel_of_size_is_forgiven_and_lost_or_added_content_counts() {
    let whole = scene(|_, _| WHITE);
    let cut = |width, height| crop_imm(&whole, 0, 0, width, height).to_image();
    assert_eq!([score(&whole, &cut(399, 299)), score(&cut(399, 299), &whole)], [0.0; 2]);
    pair(&whole, &cut(400, 200)).run("compare a.png b.png --rule score").exits(1).says("missing");
    pair(&cut(400, 200), &whole).run("compare a.png b.png --rule score").exits(1).says("is not in the reference");
    pair(&whole, &cut(300, 300)).run("compare a.png b.png --rule score").exits(1).says("300x300, expected 400x300");
    pair(&whole, &cut(1, 1)).run("compare a.png b.png").exits(1);
    pair(&cut(1, 1), &whole).run("compare a.png b.png").exits(1);
}

#[test]
fn alpha_counts_and_colour_under_zero_alpha_does_not() {
    let logo = |ground, area| {
        let mut picture = RgbaImage::from_pixel(120, 80, Rgba(ground));
        fill(&mut picture, area, WHITE);
        picture
    };
    let square = logo([0; 4], (20, 20, 40, 40));
    pair(&square, &logo([255, 0, 90, 0], (20, 20, 40, 40))).run("compare a.png b.png --rule exact").exits(0);
    pair(&square, &logo([0; 4], (70, 10, 30, 12))).run("compare a.png b.png").exits(1);
    pair(&square, &logo(WHITE, (20, 20, 40, 40))).run("compare a.png b.png").exits(1);
}

#[test]
fn an_ignored_area_does_not_count_and_is_reported() {
    let lost = pair(&scene(|_, _| WHITE), &scene_with(DOT, WHITE));
    let result = lost.run("compare a.png b.png --ignore 340,30,40,30 --json").exits(0).json();
    assert_eq!(result["views"][0]["ignored"], 1.0);
    lost.run("compare a.png b.png --ignore 0,0,400,300").exits(2).says("the whole view is ignored");
}

#[test]
fn folders_of_screenshots_bring_their_widths_and_a_lost_one_fails() {
    let scratch = pair(&scene(|_, _| WHITE), &scene(|_, _| WHITE));
    scratch.copy("corpus/blog/reference", "page").run("render page --widths 390,800 --out shots").exits(0);
    scratch.run("compare shots page").exits(0).says("2 views identical");
    scratch.run("render page --widths 390 --out fewer").exits(0);
    scratch.run("compare shots fewer").exits(1).says("no screenshot 800px wide");
    scratch.run("compare shots page --widths 500").exits(2).says("never rescaled");
}

#[test]
fn small_changes_of_type_show_through_noise_and_are_not_taken_for_it() {
    let scratch = Scratch::new();
    let rows: String = (0..12)
        .map(|row| format!("<p>Berth {row} is open until dusk, at a tariff of {}.</p>", 917 * row + 45))
        .collect();
    let body = format!("<div><b>1,368</b><b>40,215</b><b>18,000</b><b>50,733</b></div>{rows}");
    let ledger = |css: &str| page(&body, &format!("p{{padding:2px 12px}}b{{font-size:20px;margin:30px}}{css}"));
    scratch.write("a.html", ledger("")).run("render a.html --widths 640 --out .").exits(0);
    let mut jpeg = Vec::new();
    let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 90);
    image::open(scratch.path("640.png")).unwrap().to_rgb8().write_with_encoder(encoder).unwrap();
    scratch.write("640.jpg", jpeg).run("compare 640.jpg a.html").exits(0);
    scratch.write("b.html", ledger("b{font-weight:400}")).run("compare 640.png b.html").exits(1);
    scratch.write("b.html", ledger("").replace("4630", "4530")).run("compare 640.jpg b.html").exits(1);
}
