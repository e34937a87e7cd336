//! A model hub, and a real if tiny ONNX model for it to serve.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri};
use serde_json::json;

use super::{MEANINGS, serve};

#[derive(Default)]
pub struct Hub {
    pub down: AtomicBool,
    /// A download then takes longer than a search waits for vectors.
    pub slow: AtomicBool,
    /// The files that were sent.
    pub downloads: Mutex<Vec<String>>,
}

/// It has the same files under every name.
pub fn start() -> (Arc<Hub>, String) {
    let hub = Arc::new(Hub::default());
    let state = hub.clone();
    let url = serve(axum::Router::new().fallback(move |uri: Uri| async move {
        let file = uri.path().split_once("/resolve/main/").ok_or(StatusCode::NOT_FOUND)?.1;
        let bytes = match file {
            _ if state.down.load(Ordering::SeqCst) => return Err(StatusCode::SERVICE_UNAVAILABLE),
            "tokenizer.json" => tokenizer().into_bytes(),
            "onnx/model.onnx" => weights(1.0),
            _ => return Err(StatusCode::NOT_FOUND),
        };
        if state.slow.load(Ordering::SeqCst) {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
        state.downloads.lock().unwrap().push(file.into());
        Ok(bytes)
    }));
    (hub, url)
}

const MARKERS: [&str; 3] = ["[CLS]", "[SEP]", "[UNK]"];

pub fn tokenizer() -> String {
    let words = MARKERS.iter().chain(MEANINGS.as_flattened());
    let vocabulary: serde_json::Map<_, _> = words.enumerate().map(|(id, word)| (word.to_string(), id.into())).collect();
    json!({
        "normalizer": {"type": "BertNormalizer", "lowercase": true, "strip_accents": null},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "vocab": vocabulary},
    })
    .to_string()
}

/// One `Gather`, which gives each token an axis for its meaning. The field numbers are those of onnx.proto.
pub fn weights(scale: f32) -> Vec<u8> {
    let (width, tokens) = (MEANINGS.len(), MARKERS.len() + 2 * MEANINGS.len());
    let on_axis = |token: usize, axis| token.checked_sub(MARKERS.len()).is_some_and(|word| word / 2 == axis);
    let values = (0..tokens * width).map(|at| if on_axis(at / width, at % width) { scale } else { 0.0 });
    let values: Vec<u8> = values.flat_map(f32::to_le_bytes).collect();
    let table = [number(1, tokens), number(1, width), number(2, 1), bytes(8, b"table"), bytes(9, &values)].concat();
    let node = [bytes(1, b"table"), bytes(1, b"input_ids"), bytes(2, b"states"), bytes(4, b"Gather")].concat();
    let graph =
        [bytes(1, &node), bytes(5, &table), bytes(11, &bytes(1, b"input_ids")), bytes(12, &bytes(1, b"states"))];
    [number(1, 8), bytes(7, &graph.concat()), bytes(8, &number(2, 13))].concat()
}

fn number(field: usize, value: usize) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: usize, value: &[u8]) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(value.len()), value].concat()
}

fn varint(value: usize) -> Vec<u8> {
    if value < 0x80 { vec![value as u8] } else { [vec![value as u8 | 0x80], varint(value >> 7)].concat() }
}
