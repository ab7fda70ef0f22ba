//! What a step brings up is compared, even if it would go away by itself.

use super::{compare, pair, table};

const BUTTON: &str =
    "<button id=b>Save</button><p id=t hidden style='position:fixed;top:9px;right:9px;background:#cde'>Saved</p>";

fn is_held(code: &str, flags: &str) {
    let body = format!("{BUTTON}{code}");
    let scratch = pair(&body, &body.replace("Saved", "Error"));
    let flags = format!("--step 'click #b' --trials 0 {flags}");
    scratch.run(&format!("compare a.html a.html --widths 400 --rule exact {flags}")).exits(0);
    compare(&scratch, &flags).exits(1).says("Error");
    scratch
        .run(&format!("-C suite record a.html --widths 400 {}", flags.replace("--trials 0", "")))
        .exits(0)
        .says("as DOM");
}

table! { is_held;
    by_a_timer: "<script>b.onclick=()=>{t.hidden=false;setTimeout(()=>t.remove(),3000)}</script>", "";
    when_it_is_waited_for: "<script>b.onclick=()=>{t.hidden=false;setTimeout(()=>t.remove(),3000)}</script>", "--step 'wait #t'";
    when_it_comes_late: "<script>b.onclick=()=>setTimeout(()=>{t.hidden=false;setTimeout(()=>t.remove(),2000)},8000)</script>", "--step 'wait #t'";
    after_a_spinner: "<script>b.onclick=()=>{b.append('…');setTimeout(()=>{b.lastChild.remove();t.hidden=false;setTimeout(()=>t.remove(),2000)},1500)}</script>", "";
    by_a_countdown: "<script>b.onclick=()=>{t.hidden=false;const end=Date.now()+3000;(function f(){Date.now()<end?requestAnimationFrame(f):t.remove()})()}</script>", "";
    by_the_end_of_an_animation: "<style>@keyframes k{to{outline:0}}#t{animation:k 4s}</style><script>b.onclick=()=>t.hidden=false;t.onanimationend=()=>t.remove()</script>", "";
    by_css_alone: "<style>@keyframes k{to{opacity:0}}#t{animation:k .4s 3s forwards}</style><script>b.onclick=()=>t.hidden=false</script>", "";
    on_the_next_page: "<script>b.onclick=()=>location.search='done';t.hidden=!location.search;if(location.search)setTimeout(()=>t.remove(),3000)</script>", "";
}

fn is_let_go(code: &str, settled: &str, flags: &str) {
    compare(&pair(&format!("{BUTTON}{code}"), &format!("{BUTTON}{settled}")), &format!("--step 'click #b' {flags}"))
        .exits(0);
}

table! { is_let_go;
    a_spinner_before_a_result: "<p id=r></p><script>b.onclick=()=>{r.textContent='Wait';setTimeout(()=>r.textContent='Done',2000)}</script>", "<p>Done", "";
    a_veil_over_the_page: "<script>b.onclick=()=>{t.hidden=false;t.style.inset=0;setTimeout(()=>t.remove(),2000)}</script>", "", "";
    a_toast_that_is_waited_out: "<script>b.onclick=()=>{t.hidden=false;setTimeout(()=>t.remove(),3000)}</script>", "", "--step 'wait 4s'";
}
