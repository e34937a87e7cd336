-- A released bank file. Append-only, so every export gives the same bytes.
CREATE TABLE payment_runs (
    id          BIGINT PRIMARY KEY,
    run_id      TEXT NOT NULL UNIQUE,
    format      TEXT NOT NULL,
    released_on TEXT NOT NULL, -- the date in the file's header
    payments    BIGINT NOT NULL,
    record      TEXT NOT NULL,
    file        BYTEA NOT NULL
);

-- Three constraints keep what is paid or in flight within what was approved: a payment has exactly its approval's
-- invoice, amount and currency; an approval is used once; and an invoice has one live payment.
CREATE UNIQUE INDEX approvals_as_paid ON approvals (approval_id, invoice_id, amount, currency);

CREATE TABLE payments (
    id          BIGINT PRIMARY KEY,
    payment_id  TEXT NOT NULL UNIQUE,
    invoice_id  TEXT NOT NULL,
    approval_id TEXT NOT NULL UNIQUE,
    amount      TEXT NOT NULL,
    currency    TEXT NOT NULL,
    collection  TEXT NOT NULL,
    method      TEXT NOT NULL,
    status      TEXT NOT NULL,
    run_id      TEXT REFERENCES payment_runs (run_id),
    record      TEXT NOT NULL,
    instruction TEXT, -- for a bank's API: the idempotency key and the request, fixed before any call
    FOREIGN KEY (approval_id, invoice_id, amount, currency)
        REFERENCES approvals (approval_id, invoice_id, amount, currency)
);
CREATE UNIQUE INDEX one_live_payment ON payments (invoice_id) WHERE status NOT IN ('cancelled', 'failed', 'returned');
CREATE INDEX payments_by_invoice ON payments (invoice_id);
CREATE INDEX payments_by_collection ON payments (collection, id);
CREATE INDEX payments_by_status ON payments (status, method, id);

-- The first answer to each of a user's idempotency keys.
CREATE TABLE payment_answers (
    user_name       TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    request         TEXT NOT NULL,
    answer          TEXT NOT NULL,
    PRIMARY KEY (user_name, idempotency_key)
);

-- The payments that are still to be sent or watched, and when each is next looked at.
CREATE TABLE outbox (
    payment_id TEXT PRIMARY KEY REFERENCES payments (payment_id),
    due_at     BIGINT NOT NULL
);
