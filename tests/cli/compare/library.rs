//! The library's assertion, as a test of someone else's would use it.

use fidelis::{Options, assert_alike};

use crate::support::project;

#[test]
#[should_panic(expected = "Next: fix cause 1 in the candidate")]
fn a_failing_assertion_prints_the_findings() {
    let [reference, candidate] = ["reference", "candidate"].map(|side| project(&format!("corpus/diagram/{side}.svg")));
    assert_alike(reference, candidate, &Options::default());
}

#[test]
#[should_panic(expected = "nothing could be measured: cannot read absent.png")]
fn no_measurement_is_never_a_pass() {
    assert_alike("absent.png", "absent.png", &Options::default());
}
