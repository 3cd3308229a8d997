"""Shares, failures, take-backs, and the sweeper's job."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError

from retinue.agents.models import Agent
from retinue.core.actors import OPERATOR
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.hosting import upgrading
from retinue.hosting.advancing import advance_rollouts
from retinue.platform.tenants import hold_tenant
from tests.support.worker import Worker


def publish_next(vendor):
    vendor.agent["instructions"] += " Please."
    vendor.publish()


def test_a_rollout_is_widened_and_taken_back(vendor, operator):
    customers = [vendor.sign_up() for _ in range(4)]
    publish_next(vendor)
    first = vendor.roll_out(percent=30)
    assert (first["status"], first["counts"]) == ("completed", {"upgraded": 2})
    assert vendor.roll_out(percent=30)["counts"] == {"upgraded": 2}
    customers.append(vendor.sign_up())
    assert customers[-1].version == 1

    rollout = operator.post(f"{vendor.path}/rollouts", percent=100)
    assert (rollout["id"], rollout["status"], rollout["counts"]["pending"]) == (first["id"], "running", 3)
    customers.append(vendor.sign_up())
    assert vendor.sweep(rollout)["counts"] == {"pending": 1, "upgraded": 5}
    assert vendor.sweep(rollout)["status"] == "completed"
    customers.append(vendor.sign_up())
    assert {customer.version for customer in customers} == {2}

    ended = vendor.take_back(rollout)
    assert (ended["status"], ended["counts"]) == ("taken_back", {"taken_back": 7})
    assert {customer.version for customer in [*customers, vendor.sign_up()]} == {1}
    assert vendor.roll_out(tenants=[customers[0].slug, customers[1].id])["counts"] == {"upgraded": 2}
    assert (
        len(operator.list(f"{vendor.path}/rollouts"))
        == len(operator.list("/template-rollouts", template=vendor.name))
        == 2
    )


def test_each_tenant_returns_to_the_version_that_it_had(vendor, operator):
    early, late = vendor.sign_up(), vendor.sign_up()
    publish_next(vendor)
    second = vendor.roll_out(tenants=[early.slug])
    publish_next(vendor)
    third = vendor.roll_out()
    assert operator.refused("POST", f"/template-rollouts/{second['id']}/take-back")["code"] == "later_rollout"
    operator.post(f"/template-rollouts/{third['id']}/take-back")
    assert operator.refused("POST", f"{vendor.path}/rollouts", percent=100)["code"] == "taking_back"
    vendor.sweep(third)
    assert (early.version, late.version) == (2, 1)
    assert vendor.take_back(operator.post(f"{vendor.path}/rollouts", percent=100))["counts"] == {"skipped": 2}


@pytest.mark.parametrize("body", [{}, {"percent": 0}, {"percent": 5, "tenants": ["a"]}, {"percent": 5, "version": 2}])
def test_a_bad_rollout_is_refused(vendor, operator, body):
    assert operator.refused("POST", f"{vendor.path}/rollouts", **body)["status"] == 400


def test_suspended_and_held_tenants_wait_and_a_deleted_one_drops_out(vendor, operator):
    suspended, held, deleted, _ = (vendor.sign_up() for _ in range(4))
    publish_next(vendor)
    rollout = operator.post(f"{vendor.path}/rollouts", percent=100)
    operator.post(f"/tenants/{suspended.id}/suspend")
    hold_tenant(held.id, actor=OPERATOR)
    operator.delete(f"/tenants/{deleted.id}")
    ended = vendor.sweep(rollout)
    assert (ended["status"], ended["counts"]) == ("completed", {"upgraded": 1, "waiting": 2})
    waiting = operator.list(f"/template-rollouts/{rollout['id']}/tenants", status="waiting")
    assert {one["slug"] for one in waiting} == {suspended.slug, held.slug}
    operator.post(f"/tenants/{suspended.id}/unsuspend"), operator.post(f"/tenants/{held.id}/release")
    assert vendor.sweep(rollout)["counts"] == {"upgraded": 3}


def test_a_crash_loses_nothing_and_one_tenants_failure_stops_no_other(vendor, operator, monkeypatch, caplog):
    customers = [vendor.sign_up() for _ in range(3)]
    publish_next(vendor)
    rollout, upgrade = operator.post(f"{vendor.path}/rollouts", percent=100), upgrading.upgrade
    errors = [KeyError("a tenant's text"), OperationalError("A statement timed out."), SystemExit()]

    def upgrade_and_fail(*arguments, **about):
        upgrade(*arguments, **about)
        raise errors.pop(0)

    with monkeypatch.context() as patched:
        patched.setattr(upgrading, "upgrade", upgrade_and_fail)
        with pytest.raises(SystemExit):
            vendor.sweep(rollout)
    caplog.clear()
    assert {customer.founder.get("/agents/support")["version"] for customer in customers} == {1}
    with ThreadPoolExecutor(2) as sweepers:
        list(sweepers.map(advance_rollouts, [threading.Event()] * 2))
    ended = vendor.sweep(rollout)
    assert (ended["counts"], ended["failures"][0]["code"]) == ({"upgraded": 2, "failed": 1}, "internal_error")
    assert "tenant's text" not in str(ended)
    assert vendor.retry(rollout)["counts"] == {"upgraded": 3}
    assert {len(customer.events("template.applied")) for customer in customers} == {2}


def test_a_rollout_passes_over_a_tenant_whose_agent_is_locked(vendor, operator):
    busy, _ = vendor.sign_up(), vendor.sign_up()
    publish_next(vendor)
    rollout = operator.post(f"{vendor.path}/rollouts", percent=100)
    with tenant_scope(busy.id), ThreadPoolExecutor(1) as sweeper:
        Agent.objects.get().lock()
        assert sweeper.submit(vendor.sweep, rollout).result()["counts"] == {"pending": 1, "upgraded": 1}
    assert vendor.sweep(rollout)["counts"] == {"upgraded": 2}


def test_a_waiting_run_goes_on_after_an_upgrade(vendor, operator, model, service):
    operator.post("/operator/model-providers", name=vendor.name, secret=model.key, base_url=model.url)
    customer = vendor.sign_up(model_providers=[vendor.name])
    model.will(calls("refund", order="A-17", cents=900))
    run = customer.start()
    Worker(customer.id).drain()
    vendor.manifest["tools"][1]["description"] = "Refunds."
    publish_next(vendor)
    assert vendor.roll_out()["counts"] == {"upgraded": 1}
    vendor.manifest = {"tools": vendor.manifest["tools"][:1]}
    assert vendor.release()["counts"] == {"upgraded": 1}
    customer.reviewer.approves(customer.reviewer.inbox()[0])
    Worker(customer.id).drain()
    assert (run["status"], run["agent_version"], len(service.received)) == ("completed", 1, 1)
