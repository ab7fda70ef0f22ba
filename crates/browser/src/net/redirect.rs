//! Tells a redirect to another page from one that only tidies an address.

use percent_encoding::percent_decode_str;
use url::Url;

/// Whether two URLs name the same page. Servers routinely add `https`, `www.`, a final slash or a query, and drop
/// `index.html` or `.html`; none of those counts. Another host, path or `#/route` does.
pub fn is_same_page(one: &str, other: &str) -> bool {
    page_of(one) == page_of(other)
}

fn page_of(address: &str) -> Option<(String, String, &str)> {
    let url = Url::parse(address).ok()?;
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let path = [".html", ".htm", ".php"].iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(&path);
    let path = path.strip_suffix("/index").unwrap_or(path).trim_end_matches('/');
    Some((url.host_str()?.trim_start_matches("www.").into(), path.into(), route_in_fragment(address)))
}

/// The `#/login` of a client-side router. It is empty for the home route, and for a fragment that names an element.
pub fn route_in_fragment(url: &str) -> &str {
    let fragment = url.find('#').map_or("", |at| &url[at..]);
    let route = fragment.split('?').next().unwrap_or_default().trim_end_matches('/');
    if route.starts_with("#/") || route.starts_with("#!/") { route } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_host_path_or_route_is_another_page() {
        for (asked, shown, is_same) in [
            ("http://a.test/docs", "https://www.a.test/docs/?from=x#top", true),
            ("http://a.test/docs/index.html", "http://a.test/docs/", true),
            ("http://a.test/about.html", "http://a.test/about", true),
            ("http://a.test/a%2Cb", "http://a.test/a,b", true),
            ("http://a.test/", "http://a.test/#/", true),
            ("http://a.test/bills", "http://a.test/login?next=/bills", false),
            ("http://a.test/", "http://login.a.test/", false),
            ("http://a.test/#/bills", "http://a.test/#/login", false),
            ("http://a.test/", "about:blank", false),
        ] {
            assert_eq!(is_same_page(asked, shown), is_same, "{asked} {shown}");
        }
    }
}
