//! How usable is the advice, and what does it cost? Breaks the themes with seeded CSS mistakes, and mends them twice:
//! with a program that knows only the JSON of `fidelis compare`, and with `fidelis fix`.

use std::fs;
use std::path::Path;
use std::time::Instant;

use serde_json::Value;

use crate::support::{self, Result, median};
use crate::themes::{self, THEMES};

const WIDTHS: &str = "390,1280";
const MOST_CHECKS: usize = 5;
const SHEET: &str = "candidate/css/styles.css";

/// How many broken pages each kind of reference gets, unless the variable `BROKEN_PAGES` says otherwise.
const BROKEN_PAGES: u64 = 14;

pub fn table() -> Result<()> {
    let seeds = 0..std::env::var("BROKEN_PAGES").map_or(Ok(BROKEN_PAGES), |count| count.parse())?;
    println!("| Reference | Repaired by the advice | By `fix` | A failing check | With trials | `fix` |");
    println!("|---|--:|--:|--:|--:|--:|");
    for mode in ["page", "screenshots"] {
        let outcomes: Vec<Outcome> = seeds.clone().map(|seed| break_and_mend(seed, mode)).collect::<Result<_>>()?;
        let count = |is_repaired: fn(&&Outcome) -> bool| outcomes.iter().filter(is_repaired).count();
        let middle = |figure: fn(&Outcome) -> f64| median(outcomes.iter().map(figure).collect());
        println!(
            "| As {mode} | {} of {all} | {} of {all} | {:.2} s | {:.1} times | {:.1} times |",
            count(|outcome| outcome.is_repaired_by_advice),
            count(|outcome| outcome.is_repaired_by_fix),
            middle(|outcome| outcome.without_trials),
            middle(|outcome| outcome.with_trials / outcome.without_trials),
            middle(|outcome| outcome.fix / outcome.without_trials),
            all = outcomes.len(),
        );
    }
    Ok(())
}

/// What became of one broken page, with the seconds that each command took.
struct Outcome {
    is_repaired_by_advice: bool,
    is_repaired_by_fix: bool,
    without_trials: f64,
    with_trials: f64,
    fix: f64,
}

fn break_and_mend(seed: u64, mode: &str) -> Result<Outcome> {
    let page = THEMES[seed as usize % THEMES.len()].0;
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    for side in ["page", "candidate"] {
        themes::copy_folder(&themes::folder(page), &folder.join(side))?;
    }
    if mode == "screenshots" {
        fidelis(folder, "render page --out screenshots")?;
    }
    let (sound, mut random) = (fs::read_to_string(folder.join(SHEET))?, fastrand::Rng::with_seed(seed));
    let markup = fs::read_to_string(folder.join("page/index.html"))?;
    let run = |command: &str, flags: &str| -> Result<(Value, f64)> {
        let start = Instant::now();
        Ok((fidelis(folder, &format!("{command} {mode} candidate {flags}"))?, start.elapsed().as_secs_f64()))
    };
    // Mistakes that cannot be seen would be repaired by doing nothing, so they are drawn again.
    let (mistakes, without_trials) = loop {
        let (broken, mistakes) = break_sheet(&sound, &markup, 1 + seed as usize % 3, &mut random);
        fs::write(folder.join(SHEET), broken)?;
        let (result, seconds) = run("compare", "--trials 0")?;
        if result["verdict"] == "fail" {
            break (mistakes.join("; "), seconds);
        }
    };
    let (fixed, fix) = run("fix", "")?;
    let (mut result, with_trials) = run("compare", "")?;
    let mut said = Vec::new();
    for _ in 1..MOST_CHECKS {
        if result["verdict"] != "pass" {
            fs::write(folder.join(SHEET), mend(&fs::read_to_string(folder.join(SHEET))?, &result, &mut said))?;
            result = run("compare", "")?.0;
        }
    }
    let [is_repaired_by_advice, is_repaired_by_fix] = [&result, &fixed].map(|result| result["verdict"] == "pass");
    if !is_repaired_by_advice {
        eprintln!("seed {seed}, {page} as {mode}: broke {mistakes}\n  the advice was {}", said.join("; "));
    }
    if !is_repaired_by_fix {
        eprintln!("seed {seed}, {page} as {mode}: broke {mistakes}\n  fix left {}", fixed["causes"][0]["message"]);
    }
    Ok(Outcome { is_repaired_by_advice, is_repaired_by_fix, without_trials, with_trials, fix })
}

