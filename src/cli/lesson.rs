//! `marchpad lesson`

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use pollster::FutureExt;
use serde_json::json;

use super::{CliResult, print_line};
use crate::{
    gpu::Gpu,
    i18n::Language,
    lesson::{Course, GradeStatus, Grader, LearnerWorkspace},
    platform::{
        FileSystem, NativeRuntime,
        native::{NativeFileSystem, NativePlatform},
    },
    shader::SourceSet,
    storage::{self, DataDirectory, FileError},
};

#[derive(clap::Args)]
pub(super) struct LessonArgs {
    #[command(subcommand)]
    command: LessonCommand,
    #[arg(long, global = true, value_name = "DIR", help = get_course_help())]
    course: Option<PathBuf>,
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    #[arg(help = tr_static!("The time allowed to compile and check one answer", "解答 1 つのコンパイルと判定の制限時間"))]
    timeout: u64,
}

pub(super) fn get_course_help() -> &'static str {
    tr_static!("A course of your own [default: the built-in one]", "自作のコースのフォルダー [既定: 内蔵のコース]")
}

fn get_json_help() -> &'static str {
    tr_static!("Print JSON", "JSON で出力します")
}

fn get_id_help() -> &'static str {
    tr_static!("The lesson's id or number", "レッスンの id か番号")
}

#[derive(clap::Args)]
struct WorkspaceArgs {
    #[arg(long, value_name = "DIR")]
    #[arg(help = tr_static!("The learner's directory [default: the one that the window uses]", "学習者のフォルダー [既定: ウィンドウと同じフォルダー]"))]
    dir: Option<PathBuf>,
}

impl WorkspaceArgs {
    fn into_workspace(self, course: &Course) -> Result<LearnerWorkspace, FileError> {
        self.dir.map_or_else(
            || Ok(LearnerWorkspace::in_data_directory(&DataDirectory::from_platform(NativePlatform::new())?, course)),
            |dir| Ok(LearnerWorkspace::from_directory(NativePlatform::new(), dir)),
        )
    }
}

#[derive(clap::Subcommand)]
enum LessonCommand {
    #[command(about = tr_static!("List the lessons, and which have been passed", "レッスンの一覧と合格状況を表示します"))]
    List {
        #[command(flatten)]
        workspace_args: WorkspaceArgs,
        #[arg(long, help = get_json_help())]
        json: bool,
    },
    #[command(about = tr_static!("Create a lesson's file, unless it exists, and print its path", "レッスンのファイルがなければ作成し、そのパスを表示します"))]
    Start {
        #[arg(help = get_id_help())]
        id: String,
        #[command(flatten)]
        workspace_args: WorkspaceArgs,
    },
    #[command(about = tr_static!("Grade a file as the answer to a lesson", "ファイルをレッスンの解答として判定します"))]
    Check {
        #[arg(help = get_id_help())]
        id: String,
        #[arg(help = tr_static!("The shader to grade", "判定するシェーダー"))]
        file: PathBuf,
        #[arg(long, help = get_json_help())]
        json: bool,
    },
    #[command(about = tr_static!("Gather your lessons into one file for the teacher", "レッスンを 1 つの提出ファイルにまとめます"))]
    HandIn {
        #[arg(help = tr_static!("Your name", "あなたの名前"))]
        name: String,
        #[command(flatten)]
        workspace_args: WorkspaceArgs,
    },
    #[command(about = tr_static!("Copy the built-in course into a directory, to make it your own", "内蔵のコースを、編集用にフォルダーへコピーします"))]
    Copy {
        #[arg(help = tr_static!("The directory to create", "作成するフォルダー"))]
        dir: PathBuf,
    },
    #[command(about = tr_static!("Prove that each solution passes and each starter fails", "どの解答も合格し、どの初期コードも不合格になることを確かめます"))]
    Verify {
        #[arg(help = get_course_help())]
        dir: Option<PathBuf>,
    },
    #[command(about = tr_static!("Print who passed what, from the files handed in", "提出ファイルから、だれがどのレッスンに合格したかを表示します"))]
    Grade(GradeArgs),
}

