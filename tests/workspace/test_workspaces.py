"""Files as people use them, over REST."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import connection

from retinue.core import locks
from retinue.core.scope import tenant_scope
from retinue.platform.models import Tenant
from retinue.records.tenant_deletion import remove_deleted_tenants
from retinue.workspace import indexing
from retinue.workspace.contents import MAX_FILE_BYTES
from tests.support.cast import route_of
from tests.support.contents import sweep_contents_of
from tests.support.documents import pdf
from tests.support.waiting import eventually


@pytest.fixture
def ann(acme):
    acme.workspace("shared", {"group": "role:integrator"})
    return acme.integrator


@pytest.fixture
def stored(acme, servers):
    """The tenant's objects in the storage, once the sweeper has looked."""

    def stored():
        sweep_contents_of(acme)
        return [
            path.read_bytes() for path in Path(servers["RETINUE_FILE_STORAGE"], acme.id).rglob("*") if path.is_file()
        ]

    return stored


def put(caller, path, content=b"x", **options):
    return caller.send("PUT", route_of(path), content=content, **options)


def test_every_change_is_a_version_with_its_author_and_can_be_restored(acme, ann):
    assert put(ann, "shared/q3/plan.md", b"one").status_code == 201
    assert put(acme.admin, "shared/q3/plan.md", b"two", headers={"If-Match": '"1"'}).status_code == 200
    acme.admin.delete(route_of("shared/q3/plan.md"))
    assert (ann.list("/workspaces/shared/files"), ann.refused("GET", route_of("shared/q3/plan.md"))["status"]) == (
        [],
        404,
    )
    assert [file["path"] for file in ann.list("/workspaces/shared/files", deleted=True)] == ["q3/plan.md"]

    assert ann.post("/workspaces/shared/restore", path="q3/plan.md", version=1)["restored_from"] == 1
    history = ann.list("/workspaces/shared/versions", path="q3/plan.md")
    assert [(one["version"], one["author"], one["deleted"]) for one in history] == [
        *((4, ann.id, False), (3, acme.admin.id, True), (2, acme.admin.id, False), (1, ann.id, False))
    ]
    assert (ann.file("shared/q3/plan.md"), ann.file("shared/q3/plan.md", version=2)) == (b"one", b"two")
    ann.post("/workspaces/shared/move", path="q3/plan.md", to="done/plan.md")
    assert [(file["path"], file["moved_from"]) for file in ann.list("/workspaces/shared/files")] == [
        ("done/plan.md", "q3/plan.md")
    ]
    assert len(acme.auditor.list("/audit-events", type="file.written")) == 4


def test_a_write_over_someone_elses_newer_version_is_a_conflict(acme, ann):
    ann.put_file("shared/a.txt", "one")
    ann.put_file("shared/a.txt", "two")  # Her own.
    for params in ({}, {"if_version": 1}, {"if_version": 0}):
        assert put(acme.admin, "shared/a.txt", params=params).status_code == 409
        assert acme.admin.send("DELETE", route_of("shared/a.txt"), params=params).status_code == 409
    with ThreadPoolExecutor() as threads:
        racing = threads.map(lambda n: put(acme.admin, "shared/a.txt", b"%d" % n, params={"if_version": 2}), range(4))
    assert sorted(response.status_code for response in racing) == [200, 409, 409, 409]
    assert put(ann, "shared/a.txt/b").json()["errors"][0]["code"] == "file_and_folder"
    ann.put_file("shared/b.txt", "b")
    assert acme.admin.refused("POST", "/workspaces/shared/move", path="b.txt", to="c.txt")["status"] == 409
    stale = acme.admin.send(
        "POST", "/workspaces/shared/restore", {"path": "a.txt", "version": 1}, headers={"If-Match": "1"}
    )
    assert stale.status_code == 409
    assert ann.refused("POST", "/workspaces/shared/move", path="b.txt", to="a.txt")["status"] == 409


