"""Refuses cron lines that are valid but would not run when they appear to."""

from cronsim.cronsim import RANGES, CronSimError, Field

# For each of the five fields: the parser, the unit, and how many of that unit pass before the field starts again.
_FIELDS = (
    (Field.MINUTE, "minutes", "hour", 60),
    (Field.HOUR, "hours", "day", 24),
    (Field.DAY, "days", "month", 31),
    (Field.MONTH, "months", "year", 12),
    (Field.DOW, "days", "week", 7),
)


def check_meaning(line: str) -> None:
    """Raise ValueError with the reason. A line that is not valid at all is left to the scheduler's own check."""
    if len(parts := line.upper().split()) != len(_FIELDS):
        return
    try:
        for part, field_spec in zip(parts, _FIELDS, strict=True):
            for term in part.split(","):
                _check_step(term, *field_spec)
    except CronSimError:
        return
    if not (parts[2].startswith("*") or parts[4].startswith("*")):
        raise ValueError(
            "With both a day of the month and a weekday, cron runs on days that match either one. Set one of them "
            "to `*`, or make two schedules. For the first Monday of the month, write `MON#1` as the weekday."
        )


def _check_step(term: str, field: Field, units: str, cycle: str, length: int) -> None:
    values, (span, _, digits) = field.parse(term), term.partition("/")
    if not digits:
        return
    step, is_open_ended = int(digits), "-" not in span or field.parse(span) == set(RANGES[field])
    if step == 1 or (is_open_ended and step == length and field != Field.DAY):
        return
    if len(values) == 1 or (is_open_ended and step > length / 2):
        raise ValueError(
            f"`{term}` does not mean every {step} {units}, because the count starts again each {cycle}, and a step "
            "cannot pass the end of its range. Use a smaller step or list the times. For example, every 90 minutes "
            "takes two schedules: `0 */3 * * *` and `30 1-22/3 * * *`."
        )
