//! Fuses keywords and meaning into one ranking.
//!
//! A chunk's score is `cosine + KEYWORD_WEIGHT × coverage²`. Coverage is the share of the query that the chunk holds,
//! counting rare words for more. So an invoice number decides alone, while one chance word of a sentence barely
//! counts; fusing ranks would give both the same vote.

use std::collections::{HashMap, HashSet};

use super::keywords::{ChunkId, FIELDS, Keywords};
use super::{Attempt, Hit, Key, Loaded, Query, terms};

const KEYWORD_WEIGHT: f32 = 0.8;
/// What a query word is worth where it is found. In the text, BM25 adds up to `PROMINENCE`.
const IN_TEXT: f32 = 0.8;
const PROMINENCE: f32 = 0.2;
const IN_CONTEXT: f32 = 0.7;
const IN_SUPPLIER: f32 = 1.15;
const AS_NUMBER: f32 = 1.5;
/// A word found in several places keeps this much of all but the best, so a header leads its invoice's other chunks.
const ELSEWHERE: f32 = 0.05;
/// A cosine below this is no likeness at all.
const LEAST_SIMILARITY: f32 = 0.1;
/// Each further hit from one document keeps this much more of its score, so that other documents are seen.
const REPEAT: f32 = 0.8;
/// Each side proposes this many candidates for every hit asked for, and at least ten hits' worth.
const CANDIDATES_PER_HIT: usize = 10;

pub(super) fn hits(index: &Loaded, query: &Query, meaning: Option<&[f32]>) -> Attempt<Vec<Hit>> {
    let Loaded { keywords, vectors, .. } = index;
    let depth = CANDIDATES_PER_HIT * query.top_k.max(10);
    let passing = keywords.passing(&query.filter)?;
    let passes = |chunk: &ChunkId| passing.as_ref().is_none_or(|passing| passing.binary_search(chunk).is_ok());

    let coverage = coverage(keywords, &query.text)?;
    let matching = || (0..coverage.len()).filter(|&chunk| coverage[chunk] > 0.0).filter(passes).collect::<Vec<_>>();
    let mut by_keyword = matching();
    keep_best(&mut by_keyword, depth, |&chunk| coverage[chunk]);
    if by_keyword.iter().map(|&chunk| keywords.document(chunk)).collect::<HashSet<_>>().len() < query.top_k {
        by_keyword = matching();
        keep_best_of_each_document(keywords, &mut by_keyword, query.top_k, &coverage);
        keep_best(&mut by_keyword, depth, |&chunk| coverage[chunk]);
    }
    let mut candidates: HashMap<ChunkId, f32> = by_keyword.into_iter().map(|chunk| (chunk, 0.0)).collect();

    if let Some(meaning) = meaning {
        for (&chunk, similarity) in &mut candidates {
            let rows = keywords.passages(chunk).filter_map(|key| vectors.row_of(key));
            *similarity = rows.map(|row| vectors.similarity(row, meaning)).fold(0.0, f32::max);
        }
        let mut nearest: Vec<(Key, f32)> = rows_to_scan(index, passing.as_deref(), meaning, depth)
            .into_iter()
            .filter_map(|row| Some((vectors.key_of(row)?, vectors.similarity(row, meaning))))
            .filter(|&(_, similarity)| similarity >= LEAST_SIMILARITY)
            .collect();
        keep_best(&mut nearest, depth, |&(_, similarity)| similarity);
        for (key, similarity) in nearest {
            // Boilerplate is shared by any number of chunks.
            let mut sharing: Vec<ChunkId> = keywords.with_passage(key)?.into_iter().filter(passes).collect();
            keep_best(&mut sharing, depth, |&chunk| coverage[chunk]);
            for chunk in sharing {
                let best = candidates.entry(chunk).or_default();
                *best = best.max(similarity);
            }
        }
    }

    let fused = |(chunk, similarity): (ChunkId, f32)| (chunk, similarity + KEYWORD_WEIGHT * coverage[chunk].powi(2));
    let ranked = spread_over_documents(keywords, candidates.into_iter().map(fused));
    let rounded = |score: f32| (f64::from(score) * 1e4).round() / 1e4;
    ranked.into_iter().take(query.top_k).map(|(chunk, score)| keywords.hit(chunk, rounded(score))).collect()
}

