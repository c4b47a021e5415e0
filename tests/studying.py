"""A learner who works through many exercises, for the tests and the benchmark."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from textwrap import indent

PARTS = ("Key concepts", "Errors found", "Patterns learned")


@dataclass
class Outcome:
    in_the_rag: list[str]
    in_the_context: list[str]
    last: str
    skill_lines: int
    longest_skill: int
    accepted: int
    lost: list[str]
    """The lessons that are not whole, exactly once, in the skill or in a reference that it links to."""
    not_found: list[str]
    miscounted: list[str]


def study(project, course, exercises):
    """Each exercise teaches twelve lessons, with code, a formula and a table, and repeats an earlier mistake.

    The learner takes every default, and never distils the skill.
    """
    chance, accepted, made, longest = random.Random(6), [], Counter(), 0

    def term():
        return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4))

    project.run("init", "--preset", "tutor", "--yes")
    (name,) = project.names(".claude/skills/*/SKILL.md")
    materials = {term(): term() for _ in range(exercises)}
    *_, last = materials
    for topic, subject in materials.items():
        project.run("exercise", "load", course.write(f"{topic}.md", f"# {topic}\n\nAll about {subject}.\n"), "--yes")
        concepts, errors, patterns = ([f"The {term()} needs a {term()} {term()}" for _ in range(4)] for _ in PARTS)
        concepts[0] += f"\n\n```python\nfor each in {term()}:\n    print(each)\n```"
        concepts[1] += f": $x^{chance.randint(2, 9)} + y_1$"
        patterns[0] += f"\n\n| In | Out |\n|---|---|\n| {term()} | {term()} |"
        accepted += [*concepts, *errors, *patterns]
        errors += chance.choices(list(made), list(made.values())) if made else []
        made.update(errors)
        parts = zip(PARTS, (concepts, errors, patterns), strict=True)
        summary = "".join(f"## {part}\n" + "".join(map(_bullet, texts)) for part, texts in parts)
        project.run("exercise", "finish", "--from", "-", "--yes", *["--clear"] * (topic != last), input=summary)
        longest = max(longest, project.read(name).count("\n"))
    project.run("skill", "check")
    skill, context = project.read(name), project.run("context").stdout
    # The summaries have every lesson too, and are not counted.
    files = {
        name,
        *(name.replace("SKILL.md", link) for link in re.findall(r"\]\((references/.*?)\): open when", skill)),
    }
    kept = "".join(map(project.read, files))
    uncounted = re.sub(r" \(seen \d+ times\)", "", kept)

    def is_found(text):
        words = text.split()  # two of them, since an invented word can recur in a file, which gives only one hit
        hits = project.json("search", words[1], words[4])
        return any(text.partition("\n")[0] in hit["text"] for hit in hits)

    return Outcome(
        project.names("rag/*.md"),
        [f"rag/{topic}.md" for topic, subject in materials.items() if subject in context or f"{topic}.md" in context],
        f"rag/{last}.md",
        skill.count("\n"),
        longest,
        len(accepted),
        [text for text in accepted if uncounted.count(_bullet(text)) != 1],
        [text for text in accepted if not is_found(text)],
        [text for text, times in made.items() if f"- {text}{f' (seen {times} times)' * (times > 1)}\n" not in kept],
    )


def _bullet(text):
    return f"-{indent(text, '  ')[1:]}\n"
