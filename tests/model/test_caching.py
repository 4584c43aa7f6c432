from bayeliff.model import Classifier, caching

TEXTS = [
    "you 1d10t!!! zzqx",
    "... zzqx. you 1d10t!!!",
    "eres un idiota zzqx",
    "你是白痴",
    "qqzx " * 3,
]


def test_a_cache_changes_no_result_and_stays_bounded_and_private(monkeypatch):
    monkeypatch.setattr(caching, "MOST_CHUNKS", 3)
    plain = Classifier.starter()
    size, cached = len(plain._starter._chunks), caching.with_cache(plain)
    for text in TEXTS * 2:
        ours, theirs = cached.classify(text), plain.classify(text)
        assert (ours.log_odds, ours.tokens) == (theirs.log_odds, theirs.tokens)
    assert (len(plain._starter._chunks), len(cached._starter._chunks)) == (size, size + 3)
