//! Pages that are saved in another form than plain HTML.

use super::{compare, pair, problems};

#[test]
fn xht_is_read_as_xhtml() {
    let page = "<html xmlns='http://www.w3.org/1999/xhtml'><head><style><![CDATA[p{color:red}]]></style></head>\
        <body><p>Red pears</p></body></html>";
    let scratch = pair("", "");
    scratch.write("a.xhtml", page).write("a.xht", page);
    scratch.run("compare a.xhtml a.xht --widths 400 --rule exact").exits(0);
}

#[test]
fn mhtml_is_drawn_from_its_parts_without_running_scripts() {
    let scratch = pair("<p style=color:red>Café</p><img src=red.svg>", "");
    let page = super::html(
        "<link rel=stylesheet href=\"cid:sheet@saved\"><p>Café</p><img src=red.svg><script>document.write('Again')</script>",
    );
    let part = |kind: &str, place: &str, body: &str| {
        let body = body.replace('=', "=3D").replace('é', "=C3=A9");
        format!(
            "--cut\r\nContent-Type: {kind}\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Location: {place}\r\n\r\n{body}\r\n"
        )
    };
    let head = "From: <Saved by a test>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\ttype=\"text/html\"; boundary=\"cut\"\r\n\r\n";
    let parts = [
        part("text/html", "https://orchard.test/notes/", &page),
        part("text/css", "cid:sheet@saved", "p{color:red}"),
        part("image/svg+xml", "https://orchard.test/notes/red.svg", &scratch.read("red.svg")),
    ];
    scratch.write("b.html", format!("{head}{}--cut--\r\n", parts.concat()));
    assert_eq!(problems(&compare(&scratch, "--json").exits(0)), [""; 0]);
    scratch.write("b.html", format!("{head}{}--cut--\r\n", parts[..2].concat()));
    compare(&scratch, "").exits(1).says("red.svg is not in the MHTML file");
}
