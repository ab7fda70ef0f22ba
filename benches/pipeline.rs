//! The stages of comparing two pictures: decode, score, explain and encode.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use fidelis_core::correspondence;
use fidelis_core::difference::Evidence;
use fidelis_core::explain;
use fidelis_core::picture::Picture;
use fidelis_core::scene::Scene;
use fidelis_core::score::{Settings, score};
use fidelis_engine::compare::compare_pictures;
use fidelis_engine::options::Options;

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 3800;

/// A page of made-up words. `drop` pushes all but the first lines down, and `seed` chooses the words.
fn page(height: u32, seed: u64, drop: u32) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rgb = vec![250; (WIDTH * (height + drop) * 3) as usize];
    for line in 1..height / 28 - 1 {
        let top = line * 28 + if line > 8 { drop } else { 0 };
        for left in (80..80 + random.u32(0..1100)).step_by(3) {
            let (from, to, shade) = (random.u32(0..6), random.u32(6..14), random.u8(20..250));
            (top + from..top + to).for_each(|y| rgb[((y * WIDTH + left) * 3) as usize..][..6].fill(shade));
        }
    }
    rgb
}

fn picture(rgb: Vec<u8>) -> Picture {
    Picture::from_rgb(WIDTH, rgb.len() as u32 / WIDTH / 3, rgb).expect("whole rows")
}

/// The reference, and candidates that are wrong in rising degrees.
fn pairs(height: u32) -> (Picture, [(&'static str, Picture); 4]) {
    let mut one_fault = page(height, 1, 0);
    (300..320).for_each(|y| one_fault[((y * WIDTH + 20) * 3) as usize..][..60].fill(0));
    let mut nudged = page(height, 1, 0);
    nudged.rotate_right(3);
    let candidates = [
        ("one fault", one_fault),
        ("nudged 1px", nudged),
        ("shifted", page(height, 1, 24)),
        ("different", page(height, 2, 0)),
    ];
    (picture(page(height, 1, 0)), candidates.map(|(name, rgb)| (name, picture(rgb))))
}

fn codec(criterion: &mut Criterion) {
    let reference = picture(page(HEIGHT, 1, 0));
    let png = reference.png();
    criterion.bench_function("decode", |bench| bench.iter(|| Picture::decode(black_box(&png), "page")));
    criterion.bench_function("encode", |bench| bench.iter(|| black_box(&reference).png()));
}

fn metric(criterion: &mut Criterion) {
    for height in [HEIGHT, 10 * HEIGHT] {
        let (reference, candidates) = pairs(height);
        let mut group = criterion.benchmark_group(format!("{WIDTH}x{height}"));
        group.sample_size(10).throughput(Throughput::Elements(u64::from(WIDTH * height)));
        for (name, candidate) in &candidates {
            group.bench_function(BenchmarkId::new("score", name), |bench| {
                bench.iter(|| score(&reference, candidate, Settings::new(1)).score)
            });
            let (pictures, settings) = ([&reference, candidate], Settings::new(1));
            let scored = score(&reference, candidate, settings);
            let explain = || {
                let all =
                    correspondence::pair(pictures.map(|picture| Scene::new(picture, None, None)), &scored, settings);
                let evidence =
                    Evidence { reference_layout: None, pictures, all: &all, scored: &scored, settings, tree: None };
                explain::findings(evidence, None, &mut |_, _| None).len()
            };
            group.bench_function(BenchmarkId::new("explain", name), |bench| bench.iter(&explain));
        }
        group.bench_function("compare", |bench| {
            bench.iter(|| compare_pictures(&reference, &candidates[0].1, &Options::default()))
        });
    }
}

criterion_group!(benches, codec, metric);
criterion_main!(benches);
