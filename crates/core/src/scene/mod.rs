//! What a view shows, whatever it was read from: words, icons, boxes, lines and pictures, with their styles.
//!
//! A source gives its words as a [`Content`], or [`crate::reading`] finds them. All else is measured in the pixels
//! by `shapes`, so that every kind of source is cut up alike. A new kind of item is added to [`ItemKind`] and found there.

mod blobs;
mod blocks;
mod content;
mod edges;
mod erase;
mod fill;
pub mod foreground;
mod item;
mod outline;
mod page_words;
mod paint;
mod regions;
mod shapes;
mod text_boxes;
mod thumbnail;
mod view;

pub use blocks::measurements;
pub(crate) use content::joined;
pub use content::{BOLD, Content, Glyph, Graphic, Origin, Point, REGULAR, TextBox, TextStyle, Word, covering, text_of};
pub use erase::{erase_word, without_text};
pub use item::{Item, ItemKind, Lettering};
pub use page_words::{page_content, usual_width};
pub use paint::{Border, Fill, Paint, Shadow, mix};
pub use text_boxes::place_words;
pub use view::{Scene, marks};
