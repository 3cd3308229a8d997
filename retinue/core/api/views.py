"""Base views for every route. A request runs in one scope, and each action declares the roles that may call it."""

import codecs
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from django.db import DatabaseError, InterfaceError, models, transaction
from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, status
from rest_framework.decorators import action
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer
from rest_framework.viewsets import GenericViewSet

from retinue.core import bulk, encodings, jsontext
from retinue.core.actors import Actor
from retinue.core.api.filters import ResourceFilters, refuse_unknown_parameters
from retinue.core.api.idempotency import Claim
from retinue.core.api.serializers import StrictSerializer
from retinue.core.errors import Invalid
from retinue.core.models import NO_TENANT, Resource, by_id_or_name, get_or_not_found
from retinue.core.scope import current_scope, in_scope, scope_of

_Row = TypeVar("_Row", bound=models.Model)

# These actions may take a permission away, so they never wait for a bulk request.
_URGENT_ACTIONS = {
    **dict.fromkeys(["pause", "destroy"], bulk.Urgency.STOP),
    **dict.fromkeys(["partial_update", "rollback"], bulk.Urgency.CHANGE),
}


class _Replay(Exception):
    def __init__(self, response: Response) -> None:
        self.response = response


class ApiView(GenericViewSet[_Row], Generic[_Row]):
    # For each action, the roles that may call it. An action that is missing is closed to everyone.
    roles: ClassVar[Mapping[str, Collection[str]]] = {}
    # The OpenAPI description of an inherited action, if "Delete an agent." and the view's docstring are not enough.
    descriptions: ClassVar[Mapping[str, str]] = {}
    # Response fields that are shown only once, and so are left out of an idempotent replay.
    secret_fields: ClassVar[Collection[str]] = ()
    # Actions whose body is a file, and not JSON.
    takes_bytes: ClassVar[Collection[str]] = ()
    # Actions that commit after the view has returned, and so use `idempotency_claim` themselves.
    replays_itself: ClassVar[Collection[str]] = ()

    filterset_class: Any = None
    http_method_names = ["get", "head", "post", "patch", "delete"]
    lookup_field = "id"
    lookup_value_regex = r"[^/\x00]+"

    idempotency_claim: Claim | None = None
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
        if encoding := self.stated_encoding or encodings.detect_encoding(self.sent_bytes):
            with suppress(UnicodeError):
                return self.sent_bytes.decode(encoding).removeprefix("\ufeff")
        raise Invalid("file", "This file cannot be read as text. Save it as UTF-8, which spreadsheets call CSV UTF-8.")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            with ExitStack() as self._request_stack, ExitStack() as self._scope_stack:
                response = super().dispatch(request, *args, **kwargs)
                if status.is_success(response.status_code):
                    if self._claim and isinstance(response, Response):
                        self._claim.store(response, leave_out=self.secret_fields)
                elif in_scope():
                    transaction.set_rollback(True)  # A failed request changes nothing.
        except (DatabaseError, InterfaceError) as failed_commit:
            response = self.finalize_response(self.request, self.handle_exception(failed_commit))
        response["Cache-Control"] = "no-store"
        return response

    def enter(self, scope: AbstractContextManager[Any]) -> Any:
        """Enter the request's scope. Authentication calls this as soon as it knows the tenant."""
        return self._scope_stack.enter_context(scope)

    @contextmanager
    def outside_scope(self, *, only_reply_follows: bool = False) -> Iterator[None]:
        """Commit, and hold no connection during the block. Then check the key again, unless `only_reply_follows`."""
        tenant_id = current_scope().tenant_id
        self._tenant_id = tenant_id or NO_TENANT
        self._requested_at = current_scope().now
        if self._claim:
            self._request_stack.enter_context(self._claim.held())
        self._scope_stack.close()
        try:
            yield
        finally:
            self.enter(scope_of(tenant_id))
        if self._claim:
            self._claim.lock_again()
        if not only_reply_follows:
            authenticator: Any = self.request.successful_authenticator
            authenticator.reauthenticate(self.actor)

    def commit_before_reply(self) -> None:
        """Commit now, unless the reply has to be stored with the change because of an Idempotency-Key."""
        if not self._claim:
            with self.outside_scope(only_reply_follows=True):
                pass

    def wait_for_bulk_slot(self) -> None:
        """Wait for a bulk slot and hold it until this request ends. Call this inside `outside_scope`."""
        self._request_stack.enter_context(bulk.slot(self._tenant_id, self._requested_at))

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if self.action in (None, "metadata"):
            raise exceptions.MethodNotAllowed(str(request.method))
        super().initial(request, *args, **kwargs)
        if self.action in _URGENT_ACTIONS and in_scope() and current_scope().tenant_id:
            bulk.mark_urgent(_URGENT_ACTIONS[self.action])
        claim = Claim.from_request(request, self.actor.api_key_id or self.actor.id, self._encode_body)
        if self.action in self.replays_itself:
            self.idempotency_claim = claim
        elif claim and (answer := claim.find_stored_response()):
            raise _Replay(answer)
        else:
            self._claim = claim

    def _encode_body(self) -> bytes:
        if self.action in self.takes_bytes:
            return b"%s %s" % (self.request.query_params.urlencode().encode(), self.sent_bytes)
        return jsontext.encode(dict(self.request.data), sort_keys=True)

    def handle_exception(self, exc: Exception) -> Response:
        return exc.response if isinstance(exc, _Replay) else super().handle_exception(exc)

    def get_object(self) -> _Row:
        return get_or_not_found(self.matching(self.get_queryset(), self.kwargs["id"]))

    def matching(self, rows: models.QuerySet[_Row], reference: str) -> models.QuerySet[_Row]:
        """Filter `rows` to the row that `reference`, a part of the URL, names."""
        return rows.filter(pk=reference)

    def body(self, serializer_class: type[BaseSerializer[Any]], patching: Any = None) -> dict[str, Any]:
        """Validate the request's body and return its fields. For a PATCH, `patching` is the row to be changed."""
        serializer = serializer_class(patching, data=self.request.data, partial=patching is not None)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def query(self, serializer_class: type[Serializer[Any]]) -> dict[str, Any]:
        """Validate the query string and return its parameters."""
        serializer = serializer_class(data=self.request.query_params.dict())
        refuse_unknown_parameters(self.request, serializer.fields)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def reply(self, row: Any, status: int = 200, **extra_fields: Any) -> Response:
        return Response({**self.get_serializer(row).data, **extra_fields}, status=status)

    def call_service(self, service: Callable[..., object], body: type[Serializer[Any]] = StrictSerializer) -> Response:
        """Call a service with the row that the URL names and the body's fields, and reply with the changed row."""
        service(self.get_object(), actor=self.actor, **self.body(body))
        return self.reply(self.get_object())

    def page(self, rows: models.QuerySet[Any], serializer_class: type[BaseSerializer[Any]] | None = None) -> Response:
        found: Any = self.paginate_queryset(self.filter_queryset(rows))
        serializer_class = serializer_class or self.get_serializer_class()
        serializer = serializer_class(found, many=True, context=self.get_serializer_context())
        return self.get_paginated_response(serializer.data)


