//! What a comparison prints and leaves on disk.

use std::process::Stdio;

use super::{DOT, WHITE, pair, scene, scene_with};
use crate::support::{Ran, Scratch, page};

#[test]
fn the_diff_is_the_reference_dimmed_with_differences_in_red() {
    let scratch = pair(&scene(|_, _| WHITE), &scene_with(DOT, WHITE));
    let result = scratch.run("compare a.png b.png --json").exits(1).json();
    assert_eq!(result["views"][0]["diff"], "fidelis-out/400.diff.png");
    let diff = image::open(scratch.path("fidelis-out/400.diff.png")).unwrap().to_rgb8();
    assert_eq!(diff.get_pixel(DOT.0 + 4, DOT.1 + 4).0, [255, 0, 0]);
    let [red, green, blue] = diff.get_pixel(100, 40).0;
    assert!(red == green && green == blue && (160..250).contains(&red));
    assert_eq!(diff.pixels().filter(|pixel| pixel[0] != pixel[1]).count(), (DOT.2 * DOT.3) as usize);

    let (width, height) =
        image::image_dimensions(scratch.path(result["causes"][0]["picture"].as_str().unwrap())).unwrap();
    assert!(width < 1500 && height < 600 && width > 3 * height / 2);
}

#[test]
fn a_pass_removes_old_pictures_but_none_of_the_users() {
    let scratch = pair(&scene(|_, _| WHITE), &scene_with(DOT, WHITE));
    scratch.run("compare a.png b.png").exits(1);
    std::fs::copy(scratch.path("fidelis-out/400.diff.png"), scratch.path("fidelis-out/kept.diff.png")).unwrap();
    std::fs::copy(scratch.path("a.png"), scratch.path("fidelis-out/390.diff.png")).unwrap();
    scratch.run("compare a.png a.png").exits(0);
    let mut left: Vec<_> =
        scratch.path("fidelis-out").read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["390.diff.png", "kept.diff.png"]);
}

#[test]
fn pictures_and_plain_drawings_need_no_browser() {
    let scratch = pair(&scene(|_, _| WHITE), &scene(|_, _| WHITE));
    scratch.copy("corpus/chart", "chart").write("page.html", page("", ""));
    scratch.run("compare a.png b.png --browser no-such-program").exits(0);
    scratch.run("compare chart/reference.svg chart/candidate.svg --browser no-such-program").exits(0);
    scratch.run("compare a.png page.html --browser no-such-program").exits(2).says("no-such-program");
}

#[test]
fn twenty_eight_failing_widths_take_at_most_thirty_lines() {
    let scratch = Scratch::new();
    scratch.copy("examples/rebuild", ".");
    let ran = scratch.run("compare original rebuild --widths 320..1600:28").exits(1).says("at 320 to 1600: ");
    let lines: Vec<&str> = ran.stdout.lines().collect();
    assert!(lines.len() <= 30 && lines[lines.len() - 1].starts_with("FAIL: 28 of 28 views"), "{}", ran.stdout);
}

#[test]
fn a_rebuild_in_other_markup_is_told_its_four_mistakes_and_no_difference_of_its_wrappers() {
    let scratch = Scratch::new();
    scratch.copy("examples/rebuild", ".");
    let ran = scratch.run("compare original rebuild --widths 390 --trials 0").exits(1);
    let ran = ran
        .says("too large, which moves all below it")
        .says("margin-top: 88px should be 64px")
        .says("is 22px, expected 24px");
    let ran =
        ran.says("has background #2563eb, expected #0b7a99").says("the picture of 40x40 is missing").omits("padding");
    assert!(!ran.stdout.contains("border-radius") && !ran.stdout.contains("\n5. "), "{}", ran.stdout);
}

#[test]
fn a_pages_text_stays_text_on_a_terminal() {
    let scratch = Scratch::new();
    let body = "<p id=n></p><script>n.textContent='\\x1b[2J\\x9b31m\\u202ePears\\x07'</script>";
    scratch.write("a.html", page(body, "")).write("b.html", page(body, "p{color:red}"));
    let ran = Ran::of(scratch.command(&["compare", "a.html", "b.html", "--widths", "400"]).env("NO_COLOR", "1"));
    let ran = ran.exits(1).says("Pears");
    assert!(!ran.stdout.contains(['\x1b', '\u{9b}', '\u{202e}', '\x07']), "{:?}", ran.stdout);
}

#[test]
fn colour_is_for_terminals_and_no_color_turns_it_off() {
    let scratch = pair(&scene(|_, _| WHITE), &scene(|_, _| WHITE));
    let on_terminal = |no_color: &str| {
        let mut script = scratch.program("script");
        script
            .args(["-qec", "fidelis compare a.png b.png", "/dev/null"])
            .env("TERM", "xterm")
            .env("NO_COLOR", no_color);
        Ran::of(&mut script).exits(0)
    };
    on_terminal("").says("\x1b[32mPASS");
    on_terminal("1").says("PASS").omits("[32m");
    scratch.run("compare a.png b.png").omits("\x1b");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let scratch = pair(&scene(|_, _| WHITE), &scene_with(DOT, WHITE));
    for (arguments, code) in
        [("compare a.png b.png", 1), ("compare a.png b.png --json", 1), ("completions zsh", 0), ("--help", 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.command(&arguments.split(' ').collect::<Vec<_>>());
        assert_eq!(Ran::of(command.stdout(writer).stderr(Stdio::piped())).exits(code).stderr, "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    let scratch = pair(&scene(|_, _| WHITE), &scene_with(DOT, WHITE));
    for arguments in ["compare a.png a.png", "compare a.png a.png --json", "compare a.png b.png", "man", "--help"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let mut command = scratch.command(&arguments.split(' ').collect::<Vec<_>>());
        Ran::of(command.stdout(full)).exits(2).says("standard output").says("No space left");
    }
}
