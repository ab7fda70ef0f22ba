//! Compares a page with its rebuild at three widths, and prints the CSS edits that the findings ask for.
//!
//! `cargo run --example widths`

fn main() -> fidelis::Result<()> {
    let mut options = fidelis::Options::default();
    options.render.widths = vec![390, 768, 1280];
    let comparison = fidelis::compare("examples/rebuild/original", "examples/rebuild/rebuild", &options)?;

    println!("{comparison}\n");
    for property in comparison.causes.iter().flat_map(|cause| &cause.finding.properties) {
        let selector = property.rule.as_ref().map_or(&property.selector, |rule| &rule.selector);
        println!("{selector} {{ {}: {} }}", property.name, property.expected);
    }
    Ok(())
}
