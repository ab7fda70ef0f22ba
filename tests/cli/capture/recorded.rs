//! A recording draws what the live page drew, whatever its scripts did to make it.

use serde_json::json;

use super::web::Web;
use super::{html, pair};
use crate::support::{Scratch, table};

/// Records `a.html`, and gives the form that it got.
fn record(scratch: &Scratch, flags: &str) -> serde_json::Value {
    scratch.run(&format!("-C suite record a.html --widths 400 --height 300 --json {flags}")).exits(0).json()["cases"][0]
        .take()
}

/// The page is recorded as DOM, and the recording is the same as the live page to the pixel.
fn is_kept(body: &str, flags: &str) {
    let scratch = pair(body, "");
    assert_eq!(record(&scratch, flags), json!({ "name": "a", "form": "dom" }));
    scratch
        .run(&format!(
            "compare suite/recordings/a.recording.json a.html --widths 400 --height 300 --rule exact {flags}"
        ))
        .exits(0);
}

table! { is_kept;
    markup_that_no_parser_would_make: "NOTE<script>n.append(document.createElement('div'),'Figs');n.lastElementChild.append('Plums')</script>", "";
    a_script_counts_as_a_sibling: "<style>p:last-child{color:red}</style>NOTE<script></script>", "";
    pictures_and_fonts: "<style>@font-face{font-family:F;src:url(face.woff?v=2)}p{font-family:F;background:url(blue.svg)}</style>NOTE<img src='red.png?sig=1'>", "";
    a_font_that_a_script_made: "<p style=font-family:F>Pears<script>fetch('face.ttf').then(r=>r.arrayBuffer()).then(b=>document.fonts.add(new FontFace('F',b)))</script>", "";
    a_blob: "<img id=i><p id=n>Pears<script>fetch('red.png').then(r=>r.blob()).then(b=>{i.src=URL.createObjectURL(b);i.onload=()=>URL.revokeObjectURL(i.src);n.style.background=`url(${URL.createObjectURL(b)})`})</script>", "";
    inserted_rules: "<style id=s></style>NOTE<script>s.sheet.insertRule('p{color:#c00}')</script>", "";
    adopted_sheets: "NOTE<script>s=new CSSStyleSheet;s.replaceSync('p{color:#c00}');document.adoptedStyleSheets=[s]</script>", "--css 'h1{color:blue}'";
    a_closed_shadow_root: "<style>x-card:not(:defined){display:none}</style><x-card>Figs</x-card><script>customElements.define('x-card',class extends HTMLElement{connectedCallback(){this.attachShadow({mode:'closed'}).innerHTML='<style>b{color:#c00}</style><b><slot></slot></b>'}})</script>", "";
    a_shorthand_with_a_variable_beside_a_longhand: "<style id=s>p{--gap:30px}</style>NOTE<script>s.sheet.insertRule('#n{padding:var(--gap);padding-top:0}');s.sheet.insertRule('p::after{content:\"Figs\";margin:var(--gap);margin-top:0}');n.style.margin='var(--gap)';n.style.marginTop=0</script>", "";
    a_field_that_the_user_left_invalid: "<style>:user-invalid{background:#fcc}</style><input type=email>NOTE", "--step 'fill input figs' --step 'click #n'";
    a_custom_state: "<style>x-tag:state(ripe){color:#c00}</style><x-tag>Figs</x-tag><script>customElements.define('x-tag',class extends HTMLElement{constructor(){super();this.attachInternals().states.add('ripe')}})</script>", "";
    a_selector_on_an_address: "<style>[href^='mailto:']{color:#c00}a[href$='.pdf']::after{content:'*'}</style><a href=mailto:ann@example.com>Ann</a><a href=/a.pdf>Map</a><a>None</a>", "";
    a_canvas: "<canvas id=c width=90 height=40></canvas><script>c.getContext('2d').fillText('Pears',5,20)</script>", "";
    a_canvas_that_cannot_be_read: "<canvas id=c style=display:block></canvas><script>o=c.transferControlToOffscreen().getContext('2d');o.fillRect(9,9,40,40)</script>", "";
    a_video: "<video src=moving.webm autoplay muted style=display:block></video>", "";
    a_frame: "<iframe srcdoc='<img src=red.png><script>document.write(`Figs`)</script>'></iframe>", "";
    a_sandboxed_frame: "<iframe sandbox srcdoc='<p>Figs' style=display:block></iframe>", "";
    inline_drawings: "<svg width=80 height=40 viewBox='0 0 80 40'><defs><circle id=c r=15 stroke-width='4' stroke=red /></defs><use xlink:href=#c x=20 y=20 /></svg><math><mfrac><mi>a</mi><mi>b</mi></mfrac></math>", "";
    form_values: "<input id=a><input id=b type=checkbox><select id=c><option>Fig<option>Pear</select><textarea id=d>Old</textarea><input id=e type=password><script>a.value='Plum';b.checked=true;c.value='Pear';d.value='New';e.value='abc'</script>", "";
    a_modal_dialog: "<dialog id=d><button>Close</button></dialog><b onclick=d.showModal()>Open</b>", "--step 'click b'";
    a_popover: "<button popovertarget=p>Open</button><p id=p popover>Figs", "--step 'click button'";
    a_finished_script_animation: "NOTE<script>n.animate({translate:'40px'},{duration:300,fill:'forwards'})</script>", "";
    an_attribute_that_a_style_reads: "<style>p::after{content:attr(data-note)}[aria-current]{color:#c00}</style><p data-note=Figs aria-current=page>", "";
    hover_and_focus: "<style>a:hover{color:#c00}</style><input><a href=#>Book</a>", "--step 'fill input Figs' --step 'hover a'";
    a_target: "<style>:target{background:#fd8}</style><a href=#n>Go</a>FAR NOTE", "--step 'click a'";
    a_scrolled_page: "<nav style='position:sticky;top:0;background:#fd8'>Menu</nav>FAR NOTE FAR", "--step 'scroll #n'";
    a_scrolled_box: "<div id=s style='height:40px;overflow:auto'>NOTE NOTE<p>End</div><script>s.scrollTop=70</script>", "";
    an_unrolled_scroller: "<main style='height:100vh;overflow:auto'>FAR NOTE</main>", "";
    a_phone: "<meta name=viewport content=width=device-width><style>@media(pointer:coarse){p{color:#c00}}</style>NOTE", "--mobile --scale 2";
    one_element: "FAR<p data-part=note>Pears</p>", "--element '[data-part=note]' --dark";
    a_dead_picture_that_was_accepted: "NOTE<img src=gone.png width=40 height=40>", "--accept-problems";
}

