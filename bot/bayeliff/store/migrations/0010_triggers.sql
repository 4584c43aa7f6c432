-- A card is drawn again whenever something that it shows changes: a case, an action or a report.

CREATE TRIGGER case_changed
AFTER UPDATE OF edited, deleted, erasing, exchange, target_id, reply_author_id ON cases BEGIN
    UPDATE cards SET revision = revision + 1 WHERE id = new.card_id;
END;

CREATE TRIGGER case_deleted AFTER DELETE ON cases BEGIN
    UPDATE cards SET revision = revision + 1 WHERE id = old.card_id;
END;

CREATE TRIGGER action_added AFTER INSERT ON actions BEGIN
    UPDATE cards SET revision = revision + 1, automatic = automatic OR new.automatic
    WHERE id = (SELECT card_id FROM cases WHERE id = new.case_id);
END;

CREATE TRIGGER action_changed AFTER UPDATE ON actions BEGIN
    UPDATE cards SET revision = revision + 1
    WHERE id = (SELECT card_id FROM cases WHERE id = new.case_id);
END;

CREATE TRIGGER action_deleted AFTER DELETE ON actions BEGIN
    UPDATE cards SET revision = revision + 1
    WHERE id = (SELECT card_id FROM cases WHERE id = old.case_id);
END;

CREATE TRIGGER report_added AFTER INSERT ON reports BEGIN
    UPDATE cards SET revision = revision + 1
    WHERE id = (SELECT card_id FROM cases WHERE id = new.case_id);
END;

CREATE TRIGGER report_changed AFTER UPDATE ON reports BEGIN
    UPDATE cards SET revision = revision + 1
    WHERE id = (SELECT card_id FROM cases WHERE id = new.case_id);
END;

CREATE TRIGGER report_deleted AFTER DELETE ON reports BEGIN
    UPDATE cards SET revision = revision + 1
    WHERE id = (SELECT card_id FROM cases WHERE id = old.case_id);
END;

-- An open card shows its authors' confirmed cases, the timeout that follows from them, and a ban.

CREATE TRIGGER record_changed AFTER UPDATE OF state ON cards
WHEN (new.state = 'abusive') != (old.state = 'abusive') BEGIN
    UPDATE cards SET revision = revision + 1 WHERE +state = 'open' AND id IN (
        SELECT card_id FROM cases WHERE server_id = new.server_id
            AND author_id IN (SELECT author_id FROM cases WHERE card_id = new.id));
END;

CREATE TRIGGER member_banned AFTER INSERT ON actions WHEN new.kind = 'ban' BEGIN
    UPDATE cards SET revision = revision + 1 WHERE +state = 'open' AND id IN (
        SELECT card_id FROM cases WHERE server_id = new.server_id AND author_id = new.member_id);
END;

-- A row of the counts goes with the last label that holds it.

CREATE TRIGGER count_emptied AFTER UPDATE ON counts WHEN new.abusive <= 0 AND new.fine <= 0 BEGIN
    DELETE FROM counts WHERE (server_id, feature, text) = (new.server_id, new.feature, new.text);
END;
