-- Who has asked whom to stop. The message's id holds its time; its text is not kept.
CREATE TABLE incidents (
    server_id  INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    asker_id   INTEGER NOT NULL,
    asked_id   INTEGER NOT NULL,
    channel_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    PRIMARY KEY (server_id, asker_id, asked_id)
) WITHOUT ROWID;
CREATE INDEX incidents_by_time ON incidents (message_id);
