//! Lines that merge cleanly into a broken file.

use super::*;

/// Keeps two edits far enough apart for their lines to merge.
const APART: &str = "\n\n\n\n";

#[track_caller]
fn flaw(path: &str, template: &str) -> Option<String> {
    match merged(path, &template.replace('…', APART)) {
        FileMerge::Damaged { flaw, .. } => Some(flaw),
        FileMerge::Clean(_) => None,
        other => panic!("{template}: {other:?}"),
    }
}

#[test]
fn a_flaw_that_neither_side_has_is_found() {
    for (path, template, expected) in [
        ("a.json", "{\n«¦\"a\": 1,¦»\n\"y\": 1,…\"x\": 1,\n«¦¦\"a\": 2,»\n\"z\": 1}", "`a` is set twice"),
        ("a.jsx", "<a\n«¦b=\"1\"¦»\ny…x\n«¦¦b=\"2\"»\n/>", "`b` is set twice"),
        ("a.ts", "«¦const a = 1;¦»\ny();…x();\n«¦¦const a = 2;»", "`a` has already been declared"),
        ("a.js", "«¦function a() {}¦»\ny();…x();\n«¦¦function a(b) {}»", "`a` is declared twice"),
        ("a.ts", "const «a¦b¦a» = 1;…«¦¦use(a);»", "`a` is not defined"),
        ("a.tsx", "«import A from 'a';¦¦import A from 'a';»\ny();…«¦¦<A />;»", "`A` is not defined"),
        ("a.js", "«let¦const¦let» a = 1;…«¦¦a = 2;»", "`a` is a constant"),
        ("a.js", "«let a;¦¦let a;»\ny();…«¦¦use(a);»…x();\n«¦let a;¦»", "`a` is used before"),
        ("a.js", "f(«¦save(1)¦»…«¦¦load(2)»);", "it does not parse"),
        ("a.jsx", "function A() {\n«¦if (a) return;¦»\ny();…«¦¦useState();»\n}", "`useState` is called after"),
        ("a.svelte", "<script>let «a¦b¦a»;</script>…«¦¦<p>{a}</p>»", "`a` is not defined"),
        ("a.vue", "<script setup>let «a¦b¦a»;</script>…«¦¦<p :id=\"a\"></p>»", "`a` is not defined"),
        ("a.astro", "---\nlet «A¦B¦A»;\n---…«¦¦<A />»", "`A` is not defined"),
        ("a.css", ":root {\n«¦--a: 1;¦»\ntop: 0;…left: 0;\n«¦¦--a: 2;»\n}", "`--a` is set twice"),
        ("a.css", ":root { «--a¦--b¦--a»: 1 }…«¦¦p { top: var(--a) }»", "`--a` is not defined"),
        ("a.scss", "«$a¦$b¦$a»: 1;…«¦¦p { top: $a; }»", "`$a` is not defined"),
        ("a.ts", "«let a, b;¦¦let a, b;»\ny();…«¦¦a(b);»", "`a` is not defined, and `b` is not defined"),
        ("a.ts", "«¦export { A } from 'a';¦»\ny();…x();\n«¦¦export { A } from 'b';»", "`A` is exported twice"),
        ("a.tsx", "«¦export default 1;¦»\ny();…x();\n«¦¦export default 2;»", "`export default` is set twice"),
        ("a.tsx", "«¦import z from 'z';¦»\n// a…// b\n«¦¦'use client';»\nx();", "does not come first"),
        ("a.js", "function f() {\n«a();¦return a();¦a();»…«¦¦b();»\n}", "code follows a `return`"),
        ("a.html", "«¦<p id=\"faq\">A</p>¦»\n<hr>…<br>\n«¦¦<div id=\"faq\">Why us</div>»", "`#faq` stands twice"),
    ] {
        let found = flaw(path, template).unwrap_or_default();
        assert!(found.contains(expected), "{template}: {found}");
    }
}

#[test]
fn a_flaw_is_found_beside_markers_too() {
    let versions =
        ["let a;\n\n\nt = 1;\n\n\n", "\n\nt = 2;\n\n\n", "let a;\n\n\nt = 3;\n\n\na();\n"].map(str::as_bytes);
    assert_eq!(crate::file::flaw_beside_markers("a.js", versions).unwrap().as_deref(), Some("`a` is not defined"));
}

#[test]
fn a_word_in_a_template_is_not_always_a_name() {
    assert_eq!(flaw("a.svelte", "<script>«let form;¦¦let form;»</script>…«¦¦<form></form>»"), None);
    assert_eq!(flaw("a.vue", "<script setup>«let title;¦¦let title;»</script>…«¦¦<p :id=\"t('title')\"></p>»"), None);
}

#[test]
fn a_flaw_that_a_side_brought_is_not_damage() {
    assert_eq!(flaw("a.js", "«¦missing();¦»…«¦¦x = { a, a };»"), None);
    assert_eq!(flaw("a.js", "«¦x = { a, a };¦»…«¦¦y = { a, a };»"), None);
    assert_eq!(flaw("a.js", "«¦not ( valid¦»…«¦¦run();»"), None);
}
