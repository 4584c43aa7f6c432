"""Many accounts posting one link or one text within a minute, whatever its score."""

import functools
import itertools
import re

from bayeliff.model import Classifier
from bayeliff.scanning.post import SECOND, Post
from bayeliff.scanning.sightings import Sighting, Sightings
from bayeliff.text.characters import FIRST_SYLLABLE

ACCOUNTS = 5
WINDOW_SECONDS = 60
# One account repeating itself must not make each of its messages dearer than the last.
MOST_EXAMINED = 50

# A crowd says short things by itself: "gg", a chant. Longer ones are pasted.
FEWEST_WORDS = 7  # different ones
WALL_CHARACTERS = 200
LONGEST_GREETING = 16  # different words
# Chinese, Japanese and Korean are read by the character, and each is about half a word.
SYLLABLE = 0.5

_GREETINGS = """
    hi hello hey welcome morning goodnight bye gg wp glhf luck thanks thank congrats congratulations
    happy merry birthday anniversary rip peace cheers amen
    hola bienvenido bienvenida buenos buenas gracias feliz felicidades bonjour salut bienvenue
    merci joyeux bonne hallo willkommen guten danke geburtstag frohe olá bem-vindo bom obrigado
    parabéns ciao benvenuto buon buongiorno grazie auguri cześć witaj wszystkiego dziękuję merhaba
    günaydın kutlu teşekkürler selamat привет спасибо поздравляю рождения доброе مرحبا مبروك شكرا
    नमस्ते बधाई धन्यवाद おめでとう ありがとう おはよう ようこそ
    欢迎 快乐 恭喜 谢谢 안녕하세요 축하 감사
"""  # noqa: RUF001
# Reaction pictures, and links that stay inside Discord's own messages.
_EVERYDAY_LINK = re.compile(
    r"([\w-]+\.)*(tenor\.com|giphy\.com|klipy\.com|discord(app)?\.com/channels"
    r"|discordapp\.(com|net)/(emojis|stickers))/"
)


def is_everyday_link(link: str) -> bool:
    return _EVERYDAY_LINK.match(link) is not None


def is_everyday_text(text: str, words: str) -> bool:
    """Whether a crowd might type this unprompted. `words` are the text's normalised words."""
    if len(words) >= WALL_CHARACTERS:
        return False
    size = sum(SYLLABLE if word >= FIRST_SYLLABLE else 1 for word in set(words.split()))
    if size < FEWEST_WORDS and "@everyone" not in text and "@here" not in text:
        return True
    return size <= LONGEST_GREETING and _greeting().search(f" {words} ") is not None


@functools.cache
def _greeting() -> re.Pattern[str]:
    """Any of them, as the reader spells it."""
    keys = map(Classifier.starter().key, _GREETINGS.split())
    return re.compile(f" (?:{'|'.join(map(re.escape, keys))}) ")


class Crowds:
    def __init__(self, sightings: Sightings) -> None:
        self._sightings = sightings
        self._latest: dict[int, int] = {}  # the newest message of each crowd, by its digest

    def joined_by(self, digest: int, post: Post) -> list[Sighting] | None:
        """None if the post is in no crowd. If it completes one, those before it, oldest first."""
        oldest = post.id - WINDOW_SECONDS * SECOND
        earlier: list[Sighting] = []
        if self._latest.get(digest, oldest) <= oldest:
            newest = itertools.islice(self._sightings.since(digest, oldest), MOST_EXAMINED)
            if len({each.author_id for each in newest}) < ACCOUNTS:
                return None
            earlier = sorted({*self._sightings.since(digest, oldest)})
        self._latest[digest] = post.id
        return [each for each in earlier if each.id != post.id]

    def forget_old(self, present_id: int) -> None:
        oldest = present_id - WINDOW_SECONDS * SECOND
        self._latest = {digest: last for digest, last in self._latest.items() if last >= oldest}
