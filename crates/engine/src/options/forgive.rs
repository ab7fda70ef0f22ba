//! What cannot be had, and is therefore judged more loosely.

use serde::Deserialize;
use serde::de::Error;
use serde_json::Value;

/// What a comparison forgives beyond its usual tolerance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forgive {
    /// Text is judged by its words, place, size, weight and colour, and not by the shapes or widths of its glyphs.
    pub fonts: bool,
    /// A picture or an icon is judged by its box and its presence.
    pub pictures: bool,
}

/// From `"fonts,pictures"` or a list.
impl<'de> Deserialize<'de> for Forgive {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let given = Value::deserialize(input)?;
        let items = given.as_array().map_or(std::slice::from_ref(&given), Vec::as_slice);
        let mut forgive = Self::default();
        for name in items.iter().flat_map(|item| item.as_str().unwrap_or("?").split(',')).map(str::trim) {
            match name {
                "fonts" => forgive.fonts = true,
                "pictures" => forgive.pictures = true,
                "" => {}
                _ => {
                    return Err(D::Error::custom(format!("{given} cannot be forgiven; write fonts, pictures or both")));
                }
            }
        }
        Ok(forgive)
    }
}
