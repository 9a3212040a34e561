//! Conflicts that are left to the agent.

use super::*;

#[track_caller]
fn marked(path: &str, template: &str) -> String {
    let FileMerge::Marked(content) = merged(path, template) else { panic!("not marked: {template}") };
    String::from_utf8(content).unwrap()
}

#[test]
fn one_value_set_two_ways_is_disputed() {
    marked("a.json", "{\"a\": «1¦2¦3»}");
    marked("a.js", "x = { «¦a: 1¦a: 2» };");
    marked("a.js", "if («a¦!a¦a» && «b¦b¦c») run();");
    marked("a.js", "x = `«Hi¦Hello¦Hi» ${name}«.¦.¦!»`;");
    marked("a.jsx", "<p>«Fresh¦Warm¦Fresh» «bread¦bread¦cakes»</p>;");
    marked("a.css", "a { margin: «0 0¦1px 0¦0 1px» }");
    marked("a.js", "x = { «color¦colour¦tint»: 1 };");
}

#[test]
fn a_removal_or_a_rewrite_against_an_edit_is_disputed() {
    marked("a.js", "x = { «a: 1, ¦¦a: 2, »z };");
    marked("a.js", "function f() { «a(); b();¦return other;¦a(); log(); b();» }");
    marked("a.html", "<div>«<p>Old</p>¦¦<p id=\"a\">Old</p>»</div>");
    marked("a.js", "«send(mail, to, from);¦¦if (ready) send(mail, to, from);»\n");
}

#[test]
fn an_edit_does_not_follow_code_that_was_rewritten_on_its_way() {
    marked(
        "a.js",
        "«row = rows.length && rows[0] ? rows[0] : null;¦if (rows) { row = rows.length ? rows[0] : null; }¦row = rows.length && rows[0] ? rows[0] : rows;»",
    );
}

#[test]
fn an_entry_that_became_another_takes_no_edit() {
    marked("a.js", "x = [{ label: '«Blog¦Shop¦Blog»', icon: «Pen¦Pen¦Rss», wide: false, shown: true }];");
    marked("a.html", "<nav><a href=\"«/a¦/prices¦/a»\">«About¦About¦Team»</a></nav>");
    marked(
        "a.svelte",
        "{#each all as «item¦ware¦item»}\n<p>{«item¦ware¦item».name}</p>«¦¦\n<b>{item.price}</b>»\n{/each}",
    );
    marked("a.js", "const [«a¦, a¦a, b»] = f();");
}

#[test]
fn two_new_files_are_never_joined() {
    marked("a.md", "«¦# Privacy¦# Our terms»\n«¦We keep nothing.¦Pay first.»\n");
}

#[test]
fn nothing_new_is_passed_to_a_tag_or_a_function_that_was_replaced() {
    marked("a.jsx", "<«Picker¦Calendar¦Picker» day={day} size={size}«¦¦ compact» />;");
    marked("a.html", "<«input¦img¦input» id=\"a\" title=\"b\"«¦¦ disabled»>");
    marked("a.js", "x = «save¦store¦save»(user, page«¦¦, true»);");
}

#[test]
fn near_duplicates_are_disputed() {
    marked("a.jsx", "<main>«¦<Footer />¦<Footer dark />»</main>;");
    marked("a.html", "<nav>«¦<a href=\"/a\">About</a>¦<a href=\"/a\">Who we are</a>»</nav>");
    marked("a.js", "/**\n«¦ * @param a Who asks\n¦ * @param {string} a - The user\n» */\nf();");
    marked("a.js", "x = [{ href: '/' }«¦, { text: 'Menu', href: '/menu' }¦, { text: 'Menu', href: '#menu' }»];");
    marked("a.html", "<head>«¦<title>Bread</title>¦<title>Fine cakes</title>»</head>");
    marked("a.jsx", "<div>«¦<p id=\"a\">Bread</p>¦<h2 id=\"a\">Fine cakes</h2>»</div>;");
    marked("a.css", "p {}\n«¦.a { top: 0 }¦.a { left: 0 }»\n");
    marked("a.js", "x = [{ href: '/' }«¦, { name: 'Visit', href: '/map' }¦, { name: 'Visit', href: '/hours' }»];");
    marked("a.jsx", "<div>«¦<Navbar sticky dark />¦<Navbar links={all} />»<Hero /></div>;");
    marked("a.html", "<body><hr>«¦<footer>Since 1990</footer>¦<footer>Made with care</footer>»</body>");
    marked("a.vue", "<img «¦alt=\"a\" ¦:alt=\"b\" »src=\"x\" />");
    marked("a.md", "Intro\n\n«¦We open at six daily.¦We open daily at seven.»\n");
    marked("a.js", "// a\n«¦import a from './a';¦import a from './b';»\n");
}

