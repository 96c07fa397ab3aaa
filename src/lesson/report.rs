//! Formats a grade report as a terminal table or as CSV.

use unicode_width::UnicodeWidthStr;

use super::{GradeStatus, Verdict};
use crate::storage::FileError;

pub struct ReportRow {
    pub name: String,
    /// Relative to the graded directory.
    pub file: String,
    /// For each lesson, the submitted source and its verdict.
    pub(super) answers: Vec<Option<(String, Verdict)>>,
}

impl ReportRow {
    /// Yields one status per lesson.
    pub fn iter_statuses(&self) -> impl Iterator<Item = GradeStatus> {
        self.answers.iter().map(|answer| answer.as_ref().map_or(GradeStatus::NotStarted, |(_, verdict)| verdict.status))
    }

    pub fn count_passed(&self) -> usize {
        self.iter_statuses().filter(|status| *status == GradeStatus::Passed).count()
    }
}

pub struct GradeReport {
    /// In course order.
    pub lesson_ids: Vec<String>,
    /// Sorted by learner name.
    pub rows: Vec<ReportRow>,
    /// Files that could not be graded.
    pub skipped: Vec<FileError>,
}

impl GradeStatus {
    /// Not localized, for scripts and spreadsheets.
    fn as_str(self) -> &'static str {
        match self {
            Self::NotStarted => "not_started",
            Self::Error => "error",
            Self::Failed => "failed",
            Self::Passed => "passed",
        }
    }

    pub(super) fn is_failure(self) -> bool {
        matches!(self, Self::Error | Self::Failed)
    }

    pub(super) fn get_symbol(self) -> &'static str {
        match self {
            Self::NotStarted => ".",
            Self::Error => "!",
            Self::Failed => "x",
            Self::Passed => "ok",
        }
    }
}

impl GradeReport {
    /// Formats a terminal table, with each lesson's pass count in the last row.
    pub fn to_table(&self) -> String {
        let format_label = |row: &ReportRow| match self.rows.iter().filter(|other| other.name == row.name).count() {
            1 => row.name.clone(),
            _ => format!("{} ({})", row.name, row.file),
        };
        let lesson_count = self.lesson_ids.len();
        let format_pass_count = |index: usize| {
            self.rows
                .iter()
                .filter(|row| row.iter_statuses().nth(index) == Some(GradeStatus::Passed))
                .count()
                .to_string()
        };
        let total = tr_static!("Passed", "合格");
        let mut lines =
            vec![(tr!("Name", "名前"), (1..=lesson_count).map(|number| number.to_string()).collect(), total.into())];
        for row in &self.rows {
            let symbols: Vec<String> = row.iter_statuses().map(|status| status.get_symbol().into()).collect();
            lines.push((format_label(row), symbols, format!("{}/{lesson_count}", row.count_passed())));
        }
        lines.push((total.into(), (0..lesson_count).map(format_pass_count).collect(), String::new()));

        let name_width = lines.iter().map(|(name, ..)| name.width()).max().unwrap_or(0);
        let mut table = String::new();
        for (name, cells, total) in lines {
            let cells: String = cells.iter().map(|cell| format!("{cell:>4}")).collect();
            table += format!("{name}{}{cells}  {total}", " ".repeat(name_width - name.width())).trim_end();
            table.push('\n');
        }
        table += tr_static!(
            "\nok passed   x failed   ! does not compile or does not end   . not started",
            "\nok 合格   x 不合格   ! コンパイルできない、または終わらない   . 未着手",
        );
        if self.rows.iter().flat_map(ReportRow::iter_statuses).any(GradeStatus::is_failure) {
            table += tr_static!(
                "\nAdd --show NAME to see a learner's code and verdicts.",
                "\n「--show 名前」を付けると、その学習者のコードと判定を表示します。",
            );
        }
        table
    }

    pub fn to_csv(&self) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(
            ["name", "file", "passed"]
                .map(String::from)
                .into_iter()
                .chain(self.lesson_ids.iter().map(|id| escape_spreadsheet_cell(id))),
        )?;
        for row in &self.rows {
            let statuses = row.iter_statuses().map(|status| status.as_str().to_owned());
            writer.write_record(
                [
                    escape_spreadsheet_cell(&row.name),
                    escape_spreadsheet_cell(&row.file),
                    row.count_passed().to_string(),
                ]
                .into_iter()
                .chain(statuses),
            )?;
        }
        let text = String::from_utf8(writer.into_inner()?)?;
        // Without a byte order mark, Excel reads names in the system's legacy encoding.
        Ok(if text.is_ascii() { text } else { format!("\u{feff}{text}") })
    }
}

/// A spreadsheet would run `=…` as a formula, and turn `007` or `1-2` into a number or a date.
fn escape_spreadsheet_cell(cell: &str) -> String {
    // In locales whose list separator is `;`, the text after one starts a new cell.
    let escape_part =
        |part: &str| if part.starts_with(|c: char| !c.is_alphabetic()) { format!("'{part}") } else { part.into() };
    cell.split(';').map(escape_part).collect::<Vec<_>>().join(";")
}
