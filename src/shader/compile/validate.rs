//! Parses a linked source with naga, and converts naga's errors and panics to diagnostics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::returns;
use crate::shader::{Diagnostic, TextDiagnostic, ir::validate::create_diagnostic, source::linked::LinkedSource};

/// Converts a panic in `operation` to a diagnostic. naga panics on some sources, which must fail only that compile.
pub(in crate::shader) fn catch_panic<T, S>(operation: impl FnOnce() -> T) -> Result<T, Diagnostic<S>> {
    catch_unwind(AssertUnwindSafe(operation)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let error = Diagnostic::new_error(tr_static!(
            "the shader compiler failed on this text",
            "このテキストの処理中に、シェーダーコンパイラーが異常終了しました"
        ))
        .with_hint(tr_static!(
            "The fault is in the compiler, not in your shader. Undo the last change, and write it another way.",
            "原因はシェーダーではなく、コンパイラーにあります。最後の変更を元に戻して、別の書き方を試してください。"
        ));
        Diagnostic { notes: cause.into_iter().map(String::from).collect(), ..error }
    })
}

pub(in crate::shader) fn parse_source(source: &LinkedSource) -> Result<naga::Module, TextDiagnostic> {
    let mut module = super::segment::parse_wgsl(&source.text).map_err(|error| {
        let labels = error
            .labels()
            .map(|(_, label)| label)
            .filter(|label| !error.message().contains(label) && *label != "see msg");
        let notes = labels.chain(error.notes()).map(String::from).collect();
        let spans: Vec<_> = error.labels().map(|(span, _)| span).collect();
        create_diagnostic(source, error.message(), notes, spans.into_iter())
    })?;
    returns::complete_unreachable_returns(&mut module);
    Ok(module)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error_with_its_cause() {
        let error: super::Diagnostic = super::catch_panic(|| panic!("index {} is out of range", 3)).unwrap_err();
        assert!(error.is_error() && error.message.contains("compiler failed"));
        assert_eq!(error.notes, ["index 3 is out of range"]);
    }
}
