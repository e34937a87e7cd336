-- The built-in ERP. Each table of records has the same shape: `code` is the key that a record is found by, `parent` the code of
-- the record that it belongs to, and `record` the whole of it as JSON. None is ever deleted.

CREATE TABLE suppliers (
    id     BIGINT PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    parent TEXT,
    record TEXT NOT NULL
);

-- What a supplier is recognised by: `name:…`, `tax:…` and, once it is verified, `account:…`.
CREATE TABLE supplier_marks (
    mark     TEXT NOT NULL,
    supplier TEXT NOT NULL REFERENCES suppliers (code),
    PRIMARY KEY (mark, supplier)
);
CREATE INDEX supplier_marks_by_supplier ON supplier_marks (supplier);

CREATE TABLE bank_accounts (
    id     BIGINT PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    parent TEXT NOT NULL REFERENCES suppliers (code),
    record TEXT NOT NULL
);
CREATE INDEX bank_accounts_by_supplier ON bank_accounts (parent, id);

CREATE TABLE items (
    id     BIGINT PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    parent TEXT,
    record TEXT NOT NULL
);

CREATE TABLE cost_centres (
    id     BIGINT PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    parent TEXT,
    record TEXT NOT NULL
);

CREATE TABLE orders (
    id     BIGINT PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    parent TEXT NOT NULL REFERENCES suppliers (code),
    record TEXT NOT NULL
);
CREATE INDEX orders_by_supplier ON orders (parent, id);

-- What each order that is not cancelled takes of its cost centre's budget, in ten-thousandths.
CREATE TABLE commitments (
    order_code    TEXT PRIMARY KEY REFERENCES orders (code),
    cost_centre   TEXT NOT NULL REFERENCES cost_centres (code),
    order_date    TEXT NOT NULL,
    currency      TEXT NOT NULL,
    amount_scaled BIGINT NOT NULL
);
CREATE INDEX commitments_by_cost_centre ON commitments (cost_centre, currency, order_date, amount_scaled);

CREATE TABLE receipts (
    id     BIGINT PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    parent TEXT NOT NULL REFERENCES orders (code),
    record TEXT NOT NULL
);
CREATE INDEX receipts_by_order ON receipts (parent, id);
