//! Opaque PNG files: whole and streaming encoding, embedded presets, and thumbnail decoding.

use std::{
    cell::RefCell,
    io::{self, Cursor, Write},
    path::Path,
    rc::Rc,
};

use png::{BitDepth, ColorType, Compression, Decoder, Encoder, EncodingError, StreamWriter};

use super::{FileError, FileErrorKind, Preset, save_bytes};
use crate::platform::{FileReader, FileSystem, FileWriter};

/// Size limit of a decoded image; fits 4096×4096 RGB.
const MAX_DECODED_BYTES: usize = 64 << 20;
/// The keyword of the iTXt chunk that holds a preset.
const PRESET_CHUNK_KEYWORD: &str = "marchpad";
/// Size of each IDAT chunk.
const CHUNK_BYTES: usize = 1 << 16;

/// RGBA pixels, top row first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

fn create_encoder<W: Write>(output: W, width: u32, height: u32) -> Encoder<'static, W> {
    let mut encoder = Encoder::new(output, width, height);
    encoder.set_color(ColorType::Rgb);
    encoder.set_compression(Compression::Fast);
    encoder
}

fn strip_alpha(rgba: &[[u8; 4]]) -> Vec<u8> {
    rgba.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened()
}

/// Alpha is dropped.
pub fn encode_png(width: u32, height: u32, rgba: &[u8]) -> Result<Vec<u8>, EncodingError> {
    let mut bytes = Vec::new();
    let mut writer = create_encoder(&mut bytes, width, height).write_header()?;
    writer.write_image_data(&strip_alpha(rgba.as_chunks().0))?;
    writer.finish()?;
    Ok(bytes)
}

/// Streams a PNG file, top row first, buffering only a few rows.
pub(crate) struct PngWriter {
    stream: StreamWriter<'static, SharedBuffer>,
    buffer: SharedBuffer,
    file: Box<dyn FileWriter>,
    width: usize,
}

/// Buffers the encoder's output. The encoder writes its last bytes on drop, where it would swallow a disk-full error.
#[derive(Clone, Default)]
struct SharedBuffer(Rc<RefCell<Vec<u8>>>);

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl PngWriter {
    pub fn new(file: Box<dyn FileWriter>, width: u32, height: u32, preset: Option<String>) -> io::Result<Self> {
        let buffer = SharedBuffer::default();
        let mut encoder = create_encoder(buffer.clone(), width, height);
        preset.map_or(Ok(()), |preset| encoder.add_itxt_chunk(PRESET_CHUNK_KEYWORD.into(), preset))?;
        let stream = encoder.write_header()?.into_stream_writer_with_size(CHUNK_BYTES)?;
        Ok(Self { stream, buffer, file, width: width as usize })
    }

    pub fn write_rows(&mut self, rows: &[[u8; 4]]) -> io::Result<()> {
        for row in rows.chunks(self.width) {
            self.stream.write_all(&strip_alpha(row))?;
            self.file.write_all(&self.buffer.0.take())?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.stream.finish()?;
        self.file.write_all(&self.buffer.0.take())?;
        self.file.sync_file()
    }
}

fn open_decoder(file_system: &dyn FileSystem, path: &Path) -> Option<Decoder<Box<dyn FileReader>>> {
    // Opening a pipe would block forever.
    file_system.is_file(path).then(|| file_system.open_reader(path).ok())?.map(Decoder::new)
}

/// Checks the file header, not the extension.
pub(super) fn is_png(file_system: &dyn FileSystem, path: &Path) -> bool {
    open_decoder(file_system, path).is_some_and(|mut decoder| decoder.read_header_info().is_ok())
}

/// The TOML of the preset embedded in `path`, or `None` if it is not a PNG or has no preset.
pub fn read_embedded_preset(file_system: &dyn FileSystem, path: &Path) -> Option<String> {
    let mut reader = open_decoder(file_system, path)?.read_info().ok()?;
    let find_preset_chunk =
        |info: &png::Info| info.utf8_text.iter().find(|chunk| chunk.keyword == PRESET_CHUNK_KEYWORD).cloned();
    let mut chunk = find_preset_chunk(reader.info()).or_else(|| {
        // Other programs may move the chunk after the image data, or compress it.
        _ = reader.finish();
        find_preset_chunk(reader.info())
    })?;
    chunk.decompress_text_with_limit(Preset::MAX_BYTES).ok()?;
    chunk.get_text().ok()
}

pub fn save_png(
    file_system: &dyn FileSystem,
    path: &Path,
    width: u32,
    height: u32,
    rgba: &[u8],
) -> Result<(), FileError> {
    let bytes = encode_png(width, height, rgba)
        .map_err(|error| FileError::new(path, FileErrorKind::Other(error.to_string())))?;
    save_bytes(file_system, path, &bytes)
}

/// Decodes only the 8-bit RGB format that [`encode_png`] writes.
pub fn decode_png(bytes: &[u8]) -> Option<Image> {
    let mut reader = Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    let is_rgb8 = reader.output_color_type() == (ColorType::Rgb, BitDepth::Eight);
    let mut rgb = vec![0; reader.output_buffer_size().filter(|&size| is_rgb8 && size <= MAX_DECODED_BYTES)?];
    let frame = reader.next_frame(&mut rgb).ok()?;
    let rgba = rgb.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
    Some(Image { width: frame.width, height: frame.height, rgba })
}
