//! Joins JavaScript modules into a classic script, which can run before a page's own or inside one HTML file.

/// The modules' code in order, without their imports and exports. Each import must be on one line.
pub fn bundle<'a>(modules: impl IntoIterator<Item = &'a str>) -> String {
    let lines = modules.into_iter().flat_map(str::lines).filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line.trim_start_matches("export "), "\n"]).collect()
}
