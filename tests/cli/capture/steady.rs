//! Pages that a careless capture gets wrong, each beside a plain page that shows what a visitor comes to see.

use super::web::Web;
use super::{compare, html, pair, problems, table};

/// Enough widths that some tab draws more than one.
const WIDTHS: &str = "--widths 380,480,720,800";

const RED: &str = "<img src=red.svg>";

fn same(plain: &str, hazard: &str) {
    let ran = compare(&pair(plain, hazard), "--json").exits(0);
    assert_eq!(problems(&ran), [""; 0]);
}

fn same_at_all_widths(plain: &str, hazard: &str) {
    let ran = pair(plain, hazard).run(&format!("compare a.html b.html {WIDTHS} --rule exact --json")).exits(0);
    assert_eq!(problems(&ran), [""; 0]);
}

fn repeatable(hazard: &str) {
    same(hazard, hazard);
}

/// The note is lost in the candidate, where only a whole capture sees that.
fn fault_is_seen(page: &str) {
    compare(&pair(page, &format!("{page}<style>#n{{visibility:hidden}}</style>")), "").exits(1);
}

fn never_settles(hazard: &str, selector: &str) {
    let scratch = pair(hazard, hazard);
    let said = problems(&compare(&scratch, "--json").exits(2)).concat();
    assert!(said.contains("unsettled spoils") && said.contains(&format!("--ignore-selector '{selector}'")), "{said}");
    compare(&scratch, &format!("--ignore-selector '{selector}'")).exits(0).omits("settles");
    let area = said.rsplit("--ignore ").next().unwrap();
    compare(&scratch, &format!("--ignore {area}")).exits(0).omits("settles");
}

