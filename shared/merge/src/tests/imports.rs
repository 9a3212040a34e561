//! One side takes away what the other begins to import.

use super::{defects::copy_of, *};

const LIB: (&str, &str) = ("src/lib.ts", "export const a = 1;\nexport default 2;\n");

/// Tries both orders of landing. `removal` replaces files of `base`, and deletes those that it leaves empty.
#[track_caller]
fn broken(base: Files, removal: Files, importer: (&str, &str)) -> Option<String> {
    let is_kept = |(path, _): &&(&str, &str)| removal.iter().all(|(other, _)| other != path);
    let removed: Vec<_> =
        base.iter().filter(is_kept).chain(removal).filter(|file| !file.1.is_empty()).copied().collect();
    let imported = [base, &[importer]].concat();
    let [first, second] = [(&removed, &imported), (&imported, &removed)].map(|(site, chat)| {
        let objects = &mut Draft::default();
        let (copy, head) = (copy_of(objects, base, chat), copy_of(objects, site, site));
        let defect = rebase(objects, copy, head).unwrap().defects.pop()?;
        assert_eq!((defect.path.as_str(), defect.kind), (importer.0, DefectKind::BrokenImport));
        Some(defect.detail)
    });
    assert_eq!(first, second);
    first
}

#[test]
fn an_import_of_a_removed_or_renamed_file_is_caught() {
    for importer in [
        ("src/page.tsx", "import { a } from './lib';"),
        ("src/page.ts", "export * from './lib.js';"),
        ("src/ui/page.js", "const lib = () => import('../lib');"),
        ("page.cjs", "require('./src/lib');"),
        ("src/Page.vue", "<script setup>import lib from './lib';</script>"),
        ("src/page.mdx", "import lib from './lib';\n\n# Title\n"),
    ] {
        assert!(broken(&[LIB], &[(LIB.0, ""), ("src/new.ts", LIB.1)], importer).unwrap().ends_with("no longer there"));
        assert_eq!(
            broken(&[LIB], &[(LIB.0, ""), ("src/lib/index.ts", LIB.1)], importer).is_some(),
            importer.1.contains(".js")
        );
    }
}

#[test]
fn an_import_of_a_removed_export_is_caught_also_through_a_barrel() {
    let (base, renamed) =
        ([LIB, ("src/index.ts", "export * from './lib';\nexport * from '.';")], [(LIB.0, "export const b = 1;")]);
    let detail = broken(&base, &renamed, ("page.ts", "import { a } from './src';")).unwrap();
    assert_eq!(detail, "merged with another chat's changes, it imports `a` from `./src`, which no longer exports it");
    assert!(broken(&base, &renamed, ("page.ts", "import lib from './src/lib';")).unwrap().contains("`default`"));
    assert_eq!(broken(&base, &renamed, ("page.ts", "import * as lib from './src/lib';")), None);
}

#[test]
fn aliases_are_followed() {
    let paths = r#"{ "compilerOptions": { "paths": { "@/*": ["./src/*"] }, } } // Shared"#;
    let configs: [Files; 3] = [
        &[("tsconfig.json", paths)],
        &[("tsconfig.json", r#"{"extends": "./base"}"#), ("base.json", paths)],
        &[("tsconfig.json", r#"{"references": [{"path": "./app.json"}]}"#), ("app.json", paths)],
    ];
    let importer = ("src/ui/page.ts", "import { a } from '@/lib';");
    for config in configs {
        let base = [config, &[LIB]].concat();
        assert!(broken(&base, &[(LIB.0, "")], importer).is_some());
        assert!(broken(&base, &[("tsconfig.json", "{}")], importer).is_some());
        assert_eq!(broken(&base, &[("other.ts", "run();")], importer), None);
    }
    let base = [LIB, ("jsconfig.json", r#"{"compilerOptions": {"baseUrl": "src"}}"#)];
    assert!(broken(&base, &[(LIB.0, "")], ("page.js", "import 'lib';")).is_some());
    assert!(broken(&[LIB], &[(LIB.0, "")], ("src/Page.svelte", "<script>import '$lib';</script>")).is_some());
}

#[test]
fn an_import_of_a_removed_package_is_caught() {
    let (base, removal) = ([("package.json", r#"{"dependencies": {"@ui/kit": "1"}}"#)], [("package.json", "{}")]);
    assert!(broken(&base, &removal, ("src/a.ts", "import '@ui/kit/button';")).unwrap().contains("no longer a package"));
    assert_eq!(broken(&base, &removal, ("src/a.ts", "import 'node:fs';\nimport 'virtual:routes';")), None);
}

#[test]
fn an_import_that_never_worked_is_not_the_merges_doing() {
    assert_eq!(
        broken(&[LIB], &[(LIB.0, "export {};")], ("src/a.ts", "import { z } from './lib';\nimport './no';")),
        None
    );
}

#[test]
fn imports_are_checked_beside_conflicts_and_only_when_the_head_has_moved() {
    let objects = &mut Draft::default();
    let base: Files = &[LIB, ("src/a.ts", "run(1);\n")];
    let copy = copy_of(objects, base, &[LIB, ("src/a.ts", "import './lib';\nrun(2);\n")]);
    let head = copy_of(objects, &[], &[("src/a.ts", "run(3);\n")]);
    let rebased = rebase(objects, copy, head).unwrap();
    assert_eq!((rebased.conflicts[0].kind, rebased.defects[0].kind), (SameLines, DefectKind::BrokenImport));

    let (copy, head) = (copy_of(objects, base, &[("src/a.ts", "import './lib';")]), copy_of(objects, base, base));
    assert!(rebase(objects, copy, head).unwrap().can_land());
}
