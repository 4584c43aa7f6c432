"""What the review channel has yet to be told. Recording progress here wakes nobody."""

from bayeliff.state.app import App
from bayeliff.store import cards
from bayeliff.store.cards import Card


async def next_card(app: App, server_id: int) -> Card | None:
    """Cards to post come first, the most urgent ahead; then those to edit, the newest ahead."""
    return await cards.next_stale(app.db.reader, server_id)


async def card_shown(app: App, card: Card) -> bool:
    """Returns whether it has changed again."""
    async with app.db.write() as tx:
        return await cards.mark_shown(tx, card)


async def recheck(app: App, drawn: Card) -> None:
    """A drawing made elsewhere may have landed on a newer one, such as that of an erased case."""
    if await cards.get(app.db.reader, drawn.server_id, drawn.id) != drawn:
        async with app.change(app.servers[drawn.server_id]) as tx:
            await cards.touch(tx, [drawn.id])


async def waiting_notices(app: App, server_id: int) -> list[tuple[int, str]]:
    return await cards.notices(app.db.reader, server_id)


async def notice_shown(app: App, notice_id: int) -> None:
    async with app.db.write() as tx:
        await cards.delete_notice(tx, notice_id)
