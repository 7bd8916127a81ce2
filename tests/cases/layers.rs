//! Imports point one way: among the modules of each folder, and down the hub's layers.

use anympi_tests::root;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::{Item, UseTree};

/// From the bottom up. The prelude comes right after all that it may name.
const HUB_LAYERS: [&str; 9] = [
    "support", "dispatch", "prelude", "errors", "objects", "marshal", "chapters", "entries",
    "front",
];

type Name = Vec<String>;

#[derive(Default)]
struct Crate {
    modules: BTreeSet<Name>,
    /// What each module names in its imports and its code, from the crate's root.
    uses: Vec<(Name, Name)>,
    /// What a module only passes on, and from where.
    passed_on: BTreeMap<Name, Name>,
}

fn leaves(tree: &UseTree, start: &[String]) -> Vec<Name> {
    let with = |ident: &syn::Ident| [start, &[ident.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        UseTree::Name(name) => vec![with(&name.ident)],
        UseTree::Rename(name) => vec![with(&name.ident)],
        UseTree::Glob(_) => vec![[start, &["*".into()]].concat()],
        UseTree::Group(group) => group.items.iter().flat_map(|it| leaves(it, start)).collect(),
    }
}

/// Each run of words with `::` between them, in macros too.
fn paths_in(code: TokenStream, found: &mut Vec<Name>) {
    let mut colons = 0;
    for token in code {
        match &token {
            TokenTree::Ident(word) if colons == 2 && !found.is_empty() => {
                found.last_mut().unwrap().push(word.to_string())
            }
            TokenTree::Ident(word) => found.push(vec![word.to_string()]),
            TokenTree::Group(group) => paths_in(group.stream(), found),
            _ => {}
        }
        colons = if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
            colons + 1
        } else {
            0
        };
    }
}

impl Crate {
    fn read(&mut self, file: &Path, module: &[String]) {
        let items = syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap().items;
        self.modules.insert(module.into());
        let mut children = Vec::new();
        for item in &items {
            if let Item::Mod(child @ syn::ItemMod { content: None, .. }) = item {
                let name = child.ident.to_string();
                let [flat, nested] = [format!("{name}.rs"), format!("{name}/mod.rs")]
                    .map(|it| file.with_file_name(it));
                let own = if name == "processor" {
                    file.with_file_name("x86_64.rs")
                } else if flat.exists() {
                    flat
                } else {
                    nested
                };
                self.read(&own, &[module, std::slice::from_ref(&name)].concat());
                children.push(name);
            }
        }
        self.note(&items, module, module, &children);
    }

    /// `scope` is `module`, or a module that is written inside its file.
    fn note(&mut self, items: &[Item], module: &[String], scope: &[String], children: &[String]) {
        let absolute = |path: &Name| {
            let ups = path.iter().take_while(|word| *word == "super").count();
            match path[0].as_str() {
                "crate" => Some(path[1..].to_vec()),
                _ if ups > 0 || children.contains(&path[0]) => {
                    Some([&scope[..scope.len().checked_sub(ups)?], &path[ups..]].concat())
                }
                _ => None,
            }
            .filter(|_| path.len() > 1)
        };
        for item in items {
            let mut paths = Vec::new();
            match item {
                Item::Use(import) => paths = leaves(&import.tree, &[]),
                Item::Mod(syn::ItemMod { ident, content: Some((_, inner)), .. })
                    if ident != "tests" =>
                {
                    self.note(inner, module, &[scope, &[ident.to_string()]].concat(), &[]);
                }
                Item::Mod(_) => {}
                _ => paths_in(item.to_token_stream(), &mut paths),
            }
            let is_public = matches!(item, Item::Use(it) if it.vis != syn::Visibility::Inherited);
            for path in paths.iter().filter_map(absolute) {
                if is_public && path.starts_with(module) {
                    self.passed_on.insert([module, &path[path.len() - 1..]].concat(), path);
                } else {
                    self.uses.push((module.into(), path));
                }
            }
        }
    }

    /// The module in which a name is defined.
    fn home(&self, path: &[String]) -> Name {
        let depth = (0..=path.len()).rfind(|&depth| self.modules.contains(&path[..depth])).unwrap();
        match path.get(..=depth).and_then(|name| self.passed_on.get(name)) {
            Some(origin) if origin.len() > depth + 1 => self.home(origin),
            _ => path[..depth].into(),
        }
    }

    /// Between the modules of one folder, of which the folder's own file is one.
    fn imports(&self) -> BTreeSet<(Name, Name)> {
        let pairs = self.uses.iter().map(|(from, path)| (from, self.home(path)));
        let siblings = pairs.filter(|(from, to)| **from != *to).map(|(from, to)| {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let cut = |name: &Name| name[..name.len().min(shared + 1)].to_vec();
            (cut(from), cut(&to))
        });
        siblings.collect()
    }
}

fn imports_of(folder: &str) -> BTreeSet<(Name, Name)> {
    let [library, program] =
        ["lib.rs", "main.rs"].map(|it| root().join(folder).join("src").join(it));
    let mut read = Crate::default();
    read.read(if library.exists() { &library } else { &program }, &[]);
    read.imports()
}

/// What is left once all is taken away that imports nothing, or that nothing imports.
fn circles(mut imports: BTreeSet<(Name, Name)>) -> BTreeSet<(Name, Name)> {
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let before = imports.len();
        imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if imports.len() == before {
            return imports;
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    for folder in ["backends", "cli", "generator", "linkage", "auditor", "shim/hub"] {
        let mut imports = imports_of(folder);
        let found = circles(imports.clone());
        assert!(found.is_empty(), "{folder}: {found:?}");
        let (from, to) = imports.first().expect("each of these has imports").clone();
        imports.insert((to, from));
        assert!(!circles(imports).is_empty());
    }
}

#[test]
fn the_hub_s_layers_import_only_those_below() {
    let level = |name: &Name| HUB_LAYERS.iter().position(|layer| *layer == name[0]).unwrap();
    let mut between = imports_of("shim/hub");
    between.retain(|(from, to)| from.len() == 1 && to.len() == 1);
    assert!(between.len() > 20);
    between.retain(|(from, to)| level(from) < level(to));
    assert!(between.is_empty(), "{between:?}");
}