def test_access_is_by_whole_parts_of_the_path(acme):
    bob = acme.person("reviewer", groups=["finance"])
    acme.workspace(
        "shared", {"group": "finance", "prefix": "reports/", "access": "read"}, {"member": bob.id, "prefix": "in"}
    )
    for path in ("reports/may.txt", "reports-secret/may.txt", "may.txt"):
        acme.admin.put_file(f"shared/{path}", f"revenue in {path}")
    assert [file["path"] for file in bob.list("/workspaces/shared/files")] == ["reports/may.txt"]
    assert [file["path"] for file in bob.list("/workspaces/shared/versions")] == ["reports/may.txt"]
    assert [hit["path"] for hit in bob.get("/workspaces/shared/search", query="revenue")["data"]] == ["reports/may.txt"]
    assert bob.refused("GET", route_of("shared/reports-secret/may.txt"))["status"] == 403
    assert [put(bob, f"shared/{path}").status_code for path in ("in/a", "reports/a", "inner")] == [201, 403, 403]
    assert bob.refused("POST", "/workspaces/shared/move", path="reports/may.txt", to="in/may.txt")["status"] == 403
    assert (acme.auditor.list("/workspaces"), acme.auditor.refused("GET", "/workspaces/shared/files")["status"]) == (
        [],
        404,
    )

    for grant in acme.admin.list("/workspaces/shared/grants"):
        acme.admin.delete(f"/workspaces/shared/grants/{grant['id']}")
    assert bob.refused("GET", route_of("shared/in/a"))["status"] == 404


@pytest.mark.parametrize("path", ["a/%2E%2E/b", "a//b", "a%5Cb", "a%00b", "a%0Ab", "%E2%80%AEtxt.exe", "x" * 256])
def test_a_path_has_one_spelling(ann, path):
    response = ann.send("PUT", f"/workspaces/shared/files/{path}", content=b"x")
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (400, "path")


def test_a_name_from_macos_is_the_same_name(ann):
    ann.put_file("shared/re\u0301sume\u0301.txt", "x")
    assert ann.file("shared/résumé.txt") == b"x"


def test_filters_keep_the_spaces_at_the_ends_of_a_path(ann):
    for path in ("a", " a", " /b"):
        ann.put_file(f"shared/{path}", "x")

    def list_paths(what, **filters):
        return [file["path"] for file in ann.list(f"/workspaces/shared/{what}", **filters)]

    assert list_paths("files", prefix=" ") == list_paths("versions", prefix=" ") == [" /b"]
    assert list_paths("files", prefix=" a") == list_paths("versions", path=" a") == [" a"]


def test_a_download_is_never_active_content(ann):
    ann.put_file('shared/報告 "1".html', "<script>alert(1)</script>")
    headers = ann.send("GET", route_of('shared/報告 "1".html')).headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert headers["Content-Disposition"] == "attachment; filename*=utf-8''%E5%A0%B1%E5%91%8A%20%221%22.html"
    assert "sandbox" in headers["Content-Security-Policy"]


def test_limits_refuse_and_erasing_frees_the_quota(acme, operator, ann, stored):
    assert put(ann, "shared/huge", bytes(MAX_FILE_BYTES + 1)).status_code == 413
    assert put(ann, "shared/large", bytes(2 * 2**20)).status_code == 201
    operator.patch(f"/tenants/{acme.id}", storage_quota_bytes=2 * 2**20 + 5)
    assert put(ann, "shared/small", b"12345").status_code == 201
    assert put(ann, "shared/small", b"1").json()["errors"][0]["code"] == "quota_exceeded"

    acme.admin.patch("/tenant", legal_hold=True)
    assert acme.admin.refused("POST", "/workspaces/shared/erase", prefix="large")["code"] == "legal_hold"
    acme.admin.patch("/tenant", legal_hold=False)
    assert acme.admin.post("/workspaces/shared/erase", prefix="large") == {"versions": 1, "copies_in_runs": []}
    assert (stored(), ann.get("/tenant")["stored_bytes"]) == ([b"12345"], 5)


def test_a_tenants_files_are_exported_and_deleted_with_it(acme, operator, ann, stored):
    ann.put_file("shared/a.bin", b"\0\1\2")
    lines = map(json.loads, acme.admin.send("GET", "/tenant/export").text.splitlines())
    [content] = [line["data"] for line in lines if line["kind"] == "file_content"]
    assert [base64.b64decode(content["content_base64"])] == stored() == [b"\0\1\2"]
    operator.delete(f"/tenants/{acme.id}")
    remove_deleted_tenants()
    assert stored() == []


def places(caller, query):
    return [
        (hit["path"], hit["page"], hit["line"]) for hit in caller.get("/workspaces/shared/search", query=query)["data"]
    ]


