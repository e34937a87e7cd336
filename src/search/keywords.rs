//! The tantivy index of a collection's chunks. Queries are built from terms; user text never meets a query parser.

use std::fs;
use std::ops::Bound;
use std::path::Path;
use std::sync::LazyLock;

use jiff::civil::Date;
use tantivy::columnar::Column;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::query::{BooleanQuery, EnableScoring, PhraseQuery, Query, RangeQuery, TermQuery};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::tokenizer::{AsciiFoldingFilter, Language, Stemmer, TextAnalyzer, WhitespaceTokenizer};
use tantivy::{DocAddress, Index, IndexWriter, ReloadPolicy, Searcher, TantivyDocument, Term};

use super::{Attempt, Entry, Filter, Hit, Key, names, terms};
use crate::domain::{DocumentType, name_of};

const FOLDER: &str = "keywords";
const WRITER_MEMORY: usize = 64 << 20;

/// A chunk's number within one opening of the index.
pub(super) type ChunkId = usize;

pub(super) struct Fields {
    schema: Schema,
    pub text: Field,
    /// The file's name, the section, and the invoice's type and identifiers.
    pub context: Field,
    pub supplier: Field,
    pub number: Field,
    supplier_word: Field,
    doc_id: Field,
    kind: Field,
    verdict: Field,
    date: Field,
    total: Field,
    passage: Field,
    document: Field,
    ordinal: Field,
    hit: Field,
}

pub(super) static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let words = |analyser| {
        let indexing = TextFieldIndexing::default().set_index_option(IndexRecordOption::WithFreqsAndPositions);
        TextOptions::default().set_indexing_options(indexing.set_tokenizer(analyser))
    };
    let mut schema = Schema::builder();
    Fields {
        text: schema.add_text_field("text", words("stemmed")),
        context: schema.add_text_field("context", words("stemmed")),
        supplier: schema.add_text_field("supplier", words("folded")),
        number: schema.add_text_field("number", words("folded")),
        supplier_word: schema.add_text_field("supplier_word", STRING),
        doc_id: schema.add_text_field("doc_id", STRING),
        kind: schema.add_i64_field("kind", INDEXED),
        verdict: schema.add_i64_field("verdict", INDEXED),
        date: schema.add_i64_field("date", FAST),
        total: schema.add_i64_field("total", FAST),
        passage: schema.add_i64_field("passage", INDEXED | FAST),
        document: schema.add_i64_field("document", FAST),
        ordinal: schema.add_i64_field("ordinal", FAST),
        hit: schema.add_text_field("hit", STORED),
        schema: schema.build(),
    }
});

pub(super) struct Keywords {
    searcher: Searcher,
    segments: Vec<Segment>,
}

struct Segment {
    first: ChunkId,
    passages: Column<i64>,
    documents: Column<i64>,
    ordinals: Column<i64>,
}

impl Keywords {
    pub fn create(folder: &Path) -> Attempt<()> {
        fs::create_dir_all(folder.join(FOLDER))?;
        Index::create_in_dir(folder.join(FOLDER), FIELDS.schema.clone())?;
        Ok(())
    }

    pub fn open(folder: &Path) -> Attempt<Self> {
        let searcher = open_index(folder)?.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
        let (mut segments, mut first) = (Vec::new(), 0);
        for reader in searcher.segment_readers() {
            let column = |name| -> Attempt<Column<i64>> {
                Ok(reader
                    .fast_fields()
                    .column_opt(name)?
                    .unwrap_or_else(|| Column::build_empty_column(reader.max_doc())))
            };
            let (passages, documents, ordinals) = (column("passage")?, column("document")?, column("ordinal")?);
            segments.push(Segment { first, passages, documents, ordinals });
            first += reader.max_doc() as usize;
        }
        Ok(Self { searcher, segments })
    }

