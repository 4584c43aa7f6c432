from scripts.benchmarks.kills import kill_test


async def test_kills_while_labelling_lose_no_confirmed_label(tmp_path):
    outcome = await kill_test(tmp_path, kills=3, seed=0)
    assert outcome.confirmed >= outcome.kills == 3
    assert (outcome.lost, outcome.counts_unlike_rebuild) == (0, 0)
