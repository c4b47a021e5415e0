from lamina.core.checks.make_room import ways_to_make_room
from lamina.core.layers.memory import Memory


def test_a_section_that_fits_its_new_file_is_offered_before_a_larger_one_that_does_not(project):
    def section(title, lines):
        return f"## {title}\n\n" + "".join(
            f"- Rule {number} about the {title} of a long firing schedule\n" for number in range(lines)
        )

    project.write(
        "facts/stack.md", "# Rules\n\n" + "\n".join([section("Glaze", 150), section("Vents", 10), section("Cones", 50)])
    )
    rooms = ways_to_make_room(Memory(project.workspace), "facts/stack.md")
    assert [(room.title, "over its budget" in room.effect) for room in rooms] == [
        ("Cones", False),
        ("Vents", False),
        ("Glaze", True),
    ]
