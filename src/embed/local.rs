//! Runs a BERT-style ONNX model and averages its token states. No token is cut off: a long text is run in windows.
//!
//! Each text runs alone on one thread. That fills the cores better than splitting one run between them, wastes
//! nothing on padding, and keeps a vector independent of its batch, which dynamic quantisation would not.

use std::cell::LazyCell;
use std::error::Error as StdError;
use std::num::NonZero;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use futures_util::future::try_join_all;
use rten::{ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use rten_text::Tokenizer;
use tokio::sync::oneshot;

use super::download::Files;
use super::{Lane, unavailable};
use crate::error::{Error, Result};

/// The length, markers included, up to which sentence-transformers runs the default model.
const WINDOW: usize = 256;
const MOST_THREADS: usize = 8;
/// rten-text counts the "##" of each word piece into its offsets, and panics when they pass the end of the text.
/// A word has at most 100 pieces, so this many trailing spaces keep every offset inside.
const OFFSET_SLACK: usize = 200;

type Attempt<T> = Result<T, Box<dyn StdError + Send + Sync>>;
type Job = (String, oneshot::Sender<Attempt<Vec<f32>>>);

pub(super) struct Model {
    pub weights_sha256: String,
    bulk: mpsc::Sender<Job>,
    query: mpsc::Sender<Job>,
}

struct Network {
    graph: rten::Model,
    /// As JSON, since a parsed tokenizer cannot leave its thread.
    tokenizer: String,
}

pub(super) fn bulk_threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS)
}

impl Model {
    pub async fn load(files: Files) -> Result<Self> {
        let Files { folder, tokenizer, weights } = files;
        let unusable = |cause: &dyn std::fmt::Display| {
            unavailable(
                format!("The embedding model in {} cannot be used: {cause}.", folder.display()),
                "Choose an ONNX sentence model with a WordPiece tokenizer, or delete that folder if it is damaged.",
            )
        };
        let network = tokio::task::spawn_blocking(move || -> Attempt<Network> {
            let graph = ModelOptions::with_all_ops().prepack_weights(true).load(weights.bytes)?;
            Ok(Network { graph, tokenizer: String::from_utf8(tokenizer.bytes)? })
        });
        let network = Arc::new(network.await.map_err(Error::internal)?.map_err(|cause| unusable(&cause))?);
        let (bulk, query) = (start_threads(&network, bulk_threads()), start_threads(&network, 1));
        submit(&query, "invoice".to_owned()).await.map_err(|cause| unusable(&cause))?;
        Ok(Self { weights_sha256: weights.sha256, bulk, query })
    }

    pub async fn embed(&self, texts: Vec<String>, lane: Lane) -> Result<Vec<Vec<f32>>> {
        let queue = match lane {
            Lane::Bulk => &self.bulk,
            Lane::Query => &self.query,
        };
        try_join_all(texts.into_iter().map(|text| submit(queue, text))).await.map_err(Error::internal)
    }
}

async fn submit(queue: &mpsc::Sender<Job>, text: String) -> Attempt<Vec<f32>> {
    let (reply, answer) = oneshot::channel();
    queue.send((text, reply))?;
    answer.await?
}

/// The threads end when the sender is dropped.
fn start_threads(network: &Arc<Network>, count: usize) -> mpsc::Sender<Job> {
    let (sender, receiver) = mpsc::channel::<Job>();
    let receiver = Arc::new(Mutex::new(receiver));
    for _ in 0..count {
        let (network, receiver) = (network.clone(), receiver.clone());
        thread::spawn(move || {
            let pool = Arc::new(ThreadPool::with_num_threads(1));
            let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
            pool.run(|| {
                let tokenizer = LazyCell::new(|| Tokenizer::from_json(&network.tokenizer));
                let next = || receiver.lock().ok()?.recv().ok();
                for (text, reply) in std::iter::from_fn(next).filter(|(_, reply)| !reply.is_closed()) {
                    let vector = match &*tokenizer {
                        Ok(tokenizer) => network.embed(tokenizer, &text, &options),
                        Err(error) => Err(error.to_string().into()),
                    };
                    reply.send(vector).ok();
                }
            });
        });
    }
    sender
}

