//! Formats a diagnostic for a terminal: `file:line:column: message`, the source excerpt, and the hint.

use codespan_reporting::{
    diagnostic::{self, Label},
    files::SimpleFile,
    term,
};

use crate::shader::{Diagnostic, Severity, SourceFile, SourceSet};

/// No excerpt is printed if the lines of the span are at least this long.
const MAX_EXCERPT_BYTES: usize = 2000;

impl Diagnostic {
    /// Returns the full report, ending with a newline. `sources` are the files that were compiled.
    pub fn format_for_terminal(&self, sources: &SourceSet) -> String {
        let SourceFile { name: file, text } = self.get_file(sources);
        let (severity_label, severity) = match self.severity {
            Severity::Error => ("error", diagnostic::Severity::Error),
            Severity::Warning => ("warning", diagnostic::Severity::Warning),
        };
        let location_suffix = self.get_location(sources).map(|location| format!(":{location}")).unwrap_or_default();
        let is_short = |span: &std::ops::Range<usize>| {
            let start = text[..span.start].rfind('\n').unwrap_or(0);
            text[span.end..].find('\n').map_or(text.len(), |rest| span.end + rest) - start < MAX_EXCERPT_BYTES
        };
        let hint = self.hint.iter().map(|hint| tr!("help: {hint}", "ヒント: {hint}"));
        let details = diagnostic::Diagnostic::new(severity)
            .with_labels_iter(
                self.span.clone().map(|span| span.range).filter(is_short).map(|span| Label::primary((), span)),
            )
            .with_notes(hint.chain(self.notes.iter().cloned()).collect());
        let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        let details = term::emit_into_string(&config, &SimpleFile::new(file, text), &details).unwrap_or_default();

        // Editors parse the location at the start of a line, so this heading replaces codespan's.
        let details = details.lines().skip(1).filter(|line| !line.is_empty() && !line.trim_start().starts_with("-->"));
        let heading = format!("{file}{location_suffix}: {severity_label}: {}", self.message);
        let report: String = [heading.as_str()].into_iter().chain(details).flat_map(|line| [line, "\n"]).collect();
        // Control characters from the source must not reach the terminal as escape sequences.
        report.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
    }
}
