"""Groups requests by their saved prompt, or else by the most common word that they share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from retinue.core import postgres
from retinue.runs.models import Prompt
from retinue.workspace.search import split_terms

MAX_TOPICS = 10

# These stems appear in requests on any topic.
_STOP_STEMS = {"pleas", "hi", "hello", "thank", "would", "could", "want", "need", "like", "help", "get"}
_STEMS = "SELECT word, (ts_lexize('english_stem', word))[1] FROM unnest(%s::text[]) AS word"


def find_topics(runs: Sequence[Any]) -> list[dict[str, Any]]:
    groups: dict[str, list[Any]] = defaultdict(list)
    prompts = Prompt.objects.in_bulk({run["prompt_id"] for run in runs} - {None})
    for run in runs:
        groups[f"prompt: {prompts[run['prompt_id']].name}" if run["prompt_id"] else ""].append(run)
    rest = groups.pop("", [])
    words, spelling = _find_stems(rest)
    for _ in range(MAX_TOPICS):
        counts = Counter(stem for run in rest for stem in words[run["id"]])
        if not counts or max(counts.values()) < 2:
            break
        # A word that nearly all requests contain distinguishes none, so it is used only if no other is shared.
        distinctive = [stem for stem, count in counts.items() if 2 <= count <= 0.8 * len(rest)]
        chosen = max(sorted(distinctive or counts), key=counts.__getitem__)
        members = [run for run in rest if chosen in words[run["id"]]]
        rest = [run for run in rest if chosen not in words[run["id"]]]
        shared = Counter(stem for run in members for stem in words[run["id"]])
        label = [stem for stem, count in shared.most_common(3) if 2 * count > len(members)]
        groups[", ".join(spelling[stem] for stem in dict.fromkeys([chosen, *label]))] = members
    if rest:
        groups["(others)"] = rest
    found = [_summarise_topic(label, members) for label, members in groups.items()]
    return sorted(found, key=lambda topic: -topic["runs"])


def _find_stems(runs: Sequence[Any]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Return the word stems of each run's request, and a readable word for each stem."""
    words = {run["id"]: [word for word in split_terms(run["opening"]) if word.isalpha()] for run in runs}
    every = sorted({word for some in words.values() for word in some}, key=len, reverse=True)
    rows = postgres.execute(_STEMS, [every])
    stem_of = {word: stem for word, stem in rows if stem and stem not in _STOP_STEMS}
    stems = {
        run_id: list(dict.fromkeys(stem_of[word] for word in some if word in stem_of)) for run_id, some in words.items()
    }
    return stems, {stem: word for word, stem in stem_of.items()}


def _summarise_topic(label: str, members: Sequence[Any]) -> dict[str, Any]:
    failed = [run for run in members if run["outcome"] != "success"]
    return {"topic": label, "runs": len(members), "failed": len(failed), "example_run": (failed or members)[0]["id"]}
