//! Finds the connected groups of edges in a picture: lines of text, icons, photos.

use fidelis_core::picture::{Picture, Rgb};
use fidelis_core::result::Rect;

/// Neighbouring pixels that differ by more than this many levels in a channel are an edge, not JPEG noise or a gradient.
const EDGE_LEVELS: u8 = 40;

/// Edges this close belong to one blob. The gaps are a space between words, and the space below the dot of an i.
const MAX_GAP_X_PX: i32 = 10;
const MAX_GAP_Y_PX: i32 = 3;

/// How many rows are searched. A few screens hold enough, and a picture may have 200,000.
const MAX_ROWS: u32 = 2400;

/// Edges that lie close together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blob {
    pub rect: Rect,
    /// How many of its pixels are edges.
    pub edges: u64,
}

/// The largest difference in any channel.
pub(super) fn distance(a: Rgb, b: Rgb) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or_default()
}

/// The picture's blobs, from the top down. Each run of edges in a row joins the blobs that it touches.
pub(super) fn find(picture: &Picture) -> Vec<Blob> {
    let (mut open, mut finished): (Vec<Blob>, Vec<Blob>) = (Vec::new(), Vec::new());
    // For each open blob, the runs of its last rows. Testing its bounding box would merge a frame with its contents.
    let mut recent_runs: Vec<Vec<Rect>> = Vec::new();
    for y in 0..picture.height().min(MAX_ROWS) as i32 {
        for mut blob in edge_runs(picture, y) {
            let (neighbourhood, mut runs) = (blob.rect.grown(MAX_GAP_X_PX / 2, MAX_GAP_Y_PX), vec![blob.rect]);
            while let Some(at) =
                recent_runs.iter().position(|other| other.iter().any(|rect| rect.overlaps(neighbourhood)))
            {
                let other = open.swap_remove(at);
                blob = Blob { rect: blob.rect.union(other.rect), edges: blob.edges + other.edges };
                runs.extend(recent_runs.swap_remove(at));
            }
            open.push(blob);
            recent_runs.push(runs);
        }
        for at in (0..open.len()).rev() {
            recent_runs[at].retain(|rect| rect.y + MAX_GAP_Y_PX > y);
            if recent_runs[at].is_empty() {
                recent_runs.swap_remove(at);
                finished.push(open.swap_remove(at));
            }
        }
    }
    finished.append(&mut open);
    finished.sort_by_key(|blob| (blob.rect.y, blob.rect.x));
    finished
}

fn edge_runs(picture: &Picture, y: i32) -> Vec<Blob> {
    let is_edge = |&x: &i32| {
        [(1, 0), (0, 1)]
            .iter()
            .any(|(dx, dy)| distance(picture.pixel(x, y), picture.pixel(x + dx, y + dy)) > EDGE_LEVELS)
    };
    let edges: Vec<i32> = (0..picture.width() as i32).filter(is_edge).collect();
    let blob =
        |run: &[i32]| Blob { rect: Rect::between(run[0], y, run[run.len() - 1] + 1, y + 1), edges: run.len() as u64 };
    edges.chunk_by(|a, b| b - a <= MAX_GAP_X_PX).map(blob).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_frame_surrounds_is_a_blob_of_its_own() {
        let mut picture = Picture::filled(200, 120, [255; 3]);
        picture.fill(10, 10, 180, 100, [0; 3]);
        picture.fill(12, 12, 176, 96, [255; 3]);
        picture.fill(90, 50, 16, 16, [200, 0, 0]);
        let rects: Vec<String> = find(&picture).iter().map(|blob| blob.rect.to_string()).collect();
        assert_eq!(rects, ["9,9,181,101", "89,49,17,17"]);
    }
}
