from pathlib import Path

import pytest

DATA = Path(__file__).parents[3] / "shared" / "data"
RETAIL_WRITES = ("cancel_", "exchange_", "modify_", "return_")

needs_data = pytest.mark.skipif(not DATA.exists(), reason="The public test data in ../shared/data is absent.")
