//! The source's imports go one way, and its plumbing stands once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The names from the crate's root down to a module or an item.
type Name = Vec<String>;

/// Each module's code, without comments and unit tests.
fn modules() -> BTreeMap<Name, String> {
    fn add(path: &Path, name: Name, found: &mut BTreeMap<Name, String>) {
        if path.is_file() {
            let text = std::fs::read_to_string(path).unwrap();
            let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
            let code = Vec::from_iter(lines.filter(|line| !line.trim().starts_with("//")));
            found.insert(name, code.join("\n"));
            return;
        }
        for entry in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            match entry.file_stem().unwrap().to_str().unwrap() {
                "main" => {}
                "mod" | "lib" => add(&entry, name.clone(), found),
                stem => add(&entry, [name.clone(), vec![stem.into()]].concat(), found),
            }
        }
    }
    let mut found = BTreeMap::new();
    add("src".as_ref(), Vec::new(), &mut found);
    found
}

/// The paths that `text` begins with, such as both of `a::{b, c::d}`, and the text after them.
fn expand(text: &str) -> (Vec<Name>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        while !rest.trim_start().starts_with('}') {
            let (some, after) = expand(rest);
            all.extend(some);
            rest = after[after.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return (all, &rest.trim_start()[1..]);
    }
    let (word, rest) =
        text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap());
    let (tails, rest) = rest.strip_prefix("::").map_or((vec![Vec::new()], rest), expand);
    (tails.into_iter().map(|tail| [vec![word.into()], tail].concat()).collect(), rest)
}

/// Whatever the module names through `crate` or `super`.
fn imports(module: &Name, code: &str) -> Vec<Name> {
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let paths = starts
        .filter(|(at, _)| !code[..*at].ends_with("::"))
        .flat_map(|(at, _)| expand(&code[at..]).0);
    let resolve = |path: Name| {
        let ups = path.iter().take_while(|word| *word == "super").count();
        if ups == 0 {
            path[1..].to_vec()
        } else {
            [&module[..module.len() - ups], &path[ups..]].concat()
        }
    };
    paths.map(resolve).collect()
}

/// The child of `parent` that `word` is, or that it is imported from.
fn child_behind(modules: &BTreeMap<Name, String>, parent: &[String], word: &str) -> Option<String> {
    let is_child = |word: &str| modules.contains_key(&[parent, &[word.into()]].concat());
    let code = &modules[parent];
    let mut used = code.match_indices("use ").flat_map(|(at, _)| expand(&code[at + 4..]).0);
    let source = used.find(|path| path.last().unwrap() == word && is_child(&path[0]));
    is_child(word).then(|| word.into()).or(source.map(|path| path[0].clone()))
}

/// Every pair of modules with one parent, of which the first imports from the second.
fn sibling_imports() -> BTreeSet<(Name, Name)> {
    let modules = modules();
    let mut pairs = BTreeSet::new();
    for (module, code) in &modules {
        for import in imports(module, code) {
            let depth =
                module.iter().zip(&import).take_while(|(ours, theirs)| ours == theirs).count();
            let parent = &module[..depth];
            let child = import.get(depth).and_then(|word| child_behind(&modules, parent, word));
            if let Some(child) =
                child.filter(|child| module.get(depth).is_some_and(|own| own != child))
            {
                pairs.insert((module[..=depth].to_vec(), [parent, &[child]].concat()));
            }
        }
    }
    pairs
}

#[test]
fn a_module_imports_only_from_those_listed_before_it() {
    let root = &modules()[&Name::new()];
    let place = |module: &Name| root.find(&format!("mod {};", module[0])).unwrap();
    let pairs = Vec::from_iter(sibling_imports().into_iter().filter(|(from, _)| from.len() == 1));
    assert!(pairs.contains(&(vec!["render".into()], vec!["engine".into()])));
    let upward = Vec::from_iter(pairs.iter().filter(|(from, to)| place(from) < place(to)));
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut pairs = sibling_imports();
    // Peeling off what imports nothing, or is imported by nothing, leaves only the circles.
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = pairs.iter().cloned().unzip();
        let before = pairs.len();
        pairs.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if pairs.len() == before {
            break;
        }
    }
    let left = pairs.iter().map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::")));
    assert!(pairs.is_empty(), "{}", Vec::from_iter(left).join("\n"));
}

#[test]
fn thread_pools_and_user_folders_each_have_one_home() {
    for (word, home) in [("ThreadPoolBuilder", "threads"), ("etcetera", "user_folder")] {
        let users = modules().into_iter().filter(|(_, code)| code.contains(word));
        assert_eq!(Vec::from_iter(users.map(|(module, _)| module.join("::"))), [home]);
    }
}
