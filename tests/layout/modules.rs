//! Reads a crate's module tree, and resolves a path to the module that defines its item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Spacing, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// The segments of a path. The crate's root module has none.
pub type Segments = Vec<String>;

/// More re-exports in a row than any real crate has. It ends the search through globs that import each other.
const MAX_REEXPORTS: usize = 8;

/// One module, without its `#[cfg(test)]` items.
#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    /// The paths in its code and in its private `use` items. A re-export alone is not a dependency.
    pub paths: BTreeSet<Segments>,
    /// The type of each `impl` block that has no trait.
    pub inherent_impls: Vec<Segments>,
    items: BTreeSet<String>,
    /// Each imported name with its path. A module and a function may have the same name.
    imports: Vec<(String, Segments)>,
    globs: Vec<Segments>,
}

/// Every module of a crate, by its path.
pub struct Crate(pub BTreeMap<Segments, Module>);

/// What a path names.
enum Target {
    Module(Segments),
    /// An item that this module defines.
    ItemOf(Segments),
}

impl Crate {
    /// Reads the crate whose `lib.rs` lies in `folder`.
    pub fn read(folder: &Path) -> Self {
        let (mut tree, file) = (Self(BTreeMap::new()), folder.join("lib.rs"));
        tree.add(Vec::new(), &parse(&file), &file, folder);
        tree
    }

    /// The module that defines the item which `path` names within the module `from`. `None` for a path to a module, to
    /// a local variable, or into another crate.
    pub fn definition(&self, from: &Segments, path: &[String]) -> Option<Segments> {
        match self.resolve(from, path, true, MAX_REEXPORTS)? {
            Target::ItemOf(module) => Some(module),
            Target::Module(_) => None,
        }
    }

    fn add(&mut self, path: Segments, items: &[Item], file: &Path, folder: &Path) {
        let mut module = Module { file: file.into(), ..Module::default() };
        for item in items {
            let Item::Mod(child) = item else {
                module.items.extend(defined_name(item));
                module.visit_item(item);
                continue;
            };
            if is_for_tests(&child.attrs) {
                continue;
            }
            let name = child.ident.to_string().trim_start_matches("r#").to_owned();
            let (child_path, child_folder) = ([&path[..], &[child.ident.to_string()]].concat(), folder.join(&name));
            if let Some((_, items)) = &child.content {
                self.add(child_path, items, file, &child_folder);
            } else {
                let flat = Some(folder.join(format!("{name}.rs"))).filter(|file| file.exists());
                let file = flat.unwrap_or_else(|| child_folder.join("mod.rs"));
                self.add(child_path, &parse(&file), &file, &child_folder);
            }
        }
        self.0.insert(path, module);
    }

    /// Where a module and an item have the same name, the last segment is the item if `wants_item`.
    fn resolve(&self, from: &Segments, path: &[String], wants_item: bool, depth: usize) -> Option<Target> {
        let mut module = from.clone();
        for (index, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => _ = module.pop()?,
                name => match self.look_up(&module, name, wants_item && index + 1 == path.len(), depth)? {
                    Target::Module(inner) => module = inner,
                    item => return Some(item),
                },
            }
        }
        Some(Target::Module(module))
    }

    fn look_up(&self, path: &Segments, name: &str, wants_item: bool, depth: usize) -> Option<Target> {
        let (module, depth) = (&self.0[path], depth.checked_sub(1)?);
        let child = Some([&path[..], &[name.into()]].concat()).filter(|child| self.0.contains_key(child));
        if let Some(child) = child.clone().filter(|_| !wants_item) {
            return Some(Target::Module(child));
        }
        let own = module.items.contains(name).then(|| Target::ItemOf(path.clone()));
        let imports = module.imports.iter().filter(|(imported, _)| imported == name);
        let imported = imports.filter_map(|(_, source)| self.resolve(path, source, wants_item, depth));
        let mut found: Vec<Target> = own.into_iter().chain(imported).chain(child.map(Target::Module)).collect();
        found.sort_by_key(|target| matches!(target, Target::ItemOf(_)) != wants_item);
        let through_glob = |glob: &Segments| match self.resolve(path, glob, false, depth.min(2))? {
            Target::Module(source) => self.look_up(&source, name, wants_item, depth),
            Target::ItemOf(_) => None,
        };
        found.into_iter().next().or_else(|| module.globs.iter().find_map(through_glob))
    }
}

impl Module {
    fn add_import(&mut self, mut path: Segments, tree: &UseTree, is_reexport: bool) {
        let (source, name) = match tree {
            UseTree::Path(inner) => {
                path.push(inner.ident.to_string());
                return self.add_import(path, &inner.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_import(path.clone(), tree, is_reexport));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        let name = if name == "self" { path.last().unwrap().clone() } else { name.to_string() };
        path.push(source.to_string());
        self.paths.extend((!is_reexport).then(|| path.clone()));
        self.imports.push((name, path));
    }

    /// Adds the paths of several segments among a macro's tokens, which `syn` does not parse.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let (mut path, mut continues) = (Segments::new(), false);
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => continues |= mark.spacing() == Spacing::Joint,
                TokenTree::Ident(name) if std::mem::take(&mut continues) => {
                    path.push(name.to_string());
                    self.paths.insert(path.clone());
                }
                TokenTree::Ident(name) => path = vec![name.to_string()],
                TokenTree::Group(group) => self.add_paths_in(group.stream()),
                _ => continues = false,
            }
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(syn::ItemUse { attrs, .. })
            | Item::Fn(syn::ItemFn { attrs, .. })
            | Item::Impl(syn::ItemImpl { attrs, .. })
                if is_for_tests(attrs) => {}
            Item::Use(import) => {
                self.add_import(Vec::new(), &import.tree, !matches!(import.vis, Visibility::Inherited))
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        if let (None, syn::Type::Path(of)) = (&block.trait_, &*block.self_ty) {
            self.inherent_impls.push(segments(&of.path));
        }
        visit::visit_item_impl(self, block);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.insert(segments(path));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_paths_in(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    fn visit_attribute(&mut self, _: &Attribute) {}
}

fn parse(file: &Path) -> Vec<Item> {
    let text = std::fs::read_to_string(file).unwrap_or_else(|cause| panic!("{}: {cause}", file.display()));
    syn::parse_file(&text).unwrap_or_else(|cause| panic!("{}: {cause}", file.display())).items
}

fn segments(path: &syn::Path) -> Segments {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

fn defined_name(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

/// Whether the attributes have `#[cfg(test)]` or `#[cfg(all(test, ..))]`.
fn is_for_tests(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let mut conditions = lists.filter(|list| list.path.is_ident("cfg")).map(|list| list.tokens.to_string());
    conditions.any(|condition| condition == "test" || condition.replace(' ', "").starts_with("all(test,"))
}
