//! Conflicts of lines that syntax settles.

use super::*;

#[track_caller]
fn settles(path: &str, template: &str) {
    let FileMerge::Settled(content) = merged(path, template) else { panic!("not settled: {template}") };
    assert_eq!(String::from_utf8(content).unwrap(), version(template, 3));
}

#[test]
fn imports_and_exports_added_on_both_sides_are_all_kept() {
    settles(
        "a.ts",
        "import a from 'a';\n«¦import b from 'b';\n¦import c from 'c';\n¦import b from 'b';\nimport c from 'c';\n»",
    );
    settles("a.ts", "import { a«¦, b¦, c¦, b, c» } from 'm';\n");
    settles("a.ts", "«¦import { a } from 'm';¦import { b } from 'm';¦import { a, b } from 'm';»\nrun();\n");
    settles("a.ts", "export { «a, b¦b¦a, b, c¦b, c» } from './m';\n");
    settles(
        "a.js",
        "// a\n«¦export const a = 1;¦export function b() {}¦export const a = 1;\nexport function b() {}»\n",
    );
    settles("a.js", "const { a«¦, b¦, c¦, b, c» } = require('m');\n");
}

#[test]
fn a_directive_stays_first_and_a_rest_element_last() {
    settles("a.tsx", "«¦import a from 'a';\n¦'use client';\n¦'use client';\nimport a from 'a';\n»run();\n");
    settles("a.ts", "const { a«¦, ...rest¦, b¦, b, ...rest» } = props;\n");
}

#[test]
fn distinct_entries_added_at_one_place_are_all_kept() {
    settles("a.json", "{\n  \"z\": 1«¦,\n  \"b\": 2¦,\n  \"c\": 3¦,\n  \"b\": 2,\n  \"c\": 3»\n}\n");
    settles("a.json", "{«¦\"a\": 1¦\"b\": 2¦\"a\": 1, \"b\": 2»}");
    settles("a.ts", "interface A {\n«¦  b: 1;\n¦  c(): 2;\n¦  b: 1;\n  c(): 2;\n»}\n");
    settles("a.ts", "class A {\n«¦  b() {}\n¦  c = 1;\n¦  b() {}\n  c = 1;\n»}\n");
    settles("a.ts", "type A = 'z' | 'y'«¦ | 'b'¦ | 'c'¦ | 'b' | 'c'»;\n");
    settles("a.jsx", "<a z«¦ b=\"1\"¦ c={2}¦ b=\"1\" c={2}» />;\n");
    settles("a.js", "links = [{ href: '/' }«¦, { href: '/a' }¦, { href: '/b' }¦, { href: '/a' }, { href: '/b' }»];\n");
    settles("a.js", "«¦app.get('/a', a);\n¦app.get('/b', b);\n¦app.get('/a', a);\napp.get('/b', b);\n»app.listen();\n");
    settles("a.js", "switch (x) {\n«¦case 1: break;\n¦case 2: return;\n¦case 1: break;\ncase 2: return;\n»}\n");
    settles("a.css", "a {\n  top: 0;\n«¦  color: red;\n¦  margin: 0;\n¦  color: red;\n  margin: 0;\n»}\n");
    settles(
        "a.scss",
        "a {\n  // Links\n«¦  .b { top: $b; }\n¦  &:hover { top: 0; }\n¦  .b { top: $b; }\n  &:hover { top: 0; }\n»}\n",
    );
}

#[test]
fn sibling_elements_added_at_one_place_are_all_kept() {
    let item = |name| format!("  <li class=\"item wide\"><b>{name}</b></li>\n");
    let (home, menu, blog) = (item("Home"), item("Menu"), item("Blog"));
    for path in ["a.html", "a.jsx", "a.vue", "a.svelte", "a.astro"] {
        settles(path, &format!("<ul>\n{home}«¦{menu}¦{blog}¦{menu}{blog}»</ul>\n"));
    }
}

#[test]
fn sections_that_only_look_alike_are_both_kept() {
    let [plans, help] = ["Our three plans", "Questions and answers"]
        .map(|title| format!("<section className=\"bg-white py-20 text-center md:flex\">{title}</section>\n"));
    settles("a.tsx", &format!("export default <main>\n«¦{plans}¦{help}¦{plans}{help}»</main>;"));
}

#[test]
fn a_sorted_list_stays_sorted() {
    settles("a.js", "x = { a, b, c, «¦e, ¦d, ¦d, e, »f };\n");
}

#[test]
fn comments_stay_with_what_they_describe() {
    settles("a.js", "x = {\n«¦  // About z\n¦  a,\n¦  a,\n  // About z\n»  z,\n};\n");
    settles("a.js", "x = {\n  z,«¦\n  a,¦ // About z¦ // About z\n  a,»\n};\n");
}

