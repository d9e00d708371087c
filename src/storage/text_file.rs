//! Reads a picked file as text. The browser decodes it, so the page carries no tables of encodings.

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileReader};

const LARGEST_FILE_MB: u32 = 8;

/// `Err` is a sentence that names the file.
pub async fn read_text(file: &File) -> Result<String, String> {
    let name = file.name();
    if file.size() > f64::from(LARGEST_FILE_MB << 20) {
        return Err(format!("{name} is larger than the limit of {LARGEST_FILE_MB} MB."));
    }
    let unreadable = |_| format!("{name} cannot be read. If it is a folder, choose the files in it.");
    let text = decode(file).await.map_err(unreadable)?;
    if text.contains('\0') {
        return Err(format!("{name} is not a text file."));
    }
    // The editor knows one line ending, and its text must equal the document's.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

async fn decode(file: &File) -> Result<String, JsValue> {
    let bytes = Uint8Array::new(&JsFuture::from(file.array_buffer()).await?).to_vec();
    // A byte-order mark overrides either.
    let assumed = if str::from_utf8(&bytes).is_ok() { "utf-8" } else { "windows-1252" };
    let reader = FileReader::new()?;
    let ended = Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    reader.read_as_text_with_label(file, assumed)?;
    JsFuture::from(ended).await?;
    reader.result()?.as_string().ok_or(JsValue::NULL)
}
