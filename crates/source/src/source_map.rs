//! Leads from a place in a compiled stylesheet to the line that its author wrote.

use std::path::PathBuf;

/// What a stylesheet says of where it came from.
#[derive(Default)]
pub struct SheetOrigin {
    /// Its address, unless it is the text of an element.
    pub url: Option<String>,
    /// The address in its `sourceMappingURL` comment.
    pub map_url: Option<String>,
    /// The file that Vite's development server made it from.
    pub vite_file: Option<PathBuf>,
    /// How many line ends it has.
    pub line_ends: usize,
}

pub enum SourceMap {
    /// A source map, and the user's name for each of its sources.
    Mapped(Box<sourcemap::SourceMap>, Vec<String>),
    /// The name of the one file whose lines the sheet keeps.
    SameLines(String),
}

impl SourceMap {
    pub fn parse(json: &[u8], name: impl Fn(&str) -> String) -> Option<Self> {
        let map = match sourcemap::decode_slice(json).ok()? {
            sourcemap::DecodedMap::Regular(map) => map,
            sourcemap::DecodedMap::Index(sections) => sections.flatten().ok()?,
            sourcemap::DecodedMap::Hermes(_) => return None,
        };
        let names = map.sources().map(name).collect();
        Some(Self::Mapped(map.into(), names))
    }

    /// The file and the line, from 1, for a line and a UTF-16 column of the sheet, both from 0.
    pub fn locate(&self, line: u32, column: u32) -> Option<(String, u32)> {
        match self {
            Self::Mapped(map, names) => {
                let token = map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?;
                Some((names.get(token.get_src_id() as usize)?.clone(), token.get_src_line().saturating_add(1)))
            }
            Self::SameLines(name) => Some((name.clone(), line + 1)),
        }
    }
}

/// The address in the last `sourceMappingURL` comment of a sheet.
pub fn map_url(css: &str) -> Option<&str> {
    let (_, comment) = css.rsplit_once("/*# sourceMappingURL=")?;
    comment.split_once("*/").map(|(url, _)| url.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_leads_to_the_last_mapping_before_it_on_its_own_line() {
        let json = br#"{"version":3,"sources":["a.scss"],"names":[],"mappings":"AAEA,KACE;"}"#;
        let map = SourceMap::parse(json, |source| format!("src/{source}")).unwrap();
        let lines = [(0, 4), (0, 5), (0, 90), (1, 0)].map(|(line, column)| map.locate(line, column));
        assert_eq!(lines, [Some(3), Some(4), Some(4), None].map(|line| line.map(|line| ("src/a.scss".into(), line))));
        assert_eq!(map_url("a{}\n/*# sourceMappingURL=a.css.map */\n"), Some("a.css.map"));
    }
}
