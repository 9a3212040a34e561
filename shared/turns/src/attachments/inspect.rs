//! Tells what an uploaded file is by its contents, and makes an image fit for a model.

use std::io::Cursor;

use bytes::Bytes;
use image::{
    DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage, codecs::jpeg::JpegEncoder,
    imageops::overlay,
};
use plait_domain::limits;
use plait_model::Input;
use plait_protocol::{Refusal, context::AttachmentKind};
use plait_repo::text;

const FORMATS: [ImageFormat; 4] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP];
/// Providers shrink anything larger themselves, after it has been sent with every request.
const VIEW_PIXELS: u32 = 1568;
const VIEW_BYTES: usize = 1 << 20;

/// For an image, also the form that a model gets.
pub(super) fn inspect(name: &str, content: &Bytes) -> Result<(AttachmentKind, Option<Bytes>), Refusal> {
    let unsupported = |cause: String| Refusal::UnsupportedAttachment { name: name.to_owned(), cause };
    let format = image::guess_format(content).ok().filter(|format| FORMATS.contains(format));
    let (kind, limit) = match format {
        _ if content.is_empty() => return Err(unsupported("it is empty".to_owned())),
        Some(_) => (AttachmentKind::Image, limits::IMAGE_BYTES),
        None if content
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(content)
            .trim_ascii_start()
            .starts_with(b"%PDF-") =>
        {
            (AttachmentKind::Pdf, limits::PDF_BYTES)
        }
        None if text::decode(content).is_none() => {
            return Err(unsupported("it is not a PNG, JPEG, GIF or WebP image, a PDF, or text".to_owned()));
        }
        None if text::is_utf16(content) || str::from_utf8(content).is_ok() => {
            (AttachmentKind::Text, limits::TEXT_ATTACHMENT_BYTES)
        }
        None => return Err(unsupported("it is not UTF-8; if it is text, save it as UTF-8".to_owned())),
    };
    if content.len() > limit {
        return Err(Refusal::TooLarge { what: name.to_owned(), limit });
    }
    let view = format.map(|format| {
        view(content, format).map_err(|error| unsupported(format!("the image cannot be read ({error})")))
    });
    Ok((kind, view.transpose()?))
}

pub(super) fn media_type(kind: AttachmentKind, content: &[u8]) -> &'static str {
    match (kind, image::guess_format(content)) {
        (AttachmentKind::Image, Ok(format)) => format.to_mime_type(),
        (AttachmentKind::Pdf, _) => Input::PDF,
        _ => "text/plain; charset=utf-8",
    }
}

/// Upright, small, and without the place where a photograph was taken.
fn view(content: &[u8], format: ImageFormat) -> anyhow::Result<Bytes> {
    let mut decoder = ImageReader::with_format(Cursor::new(content), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    anyhow::ensure!(
        u64::from(width) * u64::from(height) <= limits::IMAGE_PIXELS,
        "it has over {} megapixels",
        limits::IMAGE_PIXELS / 1_000_000
    );
    let orientation = decoder.orientation()?;
    let (mut image, mut side) = (DynamicImage::from_decoder(decoder)?, VIEW_PIXELS);
    loop {
        if image.width().max(image.height()) > side {
            image = image.thumbnail(side, side);
        }
        let mut upright = image.clone();
        upright.apply_orientation(orientation);
        // Screenshots and logos stay sharp as PNG, where that is small enough.
        let lossless =
            (format != ImageFormat::Jpeg).then(|| png(&upright)).transpose()?.filter(|png| png.len() <= VIEW_BYTES);
        match lossless.map_or_else(|| jpeg(&upright), Ok)? {
            encoded if encoded.len() <= VIEW_BYTES => return Ok(encoded.into()),
            _ => side = side * 3 / 4,
        }
    }
}

fn png(image: &DynamicImage) -> ImageResult<Vec<u8>> {
    let mut encoded = Cursor::new(Vec::new());
    image.write_to(&mut encoded, ImageFormat::Png).map(|()| encoded.into_inner())
}

/// What is transparent becomes white, as on a page.
fn jpeg(image: &DynamicImage) -> ImageResult<Vec<u8>> {
    let (mut page, mut encoded) = (RgbaImage::from_pixel(image.width(), image.height(), [255; 4].into()), Vec::new());
    overlay(&mut page, image, 0, 0);
    JpegEncoder::new_with_quality(&mut encoded, 85).encode_image(&page).map(|()| encoded)
}
