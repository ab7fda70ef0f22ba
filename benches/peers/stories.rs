//! A check of 100 unchanged stories in a built Storybook, beside Playwright's `toHaveScreenshot` on the same ones.

use std::fs;
use std::path::Path;

use crate::support::{Result, command, fidelis, median, project, timed};
use crate::tools::{PLAYWRIGHT_TEST, Tools};

/// How many stories are added to the four of `examples/app`.
const ADDED_STORIES: usize = 96;
const RUNS: usize = 3;

pub fn check(tools: &Tools, folder: &Path) -> Result<()> {
    let app = folder.join("app");
    timed(command("cp", folder, "-R").arg(project("examples/app")).arg(&app), &[0])?;
    let story = |n| format!("export const Pier{n} = {{ args: {{ pier: \"Pier {n}\", seats: {n} }} }};\n");
    let stories: String = (0..ADDED_STORIES).map(story).collect();
    crate::support::append(&app.join("src/Crossing.stories.jsx"), &stories)?;
    fs::write(app.join("stories.spec.js"), include_str!("stories.spec.js"))?;
    timed(
        &mut command("npm", &app, &format!("install --no-audit --no-fund --ignore-scripts {PLAYWRIGHT_TEST}")),
        &[0],
    )?;
    timed(&mut command("npm", &app, "run build-storybook"), &[0])?;

    let playwright = |flags: &str| {
        let line = format!("test stories.spec.js --fully-parallel --workers 100% {flags}");
        timed(command(app.join("node_modules/.bin/playwright"), &app, &line).env("BROWSER_PATH", &tools.browser), &[0])
    };
    playwright("--update-snapshots")?;
    timed(&mut fidelis(&app, "-C visual record storybook-static --widths 1280 --height 720"), &[0])?;
    let mut times = [(); 2].map(|()| Vec::new());
    for _ in 0..RUNS {
        times[0].push(playwright("")?);
        times[1].push(timed(&mut fidelis(&app, "-C visual check --fresh"), &[0])?);
    }
    let times = times.map(median);
    println!("| {} stories | Time | Times as fast as the first |\n|---|--:|--:|", ADDED_STORIES + 4);
    for (name, time) in ["Playwright's `toHaveScreenshot`", "`fidelis check --fresh`"].iter().zip(times) {
        println!("| {name} | {time:.1} s | {:.2} |", times[0] / time);
    }
    println!();
    Ok(())
}
