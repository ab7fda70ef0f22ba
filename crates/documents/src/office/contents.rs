//! Reads from an Office file what LibreOffice does not report: damage, hidden slides, fonts and linked pictures.

use std::collections::{BTreeMap, BTreeSet};

use roxmltree::Node;

use super::package::{Package, all, attribute, damaged};
use super::shapes::{self, Shape};
use super::typefaces;

const PRESENTATION: &str = "ppt/presentation.xml";
const ENCRYPTED: &str = "the file is encrypted; save a copy without its password, or export it as PDF";

/// What an Office file holds.
#[derive(Default)]
pub(super) struct Contents {
    /// The program that it was most likely made in.
    pub program: &'static str,
    /// How many slides it has, if it is a presentation.
    pub slides: Option<usize>,
    /// The numbers of its hidden slides, from 1.
    pub hidden: Vec<u32>,
    /// The font families that its text asks for.
    pub fonts: BTreeSet<String>,
    /// Pictures that are linked and not embedded.
    pub linked: BTreeSet<String>,
    /// The shapes of each slide of a PowerPoint file.
    pub shapes: Vec<Vec<Shape>>,
}

impl Contents {
    /// An error says what is wrong with the file.
    pub(super) fn of(bytes: &[u8]) -> Result<Self, String> {
        if !bytes.starts_with(b"PK") {
            return Self::of_compound_file(bytes);
        }
        let mut package = Package::open(bytes)?;
        let contents = if package.has(PRESENTATION) {
            Self::of_powerpoint(&mut package)?
        } else if !package.names("word/document").is_empty() {
            Self::of_word(&mut package)?
        } else if package.has("content.xml") {
            Self::of_open_document(&mut package)?
        } else {
            return Err("a zip file, but no PPTX, ODP or DOCX; unpack it, or export it as PDF".into());
        };
        if contents.slides == Some(0) { Err("the presentation has no slides".into()) } else { Ok(contents) }
    }

    /// The container of PPT and DOC files, and of encrypted newer ones. Its names are in UTF-16.
    fn of_compound_file(bytes: &[u8]) -> Result<Self, String> {
        let holds = |name: &str| {
            let name: Vec<u8> = name.encode_utf16().flat_map(u16::to_le_bytes).collect();
            bytes.windows(name.len()).any(|window| window == name)
        };
        match ["EncryptedPackage", "PowerPoint Document", "WordDocument"].map(holds) {
            [true, ..] => Err(ENCRYPTED.into()),
            [_, true, _] => Ok(Self { program: "PowerPoint", ..Self::default() }),
            [.., true] => Ok(Self { program: "Word", ..Self::default() }),
            _ => Err("no presentation or text document, or a damaged one; export it as PDF".into()),
        }
    }

    fn of_powerpoint(package: &mut Package) -> Result<Self, String> {
        let slides = slides(package)?;
        let mut contents = Self { program: "PowerPoint", slides: Some(slides.len()), ..Self::default() };
        let width = package.read(PRESENTATION, |root| all(root, "sldSz").next()?.attribute("cx")?.parse().ok())?;
        for (number, slide) in (1..).zip(&slides) {
            package.read(slide, |root| {
                contents.hidden.extend(matches!(root.attribute("show"), Some("0" | "false")).then_some(number));
                contents.shapes.extend(width.map(|width| shapes::of(root, width)));
            })?;
            contents.linked.extend(linked_pictures(package, slide)?);
        }
        contents.fonts = typefaces::of_powerpoint(package, &slides)?;
        Ok(contents)
    }

    fn of_word(package: &mut Package) -> Result<Self, String> {
        let parts = ["word/document", "word/header", "word/footer"].map(|start| package.names(start)).concat();
        let mut contents = Self { program: "Word", fonts: typefaces::of_word(package, &parts)?, ..Self::default() };
        for part in &parts {
            contents.linked.extend(linked_pictures(package, part)?);
        }
        Ok(contents)
    }

    fn of_open_document(package: &mut Package) -> Result<Self, String> {
        let manifest = "META-INF/manifest.xml";
        if package.has(manifest) && package.read(manifest, |root| all(root, "encryption-data").count() > 0)? {
            return Err(ENCRYPTED.into());
        }
        let fonts = typefaces::of_open_document(package)?;
        package.read("content.xml", |root| {
            let is_hiding = |style: &Node| style.children().any(|set| attribute(set, "visibility") == Some("hidden"));
            let hiding: Vec<_> = all(root, "style").filter(is_hiding).map(|style| attribute(style, "name")).collect();
            let pages: Option<Vec<Node>> = all(root, "presentation").next().map(|body| all(body, "page").collect());
            let numbered = (1..).zip(pages.iter().flatten());
            let hidden = numbered.filter(|(_, page)| hiding.contains(&attribute(**page, "style-name")));
            let pictures = all(root, "image").filter_map(|picture| attribute(picture, "href"));
            Self {
                program: "Microsoft Office",
                slides: pages.as_ref().map(Vec::len),
                hidden: hidden.map(|(number, _)| number).collect(),
                fonts,
                linked: pictures.filter(|at| at.starts_with("../") || at.contains(':')).map(Into::into).collect(),
                shapes: Vec::new(),
            }
        })
    }
}

/// The parts of a PowerPoint file's slides, in the order in which they are shown.
fn slides(package: &mut Package) -> Result<Vec<String>, String> {
    let targets = relations(package, PRESENTATION)?;
    let part = |slide: Node| {
        let id = slide.attributes().find(|id| id.name() == "id" && id.namespace().is_some())?;
        let target = targets.get(id.value())?;
        Some(target.strip_prefix('/').map_or_else(|| format!("ppt/{target}"), Into::into))
    };
    // Sections list the slides again, further down.
    let slides = package.read(PRESENTATION, |root| {
        let list = root.children().filter(|list| list.tag_name().name() == "sldIdLst");
        list.flat_map(|list| all(list, "sldId")).map(part).collect::<Option<Vec<_>>>()
    })?;
    slides.ok_or_else(|| damaged("a slide is listed but is not there"))
}

/// The addresses of the pictures that a part shows but the package does not hold.
fn linked_pictures(package: &mut Package, part: &str) -> Result<Vec<String>, String> {
    let targets = relations(package, part)?;
    package.read(part, |root| {
        let unembedded = all(root, "blip").filter(|picture| attribute(*picture, "embed").is_none_or(str::is_empty));
        unembedded.filter_map(|picture| targets.get(attribute(picture, "link")?).cloned()).collect()
    })
}

/// What a part refers to, by id.
fn relations(package: &mut Package, part: &str) -> Result<BTreeMap<String, String>, String> {
    let (folder, name) = part.rsplit_once('/').unwrap_or_default();
    let list = format!("{folder}/_rels/{name}.rels");
    if !package.has(&list) {
        return Ok(BTreeMap::new());
    }
    package.read(&list, |root| {
        let pair = |link: Node| Some((link.attribute("Id")?.into(), link.attribute("Target")?.into()));
        root.children().filter_map(pair).collect()
    })
}
