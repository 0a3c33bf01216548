BEGIN TRANSACTION;
CREATE TABLE handled (id TEXT PRIMARY KEY, sender TEXT, digest TEXT, reply BLOB, time REAL NOT NULL);
CREATE TABLE heard (peer TEXT, thread TEXT, number INTEGER NOT NULL, PRIMARY KEY (peer, thread));
CREATE TABLE jobs (key TEXT PRIMARY KEY, module TEXT NOT NULL, message TEXT NOT NULL);
CREATE TABLE outbox (number INTEGER PRIMARY KEY, recipient TEXT NOT NULL, id TEXT NOT NULL,
        topic TEXT NOT NULL, payload BLOB NOT NULL, resumes TEXT);
CREATE TABLE parked (time REAL NOT NULL, type TEXT NOT NULL, message TEXT NOT NULL,
        error TEXT NOT NULL);
CREATE TABLE records (
    collection TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (collection, key));
CREATE TABLE sent (number INTEGER PRIMARY KEY, time REAL, peer TEXT, letter TEXT);
CREATE TABLE waiting (key TEXT NOT NULL, id TEXT NOT NULL, reply_topic TEXT NOT NULL,
        PRIMARY KEY (key, id));
CREATE TABLE wakeups (key TEXT PRIMARY KEY, due REAL NOT NULL, message TEXT NOT NULL);
CREATE INDEX outbox_lanes ON outbox (recipient, number);
CREATE INDEX wakeups_due ON wakeups (due);
COMMIT;
PRAGMA user_version = 1;
