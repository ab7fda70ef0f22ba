//! The dark blog header of the corpus, against harmless and harmful changes to itself.

use crate::support::Scratch;

/// Each view's score and verdict with `css` added to the candidate.
fn measure(css: &str) -> Vec<(f64, bool)> {
    let scratch = Scratch::new();
    scratch.copy("corpus/blog/reference", "a").copy("corpus/blog/reference", "b");
    scratch.write("b/style.css", scratch.read("b/style.css") + css);
    let result = scratch.run("compare a b --widths 390,1280 --json").json();
    let views = result["views"].as_array().unwrap();
    assert_eq!(views.len(), 2, "{result}");
    views.iter().map(|view| (view["score"].as_f64().unwrap(), view["verdict"] == "pass")).collect()
}

#[test]
fn rendering_twice_and_shifts_up_to_a_pixel_score_0() {
    for css in ["", "body{translate:1px 0}", ".top,main{translate:1px 1px}", ".top,main{translate:.5px .5px}"] {
        assert_eq!(measure(css), [(0.0, true); 2], "{css}");
    }
}

#[test]
fn mistakes_fail_and_a_blank_page_is_worst_of_all() {
    let blank = measure("body>*{visibility:hidden}");
    for css in ["h1{translate:0 3px}", "img{visibility:hidden}", "*{font-family:'Liberation Mono'!important}"] {
        for ((score, passes), (worst, _)) in measure(css).into_iter().zip(&blank) {
            assert!(!passes && score > 0.0 && score < *worst && *worst > 55.0, "{css}: {score}, blank {worst}");
        }
    }
}
