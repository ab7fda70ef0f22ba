//! Pairs two scenes, from what is surest to what is least so.

use std::sync::Arc;

use super::pairs::Correspondence;
use super::text::{self, Token};
use super::{boxes, look};
use crate::scene::{Item, Scene};
use crate::score::{Scored, Settings};

pub fn pair(scenes: [impl Into<Arc<Scene>>; 2], scored: &Scored, settings: Settings) -> Correspondence {
    let mut all = Correspondence::new(scenes.map(Into::into), scored, settings);
    pair_words(&mut all);
    look::pair_marks(&mut all, |y| scored.offset_at(y));
    boxes::pair(&mut all);
    look::pair_the_rest(&mut all);
    all
}

fn pair_words(all: &mut Correspondence) {
    let [(reference, reference_tokens), (candidate, candidate_tokens)] = [0, 1].map(|side| tokens(all.scene(side)));
    let (words, found) = ([reference, candidate], text::pair([&reference_tokens, &candidate_tokens]));
    for side in 0..2 {
        for (at, &index) in words[side].iter().enumerate() {
            all.partners[side][index] = found.partners[side][at].map(|partner| words[1 - side][partner]);
            all.is_recut[side][index] = found.is_recut[side][at];
        }
    }
}

/// The words that have letters or digits, and a token for each.
fn tokens(scene: &Scene) -> (Vec<usize>, Vec<Token>) {
    let mut last: Option<&Item> = None;
    let token = |&index: &usize| {
        let item = &scene.items[index];
        let (lettering, place) = (item.lettering()?, (item.rect.x as f32, item.baseline() as f32));
        let key = Some(text::key(&lettering.text)).filter(|key| !key.is_empty())?;
        let starts_line = last.replace(item).is_none_or(|last| !last.is_on_line_with(item));
        Some((index, Token { key, place, starts_line, is_sure: lettering.is_sure }))
    };
    scene.words.iter().filter_map(token).unzip()
}
