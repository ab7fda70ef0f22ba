//! Whole processes, timed in turns so that each meets the same machine.

use std::fs;
use std::path::Path;

use crate::support::{Result, fidelis, median, timed};
use crate::themes::{self, SHEET};
use crate::tools::{Differ, Tools, shot};

/// The theme of the check.
const PAGE: &str = "landing-page";
const PAIR_RUNS: usize = 5;
const CHECK_RUNS: usize = 3;

/// Each kind of candidate as CSS for the same theme. The unrelated one is the next theme.
const CANDIDATES: [(&str, Option<&str>); 5] = [
    ("identical", Some("")),
    ("one fault", Some("h1,h1 *{color:#d03070!important}")),
    ("shifted", Some("h1{padding-bottom:24px}h2{padding-top:24px}")),
    ("reflowed", Some("*{font-family:'DejaVu Serif'!important}")),
    ("unrelated", None),
];

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

/// The median seconds on one pair: of fidelis with the verdict alone and with findings, of odiff and of blazediff.
fn time_pair(tools: &Tools, folder: &Path, files: [String; 2]) -> Result<[f64; 4]> {
    // The other tools give up at once on pictures of different sizes, so both are cut to what they share.
    let [reference, candidate] = [image::open(folder.join(&files[0]))?, image::open(folder.join(&files[1]))?];
    let (width, height) = (reference.width().min(candidate.width()), reference.height().min(candidate.height()));
    reference.crop_imm(0, 0, width, height).save(folder.join("a.png"))?;
    candidate.crop_imm(0, 0, width, height).save(folder.join("b.png"))?;
    let mut times = [(); 4].map(|()| Vec::new());
    for _ in 0..PAIR_RUNS {
        times[0].push(timed(&mut fidelis(folder, "compare a.png b.png --verdict-only"), &[0, 1])?);
        times[1].push(timed(&mut fidelis(folder, "compare a.png b.png"), &[0, 1])?);
        times[2].push(timed(&mut tools.differ(Differ::Odiff, folder, "a.png b.png diff.png"), &[0, 22])?);
        times[3].push(timed(&mut tools.differ(Differ::Blazediff, folder, "a.png b.png diff.png"), &[0, 1])?);
    }
    Ok(times.map(median))
}

pub fn pairs(tools: &Tools, folder: &Path) -> Result<()> {
    let (names, file) = (Vec::from_iter(themes::names()), |theme: &str, kind: usize| format!("{theme}-{kind}.png"));
    let shots_of = |theme| {
        (0..).zip(CANDIDATES).filter_map(move |(kind, (_, css))| Some(shot(theme, 1280, css?, &file(theme, kind))))
    };
    tools.shoot(folder, true, &Vec::from_iter(themes::names().flat_map(shots_of)))?;
    println!(
        "| PNG pairs of {} themes | `--verdict-only` | odiff | blazediff | Ratio to the faster | Its worst | With findings |",
        names.len()
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut means = Vec::new();
    for (kind, (name, css)) in CANDIDATES.into_iter().enumerate() {
        let time = |at: usize| {
            let candidate = css.map_or(file(names[(at + 1) % names.len()], 0), |_| file(names[at], kind));
            time_pair(tools, folder, [file(names[at], 0), candidate])
        };
        let times = (0..names.len()).map(time).collect::<Result<Vec<_>>>()?;
        let ratios = || times.iter().map(|[ours, _, odiff, blazediff]| ours / odiff.min(*blazediff));
        let [ours, explained, odiff, blazediff] =
            [0, 1, 2, 3].map(|tool| 1e3 * geometric_mean(times.iter().map(|times| times[tool])));
        let (mean, worst) = (geometric_mean(ratios()), ratios().fold(0.0, f64::max));
        println!(
            "| {name} | {ours:.0} ms | {odiff:.0} ms | {blazediff:.0} ms | {mean:.2} | {worst:.2} | {explained:.0} ms |"
        );
        means.push(mean);
    }
    println!("| geometric mean | | | | {:.2} | | |\n", geometric_mean(means.into_iter()));
    Ok(())
}

/// A check of 28 widths against screenshots, with a mistake that shows at each, beside taking 28 screenshots.
pub fn check(tools: &Tools, folder: &Path) -> Result<()> {
    themes::copy_folder(&themes::folder(PAGE), &folder.join("site"))?;
    timed(&mut fidelis(folder, "render site --widths 320..1600:28 --out shots"), &[0])?;
    fs::write(folder.join("fidelis.toml"), "[[case]]\nreference = 'shots'\ncandidate = 'site'\n")?;
    timed(&mut fidelis(folder, "lock"), &[0])?;
    timed(&mut fidelis(folder, "selftest"), &[0])?;
    let widths = fs::read_dir(folder.join("shots"))?
        .flatten()
        .filter_map(|file| file.path().file_stem()?.to_str()?.parse().ok());
    let shots: Vec<_> = widths.map(|width| shot(PAGE, width, "", &format!("playwright/{width}.png"))).collect();
    let (mut times, mut edits) = ([(); 6].map(|()| Vec::new()), 0..);
    // Each edit changes the picture at every width, so that no result is reused.
    let mut after_edit = |line: &str| {
        let edit = edits.next().unwrap_or_default();
        let rules = format!(".btn{{background:#d0{:02x}70}}h2{{padding-top:{}px}}", 8 * edit, 12 + edit);
        let sheet = folder.join("site").join(SHEET);
        fs::write(sheet, fs::read_to_string(themes::folder(PAGE).join(SHEET))? + &rules)?;
        timed(&mut fidelis(folder, line), &[1])
    };
    for _ in 0..CHECK_RUNS {
        times[0].push(tools.shoot(folder, true, &shots)?);
        times[1].push(tools.shoot(folder, false, &shots)?);
        times[2].push(after_edit("check")?);
        times[3].push(timed(&mut fidelis(folder, "check"), &[1])?);
        times[4].push(after_edit("check --all --trials 0")?);
        themes::copy_folder(&themes::folder(PAGE), &folder.join("site"))?;
        times[5].push(timed(&mut fidelis(folder, "check --fresh"), &[0])?);
    }
    let times = times.map(median);
    println!("| {} widths | Time | Times as fast as the first |\n|---|--:|--:|", shots.len());
    let names = [
        "Playwright, screenshots only, a load a width",
        "Playwright, screenshots only, one load and resizing",
        "`fidelis check`, from an edit to tried advice",
        "The same with nothing changed",
        "A full sweep that fails at every width, with `--all --trials 0`",
        "A full sweep that passes, with `--fresh`",
    ];
    for (name, time) in names.iter().zip(times) {
        println!("| {name} | {time:.2} s | {:.1} |", times[0] / time);
    }
    println!();
    Ok(())
}
