"""Searches the passages of files and memories by keyword, and by meaning where there are embeddings."""

import logging
import re
import unicodedata
from collections import Counter
from functools import cache

from django.contrib.postgres.search import SearchQuery, SearchRank, SearchVector
from django.db.models import F, FloatField, QuerySet, Value
from django.db.models.expressions import RawSQL

from retinue.core import postgres
from retinue.workspace import embeddings
from retinue.workspace.models import Passage

logger = logging.getLogger(__name__)

MAX_QUERY_TERMS = 200
MAX_DISTANCE = 0.75  # Beyond this cosine distance, a passage is about something else.

_RRF_CONSTANT = 60  # The usual constant of reciprocal rank fusion.
# Kana, Han and Hangul, which are searched as overlapping pairs since spaces do not mark their words.
UNSPACED = "\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
_TERM = re.compile(f"([{UNSPACED}]+)|((?:[^\\W_{UNSPACED}]|[\u0900-\u0e7f])+)")


def make_search_vector(text: str) -> SearchVector:
    """Return the full-text search vector for a passage's text."""
    return SearchVector(Value(" ".join(split_terms(text, with_singles=True))), config="english")


def find_best(passages: QuerySet[Passage], query: str, limit: int) -> list[Passage]:
    scores: Counter[str] = Counter()
    for ranking in (_rank_by_words(passages, query), _rank_by_meaning(passages, query)):
        for place, passage_id in enumerate(ranking.values_list("id", flat=True)[: 3 * limit]):
            scores[passage_id] += 1_000_000 // (_RRF_CONSTANT + place)
    ids = [passage_id for passage_id, _ in scores.most_common(limit)]
    found = Passage.objects.defer("words", "embedding").in_bulk(ids)
    return [found[passage_id] for passage_id in ids if passage_id in found]


def _rank_by_words(passages: QuerySet[Passage], query: str) -> QuerySet[Passage]:
    terms = list(dict.fromkeys(split_terms(query)))[:MAX_QUERY_TERMS]
    wanted = SearchQuery(" | ".join(f"'{term[:100]}'" for term in terms), config="english", search_type="raw")
    ranked = passages.alias(rank=SearchRank(F("words"), wanted)).filter(words=wanted).order_by("-rank", "-id")
    return ranked if terms else passages.none()


def _rank_by_meaning(passages: QuerySet[Passage], query: str) -> QuerySet[Passage]:
    embedder = embeddings.get_embedder()
    if not (embedder and has_pgvector() and (vector := embedder.embed(query))):
        return passages.none()
    # Without the CASE, the vectors of another model could be compared before they are filtered out.
    sql = "CASE WHEN embedded_by = %s THEN embedding::vector <=> %s::vector END"
    distance = RawSQL(sql, [embedder.name, str(vector)], output_field=FloatField())
    return passages.alias(distance=distance).filter(distance__lte=MAX_DISTANCE).order_by("distance", "-id")


@cache
def has_pgvector() -> bool:
    if not (found := bool(postgres.execute("SELECT to_regtype('vector') IS NOT NULL")[0][0])):
        logger.warning("Search will match keywords only. Have a superuser run CREATE EXTENSION vector, and restart.")
    return found


def fold(text: str) -> str:
    """Remove the differences of case, accents and character width."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", unaccented)


def split_terms(text: str, *, with_singles: bool = False) -> list[str]:
    # A line may end in the middle of a word of these scripts.
    joined = re.sub(f"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])", "", fold(text))
    terms = []
    for unspaced, word in _TERM.findall(joined):
        pairs = [unspaced[index : index + 2] for index in range(len(unspaced) - 1)]
        terms += [word] if word else [*pairs, *(unspaced if with_singles or not pairs else ())]
    return terms