#[test]
fn edits_to_neighbouring_nodes_both_land() {
    settles("a.json", "{\"a\": «1¦2¦1¦2», \"b\": «1¦1¦3¦3»}");
    settles("a.tsx", "<a href=\"«/¦/home¦/¦/home»\">«Home¦Home¦Start¦Start»</a>;\n");
    settles("a.css", "a { color: «red¦blue¦red¦blue»; top: «0¦0¦1px¦1px» }\n");
    settles("a.md", "We bake «bread¦cakes¦bread¦cakes» here. We open at «six¦six¦seven¦seven» daily.\n");
    settles("a.mdx", "---\ntitle: «A¦B¦A¦B»\ndraft: «true¦true¦false¦false»\n---\n");
}

#[test]
fn each_part_of_a_component_file_is_merged_in_its_own_language() {
    let script = "import { a«¦, b¦, c¦, b, c» } from 'm';";
    let rest = "<p«¦ id=\"a\"¦ hidden¦ id=\"a\" hidden»>Hi & bye</p>\n<style>p { top: «0¦1px¦0¦1px»; left: «0¦0¦2px¦2px» }</style>\n";
    settles("a.html", &format!("<script type=\"module\">{script}</script>\n{rest}"));
    settles(
        "a.vue",
        &format!("<script setup lang=\"ts\">{script}</script>\n<template>{{{{ a < 1 }}}}</template>\n{rest}"),
    );
    settles("a.svelte", &format!("<script>{script}</script>\n{{#if a}}<br />{{/if}}\n{rest}"));
    settles("a.astro", &format!("---\n{script}\n---\n{{a.map((x) => <i>{{x}}</i>)}}\n{rest}"));
}

#[test]
fn markdown_is_added_under_the_heading_that_it_was_written_for() {
    settles("a.md", "## Menu\n\nBread\n«¦\n## Hours\n\nDaily\n¦\nCakes too\n¦\nCakes too\n\n## Hours\n\nDaily\n»");
    settles("a.md", "- Bread\n«¦- Cakes\n¦- Pies\n¦- Cakes\n- Pies\n»");
    settles("a.md", "| a |\n|---|\n«¦| Cakes |\n¦| Pies |\n¦| Cakes |\n| Pies |\n»");
}

#[test]
fn different_classes_of_one_string_all_land() {
    settles("a.tsx", "<a className=\"«p-2¦p-4¦p-2¦p-4» «flex¦flex¦grid¦grid»\" />;\n");
    settles("a.html", "<a class=\"z«¦ text-sm¦ text-center¦ text-sm text-center»\"></a>\n");
    settles("a.ts", "cn('z«¦ p-2¦ md:p-4¦ p-2 md:p-4»');\n");
}

#[test]
fn a_reformatting_and_an_edit_both_land() {
    settles(
        "a.js",
        "x = «{a: 'a', b: 1}¦{\n  a: \"a\",\n  b: 1,\n};¦{a: 'a', b: 2, c: 3}¦{\n  a: \"a\",\n  b: 2,\n  c: 3,\n};»\n",
    );
    settles("a.js", "if (a) {\n«  b();¦\tb();¦  b();\n  c();¦\tb();\n\tc();»\n}\n");
    settles("a.js", "«¦\u{feff}¦¦\u{feff}»x = {«\n¦\r\n¦\n¦\r\n»  a,«\n¦\r\n¦\n  b,\n¦\r\n  b,\r\n»};");
}

#[test]
fn an_edit_follows_code_that_was_moved_or_wrapped() {
    settles("a.js", "x = { «a: 1, b, c¦b, c, a: 1¦a: 2, b, c¦b, c, a: 2» };\n");
    let card = |size, indentation: &str| {
        ["<Card", "  title=\"Our bread\"", size, "/>"].map(|line| format!("{indentation}{line}\n")).concat()
    };
    let wrapped = |size| format!("  <section>\n{}  </section>\n", card(size, "    "));
    let (small, large) = ("  size={1}", "  size={2}");
    let versions = [card(small, "  "), wrapped(small), card(large, "  "), wrapped(large)];
    settles("a.jsx", &format!("<main>\n«{}»</main>;\n", versions.join("¦")));
}

#[test]
fn what_both_sides_added_alike_is_kept_once() {
    settles("a.js", "x = { z«¦, a, b¦, a, c¦, a, b, c» };\n");
    settles("a.json", "{\n«¦\"a\": 1,\n¦¦\"a\": 1,\n»\"y\": 1,\n\"z\": 1,\n«¦¦\"a\": 1,\n¦»\"x\": 1\n}");
}
