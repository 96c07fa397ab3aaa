//! Validates a module with naga, and maps its errors to diagnostics in the user's source.

use std::error::Error;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::shader::{
    TextDiagnostic,
    source::linked::{LinkedSource, RENAME_SUFFIX},
};

/// Creates a validator that matches wgpu's with no optional features.
pub(in crate::shader) fn create_validator() -> Validator {
    Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32)
}

pub(in crate::shader) fn validate_module(
    module: &naga::Module,
    source: &LinkedSource,
) -> Result<ModuleInfo, TextDiagnostic> {
    create_validator().validate(module).map_err(|error| {
        // The outer causes only identify the function and the expression; the innermost gives the reason.
        let outermost: &dyn Error = error.as_inner();
        let mut causes: Vec<_> =
            std::iter::successors(Some(outermost), |&cause| cause.source()).map(ToString::to_string).collect();
        let message = causes.pop().unwrap_or_default();
        let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
        create_diagnostic(source, &message, causes.into_iter().skip(1).collect(), spans.into_iter().rev())
    })
}

/// `spans` are ordered most specific first.
pub(in crate::shader) fn create_diagnostic(
    source: &LinkedSource,
    message: &str,
    notes: Vec<String>,
    spans: impl Iterator<Item = naga::Span>,
) -> TextDiagnostic {
    let span = spans.filter_map(naga::Span::to_range).find_map(|span| source.map_span_to_user(span));
    let notes = notes.iter().filter(|note| !note.is_empty()).map(|note| note.replace(RENAME_SUFFIX, "")).collect();
    TextDiagnostic { notes, ..TextDiagnostic::new_error(message.replace(RENAME_SUFFIX, "")).with_span(span) }
}
