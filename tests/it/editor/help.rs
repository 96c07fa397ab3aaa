//! Source analysis for the editor: scopes, completions, numbers, colors and rewrites.

use marchpad::shader::{
    Fix,
    analysis::{Outline, Rewrite, RewriteError, TokenRole},
    compile, library,
};

fn parse_marked_outline(marked: &str) -> (Outline, usize) {
    (Outline::new(&marked.replace('$', "")), marked.find('$').unwrap())
}

fn list_completions(marked: &str) -> Vec<String> {
    let (outline, cursor) = parse_marked_outline(marked);
    outline
        .find_completions(cursor)
        .map_or_else(Vec::new, |completions| completions.symbols.into_iter().map(|symbol| symbol.name).collect())
}

fn apply_rewrite(outline: &Outline, rewrite: Rewrite) -> String {
    Fix { label: String::new(), edits: rewrite.edits }.apply_to(outline.get_text())
}

#[test]
fn only_names_in_scope_are_offered_nearest_first() {
    let text = "const zz_top = 1;\nfn zz_f(zz_other: f32) {}\nfn g(zz_p: f32) {\n let zz_a = 1;
        if true { let zz_gone = 1; } for (var zz_i = 0; zz_i < 2; zz_i++) {} let zz_self = zz$\n let zz_late = 1; }";
    assert_eq!(list_completions(text), ["zz_a", "zz_p", "zz_top", "zz_f"]);
    assert_eq!(list_completions("fn g() { for (var zz_i = 0; true; ) { f(zz$"), ["zz_i"]);
}

#[test]
fn member_completions_depend_on_the_type() {
    assert_eq!(list_completions("fn f() { frame.ti$ }"), ["time"]);
    assert_eq!(list_completions("fn f(r: Ray) { let hit = march(r); hit.fo$ }"), ["found"]);
    assert_eq!(
        list_completions("struct S { ray: Ray }\nfn f(all: array<S, 2>) { all[0].ray.$ }"),
        ["origin", "direction"]
    );
    assert_eq!(list_completions("fn f(p: vec3f) { p.$ }")[..3], ["x", "y", "z"]);
}

#[test]
fn completions_depend_on_the_cursor_context() {
    assert_eq!(list_completions("const a = 1.0; // @sl$"), ["slider"]);
    assert_eq!(list_completions("@frag$"), ["fragment"]);
    assert_eq!(list_completions("fn f(sa: sa$"), ["sampler"]);
    assert_eq!(list_completions("fn f() { smst$ }"), ["smoothstep", "smooth_intersect", "smooth_subtract"]);
    for marked in ["// si$", "/* si$ */", "fn f() { let si$ }", "fn si$", "fn f(si$)", "const a = 1.$", "const a = 1e$"]
    {
        assert_eq!(list_completions(marked), [""; 0], "{marked}");
    }
}

#[test]
fn help_comes_from_doc_comments_and_the_nearest_declaration() {
    let get_help = |marked: &str| {
        let (outline, cursor) = parse_marked_outline(marked);
        outline.find_symbol_at(cursor).map(|(_, symbol)| (symbol.signature, symbol.doc)).unwrap()
    };
    assert_eq!(
        get_help("/// Mine.\nfn step(\n  a: f32, // edge\n) -> f32 { }\nfn f() { st$ep(1.0); }"),
        ("fn step(a: f32) -> f32".into(), "Mine.".into())
    );
    assert_eq!(get_help("fn f(sin: array<f32, 2>, b: f32) { si$n; }").0, "sin: array<f32, 2>");
    assert!(get_help("fn f() { frame.ti$me; }").1.contains("Seconds"));
    for (file, item) in library::list_public_items() {
        assert!(
            !get_help(&format!("const a = ${};", file.syntax.get_name(item))).1.is_empty(),
            "{}",
            file.syntax.get_name(item)
        );
    }
}

#[test]
fn a_function_inside_a_block_comment_is_a_comment() {
    let text = "// /*\nfn a() {}\n/* x /* y */\nfn b() {}\n*/\nfn c() {}";
    let get_role =
        |word: &str| Outline::new(text).classify_tokens(text.find(word).map(|index| index..index + 1).unwrap())[0].1;
    assert_eq!(["a(", "b(", "c("].map(get_role), [TokenRole::Function, TokenRole::Comment, TokenRole::Function]);
}

#[test]
fn brackets_match_past_comments() {
    let (outline, cursor) = parse_marked_outline("f($a /* ) */, (b))");
    assert_eq!(outline.find_bracket_pair(cursor), Some([1, 16]));
}

#[test]
fn a_stepped_number_keeps_its_type_and_format() {
    let cases = [
        ("a = $1.5", 3.0, "a = 1.53"),
        ("a = $1.", 100.0, "a = 2.00"),
        ("a = $.5", 1.0, "a = .51"),
        ("a = $2f", 1.0, "a = 2.01f"),
        ("a = $1e-3", 20.0, "a = 1.20e-3"),
        ("a = $0.001", 1.0, "a = 0.0011"),
        ("a = $64", -1.0, "a = 63"),
        ("a = $2u", -5.0, "a = 0u"),
        ("a = $0x0Fu", 1.0, "a = 0x10u"),
        ("a = $2147483647i", 1.0, "a = 2147483647i"),
        ("a = b-$1", -3.0, "a = b+2"),
        ("a = f(b) + $1", -3.0, "a = f(b) - 2"),
        ("a = b * $1", -3.0, "a = b * -2"),
        ("a = b - -$1", 3.0, "a = b - 2"),
        ("a = -$0.1", 10.0, "a = 0.00"),
        ("a -= $1", -2.0, "a -= -1"),
        ("return-$1", 3.0, "return 2"),
    ];
    for (before, step_count, after) in cases {
        let (outline, cursor) = parse_marked_outline(before);
        let number = outline.find_number_at(cursor).unwrap();
        assert_eq!(format!("{}{}", &outline.get_text()[..number.span.start], number.format_stepped(step_count)), after);
    }
}

