"""Creates, changes and deletes rubrics, the criteria for scoring work. Each evaluation keeps a copy of its criteria."""

from typing import Any

from retinue.agents.models import Rubric
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Invalid

TOP_SCORE = 10
MAX_EXAMPLES = 100


def create_rubric(*, actor: Actor, **fields: Any) -> Rubric:
    _check(rubric := Rubric(**fields))
    return audit.create("rubric", rubric, actor=actor)


def update_rubric(rubric: Rubric, *, actor: Actor, **changes: Any) -> None:
    rubric.lock()
    audit.save_as_new_version("rubric", rubric, changes, actor=actor)
    _check(rubric)


def delete_rubric(rubric: Rubric, *, actor: Actor) -> None:
    audit.archive("rubric", rubric, actor=actor)


def _check(rubric: Rubric) -> None:
    names = [criterion["name"] for criterion in rubric.criteria]
    if len({name.casefold() for name in names}) != len(names):
        raise Invalid("criteria", "Each criterion needs a unique `name`.")
    if len(rubric.examples) > MAX_EXAMPLES:
        raise Invalid("examples", f"A rubric is limited to {MAX_EXAMPLES} examples. An admin can remove some.")
    for example in rubric.examples:
        if example["criterion"] not in names:
            raise Invalid("examples", f"An example is for {example['criterion']!r}, which is not among the criteria.")
