//! The font families that an Office file's text asks for, leaving out those that only unused styles name.

use std::collections::BTreeSet;

use roxmltree::Node;

use super::package::{Package, all, attribute};

type Names = BTreeSet<String>;

/// The fonts of the slides' runs of text, and those of the masters and themes if any run leaves the choice to them.
pub(super) fn of_powerpoint(package: &mut Package, slides: &[String]) -> Result<Names, String> {
    let mut families = Names::new();
    let mut inherits = false;
    for slide in slides {
        package.read(slide, |root| {
            for own in all(root, "r").map(latin) {
                inherits |= own.is_empty();
                families.extend(own);
            }
        })?;
    }
    if inherits {
        let masters = package.names("ppt/slideMasters/");
        // The later themes are those of the notes and handouts.
        let themes = (1..=masters.len()).flat_map(|number| package.names(&format!("ppt/theme/theme{number}.")));
        for part in [themes.collect(), masters].concat() {
            families.extend(package.read(&part, latin)?);
        }
    }
    Ok(families)
}

/// The fonts that are named for Latin text. A name such as `+mn-lt` only refers to the theme's.
fn latin(root: Node) -> Names {
    values(root, "latin", "typeface").into_iter().filter(|name| !name.starts_with('+')).collect()
}

/// The fonts of the text in `parts`, of the styles that they use, and of the defaults.
pub(super) fn of_word(package: &mut Package, parts: &[String]) -> Result<Names, String> {
    const STYLES: &str = "word/styles.xml";
    let (mut families, mut themed, mut used) = (Names::new(), Names::new(), Names::new());
    let mut gather = |root: Node| {
        families.extend(values(root, "rFonts", "ascii"));
        themed.extend(values(root, "rFonts", "asciiTheme"));
    };
    for part in parts {
        package.read(part, |root| {
            gather(root);
            used.extend(["pStyle", "rStyle"].into_iter().flat_map(|element| values(root, element, "val")));
        })?;
    }
    if package.has(STYLES) {
        let applies = |style: &Node| {
            attribute(*style, "default") == Some("1")
                || attribute(*style, "styleId").is_some_and(|id| used.contains(id))
        };
        package
            .read(STYLES, |root| all(root, "docDefaults").chain(all(root, "style").filter(applies)).for_each(gather))?;
    }
    for theme in package.names("word/theme/") {
        for (role, element) in [("major", "majorFont"), ("minor", "minorFont")] {
            if themed.iter().any(|name| name.starts_with(role)) {
                families.extend(package.read(&theme, |root| all(root, element).flat_map(latin).collect::<Names>())?);
            }
        }
    }
    Ok(families)
}

/// The fonts of the content's own styles, and of the shared styles that it names.
pub(super) fn of_open_document(package: &mut Package) -> Result<Names, String> {
    const STYLES: &str = "styles.xml";
    let (mut families, used) = package.read("content.xml", |root| {
        let attributes = root.descendants().flat_map(|node| node.attributes());
        let used = attributes.filter(|name| name.name().ends_with("style-name")).map(|name| name.value().to_owned());
        (all(root, "style").flat_map(style_font).collect::<Names>(), used.collect::<Names>())
    })?;
    if package.has(STYLES) {
        package.read(STYLES, |root| {
            let applies = |style: &Node| attribute(*style, "name").is_some_and(|name| used.contains(name));
            families.extend(all(root, "style").filter(applies).flat_map(style_font));
        })?;
    }
    Ok(families)
}

/// The first family that a style names, directly or through a declaration.
fn style_font(style: Node) -> Option<String> {
    let text = style.children().find(|set| set.tag_name().name() == "text-properties")?;
    let declared = || {
        let name = attribute(text, "font-name")?;
        let face = all(style.document().root(), "font-face").find(|face| attribute(*face, "name") == Some(name))?;
        attribute(face, "font-family")
    };
    let first = attribute(text, "font-family").or_else(declared)?.split([',', ';']).next()?;
    Some(first.trim_matches(['\'', '"', ' ']).to_owned()).filter(|family| !family.is_empty())
}

fn values(root: Node, element: &'static str, name: &str) -> Names {
    all(root, element)
        .filter_map(|node| attribute(node, name))
        .filter(|value| !value.is_empty())
        .map(Into::into)
        .collect()
}
