//! The rules of the layout. Each gives a line for every place that breaks it.

use std::collections::{BTreeMap, BTreeSet};

use crate::modules::{Crate, Segments};

/// The name of a module's own items, where they stand among its children.
const OWN_ITEMS: &str = "self";

/// For each dependency of one sibling on another, an example of it.
type Dependencies = BTreeMap<(String, String), String>;

/// The dependencies between siblings that are part of a circle, at any level.
pub fn circles(tree: &Crate) -> Vec<String> {
    let mut found = Vec::new();
    for (parent, dependencies) in sibling_dependencies(tree) {
        let circular = dependencies.iter().filter(|((from, to), _)| reaches(&dependencies, to, from));
        found.extend(circular.map(|((from, to), example)| format!("in {}, {from} -> {to}: {example}", name(&parent))));
    }
    found
}

/// The inherent `impl` blocks that are not in their type's file.
pub fn stray_impls(tree: &Crate) -> Vec<String> {
    let mut found = Vec::new();
    for (path, module) in &tree.0 {
        for type_path in &module.inherent_impls {
            if let Some(home) = tree.definition(path, type_path).filter(|home| tree.0[home].file != module.file) {
                found.push(format!("{} has `impl {}`; move it to {}", name(path), type_path.join("::"), name(&home)));
            }
        }
    }
    found
}

/// For each module, the dependencies among its children and its own items.
fn sibling_dependencies(tree: &Crate) -> BTreeMap<Segments, Dependencies> {
    let mut by_parent = BTreeMap::<Segments, Dependencies>::new();
    for (user, module) in &tree.0 {
        for path in &module.paths {
            let Some(home) = tree.definition(user, path).filter(|home| home != user) else { continue };
            let shared = user.iter().zip(&home).take_while(|(a, b)| a == b).count();
            let sibling = |module: &Segments| module.get(shared).map_or(OWN_ITEMS.into(), Clone::clone);
            let example = || format!("{} uses `{}` of {}", name(user), path.join("::"), name(&home));
            let dependencies = by_parent.entry(user[..shared].into()).or_default();
            dependencies.entry((sibling(user), sibling(&home))).or_insert_with(example);
        }
    }
    by_parent
}

fn reaches(dependencies: &Dependencies, start: &str, goal: &str) -> bool {
    let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
    while let Some(module) = open.pop() {
        if seen.insert(module) {
            open.extend(dependencies.keys().filter(|(from, _)| from == module).map(|(_, to)| to.as_str()));
        }
    }
    seen.contains(goal)
}

fn name(module: &Segments) -> String {
    if module.is_empty() { "crate".into() } else { module.join("::") }
}
