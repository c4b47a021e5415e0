"""Reading lexicon.txt."""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from lamina.core.checks.compare.stemming import stem, uninflected

_OF_A_NOUN = ("er", "ers", "or", "ors", "ion", "ions")


class Pole(NamedTuple):
    """One side of a pair of opposites, such as "enable" and "disable"."""

    concept: str
    sign: int
    is_verb: bool


class Sense(NamedTuple):
    """What the lexicon knows of a word: its concept, whether it says little, and its opposite."""

    concept: str
    """Equal for synonyms, and for the forms of one word."""
    is_light: bool = False
    pole: Pole | None = None


class Role(NamedTuple):
    """Something that rival tools or values compete for."""

    names: frozenset[str]
    rivals: frozenset[str]
    exclusive: bool


class Lexicon:
    """The word lists of lexicon.txt: synonyms, opposites, rival tools, units and numbers."""

    def __init__(self, text: str) -> None:
        part: dict[str, list[str]] = defaultdict(list)
        for block in text.replace("\n ", " ").split("\n[")[1:]:
            name, _, body = block.partition("]")
            part[name] = [line for line in body.split("\n") if line and not line.startswith("#")]
        listed = {name: " ".join(lines).split() for name, lines in part.items()}
        self.function_words, self.negations = frozenset(listed["function"]), frozenset(listed["negation"])
        self.phrases = frozenset(word.strip(";") for words in listed.values() for word in words if "_" in word)
        self.phrase_starts = frozenset(phrase.partition("_")[0] for phrase in self.phrases)
        self._senses: dict[str, Sense] = {}
        self._forms: dict[str, list[str]] = defaultdict(list)
        self._learn(listed["light"], None)
        for words in map(str.split, part["same"]):
            self._learn(words, Sense(words[0].lstrip("=")))
        for name in ("poles", "switch", "permission"):
            for line in part[name]:
                concept = "" if name == "permission" else line.split()[0].lstrip("=")
                for sign, side in zip((1, -1), line.split("|"), strict=True):
                    sense = Sense(side.split()[0].lstrip("="), pole=Pole(concept, sign, name != "poles"))
                    self._learn(side.split(), sense)
        for rival in (word for line in part["choices"] for word in line.partition(":")[2].split()):
            self._senses.setdefault(rival, Sense(rival))  # or Linear would be a form of "line"
        self.sense = lru_cache(maxsize=200_000)(self._sense)
        self.roles_of: dict[str, list[Role]] = defaultdict(list)
        for role in map(self._role, part["choices"]):
            for rival in role.rivals:
                self.roles_of[rival].append(role)
        self.platforms = frozenset(map(self.concept, listed["platforms"]))
        self.scopes = self.platforms | frozenset(map(self.concept, listed["scopes"]))
        self.common = frozenset(map(self.concept, listed["common"]))
        self.routine = frozenset(map(self.concept, listed["routine"]))
        self.units = {
            stem(word): (line.partition(":")[0], float(unit.split()[0]))
            for line in part["units"]
            for unit in line.partition(":")[2].split(";")
            for word in unit.split()[1:]
        }
        self.numbers = {word: n for n, words in enumerate(part["numbers"][0].split(";")) for word in words.split()}

    def _sense(self, word: str) -> Sense:
        """Look a word up, as it is or as a form of a listed word. An unknown word's concept is its stem."""
        if word in self._senses:
            return self._senses[word]
        forms = self._forms.get(uninflected(word)) or (
            self._forms.get(stem(word)) if word.endswith(_OF_A_NOUN) else None
        )
        # "files" is nearer to "file" than to "fila".
        related = self._senses[max(forms, key=lambda form: sum(map(str.__eq__, form, word)))] if forms else None
        if related is None or (word.endswith(_OF_A_NOUN) and (related.is_light or related.pole)):
            return Sense(stem(word))  # a manager is no form of "manage"
        return related

    def concept(self, word: str) -> str:
        """Return the key that a word shares with its synonyms and its other forms."""
        return self.sense(word).concept

    def lists(self, word: str) -> bool:
        """True if the lexicon has exactly this word."""
        return word in self._senses

    def _learn(self, words: list[str], sense: Sense | None) -> None:
        """Record words under one sense or, without one, as words that say little."""
        for word in words:
            bare = word.lstrip("=")
            self._senses[bare] = sense or Sense(stem(bare), is_light=True)
            if bare == word:
                self._forms[uninflected(word)].append(word)

    def _role(self, line: str) -> Role:
        """Parse one `names: rivals` line of the choices section."""
        names, rivals = (frozenset(map(self.concept, side.split())) for side in line.lstrip("!").split(":"))
        return Role(names, rivals, line.startswith("!"))


@cache
def lexicon() -> Lexicon:
    """Load lexicon.txt, once."""
    return Lexicon(Path(__file__).with_suffix(".txt").read_text(encoding="utf-8"))