fn fidelis(folder: &Path, line: &str) -> Result<Value> {
    support::json(&mut support::fidelis(folder, &format!("{line} --widths {WIDTHS}")))
}

/// Changes `count` lengths, colours or weights in a stylesheet with one rule a line, in rules that the markup may use.
fn break_sheet(sheet: &str, markup: &str, count: usize, random: &mut fastrand::Rng) -> (String, Vec<String>) {
    let mut lines: Vec<String> = sheet.lines().map(String::from).collect();
    let words =
        |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '-').map(String::from).collect::<Vec<_>>();
    let (in_markup, mut mistakes) = (std::collections::HashSet::<String>::from_iter(words(markup)), Vec::new());
    let is_used =
        |selector: &str| !selector.contains(['@', ':']) && words(selector).iter().all(|word| in_markup.contains(word));
    while mistakes.len() < count {
        let line = &mut lines[random.usize(..sheet.lines().count())];
        let Some((selector, block)) = line.split_once('{').filter(|(selector, _)| is_used(selector)) else {
            continue;
        };
        let declarations: Vec<&str> = block.split(';').collect();
        let Some((name, value)) = declarations[random.usize(..declarations.len())].split_once(':') else { continue };
        let mut words: Vec<String> = value.split_whitespace().map(String::from).collect();
        let word = random.usize(..words.len().max(1));
        let Some(wrong) = words.get(word).and_then(|word| mistake(name.trim(), word, random)) else { continue };
        words[word] = wrong;
        mistakes.push(format!("{}{{{name}:{value} -> {}}}", selector.trim_start(), words.join(" ")));
        *line = line.replacen(&format!("{name}:{value}"), &format!("{name}: {}", words.join(" ")), 1);
    }
    (lines.join("\n"), mistakes)
}

fn mistake(name: &str, value: &str, random: &mut fastrand::Rng) -> Option<String> {
    let in_unit = |unit, pixels: f32| Some((value.strip_suffix(unit)?.parse::<f32>().ok()? * pixels) as i32);
    let length = in_unit("px", 1.0).or(in_unit("rem", 16.0));
    let mut off = |least: i32, most: i32| {
        let (length, by) = (length?, random.i32(least..=most));
        Some(format!("{}px", if length - by > least && random.bool() { length - by } else { length + by }))
    };
    match name {
        "font-size" | "line-height" => off(2, 6),
        "gap" | "width" | "height" | "max-width" | "border-radius" => off(6, 24),
        _ if name.starts_with("margin") || name.starts_with("padding") => off(4, 24),
        "font-weight" => Some(if value == "400" { "700" } else { "400" }.into()),
        "color" | "background" if value.starts_with('#') => Some(format!("#{:06x}", random.u32(..1 << 24))),
        _ => None,
    }
}

/// Does what each cause says: writes its declarations in the rule that it names, or else in a new rule.
fn mend(sheet: &str, result: &Value, said: &mut Vec<String>) -> String {
    let mut lines: Vec<String> = sheet.lines().map(String::from).collect();
    let causes = result["causes"].as_array().into_iter().flatten();
    for property in causes.flat_map(|cause| cause["finding"]["properties"].as_array().into_iter().flatten()) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (old, new) = (text(&property["rule"]["text"]), text(&property["replacement"]));
        let number = property["rule"]["line"].as_u64().filter(|_| property["rule"]["file"] == SHEET);
        match number.and_then(|number| lines.get_mut(number as usize - 1)) {
            Some(line) if old.is_empty() => line.insert_str(line.rfind('}').unwrap_or(line.len()), &format!("{new};")),
            Some(line) => *line = line.replacen(&old, &new, 1),
            None => lines.push(format!("{} {{ {new} }}", text(&property["selector"]))),
        }
        said.push(format!("{} {{{new}}}", text(&property["selector"])));
    }
    lines.join("\n")
}
