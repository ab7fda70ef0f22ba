//! The page's clock stands still while the page waits for real work, and `--wait-for` waits in real time.

use super::{compare, pair, problems, table};

/// The page gives its `work` 50 ms of its own time, which is far less than the work really takes.
fn finishes_before_the_next_timer(work: &str) {
    let page = format!(
        "<p id=n></p><script>let isDone=false;const big=new Blob([new Uint8Array(2e7)]);\
         const worker=code=>new Worker(URL.createObjectURL(new Blob([code])));\
         const spin=()=>{{let x=1;for(let i=0;i<2e4;i++)x=Math.sin(x+i);return x}};\
         setTimeout(()=>{{setTimeout(()=>n.textContent=isDone?'Done':'Outrun',50);(async()=>{{{work};isDone=true}})()}},9)</script>"
    );
    assert_eq!(problems(&compare(&pair("<p>Done", &page), "--json --timeout 90").exits(0)), [""; 0]);
}

table! { finishes_before_the_next_timer;
    window_messages: "for(let i=0;i<300;i++)await new Promise(done=>{onmessage=done;postMessage(spin())})";
    channel_messages: "const c=new MessageChannel;for(let i=0;i<300;i++)await new Promise(done=>{c.port1.onmessage=done;c.port2.postMessage(spin())})";
    blobs_between_messages: "for(let i=0;i<9;i++){await big.arrayBuffer();for(let j=0;j<9;j++)await new Promise(done=>{onmessage=done;postMessage(0)})}";
    file_reader: "await new Promise(done=>Object.assign(new FileReader,{onload:done}).readAsBinaryString(big))";
    stream: "for await(const _ of big.stream().pipeThrough(new CompressionStream('gzip')));";
    key_generation: "await crypto.subtle.generateKey({name:'RSA-PSS',modulusLength:2048,publicExponent:new Uint8Array([1,0,1]),hash:'SHA-256'},true,['sign'])";
    encoding_and_decoding: "const c=Object.assign(document.createElement('canvas'),{width:2e3,height:2e3});c.getContext('2d').fillRect(0,0,9,9);await createImageBitmap(await new Promise(done=>c.toBlob(done)))";
    worker_that_reports_progress: "await new Promise(done=>worker('postMessage(0);for(const t=Date.now();Date.now()<t+4e3;);postMessage(1)').onmessage=e=>e.data&&done())";
    worker_that_waits_for_a_blob: "await new Promise(done=>worker('postMessage(0);new Blob([new Uint8Array(9e7)]).text().then(()=>postMessage(1))').onmessage=e=>e.data&&done())";
}

#[test]
fn a_worker_that_never_rests_is_named_and_the_page_is_captured() {
    let page = "NOTE<script>new Worker(URL.createObjectURL(new Blob(['postMessage(0);for(;;);'])))</script>";
    compare(&pair("NOTE", page), "--timeout 24").exits(0).says("a worker was still busy");
}

#[test]
fn wait_for_outlasts_work_that_nothing_tracks() {
    // This signal fires in real time, and no script of ours can see that it is pending.
    let late =
        "<script>AbortSignal.timeout(4000).onabort=()=>document.body.insertAdjacentHTML('beforeend',`NOTE`)</script>";
    compare(&pair("NOTE", late), "--wait-for '#n'").exits(0);
}
