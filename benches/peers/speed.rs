//! Whole processes, timed in turns so that each meets the same machine.

use std::fs;
use std::path::Path;

use crate::support::{self, Result, fidelis, median, timed};
use crate::tools::{Differ, Tools, shot};

const PAGE: &str = "landing";
const PAIR_RUNS: usize = 21;
const CHECK_RUNS: usize = 3;

/// Each candidate as CSS for the same page. The shifted page keeps its height, as the other tools need.
const CANDIDATES: [(&str, &str); 4] = [
    ("identical", ""),
    ("one fault", "#book{background:#1a56db}"),
    ("shifted", ".figures{margin-top:24px}footer{margin-top:-24px}"),
    ("different", "body{scale:1 -1;filter:invert(1)}"),
];

pub fn pairs(tools: &Tools, folder: &Path) -> Result<()> {
    let shots: Vec<_> =
        (0..).zip(CANDIDATES).map(|(number, (_, css))| shot(PAGE, 1280, css, &format!("{number}.png"))).collect();
    tools.shoot(folder, true, &[&[shot(PAGE, 1280, "", "reference.png")], &shots[..]].concat())?;
    let (width, height) = image::image_dimensions(folder.join("reference.png"))?;
    println!(
        "| {width}x{height} PNG pair | fidelis | odiff | blazediff | Ratio to the faster |\n|---|--:|--:|--:|--:|"
    );
    let mut product = 1.0;
    for (number, (name, _)) in CANDIDATES.iter().enumerate() {
        let (pair, mut times) = (format!("reference.png {number}.png"), [(); 3].map(|()| Vec::new()));
        for _ in 0..PAIR_RUNS {
            times[0].push(timed(&mut fidelis(folder, &format!("compare {pair}")), &[i32::from(number > 0)])?);
            times[1].push(timed(&mut tools.differ(Differ::Odiff, folder, &format!("{pair} diff.png")), &[0, 22])?);
            times[2].push(timed(&mut tools.differ(Differ::Blazediff, folder, &format!("{pair} diff.png")), &[0, 1])?);
        }
        let [ours, odiff, blazediff] = times.map(|times| 1e3 * median(times));
        product *= ours / odiff.min(blazediff);
        println!("| {name} | {ours:.0} ms | {odiff:.0} ms | {blazediff:.0} ms | {:.2} |", ours / odiff.min(blazediff));
    }
    println!("| geometric mean | | | | {:.2} |\n", product.powf(1.0 / CANDIDATES.len() as f64));
    Ok(())
}

/// A check of 28 widths against screenshots, with a mistake that shows at each, beside taking 28 screenshots.
pub fn check(tools: &Tools, folder: &Path) -> Result<()> {
    support::copy_page(PAGE, &folder.join("site"))?;
    timed(&mut fidelis(folder, "render site --widths 320..1600:28 --out shots"), &[0])?;
    fs::write(folder.join("fidelis.toml"), "[[case]]\nreference = 'shots'\ncandidate = 'site'\n")?;
    timed(&mut fidelis(folder, "lock"), &[0])?;
    timed(&mut fidelis(folder, "check"), &[0])?;
    let widths = fs::read_dir(folder.join("shots"))?
        .flatten()
        .filter_map(|file| file.path().file_stem()?.to_str()?.parse().ok());
    let shots: Vec<_> = widths.map(|width| shot(PAGE, width, "", &format!("playwright/{width}.png"))).collect();
    let mut times = [(); 5].map(|()| Vec::new());
    for run in 0..CHECK_RUNS {
        support::append(
            &folder.join("site/style.css"),
            &format!("#book{{background:#1a56d{run}}}h2{{padding-top:12px}}"),
        )?;
        times[0].push(tools.shoot(folder, true, &shots)?);
        times[1].push(tools.shoot(folder, false, &shots)?);
        times[2].push(timed(&mut fidelis(folder, "check --trials 0"), &[1])?);
        // Another edit, so that no result is reused.
        support::append(&folder.join("site/style.css"), "\n")?;
        times[3].push(timed(&mut fidelis(folder, "check"), &[1])?);
        times[4].push(timed(&mut fidelis(folder, "check"), &[1])?);
    }
    let times = times.map(median);
    println!("| {} widths | Time | Times as fast as the first |\n|---|--:|--:|", shots.len());
    let names = [
        "Playwright, screenshots only, a load a width",
        "Playwright, screenshots only, one load and resizing",
        "`fidelis check --trials 0` after an edit, failing at every width",
        "The same with trials",
        "`fidelis check` with nothing changed",
    ];
    for (name, time) in names.iter().zip(times) {
        println!("| {name} | {time:.2} s | {:.1} |", times[0] / time);
    }
    println!();
    Ok(())
}
