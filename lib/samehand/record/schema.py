"""The record's tables. Its version is the number of MIGRATIONS that it has had, so a released one is never edited."""

MIGRATIONS = (
    """
    CREATE TABLE decisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        account_a TEXT NOT NULL,
        account_b TEXT NOT NULL,
        verdict TEXT NOT NULL CHECK (verdict IN ('same', 'different', 'withdrawn', 'open')),
        reviewer TEXT NOT NULL,
        note TEXT NOT NULL,
        source TEXT NOT NULL,
        time TEXT NOT NULL,
        run TEXT
    );
    CREATE INDEX by_pair ON decisions (account_a, account_b);
    CREATE TABLE alerts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        account TEXT NOT NULL,
        candidate TEXT NOT NULL,
        raised TEXT NOT NULL,
        match TEXT NOT NULL,
        dismissed TEXT,
        dismissed_by TEXT,
        UNIQUE (account, candidate)
    );
    CREATE TABLE watch_log (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        account TEXT NOT NULL,
        change TEXT NOT NULL CHECK (change IN ('added', 'removed')),
        reviewer TEXT NOT NULL,
        time TEXT NOT NULL
    );
    CREATE TABLE watch_file (account TEXT PRIMARY KEY);
    CREATE TABLE kept_posts (
        account TEXT NOT NULL,
        content TEXT NOT NULL,
        post TEXT NOT NULL,
        PRIMARY KEY (account, content)
    );
    CREATE TABLE signals (
        source TEXT NOT NULL,
        key TEXT NOT NULL,
        account TEXT NOT NULL,
        kind TEXT NOT NULL,
        value TEXT NOT NULL,
        first REAL,
        last REAL,
        PRIMARY KEY (account, source, key, kind, value)
    ) WITHOUT ROWID;
    CREATE TABLE reviewers (
        name TEXT NOT NULL,
        digest TEXT PRIMARY KEY,
        proxy INTEGER NOT NULL,
        since TEXT NOT NULL,
        role TEXT NOT NULL,
        revoked TEXT
    );
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL, copy TEXT);
    CREATE TABLE facts (name TEXT PRIMARY KEY, changed TEXT NOT NULL, value TEXT NOT NULL);
    CREATE TABLE revision (number INTEGER NOT NULL);
    INSERT INTO revision VALUES (0)
    """,
    """
    CREATE TABLE checks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time TEXT NOT NULL,
        reviewer TEXT NOT NULL,
        kept INTEGER NOT NULL,
        prior REAL NOT NULL,
        notes TEXT NOT NULL
    );
    CREATE TABLE checked (
        id INTEGER NOT NULL,
        place INTEGER NOT NULL,
        account TEXT NOT NULL,
        answer TEXT NOT NULL,
        PRIMARY KEY (id, place)
    );
    CREATE INDEX checked_accounts ON checked (account);
    CREATE TABLE pushed_posts (
        account TEXT NOT NULL,
        text TEXT NOT NULL,
        second TEXT NOT NULL,
        mentions TEXT NOT NULL,
        arrived TEXT NOT NULL,
        checked INTEGER NOT NULL,
        UNIQUE (account, second, text)
    );
    CREATE TABLE deliveries (alert INTEGER PRIMARY KEY, sent INTEGER NOT NULL, due REAL NOT NULL, failure TEXT)
    """,
    "ALTER TABLE pushed_posts ADD thread TEXT",
)