#[derive(clap::Args)]
struct GradeArgs {
    #[arg(help = tr_static!("The directory that holds the files", "提出ファイルを集めたフォルダー"))]
    dir: PathBuf,
    #[arg(long, help = tr_static!("Print CSV, for a spreadsheet", "表計算ソフト用に CSV で出力します"))]
    csv: bool,
    #[arg(long, conflicts_with = "csv", help = get_json_help())]
    json: bool,
    #[arg(long, value_name = "NAME", conflicts_with_all = ["csv", "json"])]
    #[arg(help = tr_static!("Print this learner's code and verdict for each wrong answer; NAME may be part of a name", "その学習者の不合格のコードと判定を表示します。名前の一部でもかまいません"))]
    show: Option<String>,
    #[arg(long, value_name = "ID", requires = "show")]
    #[arg(help = tr_static!("With --show, print the whole text of this lesson, passed or not", "--show と一緒に使い、合否にかかわらず、そのレッスンのコード全体を表示します"))]
    lesson: Option<String>,
}

impl LessonArgs {
    pub fn run(self) -> CliResult {
        let verify_directory = if let LessonCommand::Verify { dir } = &self.command { dir.as_deref() } else { None };
        let course = Course::load(&NativeFileSystem, verify_directory.or(self.course.as_deref()))?;
        let timeout = Duration::from_secs(self.timeout);
        match self.command {
            LessonCommand::List { workspace_args, json } => {
                list_lessons(&course, &workspace_args.into_workspace(&course)?, json)
            }
            LessonCommand::Start { id, workspace_args } => {
                let (lesson, workspace) =
                    (&course.lessons[course.find_lesson_index(&id)?], workspace_args.into_workspace(&course)?);
                let path = workspace.start_lesson(lesson, Language::get_current())?;
                workspace
                    .update_progress(|progress| progress.current = Some(lesson.id.clone()))
                    .unwrap_or_else(|error| eprintln!("{error}"));
                print_line(path.display())
            }
            LessonCommand::Check { id, file, json } => check_answer(&course, &id, &file, json, timeout),
            LessonCommand::HandIn { name, workspace_args } => print_line(
                workspace_args.into_workspace(&course)?.write_submission(&course, &name, None, |_| None)?.display(),
            ),
            LessonCommand::Copy { dir } => Course::copy_built_in(&NativeFileSystem, &dir)
                .map_err(Into::into)
                .and_then(|()| print_line(dir.display())),
            LessonCommand::Verify { .. } => verify_course(&course, timeout),
            LessonCommand::Grade(arguments) => grade_submissions(&course, arguments, timeout),
        }
    }
}

fn create_grader(course: &Arc<Course>, timeout: Duration) -> Result<Grader, crate::gpu::NoAdapterError> {
    Ok(Grader::new(course.clone(), &Gpu::new_headless().block_on()?).with_timeout(timeout, Arc::new(NativeRuntime)))
}

fn list_lessons(course: &Course, workspace: &LearnerWorkspace, json: bool) -> CliResult {
    let progress = workspace.read_progress();
    let mut numbered_lessons =
        (1..).zip(&course.lessons).map(|(number, lesson)| (number, lesson, progress.has_passed(lesson)));
    if json {
        let entries = numbered_lessons.map(|(number, lesson, passed)| {
            json!({ "number": number, "id": lesson.id, "title": lesson.get_title(), "minutes": lesson.minutes, "passed": passed })
        });
        return print_line(json!(entries.collect::<Vec<_>>()));
    }
    let width = course.lessons.iter().map(|lesson| lesson.id.len()).max().unwrap_or(0);
    numbered_lessons.try_for_each(|(number, lesson, passed)| {
        let (minutes, status) = (lesson.minutes, if passed { "ok" } else { "" });
        let time = tr!("{minutes:>2} min", "{minutes:>2} 分");
        print_line(format_args!("{number:>2}  {:width$}  {time}  {status:2}  {}", lesson.id, lesson.get_title()))
    })
}

