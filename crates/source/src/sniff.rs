//! Recognises files that stand where a real one should be: Git LFS pointers and saved error pages.

/// Extensions of formats that are never HTML or XML.
const BINARY_EXTENSIONS: &[&str] = &[
    "pdf", "png", "jpg", "jpeg", "webp", "gif", "bmp", "tif", "tiff", "avif", "pptx", "ppt", "odp", "docx", "doc",
    "odt", "fig",
];

/// What someone's own design for an error page has, and a server's built-in one lacks.
const SIGNS_OF_DESIGN: &[&str] = &["<style", "<link", "<script", "<img", "<svg", "class=", "style="];

/// Why a text file cannot be what its name says, if it cannot. `text` is its start in lower case, and `is_markup` says
/// that it would be drawn as a web page.
pub fn placeholder(text: &str, extension: &str, is_markup: bool) -> Option<String> {
    const DOWNLOAD: &str = "a download probably failed or needed a login; download it again";
    if text.starts_with("version https://git-lfs.github.com/spec/") {
        Some("this is a Git LFS pointer and not the file itself; run `git lfs pull`".into())
    } else if !is_markup {
        None
    } else if BINARY_EXTENSIONS.contains(&extension) || extension == "svg" && !text.contains("<svg") {
        Some(format!("this is an HTML page and not a .{extension} file, so {DOWNLOAD}, or rename it to .html"))
    } else {
        error_status(text).map(|status| format!("this is a server's error page ({status}), so {DOWNLOAD}"))
    }
}

/// The HTTP status in the title of an unstyled page, as in `404 Not Found` or `Error 503`.
fn error_status(text: &str) -> Option<u16> {
    const REASONS: &[&str] = &[
        "bad request",
        "unauthorized",
        "authorization required",
        "forbidden",
        "not found",
        "gone",
        "too many requests",
        "server error",
        "bad gateway",
        "unavailable",
        "gateway time",
    ];
    if SIGNS_OF_DESIGN.iter().any(|sign| text.contains(sign)) {
        return None;
    }
    let title = text.split_once("<title>")?.1.split('<').next()?;
    let status = title.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).next()?;
    let is_error = title.trim_start().starts_with("error") || REASONS.iter().any(|reason| title.contains(reason));
    ((400..600).contains(&status) && is_error).then_some(status)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unstyled_page_with_a_status_in_its_title_is_an_error_page() {
        for (text, status) in [
            ("<title>404 not found</title><h1>not found</h1>", Some(404)),
            ("<title>502 bad gateway</title>", Some(502)),
            ("<title>error 403</title>", Some(403)),
            ("<title>404 not found</title><link rel=stylesheet href=a.css>", None),
            ("<title>500 recipes with pears</title>", None),
            ("<title>not found in 2020</title>", None),
            ("<p>404 not found", None),
        ] {
            assert_eq!(error_status(text), status, "{text}");
        }
    }
}
