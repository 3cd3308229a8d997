"""Splits files into searchable passages. The sweeper indexes in the background, and a search indexes what is left."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from django.db.models import Q, QuerySet

from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.workspace import contents, embeddings, formats, search
from retinue.workspace.models import EXISTING_FILE, Content, FileVersion, Passage

PASSAGE_CHARACTERS = 1000
MAX_PASSAGES = 3000
MAX_PAGES = 500
CATCH_UP_SECONDS = 10

_OVERLAP = 100
_BATCH = 200
_HAS_TEXT = Q(encoding__isnull=False) | Q(pages__isnull=False) | Q(media_type__in=list(formats.OFFICE_TYPES))
_AWAITS_PASSAGES = Q(is_indexed=False) & _HAS_TEXT


@dataclass(frozen=True)
class Hit:
    file: FileVersion
    page: int | None
    line: int
    text: str


@dataclass(frozen=True)
class SearchResults:
    hits: list[Hit]
    unsearched: int
    partly_searched: int
    partial_files: list[FileVersion]  # The first few of those.


def search_files(tenant_id: str, files: QuerySet[FileVersion], query: str, limit: int) -> SearchResults:
    """Search these files, after indexing the new ones for a limited time. Hold no transaction."""
    files, give_up_at = files.filter(EXISTING_FILE), time.monotonic() + CATCH_UP_SECONDS
    unindexed = Content.objects.filter(_AWAITS_PASSAGES, pk__in=files.values("content"))
    with tenant_scope(tenant_id):
        waiting = list(unindexed.order_by("size"))
    while waiting and time.monotonic() < give_up_at:
        _index(waiting.pop(0))
    with tenant_scope(tenant_id):
        passages = search.find_best(Passage.objects.filter(content__in=files.values("content")), query, limit)
        holding = files.filter(content__in=[passage.content_id for passage in passages]).order_by("-id")
        file_with = {file.content_id: file for file in holding}
        in_part = files.filter(content__is_indexed_in_part=True).order_by("path")
        partly_searched, partial_files = in_part.count(), list(in_part[:5])
    hits = [Hit(file, one.page, one.line, one.text) for one in passages if (file := file_with.get(one.content_id))]
    return SearchResults(hits, len(waiting), partly_searched, partial_files)


def split_passages(text: str, **place: object) -> Iterator[Passage]:
    """Split text into passages, at the end of a line where possible and otherwise with an overlap."""
    start, line = 0, 1
    while start < len(text):
        end = following = start + PASSAGE_CHARACTERS
        if end < len(text):
            line_end = text.rfind("\n", start + _OVERLAP, end) + 1
            end, following = (line_end, line_end) if line_end else (end, end - _OVERLAP)
        if (piece := text[start:end]).strip():
            yield Passage(text=piece, words=search.make_search_vector(piece), line=line, **place)
        start, line = following, line + text.count("\n", start, following)


def check_contents() -> None:
    """Remove content that no version uses, and keep passages only for the current content of files."""
    with system_scope():
        due = Content.objects.filter(check_at__lte=database_now()).order_by("check_at")
        found = list(due.values_list("tenant_id", "id")[:_BATCH])
    for tenant_id, content_id in found:
        try:
            _check(tenant_id, content_id)
        except contents.StorageFailed:
            with tenant_scope(tenant_id):
                Content.objects.filter(pk=content_id).update(check_at=database_now() + timedelta(minutes=5))


def embed_passages() -> None:
    if not (embedder := embeddings.get_embedder()):
        return
    with system_scope():
        # Newest first, so that a fresh memory does not wait behind a long document.
        waiting = list(Passage.objects.filter(embedded_by=None).order_by("-id").only("text")[:_BATCH])
    for passage in waiting:
        vector = embedder.embed(passage.text)
        with system_scope():
            Passage.objects.filter(pk=passage.pk).update(embedding=vector, embedded_by=embedder.name)


def forget_other_embeddings() -> None:
    """Clear the embeddings that another model made, in case the operator has changed the model."""
    if embedder := embeddings.get_embedder():
        with system_scope():
            others = Passage.objects.filter(embedded_by__isnull=False).exclude(embedded_by=embedder.name)
            others.update(embedding=None, embedded_by=None)


def _check(tenant_id: str, content_id: str) -> None:
    with tenant_scope(tenant_id):
        due = Content.objects.filter(pk=content_id, check_at__lte=database_now())
        if not (content := due.select_for_update(skip_locked=True).first()) or contents.remove_if_unused(content):
            return
        due.update(check_at=None)
        holding = FileVersion.objects.filter(EXISTING_FILE, content=content)
        if content.is_indexed and not holding.exists():
            Passage.objects.filter(content=content).delete()
            Content.objects.filter(pk=content_id).update(is_indexed=False)
        # Runs' own files are many, and seldom searched.
        unindexed = Content.objects.filter(_AWAITS_PASSAGES)
        is_wanted = holding.filter(workspace__run_id=None, content__in=unindexed).exists()
    if is_wanted:
        _index(content)


def _index(content: Content) -> None:
    pages, is_cut = _read_pages(content)
    found = (passage for page, text in pages.items() for passage in split_passages(text, content=content, page=page))
    passages = list(islice(found, MAX_PASSAGES))
    is_partial = next(found, None) is not None or is_cut
    with tenant_scope(content.tenant_id):
        unindexed = Content.objects.filter(pk=content.pk, is_indexed=False)
        if unindexed.update(is_indexed=True, is_indexed_in_part=is_partial):
            Passage.objects.bulk_create(passages, batch_size=100)


def _read_pages(content: Content) -> tuple[dict[int | None, str], bool]:
    """Return the text of each page or sheet, and whether some text is missing."""
    data = contents.read(content)
    if content.encoding:
        return {None: formats.decode_text(content, data)}, False
    if content.pages:
        texts = formats.extract_pages(data, 1, MAX_PAGES)
        return dict(enumerate(texts, 1)), len(texts) < content.pages
    if not (found := formats.extract_office_text(content, data, 1, MAX_PASSAGES * PASSAGE_CHARACTERS)):
        return {}, True
    return dict(enumerate(found.texts, 1)) if found.titles else {None: "".join(found.texts)}, found.is_cut
