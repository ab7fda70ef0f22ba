//! The outcome of comparing two sources.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Cause, Finding, Problem, Rect, Shortcut, Size, VERSION};
use crate::secrets::Secrets;

/// The outcome of comparing a candidate with its reference. `fidelis compare --json` prints this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Comparison {
    /// The version of this format.
    pub version: u32,
    /// The worst verdict of any view.
    pub verdict: Verdict,
    /// The worst view's score. There is none when nothing was measured.
    pub score: Option<f64>,
    /// The mean of the views' distances.
    #[serde(default)]
    pub distance: Option<f64>,
    /// From 0 to 1, for training and ranking: it follows the distance, and falls sharply with each shortcut. A candidate
    /// that hangs, is empty or cannot be read has 0. There is none when the reference or fidelis is at fault, and under
    /// `verdict_only`.
    #[serde(default)]
    pub reward: Option<f64>,
    /// The shortcuts that lower the reward: of each kind the largest in any view.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shortcuts: Vec<Shortcut>,
    /// The reference's path or URL.
    #[serde(default)]
    pub reference: String,
    /// The candidate's path or URL.
    #[serde(default)]
    pub candidate: String,
    /// The highest score that passes.
    #[serde(default)]
    pub threshold: f64,
    /// The rule that turned scores into verdicts.
    #[serde(default)]
    pub rule: Rule,
    /// The browser that drew any page, with its version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    /// The program that read the text of any picture, with its version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reader: Option<String>,
    /// Every view, by page and then by width.
    pub views: Vec<View>,
    /// The findings of the failing views, joined by cause, in the order in which to work on them.
    #[serde(default)]
    pub causes: Vec<Cause>,
    /// Reasons to doubt the measurement, the gravest first.
    pub problems: Vec<Problem>,
    /// Why nothing could be measured, and what to do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// One width of a page, or one page of a document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct View {
    /// The width in CSS pixels.
    pub width: u32,
    /// The page of a document, from 1: the reference's number, unless only the candidate has the page.
    pub page: Option<u32>,
    /// Percent of visible content that differs. It is 0 only when all differences were forgiven, and absent when
    /// the view could not be measured.
    pub score: Option<f64>,
    /// How far off the candidate is, from 0 to 100, for ranking and for progress. It never decides the verdict, and is 0
    /// only where the score is. There is none under `verdict_only`.
    #[serde(default)]
    pub distance: Option<f64>,
    /// The score once the words are erased on both sides, so that a font which cannot be had does not hide the rest. Only
    /// a failing view of a document has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_without_text: Option<f64>,
    /// Whether the view meets the rule.
    pub verdict: Verdict,
    /// Whether every pixel is the same.
    #[serde(default)]
    pub identical: bool,
    /// The diff picture: the reference dimmed, differences in red.
    pub diff: Option<PathBuf>,
    /// The causes of difference, in the order in which to work on them.
    pub findings: Vec<Finding>,
    /// The ways in which the candidate avoids the work here, however small.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shortcuts: Vec<Shortcut>,
    /// The places that are plainly wrong, whatever the score, largest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spots: Vec<Rect>,
    /// Whether it fails only by changes so small that they count just where one renderer drew both sides.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub subtle: bool,
    /// What differs, and was forgiven on request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forgiven: Option<Forgiven>,
    /// Percent of the view's area that was ignored on request.
    #[serde(default)]
    pub ignored: f64,
    /// The reference's size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_size: Option<Size>,
    /// The candidate's size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidate_size: Option<Size>,
    /// The size of all of the view's pictures, if they show the content of scrolling boxes below the page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture_size: Option<Size>,
    /// The reference as drawn, when pictures are kept for a report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_picture: Option<PathBuf>,
    /// The candidate as drawn, when pictures are kept for a report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidate_picture: Option<PathBuf>,
    /// A hash of the candidate's pixels, in a suite: the same hash is the same render.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
}

/// What `forgive` has taken out of a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Forgiven {
    /// The number of words in another font.
    pub words: u32,
    /// The number of pictures and icons that show something else.
    pub pictures: u32,
}

/// The answer. Ordered from best to worst, so the verdict of many is their maximum.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Measured, and close enough. Exit code 0.
    Pass,
    /// Measured, and not close enough. Exit code 1.
    Fail,
    /// Could not be measured. Exit code 2.
    #[default]
    Error,
}

/// How a view's differences become its verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Rule {
    /// The score is within the threshold, and no single spot is plainly wrong.
    #[default]
    Visible,
    /// The score is within the threshold.
    Score,
    /// Every pixel is the same.
    Exact,
}

impl Comparison {
    /// Whether the candidate was measured and is close enough.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    /// Asserts that the candidate was measured and is close enough.
    ///
    /// # Panics
    /// With the problems and the findings, when it is not.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "the candidate does not pass against the reference\n{self}");
    }
}

#[doc(hidden)]
impl Comparison {
    /// Takes the secrets out of all that it says about the two sides.
    pub fn redact(&mut self, secrets: &Secrets) {
        let causes = self.causes.iter_mut().map(|cause| &mut cause.message);
        let texts = [&mut self.reference, &mut self.candidate].into_iter().chain(&mut self.error).chain(causes);
        texts.for_each(|text| *text = secrets.redact(text));
        self.problems.iter_mut().for_each(|problem| problem.redact(secrets));
        for shortcut in self.views.iter_mut().flat_map(|view| &mut view.shortcuts).chain(&mut self.shortcuts) {
            [&mut shortcut.message].into_iter().chain(&mut shortcut.file).for_each(|text| *text = secrets.redact(text));
        }
        let findings = self.views.iter_mut().flat_map(|view| &mut view.findings);
        findings
            .chain(self.causes.iter_mut().map(|cause| &mut cause.finding))
            .for_each(|finding| finding.redact(secrets));
    }

    /// The document for a pair of which nothing could be measured.
    pub fn unmeasured(error: impl fmt::Display) -> Self {
        Self {
            version: VERSION,
            verdict: Verdict::Error,
            score: None,
            distance: None,
            reward: None,
            shortcuts: Vec::new(),
            reference: String::new(),
            candidate: String::new(),
            threshold: 0.0,
            rule: Rule::default(),
            browser: None,
            reader: None,
            views: Vec::new(),
            causes: Vec::new(),
            problems: Vec::new(),
            error: Some(error.to_string()),
        }
    }
}

#[doc(hidden)]
impl View {
    /// How people name it: `390` or `page 2`.
    pub fn label(&self) -> String {
        self.page.map_or_else(|| self.width.to_string(), |page| format!("page {page}"))
    }
}

#[doc(hidden)]
impl Verdict {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Pass } else { Self::Fail }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Error => "error",
        })
    }
}
