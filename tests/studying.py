"""A learner who works through many exercises, for the tests and the benchmark."""

import random
from dataclasses import dataclass

PARTS = ("Key concepts", "Errors found", "Patterns learned")


@dataclass
class Outcome:
    in_the_rag: list[str]
    last: str
    skill_lines: int
    accepted: int
    lost: list[str]
    not_found: list[str]
    distillings: int


def study(project, course, exercises):
    """Each exercise teaches twelve lessons. The skill is distilled whenever Lamina says that it is near its budget."""
    chance, accepted, distillings = random.Random(6), [], 0

    def term():
        return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4))

    project.run("init", "--preset", "tutor", "--yes")
    topics = [term() for _ in range(exercises)]
    for topic in topics:
        project.run("exercise", "load", course.write(f"{topic}.md", f"# {topic}\n\nAll about {topic}.\n"), "--yes")
        lessons = {part: [f"The {term()} needs a {term()} {term()}" for _ in range(4)] for part in PARTS}
        summary = "".join(f"## {part}\n" + "".join(f"- {text}\n" for text in texts) for part, texts in lessons.items())
        clear = ["--clear"] * (topic != topics[-1])
        result = project.run("exercise", "finish", "--from", "-", "--yes", *clear, input=summary)
        accepted += [text for texts in lessons.values() for text in texts]
        if "near its budget" in result.stderr:
            project.run("skill", "distil", "--yes")
            distillings += 1
    project.run("skill", "check")
    (skill,) = map(project.read, project.names(".claude/skills/*/SKILL.md"))
    # The summaries have every lesson too, and are not counted.
    kept = skill + "".join(map(project.read, project.names(".claude/skills/*/references/*.md")))
    return Outcome(
        project.names("rag/*.md"),
        f"rag/{topics[-1]}.md",
        skill.count("\n"),
        len(accepted),
        [text for text in accepted if f"- {text}\n" not in kept],
        [t for t in topics if not any(hit["path"].endswith(f"/{t}.md") for hit in project.json("search", t))],
        distillings,
    )
