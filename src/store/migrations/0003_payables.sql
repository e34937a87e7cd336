ALTER TABLE invoices ADD COLUMN handling TEXT NOT NULL DEFAULT '{}';
ALTER TABLE invoices ADD COLUMN supplier_id TEXT;
ALTER TABLE invoices ADD COLUMN number_key TEXT;
-- The number_key of the invoice that a credit note names.
ALTER TABLE invoices ADD COLUMN credited_key TEXT;
-- What an invoice with no order takes of a budget, in ten-thousandths.
ALTER TABLE invoices ADD COLUMN cost_centre TEXT;
ALTER TABLE invoices ADD COLUMN spend_scaled BIGINT;
CREATE INDEX invoices_by_number ON invoices (number_key, supplier_id);
CREATE INDEX invoices_by_date_and_total ON invoices (issue_date, total_scaled, supplier_id);
CREATE INDEX invoices_by_credited ON invoices (credited_key) WHERE credited_key IS NOT NULL;
CREATE INDEX invoices_by_cost_centre ON invoices (cost_centre, issue_date) WHERE cost_centre IS NOT NULL;

-- What each invoice bills of each order line, as of its last match.
CREATE TABLE allocations (
    invoice_id   TEXT NOT NULL REFERENCES invoices (invoice_id) ON DELETE CASCADE,
    order_number TEXT NOT NULL,
    line         BIGINT NOT NULL,
    quantity     TEXT NOT NULL,
    amount       TEXT NOT NULL,
    counted      BIGINT NOT NULL, -- 0 while the invoice is held, or the credit note is not approved
    offsets      TEXT             -- the invoice that a credit note names
);
CREATE INDEX allocations_by_invoice ON allocations (invoice_id);
CREATE INDEX allocations_by_order ON allocations (order_number);

-- A row is never deleted, and keeps its invoice from being deleted. Only status and record change.
CREATE TABLE approvals (
    id          BIGINT PRIMARY KEY,
    approval_id TEXT NOT NULL UNIQUE,
    invoice_id  TEXT NOT NULL REFERENCES invoices (invoice_id),
    collection  TEXT NOT NULL,
    amount      TEXT NOT NULL,
    currency    TEXT NOT NULL,
    digest      TEXT NOT NULL,
    status      TEXT NOT NULL,
    record      TEXT NOT NULL
);
CREATE INDEX approvals_by_invoice ON approvals (invoice_id);
CREATE INDEX approvals_by_collection ON approvals (collection, id);
CREATE UNIQUE INDEX one_live_approval ON approvals (invoice_id) WHERE status IN ('pending', 'approved');

-- Approved credit notes.
CREATE TABLE credits (
    id            BIGINT PRIMARY KEY,
    credit_id     TEXT NOT NULL UNIQUE REFERENCES invoices (invoice_id),
    supplier_id   TEXT NOT NULL,
    currency      TEXT NOT NULL,
    amount_scaled BIGINT NOT NULL,
    credited      TEXT
);
CREATE INDEX credits_by_supplier ON credits (supplier_id, currency);

-- What the live approval of an invoice nets of each.
CREATE TABLE credit_uses (
    credit_id     TEXT NOT NULL REFERENCES credits (credit_id),
    invoice_id    TEXT NOT NULL REFERENCES invoices (invoice_id),
    amount_scaled BIGINT NOT NULL,
    PRIMARY KEY (credit_id, invoice_id)
);
CREATE INDEX credit_uses_by_invoice ON credit_uses (invoice_id);
