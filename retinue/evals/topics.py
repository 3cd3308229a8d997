"""Groups requests by their saved prompt, or else by the most common word that they share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import connection

from retinue.runs.models import Prompt
from retinue.workspace.search import terms_in

MAX_TOPICS = 10

# They are in requests about everything.
_COURTESIES = {"pleas", "hi", "hello", "thank", "would", "could", "want", "need", "like", "help", "get"}


def topics_in(runs: Sequence[Any]) -> list[dict[str, Any]]:
    groups: dict[str, list[Any]] = defaultdict(list)
    prompts = Prompt.objects.in_bulk({run["prompt_id"] for run in runs} - {None})
    for run in runs:
        groups[f"prompt: {prompts[run['prompt_id']].name}" if run["prompt_id"] else ""].append(run)
    rest = groups.pop("", [])
    words, spelling = _stems_in(rest)
    for _ in range(MAX_TOPICS):
        counts = Counter(stem for run in rest for stem in words[run["id"]])
        if not counts or max(counts.values()) < 2:
            break
        # A word that nearly all of them have tells none apart, unless no other is shared.
        telling = [stem for stem, count in counts.items() if 2 <= count <= 0.8 * len(rest)]
        chosen = max(sorted(telling or counts), key=counts.__getitem__)
        members = [run for run in rest if chosen in words[run["id"]]]
        rest = [run for run in rest if chosen not in words[run["id"]]]
        shared = Counter(stem for run in members for stem in words[run["id"]])
        label = [stem for stem, count in shared.most_common(3) if 2 * count > len(members)]
        groups[", ".join(spelling[stem] for stem in dict.fromkeys([chosen, *label]))] = members
    found = [_topic(label, members) for label, members in ({**groups, "(others)": rest} if rest else groups).items()]
    return sorted(found, key=lambda topic: -topic["runs"])


def _stems_in(runs: Sequence[Any]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each run's, and a way to spell each."""
    words = {run["id"]: [word for word in terms_in(run["opening"]) if word.isalpha()] for run in runs}
    with connection.cursor() as cursor:
        every = sorted({word for some in words.values() for word in some}, key=len, reverse=True)
        cursor.execute("SELECT word, (ts_lexize('english_stem', word))[1] FROM unnest(%s::text[]) AS word", [every])
        stem_of = {word: stem for word, stem in cursor.fetchall() if stem and stem not in _COURTESIES}
    stems = {
        run_id: list(dict.fromkeys(stem_of[word] for word in some if word in stem_of)) for run_id, some in words.items()
    }
    return stems, {stem: word for word, stem in stem_of.items()}


def _topic(label: str, members: Sequence[Any]) -> dict[str, Any]:
    failed = [run for run in members if run["outcome"] != "success"]
    return {"topic": label, "runs": len(members), "failed": len(failed), "example_run": (failed or members)[0]["id"]}
