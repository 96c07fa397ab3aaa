use naga::{Module, compact::KeepUnused, front::wgsl::parse_str};

use super::{parse_in_segments, parse_wgsl};
use crate::shader::{
    FrameInputs, STACK_SIZE, compile, export_standalone,
    ir::{validate::create_validator, visit_statements},
    library,
};

/// Writes `module` as WGSL, without the numbers in generated names, which depend on the handles.
fn write_normalized(mut module: Module) -> String {
    naga::compact::compact(&mut module, KeepUnused::No);
    let info = create_validator().validate(&module).unwrap();
    let text = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).unwrap();
    let mut parts = text.split("_e");
    let first = parts.next().unwrap().to_owned();
    let text = first + &parts.flat_map(|rest| ["_e", rest.trim_start_matches(char::is_numeric)]).collect::<String>();
    // The order of functions follows the order of their first uses.
    let mut items: Vec<_> = text.split("\n\n").collect();
    items.sort_unstable();
    items.join("\n\n")
}

/// Lists the span of every call and loop, which diagnostics and the loop guard refer to.
fn list_statement_spans(module: &Module) -> Vec<std::ops::Range<usize>> {
    let mut spans = Vec::new();
    for (_, function) in module.functions.iter() {
        let block = naga::Block::from_vec(vec![naga::Statement::Block(function.body.clone())]);
        visit_statements(&block, &mut |statement| {
            let (naga::Statement::Block(inner) | naga::Statement::If { accept: inner, .. }) = statement else { return };
            let statements = inner.span_iter().filter(|(statement, _)| !matches!(statement, naga::Statement::Emit(_)));
            spans.extend(statements.filter_map(|(_, span)| span.to_range()));
        });
    }
    spans.sort_by_key(|span| (span.start, span.end));
    spans
}

#[track_caller]
fn assert_same_module(text: &str, segment_tokens: usize) {
    let (actual, expected) = (parse_in_segments(text, 40, segment_tokens).expect(text), parse_str(text).unwrap());
    assert_eq!(list_statement_spans(&actual), list_statement_spans(&expected));
    assert_eq!(write_normalized(actual), write_normalized(expected));
}

#[test]
fn every_shipped_shader_parses_to_the_same_module_in_short_segments() {
    let compare_all = || {
        for (_, text) in ["", "gallery"].into_iter().flat_map(library::list_embedded_shaders) {
            assert_same_module(&export_standalone(&compile(text).unwrap(), &FrameInputs::default()).unwrap(), 30);
        }
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(compare_all).unwrap().join().unwrap();
}

#[test]
fn locals_of_every_kind_cross_segments() {
    let text = "struct Pair { a: f32, b: vec2f }
        @group(1) @binding(0) var image: texture_2d<f32>;
        @fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
            const one = 1; const two = one + one; // A comment.
            var pair = Pair(two, position.xy); let pointer = &pair.b; let alias_of_it = pointer;
            var<function> total: f32;
            for (var i = 0; i < 4; i++) {
                var step = 0.5; let total = total + step;
                if i == two && total > 1.0 { continue; } else if i > 2 { break; } else { (*alias_of_it).x += total; }
                switch i { case 0, 1 { step += helper(total); } default { return vec4f(1); } }
            }
            loop { total += 1.0; continuing { total *= 2.0; break if total > 9.0; } }
            return textureLoad(image, vec2i(pair.b), one) * total;
        }
        fn helper(x: f32) -> f32 { return x; }";
    for segment_tokens in [1, 12, 60] {
        assert_same_module(text, segment_tokens);
    }
}

#[test]
fn a_long_function_is_parsed_in_segments_and_reports_errors_on_their_original_line() {
    let statements: String = (1..6000).map(|i| format!("let a{i} = a{} * 0.5;\n", i - 1)).collect();
    let text = format!("fn long(a0: f32) -> f32 {{\n{statements}return a5999;\n}}");
    let module = parse_wgsl(&text).unwrap();
    create_validator().validate(&module).unwrap();
    assert!(module.functions.len() > 10, "the empty segment functions remain in the module");

    let broken = text.replace("= a4000 *", "= missing *");
    assert_eq!(parse_wgsl(&broken).unwrap_err().location(&broken).unwrap().line_number, 4002);
}
