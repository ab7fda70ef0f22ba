//! Verdicts on screenshots of the themes with one known change each. A pair's label follows from how it was made.

use std::path::Path;

use rayon::prelude::*;

use crate::support::{Result, fidelis};
use crate::themes;
use crate::tools::{Differ, Tools, shot};

/// Changes that nobody would ask to have fixed.
const HARMLESS: [&str; 5] = [
    "",
    "body{translate:1px 0}",
    "body{translate:.5px .5px}",
    "h1,h3,img{translate:0 1px}h2,p{translate:-.5px 0}",
    "*{-webkit-text-stroke:.15px}",
];

/// Mistakes, as CSS.
const HARMFUL: [&str; 6] = [
    "h1{translate:3px 3px}",
    "h1,h1 *{color:#d03070!important}",
    "h1{padding-bottom:12px;margin-top:0}",
    "*{font-family:'DejaVu Serif'!important}",
    "h1{text-decoration:underline}",
    "body>*{opacity:0}",
];

/// One more mistake: the last word on the page with four letters or more loses its last letter to another.
const OTHER_LETTER: &str = "{const walk = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); let last; \
    while (walk.nextNode()) if (/[a-z]{4}/.test(walk.currentNode.data) && walk.currentNode.parentElement.checkVisibility({opacityProperty: true})) last = walk.currentNode; \
    last.data = last.data.replace(/([a-z]{3})([a-z])(?![a-z])/, (_, start, end) => start + (end == 'x' ? 'o' : 'x'))}";

struct Pair {
    files: String,
    is_harmless: bool,
    pixels: f64,
}

pub fn table(tools: &Tools, folder: &Path) -> Result<()> {
    let pairs = pairs(tools, folder)?;
    println!("| {} pairs | Right | False alarms | Missed |\n|---|--:|--:|--:|", pairs.len());
    let passes = |pair: &Pair| Ok(fidelis(folder, &format!("compare {}", pair.files)).output()?.status.success());
    print_row("fidelis, default settings", &pairs, &pairs.iter().map(passes).collect::<Result<Vec<_>>>()?);
    for (differ, flags) in
        [(Differ::Odiff, "--aa --parsable-stdout"), (Differ::Blazediff, "-a"), (Differ::Pixelmatch, "")]
    {
        let share = |pair: &Pair| {
            let output = tools.differ(differ, folder, &format!("{} {flags}", pair.files)).output()?;
            Ok(differing(differ, &String::from_utf8_lossy(&output.stdout)).map_or(1.0, |count| count / pair.pixels))
        };
        let shares: Vec<f64> = pairs.par_iter().map(share).collect::<std::io::Result<_>>()?;
        let verdicts = |limit: f64| shares.iter().map(|&share| share <= limit).collect::<Vec<_>>();
        let best = shares
            .iter()
            .copied()
            .max_by_key(|&limit| pairs.len() - errors(&pairs, &verdicts(limit)).iter().sum::<usize>());
        let best = best.unwrap_or_default();
        print_row(
            &format!("{differ:?}, at its best limit ({:.3}% of pixels)", 100.0 * best).to_lowercase(),
            &pairs,
            &verdicts(best),
        );
    }
    Ok(())
}

fn pairs(tools: &Tools, folder: &Path) -> Result<Vec<Pair>> {
    let (mut shots, mut names) = (Vec::new(), Vec::new());
    for (page, width) in themes::names().flat_map(|page| [(page, 390), (page, 1280)]) {
        let reference = format!("{page}-{width}.png");
        shots.push(shot(page, width, "", &reference));
        for (number, css) in HARMLESS.iter().chain(&HARMFUL).map(Some).chain([None]).enumerate() {
            let candidate = format!("{page}-{width}-{number}.png");
            let mut shot = shot(page, width, css.unwrap_or(&""), &candidate);
            shot["script"] = css.is_none().then_some(OTHER_LETTER).into();
            shots.push(shot);
            names.push((reference.clone(), candidate, number < HARMLESS.len()));
        }
    }
    // Some themes have a transition as they load, and a shot in the middle of it would belie its label.
    shots.iter_mut().for_each(|shot| shot["animations"] = "disabled".into());
    tools.shoot(folder, true, &shots)?;
    let mut pairs = Vec::new();
    for (reference, candidate, is_harmless) in names {
        let (ours, theirs) = (image::open(folder.join(&reference))?, image::open(folder.join(&candidate))?);
        // A shifted page is a pixel larger, which the other tools would refuse outright.
        if is_harmless {
            theirs.crop_imm(0, 0, ours.width(), ours.height()).save(folder.join(&candidate))?;
        }
        // A mistake that changes no pixel of this page is none.
        if is_harmless || ours != theirs {
            pairs.push(Pair {
                files: format!("{reference} {candidate}"),
                is_harmless,
                pixels: f64::from(ours.width() * ours.height()),
            });
        }
    }
    Ok(pairs)
}

/// The number of differing pixels in a tool's output. There is none for pictures of different sizes.
fn differing(differ: Differ, output: &str) -> Option<f64> {
    let after = match differ {
        Differ::Odiff => output,
        Differ::Blazediff => output.split_once("\"diffCount\":")?.1,
        Differ::Pixelmatch => output.split_once("different pixels:")?.1,
    };
    let is_layout = output.contains("dimensions") || output.contains("Layout");
    after.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|_| !is_layout)
}

/// False alarms, and mistakes that were missed.
fn errors(pairs: &[Pair], passes: &[bool]) -> [usize; 2] {
    [true, false].map(|label| {
        pairs.iter().zip(passes).filter(|(pair, passes)| pair.is_harmless == label && **passes != label).count()
    })
}

fn print_row(name: &str, pairs: &[Pair], passes: &[bool]) {
    let [alarms, missed] = errors(pairs, passes);
    println!("| {name} | {} | {alarms} | {missed} |", pairs.len() - alarms - missed);
    if name.starts_with("fidelis") {
        pairs
            .iter()
            .zip(passes)
            .filter(|(pair, passes)| pair.is_harmless != **passes)
            .for_each(|(pair, _)| eprintln!("wrong: {}", pair.files));
    }
}