table! { same;
    transition: "NOTE", "NOTE<style>#n{opacity:0;transition:90s}#n.in{opacity:1}</style><script>onload=()=>{n.offsetTop;n.className='in'}</script>";
    delayed_animation: "NOTE", "NOTE<style>@keyframes k{to{color:black}}#n{color:red;animation:k 9s 90s forwards}</style>";
    endless_animation: "NOTE", "NOTE<style>@keyframes k{to{margin-left:90px}}#n{animation:k 1s infinite}</style>";
    chain_of_animations: "NOTE", "<p id=n></p><script>n.animate({opacity:[0,1]},9e4).onfinish=()=>setTimeout(()=>n.textContent='Pears ripen in September.',900)</script>";
    animation_tied_to_the_view: "FARNOTE", "FARNOTE<style>@keyframes k{from{color:red}}#n{animation:k both;animation-timeline:view()}</style>";
    count_up_by_frames: "<p>300", "<p id=n></p><script>let i=0;(function f(){n.textContent=++i;if(i<300)requestAnimationFrame(f)})()</script>";
    count_up_by_time: "<p>900", "<p id=n></p><script>let t=Date.now(),i=setInterval(()=>{n.textContent=Math.min(900,(Date.now()-t)/9|0)},20)</script>";
    late_timer: "NOTE", "<script>setTimeout(()=>document.body.insertAdjacentHTML('beforeend',`NOTE`),3000)</script>";
    late_picture: RED, "<script>setTimeout(async()=>{await fetch('a.html');document.body.insertAdjacentHTML('beforeend','<img src=red.svg>')},200)</script>";
    distant_timer: "NOTE", "NOTE<script>setTimeout(()=>n.remove(),6e4)</script>";
    carousel_by_interval: "NOTE", "NOTE<script>let i=0;setInterval(()=>n.textContent=++i,2000)</script>";
    slow_poll_that_ends: "NOTE", "<script>const t=setInterval(()=>{clearInterval(t);document.body.insertAdjacentHTML('beforeend',`NOTE`)},2000)</script>";
    carousel_by_timeout: "<p>1", "<p id=n></p><script>let i=0;(function next(){n.textContent=++i;setTimeout(next,2000)})()</script>";
    idle_frame_loop: "NOTE", "NOTE<script>(function f(){n.title='';requestAnimationFrame(f)})()</script>";
    busy_wait: "NOTE", "NOTE<script>for(const t=Date.now();Date.now()<t+300;);</script>";
    gif: RED, "<img src=moving.gif>";
    animated_png: RED, "<img src=moving.png>";
    animated_svg_picture: RED, "<img src=moving.svg>";
    video: "<video src=moving.webm></video>", "<video src=moving.webm autoplay muted></video>";
    smil: "<svg><rect width=90 height=9 /></svg>", "<svg><rect width=1 height=9><animate attributeName=width to=90 dur=90s fill=freeze /><animate attributeName=y to=90 dur=1s repeatCount=indefinite /></rect></svg>";
    marquee: "<marquee scrollamount=0>Fresh cider</marquee>", "<marquee>Fresh cider</marquee>";
    caret: "<input style=outline:none>", "<input style=outline:none autofocus>";
    shadow_tree: "<div><p style=margin:0;padding:12px>Late</div>", "<div id=h></div><script>const r=h.attachShadow({mode:'closed'});r.innerHTML='<style>@keyframes k{from{opacity:0}}p{margin:0;padding:12px;animation:k 90s}</style><p>Late'</script>";
    frame: "FAR<iframe srcdoc=Late></iframe>", "FAR<iframe loading=lazy srcdoc=\"<style>@keyframes k{from{opacity:0}}body{animation:k 90s}</style><body><script>setTimeout(()=>document.body.append('Late'),900)</script>\"></iframe>";
    sandboxed_frame_far_down: "FAR<iframe srcdoc=Far></iframe>", "FAR<iframe sandbox srcdoc=Far></iframe>";
    worker: "<p>42", "<p id=n></p><script>new Worker(URL.createObjectURL(new Blob(['setTimeout(()=>postMessage(42),300)']))).onmessage=e=>n.textContent=e.data</script>";
    database: "<p>Open", "<p id=n></p><script>indexedDB.open('d').onsuccess=()=>n.textContent='Open'</script>";
    dialogs_and_popups: "NOTE", "NOTE<script>alert(1);confirm(2);prompt(3);open('a.html');print()</script>";
    scrolled_by_script: "NOTEFAR", "NOTEFAR<script>scrollTo(0,900)</script>";
    header_that_shrinks_for_good: "NOTEFAR<style>#n{position:fixed;top:0}</style>", "NOTEFAR<style>#n{position:fixed;top:0}.small{font-size:9px}</style><script>onscroll=()=>n.className='small'</script>";
    sticky_header_with_smooth_scrolling: "NOTEFAR", "NOTEFAR<style>html{scroll-behavior:smooth}#n{position:sticky;top:0}</style><script>onscroll=()=>n.style.color=scrollY?'red':''</script>";
    shown_on_smooth_scroll: "FARNOTEFAR", "FARNOTEFAR<style>html{scroll-behavior:smooth}#n{opacity:0;transition:2s}</style><script>let t;addEventListener('scroll',()=>{clearTimeout(t);t=setTimeout(()=>{if(n.getBoundingClientRect().top<innerHeight)n.style.opacity=1},100)})</script>";
    shown_only_while_in_view: "FARNOTEFAR", "FARNOTEFAR<style>#n{opacity:0;transition:1s}#n.in{opacity:1}</style><script>new IntersectionObserver(e=>n.classList.toggle('in',e.at(-1).isIntersecting),{threshold:1}).observe(n)</script>";
    shown_between_snap_points: "FARNOTEFAR", "FARNOTEFAR<style>html{scroll-snap-type:y mandatory}h1,div{scroll-snap-align:start}#n{opacity:0}</style><script>new IntersectionObserver(e=>{if(e[0].isIntersecting)n.style.opacity=1}).observe(n)</script>";
    lazy_background: "FAR<p style=background:red>", "FAR<p id=n></p><script>new IntersectionObserver(e=>{if(e[0].isIntersecting)n.style.background='url(red.png)'}).observe(n)</script>";
    lazy_picture_by_script: "FAR<img src=red.svg>", "FAR<img id=i data-src=red.svg><script>new IntersectionObserver(e=>{if(e[0].isIntersecting)i.src=i.dataset.src}).observe(i)</script>";
    skipped_content: "FARNOTE", "FAR<div style=content-visibility:auto>NOTE</div>";
    body_as_the_scroller: "FARNOTE", "FARNOTE<style>html{overflow:hidden;height:100%}body{overflow:auto;height:100%}</style>";
    application_shell: "FARNOTE", "<main>FARNOTE</main><style>body{position:fixed;inset:0;display:flex;flex-direction:column}main{flex:1;overflow:auto}</style>";
    shown_inside_a_scroller: "FARNOTE", "<main id=m style=height:700px;overflow:auto>FARNOTE</main><script>n.style.opacity=0;m.onscroll=()=>n.style.opacity=1</script>";
    sideways_overflow_that_is_hidden: "NOTE", "NOTE<style>body{overflow-x:hidden}#n{width:2000px}</style>";
    overflow_to_the_left: "NOTE<style>html{direction:rtl;overflow-x:hidden}</style>", "NOTE<style>html{direction:rtl;overflow-x:hidden}#n{width:2000px}</style>";
    optional_font: "NOTE<style>@font-face{font-family:F;src:url(face.woff)}#n{font-family:F}</style>", "NOTE<style>@font-face{font-family:F;src:url(face.woff);font-display:optional}#n{font-family:F}</style>";
    strict_security_policy: "<input style=outline:none>", "<input style=outline:none autofocus><script>document.head.append(Object.assign(document.createElement('meta'),{httpEquiv:'Content-Security-Policy',content:\"default-src 'none'\"}))</script>";
    locale_and_zone: "<p>1/1/1970, 12:00:00 AM en-US", "<p id=n></p><script>n.textContent=new Date(0).toLocaleString().replace(/\\s/g,' ')+' '+navigator.language</script>";
}