fn check_answer(course: &Arc<Course>, id: &str, file: &Path, json: bool, timeout: Duration) -> CliResult {
    let (index, text) = (course.find_lesson_index(id)?, storage::read_text(&NativeFileSystem, file)?.text);
    let (lesson, verdict) =
        (&course.lessons[index], create_grader(course, timeout)?.grade_answer(index, &text).block_on()?);
    let (name, passed) = (file.display().to_string(), verdict.status == GradeStatus::Passed);
    let workspace = LearnerWorkspace::from_directory(NativePlatform::new(), file.parent().unwrap_or(file));
    // Progress is recorded only in a workspace that `lesson start` or the window created.
    if passed
        && NativeFileSystem.is_same_file(&workspace.get_lesson_path(lesson), file)
        && workspace.read_progress().current.is_some()
    {
        workspace.record_pass(lesson, &text).unwrap_or_else(|error| eprintln!("{error}"));
    }
    let status_text = if passed { tr_static!("passed", "合格") } else { tr_static!("not passed", "不合格") };
    let sources = SourceSet::new(name.as_str(), text.as_str());
    if json {
        let location = verdict.error.as_ref().and_then(|error| error.get_location(&sources));
        print_line(json!({
            "lesson": lesson.id, "file": name, "passed": passed, "mark": verdict.status,
            "message": verdict.message, "advice": verdict.feedback,
            "line": location.map(|location| location.line), "column": location.map(|location| location.column),
        }))?;
    } else if let Some(error) = &verdict.error {
        eprint!("{}", error.format_for_terminal(&sources));
    } else if passed {
        print_line(format_args!("{name}: {status_text}"))?;
        verdict.feedback.iter().try_for_each(print_line)?;
    } else {
        [&verdict.message].into_iter().chain(&verdict.feedback).try_for_each(print_line)?;
    }
    if passed { Ok(()) } else { Err(format!("{name}: {status_text}").into()) }
}

fn verify_course(course: &Arc<Course>, timeout: Duration) -> CliResult {
    let (mut grader, mut failure_count) = (create_grader(course, timeout)?, 0);
    for (index, lesson) in course.lessons.iter().enumerate() {
        let errors = grader.verify_lesson(index).block_on();
        errors.iter().for_each(|error| eprintln!("{error}"));
        failure_count += usize::from(!errors.is_empty());
        if errors.is_empty() {
            let (id, count) = (&lesson.id, lesson.get_known_answers().len() + 1);
            print_line(tr!("{id}: ok, {count} answers tried", "{id}: ok（{count} 通りの解答を確認）"))?;
        }
    }
    let count = course.lessons.len();
    let summary =
        tr!("{failure_count} of {count} lessons failed", "{count} レッスン中 {failure_count} 個に問題があります");
    if failure_count == 0 { Ok(()) } else { Err(summary.into()) }
}

fn grade_submissions(
    course: &Arc<Course>,
    GradeArgs { dir, csv, json, show, lesson }: GradeArgs,
    timeout: Duration,
) -> CliResult {
    let selected_lesson = lesson.map(|id| course.find_lesson_index(&id)).transpose()?;
    let report = create_grader(course, timeout)?
        .grade_directory(&NativeFileSystem, &dir, show.as_deref().unwrap_or_default())
        .block_on()?;
    let mut messages: Vec<_> = report.skipped.iter().map(ToString::to_string).collect();
    if report.rows.is_empty() {
        let directory = dir.display();
        messages.push(match show {
            Some(name) => tr!(
                "{directory}: nobody named `{name}` has handed in; leave out --show to see who has",
                "{directory}: `{name}` という名前の提出はありません。--show を付けずに実行すると、提出した人の一覧が出ます"
            ),
            None => tr!(
                "{directory}: no hand-in files (NAME.handin.json) were found",
                "{directory}: 提出ファイル（名前.handin.json）が見つかりません"
            ),
        });
    } else if show.is_some() {
        print_line(
            report
                .rows
                .iter()
                .map(|row| row.format_review(course, selected_lesson))
                .collect::<Vec<_>>()
                .join("\n")
                .trim_end(),
        )?;
    } else if json {
        let rows = report.rows.iter().map(|row| {
            let statuses: serde_json::Map<_, _> =
                report.lesson_ids.iter().cloned().zip(row.iter_statuses().map(|status| json!(status))).collect();
            json!({ "name": row.name, "file": row.file, "passed": row.count_passed(), "lessons": statuses })
        });
        print_line(json!(rows.collect::<Vec<_>>()))?;
    } else {
        print_line(if csv { report.to_csv()? } else { report.to_table() }.trim_end())?;
    }
    if messages.is_empty() { Ok(()) } else { Err(messages.join("\n").into()) }
}