    /// Puts `entries` in place of all chunks of `documents`, in one commit. It shows at the next opening.
    pub fn replace(folder: &Path, documents: &[String], entries: &[Entry]) -> Attempt<()> {
        if documents.is_empty() {
            return Ok(());
        }
        let options = IndexWriterOptions::builder().memory_budget_per_thread(WRITER_MEMORY).num_merge_threads(1);
        let mut writer: IndexWriter = open_index(folder)?.writer_with_options(options.build())?;
        let mut merging = LogMergePolicy::default();
        // By default all segments under 10,000 chunks are one size class, and each merge would rewrite them all.
        merging.set_min_layer_size(100);
        merging.set_del_docs_ratio_before_merge(0.1);
        writer.set_merge_policy(Box::new(merging));
        for doc_id in documents {
            writer.delete_term(Term::from_field_text(FIELDS.doc_id, doc_id));
        }
        for entry in entries {
            writer.add_document(document(entry)?)?;
        }
        writer.commit()?;
        Ok(writer.wait_merging_threads()?)
    }

    pub fn chunks(&self) -> u64 {
        self.searcher.num_docs()
    }

    /// One more than the highest `ChunkId`.
    pub fn id_limit(&self) -> usize {
        self.searcher.segment_readers().iter().map(|reader| reader.max_doc() as usize).sum()
    }

    /// The chunks whose `field` holds `runs` one after another, each with its BM25 score.
    pub fn holding(&self, field: Field, runs: &[String]) -> Attempt<Vec<(ChunkId, f32)>> {
        match self.terms(field, runs)? {
            terms if terms.len() > 1 => self.matches(&PhraseQuery::new(terms)),
            mut terms => terms.pop().map_or(Ok(Vec::new()), |term| self.matches(&*is(term))),
        }
    }

    pub fn with_passage(&self, key: Key) -> Attempt<Vec<ChunkId>> {
        self.selects(&*is(Term::from_field_i64(FIELDS.passage, key.0)))
    }

    /// `None` if the filter sets no condition.
    pub fn passing(&self, filter: &Filter) -> Attempt<Option<Vec<ChunkId>>> {
        let mut conditions = Vec::new();
        conditions.extend(filter.doc_id.as_ref().map(|id| is(Term::from_field_text(FIELDS.doc_id, id))));
        conditions.extend(filter.kind.map(|kind| is(Term::from_field_i64(FIELDS.kind, kind as i64))));
        conditions.extend(filter.verdict.map(|verdict| is(Term::from_field_i64(FIELDS.verdict, verdict as i64))));
        conditions.extend(within(FIELDS.date, filter.dates.map(|date| date.map(day_number))));
        conditions.extend(within(FIELDS.total, filter.scaled_totals));
        if let Some(supplier) = &filter.supplier {
            let words =
                names::typed(supplier).into_iter().map(|word| Term::from_field_text(FIELDS.supplier_word, &word));
            conditions.push(Box::new(BooleanQuery::intersection(words.map(is).collect())));
        }
        (!conditions.is_empty()).then(|| self.selects(&BooleanQuery::intersection(conditions))).transpose()
    }

    pub fn passages(&self, chunk: ChunkId) -> impl Iterator<Item = Key> {
        let (segment, address) = self.locate(chunk);
        segment.passages.values_for_doc(address.doc_id).map(Key)
    }

    /// A number that stands for the chunk's document, however the index was built.
    pub fn document(&self, chunk: ChunkId) -> i64 {
        let (segment, address) = self.locate(chunk);
        segment.documents.first(address.doc_id).unwrap_or_default()
    }

    pub fn ordinal(&self, chunk: ChunkId) -> i64 {
        let (segment, address) = self.locate(chunk);
        segment.ordinals.first(address.doc_id).unwrap_or_default()
    }

    pub fn hit(&self, chunk: ChunkId, score: f64) -> Attempt<Hit> {
        let stored: TantivyDocument = self.searcher.doc(self.locate(chunk).1)?;
        let json = stored.get_first(FIELDS.hit).and_then(|value| value.as_str()).ok_or("a chunk has no stored text")?;
        Ok(Hit { score, ..serde_json::from_str(json)? })
    }

    fn locate(&self, chunk: ChunkId) -> (&Segment, DocAddress) {
        let ordinal = self.segments.partition_point(|segment| segment.first <= chunk) - 1;
        let segment = &self.segments[ordinal];
        (segment, DocAddress::new(ordinal as u32, (chunk - segment.first) as u32))
    }

    fn terms(&self, field: Field, runs: &[String]) -> Attempt<Vec<Term>> {
        let (mut analyser, mut terms) = (self.searcher.index().tokenizer_for_field(field)?, Vec::new());
        analyser
            .token_stream(&runs.join(" "))
            .process(&mut |token| terms.push(Term::from_field_text(field, &token.text)));
        Ok(terms)
    }

