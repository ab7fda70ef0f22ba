//! Chooses the faces in which a picture's words are drawn to measure their type.

use fidelis_core::reading::Face;
use fontdb::{Family, ID, Query, Source, Style, Weight};
use skrifa::{Font, Tag};

use crate::fonts::Fonts;

/// What pages are set in, or what stands in for that. A system may have a thousand families, and each costs time.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "sans-serif", "serif", "monospace", "Arial", "Times New Roman", "Courier New", "DejaVu Sans", "DejaVu Serif", "Inter",
    "Roboto", "Open Sans", "Noto Sans", "Segoe UI", "SF Pro", "Helvetica Neue", "Calibri", "Cambria", "Georgia", "Verdana", "Lato",
    "Montserrat", "Poppins", "Source Sans 3", "Ubuntu", "Cantarell", "Consolas", "Menlo",
];

/// The same for Chinese, Japanese and Korean. These are large, so they are loaded only for such text.
const EAST_ASIAN: &[&str] = &["Noto Sans CJK SC", "WenQuanYi Micro Hei", "PingFang SC", "Microsoft YaHei"];

/// The faces of the user's own fonts, and of the common families that are installed. `last` is the text's highest character.
pub(super) fn likely(fonts: &Fonts, last: Option<char>) -> Vec<Face> {
    let own = fonts.database().faces().filter(|face| matches!(face.source, Source::Binary(_)));
    let wanted = COMMON.iter().chain(if last >= Some('\u{2e80}') { EAST_ASIAN } else { &[] });
    let mut families: Vec<&str> = own
        .filter_map(|face| Some(face.families.first()?.0.as_str()))
        .chain(wanted.filter_map(|name| fonts.family(name)))
        .collect();
    families.sort_unstable();
    families.dedup();
    families
        .into_iter()
        .flat_map(|family| [Style::Normal, Style::Italic].map(|style| of_family(fonts, family, style)))
        .flatten()
        .collect()
}

/// The faces that CSS can choose in one slant.
fn of_family(fonts: &Fonts, family: &str, style: Style) -> Vec<Face> {
    let database = fonts.database();
    let choose = |weight| {
        database.query(&Query { families: &[Family::Name(family)], weight: Weight(weight), style, ..Query::default() })
    };
    let chosen: Vec<(u16, ID)> =
        (100..=900).step_by(100).filter_map(|weight| Some((weight, choose(weight)?))).collect();
    let mut faces = Vec::new();
    for same in chosen.chunk_by(|a, b| a.1 == b.1) {
        let (id, is_italic) = (same[0].1, style == Style::Italic);
        let Some(about) = database.face(id).filter(|about| (about.style != Style::Normal) == is_italic) else {
            continue;
        };
        let Some(font) = database.with_face_data(id, |data, index| Font::new(data.to_vec(), index)).flatten() else {
            continue;
        };
        if font.axes().iter().any(|axis| axis.tag() == Tag::new(b"wght")) {
            let at = |weight: u16| font.instance_builder().variations([("wght", f32::from(weight))]).build();
            faces.extend(
                same.iter()
                    .filter(|(weight, _)| *weight >= 300)
                    .map(|&(weight, _)| Face::new(family, at(weight), [weight; 3], is_italic)),
            );
        } else {
            faces.push(Face::new(family, font, [same[0].0, about.weight.0, same[same.len() - 1].0], is_italic));
        }
    }
    faces
}
