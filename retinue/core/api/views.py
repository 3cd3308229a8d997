"""The base of every route: one request is one scope, and nobody gets in without a declared role."""

import codecs
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from django.db import DatabaseError, InterfaceError, models, transaction
from django.http import HttpRequest, HttpResponseBase
from rest_framework import exceptions, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer
from rest_framework.viewsets import GenericViewSet

from retinue.core import bulk, encodings, jsontext
from retinue.core.actors import Actor
from retinue.core.api.filters import refuse_unknown_parameters
from retinue.core.api.idempotency import Claim
from retinue.core.errors import Invalid, NotFound
from retinue.core.models import by_id_or_name, one_or_none
from retinue.core.scope import current_scope, current_tenant_id, in_scope, tenant_scope

_Row = TypeVar("_Row", bound=models.Model)

# Any of these may take a right away, so none waits for a bulk request.
_URGENT_ACTIONS = {
    **dict.fromkeys(["pause", "destroy"], bulk.Urgency.STOP),
    **dict.fromkeys(["partial_update", "rollback"], bulk.Urgency.CHANGE),
}


class _AlreadyAnswered(Exception):
    def __init__(self, response: Response) -> None:
        self.response = response


class ApiView(GenericViewSet[_Row], Generic[_Row]):
    # For each action, the roles that may call it. An action that is missing is closed to everyone.
    roles: ClassVar[Mapping[str, Collection[str]]] = {}
    # Fields of a reply that are shown once, and so are left out of an idempotent replay.
    secret_fields: ClassVar[Collection[str]] = ()
    # Actions whose body is a file, and not JSON.
    takes_bytes: ClassVar[Collection[str]] = ()

    filterset_class: Any = None
    http_method_names = ["get", "head", "post", "patch", "delete"]
    lookup_field = "id"
    lookup_value_regex = r"[^/\x00]+"

    _claim: Claim | None = None
    _tenant_id: str

    @property
    def actor(self) -> Actor:
        assert isinstance(self.request.auth, Actor)
        return self.request.auth

    @cached_property
    def sent_bytes(self) -> bytes:
        if self.request.content_type.startswith("multipart/form-data"):
            raise Invalid("Content-Type", "Send the file itself, as `curl --data-binary @FILE` does, and not a form.")
        return self.request._request.read()

    @cached_property
    def stated_encoding(self) -> str | None:
        """The `charset` of the body. UTF-8 gives None, because many clients state it for any file."""
        if not (stated := (self.request._request.content_params or {}).get("charset")):
            return None
        try:
            if (encoding := codecs.lookup(stated).name) == "utf-8":
                return None
            self.sent_bytes.decode(encoding)
        except (LookupError, ValueError):
            raise Invalid("Content-Type", f"The body is not text in the character set {stated[:50]!r}.") from None
        return encoding

    @property
    def sent_text(self) -> str:
        """The body as text. Refuses a binary file, and a file with bytes that do not fit its encoding."""
        if encoding := self.stated_encoding or encodings.encoding_of(self.sent_bytes):
            with suppress(UnicodeError):
                return self.sent_bytes.decode(encoding).removeprefix("\ufeff")
        raise Invalid("file", "This file cannot be read as text. Save it as UTF-8, which spreadsheets call CSV UTF-8.")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            with ExitStack() as self._afterwards, ExitStack() as self._scope:
                response = super().dispatch(request, *args, **kwargs)
                if status.is_success(response.status_code):
                    if self._claim and isinstance(response, Response):
                        self._claim.store(response, leave_out=self.secret_fields)
                elif in_scope():
                    transaction.set_rollback(True)  # A refusal changes nothing.
        except (DatabaseError, InterfaceError) as failed_commit:
            response = self.finalize_response(self.request, self.handle_exception(failed_commit))
        response["Cache-Control"] = "no-store"
        return response

    def enter(self, scope: AbstractContextManager[None]) -> None:
        """Called by authentication, as soon as the key has said whose request this is."""
        self._scope.enter_context(scope)

    @contextmanager
    def outside_scope(self, *, only_reply_follows: bool = False) -> Iterator[None]:
        """Commit, and hold no connection during a slow call. To do more afterwards, the key must still be good."""
        tenant_id = self._tenant_id = current_tenant_id()
        self._requested_at = current_scope().now
        if self._claim:
            self._afterwards.enter_context(self._claim.held())
        self._scope.close()
        try:
            yield
        finally:
            self.enter(tenant_scope(tenant_id))
        if self._claim:
            self._claim.lock_again()
        if not only_reply_follows:
            authenticator: Any = self.request.successful_authenticator
            authenticator.check_again(self.actor)

    def wait_for_bulk_turn(self) -> None:
        """Wait for a bulk slot and hold it until this request ends. Call this inside `outside_scope`."""
        self._afterwards.enter_context(bulk.slot(self._tenant_id, self._requested_at))

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if self.action in (None, "metadata"):
            raise exceptions.MethodNotAllowed(str(request.method))
        super().initial(request, *args, **kwargs)
        if self.action in _URGENT_ACTIONS and in_scope() and current_scope().tenant_id:
            bulk.mark_urgent(_URGENT_ACTIONS[self.action])
        claim = Claim.of(request, self.actor.api_key_id or self.actor.id, self._body_to_compare)
        if claim and (answer := claim.earlier_answer()):
            raise _AlreadyAnswered(answer)
        self._claim = claim

    def _body_to_compare(self) -> bytes:
        if self.action in self.takes_bytes:
            return b"%s %s" % (self.request.query_params.urlencode().encode(), self.sent_bytes)
        return jsontext.encode(dict(self.request.data), sort_keys=True)

    def handle_exception(self, exc: Exception) -> Response:
        return exc.response if isinstance(exc, _AlreadyAnswered) else super().handle_exception(exc)

    def get_object(self) -> _Row:
        return self.among(self.get_queryset())

    def among(self, rows: models.QuerySet[_Row]) -> _Row:
        """The one that the path names."""
        if (found := one_or_none(self.matching(rows, self.kwargs["id"]))) is None:
            raise NotFound(rows.model._meta.verbose_name)
        return found

    def matching(self, rows: models.QuerySet[_Row], reference: str) -> models.QuerySet[_Row]:
        return rows.filter(pk=reference)

    def body(self, shape: type[BaseSerializer[Any]], patching: Any = None) -> dict[str, Any]:
        serializer = shape(patching, data=self.request.data, partial=patching is not None)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def query(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        serializer = shape(data=self.request.query_params.dict())
        refuse_unknown_parameters(self.request, serializer.fields)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def reply(self, row: Any, status: int = 200, **extra_fields: Any) -> Response:
        return Response({**self.get_serializer(row).data, **extra_fields}, status=status)

    def page(self, rows: models.QuerySet[Any], shape: type[BaseSerializer[Any]] | None = None) -> Response:
        found: Any = self.paginate_queryset(self.filter_queryset(rows))
        shape = shape or self.get_serializer_class()
        return self.get_paginated_response(shape(found, many=True, context=self.get_serializer_context()).data)


class RecordView(ApiView[_Row]):
    """Something that can be listed and read."""

    def list(self, request: Request, **_: str) -> Response:
        return self.page(self.get_queryset())

    def retrieve(self, request: Request, **_: str) -> Response:
        return self.reply(self.get_object())


class ResourceView(RecordView[_Row]):
    """Something that can also be made, changed and deleted, each by one service."""

    # Each takes the actor by keyword, and the body's fields likewise.
    create_service: ClassVar[Callable[..., Any]]
    update_service: ClassVar[Callable[..., Any]]
    delete_service: ClassVar[Callable[..., Any]]
    # What a PATCH takes, where that is less than a POST does.
    change_shape: ClassVar[type[BaseSerializer[Any]] | None] = None

    def create(self, request: Request) -> Response:
        fields = self.body(self.get_serializer_class())
        row = type(self).create_service(actor=self.actor, **fields)
        return self.reply(self.get_queryset().get(pk=row.pk), 201)

    def partial_update(self, request: Request, id: str) -> Response:
        row: Any = self.get_object()
        row.lock()  # Before the body is laid over it, or two changes could lose one.
        changes = self.body(self.change_shape or self.get_serializer_class(), patching=row)
        type(self).update_service(row, actor=self.actor, **changes)
        return self.reply(self.get_queryset().get(pk=row.pk))

    def destroy(self, request: Request, id: str) -> Response:
        type(self).delete_service(self.get_object(), actor=self.actor)
        return Response(status=204)


class NamedResourceView(ResourceView[_Row]):
    """Its name serves in place of its id."""

    def matching(self, rows: models.QuerySet[_Row], reference: str) -> models.QuerySet[_Row]:
        return rows.filter(by_id_or_name(reference))


def resource_roles(*, write: Collection[str], read: Collection[str] = ()) -> dict[str, Collection[str]]:
    readers = {*write, *read}
    return {"list": readers, "retrieve": readers, "create": write, "partial_update": write, "destroy": write}