#[test]
fn quirks_mode_and_each_widths_own_markup_are_kept() {
    let scratch = Scratch::new();
    scratch.write(
        "a.html",
        "<body style=font-size:30px><table><td><script>document.write(innerWidth<500?'Narrow':'Wide')</script></table>",
    );
    scratch.run("record a.html --widths 400,600").exits(0).says("as DOM");
    scratch.run("compare recordings/a.recording.json a.html --widths 400,600 --rule exact").exits(0);
    scratch.run("compare recordings/a.recording.json a.html --widths 420").exits(0).says("recorded at 400, 600");
}

#[test]
fn a_recording_needs_no_server_for_sheets_from_other_hosts() {
    let scratch = pair("", "");
    let web = Web::serve(&scratch);
    scratch
        .write("skin/site.css", "p{color:#c00;background:url(dot.svg)}")
        .write("skin/dot.svg", super::samples::svg("<circle r='9'/>"));
    scratch.write("a.html", html(&format!("<link rel=stylesheet href='{}'>NOTE", web.url("moved?to=/skin/site.css"))));
    assert_eq!(record(&scratch, "")["form"], "dom");
    let requests = web.requests().len();
    scratch.write("b.html", html("<link rel=stylesheet href=skin/site.css>NOTE"));
    scratch.run("compare suite/recordings/a.recording.json b.html --widths 400 --height 300 --rule exact").exits(0);
    assert_eq!(web.requests().len(), requests);
}

#[test]
fn a_page_that_cannot_be_made_again_is_recorded_as_pixels_and_still_checked() {
    let highlight = "<style>::highlight(h){background:#fd0}</style>NOTE\
        <script>r=new Range;r.selectNodeContents(n);CSS.highlights.set('h',new Highlight(r))</script>";
    let scratch = pair(highlight, "");
    let case = record(&scratch, "");
    assert!(case["form"] == "pixels" && case["reason"].as_str().unwrap().contains("at 400px"), "{case}");
    scratch.run("-C suite check").exits(0).says("recorded as pixels");
    scratch.edit("a.html", "#fd0", "#0df").run("-C suite check").exits(1);
    scratch
        .run("compare suite/recordings/a.recording.json a.html --widths 500")
        .exits(2)
        .says("no screenshot at 500px");
}