/// The candidate leads to the reference. It is followed there, and the redirect is named.
fn is_followed(redirect: &str) {
    let found = problems(&compare(&pair("NOTE", redirect), "--json").exits(0));
    assert!(matches!(&found[..], [one] if one.starts_with("candidate redirect")), "{found:?}");
}

table! { is_followed;
    redirect_by_script: "<script>setTimeout(()=>location='a.html',500)</script>";
    redirect_by_refresh: "<meta http-equiv=refresh content='3; url=a.html'>";
}

table! { repeatable;
    clocks: "<p id=n></p><script>setInterval(()=>n.textContent=[Date(),performance.now(),new Intl.DateTimeFormat('en',{timeStyle:'full'}).format()],100)</script>";
    dice: "<p id=n></p><script>n.textContent=[Math.random(),crypto.randomUUID(),crypto.getRandomValues(new Uint32Array(2)),location.origin]</script>";
    canvas_moved_by_time: "<canvas id=c></canvas><script>const g=c.getContext('2d');(function f(t){c.width=300;g.fillRect(t/9%200,0,9,9);requestAnimationFrame(f)})(0)</script>";
    progress_without_a_value: "<progress></progress>";
}

table! { same_at_all_widths;
    width_read_once: "NOTE<style>@media(min-width:700px){#n{color:red}}</style>", "NOTE<script>if(n.offsetWidth>=700)n.style.color='red'</script>";
    width_asked_once: "NOTE<style>@media(min-width:700px){#n{color:red}}</style>", "NOTE<script>if(matchMedia('(min-width:700px)').matches)n.style.color='red'</script>";
    resize_handlers: "NOTEFAR", "NOTEFAR<script>onresize=()=>n.remove()</script>";
    transition_between_widths: "NOTE<style>@media(min-width:700px){#n{color:red}}</style>", "NOTE<style>body{container-type:inline-size}#n{transition:90s}@container(min-width:700px){#n{color:red}}</style>";
    picture_sources: "<div></div><style>div{width:40px;height:40px;background:red}@media(min-width:700px){div{background:blue}}</style>", "<picture><source media='(min-width:700px)' srcset=blue.svg><img src=red.svg style=display:block></picture>";
    smaller_picture_at_a_greater_width: "<div></div><style>div{width:40px;height:40px;background:blue}@media(min-width:700px){div{background:red}}</style>", "<img srcset='red.svg 300w,blue.svg 900w' sizes='(min-width:700px) 30vw,100vw' width=40 height=40 style=display:block>";
    first_visit_each_time: "NOTE", "NOTE<script>innerWidth;if(localStorage.a||sessionStorage.a||document.cookie||name)n.remove();onpagehide=onbeforeunload=()=>localStorage.a=1;localStorage.a=sessionStorage.a=name=1;document.cookie='a=1'</script>";
    measured_before_its_font: "<p>Same", "<p id=n></p><b id=b style=font-family:F;position:absolute;opacity:0>iiii</b><style>@font-face{font-family:F;src:url(face.ttf)}</style><script>n.textContent=b.offsetWidth>30?'Same':'Other'</script>";
}

