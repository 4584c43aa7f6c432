from bayeliff.cog.listening.waiting import WaitingPosts


async def test_a_flood_cannot_outrun_the_scans_that_waited_for_the_model(app, server):
    judge, server.judge = await app.judge(server), None
    backlog, scanned = WaitingPosts(app), []
    for number in range(20):
        server.judge = judge if number >= 10 else None
        backlog.add(server, lambda _, number=number: scanned.append(number))
    assert scanned == list(range(20))  # though the worker has had no turn yet
    await backlog.close(5)
