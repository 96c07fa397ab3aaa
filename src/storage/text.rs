//! Converts text files to and from the internal format: UTF-8 with LF line endings.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{FileError, FileErrorKind, disk};
use crate::{platform::FileSystem, shader::limits::MAX_SOURCE_BYTES};

/// The worst-case size ratio: one LF byte becomes four bytes as CRLF in UTF-16.
const MAX_ENCODING_EXPANSION: usize = 4;

fn list_binary_signatures() -> [(&'static [u8], &'static str); 6] {
    [
        (b"\x89PNG", tr_static!("a PNG image", "PNG 画像")),
        (b"\xff\xd8\xff", tr_static!("a JPEG image", "JPEG 画像")),
        (b"GIF89a", tr_static!("a GIF image", "GIF 画像")),
        (b"%PDF-", tr_static!("a PDF document", "PDF 文書")),
        (b"PK\x03\x04", tr_static!("a zip archive or an office document", "ZIP ファイルかオフィス文書")),
        (b"{\\rtf", tr_static!("a rich text document", "リッチテキスト文書")),
    ]
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextFile {
    pub text: String,
    pub format: TextFormat,
    /// Undecodable bytes were replaced with U+FFFD, so saving would lose them.
    pub is_lossy: bool,
}

/// The encoding and line ending of a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextFormat {
    /// The encoding of the byte order mark, if the file has one.
    bom_encoding: Option<&'static Encoding>,
    line_ending: &'static str,
}

impl Default for TextFormat {
    fn default() -> Self {
        Self { bom_encoding: None, line_ending: "\n" }
    }
}

impl TextFormat {
    pub fn encode_text(self, text: &str) -> Vec<u8> {
        let bom = if self.bom_encoding.is_some() { "\u{feff}" } else { "" };
        let text = format!("{bom}{}", normalize_line_endings(text).replace('\n', self.line_ending));
        // encoding_rs reads UTF-16 but does not write it.
        match self.bom_encoding {
            Some(encoding) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }
}

/// Reads a text file, subject to the shader size limit.
pub fn read_text(file_system: &dyn FileSystem, path: &Path) -> Result<TextFile, FileError> {
    read_text_with_limit(file_system, path, MAX_SOURCE_BYTES)
}

/// `limit` counts the bytes of the decoded text, so that it is the same in every format.
pub(super) fn read_text_with_limit(
    file_system: &dyn FileSystem,
    path: &Path,
    limit: usize,
) -> Result<TextFile, FileError> {
    let encoded_limit = MAX_ENCODING_EXPANSION * (limit + 1);
    let bytes = disk::read_up_to(file_system, path, encoded_limit)?;
    let fail_with = |kind| Err(FileError::new(path, kind));
    if let Some((_, kind)) = list_binary_signatures().into_iter().find(|(signature, _)| bytes.starts_with(signature)) {
        return fail_with(FileErrorKind::Binary(kind));
    } else if bytes.len() > encoded_limit {
        return fail_with(FileErrorKind::TooLarge { limit });
    }
    let (decoded, _, is_lossy) = UTF_8.decode(&bytes);
    let mut text = normalize_line_endings(&decoded);
    if text.contains('\0') {
        return fail_with(FileErrorKind::Binary(tr_static!(
            "binary data (or UTF-16 with no byte order mark)",
            "バイナリーデータか、BOM のない UTF-16"
        )));
    } else if text.len() > limit {
        return fail_with(FileErrorKind::TooLarge { limit });
    } else if is_lossy {
        // Bytes in another encoding can decode to one of WGSL's Unicode line breaks, which would end a comment early.
        text = text.replace(['\u{85}', '\u{2028}', '\u{2029}'], "\u{fffd}");
    }
    let bom_encoding = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    Ok(TextFile { text, format: TextFormat { bom_encoding, line_ending: detect_line_ending(&decoded) }, is_lossy })
}

/// CRLF and lone CR become LF.
pub fn normalize_line_endings(text: &str) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

fn detect_line_ending(text: &str) -> &'static str {
    let [cr_count, crlf_count, lf_count] = ["\r", "\r\n", "\n"].map(|line_ending| text.matches(line_ending).count());
    let counts = [(cr_count - crlf_count, "\r"), (crlf_count, "\r\n"), (lf_count - crlf_count, "\n")];
    counts.into_iter().max_by_key(|(count, _)| *count).map_or("\n", |(_, line_ending)| line_ending)
}
