"""The base class of the generated models."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # A newer server may send more fields. Validators are built on first use, so that importing is quick.
    model_config = ConfigDict(extra="allow", defer_build=True, protected_namespaces=(), serialize_by_alias=True)
