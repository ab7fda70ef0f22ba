//! How time and memory grow with pixels, widths and cases, and whether captures stay the same on a busy machine.
//! Memory is read from `/proc`, so this needs Linux.
//!
//! `cargo bench --bench load [-- pixels|reading|tall|widths|cases|steady]`

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use support::{PAGES, Result, fidelis, project, timed};

const CAPTURES: usize = 200;

fn main() -> Result<()> {
    type Part = fn(&Path) -> Result<()>;
    let parts: [(&str, Part); 6] = [
        ("pixels", pixels),
        ("reading", reading),
        ("tall", tall),
        ("widths", widths),
        ("cases", cases),
        ("steady", steady),
    ];
    for (_, part) in parts.into_iter().filter(|(name, _)| support::is_wanted(name)) {
        part(tempfile::tempdir()?.path())?;
    }
    Ok(())
}

/// Prints a row with the time of a command that measures and fails, and the peak memory of its own process.
fn row(name: &str, command: &mut Command) -> Result<()> {
    let (start, mut child, mut peak) = (Instant::now(), command.stdout(Stdio::null()).spawn()?, 0.0);
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = line.and_then(|line| line.trim_end_matches("kB").trim().parse().ok()).unwrap_or(peak);
        thread::sleep(Duration::from_millis(2));
    }
    if child.wait()?.code() != Some(1) {
        return Err(format!("{command:?} did not measure and fail").into());
    }
    println!("| {name} | {:.2} s | {:.0} MB |", start.elapsed().as_secs_f64(), peak * 1024.0 / 1e6);
    Ok(())
}

/// `a` and `b`: a page, and the same with a shift and a wrong colour.
fn pages(folder: &Path, page: &str) -> Result<()> {
    support::copy_page(page, &folder.join("a"))?;
    support::copy_page(page, &folder.join("b"))?;
    support::append(&folder.join("b/style.css"), "h1{padding-top:24px}h2{color:#d03070}")
}

fn pixels(folder: &Path) -> Result<()> {
    pages(folder, "landing")?;
    for side in ["a", "b"] {
        timed(&mut fidelis(folder, &format!("render {side} --widths 1280 --out {side}")), &[0])?;
    }
    for times in [1, 10] {
        let mut bytes = 0;
        for side in ["a", "b"] {
            let once = image::open(folder.join(side).join("1280.png"))?.to_rgb8();
            let tall = image::RgbImage::from_raw(once.width(), times * once.height(), once.repeat(times as usize));
            tall.ok_or("whole rows")?.save(folder.join(format!("{side}.png")))?;
            bytes += once.len() * times as usize;
        }
        let (width, height) = image::image_dimensions(folder.join("a.png"))?;
        row(
            &format!("A pair of {width}x{height}, {} MB decoded", bytes / 1_000_000),
            &mut fidelis(folder, "compare a.png b.png"),
        )?;
    }
    Ok(())
}

/// A screenshot against another page, so that it must be read: for the first time, and again from the cache.
fn reading(folder: &Path) -> Result<()> {
    support::copy_page("landing", &folder.join("a"))?;
    support::copy_page("article", &folder.join("b"))?;
    timed(&mut fidelis(folder, "render a --widths 1280 --out a"), &[0])?;
    let once = image::open(folder.join("a/1280.png"))?.to_rgb8();
    for times in [1, 10] {
        let tall = image::RgbImage::from_raw(once.width(), times * once.height(), once.repeat(times as usize));
        tall.ok_or("whole rows")?.save(folder.join("a.png"))?;
        for name in ["first", "cached"] {
            let name = format!("A {name} reading of 1280x{}, with its comparison", times * once.height());
            row(&name, fidelis(folder, "compare a.png b --trials 0").env("XDG_CACHE_HOME", folder.join("cache")))?;
        }
    }
    Ok(())
}

/// An article that is repeated down to 50,000px, at the six default widths.
fn tall(folder: &Path) -> Result<()> {
    pages(folder, "article")?;
    for side in ["a", "b"] {
        let file = folder.join(side).join("index.html");
        let page = fs::read_to_string(&file)?;
        let body = &page[page.find("<body").ok_or("no body")?..];
        fs::write(
            file,
            format!(
                "{page}{}<style>html{{height:50000px}}body{{height:100%;overflow:clip}}html{{overflow:auto}}</style>",
                body.repeat(40)
            ),
        )?;
    }
    row("Two pages of 50,000px at six widths", &mut fidelis(folder, "compare a b --timeout 120"))
}

fn widths(folder: &Path) -> Result<()> {
    pages(folder, "landing")?;
    [14, 140].iter().try_for_each(|count| {
        row(
            &format!("Two pages at {count} widths"),
            &mut fidelis(folder, &format!("compare a b --widths 320..1600:{count}")),
        )
    })
}

/// Drawings through a converter that makes one in ten wrong.
fn cases(folder: &Path) -> Result<()> {
    let drawing = fs::read_to_string(project("corpus/chart/reference.svg"))?;
    for count in [100, 1000] {
        let suite = folder.join(count.to_string());
        fs::create_dir_all(suite.join("corpus"))?;
        for number in 0..count {
            let label = format!("<text x='4' y='14' font-family='Liberation Sans'>Case {number}.</text></svg>");
            fs::write(suite.join(format!("corpus/{number}.svg")), drawing.replace("</svg>", &label))?;
        }
        let converter = r#"["sh", "-c", "sed 's/7[.]</1.</' \"$0\" >\"$1\"", "{input}", "{output}.svg"]"#;
        fs::write(
            suite.join("fidelis.toml"),
            format!("[[case]]\nreference = 'corpus/*.svg'\nconverter = {converter}\n"),
        )?;
        timed(&mut fidelis(&suite, "lock"), &[0])?;
        timed(&mut fidelis(&suite, "selftest"), &[0])?;
        row(&format!("{count} drawings through a converter"), &mut fidelis(&suite, "check"))?;
    }
    Ok(())
}

/// Captures corpus pages against one fixed screenshot each while a thread spins on every core.
fn steady(folder: &Path) -> Result<()> {
    for page in PAGES {
        pages(&folder.join(page), page)?;
        timed(&mut fidelis(&folder.join(page), "render a --widths 390,1280 --out shots"), &[0])?;
    }
    let (is_done, mut scores) = (AtomicBool::new(false), BTreeMap::<_, BTreeSet<String>>::new());
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        (0..cores).for_each(|_| {
            _ = scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            })
        });
        let captured = PAGES.iter().cycle().take(CAPTURES / 2).try_for_each(|page| -> Result<()> {
            let result = support::json(&mut fidelis(&folder.join(page), "compare shots b"))?;
            for view in [0, 1] {
                let score = result["views"][view]["score"].as_f64().ok_or(format!("{page} has no score: {result}"))?;
                scores.entry((page, view)).or_default().insert(score.to_string());
            }
            Ok(())
        });
        is_done.store(true, Ordering::Relaxed);
        captured
    })?;
    let varying = scores.values().filter(|scores| scores.len() > 1).count();
    println!(
        "{CAPTURES} captures of {} views with {cores} cores busy: the score of {varying} views varied",
        scores.len()
    );
    Ok(())
}
