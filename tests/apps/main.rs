//! fidelis guarding `examples/app`, as the manual does. `tests/apps/run` installs its packages and runs this.

#![allow(clippy::unwrap_used)]

#[allow(dead_code, unused_imports, unused_macros, reason = "these tests use a part of it")]
#[path = "../cli/support.rs"]
mod support;

use std::net::TcpStream;

use support::{Ran, Scratch};

/// A copy of the application with its packages.
fn app() -> Scratch {
    let modules = std::env::var("FIDELIS_APP_MODULES").expect("run these tests with tests/apps/run");
    let scratch = Scratch::new();
    Ran::of(scratch.copy("examples/app", ".").program("cp").args(["-a", &modules, "node_modules"])).exits(0);
    scratch
}

fn npm_run(scratch: &Scratch, script: &str) {
    Ran::of(scratch.program("npm").args(["run", script])).exits(0);
}

#[test]
fn a_vite_app_is_recorded_checked_and_approved() {
    let scratch = app();
    npm_run(&scratch, "types");
    let states = "--state 'menu=click #account' --state 'search=fill [name=search] light'";
    scratch
        .run(&format!("-C visual record http://localhost:5173/ --server 'npm run dev' {states}"))
        .exits(0)
        .says("home@menu: recorded as DOM")
        .says("Recorded 3 cases");
    assert!(scratch.read("visual/recordings/home@menu.recording.json").contains("Sign out"));
    assert!(!scratch.read("visual/recordings/home@search.recording.json").contains("North pier"));
    scratch.run("-C visual check").exits(0);

    scratch.edit("src/App.jsx", "relative mb-8", "relative mb-4");
    scratch.run("-C visual check home").exits(1).says("src/App.jsx:18").says("class mb-4 should be mb-8");
    scratch.edit("src/App.jsx", "relative mb-4", "relative mb-8");
    scratch.edit("src/Crossing.module.scss", "font-size: 20px", "font-size: 24px");
    scratch.run("-C visual check").exits(1).says("src/Crossing.module.scss:10").says("20px");

    scratch.run("-C visual approve").exits(0).says("Approved 3 cases");
    scratch.run("-C visual check").exits(0);

    scratch.edit("vite.config.js", "devSourcemap: true", "");
    scratch.write("src/index.css", scratch.read("src/index.css") + "h1 { letter-spacing: 3px }\n");
    scratch.run("-C visual check home --trials 0").exits(1).says("src/index.css (as compiled");
    assert!(TcpStream::connect("localhost:5173").is_err(), "Vite is still running");
}

#[test]
fn fix_edits_the_utility_classes_of_a_component_from_screenshots() {
    let scratch = app();
    npm_run(&scratch, "build");
    scratch.run("render dist --root dist --widths 390,1280 --out shots").exits(0);
    let right = scratch.read("src/App.jsx");
    npm_run(scratch.edit("src/App.jsx", "relative mb-8", "relative mb-2"), "build");
    scratch.run("fix shots dist --root dist --write").exits(1).says("only after the next build");
    assert_eq!(scratch.read("src/App.jsx"), right);
}

#[test]
fn a_built_storybook_reports_changed_new_and_removed_stories() {
    let scratch = app();
    npm_run(&scratch, "build-storybook");
    scratch.run("-C visual record storybook-static --widths 390").exits(0).says("Recorded 4 cases").omits("pixels");
    scratch.run("-C visual check").exits(0);
    scratch.edit("src/Button.jsx", "px-4", "px-8").edit("src/Crossing.stories.jsx", "SoldOut", "Full");
    npm_run(&scratch, "build-storybook");
    scratch
        .run("-C visual check")
        .exits(1)
        .says("stories/button--plain")
        .says("New, or with a damaged recording: stories/crossing--full")
        .says("Removed, but still recorded: stories/crossing--sold-out");
    scratch.run("-C visual approve").exits(0).says("Approved 4 cases");
    scratch.run("-C visual check").exits(0);
}

#[test]
fn a_running_storybook_is_started_and_stopped() {
    let scratch = app();
    scratch
        .run("-C visual record http://localhost:6006/ --server 'npm run storybook' --widths 390")
        .exits(0)
        .says("stories/crossing--open: recorded as DOM")
        .says("Recorded 4 cases");
    scratch.edit("src/Crossing.jsx", "Sold out", "No seats");
    scratch.run("-C visual check").exits(1).says("stories/crossing--sold-out").says("No seats");
    assert!(TcpStream::connect("localhost:6006").is_err(), "Storybook is still running");
}

#[test]
fn what_one_story_leaves_behind_does_not_stand_in_for_the_next() {
    let scratch = app();
    let stories = |second: &str| {
        format!(
            "let signedIn = false;
            const Note = ({{ dark, text }}) => (dark && document.body.classList.add('dark'), <p>{{text}} {{String(signedIn)}}</p>);
            const signIn = (args) => ((signedIn = true), <Note {{...args}} />);
            export default {{ component: Note }};
            {second}"
        )
    };
    let files = [
        (
            "Class",
            "export const A = { args: { dark: true, text: 'A' } }; export const B = { args: { dark: true, text: 'B' } };",
            "dark: true, text: 'B'",
            "text: 'B'",
        ),
        (
            "State",
            "export const A = { render: signIn, args: { text: 'A' } }; export const B = { render: signIn, args: { text: 'B' } };",
            "render: signIn, args: { text: 'B'",
            "args: { text: 'B'",
        ),
    ];
    files.iter().for_each(|(name, text, ..)| _ = scratch.write(&format!("src/{name}.stories.jsx"), stories(text)));
    npm_run(scratch.write("src/index.css", scratch.read("src/index.css") + ".dark { color: red }"), "build-storybook");
    scratch.run("-C visual record storybook-static --widths 390").exits(0);
    scratch.run("-C visual check --jobs 1").exits(0);
    files.iter().for_each(|(name, _, from, to)| _ = scratch.edit(&format!("src/{name}.stories.jsx"), from, to));
    npm_run(&scratch, "build-storybook");
    let run = scratch.run("-C visual check --jobs 1 --trials 0 --json").exits(1).json();
    let failing = run["cases"].as_array().unwrap().iter().filter(|case| case["verdict"] != "pass");
    assert_eq!(Vec::from_iter(failing.map(|case| &case["name"])), ["stories/class--b", "stories/state--b"]);
}