    fn matches(&self, query: &dyn Query) -> Attempt<Vec<(ChunkId, f32)>> {
        self.run(query, EnableScoring::enabled_from_searcher(&self.searcher))
    }

    fn selects(&self, query: &dyn Query) -> Attempt<Vec<ChunkId>> {
        let found = self.run(query, EnableScoring::disabled_from_searcher(&self.searcher))?;
        Ok(found.into_iter().map(|(chunk, _)| chunk).collect())
    }

    fn run(&self, query: &dyn Query, scoring: EnableScoring) -> Attempt<Vec<(ChunkId, f32)>> {
        let (weight, mut found) = (query.weight(scoring)?, Vec::new());
        for (segment, reader) in self.segments.iter().zip(self.searcher.segment_readers()) {
            weight.for_each(reader, &mut |doc, score| {
                if !reader.is_deleted(doc) {
                    found.push((segment.first + doc as usize, score));
                }
            })?;
        }
        Ok(found)
    }
}

fn open_index(folder: &Path) -> Attempt<Index> {
    let index = Index::open_in_dir(folder.join(FOLDER))?;
    let folded = || TextAnalyzer::builder(WhitespaceTokenizer::default()).filter(AsciiFoldingFilter);
    index.tokenizers().register("folded", folded().build());
    index.tokenizers().register("stemmed", folded().filter(Stemmer::new(Language::English)).build());
    Ok(index)
}

fn document(chunk: &Entry) -> Attempt<TantivyDocument> {
    let Entry { doc_id, filename, ordinal, facts, .. } = chunk;
    let mut document = TantivyDocument::new();
    document.add_text(FIELDS.text, terms::indexed(&chunk.text));
    for context in [filename].into_iter().chain(&chunk.section) {
        document.add_text(FIELDS.context, terms::indexed(context));
    }
    // So a German invoice is an "invoice" too, and that word does little to tell documents apart.
    if facts.document_type != DocumentType::Other {
        document.add_text(FIELDS.context, terms::indexed(&name_of(&facts.document_type)));
    }
    for identifier in &facts.identifiers {
        document.add_text(FIELDS.context, terms::compact(identifier));
    }
    let supplier = facts.supplier.as_deref().unwrap_or_default();
    document.add_text(FIELDS.supplier, terms::indexed(supplier));
    for word in names::answered_by(supplier) {
        document.add_text(FIELDS.supplier_word, word);
    }
    document.add_text(FIELDS.number, terms::compact(facts.invoice_number.as_deref().unwrap_or_default()));
    document.add_text(FIELDS.doc_id, doc_id);
    let numbers = [
        (FIELDS.kind, Some(chunk.kind as i64)),
        (FIELDS.verdict, facts.verdict.map(|verdict| verdict as i64)),
        (FIELDS.date, facts.issue_date.map(day_number)),
        (FIELDS.total, facts.scaled_total),
        (FIELDS.document, Some(Key::of(doc_id).0)),
        (FIELDS.ordinal, Some(*ordinal)),
    ];
    let passages = chunk.passages.iter().map(|passage| (FIELDS.passage, Some(Key::of(passage).0)));
    for (field, value) in numbers.into_iter().chain(passages) {
        if let Some(value) = value {
            document.add_i64(field, value);
        }
    }
    let hit = Hit {
        doc_id: doc_id.clone(),
        filename: filename.clone(),
        page: chunk.page,
        kind: chunk.kind,
        section: chunk.section.clone(),
        score: 0.0,
        text: chunk.text.clone(),
        supplier: facts.supplier.clone(),
        invoice_number: facts.invoice_number.clone(),
    };
    document.add_text(FIELDS.hit, serde_json::to_string(&hit)?);
    Ok(document)
}

fn is(term: Term) -> Box<dyn Query> {
    Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs))
}

fn within(field: Field, ends: [Option<i64>; 2]) -> Option<Box<dyn Query>> {
    let [low, high] =
        ends.map(|end| end.map_or(Bound::Unbounded, |end| Bound::Included(Term::from_field_i64(field, end))));
    (ends != [None, None]).then(|| Box::new(RangeQuery::new(low, high)) as _)
}

fn day_number(date: Date) -> i64 {
    i64::from(date.year()) * 1_000 + i64::from(date.day_of_year())
}
