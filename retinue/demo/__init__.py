"""The refund story, with the shop and the stand-in model that it and the tests run against."""
