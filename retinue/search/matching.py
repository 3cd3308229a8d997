"""Finds the rows that match a query: the best matches first, and the newest first among equals.

The planner cannot know how common a word is, so the plan is not left to it. A page comes from reading the items of the
rarest term in order, testing each for the other terms and the route's filters, and stopping when the page is full.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from retinue.core import postgres
from retinue.core.ids import looks_like_id, strip_prefix
from retinue.core.scope import current_tenant_id
from retinue.search.models import Term
from retinue.search.terms import compute_digest, list_ranks

MANY = 500  # Items and rows are counted up to here.

_PLANNER_SETTINGS = ("enable_sort", "enable_bitmapscan", "enable_seqscan", "enable_hashjoin", "enable_mergejoin", "jit")
_COUNT = """
    SELECT wanted, (SELECT count(*) FROM (SELECT FROM search_term WHERE digest = wanted LIMIT %s) AS first)
    FROM unnest(%s::bigint[]) AS wanted
"""

Place = tuple[int, str]  # A match's rank, from 0, and its id.


@dataclass(frozen=True)
class _Rank:
    number: int
    digests: list[int]  # The terms that an item needs, the rarest first.
    is_common: bool


def find_places(rows: QuerySet[Any], query: str, *, limit: int, after: Place | None = None) -> list[Place]:
    found: list[Place] = []
    first_rank, last_id = after or (0, None)
    if by_id := _match_id(rows, query):
        own = rows.filter(by_id, Q(pk__lt=last_id) if last_id else Q()) if first_rank == 0 else rows.none()
        found += [(0, pk) for pk in own.order_by("-pk").values_list("pk", flat=True)[:limit]]
        rows = rows.exclude(by_id)
    with _plan_to_stop_early():
        ranks, prefix = _list_ranks(rows, query), rows.model._meta.pk.prefix
        few_ids = _list_ids_if_few(rows) if any(rank.is_common for rank in ranks) else None
        for index, rank in enumerate(ranks):
            if len(found) < limit and rank.number >= first_rank:
                items = _find_items(rank, ranks[:index], rows, few_ids)
                items = items.filter(item__lt=strip_prefix(last_id)) if last_id and rank.number == first_rank else items
                found += [(rank.number, f"{prefix}_{one.hex}") for one in items[: limit - len(found)]]
    return found


def filter_matches(rows: QuerySet[Any], query: str) -> QuerySet[Any]:
    """Return every match, with no regard to rank."""
    matches = _match_id(rows, query) or Q(pk__in=[])
    for rank in _list_ranks(rows, query):
        rarest, *others = rank.digests
        matches |= Q(pk__in=Term.objects.filter(*map(_has_term, others), digest=rarest).values("item"))
    return rows.filter(matches)


def _match_id(rows: QuerySet[Any], query: str) -> Q | None:
    """Match the row with this id, or the rows of the run with this id. That needs no term, so it outlasts erasure."""
    prefix = (wanted := query.lower()).partition("_")[0] if looks_like_id(query.lower()) else None
    return Q(pk=wanted) if prefix == rows.model._meta.pk.prefix else Q(run_id=wanted) if prefix == "run" else None


def _list_ranks(rows: QuerySet[Any], query: str) -> list[_Rank]:
    """Return the ranks that can have a match."""
    kind, tenant_id = rows.model._meta.pk.prefix, current_tenant_id()
    ranks = [[compute_digest(tenant_id, kind, term) for term in terms] for terms in list_ranks(query)]
    counts = dict(postgres.execute(_COUNT, [MANY, list({digest for digests in ranks for digest in digests})]))
    return [
        _Rank(number, sorted(digests, key=counts.__getitem__), fewest == MANY)
        for number, digests in enumerate(ranks, 1)
        if (fewest := min(map(counts.__getitem__, digests)))
    ]


def _list_ids_if_few(rows: QuerySet[Any]) -> list[str] | None:
    """If the route's filters leave few rows, it is quicker to start from those than from a common word."""
    ids = list(rows.values_list("pk", flat=True)[:MANY])
    return list(map(strip_prefix, ids)) if len(ids) < MANY else None


def _find_items(rank: _Rank, better: list[_Rank], rows: QuerySet[Any], few_ids: list[str] | None) -> QuerySet[Any, Any]:
    rarest, *others = rank.digests
    items = Term.objects.filter(*map(_has_term, others))
    for other in better:
        items = items.exclude(*map(_has_term, other.digests))
    if few_ids is not None:
        return items.filter(digest=rarest, item__in=few_ids).order_by("-item").values_list("item", flat=True)
    is_listed = IsNull(Subquery(rows.filter(pk=OuterRef("item")).values("pk")), False)
    # With `digest = x`, the index on `item` would also give this order, and the planner might read all of that.
    ordered = items.filter(is_listed, digest__range=(rarest, rarest)).order_by("-digest", "-item")
    return ordered.values_list("item", flat=True)


def _has_term(digest: int) -> IsNull:
    """Test one item for a term. Unlike EXISTS, the planner cannot turn this into a join."""
    return IsNull(Subquery(Term.objects.filter(digest=digest, item=OuterRef("item")).values("digest")), False)


@contextmanager
def _plan_to_stop_early() -> Iterator[None]:
    """Forbid the plans that read all of their input before they give a first row."""
    postgres.execute("; ".join(f"SET LOCAL {name} = off" for name in _PLANNER_SETTINGS))
    yield
    postgres.execute("; ".join(f"SET LOCAL {name} TO DEFAULT" for name in _PLANNER_SETTINGS))