class RecordView(ApiView[_Row]):
    """A view that lists and retrieves rows."""

    def list(self, request: Request, **_: str) -> Response:
        return self.page(self.get_queryset())

    def retrieve(self, request: Request, **_: str) -> Response:
        return self.reply(self.get_object())


class ResourceView(RecordView[_Row]):
    """A view that also creates, updates and deletes rows, each through one service function."""

    # Each service takes the actor and the body's fields as keyword arguments.
    create_service: ClassVar[Callable[..., Any]]
    update_service: ClassVar[Callable[..., Any]]
    delete_service: ClassVar[Callable[..., Any]]
    # The serializer for a PATCH, if a PATCH takes fewer fields than a POST.
    patch_serializer_class: ClassVar[type[BaseSerializer[Any]] | None] = None

    def create(self, request: Request, **_: str) -> Response:
        fields = self.body(self.get_serializer_class())
        row = type(self).create_service(actor=self.actor, **fields)
        return self.reply(self.get_queryset().get(pk=row.pk), 201)

    def partial_update(self, request: Request, **_: str) -> Response:
        if isinstance(row := self.get_object(), Resource):  # Any other row is locked by its service.
            row.lock()  # Locking before the body is merged in keeps concurrent changes from losing one.
        changes = self.body(self.patch_serializer_class or self.get_serializer_class(), patching=row)
        type(self).update_service(row, actor=self.actor, **changes)
        return self.reply(self.get_queryset().get(pk=row.pk))

    def destroy(self, request: Request, **_: str) -> Response:
        type(self).delete_service(self.get_object(), actor=self.actor)
        return Response(status=204)


class NamedResourceView(ResourceView[_Row]):
    """A resource view whose URLs take a resource's name in place of its id."""

    filterset_class: Any = ResourceFilters

    def matching(self, rows: models.QuerySet[_Row], reference: str) -> models.QuerySet[_Row]:
        return rows.filter(by_id_or_name(reference))


def make_roles(*, write: Collection[str], read: Collection[str] = ()) -> dict[str, Collection[str]]:
    readers = {*write, *read}
    return {"list": readers, "retrieve": readers, "create": write, "partial_update": write, "destroy": write}


def get_action(responses: Any, *, query: Any = None, **options: Any) -> Callable[[Any], Any]:
    """Route GET requests for one row to a view's method, and document its response and its query string."""
    document = extend_schema(responses=responses, parameters=[query] if query else None)
    return lambda method: document(action(detail=True, **options)(method))


def post_action(body: Any, *, responses: Any = empty, detail: bool = True, **options: Any) -> Callable[[Any], Any]:
    """Route POST requests to a view's method, and document the serializer of their body, which may be None."""
    document = extend_schema(request=body, responses=responses)
    return lambda method: document(action(detail=detail, methods=["post"], **options)(method))