table! { fault_is_seen;
    at_the_foot_of_a_page_of_several_bands: "<div style=height:70000px></div>NOTE";
    inside_the_main_scroller: "<main style=height:90vh;overflow:auto><section style=height:100%></section>FARNOTE</main>";
}

table! { never_settles;
    counter: "NOTE<script>let i=0;setInterval(()=>n.textContent=i++,1)</script>", "p#n";
    blinker: "NOTE<script>setInterval(()=>n.style.color=n.style.color?'':'red',500)</script>", "p#n";
    canvas_moved_by_frames: "<canvas id=c></canvas><script>let x=0;const g=c.getContext('2d');(function f(){c.width=300;g.fillRect(x++%200,0,9,9);requestAnimationFrame(f)})()</script>", "canvas#c";
}

#[test]
fn slow_answers_are_waited_for_and_no_time_passes_meanwhile() {
    let scratch = pair("<p>Arrived</p><img src=red.svg>", "");
    let web = Web::serve(&scratch);
    let script = "const stop=new AbortController;setTimeout(()=>stop.abort(),100);\
        fetch('word.txt?slow',stop).then(got=>got.text()).then(word=>n.outerHTML=`<p>${word}</p><img src=red.svg?slow>`)";
    scratch.write("word.txt", "Arrived").write("b.html", html(&format!("<p id=n></p><script>{script}</script>")));
    scratch.run(&format!("compare a.html {} --widths 400 --rule exact", web.url("x?to=/b.html"))).exits(0);
}

#[test]
fn a_frame_from_another_origin_is_drawn_far_down_the_page() {
    let scratch = pair("FAR<iframe src=inner.html></iframe>", "");
    let web = Web::serve(&scratch);
    scratch.write("inner.html", html("<script>setTimeout(()=>document.body.append('Late'),900)</script>"));
    scratch.write("b.html", html(&format!("FAR<iframe src={}></iframe>", web.url("inner.html"))));
    compare(&scratch, "").exits(0);
}

#[test]
fn an_address_with_a_fragment_is_loaded_afresh_at_each_width() {
    let scratch = pair("FARNOTEFAR<script>n.append(innerWidth)</script>", "");
    let web = Web::serve(&scratch);
    scratch.run(&format!("compare a.html {} {WIDTHS} --rule exact", web.url("a.html#n"))).exits(0);
}

#[test]
fn a_page_without_an_end_is_cut_and_says_so() {
    let page = "FAR<script>onscroll=()=>{if(scrollY+innerHeight>=document.body.offsetHeight)document.body.insertAdjacentHTML('beforeend','<p style=height:500px>More')}</script>";
    compare(&pair(page, page), "").exits(0).says("grows whenever it is scrolled");
}

#[test]
fn a_page_is_read_in_the_encoding_that_it_was_saved_in() {
    let scratch = pair("<p>Café “Ωμέγα”", "");
    let text = scratch.read("a.html");
    let wide: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let greek = text.replace("utf-8", "windows-1253").replace('é', "&eacute;");
    for saved in
        [wide, text.replace("<meta charset=utf-8>", "").into(), encoding_rs::WINDOWS_1253.encode(&greek).0.into()]
    {
        scratch
            .write("my pagé #1.HTM", saved)
            .run("compare a.html 'my pagé #1.HTM' --widths 400 --rule exact")
            .exits(0);
    }
}