#[test]
fn insertions_whose_order_matters_are_disputed() {
    marked("a.js", "function f() { «¦save();¦if (!user) return;» }");
    marked("a.js", "// a\n«¦a.size = b.size + c;¦b.size = 5;»\n");
    marked("a.js", "// a\n«¦const first = queue.shift();¦const size = queue.length;»\n");
    marked("a.css", "p {}\n«¦@media (width < 40rem) { a { top: 0 } }¦@media print { a, b { top: 1px } }»\n");
    marked("a.js", "f(a«¦, b¦, c»);");
    marked("a.js", "x = { «¦...defaults¦a: 1» };");
    marked("a.js", "x = { plugins: [«¦react¦mdx»] };");
    marked("a.js", "// a\n«¦app.get('/a/:id', one);¦app.get('/a/new', form);»\n");
    marked("a.js", "// a\n«¦import './a.css';¦import './b.css';»\n");
    marked("a.js", "switch (x) { case 0: «¦case 1: return;¦case 2: break;» default: }");
    marked("a.ts", "enum A { Z«¦, B¦, C» }");
    marked("a.css", "a { «¦margin: 0;¦margin-top: 1px;» }");
    marked("a.html", "<head>«¦<script src=\"a\"></script>¦<script src=\"b\"></script>»</head>");
    marked("a.md", "1. Mix\n«¦2. Knead\n¦2. Bake\n»");
}

#[test]
fn rival_classes_are_disputed() {
    for (site, chat) in [
        ("p-2", "p-4"),
        ("flex", "hidden"),
        ("px-2", "p-4"),
        ("btn-primary", "btn-danger"),
        ("font-display", "font-serif"),
        ("dark:md:p-2", "md:dark:p-8"),
        ("grid", "flex-col"),
    ] {
        marked("a.tsx", &format!("<a className=\"«¦{site} ¦»z«¦¦ {chat}»\" />;"));
    }
}

#[test]
fn rivals_are_found_across_strings_and_rules() {
    marked("a.tsx", "<a className={cn('flex«¦ p-2¦»', 'border«¦¦ p-8»')} />;");
    marked("a.tsx", "<a className=\"flex« p-4¦¦ p-8» m-2\" />;");
    let rule = |name: &str| {
        (0..4000).map(|n| format!(".{name}{n},")).collect::<String>()
            + "b {"
            + &format!("{name}: 0;").repeat(4000)
            + "}"
    };
    marked("a.css", &format!("p {{}}\n«¦{}¦{}»\n", rule("x"), rule("y")));
}

#[test]
fn entries_that_would_run_into_one_are_disputed() {
    marked("a.js", "// a\n«¦const a = 1\n¦[b].map(run)\n»");
}

#[test]
fn only_what_is_disputed_is_marked() {
    let template = "x = {\n  a: «1¦2¦1»,\n  b: «1¦2¦3»,\n  c: «1¦1¦3»,\n};\n";
    let expected = "x = {\n  a: 2,\n<<<<<<< site\n  b: 2,\n=======\n  b: 3,\n>>>>>>> this chat\n  c: 3,\n};\n";
    assert_eq!(marked("a.js", template), expected);
    assert_eq!(marked("a.js", &template.replace('\n', "\r\n")), expected.replace('\n', "\r\n"));
}
