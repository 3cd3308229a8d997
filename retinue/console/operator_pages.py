"""The sections and actions of the operator's console. They use the same generic pages as a tenant's."""

from django.http import HttpRequest

from retinue.console.actions import ACTIONS, DOWNLOADS, Action
from retinue.console.pages import is_operators_page
from retinue.console.sections import SECTIONS, Section, Table

ROLLOUT_COLUMNS = "id status counts.upgraded counts.failed counts.total created_at"

_ALL = [
    Section(
        "tenants",
        "Tenants",
        "Each tenant is one customer. You see its limits and its spending, and none of its content.",
        "name slug template template_version spent_usd spending_ceiling.monthly_usd suspended_at",
        "tenants.set_template tenants.invite_admin tenants.release tenants.unsuspend tenants.suspend "
        "tenants.detach_template",
        (
            Table(
                "Spending by day",
                "operator_usage.list",
                "day runs model_calls operator_cost_usd cost_usd",
                "This tenant has not used a model yet.",
                "tenant",
                query={"group_by": "day"},
            ),
        ),
        search="q",
    ),
    Section(
        "templates",
        "Templates",
        "A template is the configuration that your tenants start with. A rollout brings them a new version.",
        "name version default_version followers",
        "templates.roll_out",
        (
            Table("Rollouts", "template_rollouts.list", ROLLOUT_COLUMNS, "Nothing was rolled out yet.", "template"),
            Table("Versions", "templates.versions", "version created_at", ""),
        ),
    ),
    Section(
        "template_rollouts",
        "Rollouts",
        "A rollout upgrades the tenants that follow a template. Start one from the template's page.",
        ROLLOUT_COLUMNS,
        "template_rollouts.retry template_rollouts.take_back",
        (
            Table(
                "Failures",
                "template_rollouts.tenants",
                "slug detail",
                "No tenant has failed.",
                query={"status": "failed"},
            ),
            Table("Tenants", "template_rollouts.tenants", "slug status from_version ended_at", "No tenant needs it."),
        ),
        search=None,
    ),
    Section(
        "operator_model_providers",
        "Model providers",
        "Your own model keys. A tenant that you give a provider to can use it, and cannot read its key.",
        "name kind tenant_count is_failing",
        "operator_model_providers.test",
    ),
]
OPERATOR_SECTIONS = {section.slug: section for section in _ALL}

OPERATOR_ACTIONS = {
    "tenants.create": Action(
        "Add a tenant",
        main_fields="name slug admin_email template variables credentials model_providers spending_ceiling",
        reply_template="secret",
    ),
    "tenants.update": Action("Edit", main_fields="name model_providers spending_ceiling"),
    "tenants.set_template": Action(
        "Template",
        intro="A tenant that follows no template only gets an offer, which its admin can accept.",
    ),
    "tenants.detach_template": Action(
        "Detach from its template",
        "The tenant no longer follows a template.",
        "The tenant keeps its configuration. To follow a template again, its admin must accept an offer.",
        is_destructive=True,
        applies=lambda tenant: tenant["template"],
    ),
    "tenants.invite_admin": Action(
        "Invite an admin",
        "The invite was emailed.",
        "Use this when a tenant is locked out. The invite goes in the tenant's audit log, and its admins are told.",
        reply_template="secret",
    ),
    "tenants.release": Action(
        "Release",
        "Released.",
        "Check first: an action that was waiting when the backup was taken may have been sent since.",
        applies=lambda tenant: tenant["awaits_release"],
    ),
    "tenants.suspend": Action(
        "Suspend",
        "Suspended.",
        "The tenant's runs pause, and nobody in it can sign in or use a key. Nothing is deleted.",
        is_destructive=True,
        applies=lambda tenant: not tenant["suspended_at"],
    ),
    "tenants.unsuspend": Action(
        "End the suspension", "The suspension has ended.", is_immediate=True, applies=lambda row: row["suspended_at"]
    ),
    "tenants.delete": Action(
        "Delete",
        "Deleted.",
        "All of the tenant's data and its audit log are deleted permanently. Its spending stays in your metering.",
        is_destructive=True,
    ),
    "templates.create": Action("Add a template", "Added."),
    "templates.update": Action("Edit", intro="Saving makes a new version. No tenant changes until you roll it out."),
    "templates.delete": Action("Delete", "Deleted.", "This cannot be undone.", is_destructive=True),
    "templates.roll_out": Action(
        "Roll out", "The rollout has begun.", "Give a percentage of the tenants, or name the tenants."
    ),
    "template_rollouts.retry": Action(
        "Retry the failures",
        "The failed tenants will be tried again.",
        is_immediate=True,
        applies=lambda rollout: rollout["counts"]["failed"],
    ),
    "template_rollouts.take_back": Action(
        "Take back",
        "The rollout is being taken back.",
        "Each tenant that this rollout upgraded returns to the version that it had.",
        is_destructive=True,
        applies=lambda rollout: not rollout["taken_back_at"],
    ),
    "operator_model_providers.create": Action("Add a provider", "Added.", main_fields="name kind secret base_url"),
    "operator_model_providers.update": Action("Edit", main_fields="name secret base_url"),
    "operator_model_providers.delete": Action(
        "Delete",
        "Deleted.",
        "First edit each tenant that has this provider, and take the provider away.",
        is_destructive=True,
    ),
    "operator_model_providers.test": Action("Test", is_immediate=True, reply_template="reply"),
}


def get_sections(request: HttpRequest) -> dict[str, Section]:
    return OPERATOR_SECTIONS if is_operators_page(request) else SECTIONS


def get_actions(request: HttpRequest) -> dict[str, Action]:
    return OPERATOR_ACTIONS if is_operators_page(request) else ACTIONS


def get_downloads(request: HttpRequest) -> tuple[str, ...]:
    return ("operator_usage.list",) if is_operators_page(request) else DOWNLOADS
