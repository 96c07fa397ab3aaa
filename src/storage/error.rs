//! File errors, with user-facing messages that suggest a fix.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

/// Displayed as `path: kind` or `path:line:column: kind`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    pub path: PathBuf,
    /// One-based line and column. Columns count characters.
    pub position: Option<(usize, usize)>,
    pub kind: FileErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileErrorKind {
    #[error("{}", tr_static!("there is no such file or directory; check the path", "そのファイルやフォルダーはありません。パスを確認してください"))]
    NotFound,
    #[error("{}", tr!("there is no such file, and no built-in of that name; the built-ins are {0}", "そのファイルはなく、内蔵のものにもその名前はありません。内蔵されているのは {0} です", .0))]
    UnknownBuiltin(String),
    #[error("{}", tr_static!("this is a directory; name a file in it", "これはフォルダーです。中のファイルを指定してください"))]
    IsDirectory,
    #[error("{}", tr_static!("this is a pipe or a device; name an ordinary file", "これはパイプかデバイスです。通常のファイルを指定してください"))]
    NotRegularFile,
    #[error("{}", tr!("this is {0}, not text; shaders (.wgsl) and presets (.toml) are UTF-8 text", "これはテキストではありません（{0}）。シェーダー (.wgsl) とプリセット (.toml) は UTF-8 のテキストです", .0))]
    Binary(&'static str),
    #[error("{}", tr!("this is too large; the limit is {} MiB", "大きすぎます。上限は {} MiB です", limit >> 20))]
    TooLarge { limit: usize },
    #[error("{}", tr_static!("this is read-only; allow writing to it, or save under another name", "読み取り専用です。書き込みを許可するか、別の名前で保存してください"))]
    ReadOnly,
    #[error("{}", tr_static!("permission denied; check the permissions of this file and its directory", "アクセスが拒否されました。このファイルとフォルダーの権限を確認してください"))]
    PermissionDenied,
    #[error("{}", tr_static!("the disk is full; free some space, or save to another disk", "ディスクがいっぱいです。空きを作るか、別のディスクに保存してください"))]
    DiskFull,
    #[error("{}", tr_static!("this already exists; choose another name", "すでに存在します。別の名前にしてください"))]
    AlreadyExists,
    #[error("{}", tr_static!("there is no home directory; set MARCHPAD_HOME to a directory for marchpad's files", "ホームフォルダーがありません。marchpad のファイルを置くフォルダーを MARCHPAD_HOME に設定してください"))]
    NoHomeDirectory,
    #[error("{}", tr_static!("a newer marchpad wrote this, so it is left as it is; update marchpad", "新しい marchpad で作られたファイルなので、そのままにしてあります。marchpad を更新してください"))]
    NewerVersion,
    /// The file's contents are invalid.
    #[error("{0}")]
    Malformed(String),
    /// Any other error, usually with the OS's message.
    #[error("{0}")]
    Other(String),
}

impl FileError {
    pub fn new(path: impl Into<PathBuf>, kind: FileErrorKind) -> Self {
        Self { path: path.into(), position: None, kind }
    }

    /// Returns a converter from an I/O error on `path`, for `map_err`.
    pub fn map_io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::new(path, error.into())
    }
}

impl From<io::Error> for FileErrorKind {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            io::ErrorKind::IsADirectory => Self::IsDirectory,
            io::ErrorKind::PermissionDenied => Self::PermissionDenied,
            io::ErrorKind::ReadOnlyFilesystem => Self::ReadOnly,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            io::ErrorKind::AlreadyExists => Self::AlreadyExists,
            io::ErrorKind::NotADirectory => Self::Other(
                tr_static!(
                    "a component of this path is a file, not a directory",
                    "パスの途中の、フォルダーであるべき場所にファイルがあります"
                )
                .into(),
            ),
            _ => Self::Other(error.to_string()),
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some((line, column)) => write!(f, "{}:{line}:{column}: {}", self.path.display(), self.kind),
            None => write!(f, "{}: {}", self.path.display(), self.kind),
        }
    }
}

impl std::error::Error for FileError {}