def test_search_gives_passages_with_their_place(acme, ann):
    ann.put_file("shared/long.txt", "filler line\n" * 500 + "The boilers are leaking.\n")
    ann.put_file("shared/manual.pdf", pdf("Safety first", "Descale the kettle monthly"))
    ann.put_file("shared/broken.pdf", pdf("kettle")[:200])
    ann.put_file("shared/zh.txt", "我们的退款政策是三十天内全额退款。")
    ann.put_file("shared/ja.txt", "配送は通常三営業日です。ｸｰﾎﾟﾝは使えません。")
    assert places(ann, "boiler leak") == [("long.txt", None, 499)]
    assert places(ann, "kettles") == [("manual.pdf", 2, 1)]
    assert places(ann, "退款政策") == places(ann, "款") == [("zh.txt", None, 1)]
    assert places(ann, "営業日") == places(ann, "クーポン") == [("ja.txt", None, 1)]
    assert places(ann, "' & | ! \\ :*") == []

    ann.put_file("shared/zh.txt", "Nothing here now.")
    sweep_contents_of(acme)
    assert places(ann, "退款") == []
    ann.post("/workspaces/shared/restore", path="zh.txt", version=1)
    assert places(ann, "退款") == [("zh.txt", None, 1)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Région;Montant\r\nCrème brûlée;3 €\r\n", name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("Name\r\nJosé", "cp1252"),
        ("Invoice total: £1,250.00\nVAT: £250.00\nPlease pay within 30 days.\n", "cp1252"),
        ("Price\n¥500", "cp1252"),
        pytest.param("item,price\n" + "tea,£5\n" * 100 + "ação\n", "cp1252", id="prices"),
        ("Plan\nnaïve\n", "cp1252"),
        ("Name,Ort\r\nPeña,Köln 5 €\r\n", "cp1252"),
        ("Log\r\n\x1b[32mPASS\x1b[0m build\r\n", "utf-8"),
        ("地区,金额\r\n华北,退款政策说明\r\n", "gbk"),
        ("地域,金額\r\n大阪,返金ポリシーについて\r\n", "cp932"),
    ],
)
def test_text_reads_the_same_however_it_was_saved(ann, text, encoding):
    ann.put_file("shared/sales.csv", text.encode(encoding))
    [hit] = ann.get("/workspaces/shared/search", query=text.splitlines()[1])["data"]
    assert (hit["text"], ann.file("shared/sales.csv")) == (text.replace("\r\n", "\n"), text.encode(encoding))


def test_an_unusual_encoding_can_be_stated(ann):
    assert put(
        ann, "shared/a.txt", "Łódź".encode("cp1250"), headers={"Content-Type": "text/plain; charset=cp1250"}
    ).is_success
    assert ann.get("/workspaces/shared/search", query="łódź")["data"][0]["text"] == "Łódź"
    assert put(ann, "shared/b.txt", headers={"Content-Type": "text/plain; charset=rot13"}).status_code == 400


def test_search_says_when_it_covers_only_the_start_of_a_file(ann, monkeypatch):
    monkeypatch.setattr(indexing, "MAX_PASSAGES", 2)
    ann.put_file("shared/long.txt", "filler line\n" * 500 + "zebra")
    ann.put_file("shared/manual.pdf", b"\n" + pdf("A zebra"))
    found = ann.get("/workspaces/shared/search", query="zebra")
    assert ([hit["page"] for hit in found["data"]], found["partly_searched"]) == ([1], 1)


def test_an_erasure_waits_for_a_hold_that_is_being_placed(acme):
    workspace, admin = acme.workspace(), acme.admin
    admin.put_file("shared/a.txt", "Evidence.")
    with ThreadPoolExecutor() as threads:
        with tenant_scope(acme.id), connection.cursor() as cursor:
            Tenant.objects.update(legal_hold=True)
            erasing = threads.submit(admin.send, "POST", "/workspaces/shared/erase", {"prefix": "a.txt"})
            waiters = "SELECT 1 FROM pg_locks WHERE NOT granted"
            eventually(lambda: erasing.done() or (cursor.execute(waiters), cursor.fetchone())[1])
            assert locks.try_lock_name(workspace["id"]), "It has to come after the tenant's, or they can deadlock."
        assert erasing.result().status_code == 409