impl Network {
    /// The sum of all token states, which has the direction of their mean.
    fn embed(&self, tokenizer: &Tokenizer, text: &str, options: &RunOptions) -> Attempt<Vec<f32>> {
        let &output = self.graph.output_ids().first().ok_or("it has no output")?;
        let mut sum = Vec::new();
        for window in windows(tokenizer, text)? {
            let states = self.run(window, output, options)?;
            sum.resize(states.size(2), 0.0);
            for state in states.lanes(2) {
                sum.iter_mut().zip(state).for_each(|(total, value)| *total += value);
            }
        }
        Ok(sum)
    }

    fn run(&self, tokens: Vec<i32>, output: NodeId, options: &RunOptions) -> Attempt<NdTensor<f32, 3>> {
        let shape = [1, tokens.len()];
        let mut inputs = vec![(self.graph.node_id("input_ids")?, NdTensor::from_data(shape, tokens).into())];
        for (name, value) in [("attention_mask", 1), ("token_type_ids", 0)] {
            inputs.extend(self.graph.find_node(name).map(|node| (node, NdTensor::<i32, 2>::full(shape, value).into())));
        }
        let [states] = self.graph.run_n(inputs, [output], Some(options.clone()))?;
        Ok(states.try_into()?)
    }
}

/// All of the text's tokens, in windows of about equal length, each between the model's markers.
fn windows(tokenizer: &Tokenizer, text: &str) -> Attempt<Vec<Vec<i32>>> {
    let readable = text.replace(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER, " ");
    let padded = readable + &" ".repeat(OFFSET_SLACK);
    let encoded = tokenizer.encode(padded.as_str(), None)?;
    let markers = (tokenizer.get_token_id("[CLS]")?, tokenizer.get_token_id("[SEP]")?);
    let tokens = match encoded.token_ids() {
        [first, tokens @ .., last] if (*first, *last) == markers => tokens,
        _ => return Err("its tokenizer is not WordPiece".into()),
    };
    let mark =
        |tokens: &[u32]| [&[markers.0], tokens, &[markers.1]].concat().into_iter().map(u32::cast_signed).collect();
    Ok(match tokens.len().div_ceil(WINDOW - 2) {
        0 => vec![mark(&[])],
        count => tokens.chunks(tokens.len().div_ceil(count)).map(mark).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokenizer() -> Tokenizer {
        let json = serde_json::json!({
            "normalizer": {"type": "BertNormalizer", "lowercase": true, "strip_accents": null},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "model": {"type": "WordPiece", "vocab": {"[CLS]": 0, "[SEP]": 1, "[UNK]": 2, "x": 3, "##x": 4, "end": 5}},
        });
        Tokenizer::from_json(&json.to_string()).unwrap()
    }

    #[test]
    fn a_long_text_keeps_every_token() {
        let windows = windows(&tokenizer(), &("x ".repeat(600) + "end")).unwrap();
        assert!(windows.iter().all(|window| window.len() <= WINDOW && window[0] == 0 && window.last() == Some(&1)));
        let tokens: Vec<i32> = windows.concat().into_iter().filter(|&token| token > 1).collect();
        assert_eq!(tokens, [vec![3; 600], vec![5]].concat());
    }

    #[test]
    fn any_text_can_be_tokenised() {
        let (tokenizer, mut rng) = (tokenizer(), fastrand::Rng::with_seed(1));
        for _ in 0..300 {
            let mut character = || [rng.char('\0'..'\u{3000}'), rng.char(..), 'x', ' '][rng.usize(..4)];
            let text: String = (0..40).map(|_| character()).collect();
            assert!(windows(&tokenizer, &text).is_ok(), "{text:?}");
        }
    }

    #[test]
    fn a_lone_word_of_many_pieces_is_tokenised() {
        assert_eq!(windows(&tokenizer(), &"x".repeat(100)).unwrap().concat().len(), 102);
        assert_eq!(windows(&tokenizer(), "\u{fffd}\0").unwrap(), [[0, 1]]);
    }
}