/// By `ChunkId`: about 1 for a chunk that holds every word of the query.
fn coverage(keywords: &Keywords, query: &str) -> Attempt<Vec<f32>> {
    let mut coverage = vec![0.0; keywords.id_limit()];
    let (mut worth, mut holders, mut whole) = (vec![0.0_f32; coverage.len()], Vec::new(), 0.0);
    let places = [
        (FIELDS.text, IN_TEXT, PROMINENCE),
        (FIELDS.context, IN_CONTEXT, 0.0),
        (FIELDS.supplier, IN_SUPPLIER, 0.0),
        (FIELDS.number, AS_NUMBER, 0.0),
    ];
    for word in terms::sought(query) {
        for (field, base, prominence) in places {
            let mut found = keywords.holding(field, &word.0)?;
            if word.0.len() > 1 {
                found.extend(keywords.holding(field, &[word.joined()])?);
                found.sort_by_key(|&(chunk, _)| chunk);
                found.dedup_by_key(|&mut (chunk, _)| chunk);
            }
            let top = found.iter().map(|&(_, bm25)| bm25).fold(f32::MIN_POSITIVE, f32::max);
            for (chunk, bm25) in found {
                let (before, here) = (worth[chunk], base + prominence * bm25 / top);
                if before == 0.0 {
                    holders.push(chunk);
                }
                worth[chunk] = before.max(here) + ELSEWHERE * before.min(here);
            }
        }
        let rarity = ((keywords.chunks() as f32 + 1.0) / (holders.len().max(1) as f32 - 0.5)).ln();
        whole += rarity;
        for chunk in holders.drain(..) {
            coverage[chunk] += rarity * std::mem::take(&mut worth[chunk]);
        }
    }
    coverage.iter_mut().filter(|share| **share > 0.0).for_each(|share| *share /= whole);
    Ok(coverage)
}

/// The rows that may hold the nearest vectors. A filter is applied first, so it never costs recall.
fn rows_to_scan(index: &Loaded, passing: Option<&[ChunkId]>, meaning: &[f32], depth: usize) -> Vec<usize> {
    let Loaded { keywords, vectors, graph, .. } = index;
    if let Some(passing) = passing {
        let keys = passing.iter().flat_map(|&chunk| keywords.passages(chunk));
        let mut rows: Vec<usize> = keys.filter_map(|key| vectors.row_of(key)).collect();
        rows.sort_unstable();
        rows.dedup();
        return rows;
    }
    if let Some(graph) = graph {
        let near: Vec<usize> = graph.near(meaning, depth).filter(|&row| vectors.key_of(row).is_some()).collect();
        // Fewer means that deletions have emptied this part of the graph.
        if near.len() >= depth {
            return near.into_iter().chain(graph.rows()..vectors.matrix().rows()).collect();
        }
    }
    (0..vectors.matrix().rows()).collect()
}

fn spread_over_documents(keywords: &Keywords, scored: impl Iterator<Item = (ChunkId, f32)>) -> Vec<(ChunkId, f32)> {
    let mut ranked: Vec<_> =
        scored.map(|(chunk, score)| (chunk, score, (keywords.document(chunk), keywords.ordinal(chunk)))).collect();
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.2.cmp(&b.2)));
    let mut kept = HashMap::new();
    for (_, score, (document, _)) in &mut ranked {
        *score *= *kept.entry(*document).and_modify(|kept| *kept *= REPEAT).or_insert(1.0);
    }
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().map(|(chunk, score, _)| (chunk, score)).collect()
}

/// Leaves no document more than `count` chunks, so that a long one cannot crowd the others out of the candidates.
fn keep_best_of_each_document(keywords: &Keywords, chunks: &mut Vec<ChunkId>, count: usize, coverage: &[f32]) {
    // The chunks of a document are indexed together.
    let mut placed: Vec<(i64, ChunkId)> = chunks.drain(..).map(|chunk| (keywords.document(chunk), chunk)).collect();
    for document in placed.chunk_by_mut(|a, b| a.0 == b.0) {
        document.sort_by(|a, b| coverage[b.1].total_cmp(&coverage[a.1]));
        chunks.extend(document.iter().take(count).map(|&(_, chunk)| chunk));
    }
}

/// Leaves the `count` items with the highest scores, in no order.
fn keep_best<T>(items: &mut Vec<T>, count: usize, score: impl Fn(&T) -> f32) {
    if items.len() > count {
        items.select_nth_unstable_by(count, |a, b| score(b).total_cmp(&score(a)));
        items.truncate(count);
    }
}
