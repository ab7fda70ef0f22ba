//! Small documents and pictures, made in memory.

use std::io::Cursor;

/// A PDF whose pages are 360 by 240 points, each given as more entries for its dictionary and its content. The font
/// `/F` is Helvetica. `objects` are numbered from 3.
pub fn pdf_with(pages: &[(&str, &str)], objects: &[Vec<u8>]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + objects.len() + 2 * page)).collect();
    let fonts = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
    let tree = format!("<</Type/Pages/Count {}/Kids[{kids}]/MediaBox[0 0 360 240]{fonts}>>", pages.len());
    let mut all = [&[b"<</Type/Catalog/Pages 2 0 R>>".to_vec(), tree.into()], objects].concat();
    for (entries, content) in pages {
        let own =
            if entries.contains("/Contents") { String::new() } else { format!("/Contents {} 0 R", all.len() + 2) };
        all.extend([format!("<</Type/Page/Parent 2 0 R{own}{entries}>>").into(), stream("", content.as_bytes())]);
    }
    let (mut file, mut table) = (b"%PDF-1.7\n".to_vec(), format!("xref\n0 {}\n0000000000 65535 f \n", all.len() + 1));
    for (number, object) in (1..).zip(&all) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    table += &format!("trailer\n<</Size {}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", all.len() + 1, file.len());
    [file, table.into()].concat()
}

pub fn pdf(pages: &[impl AsRef<str>]) -> Vec<u8> {
    pdf_with(&pages.iter().map(|content| ("", content.as_ref())).collect::<Vec<_>>(), &[])
}

pub fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    [format!("<</Length {}{entries}>>\nstream\n", data.len()).as_bytes(), data, b"\nendstream"].concat()
}

/// The icon in the top right corner of every [`slide`].
pub const ICON: &str = "0.9 0.5 0.1 rg 324 204 m 342 204 l 333 222 l f ";

/// The content of a page that looks like no other: a heading, a line of figures, a bar and an icon.
pub fn slide(number: usize) -> String {
    let title = ["Orchard harvest", "Crates by field", "Before spring", "Pressing days", "Any questions?"][number - 1];
    format!(
        "{ICON}0.2 0.4 0.3 rg 24 {} {} 30 re f 0 g BT /F 24 Tf 24 190 Td ({title}) Tj \
        /F 11 Tf 0 -26 Td (Field {number} gave 1,35{number} crates in all) Tj ET",
        number * 21,
        60 + number * 45,
    )
}

pub fn deck(numbers: &[usize]) -> Vec<u8> {
    pdf(&numbers.iter().map(|number| slide(*number)).collect::<Vec<_>>())
}

/// A drawing of 400 by 200: a green band over a dark square, which stands further right for a higher `number`.
pub fn card_svg(number: u32) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='400' height='200' viewBox='0 0 400 200'>\
        <path d='M0 0h400v200H0z' fill='#fff'/><path d='M0 0h400v40H0z' fill='#2f6b4f'/>\
        <path d='M{} 80h80v80h-80z' fill='#222'/></svg>",
        number * 80
    )
}

/// [`card_svg`] as a PNG of some width.
pub fn card_png(number: u32, width: u32) -> Vec<u8> {
    let picture = image::RgbImage::from_fn(width, width / 2, |x, y| match (x * 400 / width, y * 400 / width) {
        (_, ..40) => [0x2f, 0x6b, 0x4f].into(),
        (x, 80..160) if x / 80 == number => [0x22; 3].into(),
        _ => [0xff; 3].into(),
    });
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}
