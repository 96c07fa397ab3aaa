//! Decodes PNG and JPEG files into shader bitmaps: EXIF orientation applied, bottom row first, with mipmaps.

use std::{io::Cursor, sync::Arc};

use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, imageops};

use super::FileErrorKind;
use crate::shader::{Bitmap, MipChain, MipLevel};

/// Maximum image width or height, in pixels.
const MAX_DIMENSION: u32 = 8192;
/// Bytes of decoded texels that one program's bitmaps keep in memory beside their textures.
const MAX_CACHED_BYTES: usize = 256 << 20;

/// Decodes the images of one program. Those beyond [`MAX_CACHED_BYTES`] are decoded again for each upload.
#[derive(Default)]
pub(super) struct BitmapLoader {
    cached_bytes: usize,
}

impl BitmapLoader {
    pub fn load_bitmap(&mut self, file: Arc<[u8]>) -> Result<Arc<Bitmap>, FileErrorKind> {
        let image = decode_image(&file)?;
        let size = UVec2::new(image.width(), image.height());
        let mip_chain = MipChain::Deferred(|file| decode_image(file).map(generate_mip_levels).ok());
        let mut bitmap = Bitmap { encoded_bytes: file, size, mip_chain };
        if self.cached_bytes + bitmap.get_texture_bytes() <= MAX_CACHED_BYTES {
            self.cached_bytes += bitmap.get_texture_bytes();
            bitmap.mip_chain = MipChain::Cached(generate_mip_levels(image));
        }
        Ok(Arc::new(bitmap))
    }

    /// Charges a bitmap that an earlier loader decoded to this loader's cache budget.
    pub fn count_reused(&mut self, bitmap: &Bitmap) {
        if matches!(bitmap.mip_chain, MipChain::Cached(_)) {
            self.cached_bytes += bitmap.get_texture_bytes();
        }
    }
}

/// Reads only the header. The format is detected from the contents, as downloads often have the wrong extension.
pub(super) fn create_decoder(bytes: &[u8]) -> Result<impl ImageDecoder, FileErrorKind> {
    let format =
        image::guess_format(bytes).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
    let create_format_error =
        || FileErrorKind::Malformed(tr!("this is not a PNG or JPEG image", "PNG や JPEG の画像ではありません"));
    let decoder = ImageReader::with_format(Cursor::new(bytes), format.ok_or_else(create_format_error)?)
        .into_decoder()
        .map_err(describe_decode_error)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_DIMENSION || width.min(height) == 0 {
        return Err(FileErrorKind::Malformed(tr!(
            "this image is {width}x{height}, and a side can have at most {MAX_DIMENSION} pixels",
            "この画像は {width}x{height} です。一辺は {MAX_DIMENSION} ピクセルまでです"
        )));
    }
    Ok(decoder)
}

fn describe_decode_error(error: ImageError) -> FileErrorKind {
    FileErrorKind::Malformed(tr!("this image is damaged: {error}", "この画像は壊れています: {error}"))
}

fn decode_image(file: &[u8]) -> Result<DynamicImage, FileErrorKind> {
    let mut decoder = create_decoder(file)?;
    let orientation = decoder.orientation().map_err(describe_decode_error)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(describe_decode_error)?;
    image.apply_orientation(orientation);
    Ok(image)
}

fn generate_mip_levels(image: DynamicImage) -> Vec<MipLevel> {
    let mut level = image.into_rgba8();
    imageops::flip_vertical_in_place(&mut level);
    let mut levels = Vec::new();
    loop {
        let size = UVec2::from(level.dimensions());
        let next_size = (size / 2).max(UVec2::ONE);
        let next_level = imageops::thumbnail(&level, next_size.x, next_size.y);
        levels.push(MipLevel { size, rgba: std::mem::replace(&mut level, next_level).into_raw() });
        if size == UVec2::ONE {
            return levels;
        }
    }
}
