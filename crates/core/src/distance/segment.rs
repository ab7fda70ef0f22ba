//! Cuts a picture into items.

use rayon::prelude::*;

use super::item::{Item, Shape};
use super::{blobs, edges, words};
use crate::layout::Layout;
use crate::picture::Picture;

/// The most items in a picture, the heaviest: the words of about 100 printed pages.
const MAX_ITEMS: usize = 40_000;

/// The widest gap between neighbours on a line, in heights of the taller one.
const NEIGHBOR_REACH: i32 = 3;

/// The items of a picture, from the top. With a layout, its words have their text.
pub fn items(picture: &Picture, layout: Option<&Layout>) -> Vec<Item> {
    let edges::Edges { horizontal, vertical, mut sharp } = edges::find(picture);
    let mut blobs: Vec<_> = layout
        .iter()
        .flat_map(|layout| words::take(layout, &mut sharp))
        .map(|(rect, text)| (rect, Some(text)))
        .collect();
    blobs.extend(blobs::find(&sharp).into_iter().map(|rect| (rect, None)));
    let mut items: Vec<Item> =
        blobs.into_par_iter().with_min_len(256).map(|(rect, text)| Item::blob(picture, rect, text)).collect();
    for (shape, edges) in [(Shape::HorizontalEdge, horizontal), (Shape::VerticalEdge, vertical)] {
        items.extend(edges.into_iter().map(|rect| Item::edge(picture, shape, rect)));
    }
    if items.len() > MAX_ITEMS {
        items.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        items.truncate(MAX_ITEMS);
    }
    items.sort_by_cached_key(|item| (item.rect.y, item.rect.x));
    link_neighbors(&mut items, picture.height());
    items
}

fn link_neighbors(items: &mut [Item], height: u32) {
    let mut order: Vec<usize> = (0..items.len()).filter(|&index| items[index].shape == Shape::Blob).collect();
    order.sort_by_key(|&index| items[index].rect.x);
    let mut last_in_row: Vec<Option<usize>> = vec![None; height as usize];
    for index in order {
        let rect = items[index].rect;
        let is_near = |&left: &usize| {
            let other = items[left].rect;
            items[left].neighbors[1].is_none()
                && rect.x - other.right() <= NEIGHBOR_REACH * rect.height.max(other.height) as i32
        };
        if let Some(left) = last_in_row[items[index].center().1 as usize].filter(is_near) {
            (items[left].neighbors[1], items[index].neighbors[0]) = (Some(index), Some(left));
        }
        last_in_row[rect.y as usize..rect.bottom() as usize].fill(Some(index));
    }
}