#[test]
fn colors_get_swatches_and_positions_do_not() {
    let count_colors = |text: &str| Outline::new(text).find_colors(0..text.len()).count();
    assert_eq!(count_colors("fn paint() -> vec3f { return mix(vec3f(1, 0, 0), vec3<f32>(0.0, .5, 1.0), 0.5); }"), 2);
    assert_eq!(count_colors("const glow = vec3f(2.0); // @color"), 1);
    assert_eq!(count_colors("const sun = vec3f(0.5, 1.0, 0.3); // @slider -1..1"), 0);
    assert_eq!(count_colors("fn scene(p: vec3f) -> f32 { return box(p, vec3f(0.5, 0.2, 0.1)); }"), 0);
    assert_eq!(
        count_colors("const a = normalize(vec3f(0.5, 0.2, 0.1)) + vec3f(0.0) + vec3f(0, 2, 0) + vec3f(0, -1, 0);"),
        0
    );

    let (outline, cursor) = parse_marked_outline("vec4f($0.5)");
    let mut color = outline.find_color_at(cursor).unwrap();
    color.rgb = [1.0, 0.0, 0.2];
    assert_eq!(color.format_channels(), "1.0, 0.0, 0.2, 0.5");
}

#[test]
fn every_number_of_the_lattice_becomes_a_slider_that_compiles() {
    let (_, text) = library::list_embedded_shaders("").find(|(name, _)| *name == "lattice").unwrap();
    let (outline, control_count) = (Outline::new(text), compile(text).unwrap().get_controls().len());
    let numbers = outline.get_text().match_indices(|c: char| c.is_ascii_digit()).map(|(index, _)| index);
    let mut slider_count = 0;
    for offset in
        numbers.filter(|&index| outline.find_number_at(index).is_some_and(|number| number.digits_span.start == index))
    {
        match outline.extract_slider(offset) {
            Err(error) => assert_eq!(error, RewriteError::HasControl),
            Ok(rewrite) => {
                let text = apply_rewrite(&outline, rewrite);
                assert_eq!(compile(&text).map(|program| program.get_controls().len()), Ok(control_count + 1), "{text}");
                slider_count += 1;
            }
        }
    }
    assert!(slider_count > 10);
}

#[test]
fn every_library_function_compiles_once_copied() {
    let mut copied_count = 0;
    for (file, item) in library::list_public_items() {
        let name = file.syntax.get_name(item);
        let symbol = Outline::new(name).find_symbol_at(0).unwrap().1;
        let outline = Outline::new("fn scene(p: vec3f) -> f32 { return length(p) - 1.0; }");
        if let Ok(rewrite) = outline.copy_definition(&symbol, 0) {
            assert_eq!(compile(&apply_rewrite(&outline, rewrite)).err(), None, "{name}");
            copied_count += 1;
        }
    }
    assert!(copied_count > 10);
}

#[test]
fn rename_respects_scopes_and_updates_annotation_formulas() {
    let text =
        "const k$ = 1.0;\nconst t = 0.0; // @integrate k\nfn f(s: S) { let k = k + s.k; return k; }\nfn g() { k; }";
    let (outline, cursor) = parse_marked_outline(text);
    assert_eq!(
        apply_rewrite(&outline, outline.rename_symbol(cursor, "rate").unwrap()),
        "const rate = 1.0;\nconst t = 0.0; // @integrate rate\nfn f(s: S) { let k = rate + s.k; return k; }\nfn g() { rate; }"
    );
    for invalid_name in ["", "2a", "a b", "let", "mod", "vec3f", "_"] {
        assert_eq!(
            outline.rename_symbol(cursor, invalid_name).err(),
            Some(RewriteError::InvalidName(invalid_name.into()))
        );
    }
}

#[test]
fn every_query_returns_valid_spans_at_every_offset_of_malformed_text() {
    let words = "fn |\nfn f(|p|: |vec3f|(|)|{|}|[|]|let |const |var|<|>|=|;|,|.|-|1.0|0x|@|// @|/*|*/|\n| |frame|struct |日本|\u{3000}|for";
    let words: Vec<_> = words.split('|').collect();
    let mut rng = fastrand::Rng::with_seed(3);
    let mut outline = Outline::default();
    for _ in 0..400 {
        let text: String = (0..rng.usize(..25)).map(|_| words[rng.usize(..words.len())]).collect();
        outline = outline.reparse_text(&text);
        for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
            let mut spans: Vec<_> =
                outline.classify_tokens(offset..text.len()).into_iter().map(|(span, _)| span).collect();
            spans.extend(outline.find_completions(offset).map(|completions| completions.prefix_span));
            spans.extend(outline.find_symbol_at(offset).map(|(word, _)| word));
            spans.extend(outline.find_call_at(offset).map(|call| call.start..offset));
            spans.extend(outline.find_color_at(offset).map(|color| color.rgb_span));
            assert!(spans.into_iter().all(|span| text.get(span).is_some()), "{text:?} at {offset}");
            for rewrite in
                [outline.extract_slider(offset), outline.rename_symbol(offset, "other")].into_iter().flatten()
            {
                let selection = rewrite.selection.clone();
                assert!(apply_rewrite(&outline, rewrite).get(selection).is_some(), "{text:?} at {offset}");
            }
        }
    }
}
