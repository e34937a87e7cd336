-- Written once for SQLite and PostgreSQL: only TEXT, BIGINT and BYTEA. Times are milliseconds since 1970, UTC.

CREATE TABLE meta (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- The last id handed out. Ids rise in commit order and are never used again.
CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

-- What indexes catch up from. A change names a document, or with no doc_id the vectors that carry its seq.
CREATE TABLE changes (
    seq        BIGINT PRIMARY KEY,
    stamp      BIGINT NOT NULL, -- random, so that an index can tell this history from another
    collection TEXT NOT NULL,
    doc_id     TEXT,
    row_count  BIGINT NOT NULL  -- the chunks or vectors that it added
);
CREATE INDEX changes_by_collection ON changes (collection, seq);

CREATE TABLE documents (
    id           BIGINT PRIMARY KEY, -- the seq of the change that added it
    collection   TEXT NOT NULL,
    doc_id       TEXT NOT NULL,
    filename     TEXT NOT NULL,
    media_type   TEXT NOT NULL,
    size_bytes   BIGINT NOT NULL,
    pages        BIGINT NOT NULL,
    chunk_counts TEXT NOT NULL,
    findings     TEXT NOT NULL,
    ingested_at  BIGINT NOT NULL,
    UNIQUE (collection, doc_id)
);
CREATE INDEX documents_by_collection ON documents (collection, id);

CREATE TABLE originals (
    document BIGINT PRIMARY KEY REFERENCES documents (id) ON DELETE CASCADE,
    bytes    BYTEA NOT NULL
);

-- The columns from verdict on repeat the current reading, for lists and filters.
CREATE TABLE invoices (
    id              BIGINT PRIMARY KEY,
    invoice_id      TEXT NOT NULL UNIQUE,
    document        BIGINT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    collection      TEXT NOT NULL,
    status          TEXT NOT NULL,
    version         BIGINT NOT NULL,
    verdict         TEXT NOT NULL,
    document_type   TEXT NOT NULL,
    invoice_number  TEXT,
    supplier        TEXT,
    supplier_folded TEXT,
    issue_date      TEXT,
    due_date        TEXT,
    currency        TEXT,
    total           TEXT,
    total_scaled    BIGINT
);
CREATE INDEX invoices_by_document ON invoices (document);
CREATE INDEX invoices_by_collection ON invoices (collection, id);

CREATE TABLE readings (
    invoice BIGINT NOT NULL REFERENCES invoices (id) ON DELETE CASCADE,
    version BIGINT NOT NULL,
    reading TEXT NOT NULL,
    PRIMARY KEY (invoice, version)
);

CREATE TABLE chunks (
    id         BIGINT PRIMARY KEY,
    document   BIGINT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    invoice    BIGINT NOT NULL,
    collection TEXT NOT NULL,
    kind       TEXT NOT NULL,
    page       BIGINT NOT NULL,
    rect       TEXT,
    section    TEXT,
    text       TEXT NOT NULL,
    passages   TEXT NOT NULL -- JSON: the texts that are embedded for it
);
CREATE INDEX chunks_by_document ON chunks (document);

CREATE TABLE vectors (
    collection TEXT NOT NULL,
    text_key   BIGINT NOT NULL, -- 63 bits of the text's SHA-256
    seq        BIGINT NOT NULL, -- the change that stored or removed it; 0 while it is pending
    documents  BIGINT NOT NULL, -- how many hold the text
    text       TEXT NOT NULL,
    vector     BYTEA,           -- little-endian f32
    PRIMARY KEY (collection, text_key)
);
CREATE INDEX vectors_by_change ON vectors (seq, collection);

CREATE TABLE users (
    name       TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL
);

-- A revoked key keeps its row, so a store that has ever had a key never opens up again.
CREATE TABLE api_keys (
    key_id      TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    user_name   TEXT NOT NULL REFERENCES users (name),
    scopes      TEXT NOT NULL,
    agent       BIGINT NOT NULL,
    collections TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    revoked_at  BIGINT
);

CREATE TABLE audit_log (
    seq    BIGINT PRIMARY KEY,
    event  TEXT NOT NULL,
    key_id TEXT NOT NULL,
    mac    TEXT NOT NULL
);
